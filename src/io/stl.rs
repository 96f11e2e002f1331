//! STL, as text or binary.
//!
//! `stl_io` does not serve: it takes a binary file that starts with `solid ` for text, and stops
//! without a word after the first solid of several.

use std::iter::from_fn;

use super::error::Fault;
use super::layout::{Encoding, Precision, Span, Vertex};
use super::listing::{Listing, too_few_corners};
use super::text::{coordinates, decode, quote, span_in};

/// A title of 80 bytes, and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal and three corners in `f32`, and two spare bytes.
const FACET_BYTES: usize = 50;

pub(super) fn parse(bytes: &[u8], mesh: &mut Listing) -> Result<(), Fault> {
    // A binary file may start with `solid` too, so its size tells. Four characters in place of the
    // count would promise more than the largest file holds.
    let binary = bytes.split_first_chunk::<HEADER_BYTES>();
    let binary = binary.map(|(&[.., a, b, c, d], body)| (u32::from_le_bytes([a, b, c, d]), body));
    if let Some((count, body)) = binary
        && count as usize <= body.len() / FACET_BYTES
    {
        return parse_binary(count as usize, body, mesh);
    }
    let text = decode(bytes);
    let lowercase = text.to_ascii_lowercase();
    let is_text = !text.contains('\0') || lowercase.contains("endfacet");
    if is_text && (lowercase.contains("facet") || lowercase.contains("endsolid")) {
        return parse_text(&lowercase, mesh);
    }
    Err(Fault::new(match binary {
        Some((count, body)) if !is_text => format!(
            "the file is truncated, or its header is wrong: it holds {} of its {count} facets",
            body.len() / FACET_BYTES
        ),
        _ => "the file holds no STL facet: it is truncated, or its name should end in .off, .ply \
              or .obj"
            .to_owned(),
    }))
}

fn parse_binary(count: usize, body: &[u8], mesh: &mut Listing) -> Result<(), Fault> {
    let (facets, surplus) = body.split_at(count * FACET_BYTES);
    // Some writers pad the file or end it with a few bytes of their own.
    if surplus.len() >= FACET_BYTES && surplus.iter().any(|&byte| byte != 0) {
        return Err(Fault::new(format!(
            "the file holds more data than the {count} facets that its header declares"
        )));
    }
    if let Some(layout) = &mut mesh.layout {
        layout.body_start = HEADER_BYTES;
        layout.encoding = Encoding::LittleEndian;
        layout.precisions = [Precision::Single; 3];
    }
    for (index, facet) in facets.chunks(FACET_BYTES).enumerate() {
        let numbers = facet.as_chunks::<4>().0;
        let spans = |first: usize| {
            let starts = [0, 1, 2].map(|axis| index * FACET_BYTES + 4 * (first + axis));
            starts.map(|start| start..start + 4)
        };
        let corners = [3, 6, 9].map(|first| Vertex {
            position: [0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis]).into()),
            spans: spans(first),
        });
        if let Some(value) = corners
            .iter()
            .flat_map(|c| c.position)
            .find(|x| !x.is_finite())
        {
            let cause = format!("facet {index} of {count}: {value} is not a finite number");
            return Err(Fault::new(cause));
        }
        mesh.add_facet(corners, Some(spans(0)));
    }
    Ok(())
}

/// What the last keyword opened.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    File,
    Solid,
    Facet,
}

/// What has been read of a facet in a text file.
#[derive(Default)]
struct Facet {
    corners: Vec<Vertex>,
    normal: Option<[Span; 3]>,
}

fn parse_text(text: &str, mesh: &mut Listing) -> Result<(), Fault> {
    let (mut within, mut facet) = (Within::File, Facet::default());
    for (line, number) in text.lines().zip(1..) {
        // Old writers end the file with a NUL or a Ctrl-Z.
        let line = line.trim_end_matches(['\0', '\x1a']);
        within = read_line(text, line, within, &mut facet, mesh)
            .map_err(|cause| Fault::on_line(number, cause))?;
    }
    match within {
        Within::File => Ok(()),
        _ => Err(Fault::new("the file is truncated: no `endsolid` line")),
    }
}

fn read_line(
    text: &str,
    line: &str,
    mut within: Within,
    facet: &mut Facet,
    mesh: &mut Listing,
) -> Result<Within, String> {
    let mut words = line.split_whitespace().peekable();
    while let Some(word) = words.next() {
        match (within, word) {
            // The rest of these lines is a name or a colour.
            (Within::File, _) if word.starts_with("solid") => return Ok(Within::Solid),
            (Within::File | Within::Solid, _) if word.starts_with("endsolid") => {
                return Ok(Within::File);
            }
            (Within::Solid, "color") => break,
            // `solid` is not needed: where files were joined, it may be on the line of `endsolid`.
            (Within::File | Within::Solid, "facet") => within = Within::Facet,
            // The normal's value is not needed, and writers spell a NaN in it in many ways.
            (Within::Facet, "normal") => {
                let numbers = from_fn(|| words.next_if(|w| !["outer", "vertex"].contains(w)));
                let numbers = numbers.filter(|word| word.bytes().all(|b| b.is_ascii_graphic()));
                let spans = Vec::from_iter(numbers.map(|word| span_in(text, word)));
                facet.normal = spans.try_into().ok();
            }
            (Within::Facet, "outer" | "loop" | "endloop") => {}
            (Within::Facet, "vertex") => facet.corners.push(coordinates(text, &mut words)?),
            (Within::Facet, "endfacet") if facet.corners.len() < 3 => {
                return Err(too_few_corners(facet.corners.len()));
            }
            (Within::Facet, "endfacet") => {
                mesh.add_facet(facet.corners.drain(..), facet.normal.take());
                within = Within::Solid;
            }
            _ => {
                let expected = match within {
                    Within::File => "`solid`",
                    Within::Solid => "`facet` or `endsolid`",
                    Within::Facet => "`vertex`, `endloop` or `endfacet`",
                };
                return Err(format!("expected {expected}, but found {}", quote(word)));
            }
        }
    }
    Ok(within)
}
