//! What a sweep asks of one body, and the settings that it gets for that in the scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use ccd::scene;
use rapier3d::prelude::*;

use crate::model::{Key, Model};
use crate::motions::Motions;
use crate::nearby::Pairs;
use crate::sets::Sets;

/// A soft body may sink into a ball or a capsule by this share of its radius, up to this many of Rapier's
/// units of length. Until then it is Rapier's to push out.
const SINKING: f32 = 0.25;
const DEEPEST: f32 = 0.1;

/// A response turns a bullet by about the length of its step over its size. That could be many turns, in
/// which it would roll past what it hit. So its inertia is raised until it is about this many radians.
const MOST_TURN: f32 = 0.125;

/// What a body's pairs say about it.
pub(crate) struct Need {
    /// It does not dominate all that it meets.
    pub gives_way: bool,
    meets_itself: bool,
    /// The least distance at which Rapier would rest anything on it.
    resting_distance: f32,
    /// The longest step of a rigid body that it meets, as it sees that.
    closing: f32,
}

impl Need {
    pub fn of_all(pairs: &Pairs, sets: &Sets, motions: &Motions) -> BTreeMap<Key, Self> {
        let dominance = |own| {
            sets.parent(own)
                .map_or(i16::MAX, |body| body.effective_dominance_group())
        };
        let skin = |own: ColliderHandle| sets.colliders[own].contact_skin();
        let shift = |own: ColliderHandle| {
            let poses = sets.colliders[own]
                .parent()
                .map(|body| motions.poses(body, sets.bodies));
            poses.map_or(Vector::ZERO, |[start, end]| {
                end.translation - start.translation
            })
        };
        let mut needs = BTreeMap::new();
        for [a, b] in pairs.iter().map(|key| key.map(ColliderHandle)) {
            for (own, other) in [(a, b), (b, a)] {
                let need = needs.entry(Key::of(own, sets)).or_insert(Self {
                    gives_way: false,
                    meets_itself: false,
                    resting_distance: f32::MAX,
                    closing: 0.0,
                });
                need.gives_way |= dominance(own) <= dominance(other);
                need.meets_itself |= own == other;
                need.resting_distance = need.resting_distance.min(skin(own) + skin(other));
                need.closing = need.closing.max(shift(own).distance(shift(other)));
            }
        }
        needs
    }
}

pub(crate) struct Role {
    pub key: Key,
    pub model: Arc<Model>,
    pub need: Need,
    /// The factor on its inverse masses: 1 if it gives way freely, and 0 if not at all.
    pub give: f32,
    /// The sweep is that of the soft bodies.
    pub meets_soft_bodies: bool,
    /// It is ground, and things are to rest on it.
    pub is_carrying: bool,
}

/// All that a body of the scene has beside its model and its motion.
#[derive(Clone, PartialEq)]
pub(crate) struct Settings {
    /// How far a soft body may sink into the largest radius. Rigid bodies may not at all.
    deepest: Option<f32>,
    skin: f32,
    thickness: Option<f32>,
    friction: f32,
    collides_with_itself: bool,
    pub pivot: Vector,
    inverse_mass: f32,
    inverse_inertia: [[f32; 3]; 3],
}

fn sinking(radius: f32, deepest: Option<f32>) -> f32 {
    deepest.map_or(0.0, |deepest| deepest.min(SINKING * radius))
}

impl Settings {
    pub fn of(role: &Role, sets: &Sets) -> Self {
        let collider = &sets.colliders[role.model.colliders.of(0)];
        let least_radius = role.model.radii.iter().copied().reduce(f32::min);
        let parameters = sets.integration_parameters;
        let deepest = role
            .meets_soft_bodies
            .then_some(DEEPEST * parameters.length_unit);
        let mut settings = Self {
            deepest,
            thickness: (role.is_carrying && role.model.is_ground).then_some(match deepest {
                Some(_) => role.need.resting_distance,
                None => role
                    .need
                    .resting_distance
                    .max(parameters.allowed_linear_error()),
            }),
            // Two rigid things are left as far apart as Rapier lets them overlap.
            skin: match deepest {
                Some(_) => sinking(least_radius.unwrap_or(0.0), deepest) + collider.contact_skin(),
                None => 0.5 * parameters.allowed_linear_error(),
            },
            friction: collider.friction().max(0.0),
            collides_with_itself: role.need.meets_itself,
            pivot: Vector::ZERO,
            inverse_mass: 0.0,
            inverse_inertia: Default::default(),
        };
        if let Key::Rigid(body) = role.key {
            let body = &sets.bodies[RigidBodyHandle(body)];
            let masses = body.mass_properties();
            settings.pivot = body.local_center_of_mass();
            settings.inverse_mass = role.give * masses.effective_inv_mass.max_element();
            if !masses.flags.intersects(LockedAxes::ROTATION_LOCKED) {
                let tensor = masses.local_mprops.reconstruct_inverse_inertia_matrix();
                let share = match deepest {
                    Some(_) => 1.0,
                    None => (MOST_TURN * masses.max_extent() / role.need.closing).min(1.0),
                };
                settings.inverse_inertia = (tensor * share).to_cols_array_2d();
            }
        }
        settings
    }

    pub fn body(&self, model: &Model) -> scene::Body<f32> {
        let mut body = model.body.clone();
        if !model.radii.is_empty() {
            body = body.radii(&Vec::from_iter(
                model
                    .radii
                    .iter()
                    .map(|&radius| radius - sinking(radius, self.deepest)),
            ));
        }
        if model.is_posed {
            body = body
                .pivot(self.pivot.to_array())
                .inverse_mass(self.inverse_mass);
            body = body.inverse_inertia(self.inverse_inertia);
        }
        // Where soft bodies are swept, rigid ones need not be tested against each other.
        let is_free = model.surface.is_some() || (self.deepest.is_none() && model.is_posed);
        body = match self.thickness {
            Some(thickness) => body.radius(thickness),
            None => body.skin(self.skin),
        };
        body.friction(self.friction)
            .self_collision(self.collides_with_itself)
            .obstacle_collision(is_free)
    }
}
