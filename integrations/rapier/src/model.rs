//! The bodies that stand for Rapier's colliders. Each is built once.

use std::collections::BTreeMap;
use std::sync::Arc;

use ccd::scene::{Body, Scene};
use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::cores::Cores;
use crate::error::Object;
use crate::geometry::Geometry;
use crate::sets::Sets;
use crate::surface::{Layout, Surface};

/// The multiples of these fill a cube evenly. They are the powers of 1/φ, where φ⁴ = φ + 1.
pub(crate) const SPREAD: Vector = Vector::new(0.819_172_5, 0.671_043_6, 0.549_700_5);

/// The share of Rapier's allowed error, by which each body's core is made narrower along each axis, at most and
/// differently for each. Otherwise equal shapes that meet in line tie in many pairs, which takes exact arithmetic.
const UNEVENNESS: f32 = 0.02;

/// What becomes one body of a scene. The colliders of a body that moves must move as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// A collider with no body, or a fixed one.
    Fixed(Index),
    /// Any other rigid body.
    Rigid(Index),
    /// The collider of a soft body's mesh.
    Surface(Index),
}

impl Key {
    pub fn of(handle: ColliderHandle, sets: &Sets) -> Self {
        let collider = &sets.colliders[handle];
        match collider.parent() {
            _ if sets.mesh(handle).is_some() => Self::Surface(handle.0),
            Some(body) if !sets.bodies[body].is_fixed() => Self::Rigid(body.0),
            _ => Self::Fixed(handle.0),
        }
    }

    pub fn object(self, sets: &Sets) -> Object {
        match self {
            Self::Rigid(body) => Object::RigidBody(RigidBodyHandle(body)),
            Self::Fixed(index) | Self::Surface(index) => {
                let collider = ColliderHandle(index);
                sets.mesh(collider)
                    .map_or(Object::Collider(collider), |(body, _)| {
                        Object::SoftBody(body)
                    })
            }
        }
    }
}

/// What a model was made from.
#[derive(PartialEq)]
enum Source {
    Shapes(Vec<Part>),
    Mesh(ColliderHandle, Layout),
}

/// A collider, with its pose in a model.
struct Part(ColliderHandle, SharedShape, Pose);

/// Rapier copies a shared shape before it changes it, so the same address means the same shape.
impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        (self.0, self.2) == (other.0, other.2) && Arc::ptr_eq(&self.1.0, &other.1.0)
    }
}

pub(crate) struct Model {
    source: Source,
    /// With no setting but its shape, so that its clones share one tree.
    pub body: Body<f32>,
    /// The full radius of each vertex, or empty if none has any.
    pub radii: Vec<f32>,
    /// How far inside its shapes it is.
    pub depth: f32,
    pub colliders: Owners,
    pub left_out: Vec<ColliderHandle>,
    /// It is in a frame of its own, and takes a pose.
    pub is_posed: bool,
    /// See [`Sets::is_ground`].
    pub is_ground: bool,
    pub surface: Option<Surface>,
}

/// A model's colliders, each with its first vertex.
#[derive(Clone, PartialEq)]
pub(crate) struct Owners(Arc<[(u32, ColliderHandle)]>);

impl Owners {
    pub fn of(&self, vertex: u32) -> ColliderHandle {
        self.0[self.0.partition_point(|&(first, _)| first <= vertex) - 1].1
    }

