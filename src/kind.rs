//! The kinds of primitive pair.

use core::fmt;

/// Which two primitives a query's points describe.
///
/// Where a function takes a kind and four points, a pair with fewer repeats its last point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `[vertex, f0, f1, f2]`.
    VertexFace,
    /// `[a0, a1, b0, b1]`.
    EdgeEdge,
    /// `[vertex, e0, e1]`.
    VertexEdge,
    /// `[a, b]`.
    VertexVertex,
}

impl Kind {
    /// How many points the pair has.
    pub const fn point_count(self) -> usize {
        match self {
            Self::VertexFace | Self::EdgeEdge => 4,
            Self::VertexEdge => 3,
            Self::VertexVertex => 2,
        }
    }

    /// Overwrites the entries beyond the pair's points with its last.
    #[inline(always)]
    pub(crate) fn padded<P: Copy>(self, [a, b, c, d]: [P; 4]) -> [P; 4] {
        match self {
            Self::VertexFace | Self::EdgeEdge => [a, b, c, d],
            Self::VertexEdge => [a, b, c, c],
            Self::VertexVertex => [a, b, b, b],
        }
    }
}

/// Writes `vf`, `ee`, `ve` or `vv`, as in the CSV files.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::VertexFace => "vf",
            Self::EdgeEdge => "ee",
            Self::VertexEdge => "ve",
            Self::VertexVertex => "vv",
        })
    }
}
