//! A ray and a bilinear patch.
//!
//! The patch lies in the tetrahedron of its corners `a, b, c, d`. In barycentric coordinates it is
//! the zero set of `φ = λa·λc − λb·λd`, which is positive on the two faces at the diagonal `ac` and
//! negative on the two at `bd`. Either pair closes the patch into a surface, and has the patch's
//! parity for an origin outside that surface.

use super::triangle::{crosses, line_misses};
use super::{Crossing, Ray, RayNumber};
use crate::Kind;
use crate::number::vector::{self, Vector, cross, dot, per_axis};
use crate::number::{Int, Polynomial, Sign};
use crate::pair::{Polygon, exact};

impl<N: RayNumber> Ray<N> {
    pub(crate) fn patch(&self, corners: [&Vector<N>; 4]) -> Option<Crossing> {
        if self.passes_beside(&corners) {
            return Some(Crossing::Even);
        }
        let [a, b, c, d] = corners;
        let (ab, bc, cd, da) = (
            self.passing(a, b)?,
            self.passing(b, c)?,
            self.passing(c, d)?,
            self.passing(d, a)?,
        );
        let (ac, bd) = (self.passing(a, c)?, self.passing(b, d)?);
        let faces = [[ab, bc, -ac], [ac, cd, da], [ab, bd, da], [bc, cd, -bd]];
        if faces.into_iter().all(line_misses) {
            return Some(Crossing::Even);
        }

        let (a_cross_b, c_cross_d) = (cross(a, b), cross(c, d));
        let volumes = [
            dot(&a_cross_b, c),
            dot(a, &c_cross_d),
            dot(&a_cross_b, d),
            dot(b, &c_cross_d),
        ];
        let [abc, acd, abd, bcd] = &volumes;
        let signs = [
            abc.try_sign()?,
            acd.try_sign()?,
            abd.try_sign()?,
            bcd.try_sign()?,
        ];
        if signs == [Sign::Zero; 4] {
            // The tilted ray leaves the plane that holds the patch and the origin at once.
            let is_on = flat_patch_holds_origin(super::exact_corners(corners)?);
            return Some(if is_on { Crossing::On } else { Crossing::Even });
        }

        // Up to a common factor, the origin has λa = bcd, λb = −acd, λc = abd and λd = −abc.
        let is_outside = Sign::mixed(&[-signs[0], -signs[1], signs[2], signs[3]]);
        let phi = if is_outside {
            Sign::Negative
        } else {
            bcd.times(abd).minus(&acd.times(abc)).try_sign()?
        };
        let [first, second] = match phi {
            Sign::Zero => return Some(Crossing::On),
            Sign::Negative => [0, 1],
            Sign::Positive => [2, 3],
        };
        Some(Crossing::from_parity(
            crosses(faces[first], signs[first]) != crosses(faces[second], signs[second]),
        ))
    }
}

/// A flat patch can fold over itself, so it is not two triangles. It is what a segment sweeps on
/// its way from `ab` to `dc`.
fn flat_patch_holds_origin([a, b, c, d]: [Vector<Int>; 4]) -> bool {
    let p = per_axis!(k => Polynomial::line(a[k].clone(), &d[k]));
    let u = vector::difference(&per_axis!(k => Polynomial::line(b[k].clone(), &c[k])), &p);
    exact::ever_holds_origin(&Polygon {
        kind: Kind::VertexEdge,
        p,
        v: u.clone(),
        u,
    })
}
