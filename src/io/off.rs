//! OFF, the Object File Format, as text.

use std::str::SplitWhitespace;

use super::error::Fault;
use super::listing::Listing;
use super::text::{decode, quote, vertex, without_comment};

pub(super) fn parse(bytes: &[u8], mesh: &mut Listing) -> Result<(), Fault> {
    let text = decode(bytes);
    let lines = text.lines().map(without_comment).zip(1..);
    let mut lines = lines.filter(|(text, _)| !text.is_empty());
    let mut next_line = |awaited: &dyn Fn() -> String| {
        let truncated = || Fault::new(format!("the file is truncated before {}", awaited()));
        lines.next().ok_or_else(truncated)
    };

    let (first, mut line) = next_line(&|| "its `OFF` line".to_owned())?;
    let mut counts = after_keyword(first).map_err(|cause| Fault::on_line(line, cause))?;
    if counts.is_empty() {
        (counts, line) = next_line(&|| "its counts".to_owned())?;
    }
    let [vertex_count, face_count] =
        read_counts(counts).map_err(|cause| Fault::on_line(line, cause))?;

    for index in 0..vertex_count {
        let name = || format!("vertex {index} of {vertex_count}");
        let (row, line) = next_line(&name)?;
        let fault = |cause| Fault::on_line(line, format!("{}: {cause}", name()));
        mesh.add_vertex(vertex(&text, row.split_whitespace()).map_err(fault)?);
    }
    let mut corners = Vec::new();
    for face in 0..face_count {
        let name = || format!("face {face} of {face_count}");
        let (text, line) = next_line(&name)?;
        read_corners(text.split_whitespace(), vertex_count, &mut corners)
            .and_then(|()| mesh.add_face(&corners, 0))
            .map_err(|cause| Fault::on_line(line, format!("{}: {cause}", name())))?;
    }
    match lines.next() {
        Some((_, line)) => Err(Fault::on_line(
            line,
            "the file holds more data than its header declares",
        )),
        None => Ok(()),
    }
}

/// The rest of the first line. The keyword is optional, and the counts may follow it with no space.
fn after_keyword(line: &str) -> Result<&str, String> {
    let line = line.trim_start();
    let Some(place) = line.to_ascii_uppercase().find("OFF") else {
        return match line.starts_with(|c: char| c.is_ascii_digit()) {
            true => Ok(line),
            false => Err("an OFF file must start with `OFF`".to_owned()),
        };
    };
    let (prefix, rest) = (&line[..place], line[place + "OFF".len()..].trim_start());
    // These letters announce texture coordinates, colours and normals, which follow the position.
    // A `4` or an `n` would change what the position is.
    if !prefix.chars().all(|letter| "STUVCNc".contains(letter)) {
        let keyword = quote(&line[..place + "OFF".len()]);
        return Err(format!(
            "{keyword} is not supported: save the mesh as OFF with three coordinates"
        ));
    }
    if rest.to_ascii_uppercase().starts_with("BINARY") {
        return Err("binary OFF is not supported: save the mesh as text".to_owned());
    }
    Ok(rest)
}

/// The numbers of vertices and faces. That of the edges is optional, and means nothing.
fn read_counts(line: &str) -> Result<[usize; 2], String> {
    let counts: Result<Vec<usize>, _> = line.split_whitespace().take(4).map(str::parse).collect();
    match counts.as_deref() {
        Ok(&[vertices, faces] | &[vertices, faces, _]) => Ok([vertices, faces]),
        _ => Err(format!(
            "{} is not the numbers of vertices, faces and edges",
            quote(line)
        )),
    }
}

fn read_corners(
    mut words: SplitWhitespace,
    vertex_count: usize,
    corners: &mut Vec<u32>,
) -> Result<(), String> {
    let mut next = |meaning: &str| {
        let word = (words.next()).ok_or("the line is truncated: it lacks some of its vertices")?;
        (word.parse::<u32>()).map_err(|_| format!("{} is not {meaning}", quote(word)))
    };
    corners.clear();
    for _ in 0..next("a number of vertices")? {
        let index = next("a vertex index")?;
        if index as usize >= vertex_count {
            return Err(format!(
                "vertex {index} is out of range: there are {vertex_count} vertices, counted from 0"
            ));
        }
        corners.push(index);
    }
    // A colour of up to four numbers may follow.
    Ok(())
}
