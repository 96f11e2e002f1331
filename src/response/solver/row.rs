//! One linear inequality on the displacements.

use super::proposal::Proposal;
use super::spin::{Lever, Vector};
use crate::array::Each;
use crate::body::PrimitivePair;
use crate::pair_motion::PairMotion;
use crate::response::distances::Rhs;
use crate::response::outcome::Impulse;

/// Asks that two points move apart along `normal` by at least the right-hand side:
///
/// ```text
/// normal · (Σ weightᵢ displacementᵢ + Σ turn × arm) ≥ rhs
/// ```
///
/// The second sum is over the pair's rigid bodies.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub pair: PrimitivePair,
    /// One for each of the pair's four points. They sum to zero, which is what keeps momentum.
    pub weights: [f64; 4],
    pub normal: Vector,
    pub rhs: Rhs,
    /// A typical length of the contact, against which the solver's residue is judged.
    pub scale: f64,
    /// One for each primitive, if either is of a rigid body.
    pub levers: Option<[Lever; 2]>,
}

impl Row {
    /// How far the first point moves relative to the second.
    #[inline]
    pub fn relative_motion(&self, dofs: [u32; 4], proposal: &Proposal) -> Vector {
        let term = |i: usize| proposal.displacement(dofs[i]) * self.weights[i];
        let sum = term(0) + term(1) + term(2) + term(3);
        let turned = |lever: &Lever| proposal.displacement(lever.turn).cross(&lever.arm);
        self.levers
            .as_ref()
            .map_or(sum, |[first, second]| sum + turned(first) + turned(second))
    }

    /// Adds a lever for each rigid body of the pair, as it is placed at some time.
    pub fn with_levers(mut self, pair_motion: &PairMotion, time: f64, proposal: &Proposal) -> Self {
        let (points, dofs) = (pair_motion.points(time), proposal.dofs(&self.pair));
        for (point, weight) in self.weights.into_iter().enumerate() {
            let side = pair_motion.side_of(point);
            if let Some((motion, turn)) =
                pair_motion.motions[side].zip(proposal.turn_of(dofs[point]))
            {
                let (lever, centre) = (
                    &mut self.levers.get_or_insert_default()[side],
                    motion.position(motion.pivot, time),
                );
                lever.turn = turn;
                lever.arm += (Vector::from(points[point]) - Vector::from(centre)) * weight;
            }
        }
        self
    }

    /// Turns a row that was stated on the pair's [tangent](PairMotion::tangent) at some time into
    /// one on the proposal.
    ///
    /// A lever describes a large turn only roughly. So the row is made exact for the motion that
    /// was swept, by shifting its right-hand side, and the lever describes only the change from
    /// that motion.
    pub fn along(self, pair_motion: &PairMotion, time: f64, proposal: &Proposal) -> Self {
        let row = self.with_levers(pair_motion, time, proposal);
        let Some(levers) = row.levers else {
            return row;
        };
        let ([start, end], dofs) = (pair_motion.tangent(time), proposal.dofs(&self.pair));
        let moved = (0..4).map(|i| {
            (proposal.committed(dofs[i]) - (Vector::from(end[i]) - Vector::from(start[i])))
                * self.weights[i]
        });
        let turned = levers.each(|lever| proposal.committed(lever.turn).cross(&lever.arm));
        let shift = moved.chain(turned).sum::<Vector>().dot(&self.normal);
        Self {
            rhs: self.rhs.shifted(shift),
            ..row
        }
    }

    /// How much further apart the points have to move.
    pub fn shortfall(&self, proposal: &Proposal) -> f64 {
        let relative = self.relative_motion(proposal.dofs(&self.pair), proposal);
        self.rhs.wanted - relative.dot(&self.normal)
    }

    pub fn impulse(&self, impulse: Vector) -> Impulse<PrimitivePair> {
        Impulse {
            pair: self.pair,
            weights: self.weights,
            normal: self.normal.into(),
            impulse: impulse.into(),
        }
    }
}
