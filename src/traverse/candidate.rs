//! What the traversal hands to a query: a pair that no cheap test could rule out.

use crate::body::{Bodies, PrimitivePair, Rules};
use crate::pair::Culled;
use crate::pair_motion::PairMotion;
use crate::polygon::MovingPair;

/// A pair that may come within its reach during the step, and that the rules allow.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) rules: &'a Rules<'a>,
    pub(crate) pair: &'a PrimitivePair,
    /// Where its four points start and end. Those of a rigid body are rounded, and do not move on
    /// the line between the two.
    pub(crate) moving: MovingPair<'a>,
    /// The exact motion, if one of the bodies is rigid or a half-space.
    pub(crate) turning: Option<&'a PairMotion<'a>>,
    /// What culling has found out, which the later stages need not repeat.
    pub(crate) culled: Culled,
    /// The distance within which the query wants to hear of it. It is 0 for neighbours.
    pub(crate) reach: f64,
}

impl<'a> Candidate<'a> {
    /// The exact motion, whatever the bodies are.
    #[inline(always)]
    pub(crate) fn pair_motion(&self) -> PairMotion<'a> {
        self.turning
            .map_or(PairMotion::straight(self.moving), |pair_motion| {
                *pair_motion
            })
    }

    /// The distance at which it collides. Neighbours have no reach, and must touch.
    #[inline(always)]
    pub(crate) fn gap(&self) -> f64 {
        if self.reach == 0.0 {
            return 0.0;
        }
        self.rules.gaps.gap(self.bodies.radii(self.pair))
    }
}
