//! Loose edges: the surface keeps off them, and they keep their vertices.

use crate::random::{Outcomes, assert_exercised, operate};
use crate::{OCTAHEDRON, QUAD, SADDLE, Scene, reckless, without_limits};
use ccd::mesh::{Mesh, Options};
use ccd::remesh::{Refusal, Remeshed, Remesher};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

fn with_rods(positions: &[[f64; 3]], faces: &[[u32; 3]], rods: &[[u32; 2]]) -> Remesher<[f64; 3]> {
    let data = vec![(); positions.len()];
    without_limits(Remesher::with_edges(positions, faces, rods, data).unwrap())
}

fn is_tangled(mesh: &Remeshed<[f64; 3]>, rods: &[[u32; 2]]) -> bool {
    let mut topology = Mesh::with_edges(mesh.positions.len(), &mesh.triangles, rods).unwrap();
    !topology.intersections(&mesh.positions).unwrap().is_empty()
}

/// The saddle, and the ends 4 and 5 of a long rod at this height above its diagonal `[0, 2]`.
fn saddle_under_a_rod(z: f64) -> Vec<[f64; 3]> {
    [&SADDLE[..], &[[-9.0, -9.0, z], [13.0, 13.0, z]]].concat()
}

#[test]
fn flip_does_not_pass_through_a_rod() {
    let mut unaware = reckless(&saddle_under_a_rod(0.5), &QUAD);
    assert_eq!(unaware.flip([0, 2]), Ok(()));
    assert!(is_tangled(&unaware.finish(), &[[4, 5]]));

    let flip = |z| with_rods(&saddle_under_a_rod(z), &QUAD, &[[4, 5]]).flip([0, 2]);
    assert_eq!(flip(0.5), Err(Refusal::Collision));
    assert_eq!(flip(1.0), Err(Refusal::Collision));
    assert_eq!(flip(1.0_f64.next_up()), Ok(()));
}

#[test]
fn flip_does_not_cut_a_rod_that_hangs_from_its_own_corner() {
    for corner in [0, 2] {
        let flip = |z: f64| {
            // The rod passes through (2, 2, z), and ends well beyond the saddle.
            let [x, y, _] = SADDLE[corner];
            let positions = [&SADDLE[..], &[[8.0 - 3.0 * x, 8.0 - 3.0 * y, 4.0 * z]]].concat();
            with_rods(&positions, &QUAD, &[[4, corner as u32]]).flip([0, 2])
        };
        assert_eq!(flip(0.75), Err(Refusal::Collision));
        assert_eq!(flip(1.25), Ok(()));
    }
}

#[test]
fn collapse_neither_cuts_a_rod_nor_lets_one_out() {
    // The collapse flattens the upper half of the octahedron into the plane z = 0.
    let (corners, faces) = OCTAHEDRON;
    let collapse = |from: f64, to: f64| {
        let positions = [&corners[..], &[[0.1, 0.2, from], [0.2, 0.1, to]]].concat();
        with_rods(&positions, &faces, &[[6, 7]]).collapse(4, 0)
    };
    assert_eq!(collapse(-0.5, 0.5), Err(Refusal::Collision));
    assert_eq!(collapse(0.25, 0.5), Err(Refusal::Collision));
    assert_eq!(collapse(-0.5, -0.25), Ok(()));
}

#[test]
fn split_does_not_round_its_midpoint_onto_a_rod() {
    // The true midpoint is at a height of 1 + 1.5 ulp of an f32, and rounds up to the rod.
    let [two, three] = [2.0, 3.0].map(|ulps| 1.0 + ulps * f32::EPSILON);
    let positions = [
        [0.0, 0.0, 1.0],
        [2.0, 0.0, three],
        [1.0, 1.0, 1.0],
        [1.0, -5.0, two],
        [1.0, 5.0, two],
    ];
    let split = |rods: &[[u32; 2]]| {
        let remesher = Remesher::with_edges(&positions, &[[0, 1, 2]], rods, vec![(); 5]);
        remesher.unwrap().split([0, 1])
    };
    assert_eq!(split(&[]), Ok(5));
    assert_eq!(split(&[[3, 4]]), Err(Refusal::Collision));
}

#[test]
fn clearance_refuses_a_new_edge_or_vertex_at_exactly_that_distance_from_a_rod() {
    for (clearance, expected) in [
        (0.25, Err(Refusal::Clearance)),
        (0.25_f64.next_down(), Ok(())),
    ] {
        let beside_a_rod = |z: f64| {
            let mut remesher = with_rods(&saddle_under_a_rod(z), &QUAD, &[[4, 5]]);
            remesher.set_clearance(clearance).unwrap();
            remesher
        };
        assert_eq!(beside_a_rod(1.25).flip([0, 2]), expected);
        assert_eq!(beside_a_rod(-0.25).split([0, 2]).map(drop), expected);
    }
}

