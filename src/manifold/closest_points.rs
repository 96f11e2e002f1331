//! The closest points of a pair at one time, and the features that they lie on.

use nalgebra::Vector3;

use crate::array::Each;
use crate::body::Element;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::point::Trajectory;
use crate::traverse::Candidate;

/// Lengths below this share of a pair's size are taken to be rounding noise. Closest points are far
/// more accurate than that.
///
/// The normal cone of a flat seam has no width. If noise counted as a lean, the faces on both sides
/// of the seam could each defer to the other, and neither would give a contact.
pub(super) const NOISE: f64 = power_of_two(-44);

/// A direction lies in a plane when it is within this angle. The normal of a touch is good to about
/// seven digits.
pub(super) const IN_PLANE: f64 = 1e-6;

/// A pair's closest points at one time.
pub(crate) struct ClosestPoints<'a> {
    pub(crate) candidate: &'a Candidate<'a>,
    pub(crate) time: f64,
    /// Of the four points. Those of the first primitive sum to 1, and those of the second to −1.
    pub(crate) weights: [f64; 4],
    /// From the second primitive towards the first.
    pub(crate) normal: Vector3<f64>,
    pub(crate) distance: f64,
    pub(crate) gap: f64,
    /// The sum of the offsets from the first point to the others, in the 1-norm.
    pub(crate) size: f64,
    /// Lengths below this may be rounding errors of these points.
    pub(super) noise: f64,
}

impl ClosestPoints<'_> {
    /// The vector from one moving point to another at a time. Subtracting before interpolating
    /// keeps the precision of a small pair that is far from the origin.
    #[inline]
    pub(crate) fn offset(point: &Trajectory, from: &Trajectory, time: f64) -> Vector3<f64> {
        per_axis!(k => (1.0 - time) * (point[k][0] - from[k][0]) + time * (point[k][1] - from[k][1])).into()
    }

    /// The vector from one vertex to another, in the body of the first (0) or the second (1)
    /// primitive.
    #[inline(always)]
    pub(crate) fn arm(&self, side: usize, [from, to]: [u32; 2]) -> Vector3<f64> {
        let state = &self.candidate.bodies[self.candidate.pair.bodies[side]];
        let trajectories = &state.shape().trajectories;
        state.turned(
            Self::offset(
                &trajectories[to as usize],
                &trajectories[from as usize],
                self.time,
            ),
            self.time,
        )
    }

    /// How far apart the two points are along the normal, at any time.
    #[inline]
    pub(crate) fn along_normal(&self, time: f64) -> f64 {
        if time == self.time {
            return self.distance;
        }
        let trajectories = self.candidate.moving.trajectories;
        let term = |point: usize| {
            let offset = Self::offset(&trajectories[point], &trajectories[0], time);
            self.weights[point] * self.normal.dot(&offset)
        };
        let sum = term(1) + term(2) + term(3);
        if sum.is_finite() { sum } else { f64::MAX }
    }

    /// How far the two points move past each other during the step.
    pub(crate) fn slide(&self) -> f64 {
        let trajectories = self.candidate.moving.trajectories;
        let term = |point: usize| {
            let [start, end] =
                [0.0, 1.0].each(|time| Self::offset(&trajectories[point], &trajectories[0], time));
            (end - start) * self.weights[point]
        };
        (term(1) + term(2) + term(3)).cross(&self.normal).norm()
    }

    /// These points with the normal of a face in place of their own. The face is one of the
    /// primitives, or lies on one that is an edge. `None` if no such normal is within an angle
    /// whose sine is `lean`.
    pub(crate) fn levelled(self, lean: f64) -> Option<Self> {
        let (pair, bodies) = (self.candidate.pair, self.candidate.bodies);
        let level_normal = |side: usize, [a, b, c]: [u32; 3]| {
            let across = self.arm(side, [a, b]).cross(&self.arm(side, [a, c]));
            let (cosine, square) = (across.dot(&self.normal), across.norm_squared());
            let is_level = square.is_normal() && cosine * cosine >= (1.0 - lean * lean) * square;
            is_level.then(|| across / square.sqrt().copysign(cosine))
        };
        let normal = [1, 0]
            .into_iter()
            .find_map(|side| match *pair.primitives()[side] {
                [a, b, c] => level_normal(side, [a, b, c]),
                [a, b] => {
                    let mut faces = bodies[pair.bodies[side]].shape().topology.faces_on([a, b]);
                    faces.find_map(|(_, c)| level_normal(side, [a, b, c]))
                }
                _ => None,
            })?;
        let distance = self.distance * normal.dot(&self.normal);
        Some(Self {
            normal,
            distance,
            ..self
        })
    }

    /// The vertex, edge or face that one primitive's point is inside.
    pub(super) fn feature(&self, side: usize) -> Element {
        let first = side * self.candidate.pair.indices.kind.first_count();
        let vertices = self.candidate.pair.primitives()[side]
            .iter()
            .zip(&self.weights[first..]);
        let mut used = vertices
            .filter(|(_, weight)| **weight != 0.0)
            .map(|(&vertex, _)| vertex);
        match [used.next(), used.next(), used.next()] {
            [.., Some(_)] => Element::Triangle(self.candidate.pair.indices.triangle),
            [Some(a), Some(b), _] => Element::Edge([a, b]),
            [vertex, ..] => {
                Element::Vertex(vertex.unwrap_or(self.candidate.pair.indices.vertices[first]))
            }
        }
    }

    /// For a vertex that touches a face whose normal is `plane`: whether the surface continues in
    /// that plane on the side that the vertex came from. If it does not, the vertex has hit a rim,
    /// and the face's normal would be the wrong one.
    pub(super) fn came_over_plane(&self, plane: &Vector3<f64>) -> bool {
        let shape = self.candidate.bodies[self.candidate.pair.bodies[1]].shape();
        let adjacent = shape.topology.adjacent();
        let way = |from: u32, to: u32| self.arm(1, [from, to]).normalize();
        let is_level = |way: &Vector3<f64>| way.dot(plane).abs() <= IN_PLANE;
        match self.feature(1) {
            Element::Triangle(_) => true,
            Element::Edge([a, b]) => adjacent.get(a).iter().any(|third| {
                !self.candidate.pair.primitives()[1].contains(third)
                    && adjacent.get(b).binary_search(third).is_ok()
                    && is_level(&way(a, *third))
            }),
            Element::Vertex(vertex) => adjacent.get(vertex).iter().any(|&end| {
                let way = way(vertex, end);
                is_level(&way) && way.dot(&self.normal) > IN_PLANE
            }),
        }
    }

    /// Whether the closest point of a face is on its rim.
    pub(crate) fn is_on_rim(&self) -> bool {
        self.weights.contains(&0.0)
    }
}
