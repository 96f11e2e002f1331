//! The polynomials whose roots are the times of contact.
//!
//! At the first contact after t = 0, the polygon's closest point to the origin lies strictly
//! inside one feature: the face, a side or a corner. That feature's value is zero and its
//! conditions are positive. The value is not zero at all times, or contact would have come
//! earlier. Conversely, a time with such a value and conditions is a contact.

use super::shape::Polygon;
use crate::Kind;
use crate::number::Ring;
use crate::number::vector::{self, cross, dot};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Feature {
    /// With no gap: the four points are in one plane. Degree 3. The areas say whether it counts.
    Plane,
    /// The same for a tetrahedron, where it always counts.
    Volume,
    /// With no gap, in a plane normal to `axis`: the origin is in line with a side. Degree 2.
    FlatSide { side: usize, axis: usize },
    /// The plane is at the gap's distance. Degree 6.
    Face,
    /// A side's line is at the gap's distance. Degree 4.
    Side(usize),
    /// A corner is at the gap's distance. Degree 2.
    Corner(usize),
}

impl Feature {
    pub(super) fn face(kind: Kind) -> impl Iterator<Item = Self> {
        kind.has_interior().then_some(Self::Face).into_iter()
    }

    pub(super) fn sides(kind: Kind) -> impl Iterator<Item = Self> {
        (0..kind.side_count()).map(Self::Side)
    }

    pub(super) fn corners(kind: Kind) -> impl Iterator<Item = Self> {
        (0..kind.corner_count()).map(Self::Corner)
    }

    /// The features of a query with a gap, the face first.
    pub(crate) fn with_gap(kind: Kind) -> impl Iterator<Item = Self> {
        (Self::face(kind).chain(Self::sides(kind))).chain(Self::corners(kind))
    }

    /// The same features with the corners first, which cost least and have no conditions.
    pub(super) fn cheapest_first(kind: Kind) -> impl Iterator<Item = Self> {
        (Self::corners(kind).chain(Self::face(kind))).chain(Self::sides(kind))
    }

    /// Zero at a contact. With a gap it is negative closer than that.
    #[inline(always)]
    pub(crate) fn value<R: Ring>(self, polygon: &Polygon<R>, gap: &R) -> R {
        match self {
            Self::Plane | Self::Volume => polygon.volume(),
            Self::FlatSide { side, axis } => {
                vector::cross_along(&polygon.corner(side), &polygon.side(side), axis)
            }
            Self::Face => {
                let normal = polygon.normal();
                let (volume, reach) = (dot(&polygon.p, &normal), vector::scaled(&normal, gap));
                volume.times(&volume).minus(&dot(&reach, &reach))
            }
            Self::Side(index) => {
                let side = polygon.side(index);
                let (area, reach) = (
                    cross(&polygon.corner(index), &side),
                    vector::scaled(&side, gap),
                );
                dot(&area, &area).minus(&dot(&reach, &reach))
            }
            Self::Corner(index) => {
                let corner = polygon.corner(index);
                dot(&corner, &corner).minus(&gap.times(gap))
            }
        }
    }

    /// Passes each condition to `accept` until it refuses one. All are positive exactly when the
    /// origin's projection is strictly inside the feature.
    #[inline(always)]
    pub(crate) fn all_conditions<R: Ring>(
        self,
        polygon: &Polygon<R>,
        mut accept: impl FnMut(R) -> bool,
    ) -> bool {
        match self {
            Self::Plane | Self::Face => {
                let normal = polygon.normal();
                for side in 0..polygon.kind.side_count() {
                    if !accept(dot(
                        &cross(&polygon.corner(side), &polygon.side(side)),
                        &normal,
                    )) {
                        return false;
                    }
                }
                true
            }
            Self::FlatSide { side, .. } => {
                let from = polygon.corner(side);
                accept(dot(&from, &vector::sum(&from, &polygon.side(side))).negated())
            }
            Self::Side(index) => {
                let (from, side) = (polygon.corner(index), polygon.side(index));
                accept(dot(&from, &side).negated())
                    && accept(dot(&vector::sum(&from, &side), &side))
            }
            Self::Corner(_) | Self::Volume => true,
        }
    }
}
