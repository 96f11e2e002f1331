//! What each operation accepts and refuses.

use crate::{Material, OCTAHEDRON, QUAD, SADDLE, Scene, reckless};
use ccd::remesh::{Change, Operation, Refusal, Remesher, VertexData};

/// A mesh and one more triangle.
fn beside(positions: &[[f64; 3]], faces: &[[u32; 3]], other: [[f64; 3]; 3]) -> Remesher<[f64; 3]> {
    let face = [0, 1, 2].map(|i| positions.len() as u32 + i);
    reckless(&[positions, &other].concat(), &[faces, &[face]].concat())
}

fn speck([x, y, z]: [f64; 3]) -> [[f64; 3]; 3] {
    [[x, y, z], [x + 0.01, y, z], [x, y + 0.01, z]]
}

fn flat_sheet() -> Scene {
    Scene::default().with_sheet(4, |u, v| [u, v, 0.0])
}

#[test]
fn flip_does_not_swallow_a_component_inside_its_tetrahedron() {
    let flip = |z| beside(&SADDLE, &QUAD, speck([2.0, 2.0, z])).flip([0, 2]);
    assert_eq!(flip(0.5), Err(Refusal::Collision));
    assert_eq!(flip(1.0), Err(Refusal::Collision));
    assert_eq!(flip(1.0_f64.next_up()), Ok(()));
    assert_eq!(flip(-0.5), Ok(()));
}

#[test]
fn flip_does_not_cut_a_triangle_that_hangs_from_its_own_corner() {
    for (corner, point) in SADDLE.iter().enumerate() {
        let flip = |z: f64| {
            let through = |axis: usize, x: f64| 2.0 * x - point[axis];
            let tip = [through(0, 2.0), through(1, 2.0), through(2, z)];
            let positions = [&SADDLE[..], &[tip, [2.0, 2.0, 9.0]]].concat();
            reckless(&positions, &[QUAD[0], QUAD[1], [corner as u32, 4, 5]]).flip([0, 2])
        };
        assert_eq!(flip(0.75), Err(Refusal::Collision));
        assert_eq!(flip(1.25), Ok(()));
    }
}

#[test]
fn collapse_does_not_let_a_component_out() {
    let (positions, faces) = OCTAHEDRON;
    let collapse = |z| beside(&positions, &faces, speck([0.1, 0.1, z])).collapse(4, 0);
    assert_eq!(collapse(0.5), Err(Refusal::Collision));
    assert_eq!(collapse(-0.5), Ok(()));
}

#[test]
fn split_is_tested_at_the_midpoint_as_the_callers_type_rounds_it() {
    // The true midpoint is at a height of 1 + 1.5 ulp of an f32, and rounds up to the particle.
    let [one, two, three] = [1.0, 2.0, 3.0].map(|ulps| 1.0 + ulps * f32::EPSILON);
    let single = [
        [0.0, 0.0, 1.0],
        [2.0, 0.0, three],
        [1.0, 1.0, one],
        [1.0, 0.0, two],
    ];
    let double = single.map(|point| point.map(f64::from));
    let refused = reckless(&single, &[[0, 1, 2]]).split([0, 1]);
    assert_eq!(refused, Err(Refusal::Collision));
    assert_eq!(reckless(&double, &[[0, 1, 2]]).split([0, 1]), Ok(4));
}

#[test]
fn edge_between_neighbouring_floats_is_not_split() {
    let positions = [[1.0, 0.0, 0.0], [1.0_f64.next_up(), 0.0, 0.0], [1.0; 3]];
    let outcome = reckless(&positions, &[[0, 1, 2]]).split([0, 1]);
    assert_eq!(outcome, Err(Refusal::Shape));
}

#[test]
fn operations_work_at_both_ends_of_the_exponent_range() {
    for scale in [1e-320, 1e-200, 1e200, 4e307] {
        let mut remesher = reckless(&SADDLE.map(|p| p.map(|x| x * scale)), &QUAD);
        assert_eq!(remesher.flip([0, 2]), Ok(()));
        assert_eq!(remesher.split([1, 3]), Ok(4));
        assert_eq!(remesher.collapse(4, 0), Ok(()));
    }
}

