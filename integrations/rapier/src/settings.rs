//! What a sweep asks of one body, and the settings that it gets for that in the scene.

use std::collections::BTreeMap;

use ccd::scene;
use rapier3d::prelude::*;

use crate::model::{Key, Model};
use crate::nearby::Pairs;
use crate::sets::Sets;
use crate::stretch::{MOST_STRETCH, is_anchored};

/// A soft body may sink into a ball or a capsule by this share of its radius. Until then it is Rapier's to
/// push out.
const SINKING: f32 = 0.25;

/// What a body's pairs say about it.
pub(crate) struct Need {
    /// It does not dominate all that it meets.
    pub gives_way: bool,
    meets_itself: bool,
    /// Something that it meets can move.
    meets_movers: bool,
    /// The least distance at which Rapier would rest anything on it.
    pub resting_distance: f32,
}

impl Need {
    pub fn of_all(pairs: &Pairs, sets: &Sets) -> BTreeMap<Key, Self> {
        let dominance = |own| {
            sets.parent(own)
                .map_or(i16::MAX, |body| body.effective_dominance_group())
        };
        let skin = |own: ColliderHandle| sets.colliders[own].contact_skin();
        let mut needs = BTreeMap::new();
        for [a, b] in pairs.iter().map(|key| key.map(ColliderHandle)) {
            for (own, other) in [(a, b), (b, a)] {
                let need = needs.entry(Key::of(own, sets)).or_insert(Self {
                    gives_way: false,
                    meets_itself: false,
                    meets_movers: false,
                    resting_distance: f32::MAX,
                });
                need.gives_way |= dominance(own) <= dominance(other);
                need.meets_itself |= own == other;
                need.meets_movers |=
                    own != other && sets.parent(other).is_some_and(|body| !body.is_fixed());
                need.resting_distance = need.resting_distance.min(skin(own) + skin(other));
            }
        }
        needs
    }
}

/// How a body keeps others off. The two sweeps differ in this alone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Manner {
    /// The most that anything may sink into one of its radii.
    pub deepest: f32,
    /// How far outside its model a thing is left that it has stopped.
    pub skin: f32,
    /// The distance at which things rest on it, if it is ground that carries them.
    pub thickness: f32,
    /// It is tested against rigid bodies.
    pub meets_rigid_bodies: bool,
    /// A correction may turn it, if it is rigid.
    pub may_turn: bool,
}

pub(crate) fn sinking(radius: f32, deepest: f32) -> f32 {
    deepest.min(SINKING * radius)
}

/// All that a body of the scene has beside its model and its motion.
#[derive(Clone, PartialEq)]
pub(crate) struct Settings {
    manner: Manner,
    is_carrying: bool,
    /// It gives way in this sweep.
    pub is_free: bool,
    friction: f32,
    collides_with_itself: bool,
    /// It is held in one place, and could be dragged away in another.
    limits_stretch: bool,
    pub pivot: Vector,
    pub inverse_mass: f32,
    inverse_inertia: [[f32; 3]; 3],
}

impl Settings {
    pub fn new(
        key: Key,
        model: &Model,
        need: &Need,
        manner: Manner,
        [is_free, is_carrying]: [bool; 2],
        sets: &Sets,
    ) -> Self {
        let mut settings = Self {
            manner,
            is_carrying,
            is_free,
            friction: sets.colliders[model.colliders.of(0)].friction().max(0.0),
            collides_with_itself: need.meets_itself,
            limits_stretch: need.meets_movers
                && model
                    .surface
                    .as_ref()
                    .is_some_and(|own| is_anchored(&sets.soft_bodies[own.body])),
            pivot: Vector::ZERO,
            inverse_mass: 0.0,
            inverse_inertia: Default::default(),
        };
        if let Key::Rigid(body) = key {
            let body = &sets.bodies[RigidBodyHandle(body)];
            let masses = body.mass_properties();
            settings.pivot = body.local_center_of_mass();
            if is_free {
                settings.inverse_mass = masses.effective_inv_mass.max_element();
            }
            if manner.may_turn && !masses.flags.intersects(LockedAxes::ROTATION_LOCKED) {
                let tensor = masses.local_mprops.reconstruct_inverse_inertia_matrix();
                settings.inverse_inertia = tensor.to_cols_array_2d();
            }
        }
        settings
    }

    pub fn body(&self, model: &Model) -> scene::Body<f32> {
        let (mut body, manner) = (model.body.clone(), self.manner);
        if !model.radii.is_empty() && manner.deepest > 0.0 {
            let radii = model.radii.iter();
            body = body.radii(&Vec::from_iter(
                radii.map(|&own| own - sinking(own, manner.deepest)),
            ));
        }
        if model.is_posed {
            body = body
                .pivot(self.pivot.to_array())
                .inverse_mass(self.inverse_mass);
            body = body.inverse_inertia(self.inverse_inertia);
        }
        if self.limits_stretch {
            body = body.max_stretch(MOST_STRETCH);
        }
        body = match self.is_carrying {
            true => body.radius(manner.thickness),
            false => body.skin(manner.skin),
        };
        body.friction(self.friction)
            .self_collision(self.collides_with_itself)
            .obstacle_collision(manner.meets_rigid_bodies)
    }
}
