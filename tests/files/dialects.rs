//! OBJ, PLY and CSV files as other programs write them.

use ccd::io::{read_mesh, read_queries, read_triangulated};

use crate::query_files::{FALL, cases, fractions};
use crate::support::{Scratch, assert_holds, mesh_from, sample, triangulated_from};

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

/// An ASCII PLY file of six vertices in two rows, with more declarations and their rows.
fn ply(declarations: &str, rows: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n\
         property float z\n{declarations}\nend_header\n\
         0 0 0\n0 1 0\n1 0 0\n1 1 0\n2 0 0\n2 1 0\n{rows}\n"
    )
}

#[test]
fn the_samples_have_their_vertices_triangles_and_edges() {
    for (name, expected, is_plain) in [
        ("shift_jis_start.obj", [4, 1, 0], true),
        ("extra_statement.obj", [4, 4, 0], true),
        ("format.off", [4, 4, 0], true),
        ("strips.ply", [6, 4, 0], true),
        ("header_text.ply", [3, 1, 0], true),
        ("property_name.ply", [3, 1, 0], true),
        ("property_int64.ply", [3, 1, 0], true),
        ("binary_cr_header.ply", [3, 1, 0], true),
        ("edge_v0_v1.ply", [7, 3, 1], true),
        ("concave.obj", [6, 4, 0], false),
        ("keyhole.obj", [8, 8, 0], false),
        ("repeated_index.obj", [4, 4, 1], false),
    ] {
        let mesh = read_triangulated(sample(name)).unwrap();
        let counts = [
            mesh.positions().len(),
            mesh.triangles().len(),
            mesh.edges().len(),
        ];
        assert_eq!(counts, expected, "{name}");
        assert_eq!(
            read_mesh(sample(name)).ok() == Some(mesh),
            is_plain,
            "{name}"
        );
    }
    let mesh = read_mesh(sample("binary_cr_header.ply")).unwrap();
    assert_eq!(mesh.positions()[0][0], f64::from(0.01_f32));
}

#[test]
fn no_name_or_comment_swallows_the_next_line() {
    for line in [
        &b"g \x95\\"[..],
        b"o C:\\models\\",
        b"usemtl \x83\\ ",
        b"mtllib ..\\",
        b"# \x94\\",
        b"v 5 5 5 # \\",
        b"vt 0 0 \\",
        b"t crease \\\n 2/1/0 0 1 2.5",
        b"g left \\\n arm2 3",
        b"vw 0 1 0.5",
        b"newmtl red\nKd 1 0 0\nmap_Kd 1.png",
        b"smoothing on",
        b"stitch 1 2 3 0.5 \\\n 4",
    ] {
        let bytes = [SQUARE.as_bytes(), line, b"\nf 1 2 3\n", line].concat();
        let mesh = mesh_from("a.obj", bytes).unwrap();
        assert_eq!(mesh.triangles(), [[0, 1, 2]], "{}", line.escape_ascii());
    }
}

#[test]
fn a_statement_that_may_hold_geometry_is_refused() {
    for line in [
        "F 1 2 3",
        "f1 2 3",
        "ff 1 2 3",
        "V 1 2 3",
        "v-1.5 2 3",
        "\u{feff}v 1 2 3",
        "x 1/1 2/2 3/3",
        "quad -1 -2 -3 -4",
        "1 2 3",
        "call more.obj",
        "o a\\\ncurv 0 1 1 2",
    ] {
        let error = triangulated_from("a.obj", format!("{SQUARE}{line}\n")).unwrap_err();
        assert_holds(error, "is not a supported OBJ statement");
    }
    let error = triangulated_from("a.obj", "Not Found\n").unwrap_err();
    assert_holds(error, "a.obj:1: \"Not\" is not a supported");
}

#[test]
fn an_obj_face_of_two_vertices_is_an_edge_unless_the_file_stops_there() {
    let read = |end: &str| triangulated_from("a.obj", format!("{SQUARE}f 1 2{end}"));
    assert_eq!(read("\n").unwrap().edges(), [[0, 1]]);
    assert_holds(read("").unwrap_err(), "a.obj:5: the file is truncated");
}

#[test]
fn a_ply_property_may_have_any_name_and_a_header_any_text() {
    let names = ["a.b", "ns:c", "f[0]", "3d", "höhe", "two words", "a.b"];
    let mut header = b"PLY\nMade by \xe9\nformat ascii 1.0\nformat of 1994\n".to_vec();
    header.extend(b"element vertex 1\nproperty int \x95\\\nproperty int \x94\\\nelementary\n");
    for name in names.iter().chain(&["z", "y", "x"]) {
        header.extend(format!("property uint64 {name}\n").bytes());
    }
    header.extend(b"element my.things 0\nend_header\n0 0 0 0 0 0 0 0 0 3 2 4294967296\n");
    let mesh = mesh_from("a.ply", header).unwrap();
    assert_eq!(mesh.positions(), [[4294967296.0, 2.0, 3.0]]);
}

