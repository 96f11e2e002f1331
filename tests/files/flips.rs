//! Frames that differ in their diagonals, and animations with no step to sweep.

use serde_json::json;

use crate::cleaning::check_json;
use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds, obj};

/// Over its middle, the saddle is at height 0 with one diagonal and at height 2 with the other.
const LOW: &str = "f 1 2 3\nf 1 3 4";
const HIGH: &str = "f 2 4 1\nf 4 3 2";

/// A saddle, and a particle over its middle.
fn saddle(faces: &str, z: f64) -> String {
    let corners = [[0., 0., 0.], [2., 0., 2.], [2., 2., 0.], [0., 2., 2.]];
    obj(&[&corners[..], &[[1., 1., z]]].concat(), faces)
}

#[test]
fn two_files_with_a_flipped_edge_are_swept_with_the_triangles_of_the_start() {
    let scratch = Scratch::new();
    for (before, after, time) in [
        (LOW, HIGH, 0.75),
        (HIGH, LOW, 0.25),
        ("f 1 2 3 4", "f 2 3 4 1", 0.75),
        ("f 1 2 3 4", HIGH, 0.75),
        (HIGH, "f 1 2 3 4", 0.25),
    ] {
        let start = scratch.write("start.obj", saddle(before, 3.0));
        let end = scratch.write("end.obj", saddle(after, -1.0));
        let report = sweep_json(&[&start, &end], 1);
        assert_eq!(
            (&report["first"], &report["flipped_edges"]),
            (&json!(time), &json!(1))
        );
        assert_holds(&report["notes"], "swept with the earlier frame's triangles");
    }
}

#[test]
fn each_step_has_the_triangles_of_its_own_start() {
    let scratch = Scratch::new();
    for (number, faces, z) in [(1, LOW, 4.0), (2, HIGH, 3.0), (3, LOW, -1.0)] {
        scratch.write(&format!("{number}.obj"), saddle(faces, z));
    }
    let folder = scratch.path("");
    let report = sweep_json(&[&folder], 1);
    assert_eq!(report["steps"][1]["first"], 0.25);
    assert_eq!(
        [&report["swept_steps"], &report["topology_changes"]],
        [2, 0]
    );
    assert_eq!(
        ccd(&["sweep", &folder], 1)
            .0
            .matches("flipped edges: 1")
            .count(),
        2
    );
    assert_eq!(check_json(&[&folder], 0)["topology_changes"], 2);
}

#[test]
fn welding_looks_past_flipped_edges() {
    let scratch = Scratch::new();
    // The second flip is of an edge that the first has made, so frames 1 and 3 are two flips apart.
    let fans = [
        "f 1 2 3\nf 1 3 4\nf 1 4 5",
        "f 1 2 4\nf 2 3 4\nf 1 4 5",
        "f 1 2 5\nf 2 3 4\nf 2 4 5",
    ];
    let pentagon = [
        [0., 0., 0.],
        [2., 0., 0.],
        [3., 2., 0.],
        [1., 3., 0.],
        [-1., 2., 0.],
    ];
    for (number, z) in [0.0, 0.0, 1.0].into_iter().enumerate() {
        let text = obj(&[&pentagon[..], &[[0., 0., z]]].concat(), fans[number]);
        scratch.write(&format!("{number}.obj"), text);
    }
    // The last vertex leaves the first in the end, so they are not welded, and touch.
    let report = sweep_json(&[&scratch.path(""), "--weld"], 1);
    assert_eq!([&report["swept_steps"], &report["bad_steps"]], [2, 2]);
}

#[test]
fn a_flip_hides_no_other_change() {
    let scratch = Scratch::new();
    let start = scratch.write("start.obj", saddle(LOW, 3.0));
    for faces in [
        &format!("{HIGH}\nl 1 5"),
        &format!("{HIGH}\nf 1 2 5"),
        "f 2 4 1\nf 4 3 5",
    ] {
        let end = scratch.write("end.obj", saddle(faces, 3.0));
        assert_holds(ccd(&["sweep", &start, &end], 2).1, "differ in topology");
    }
}

#[test]
fn an_animation_with_no_step_to_sweep_says_so() {
    let scratch = Scratch::new();
    let folder = scratch.path("");
    scratch.write("1.obj", saddle(LOW, 3.0));
    scratch.write("2.obj", saddle("f 1 2 3", -1.0));
    let (out, _) = ccd(&["sweep", &folder], 0);
    assert!(
        out.contains("no step was swept") && !out.contains("nothing was found"),
        "{out}"
    );
    let report = sweep_json(&[&folder], 0);
    assert_eq!(report["swept_steps"], 0);
    assert_holds(&report["notes"], "no step was swept");

    scratch.write("3.obj", saddle("f 1 2 3", -2.0));
    assert!(!ccd(&["sweep", &folder], 0).0.contains("no step was swept"));
}
