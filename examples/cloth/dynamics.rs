//! Proposes a step by linearised backward Euler.
//!
//! The solve knows no contacts. Left at that, the response would have to carry a sheet's whole
//! weight by denting the few vertices that touch. So the solve is given the contact forces of
//! the last step, which lets the fabric spread them. They are taken out of the proposal again,
//! and the response alone decides what the contacts do.

use std::collections::HashMap;

use glam::{DVec3, Vec3A};

use crate::elements::{Fabric, Hinge, Load, Membrane};
use crate::matrix::BlockMatrix;
use crate::world::{Vertex, World};

const GRAVITY: f64 = 9.81;
/// The unbalanced acceleration, as a root mean square, at which the linear solve stops.
const RESIDUAL_ACCELERATION: f64 = GRAVITY / 20.0;
/// Slow cloth is solved to this share of its speed, or the solve's own error would keep it trembling.
const RESIDUAL_SHARE: f64 = 0.05;

/// The share of the contact forces that the solve is told to expect. Below 1, errors die out.
const EXPECTED_SUPPORT: f64 = 0.85;

/// Valid for one topology.
pub struct Dynamics {
    fabric: Fabric,
    membranes: Vec<Placed<Membrane, 3>>,
    hinges: Vec<Placed<Hinge, 4>>,
    /// Zero for obstacles.
    masses: Vec<f64>,
    matrix: BlockMatrix,
    /// From the last step, as the solver's first guess.
    accelerations: Vec<Vec3A>,
}

/// An element with its place in the mesh and in the matrix.
struct Placed<E, const N: usize> {
    element: E,
    vertices: [u32; N],
    slots: [[u32; N]; N],
}

impl Dynamics {
    pub fn new(world: &World, fabric: Fabric) -> Self {
        let count = world.positions.len();
        let triangles: Vec<[u32; 3]> = world.cloth_triangles().collect();
        let mut masses = vec![0.0; count];
        let mut unmatched_sides = HashMap::new();
        let mut hinges = Vec::new();
        for &[a, b, c] in &triangles {
            for [from, to, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
                masses[tip as usize] += fabric.density * world.rest_area([a, b, c]) / 3.0;
                if let Some(other_tip) = unmatched_sides.remove(&[to, from]) {
                    hinges.push([from, to, tip, other_tip]);
                } else {
                    unmatched_sides.insert([from, to], tip);
                }
            }
        }

        let groups = triangles.iter().map(|triangle| &triangle[..]);
        let matrix = BlockMatrix::new(count, groups.chain(hinges.iter().map(|hinge| &hinge[..])));
        let membrane = |vertices: [u32; 3]| Placed {
            element: Membrane::new(vertices.map(|v| world.rest(v)), &fabric),
            vertices,
            slots: matrix.slots(vertices),
        };
        let hinge = |vertices: [u32; 4]| Placed {
            element: Hinge::new(vertices.map(|v| world.rest(v)), &fabric),
            vertices,
            slots: matrix.slots(vertices),
        };
        Self {
            fabric,
            membranes: triangles.into_iter().map(membrane).collect(),
            hinges: hinges.into_iter().map(hinge).collect(),
            masses,
            matrix,
            accelerations: vec![Vec3A::ZERO; count],
        }
    }

    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    pub fn inverse_masses(&self) -> Vec<f64> {
        let invert = |&mass: &f64| if mass > 0.0 { mass.recip() } else { 0.0 };
        self.masses.iter().map(invert).collect()
    }

    /// Where the forces take the cloth, and the script takes the obstacles.
    pub fn propose(&mut self, world: &World, time: f64, dt: f64) -> Vec<DVec3> {
        let velocities = self.solve_velocities(world, dt);
        let destination = |vertex: u32| {
            if world.is_cloth(vertex) {
                let support = world.vertices[vertex as usize].support;
                world.position(vertex)
                    + (velocities[vertex as usize].as_dvec3() - support * dt) * dt
            } else {
                world.body(vertex).role.turn(time, dt) * world.position(vertex)
            }
        };
        (0..velocities.len() as u32).map(destination).collect()
    }

