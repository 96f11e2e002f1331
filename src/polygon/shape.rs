//! One shape for every pair: the difference of its primitives.

use crate::array::Each;
use crate::number::vector::{self, Vector, per_axis};
use crate::number::{Grid, Ring};
use crate::point::{Trajectory, Xyz, check_finite_step, position};
use crate::{Error, Kind};

/// A pair's points at both ends of the step. A pair with fewer than four repeats its last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingPair<'a> {
    pub(crate) kind: Kind,
    pub(crate) trajectories: &'a [Trajectory; 4],
}

impl MovingPair<'_> {
    /// The points at the start (0) or at the end (1).
    pub(crate) fn frame(&self, frame: usize) -> [Xyz; 4] {
        self.trajectories
            .each(|trajectory| position(&trajectory, frame))
    }

    pub(crate) fn coordinates(&self) -> impl Iterator<Item = f64> {
        self.trajectories
            .as_flattened()
            .as_flattened()
            .iter()
            .copied()
    }

    /// The grid of each axis. See [`Grid::per_axis`].
    pub(crate) fn grids(&self) -> [Grid; 3] {
        let [a, b, c, d] = self.trajectories;
        per_axis!(k => Grid::holding([a[k], b[k], c[k], d[k]].as_flattened().iter().copied()))
    }

    /// The one grid on which distances keep their meaning, throughout the step.
    pub(super) fn grid_with(&self, gap: f64) -> Grid {
        Grid::holding(self.coordinates().chain([gap]))
    }

    /// Whether no point moves.
    #[inline(always)]
    pub(crate) fn is_still(&self) -> bool {
        (self.trajectories.as_flattened().iter()).all(|[start, end]| start == end)
    }

    /// Whether a point of one primitive starts where a point of the other does, as happens all over
    /// a mesh whose vertices are not welded.
    #[inline(always)]
    pub(crate) fn starts_at_a_corner(&self) -> bool {
        let meet = |&[a, b]: &[usize; 2]| {
            (0..3).all(|k| self.trajectories[a][k][0] == self.trajectories[b][k][0])
        };
        if self.kind.is_parallelogram() {
            Kind::EdgeEdge.corners().iter().any(meet)
        } else {
            Kind::VertexFace.corners().iter().any(meet)
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.coordinates().all(f64::is_finite)
    }

    /// Names the first point that is not finite.
    #[cold]
    pub(crate) fn check_finite(&self) -> Result<(), Error> {
        check_finite_step(&self.frame(0), &self.frame(1))
    }

    /// Builds each coordinate from its axis and the two inputs that it is the difference of, at
    /// the start and at the end.
    #[inline(always)]
    pub(crate) fn polygon<R>(&self, line: impl Fn(usize, [f64; 2], [f64; 2]) -> R) -> Polygon<R> {
        Polygon::spanning(self.kind, self.trajectories, line)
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

impl<R> Polygon<R> {
    /// [`MovingPair::polygon`] for trajectories of any type.
    #[inline(always)]
    pub(super) fn spanning<T: Copy>(
        kind: Kind,
        trajectories: &[[[T; 2]; 3]; 4],
        line: impl Fn(usize, [T; 2], [T; 2]) -> R,
    ) -> Self {
        let points = kind.spanning_points();
        let [p, u, v] = per_axis!(row => {
            let (a, b) = (&trajectories[points[row][0]], &trajectories[points[row][1]]);
            per_axis!(k => line(k, [a[k][0], b[k][0]], [a[k][1], b[k][1]]))
        });
        Self { kind, p, u, v }
    }

    #[inline(always)]
    pub(crate) fn map<Q>(&self, convert: impl Fn(&R) -> Q) -> Polygon<Q> {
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
    pub(crate) fn corner(&self, index: usize) -> Vector<R> {
        R::formula(
            #[inline(always)]
            || per_axis!(k => self.coordinate(index, k)),
        )
    }

    #[inline(always)]
    pub(super) fn coordinate(&self, corner: usize, axis: usize) -> R {
        R::formula(
            #[inline(always)]
            || {
                let (p, u, v) = (&self.p[axis], &self.u[axis], &self.v[axis]);
                match (corner, self.kind) {
                    (0, _) => p.clone(),
                    (1, _) => p.plus(u),
                    (2, Kind::EdgeEdge) => p.plus(u).plus(v),
                    _ => p.plus(v),
                }
            },
        )
    }

    /// From a corner to the next.
    #[inline(always)]
    pub(crate) fn side(&self, index: usize) -> Vector<R> {
        R::formula(
            #[inline(always)]
            || match (index, self.kind) {
                (0, _) => self.u.clone(),
                (1, Kind::EdgeEdge) => self.v.clone(),
                (1, _) => vector::difference(&self.v, &self.u),
                (2, Kind::EdgeEdge) => vector::negated(&self.u),
                _ => vector::negated(&self.v),
            },
        )
    }

    #[inline(always)]
    pub(crate) fn normal(&self) -> Vector<R> {
        vector::cross(&self.u, &self.v)
    }

    /// Zero when the four points are in one plane.
    #[inline(always)]
    pub(crate) fn volume(&self) -> R {
        R::formula(
            #[inline(always)]
            || vector::dot(&self.p, &self.normal()),
        )
    }
}
