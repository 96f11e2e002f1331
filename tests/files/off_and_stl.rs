use crate::support::{
    Facet, assert_holds, drop_facets, mesh_from, text_stl, triangulated_from, utf16_with_bom,
};

const OFF: &str = "OFF\n4 1 4\n0 0 0\n1 0 0\n1 1 0.1\n0 1 0\n4 0 1 2 3\n";

pub fn binary_stl(title: &str, facets: &[Facet]) -> Vec<u8> {
    let mut bytes = format!("{title:80}").into_bytes();
    bytes.extend((facets.len() as u32).to_le_bytes());
    for facet in facets {
        let numbers = [f64::NAN; 3].iter().chain(facet.as_flattened());
        bytes.extend(numbers.flat_map(|&x| (x as f32).to_le_bytes()));
        bytes.extend([0x1f, 0x80]);
    }
    bytes
}

#[test]
fn every_spelling_of_off_gives_the_same_mesh() {
    let expected = mesh_from("a.off", OFF).unwrap();
    assert_eq!(expected.positions()[2], [1.0, 1.0, 0.1]);
    assert_eq!(expected.triangles(), [[0, 1, 2], [0, 2, 3]]);
    for text in [
        OFF.replace("OFF\n", "OFF "),
        OFF.replace("OFF\n", "OFF"),
        OFF.replace("OFF\n", ""),
        OFF.replace("4 1 4", "4 1"),
        format!("# Made by hand\n{}", OFF.replace('\n', " # note\r\n\r\n\t")),
        OFF.replace("OFF", "COFF")
            .replace(" 0\n", " 0 255 0 0 255\n"),
        OFF.replace("OFF", "STCNOFF")
            .replace(" 0\n", " 0 0 0 1 1 1 1 1 0.5 0.5\n"),
        OFF.replace("2 3\n", "2 3 0.5 0.5 0.5 1"),
    ] {
        assert_eq!(mesh_from("a.OFF", &text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_fault_in_off_is_named() {
    for (from, to, cause) in [
        ("OFF", "ply", ":1: an OFF file must start with `OFF`"),
        ("OFF", "4OFF", "\"4OFF\" is not supported"),
        ("OFF", "OFF BINARY", "binary OFF is not supported"),
        ("4 1 4", "4", ":2: \"4\" is not the numbers of"),
        ("4 1 4", "4 9999999999999 4", "truncated before face 1 of"),
        ("4 1 4", "4 0 4", ":7: the file holds more data"),
        (
            "1 1 0.1",
            "1 nan 0",
            ":5: vertex 2 of 4: \"nan\" is not a finite",
        ),
        (
            "0 1 2 3",
            "1 2 3 4",
            ":7: face 0 of 1: vertex 4 is out of range",
        ),
        ("0 1 2 3", "0 1 2", "the line is truncated"),
    ] {
        let error = triangulated_from("a.off", OFF.replace(from, to)).unwrap_err();
        assert_holds(error, cause);
    }
}

#[test]
fn every_spelling_of_stl_gives_the_same_welded_mesh() {
    let facets = drop_facets(1.0);
    let text = text_stl(&facets);
    let expected = mesh_from("a.stl", &text).unwrap();
    assert_eq!(expected.triangles(), [[0, 1, 2], [0, 2, 3], [4, 5, 6]]);
    assert_eq!(expected.positions()[4], [4.0, 1.0, 1.0]);
    let solids = [
        text_stl(&facets[..1]),
        text_stl(&[]),
        text_stl(&facets[1..]),
    ];
    for bytes in [
        binary_stl("", &facets),
        binary_stl("solid part\nfacet endsolid", &facets),
        [binary_stl("solid", &facets), vec![0; 100]].concat(),
        [binary_stl("solid", &facets), b"\r\n".into()].concat(),
        solids.concat().into_bytes(),
        solids
            .each_ref()
            .map(|solid| solid.trim())
            .concat()
            .into_bytes(),
        text.to_uppercase().replace('\n', "\r\n  ").into_bytes(),
        text.replace(" part", "").into_bytes(),
        text.replace("part", "vertex 1 2 3").into_bytes(),
        text.replace("0 0 1\n", "-1.#IND nan 0 ").into_bytes(),
        text.replacen("0.0 0.0 0.0", "-0.0 0e0 +0", 1).into_bytes(),
        utf16_with_bom(&text),
    ] {
        let mesh = mesh_from("a.STL", &bytes).unwrap();
        assert_eq!(mesh, expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_collapsed_facet_leaves_an_edge() {
    let [a, b, _] = drop_facets(0.0)[0];
    let mesh = mesh_from("a.stl", text_stl(&[[a, b, a]])).unwrap();
    assert_eq!((mesh.edges(), mesh.repeating_faces()), (&[[0, 1]][..], 1));
}

#[test]
fn an_stl_file_that_is_cut_or_wrong_is_refused() {
    let facets = drop_facets(1.0);
    let (binary, text) = (binary_stl("solid a", &facets), text_stl(&facets));
    for length in 1..binary.len() {
        assert_holds(
            mesh_from("a.stl", &binary[..length]).unwrap_err(),
            "truncated",
        );
    }
    for length in 1..text.len() - " part\n".len() {
        assert!(mesh_from("a.stl", &text[..length]).is_err(), "{length}");
    }
    let mut miscounted = binary.clone();
    miscounted[80] = 2;
    for (bytes, cause) in [
        (miscounted, "more data than the 2 facets"),
        (
            binary_stl("", &drop_facets(f64::NAN)),
            "facet 2 of 3: NaN is not a finite",
        ),
        (
            text.replacen("8.0", "8,0", 1).into(),
            "a.stl:5: \"8,0\" is not a number",
        ),
        (
            text.replacen("vertex 0.0 0.0 0.0", "", 1).into(),
            "a face needs 3 vertices",
        ),
        (
            text.replacen("8.0", "8 8", 1).into(),
            "a.stl:5: expected `vertex`",
        ),
    ] {
        assert_holds(mesh_from("a.stl", bytes).unwrap_err(), cause);
    }
}
