//! A mesh file with other positions, and all else as it was.

use std::path::{Path, PathBuf};

use super::AnimationFrame;
use super::error::{Error, Fault};
use super::layout::{Encoding, Layout, Precision, Span};
use super::listing::Listing;
use super::meshes::read_into;
use super::polygons::unit_normal;
use super::text::{encode_like, find_in_bytes};
use super::weld::Twins;

/// Gives the bytes of an OBJ, PLY, OFF or STL file with its vertices in other places.
///
/// Only the coordinates that change are replaced, and the normals of the STL facets that they belong
/// to. Every other byte stays: texture coordinates, materials, polygons, comments, line endings and
/// the encoding. The new coordinates read back as exactly the values given.
///
/// ```
/// use ccd::io::{Rewriter, read_triangulated};
///
/// let path = "examples/data/start.obj";
/// let mut positions = read_triangulated(path)?.positions().to_vec();
/// let rewriter = Rewriter::open(path)?;
/// assert_eq!(rewriter.with_positions(&positions)?, std::fs::read(path)?);
///
/// positions[0] = [0.5, 0.25, -7.0];
/// let text = String::from_utf8(rewriter.with_positions(&positions)?)?;
/// assert!(text.contains("v 0.5 0.25 -7.0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rewriter {
    path: PathBuf,
    bytes: Vec<u8>,
    listing: Listing,
    layout: Layout,
    /// For each vertex that the file lists, its index among the caller's, unless it was dropped.
    numbers: Vec<Option<u32>>,
    vertex_count: usize,
}

impl Rewriter {
    /// Reads a file. Its vertices are numbered as by [`read_triangulated`](super::read_triangulated).
    ///
    /// # Errors
    ///
    /// The file cannot be read as a mesh, or it stores coordinates as integers or 16-bit floats.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let mut listing = Listing::with_layout();
        let bytes = read_into(&path, &mut listing)?;
        let layout = listing.layout.take().unwrap_or_default();
        for (precision, name) in [
            (Precision::Integer, "integers"),
            (Precision::Half, "16-bit floats"),
        ] {
            if layout.precisions.contains(&precision) {
                let cause = format!(
                    "the file stores coordinates as {name}, which cannot hold a moved vertex: \
                     save them as float or double"
                );
                return Err(Fault::new(cause).in_file(&path));
            }
        }
        let twins = match listing.is_soup {
            true => Twins::of(&listing.positions),
            false => Twins::none(listing.positions.len()),
        };
        Ok(Self {
            numbers: twins.groups.into_iter().map(Some).collect(),
            vertex_count: twins.group_count,
            path,
            bytes,
            listing,
            layout,
        })
    }

    /// Reads a frame's file again. Its vertices are numbered as in the frame's
    /// [mesh](AnimationFrame::mesh), so welded vertices move as one, and dropped ones stay.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or the file's vertices have changed since the frame was read.
    pub fn of_frame(frame: &AnimationFrame) -> Result<Self, Error> {
        let rewriter = Self::open(frame.path())?;
        let in_file = frame.listed_vertices();
        let expected = in_file.iter().map(|&v| &frame.file.positions[v as usize]);
        if !expected.eq(&rewriter.listing.positions) {
            let fault = Fault::new("the file has changed since it was read");
            return Err(fault.in_file(frame.path()));
        }
        Ok(Self {
            numbers: in_file.iter().map(|&v| frame.vertex_in_mesh(v)).collect(),
            vertex_count: frame.mesh().positions().len(),
            ..rewriter
        })
    }

    /// Whether the file holds coordinates as `f32`, as binary STL and PLY's `float` do. New ones
    /// must then be `f32` values too.
    pub fn stores_f32(&self) -> bool {
        self.layout.precisions.contains(&Precision::Single)
    }

    /// The file's bytes, with these positions in the place of its own.
    ///
    /// # Errors
    ///
    /// There is not one position for each vertex, or a coordinate is not finite, or the file
    /// [stores `f32`](Self::stores_f32) and would round it.
    pub fn with_positions(&self, positions: &[[f64; 3]]) -> Result<Vec<u8>, Error> {
        let moved = self.listed_positions(positions);
        let moved = moved.map_err(|cause| Fault::new(cause).in_file(&self.path))?;
        let old = &self.listing.positions;

        let mut edits = Vec::new();
        for (vertex, spans) in self.layout.vertices.iter().enumerate() {
            let changed = (0..3).filter(|&axis| moved[vertex][axis] != old[vertex][axis]);
            edits.extend(changed.map(|axis| (spans[axis].clone(), moved[vertex][axis])));
        }
        for (facet, spans) in self.listing.faces().zip(&self.layout.normals) {
            if let Some(spans) = spans
                && facet.iter().any(|&v| moved[v as usize] != old[v as usize])
            {
                edits.extend(spans.clone().into_iter().zip(unit_normal(facet, &moved)));
            }
        }
        edits.sort_by_key(|(span, _)| span.start);
        Ok(self.edited(edits))
    }

    /// The new position of each vertex that the file lists.
    fn listed_positions(&self, positions: &[[f64; 3]]) -> Result<Vec<[f64; 3]>, String> {
        if positions.len() != self.vertex_count {
            let (given, count) = (positions.len(), self.vertex_count);
            return Err(format!("{given} positions were given for {count} vertices"));
        }
        for (vertex, position) in positions.iter().enumerate() {
            for (&value, precision) in position.iter().zip(self.layout.precisions) {
                let problem = if !value.is_finite() {
                    "is not a finite number"
                } else if precision == Precision::Single && f64::from(value as f32) != value {
                    "would be rounded, since the file stores f32"
                } else {
                    continue;
                };
                return Err(format!("vertex {vertex}: {value:?} {problem}"));
            }
        }
        let listed = self.numbers.iter().zip(&self.listing.positions);
        Ok(Vec::from_iter(listed.map(|(number, &old)| {
            number.map_or(old, |number| positions[number as usize])
        })))
    }

    /// The edits are in the file's order.
    fn edited(&self, mut edits: Vec<(Span, f64)>) -> Vec<u8> {
        let (header, body) = self.bytes.split_at(self.layout.body_start);
        if let Encoding::Text = self.layout.encoding {
            find_in_bytes(body, edits.iter_mut().map(|(span, _)| span));
        }
        let (mut bytes, mut copied) = (header.to_vec(), 0);
        for (span, value) in edits {
            bytes.extend(&body[copied..span.start]);
            match (self.layout.encoding, span.len()) {
                // An `f32` gets all the digits of its `f64` too. Then a program that reads the text
                // as `f64` finds the same value.
                (Encoding::Text, _) => bytes.extend(encode_like(body, &format!("{value:?}"))),
                (Encoding::BigEndian, 4) => bytes.extend((value as f32).to_be_bytes()),
                (Encoding::BigEndian, _) => bytes.extend(value.to_be_bytes()),
                (Encoding::LittleEndian, 4) => bytes.extend((value as f32).to_le_bytes()),
                (Encoding::LittleEndian, _) => bytes.extend(value.to_le_bytes()),
            }
            copied = span.end;
        }
        bytes.extend(&body[copied..]);
        bytes
    }
}
