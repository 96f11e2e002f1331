//! A piece of a pair motion as straight lines, with a wider gap.

use super::motion::{LINE_ERROR, ROUNDED_UP};
use super::points::PairMotion;
use crate::number::vector::per_axis;
use crate::pair;
use crate::point::{Xyz, position, trajectories};
use crate::polygon::MovingPair;
use crate::simd::best_level;

/// Culls pieces of one pair motion.
pub(super) struct Chords<'a> {
    pair_motion: &'a PairMotion<'a>,
    /// For each primitive with a motion, the largest distance of its points from the pivot.
    arms: [f64; 2],
    /// The gap, and what rounding the points' own lines can cost.
    reach: f64,
}

impl<'a> Chords<'a> {
    #[inline(always)]
    pub fn new(pair_motion: &'a PairMotion<'a>, gap: f64) -> Self {
        let (trajectories, split) = (
            pair_motion.local.trajectories,
            pair_motion.local.kind.first_count(),
        );
        // Together these are all points of each primitive, as in a face or in two edges.
        let arm = |side: usize, points: [usize; 3]| {
            let ends = |frame: usize| per_axis!(i => position(&trajectories[points[i]], frame));
            pair_motion.motions[side].map_or(0.0, |motion| {
                motion.arm([ends(0), ends(1)].as_flattened().iter().copied())
            })
        };
        let sizes = per_axis!(k => trajectories.iter().map(|trajectory| trajectory[k][0].abs() + trajectory[k][1].abs()).sum::<f64>());
        Self {
            pair_motion,
            arms: [arm(0, [0, 0, split - 1]), arm(1, [split, 2, 3])],
            reach: gap + LINE_ERROR * (sizes[0] + sizes[1] + sizes[2]) + f64::MIN_POSITIVE,
        }
    }

    /// Whether the pair surely stays beyond the gap between two of its [`points`](PairMotion::points), whose
    /// times are `length` apart.
    #[inline(always)]
    pub fn are_clear(&self, [start, end]: [&[Xyz; 4]; 2], length: f64) -> bool {
        let (pair_motion, kind) = (self.pair_motion, self.pair_motion.local.kind);
        let deviation = |side: usize| {
            pair_motion.motions[side]
                .map_or(0.0, |motion| motion.deviation(self.arms[side], length))
        };
        let reach = (self.reach + deviation(0) + deviation(1)) * ROUNDED_UP;
        if let Some(half_space) = pair_motion.half_space {
            return half_space.is_beyond(start[0], reach) && half_space.is_beyond(end[0], reach);
        }
        pair::axis::is_apart(kind, start, end, reach)
            || pair::stays_beyond(
                best_level(),
                MovingPair {
                    kind,
                    trajectories: &trajectories(start, end),
                },
                reach,
            )
    }
}
