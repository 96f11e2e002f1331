//! How a rigid body moves through a step, and how far that is from straight lines.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::array::Each;
use crate::number::vector::{self, per_axis};
use crate::number::{Grid, Int, Ring, Sign, UNIT_ROUNDOFF, power_of_two};
use crate::point::{Xyz, widen};
use crate::{Error, Point, Scalar, simd};

/// `[x, y, z, w]`.
pub(crate) type Quaternion = [f64; 4];

/// The float stages take quaternions whose largest component is in this range.
const TAME: core::ops::RangeInclusive<f64> = power_of_two(-8)..=power_of_two(8);

/// Times a point's distance from the pivot, a bound on how far it is misplaced by turning.
///
/// The ends make no obtuse angle, so `|q(t)|` is at least `1/√2` of the same mean of their lengths, and
/// rounding the mean turns the body by less than `9u`. The offset, the matrix and their product add
/// less than `100u`.
const TURN_ERROR: f64 = power_of_two(-44);

/// Times the sum of the magnitudes of a line's ends. It covers the mean and one more addition.
pub(crate) const LINE_ERROR: f64 = 8.0 * UNIT_ROUNDOFF;

/// Covers the roundings of a bound itself.
pub(crate) const ROUNDED_UP: f64 = 1.0 + power_of_two(-30);

/// A rigid body's way from one pose to the next.
///
/// A local point `x` is at `c(t) + R(q(t))·(x − pivot)`. The centre `c` and the quaternion `q` are
/// linear in time, and `R(q)` is the rotation by `q / |q|`. So the body turns about one axis, the
/// shorter way round, and fastest in the middle of the step. This is parry's `Sweep`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub(crate) pivot: Xyz,
    pub(crate) centres: [Xyz; 2],
    /// The first has been negated if the two made an obtuse angle.
    pub(crate) quaternions: [Quaternion; 2],
    /// At the start and at the end.
    rotations: [[Xyz; 3]; 2],
    /// A point at distance `r` from the pivot has an acceleration of at most `bend · r`. It is
    /// infinite unless both quaternions are [`TAME`].
    bend: f64,
    /// A bound on the error of a computed centre.
    centre_error: f64,
}

/// Where a body is at one time, in floating point.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(crate) pivot: Xyz,
    pub(crate) centre: Xyz,
    /// By rows.
    pub(crate) rotation: [Xyz; 3],
}

impl Motion {
    /// From the centre `c0` and the quaternion `q0` to `c1` and `q1`, about the local origin.
    ///
    /// Quaternions are `[x, y, z, w]`, as glam's convert, and need not have length 1. `q0` is negated
    /// when `q0 · q1 < 0`.
    ///
    /// # Errors
    ///
    /// A number is not finite, or a quaternion is zero.
    pub fn new<T: Scalar>(
        c0: impl Point<T>,
        q0: impl Into<[T; 4]>,
        c1: impl Point<T>,
        q1: impl Into<[T; 4]>,
    ) -> Result<Self, Error> {
        let (centres, quaternions) = (
            [widen(c0), widen(c1)],
            [q0.into(), q1.into()].each(|q| q.each(Into::into)),
        );
        Error::check_coordinates("a coordinate of the centre", centres.as_flattened())?;
        for quaternion in &quaternions {
            Error::check_direction("the largest component of the quaternion", quaternion)?;
        }
        Ok(Self::of([0.0; 3], centres, quaternions))
    }

    /// Turns about this local point, such as the centre of mass. It is then what the centres locate.
    ///
    /// # Errors
    ///
    /// It is not finite.
    pub fn pivot<T: Scalar>(self, pivot: impl Point<T>) -> Result<Self, Error> {
        let pivot = widen(pivot);
        Error::check_coordinates("a coordinate of the pivot", &pivot)?;
        Ok(Self { pivot, ..self })
    }

    /// Where a local point is at time `t`, in floating point. A time outside the step is taken to be its
    /// nearer end.
    pub fn position<T: Scalar>(&self, local: impl Point<T>, t: f64) -> [f64; 3] {
        self.at(t.clamp(0.0, 1.0)).place(widen(local))
    }

