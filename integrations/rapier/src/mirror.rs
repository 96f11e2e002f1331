//! A scene that holds what one sweep needs of the world, and no more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ccd::scene::{self, BodyHandle, Element, Groups, Intersection, Scene};
use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::model::{Key, Model, Owners};
use crate::motions::Motions;
use crate::nearby::{Pairs, pair};
use crate::sets::Sets;
use crate::settings::Settings;
use crate::surface::{Anchor, Surface};

#[derive(Clone)]
pub(crate) struct Member {
    pub handle: BodyHandle,
    pub model: Arc<Model>,
    pub settings: Settings,
}

/// Which pairs of the scene's primitives count.
#[derive(Clone, Default, PartialEq)]
struct Filter {
    /// The key and the colliders of each body, by its index.
    bodies: Vec<Option<(Key, Owners)>>,
    pairs: Pairs,
    /// A soft body's vertex, and a rigid body that it may be inside because the two are attached.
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
    pub fn load(
        &mut self,
        key: Key,
        model: Arc<Model>,
        settings: Settings,
        sets: &Sets,
        motions: &Motions,
    ) -> Result<(), ccd::Error> {
        let known = self.members.get(&key);
        let handle =
            match known.filter(|own| Arc::ptr_eq(&own.model, &model) && own.settings == settings) {
                Some(member) => member.handle,
                None => {
                    self.retain(|own| own != key);
                    self.scene.insert(settings.body(&model))?
                }
            };
        let member = Member {
            handle,
            model,
            settings,
        };
        let loaded = member.load(key, &mut self.scene, sets, motions);
        self.members.insert(key, member);
        loaded.inspect_err(|_| self.retain(|own| own != key))
    }

    /// Lets only these pairs of colliders meet.
    pub fn set_pairs(&mut self, pairs: &Pairs, sets: &Sets, motions: &Motions) {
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
            let held = held_vertices(surface, sets, motions).into_iter();
            filter
                .attached
                .extend(held.map(|(vertex, holder)| (key, vertex, Key::of(holder, sets))));
        }
        if *self.filter != filter {
            self.filter = Arc::new(filter);
            let filter = self.filter.clone();
            self.scene.set_filter(move |pair| filter.keeps(pair));
            self.set_groups(pairs, sets);
        }
    }

    /// The filter has the last word, but saves no time. So each body is put in one of the 32 groups, and
    /// looks only at those of its partners.
    fn set_groups(&mut self, pairs: &Pairs, sets: &Sets) {
        let group = |body: BodyHandle| 1 << (body.index() % 32);
        let body = |own: Index| {
            Some(
                self.members
                    .get(&Key::of(ColliderHandle(own), sets))?
                    .handle,
            )
        };
        let mut partners = BTreeMap::<_, u32>::new();
        for (a, b) in pairs.iter().filter_map(|&[a, b]| body(a).zip(body(b))) {
            *partners.entry(a).or_default() |= group(b);
            *partners.entry(b).or_default() |= group(a);
        }
        for (body, filter) in partners {
            let changed = self
                .scene
                .set_groups(body, Groups::new(group(body), filter));
            changed.expect("a member is in the scene");
        }
    }

    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.members
            .values()
            .filter_map(|own| own.model.surface.as_ref())
    }

    pub fn member(&self, body: BodyHandle) -> &Member {
        &self.members[&self.filter.body(body).0]
    }

    pub fn free_members(&self) -> impl Iterator<Item = (Key, &Member)> {
        let all = self.members.iter().map(|(&key, member)| (key, member));
        all.filter(|(_, member)| member.settings.is_free)
    }

    /// The vertices of an element, the last repeated if there are fewer than three.
    pub fn corners(&self, body: BodyHandle, element: Element) -> [u32; 3] {
        match (element, self.scene.triangles(body)) {
            (Element::Triangle(index), Ok(triangles)) => triangles[index as usize],
            (Element::Edge([a, b]), _) => [a, b, b],
            (Element::Vertex(vertex), _) => [vertex; 3],
            _ => [0; 3],
        }
    }

    pub fn colliders_of(&self, found: &Intersection) -> [ColliderHandle; 2] {
        let (bodies, elements) = (found.bodies(), found.elements());
        [0, 1].map(|side| {
            self.filter
                .body(bodies[side])
                .1
                .of(self.corners(bodies[side], elements[side])[0])
        })
    }

    /// Where one vertex of a rigid collider's model starts.
    pub fn start_of_a_vertex(
        &self,
        collider: ColliderHandle,
        sets: &Sets,
        motions: &Motions,
    ) -> Option<Vector> {
        let key = Key::of(collider, sets);
        let member = self.members.get(&key)?;
        let first = member.model.colliders.first_vertex(collider)?;
        let point = self
            .scene
            .positions(member.handle)
            .ok()?
            .get(first as usize)?;
        Some(poses(key, sets, motions)[0] * Vector::from(*point))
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
            if !self.settings.is_free {
                inverse_masses.fill(0.0);
            }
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

/// The vertices that are attached to a collider's body, and any others that start inside that collider, as
/// those of a rope do that is tied to the middle of a ball.
fn held_vertices(surface: &Surface, sets: &Sets, motions: &Motions) -> Vec<(u32, ColliderHandle)> {
    let mut holders = BTreeMap::<_, BTreeSet<_>>::new();
    for own in sets.soft_bodies[surface.body].particle_attachments() {
        holders
            .entry(own.body.0)
            .or_default()
            .insert(own.particle as usize);
    }
    let (start, mut held) = (&motions.soft[&surface.body.0].start, Vec::new());
    for (holder, particles) in holders {
        let Some(body) = sets.bodies.get(RigidBodyHandle(holder)) else {
            continue;
        };
        let [pose, _] = motions.poses(RigidBodyHandle(holder), sets.bodies);
        for &collider in body.colliders() {
            let own = &sets.colliders[collider];
            let pose = pose * own.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
            let is_held = |anchor: &Anchor| {
                anchor
                    .terms()
                    .any(|(particle, _)| particles.contains(&particle))
                    || own.shape().contains_point(&pose, anchor.position(start))
            };
            let vertices = (0..)
                .zip(&surface.anchors)
                .filter(|(_, anchor)| is_held(anchor));
            held.extend(vertices.map(|(vertex, _)| (vertex, collider)));
        }
    }
    held
}

/// Where a model that is posed starts and ends.
fn poses(key: Key, sets: &Sets, motions: &Motions) -> [Pose; 2] {
    let placed = |collider: Index| *sets.colliders[ColliderHandle(collider)].position();
    match key {
        Key::Rigid(body) => motions.poses(RigidBodyHandle(body), sets.bodies),
        Key::Fixed(collider) | Key::Surface(collider) => [placed(collider); 2],
    }
}
