//! PLY: which of a file's values make the mesh.

use super::error::Fault;
use super::layout::{Encoding, Vertex};
use super::listing::{Listing, repeated};
use super::ply_header::{self, Element, Header, Property, Scalar};
use super::ply_values::{Ascii, Binary, Values};
use super::text::{decode, quote};

const GEOMETRY: [&str; 4] = ["vertex", "face", "edge", "tristrips"];
const LIST_NAMES: [&str; 2] = ["vertex_indices", "vertex_index"];
/// What writers call the two ends of an edge.
const END_NAMES: [[&str; 2]; 5] = [
    ["vertex1", "vertex2"],
    ["vertex0", "vertex1"],
    ["v0", "v1"],
    ["v1", "v2"],
    ["source", "target"],
];
const NAMED_TWICE: &str = "the header names an element or property twice";

/// Stands between two strips. No file is large enough to have a vertex with this index.
const RESTART: u32 = u32::MAX;

/// What a property contributes.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Coordinate(usize),
    Indices,
    Strips,
    Unused,
}

pub(super) fn parse(bytes: &[u8], mesh: &mut Listing) -> Result<(), Fault> {
    let (header, body) = ply_header::parse(bytes)?;
    if let Some(layout) = &mut mesh.layout {
        layout.body_start = bytes.len() - body.len();
        layout.encoding = header.encoding;
    }
    match header.encoding {
        Encoding::Text => read_body(&header, Ascii::new(&decode(body), header.line_count), mesh),
        Encoding::BigEndian => read_body(&header, Binary::big_endian(body), mesh),
        Encoding::LittleEndian => read_body(&header, Binary::little_endian(body), mesh),
    }
}

fn read_body(header: &Header, mut values: impl Values, mesh: &mut Listing) -> Result<(), Fault> {
    let named = |name| header.elements.iter().filter(move |e| e.name == name);
    if let Some(name) = GEOMETRY.into_iter().find(|&name| named(name).count() > 1) {
        return Err(Fault::new(format!("{NAMED_TWICE}: `{name}`")));
    }
    let Some(vertex_count) = named("vertex").next().map(|e| e.count) else {
        return Err(Fault::new("the header has no `vertex` element"));
    };
    let mut indices = Vec::new();
    for element in header.elements.iter().filter(|e| e.count > 0) {
        let (name, count) = (element.name.escape_debug(), element.count);
        let roles = roles(element, mesh.is_strict).map_err(Fault::new)?;
        if roles.is_empty() {
            continue;
        }
        if count > values.room_for(element) {
            return Err(Fault::new(format!(
                "the file is truncated, or its header is wrong: \
                 it is too small to hold {count} `{name}` elements"
            )));
        }
        for (property, role) in element.properties.iter().zip(&roles) {
            if let (Some(layout), &Role::Coordinate(axis)) = (&mut mesh.layout, role) {
                layout.precisions[axis] = property.scalar.precision();
            }
        }
        for row in 0..count {
            read_row(element, &roles, vertex_count, &mut values, &mut indices)
                .and_then(|vertex| match element.name.as_str() {
                    "vertex" => {
                        mesh.add_vertex(vertex);
                        Ok(())
                    }
                    "face" => mesh.add_face(&indices, 0),
                    "edge" => mesh.add_line(&indices, 0),
                    "tristrips" => add_strips(&indices, mesh),
                    _ => Ok(()),
                })
                .map_err(|cause| values.fault(format!("{name} {row} of {count}: {cause}")))?;
        }
    }
    if !values.is_at_end() {
        return Err(values.fault("the file holds more data than its header declares".to_owned()));
    }
    Ok(())
}

/// Every three vertices in a row make a triangle, and every second triangle is wound backwards.
fn add_strips(indices: &[u32], mesh: &mut Listing) -> Result<(), String> {
    for strip in indices.split(|&index| index == RESTART) {
        // A triangle that repeats a vertex only joins two strips. Its edge is no part of the surface.
        let triangles = strip.windows(3).enumerate();
        for (place, w) in triangles.filter(|(_, w)| repeated(w).is_none()) {
            mesh.add_face(&[w[place % 2], w[1 - place % 2], w[2]], 0)?;
        }
    }
    Ok(())
}

