//! A pair motion's first contact in integer arithmetic, for every finite input.

use super::formula::{Scaled, Unit};
use super::points::PairMotion;
use crate::array::Each;
use crate::number::{ExactRoot, Grid, Int, Polynomial, Ring, Root};
use crate::polygon::{MovingPair, exact};

impl PairMotion<'_> {
    /// The first contact, rounded down. One that rounds to more than `bound` may be left out.
    pub(crate) fn exact_first_time(&self, gap: f64, bound: f64) -> Option<f64> {
        if self.exactly_starts_within(gap) {
            return Some(0.0);
        }
        let constant = |value: Int| Polynomial::line(value.clone(), &value);
        let scaled = self.on_grids(gap, &Polynomial::line(Int::ZERO, &Int::ONE), constant);
        if self.half_space.is_some() {
            let value = self.targets(gap).next()?.value(&scaled);
            Root::all(&value).first_mut().map(Root::round_down)
        } else if gap > 0.0 {
            exact::first_approach_of(&scaled.0, &scaled.1, bound)
        } else {
            exact::first_touch_of(&scaled.0, bound)
        }
    }

    pub(super) fn exactly_starts_within(&self, gap: f64) -> bool {
        // Where the points end plays no part, and could only make the integers longer.
        let motions = self
            .motions
            .each(|motion| motion.map(|motion| motion.resting(0)));
        let trajectories = &self
            .local
            .trajectories
            .each(|trajectory| trajectory.each(|[start, _]| [start; 2]));
        let start = PairMotion {
            local: MovingPair {
                trajectories,
                ..self.local
            },
            motions: motions.each_ref().each(Option::as_ref),
            half_space: self.half_space,
        };
        let integers = start.on_grids(gap, &Int::ZERO, |value| value);
        start.is_within(&integers).expect("integers have signs")
    }

    /// Scaling a quaternion or a normal changes nothing, so each has a grid of its own.
    fn on_grids<R: Ring>(&self, gap: f64, time: &R, constant: impl Fn(Int) -> R) -> Scaled<R> {
        let lengths = Grid::holding(self.lengths().chain([gap]));
        let normal = Grid::holding(
            self.half_space
                .iter()
                .flat_map(|half_space| half_space.normal())
                .chain(self.plane_offset().map(|_| 1.0)),
        );
        let quaternions = self.motions.each(|motion| {
            Grid::holding(
                motion
                    .iter()
                    .flat_map(|motion| motion.quaternions)
                    .flatten(),
            )
        });
        self.scaled(gap, time, |unit, a, b| {
            let grid = match unit {
                Unit::Length => lengths,
                Unit::Quaternion(side) => quaternions[side],
                Unit::Normal => normal,
            };
            constant(grid.difference(a, b))
        })
    }
}
