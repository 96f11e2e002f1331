//! Remeshing: single operations, random ones on tightly stacked sheets, and adaptation.
#![cfg(feature = "std")]

mod adapt;
mod operations;
mod random;
mod rods;

use ccd::remesh::{Remeshed, Remesher, VertexData};
use glam::DVec3;
use std::collections::BTreeMap;

/// Carries a flat rest position and a share of the mass.
#[derive(Clone, Debug, PartialEq)]
struct Material {
    rest: DVec3,
    mass: f64,
}

impl VertexData for Material {
    fn split(a: &mut Self, b: &mut Self) -> Self {
        a.mass /= 2.0;
        b.mass /= 2.0;
        Self {
            rest: a.rest.midpoint(b.rest),
            mass: a.mass + b.mass,
        }
    }

    fn absorb(&mut self, removed: &Self) {
        self.mass += removed.mass;
    }

    fn rest_position(&self) -> Option<[f64; 3]> {
        Some(self.rest.into())
    }
}

#[derive(Clone, Default)]
struct Scene {
    positions: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    data: Vec<Material>,
}

impl Scene {
    /// Adds the unit square as `cells × cells` pairs of triangles, placed by `place(u, v)`.
    fn with_sheet(mut self, cells: u32, mut place: impl FnMut(f64, f64) -> [f64; 3]) -> Self {
        let (first, row) = (self.positions.len() as u32, cells + 1);
        for (i, j) in (0..row * row).map(|k| (k % row, k / row)) {
            let [u, v] = [i, j].map(|k| f64::from(k) / f64::from(cells));
            self.positions.push(place(u, v));
            let rest = DVec3::new(u, v, 0.0);
            self.data.push(Material { rest, mass: 1.0 });
            if i < cells && j < cells {
                let [a, b, c, d] = [0, 1, row + 1, row].map(|k| first + j * row + i + k);
                self.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        self
    }

    fn remesher(&self) -> Remesher<[f64; 3], Material> {
        Remesher::new(&self.positions, &self.triangles, self.data.clone()).unwrap()
    }

    /// Asserts that this is still `sheets` discs, which each cover the unit square once at rest.
    fn assert_whole(&self, sheets: usize) {
        let mut uses = BTreeMap::new();
        let mut area = 0.0;
        let rest = |vertex: u32| self.data[vertex as usize].rest;
        for &[a, b, c] in &self.triangles {
            let signed = (rest(b) - rest(a)).cross(rest(c) - rest(a)).z / 2.0;
            assert!(signed > 0.0);
            area += signed;
            for [from, to] in [[a, b], [b, c], [c, a]] {
                let sides: &mut [u32; 2] = uses.entry([from.min(to), from.max(to)]).or_default();
                sides[usize::from(from < to)] += 1;
            }
        }
        let mut perimeter = 0.0;
        for (&[a, b], &sides) in &uses {
            assert!(sides[0] <= 1 && sides[1] <= 1);
            if sides != [1, 1] {
                perimeter += rest(a).distance(rest(b));
            }
        }
        let euler_characteristic = self.positions.len() + self.triangles.len() - uses.len();
        assert_eq!(euler_characteristic, sheets);
        assert!((area - sheets as f64).abs() < 1e-12);
        assert!((perimeter - 4.0 * sheets as f64).abs() < 1e-12);
    }
}

impl<T: Into<f64>> From<Remeshed<[T; 3], Material>> for Scene {
    fn from(mesh: Remeshed<[T; 3], Material>) -> Self {
        Self {
            positions: mesh.positions.into_iter().map(|p| p.map(T::into)).collect(),
            triangles: mesh.triangles,
            data: mesh.data,
        }
    }
}

/// A remesher with no vertex data and no limit on shape, so that only safety refuses.
fn reckless<T: ccd::Scalar>(positions: &[[T; 3]], triangles: &[[u32; 3]]) -> Remesher<[T; 3]> {
    without_limits(Remesher::new(positions, triangles, vec![(); positions.len()]).unwrap())
}

fn without_limits<P, D: VertexData>(mut remesher: Remesher<P, D>) -> Remesher<P, D> {
    remesher.set_max_turn(std::f64::consts::PI).unwrap();
    remesher.set_min_quality(0.0).unwrap();
    remesher
}

/// Flipping its diagonal `[0, 2]` raises the middle from z = 0 to z = 1.
const SADDLE: [[f64; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [4.0, 0.0, 1.0],
    [4.0, 4.0, 0.0],
    [0.0, 4.0, 1.0],
];
const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

const OCTAHEDRON: ([[f64; 3]; 6], [[u32; 3]; 8]) = (
    [
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [-1.0, 0.0, 0.0],
        [0.0, -1.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.0, 0.0, -1.0],
    ],
    [
        [0, 1, 4],
        [1, 2, 4],
        [2, 3, 4],
        [3, 0, 4],
        [1, 0, 5],
        [2, 1, 5],
        [3, 2, 5],
        [0, 3, 5],
    ],
);
