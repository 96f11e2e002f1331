//! Where a mesh file keeps its coordinates, so that they can be replaced.

use std::ops::Range;

/// The bytes of one number. In a binary file they are counted from the start of the body. In a
/// text file they are those of the body after [decoding](super::text::decode).
pub(super) type Span = Range<usize>;

/// How the numbers in a file's body are written.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Encoding {
    #[default]
    Text,
    BigEndian,
    LittleEndian,
}

/// Which values a coordinate can have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Precision {
    #[default]
    Double,
    Single,
    Half,
    Integer,
}

/// A vertex as a reader has found it.
#[derive(Clone, Debug, Default)]
pub(super) struct Vertex {
    pub position: [f64; 3],
    pub spans: [Span; 3],
}

/// The default describes a file that is all text, and is read as `f64`.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// The length of the header, if that is not read in the same way as the body.
    pub body_start: usize,
    pub encoding: Encoding,
    /// Of x, y and z.
    pub precisions: [Precision; 3],
    /// The coordinates of each listed vertex.
    pub vertices: Vec<[Span; 3]>,
    /// The normal of each STL facet, if it has one.
    pub normals: Vec<Option<[Span; 3]>>,
}
