//! The scenes other than the character. Lengths are in metres, times in seconds, and z is up.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use ccd::scene::{Body, Report};
use glam::{DVec2, DVec3, Quat, Vec3A, dvec2, dvec3, vec3a};

use crate::common::Result;
use crate::common::frame::{CHALK, DYES, Look, STEEL};
use crate::common::render::Camera;
use crate::common::shapes::{self, Shape};
use crate::engine::DT;
use crate::stage::{LinkPlan, Show, Stage};

/// Cloth is twice as thick.
pub const CLOTH_RADIUS: f64 = 0.0015;

/// The compliances of links, for vertices of mass 1. Edges give when they are squeezed, or the mesh
/// could fold only along them.
const EDGE: [f32; 2] = [5e-7, 0.0];
const HINGE: [f32; 2] = [4e-6; 2];

/// Where a scripted vertex is at a time, given where it began.
type Script = fn(f32, Vec3A) -> Vec3A;

/// A scene whose scripted vertices all follow one formula.
pub struct Scripted {
    pub stage: Stage,
    script: Script,
    /// The vertices that follow it, and where they began.
    scripted: Vec<(usize, Vec3A)>,
    steps: u32,
    margin: f32,
    friction: f32,
}

impl Show for Scripted {
    fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    fn step(&mut self) -> Result<Option<Report>> {
        let ends = self.next_script();
        let report = self.stage.engine.step(&ends)?;
        self.stage.redraw();
        Ok(Some(report))
    }
}

impl Scripted {
    /// Moves the clock on, and gives the positions with the scripted ones at the new time.
    pub fn next_script(&mut self) -> Vec<Vec3A> {
        self.steps += 1;
        let mut ends = self.stage.engine.solver.positions.clone();
        for &(vertex, first) in &self.scripted {
            ends[vertex] = (self.script)(self.steps as f32 * DT, first);
        }
        ends
    }

    fn empty(camera: Camera, script: Script, margin: f32, friction: f32) -> Self {
        Self {
            stage: Stage::new(camera, 40, 2.5),
            script,
            scripted: Vec::new(),
            steps: 0,
            margin,
            friction,
        }
    }

    /// Makes some vertices of the shape that is added next follow the script.
    fn script(&mut self, shape: &Shape, follows: impl Fn(usize) -> bool) {
        let first = self.stage.engine.solver.positions.len();
        let vertices = (0..shape.positions.len()).filter(|&vertex| follows(vertex));
        self.scripted
            .extend(vertices.map(|vertex| (first + vertex, shape.positions[vertex].as_vec3a())));
    }

    fn add_fixed(&mut self, shape: &Shape, look: Look) -> Result<()> {
        let make =
            |points: &[Vec3A]| Ok(Body::fixed(points, &shape.triangles)?.radius(CLOTH_RADIUS));
        self.stage.add((shape, look), |_| 0.0, make).map(drop)
    }

    fn add_floor(&mut self) -> Result<()> {
        let floor = shapes::sheet(DVec2::splat(8.0), [2, 2], |rest| rest.extend(0.0));
        self.add_fixed(&floor, Look::new(CHALK, None))
    }

    fn add_ball(&mut self, centre: DVec3, radius: f64) -> Result<()> {
        let ball = shapes::capsule(radius, 0.0, 6, |point| point + centre);
        let make = |points: &[Vec3A]| {
            Ok(Body::scripted(points, &ball.triangles)?
                .solid()
                .radius(CLOTH_RADIUS))
        };
        self.script(&ball, |_| true);
        let look = Look::new(STEEL, Some(0.25));
        self.stage.add((&ball, look), |_| 0.0, make).map(drop)
    }

    fn add_deformable(
        &mut self,
        shape: &Shape,
        look: Look,
        is_pinned: impl Fn(usize) -> bool,
    ) -> Result<()> {
        self.script(shape, &is_pinned);
        let stage = &mut self.stage;
        let body = stage.add_deformable((shape, look), &links(shape), self.friction, is_pinned)?;
        Ok(stage.engine.contacts.set_margin(body, self.margin)?)
    }
}

