//! One shape for every pair: the difference of its primitives.

use crate::number::vector::{self, Vector, per_axis};
use crate::number::{Grid, Ring, Sign};
use crate::point::{Track, check_finite_step, position};
use crate::{Error, Kind};

/// A pair's points at both ends of the step. A pair with fewer than four repeats its last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion<'a> {
    pub(crate) kind: Kind,
    pub(crate) tracks: &'a [Track; 4],
}

/// The points whose differences are a polygon's `p`, `u` and `v`.
#[inline(always)]
pub(super) const fn spanning_points(is_parallelogram: bool) -> [[usize; 2]; 3] {
    if is_parallelogram {
        [[0, 2], [1, 0], [2, 3]]
    } else {
        [[0, 1], [1, 2], [1, 3]]
    }
}

impl Motion<'_> {
    pub(super) fn coordinates(&self) -> impl Iterator<Item = f64> {
        self.tracks.as_flattened().as_flattened().iter().copied()
    }

    /// The grid of each axis. See [`Grid::per_axis`].
    pub(crate) fn grids(&self) -> [Grid; 3] {
        per_axis!(k => Grid::holding(self.tracks.iter().flat_map(|track| track[k])))
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.coordinates().all(f64::is_finite)
    }

    /// Names the first point that is not finite.
    #[cold]
    pub(crate) fn check_finite(&self) -> Result<(), Error> {
        let [start, end] = [0, 1].map(|frame| self.tracks.map(|track| position(&track, frame)));
        check_finite_step(&start, &end)
    }

    /// Builds each coordinate from its axis and the two inputs that it is the difference of, at
    /// the start and at the end.
    #[inline(always)]
    pub(super) fn polygon<R>(&self, line: impl Fn(usize, [f64; 2], [f64; 2]) -> R) -> Polygon<R> {
        let points = spanning_points(self.kind == Kind::EdgeEdge);

        let [p, u, v] = per_axis!(row => {
            let (a, b) = (&self.tracks[points[row][0]], &self.tracks[points[row][1]]);
            per_axis!(k => line(k, [a[k][0], b[k][0]], [a[k][1], b[k][1]]))
        });
        Polygon {
            kind: self.kind,
            p,
            u,
            v,
        }
    }
}

/// All differences between a point of the first primitive and a point of the second. The
/// primitives are as far apart as the origin is from this.
///
/// The corners are `p, p + u, p + u + v, p + v` for two edges and `p, p + u, p + v` for a vertex
/// and a face. A vertex and an edge use the first two, and two vertices the first.
#[derive(Clone, Debug)]
pub(crate) struct Polygon<R> {
    pub(crate) kind: Kind,
    pub(crate) p: Vector<R>,
    pub(crate) u: Vector<R>,
    pub(crate) v: Vector<R>,
}

impl Kind {
    pub(crate) const fn corner_count(self) -> usize {
        match self {
            Self::EdgeEdge => 4,
            Self::VertexFace => 3,
            Self::VertexEdge => 2,
            Self::VertexVertex => 1,
        }
    }

    pub(super) const fn has_interior(self) -> bool {
        self.corner_count() > 2
    }

    pub(super) const fn side_count(self) -> usize {
        if self.has_interior() {
            self.corner_count()
        } else {
            self.corner_count() - 1
        }
    }
}

impl<R> Polygon<R> {
    #[inline(always)]
    pub(super) fn map<Q>(&self, convert: impl Fn(&R) -> Q) -> Polygon<Q> {
        Polygon {
            kind: self.kind,
            p: per_axis!(k => convert(&self.p[k])),
            u: per_axis!(k => convert(&self.u[k])),
            v: per_axis!(k => convert(&self.v[k])),
        }
    }
}

impl<R: Ring> Polygon<R> {
    #[inline(always)]
    pub(super) fn corner(&self, index: usize) -> Vector<R> {
        match (index, self.kind) {
            (0, _) => self.p.clone(),
            (1, _) => vector::sum(&self.p, &self.u),
            (2, Kind::EdgeEdge) => vector::sum(&vector::sum(&self.p, &self.u), &self.v),
            _ => vector::sum(&self.p, &self.v),
        }
    }

    /// From a corner to the next.
    #[inline(always)]
    pub(super) fn side(&self, index: usize) -> Vector<R> {
        match (index, self.kind) {
            (0, _) => self.u.clone(),
            (1, Kind::EdgeEdge) => self.v.clone(),
            (1, _) => vector::difference(&self.v, &self.u),
            (2, Kind::EdgeEdge) => vector::negated(&self.u),
            _ => vector::negated(&self.v),
        }
    }

    #[inline(always)]
    pub(super) fn normal(&self) -> Vector<R> {
        vector::cross(&self.u, &self.v)
    }

    /// Zero when the four points are in one plane.
    #[inline(always)]
    pub(super) fn volume(&self) -> R {
        vector::dot(&self.p, &self.normal())
    }
}

/// A sign that [`holds_origin`] asks for.
#[derive(Clone, Copy)]
pub(crate) enum Ask {
    /// A component of the cross product of a corner and the next, all the way round.
    Area { corner: usize, axis: usize },
    /// A coordinate of a corner.
    Coordinate { corner: usize, axis: usize },
}

/// Whether a convex polygon, perhaps collapsed, holds the origin, given that both lie in a plane.
pub(crate) fn holds_origin(corner_count: usize, mut sign: impl FnMut(Ask) -> Sign) -> bool {
    for axis in 0..3 {
        let mut seen = Sign::Zero;
        for corner in 0..corner_count {
            match sign(Ask::Area { corner, axis }) {
                Sign::Zero => {}
                area if area.opposes(seen) => return false,
                area => seen = area,
            }
        }
        // The areas sum to that of the projection, so this one shows the plane truly.
        if seen != Sign::Zero {
            return true;
        }
    }
    // Neighbouring corners are in line with the origin: it is a corner, or all are on one line.
    (0..3).all(|axis| {
        let first = sign(Ask::Coordinate { corner: 0, axis });
        first == Sign::Zero
            || (1..corner_count).any(|corner| sign(Ask::Coordinate { corner, axis }) != first)
    })
}
