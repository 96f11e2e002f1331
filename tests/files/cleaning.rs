//! The program on untidy meshes: `--weld`, `--drop-unused` and the notes.

use std::fs;

use serde_json::{Value, json};

use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds, drop_facets, obj, sample};

#[track_caller]
pub fn check_json(arguments: &[&str], status: i32) -> Value {
    let (out, _) = ccd(&[&["check", "--json"], arguments].concat(), status);
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_samples_have_no_invented_or_hidden_finding() {
    for name in [
        "concave.obj",
        "keyhole.obj",
        "repeated_index.obj",
        "strips.ply",
        "format.off",
    ] {
        assert_eq!(check_json(&[&sample(name)], 0)["intersections"], 0);
        ccd(&["sweep", &sample(name), &sample(name)], 0);
    }
    for (name, time) in [("shift_jis", 0.5), ("winding", 0.25)] {
        let [start, end] = ["start", "end"].map(|frame| sample(&format!("{name}_{frame}.obj")));
        assert_eq!(sweep_json(&[&start, &end], 1)["first"], time);
    }
    let (_, err) = ccd(&["check", &sample("repeated_index.obj")], 0);
    assert_holds(err, "1 face or edge repeats a vertex");
}

#[test]
fn the_flag_that_removes_a_finding_is_named() {
    for (name, count, flag, other) in [
        ("seam.obj", 6, "--weld", "--drop-unused"),
        ("unused_vertex.obj", 7, "--drop-unused", "--weld"),
    ] {
        let path = sample(name);
        assert_eq!(check_json(&[&path], 1)["intersections"], count);
        for command in [&["check", &path][..], &["sweep", &path, &path]] {
            let (_, err) = ccd(command, 1);
            assert!(err.contains(flag) && !err.contains(other), "{err}");
            assert_eq!(ccd(&[command, &[flag]].concat(), 0).1, "");
        }
        let (out, _) = ccd(&["check", &path, flag], 0);
        assert_holds(out, "self-intersections: 0 (vertices: 4, triangles: 4");
    }
}

#[test]
fn no_flag_is_named_for_a_real_collision() {
    let scratch = Scratch::new();
    // The triangles have a corner in one place, but cross elsewhere too.
    let positions = [
        [0., 0., 0.],
        [4., 0., 0.],
        [0., 4., 0.],
        [0., 0., 0.],
        [1., 1., 1.],
        [1., 1., -1.],
        [9., 9., 9.],
    ];
    let path = scratch.write("a.obj", obj(&positions, "f 1 2 3\nf 4 5 6"));
    assert_eq!(check_json(&[&path], 1)["notes"], json!([]));
}

/// Two unused vertices, a triangle that welding collapses, and then three with no shared vertex.
pub fn untidy_drop(z: f64) -> String {
    let facets = drop_facets(z);
    let positions = [&[[4., 1., 0.], [0., 0., 0.]], facets.as_flattened()].concat();
    obj(&positions, "f 3 6 4\nf 3 4 5\nf 6 7 8\nf 9 10 11")
}

#[test]
fn results_keep_the_numbering_of_the_file() {
    let scratch = Scratch::new();
    let [start, end] = [1.0, -1.0].map(|z| scratch.write(&format!("{z}.obj"), untidy_drop(z)));
    let impacts = scratch.path("impacts.csv");
    let arguments = [
        &start,
        &end,
        "--weld",
        "--drop-unused",
        "--impacts",
        &impacts,
    ];
    let pair = json!({ "kind": "vf", "vertices": [8, 2, 3, 4] });
    assert_eq!(sweep_json(&arguments, 1)["first_pair"], pair);
    let rows = fs::read_to_string(&impacts).unwrap();
    assert_eq!(rows, "kind,v0,v1,v2,v3,toi\nvf,8,2,3,4,0.5\n");
    let (out, _) = ccd(&[&["sweep"], &arguments[..4]].concat(), 1);
    assert_holds(out, "t = 0.5, vertex 8 and face (2, 3, 4)");

    let found = check_json(&arguments[1..4], 1);
    let pair = json!([
        { "kind": "triangle", "index": 1, "vertices": [2, 3, 4] },
        { "kind": "triangle", "index": 3, "vertices": [8, 9, 10] },
    ]);
    assert_eq!(
        (&found["first_pair"], &found["pairs"]),
        (&pair, &json!([pair]))
    );
    assert_eq!(
        [
            &found["vertices"],
            &found["triangles"],
            &found["repeating_faces"]
        ],
        [7, 3, 1]
    );
}

#[test]
fn a_point_that_the_file_lists_is_not_unused() {
    let scratch = Scratch::new();
    let positions = [
        [0., 0., 0.],
        [4., 0., 0.],
        [0., 4., 0.],
        [1., 1., 0.],
        [2., 1., 0.],
    ];
    for point in ["p 5", "f 5 5 5"] {
        let path = scratch.write("a.obj", obj(&positions, &format!("f 1 2 3\n{point}")));
        let (out, _) = ccd(&["check", &path, "--drop-unused"], 1);
        assert_holds(out, "meets vertex 4\nself-intersections: 1 ");
    }
}

#[test]
fn unknown_statements_are_skipped_with_one_note() {
    let scratch = Scratch::new();
    let text = "v 0 0 0\nny 0 0 0\nv 1 0 0\nny 0 0 0\nv 0 1 0\nuv2 0 1\nf 1 2 3\nseam 1 2\n";
    let [first, _] = ["1.obj", "2.obj"].map(|name| scratch.write(name, text));
    let note = format!("note: {first}: skipped unknown statements: ny, uv2, seam\n");
    for command in ["check", "sweep"] {
        assert_eq!(ccd(&[command, &scratch.path("")], 0).1, note);
    }
    assert_eq!(check_json(&[&first], 0)["vertices"], 3);
}

#[test]
fn a_file_with_no_vertex_says_so() {
    let scratch = Scratch::new();
    let empty = scratch.write("empty.obj", "# nothing yet\n");
    for command in [&["check", &empty][..], &["sweep", &empty, &empty]] {
        assert_eq!(
            ccd(command, 0).1,
            format!("note: {empty}: the file has no vertex\n")
        );
    }
}
