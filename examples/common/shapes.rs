//! Meshes for sheets and obstacles.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<DVec3>,
    /// Each vertex's place in the flat, unstretched sheet, or in an obstacle's pattern.
    pub rest: Vec<DVec2>,
    pub triangles: Vec<[u32; 3]>,
    /// Those that are in no triangle.
    pub edges: Vec<[u32; 2]>,
}

impl Shape {
    pub fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(&other.positions);
        self.rest.extend(&other.rest);
        self.triangles
            .extend(other.triangles.iter().map(|face| face.map(|v| first + v)));
        self.edges
            .extend(other.edges.iter().map(|edge| edge.map(|v| first + v)));
    }
}

/// A grid of vertices, centred on the origin of its rest coordinates, which `place` puts in space.
pub fn sheet(size: DVec2, [columns, rows]: [u32; 2], place: impl Fn(DVec2) -> DVec3) -> Shape {
    let last = dvec2((columns - 1).into(), (rows - 1).into());
    let (mut rest, mut triangles) = (Vec::new(), Vec::new());
    for row in 0..rows {
        for column in 0..columns {
            rest.push((dvec2(column.into(), row.into()) / last - 0.5) * size);
            if row > 0 && column > 0 {
                let c = row * columns + column;
                let (a, b, d) = (c - columns - 1, c - columns, c - 1);
                // Alternate the diagonals, or the sheet folds more easily one way.
                triangles.extend(if (row + column) % 2 == 0 {
                    [[a, b, c], [a, c, d]]
                } else {
                    [[a, b, d], [b, c, d]]
                });
            }
        }
    }
    Shape {
        positions: rest.iter().map(|&rest| place(rest)).collect(),
        rest,
        triangles,
        edges: Vec::new(),
    }
}

/// A closed cylinder with round ends along the z axis, before `place`. Length 0 gives a ball.
///
/// A quarter turn has `steps` edges. Its rest coordinates are longitude and latitude, in half turns.
pub fn capsule(radius: f64, length: f64, steps: u32, place: impl Fn(DVec3) -> DVec3) -> Shape {
    let around = 4 * steps;
    let along = (length / radius).ceil() as u32;
    let latitude = |ring: u32| FRAC_PI_2 * f64::from(ring) / f64::from(steps);
    let lower = (1..steps).rev().map(|i| (-latitude(i), -length / 2.0));
    let share = |i: u32| f64::from(i) / f64::from(along.max(1));
    let middle = (0..=along).map(|i| (0.0, (share(i) - 0.5) * length));
    let upper = (1..steps).map(|i| (latitude(i), length / 2.0));

    let (mut positions, mut rest) = (Vec::new(), Vec::new());
    let mut add = |longitude: f64, latitude: f64, height: f64| {
        let round = DVec2::from_angle(longitude) * latitude.cos();
        positions.push(place(
            round.extend(latitude.sin()) * radius + dvec3(0.0, 0.0, height),
        ));
        rest.push(dvec2(longitude.min(TAU - longitude), latitude) * 2.0 / TAU);
        positions.len() as u32 - 1
    };
    let mut rings = vec![vec![add(0.0, -FRAC_PI_2, -length / 2.0); around as usize]];
    for (latitude, height) in lower.chain(middle).chain(upper) {
        let longitudes = (0..around).map(|i| TAU * f64::from(i) / f64::from(around));
        rings.push(longitudes.map(|at| add(at, latitude, height)).collect());
    }
    rings.push(vec![add(0.0, FRAC_PI_2, length / 2.0); around as usize]);

    let mut triangles = Vec::new();
    for (below, above) in rings.iter().zip(&rings[1..]) {
        for i in 0..below.len() {
            let j = (i + 1) % below.len();
            triangles.push([below[i], below[j], above[j]]);
            triangles.push([below[i], above[j], above[i]]);
        }
    }
    // A pole's ring is one vertex.
    triangles.retain(|[a, b, c]| a != b && b != c);
    Shape {
        positions,
        rest,
        triangles,
        edges: Vec::new(),
    }
}
