//! The program on many frames.

use std::fs;

use serde_json::{Value, json};

use crate::cleaning::check_json;
use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds, drop_facets, obj, text_stl};

/// The falling triangle of [`drop_facets`] over a floor that is one quad.
pub fn drop_obj(z: f64) -> String {
    let [first, second, falling] = drop_facets(z);
    obj(
        &[&first[..], &second[2..], &falling].concat(),
        "f 1 2 3 4\nf 5 6 7",
    )
}

/// Frames 8 to 11, which collide halfway from 9 to 10.
fn write_frames(scratch: &Scratch) -> [String; 4] {
    [(8, 2.0), (9, 0.5), (10, -0.5), (11, -1.0)]
        .map(|(number, z)| scratch.write(&format!("frame_{number}.obj"), drop_obj(z)))
}

fn column(list: &Value, key: &str) -> Value {
    let entries = list.as_array().unwrap().iter();
    entries.map(|entry| entry[key].clone()).collect()
}

#[test]
fn a_folder_or_a_shells_list_is_played_in_natural_order() {
    let scratch = Scratch::new();
    let [a, b, c, d] = write_frames(&scratch);
    for stray in [
        "frame_8.mtl",
        "._frame_8.obj",
        "notes.txt",
        "old.obj/frame_1.obj",
    ] {
        scratch.write(stray, "\0");
    }
    for arguments in [&[&*scratch.path("")][..], &[&c, &d, &a, &b]] {
        let report = sweep_json(arguments, 1);
        assert_eq!(column(&report["steps"], "start"), json!([a, b, c]));
        assert_eq!(column(&report["steps"], "first"), json!([null, 0.5, null]));
        assert_eq!(
            (&report["first_bad_frame"], &report["bad_steps"]),
            (&json!(c), &json!(1))
        );

        let report = check_json(arguments, 1);
        assert_eq!(column(&report["frames"], "file"), json!([a, b, c, d]));
        assert_eq!(
            column(&report["frames"], "intersections"),
            json!([0, 0, 1, 1])
        );
        assert_eq!(
            (&report["first_bad_frame"], &report["bad_frames"]),
            (&json!(c), &json!(2))
        );
    }
}

#[test]
fn two_files_and_names_with_no_numbers_keep_their_order() {
    let scratch = Scratch::new();
    let [a, _, c, _] = write_frames(&scratch);
    assert_eq!(sweep_json(&[&a, &c], 1)["first"], 0.7999999999999999);
    assert_eq!(sweep_json(&[&c, &a], 1)["first"], 0.19999999999999998);
    let [start, middle, end] =
        ["start", "middle", "end"].map(|name| scratch.write(&format!("{name}.obj"), drop_obj(1.0)));
    let report = sweep_json(&[&start, &middle, &end], 0);
    assert_eq!(column(&report["steps"], "end"), json!([middle, end]));
    assert_eq!(report.get("first_bad_frame"), Some(&Value::Null));
}

#[test]
fn the_text_has_a_line_for_each_step_and_names_the_first_bad_frame() {
    let scratch = Scratch::new();
    let [a, b, c, _] = write_frames(&scratch);
    let impacts = scratch.path("impacts.csv");
    let (out, err) = ccd(&["sweep", &scratch.path(""), "--impacts", &impacts], 1);
    let lines = Vec::from_iter(out.lines());
    assert_eq!((lines.len(), &*err), (5, ""));
    assert_holds(lines[0], &format!("{a} -> {b}: the step is clear"));
    assert_holds(
        lines[1],
        "first impact: t = 0.5, vertex 4 and face (0, 1, 2)",
    );
    assert_eq!(lines[3], "steps: 3, bad: 1, not swept: 0");
    assert_holds(
        lines[4],
        &format!("first bad frame: {c}, on the way from {b}"),
    );
    let rows = format!("kind,v0,v1,v2,v3,toi,start,end\nvf,4,0,1,2,0.5,{b},{c}\n");
    assert_eq!(fs::read_to_string(impacts).unwrap(), rows);

    let (out, _) = ccd(&["check", &scratch.path("")], 1);
    assert_eq!(out.lines().count(), 6);
    assert_holds(
        out,
        &format!("first bad frame: {c}, where triangle 0 [0, 1, 2] meets"),
    );
}

