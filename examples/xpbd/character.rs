//! A figure in a cape and a skirt, as a game would run it.

use std::convert::Infallible;
use std::ops::Range;
use std::time::Duration;

use ccd::scene::{Body, BodyHandle, Report, ResolveOptions, Scene};
use clap::ValueEnum;
use glam::{DVec2, DVec3, Vec3A, dvec3};

use crate::common::Result;
use crate::common::frame::{CHALK, DYES, Look, STEEL};
use crate::common::render::Camera;
use crate::common::shapes::{self, Shape};
use crate::engine::{DT, timed};
use crate::garments::Garment;
use crate::rig::{BENCH, Rig, TELEPORT};
use crate::solver::Tether;
use crate::stage::{Show, Stage};

const CLOTH_RADIUS: f32 = 0.004;
const FRICTION: f32 = 0.2;

/// Limbs are fast and hard, so they get a wide margin. Cloth moves with cloth, and needs little.
const LIMB_MARGIN: f32 = 0.01;
const CLOTH_MARGIN: f32 = 0.002;

/// The guard's budget, in plain sweeps. Most steps take 2, and the pinch between a mesh and the seat 25.
const MAX_WORK: usize = 32;

/// How far the guard may stretch an edge.
const MAX_STRETCH: f32 = 1.5;

/// What the clothes collide with.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Limbs {
    /// Edges with radii
    Capsules,
    /// Closed meshes
    Meshes,
    /// No library: each vertex is pushed out of each capsule in each substep, as most games do
    CapsuleTests,
}

pub struct Character {
    stage: Stage,
    limbs: Limbs,
    garments: [Garment; 2],
    /// The cape, the skirt and the figure, with their places among the solver's vertices.
    bodies: Vec<(BodyHandle, Range<usize>)>,
    steps: u32,
    rig: Rig,
    /// The clothes and the limbs' axes, in a scene of their own that only looks for tangles.
    judge: Scene<f32>,
}

impl Character {
    pub fn new(limbs: Limbs, is_small: bool) -> Result<Self> {
        let (rig, garments) = (Rig::at(0), Garment::cape_and_skirt(is_small));
        let mut stage = Stage::new(camera(&rig), 15, 1.5);
        let (mut bodies, mut judge) = (Vec::new(), Scene::new());
        for (garment, dye) in garments.iter().zip([0, 3]) {
            let (first, mut shape) = (stage.frame.looks.len(), garment.shape.clone());
            for (vertex, position) in shape.positions.iter_mut().enumerate() {
                *position = garment.worn(&rig, vertex).as_dvec3();
            }
            let look = Look {
                radius: CLOTH_RADIUS.into(),
                ..Look::new(DYES[dye], None)
            };
            let is_pinned = |vertex| vertex < garment.columns;
            let body = stage.add_deformable((&shape, look), &garment.links, FRICTION, is_pinned)?;
            stage.engine.contacts.set_margin(body, CLOTH_MARGIN)?;
            let solver = &mut stage.engine.solver;
            for vertex in first + garment.columns..solver.positions.len() {
                let pin = first + (vertex - first) % garment.columns;
                let length = 1.02 * solver.positions[vertex].distance(solver.positions[pin]);
                solver.tethers.push(Tether {
                    vertex,
                    pin,
                    length,
                });
            }
            judge.insert(Body::deformable(
                &solver.positions[first..],
                &shape.triangles,
            )?)?;
            bodies.push((body, first..solver.positions.len()));
        }
        let axes = rig.axes();
        judge.insert(Body::scripted(&narrowed(&axes), &[])?.edges(&axes.edges))?;

        let (first, skin) = (stage.frame.looks.len(), limbs.skin(&rig));
        let radii = Vec::from_iter(rig.bones.iter().flat_map(|bone| [bone.radius; 2]));
        let make = |points: &[Vec3A]| {
            let body = Body::scripted(points, &skin.triangles)?;
            Ok(match limbs {
                Limbs::Meshes => body.solid(),
                _ => body.edges(&skin.edges).radii(&radii),
            })
        };
        let (figure, _) = stage.add((&skin, Look::new(STEEL, None)), |_| 0.0, make)?;
        stage.engine.contacts.set_margin(figure, LIMB_MARGIN)?;
        bodies.push((figure, first..stage.frame.looks.len()));

        let (scene, bench) = (&mut stage.engine.scene, bench());
        scene.insert(Body::fixed(&narrowed(&bench), &bench.triangles)?.solid())?;
        scene.insert(Body::half_space(Vec3A::ZERO, Vec3A::Z)?)?;
        stage.limit_stretch(MAX_STRETCH)?;
        stage.engine.options = ResolveOptions::new().max_work(MAX_WORK);

        let mut character = Self {
            stage,
            limbs,
            garments,
            bodies,
            steps: 0,
            rig,
            judge,
        };
        character.redraw();
        Ok(character)
    }