/// The role of each property, once it is known that the element has those that it needs.
fn roles(element: &Element, is_strict: bool) -> Result<Vec<Role>, String> {
    let properties = &element.properties;
    let is_list = |property: &Property| property.length.is_some();
    let is_vertex_list = |p: &Property| is_list(p) && LIST_NAMES.contains(&p.name.as_str());
    let has_scalar = |name: &&str| properties.iter().any(|p| p.name == *name && !is_list(p));
    let ends = (END_NAMES.iter().find(|names| names.iter().all(has_scalar)))
        .filter(|_| !properties.iter().any(is_vertex_list));
    let role = |property: &Property| match (element.name.as_str(), property.name.as_str()) {
        ("face" | "edge", _) if is_vertex_list(property) => Role::Indices,
        ("tristrips", _) if is_vertex_list(property) => Role::Strips,
        _ if is_list(property) => Role::Unused,
        ("vertex", "x") => Role::Coordinate(0),
        ("vertex", "y") => Role::Coordinate(1),
        ("vertex", "z") => Role::Coordinate(2),
        ("edge", name) if ends.is_some_and(|ends| ends.contains(&name)) => Role::Indices,
        _ => Role::Unused,
    };
    let roles = Vec::from_iter(properties.iter().map(role));

    // Names that are not used may repeat, as those in another encoding seem to.
    let used = properties.iter().filter(|p| role(p) != Role::Unused);
    let mut used = Vec::from_iter(used.map(|property| &property.name));
    used.sort_unstable();
    if let Some(twice) = used.windows(2).find(|w| w[0] == w[1]) {
        return Err(format!("{NAMED_TWICE}: `{}`", twice[0]));
    }
    let needed = match (element.name.as_str(), used.len()) {
        ("tristrips", _) if is_strict && properties.iter().filter(|p| is_list(p)).count() > 1 => {
            let cause = "the `tristrips` element is not supported with other lists";
            return Err(format!("{cause}: `read_triangulated` reads it"));
        }
        ("vertex", 3) | ("face" | "edge" | "tristrips", 1) => return Ok(roles),
        ("edge", 2) if ends.is_some() => return Ok(roles),
        ("vertex", _) => "the properties x, y and z",
        ("face" | "tristrips", _) => "one list property named vertex_indices",
        ("edge", _) => "the properties vertex1 and vertex2, or v0 and v1",
        // A range scanner's grid only refers to vertices; it adds no surface.
        ("range_grid", _) => return Ok(roles),
        // Skipping geometry could hide a collision.
        (name, _)
            if properties
                .iter()
                .any(|p| LIST_NAMES.contains(&p.name.as_str())) =>
        {
            let name = quote(name);
            return Err(format!(
                "the element {name} is not supported: save its geometry as faces"
            ));
        }
        _ => return Ok(roles),
    };
    Err(format!("the `{}` element needs {needed}", element.name))
}

/// Returns the row's coordinates and leaves its vertex indices in `indices`.
fn read_row(
    element: &Element,
    roles: &[Role],
    vertex_count: usize,
    values: &mut impl Values,
    indices: &mut Vec<u32>,
) -> Result<Vertex, String> {
    let mut vertex = Vertex::default();
    indices.clear();
    values.start_row()?;
    for (property, &role) in element.properties.iter().zip(roles) {
        let scalar = property.scalar;
        let length = property.length.map_or(Ok(1.0), |l| values.number(l))?;
        let invalid = || format!("{length} is not the length of a list");
        for _ in 0..whole(length).ok_or_else(invalid)? {
            match role {
                Role::Unused => values.skip(scalar)?,
                Role::Coordinate(axis) => {
                    vertex.position[axis] = values.number(scalar)?;
                    vertex.spans[axis] = values.last_span();
                }
                Role::Indices | Role::Strips => {
                    let number = values.number(scalar)?;
                    let restart =
                        (role == Role::Strips && is_restart(number, scalar)).then_some(RESTART);
                    let index = whole(number).filter(|&i| (i as usize) < vertex_count);
                    indices.push(index.or(restart).ok_or_else(|| {
                        format!(
                            "vertex {number} is out of range: there are {vertex_count} vertices"
                        )
                    })?);
                }
            }
        }
    }
    values.end_row()?;
    Ok(vertex)
}

/// Whether the number is −1, or what −1 becomes in a type with no sign.
fn is_restart(number: f64, scalar: Scalar) -> bool {
    let largest = u64::MAX >> (64 - 8 * scalar.size());
    number == -1.0 || (matches!(scalar, Scalar::Unsigned(_)) && number == largest as f64)
}

fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&integer| f64::from(integer) == number)
}
