//! The exact crossing parity of a ray with a triangle, from the signs of [`predicates`].
//!
//! A ray that would meet an edge or a vertex is tilted, as [`ray`](crate::ray) describes.
//!
//! [`predicates`]: crate::predicates

use crate::array::Each;
use crate::number::vector::Vector;
use crate::number::{Grid, Sign, Signed};
use crate::point::widen;
use crate::predicates::{Cast, Passing, Question, Ray, flat_triangle_holds_origin, volume_sign};
use crate::{Error, Point, Scalar};

/// How a ray meets a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Crossing {
    /// It misses the face or crosses it twice.
    Even,
    /// It crosses the face once.
    Odd,
    /// Its origin is on the face, edges included.
    On,
}

impl Crossing {
    #[inline(always)]
    pub(crate) fn from_parity(is_odd: bool) -> Self {
        if is_odd { Self::Odd } else { Self::Even }
    }

    /// How the ray meets two faces together.
    #[inline(always)]
    pub(crate) fn and(self, other: Self) -> Self {
        if self == Self::On || other == Self::On {
            Self::On
        } else {
            Self::from_parity(self != other)
        }
    }
}

/// How a ray meets a triangle, which may be collapsed.
///
/// # Errors
///
/// A NaN or an infinity, with the points counted from the origin (0) over the direction (1) to
/// the corners; or a direction of zero.
///
/// ```
/// use ccd::ray_triangle::{Crossing, ray_triangle};
///
/// let triangle = [[1.0, -1.0, -1.0], [1.0, 1.0, -1.0], [1.0, 0.0, 1.0]];
/// assert_eq!(ray_triangle([0.0, 0.0, 0.0], [1.0, 0.0, 0.0], triangle)?, Crossing::Odd);
/// assert_eq!(ray_triangle([1.0, 0.0, 0.0], [1.0, 0.0, 0.0], triangle)?, Crossing::On);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn ray_triangle<T: Scalar, P: Point<T>>(
    origin: impl Point<T>,
    direction: impl Point<T>,
    triangle: [P; 3],
) -> Result<Crossing, Error> {
    Ok(Cast::checked(widen(origin), widen(direction), &triangle.each(widen))?.decide())
}

impl Question for Cast<'_, 3> {
    type Answer = Crossing;

    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<Crossing> {
        let corner = |index| self.corner(index, &difference);
        crossing(&self.ray(&difference), [&corner(0), &corner(1), &corner(2)])
    }

    fn grids(&self) -> [Grid; 3] {
        self.common_grid()
    }
}

/// How a ray from the origin meets a triangle, or `None` when a sign is unknown.
pub(crate) fn crossing<N: Signed>(ray: &Ray<N>, corners: [&Vector<N>; 3]) -> Option<Crossing> {
    if ray.passes_beside(&corners) {
        return Some(Crossing::Even);
    }
    let [a, b, c] = corners;
    let edges = [ray.passing(a, b)?, ray.passing(b, c)?, ray.passing(c, a)?];
    if Passing::line_misses(edges) {
        return Some(Crossing::Even);
    }
    Some(match volume_sign(corners)? {
        Sign::Zero if flat_triangle_holds_origin(corners)? => Crossing::On,
        volume => Crossing::from_parity(Passing::crosses(edges, volume)),
    })
}