    /// Carries the clothes along with the hips, without sweeping them.
    fn teleport(&mut self, to: &Rig) -> Result<()> {
        let (engine, turn) = (
            &mut self.stage.engine,
            to.pelvis * self.rig.pelvis.inverse(),
        );
        let solver = &mut engine.solver;
        for (vertex, position) in solver.positions.iter_mut().enumerate() {
            *position = to.hips + turn * (*position - self.rig.hips);
            solver.velocities[vertex] = turn * solver.velocities[vertex];
            solver.travels[vertex] = turn * solver.travels[vertex];
        }
        for (body, vertices) in &self.bodies {
            engine
                .scene
                .teleport(*body, &solver.positions[vertices.clone()])?;
        }
        self.rig = to.clone();
        Ok(())
    }

    /// Turns each column of the cape (0) or the skirt (1) about its pin, by a rotation that depends on where that pin is from the
    /// hips. Nothing is swept, so it may go through the figure.
    #[cfg(test)]
    pub fn swing(&mut self, garment: usize, turn: impl Fn(Vec3A) -> glam::Quat) -> Result<()> {
        let ((body, vertices), columns) = (&self.bodies[garment], self.garments[garment].columns);
        let engine = &mut self.stage.engine;
        let points = &mut engine.solver.positions[vertices.clone()];
        for vertex in columns..points.len() {
            let pin = points[vertex % columns];
            points[vertex] = pin + turn(pin - self.rig.hips) * (points[vertex] - pin);
        }
        Ok(engine.scene.teleport(*body, points)?)
    }

    /// A step with no library, for comparison.
    fn step_with_capsule_tests(&mut self, scripted: &[Vec3A], next: &Rig) {
        let (engine, cloth) = (&mut self.stage.engine, self.bodies[2].1.start);
        let (solver, mut in_tests, mut in_all) = (&engine.solver, Duration::ZERO, Duration::ZERO);
        let collide = |positions: &mut [Vec3A], _: &[Vec3A], done: f32| {
            let (cloth, rigs) = (&mut positions[..cloth], [&self.rig, next]);
            timed(&mut in_tests, || {
                push_out(cloth, &solver.inverse_masses, rigs, done)
            });
            Ok::<(), Infallible>(())
        };
        let Ok(solution) = timed(&mut in_all, || solver.solve(DT, scripted, collide));
        engine.contact_time += in_tests;
        engine.solver_time += in_all - in_tests;
        let ends = solution.positions.clone();
        engine.solver.accept(DT, solution, ends, []);
    }

    /// The picture has the limbs' meshes, whatever the clothes collide with.
    fn redraw(&mut self) {
        let (frame, positions) = (&mut self.stage.frame, &self.stage.engine.solver.positions);
        let looks = core::mem::take(frame).looks;
        for (garment, (_, vertices)) in self.garments.iter().zip(&self.bodies) {
            let worn = positions[vertices.clone()]
                .iter()
                .map(|point| point.as_dvec3());
            let shape = Shape {
                positions: worn.collect(),
                ..garment.shape.clone()
            };
            frame.add(&shape, looks[vertices.start]);
        }
        frame.add(&self.rig.mesh(), Look::new(STEEL, None));
        frame.add(&bench(), Look::new(DYES[1], None));
        let floor = shapes::sheet(DVec2::splat(80.0), [2, 2], |rest| rest.extend(0.0));
        frame.add(&floor, Look::new(CHALK, None));
        self.stage.camera = camera(&self.rig);
    }
}

