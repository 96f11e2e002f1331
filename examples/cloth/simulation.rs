//! The time loop: propose a step, filter it through the collision response, remesh.

use std::collections::HashMap;
use std::time::Instant;

use ccd::mesh::{Detection, Mesh};
use ccd::response::{self, Memory};
use glam::DVec3;

use crate::adapt::Refinement;
use crate::common::Result;
use crate::dynamics::{self, Dynamics};
use crate::elements::Fabric;
use crate::scenes::Scene;
use crate::summary::Summary;
use crate::world::{Vertex, World};

pub const FRAMES_PER_SECOND: u32 = 25;
const STEPS_PER_FRAME: u32 = 16;
const STEPS_PER_REMESH: u32 = 8;
/// How often a step that the response cannot certify is halved before the run stops.
const MOST_HALVINGS: u32 = 8;

/// Is shown the world before each step, and the positions that the dynamics propose for it.
type Watcher<'a> = dyn FnMut(&World, &[DVec3]) + 'a;

pub struct Simulation {
    pub world: World,
    pub summary: Summary,
    fabric: Fabric,
    thickness: f64,
    refinement: Option<Refinement>,
    detection: Detection,
    dynamics: Dynamics,
    mesh: Mesh,
    memory: Memory,
    time: f64,
}

impl Simulation {
    pub fn new(scene: Scene, detection: Detection) -> Result<Self> {
        let dynamics = Dynamics::new(&scene.world, scene.fabric);
        let mut simulation = Self {
            summary: Summary::new(dynamics.masses()),
            mesh: scene.world.collision_mesh()?,
            memory: Memory::new(),
            world: scene.world,
            fabric: scene.fabric,
            thickness: scene.thickness,
            refinement: scene.refinement,
            detection,
            dynamics,
            time: 0.0,
        };
        simulation.inspect_frame()?;
        Ok(simulation)
    }

    pub fn advance_frame(&mut self) -> Result<()> {
        self.advance_frame_watched(&mut |_, _| ())
    }

    pub fn advance_frame_watched(&mut self, watch: &mut Watcher) -> Result<()> {
        let dt = 1.0 / f64::from(FRAMES_PER_SECOND * STEPS_PER_FRAME);
        for step in 0..STEPS_PER_FRAME {
            if step % STEPS_PER_REMESH == 0 {
                self.remesh()?;
            }
            self.step(dt, MOST_HALVINGS, watch)?;
        }
        self.inspect_frame()
    }

    fn step(&mut self, dt: f64, halvings_left: u32, watch: &mut Watcher) -> Result<()> {
        let began = Instant::now();
        let proposed = self.dynamics.propose(&self.world, self.time, dt);
        self.summary.dynamics_time += began.elapsed();
        watch(&self.world, &proposed);

        let began = Instant::now();
        let friction = |vertex: &Vertex| self.world.bodies[vertex.body].friction;
        let friction: Vec<f64> = self.world.vertices.iter().map(friction).collect();
        let options = response::Options::new()
            .thickness(self.thickness)
            .friction_per_vertex(&friction)
            .detection(self.detection)
            .check_start(false);
        let (start, weights) = (&self.world.positions, self.dynamics.inverse_masses());
        let outcome = response::resolve_with(
            &mut self.mesh,
            start,
            &proposed,
            &weights,
            options,
            &mut self.memory,
        );
        self.summary.collision_time += began.elapsed();

        let resolved = match outcome {
            Ok(resolved) => resolved,
            Err(response::Error::Unresolved { .. }) if halvings_left > 0 => {
                self.summary.shortened_steps += 1;
                self.step(dt / 2.0, halvings_left - 1, watch)?;
                return self.step(dt / 2.0, halvings_left - 1, watch);
            }
            Err(error) => return Err(format!("at {:.4} s, {error}", self.time).into()),
        };
        self.summary.count_step(resolved.stats());
        dynamics::accept(&mut self.world, &proposed, resolved.positions(), dt);
        self.time += dt;
        Ok(())
    }

    fn remesh(&mut self) -> Result<()> {
        let Some(refinement) = self.refinement else {
            return Ok(());
        };
        let began = Instant::now();
        let counts = refinement.adapt(&mut self.world, self.thickness)?;
        self.summary.operations += counts;
        if counts.total().accepted > 0 {
            self.dynamics = Dynamics::new(&self.world, self.fabric);
            self.mesh = self.world.collision_mesh()?;
            let vertices = self.world.vertices.iter().zip(0..);
            let new_indices: HashMap<u32, u32> = vertices
                .filter_map(|(vertex, index)| Some((vertex.former_index?, index)))
                .collect();
            self.memory
                .renumber(|former| new_indices.get(&former).copied());
        }
        self.summary.remeshing_time += began.elapsed();
        Ok(())
    }

    /// Measures the frame, and confirms by a static test what the steps have certified.
    fn inspect_frame(&mut self) -> Result<()> {
        if let Some(intersection) = self.mesh.intersections(&self.world.positions)?.first() {
            let [first, second] = intersection.elements();
            return Err(format!("at {:.4} s, {first} meets {second}", self.time).into());
        }
        let (edges, masses) = (self.mesh.edges(), self.dynamics.masses());
        self.summary.measure_frame(&self.world, edges, masses);
        Ok(())
    }
}
