//! The stages that a pair query goes through: cull, certify, exact. See `docs/method.md`.

mod certify;
mod cull;
mod dispatch;
pub(crate) mod exact;
mod feature;
mod polygon;
mod search;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

#[cfg(feature = "std")]
pub(crate) use dispatch::set_bits;
pub(crate) use dispatch::{Block, best_level};
use dispatch::{Culled, cull_step};
pub(crate) use polygon::{Ask, Motion, Polygon, holds_origin};

use crate::point::check_finite;
use crate::{Error, Frame, parity};

/// The stage that settled a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Apart along a coordinate axis.
    Axis,
    /// Never in one plane.
    Volume,
    /// Apart in a projection.
    Area,
    /// By roots certified in floats.
    Roots,
    /// By a ray, on intervals.
    Ray,
    /// In integers.
    Exact,
    /// A coordinate is NaN or infinite.
    NotFinite,
}

/// Whether the primitives touch.
#[inline(always)]
pub(crate) fn touch(level: Level, motion: Motion) -> (bool, Stage) {
    match cull_step(level, motion, 0.0) {
        Culled::Clear(stage) => (false, stage),
        culled => touch_after_culling(level, &motion, culled),
    }
}

#[inline(never)]
fn touch_after_culling(level: Level, motion: &Motion, culled: Culled) -> (bool, Stage) {
    if culled == Culled::Open
        && let Ok(touches) = certify::touches(level, motion)
    {
        (touches, Stage::Roots)
    } else if motion.is_finite() {
        (exact::touches(*motion), Stage::Exact)
    } else {
        (true, Stage::NotFinite)
    }
}

/// Whether a root is on the domain's boundary or an odd number are inside.
#[inline(always)]
pub(crate) fn parity(level: Level, motion: Motion) -> (bool, Stage) {
    match cull_step(level, motion, 0.0) {
        Culled::Clear(stage) => (false, stage),
        culled => parity_after_culling(level, &motion, culled),
    }
}

#[inline(never)]
fn parity_after_culling(level: Level, motion: &Motion, culled: Culled) -> (bool, Stage) {
    if culled == Culled::OutOfRange && !motion.is_finite() {
        (true, Stage::NotFinite)
    } else if let Some(odd) = parity::filtered(motion) {
        (odd, Stage::Ray)
    } else if culled == Culled::Open && matches!(certify::touches(level, motion), Ok(false)) {
        (false, Stage::Roots)
    } else {
        (parity::exact(motion), Stage::Exact)
    }
}

/// The first time at which the distance is at most `gap`, rounded down, if that is at most
/// `bound`. The gap and the bound are valid. [`Stage::NotFinite`] comes with no time.
#[inline(always)]
pub(crate) fn first_time(
    level: Level,
    motion: Motion,
    gap: f64,
    bound: f64,
) -> (Option<f64>, Stage) {
    match cull_step(level, motion, gap) {
        Culled::Clear(stage) => (None, stage),
        culled => first_time_after_culling(level, &motion, gap, bound, culled),
    }
}

#[inline(never)]
fn first_time_after_culling(
    level: Level,
    motion: &Motion,
    gap: f64,
    bound: f64,
    culled: Culled,
) -> (Option<f64>, Stage) {
    let (time, stage) = if culled == Culled::Open
        && let Ok(time) = certify::first_time(level, motion, gap, bound)
    {
        (time, Stage::Roots)
    } else if motion.is_finite() {
        (exact::first_time(*motion, gap), Stage::Exact)
    } else {
        (None, Stage::NotFinite)
    };
    (time.filter(|&time| time <= bound), stage)
}

/// Whether a finite pair that does not move is at most `gap` apart.
#[cfg(feature = "std")]
pub(crate) fn starts_within(level: Level, motion: Motion, gap: f64) -> bool {
    use crate::number::Interval;

    if let Culled::Clear(_) = cull_step(level, motion, gap) {
        return false;
    }
    let polygon = motion.polygon(|_, [a, b], _| Interval::difference(a, b));
    feature::is_within(&polygon, &Interval::difference(gap, 0.0))
        .unwrap_or_else(|| exact::starts_within(motion, gap))
}

/// Names the first point that is not finite.
#[cold]
pub(crate) fn check_points(motion: Motion) -> Result<(), Error> {
    check_finite(motion.start, Some(Frame::Start))?;
    check_finite(motion.end, Some(Frame::End))
}
