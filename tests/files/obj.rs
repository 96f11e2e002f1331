use ccd::io::read_mesh;

use crate::support::{assert_holds, mesh_from, utf16_with_bom};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0.1\nv 0 1 0\n";

#[test]
fn vertices_keep_their_order_even_when_unused_or_equal() {
    let mesh = mesh_from(
        "a.obj",
        "v 9 9 9\nv 1 0 0\nv 1 0 0\nv 0 .1 -2e-3\nf 4 3 2\n",
    )
    .unwrap();
    let expected = [
        [9.0; 3],
        [1.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 0.1, -2e-3],
    ];
    assert_eq!(mesh.positions(), expected);
    assert_eq!(mesh.triangles(), [[3, 2, 1]]);
}

#[test]
fn every_spelling_of_a_polygon_gives_the_same_fan() {
    for face in [
        "f 1 2 3 4",
        "vt 0 0\nvn 0 0 1\nf 1/1 2//1 3/1/1 4/1/1",
        "f -4 -3 -2 -1",
        "\tf  1 2 \\\n 3 4 # a quad",
        "mtllib a.mtl\ng left side\nusemtl red\ns off\nf 1 2 3 4",
    ] {
        let mesh = mesh_from("a.obj", format!("{SQUARE}{face}")).unwrap();
        assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3]], "{face}");
    }
}

#[test]
fn negative_indices_count_back_from_their_own_line() {
    let mesh = mesh_from("a.obj", format!("{SQUARE}f -1 -2 -3\n{SQUARE}f -1 -2 -3")).unwrap();
    assert_eq!(mesh.triangles(), [[3, 2, 1], [7, 6, 5]]);
}

#[test]
fn a_face_may_come_before_its_vertices() {
    let mesh = mesh_from("a.obj", format!("f 1 2 4\n{SQUARE}")).unwrap();
    assert_eq!(mesh.triangles(), [[0, 1, 3]]);
}

#[test]
fn a_line_becomes_a_chain_of_edges() {
    let mesh = mesh_from("a.obj", format!("{SQUARE}l 1 2/7 -2 1\np 4")).unwrap();
    assert_eq!(mesh.edges(), [[0, 1], [1, 2], [2, 0]]);
}

#[test]
fn weights_and_colours_do_not_move_a_vertex() {
    let mesh = mesh_from("a.obj", "v 1 2 3 0.5\nv 1 2 3 0.1 0.2 0.3\n").unwrap();
    assert_eq!(mesh.positions(), [[1.0, 2.0, 3.0]; 2]);
}

#[test]
fn line_endings_and_encodings_do_not_matter() {
    let text = format!("{SQUARE}f 1 2 3 4\n");
    let expected = mesh_from("a.obj", &text).unwrap();
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        [b"# caf\xe9\n", text.as_bytes()].concat(),
        utf16_with_bom(&text),
    ] {
        assert_eq!(mesh_from("A.OBJ", bytes).unwrap(), expected);
    }
}

#[test]
fn a_file_of_comments_is_an_empty_mesh() {
    let mesh = mesh_from("a.obj", "# nothing yet\n").unwrap();
    assert!(mesh.positions().is_empty());
}

#[test]
fn a_bad_statement_is_named_with_its_line() {
    for (statement, cause) in [
        ("v 1 2", "needs 3 coordinates, but this has 2"),
        ("v 1 2 x", "\"x\" is not a number"),
        ("v 1,5 2 3", "write a decimal point"),
        ("v 1 nan 3", "\"nan\" is not a finite f64"),
        ("v 1 1e999 3", "\"1e999\" is not a finite f64"),
        ("v 1 2 3 v 4 5 6", "\"v\" after a vertex"),
        ("f 1 2", "needs 3 vertices, but this has 2"),
        ("f 1 2 5", "vertex 5 is out of range: there are 4"),
        ("f 1 2 -5", "vertex -5 is out of range"),
        ("f 1 2 4294967299", "vertex 4294967299 is out of range"),
        ("f 0 1 2", "counts from 1"),
        ("f 1 2 1.5", "\"1.5\" is not a vertex index"),
        ("f 1 2 3 2", "repeats vertex 2"),
        ("f 1 2 3 \\", "truncated"),
        ("l 1", "needs 2 vertices"),
        ("l 1 2 2", "repeats vertex 2"),
        ("p 7", "vertex 7 is out of range"),
        ("surf 0 1 0 1 1 2 3 4", "\"surf\" is not a supported"),
    ] {
        let error = mesh_from("a.obj", format!("{SQUARE}{statement}\n")).unwrap_err();
        assert_holds(&error, "a.obj:5: ");
        assert_holds(&error, cause);
        assert_eq!(error.line(), Some(5));
    }
}

#[test]
fn a_file_that_is_no_mesh_is_named() {
    assert_holds(mesh_from("a.obj", "").unwrap_err(), "the file is empty");
    assert_holds(mesh_from("a.stl", "solid").unwrap_err(), ".ply or .obj");
    let error = read_mesh("missing.obj").unwrap_err();
    assert_eq!(error.path().to_str(), Some("missing.obj"));
}
