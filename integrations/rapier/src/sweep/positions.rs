//! Copies a scene's corrections to the particles and the rigid bodies.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::*;

use super::state::Sweep;
use crate::mirror::Member;
use crate::model::Key;
use crate::nearby::{Pairs, pair};
use crate::surface::Surface;
use crate::tethers;

/// What came of a body's corrections. They are in the order of how much is left to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Taken {
    Nothing,
    AsCertified,
    /// The world could not take them as they came, so the step has to be swept again.
    Altered,
}

impl Sweep<'_, '_> {
    /// On the `last_chance`, whatever is altered is made to stand still, which one more round can certify.
    pub(super) fn take_positions(&mut self, pairs: &Pairs, last_chance: bool) -> Taken {
        let pushed = self.mirror.members.iter().filter(|(_, own)| own.give > 0.0);
        // Two meshes may share particles, so what each was asked is noted before either is followed.
        let pushed = Vec::from_iter(pushed.map(|(&key, member)| {
            let asked = |own: &Surface| own.points(&self.motions.soft[&own.body.0].end);
            (
                key,
                member.clone(),
                member.model.surface.as_ref().map(asked),
            )
        }));
        let taken = pushed
            .iter()
            .map(|(key, member, asked)| match (*key, asked) {
                (Key::Rigid(body), _) => self.take_pose(RigidBodyHandle(body), member, pairs),
                (_, Some(asked)) => self.take_points(*key, member, asked, last_chance),
                _ => Taken::Nothing,
            });
        taken.max().unwrap_or(Taken::Nothing)
    }

    fn take_points(
        &mut self,
        key: Key,
        member: &Member,
        asked: &[[f32; 3]],
        last_chance: bool,
    ) -> Taken {
        let points = self.mirror.scene.positions(member.handle).unwrap_or(asked);
        let Some(surface) = member.model.surface.as_ref().filter(|_| points != asked) else {
            return Taken::Nothing;
        };
        let (body, index) = (&self.sets.soft_bodies[surface.body], surface.body.0);
        let tracks = self.motions.soft.get_mut(&index).expect("it was loaded");
        surface.follow(body, asked, points, &mut tracks.end);

        let may_tighten =
            self.progress.dragged.contains(&key) && !self.progress.taut.contains_key(&index);
        if may_tighten
            && !last_chance
            && let Some(pin) = tethers::tighten(body, self.sets.bodies, tracks)
        {
            self.progress.taut.insert(index, pin);
            return Taken::Altered;
        }
        let colliding = body.meshes().filter(|mesh| mesh.collision_enabled());
        if colliding.count() == 1 && !surface.is_skinned {
            return Taken::AsCertified;
        }
        if last_chance {
            for (index, _) in body
                .particles()
                .iter()
                .enumerate()
                .filter(|(_, own)| !own.is_pinned())
            {
                tracks.end[index] = tracks.start[index];
            }
            self.progress.held.insert(key);
        }
        Taken::Altered
    }

    /// The scene knows nothing of locked axes, or of what else is in a rigid body's way.
    fn take_pose(&mut self, handle: RigidBodyHandle, member: &Member, pairs: &Pairs) -> Taken {
        let [start, asked] = self.motions.poses(handle, self.sets.bodies);
        let given = self.mirror.scene.pose(member.handle).ok();
        let Some((centre, rotation)) = given.filter(|&given| given != member.centred(asked)) else {
            return Taken::Nothing;
        };
        let (centre, rotation) = (Vector::from(centre), Rotation::from_array(rotation));
        let (pivot, body) = (member.settings.pivot, &self.sets.bodies[handle]);
        let is_unlocked = body
            .mass_properties()
            .effective_inv_mass
            .cmpgt(Vector::ZERO);
        let unlocked = Vector::select(is_unlocked, centre, asked * pivot);
        let allowed = start * pivot + self.slide(handle, start, unlocked - start * pivot, pairs);

        let is_as_given =
            allowed.distance(centre) <= self.sets.integration_parameters.allowed_linear_error();
        let centre = if is_as_given { unlocked } else { allowed };
        if !is_as_given {
            self.progress.held.insert(Key::Rigid(handle.0));
        }
        self.progress.moved.entry(handle.0).or_insert(asked * pivot);
        let pose = Pose::from_parts(centre - rotation * pivot, rotation);
        self.sets.bodies[handle].set_position(pose, true);
        if is_as_given {
            Taken::AsCertified
        } else {
            Taken::Altered
        }
    }

    /// Turns a body's way aside where it would go well into an obstacle that the scene does not keep it
    /// from. So cloth that falls on a light box does not press it through the floor.
    fn slide(
        &self,
        handle: RigidBodyHandle,
        start: Pose,
        mut way: Vector,
        pairs: &Pairs,
    ) -> Vector {
        let sets = &*self.sets;
        let options = ShapeCastOptions {
            max_time_of_impact: 1.0,
            stop_at_penetration: false,
            ..ShapeCastOptions::default()
        };
        for &own in sets.bodies[handle].colliders() {
            let (shape, local) = (
                sets.colliders[own].shape(),
                sets.colliders[own].position_wrt_parent(),
            );
            let pose = start * local.unwrap_or(&Pose::IDENTITY);
            let bounds = shape.compute_aabb(&pose);
            for other in sets.colliders_in(bounds.merged(&bounds.translated(way))) {
                let is_obstacle = sets.parent(other).is_none_or(|body| !body.is_dynamic());
                if !is_obstacle
                    || pairs.contains(&pair([own, other]))
                    || !sets.collide([own, other])
                {
                    continue;
                }
                let obstacle = &sets.colliders[other];
                let cast = cast_shapes(
                    obstacle.position(),
                    Vector::ZERO,
                    obstacle.shape(),
                    &pose,
                    way,
                    shape,
                    options,
                );
                if let Ok(Some(hit)) = cast {
                    let normal = obstacle.rotation() * hit.normal1;
                    let depth = -normal.dot(way) * (1.0 - hit.time_of_impact);
                    if depth > sets.integration_parameters.prediction_distance() {
                        way += normal * depth;
                    }
                }
            }
        }
        way
    }
}
