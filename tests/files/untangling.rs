//! `ccd untangle`.

use std::fs;
use std::path::Path;

use ccd::io::read_triangulated;
use serde_json::{Value, json};

use crate::cleaning::check_json;
use crate::pictures::colours;
use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds, obj, sample, text_stl};
use crate::together::{dart_obj, floor_obj};

const SIDE: usize = 7;

#[track_caller]
fn untangle_json(arguments: &[&str], status: i32) -> Value {
    let (out, _) = ccd(&[&["untangle", "--json"], arguments].concat(), status);
    serde_json::from_str(&out).unwrap()
}

/// A sheet of quads at height 0.3 over the floor, whose middle vertex is at the height `z`.
fn cloth_obj(z: f64) -> String {
    let point = |v: usize| {
        let height = if v == SIDE * SIDE / 2 { z } else { 0.3 };
        [(v % SIDE) as f64 + 1.1, (v / SIDE) as f64 + 0.7, height]
    };
    let firsts = (1..SIDE * (SIDE - 1)).filter(|v| v % SIDE != 0);
    let quad = |v| format!("f {v}/1 {}/1 {}/1 {}/1\n", v + 1, v + SIDE + 1, v + SIDE);
    let statements = "vt 0 0\nusemtl silk\n".to_owned() + &String::from_iter(firsts.map(quad));
    obj(&Vec::from_iter((0..SIDE * SIDE).map(point)), &statements)
}

fn positions(path: &str) -> Vec<[f64; 3]> {
    read_triangulated(path).unwrap().positions().to_vec()
}

/// A floor, a cloth that goes through it, and the folder for their outputs.
fn outfit(scratch: &Scratch) -> [String; 3] {
    let floor = scratch.write("floor.obj", floor_obj());
    [
        floor,
        scratch.write("cloth.obj", cloth_obj(-0.1)),
        scratch.path("out"),
    ]
}

#[test]
fn the_output_is_clear_and_differs_only_in_the_positions_that_are_reported() {
    let scratch = Scratch::new();
    let [floor, cloth, out] = outfit(&scratch);
    let report = untangle_json(
        &[
            &floor, &cloth, "--out", &out, "--fix", &floor, "--gap", "0.05",
        ],
        0,
    );
    let [new_floor, new_cloth] = ["out/floor.obj", "out/cloth.obj"].map(|name| scratch.path(name));
    let before = check_json(&["--together", &floor, &cloth], 1);
    assert_eq!(report["intersections_before"], before["intersections"]);
    assert_eq!(report["clear"], true);
    check_json(&["--together", &new_floor, &new_cloth], 0);
    assert!(positions(&new_cloth).iter().all(|point| point[2] > 0.05));
    assert_eq!(fs::read_to_string(new_floor).unwrap(), floor_obj());

    let [old, new] = [&cloth, &new_cloth].map(|path| fs::read_to_string(path).unwrap());
    let changed = Vec::from_iter(old.lines().zip(new.lines()).filter(|(a, b)| a != b));
    assert!(changed.iter().all(|(line, _)| line.starts_with("v ")));
    assert_eq!(report["layers"][1]["moved_vertices"], changed.len());
    assert_eq!(report["layers"][1]["output"], new_cloth);
    assert!(report["layers"][1]["largest_distance"].as_f64().unwrap() > 0.15);
}

#[test]
fn a_file_of_f32_is_certified_as_it_is_stored() {
    let scratch = Scratch::new();
    let [floor, cloth, out] = outfit(&scratch);
    let mesh = read_triangulated(cloth).unwrap();
    let facets = mesh
        .triangles()
        .iter()
        .map(|t| t.map(|v| mesh.positions()[v as usize]));
    let facets = Vec::from_iter(facets);
    let single = crate::off_and_stl::binary_stl("cloth", &facets);
    for (name, bytes) in [
        ("single.stl", single),
        ("double.stl", text_stl(&facets).into()),
    ] {
        let cloth = scratch.write(name, bytes);
        let arguments = ["untangle", &floor, &cloth, "--out", &out, "--overwrite"];
        assert_holds(ccd(&arguments, 0).0, "the result is clear");
        let outputs = ["floor.obj", name].map(|name| format!("{out}/{name}"));
        check_json(&["--together", &outputs[0], &outputs[1]], 0);
    }
}

