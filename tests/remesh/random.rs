//! Random operations, with no limit on shape, where there is almost no room for them.

use crate::{OCTAHEDRON, Scene, reckless, without_limits};
use ccd::mesh::{Mesh, Options, Pair};
use ccd::ray::ClosedSurface;
use ccd::remesh::{Refusal, Remesher, VertexData};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use std::collections::HashMap;

/// How often a split (0), a flip (1) or a collapse (2) had each outcome.
pub type Outcomes = HashMap<(u32, Result<(), Refusal>), u32>;

pub fn operate<P, D: VertexData>(
    remesher: &mut Remesher<P, D>,
    random: &mut Random,
    outcomes: &mut Outcomes,
) {
    let edges = remesher.edges();
    for _ in 0..20 {
        let &[a, b] = edges.choose(random).unwrap();
        let [a, b] = if random.random() { [a, b] } else { [b, a] };
        let operation = random.random_range(0..3);
        let outcome = match operation {
            0 => remesher.split([a, b]).map(drop),
            1 => remesher.flip([a, b]),
            _ => remesher.collapse(a, b),
        };
        *outcomes.entry((operation, outcome)).or_default() += 1;
    }
}

/// Guards against a test that passes because nothing happens, or nothing is at risk.
#[track_caller]
pub fn assert_exercised(outcomes: &Outcomes, refusal: Refusal, refused: std::ops::Range<u32>) {
    let wanted = (0..3).map(|operation| (operation, Ok(())));
    for key in wanted.chain(refused.map(|operation| (operation, Err(refusal)))) {
        assert!(outcomes.get(&key) >= Some(&10), "{key:?} in {outcomes:?}");
    }
}

/// Three copies of a bumpy sheet. Their heights are on a grid of f32, so that `spacing` is exact.
fn stack(bumps: f64, spacing: f64, random: &mut Random) -> Scene {
    let seed = random.random();
    (0..3).fold(Scene::default(), |scene, layer| {
        let mut random = Random::seed_from_u64(seed);
        scene.with_sheet(4, |u, v| {
            let height = f64::from((1.5 + bumps * random.random::<f64>()) as f32);
            [u, v, height + spacing * f64::from(layer)]
        })
    })
}

/// Asserts that the sheets stay whole and apart, and returns what became of the operations.
fn churn<T: ccd::Scalar>(narrow: fn(f64) -> T, bumps: f64, spacing: f64, gap: f64) -> Outcomes {
    let (mut random, mut outcomes) = (Random::seed_from_u64(1), Outcomes::new());
    for _ in 0..6 {
        let scene = stack(bumps, spacing, &mut random);
        let mut positions: Vec<[T; 3]> = scene.positions.iter().map(|p| p.map(narrow)).collect();
        if spacing < 1e-12 {
            // Use every bit, or no midpoint would round.
            let layer = positions.len() / 3;
            for (index, point) in positions.iter_mut().enumerate() {
                point[2] = narrow(point[2].into() + spacing * (index % layer * 7 % 16) as f64);
            }
        }
        let remesher = Remesher::new(&positions, &scene.triangles, scene.data);
        let mut remesher = without_limits(remesher.unwrap());
        remesher.set_clearance(gap).unwrap();
        for _ in 0..15 {
            operate(&mut remesher, &mut random, &mut outcomes);
            let now = Scene::from(remesher.clone().finish());
            now.assert_whole(3);
            let mass: f64 = now.data.iter().map(|data| data.mass).sum();
            assert!((mass - 75.0).abs() < 1e-12);
            let mut mesh = Mesh::new(now.positions.len(), &now.triangles).unwrap();
            assert_eq!(mesh.intersections(&now.positions).unwrap(), []);
            let close = mesh.close_pairs(&now.positions, gap, Options::new());
            assert_eq!(close.unwrap(), []);
        }
    }
    outcomes
}

#[test]
fn sheets_closer_than_their_bumps_never_intersect() {
    let outcomes = churn(|x| x, 0.1, 1.0 / 64.0, 0.0);
    assert_exercised(&outcomes, Refusal::Collision, 1..3);
}

