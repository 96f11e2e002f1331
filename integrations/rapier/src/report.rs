//! What the guard did in a step.

use rapier3d::prelude::{ColliderHandle, RigidBodyHandle, SoftBodyHandle};

/// What the guard did in a step. Each list is in the order of its handles, with no repeats.
///
/// A soft body appears in a pair as the collider of its mesh, and twice if it met itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub(crate) particles: Vec<(SoftBodyHandle, u32)>,
    pub(crate) bodies: Vec<RigidBodyHandle>,
    pub(crate) stopped: Vec<[ColliderHandle; 2]>,
    pub(crate) let_go: Vec<[ColliderHandle; 2]>,
    pub(crate) left_out: Vec<ColliderHandle>,
}

impl Report {
    /// Whether the guard changed anything. If not, the world is bit for bit as Rapier left it.
    pub fn has_corrections(&self) -> bool {
        !self.particles.is_empty() || !self.bodies.is_empty()
    }

    /// The particles whose position or velocity was changed, each with its body.
    pub fn corrected_particles(&self) -> &[(SoftBodyHandle, u32)] {
        &self.particles
    }

    /// The rigid bodies whose pose or velocity was changed.
    pub fn corrected_bodies(&self) -> &[RigidBodyHandle] {
        &self.bodies
    }

    /// The pairs that the guard kept apart. Rapier may never see them touch, and then sends no event.
    pub fn stopped(&self) -> &[[ColliderHandle; 2]] {
        &self.stopped
    }

    /// The pairs that could not be kept apart everywhere, because they started tangled or were pinched.
    pub fn let_go(&self) -> &[[ColliderHandle; 2]] {
        &self.let_go
    }

    /// The colliders that were in the way of something guarded, but were left to Rapier: those with a
    /// custom shape, or with a hook that modifies their contacts.
    pub fn left_out(&self) -> &[ColliderHandle] {
        &self.left_out
    }

    pub(crate) fn sort(&mut self) {
        fn tidy<T: PartialEq, K: Ord>(list: &mut Vec<T>, key: impl Fn(&T) -> K) {
            list.sort_unstable_by_key(key);
            list.dedup();
        }
        tidy(&mut self.particles, |&(body, index)| (body.0, index));
        tidy(&mut self.bodies, |body| body.0);
        tidy(&mut self.stopped, |pair| pair.map(|collider| collider.0));
        tidy(&mut self.let_go, |pair| pair.map(|collider| collider.0));
        tidy(&mut self.left_out, |collider| collider.0);
    }
}
