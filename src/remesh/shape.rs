//! Floating-point measures of triangles. They choose good operations; safety does not rest on them.

use super::{Change, Corner, Operation, VertexData};
use crate::array::Each;
use crate::point::Xyz;

pub(super) type Vector = nalgebra::Vector3<f64>;

/// The sine of the largest bend at which a boundary still counts as straight. It allows for the
/// rounding of midpoints.
const STRAIGHT: f64 = 1e-9;

/// What a new triangle must satisfy.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub max_turn: f64,
    pub min_quality: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_turn: 0.5,
            min_quality: 0.4,
        }
    }
}

impl Limits {
    pub fn allow<D: VertexData>(&self, change: &Change<'_, D>) -> bool {
        let at_rest = |corner: &Corner<'_, D>| corner.data.rest_position();
        let shapes = |place: &dyn Fn(&Corner<'_, D>) -> Xyz| {
            [&change.before, &change.after].each(|triangles| {
                let corners = triangles.iter().map(|t| t.each_ref().each(place));
                corners.map(Shape::of).collect::<Vec<_>>()
            })
        };
        let now = shapes(&|corner| corner.position);
        if !allow_turn(change.operation, &now, self.max_turn) {
            return false;
        }
        if at_rest(&change.before[0][0]).is_none() {
            return self.allow_quality(change.operation, &now);
        }
        let rest = shapes(&|corner| at_rest(corner).unwrap_or(corner.position));
        self.allow_quality(change.operation, &rest)
            && allow_turn(change.operation, &rest, core::f64::consts::FRAC_PI_2)
    }

    fn allow_quality(&self, operation: Operation, [before, after]: &[Vec<Shape>; 2]) -> bool {
        let worst = |shapes: &[Shape]| shapes.iter().map(|s| s.quality).fold(1.0, f64::min);
        // Even the best split of a thin triangle can halve its quality, and it must not stay long.
        let slack = match operation {
            Operation::Split => 0.5,
            _ => 1.0,
        };
        worst(after) >= self.min_quality.min(slack * worst(before))
    }
}

/// Is each new triangle's normal defined, and near that of the triangles it replaces?
fn allow_turn(operation: Operation, [before, after]: &[Vec<Shape>; 2], max_turn: f64) -> bool {
    let min_cosine = libm::cos(max_turn) - 4.0 * f64::EPSILON;
    after.iter().enumerate().all(|(index, new)| {
        let replaced = match operation {
            Operation::Split => &before[index / 2..=index / 2],
            Operation::Flip => &before[..],
            Operation::Collapse => &before[index..=index],
        };
        let mut old_normals = replaced.iter().filter_map(|old| old.normal);
        (new.normal).is_some_and(|new| old_normals.all(|old| old.dot(&new) >= min_cosine))
    })
}

pub(super) struct Shape {
    /// Of unit length. `None` if the triangle has no area, as far as floats can tell.
    pub normal: Option<Vector>,
    /// `4√3 · area / Σ side²`, or 0 if there is no normal.
    pub quality: f64,
}

impl Shape {
    pub fn of([a, b, c]: [Xyz; 3]) -> Self {
        let (u, v) = (between(a, b), between(a, c));
        let size = u.amax().max(v.amax());
        let (u, v) = (u / size, v / size);
        let cross = u.cross(&v);
        let twice_area = cross.norm();
        // The test also fails on the NaN that a size of 0 or infinity gives.
        let normal = (twice_area > 8.0 * f64::EPSILON).then(|| cross / twice_area);
        let squares = u.norm_squared() + v.norm_squared() + (u - v).norm_squared();
        let quality = normal.map_or(0.0, |_| 12.0_f64.sqrt() * twice_area / squares);
        Self { normal, quality }
    }
}

pub(super) fn between(from: Xyz, to: Xyz) -> Vector {
    Vector::from(to) - Vector::from(from)
}

/// Free of the overflow and underflow that squaring would bring.
pub(super) fn distance(a: Xyz, b: Xyz) -> f64 {
    let difference = between(a, b);
    let size = difference.amax();
    if size == 0.0 || size.is_infinite() {
        return size;
    }
    size * (difference / size).norm()
}

/// Does the path go straight on at its middle point?
pub(super) fn is_straight([a, b, c]: [Xyz; 3]) -> bool {
    let direction = |from, to| between(from, to) / distance(from, to);
    a == b || b == c || (direction(a, b) - direction(b, c)).norm() <= STRAIGHT
}
