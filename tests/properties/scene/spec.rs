//! Random bodies, described in plain data.

use crate::generate::{grid_point, pick};
use crate::mesh::step::{Step, sorted};
use crate::runner::Random;
use ccd::Scalar;
use ccd::scene::{Body, Groups};
use glam::DVec3;
use rand::{Rng, seq::SliceRandom};

pub type Frame = Vec<[f64; 3]>;

/// The precision of a scene.
pub trait Real: Scalar + PartialEq + std::fmt::Debug {
    /// The powers of two by which a scene is scaled: mostly none, else near the ends of the range.
    const EXPONENTS: [i32; 8];
    /// So far from the origin that few bits are left for a body's shape.
    const FAR: f64;

    fn round(value: f64) -> Self;

    fn narrow(frame: &[[f64; 3]]) -> Vec<[Self; 3]> {
        frame.iter().map(|point| point.map(Self::round)).collect()
    }

    fn widen(frame: &[[Self; 3]]) -> Frame {
        frame.iter().map(|point| point.map(Into::into)).collect()
    }
}

impl Real for f32 {
    const EXPONENTS: [i32; 8] = [0, 0, 0, 0, 0, 0, 100, -135];
    const FAR: f64 = 1e5;

    fn round(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const EXPONENTS: [i32; 8] = [0, 0, 0, 0, 0, 200, 900, -900];
    const FAR: f64 = -1e13;

    fn round(value: f64) -> Self {
        value
    }
}

/// Where the bodies of one scene are, and how large.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub scale: f64,
    pub offset: f64,
    /// How far apart the bodies' centres may be, in halves of the scale.
    pub spread: i32,
}

impl Place {
    pub const PLAIN: Self = Self {
        scale: 1.0,
        offset: 0.0,
        spread: 2,
    };

    pub fn any<T: Real>(random: &mut Random) -> Self {
        Self {
            scale: 2.0_f64.powi(pick(&T::EXPONENTS, random)),
            offset: pick(&[0.0, 0.0, 0.1, T::FAR], random),
            spread: pick(&[0, 2, 6], random),
        }
    }

