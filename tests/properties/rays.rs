//! Ray parity and point location. A long segment stands in for the ray, so the pair oracle serves.

use crate::generate::{self, Family, any_family, grid_point, pick};
use crate::oracle::{self, Roots};
use crate::query::{Points, Query};
use crate::runner::{Random, drawn, for_all};
use ccd::Kind;
use ccd::ray::{ClosedSurface, Crossing, Location, ray_patch, ray_triangle};
use glam::DVec3;
use rand::Rng;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
struct Case {
    origin: [f64; 3],
    direction: [f64; 3],
    /// A triangle is the first three.
    corners: Points,
    /// The library sees every point times this power of two.
    scale: f64,
}

/// Flat, folded and collapsed faces, with rays that are often aimed at a corner or along a side.
fn case(random: &mut Random) -> Case {
    use Family::{Collapsed, Grid, Line, Parallel, Plane};
    let family = pick(&[Collapsed, Grid, Line, Parallel, Plane], random);
    let Query { start, end, .. } = generate::query(family, Kind::EdgeEdge, random);
    let corners = pick(&[start, [start[2], start[3], end[3], end[2]]], random);
    let [a, b, c, d] = corners.map(DVec3::from);
    let [s, t] = [(); 2].map(|()| pick(&[0.0, 0.25, 0.5, 1.0, 1.25], random));
    let target = pick(&[a.lerp(b, s).lerp(d.lerp(c, s), t), a.lerp(c, s)], random);
    let beside = target + DVec3::from(grid_point(1, random)) / 4.0;
    let origin = pick(&[end[0].into(), start[0].into(), beside, target], random);
    let directions = [target - origin, b - a, grid_point(1, random).into()];
    let direction = pick(&directions, random);
    let is_zero = direction == DVec3::ZERO;
    Case {
        origin: origin.into(),
        direction: if is_zero { DVec3::Y } else { direction }.into(),
        corners,
        scale: pick(&[1.0, 1.0, 1e-300_f64, 1e300], random)
            .log2()
            .round()
            .exp2(),
    }
}

impl Case {
    fn scaled(&self, point: [f64; 3]) -> [f64; 3] {
        point.map(|x| x * self.scale)
    }

    /// A point beyond the face, on the tilted ray. The sums are exact, and on so coarse a grid
    /// these three sizes act as `(ε, ε², ε³)`.
    fn far(&self) -> [f64; 3] {
        let direction = DVec3::from(self.direction);
        let reach = (256.0 / direction.abs().max_element()).log2().ceil().exp2();
        let tilt = [-11, -27, -43].map(|exponent| 2.0_f64.powi(exponent));
        (DVec3::from(self.origin) + direction * reach + DVec3::from(tilt)).into()
    }
}

fn crossing(kind: Kind, start: Points, end: Points) -> Crossing {
    let query = Query {
        kind,
        start,
        end,
        gap: 0.0,
    };
    match oracle::roots(&query) {
        Roots::OnBoundary => Crossing::On,
        Roots::Odd => Crossing::Odd,
        Roots::Even => Crossing::Even,
    }
}

fn location(query: &Query) -> Location {
    match oracle::roots(query) {
        Roots::OnBoundary => Location::On,
        Roots::Odd => Location::Inside,
        Roots::Even => Location::Outside,
    }
}

#[test]
fn ray_triangle_equals_the_oracle_on_the_tilted_ray() {
    for_all(3000, drawn(case), |case| {
        let [a, b, c, _] = case.corners;
        let (start, end) = ([case.origin, a, b, c], [case.far(), a, b, c]);
        let triangle = [a, b, c].map(|point| case.scaled(point));
        let found = ray_triangle(case.scaled(case.origin), case.direction, triangle);
        assert_eq!(found, Ok(crossing(Kind::VertexFace, start, end)));
    });
}

#[test]
fn ray_patch_equals_the_oracle_on_the_tilted_ray() {
    for_all(3000, drawn(case), |case| {
        let ([a, b, c, d], origin, far) = (case.corners, case.origin, case.far());
        let expected = crossing(Kind::EdgeEdge, [origin, far, a, b], [origin, far, d, c]);
        let patch = case.corners.map(|point| case.scaled(point));
        let found = ray_patch(case.scaled(origin), case.direction, patch);
        assert_eq!(found, Ok(expected));
    });
}

