//! The step that the stages work on.

use std::collections::HashMap;

use nalgebra::Vector3;

use super::friction;
use crate::Scalar;
use crate::contact::{self, Contact};
use crate::point::{Track, Xyz, narrow, position, widen};
use crate::sweep::{Pair, Site, World};

pub(super) type Vector = Vector3<f64>;

/// How a vertex answers a contact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material {
    pub inverse_mass: f64,
    /// `None` takes the coefficient of whatever it touches.
    pub friction: Option<f64>,
}

/// Gives the material of a body's vertex.
pub(crate) type Materials<'a> = &'a dyn Fn(u32, u32) -> Material;

/// The stages change displacements, which are velocities with the step as the unit of time.
/// [`Proposal::commit`] turns them into end positions of the caller's precision.
///
/// Vertices are numbered through the moving bodies in order. One of a fixed body gets the next
/// number when it is first met, so a large level costs only what is touched.
#[derive(Clone)]
pub(super) struct Proposal {
    start: Vec<Xyz>,
    /// The end positions as they came, and as of the last commit.
    targets: Vec<Xyz>,
    end: Vec<Xyz>,
    displacements: Vec<Vector>,
    materials: Vec<Material>,
    /// Which displacements are newer than their end position.
    changed: Vec<bool>,
    /// The number of each moving body's first vertex.
    firsts: Vec<u32>,
    fixed: HashMap<[u32; 2], u32>,
    round: fn(Xyz) -> Xyz,
}

impl Default for Proposal {
    fn default() -> Self {
        Self {
            start: Vec::new(),
            targets: Vec::new(),
            end: Vec::new(),
            displacements: Vec::new(),
            materials: Vec::new(),
            changed: Vec::new(),
            firsts: Vec::new(),
            fixed: HashMap::new(),
            round: |point| point,
        }
    }
}

impl Proposal {
    /// Starts again from a world's step, whose positions are of type `T`.
    pub fn load<T: Scalar>(&mut self, world: &World, materials: Materials) {
        for points in [&mut self.start, &mut self.targets, &mut self.end] {
            points.clear();
        }
        self.displacements.clear();
        self.materials.clear();
        self.changed.clear();
        self.fixed.clear();
        self.round = |point| widen(narrow::<T, [T; 3]>(point));
        self.firsts.clear();
        for (body, instance) in world
            .bodies
            .iter()
            .filter(|(_, instance)| !instance.settings.is_fixed)
        {
            self.firsts
                .resize(body as usize + 1, self.start.len() as u32);
            for (track, vertex) in instance.part().tracks.iter().zip(0..) {
                self.push(track, materials(body, vertex));
            }
        }
    }

    /// Adds a vertex, and gives its number.
    pub fn push(&mut self, track: &Track, material: Material) -> u32 {
        let (start, end) = (position(track, 0), position(track, 1));
        self.start.push(start);
        self.targets.push(end);
        self.end.push(end);
        self.displacements
            .push(Vector::from(end) - Vector::from(start));
        self.materials.push(material);
        self.changed.push(false);
        self.start.len() as u32 - 1
    }

    /// A site's pair, with its vertices numbered as they are here.
    pub fn enter(&mut self, site: &Site, world: &World, materials: Materials) -> Pair {
        let vertices = core::array::from_fn(|point| {
            let (body, vertex) = (site.body_of(point), site.pair.vertices[point]);
            let instance = &world.bodies[body];
            if !instance.settings.is_fixed {
                return self.firsts[body as usize] + vertex;
            }
            self.fixed.get(&[body, vertex]).copied().unwrap_or_else(|| {
                let number = self.push(
                    &instance.part().tracks[vertex as usize],
                    materials(body, vertex),
                );
                self.fixed.insert([body, vertex], number);
                number
            })
        });
        Pair {
            vertices,
            ..site.pair
        }
    }

    /// Writes the end positions of the flagged vertices to the world, and marks them as changed.
    pub fn store(&self, world: &mut World, flags: &[bool]) {
        for (body, instance) in world.bodies.each_moving() {
            let first = self.firsts[body as usize] as usize;
            let flags = &flags[first..first + instance.part().tracks.len()];
            if !flags.contains(&true) {
                instance.forget_changes();
                continue;
            }
            instance.has_target = true;
            let tracks = &mut instance.part_with_changes(flags).tracks;
            for (track, end) in tracks.iter_mut().zip(&self.end[first..]) {
                (0..3).for_each(|axis| track[axis][1] = end[axis]);
            }
        }
    }

    /// Takes back every change, and flags the vertices that it moves.
    pub fn revert(&mut self, flags: &mut Vec<bool>) {
        flags.clear();
        flags.extend(
            self.end
                .iter()
                .zip(&self.targets)
                .map(|(end, target)| end != target),
        );
        self.end.clone_from(&self.targets);
    }

    /// Coulomb's coefficient at a contact.
    pub fn friction(&self, vertices: [u32; 4], weights: [f64; 4]) -> f64 {
        friction::between(
            vertices.map(|vertex| self.materials[vertex as usize].friction),
            weights,
        )
    }

    pub fn origin(&self, vertex: u32) -> Vector {
        self.start[vertex as usize].into()
    }

    pub fn displacement(&self, vertex: u32) -> Vector {
        self.displacements[vertex as usize]
    }

    pub fn inverse_mass(&self, vertex: u32) -> f64 {
        self.materials[vertex as usize].inverse_mass
    }

    pub fn is_free(&self, vertex: u32) -> bool {
        self.inverse_mass(vertex) > 0.0
    }

    /// Does nothing to a scripted vertex.
    pub fn set_displacement(&mut self, vertex: u32, displacement: Vector) {
        if self.is_free(vertex) {
            self.displacements[vertex as usize] = displacement;
            self.changed[vertex as usize] = true;
        }
    }

    /// A pair's start and end points, with the changes since the last commit.
    pub fn trajectory(&self, pair: Pair) -> [[Xyz; 4]; 2] {
        let vertices = pair.vertices().map(|vertex| vertex as usize);
        [
            vertices.map(|vertex| self.start[vertex]),
            vertices.map(|vertex| self.destination(vertex)),
        ]
    }

    pub fn contact(&self, pair: Pair, time: f64) -> Contact {
        let [start, end] = self.trajectory(pair);
        contact::of_finite(pair.kind(), &start, &end, time)
    }

    /// Brings the end positions up to date, and flags the vertices that were not.
    pub fn commit(&mut self, flags: &mut Vec<bool>) {
        for vertex in 0..self.start.len() {
            if self.changed[vertex] {
                self.end[vertex] = self.destination(vertex);
                self.displacements[vertex] =
                    Vector::from(self.end[vertex]) - Vector::from(self.start[vertex]);
            }
        }
        flags.clone_from(&self.changed);
        self.changed.fill(false);
    }

    fn destination(&self, vertex: usize) -> Xyz {
        if !self.changed[vertex] {
            return self.end[vertex];
        }
        let start = self.start[vertex];
        let end = (self.round)((Vector::from(start) + self.displacements[vertex]).into());
        // An impulse can overflow. Staying put is then as good a proposal as any.
        if end.iter().all(|x| x.is_finite()) {
            end
        } else {
            start
        }
    }
}
