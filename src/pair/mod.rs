//! The stages that a pair query goes through. See `docs/method.md`.
//!
//! ```text
//! axis ─► cull ─► search, certify ─► polygon::exact     touch, and the time of impact
//!           └───► boundary, on intervals and integers   parity
//! ```
//!
//! A stage either proves its answer or passes the query on, and each starts from the input bits.

pub(crate) mod axis;
mod block;
mod boundary;
mod certify;
pub(crate) mod cull;
mod dispatch;
mod inversion;
mod nearest;
mod search;
mod separation;
mod stage;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

pub(crate) use block::Block;
pub(crate) use boundary::RootParity;
pub(crate) use dispatch::{Culled, not_beyond, range_of, stays_beyond};
pub(crate) use inversion::first_flat_time;
pub(crate) use search::coarse_ceiling;
pub use stage::Stage;

use self::certify::Meeting;
use self::cull::SCALE_LIMIT;
use self::dispatch::cull_step_inlined;
use crate::Error;
use crate::polygon::{MovingPair, StartsWithin, exact};
use crate::predicates::Question;
use crate::simd::best_level;

/// Every culling test, for a single query.
#[cfg(any(test, feature = "internals"))]
pub(crate) fn cull(level: Level, moving: MovingPair, gap: f64) -> Culled {
    if axis::is_apart(moving.kind, &moving.frame(0), &moving.frame(1), gap) {
        Culled::Clear(Stage::Axis)
    } else {
        cull_step(level, moving, gap)
    }
}

// Every module that inlines the culling kernels gets a copy of them all. So only the next four functions
// do, and they stand together. Three are for single queries, to which one more call would add a twentieth.

/// The culling tests after that of the [`axis`].
pub(crate) fn cull_step(level: Level, moving: MovingPair, gap: f64) -> Culled {
    cull_step_inlined(level, moving, gap)
}

/// A single query of touch, which the axis test has not cleared.
#[inline(never)]
pub(crate) fn touches_past_axes(moving: MovingPair) -> bool {
    let level = best_level();
    touch(level, moving, cull_step_inlined(level, moving, 0.0)).0
}

/// A single query of parity, which the axis test has not cleared.
#[inline(never)]
pub(crate) fn is_odd_past_axes(moving: MovingPair) -> bool {
    let level = best_level();
    parity(level, moving, cull_step_inlined(level, moving, 0.0)).0
}

/// A single query of the time of impact, which the axis test has not cleared.
#[inline(never)]
pub(crate) fn time_past_axes(
    moving: MovingPair,
    gap: f64,
    bound: f64,
) -> Result<Option<f64>, Error> {
    let level = best_level();
    let (time, stage) = first_time(
        level,
        moving,
        cull_step_inlined(level, moving, gap),
        gap,
        bound,
    );
    if stage == Stage::NotFinite {
        moving.check_finite()?;
    }
    Ok(time)
}

/// Whether the primitives touch.
#[inline]
pub(crate) fn touch(level: Level, moving: MovingPair, culled: Culled) -> (bool, Stage) {
    if let Culled::Clear(stage) = culled {
        (false, stage)
    } else if culled.suits_float_roots()
        && let Ok(touch) = certify::touch(level, &moving)
    {
        (touch != Meeting::Never, Stage::Roots)
    } else if moving.is_finite() {
        (exact::touches(moving), Stage::Exact)
    } else {
        (true, Stage::NotFinite)
    }
}

/// Whether a root is on the domain's boundary or an odd number are inside.
#[inline]
pub(crate) fn parity(level: Level, moving: MovingPair, culled: Culled) -> (bool, Stage) {
    if let Culled::Clear(stage) = culled {
        (false, stage)
    } else if culled == Culled::OutOfRange && !moving.is_finite() {
        (true, Stage::NotFinite)
    } else if let Some(odd) = RootParity(moving).on_intervals() {
        (odd, Stage::Ray)
    } else if culled.suits_float_roots()
        && let Ok(touch @ (Meeting::Never | Meeting::OnBoundary)) = certify::touch(level, &moving)
    {
        (touch == Meeting::OnBoundary, Stage::Roots)
    } else {
        (RootParity(moving).exactly(), Stage::Exact)
    }
}

/// The first time at which the distance is at most `gap`, rounded down, if that is at most
/// `bound`. The gap and the bound are valid. [`Stage::NotFinite`] comes with no time.
#[inline]
pub(crate) fn first_time(
    level: Level,
    moving: MovingPair,
    culled: Culled,
    gap: f64,
    bound: f64,
) -> (Option<f64>, Stage) {
    let (time, stage) = if let Culled::Clear(stage) = culled {
        (None, stage)
    } else if culled == Culled::OutOfRange && !moving.is_finite() {
        (None, Stage::NotFinite)
    } else if moving.starts_at_a_corner() {
        (Some(0.0), Stage::Roots)
    } else if gap > 0.0 {
        first_approach(level, moving, culled, gap, bound)
    } else if culled.suits_float_roots()
        && let Ok(time) = certify::first_touch(level, &moving, bound)
    {
        (time, Stage::Roots)
    } else {
        (exact::first_touch(moving, bound), Stage::Exact)
    };
    (time.filter(|&time| time <= bound), stage)
}

/// [`first_time`] for a finite pair with a gap. A contact at t = 0 is no root, so that comes first.
fn first_approach(
    level: Level,
    moving: MovingPair,
    culled: Culled,
    gap: f64,
    bound: f64,
) -> (Option<f64>, Stage) {
    let (suits_floats, is_still) = (
        culled.suits_float_roots() && gap < SCALE_LIMIT,
        moving.is_still(),
    );
    let (mut span, mut stage) = ([0.0, 1.0], Stage::Roots);
    if suits_floats && !is_still {
        match certify::open_span(level, &moving, gap, bound) {
            Some(open) => span = open,
            None => return (None, stage),
        }
    }
    if span[0] == 0.0 {
        let start = StartsWithin { moving, gap };
        let starts_within = start.triage().unwrap_or_else(|doubts| {
            stage = Stage::Exact;
            start.settle(doubts)
        });
        if starts_within || is_still {
            return (starts_within.then_some(0.0), stage);
        }
    }
    if suits_floats && let Ok(time) = certify::first_approach(level, &moving, gap, span, bound) {
        (time, stage)
    } else {
        (exact::first_approach(moving, gap, bound), Stage::Exact)
    }
}
