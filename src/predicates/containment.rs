//! Whether a polygon or a tetrahedron holds the origin, on any type of number.

use super::orientation::area_sign;
use crate::number::vector::{Vector, cross, dot};
use crate::number::{Sign, Signed};

/// A sign that [`holds_origin`] asks for.
#[derive(Clone, Copy)]
pub(crate) enum Ask {
    /// A component of the cross product of a corner and the next, all the way round.
    Area { corner: usize, axis: usize },
    /// A coordinate of a corner.
    Coordinate { corner: usize, axis: usize },
}

/// Whether a convex polygon, perhaps collapsed, holds the origin, given that both lie in a plane.
pub(crate) fn holds_origin(corner_count: usize, mut sign: impl FnMut(Ask) -> Sign) -> bool {
    for axis in 0..3 {
        let mut seen = Sign::Zero;
        for corner in 0..corner_count {
            match sign(Ask::Area { corner, axis }) {
                Sign::Zero => {}
                area if area.opposes(seen) => return false,
                area => seen = area,
            }
        }
        // The areas sum to that of the projection, so this one shows the plane truly.
        if seen != Sign::Zero {
            return true;
        }
    }
    // Neighbouring corners are in line with the origin: it is a corner, or all are on one line.
    (0..3).all(|axis| {
        let first = sign(Ask::Coordinate { corner: 0, axis });
        first == Sign::Zero
            || (1..corner_count).any(|corner| sign(Ask::Coordinate { corner, axis }) != first)
    })
}

/// [`holds_origin`] for a still triangle, or `None` when a sign is unknown.
pub(crate) fn flat_triangle_holds_origin<N: Signed>(corners: [&Vector<N>; 3]) -> Option<bool> {
    let mut is_known = true;
    let holds = holds_origin(3, |ask| {
        let sign = match ask {
            Ask::Area { corner, axis } => {
                area_sign(corners[corner], corners[(corner + 1) % 3], axis)
            }
            Ask::Coordinate { corner, axis } => corners[corner][axis].try_sign(),
        };
        is_known &= sign.is_some();
        sign.unwrap_or(Sign::Zero)
    });
    is_known.then_some(holds)
}

/// Where the origin is in the tetrahedron of a bilinear patch's corners `a, b, c, d`.
pub(crate) struct PatchSigns<N> {
    volumes: [N; 4],
    /// The signs of the volumes between the origin and the faces `abc`, `acd`, `abd` and `bcd`.
    pub(crate) faces: [Sign; 4],
}

impl<N: Signed> PatchSigns<N> {
    /// The four volumes share two cross products.
    #[inline(always)]
    pub(crate) fn new([a, b, c, d]: [&Vector<N>; 4]) -> Option<Self> {
        let (a_cross_b, c_cross_d) = (cross(a, b), cross(c, d));
        let volumes = [
            dot(&a_cross_b, c),
            dot(a, &c_cross_d),
            dot(&a_cross_b, d),
            dot(b, &c_cross_d),
        ];
        let [abc, acd, abd, bcd] = &volumes;
        let faces = [
            abc.try_sign()?,
            acd.try_sign()?,
            abd.try_sign()?,
            bcd.try_sign()?,
        ];
        Some(Self { volumes, faces })
    }

    /// Up to a common factor, the origin has the barycentric coordinates `λa = bcd`, `λb = −acd`,
    /// `λc = abd` and `λd = −abc`. It is outside when their signs differ.
    #[inline(always)]
    pub(crate) fn is_outside(&self) -> bool {
        let [abc, acd, abd, bcd] = self.faces;
        Sign::mixed(&[-abc, -acd, abd, bcd])
    }

    /// The sign of `φ = λa·λc − λb·λd`, which is zero on the patch.
    #[inline(always)]
    pub(crate) fn side_of_patch(&self) -> Option<Sign> {
        let [abc, acd, abd, bcd] = &self.volumes;
        bcd.times(abd).minus(&acd.times(abc)).try_sign()
    }
}
