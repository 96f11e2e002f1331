//! A row together with the impulse that satisfies it.
//!
//! Impulses are stored as lengths: they say how far the contact's two points are moved apart, and
//! are multiplied by the effective mass only when they are reported. So no mass, however large or
//! small, can make them overflow.

use super::proposal::Proposal;
use super::row::Row;
use super::spin::Vector;
use crate::array::Each;
use crate::body::PrimitivePair;
use crate::response::outcome::Impulse;
use crate::response::tuning::{LEAST_FREE_WEIGHT, SOLVER_TOLERANCE};

/// Why a constraint was made, which decides the count in [`Stats`](crate::response::Stats) that it
/// adds to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It holds a pair that starts near its gap. Only these are remembered for the next step.
    Repulsion,
    /// It stops an impact.
    Impulse,
    /// A projection, a separating plane or a depenetration.
    Other,
}

#[derive(Clone)]
pub(crate) struct Constraint {
    pub row: Row,
    pub dofs: [u32; 4],
    pub purpose: Purpose,
    /// How far a unit impulse moves each degree of freedom.
    pub shares: [f64; 4],
    friction: f64,
    /// The share of the sliding that one relaxation takes out. It is below 1 for a rigid body that
    /// gives way more easily across the normal than along it, and would otherwise overshoot.
    grip: f64,
    effective_mass: f64,
    /// The impulses so far, along the normal and across it.
    pub normal_impulse: f64,
    pub tangent_impulse: Vector,
}

impl Constraint {
    /// `None` if the free vertices carry almost none of the contact.
    pub fn new(row: Row, purpose: Purpose, friction: f64, proposal: &Proposal) -> Option<Self> {
        let (dofs, mut weights) = (proposal.dofs(&row.pair), row.weights);
        // All points of a rigid body have one degree of freedom, so their weights are added up.
        for i in (1..4)
            .rev()
            .filter(|&i| row.levers.is_some() && dofs[i] == dofs[i - 1])
        {
            weights[i - 1] += core::mem::take(&mut weights[i]);
        }
        // Inverse masses are divided by the largest, so that `inverse_effective_mass` is near 1 whatever they are.
        let mut shares = [0.0; 4];
        let (mut lightest, mut free_weight, mut inverse_effective_mass) = (0.0_f64, 0.0, 0.0);
        for i in (0..4).filter(|&i| weights[i] != 0.0 && proposal.is_free(dofs[i])) {
            shares[i] = proposal.inverse_mass(dofs[i]);
            lightest = lightest.max(shares[i]);
            free_weight += weights[i].abs();
        }
        for (share, weight) in shares.iter_mut().zip(weights) {
            *share = weight * (*share / lightest);
            inverse_effective_mass += weight * *share;
        }
        let by_turning = |direction: Vector| -> f64 {
            let moments = row
                .levers
                .iter()
                .flatten()
                .map(|lever| (lever.turn, lever.arm.cross(&direction)));
            moments
                .map(|(turn, moment)| {
                    moment.dot(&proposal.turn_by(turn, moment)).max(0.0) / lightest
                })
                .sum()
        };
        let most =
            inverse_effective_mass + (0..3).map(|k| by_turning(Vector::ith(k, 1.0))).sum::<f64>();
        inverse_effective_mass += by_turning(row.normal);
        let is_usable = free_weight >= LEAST_FREE_WEIGHT && inverse_effective_mass.is_normal();
        is_usable.then(|| Self {
            row,
            dofs,
            purpose,
            shares: shares.each(|share| share / inverse_effective_mass),
            friction,
            grip: (inverse_effective_mass / most).min(1.0),
            effective_mass: inverse_effective_mass.recip() / lightest,
            normal_impulse: 0.0,
            tangent_impulse: Vector::zeros(),
        })
    }

    /// Panics if it could pull, exceed its friction, or move what is pinned. An impulse that has
    /// overflowed is let pass, since the proposal discards what it does.
    pub fn assert_well_formed(&self, proposal: &Proposal) {
        assert!(
            self.normal_impulse >= 0.0 || self.normal_impulse.is_nan(),
            "a contact never pulls"
        );
        let (tangent, most) = (
            self.tangent_impulse.amax(),
            self.friction * self.normal_impulse,
        );
        // Capping a vector squares it, which is meaningful only in this range.
        let is_in_range = (1e-150..1e150).contains(&tangent) && most.is_finite();
        assert!(
            !is_in_range || tangent <= 1.001 * most,
            "friction stays in Coulomb's cone"
        );
        assert_eq!(
            self.dofs,
            proposal.dofs(&self.row.pair),
            "it moves its own pair"
        );
        for (dof, share) in self.dofs.into_iter().zip(self.shares) {
            assert!(
                share == 0.0 || proposal.is_free(dof),
                "it moves only what is free"
            );
        }
    }

    /// Gives this tick to each degree of freedom that it moves.
    #[inline]
    pub fn note_move(&self, moved: &mut [u64], tick: u64) {
        for (dof, share) in self.dofs.into_iter().zip(self.shares) {
            if share != 0.0 {
                moved[dof as usize] = tick;
            }
        }
    }

    pub fn is_pushing(&self) -> bool {
        self.normal_impulse > 0.0
    }

    pub fn impulse(&self) -> Impulse<PrimitivePair> {
        let total = self.row.normal * self.normal_impulse + self.tangent_impulse;
        self.row.impulse(total * self.effective_mass.min(f64::MAX))
    }

    /// One step of projected Gauss-Seidel. It goes `factor` times as far as its own row needs. True if it made a change
    /// that matters.
    ///
    /// The total impulse is clamped, not the increment, so a later step can take back what a
    /// neighbouring contact has made needless.
    #[inline]
    pub fn relax(&mut self, factor: f64, proposal: &mut Proposal) -> bool {
        let Row { normal, rhs, .. } = self.row;
        let relative = self.row.relative_motion(self.dofs, proposal);
        let separation = relative.dot(&normal);
        let normal_impulse = (self.normal_impulse + factor * (rhs.wanted - separation)).max(0.0);
        if normal_impulse == 0.0 && !self.is_pushing() {
            return false;
        }
        let sliding = relative - normal * separation;
        let change = self.set(
            normal_impulse,
            self.tangent_impulse - sliding * self.grip,
            proposal,
        );
        change.amax() > SOLVER_TOLERANCE * self.row.scale
    }

    /// Sets the impulses, with the tangent one cut to what Coulomb friction allows, and moves the
    /// degrees of freedom by the difference. Returns that difference.
    #[inline(always)]
    pub fn set(
        &mut self,
        normal_impulse: f64,
        tangent_impulse: Vector,
        proposal: &mut Proposal,
    ) -> Vector {
        let tangent_impulse = match self.friction {
            0.0 => Vector::zeros(),
            friction => tangent_impulse.cap_magnitude(friction * normal_impulse),
        };
        let change = self.row.normal * (normal_impulse - self.normal_impulse)
            + (tangent_impulse - self.tangent_impulse);
        (self.normal_impulse, self.tangent_impulse) = (normal_impulse, tangent_impulse);
        for (dof, share) in self.dofs.into_iter().zip(self.shares) {
            if share != 0.0 {
                proposal.set_displacement(dof, proposal.displacement(dof) + change * share);
            }
        }
        for lever in self.row.levers.iter().flatten() {
            if proposal.is_free(lever.turn) {
                let turn =
                    proposal.turn_by(lever.turn, lever.arm.cross(&change) * self.effective_mass);
                proposal.set_displacement(lever.turn, proposal.displacement(lever.turn) + turn);
            }
        }
        change
    }
}
