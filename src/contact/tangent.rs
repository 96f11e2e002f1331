//! The closest points of a [`PairMotion`] at one time.

use super::Contact;
use crate::array::Each;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::pair_motion::PairMotion;
use crate::point::Xyz;

/// Velocities are measured over this much of the step, on each side of a time.
const MOMENT: f64 = power_of_two(-16);

/// The nearest finite value, or 0 for a NaN.
fn finite(value: f64) -> f64 {
    if value.is_nan() {
        0.0
    } else {
        value.clamp(f64::MIN, f64::MAX)
    }
}

impl PairMotion<'_> {
    /// The start and the end of the straight step that has the pair motion's positions and velocities at a time.
    pub(crate) fn tangent(&self, time: f64) -> [[Xyz; 4]; 2] {
        if self.motions.iter().all(Option::is_none) {
            return [self.local.frame(0), self.local.frame(1)];
        }
        let span = [(time - MOMENT).max(0.0), (time + MOMENT).min(1.0)];
        let [before, now, after] = [span[0], time, span[1]].each(|time| self.points(time));
        [0.0, 1.0].each(|frame| {
            let factor = (frame - time) / (span[1] - span[0]);
            let is_turning = |point: usize| self.motions[self.side_of(point)].is_some();
            [0, 1, 2, 3].each(|point| {
                per_axis!(k => match is_turning(point) {
                    // An overflow must not reach code that expects finite points.
                    true => finite(now[point][k] + factor * (after[point][k] - before[point][k])),
                    false => self.local.trajectories[point][k][frame as usize],
                })
            })
        })
    }

    /// A vertex inside a half-space has a negative distance here.
    pub(crate) fn contact(&self, time: f64) -> Contact {
        let Some(half_space) = self.half_space else {
            let [start, end] = self.tangent(time);
            return super::of_finite(self.local.kind, &start, &end, time);
        };
        let (point, normal) = (self.points(time)[0], half_space.unit_normal);
        let [distance, _] = half_space.height(point);
        Contact {
            points: [point, per_axis!(k => point[k] - distance * normal[k])],
            weights: [1.0, -1.0, 0.0, 0.0],
            distance,
            normal,
        }
    }
}
