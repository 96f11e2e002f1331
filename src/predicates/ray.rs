//! On which side a ray passes an edge, on any type of number.

use super::orientation::{area_sign, volume_sign};
use crate::Error;
use crate::number::vector::{Vector, per_axis};
use crate::number::{Grid, Sign, Signed};
use crate::point::{Xyz, check_finite};

/// A ray from the origin.
pub(crate) struct Ray<N> {
    /// `None` is the x axis, which saves the products.
    direction: Option<Vector<N>>,
}

/// An edge as a ray sees it.
#[derive(Clone, Copy)]
pub(crate) struct Passing {
    /// The side on which the ray's line passes the edge's line; zero when they are in one plane.
    exact: Sign,
    /// The same for the tilted ray; zero only when the edge is in line with the origin.
    tilted: Sign,
}

impl Passing {
    /// Whether the ray's whole line misses the closed triangle with these edges.
    #[inline(always)]
    pub(crate) fn line_misses([ab, bc, ca]: [Self; 3]) -> bool {
        Sign::mixed(&[ab.exact, bc.exact, ca.exact])
    }

    /// Whether the tilted ray crosses a triangle that the origin is not on, given the sign of the
    /// determinant of its corners. It never crosses one whose plane holds the origin.
    #[inline(always)]
    pub(crate) fn crosses(edges: [Self; 3], volume: Sign) -> bool {
        volume != Sign::Zero && edges.iter().all(|edge| edge.tilted == volume)
    }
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

impl<N: Signed> Ray<N> {
    pub(crate) fn along_x() -> Self {
        Self { direction: None }
    }

    #[inline(always)]
    pub(crate) fn passing(&self, a: &Vector<N>, b: &Vector<N>) -> Option<Passing> {
        let exact = match &self.direction {
            Some(direction) => volume_sign([direction, a, b])?,
            None => area_sign(a, b, 0)?,
        };
        let mut tilted = exact;
        for axis in 0..3 {
            if tilted == Sign::Zero {
                tilted = area_sign(a, b, axis)?;
            }
        }
        Some(Passing { exact, tilted })
    }

    /// A quick miss: the corners are all on one side of a coordinate plane that holds the ray.
    #[inline(always)]
    pub(crate) fn passes_beside(&self, corners: &[&Vector<N>]) -> bool {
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

/// A ray and the corners of a face, all finite, as the caller gave them.
pub(crate) struct Cast<'a, const CORNERS: usize> {
    pub(crate) origin: Xyz,
    /// `None` is the x axis.
    pub(crate) direction: Option<Xyz>,
    pub(crate) corners: &'a [Xyz; CORNERS],
}

impl<'a, const CORNERS: usize> Cast<'a, CORNERS> {
    pub(crate) fn checked(
        origin: Xyz,
        direction: Xyz,
        corners: &'a [Xyz; CORNERS],
    ) -> Result<Self, Error> {
        let mut points = [origin, direction, origin, origin, origin, origin];
        points[2..2 + CORNERS].copy_from_slice(corners);
        check_finite(&points, None)?;
        Error::check_parameter(
            direction != [0.0; 3],
            "the direction's length",
            0.0,
            "above zero",
        )?;
        Ok(Self {
            origin,
            direction: Some(direction),
            corners,
        })
    }

    #[inline(always)]
    pub(crate) fn ray<N>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Ray<N> {
        let direction = self
            .direction
            .map(|along| per_axis!(k => difference(k, along[k], 0.0)));
        Ray { direction }
    }

    /// A corner as seen from the ray's origin.
    #[inline(always)]
    pub(crate) fn corner<N>(
        &self,
        index: usize,
        difference: impl Fn(usize, f64, f64) -> N,
    ) -> Vector<N> {
        per_axis!(k => difference(k, self.corners[index][k], self.origin[k]))
    }

    pub(crate) fn common_grid(&self) -> [Grid; 3] {
        let points = self
            .corners
            .iter()
            .chain([&self.origin])
            .chain(&self.direction);
        [Grid::holding(points.flatten().copied()); 3]
    }
}
