//! The intersections of one frame, against the oracle.

use super::step::Step;
use crate::oracle::{plane_separates, simplices_meet};
use crate::runner::{drawn, for_all};
use ccd::mesh::{Element, Options};
use std::cell::Cell;

fn assert_equals_the_oracle(step: &Step) {
    let elements = step.elements();
    let mut expected = Vec::new();
    for (index, (first, a)) in elements.iter().enumerate() {
        for (second, b) in &elements[index + 1..] {
            let is_skipped = step.are_all_obstacles(a) && step.are_all_obstacles(b);
            if !is_skipped && simplices_meet(a, b, &step.start) {
                // The tests of large meshes rely on this shortcut.
                assert!(!plane_separates(a, b, &step.start));
                expected.push([*first, *second]);
            }
        }
    }
    let found = step.mesh().intersections(&step.start).unwrap();
    let found: Vec<[Element; 2]> = found.iter().map(|pair| pair.elements()).collect();
    assert_eq!(found, expected);
}

#[test]
fn is_tangled_where_finds_the_one_intersection_that_counts() {
    let sought = Cell::new(0);
    for_all(200, drawn(Step::soup), |step| {
        let mut mesh = step.mesh();
        assert_eq!(mesh.is_tangled_where(&step.start, |_| false), Ok(false));
        for one in mesh.intersections(&step.start).unwrap() {
            let found = mesh.is_tangled_where(&step.start, |other| other == one);
            assert_eq!(found, Ok(true));
            sought.set(sought.get() + 1);
        }
    });
    assert!(sought.get() > 100);
}

#[test]
fn intersections_equal_the_oracle() {
    let steps = drawn(|random| Step::soup(random).placed(random));
    for_all(500, steps, |step| {
        assert_equals_the_oracle(&step);
    });
}

#[test]
fn a_frame_is_tangled_exactly_when_it_has_an_intersection() {
    let (tangled, clear) = (Cell::new(0), Cell::new(0));
    for_all(500, drawn(Step::any), |step| {
        let mut mesh = step.mesh();
        for frame in [&step.start, &step.end] {
            let is_tangled = mesh.is_tangled(frame).unwrap();
            // The full search comes second, to show that one that stopped early leaves no trace.
            let found = mesh.intersections(frame).unwrap();
            assert_eq!(is_tangled, !found.is_empty());
            assert_eq!(found, step.mesh().intersections(frame).unwrap());
            let count = if is_tangled { &tangled } else { &clear };
            count.set(count.get() + 1);
        }
    });
    assert!(tangled.get() > 100 && clear.get() > 100);
}

#[test]
fn neighbours_on_a_tiny_grid_equal_the_oracle() {
    // Five vertices among nine places: folded, overlapping and collapsed neighbours abound.
    let steps = drawn(|random| {
        let point = |[x, y, _]: [f64; 3]| [x, y, x + y];
        Step {
            triangles: vec![[0, 1, 2], [1, 0, 3], [0, 3, 4], [2, 1, 0]],
            edges: vec![[2, 4], [1, 4]],
            start: (0..5)
                .map(|_| point(crate::generate::grid_point(1, random)))
                .collect(),
            ..Step::default()
        }
    });
    for_all(500, steps, |step| {
        assert_equals_the_oracle(&step);
    });
}

#[test]
fn sheets_that_cross_or_coincide_equal_the_oracle() {
    let steps = drawn(|random| {
        let mut step = Step::sheets(2, random).placed(random);
        step.start = step.end.clone();
        step
    });
    for_all(20, steps, |step| {
        assert_equals_the_oracle(&step);
    });
}

#[test]
fn a_clear_step_makes_no_new_intersection() {
    let clear_steps = Cell::new(0);
    for_all(1500, drawn(Step::soup), |step| {
        let mut mesh = step.mesh();
        if mesh.is_clear(&step.start, &step.end, Options::new()) == Ok(true) {
            let before = mesh.intersections(&step.start).unwrap();
            for intersection in mesh.intersections(&step.end).unwrap() {
                // A triangle that is listed twice needs no impact to gain an area.
                let is_a_repeat = matches!(intersection.elements(),
                    [Element::Triangle(a), Element::Triangle(b)] if step.triangles[a as usize]
                        .iter().all(|v| step.triangles[b as usize].contains(v)));
                assert!(is_a_repeat || before.contains(&intersection));
            }
            clear_steps.set(clear_steps.get() + 1);
        }
    });
    assert!(clear_steps.get() > 100);
}
