//! The geometry that the examples share.

use std::f64::consts::PI;

use ccd::scene::{Body, BodyHandle, Scene};
use glam::{DVec2, DVec3, dvec3};

#[derive(Clone)]
pub struct Sheet {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Sheet {
    /// A level square with this many cells along each side, from its least corner.
    pub fn new(cells: u32, side: f64, corner: DVec3) -> Self {
        let (row, mut points, mut triangles) = (cells + 1, Vec::new(), Vec::new());
        for a in 0..row * row {
            let (i, j) = (a % row, a / row);
            points.push(corner + dvec3(i.into(), j.into(), 0.0) * side / f64::from(cells));
            if i < cells && j < cells {
                triangles.extend([[a, a + 1, a + row + 1], [a, a + row + 1, a + row]]);
            }
        }
        Self { points, triangles }
    }

    /// From −2 to 2, at height 0.
    pub fn floor() -> Self {
        Self::new(4, 4.0, dvec3(-2.0, -2.0, 0.0))
    }

    /// A unit square over the floor, with no vertex over one of its seams.
    pub fn cloth(height: f64) -> Self {
        Self::new(6, 1.0, dvec3(-0.43, -0.31, height))
    }

    pub fn fixed(&self) -> Body<f64> {
        Body::fixed(&self.points, &self.triangles).unwrap()
    }

    pub fn deformable(&self) -> Body<f64> {
        Body::deformable(&self.points, &self.triangles).unwrap()
    }

    /// The two as one mesh, with the other's vertices last.
    pub fn joined(&self, other: &Self) -> Self {
        let first = self.points.len() as u32;
        let renumbered = other.triangles.iter().map(|face| face.map(|v| first + v));
        Self {
            points: [&self.points[..], &other.points].concat(),
            triangles: self.triangles.iter().copied().chain(renumbered).collect(),
        }
    }
}

pub fn moved<P: Copy + Into<DVec3>>(points: &[P], shift: DVec3) -> Vec<DVec3> {
    points.iter().map(|&point| point.into() + shift).collect()
}

/// The edges of a rope through this many vertices.
pub fn chain(vertices: u32) -> Vec<[u32; 2]> {
    (1..vertices).map(|v| [v - 1, v]).collect()
}

impl Sheet {
    pub fn particles(points: &[DVec3]) -> Self {
        Self {
            points: points.to_vec(),
            triangles: Vec::new(),
        }
    }

    /// Of side 1, about the origin.
    pub fn cube() -> Self {
        let corner = |i: u32| dvec3((i & 1).into(), (i >> 1 & 1).into(), (i >> 2).into()) - 0.5;
        let quads = [
            [0, 2, 3, 1],
            [4, 5, 7, 6],
            [0, 1, 5, 4],
            [2, 6, 7, 3],
            [0, 4, 6, 2],
            [1, 3, 7, 5],
        ];
        Self {
            points: (0..8).map(corner).collect(),
            triangles: quads
                .iter()
                .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]])
                .collect(),
        }
    }

    pub fn rigid(&self) -> Body<f64> {
        Body::rigid(&self.points, &self.triangles).unwrap()
    }

    /// Closed, and wound anticlockwise as seen from outside.
    pub fn ball(centre: DVec3, radius: f64) -> Self {
        const AROUND: u32 = 20;
        const RINGS: u32 = 11;
        let mut points = vec![centre - radius * DVec3::Z, centre + radius * DVec3::Z];
        let mut triangles = Vec::new();
        let at = |ring: u32, i: u32| 2 + ring * AROUND + i % AROUND;
        for (ring, i) in (0..RINGS * AROUND).map(|v| (v / AROUND, v % AROUND)) {
            let (sine, cosine) = (PI * f64::from(ring + 1) / f64::from(RINGS + 1)).sin_cos();
            let round = DVec2::from_angle(2.0 * PI * f64::from(i) / f64::from(AROUND));
            points.push(centre + (round * sine).extend(-cosine) * radius);
            let (a, b) = (at(ring, i), at(ring, i + 1));
            match ring {
                0 => triangles.push([0, b, a]),
                _ => triangles.extend([[a - AROUND, b - AROUND, b], [a - AROUND, b, a]]),
            }
            triangles.extend((ring == RINGS - 1).then_some([a, b, 1]));
        }
        Self { points, triangles }
    }

    pub fn mapped(mut self, map: impl Fn(DVec3) -> DVec3) -> Self {
        self.points
            .iter_mut()
            .for_each(|point| *point = map(*point));
        self
    }

    pub fn scripted(&self) -> Body<f64> {
        Body::scripted(&self.points, &self.triangles).unwrap()
    }
}

pub fn positions(scene: &Scene<f64>, body: BodyHandle) -> Vec<DVec3> {
    moved(scene.positions(body).unwrap(), DVec3::ZERO)
}