#[test]
fn a_polygon_that_is_cut_in_another_way_after_moving_is_clear_too() {
    let scratch = Scratch::new();
    // The first result for each of these warped quads is read with the other diagonal, which crosses the triangle.
    for points in [
        "0 4 3, 3.5 0.5 0.5, 2 2 3, 2.5 1.5 3, 2 3 4, 2.5 4.5 4.5, 0 3 2",
        "4.5 0.5 1.5, 4.5 4 1.5, 0 0.5 0.5, 4.5 2 1.5, 4 1.5 2.5, 2.5 1.5 0, 4.5 4 0.5",
        "0 1.5 4.5, 0 3 2, 4.5 3.5 4.5, 2.5 2.5 1, 4 1 3, 1 4 2, 3.5 0 1.5",
    ] {
        let text = format!("v {}\nf 1 2 3 4\nf 5 6 7\n", points.replace(", ", "\nv "));
        let input = scratch.write("a.obj", text);
        untangle_json(&[&input, "--out", &scratch.path("out"), "--overwrite"], 0);
        check_json(&[&scratch.path("out/a.obj")], 0);
    }
}

#[test]
fn welded_seams_stay_closed_and_a_note_names_the_flag() {
    let scratch = Scratch::new();
    let [floor, _, out] = outfit(&scratch);
    // One quad gets a copy of the middle vertex.
    let text = cloth_obj(-0.1).replace("f 25/1", "f 50/1") + "v 4.1 3.7 -0.1\n";
    let cloth = scratch.write("cloth.obj", text);
    let arguments = [
        &floor,
        &cloth,
        "--fix",
        &floor,
        "--out",
        &out,
        "--overwrite",
    ];
    let report = untangle_json(&[&arguments[..], &["--weld"]].concat(), 0);
    let moved = positions(&scratch.path("out/cloth.obj"));
    assert!(moved[24] == moved[49] && moved[24][2] > 0.0);
    assert_eq!(report["notes"], json!([]));

    let notes = &untangle_json(&arguments, 0)["notes"];
    assert_holds(notes, "--weld joins");
    assert_holds(notes, "are moved apart");
    check_json(&[&scratch.path("out/cloth.obj")], 0);
}

#[test]
fn listed_vertices_are_fixed_in_the_files_numbering() {
    let scratch = Scratch::new();
    let [floor, _, out] = outfit(&scratch);
    let dart = scratch.write("dart.obj", dart_obj(-0.1));
    let pins = [
        "--fix-vertices",
        &dart,
        "1",
        "--fix-vertices",
        &dart,
        "0, 2-3",
    ];
    let arguments = [&[&*floor, &dart, "--out", &out, "--drop-unused"][..], &pins].concat();
    let report = untangle_json(&arguments, 0);
    assert_eq!(
        fs::read(scratch.path("out/dart.obj")).unwrap(),
        fs::read(&dart).unwrap()
    );
    assert_ne!(report["layers"][0]["moved_vertices"], 0);
}

#[test]
fn what_is_left_is_written_listed_and_drawn_and_never_called_clear() {
    let scratch = Scratch::new();
    let [floor, _, out] = outfit(&scratch);
    let picture = scratch.path("out/left.ply");
    for (z, kind, painted) in [
        (-1.0, "intersections", "RRR."),
        (0.01, "close pairs", "OOO."),
    ] {
        let dart = scratch.write("dart.obj", dart_obj(z));
        let fixed = [
            "--fix", &floor, "--fix", &dart, "--gap", "0.02", "--ply", &picture,
        ];
        let arguments = [&[&*floor, &dart, "--out", &out, "--overwrite"][..], &fixed].concat();
        let (text, err) = ccd(&[&["untangle"], &arguments[..]].concat(), 1);
        assert_holds(&text, &format!("{kind} left: 1\n  1 pair between {out}"));
        assert!(!text.contains("clear"), "{text}");
        assert_holds(err, "fixed layers");
        assert_eq!(untangle_json(&arguments, 1)["clear"], false);
        assert_eq!(&colours(&picture)[..4], painted);
        assert_eq!(positions(&scratch.path("out/dart.obj")), positions(&dart));
    }
}

