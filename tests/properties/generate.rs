//! Queries that are degenerate, or nearly so, far more often than uniform floats are.

use crate::query::{Points, Query};
use crate::runner::{Random, drawn};
use ccd::Kind;
use proptest::prelude::Strategy;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Grid,
    Plane,
    Line,
    Collapsed,
    Parallel,
    /// Contact on a rim or at a corner, at a simple time.
    Rim,
    /// Contact with no normal velocity.
    Grazing,
    /// Sliding at exactly the gap.
    Resting,
    /// One of the above, with some coordinates a few ulps off.
    Nudged,
    /// One of the above, turned and moved in floating point.
    Rotated,
    /// Floats in an axis plane.
    Flat,
    /// Subnormal, overflowing, or at a size where products are.
    Extreme,
    MixedExponents,
    Uniform,
}

use Family::*;

/// Their coordinates are small multiples of 1/64, so sums and products of a few are exact.
const ON_A_GRID: [Family; 8] = [
    Grid, Plane, Line, Collapsed, Parallel, Rim, Grazing, Resting,
];
const OFF_THE_GRID: [Family; 8] = [
    Nudged,
    Nudged,
    Rotated,
    Rotated,
    Flat,
    Extreme,
    MixedExponents,
    Uniform,
];

pub fn queries() -> impl Strategy<Value = Query> {
    drawn(any_query)
}

pub fn any_query(random: &mut Random) -> Query {
    query(any_family(random), any_kind(random), random)
}

pub fn grid_query(random: &mut Random) -> Query {
    query(pick(&ON_A_GRID, random), any_kind(random), random)
}

pub fn any_family(random: &mut Random) -> Family {
    pick(pick(&[&ON_A_GRID, &OFF_THE_GRID], random), random)
}

pub fn any_kind(random: &mut Random) -> Kind {
    match random.random_range(0..16) {
        0 => Kind::VertexVertex,
        1..4 => Kind::VertexEdge,
        4..10 => Kind::VertexFace,
        _ => Kind::EdgeEdge,
    }
}

/// A query with a positive gap that suits its size.
pub fn query(family: Family, kind: Kind, random: &mut Random) -> Query {
    let gap = pick(&[1.0 / 64.0, 0.25, 0.5, 1.0, 1.25], random);
    let (start, end) = ([[0.0; 3]; 4], [[0.0; 3]; 4]);
    let blank = Query {
        kind,
        start,
        end,
        gap,
    };
    let on_a_grid = |random: &mut Random| query(pick(&ON_A_GRID, random), kind, random);
    let query = match family {
        Grid => grid(blank, random),
        Plane => in_a_subspace::<2>(blank, random),
        Line => in_a_subspace::<1>(blank, random),
        Collapsed => collapse(grid(blank, random), random),
        Parallel => make_parallel(grid(blank, random), random),
        Rim => meet_on_the_rim(grid(blank, random), random),
        Grazing => swap_axes(grazing(blank, random), random),
        Resting => swap_axes(resting(blank, random), random),
        Nudged => nudge(on_a_grid(random), random),
        Rotated => rotate(on_a_grid(random), random),
        Flat => {
            let (height, uniform) = (random.random(), query(Uniform, kind, random));
            swap_axes(uniform.map_points(|[x, y, _]| [x, y, height]), random)
        }
        Extreme => {
            let base = query(
                pick(&[Grid, Plane, Rim, Grazing, Uniform], random),
                kind,
                random,
            );
            scale_to_an_extreme(base, random)
        }
        MixedExponents => mix_exponents(on_a_grid(random), random),
        Uniform => Query {
            gap: gap * random.random_range(0.01..0.5),
            ..blank.map_coordinates(|_| random.random_range(-1.0..1.0))
        },
    };
    query.reordered([0, 1, 2, 3].map(|i| i.min(kind.point_count() - 1)))
}

pub fn pick<T: Copy>(items: &[T], random: &mut Random) -> T {
    *items.choose(random).unwrap()
}