impl Show for Character {
    fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    fn step(&mut self) -> Result<Option<Report>> {
        self.steps += 1;
        let next = Rig::at(self.steps);
        if self.steps == TELEPORT {
            self.teleport(&next)?;
        }
        let mut scripted = self.stage.engine.solver.positions.clone();
        for (garment, (_, vertices)) in self.garments.iter().zip(&self.bodies) {
            for pin in 0..garment.columns {
                scripted[vertices.start + pin] = garment.worn(&next, pin);
            }
        }
        scripted[self.bodies[2].1.clone()].copy_from_slice(&narrowed(&self.limbs.skin(&next)));
        let report = if self.limbs == Limbs::CapsuleTests {
            self.step_with_capsule_tests(&scripted, &next);
            None
        } else {
            Some(self.stage.engine.step(&scripted)?)
        };
        self.rig = next;
        self.redraw();
        Ok(report)
    }

    /// Whether cloth passes through cloth, or through a limb's axis. The seat pinches it into the thighs.
    fn is_tangled(&mut self) -> Result<bool> {
        let (positions, axes) = (
            &self.stage.engine.solver.positions,
            narrowed(&self.rig.axes()),
        );
        let [cape, skirt] = [0, 1].map(|index| &positions[self.bodies[index].1.clone()]);
        for (body, points) in Vec::from_iter(self.judge.bodies())
            .into_iter()
            .zip([cape, skirt, &axes])
        {
            self.judge.teleport(body, points)?;
        }
        Ok(self.judge.is_tangled()?)
    }
}

impl Limbs {
    fn skin(self, rig: &Rig) -> Shape {
        match self {
            Self::Meshes => rig.mesh(),
            Self::Capsules | Self::CapsuleTests => rig.axes(),
        }
    }
}

/// Pushes each free vertex out of the limbs, the bench and the floor, when a share of the step is done.
fn push_out(cloth: &mut [Vec3A], inverse_masses: &[f32], [from, to]: [&Rig; 2], done: f32) {
    for (from, to) in from.bones.iter().zip(&to.bones) {
        let centre = from.centre.lerp(to.centre, done);
        let axis = from.rotation.slerp(to.rotation, done) * Vec3A::Z;
        let radius = to.radius + CLOTH_RADIUS;
        for (point, &inverse_mass) in cloth.iter_mut().zip(inverse_masses) {
            let offset = *point - centre;
            let offset = offset - axis * offset.dot(axis).clamp(-to.half_length, to.half_length);
            let square = offset.length_squared();
            if square < radius * radius && square > 0.0 && inverse_mass > 0.0 {
                *point += offset * (radius / square.sqrt() - 1.0);
            }
        }
    }
    for point in cloth {
        let offset = *point - BENCH[0];
        let depths = BENCH[1] + CLOTH_RADIUS - offset.abs();
        if depths.min_element() > 0.0 {
            let axis = depths.min_position();
            point[axis] += depths[axis].copysign(offset[axis]);
        }
        point.z = point.z.max(CLOTH_RADIUS);
    }
}

fn narrowed(shape: &Shape) -> Vec<Vec3A> {
    shape
        .positions
        .iter()
        .map(|point| point.as_vec3a())
        .collect()
}

fn camera(rig: &Rig) -> Camera {
    Camera::new(rig.hips.as_dvec3().with_z(1.1), dvec3(1.0, -0.35, 0.3), 3.2)
}

fn bench() -> Shape {
    let corner = |bits: u32| {
        let signs = DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        BENCH[0].as_dvec3() + BENCH[1].as_dvec3() * signs
    };
    let sides = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    Shape {
        positions: (0..8).map(corner).collect(),
        rest: vec![DVec2::ZERO; 8],
        triangles: sides
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect(),
        edges: Vec::new(),
    }
}