const PRISM_ENDS: [[u32; 3]; 2] = [[0, 1, 2], [3, 4, 5]];
const PRISM_SIDES: [[u32; 4]; 3] = [[0, 1, 4, 3], [1, 2, 5, 4], [2, 0, 3, 5]];

#[test]
fn a_point_is_in_a_swept_triangle_when_its_roots_are_odd_along_any_ray() {
    let cases = drawn(|random| {
        let mut query = generate::query(any_family(random), Kind::VertexFace, random);
        query.end[0] = query.start[0];
        (
            query,
            pick(
                &[[0.0, 0.0, -1.0], [1.0, 1.0, 0.0], [0.1, 0.2, 0.3]],
                random,
            ),
        )
    });
    for_all(2500, cases, |(query, direction)| {
        let (point, corners) = (
            query.start[0],
            [&query.start[1..], &query.end[1..]].concat(),
        );
        let expected = location(&query);
        let prism = ClosedSurface::new(&corners, &PRISM_ENDS, &PRISM_SIDES).unwrap();
        assert_eq!(prism.locate(point), Ok(expected));

        let at = |vertex: u32| corners[vertex as usize];
        let ends = PRISM_ENDS.map(|face| ray_triangle(point, direction, face.map(at)).unwrap());
        let sides = PRISM_SIDES.map(|face| ray_patch(point, direction, face.map(at)).unwrap());
        let count = |wanted| ends.iter().chain(&sides).filter(|&&c| c == wanted).count();
        let found = match (count(Crossing::On), count(Crossing::Odd) % 2) {
            (0, 0) => Location::Outside,
            (0, _) => Location::Inside,
            _ => Location::On,
        };
        assert_eq!(found, expected);
    });
}

/// The walls between full and empty cells of a 3 × 3 × 3 block, some as triangles and some as quads.
fn voxel_surface(full: &BTreeSet<[i32; 3]>) -> ClosedSurface {
    let corners = (0..64).map(|i| [i % 4, i / 4 % 4, i / 16].map(f64::from));
    let (mut triangles, mut quads) = (Vec::new(), Vec::new());
    for (cell, axis) in full.iter().flat_map(|&c| [(c, 0), (c, 1), (c, 2)]) {
        for side in [0, 1] {
            let mut neighbour = cell;
            neighbour[axis] += 2 * side - 1;
            let [step, u, v] = [0, 1, 2].map(|k| [1, 4, 16][(axis + k) % 3]);
            let first = cell[0] + 4 * cell[1] + 16 * cell[2] + side * step;
            let [a, b, c, d] = [0, u, u + v, v].map(|offset| (first + offset) as u32);
            match (full.contains(&neighbour), first % 3) {
                (true, _) => {}
                (false, 0) => triangles.extend([[a, b, c], [a, c, d]]),
                (false, _) => quads.push([a, b, c, d]),
            }
        }
    }
    ClosedSurface::new(&corners.collect::<Vec<_>>(), &triangles, &quads).unwrap()
}

#[test]
fn voxel_solids_are_located_though_rays_run_through_edges_and_faces() {
    let solids = drawn(|random| {
        let cells = (0..27).map(|i| [i % 3, i / 3 % 3, i / 9]);
        cells.filter(|_| random.random_ratio(2, 3)).collect()
    });
    for_all(5, solids, |full: BTreeSet<[i32; 3]>| {
        let surface = voxel_surface(&full);
        for halves in (0..512_i32).map(|i| [i % 8 - 1, i / 8 % 8 - 1, i / 64 - 1]) {
            let cell = |k: i32| [0, 1, 2].map(|axis| (halves[axis] - (k >> axis & 1)) >> 1);
            let expected = match (0..8).filter(|&k| full.contains(&cell(k))).count() {
                0 => Location::Outside,
                8 => Location::Inside,
                _ => Location::On,
            };
            let point = halves.map(|half| f64::from(half) / 2.0);
            assert_eq!(surface.locate(point), Ok(expected), "{point:?}");
        }
    });
}
