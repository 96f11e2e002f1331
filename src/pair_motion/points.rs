//! Where a pair's points are, and what moves them.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::half_space::HalfSpace;
use super::motion::{Motion, Placement};
use crate::number::vector::per_axis;
use crate::point::{Trajectory, Xyz, position};
use crate::polygon::MovingPair;

/// How a finite pair moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairMotion<'a> {
    /// A primitive with a motion has its points in that motion's frame. They stay still there, unless
    /// the motion does not turn.
    pub(crate) local: MovingPair<'a>,
    pub(crate) motions: [Option<&'a Motion>; 2],
    /// With this the pair is two vertices, and the second, which is its anchor, stands for all of it.
    pub(crate) half_space: Option<&'a HalfSpace>,
}

impl<'a> PairMotion<'a> {
    #[inline(always)]
    pub(crate) fn straight(local: MovingPair<'a>) -> Self {
        Self {
            local,
            motions: [None; 2],
            half_space: None,
        }
    }

    /// Whether the stages of [`pair`](crate::pair) apply to it.
    #[inline(always)]
    pub(crate) fn is_straight(&self) -> bool {
        matches!((self.motions, self.half_space), ([None, None], None))
    }

    #[inline(always)]
    pub(super) fn has_tame_motions(&self) -> bool {
        self.motions.iter().flatten().all(|motion| motion.is_tame())
    }

    /// The offset in the equation of its half-space, unless that is 0.
    #[inline(always)]
    pub(super) fn plane_offset(&self) -> Option<f64> {
        let offset = self.half_space?.offset;
        (offset != 0.0).then_some(offset)
    }

    /// Which primitive, 0 or 1, one of the four points belongs to.
    #[inline(always)]
    pub(crate) fn side_of(&self, point: usize) -> usize {
        usize::from(point >= self.local.kind.first_count())
    }

    /// The four points at one time, in floating point.
    #[inline]
    pub(crate) fn points(&self, t: f64) -> [Xyz; 4] {
        self.placed(
            #[inline(always)]
            |trajectory| per_axis!(k => (1.0 - t) * trajectory[k][0] + t * trajectory[k][1]),
            #[inline(always)]
            |motion| motion.at(t),
        )
    }

    /// The same at a time for each lane, if the motions are tame.
    #[inline(always)]
    pub(super) fn points_in_lanes<S: Simd>(&self, times: f64x8<S>) -> [[f64x8<S>; 3]; 4] {
        let mut points = [[times; 3]; 4];
        for (point, trajectory) in points.iter_mut().zip(self.local.trajectories) {
            *point = per_axis!(k => (-times + 1.0) * trajectory[k][0] + times * trajectory[k][1]);
        }
        let (first, second) = points.split_at_mut(self.local.kind.first_count());
        for (motion, points) in self.motions.into_iter().zip([first, second]) {
            if let Some(motion) = motion {
                motion.place_in_lanes(times, points);
            }
        }
        points
    }

    /// The same at the start and at the end.
    #[inline(always)]
    pub(super) fn ends(&self) -> [[Xyz; 4]; 2] {
        [
            self.placed(
                |trajectory| position(trajectory, 0),
                |motion| motion.at_end(0),
            ),
            self.placed(
                |trajectory| position(trajectory, 1),
                |motion| motion.at_end(1),
            ),
        ]
    }

    #[inline(always)]
    fn placed(
        &self,
        local: impl Fn(&Trajectory) -> Xyz,
        place: impl Fn(&Motion) -> Placement,
    ) -> [Xyz; 4] {
        let (trajectories, is_edge) = (self.local.trajectories, self.side_of(1) == 0);
        let mut points = [
            local(&trajectories[0]),
            local(&trajectories[1]),
            local(&trajectories[2]),
            local(&trajectories[3]),
        ];
        if let Some(motion) = self.motions[0] {
            let placement = place(motion);
            points[0] = placement.place(points[0]);
            if is_edge {
                points[1] = placement.place(points[1]);
            }
        }
        if let Some(motion) = self.motions[1] {
            let placement = place(motion);
            (points[2], points[3]) = (placement.place(points[2]), placement.place(points[3]));
            if !is_edge {
                points[1] = placement.place(points[1]);
            }
        }
        points
    }
}
