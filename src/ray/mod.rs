//! Exact crossing parity of a ray with triangles and bilinear patches, and with closed surfaces.
//!
//! A ray that would meet an edge or a vertex is tilted by an infinitesimal angle, the same way for
//! every face: its direction is `direction + (ε, ε², ε³)`. So the parities of faces that share
//! edges always add up, and no ray has to be cast again.

mod patch;
mod surface;
#[cfg(test)]
mod tests;
mod triangle;

pub use surface::{ClosedSurface, Location};

use crate::number::vector::{Vector, cross, cross_along, dot, per_axis};
use crate::number::{Grid, Int, Interval, Sign, Signed};
use crate::point::{Xyz, check_finite, widen};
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
    fn from_parity(is_odd: bool) -> Self {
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
/// use ccd::ray::{Crossing, ray_triangle};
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
    checked_crossing(widen(origin), widen(direction), &triangle.map(widen))
}

/// How a ray meets the bilinear patch of four corners, given in order round its rim. The patch
/// may be flat, folded over itself or collapsed.
///
/// # Errors
///
/// As for [`ray_triangle`].
///
/// ```
/// use ccd::ray::{Crossing, ray_patch};
///
/// // The saddle z = xy.
/// let saddle = [[-1.0, -1.0, 1.0], [1.0, -1.0, -1.0], [1.0, 1.0, 1.0], [-1.0, 1.0, -1.0]];
/// let up = [0.0, 0.0, 1.0];
/// assert_eq!(ray_patch([0.5, 0.5, 0.2], up, saddle)?, Crossing::Odd);
/// assert_eq!(ray_patch([0.5, 0.5, 0.25], up, saddle)?, Crossing::On);
/// assert_eq!(ray_patch([0.5, 0.5, 0.3], up, saddle)?, Crossing::Even);
/// # Ok::<(), ccd::Error>(())
/// ```
pub fn ray_patch<T: Scalar, P: Point<T>>(
    origin: impl Point<T>,
    direction: impl Point<T>,
    patch: [P; 4],
) -> Result<Crossing, Error> {
    checked_crossing(widen(origin), widen(direction), &patch.map(widen))
}

fn checked_crossing(origin: Xyz, direction: Xyz, corners: &[Xyz]) -> Result<Crossing, Error> {
    let mut points = [origin, direction, origin, origin, origin, origin];
    points[2..2 + corners.len()].copy_from_slice(corners);
    check_finite(&points, None)?;
    Error::check_parameter(
        direction != [0.0; 3],
        "the direction's length",
        0.0,
        "above zero",
    )?;
    Ok(crossing(origin, Some(direction), corners))
}

/// For three or four finite corners. No direction stands for the x axis.
fn crossing(origin: Xyz, direction: Option<Xyz>, corners: &[Xyz]) -> Crossing {
    fn attempt<N: RayNumber>(
        origin: Xyz,
        direction: Option<Xyz>,
        corners: &[Xyz],
        difference: impl Fn(f64, f64) -> N,
    ) -> Option<Crossing> {
        let ray = Ray {
            direction: direction.map(|direction| per_axis!(k => difference(direction[k], 0.0))),
        };
        let corner = |index: usize| per_axis!(k => difference(corners[index][k], origin[k]));
        let (a, b, c) = (corner(0), corner(1), corner(2));
        if corners.len() == 3 {
            ray.triangle([&a, &b, &c])
        } else {
            ray.patch([&a, &b, &c, &corner(3)])
        }
    }
    attempt(origin, direction, corners, Interval::difference).unwrap_or_else(|| {
        let grid = Grid::holding(
            corners
                .iter()
                .chain([&origin])
                .chain(&direction)
                .flatten()
                .copied(),
        );
        attempt(origin, direction, corners, |a, b| grid.difference(a, b))
            .expect("integers have signs")
    })
}

/// A number that rays can be cast on. Every test gives `None` when a sign is unknown.
pub(crate) trait RayNumber: Signed {
    /// Zeros are only ever recognised in integers, and so are the cases that follow from them.
    fn exact(&self) -> Option<&Int>;
}

impl RayNumber for Interval {
    fn exact(&self) -> Option<&Int> {
        None
    }
}

impl RayNumber for Int {
    fn exact(&self) -> Option<&Int> {
        Some(self)
    }
}

/// A ray from the origin.
pub(crate) struct Ray<N> {
    /// `None` is the x axis, which saves the products.
    direction: Option<Vector<N>>,
}

/// An edge as a ray sees it.
#[derive(Clone, Copy)]
struct Passing {
    /// The side on which the ray's line passes the edge's line; zero when they are in one plane.
    exact: Sign,
    /// The same for the tilted ray; zero only when the edge is in line with the origin.
    tilted: Sign,
}

impl core::ops::Neg for Passing {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self {
            exact: -self.exact,
            tilted: -self.tilted,
        }
    }
}

impl<N: RayNumber> Ray<N> {
    pub(crate) fn along_x() -> Self {
        Self { direction: None }
    }

    #[inline(always)]
    fn passing(&self, a: &Vector<N>, b: &Vector<N>) -> Option<Passing> {
        let exact = match &self.direction {
            Some(direction) => dot(direction, &cross(a, b)).try_sign()?,
            None => cross_along(a, b, 0).try_sign()?,
        };
        let mut tilted = exact;
        for axis in 0..3 {
            if tilted == Sign::Zero {
                tilted = cross_along(a, b, axis).try_sign()?;
            }
        }
        Some(Passing { exact, tilted })
    }

    /// A quick miss: the corners are all on one side of a coordinate plane that holds the ray.
    #[inline(always)]
    fn passes_beside(&self, corners: &[&Vector<N>]) -> bool {
        let one_sided = |axis: usize| {
            let total: i8 = corners
                .iter()
                .map(|corner| corner[axis].try_sign().map_or(0, |sign| sign as i8))
                .sum();
            usize::from(total.unsigned_abs()) == corners.len()
        };
        self.direction.is_none() && (one_sided(1) | one_sided(2))
    }
}

fn exact_corners<N: RayNumber, const COUNT: usize>(
    corners: [&Vector<N>; COUNT],
) -> Option<[Vector<Int>; COUNT]> {
    let mut exact = [const { [Int::ZERO; 3] }; COUNT];
    for (exact, corner) in exact.iter_mut().zip(corners) {
        *exact = per_axis!(k => corner[k].exact()?.clone());
    }
    Some(exact)
}