    /// The numbers are finite, and neither quaternion is zero.
    pub(crate) fn of(pivot: Xyz, centres: [Xyz; 2], [q0, q1]: [Quaternion; 2]) -> Self {
        let q0 = if is_obtuse(q0, q1) {
            q0.each(|x| -x)
        } else {
            q0
        };
        let is_tame = TAME.contains(&largest(q0)) && TAME.contains(&largest(q1));
        Self {
            pivot,
            centres,
            quaternions: [q0, q1],
            rotations: [q0, q1].each(|q| rotation(q.each(|x| x / largest(q)))),
            centre_error: LINE_ERROR * centres.as_flattened().iter().map(|x| x.abs()).sum::<f64>(),
            bend: if is_tame { bend(q0, q1) } else { f64::INFINITY },
        }
    }

    /// The body staying where it is at the start (0) or at the end (1).
    pub(crate) fn resting(&self, frame: usize) -> Self {
        Self::of(
            self.pivot,
            [self.centres[frame]; 2],
            [self.quaternions[frame]; 2],
        )
    }

    /// Whether [`at`](Self::at) keeps its error bound between the ends of the step.
    #[inline(always)]
    pub(crate) fn is_tame(&self) -> bool {
        self.bend.is_finite()
    }

    /// At the start (0) or at the end (1).
    #[inline(always)]
    pub(crate) fn at_end(&self, frame: usize) -> Placement {
        Placement {
            pivot: self.pivot,
            centre: self.centres[frame],
            rotation: self.rotations[frame],
        }
    }

    #[inline(always)]
    pub(crate) fn at(&self, t: f64) -> Placement {
        let ([c0, c1], [q0, q1]) = (&self.centres, &self.quaternions);
        let mean = |from: f64, to: f64| (1.0 - t) * from + t * to;
        let rotation = if t == 0.0 || t == 1.0 || self.bend == 0.0 {
            self.rotations[usize::from(t == 1.0)]
        } else {
            let q = [0, 1, 2, 3].each(|i| mean(q0[i], q1[i]));
            rotation(if self.is_tame() {
                q
            } else {
                q.each(|x| x / largest(q))
            })
        };
        Placement {
            pivot: self.pivot,
            centre: per_axis!(k => mean(c0[k], c1[k])),
            rotation,
        }
    }

    /// Moves local points to where they are at a time for each lane, by the formulas of [`at`](Self::at) and
    /// [`Placement::place`]. The motion must be tame.
    #[inline(always)]
    pub(super) fn place_in_lanes<S: Simd>(&self, times: f64x8<S>, points: &mut [[f64x8<S>; 3]]) {
        let ([c0, c1], [q0, q1], rest) = (&self.centres, &self.quaternions, -times + 1.0);
        let [x, y, z] = per_axis!(i => rest * q0[i] + times * q1[i]);
        let (matrix, norm) = scaled_rotation(&[x, y, z, rest * q0[3] + times * q1[3]]);
        let scale = f64x8::splat(times.simd, 1.0) / norm;
        let rotation = per_axis!(row => per_axis!(column => matrix[row][column] * scale));
        for point in points {
            let offset = per_axis!(k => point[k] - self.pivot[k]);
            *point =
                per_axis!(k => (rest * c0[k] + times * c1[k]) + simd::dot(&rotation[k], &offset));
        }
    }

    /// At least the largest of some local points' distances from the pivot.
    #[inline(always)]
    pub(crate) fn arm(&self, points: impl IntoIterator<Item = Xyz>) -> f64 {
        let square = |local: Xyz| {
            let [x, y, z] = per_axis!(k => local[k] - self.pivot[k]);
            x * x + y * y + z * z
        };
        let largest = points
            .into_iter()
            .map(square)
            .fold(0.0, |a, b| if a > b { a } else { b });
        sqrt(largest + power_of_two(-1000))
    }

    /// How far a point within `arm` of the pivot can be from the chord between its computed positions at
    /// two times that are `length` apart.
    ///
    /// A curve is within `length² / 8` times its acceleration of its chord. Both also stay in the ball
    /// round the centre.
    #[inline(always)]
    pub(crate) fn deviation(&self, arm: f64, length: f64) -> f64 {
        let height = match self.bend * (0.125 * length * length) {
            height if height < 2.0 => height,
            _ if length > 0.0 => 2.0,
            _ => 0.0,
        };
        ((height + TURN_ERROR) * arm + self.centre_error) * ROUNDED_UP
    }
}

impl Placement {
    #[inline(always)]
    pub(crate) fn place(&self, local: Xyz) -> Xyz {
        let turned = self.turn(per_axis!(k => local[k] - self.pivot[k]));
        per_axis!(k => self.centre[k] + turned[k])
    }

