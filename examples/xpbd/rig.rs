//! A figure of twelve capsules, and its animation. It faces −y at first, and z is up.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

use glam::{DVec2, Quat, Vec3A, vec3a};

use crate::common::shapes::Shape;
use crate::engine::DT;

pub const FRAMES: u32 = 960;

/// At this frame the figure appears in front of the bench.
pub const TELEPORT: u32 = 460;
const DESTINATION: Vec3A = vec3a(20.0, 0.0, 0.0);

/// From the frame at which it begins to sit down to the one at which it is up again.
pub const SITTING: Range<u32> = 500..645;

/// The bench's centre and half extents.
pub const BENCH: [Vec3A; 2] = [vec3a(20.0, 0.47, 0.39), vec3a(0.8, 0.2, 0.03)];

const RUNNING_SPEED: f32 = 6.0;

/// A capsule along its own z axis.
#[derive(Clone, Copy)]
pub struct Bone {
    pub centre: Vec3A,
    pub rotation: Quat,
    pub half_length: f32,
    pub radius: f32,
}

impl Bone {
    pub fn ends(&self) -> [Vec3A; 2] {
        [-1.0, 1.0].map(|side| self.centre + self.rotation * Vec3A::Z * (side * self.half_length))
    }

    /// A closed mesh of 62 vertices and 120 triangles, as coarse as a game's collision mesh.
    pub fn mesh(&self) -> Shape {
        const AROUND: u32 = 10;
        let rings = [
            (-60.0, -1.0),
            (-30.0, -1.0),
            (0.0, -1.0),
            (0.0, 1.0),
            (30.0, 1.0),
            (60.0, 1.0),
        ];
        let on_ring = |(latitude, side): (f32, f32)| {
            (0..AROUND).map(move |step| (latitude, side, TAU * step as f32 / AROUND as f32))
        };
        let poles = [(-90.0, -1.0, 0.0), (90.0, 1.0, 0.0)];
        let place = |(latitude, side, longitude): (f32, f32, f32)| {
            let (height, width) = latitude.to_radians().sin_cos();
            let out = vec3a(longitude.cos() * width, -longitude.sin() * width, height);
            let local = out * self.radius + Vec3A::Z * (side * self.half_length);
            (self.centre + self.rotation * local).as_dvec3()
        };
        let positions = Vec::from_iter(rings.into_iter().flat_map(on_ring).chain(poles).map(place));
        let mut triangles = Vec::new();
        for step in 0..AROUND {
            let next = (step + 1) % AROUND;
            for [low, high] in (0..5).map(|ring| [ring * AROUND, (ring + 1) * AROUND]) {
                triangles.push([low + step, high + step, low + next]);
                triangles.push([low + next, high + step, high + next]);
            }
            triangles.push([6 * AROUND, step, next]);
            triangles.push([6 * AROUND + 1, 5 * AROUND + next, 5 * AROUND + step]);
        }
        Shape {
            rest: vec![DVec2::ZERO; positions.len()],
            positions,
            triangles,
            edges: Vec::new(),
        }
    }
}

/// The figure at one frame.
#[derive(Clone)]
pub struct Rig {
    pub bones: Vec<Bone>,
    pub hips: Vec3A,
    /// Both turn about the hips.
    pub pelvis: Quat,
    pub chest: Quat,
}

/// Goes smoothly from 0 to 1 between two frames.
fn ramp(frame: u32, from: u32, to: u32) -> f32 {
    let share = (frame.clamp(from, to) - from) as f32 / (to - from) as f32;
    share * share * (3.0 - 2.0 * share)
}

/// Rises from 0 to 1 between the first two frames, and falls again between the others.
fn spell(frame: u32, [a, b, c, d]: [u32; 4]) -> f32 {
    ramp(frame, a, b) - ramp(frame, c, d)
}

/// 1 while it runs, and 0 while it stands.
fn gait(frame: u32) -> f32 {
    spell(frame, [60, 80, 330, 350]) + spell(frame, [650, 670, 740, 760])
}

fn heading(frame: u32) -> Quat {
    let angle = PI * ramp(frame, 180, 198) + FRAC_PI_2 * ramp(frame, 235, 247);
    Quat::from_rotation_z(if frame < TELEPORT { angle } else { 0.0 })
}

