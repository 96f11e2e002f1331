//! Meshes large enough for threads and a deep tree, against brute force.

use super::shapes;
use super::step::{Hit, Step, hit};
use crate::oracle::{plane_separates, simplices_meet};
use crate::runner::{Random, effort, seed};
use ccd::Kind;
use ccd::mesh::{Element, Mesh, Options, Pair};
use rand::SeedableRng;
use std::collections::BTreeSet;
use std::fmt::Debug;

/// Less than the height of most triangles, so that few neighbours are within it.
const GAP: f64 = 0.0625;

type Shape = fn(&mut Random) -> Step;

/// Calls `check` with the shape as it is, and again disordered and with a gap.
fn for_both_forms(shape: Shape, check: fn(&Step)) {
    let random = &mut Random::seed_from_u64(seed());
    for _ in 0..effort() {
        let step = shape(random).with_debris(random);
        // Threads start at 128 leaves of up to 8 cells.
        assert!(step.triangles.len() >= 2048);
        check(&step);
        check(&Step {
            gap: GAP,
            ..step.disordered(random)
        });
    }
}

/// Calls `check` with a new mesh, on one thread and on three.
fn on_each_pool(step: &Step, check: impl Fn(&mut Mesh) + Sync) {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| check(&mut step.mesh()));
    }
}

/// Prints only the first difference, as the lists are long.
#[track_caller]
fn assert_same<T: PartialEq + Debug>(found: impl IntoIterator<Item = T>, expected: &[T]) {
    let (found, threads) = (Vec::from_iter(found), rayon::current_num_threads());
    for index in 0..found.len().max(expected.len()) {
        assert_eq!(found.get(index), expected.get(index), "threads: {threads}");
    }
}

/// The step that stays at one frame.
fn still(step: &Step, frame: &[[f64; 3]]) -> Step {
    Step {
        start: frame.to_vec(),
        end: frame.to_vec(),
        ..step.clone()
    }
}

/// How many of the pairs have all their vertices in the sheet.
fn count_within_sheet(step: &Step, hits: &[Hit]) -> usize {
    let last = step.triangles.iter().flatten().max().unwrap();
    let is_within = |(_, vertices, _): &&Hit| vertices.iter().all(|v| v <= last);
    hits.iter().filter(is_within).count()
}

fn assert_sweeps_equal_brute_force(step: &Step) {
    let (hits, close) = (step.hits_by_boxes(), still(step, &step.end).hits_by_boxes());
    assert!(count_within_sheet(step, &hits) >= 200);
    assert!(close.len() >= 50);
    assert!(step.gap == 0.0 || count_within_sheet(step, &close) >= 50);
    for kind in [
        Kind::VertexFace,
        Kind::EdgeEdge,
        Kind::VertexEdge,
        Kind::VertexVertex,
    ] {
        assert!(
            hits.iter().filter(|hit| hit.0 == kind).count() >= 20,
            "{kind}"
        );
    }
    let mut by_time = hits.clone();
    by_time.sort_by(|a, b| a.2.total_cmp(&b.2));

    let (start, end, options) = (&step.start, &step.end, Options::new().gap(step.gap));
    on_each_pool(step, |mesh| {
        let impacts = mesh.impacts(start, end, options).unwrap();
        assert_same(impacts.iter().map(hit), &hits);

        // With the earliest impacts filtered out, the searches that stop early have to find one
        // among many, the only one, and none.
        let count = by_time.len();
        for dropped in [0, count / 4, count / 2, count - 1, count] {
            let (earlier, later) = by_time.split_at(dropped);
            let earlier = BTreeSet::from_iter(earlier.iter().map(|hit| (hit.0, hit.1)));
            let filter = |pair: Pair| !earlier.contains(&(pair.kind(), pair.vertices()));
            let options = if dropped > 0 {
                options.filter(&filter)
            } else {
                options
            };
            let first = mesh.first_impact(start, end, options).unwrap();
            assert_eq!(first.as_ref().map(hit).as_ref(), later.first());
            assert_eq!(mesh.is_clear(start, end, options), Ok(later.is_empty()));
        }

        let found = mesh.close_pairs(end, step.gap, Options::new()).unwrap();
        let as_hit = |pair: &Pair| (pair.kind(), pair.vertices(), 0.0);
        assert_same(found.iter().map(as_hit), &close);
    });
}

fn intersections_by_the_oracle(step: &Step, frame: &[[f64; 3]]) -> Vec<[Element; 2]> {
    let (step, elements) = (still(step, frame), step.elements());
    let boxes = Vec::from_iter(elements.iter().map(|(_, vertices)| step.bounds(vertices)));
    let mut pairs = Vec::new();
    for (index, (first, a)) in elements.iter().enumerate() {
        for offset in boxes[index].near(&boxes[index + 1..], 0.0) {
            let (second, b) = &elements[index + 1 + offset];
            let is_skipped = step.are_all_obstacles(a) && step.are_all_obstacles(b);
            if !is_skipped && !plane_separates(a, b, frame) && simplices_meet(a, b, frame) {
                pairs.push([*first, *second]);
            }
        }
    }
    pairs
}

fn assert_intersections_equal_the_oracle(step: &Step) {
    let expected = intersections_by_the_oracle(step, &step.end);
    let in_sheet = |pair: &&[Element; 2]| matches!(pair[1], Element::Triangle(_));
    let within_sheet = expected.iter().filter(in_sheet).count();
    assert!(within_sheet >= 30 && expected.len() - within_sheet >= 50);
    on_each_pool(step, |mesh| {
        // What a mesh keeps from another frame must not change the answer.
        let mut used = mesh.clone();
        used.intersections(&step.start).unwrap();
        for mesh in [mesh, &mut used] {
            assert_eq!(mesh.is_tangled(&step.end), Ok(true));
            let found = mesh.intersections(&step.end).unwrap();
            assert_same(found.iter().map(|pair| pair.elements()), &expected);
        }
    });
}

#[test]
fn sweeps_of_a_crumpled_sheet_equal_brute_force() {
    for_both_forms(shapes::crumpled, assert_sweeps_equal_brute_force);
}

#[test]
fn sweeps_of_a_pleated_sheet_equal_brute_force() {
    for_both_forms(shapes::pleated, assert_sweeps_equal_brute_force);
}

#[test]
fn sweeps_of_a_rolled_sheet_equal_brute_force() {
    for_both_forms(shapes::rolled, assert_sweeps_equal_brute_force);
}

#[test]
fn sweeps_of_a_wound_sheet_equal_brute_force() {
    for_both_forms(shapes::wound, assert_sweeps_equal_brute_force);
}

#[test]
fn sweeps_of_a_snagged_sheet_equal_brute_force() {
    for_both_forms(shapes::snagged, assert_sweeps_equal_brute_force);
}

#[test]
fn intersections_of_a_crumpled_sheet_equal_the_oracle() {
    for_both_forms(shapes::crumpled, assert_intersections_equal_the_oracle);
}

#[test]
fn intersections_of_a_pleated_sheet_equal_the_oracle() {
    for_both_forms(shapes::pleated, assert_intersections_equal_the_oracle);
}

#[test]
fn intersections_of_a_rolled_sheet_equal_the_oracle() {
    for_both_forms(shapes::rolled, assert_intersections_equal_the_oracle);
}

#[test]
fn intersections_of_a_wound_sheet_equal_the_oracle() {
    for_both_forms(shapes::wound, assert_intersections_equal_the_oracle);
}

#[test]
fn intersections_of_a_snagged_sheet_equal_the_oracle() {
    for_both_forms(shapes::snagged, assert_intersections_equal_the_oracle);
}
