//! Target edge lengths from curvature.

use super::shape::{Shape, between, distance};
use super::surface::Surface;
use crate::array::Each;
use crate::point::widen;
use crate::{Error, Point, Scalar};
use core::cmp::Reverse;
use std::collections::BinaryHeap;

/// A rule for target edge lengths: short where the surface bends, long where it is flat.
///
/// ```
/// // Two triangles, folded at a right angle along their shared edge.
/// let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 1.0, 0.0], [0.5, 0.0, 1.0]];
/// let sizing = ccd::remesh::Sizing::new(0.25, 1.0).angle(0.3);
/// let targets = sizing.target_lengths(&positions, &[[0, 1, 2], [1, 0, 3]])?;
/// assert_eq!(targets[0], 0.25);
/// assert!(targets[2] > 0.5);
/// # Ok::<(), ccd::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizing {
    min_length: f64,
    max_length: f64,
    angle: f64,
    grading: f64,
}

impl Sizing {
    /// Targets will lie between these two lengths.
    pub fn new(min_length: f64, max_length: f64) -> Self {
        Self {
            min_length,
            max_length,
            angle: 0.3,
            grading: 0.5,
        }
    }

    /// How far the surface should turn along one edge. The default is 0.3 radians.
    #[must_use]
    pub fn angle(self, radians: f64) -> Self {
        let angle = radians;
        Self { angle, ..self }
    }

    /// How fast the target may grow with distance, so that a fold has room to move. The default
    /// is 0.5.
    #[must_use]
    pub fn grading(self, grading: f64) -> Self {
        Self { grading, ..self }
    }

    /// One target per vertex, for [`Remesher::adapt`](super::Remesher::adapt).
    ///
    /// # Errors
    ///
    /// A setting is not finite and positive, the lengths are out of order, a position is not
    /// finite, or a triangle repeats a vertex or names one that does not exist.
    pub fn target_lengths<T: Scalar, P: Point<T>>(
        &self,
        positions: &[P],
        triangles: &[[u32; 3]],
    ) -> Result<Vec<f64>, Error> {
        self.check()?;
        let surface = Surface::new(
            positions.iter().map(|&p| widen(p)).collect(),
            triangles,
            &[],
        )?;
        let target = |curvature: f64| {
            // `min` also turns the NaN of a vertex with no area into the longest length.
            let length = self.angle / curvature * self.max_length;
            length.min(self.max_length).max(self.min_length)
        };
        let curvatures = curvatures(&surface, self.max_length);
        let mut targets: Vec<f64> = curvatures.map(target).collect();
        self.grade(&surface, &mut targets);
        Ok(targets)
    }

    fn check(&self) -> Result<(), Error> {
        for (name, value) in [
            ("min length", self.min_length),
            ("max length", self.max_length),
            ("angle", self.angle),
            ("grading", self.grading),
        ] {
            let valid = value > 0.0 && value.is_finite();
            Error::check_parameter(valid, name, value, "finite and positive")?;
        }
        let (ordered, expected) = (self.min_length <= self.max_length, "at most the max length");
        Error::check_parameter(ordered, "min length", self.min_length, expected)
    }

    /// Lowers targets until none exceeds a neighbour's by more than the grading allows, by
    /// Dijkstra's algorithm. The bits of positive floats sort as the floats do.
    fn grade(&self, surface: &Surface, targets: &mut [f64]) {
        let bits = targets.iter().map(|target| Reverse(target.to_bits()));
        let mut pending: BinaryHeap<(Reverse<u64>, u32)> = bits.zip(0..).collect();
        while let Some((Reverse(bits), vertex)) = pending.pop() {
            let target = f64::from_bits(bits);
            if target > targets[vertex as usize] || target == self.max_length {
                continue;
            }
            let star = surface.star(vertex).iter();
            for other in star.flat_map(|&id| surface.opposite_side(id, vertex)) {
                let length = distance(surface.position(vertex), surface.position(other));
                let limit = target + self.grading * length;
                if limit < targets[other as usize] {
                    targets[other as usize] = limit;
                    pending.push((Reverse(limit.to_bits()), other));
                }
            }
        }
    }
}

/// `√(κ₁² + κ₂²)` at each vertex, with lengths measured in `unit`.
///
/// It is the norm of the mean of `angle · length · e eᵀ` over the edges `e` around the vertex. The
/// angles are signed, so the zigzag of an irregular mesh on a smooth surface cancels.
fn curvatures(surface: &Surface, unit: f64) -> impl Iterator<Item = f64> {
    let vector = |a: u32, b: u32| between(surface.position(a), surface.position(b)) / unit;
    let normal = |face| Shape::of(surface.face(face).each(|v| surface.position(v))).normal;
    let mut tensors = vec![nalgebra::Matrix3::<f64>::zeros(); surface.vertex_count()];
    for [a, b] in surface.edges() {
        let normals = surface.hinge([a, b]).map(|w| w.each(|w| normal(w.face)));
        let Some([Some(left), Some(right)]) = normals else {
            continue;
        };
        let (length, along) = (vector(a, b).norm(), vector(a, b).normalize());
        let angle = libm::atan2(left.cross(&right).dot(&along), left.dot(&right));
        let half = along * along.transpose() * (0.5 * angle * length);
        tensors[a as usize] += half;
        tensors[b as usize] += half;
    }
    let mut areas = vec![0.0; surface.vertex_count()];
    for [a, b, c] in surface.triangles() {
        let third = vector(a, b).cross(&vector(a, c)).norm() / 6.0;
        for vertex in [a, b, c] {
            areas[vertex as usize] += third;
        }
    }
    (tensors.into_iter().zip(areas)).map(|(tensor, area)| tensor.norm() / area)
}
