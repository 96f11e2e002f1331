//! STL, as text or binary.
//!
//! `stl_io` does not serve: it takes a binary file that starts with `solid ` for text, and stops
//! without a word after the first solid of several.

use super::error::Fault;
use super::listing::{Listing, too_few_corners};
use super::text::{coordinates, decode, quote};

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
    for (index, facet) in facets.chunks(FACET_BYTES).enumerate() {
        let numbers = facet.as_chunks::<4>().0;
        let corner = |first: usize| [0, 1, 2].map(|i| f32::from_le_bytes(numbers[first + i]));
        let corners = [3, 6, 9].map(|first| corner(first).map(f64::from));
        if let Some(value) = corners.as_flattened().iter().find(|x| !x.is_finite()) {
            let cause = format!("facet {index} of {count}: {value} is not a finite number");
            return Err(Fault::new(cause));
        }
        mesh.add_facet(&corners);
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

fn parse_text(text: &str, mesh: &mut Listing) -> Result<(), Fault> {
    let (mut within, mut corners) = (Within::File, Vec::new());
    for (line, number) in text.lines().zip(1..) {
        // Old writers end the file with a NUL or a Ctrl-Z.
        let line = line.trim_end_matches(['\0', '\x1a']);
        within = read_line(line, within, &mut corners, mesh)
            .map_err(|cause| Fault::on_line(number, cause))?;
    }
    match within {
        Within::File => Ok(()),
        _ => Err(Fault::new("the file is truncated: no `endsolid` line")),
    }
}

fn read_line(
    line: &str,
    mut within: Within,
    corners: &mut Vec<[f64; 3]>,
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
            // The normal is not needed, and writers spell a NaN in it in many ways.
            (Within::Facet, "normal") => {
                while words
                    .next_if(|w| !["outer", "vertex"].contains(w))
                    .is_some()
                {}
            }
            (Within::Facet, "outer" | "loop" | "endloop") => {}
            (Within::Facet, "vertex") => corners.push(coordinates(&mut words)?),
            (Within::Facet, "endfacet") if corners.len() < 3 => {
                return Err(too_few_corners(corners.len()));
            }
            (Within::Facet, "endfacet") => {
                mesh.add_facet(corners);
                corners.clear();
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
