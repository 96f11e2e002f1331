//! Files with new positions, and all else as it was.

use ccd::io::{Animation, Error, Rewriter, read_triangulated};

use crate::support::{Scratch, assert_holds, drop_facets, sample, text_stl, utf16_with_bom};

/// The file with one vertex moved, which must read back exactly.
fn moved(
    name: &str,
    bytes: impl AsRef<[u8]>,
    vertex: usize,
    to: [f64; 3],
) -> Result<Vec<u8>, Error> {
    let scratch = Scratch::new();
    let path = scratch.write(name, bytes);
    let mut positions = read_triangulated(&path)?.positions().to_vec();
    positions[vertex] = to;
    let bytes = Rewriter::open(&path)?.with_positions(&positions)?;
    assert_eq!(
        read_triangulated(scratch.write(name, &bytes))?.positions(),
        positions
    );
    Ok(bytes)
}

/// A PLY file of two vertices, with a colour between their coordinates.
fn ply_header(format: &str, scalar: &str) -> String {
    format!(
        "ply\r\nformat {format} 1.0\r\ncomment 1 2 3\r\nelement vertex 2\r\nproperty {scalar} z\r\n\
         property uchar red\r\nproperty {scalar} x\r\nproperty {scalar} y\r\nend_header\r\n"
    )
}

#[test]
fn only_the_coordinates_that_change_are_replaced_in_any_encoding() {
    let obj = "# été 1 2 3\nmtllib a.mtl\nv 1.50 0 0\nv\t+2.00  \\\n 1e0 @ 0.5 0.5 0.5 # red\nvt 0 1\n\
               seam 1 2\nv 0 1 0\nv 0 0 1\ng côté\nusemtl silk\nf 1/1 2/1 3/1 4/1";
    let off =
        "COFF # été\n3 1 0\n1.50 0 0 9 9 9\n\n+2.00 1e0 @ 9 9 9\n0 1 0 9 9 9\n3 0 1 2 255 0 0\n";
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.chars().map(|latin_1| latin_1 as u8).collect(),
        |text| utf16_with_bom(&text.replace('é', "\u{3131}")),
        |text| {
            utf16_with_bom(text)
                .chunks(2)
                .flat_map(|unit| [unit[1], unit[0]])
                .collect()
        },
    ];
    for (name, text) in [("a.obj", obj), ("a.off", off)] {
        for encode in encodings {
            let [before, after] =
                ["3.0", "0.30000000000000004"].map(|z| encode(&text.replace('@', z)));
            assert_eq!(
                moved(name, before, 1, [2.0, 1.0, 0.1 + 0.2]).unwrap(),
                after
            );
        }
    }
}

#[test]
fn ply_keeps_its_other_properties_in_each_format() {
    let text =
        |y: &str| ply_header("ascii", "float") + &format!("0.1 7 0.1 0.1\r\n3 8  1 {y} \r\n");
    let bytes = moved("a.ply", text("2"), 1, [1.0, 0.1_f32.into(), 3.0]).unwrap();
    assert_eq!(bytes, text("0.10000000149011612").as_bytes());

    type Encode = fn(f64) -> Vec<u8>;
    let formats: [(&str, &str, Encode); 4] = [
        ("binary_little_endian", "float", |x| {
            (x as f32).to_le_bytes().into()
        }),
        ("binary_big_endian", "float", |x| {
            (x as f32).to_be_bytes().into()
        }),
        ("binary_little_endian", "double", |x| x.to_le_bytes().into()),
        ("binary_big_endian", "double", |x| x.to_be_bytes().into()),
    ];
    for (format, scalar, encode) in formats {
        let row = |[x, y, z]: [f64; 3]| [encode(z), vec![7], encode(x), encode(y)].concat();
        let file = |last| [ply_header(format, scalar).into(), row([0.1; 3]), row(last)].concat();
        let to = [4.5, -5.25, 6.0];
        assert_eq!(moved("a.ply", file([1., 2., 3.]), 1, to).unwrap(), file(to));
        let rewriter = Rewriter::open(Scratch::new().write("a.ply", file(to))).unwrap();
        assert_eq!(rewriter.stores_f32(), scalar == "float");
    }
}

