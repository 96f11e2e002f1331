//! Exact orientation signs, for every finite input.
//!
//! Intervals settle nearly every call. What they leave is decided in integers when the inputs lie
//! on a grid of moderate size, and otherwise in rationals.
//!
//! Swapping two points negates a sign, and scaling all points by a power of two keeps it.

use num_rational::BigRational;
use num_traits::Zero;

pub use crate::number::Sign;
use crate::number::vector::{cross_along, determinant, per_axis};
use crate::number::{Grid, Interval, Ring, Signed};
use crate::point::{Xyz, check_finite, widen};
use crate::{Error, Point, Scalar};

/// The sign of `(b − a) × (c − a)`: positive when `a, b, c` turn anticlockwise.
///
/// # Errors
///
/// A NaN or an infinity.
///
/// ```
/// use ccd::predicates::{Sign, orient2d};
///
/// assert_eq!(orient2d([0.0, 0.0], [1.0, 0.0], [0.5, 1e-320])?, Sign::Positive);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn orient2d<T: Scalar, P: Into<[T; 2]>>(a: P, b: P, c: P) -> Result<Sign, Error> {
    orientation(&[a, b, c].map(|point| {
        let [x, y] = point.into();
        [x.into(), y.into(), 0.0]
    }))
}

/// The sign of `det(b − a, c − a, d − a)`: positive when `a, b, c` turn anticlockwise as seen
/// from `d`. This is the opposite of Shewchuk's convention.
///
/// # Errors
///
/// A NaN or an infinity.
///
/// ```
/// use ccd::predicates::{Sign, orient3d};
///
/// let [a, b, c] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// assert_eq!(orient3d(a, b, c, [0.0, 0.0, 1.0])?, Sign::Positive);
/// assert_eq!(orient3d(a, b, c, [0.1, 1e300, 0.0])?, Sign::Zero);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn orient3d<T: Scalar, P: Point<T>>(a: P, b: P, c: P, d: P) -> Result<Sign, Error> {
    orientation(&[a, b, c, d].map(widen))
}

fn orientation(points: &[Xyz]) -> Result<Sign, Error> {
    if let Some(sign) = signed_measure(points, |_, a, b| Interval::difference(a, b)) {
        return Ok(sign);
    }
    check_finite(points, None)?;
    Ok(exact_orientation(points))
}

/// The orientation of four finite points, or of three in the xy plane.
pub(crate) fn exact_orientation(points: &[Xyz]) -> Sign {
    const MOST_GRID_BITS: usize = 2048;
    let grids = Grid::per_axis(points.iter());
    let fits = |point: &Xyz| (0..3).all(|k| grids[k].integer(point[k]).bits() <= MOST_GRID_BITS);
    let sign = if points.iter().all(fits) {
        signed_measure(points, |axis, a, b| grids[axis].difference(a, b))
    } else {
        let rational = |x| BigRational::from_float(x).expect("the points are finite");
        signed_measure(points, |_, a, b| rational(a) - rational(b))
    };
    sign.expect("exact numbers have signs")
}

#[inline(always)]
fn signed_measure<N: Signed>(
    points: &[Xyz],
    difference: impl Fn(usize, f64, f64) -> N,
) -> Option<Sign> {
    let arm = |index: usize| per_axis!(k => difference(k, points[index][k], points[0][k]));
    match points.len() {
        3 => cross_along(&arm(1), &arm(2), 2).try_sign(),
        _ => determinant(&arm(1), &arm(2), &arm(3)).try_sign(),
    }
}

impl Ring for BigRational {
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn negated(&self) -> Self {
        -self
    }
}

impl Signed for BigRational {
    fn try_sign(&self) -> Option<Sign> {
        Some(Sign::of(self.cmp(&Self::zero()) as i8))
    }
}
