//! The geometry that the examples share.

use ccd::scene::Body;
use glam::{DVec3, dvec3};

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
