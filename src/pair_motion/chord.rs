//! A piece of a pair motion as straight lines, with a wider gap.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::motion::{LINE_ERROR, ROUNDED_UP};
use super::points::PairMotion;
use crate::array::Each;
use crate::number::vector::per_axis;
use crate::pair;
use crate::point::{Xyz, position, trajectories};
use crate::polygon::MovingPair;
use crate::simd::{CoupleMask, best_level, dispatch_f64};

/// This many pieces are tested at once, one to a couple of lanes.
pub(super) const PIECES: usize = 4;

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
        let [first, second] = [[0, 0, split - 1], [split, 2, 3]].each(
            #[inline(always)]
            |points| {
                let [a, b, c] = per_axis!(i => &trajectories[points[i]]);
                [
                    position(a, 0),
                    position(b, 0),
                    position(c, 0),
                    position(a, 1),
                    position(b, 1),
                    position(c, 1),
                ]
            },
        );
        let [own, other] = pair_motion.motions;
        let sizes = per_axis!(k => trajectories.iter().map(|trajectory| trajectory[k][0].abs() + trajectory[k][1].abs()).sum::<f64>());
        Self {
            pair_motion,
            arms: [
                own.map_or(0.0, |motion| motion.arm(first)),
                other.map_or(0.0, |motion| motion.arm(second)),
            ],
            reach: gap + LINE_ERROR * (sizes[0] + sizes[1] + sizes[2]) + f64::MIN_POSITIVE,
        }
    }

    /// How far apart the chords of a piece of this length must stay.
    #[inline(always)]
    fn reach(&self, length: f64) -> f64 {
        let deviation = |side: usize| {
            self.pair_motion.motions[side]
                .map_or(0.0, |motion| motion.deviation(self.arms[side], length))
        };
        (self.reach + deviation(0) + deviation(1)) * ROUNDED_UP
    }

    /// Of the `open` pieces between some cuts, those in which the pair may come within the gap. No piece is longer than
    /// the last, and the motions are tame.
    pub fn open_pieces(&self, cuts: &[f64; PIECES + 1], mut open: CoupleMask) -> CoupleMask {
        let (pair_motion, length) = (self.pair_motion, cuts[PIECES] - cuts[PIECES - 1]);
        if pair_motion.half_space.is_some() {
            let ends = [cuts[0], cuts[PIECES]].each(|time| pair_motion.points(time));
            if self.are_clear(ends.each_ref(), cuts[PIECES] - cuts[0]) {
                return 0;
            }
            let points = cuts.map(|time| pair_motion.points(time));
            for (piece, ends) in points.windows(2).enumerate() {
                open &= !(u64::from(self.are_clear([&ends[0], &ends[1]], length)) << (2 * piece));
            }
            return open;
        }
        let reach = self.reach(length);
        dispatch_f64!(best_level(), simd => {
            let points = &pair_motion.points_in_lanes(f64x8::from_fn(simd, #[inline(always)] |lane| cuts[lane.div_ceil(2)]));
            match pair_motion.local.kind.is_parallelogram() {
                true => pair::not_beyond::<_, _, true>(points, f64x8::splat(simd, reach), open),
                false => pair::not_beyond::<_, _, false>(points, f64x8::splat(simd, reach), open),
            }
        })
    }

    /// Whether the pair surely stays beyond the gap between two of its [`points`](PairMotion::points), whose
    /// times are `length` apart.
    #[inline(always)]
    pub fn are_clear(&self, [start, end]: [&[Xyz; 4]; 2], length: f64) -> bool {
        let (pair_motion, kind) = (self.pair_motion, self.pair_motion.local.kind);
        let reach = self.reach(length);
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
