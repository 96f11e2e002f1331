//! `--ply`.

use std::fs;

use ccd::io::read_mesh;

use crate::animations::drop_obj;
use crate::cleaning::untidy_drop;
use crate::program::ccd;
use crate::support::{Scratch, assert_holds};

/// A letter for each vertex and then each face: red, orange or grey.
pub fn colours(path: &str) -> String {
    let text = fs::read_to_string(path).unwrap();
    let rows = text.split_once("end_header\n").unwrap().1.lines();
    let names = [
        (" 255 0 0", 'R'),
        (" 255 160 0", 'O'),
        (" 200 200 200", '.'),
    ];
    let letter = |row: &str| names.iter().find(|(end, _)| row.ends_with(end)).unwrap().1;
    rows.map(letter).collect()
}

#[test]
fn a_sweep_is_drawn_at_its_first_impact_in_the_files_numbering() {
    let scratch = Scratch::new();
    let picture = scratch.path("place.ply");
    for (number, z) in [(1, 2.0), (2, 1.0), (3, -1.0), (4, 3.0)] {
        scratch.write(&format!("{number}.obj"), untidy_drop(z));
    }
    // The second run finds the first one's picture among the frames.
    for notes in [0, 2] {
        let (_, err) = ccd(
            &[
                "sweep",
                &scratch.path(""),
                "--weld",
                "--drop-unused",
                "--ply",
                &picture,
            ],
            1,
        );
        assert_eq!(err.matches("place.ply").count(), notes);
        let expected = read_mesh(scratch.write("more/at.obj", untidy_drop(0.0))).unwrap();
        assert_eq!(read_mesh(&picture).unwrap(), expected);
        assert_eq!(colours(&picture), ["..RRR...RRR", ".R.R"].concat());
    }
}

#[test]
fn later_impacts_are_orange_and_a_clear_result_is_grey() {
    let scratch = Scratch::new();
    let picture = scratch.path("place.ply");
    let frame = |z: f64| {
        let text = format!("{}v 1 4 {}\n", drop_obj(z), z + 0.5);
        scratch.write(&format!("{z}.obj"), text)
    };
    let (start, end) = (frame(1.0), frame(-1.0));
    ccd(&["sweep", &start, &end, "--ply", &picture], 1);
    assert_eq!(colours(&picture), ["RRRORRRO", "ROR"].concat());
    ccd(&["check", &end, "--ply", &picture], 1);
    assert_eq!(colours(&picture), ["RRR.RRR.", "R.R"].concat());
    ccd(&["check", &start, "--ply", &picture], 0);
    assert_eq!(colours(&picture), ".".repeat(11));
}

#[test]
fn a_picture_replaces_no_input_foreign_file_or_other_output() {
    let scratch = Scratch::new();
    let mesh = scratch.write("a.obj", drop_obj(1.0));
    let foreign = scratch.write("clean.ply", fs::read("examples/data/clean.ply").unwrap());
    let [picture, link, new] = ["place.ply", "link.ply", "new.ply"].map(|name| scratch.path(name));
    ccd(&["check", &mesh, "--ply", &picture], 0);
    fs::hard_link(&picture, &link).unwrap();
    for [input, output] in [[&mesh, &mesh], [&mesh, &foreign], [&link, &picture]] {
        let before = fs::read(output).unwrap();
        assert_holds(
            ccd(&["check", input, "--ply", output], 2).1,
            "will not overwrite",
        );
        assert_eq!(fs::read(output).unwrap(), before);
    }
    let (_, err) = ccd(
        &["sweep", &mesh, &mesh, "--ply", &new, "--impacts", &new],
        2,
    );
    assert_holds(err, "name the same file");
}
