//! The distances of a pair: the one that is certified, the one that is acted on, and the one it rests at.
//!
//! ```text
//! 0 ········ core ········ gap/2 ········ gap
//!            certified     acted on       rested at
//! ```
//!
//! No pair is asked to keep more than it starts with. The distances are floating point, but whether a
//! pair comes within one is decided exactly. None is below 0, so no touch is missed.

use super::material::{Core, Materials};
use super::tuning::{
    GUARDED, HEADROOM, LEAST_ROUNDINGS, RECOVERY, REST_OF_CORE, THIN_CLEARANCE, THIN_SEPARATION,
};
use crate::traverse::Candidate;

/// How much of their gap pairs must keep in a sweep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Clearance {
    /// [`GUARDED`] of it.
    HalfGap,
    /// Only their cores.
    Core,
}

#[derive(Clone, Copy)]
pub(crate) struct Distances {
    /// The sum of the two radii and the thickness.
    pub gap: f64,
    /// The sum of the two cores.
    pub certified: f64,
    /// The pair is a violation if it comes within this. It is 0 until `ViolationTest::approach`
    /// sets it, from [`Self::limit`].
    pub acted_on: f64,
    /// Where the pair should come to rest, or 0 if it has neither thickness nor core.
    pub rested_at: f64,
    /// The sum of the two skins.
    skin: f64,
    /// More than its core is being kept.
    pub is_thick: bool,
}

/// The right-hand side of a row: how far two points must move apart. It is negative if they may approach.
#[derive(Clone, Copy)]
pub(crate) struct Rhs {
    pub wanted: f64,
    /// What the row will settle for, if it is in the way of others.
    pub lowest: f64,
    /// The part of `wanted` that pushes the points out of an overlap, and does not only stop them.
    pub recovery: f64,
}

/// What the row for a violation depends on, besides the pair's distances.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    /// A bound on what rounding does to the pair's distance.
    pub rounding: f64,
    /// One of the two primitives has no free vertex.
    pub has_obstacle: bool,
    /// Something in the world is scripted to move.
    pub has_scripted_motion: bool,
}

impl Distances {
    /// `has_room` says whether the pair's thickness is to be kept.
    #[inline]
    pub fn new(candidate: &Candidate, materials: &dyn Materials, has_room: bool) -> Self {
        let (pair, gap) = (candidate.pair, candidate.gap());
        let cores = [
            materials.core(pair.bodies[0]),
            materials.core(pair.bodies[1]),
        ];
        let radius = |side: usize| match cores[side] {
            Core::Inner { radius, .. } => radius,
            Core::Whole { .. } => {
                candidate.bodies[pair.bodies[side]].radius_of(pair.primitives()[side])
            }
        };
        let certified = (radius(0) + radius(1)).min(candidate.reach);
        let skins = [cores[0].skin(), cores[1].skin()];
        // Between two bodies with skins, the gap is all core.
        let is_thick = gap > 0.0 && has_room && skins.contains(&None);
        Self {
            gap,
            certified,
            acted_on: 0.0,
            rested_at: if is_thick {
                gap
            } else {
                gap.min(REST_OF_CORE * certified)
            },
            skin: skins[0].unwrap_or(0.0) + skins[1].unwrap_or(0.0),
            is_thick,
        }
    }

    /// The distance to act on for a pair that starts `start` apart. Its thickness keeps no more than
    /// `thick_start`, which may be less than `start`.
    ///
    /// `is_within_two_edges` says whether two edges join its primitives. If they do, and the pair starts far
    /// inside its gap, its triangles are much smaller than the thickness. They must stay free to
    /// bend and shrink, so only their cores are kept apart.
    #[inline]
    pub fn limit(
        &self,
        [start, thick_start]: [f64; 2],
        is_within_two_edges: impl FnOnce() -> bool,
    ) -> f64 {
        let is_small = start < GUARDED * self.gap && is_within_two_edges();
        let gap = if self.is_thick && !is_small {
            self.gap
        } else {
            0.0
        };
        (GUARDED * gap)
            .min(thick_start)
            .max(self.certified.min(start))
    }

    /// The least distance at which a violation can be left without being one again.
    fn least_rest(&self, rounding: f64) -> f64 {
        let headroom = match self.skin {
            0.0 => HEADROOM * self.acted_on,
            skin => (HEADROOM * self.acted_on).min(self.acted_on + skin),
        };
        self.rested_at.max(headroom + 2.0 * rounding)
    }

    /// Where two points that start `distance` apart and collide are stopped. `extent` is how far they
    /// travel towards each other, or the size of the pair if that is less.
    pub fn when_stopped(&self, around: Surroundings, distance: f64, extent: f64) -> f64 {
        let least = self.least_rest(around.rounding);
        match self.rested_at {
            _ if self.skin > 0.0 && !self.is_thick => least.max(self.gap + self.skin),
            0.0 if around.has_obstacle => least.max(THIN_CLEARANCE * extent),
            // Two free things move on together, as far apart as they started, or at their gap.
            0.0 if self.gap > 0.0 => distance.min(self.gap).max(least),
            0.0 => distance.max(least),
            _ => least,
        }
    }

    /// How far a separating plane keeps two primitives apart that start `distance` apart.
    pub fn when_separated(&self, around: Surroundings, distance: f64) -> f64 {
        let least = self.least_rest(around.rounding);
        match self.rested_at {
            0.0 => least.max(THIN_SEPARATION * distance),
            _ => least,
        }
    }

    /// Asks two points that start `distance` apart to stop at `rest`, or to come no closer if they start
    /// inside that.
    ///
    /// So it adds no energy, with one exception. Things that are only a rounding apart cannot be moved
    /// together, and scripted motion may not let them stand still. They are parted by [`LEAST_ROUNDINGS`].
    pub fn stopping_rhs(&self, around: Surroundings, distance: f64, rest: f64) -> Rhs {
        let wanted = (rest - distance).min(0.0);
        let lowest = match LEAST_ROUNDINGS * around.rounding - distance {
            lacking if lacking > 0.0 && around.has_scripted_motion => lacking,
            _ if around.has_obstacle => (self.least_rest(around.rounding) - distance).min(0.0),
            _ => wanted,
        };
        Rhs {
            wanted: wanted.max(lowest),
            lowest,
            recovery: lowest.max(0.0),
        }
    }
}

impl Rhs {
    /// Lets two points that start `distance` apart approach to their gap. If they are already resting
    /// inside it, it removes [`RECOVERY`] of the overlap.
    pub(super) fn resting(gap: f64, distance: f64, is_resting: bool) -> Self {
        let overlap = gap - distance;
        let recovery = if is_resting {
            RECOVERY * overlap.max(0.0)
        } else {
            0.0
        };
        Self {
            wanted: overlap.min(recovery),
            lowest: overlap.min(0.0),
            recovery,
        }
    }

    pub(super) fn shifted(self, shift: f64) -> Self {
        Self {
            wanted: self.wanted + shift,
            lowest: self.lowest + shift,
            ..self
        }
    }

    /// Stops pushing the points apart, and goes halfway to the lowest value.
    pub(super) fn loosen(&mut self) {
        self.drop_recovery();
        self.wanted = self.lowest.max(self.lowest.midpoint(self.wanted));
    }

    /// Only stops the points from now on. Returns the push that it had asked for.
    pub(super) fn drop_recovery(&mut self) -> f64 {
        self.wanted -= self.recovery;
        core::mem::take(&mut self.recovery)
    }
}