#[test]
fn new_edge_does_not_land_on_a_rod_between_the_same_vertices() {
    let flipped = with_rods(&SADDLE, &QUAD, &[[3, 1]]).flip([0, 2]);
    assert_eq!(flipped, Err(Refusal::Collision));

    let (positions, faces) = OCTAHEDRON;
    let collapse = |kept| with_rods(&positions, &faces, &[[0, 2]]).collapse(4, kept);
    assert_eq!(collapse(0), Err(Refusal::Collision));
    assert_eq!(reckless(&positions, &faces).collapse(4, 0), Ok(()));
}

#[test]
fn rod_along_a_side_keeps_it_whole_and_leaves_its_neighbours_free() {
    let mut remesher = with_rods(&SADDLE, &QUAD, &[[2, 0]]);
    assert_eq!(remesher.split([0, 2]), Err(Refusal::Frozen));
    assert_eq!(remesher.flip([0, 2]), Err(Refusal::Frozen));
    assert_eq!(remesher.split([0, 1]), Ok(4));
    assert_eq!(remesher.collapse(4, 0), Ok(()));
}

#[test]
fn rod_keeps_its_vertex_on_the_surface_through_renumbering() {
    let mut scene = Scene::default().with_sheet(4, |u, v| [u, v, 0.0]);
    scene.positions.push([0.5, 0.5, 1.0]);
    let rods = [[25, 12], [12, 25], [25, 24]];
    let mut remesher = with_rods(&scene.positions, &scene.triangles, &rods);
    assert_eq!(remesher.collapse(12, 11), Err(Refusal::Frozen));
    assert_eq!(remesher.split([25, 12]), Err(Refusal::NoSuchEdge));
    assert_eq!(remesher.collapse(11, 12), Ok(()));
    assert_eq!(remesher.loose_edges(), rods);
    assert_eq!(
        remesher.finish().loose_edges,
        [[24, 11], [11, 24], [24, 23]]
    );
}

#[test]
fn bad_loose_edge_is_an_error_that_names_it() {
    let message = |edge| {
        let remesher = Remesher::with_edges(&SADDLE, &QUAD, &[[1, 3], edge], vec![(); 4]);
        remesher.unwrap_err().to_string()
    };
    assert!(message([0, 4]).contains("edge 1 names vertex 4"));
    assert!(message([2, 2]).contains("edge 1 repeats vertex 2"));
}

/// A bumpy sheet, and as many rods as fit closely round it with no pair within `clearance`. Some
/// rods are free, some hang from the sheet, and some join two of its vertices.
fn sheet_among_rods(clearance: f64, random: &mut Random) -> (Scene, Vec<[u32; 2]>) {
    let mut scene = Scene::default().with_sheet(4, |u, v| [u, v, random.random_range(-0.1..0.1)]);
    let (sheet_vertices, mut rods) = (scene.positions.len() as u32, Vec::new());
    for attempt in 0..60 {
        let mut positions = scene.positions.clone();
        let attached_ends = [2, 1, 0, 0, 0, 0, 0, 0][attempt % 8];
        let [a, b] = [0, 1].map(|end| {
            if end < attached_ends {
                return random.random_range(0..sheet_vertices);
            }
            let [x, y] = [(); 2].map(|()| random.random_range(-0.3..1.3));
            positions.push([x, y, random.random_range(-0.12..0.12)]);
            positions.len() as u32 - 1
        });
        let more = [&rods[..], &[[a, b]]].concat();
        if a != b && is_clear(&positions, &scene.triangles, &more, clearance) {
            (scene.positions, rods) = (positions, more);
        }
    }
    (scene, rods)
}

fn is_clear(positions: &[[f64; 3]], faces: &[[u32; 3]], rods: &[[u32; 2]], gap: f64) -> bool {
    let mut mesh = Mesh::with_edges(positions.len(), faces, rods).unwrap();
    let close = mesh.close_pairs(positions, gap, Options::new()).unwrap();
    close.is_empty() && mesh.intersections(positions).unwrap().is_empty()
}

/// Asserts that the rods stay where they are and clear, and returns what became of the operations.
fn churn(clearance: f64) -> Outcomes {
    let (mut random, mut outcomes) = (Random::seed_from_u64(4), Outcomes::new());
    for _ in 0..40 {
        let (scene, rods) = sheet_among_rods(clearance, &mut random);
        let mut remesher = with_rods(&scene.positions, &scene.triangles, &rods);
        remesher.set_clearance(clearance).unwrap();
        for _ in 0..10 {
            operate(&mut remesher, &mut random, &mut outcomes);
            let now = remesher.clone().finish();
            assert!(is_clear(
                &now.positions,
                &now.triangles,
                &now.loose_edges,
                clearance
            ));
            let source = |vertex: u32| now.sources[vertex as usize].unwrap();
            let as_given = now.loose_edges.iter().map(|edge| edge.map(source));
            assert_eq!(as_given.collect::<Vec<_>>(), rods);
        }
    }
    outcomes
}

#[test]
fn random_operations_never_cut_a_rod() {
    let outcomes = churn(0.0);
    assert_exercised(&outcomes, Refusal::Collision, 1..3);
    assert_exercised(&outcomes, Refusal::Frozen, 0..3);
}

#[test]
fn random_operations_never_come_within_the_clearance_of_a_rod() {
    assert_exercised(&churn(0.01), Refusal::Clearance, 1..3);
}