    /// Moves a step of about unit size here, and rounds it to `T`.
    pub fn put<T: Real>(self, step: &mut Step, random: &mut Random) {
        let centre = DVec3::from(grid_point(self.spread, random)) / 2.0 + self.offset;
        for point in step.start.iter_mut().chain(&mut step.end) {
            let placed = (DVec3::from(*point) + centre) * self.scale;
            *point = placed.to_array().map(|x| T::round(x).into());
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Fixed,
    Scripted,
    Deformable,
}

/// A body of a scene, or a mesh with its settings.
#[derive(Clone, Debug)]
pub struct Spec {
    pub step: Step,
    pub tetrahedra: Vec<[u32; 4]>,
    pub role: Role,
    pub radii: Vec<f64>,
    pub groups: Groups,
    /// Only a mesh has these.
    pub vertex_groups: Vec<Groups>,
    pub self_collision: Option<bool>,
    pub obstacle_collision: Option<bool>,
    /// The shape at rest, if the neighbour rule is on.
    pub rest: Option<Frame>,
    /// Vertices that are not particles even if nothing uses them.
    pub dropped: Vec<u32>,
}

pub fn any_groups(random: &mut Random) -> Groups {
    let masks = [u32::MAX, u32::MAX, 1, 1 << 31, 1 | 1 << 31, 1, 0];
    match random.random() {
        true => Groups::ALL,
        false => Groups::new(pick(&masks, random), pick(&masks, random)),
    }
}

impl Spec {
    /// A deformable body with the default settings.
    pub fn plain(step: Step, radius: f64) -> Self {
        Self {
            tetrahedra: Vec::new(),
            role: Role::Deformable,
            radii: vec![radius; step.start.len()],
            groups: Groups::ALL,
            vertex_groups: Vec::new(),
            self_collision: None,
            obstacle_collision: None,
            rest: Some(step.start.clone()),
            dropped: Vec::new(),
            step,
        }
    }

    /// A body of any shape, with any settings.
    pub fn any<T: Real>(place: Place, random: &mut Random) -> Self {
        let mut spec = Self::of::<T>(any_shape(random), place, random);
        let mut vertices = Vec::from_iter(spec.step.vertices());
        if vertices.len() >= 5 && random.random_ratio(1, 3) {
            // Four tetrahedra enclose their common vertex, and fewer leave it on the surface.
            vertices.shuffle(random);
            for outer in 0..pick(&[1, 2, 4, 4], random) {
                let corners = [0, 1, 2, 3].map(|k| vertices[if k == outer { 4 } else { k }]);
                spec.tetrahedra.push(corners);
            }
            spec.dropped = spec.tetrahedra.concat();
        }
        spec
    }

    /// A body of this shape, with any settings.
    pub fn of<T: Real>(mut step: Step, place: Place, random: &mut Random) -> Self {
        place.put::<T>(&mut step, random);
        let sizes = [0.0, 0.0, 0.0625, 0.1, 0.25, 0.5].map(|size| size * place.scale);
        let mut spec = Self::plain(step, pick(&sizes, random));
        if random.random_ratio(1, 3) {
            spec.radii.fill_with(|| pick(&sizes, random));
        }
        if random.random_ratio(1, 4) {
            spec.rest = Some(spec.step.end.clone());
        }
        let roles = [
            Role::Fixed,
            Role::Scripted,
            Role::Deformable,
            Role::Deformable,
        ];
        let flags = [None, None, Some(true), Some(false)];
        spec.role = pick(&roles, random);
        spec.groups = any_groups(random);
        spec.self_collision = pick(&flags, random);
        spec.obstacle_collision = pick(&flags, random);
        if spec.role == Role::Fixed || random.random_ratio(1, 5) {
            spec.step.end = spec.step.start.clone();
        }
        spec
    }

    /// The faces that only one tetrahedron has, in order.
    pub fn surface(&self) -> Vec<[u32; 3]> {
        let faces = |&[a, b, c, d]: &[u32; 4]| [[a, b, c], [a, b, d], [a, c, d], [b, c, d]];
        let all = Vec::from_iter(self.tetrahedra.iter().flat_map(faces).map(sorted));
        let mut surface = all.clone();
        surface.retain(|face| all.iter().filter(|&other| other == face).count() == 1);
        surface.sort_unstable();
        surface
    }

    /// The body, with only those settings called that differ from the defaults.
    pub fn body<T: Real>(&self) -> Body<T> {
        let (positions, triangles) = (T::narrow(&self.step.start), &self.step.triangles);
        let body = match self.role {
            Role::Fixed => Body::fixed(&positions, triangles),
            Role::Scripted => Body::scripted(&positions, triangles),
            Role::Deformable => Body::deformable(&positions, triangles),
        };
        let mut body = body
            .unwrap()
            .edges(&self.step.edges)
            .tetrahedra(&self.tetrahedra);
        body = match self.radii.first() {
            Some(&first) if self.radii.iter().all(|&radius| radius == first) => body.radius(first),
            _ => body.radii(&self.radii),
        };
        if self.groups != Groups::ALL {
            body = body.groups(self.groups);
        }
        if let Some(collides) = self.self_collision {
            body = body.self_collision(collides);
        }
        if let Some(collides) = self.obstacle_collision {
            body = body.obstacle_collision(collides);
        }
        match &self.rest {
            Some(rest) if *rest != self.step.start => body.rest(&T::narrow(rest)),
            _ => body,
        }
    }
}

/// Nothing, particles, a rope, sheets or a soup, of about unit size.
pub fn any_shape(random: &mut Random) -> Step {
    let count = match random.random_range(0..12) {
        0 => 0,
        1..3 => random.random_range(1..4),
        3..6 => random.random_range(4..9),
        6 => return Step::sheets(random.random_range(1..=2), random),
        _ => return Step::soup(random),
    };
    let mut step = Step {
        start: vec![[0.0; 3]; count],
        ..Step::default()
    };
    step.scatter(random);
    if count >= 4 {
        step.edges = (1..count as u32).map(|v| [v, v - 1]).collect();
    }
    step
}
