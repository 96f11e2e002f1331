use crate::support::{assert_holds, mesh_from, utf16_with_bom};

const ASCII: &str = "ply
format ascii 1.0
element vertex 4
property float x
property double y
property short z
property float nx
element face 1
property list uchar int vertex_indices
property list uchar float texcoord
element edge 1
property int vertex1
property int vertex2
element material 1
property uchar red
end_header
0.1 0.1 -3 nan
1. 0 0 0
1 .5 0 0
0 1 0 0
4 0 1 2 3 2 0.5 0.5
1 3
255
";

/// The mesh of [`ASCII`].
fn binary(is_big_endian: bool) -> Vec<u8> {
    let format = ["binary_little_endian", "binary_big_endian"][usize::from(is_big_endian)];
    let header = &ASCII[..ASCII.find("0.1").unwrap()];
    let mut bytes = header.replace("ascii", format).into_bytes();
    let mut push = |little_endian: &[u8]| match is_big_endian {
        true => bytes.extend(little_endian.iter().rev()),
        false => bytes.extend(little_endian),
    };
    let vertices: [(f32, f64, i16); 4] =
        [(0.1, 0.1, -3), (1.0, 0.0, 0), (1.0, 0.5, 0), (0.0, 1.0, 0)];
    for (x, y, z) in vertices {
        push(&x.to_le_bytes());
        push(&y.to_le_bytes());
        push(&z.to_le_bytes());
        push(&f32::NAN.to_le_bytes());
    }
    push(&[4]);
    (0..4_i32).for_each(|index| push(&index.to_le_bytes()));
    push(&[1]);
    push(&0.5_f32.to_le_bytes());
    push(&1_i32.to_le_bytes());
    push(&3_i32.to_le_bytes());
    push(&[255]);
    bytes
}

#[test]
fn ascii_float_is_the_f32_value_and_extra_properties_are_skipped() {
    let mesh = mesh_from("a.ply", ASCII).unwrap();
    assert_eq!(mesh.positions()[0], [f64::from(0.1_f32), 0.1, -3.0]);
    assert_eq!(mesh.positions()[2], [1.0, 0.5, 0.0]);
    assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(mesh.edges(), [[1, 3]]);
}

#[test]
fn ascii_float_is_rounded_once() {
    // Just above the midpoint of 1 and the next f32, to which an f64 would round it first.
    let text = ASCII.replace("1. 0", "1.00000005960464477539063 0");
    let mesh = mesh_from("a.ply", text).unwrap();
    assert_eq!(mesh.positions()[1][0], f64::from(1_f32.next_up()));
}

#[test]
fn both_byte_orders_equal_ascii() {
    let expected = mesh_from("a.ply", ASCII).unwrap();
    assert_eq!(mesh_from("a.ply", binary(false)).unwrap(), expected);
    assert_eq!(mesh_from("a.ply", binary(true)).unwrap(), expected);
}

#[test]
fn line_endings_and_spacing_do_not_matter() {
    let expected = mesh_from("a.ply", ASCII).unwrap();
    for bytes in [
        format!("\u{feff}{}", ASCII.replace('\n', "\r\n")).into_bytes(),
        ASCII.replace('\n', "\r").into_bytes(),
        ASCII.replace('\n', " \n\n\t").into_bytes(),
        ASCII.trim_end().into(),
        ASCII.replace("vertex_indices", "vertex_index").into_bytes(),
        [b"ply\ncomment caf\xe9 end_header", &ASCII.as_bytes()[3..]].concat(),
    ] {
        assert_eq!(mesh_from("a.ply", bytes).unwrap(), expected);
    }
}

#[test]
fn binary_body_may_start_with_a_line_break_byte() {
    for ending in ["\n", "\r\n"] {
        let header = "ply|format binary_big_endian 1.0|element vertex 1|property uchar x|\
                      property uchar y|property uchar z|end_header|";
        let mesh = mesh_from("a.ply", header.replace('|', ending) + "\n\r\n").unwrap();
        assert_eq!(mesh.positions(), [[10.0, 13.0, 10.0]]);
    }
}