#[test]
fn sheets_one_ulp_apart_never_intersect_in_f32() {
    let outcomes = churn(|x| x as f32, 1e-6, f32::EPSILON.into(), 0.0);
    assert_exercised(&outcomes, Refusal::Collision, 0..3);
}

#[test]
fn sheets_one_ulp_apart_never_intersect_in_f64() {
    let outcomes = churn(|x| x, 0.0, f64::EPSILON, 0.0);
    assert_exercised(&outcomes, Refusal::Collision, 0..3);
}

#[test]
fn no_pair_comes_within_the_clearance() {
    let outcomes = churn(|x| x, 0.05, 1.0 / 32.0, 0.025);
    assert_exercised(&outcomes, Refusal::Clearance, 0..3);
}

#[test]
fn particles_stay_on_their_side_of_a_closed_surface() {
    let (mut random, mut outcomes) = (Random::seed_from_u64(2), Outcomes::new());
    for round in 0..40 {
        let (corners, faces) = OCTAHEDRON;
        // On a grid, particles lie in the planes that the operations sweep.
        let mut coordinate = || match random.random_range(-0.8..0.8_f64) {
            x if round % 2 == 0 => (4.0 * x).round() / 4.0,
            x => x,
        };
        let mut particles = [(); 12].map(|()| [(); 3].map(|()| coordinate())).to_vec();
        particles.retain(|[x, y, z]| x.abs() + y.abs() + z.abs() != 1.0);
        let mut remesher = reckless(&[&corners, &particles[..]].concat(), &faces);
        let sides = |remesher: &Remesher<[f64; 3]>| {
            let mesh = remesher.clone().finish();
            let surface = ClosedSurface::new(&mesh.positions, &mesh.triangles, &[]).unwrap();
            let sides = particles.iter().map(|&p| surface.locate(p).unwrap());
            sides.collect::<Vec<_>>()
        };
        let at_first = sides(&remesher);
        for _ in 0..10 {
            operate(&mut remesher, &mut random, &mut outcomes);
            assert_eq!(sides(&remesher), at_first);
        }
    }
    assert_exercised(&outcomes, Refusal::Collision, 1..3);
}

/// Collapses a crumpled fan round vertex 0, with one more triangle near it.
fn assert_collapse_agrees_with_a_sweep(other: [u32; 3]) {
    let (mut random, mut verdicts) = (Random::seed_from_u64(3), [0; 2]);
    let mut faces: Vec<[u32; 3]> = (1..=6).map(|i| [0, i, i % 6 + 1]).collect();
    faces.push(other);
    let mut before = Mesh::new(10, &faces).unwrap();
    let collapsed = [[1, 2, 3], [1, 3, 4], [1, 4, 5], [1, 5, 6], other];
    let mut after = Mesh::new(10, &collapsed).unwrap();
    for _ in 0..30_000 {
        let mut start = [(); 10].map(|()| [(); 3].map(|()| random.random_range(-1.0..1.0)));
        // These three make a long needle.
        start[7] = start[7].map(|x| 3.0 * x);
        start[8] = [0, 1, 2].map(|axis| start[8][axis] - start[7][axis]);
        start[9] = start[8].map(|x| x + 0.01);
        if !before.intersections(&start).unwrap().is_empty() {
            continue;
        }
        let mut end = start;
        end[0] = start[1];
        let spares_the_goal = |pair: Pair| !pair.vertices().contains(&1);
        let options = Options::new().filter(&spares_the_goal);
        let result = [&[[9.0; 3]], &start[1..]].concat();
        let is_clear = before.is_clear(&start, &end, options).unwrap()
            && after.intersections(&result).unwrap().is_empty();
        let expected = is_clear.then_some(()).ok_or(Refusal::Collision);
        assert_eq!(reckless(&start, &faces).collapse(0, 1), expected);
        verdicts[usize::from(is_clear)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn collapse_is_accepted_exactly_when_its_motion_and_its_result_are_clear() {
    assert_collapse_agrees_with_a_sweep([7, 8, 9]);
    // A triangle on the fan's own rim can be swallowed with no vertex being swept.
    assert_collapse_agrees_with_a_sweep([2, 4, 6]);
}
