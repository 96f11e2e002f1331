//! A scene that holds what one sweep needs of the world, and no more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ccd::scene::{self, BodyHandle, Groups, Scene};
use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::model::{Key, Model, Owners};
use crate::motions::Motions;
use crate::nearby::{Pairs, pair};
use crate::sets::Sets;

/// A soft body may sink into a ball or a capsule by this share of its radius, up to this many of Rapier's
/// units of length. Until then it is Rapier's to push out.
const SINKING: f32 = 0.25;
const DEEPEST: f32 = 0.1;

/// All that a body of the scene has beside its model and its motion.
#[derive(Clone, PartialEq)]
pub(crate) struct Settings {
    /// How far a soft body may sink into the largest radius. Rigid bodies may not at all.
    deepest: Option<f32>,
    skin: f32,
    thickness: Option<f32>,
    friction: f32,
    groups: Groups,
    collides_with_itself: bool,
    pub pivot: Vector,
    inverse_mass: f32,
    inverse_inertia: [[f32; 3]; 3],
}

/// What a sweep asks of one body.
pub(crate) struct Role {
    pub key: Key,
    pub model: Arc<Model>,
    /// The factor on its inverse masses: 1 if it gives way freely, and 0 if not at all.
    pub give: f32,
    pub collides_with_itself: bool,
    /// The sweep is that of the soft bodies.
    pub meets_soft_bodies: bool,
    /// The distance at which things rest on it, if that is the guard's job.
    pub thickness: Option<f32>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub handle: BodyHandle,
    pub model: Arc<Model>,
    pub settings: Settings,
    pub give: f32,
}

/// Which pairs of the scene's primitives count.
#[derive(Clone, Default, PartialEq)]
struct Filter {
    /// The key and the colliders of each body, by its index.
    bodies: Vec<Option<(Key, Owners)>>,
    pairs: Pairs,
    /// A vertex that is attached to a rigid body may well be inside it.
    attached: BTreeSet<(Key, u32, Key)>,
    /// The first of each solid's inner particles, which do not meet their own surface.
    first_inner: BTreeMap<Key, u32>,
}

impl Filter {
    fn body(&self, body: BodyHandle) -> &(Key, Owners) {
        let known = self.bodies[body.index() as usize].as_ref();
        known.expect("every body of the scene is listed")
    }

    fn sides(&self, pair: scene::Pair) -> [(Key, ColliderHandle); 2] {
        let points = pair.points();
        [points[0], points[3]].map(|(body, vertex)| {
            let (key, colliders) = self.body(body);
            (*key, colliders.of(vertex))
        })
    }

    fn keeps(&self, found: scene::Pair) -> bool {
        let [(first, a), (second, b)] = self.sides(found);
        let is_attached = |(body, vertex)| match body == found.bodies()[0] {
            true => self.attached.contains(&(first, vertex, second)),
            false => self.attached.contains(&(second, vertex, first)),
        };
        let is_inner = || found.vertices().iter().max() >= self.first_inner.get(&first);
        self.pairs.contains(&pair([a, b]))
            && !(first == second && is_inner())
            && !found.points().into_iter().any(is_attached)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Mirror {
    pub scene: Scene<f32>,
    pub members: BTreeMap<Key, Member>,
    /// The grounds among them that have stopped something, and now carry it.
    pub carrying: BTreeSet<Key>,
    filter: Arc<Filter>,
}

impl Mirror {
    /// Takes out the bodies that are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(Key) -> bool) {
        self.members
            .retain(|&key, member| is_wanted(key) || self.scene.remove(member.handle).is_err());
    }

    /// Puts a body in the scene if it is not there as it should be, and gives it its step.
    ///
    /// What the scene knows from the last step, such as that it is not tangled, holds for as long as no
    /// body has to be replaced or teleported.
    pub fn load(&mut self, role: Role, sets: &Sets, motions: &Motions) -> Result<(), ccd::Error> {
        let (settings, key) = (Settings::of(&role, sets), role.key);
        let known = self.members.get(&key);
        let known =
            known.filter(|own| Arc::ptr_eq(&own.model, &role.model) && own.settings == settings);
        let handle = match known {
            Some(member) => member.handle,
            None => {
                self.retain(|own| own != key);
                self.scene.insert(settings.body(&role.model))?
            }
        };
        let Role { model, give, .. } = role;
        let member = Member {
            handle,
            model,
            settings,
            give,
        };
        let loaded = member.load(key, &mut self.scene, sets, motions);
        self.members.insert(key, member);
        loaded.inspect_err(|_| self.retain(|own| own != key))
    }

    /// Lets only these pairs of colliders meet.
    pub fn set_pairs(&mut self, pairs: &Pairs, sets: &Sets) {
        let mut filter = Filter {
            pairs: pairs.clone(),
            ..Filter::default()
        };
        for (&key, member) in &self.members {
            let index = member.handle.index() as usize;
            filter
                .bodies
                .resize(filter.bodies.len().max(index + 1), None);
            filter.bodies[index] = Some((key, member.model.colliders.clone()));
            let Some(surface) = &member.model.surface else {
                continue;
            };
            filter.first_inner.insert(key, surface.first_inner);
            let attachments = sets.soft_bodies[surface.body].particle_attachments();
            let holders = BTreeMap::from_iter(
                attachments
                    .iter()
                    .map(|own| (own.particle as usize, own.body)),
            );
            for (anchor, vertex) in surface
                .anchors
                .iter()
                .zip(0..)
                .filter(|_| !holders.is_empty())
            {
                let holders = anchor
                    .terms()
                    .filter_map(|(particle, _)| sets.bodies.get(*holders.get(&particle)?));
                let colliders = holders.flat_map(|holder| holder.colliders());
                filter
                    .attached
                    .extend(colliders.map(|&own| (key, vertex, Key::of(own, sets))));
            }
        }
        if *self.filter != filter {
            self.filter = Arc::new(filter);
            let filter = self.filter.clone();
            self.scene.set_filter(move |pair| filter.keeps(pair));
        }
    }

    pub fn member(&self, body: BodyHandle) -> &Member {
        &self.members[&self.filter.body(body).0]
    }

    /// The body and the collider of each of a pair's primitives.
    pub fn sides(&self, pair: scene::Pair) -> [(Key, ColliderHandle); 2] {
        self.filter.sides(pair)
    }
}

impl Member {
    fn load(
        &self,
        key: Key,
        scene: &mut Scene<f32>,
        sets: &Sets,
        motions: &Motions,
    ) -> Result<(), ccd::Error> {
        let handle = self.handle;
        if let Some(surface) = &self.model.surface {
            let tracks = &motions.soft[&surface.body.0];
            let start = surface.points(&tracks.start);
            if scene.positions(handle)? != start {
                scene.teleport(handle, &start)?;
            }
            let mut inverse_masses = surface.inverse_masses(&sets.soft_bodies[surface.body]);
            inverse_masses.iter_mut().for_each(|own| *own *= self.give);
            scene.set_inverse_masses(handle, &inverse_masses)?;
            scene.set_target(handle, &surface.points(&tracks.end))?;
        } else if self.model.is_posed {
            let [start, end] = poses(key, sets, motions).map(|pose| self.centred(pose));
            if scene.pose(handle)? != start {
                scene.teleport_pose(handle, start.0, start.1)?;
            }
            scene.set_target_pose(handle, end.0, end.1)?;
        }
        Ok(())
    }