#[test]
fn wide_integers_and_half_floats_are_exact_or_refused() {
    let read = |x: i64| {
        let header = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty int64 x\n\
                      property uint64 y\nproperty float16 z\nproperty int64 id\nend_header\n";
        let [x, y, id] = [x, i64::MIN, i64::MAX].map(i64::to_be_bytes);
        mesh_from(
            "a.ply",
            [header.as_bytes(), &x, &y, &[0xc1, 0], &id].concat(),
        )
    };
    assert_eq!(
        read(-7).unwrap().positions(),
        [[-7.0, 2_f64.powi(63), -2.5]]
    );
    assert_holds(read(i64::MAX).unwrap_err(), "too large to be read exactly");
}

#[test]
fn strips_alternate_restart_and_leave_nothing_of_their_joins() {
    for (scalar, strip) in [
        ("int", "8 0 1 2 3 -1 2 3 4"),
        ("ushort", "8 0 1 2 3 65535 2 3 4"),
        ("uint", "10 0 1 2 3 4294967295 4294967295 2 3 4 4294967295"),
        ("int", "9 0 1 2 3 3 2 2 3 4"),
    ] {
        let strips = format!("element tristrips 1\nproperty list int {scalar} vertex_indices");
        let mesh = mesh_from("a.ply", ply(&strips, strip)).unwrap();
        assert_eq!(
            mesh.triangles(),
            [[0, 1, 2], [2, 1, 3], [2, 3, 4]],
            "{strip}"
        );
        assert_eq!((mesh.edges().len(), mesh.repeating_faces()), (0, 0));
    }
    let strips =
        "element tristrips 1\nproperty list int int vertex_indices\nproperty list int float uv";
    let read = |row| triangulated_from("a.ply", ply(strips, row));
    assert_eq!(read("3 0 1 2 1 0.5").unwrap().triangles(), [[0, 1, 2]]);
    assert_holds(read("3 0 1 -2 0").unwrap_err(), "vertex -2 is out of range");
}

#[test]
fn ply_edges_come_under_several_names_and_as_short_faces() {
    for [first, second] in [["v0", "v1"], ["v1", "v2"], ["vertex0", "vertex1"]] {
        let edge = format!("element edge 1\nproperty int {first}\nproperty int {second}");
        assert_eq!(
            mesh_from("a.ply", ply(&edge, "4 5")).unwrap().edges(),
            [[4, 5]]
        );
    }
    let faces = "element face 2\nproperty list uchar int vertex_indices";
    let mesh = triangulated_from("a.ply", ply(faces, "2 4 5\n1 0")).unwrap();
    assert_eq!(mesh.edges(), [[4, 5]]);
    assert_eq!(
        mesh.used_vertices(),
        [true, false, false, false, true, true]
    );
}

#[test]
fn a_quote_that_is_not_closed_in_its_row_is_named() {
    let error = read_queries(sample("open_quote.csv")).unwrap_err();
    assert_holds(error, "open_quote.csv:2: this row opens a quote");

    let scratch = Scratch::new();
    let read = |notes: [&str; 3], end: &str| {
        let header = cases(&[]).trim().to_owned() + ",note";
        let rows = notes.map(|note| format!("\na,vf,0,1,0.25,{FALL},{note}"));
        read_queries(scratch.write("a.csv", header + &rows.concat() + end))
    };
    for end in ["", "\n", "\r\n\r\n"] {
        for (notes, line) in [
            (["a", "b", "\"c"], 4),
            (["a", "b", "\"c\"\""], 4),
            (["a", "\"b", "\"c"], 3),
            (["\"a", "b", "c\""], 2),
        ] {
            assert_eq!(
                read(notes, end).unwrap_err().line(),
                Some(line),
                "{notes:?}"
            );
        }
        let notes = [
            "5\" wide",
            "\"two\nlines, a, b, c, d, e, f\"",
            "\"\"\"c\"\"\"",
        ];
        assert_eq!(read(notes, end).unwrap().len(), 3);
    }
}

#[test]
fn a_title_does_not_choose_the_separator() {
    assert_eq!(
        read_queries(sample("title_with_commas.csv")).unwrap().len(),
        1
    );
    let scratch = Scratch::new();
    for table in [cases(&[&format!("a,vf,0,1,0.25,{FALL}")]), fractions(",1")] {
        for in_title in [",", ";", "\t", "|"] {
            for in_table in [",", ";", "\t", "|"] {
                let title = ["Cloth"; 40].join(in_title);
                let text = format!("{title}\n{title}\n{}", table.replace(',', in_table));
                let queries = read_queries(scratch.write("vf.csv", text)).unwrap();
                assert_eq!(queries[0].end[0], [1.0, 1.0, -3.0]);
            }
        }
    }
}