#[test]
fn every_copy_of_an_stl_vertex_moves_and_moved_facets_get_new_normals() {
    let mut facets = drop_facets(1.0);
    let before = facets;
    // The floor's first corner rises, which tilts both of its facets.
    [facets[0][0], facets[1][0]] = [[0., 0., 6.]; 2];
    let normals = [[0.6, 0., 0.8], [0., 0.6, 0.8], [0., 0., 1.]];

    let binary = |facets: [[[f64; 3]; 3]; 3], normals: [[f64; 3]; 3]| {
        let mut bytes = [&[b'x'; 80][..], &3_u32.to_le_bytes()].concat();
        for (normal, corners) in normals.iter().zip(&facets) {
            let numbers = normal.iter().chain(corners.as_flattened());
            bytes.extend(
                numbers
                    .flat_map(|&x| (x as f32).to_le_bytes())
                    .chain([7, 8]),
            );
        }
        bytes
    };
    let bytes = moved("a.stl", binary(before, [[0., 0., 1.]; 3]), 0, facets[0][0]).unwrap();
    assert_eq!(bytes, binary(facets, normals));

    let expected = (text_stl(&facets).to_uppercase())
        .replacen("NORMAL 0 0 1", "NORMAL 0.6 0.0 0.8", 1)
        .replacen("NORMAL 0 0 1", "NORMAL 0.0 0.6 0.8", 1);
    let bytes = moved("a.stl", text_stl(&before).to_uppercase(), 0, facets[0][0]).unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}

#[test]
fn a_frames_welded_vertices_move_as_one_and_its_dropped_ones_stay() {
    let scratch = Scratch::new();
    let text = |z: &str| format!("v 9 9 9\nv 0 0 {z}\nv 1 0 0\nv 0 0 {z}\nv 2 0 0\nl 2 3\nl 4 5\n");
    let path = scratch.write("a.obj", text("0"));
    let mut frames = Animation::new([&path]).weld(true).drop_unused(true);
    let frame = frames.next().unwrap().unwrap();
    let numbers = [0, 1, 3, 4, 5].map(|vertex| frame.vertex_in_mesh(vertex));
    assert_eq!(numbers, [None, Some(0), Some(0), Some(2), None]);
    let positions = [[0., 0., 0.5], [1., 0., 0.], [2., 0., 0.]];
    let bytes = Rewriter::of_frame(&frame)
        .unwrap()
        .with_positions(&positions);
    assert_eq!(bytes.unwrap(), text("0.5").as_bytes());

    scratch.write("a.obj", text("1"));
    assert_holds(Rewriter::of_frame(&frame).unwrap_err(), "has changed");
}

#[test]
fn stl_corners_that_only_touch_in_one_frame_move_apart() {
    let scratch = Scratch::new();
    let mut touching = drop_facets(1.0);
    touching[2][0] = touching[0][0];
    let paths = [("1.stl", touching), ("2.stl", drop_facets(1.0))];
    let paths = paths.map(|(name, facets)| scratch.write(name, text_stl(&facets)));
    let frames = Vec::from_iter(Animation::new(&paths).map(Result::unwrap));
    let apart = frames[1].mesh().positions();
    let bytes = Rewriter::of_frame(&frames[0])
        .unwrap()
        .with_positions(apart);
    let mesh = read_triangulated(scratch.write("3.stl", bytes.unwrap())).unwrap();
    assert_eq!(mesh.positions(), apart);
}

#[test]
fn what_a_file_cannot_hold_is_refused() {
    for (scalar, x, cause) in [
        ("int", 1.0, "stores coordinates as integers"),
        ("half", 1.0, "stores coordinates as 16-bit floats"),
        ("float", 0.1, "vertex 1: 0.1 would be rounded"),
        ("float", 1e300, "would be rounded"),
        ("double", f64::NAN, "NaN is not a finite number"),
    ] {
        let text = ply_header("ascii", scalar) + "0 0 0 0\n1 1 1 1\n";
        assert_holds(moved("a.ply", text, 1, [x, 0., 0.]).unwrap_err(), cause);
    }
    let outcome = Rewriter::open(sample("format.off"))
        .unwrap()
        .with_positions(&[]);
    assert_holds(
        outcome.unwrap_err(),
        "0 positions were given for 4 vertices",
    );
}