/// Each edge, which does not stretch, and a soft link across each hinge.
fn links(shape: &Shape) -> Vec<LinkPlan> {
    let mut tips = BTreeMap::<[u32; 2], Vec<u32>>::new();
    for [a, b, tip] in shape
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
    {
        tips.entry([a.min(b), a.max(b)]).or_default().push(tip);
    }
    let hinges = tips.values().filter_map(|tips| tips[..].try_into().ok());
    let joints = shape.edges.windows(2).filter(|two| two[0][1] == two[1][0]);
    let soft = hinges.chain(joints.map(|two| [two[0][0], two[1][1]]));
    let stiff = tips.keys().chain(&shape.edges).map(|&ends| (ends, EDGE));
    soft.map(|ends| (ends, HINGE)).chain(stiff).collect()
}

fn cloth(dye: usize) -> Look {
    Look {
        radius: CLOTH_RADIUS,
        ..Look::new(DYES[dye], Some(0.1))
    }
}

/// Goes smoothly from 0 to 1 between two times.
fn ramp(time: f32, from: f32, to: f32) -> f32 {
    (1.0 - (PI * ((time - from) / (to - from)).clamp(0.0, 1.0)).cos()) / 2.0
}

pub fn drape(side: u32) -> Result<Scripted> {
    let script = |time, first| {
        let travel = 0.2 * ramp(time, 1.0, 2.5) - 0.4 * ramp(time, 2.5, 5.0);
        Quat::from_rotation_z(TAU * ramp(time, 0.8, 5.0)) * first + Vec3A::X * travel
    };
    let camera = Camera::new(dvec3(0.0, 0.0, 0.08), dvec3(0.5, -1.0, 0.65), 1.4);
    let mut show = Scripted::empty(camera, script, 0.0005, 0.3);
    show.add_floor()?;
    show.add_ball(DVec3::Z * 0.13, 0.12)?;
    for (dye, angle, height) in [(3, 0.1, 0.28), (0, 0.4, 0.3)] {
        let place = |rest| DVec2::from_angle(angle).rotate(rest).extend(height);
        show.add_deformable(
            &shapes::sheet(DVec2::splat(1.0), [side; 2], place),
            cloth(dye),
            |_| false,
        )?;
    }
    Ok(show)
}

pub fn twist(side: u32) -> Result<Scripted> {
    // The ends turn against each other, and give way as the cloth winds up.
    let script = |time, first: Vec3A| {
        let (turn, slack) = (ramp(time, 0.3, 4.7), ramp(time, 0.0, 4.0));
        let drawn_in = first * vec3a(1.0 - 0.38 * slack, 1.0 - 0.4 * slack, 1.0);
        Quat::from_rotation_x(first.x.signum() * TAU * turn) * drawn_in
    };
    let camera = Camera::new(dvec3(0.0, 0.0, -0.05), dvec3(0.3, -1.0, 0.5), 1.4);
    let mut show = Scripted::empty(camera, script, 0.002, 0.1);
    show.stage.engine.solver.substeps = 80;
    let sheet = shapes::sheet(dvec2(1.2, 0.6), [side, side / 2], |rest| rest.extend(0.0));
    let is_corner = |vertex: usize| sheet.rest[vertex].abs().distance(dvec2(0.6, 0.3)) < 0.03;
    show.add_deformable(&sheet, cloth(2), is_corner)?;
    Ok(show)
}

/// The times at which the ball of `pinch` starts to sink, is down, starts to rise and is up.
pub const PINCH: [f32; 4] = [0.3, 1.3, 2.3, 3.3];

pub fn pinch(side: u32) -> Result<Scripted> {
    let script = |time, first| {
        first - Vec3A::Z * 0.11 * (ramp(time, PINCH[0], PINCH[1]) - ramp(time, PINCH[2], PINCH[3]))
    };
    let camera = Camera::new(dvec3(0.0, 0.0, 0.12), dvec3(0.5, -1.0, 0.35), 1.2);
    let mut show = Scripted::empty(camera, script, 0.0015, 0.6);
    show.add_floor()?;
    show.add_ball(DVec3::Z * 0.25, 0.15)?;
    let place = |rest: DVec2| (rest + 0.003).extend(0.02);
    show.add_deformable(
        &shapes::sheet(DVec2::splat(1.0), [side; 2], place),
        cloth(1),
        |_| false,
    )?;
    Ok(show)
}

