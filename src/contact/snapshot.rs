//! The difference of two primitives at one time, scaled so that products stay in range.

use crate::Kind;
use crate::array::Each;
use crate::number::vector::per_axis;
use crate::point::Xyz;

pub(super) type Vector = nalgebra::Vector3<f64>;

/// Sizes at which a product of four lengths, each down to the noise, is a normal float.
const PLAIN_SIZES: core::ops::Range<f64> = 1e-30..1e30;

/// Lengths below this share of the size may be rounding error alone. A corner carries four
/// roundings and the search for the closest point a few more.
const NOISE: f64 = 16.0 * f64::EPSILON;

/// A pair of primitives over the step.
pub(super) struct Frames<'a> {
    pub kind: Kind,
    pub start: &'a [Xyz; 4],
    pub end: &'a [Xyz; 4],
}

/// First primitive minus second: the points `q0 + s (q1 − q0) + u (q2 − q0)`, over the unit square
/// for two edges and over `s + u ≤ 1` otherwise.
pub(super) struct Snapshot {
    pub kind: Kind,
    pub corners: [Vector; 3],
    /// A bound on the corners' coordinates and on the terms that were summed to get them.
    pub size: f64,
    /// True lengths are these times two to this power.
    exponent: i32,
}

impl<'a> Frames<'a> {
    pub fn new(kind: Kind, start: &'a [Xyz; 4], end: &'a [Xyz; 4]) -> Self {
        Self { kind, start, end }
    }

    /// The pair at a time between −1 and 1.
    #[inline]
    pub fn at(&self, t: f64) -> Snapshot {
        // Subtracting first keeps the precision of a small pair far from the origin.
        let (from, to) = (self.corners(self.start), self.corners(self.end));
        let size = (1.0 - t) * largest(&from) + t.abs() * largest(&to);
        if !PLAIN_SIZES.contains(&size) {
            return self.rescaled_at(t);
        }
        let corner = |i: usize| from[i] * (1.0 - t) + to[i] * t;
        Snapshot {
            kind: self.kind,
            corners: [corner(0), corner(1), corner(2)],
            size,
            exponent: 0,
        }
    }

    #[cold]
    fn rescaled_at(&self, t: f64) -> Snapshot {
        let terms = [self.term(self.start, 1.0 - t), self.term(self.end, t)];
        let exponents = terms.iter().flatten().map(|&(_, exponent)| exponent);
        let mut sum = Snapshot {
            kind: self.kind,
            corners: [Vector::zeros(); 3],
            size: 0.0,
            exponent: exponents.max().unwrap_or(0),
        };
        for (corners, exponent) in terms.into_iter().flatten() {
            let corners = corners.each(|q| scale(q, exponent - sum.exponent));
            sum.size += largest(&corners);
            for (total, corner) in sum.corners.iter_mut().zip(corners) {
                *total += corner;
            }
        }
        sum
    }

    /// One frame's corners times `weight`, as values near 1 and an exponent. `None` for zero.
    fn term(&self, points: &[Xyz; 4], weight: f64) -> Option<([Vector; 3], i32)> {
        let mut corners = self.corners(points);
        let overflows = largest(&corners).is_infinite();
        if overflows {
            corners = self.corners(&points.each(|point| point.each(|x| 0.5 * x)));
        }
        let (size, size_exponent) = libm::frexp(largest(&corners));
        let (weight, weight_exponent) = libm::frexp(weight);
        (size != 0.0 && weight != 0.0).then(|| {
            let corners = corners.each(|q| scale(q, -size_exponent) * weight);
            let exponent = size_exponent + weight_exponent + i32::from(overflows);
            (corners, exponent)
        })
    }

    #[inline]
    fn corners(&self, points: &[Xyz; 4]) -> [Vector; 3] {
        // Naming each kind lets the compiler read the table.
        match self.kind {
            Kind::VertexFace => corners_of(Kind::VertexFace, points),
            Kind::EdgeEdge => corners_of(Kind::EdgeEdge, points),
            Kind::VertexEdge => corners_of(Kind::VertexEdge, points),
            Kind::VertexVertex => corners_of(Kind::VertexVertex, points),
        }
    }
}

impl Snapshot {
    /// The length below which a result may be rounding error alone.
    #[inline]
    pub fn noise(&self) -> f64 {
        NOISE * self.size
    }

    /// The directions in which `s` and `u` grow.
    #[inline]
    pub fn sides(&self) -> [Vector; 2] {
        let [q0, q1, q2] = self.corners;
        [q1 - q0, q2 - q0]
    }

    /// A length in the caller's units.
    #[inline]
    pub fn unscale(&self, length: f64) -> f64 {
        match self.exponent {
            0 => length,
            exponent => libm::scalbn(length, exponent).min(f64::MAX),
        }
    }
}

/// The polygon's first corner and its two neighbours. Where it has too few, the first stands in.
#[inline(always)]
fn corners_of(kind: Kind, points: &[Xyz; 4]) -> [Vector; 3] {
    let corners = kind.corners();
    per_axis!(index => {
        let corner = if index == 2 && kind.is_parallelogram() { 3 } else { index };
        let [i, j] = corners[corner % corners.len()];
        per_axis!(k => points[i][k] - points[j][k]).into()
    })
}

#[inline]
fn largest([a, b, c]: &[Vector; 3]) -> f64 {
    let of = |q: &Vector| q.x.abs().max(q.y.abs()).max(q.z.abs());
    of(a).max(of(b)).max(of(c))
}

fn scale(vector: Vector, exponent: i32) -> Vector {
    vector.map(|x| libm::scalbn(x, exponent))
}
