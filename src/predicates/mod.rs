//! Exact orientation signs, for every finite input.
//!
//! Intervals settle nearly every call. What they leave is decided in integers when the inputs lie
//! on a grid of moderate size, and otherwise in rationals.
//!
//! Swapping two points negates a sign, and scaling all points by a power of two keeps it.

mod containment;
mod orientation;
mod question;
mod ray;
#[cfg(test)]
mod tests;

pub(crate) use containment::{Ask, PatchSigns, flat_triangle_holds_origin, holds_origin};
pub(crate) use orientation::volume_sign;
pub(crate) use question::Question;
pub(crate) use ray::{Cast, Passing, Ray};

use self::orientation::Orientation;
use crate::array::Each;
pub use crate::number::Sign;
use crate::point::widen;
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
    Orientation(&[a, b, c].each(|point| {
        let [x, y] = point.into();
        [x.into(), y.into(), 0.0]
    }))
    .decide()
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
    Orientation(&[a, b, c, d].each(widen)).decide()
}
