//! Meshes that nearly break the shortcuts of the search: stars, capsules, brief horizons and ties.

use super::step::{Hit, Step, hit};
use crate::generate::{pick, rotation};
use crate::runner::{Random, drawn, for_all};
use ccd::Kind;
use ccd::mesh::{Element, Mesh, Options};
use glam::{DMat3, DVec3};
use rand::{Rng, seq::SliceRandom};
use std::cell::Cell;
use std::f64::consts::TAU;

fn in_cube(random: &mut Random) -> DVec3 {
    DVec3::from(random.random::<[f64; 3]>()) * 2.0 - 1.0
}

fn add_vertex(step: &mut Step, start: DVec3, motion: DVec3) -> u32 {
    step.start.push(start.into());
    step.end.push((start + motion).into());
    step.start.len() as u32 - 1
}

fn transform(step: &mut Step, map: impl Fn(DVec3) -> DVec3) {
    for point in step.start.iter_mut().chain(&mut step.end) {
        *point = map(DVec3::from(*point)).into();
    }
}

/// Numbers the vertices anew, and half of the time turns the whole step.
fn shuffled(mut step: Step, random: &mut Random) -> Step {
    let mut ids = Vec::from_iter(step.vertices());
    ids.shuffle(random);
    let old = step.clone();
    for (from, &to) in ids.iter().enumerate() {
        (step.start[to as usize], step.end[to as usize]) = (old.start[from], old.end[from]);
    }
    let corners = step.triangles.as_flattened_mut().iter_mut();
    for id in corners.chain(step.edges.as_flattened_mut()) {
        *id = ids[*id as usize];
    }
    let turn = pick(&[DMat3::IDENTITY, rotation(random)], random);
    transform(&mut step, |point| turn * point);
    step
}

/// The impacts by brute force. Each primitive adds the largest radius of its vertices to the gap.
fn hits_with_radii(step: &Step, radii: &[f64]) -> Vec<Hit> {
    let mut widest = step.clone();
    widest.gap += 2.0 * radii.iter().copied().fold(0.0, f64::max);
    let radius = |ids: &[u32]| ids.iter().map(|&id| radii[id as usize]).fold(0.0, f64::max);
    let at_own_gap = |(kind, ids, _): Hit| {
        let (first, second) = ids.split_at(if kind == Kind::EdgeEdge { 2 } else { 1 });
        let gap = radius(first) + radius(second) + step.gap;
        Some((kind, ids, step.query(kind, ids).with_gap(gap).time()?))
    };
    let hits = widest.hits_by_boxes();
    hits.into_iter().filter_map(at_own_gap).collect()
}

/// Compares every impact, the first and any with brute force, and gives the impacts.
fn checked_hits(step: &Step, radii: Option<&[f64]>) -> Vec<Hit> {
    let (mut mesh, options) = (step.mesh(), Options::new().gap(step.gap));
    let expected = match radii {
        Some(radii) => {
            mesh.set_radii(radii).unwrap();
            hits_with_radii(step, radii)
        }
        None => step.hits_by_boxes(),
    };
    let (start, end) = (&step.start, &step.end);
    let impacts = mesh.impacts(start, end, options).unwrap();
    assert_eq!(Vec::from_iter(impacts.iter().map(hit)), expected);
    let first = mesh.first_impact(start, end, options).unwrap();
    assert_eq!(first.as_ref().map(hit), earliest(&expected));
    assert_eq!(mesh.is_clear(start, end, options), Ok(expected.is_empty()));
    expected
}

fn earliest(hits: &[Hit]) -> Option<Hit> {
    hits.iter().copied().min_by(|a, b| a.2.total_cmp(&b.2))
}

/// Checks steps against brute force. A tenth of them at least must have impacts that are `wanted`.
#[track_caller]
fn check(cases: u32, draw: impl Fn(&mut Random) -> Step, wanted: impl Fn(&[Hit]) -> bool) {
    let count = Cell::new(0);
    let steps = drawn(|random| shuffled(draw(random), random));
    for_all(cases, steps, |step| {
        count.set(count.get() + u32::from(wanted(&checked_hits(&step, None))));
    });
    assert!(10 * count.get() >= cases, "{} of {cases}", count.get());
}

fn starts_clear_and_collides(hits: &[Hit]) -> bool {
    earliest(hits).is_some_and(|first| first.2 > 0.0)
}