pub fn hair(strands: u32) -> Result<Scripted> {
    const SEGMENTS: u32 = 20;
    let script = |time: f32, first| {
        let swing = (0.8 * TAU * time).sin() * (ramp(time, 0.7, 1.5) - ramp(time, 3.0, 4.0));
        Quat::from_rotation_x(0.3 * swing) * Quat::from_rotation_z(swing) * first
    };
    let camera = Camera::new(dvec3(0.0, 0.0, -0.03), dvec3(0.5, -1.0, 0.3), 0.8);
    let (mut show, mut shape) = (
        Scripted::empty(camera, script, 0.003, 0.1),
        Shape::default(),
    );
    show.stage.engine.solver.drag = 10.0;
    show.add_ball(DVec3::ZERO, 0.1)?;
    for strand in (0..strands).map(f64::from) {
        // The golden angle spreads the roots evenly.
        let height = 1.0 - 0.7 * (strand + 0.5) / f64::from(strands);
        let out =
            (DVec2::from_angle(2.399963 * strand) * (1.0 - height * height).sqrt()).extend(height);
        // It leaves the scalp straight, and droops to its own side.
        let grow = |point: &mut DVec3, segment: u32| {
            let (at, droop) = (*point, f64::from(segment) / 4.0);
            let side = out.with_z(0.0).normalize() * 0.6;
            *point += 0.014 * (out + droop * (side - DVec3::Z * droop / 2.0)).normalize();
            Some(at)
        };
        shape.append(&Shape {
            positions: (0..=SEGMENTS).scan(0.104 * out, grow).collect(),
            rest: vec![DVec2::ZERO; SEGMENTS as usize + 1],
            edges: (0..SEGMENTS).map(|i| [i, i + 1]).collect(),
            ..Shape::default()
        });
    }
    let look = Look {
        radius: 0.001,
        ..Look::new(DYES[0], None)
    };
    show.add_deformable(&shape, look, |vertex| {
        (vertex as u32).is_multiple_of(SEGMENTS + 1)
    })?;
    Ok(show)
}

pub fn beads(layers: u32) -> Result<Scripted> {
    let camera = Camera::new(dvec3(0.0, 0.0, 0.2), dvec3(0.5, -1.0, 0.9), 0.9);
    let mut show = Scripted::empty(camera, |_, first| first, 0.01, 0.3);
    show.add_floor()?;
    // A square, drawn into a disc and dished.
    let dish = |rest: DVec2| {
        let disc = rest * (1.0 - dvec2(rest.y * rest.y, rest.x * rest.x) / 2.0).powf(0.5);
        (0.28 * disc).extend(0.01 + 0.22 * disc.length_squared())
    };
    show.add_fixed(
        &shapes::sheet(DVec2::splat(2.0), [24; 2], dish),
        Look::new(STEEL, None),
    )?;
    for dye in 0..4 {
        let bead = |index: u32| {
            let (layer, place) = (
                f64::from(index / 25 * 4 + dye),
                dvec2((index % 5).into(), (index / 5 % 5).into()),
            );
            DVec2::from_angle(0.4 * layer)
                .rotate(0.026 * (place - 1.8))
                .extend(0.15 + 0.03 * layer)
        };
        let positions = Vec::from_iter((0..25 * (layers / 4)).map(bead));
        let shape = Shape {
            rest: vec![DVec2::ZERO; positions.len()],
            positions,
            ..Shape::default()
        };
        show.add_deformable(
            &shape,
            Look {
                radius: 0.01,
                ..Look::new(DYES[dye as usize], None)
            },
            |_| false,
        )?;
    }
    Ok(show)
}