#[test]
fn frames_beside_a_change_of_topology_are_checked_alone() {
    let scratch = Scratch::new();
    let folder = scratch.path("");
    scratch.write("1.obj", drop_obj(2.0));
    scratch.write("2.obj", drop_obj(1.0) + "v 0 0 9\n");
    assert_holds(
        ccd(&["sweep", &folder], 0).0,
        "not swept, as the topology changes: they have 7 and 8",
    );

    let bad = scratch.write("3.obj", drop_obj(-1.0));
    scratch.write("4.obj", drop_obj(1.0));
    let report = sweep_json(&[&folder], 1);
    assert_eq!(
        column(&report["steps"], "intersections"),
        json!([[0, 0], [0, 1], null])
    );
    assert_eq!(column(&report["steps"], "first"), json!([null, null, 0.5]));
    assert_eq!(
        (&report["first_bad_frame"], &report["topology_changes"]),
        (&json!(bad), &json!(2))
    );
    assert_eq!(
        ccd(&["check", &folder], 1)
            .0
            .matches("the topology changes")
            .count(),
        2
    );
}

#[test]
fn stl_frames_are_swept_with_no_finding_at_their_seams() {
    let scratch = Scratch::new();
    let [a, b, c] = [(1, 2.0), (2, 1.0), (3, -1.0)]
        .map(|(number, z)| scratch.write(&format!("{number}.stl"), text_stl(&drop_facets(z))));
    assert_eq!(
        column(&sweep_json(&[&a, &b, &c], 1)["steps"], "first"),
        json!([null, 0.5])
    );
    let indexed = scratch.write("a.obj", drop_obj(1.0));
    assert_holds(ccd(&["sweep", &a, &indexed], 2).1, "only one is STL");
}

#[test]
fn quads_may_start_at_other_corners() {
    let scratch = Scratch::new();
    let (start, end) = (
        "examples/data/start.obj",
        fs::read_to_string("examples/data/end.obj").unwrap(),
    );
    let one_turned = end.replace("f 1 2 5 4", "f 2 5 4 1");
    let two_turned = one_turned.replace("f 5 6 9 8", "f 6 9 8 5");
    let pair = json!({ "kind": "vf", "vertices": [9, 4, 5, 8] });
    for text in [
        one_turned,
        two_turned,
        end.replace("f 5 6 9 8", "f 8 9 6 5"),
    ] {
        assert_eq!(
            sweep_json(&[start, &scratch.write("end.obj", text)], 1)["first_pair"],
            pair
        );
    }
}

#[test]
fn a_bad_frame_ends_the_run_and_leaves_valid_json() {
    let scratch = Scratch::new();
    let [_, _, c, d] = write_frames(&scratch);
    fs::write(&d, "v 1 2\n").unwrap();
    let report = sweep_json(&[&scratch.path(""), "--weld"], 2);
    assert_eq!(column(&report["steps"], "first"), json!([null, 0.5]));
    assert_eq!(report["first_bad_frame"], c);
    assert_holds(&report["error"], "frame_11.obj:1: a vertex needs 3");
}

#[test]
fn a_folder_that_is_no_animation_is_refused() {
    let scratch = Scratch::new();
    let folder = scratch.path("");
    for (file, cause) in [
        ("a.txt", "the folder holds no .ply"),
        ("1.obj", "is the only frame"),
        ("1.ply", "seem to be the same frame"),
    ] {
        scratch.write(file, drop_obj(1.0));
        assert_holds(ccd(&["sweep", &folder], 2).1, cause);
    }
}