/// Still triangles round vertex 0, flat or a saddle, whose arms are `angle` apart.
fn fan(arms: u32, angle: f64, is_open: bool, random: &mut Random) -> Step {
    let (mut step, saddle) = (Step::default(), pick(&[0.0, 0.0, 0.3, 2.0], random));
    add_vertex(&mut step, DVec3::ZERO, DVec3::ZERO);
    for arm in 0..arms {
        let (y, x) = (angle * f64::from(arm)).sin_cos();
        add_vertex(&mut step, DVec3::new(x, y, saddle * x * y), DVec3::ZERO);
    }
    let wedges = (1..=arms - u32::from(is_open)).map(|arm| [0, arm, arm % arms + 1]);
    step.triangles.extend(wedges);
    step
}

/// A closed fan in which one vertex heads for a wedge, and stops short, arrives or goes through.
fn folding_fan(arms: u32, random: &mut Random) -> Step {
    let mut step = fan(arms, TAU / f64::from(arms), false, random);
    let (vertex, face) = (pick(&[1, 2], random), pick(&step.triangles[2..], random));
    let [a, b, c] = face.map(|id| DVec3::from(step.start[id as usize]));
    let from = DVec3::from(step.start[vertex]) + pick(&[0.0, 0.2], random) * DVec3::Z;
    let share = pick(&[0.1, 0.999, 1.0, 1.001, 3.0, 1e5], random);
    step.start[vertex] = from.into();
    step.end[vertex] = from.lerp(0.5 * a + 0.25 * (b + c), share).into();
    step.gap = pick(&[0.0, 0.0, 1e-3], random);
    step
}

#[test]
fn impacts_in_stars_that_fold_equal_brute_force() {
    let draw = |random: &mut Random| folding_fan(random.random_range(4..9), random);
    check(300, draw, starts_clear_and_collides);
}

#[test]
fn impacts_in_stars_that_wind_twice_equal_brute_force() {
    let draw = |random: &mut Random| {
        let arms = random.random_range(5..40);
        fan(arms, 2.0 * TAU / f64::from(arms), random.random(), random)
    };
    check(40, draw, |hits| !hits.is_empty());
}

#[test]
fn impacts_across_a_slit_or_a_wedge_about_as_wide_as_the_gap_equal_brute_force() {
    let draw = |random: &mut Random| {
        let (arms, slit) = (random.random_range(4..9), pick(&[1e-9, 0.01, 0.5], random));
        let mut step = fan(
            arms,
            (TAU - slit) / f64::from(arms - 1),
            random.random(),
            random,
        );
        let factors = [0.5, 1.0 - 1e-15, 1.0, 1.0 + 1e-15, 1.001];
        step.gap = slit.sin() * pick(&factors, random);
        step.end[1][1] -= slit * pick(&[0.0, 0.0, 0.4, 2.0], random);
        step
    };
    check(300, draw, starts_clear_and_collides);
}

#[test]
fn impacts_at_vertices_and_edges_that_are_not_manifold_equal_brute_force() {
    let draw = |random: &mut Random| {
        let mut step = fan(6, TAU / 6.0, random.random(), random);
        // A fin, a second fan or a rod on the centre falls through the star.
        let [a, b, c] = [(); 3].map(|()| {
            let start = 0.5 * in_cube(random) + DVec3::Z;
            add_vertex(&mut step, start, -2.0 * DVec3::Z)
        });
        match random.random_range(0..4) {
            0 => step.triangles.push([0, 1, a]),
            1 => step.triangles.push([0, a, b]),
            2 => step.triangles.extend([[0, a, b], [0, b, c], [0, c, a]]),
            _ => step.edges.push([0, a]),
        }
        step.gap = pick(&[0.0, 0.01], random);
        step
    };
    check(200, draw, starts_clear_and_collides);
}

#[test]
fn impacts_in_stars_with_one_thick_vertex_equal_brute_force() {
    let steps = drawn(|random: &mut Random| {
        let arms = pick(&[4, 6, 8, 30], random);
        let angle = TAU / f64::from(arms);
        let step = shuffled(fan(arms, angle, random.random(), random), random);
        let mut radii = vec![pick(&[0.0, 0.01], random); step.start.len()];
        let thick = random.random_range(0..radii.len());
        radii[thick] = angle.sin() * pick(&[0.3, 0.7, 0.999, 1.001], random);
        (step, radii)
    });
    let counts = [Cell::new(0), Cell::new(0)];
    for_all(200, steps, |(step, radii)| {
        let count = &counts[usize::from(checked_hits(&step, Some(&radii)).is_empty())];
        count.set(count.get() + 1);
    });
    assert!(counts.iter().all(|count| count.get() > 20), "{counts:?}");
}

