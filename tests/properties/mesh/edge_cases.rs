//! The smallest meshes, and bad input.

use super::step::Step;
use crate::runner::{drawn, for_all};
use ccd::mesh::{Detection, Mesh, Options, SafeStep};
use ccd::{Error, Frame};

const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// What each query of a step has to say against its input.
fn step_errors(
    mesh: &mut Mesh,
    start: &[[f64; 3]],
    end: &[[f64; 3]],
    options: Options,
) -> [Error; 4] {
    [
        mesh.impacts(start, end, options).unwrap_err(),
        mesh.first_impact(start, end, options).unwrap_err(),
        mesh.is_clear(start, end, options).unwrap_err(),
        mesh.safe_step(start, end, options).unwrap_err(),
    ]
}

#[test]
fn empty_mesh_lone_particle_and_single_triangle_are_always_clear() {
    let turned_over = [TRIANGLE[1], TRIANGLE[0], TRIANGLE[2]];
    for (count, triangles) in [(0, &[][..]), (1, &[]), (3, &[[0, 1, 2]])] {
        let mut mesh = Mesh::new(count, triangles).unwrap();
        let (start, end) = (&TRIANGLE[..count], &turned_over[..count]);
        let options = Options::new().gap(f64::MAX);
        assert_eq!(mesh.impacts(start, end, options), Ok(vec![]));
        assert_eq!(mesh.first_impact(start, end, options), Ok(None));
        assert_eq!(mesh.is_clear(start, end, options), Ok(true));
        assert_eq!(mesh.close_pairs(start, 5.0, options), Ok(vec![]));
        assert_eq!(mesh.intersections(start), Ok(vec![]));
        assert_eq!(mesh.is_tangled(start), Ok(false));
        let step = mesh.safe_step(start, end, options);
        assert!(matches!(step, Ok(SafeStep::Full { positions, .. }) if positions == end));
    }
}

#[test]
fn fins_on_one_edge_collide_when_one_turns_through_another() {
    let frame = |z: f64| [&TRIANGLE[..], &[[0.25, 0.25, z], [0.0, -1.0, 0.0]]].concat();
    let mut mesh = Mesh::new(5, &[[0, 1, 2], [0, 1, 3], [0, 1, 4]]).unwrap();
    let impacts = mesh.impacts(&frame(1.0), &frame(-1.0), Options::new());
    let [impact] = impacts.unwrap()[..] else {
        panic!("one impact is expected");
    };
    assert_eq!(
        (impact.pair().vertices(), impact.time()),
        ([3, 0, 1, 2], 0.5)
    );
    let contact = impact.contact(&frame(1.0), &frame(-1.0)).unwrap();
    assert_eq!(contact.normal(), [0.0, 0.0, 1.0]);
}

#[test]
fn bad_topology_is_an_error_that_names_the_element() {
    let message = |triangle: [u32; 3], edge: [u32; 2]| {
        let mesh = Mesh::with_edges(4, &[[0, 1, 2], triangle], &[edge]);
        mesh.unwrap_err().to_string()
    };
    assert!(message([1, 2, 4], [0, 3]).starts_with("triangle 1 names vertex 4"));
    assert!(message([1, 2, 1], [0, 3]).starts_with("triangle 1 repeats vertex 1"));
    assert!(message([1, 2, 3], [0, 9]).contains("edge 0 names vertex 9"));
    assert!(message([1, 2, 3], [3, 3]).contains("edge 0 repeats vertex 3"));

    let mut mesh = Mesh::new(4, &[]).unwrap();
    mesh.set_obstacles([2]).unwrap();
    let error = mesh.set_obstacles([0, 4]).unwrap_err();
    assert!(matches!(error, Error::IndexOutOfRange { vertex: 4, .. }));
    assert!(mesh.is_obstacle(2) && !mesh.is_obstacle(0));
}

#[test]
fn arrays_of_the_wrong_length_and_bad_options_are_errors() {
    let (mesh, options) = (&mut Mesh::new(3, &[[0, 1, 2]]).unwrap(), Options::new());
    let (whole, short) = (&TRIANGLE[..], &TRIANGLE[..2]);
    let parity = options.detection(Detection::Parity);
    for (start, end, options, cause) in [
        (short, whole, options, "start"),
        (whole, short, options, "end"),
        (whole, whole, options.gap(-1.0), "gap"),
        (whole, whole, options.gap(f64::NAN), "gap"),
        (whole, whole, parity.gap(0.1), "gap"),
        (whole, whole, options.step_fraction(1.0), "step_fraction"),
    ] {
        for error in step_errors(mesh, start, end, options) {
            assert!(error.to_string().starts_with(cause), "{error}");
        }
    }
    let error = mesh.intersections(short).unwrap_err();
    assert!(matches!(error, Error::LengthMismatch { found: 2, .. }));
    let error = mesh.close_pairs(whole, -1.0, options).unwrap_err();
    assert!(error.to_string().starts_with("distance"));
}

#[test]
fn a_position_that_is_not_finite_is_named_and_does_the_mesh_no_harm() {
    for_all(10, drawn(Step::any), |step| {
        let (mesh, options) = (&mut step.mesh(), Options::new());
        let expected = mesh.impacts(&step.start, &step.end, options);
        for vertex in 0..step.start.len() {
            let mut bad = step.start.clone();
            bad[vertex][vertex % 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][vertex / 3 % 3];
            let names = |error: &Error, expected: Option<Frame>| {
                matches!(error, &Error::NonFinitePoint { point, frame, .. }
                    if (point, frame) == (vertex, expected))
            };
            let at_start = step_errors(mesh, &bad, &step.end, options);
            let at_end = step_errors(mesh, &step.start, &bad, options);
            assert!(at_start.iter().all(|e| names(e, Some(Frame::Start))));
            assert!(at_end.iter().all(|e| names(e, Some(Frame::End))));
            assert!(names(&mesh.intersections(&bad).unwrap_err(), None));
            assert!(names(&mesh.is_tangled(&bad).unwrap_err(), None));
            let close = mesh.close_pairs(&bad, 0.0, options);
            assert!(names(&close.unwrap_err(), None));
        }
        assert_eq!(mesh.impacts(&step.start, &step.end, options), expected);
    });
}
