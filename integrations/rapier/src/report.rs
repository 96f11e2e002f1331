//! What the guard did in a step.

use rapier3d::prelude::{
    ColliderHandle, CollisionEvent, CollisionEventFlags, RigidBodyHandle, SoftBodyHandle,
};

use crate::nearby::{Pairs, pair};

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
    /// The pairs for which a start that Rapier has sent in this step does not hold.
    pub(crate) void_events: Pairs,
    /// Those that Rapier does not know of.
    pub(crate) events: Vec<Event>,
}

/// Rapier's own type for this cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    colliders: [ColliderHandle; 2],
    flags: CollisionEventFlags,
    is_start: bool,
}

impl Event {
    pub fn start(colliders: [ColliderHandle; 2], flags: CollisionEventFlags) -> Self {
        Self {
            colliders,
            flags,
            is_start: true,
        }
    }

    pub fn stop(colliders: [ColliderHandle; 2], flags: CollisionEventFlags) -> Self {
        Self {
            colliders,
            flags,
            is_start: false,
        }
    }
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

    /// The rigid bodies whose pose or velocity was changed, or that were put to sleep. A soft body sleeps by its root.
    pub fn corrected_bodies(&self) -> &[RigidBodyHandle] {
        &self.bodies
    }

    /// The pairs that the guard kept apart.
    pub fn stopped(&self) -> &[[ColliderHandle; 2]] {
        &self.stopped
    }

    /// The pairs that could not be kept apart everywhere, because they started tangled or were pinched.
    pub fn let_go(&self) -> &[[ColliderHandle; 2]] {
        &self.let_go
    }

    /// The colliders that were in the way of something guarded, but were left to Rapier: those with a
    /// custom shape, with a hook that modifies their contacts, or on a body that bounced between two of Rapier's
    /// CCD substeps, so that its path is not known.
    pub fn left_out(&self) -> &[ColliderHandle] {
        &self.left_out
    }

    /// Takes the collision events that Rapier has sent in this step, and gives those of the paths that were taken.
    /// [`step_with_events`](crate::Guard::step_with_events) does this by itself.
    ///
    /// It discards passes through sensors on paths that the guard has changed, and adds those on the new paths. A
    /// rigid pair that it has stopped starts in this step, so Rapier's own start of it is discarded in the next.
    pub fn correct_events(
        &self,
        events: impl IntoIterator<Item = CollisionEvent>,
    ) -> Vec<CollisionEvent> {
        let mut discarded = Pairs::new();
        let holds = |event: &CollisionEvent| {
            // A stop with no start before it is the end of an earlier overlap.
            let key = pair([event.collider1(), event.collider2()]);
            if event.started() && self.void_events.contains(&key) {
                discarded.insert(key);
            }
            !discarded.contains(&key)
        };
        let own = self.events.iter().map(
            |&Event {
                 colliders: [a, b],
                 flags,
                 is_start,
             }| match is_start {
                true => CollisionEvent::Started(a, b, flags),
                false => CollisionEvent::Stopped(a, b, flags),
            },
        );
        events.into_iter().filter(holds).chain(own).collect()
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