#[test]
fn impacts_of_large_fans_that_fold_or_are_hit_equal_brute_force() {
    let draw = |random: &mut Random| {
        let arms = random.random_range(25..90);
        if random.random() {
            return folding_fan(arms, random);
        }
        let mut step = fan(arms, TAU / f64::from(arms), false, random);
        let above = in_cube(random) * pick(&[0.0, 0.5], random) + 2.0 * DVec3::Z;
        add_vertex(&mut step, above, -4.0 * DVec3::Z);
        step
    };
    check(40, draw, starts_clear_and_collides);
}

/// Two fans of slivers on one hub, whose star is therefore not clear. There are enough for the tree to be given capsules.
/// A few arms of the smaller fan fall towards the other, which they can meet with their rim alone.
fn fans_on_one_hub(random: &mut Random) -> Step {
    const ARMS: u32 = 400;
    let mut step = Step::default();
    add_vertex(&mut step, DVec3::ZERO, DVec3::ZERO);
    for (radius, height) in [(1.0, 0.0), (0.5, 0.3)] {
        for arm in 0..ARMS {
            let (y, x) = (2.0 * (f64::from(arm) + height) / f64::from(ARMS)).sin_cos();
            let is_falling = height > 0.0 && random.random_ratio(1, 100);
            let fall = if is_falling {
                pick(&[0.2999, 0.3 + 1e-9, 0.4], random)
            } else {
                0.0
            };
            let vertex = add_vertex(
                &mut step,
                DVec3::new(radius * x, radius * y, height),
                -fall * DVec3::Z,
            );
            step.triangles
                .extend((arm > 0).then_some([0, vertex - 1, vertex]));
        }
    }
    step.gap = pick(&[0.0, 2e-4], random);
    step
}

#[test]
fn impacts_between_two_fans_on_one_hub_equal_brute_force() {
    check(4, fans_on_one_hub, starts_clear_and_collides);
    // This gap reaches past the next leaf of each fan.
    let thick = |random: &mut Random| Step {
        gap: 0.04,
        ..fans_on_one_hub(random)
    };
    check(1, thick, |hits| !hits.is_empty());
}

#[test]
fn intersections_between_two_fans_on_one_hub_equal_those_of_each_pair_of_triangles() {
    let count = Cell::new(0);
    let steps = drawn(|random| shuffled(fans_on_one_hub(random), random));
    for_all(3, steps, |step| {
        let is_tangled = |[i, j]: [usize; 2]| {
            let faces = [step.triangles[i], step.triangles[j]];
            let mut ids = faces.concat();
            ids.sort_unstable();
            ids.dedup();
            let faces = faces.map(|face| face.map(|id| ids.binary_search(&id).unwrap() as u32));
            let points = Vec::from_iter(ids.iter().map(|&id| step.end[id as usize]));
            Mesh::new(points.len(), &faces)
                .unwrap()
                .is_tangled(&points)
                .unwrap()
        };
        // Nothing intersects at the start, so one of the two triangles has moved.
        let all = 0..step.triangles.len();
        let moves = |i: usize| {
            step.triangles[i]
                .iter()
                .any(|&id| step.start[id as usize] != step.end[id as usize])
        };
        let pairs = all
            .clone()
            .flat_map(|i| (i + 1..all.end).map(move |j| [i, j]));
        let expected = pairs.filter(|&[i, j]| (moves(i) || moves(j)) && is_tangled([i, j]));
        let expected =
            Vec::from_iter(expected.map(|pair| pair.map(|i| Element::Triangle(i as u32))));
        let found = step.mesh().intersections(&step.end).unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|pair| pair.elements())),
            expected
        );
        count.set(count.get() + expected.len());
    });
    assert!(count.get() > 0);
}