    pub fn first_vertex(&self, collider: ColliderHandle) -> Option<u32> {
        self.0.iter().find(|own| own.1 == collider).map(|own| own.0)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Models {
    built: BTreeMap<Key, Arc<Model>>,
    /// Those of the cores of rigid bodies, by the bits of their depths.
    cores: BTreeMap<(Index, u32), Arc<Model>>,
    collider_count: usize,
}

impl Models {
    /// Drops the models of what has left the world, and builds those of new levels. A level takes long
    /// to build, which is better done in its first step than when something first comes near it.
    pub fn update(&mut self, sets: &Sets) {
        self.built.retain(|key, _| match *key {
            Key::Rigid(body) => sets.bodies.contains(RigidBodyHandle(body)),
            Key::Fixed(own) | Key::Surface(own) => sets.colliders.contains(ColliderHandle(own)),
        });
        self.cores
            .retain(|&(body, _), _| sets.bodies.contains(RigidBodyHandle(body)));
        if std::mem::replace(&mut self.collider_count, sets.colliders.len()) >= sets.colliders.len()
        {
            return;
        }
        let all = sets.colliders.iter().map(|(handle, _)| handle);
        let meshes = Vec::from_iter(all.filter(|&own| sets.is_mesh(own) && sets.is_solid(own)));
        let is_guarded = |own| {
            sets.mesh(own).is_some() || sets.parent(own).is_some_and(|body| body.is_ccd_enabled())
        };
        if meshes.iter().copied().any(is_guarded) {
            for key in meshes
                .into_iter()
                .map(|own| Key::of(own, sets))
                .filter(|key| matches!(key, Key::Fixed(_)))
            {
                // One that fails is reported when it is needed.
                self.whole(key, sets).ok();
            }
        }
    }

    /// The same model as before, unless its colliders have changed.
    pub fn whole(&mut self, key: Key, sets: &Sets) -> Result<Arc<Model>, ccd::Error> {
        let known = self.built.get(&key);
        let mut is_posed =
            known.is_some_and(|model| model.is_posed) || matches!(key, Key::Rigid(_));
        let mut source = Source::of(key, is_posed, sets);
        match known {
            Some(model) if model.source == source => return Ok(model.clone()),
            // A level that has been moved may be moved again, and should not be rebuilt each time.
            Some(_) if matches!(key, Key::Fixed(_)) => {
                is_posed = source.plane().is_none();
                source = Source::of(key, is_posed, sets);
            }
            _ => {}
        }
        let model = Arc::new(Model::new(
            source,
            is_posed,
            0.0,
            sets,
            |geometry, Part(_, shape, pose)| geometry.add(&**shape, pose),
        )?);
        self.built.insert(key, model.clone());
        Ok(model)
    }

    /// The same for a rigid body that is shrunk by some depth. What is fixed is always whole.
    pub fn core(
        &mut self,
        key: Key,
        depth: f32,
        cores: &mut Cores,
        sets: &Sets,
    ) -> Result<Arc<Model>, ccd::Error> {
        let (Key::Rigid(body), source) = (key, Source::of(key, true, sets)) else {
            return self.whole(key, sets);
        };
        let known = self.cores.get(&(body, depth.to_bits()));
        if let Some(model) = known.filter(|model| model.source == source) {
            return Ok(model.clone());
        }
        self.cores
            .retain(|&(own, _), model| own != body || model.source == source);
        let uneven = (SPREAD * (body.into_raw_parts().0 % 1024) as f32).fract() * UNEVENNESS;
        let model = Model::new(
            source,
            true,
            depth,
            sets,
            |geometry, Part(handle, shape, pose)| {
                cores.update(*handle, shape, sets.reach());
                let core = cores.of(*handle);
                let scale =
                    1.0 - uneven * (sets.slop() / core.bounds.extents().max_element()).min(1.0);
                core.add_to(geometry, depth, scale, pose);
                // Rapier pushes out what is inside, so the scene need not know.
                geometry.is_open = true;
                core.is_known
            },
        );
        let model = Arc::new(model?);
        self.cores.insert((body, depth.to_bits()), model.clone());
        Ok(model)
    }
}

impl Source {
    fn of(key: Key, is_posed: bool, sets: &Sets) -> Self {
        let part = |handle: ColliderHandle, pose| {
            Part(handle, sets.colliders[handle].shared_shape().clone(), pose)
        };
        match key {
            Key::Fixed(index) => {
                let placed = *sets.colliders[ColliderHandle(index)].position();
                let pose = if is_posed { Pose::IDENTITY } else { placed };
                Self::Shapes(vec![part(ColliderHandle(index), pose)])
            }
            Key::Rigid(body) => {
                let own = sets.bodies[RigidBodyHandle(body)].colliders().iter();
                let parts = own.filter_map(|&handle| {
                    let is_part = sets.is_solid(handle) && Key::of(handle, sets) == key;
                    let pose = sets.colliders[handle]
                        .position_wrt_parent()
                        .filter(|_| is_part)?;
                    Some(part(handle, *pose))
                });
                Self::Shapes(parts.collect())
            }
            Key::Surface(index) => {
                let mesh = sets.mesh(ColliderHandle(index));
                let (body, mesh) = mesh.expect("the key was made from this mesh");
                Self::Mesh(
                    ColliderHandle(index),
                    Layout::of(body, &sets.soft_bodies[body], mesh),
                )
            }
        }
    }

    /// A point and the normal, if it is one half-space.
    fn plane(&self) -> Option<[Vector; 2]> {
        let Self::Shapes(parts) = self else {
            return None;
        };
        let [Part(_, shape, pose)] = &parts[..] else {
            return None;
        };
        Some([
            pose.translation,
            pose.rotation * shape.as_halfspace()?.normal,
        ])
    }
}

impl Model {
    /// `add` adds a collider, and says whether it knows all of its shape.
    fn new(
        source: Source,
        is_posed: bool,
        depth: f32,
        sets: &Sets,
        mut add: impl FnMut(&mut Geometry, &Part) -> bool,
    ) -> Result<Self, ccd::Error> {
        let (mut geometry, mut surface) = (Geometry::default(), None);
        let (mut colliders, mut left_out) = (Vec::new(), Vec::new());
        match &source {
            Source::Shapes(parts) => {
                for part @ Part(handle, ..) in parts {
                    colliders.push((geometry.points.len() as u32, *handle));
                    if !add(&mut geometry, part) {
                        left_out.push(*handle);
                    }
                }
            }
            Source::Mesh(collider, layout) => {
                let made = Surface::new(layout, &sets.soft_bodies[layout.body]);
                (surface, geometry) = (Some(made.0), made.1);
                colliders.push((0, *collider));
            }
        }
        let is_ground = colliders.iter().any(|&(_, own)| sets.is_ground(own));
        let (points, triangles) = (&geometry.points, &geometry.triangles);
        let body = match source.plane().filter(|_| !is_posed) {
            Some([point, normal]) => Body::half_space(point.to_array(), normal.to_array())?,
            None if surface.is_some() => Body::deformable(points, triangles)?,
            None if is_posed => Body::rigid(points, triangles)?,
            None => Body::fixed(points, triangles)?,
        };
        let mut body = body.edges(&geometry.edges);
        if let Some(surface) = &surface {
            let particles = sets.soft_bodies[surface.body].particles().iter();
            body = body
                .rest(&surface.points(&Vec::from_iter(particles.map(|own| own.rest_position()))));
        }
        let has_radii = geometry.radii.iter().any(|&radius| radius != 0.0);
        if has_radii {
            body = body.radii(&geometry.radii);
        }
        // The first insertion builds the tree. It also finds a mesh that is marked as oriented but is not
        // closed, which Rapier does not check.
        let mut trial = Scene::new();
        // Ground will be rested on, for which a body with a radius is made ready.
        trial.insert(if is_ground && !has_radii {
            body.clone().radius(1.0)
        } else {
            body.clone()
        })?;
        let may_be_solid = !geometry.is_open && !triangles.is_empty();
        let is_solid = may_be_solid && trial.insert(body.clone().solid()).is_ok();
        Ok(Self {
            source,
            body: if is_solid { body.solid() } else { body },
            radii: if has_radii {
                geometry.radii
            } else {
                Vec::new()
            },
            depth,
            colliders: Owners(colliders.into()),
            left_out,
            is_posed,
            is_ground: is_ground && !has_radii,
            surface,
        })
    }
}