#[test]
fn every_truncation_is_reported_as_one() {
    let binary = binary(false);
    // A cut leaves `.` of `.5`, which is no number, and a valid file within the very last number.
    let ascii = ASCII.replace(" .5", " 0.5");
    let ascii = &ascii.as_bytes()[..ascii.len() - 3];
    for bytes in [&binary, ascii] {
        for length in "ply".len()..bytes.len() {
            let error = mesh_from("a.ply", &bytes[..length]).unwrap_err();
            assert_holds(error, "truncated");
        }
    }
}

#[test]
fn a_count_that_the_file_cannot_hold_is_refused() {
    for format in ["ascii", "binary_big_endian"] {
        let text = ASCII.replace("vertex 4", "vertex 4000000000000");
        let error = mesh_from("a.ply", text.replace("ascii", format)).unwrap_err();
        assert_holds(error, "too small to hold 4000000000000 `vertex` elements");
    }
}

#[test]
fn countless_elements_without_properties_take_no_time() {
    let text = ASCII.replace("end_header", "element void 9999999999999999\nend_header");
    assert_eq!(mesh_from("a.ply", text).unwrap().positions().len(), 4);
}

#[test]
fn a_fault_is_named_with_its_line_or_element() {
    for (from, to, cause) in [
        ("ply\n", "plx\n", ":1: a PLY file must start with `ply`"),
        (
            "property double y",
            "\nproperty real y",
            ":6: \"property real y\"",
        ),
        ("float nx", "float x", "property twice"),
        ("element material", "element edge", "property twice"),
        ("short z", "short w", "needs the properties x, y and z"),
        ("element vertex", "element point", "no `vertex` element"),
        ("vertex_indices", "corners", "named vertex_indices"),
        (
            "element face",
            "element tristrips",
            "`tristrips` element is not supported",
        ),
        (
            "1 .5 0 0",
            "1 .5 0 0 0",
            ":19: vertex 2 of 4: the line has more values",
        ),
        (
            "1 .5 0 0",
            "1 inf 0 0",
            ":19: vertex 2 of 4: \"inf\" is not a finite f64",
        ),
        ("1 .5 0 0", "1e39 0 0 0", "\"1e39\" is not a finite f32"),
        (
            "4 0 1 2 3",
            "4 0 1 2 4",
            ":21: face 0 of 1: vertex 4 is out of range",
        ),
        ("4 0 1 2 3", "4 0 1 2 -1", "vertex -1 is out of range"),
        ("4 0 1 2 3", "4 0 1 2 1", "repeats vertex 1"),
        ("4 0 1 2 3", "2 0 1", "needs 3 vertices"),
        ("4 0 1 2 3", "-4 0 1 2 3", "-4 is not the length of a list"),
        ("255\n", "255\n7\n", ":24: the file holds more data"),
    ] {
        let error = mesh_from("a.ply", ASCII.replace(from, to)).unwrap_err();
        assert_holds(error, cause);
    }
    let error = mesh_from("a.ply", utf16_with_bom(ASCII)).unwrap_err();
    assert_holds(error, "in ASCII or UTF-8");
}

#[test]
fn binary_nan_position_and_surplus_bytes_are_errors() {
    let mut bytes = binary(false);
    let surplus = [&bytes[..], &[0; 4]].concat();
    assert_holds(mesh_from("a.ply", surplus).unwrap_err(), "more data");

    let first_x = bytes.windows(4).position(|w| w == 0.1_f32.to_le_bytes());
    bytes[first_x.unwrap()..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    let error = mesh_from("a.ply", bytes).unwrap_err();
    assert_holds(error, "vertex 0 of 4: NaN is not a finite number");
}
