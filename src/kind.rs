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

    /// The corners of the pair's polygon, in order round its rim. Each is a point of the first
    /// primitive minus a point of the second. Every other fact about the polygon comes from here.
    #[inline(always)]
    pub(crate) const fn corners(self) -> &'static [[usize; 2]] {
        match self {
            Self::VertexFace => &[[0, 1], [0, 2], [0, 3]],
            Self::EdgeEdge => &[[0, 2], [1, 2], [1, 3], [0, 3]],
            Self::VertexEdge => &[[0, 1], [0, 2]],
            Self::VertexVertex => &[[0, 1]],
        }
    }

    /// The kind whose formulas serve a parallelogram, or else a triangle. With its last point
    /// repeated, an edge or a vertex is a collapsed face.
    #[inline(always)]
    pub(crate) const fn of_shape(is_parallelogram: bool) -> Self {
        if is_parallelogram {
            Self::EdgeEdge
        } else {
            Self::VertexFace
        }
    }

    #[inline(always)]
    pub(crate) const fn is_parallelogram(self) -> bool {
        self.corner_count() == 4
    }

    #[inline(always)]
    pub(crate) const fn corner_count(self) -> usize {
        self.corners().len()
    }

    pub(crate) const fn has_interior(self) -> bool {
        self.corner_count() > 2
    }

    pub(crate) const fn side_count(self) -> usize {
        if self.has_interior() {
            self.corner_count()
        } else {
            self.corner_count() - 1
        }
    }

    /// How many of the pair's points belong to its first primitive.
    #[inline(always)]
    pub(crate) const fn first_count(self) -> usize {
        self.corners()[0][1]
    }

    /// The points whose differences are the polygon's first corner `p`, and its sides `u` and `v`
    /// from there to the second corner and to the last.
    #[inline(always)]
    pub(crate) const fn spanning_points(self) -> [[usize; 2]; 3] {
        /// Neighbouring corners have a point in common, which cancels in their difference.
        const fn side([a, b]: [usize; 2], [c, d]: [usize; 2]) -> [usize; 2] {
            if a == c { [b, d] } else { [c, a] }
        }
        const fn of(kind: Kind) -> [[usize; 2]; 3] {
            let corners = kind.corners();
            let (first, last) = (corners[0], corners[corners.len() - 1]);
            [first, side(first, corners[1]), side(first, last)]
        }
        if self.is_parallelogram() {
            const { of(Self::EdgeEdge) }
        } else {
            const { of(Self::VertexFace) }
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