/// Long rods or slivers side by side along a diagonal. Some lean over to a neighbour, and just
/// reach it or just fail to. There are enough of them for the tree to be given capsules.
fn slanted_bundle(random: &mut Random) -> Step {
    const SIDE: u32 = 18;
    const SPACING: f64 = 1.0 / 128.0;
    let (mut step, has_slivers) = (Step::default(), random.random());
    step.gap = pick(&[0.0, SPACING / 8.0], random);
    let along = DVec3::ONE.normalize();
    let (across, up) = along.any_orthonormal_pair();
    for index in 0..SIDE * SIDE {
        let foot = SPACING * (f64::from(index % SIDE) * across + f64::from(index / SIDE) * up);
        let lean = match random.random_ratio(1, 5) {
            true => (SPACING - step.gap) * pick(&[1.0 - 1e-9, 1.0 + 1e-9, 1.5], random),
            false => 0.0,
        };
        let toward = pick(&[across, -across, up, -up], random);
        // A twist makes the two cross in the middle, and not only at an end.
        let twist = along.cross(toward) * lean * 0.1;
        let a = add_vertex(&mut step, foot, lean * toward - twist);
        let b = add_vertex(&mut step, foot + along, lean * toward + twist);
        if has_slivers {
            let c = add_vertex(&mut step, foot + along + 1e-4 * up, lean * toward + twist);
            step.triangles.push([a, b, c]);
        } else {
            step.edges.push([a, b]);
        }
    }
    step
}

#[test]
fn impacts_among_long_slanted_rods_and_slivers_equal_brute_force() {
    check(6, slanted_bundle, starts_clear_and_collides);
}

/// Two bumpy sheets, of which the upper falls through the lower.
fn falling_sheet(cells: u32, bumps: f64, fall: DVec3, random: &mut Random) -> Step {
    let (mut step, row) = (Step::default(), cells + 1);
    let shift = pick(&[DVec3::ZERO, DVec3::new(0.25, 0.375, 0.0)], random);
    for (origin, motion) in [(DVec3::ZERO, DVec3::ZERO), (shift.with_z(0.5), fall)] {
        for (i, j) in (0..row * row).map(|k| (k % row, k / row)) {
            let point = origin + DVec3::new(i.into(), j.into(), 0.0);
            let a = add_vertex(&mut step, point + bumps * in_cube(random), motion);
            if i < cells && j < cells {
                let [b, c, d] = [a + 1, a + row + 1, a + row];
                step.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
    }
    step.gap = pick(&[0.0, 0.125, 0.1], random);
    step
}

#[test]
fn impacts_beside_a_far_body_or_a_parked_vertex_equal_brute_force() {
    let draw = |random: &mut Random| {
        let mut step = falling_sheet(3, 0.1, -DVec3::Z, random);
        let far = in_cube(random) * pick(&[1e5, 1e9, 1e15, 1e30], random);
        let vertex = random.random_range(0..step.start.len());
        match random.random_range(0..3) {
            0 => (step.start[vertex], step.end[vertex]) = (far.into(), far.into()),
            1 => _ = add_vertex(&mut step, far, pick(&[DVec3::ZERO, -far], random)),
            _ => {
                let corners = DVec3::AXES.map(|axis| add_vertex(&mut step, far + axis, axis));
                step.triangles.push(corners);
                add_vertex(&mut step, far, DVec3::ONE);
            }
        }
        step
    };
    check(30, draw, starts_clear_and_collides);
}

#[test]
fn very_early_first_impacts_equal_brute_force() {
    let draw = |random: &mut Random| {
        let speed = pick(&[3e3, 1e5, 1e12], random);
        falling_sheet(10, 0.1, -speed * DVec3::Z, random)
    };
    let is_early = |first: Hit| 0.0 < first.2 && first.2 < 1.0 / 4096.0;
    check(12, draw, |hits| earliest(hits).is_some_and(is_early));
}

#[test]
fn the_first_pair_in_order_wins_exact_and_near_ties() {
    let draw = |random: &mut Random| {
        let (cells, bumps) = (pick(&[3, 7], random), pick(&[0.0, 0.0, 2e-16], random));
        let fall = pick(&[0.5, 1.0, 0.7], random);
        let mut step = falling_sheet(cells, bumps, -fall * DVec3::Z, random);
        step.gap = pick(&[0.0, step.gap, step.gap, 0.5], random);
        step
    };
    let is_tied = |hits: &[Hit]| {
        let time = earliest(hits).map(|first| first.2);
        hits.iter().filter(|hit| Some(hit.2) == time).count() > 1
    };
    check(30, draw, is_tied);
}