    /// A pose as the scene has it.
    pub fn centred(&self, pose: Pose) -> ([f32; 3], [f32; 4]) {
        (
            (pose * self.settings.pivot).to_array(),
            pose.rotation.to_array(),
        )
    }
}

/// Where a model that is posed starts and ends.
fn poses(key: Key, sets: &Sets, motions: &Motions) -> [Pose; 2] {
    let placed = |collider: Index| *sets.colliders[ColliderHandle(collider)].position();
    match key {
        Key::Rigid(body) => motions.poses(RigidBodyHandle(body), sets.bodies),
        Key::Fixed(collider) | Key::Surface(collider) => [placed(collider); 2],
    }
}

fn sinking(radius: f32, deepest: Option<f32>) -> f32 {
    deepest.map_or(0.0, |deepest| deepest.min(SINKING * radius))
}

impl Settings {
    fn of(role: &Role, sets: &Sets) -> Self {
        let collider = &sets.colliders[role.model.colliders.of(0)];
        let least_radius = role.model.radii.iter().copied().reduce(f32::min);
        let parameters = sets.integration_parameters;
        let deepest = role
            .meets_soft_bodies
            .then_some(DEEPEST * parameters.length_unit);
        let mut settings = Self {
            deepest,
            thickness: role.thickness,
            // Two rigid things are left as far apart as Rapier lets them overlap.
            skin: match deepest {
                Some(_) => sinking(least_radius.unwrap_or(0.0), deepest) + collider.contact_skin(),
                None => 0.5 * parameters.allowed_linear_error(),
            },
            friction: collider.friction().max(0.0),
            groups: Groups::ALL,
            collides_with_itself: role.collides_with_itself,
            pivot: Vector::ZERO,
            inverse_mass: 0.0,
            inverse_inertia: Default::default(),
        };
        // The filter has the last word. Groups only save looking at strands that ignore each other.
        let groups = collider.collision_groups();
        if role.model.surface.is_some() && groups.test_mode == InteractionTestMode::And {
            settings.groups = Groups::new(groups.memberships.bits(), groups.filter.bits());
        }
        if let Key::Rigid(body) = role.key {
            let body = &sets.bodies[RigidBodyHandle(body)];
            let masses = body.mass_properties();
            settings.pivot = body.local_center_of_mass();
            settings.inverse_mass = role.give * masses.effective_inv_mass.max_element();
            if !masses.flags.intersects(LockedAxes::ROTATION_LOCKED) {
                let tensor = masses.local_mprops.reconstruct_inverse_inertia_matrix();
                settings.inverse_inertia = tensor.to_cols_array_2d();
            }
        }
        settings
    }

    fn body(&self, model: &Model) -> scene::Body<f32> {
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
            .groups(self.groups)
            .self_collision(self.collides_with_itself)
            .obstacle_collision(is_free)
    }
}
