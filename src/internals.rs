//! Single stages, for this crate's tests and benchmarks. Not part of the stable API.
//!
//! Points are finite, and a pair with fewer than four repeats its last.

use crate::Kind;
pub use crate::pair::Stage;
use crate::pair::{self, RootParity};
use crate::point::trajectories;
use crate::polygon::{MovingPair, exact};
use crate::predicates::Question;
use crate::simd::best_level;

type Points = [[f64; 3]; 4];

fn with_pair<R>(kind: Kind, start: &Points, end: &Points, ask: impl FnOnce(MovingPair) -> R) -> R {
    let trajectories = &trajectories(start, end);
    ask(MovingPair { kind, trajectories })
}

/// Touch, and the stage that settled it.
pub fn touch_stage(kind: Kind, start: &Points, end: &Points) -> (bool, Stage) {
    let level = best_level();
    with_pair(kind, start, end, |moving| {
        pair::touch(level, moving, pair::cull(level, moving, 0.0))
    })
}

/// Parity, and the stage that settled it.
pub fn parity_stage(kind: Kind, start: &Points, end: &Points) -> (bool, Stage) {
    let level = best_level();
    with_pair(kind, start, end, |moving| {
        pair::parity(level, moving, pair::cull(level, moving, 0.0))
    })
}

/// The time of impact, and the stage that settled it.
pub fn toi_stage(kind: Kind, start: &Points, end: &Points, gap: f64) -> (Option<f64>, Stage) {
    let level = best_level();
    with_pair(kind, start, end, |moving| {
        pair::first_time(level, moving, pair::cull(level, moving, gap), gap, 1.0)
    })
}

/// Parity by ray casting alone.
pub fn parity_without_culling(kind: Kind, start: &Points, end: &Points) -> bool {
    with_pair(kind, start, end, |moving| RootParity(moving).decide())
}

/// Parity with no float filter.
pub fn exact_parity(kind: Kind, start: &Points, end: &Points) -> bool {
    with_pair(kind, start, end, |moving| RootParity(moving).exactly())
}

/// Touch in big integers alone.
pub fn exact_touch(kind: Kind, start: &Points, end: &Points) -> bool {
    with_pair(kind, start, end, exact::long_touches)
}

/// The time of impact in big integers alone.
pub fn exact_toi(kind: Kind, start: &Points, end: &Points, gap: f64) -> Option<f64> {
    with_pair(kind, start, end, |moving| {
        exact::long_first_time(moving, gap)
    })
}

/// A rigid pair's time of impact, and whether floats or the exact stage gave it.
pub fn rigid_time(pair: &crate::rigid::Pair, gap: f64) -> (Option<f64>, Stage) {
    pair.pair_motion().first_time_and_stage(gap, 1.0)
}

/// The same from the exact stage alone, for a pair with a rigid primitive.
pub fn exact_rigid_time(pair: &crate::rigid::Pair, gap: f64) -> Option<f64> {
    pair.pair_motion().exact_first_time(gap, 1.0)
}