pub fn integer(reach: i32, random: &mut Random) -> f64 {
    random.random_range(-reach..=reach).into()
}

pub fn grid_point(reach: i32, random: &mut Random) -> [f64; 3] {
    [(); 3].map(|()| integer(reach, random))
}

/// Permutes and mirrors the axes.
pub fn swap_axes(query: Query, random: &mut Random) -> Query {
    let mut axes = [0, 1, 2].map(|axis| (axis, pick(&[1.0, -1.0], random)));
    axes.shuffle(random);
    query.map_points(|point| axes.map(|(axis, sign)| point[axis] * sign))
}

/// Multiplies all lengths by `2^exponent`.
pub fn scale(query: Query, exponent: i32) -> Query {
    let [first, second] = [exponent / 2, exponent - exponent / 2].map(|e| 2.0_f64.powi(e));
    let scaled = |x: f64| x * first * second;
    query.map_coordinates(scaled).with_gap(scaled(query.gap))
}

/// A rotation whose entries are rounded.
pub fn rotation(random: &mut Random) -> glam::DMat3 {
    let [x, y, z, w] = [(); 4].map(|()| random.random_range(-1.0..1.0));
    glam::DMat3::from_quat(glam::DQuat::from_xyzw(x, y, z, w).normalize())
}

fn add_scaled(point: [f64; 3], factor: f64, step: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| point[axis] + factor * step[axis])
}

fn grid(blank: Query, random: &mut Random) -> Query {
    let reach = pick(&[1, 2, 4], random);
    let mut query = blank.map_points(|_| grid_point(reach, random));
    if random.random_ratio(1, 4) {
        let resting = random.random_range(1..3);
        query.end[resting..].copy_from_slice(&query.start[resting..]);
    }
    query
}

fn in_a_subspace<const DIMENSION: usize>(blank: Query, random: &mut Random) -> Query {
    let origin = grid_point(2, random);
    let basis = [(); DIMENSION].map(|()| grid_point(2, random));
    blank.map_points(|_| {
        let along = |point, &step| add_scaled(point, integer(3, random), step);
        basis.iter().fold(origin, along)
    })
}

/// Makes two vertices of one primitive coincide, at one end of the step or throughout.
fn collapse(mut query: Query, random: &mut Random) -> Query {
    let sides: &[[usize; 2]] = match query.kind {
        Kind::EdgeEdge => &[[0, 1], [2, 3]],
        _ => &[[1, 2], [2, 3], [3, 1]],
    };
    for _ in 0..random.random_range(1..=2) {
        let [from, to] = pick(sides, random);
        for frame in [&mut query.start, &mut query.end] {
            if random.random_ratio(3, 4) {
                frame[to] = frame[from];
            }
        }
    }
    query
}

/// Parallel edges, or a face whose vertices are in line.
fn make_parallel(mut query: Query, random: &mut Random) -> Query {
    let (from, to) = match query.kind {
        Kind::EdgeEdge => (0, 1),
        _ => (2, 1),
    };
    let mut ratio = pick(&[-2.0, -1.0, 0.5, 1.0], random);
    for frame in [&mut query.start, &mut query.end] {
        frame[3] = add_scaled(frame[2], ratio, add_scaled(frame[to], -1.0, frame[from]));
        if random.random_ratio(1, 4) {
            ratio = pick(&[-1.0, 2.0], random);
        }
    }
    query
}

/// Reads `start` as the positions at the contact, and `end` as velocities.
fn meet_on_the_rim(query: Query, random: &mut Random) -> Query {
    let (mut meeting, velocity) = (query.start, query.end);
    let side = add_scaled(meeting[3], -1.0, meeting[2]);
    meeting[0] = add_scaled(meeting[2], pick(&[0.0, 0.25, 0.5, 1.0], random), side);
    let (before, after) = pick(&[(0, 1), (1, 0), (1, 1), (1, 2), (3, 1), (2, 3)], random);
    let at = |t: i32| [0, 1, 2, 3].map(|i| add_scaled(meeting[i], t.into(), velocity[i]));
    let (start, end) = (at(-before), at(after));
    Query {
        start,
        end,
        ..query
    }
}

