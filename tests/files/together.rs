//! `--together`: several files as the parts of one scene.

use std::fs;

use ccd::io::read_mesh;
use serde_json::json;

use crate::cleaning::check_json;
use crate::program::{ccd, sweep_json};
use crate::support::{Scratch, assert_holds, drop_facets, obj};

/// The floor of [`drop_facets`], as one quad.
pub fn floor_obj() -> String {
    let [first, second, _] = drop_facets(0.0);
    obj(&[&first[..], &second[2..]].concat(), "f 1 2 3 4")
}

/// The falling triangle of [`drop_facets`], after a vertex that nothing uses.
pub fn dart_obj(z: f64) -> String {
    obj(&[&[[9.0; 3]], &drop_facets(z)[2][..]].concat(), "f 2 3 4")
}

#[test]
fn an_intersection_names_its_files_and_has_their_numbering() {
    let scratch = Scratch::new();
    let floor = scratch.write("floor.obj", floor_obj());
    let empty = scratch.write("empty.obj", "# nothing\n");
    let dart = scratch.write("dart.obj", dart_obj(-1.0));
    let picture = scratch.path("place.ply");
    let arguments = [
        "--together",
        &floor,
        &empty,
        &dart,
        "--drop-unused",
        "--ply",
        &picture,
    ];
    let report = check_json(&arguments, 1);
    let pair = json!([
        { "kind": "triangle", "index": 0, "vertices": [0, 1, 2], "file": floor },
        { "kind": "triangle", "index": 0, "vertices": [1, 2, 3], "file": dart },
    ]);
    assert_eq!(report["pairs"], json!([pair]));
    assert_eq!(
        report["by_files"],
        json!([{ "files": [floor, dart], "intersections": 1 }])
    );
    assert_eq!(report["regions"][0]["files"], json!([floor, dart]));
    assert_holds(
        ccd(&[&["check"], &arguments[..]].concat(), 1).0,
        &format!("triangle 0 [0, 1, 2] of {floor} meets triangle 0 [1, 2, 3] of {dart}\n"),
    );
    assert_eq!(read_mesh(&picture).unwrap().triangles()[2], [5, 6, 7]);
    assert_eq!(
        crate::pictures::colours(&picture),
        ["RRR..RRR", "R.R"].concat()
    );
}

#[test]
fn together_is_suggested_when_files_differ_in_topology() {
    let scratch = Scratch::new();
    let floor = scratch.write("floor.obj", floor_obj());
    let dart = scratch.write("dart.obj", dart_obj(-1.0));
    assert_holds(ccd(&["check", &floor, &dart], 0).1, "add --together");
    assert_holds(ccd(&["sweep", &floor, &dart], 2).1, "add --together");
    assert_eq!(ccd(&["check", &floor, &floor], 0).1, "");
    assert_eq!(ccd(&["check", &scratch.path("")], 0).1, "");
}

#[test]
fn parts_are_never_welded_to_each_other() {
    let scratch = Scratch::new();
    let [a, b, _] = drop_facets(0.0);
    let [a, b] =
        [("a.obj", a), ("b.obj", b)].map(|(name, f)| scratch.write(name, obj(&f, "f 1 2 3")));
    for flags in [&[][..], &["--weld"]] {
        let report = check_json(&[&["--together", &a, &b], flags].concat(), 1);
        assert_eq!(
            (&report["intersections"], &report["notes"]),
            (&json!(1), &json!([]))
        );
    }
}

#[test]
fn folders_are_played_side_by_side_and_a_file_among_them_stands_still() {
    let scratch = Scratch::new();
    let floor = scratch.write("floor.obj", floor_obj());
    let [_, start, end] = [(8, 2.0), (9, 1.0), (10, -1.0)]
        .map(|(n, z)| scratch.write(&format!("dart/{n}.obj"), dart_obj(z)));
    let (darts, impacts) = (scratch.path("dart"), scratch.path("impacts.csv"));
    let report = sweep_json(&["--together", &floor, &darts, "--impacts", &impacts], 1);
    let pair = json!({ "kind": "vf", "vertices": [1, 0, 1, 2], "files": [start, floor] });
    assert_eq!(report["steps"][0]["first"], json!(null));
    assert_eq!(report["steps"][1]["first_pair"], pair);
    assert_eq!(
        fs::read_to_string(impacts).unwrap(),
        format!(
            "kind,v0,v1,v2,v3,toi,first_file,second_file,start,end\n\
             vf,1,0,1,2,0.5,{start},{floor},{floor} + {start},{floor} + {end}\n"
        )
    );
    let report = check_json(&["--together", &floor, &darts], 1);
    assert_eq!(report["first_bad_frame"], format!("{floor} + {end}"));

    scratch.write("floors/1.obj", floor_obj());
    let (_, err) = ccd(&["check", "--together", &scratch.path("floors"), &darts], 2);
    assert_holds(err, "have 1 and 3 frames");
}

#[test]
fn plain_files_are_swept_together_from_their_starts_to_their_ends() {
    let scratch = Scratch::new();
    let floor = scratch.write("floor.obj", floor_obj());
    let [start, end] = [1.0, -1.0].map(|z| scratch.write(&format!("{z}.obj"), dart_obj(z)));
    let sweep = |more: &[&str], status| {
        ccd(
            &[&["sweep", "--together", &floor, &start], more].concat(),
            status,
        )
    };
    assert_holds(
        sweep(&["--to", &floor, &end], 1).0,
        &format!("t = 0.5, vertex 1 of {start} and face (0, 1, 2) of {floor}"),
    );
    for (more, cause) in [
        (&[&*floor, &end][..], "--to body_1.obj"),
        (&["--to", &end], "2 files before --to and 1 after"),
        (
            &["--to", &floor, &scratch.path("")],
            "--to is for plain files",
        ),
        (
            &["--to", &end, &floor],
            &format!("differ in topology: in {end}, "),
        ),
    ] {
        assert_holds(sweep(more, 2).1, cause);
    }
}
