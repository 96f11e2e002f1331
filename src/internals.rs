//! Single stages, for this crate's tests and benchmarks. Not part of the stable API.
//!
//! Points are finite, and a pair with fewer than four repeats its last.

pub use crate::pair::Stage;
use crate::pair::{self, Motion, exact};
use crate::point::tracks;
use crate::{Kind, parity};

type Points = [[f64; 3]; 4];

/// Touch, and the stage that settled it.
pub fn touch_stage(kind: Kind, start: &Points, end: &Points) -> (bool, Stage) {
    let (level, motion) = (
        pair::best_level(),
        Motion {
            kind,
            tracks: &tracks(start, end),
        },
    );
    pair::touch(level, motion, pair::cull(level, motion, 0.0))
}

/// Parity, and the stage that settled it.
pub fn parity_stage(kind: Kind, start: &Points, end: &Points) -> (bool, Stage) {
    let (level, motion) = (
        pair::best_level(),
        Motion {
            kind,
            tracks: &tracks(start, end),
        },
    );
    pair::parity(level, motion, pair::cull(level, motion, 0.0))
}

/// The time of impact, and the stage that settled it.
pub fn toi_stage(kind: Kind, start: &Points, end: &Points, gap: f64) -> (Option<f64>, Stage) {
    let (level, motion) = (
        pair::best_level(),
        Motion {
            kind,
            tracks: &tracks(start, end),
        },
    );
    pair::first_time(level, motion, pair::cull(level, motion, gap), gap, 1.0)
}

/// Parity by ray casting alone.
pub fn parity_without_culling(kind: Kind, start: &Points, end: &Points) -> bool {
    let motion = &Motion {
        kind,
        tracks: &tracks(start, end),
    };
    parity::filtered(motion).unwrap_or_else(|| parity::exact(motion))
}

/// Parity with no float filter.
pub fn exact_parity(kind: Kind, start: &Points, end: &Points) -> bool {
    parity::exact(&Motion {
        kind,
        tracks: &tracks(start, end),
    })
}

/// Touch with no float filter.
pub fn exact_touch(kind: Kind, start: &Points, end: &Points) -> bool {
    exact::touches(Motion {
        kind,
        tracks: &tracks(start, end),
    })
}

/// The time of impact with no float filter.
pub fn exact_toi(kind: Kind, start: &Points, end: &Points, gap: f64) -> Option<f64> {
    exact::first_time(
        Motion {
            kind,
            tracks: &tracks(start, end),
        },
        gap,
    )
}
