//! Whether a pair is within a gap at t = 0.

use super::feature::Feature;
use super::lattice::Lattice;
use super::shape::{MovingPair, Polygon};
use crate::array::Each;
use crate::number::{Grid, Int, Interval, Sign, Signed, Wide};
use crate::predicates::Question;

/// Whether a finite pair is at most `gap` apart at t = 0.
pub(crate) struct StartsWithin<'a> {
    pub(crate) moving: MovingPair<'a>,
    pub(crate) gap: f64,
}

/// What is not yet known of the features: a bit for each, in the order of
/// [`Feature::cheapest_first`]. A feature with neither bit is ruled out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Doubts {
    /// Whether its plane, line or point is within the gap.
    values: u16,
    /// Whether the origin projects into it.
    conditions: u16,
}

impl Doubts {
    const ALL: Self = Self {
        values: u16::MAX,
        conditions: u16::MAX,
    };
}

impl Question for StartsWithin<'_> {
    type Answer = bool;

    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<bool> {
        is_within(&self.start(difference), Doubts::ALL).ok()
    }

    fn grids(&self) -> [Grid; 3] {
        [self.moving.grid_with(self.gap); 3]
    }

    /// Integers see only the features that intervals leave in doubt.
    fn decide(&self) -> bool {
        self.triage().unwrap_or_else(|doubts| self.settle(doubts))
    }
}

impl StartsWithin<'_> {
    /// The answer if floats can tell, and otherwise what to [`settle`](Self::settle).
    #[inline(never)]
    pub(crate) fn triage(&self) -> Result<bool, Doubts> {
        if self.moving.starts_at_a_corner() {
            return Ok(true);
        }
        is_within(
            &self.start(|_, a, b| Interval::difference(a, b)),
            Doubts::ALL,
        )
    }

    #[inline(never)]
    pub(crate) fn settle(&self, doubts: Doubts) -> bool {
        // Where the points end plays no part, and could only make the integers longer.
        let trajectories = &self
            .moving
            .trajectories
            .each(|trajectory| trajectory.each(|[start, _]| [start; 2]));
        let still = MovingPair {
            trajectories,
            ..self.moving
        };
        let Some(lattice) = Lattice::for_distance(still, self.gap) else {
            return self.exactly();
        };
        let answer = match 6 * lattice.bits {
            bits if bits <= Wide::<1>::BITS => is_within(&lattice.start(Wide::<1>::new), doubts),
            bits if bits <= Wide::<7>::BITS => is_within(&lattice.start(Wide::<7>::new), doubts),
            _ => is_within(&lattice.start(Int::Small), doubts),
        };
        answer.expect("integers have signs")
    }

    /// The polygon at t = 0 and the gap.
    #[inline(always)]
    fn start<N>(&self, difference: impl Fn(usize, f64, f64) -> N) -> (Polygon<N>, N) {
        let polygon = (self.moving).polygon(|axis, [a, b], _| difference(axis, a, b));
        (polygon, difference(0, self.gap, 0.0))
    }
}

/// Whether a still polygon is within the gap, or `None` when a sign is unknown.
pub(crate) fn is_still_within<N: Signed>(polygon_and_gap: &(Polygon<N>, N)) -> Option<bool> {
    is_within(polygon_and_gap, Doubts::ALL).ok()
}

/// Whether a still polygon is within the gap, or else which of the doubts remain.
#[inline(never)]
fn is_within<N: Signed>((polygon, gap): &(Polygon<N>, N), doubts: Doubts) -> Result<bool, Doubts> {
    let mut remaining = Doubts::default();
    for (index, feature) in Feature::cheapest_first(polygon.kind).enumerate() {
        let [asks_value, asks_conditions] =
            [doubts.values, doubts.conditions].each(|bits| bits >> index & 1 == 1);
        let is_near = if asks_value {
            let sign = feature.value(polygon, gap).try_sign();
            sign.map(|sign| sign != Sign::Positive)
        } else {
            Some(asks_conditions)
        };
        if is_near == Some(false) {
            // No other feature is closer than the plane that holds it.
            if feature == Feature::Face && asks_value {
                return Ok(false);
            }
            continue;
        }
        let is_inside = if asks_conditions {
            holds_projection(feature, polygon)
        } else {
            Some(true)
        };
        match (is_near, is_inside) {
            (_, Some(false)) => continue,
            (Some(true), Some(true)) => return Ok(true),
            _ => {}
        }
        remaining.values |= u16::from(is_near.is_none()) << index;
        remaining.conditions |= u16::from(is_inside.is_none()) << index;
        // The closest point is in the face, so the sides do not matter.
        if feature == Feature::Face && is_inside == Some(true) {
            break;
        }
    }
    if remaining == Doubts::default() {
        Ok(false)
    } else {
        Err(remaining)
    }
}

/// Whether the origin projects strictly into a feature, or `None` when a sign is unknown.
#[inline(always)]
pub(crate) fn holds_projection<N: Signed>(feature: Feature, polygon: &Polygon<N>) -> Option<bool> {
    let mut is_sure = true;
    let is_possible = feature.all_conditions(polygon, |condition| {
        let sign = condition.try_sign();
        is_sure &= sign.is_some();
        sign.is_none_or(|sign| sign == Sign::Positive)
    });
    (is_sure || !is_possible).then_some(is_possible)
}