#[test]
fn clearance_refuses_a_new_pair_at_exactly_that_distance() {
    let wide = [
        [-9.0, -9.0, -0.25],
        [30.0, -9.0, -0.25],
        [-9.0, 30.0, -0.25],
    ];
    let upright = [[-9.0, -9.0, 1.25], [13.0, 13.0, 1.25], [2.0, 2.0, 9.0]];
    let with_particle = [&SADDLE[..], &[[2.0, 2.0, 1.25]]].concat();
    for (clearance, expected) in [
        (0.25, Err(Refusal::Clearance)),
        (0.25_f64.next_down(), Ok(())),
    ] {
        let keeping_clear = |mut remesher: Remesher<[f64; 3]>| {
            remesher.set_clearance(clearance).unwrap();
            remesher
        };
        let new_vertex = keeping_clear(beside(&SADDLE, &QUAD, wide)).split([0, 2]);
        let new_edge = keeping_clear(beside(&SADDLE, &QUAD, upright)).flip([0, 2]);
        let new_face = keeping_clear(reckless(&with_particle, &QUAD)).flip([0, 2]);
        assert_eq!([new_vertex.map(drop), new_edge, new_face], [expected; 3]);
    }
}

#[test]
fn close_splits_are_allowed_beside_another_layer_but_not_in_a_sliver() {
    let close = [
        [-9.0, -9.0, -1e-9],
        [30.0, -9.0, -1e-9],
        [-9.0, 30.0, -1e-9],
    ];
    let sliver = [
        [0.0, 0.0, 0.0],
        [2.0, -0.3, 0.0],
        [4.0, 0.0, 0.0],
        [2.0, 0.3, 0.0],
    ];
    let allowing = |mut remesher: Remesher<[f64; 3]>| {
        remesher.set_clearance(0.4).unwrap();
        remesher.allow_close_splits(true);
        remesher
    };
    assert!(
        allowing(beside(&SADDLE, &QUAD, close))
            .split([0, 2])
            .is_ok()
    );
    let mut strict = allowing(beside(&SADDLE, &QUAD, close));
    strict.allow_close_splits(false);
    assert_eq!(strict.split([0, 2]), Err(Refusal::Clearance));
    assert_eq!(
        allowing(reckless(&sliver, &QUAD)).split([0, 2]),
        Err(Refusal::Clearance)
    );
}

#[test]
fn tetrahedron_is_neither_collapsed_nor_flipped() {
    let faces = [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]];
    let mut remesher = reckless(&SADDLE, &faces);
    for [a, b] in remesher.edges() {
        assert_eq!(remesher.collapse(a, b), Err(Refusal::Topology));
        assert_eq!(remesher.flip([a, b]), Err(Refusal::Topology));
    }
}

#[test]
fn non_manifold_edges_and_vertices_are_left_alone() {
    let positions = [&SADDLE[..], &[[2.0, 2.0, 5.0], [0.0, 0.0, 5.0]]].concat();
    let mut fin = reckless(&positions, &[QUAD[0], QUAD[1], [0, 2, 4]]);
    assert_eq!(fin.split([0, 2]), Err(Refusal::Topology));
    assert_eq!(fin.collapse(0, 1), Err(Refusal::Topology));
    let mut bow_tie = reckless(&positions, &[QUAD[0], QUAD[1], [0, 4, 5]]);
    assert_eq!(bow_tie.collapse(0, 1), Err(Refusal::Topology));
    let mut miswound = reckless(&SADDLE, &[[0, 1, 2], [0, 3, 2]]);
    assert_eq!(miswound.flip([0, 2]), Err(Refusal::Topology));
}

#[test]
fn boundary_vertex_moves_only_along_a_boundary_that_is_straight_at_rest() {
    let bent = Scene::default().with_sheet(4, |u, v| [u, v, 0.1 * u * u]);
    let mut remesher = bent.remesher();
    assert_eq!(remesher.collapse(0, 1), Err(Refusal::Boundary));
    assert_eq!(remesher.collapse(4, 3), Err(Refusal::Boundary));
    assert_eq!(remesher.collapse(2, 7), Err(Refusal::Boundary));
    assert_eq!(remesher.flip([1, 2]), Err(Refusal::Boundary));
    assert_eq!(remesher.collapse(2, 3), Ok(()));
    let without_rest = reckless(&bent.positions, &bent.triangles).collapse(2, 3);
    assert_eq!(without_rest, Err(Refusal::Boundary));
}

