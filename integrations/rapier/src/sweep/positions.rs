//! Copies a scene's corrections to the particles and the rigid bodies.

use std::collections::BTreeSet;

use rapier3d::prelude::*;

use super::step::Step;
use crate::mirror::{Member, Mirror};
use crate::model::Key;

/// What came of a body's corrections. They are in the order of how much is left to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Taken {
    Nothing,
    AsCertified,
    /// The world could not take them as they came, so the step has to be swept again.
    Altered,
}

impl Step<'_, '_> {
    /// On the `last_chance`, whatever is altered is made to stand still, which one more round can certify.
    pub(super) fn take_points(
        &mut self,
        mirror: &Mirror,
        last_chance: bool,
        held: &mut BTreeSet<Key>,
    ) -> Taken {
        // Two meshes may share particles, so what each was asked is noted before either is followed.
        let pushed = Vec::from_iter(mirror.free_members().filter_map(|(key, member)| {
            let surface = member.model.surface.as_ref()?;
            let asked = surface.points(&self.motions.soft[&surface.body.0].end);
            let points = mirror.scene.positions(member.handle).ok()?;
            (points != asked).then_some((key, surface, asked, points))
        }));
        let taken = pushed.into_iter().map(|(key, surface, asked, points)| {
            let body = &self.sets.soft_bodies[surface.body];
            let tracks = self
                .motions
                .soft
                .get_mut(&surface.body.0)
                .expect("it was loaded");
            surface.follow(body, &asked, points, &mut tracks.end);

            let colliding = body.meshes().filter(|mesh| mesh.collision_enabled());
            if colliding.count() == 1 && !surface.is_skinned {
                return Taken::AsCertified;
            }
            if last_chance {
                let particles = body.particles().iter().enumerate();
                for (index, _) in particles.filter(|(_, own)| !own.is_pinned()) {
                    tracks.end[index] = tracks.start[index];
                }
                held.insert(key);
            }
            Taken::Altered
        });
        taken.max().unwrap_or(Taken::Nothing)
    }

    /// Gives the rigid bodies that it has moved.
    pub(super) fn take_poses(&mut self, mirror: &Mirror) -> Vec<(RigidBodyHandle, Taken)> {
        let taken = mirror.free_members().filter_map(|(key, member)| match key {
            Key::Rigid(body) => Some((
                RigidBodyHandle(body),
                self.take_pose(RigidBodyHandle(body), member, mirror)?,
            )),
            _ => None,
        });
        taken.collect()
    }

    fn take_pose(
        &mut self,
        handle: RigidBodyHandle,
        member: &Member,
        mirror: &Mirror,
    ) -> Option<Taken> {
        let asked = member.centred(*self.sets.bodies[handle].position());
        let given = mirror.scene.pose(member.handle).ok();
        let (centre, rotation) = given.filter(|&given| given != asked)?;
        let centre = Vector::from(centre);
        let allowed = self.place(handle, centre, Rotation::from_array(rotation));
        Some(if allowed == centre {
            Taken::AsCertified
        } else {
            Taken::Altered
        })
    }

    pub(super) fn hold_at_start(&mut self, handle: RigidBodyHandle) {
        let [start, _] = self.motions.poses(handle, self.sets.bodies);
        self.place(
            handle,
            start * self.sets.bodies[handle].local_center_of_mass(),
            start.rotation,
        );
    }

    /// Moves a body's centre of mass along the axes that are not locked, and gives where it ends.
    pub(super) fn place(
        &mut self,
        handle: RigidBodyHandle,
        centre: Vector,
        rotation: Rotation,
    ) -> Vector {
        let body = &mut self.sets.bodies[handle];
        let (asked, pivot) = (*body.position(), body.local_center_of_mass());
        self.progress.moved.entry(handle.0).or_insert(asked);
        let is_unlocked = body
            .mass_properties()
            .effective_inv_mass
            .cmpgt(Vector::ZERO);
        let centre = Vector::select(is_unlocked, centre, asked * pivot);
        body.set_position(Pose::from_parts(centre - rotation * pivot, rotation), true);
        centre
    }
}
