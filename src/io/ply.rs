//! PLY: the header, and which of a file's values make the mesh.
//!
//! `ply-rs-bw` parses the header. Its reader for the body skips surplus values on a line and
//! refuses `.5` or a `nan` normal, so [`ply_values`](super::ply_values) reads that.

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, Header, PropertyDef, PropertyType};

use super::MeshFile;
use super::error::Fault;
use super::ply_values::{Ascii, Binary, Values};
use super::text::{decode, quote};

/// What a property contributes.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Coordinate(usize),
    Corners,
    EdgeEnd,
    Unused,
}

pub(super) fn parse(bytes: &[u8]) -> Result<MeshFile, Fault> {
    let (header, body) = split_header(bytes)?;
    let header = decode(header);
    let header_lines = header.lines().count();
    let header = parse_header(&header)?;
    match header.encoding {
        Encoding::Ascii => read_body(&header, Ascii::new(&decode(body), header_lines)),
        Encoding::BinaryBigEndian => read_body(&header, Binary::big_endian(body)),
        Encoding::BinaryLittleEndian => read_body(&header, Binary::little_endian(body)),
    }
}

fn split_header(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if !bytes.trim_ascii_start().starts_with(b"ply") {
        let cause = "a PLY file must start with `ply`, in ASCII or UTF-8";
        return Err(Fault::on_line(1, cause));
    }
    let mut length = 0;
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
        length += line.len();
        if line.trim_ascii() == b"end_header" {
            length += usize::from(bytes[length - 1..].starts_with(b"\r\n"));
            return Ok(bytes.split_at(length));
        }
    }
    Err(Fault::new("the header is truncated: no `end_header` line"))
}

fn parse_header(text: &str) -> Result<Header, Fault> {
    let lines: Vec<_> = (text.lines().map(str::trim).zip(1..))
        .filter(|(line, _)| !line.is_empty())
        .collect();
    let tidy: String = lines.iter().flat_map(|&(line, _)| [line, "\n"]).collect();
    let header = Parser::<DefaultElement>::new()
        .read_ply_header(&mut tidy.as_bytes())
        .map_err(|error| match error.line().and_then(|n| lines.get(n - 1)) {
            Some(&(text, line)) => {
                Fault::on_line(line, format!("{} is not valid in a header", quote(text)))
            }
            None => Fault::new(error),
        })?;

    // The parser keeps only the last of two equal names, which would shift every value.
    let declares = |line: &str| line.starts_with("element") || line.starts_with("property");
    let declared = lines.iter().filter(|(line, _)| declares(line)).count();
    let kept = header.elements.values().map(|e| 1 + e.properties.len());
    if declared != kept.sum::<usize>() {
        return Err(Fault::new("the header names an element or property twice"));
    }
    Ok(header)
}

fn read_body(header: &Header, mut values: impl Values) -> Result<MeshFile, Fault> {
    let Some(vertex_count) = header.elements.get("vertex").map(|e| e.count) else {
        return Err(Fault::new("the header has no `vertex` element"));
    };
    let mut mesh = MeshFile::default();
    let mut indices = Vec::new();
    for element in header.elements.values().filter(|e| e.count > 0) {
        let (name, count) = (&element.name, element.count);
        let roles = roles(element).map_err(Fault::new)?;
        if roles.is_empty() {
            continue;
        }
        if count > values.room_for(element) {
            return Err(Fault::new(format!(
                "the file is truncated, or its header is wrong: \
                 it is too small to hold {count} `{name}` elements"
            )));
        }
        for row in 0..count {
            read_row(element, &roles, vertex_count, &mut values, &mut indices)
                .and_then(|position| match name.as_str() {
                    "vertex" => {
                        mesh.positions.push(position);
                        Ok(())
                    }
                    "face" => mesh.add_polygon(&indices, 0),
                    "edge" => mesh.add_polyline(&indices, 0),
                    _ => Ok(()),
                })
                .map_err(|cause| values.fault(format!("{name} {row} of {count}: {cause}")))?;
        }
    }
    if !values.is_at_end() {
        return Err(values.fault("the file holds more data than its header declares".to_owned()));
    }
    Ok(mesh)
}

/// The role of each property, once it is known that the element has those that it needs.
fn roles(element: &ElementDef) -> Result<Vec<Role>, String> {
    let role = |property: &PropertyDef| {
        let is_list = matches!(property.data_type, PropertyType::List(..));
        match (element.name.as_str(), property.name.as_str(), is_list) {
            ("vertex", "x", false) => Role::Coordinate(0),
            ("vertex", "y", false) => Role::Coordinate(1),
            ("vertex", "z", false) => Role::Coordinate(2),
            ("face" | "edge", "vertex_indices" | "vertex_index", true) => Role::Corners,
            ("edge", "vertex1" | "vertex2", false) => Role::EdgeEnd,
            _ => Role::Unused,
        }
    };
    let roles: Vec<_> = element.properties.values().map(role).collect();
    let used: Vec<_> = roles.iter().filter(|&&r| r != Role::Unused).collect();
    let needed = match (element.name.as_str(), used.as_slice()) {
        ("vertex", [_, _, _]) | ("face" | "edge", [Role::Corners]) => return Ok(roles),
        ("edge", [Role::EdgeEnd, Role::EdgeEnd]) => return Ok(roles),
        ("vertex", _) => "the properties x, y and z",
        ("face", _) => "one list property named vertex_indices",
        ("edge", _) => "the properties vertex1 and vertex2",
        // Skipping geometry could hide a collision.
        (name, _) if name == "tristrips" || lists_vertices(element) => {
            return Err(format!(
                "the `{name}` element is not supported: save its geometry as faces"
            ));
        }
        _ => return Ok(roles),
    };
    Err(format!("the `{}` element needs {needed}", element.name))
}

fn lists_vertices(element: &ElementDef) -> bool {
    let has = |name: &str| element.properties.contains_key(name);
    // A range scanner's grid only refers to vertices; it adds no surface.
    element.name != "range_grid" && (has("vertex_indices") || has("vertex_index"))
}

/// Returns the row's coordinates and leaves its vertex indices in `indices`.
fn read_row(
    element: &ElementDef,
    roles: &[Role],
    vertex_count: usize,
    values: &mut impl Values,
    indices: &mut Vec<u32>,
) -> Result<[f64; 3], String> {
    let mut position = [0.0; 3];
    indices.clear();
    values.start_row()?;
    for (property, role) in element.properties.values().zip(roles) {
        let (length, scalar) = match &property.data_type {
            PropertyType::Scalar(scalar) => (1, scalar),
            PropertyType::List(length, scalar) => {
                let length = values.number(length)?;
                let invalid = || format!("{length} is not the length of a list");
                (whole(length).ok_or_else(invalid)?, scalar)
            }
        };
        for _ in 0..length {
            match *role {
                Role::Unused => values.skip(scalar)?,
                Role::Coordinate(axis) => position[axis] = values.number(scalar)?,
                Role::Corners | Role::EdgeEnd => {
                    let number = values.number(scalar)?;
                    let index = whole(number).filter(|&i| (i as usize) < vertex_count);
                    indices.push(index.ok_or_else(|| {
                        format!(
                            "vertex {number} is out of range: there are {vertex_count} vertices"
                        )
                    })?);
                }
            }
        }
    }
    values.end_row()?;
    Ok(position)
}

fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&integer| f64::from(integer) == number)
}
