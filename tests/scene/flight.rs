//! The least dynamics that a response can be tried with: gravity, inertia and edges of fixed length.

use ccd::mesh::{Detection, Mesh};
use ccd::response::{self, Memory, Options};
use ccd::scene::{BodyHandle, Scene};
use glam::DVec3;

use crate::shapes::{Sheet, positions};

pub struct Flight {
    pub points: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub gravity: DVec3,
    /// The rate at which air slows it.
    pub drag: f64,
    links: Vec<([usize; 2], f64)>,
}

impl Flight {
    pub fn new(sheet: &Sheet, velocity: DVec3) -> Self {
        let sides = sheet
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let link = |ends: [usize; 2]| (ends, sheet.points[ends[0]].distance(sheet.points[ends[1]]));
        Self {
            points: sheet.points.clone(),
            velocities: vec![velocity; sheet.points.len()],
            gravity: 9.81 * DVec3::NEG_Z,
            drag: 0.0,
            links: sides
                .map(|ends| link(ends.map(|end| end as usize)))
                .collect(),
        }
    }

    /// `respond` is given the start and the targets.
    pub fn step(&mut self, dt: f64, respond: impl FnOnce(&[DVec3], &[DVec3]) -> Vec<DVec3>) {
        let states = self.points.iter().zip(&self.velocities);
        let mut targets =
            Vec::from_iter(states.map(|(x, v)| x + (v + (self.gravity - self.drag * v) * dt) * dt));
        for &([a, b], length) in self.links.iter().cycle().take(4 * self.links.len()) {
            let edge = targets[b] - targets[a];
            let half = (edge - edge.normalize_or_zero() * length) / 2.0;
            (targets[a], targets[b]) = (targets[a] + half, targets[b] - half);
        }
        let ends = respond(&self.points, &targets);
        self.velocities = ends
            .iter()
            .zip(&self.points)
            .map(|(end, start)| (end - start) / dt)
            .collect();
        self.points = ends;
    }

    pub fn top_speed(&self) -> f64 {
        self.velocities
            .iter()
            .map(|velocity| velocity.length())
            .fold(0.0, f64::max)
    }
}

pub fn mean(vectors: &[DVec3]) -> DVec3 {
    vectors.iter().sum::<DVec3>() / vectors.len() as f64
}

/// The ways to ask for a response.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Front {
    Pure,
    Parity,
    Remembering,
    Scene,
}

pub const FRONTS: [Front; 4] = [Front::Pure, Front::Parity, Front::Remembering, Front::Scene];

/// Free things and an obstacle that stands still, behind any front.
pub struct Rig {
    front: Front,
    obstacle: Vec<DVec3>,
    options: Options<'static>,
    mesh: Mesh,
    memory: Memory,
    scene: Scene<f64>,
    body: BodyHandle,
}

impl Rig {
    pub fn new(
        front: Front,
        obstacle: &Sheet,
        free: &Sheet,
        thickness: f64,
        friction: f64,
    ) -> Self {
        let (both, mut scene) = (obstacle.joined(free), Scene::new());
        scene
            .insert(obstacle.fixed().radius(thickness / 2.0))
            .unwrap();
        let detection = if front == Front::Parity {
            Detection::Parity
        } else {
            Detection::Touch
        };
        Self {
            front,
            obstacle: obstacle.points.clone(),
            options: Options::new()
                .thickness(thickness)
                .friction(friction)
                .detection(detection),
            mesh: Mesh::new(both.points.len(), &both.triangles).unwrap(),
            memory: Memory::new(),
            body: scene
                .insert(free.deformable().radius(thickness / 2.0).friction(friction))
                .unwrap(),
            scene,
        }
    }

    pub fn respond(&mut self, start: &[DVec3], targets: &[DVec3]) -> Vec<DVec3> {
        if self.front == Front::Scene {
            self.scene.set_target(self.body, targets).unwrap();
            assert_eq!(self.scene.resolve().unwrap().let_go(), []);
            return positions(&self.scene, self.body);
        }
        let masses = [vec![0.0; self.obstacle.len()], vec![1.0; start.len()]].concat();
        let [start, end] = [start, targets].map(|free| [&self.obstacle, free].concat());
        let (mesh, options) = (&mut self.mesh, self.options);
        let step = match self.front {
            Front::Remembering => {
                response::resolve_with(mesh, &start, &end, &masses, options, &mut self.memory)
            }
            _ => response::resolve(mesh, &start, &end, &masses, options),
        };
        step.unwrap().positions()[self.obstacle.len()..].to_vec()
    }

    pub fn fly(&mut self, flight: &mut Flight, dt: f64, steps: usize) {
        for _ in 0..steps {
            flight.step(dt, |start, targets| self.respond(start, targets));
        }
    }
}
