//! The usual inexact method, and the paper's baseline (Provot 1997; Bridson, Fedkiw and Anderson
//! 2002): find the times at which the four points are coplanar, and test the distance there.
//!
//! It is written to be quick. Bernstein coefficients of one sign reject a pair before any root
//! is sought, and the roots come from Newton's method on the pieces where the cubic is monotone.

use glam::DVec3;

use crate::workload::Points;

/// Distances at which a pair counts as touching, from loose to tight.
pub const TOLERANCES: [f64; 3] = [1e-6, 1e-10, 1e-14];

pub fn vertex_face(start: Points, end: Points, tolerance: f64) -> bool {
    let spans = |points: Points| {
        let [vertex, f0, f1, f2] = points.map(DVec3::from);
        [f1 - f0, f2 - f0, vertex - f0]
    };
    collides(spans(start), spans(end), tolerance, triangle_offset)
}

pub fn edge_edge(start: Points, end: Points, tolerance: f64) -> bool {
    let spans = |points: Points| {
        let [a0, a1, b0, b1] = points.map(DVec3::from);
        [a1 - a0, b1 - b0, a0 - b0]
    };
    collides(spans(start), spans(end), tolerance, segment_offset)
}

/// `start` and `end` hold the two vectors that span the plane, and one from it to the other point.
#[inline(always)]
fn collides(
    start: [DVec3; 3],
    end: [DVec3; 3],
    tolerance: f64,
    offset: impl Fn([DVec3; 3]) -> DVec3,
) -> bool {
    let [u, v, w] = start;
    let [du, dv, dw] = [end[0] - u, end[1] - v, end[2] - w];
    let normal = [u.cross(v), u.cross(dv) + du.cross(v), du.cross(dv)];
    let volume = Cubic([
        normal[0].dot(w),
        normal[0].dot(dw) + normal[1].dot(w),
        normal[1].dot(dw) + normal[2].dot(w),
        normal[2].dot(dw),
    ]);
    // Above this volume, the distance to the plane is above the tolerance.
    let flat = tolerance * (normal[0].abs() + normal[1].abs() + normal[2].abs()).element_sum();
    if volume.stays_beyond(flat) {
        return false;
    }

    let is_close = |t: f64| {
        offset([u + t * du, v + t * dv, w + t * dw]).length_squared() <= tolerance * tolerance
    };
    let (mut low, mut at_low) = (0.0, volume.at(0.0));
    if at_low.abs() <= flat && is_close(0.0) {
        return true;
    }
    let [first, second] = volume.turning_points();
    for high in [first, second, 1.0] {
        if high > low && high <= 1.0 {
            let at_high = volume.at(high);
            let crosses = (at_low < 0.0) != (at_high < 0.0);
            // A graze has no sign change, so the ends of the pieces are tested too.
            if crosses && is_close(volume.root(low, high, at_low, at_high))
                || at_high.abs() <= flat && is_close(high)
            {
                return true;
            }
            (low, at_low) = (high, at_high);
        }
    }
    false
}

/// Coefficients from the constant up.
#[derive(Clone, Copy)]
struct Cubic([f64; 4]);

impl Cubic {
    fn at(self, t: f64) -> f64 {
        let [d, c, b, a] = self.0;
        ((a * t + b) * t + c) * t + d
    }

    fn slope(self, t: f64) -> f64 {
        let [_, c, b, a] = self.0;
        (3.0 * a * t + 2.0 * b) * t + c
    }

    fn stays_beyond(self, margin: f64) -> bool {
        const THIRD: f64 = 1.0 / 3.0;
        let [d, c, b, a] = self.0;
        let bernstein = [d, d + c * THIRD, d + (2.0 * c + b) * THIRD, d + c + b + a];
        let all = |holds: [bool; 4]| holds == [true; 4];
        all(bernstein.map(|x| x > margin)) | all(bernstein.map(|x| x < -margin))
    }

    /// In order. One that does not exist is NaN or infinite.
    fn turning_points(self) -> [f64; 2] {
        let [_, c, b, a] = self.0;
        // This form has no cancellation, and serves when `a` is 0.
        let q = -(b + (b * b - 3.0 * a * c).sqrt().copysign(b));
        let (first, second) = (q / (3.0 * a), c / q);
        [first.min(second), first.max(second)]
    }

    /// Newton's method from the secant's root, with bisection when a step leaves the bracket.
    fn root(self, mut low: f64, mut high: f64, at_low: f64, at_high: f64) -> f64 {
        let mut t = low + (high - low) * at_low / (at_low - at_high);
        for _ in 0..64 {
            let value = self.at(t);
            if value == 0.0 {
                break;
            }
            if (value < 0.0) == (at_low < 0.0) {
                low = t;
            } else {
                high = t;
            }
            let next = t - value / self.slope(t);
            // The error is about the square of the last step.
            if (next - t).abs() <= 1e-9 {
                return next.clamp(low, high);
            }
            let is_inside = low < next && next < high;
            t = if is_inside { next } else { 0.5 * (low + high) };
        }
        t
    }
}

/// From the closest point of the triangle `0, u, v` to `w`.
fn triangle_offset([u, v, w]: [DVec3; 3]) -> DVec3 {
    let (uu, uv, vv, uw, vw) = (u.dot(u), u.dot(v), v.dot(v), u.dot(w), v.dot(w));
    // Barycentric coordinates, times `area`.
    let (area, along_u, along_v) = (uu * vv - uv * uv, vv * uw - uv * vw, uu * vw - uv * uw);
    if area > 0.0 && along_u >= 0.0 && along_v >= 0.0 && along_u + along_v <= area {
        let normal = u.cross(v);
        return normal * (normal.dot(w) / normal.length_squared());
    }
    // The closest point lies on a side that faces `w`.
    let mut closest = w;
    let sides = [
        (along_v <= 0.0, u, w),
        (along_u <= 0.0, v, w),
        (along_u + along_v >= area, v - u, w - u),
    ];
    for (faces, side, point) in sides {
        if faces {
            let offset = point - side * fraction(point.dot(side), side.length_squared());
            if offset.length_squared() < closest.length_squared() {
                closest = offset;
            }
        }
    }
    closest
}

/// Between the closest points of the segments `w + s·u` and `t·v`.
fn segment_offset([u, v, w]: [DVec3; 3]) -> DVec3 {
    let normal = u.cross(v);
    let s = fraction(v.cross(w).dot(normal), normal.length_squared());
    let t = fraction((w + s * u).dot(v), v.length_squared());
    let s = fraction((t * v - w).dot(u), u.length_squared());
    w + s * u - t * v
}

/// The quotient clamped to [0, 1], without dividing when the clamp decides.
fn fraction(part: f64, whole: f64) -> f64 {
    if part <= 0.0 {
        0.0
    } else if part >= whole {
        1.0
    } else {
        part / whole
    }
}
