//! The point of a triangle or parallelogram that is nearest the origin.

use super::snapshot::{Snapshot, Vector};
use crate::Kind;
use crate::array::Each;

/// The nearest point of a [`Snapshot`], in its units.
pub(super) struct Closest {
    /// `s` and `u`.
    pub parameters: [f64; 2],
    pub distance: f64,
    /// Towards the point, of any length. It means nothing at a distance within the noise.
    pub direction: Vector,
    /// When the point is inside the polygon: 1 if the direction is the plane's normal, else −1.
    pub side: Option<f64>,
}

/// An orthogonal basis of a polygon's plane.
///
/// Solving in it is backward stable. The usual normal equations square the condition number, and
/// lose every digit on edges within 1e-8 of parallel.
pub(super) struct Plane {
    along: Vector,
    across: Vector,
}

impl Plane {
    /// `None` if the polygon is no wider than `width`.
    #[inline]
    pub fn of(snapshot: &Snapshot, width: f64) -> Option<Self> {
        let [along, other] = snapshot.sides();
        if along.norm_squared() <= width * width {
            return None;
        }
        let across = reject(other, along);
        (across.norm_squared() > width * width).then_some(Self { along, across })
    }

    /// The unit vector along `(q1 − q0) × (q2 − q0)`.
    #[inline]
    pub fn normal(&self) -> Vector {
        self.along.cross(&self.across).normalize()
    }
}

impl Closest {
    #[inline]
    pub fn of(snapshot: &Snapshot) -> Self {
        Self::inside(snapshot).unwrap_or_else(|| Self::on_boundary(snapshot))
    }

    /// The weights of the pair's four points, as [`Contact`](super::Contact) has them.
    #[inline]
    pub fn weights(&self, kind: Kind) -> [f64; 4] {
        let [s, u] = self.parameters;
        if kind == Kind::EdgeEdge {
            [1.0 - s, s, u - 1.0, -u]
        } else {
            // On the far side `s` is `1 − u`, so in this order the first corner gets exactly no weight.
            [1.0, -(1.0 - u - s).max(0.0), -s, -u]
        }
    }

    #[inline]
    fn inside(snapshot: &Snapshot) -> Option<Self> {
        // A thinner polygon is its own boundary, to well within the noise.
        let plane = Plane::of(snapshot, 0.25 * snapshot.noise())?;
        let Plane { along, across } = &plane;
        let corner = snapshot.corners[0];
        let u = -reject(corner, *along).dot(across) / across.norm_squared();
        let s = -(corner + snapshot.sides()[1] * u).dot(along) / along.norm_squared();
        let reach = match snapshot.kind {
            Kind::EdgeEdge => s.max(u),
            _ => s + u,
        };
        (s >= 0.0 && u >= 0.0 && reach <= 1.0).then(|| {
            let normal = plane.normal();
            let height = normal.dot(&corner);
            let side = 1.0_f64.copysign(height);
            Self {
                parameters: [s, u],
                distance: height.abs(),
                direction: normal * side,
                side: Some(side),
            }
        })
    }

    #[inline]
    fn on_boundary(snapshot: &Snapshot) -> Self {
        let [q0, q1, q2] = snapshot.corners;
        let [first, second] = snapshot.sides();
        let mut best = OnSide::new(q0, first, |s| [s, 0.0]);
        match snapshot.kind {
            Kind::VertexFace => {
                best.improve(OnSide::new(q0, second, |u| [0.0, u]), snapshot);
                best.improve(OnSide::new(q1, q2 - q1, |u| [1.0 - u, u]), snapshot);
            }
            Kind::EdgeEdge => {
                best.improve(OnSide::new(q0, second, |u| [0.0, u]), snapshot);
                best.improve(OnSide::new(q1, second, |u| [1.0, u]), snapshot);
                best.improve(OnSide::new(q2, first, |s| [s, 1.0]), snapshot);
            }
            Kind::VertexEdge | Kind::VertexVertex => {}
        }
        Self {
            parameters: best.parameters,
            distance: best.squared_distance.sqrt(),
            // Cancellation leaves an error along the side, which would tilt a short vector.
            direction: best
                .tangent
                .map_or(best.point, |side| reject(best.point, side)),
            side: None,
        }
    }
}

/// The nearest point of one side.
struct OnSide {
    parameters: [f64; 2],
    point: Vector,
    squared_distance: f64,
    /// The side, unless the point is one of its ends.
    tangent: Option<Vector>,
}

impl OnSide {
    #[inline]
    fn new(from: Vector, side: Vector, parameters: impl Fn(f64) -> [f64; 2]) -> Self {
        let (ahead, squared_length) = (-from.dot(&side), side.norm_squared());
        let (share, tangent) = if ahead <= 0.0 {
            (0.0, None)
        } else if ahead >= squared_length {
            (1.0, None)
        } else {
            (ahead / squared_length, Some(side))
        };
        let point = from + side * share;
        Self {
            parameters: parameters(share),
            point,
            squared_distance: point.norm_squared(),
            tangent,
        }
    }

    /// Takes the nearer of the two points.
    ///
    /// Near the minimum the distance changes with the square of a step, so points 1e-8 of the size
    /// apart can tie. The [`shortfall`](Self::shortfall) changes in proportion, and breaks the tie.
    #[inline]
    fn improve(&mut self, other: Self, snapshot: &Snapshot) {
        let (gain, noise) = (
            self.squared_distance - other.squared_distance,
            snapshot.noise(),
        );
        // The distances agree to half the noise when their squares agree to `noise · distance`.
        let is_tie = gain * gain <= noise * noise * self.squared_distance;
        let is_nearer = if is_tie {
            other.shortfall(snapshot) < self.shortfall(snapshot)
        } else {
            gain > 0.0
        };
        if is_nearer {
            *self = other;
        }
    }

    /// The most that `point · (point − q)` is for any `q` of the polygon. It is 0 only for the
    /// nearest point.
    #[inline]
    fn shortfall(&self, snapshot: &Snapshot) -> f64 {
        let [first, second] = snapshot
            .sides()
            .each(|side| (-side.dot(&self.point)).max(0.0));
        let along_sides = match snapshot.kind {
            Kind::EdgeEdge => first + second,
            _ => first.max(second),
        };
        (self.point - snapshot.corners[0]).dot(&self.point) + along_sides
    }
}

/// The part of `vector` that is perpendicular to `axis`.
#[inline]
fn reject(vector: Vector, axis: Vector) -> Vector {
    vector - axis * (vector.dot(&axis) / axis.norm_squared())
}