impl Rig {
    /// It runs, turns twice, jumps, stops, crouches, teleports, sits, runs off and stands.
    pub fn at(frame: u32) -> Self {
        let (since, origin) = match frame < TELEPORT {
            true => (0, Vec3A::ZERO),
            false => (TELEPORT, DESTINATION),
        };
        let stride = |frame| heading(frame) * Vec3A::NEG_Y * (RUNNING_SPEED * DT * gait(frame));
        let root = (since..frame).fold(origin, |root, frame| root + stride(frame));

        let (running, yaw, phase) = (gait(frame), heading(frame), frame as f32 * DT * TAU * 1.5);
        let crouch = spell(frame, [380, 398, 425, 445]);
        let sit = spell(frame, [SITTING.start, 535, 615, SITTING.end]);
        let jump = (frame.clamp(270, 315) - 270) as f32 / 45.0;
        let bounce = 2.76 * jump * (1.0 - jump) + 0.02 * running * (2.0 * phase).cos();
        let height = 0.95 + bounce - 0.42 * sit - 0.36 * crouch;
        let hips = root + yaw * vec3a(0.0, 0.4 * sit + 0.12 * crouch, height);

        let (pitch, roll) = (Quat::from_rotation_x, |angle: f32| {
            Quat::from_rotation_y(-angle)
        });
        let chest = yaw * pitch(0.2 * running + 0.4 * crouch + 0.1 * sit);
        let trunk = |offset: Vec3A, rotation, half_length, radius| Bone {
            centre: hips + chest * offset,
            rotation,
            half_length,
            radius,
        };
        let mut bones = vec![
            trunk(Vec3A::ZERO, yaw * roll(FRAC_PI_2), 0.05, 0.12),
            trunk(Vec3A::Z * 0.25, chest, 0.14, 0.12),
            trunk(Vec3A::Z * 0.48, chest * roll(FRAC_PI_2), 0.17, 0.07),
            trunk(vec3a(0.0, -0.02, 0.68), chest, 0.03, 0.1),
        ];
        // Hangs a bone from a joint, and gives its lower end.
        let mut hang = |joint: Vec3A, rotation: Quat, length: f32, radius: f32| {
            let along = rotation * Vec3A::Z * length;
            bones.push(Bone {
                centre: joint - along / 2.0,
                rotation,
                half_length: length / 2.0,
                radius,
            });
            joint - along
        };
        for side in [-1.0, 1.0] {
            let swing = side * phase.sin() * running;
            let thigh = -0.7 * swing - 0.15 * running - 1.55 * sit - 1.2 * crouch;
            let shin = running * (0.8 + 0.7 * side * phase.cos()) + 1.55 * sit + 1.92 * crouch;
            let hip = hips + yaw * vec3a(0.09 * side, 0.0, -0.03);
            let knee = hang(hip, yaw * pitch(thigh), 0.42, 0.075);
            hang(knee, yaw * pitch(thigh + shin), 0.43, 0.055);

            let arm = chest * roll(0.35 * side) * pitch(0.7 * swing - 0.3 * crouch);
            let forearm = -0.3 - 1.1 * running - 0.8 * sit - 0.9 * crouch;
            let elbow = hang(
                hips + chest * vec3a(0.22 * side, 0.0, 0.47),
                arm,
                0.28,
                0.045,
            );
            hang(elbow, arm * pitch(forearm), 0.27, 0.04);
        }
        Self {
            bones,
            hips,
            pelvis: yaw * pitch(0.1 * running + 0.2 * crouch),
            chest,
        }
    }

    /// The two ends of each bone.
    pub fn axes(&self) -> Shape {
        let ends = self.bones.iter().flat_map(Bone::ends);
        Shape {
            positions: ends.map(|end| end.as_dvec3()).collect(),
            rest: vec![DVec2::ZERO; 2 * self.bones.len()],
            triangles: Vec::new(),
            edges: (0..self.bones.len() as u32)
                .map(|bone| [2 * bone, 2 * bone + 1])
                .collect(),
        }
    }

    pub fn mesh(&self) -> Shape {
        let mut shape = Shape::default();
        self.bones
            .iter()
            .for_each(|bone| shape.append(&bone.mesh()));
        shape
    }
}
