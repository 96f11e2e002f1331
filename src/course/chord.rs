//! A piece of a course as straight lines, with a wider gap.

use super::motion::{LINE_ERROR, ROUNDED_UP};
use super::points::Course;
use crate::number::vector::per_axis;
use crate::pair;
use crate::point::{Xyz, position, tracks};
use crate::polygon::MovingPair;
use crate::simd::best_level;

/// Culls pieces of one course.
pub(super) struct Chords<'a> {
    course: &'a Course<'a>,
    /// For each primitive with a motion, the largest distance of its points from the pivot.
    arms: [f64; 2],
    /// The gap, and what rounding the points' own lines can cost.
    reach: f64,
}

impl<'a> Chords<'a> {
    #[inline(always)]
    pub fn new(course: &'a Course<'a>, gap: f64) -> Self {
        let (tracks, split) = (course.local.tracks, course.local.kind.first_count());
        // Together these are all points of each primitive, as in a face or in two edges.
        let arm = |side: usize, points: [usize; 3]| {
            let ends = |frame: usize| per_axis!(i => position(&tracks[points[i]], frame));
            course.motions[side].map_or(0.0, |motion| {
                motion.arm([ends(0), ends(1)].as_flattened().iter().copied())
            })
        };
        let sizes = per_axis!(k => tracks.iter().map(|track| track[k][0].abs() + track[k][1].abs()).sum::<f64>());
        Self {
            course,
            arms: [arm(0, [0, 0, split - 1]), arm(1, [split, 2, 3])],
            reach: gap + LINE_ERROR * (sizes[0] + sizes[1] + sizes[2]) + f64::MIN_POSITIVE,
        }
    }

    /// Whether the pair surely stays beyond the gap between two of its [`points`](Course::points), whose
    /// times are `length` apart.
    #[inline(always)]
    pub fn are_clear(&self, [start, end]: [&[Xyz; 4]; 2], length: f64) -> bool {
        let (course, kind) = (self.course, self.course.local.kind);
        let stray = |side: usize| {
            course.motions[side].map_or(0.0, |motion| motion.stray(self.arms[side], length))
        };
        let reach = (self.reach + stray(0) + stray(1)) * ROUNDED_UP;
        if let Some(half_space) = course.half_space {
            return half_space.is_beyond(start[0], reach) && half_space.is_beyond(end[0], reach);
        }
        pair::axis::is_apart(kind, start, end, reach)
            || pair::stays_beyond(
                best_level(),
                MovingPair {
                    kind,
                    tracks: &tracks(start, end),
                },
                reach,
            )
    }
}
