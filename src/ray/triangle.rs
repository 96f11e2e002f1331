//! A ray and a triangle.

use super::{Crossing, Passing, Ray, RayNumber};
use crate::number::Sign;
use crate::number::vector::{Vector, cross_along, determinant};
use crate::pair::{Ask, holds_origin};

/// Whether the ray's whole line misses the closed triangle with these edges.
#[inline(always)]
pub(super) fn line_misses([ab, bc, ca]: [Passing; 3]) -> bool {
    Sign::mixed(&[ab.exact, bc.exact, ca.exact])
}

/// Whether the tilted ray crosses a triangle that the origin is not on, given the sign of the
/// determinant of its corners. It never crosses one whose plane holds the origin.
#[inline(always)]
pub(super) fn crosses(edges: [Passing; 3], volume: Sign) -> bool {
    volume != Sign::Zero && edges.iter().all(|edge| edge.tilted == volume)
}

impl<N: RayNumber> Ray<N> {
    pub(crate) fn triangle(&self, corners: [&Vector<N>; 3]) -> Option<Crossing> {
        if self.passes_beside(&corners) {
            return Some(Crossing::Even);
        }
        let [a, b, c] = corners;
        let edges = [
            self.passing(a, b)?,
            self.passing(b, c)?,
            self.passing(c, a)?,
        ];
        if line_misses(edges) {
            return Some(Crossing::Even);
        }
        let volume = determinant(a, b, c).try_sign()?;
        if volume != Sign::Zero {
            return Some(Crossing::from_parity(crosses(edges, volume)));
        }
        let corners = super::exact_corners(corners)?;
        let is_on = holds_origin(3, |ask| match ask {
            Ask::Area { corner, axis } => {
                cross_along(&corners[corner], &corners[(corner + 1) % 3], axis).sign()
            }
            Ask::Coordinate { corner, axis } => corners[corner][axis].sign(),
        });
        Some(if is_on { Crossing::On } else { Crossing::Even })
    }
}
