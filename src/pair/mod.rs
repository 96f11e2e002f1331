//! The stages that a pair query goes through: cull, certify, exact. See `docs/method.md`.

pub(crate) mod axis;
mod block;
mod certify;
pub(crate) mod cull;
mod dispatch;
pub(crate) mod exact;
mod feature;
mod polygon;
mod search;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

pub(crate) use block::Block;
pub(crate) use dispatch::{Culled, best_level, cull_step};
pub(crate) use polygon::{Ask, Motion, Polygon, holds_origin};

use self::certify::Touch;
use crate::parity;

/// The stage that settled a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Apart along a coordinate axis.
    #[cfg(any(test, feature = "internals"))]
    Axis,
    /// Never in one plane.
    Volume,
    /// Apart in a projection, or off the plane, during the time in which no axis parts them.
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

/// Every culling test, for a single query.
#[cfg(any(test, feature = "internals"))]
pub(crate) fn cull(level: Level, motion: Motion, gap: f64) -> Culled {
    let [start, end] = [0, 1].map(|frame| {
        motion
            .tracks
            .map(|track| crate::point::position(&track, frame))
    });
    if axis::is_apart(motion.kind, &start, &end, gap) {
        Culled::Clear(Stage::Axis)
    } else {
        cull_step(level, motion, gap)
    }
}

/// Whether the primitives touch.
#[inline]
pub(crate) fn touch(level: Level, motion: Motion, culled: Culled) -> (bool, Stage) {
    if let Culled::Clear(stage) = culled {
        (false, stage)
    } else if culled.suits_float_roots()
        && let Ok(touch) = certify::touch(level, &motion)
    {
        (touch != Touch::Never, Stage::Roots)
    } else if motion.is_finite() {
        (exact::touches(motion), Stage::Exact)
    } else {
        (true, Stage::NotFinite)
    }
}

/// Whether a root is on the domain's boundary or an odd number are inside.
#[inline]
pub(crate) fn parity(level: Level, motion: Motion, culled: Culled) -> (bool, Stage) {
    if let Culled::Clear(stage) = culled {
        (false, stage)
    } else if culled == Culled::OutOfRange && !motion.is_finite() {
        (true, Stage::NotFinite)
    } else if let Some(odd) = parity::filtered(&motion) {
        (odd, Stage::Ray)
    } else if culled.suits_float_roots()
        && let Ok(touch @ (Touch::Never | Touch::OnBoundary)) = certify::touch(level, &motion)
    {
        (touch == Touch::OnBoundary, Stage::Roots)
    } else {
        (parity::exact(&motion), Stage::Exact)
    }
}

/// The first time at which the distance is at most `gap`, rounded down, if that is at most
/// `bound`. The gap and the bound are valid. [`Stage::NotFinite`] comes with no time.
#[inline]
pub(crate) fn first_time(
    level: Level,
    motion: Motion,
    culled: Culled,
    gap: f64,
    bound: f64,
) -> (Option<f64>, Stage) {
    let (time, stage) = if let Culled::Clear(stage) = culled {
        (None, stage)
    } else if culled.suits_float_roots()
        && let Ok(time) = certify::first_time(level, &motion, gap, bound)
    {
        (time, Stage::Roots)
    } else if motion.is_finite() {
        (exact::first_time(motion, gap), Stage::Exact)
    } else {
        (None, Stage::NotFinite)
    };
    (time.filter(|&time| time <= bound), stage)
}

/// Whether a finite pair is at most `gap` apart at t = 0.
#[cfg(feature = "std")]
pub(crate) fn starts_within(motion: Motion, gap: f64) -> bool {
    use crate::number::Interval;

    let polygon = motion.polygon(|_, [a, b], _| Interval::difference(a, b));
    feature::is_within(&polygon, &Interval::difference(gap, 0.0))
        .unwrap_or_else(|| exact::starts_within(motion, gap))
}