#[test]
fn folders_come_out_frame_by_frame_and_jumps_are_listed() {
    let scratch = Scratch::new();
    let [floor, _, out] = outfit(&scratch);
    scratch.write("cloth/9.obj", cloth_obj(0.2));
    scratch.write("cloth/10.obj", cloth_obj(-0.1));
    scratch.write("cloth/11.obj", cloth_obj(-0.1) + "v 0 0 9\n");
    let arguments = [
        &floor,
        &scratch.path("cloth/"),
        "--out",
        &out,
        "--overwrite",
    ];
    let report = untangle_json(&arguments, 0);
    let [new_floor, new_cloth] = ["out/floor.obj", "out/cloth"].map(|name| scratch.path(name));
    let last = format!("{new_floor} + {new_cloth}/11.obj");
    assert_eq!(
        (&report["jumps"], &report["bad_frames"]),
        (&json!([last]), &json!(0))
    );
    assert_eq!(report["frames"][0]["layers"][1]["moved_vertices"], 0);
    assert_eq!(report["layers"][1]["output"], new_cloth);
    assert_eq!(fs::read_to_string(&new_floor).unwrap(), floor_obj());
    assert_eq!(
        sweep_json(&["--together", &new_floor, &new_cloth], 0)["swept_steps"],
        1
    );

    scratch.write("out/cloth/12.obj", cloth_obj(0.2));
    let (text, err) = ccd(&[&["untangle"], &arguments[..]].concat(), 0);
    assert_holds(
        &text,
        &format!("jump to {last}\nframes: 3, bad: 0, jumps: 1\nevery frame is clear"),
    );
    assert_holds(err, "not from this run");

    let cloth = scratch.path("cloth");
    let (text, _) = ccd(
        &[&["untangle", "--fix", &cloth], &arguments[..]].concat(),
        1,
    );
    assert_holds(&text, "10.obj: not finished");
    assert_holds(&text, "frames: 3, bad: 2");
}

#[test]
fn inputs_are_never_replaced_and_earlier_outputs_only_on_request() {
    let scratch = Scratch::new();
    let [floor, cloth, out] = outfit(&scratch);
    let refusal =
        |more: &[&str]| ccd(&[&["untangle", &floor, &cloth, "--out"], more].concat(), 2).1;
    assert_holds(
        refusal(&[&scratch.path(""), "--overwrite"]),
        "as it is the input",
    );

    let earlier = scratch.write("out/cloth.obj", "earlier");
    assert_holds(refusal(&[&out]), "without --overwrite");
    fs::remove_file(&earlier).unwrap();
    fs::hard_link(&floor, &earlier).unwrap();
    assert_holds(refusal(&[&out, "--overwrite"]), "as it is the input");
    #[cfg(unix)]
    {
        fs::remove_file(&earlier).unwrap();
        std::os::unix::fs::symlink(&cloth, &earlier).unwrap();
        assert_holds(refusal(&[&out, "--overwrite"]), "as it is the input");
    }
    assert!(!Path::new(&scratch.path("out/floor.obj")).exists());
    assert_eq!(fs::read_to_string(&cloth).unwrap(), cloth_obj(-0.1));
}

#[test]
fn a_bad_request_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    let [floor, cloth, out] = outfit(&scratch);
    let namesake = scratch.write("one/Floor.obj", floor_obj());
    let [one, two] = ["one", "two"].map(|name| scratch.path(name));
    for name in ["two/1.obj", "two/2.obj"] {
        scratch.write(name, floor_obj());
    }
    let integers = fs::read_to_string(sample("strips.ply"))
        .unwrap()
        .replace("float", "int");
    let integers = scratch.write("integers.ply", integers);
    let output = scratch.path("out/floor.obj");
    for (more, cause) in [
        (&[&*namesake][..], "would both be written to"),
        (&[&one, &two], "have 1 and 2 frames"),
        (&["missing.obj"], "missing.obj: "),
        (&[&integers], "stores coordinates as integers"),
        (&["--gap", "-1"], "gap is -1"),
        (&["--fix", &cloth], "not among the layers"),
        (
            &["--fix-vertices", &floor, "2-4"],
            "vertex 4 of --fix-vertices is out of range",
        ),
        (
            &["--fix-vertices", &floor, "3-1"],
            "\"3-1\" is not a vertex or a range",
        ),
        (&["--ply", &output], "is the output of a layer"),
    ] {
        let (text, err) = ccd(&[&["untangle", "--out", &out, &floor], more].concat(), 2);
        assert_holds(err, cause);
        assert!(text.is_empty() && !Path::new(&output).exists());
    }
}