#[test]
fn crease_is_not_flipped_away() {
    let mut remesher = Remesher::new(&SADDLE, &QUAD, vec![(); 4]).unwrap();
    remesher.set_max_turn(0.4).unwrap();
    assert_eq!(remesher.flip([0, 2]), Err(Refusal::Shape));
    remesher.set_max_turn(0.5).unwrap();
    assert_eq!(remesher.flip([0, 2]), Ok(()));
}

#[test]
fn frozen_vertices_and_triangles_stay() {
    let mut remesher = flat_sheet().remesher();
    remesher.freeze([0, 1, 6, 12]).unwrap();
    assert_eq!(remesher.split([0, 6]), Err(Refusal::Frozen));
    assert_eq!(remesher.flip([1, 6]), Err(Refusal::Frozen));
    assert_eq!(remesher.collapse(12, 13), Err(Refusal::Frozen));
    assert_eq!(remesher.collapse(13, 12), Ok(()));
    let mesh = remesher.finish();
    assert_eq!(mesh.sources[12..14], [Some(12), Some(14)]);
}

#[test]
fn veto_sees_the_new_data_and_leaves_no_trace() {
    #[derive(Clone, Debug, PartialEq)]
    struct Level(u32);
    impl VertexData for Level {
        fn split(a: &mut Self, b: &mut Self) -> Self {
            a.0 += 1;
            Self(a.0 + b.0)
        }
        fn allows(change: &Change<'_, Self>) -> bool {
            assert_eq!(change.operation(), Operation::Split);
            assert_eq!(change.after().len(), 2 * change.before().len());
            change.after().iter().flatten().all(|c| c.data.0 < 2)
        }
    }
    let mut remesher = Remesher::new(&SADDLE, &QUAD, vec![Level(0); 4]).unwrap();
    assert_eq!(remesher.split([0, 2]), Ok(4));
    let before = remesher.clone().finish();
    assert_eq!(remesher.split([0, 1]), Err(Refusal::Vetoed));
    assert_eq!(before.data, [1, 0, 0, 0, 1].map(Level));
    assert_eq!(before.sources[3..], [Some(3), None]);
    assert_eq!(remesher.finish(), before);
}

#[test]
fn edge_that_does_not_exist_is_refused() {
    let mut remesher = reckless(&SADDLE, &QUAD);
    for [a, b] in [[1, 3], [2, 2], [0, 9], [u32::MAX, 0]] {
        assert_eq!(remesher.split([a, b]), Err(Refusal::NoSuchEdge));
        assert_eq!(remesher.flip([a, b]), Err(Refusal::NoSuchEdge));
        assert_eq!(remesher.collapse(a, b), Err(Refusal::NoSuchEdge));
    }
}

#[test]
fn bad_input_is_an_error_that_names_the_cause() {
    let message = |spoil: fn(&mut Scene)| {
        let mut scene = flat_sheet();
        spoil(&mut scene);
        let outcome = Remesher::<_, Material>::new(&scene.positions, &scene.triangles, scene.data);
        outcome.unwrap_err().to_string()
    };
    assert!(message(|s| s.positions[3][1] = f64::NAN).starts_with("point 3"));
    assert!(message(|s| s.data[5].rest.x = f64::NAN).starts_with("the rest position of vertex 5"));
    assert!(message(|s| s.triangles[2][0] = 25).starts_with("triangle 2 names vertex 25"));
    assert!(message(|s| s.triangles[2] = [1, 2, 1]).starts_with("triangle 2 repeats"));
    assert!(message(|s| s.data.clear()).starts_with("data has 0"));

    let mut remesher = flat_sheet().remesher();
    let errors = [
        ("frozen vertex 1", remesher.freeze([0, 25])),
        ("clearance", remesher.set_clearance(-1.0)),
        ("max turn", remesher.set_max_turn(f64::NAN)),
        ("min quality", remesher.set_min_quality(1.5)),
        ("target lengths", remesher.adapt(&[1.0]).map(drop)),
        ("a target length", remesher.adapt(&[0.0; 25]).map(drop)),
    ];
    for (cause, outcome) in errors {
        assert!(outcome.unwrap_err().to_string().starts_with(cause));
    }
}