    /// Solves `(M (1 + dt drag) + dt (dt + damping) K) v' = M v + dt f`, with `f` including the support.
    fn solve_velocities(&mut self, world: &World, dt: f64) -> Vec<Vec3A> {
        let inertia = |&mass: &f64| {
            // An obstacle's row is a placeholder, coupled to nothing.
            let mass = if mass > 0.0 { mass } else { 1.0 };
            (mass * (1.0 + dt * self.fabric.drag)) as f32
        };
        self.matrix.set_to_diagonal(self.masses.iter().map(inertia));
        let fall = DVec3::NEG_Z * GRAVITY * dt;
        let states = || world.vertices.iter().zip(&self.masses);
        let momenta = states().map(|(vertex, &mass)| {
            ((vertex.velocity + fall + vertex.support * dt) * mass).as_vec3a()
        });
        let mut system = System {
            matrix: &mut self.matrix,
            momenta: momenta.collect(),
            force_factor: dt as f32,
            stiffness_factor: (dt * (dt + self.fabric.damping)) as f32,
        };
        system.add(world, &self.membranes, Membrane::load);
        system.add(world, &self.hinges, Hinge::load);
        let momenta = system.momenta;

        let cloth_velocity =
            |(vertex, &mass): (&Vertex, &f64)| vertex.velocity.as_vec3a() * f32::from(mass > 0.0);
        let old: Vec<Vec3A> = states().map(cloth_velocity).collect();
        let guesses = old.iter().zip(&self.accelerations);
        let mut new: Vec<Vec3A> = guesses.map(|(v, a)| v + a * dt as f32).collect();
        let weights: Vec<f32> = self.inverse_masses().iter().map(|&w| w as f32).collect();
        let loosest = self.masses.iter().sum::<f64>() * (RESIDUAL_ACCELERATION * dt).powi(2);
        let motion: f64 = states()
            .map(|(vertex, mass)| mass * vertex.velocity.length_squared())
            .sum();
        let limit = (RESIDUAL_SHARE.powi(2) * motion).clamp(1e-4 * loosest, loosest);
        self.matrix.solve(&momenta, &mut new, |residual| {
            let terms = residual.iter().zip(&weights).map(|(r, w)| r * r * w);
            terms.sum::<Vec3A>().element_sum() <= limit as f32
        });
        let changes = new.iter().zip(&old);
        self.accelerations = changes.map(|(new, old)| (new - old) / dt as f32).collect();
        new
    }
}

/// Moves the world to `resolved`, which is what the response made of `proposed`.
pub fn accept(world: &mut World, proposed: &[DVec3], resolved: &[DVec3], dt: f64) {
    for (i, vertex) in world.vertices.iter_mut().enumerate() {
        vertex.support = (resolved[i] - proposed[i]) * (EXPECTED_SUPPORT / (dt * dt));
        vertex.velocity = (resolved[i] - world.positions[i]) / dt;
    }
    world.positions.copy_from_slice(resolved);
}

struct System<'a> {
    matrix: &'a mut BlockMatrix,
    momenta: Vec<Vec3A>,
    force_factor: f32,
    stiffness_factor: f32,
}

impl System<'_> {
    fn add<E, const N: usize>(
        &mut self,
        world: &World,
        elements: &[Placed<E, N>],
        load: impl Fn(&E, [DVec3; N]) -> Load<N>,
    ) {
        for placed in elements {
            let load = load(&placed.element, placed.vertices.map(|v| world.position(v)));
            for i in 0..N {
                self.momenta[placed.vertices[i] as usize] += load.forces[i] * self.force_factor;
                for (&slot, &block) in placed.slots[i].iter().zip(&load.stiffness[i]) {
                    self.matrix.add(slot, block * self.stiffness_factor);
                }
            }
        }
    }
}