/// The second primitive turns in the plane `z = τx`, while the first slides along `x = −τ`, at a
/// height of 0 or of the gap. They are closest at `τ = 0`.
fn grazing(blank: Query, random: &mut Random) -> Query {
    let (y, z) = (integer(1, random), pick(&[0.0, blank.gap], random));
    let at = |tau: f64| -> Points {
        let [left, right, apex] = [[-2.0, 0.0], [2.0, 0.0], [0.0, 2.0]];
        let turning = |[x, y]: [f64; 2]| [x, y, tau * x];
        match blank.kind {
            Kind::EdgeEdge => [[-tau, y, z], [-tau, -2.0, z], turning(left), turning(right)],
            _ => [
                [-tau, y.abs(), z],
                turning(left),
                turning(right),
                turning(apex),
            ],
        }
    };
    let [before, after] = [(); 2].map(|()| pick(&[0.25, 0.5, 1.0, 1.5], random));
    let (start, end) = (at(-before), at(after));
    Query {
        start,
        end,
        ..blank
    }
}

fn resting(blank: Query, random: &mut Random) -> Query {
    let mut query = blank.map_points(|_| [integer(3, random), integer(3, random), 0.0]);
    let first_count = if blank.kind == Kind::EdgeEdge { 2 } else { 1 };
    for frame in [&mut query.start, &mut query.end] {
        let height = blank.gap * pick(&[1.0, 1.0, 1.0, 2.0], random);
        for point in &mut frame[..first_count] {
            point[2] = height;
        }
    }
    query
}

fn nudge(query: Query, random: &mut Random) -> Query {
    // The neighbours of 0 are subnormal, which makes exact arithmetic slow, so most move off it.
    let offset = if random.random_ratio(1, 100) {
        0.0
    } else {
        0.875
    };
    let rarity = pick(&[2, 6, 24], random);
    let mut nudged = |x: f64| match random.random_range(0..4 * rarity) {
        0 => x.next_up(),
        1 => x.next_down(),
        2 => x.next_up().next_up(),
        3 => x.next_down().next_down(),
        _ => x,
    };
    let gap = nudged(query.gap);
    query.map_coordinates(|x| nudged(x + offset)).with_gap(gap)
}

fn rotate(query: Query, random: &mut Random) -> Query {
    let rotation = rotation(random);
    let offset = pick(&[0.0, 0.0, 1.0, 1e3, 1e9], random) * random.random::<f64>();
    query.map_points(|point| (rotation * glam::DVec3::from(point) + offset).into())
}

fn scale_to_an_extreme(query: Query, random: &mut Random) -> Query {
    let largest = query.coordinates().map(f64::abs).fold(query.gap, f64::max);
    let near_one = scale(query, -(largest.log2().floor() as i32));
    // Where a product of this many lengths leaves the range of f64.
    let degree = pick(&[1, 1, 1, 2, 3, 4, 6], random);
    let edge = pick(&[-1070, -1022, 1023, 1023], random) / degree;
    let scaled = scale(near_one, (edge + random.random_range(-3..=3)).min(1023));
    scaled.with_gap(scaled.gap.max(5e-324))
}

/// Scales each axis, each point or each coordinate by a power of two of its own.
fn mix_exponents(query: Query, random: &mut Random) -> Query {
    // The full range takes the oracle a hundred times longer.
    let reach = if random.random_ratio(1, 50) { 1000 } else { 60 };
    let style = random.random_range(0..3);
    let mut factor = || 2.0_f64.powi(random.random_range(-reach..=reach));
    let axes = [factor(), factor(), factor()];
    let mixed = query.map_points(|point| {
        let factors = match style {
            0 => axes,
            1 => [factor(); 3],
            _ => [factor(), factor(), factor()],
        };
        [0, 1, 2].map(|axis| point[axis] * factors[axis])
    });
    mixed.with_gap(query.gap * axes[0])
}