    #[inline(always)]
    pub(crate) fn turn(&self, [x, y, z]: Xyz) -> Xyz {
        per_axis!(k => self.rotation[k][0] * x + self.rotation[k][1] * y + self.rotation[k][2] * z)
    }

    /// The inverse of [`place`](Self::place).
    #[cfg(feature = "std")]
    pub(crate) fn local(&self, point: Xyz) -> Xyz {
        let ([x, y, z], [a, b, c]) = (per_axis!(k => point[k] - self.centre[k]), &self.rotation);
        per_axis!(k => self.pivot[k] + (a[k] * x + b[k] * y + c[k] * z))
    }
}

/// `|q|²` times the rotation, by rows, and `|q|²`.
#[inline(always)]
pub(super) fn scaled_rotation<R: Ring>([x, y, z, w]: &[R; 4]) -> ([[R; 3]; 3], R) {
    let vector = [x, y, z];
    let (squares, ww) = (per_axis!(k => vector[k].times(vector[k])), w.times(w));
    // Entry `k` of these is about the two other axes.
    let even = per_axis!(k => vector[(k + 1) % 3].times(vector[(k + 2) % 3]));
    let odd = per_axis!(k => w.times(vector[k]));
    let (even, odd) = (vector::sum(&even, &even), vector::sum(&odd, &odd));
    let matrix = per_axis!(row => per_axis!(column => {
        let third = (6 - row - column) % 3;
        match (3 + column - row) % 3 {
            0 => (ww.plus(&squares[row])).minus(&squares[(row + 1) % 3].plus(&squares[(row + 2) % 3])),
            1 => even[third].minus(&odd[third]),
            _ => even[third].plus(&odd[third]),
        }
    }));
    (
        matrix,
        (ww.plus(&squares[0])).plus(&squares[1].plus(&squares[2])),
    )
}

#[inline(always)]
fn rotation(quaternion: Quaternion) -> [Xyz; 3] {
    let (matrix, norm) = scaled_rotation(&quaternion);
    let scale = 1.0 / norm;
    per_axis!(row => per_axis!(column => matrix[row][column] * scale))
}

/// The standard library's is one instruction where libm's is a call.
#[inline(always)]
fn sqrt(value: f64) -> f64 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    libm::sqrt(value)
}

fn largest(quaternion: Quaternion) -> f64 {
    quaternion
        .iter()
        .fold(0.0, |largest, x| x.abs().max(largest))
}

fn dot(a: Quaternion, b: Quaternion) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

/// Exactly. The rounded dot product is within `3u` of the sum of its terms' magnitudes.
fn is_obtuse(a: Quaternion, b: Quaternion) -> bool {
    let error = 4.0 * UNIT_ROUNDOFF * dot(a.each(f64::abs), b.each(f64::abs)) + f64::MIN_POSITIVE;
    if dot(a, b).abs() > error {
        return dot(a, b) < 0.0;
    }
    let [first, second] = [a, b].each(Grid::holding);
    let terms = (0..4).map(|i| first.integer(a[i]).times(&second.integer(b[i])));
    terms.fold(Int::ZERO, |sum, term| sum.plus(&term)).sign() == Sign::Negative
}

/// With `d = q1 − q0`, `N = |q|²` and `S = |q0 ∧ d|`, the body's angle has `θ′ = 2S / N` and
/// `θ″ = −4S·(q · d) / N²`. So `θ′² + |θ″| ≤ 4S·(S + |q · d|) / N²`.
fn bend(q0: Quaternion, q1: Quaternion) -> f64 {
    if q0 == q1 {
        return 0.0;
    }
    let d = [0, 1, 2, 3].each(|i| q1[i] - q0[i]);
    let (first, last) = (dot(q0, q0), dot(q1, q1));
    // More than rounding and underflow can take from a product with `d`.
    let error = 32.0 * UNIT_ROUNDOFF * sqrt(first.max(last) * dot(d, d)) + power_of_two(-400);
    let planes =
        [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]].map(|[i, j]| q0[i] * d[j] - q0[j] * d[i]);
    let area = sqrt(planes.iter().map(|x| x * x).sum()) + error;
    let drift = dot(q0, d).abs().max(dot(q1, d).abs()) + error;
    // `N` is at least its least Bernstein coefficient, and at least what a right angle would give.
    let middle = dot(q0, q1) - 4.0 * UNIT_ROUNDOFF * (first + last);
    let least = first
        .min(last)
        .min(middle)
        .max(first * last / (first + last));
    4.0 * area * (area + drift) / (least * least) * ROUNDED_UP
}
