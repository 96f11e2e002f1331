//! The exact crossing parity of a ray with a bilinear patch, from the signs of
//! [`predicates`](crate::predicates).
//!
//! The patch lies in the tetrahedron of its corners `a, b, c, d`. In barycentric coordinates it is
//! the zero set of `φ = λa·λc − λb·λd`, which is positive on the two faces at the diagonal `ac` and
//! negative on the two at `bd`. Either pair closes the patch into a surface, and has the patch's
//! parity for an origin outside that surface.

use crate::array::Each;
use crate::number::vector::{self, Vector, per_axis};
use crate::number::{Grid, Polynomial, Sign, Signed};
use crate::point::widen;
use crate::polygon::{Polygon, exact};
use crate::predicates::{Cast, Passing, PatchSigns, Question, Ray};
pub use crate::ray_triangle::Crossing;
use crate::{Error, Kind, Point, Scalar};

/// How a ray meets the bilinear patch of four corners, given in order round its rim. The patch
/// may be flat, folded over itself or collapsed.
///
/// # Errors
///
/// As for [`ray_triangle`](crate::ray_triangle::ray_triangle).
///
/// ```
/// use ccd::ray_patch::{Crossing, ray_patch};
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
    Ok(Cast::checked(widen(origin), widen(direction), &patch.each(widen))?.decide())
}

impl Question for Cast<'_, 4> {
    type Answer = Crossing;

    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<Crossing> {
        let corner = |index| self.corner(index, &difference);
        crossing(
            &self.ray(&difference),
            [&corner(0), &corner(1), &corner(2), &corner(3)],
        )
    }

    fn grids(&self) -> [Grid; 3] {
        self.common_grid()
    }
}

/// How a ray from the origin meets a patch, or `None` when a sign is unknown.
pub(crate) fn crossing<N: Signed>(ray: &Ray<N>, corners: [&Vector<N>; 4]) -> Option<Crossing> {
    if ray.passes_beside(&corners) {
        return Some(Crossing::Even);
    }
    let [a, b, c, d] = corners;
    let (ab, bc, cd, da) = (
        ray.passing(a, b)?,
        ray.passing(b, c)?,
        ray.passing(c, d)?,
        ray.passing(d, a)?,
    );
    let (ac, bd) = (ray.passing(a, c)?, ray.passing(b, d)?);
    let faces = [[ab, bc, -ac], [ac, cd, da], [ab, bd, da], [bc, cd, -bd]];
    if faces.into_iter().all(Passing::line_misses) {
        return Some(Crossing::Even);
    }

    let signs = PatchSigns::new(corners)?;
    if signs.faces == [Sign::Zero; 4] {
        // The tilted ray leaves the plane that holds the patch and the origin at once.
        let is_on = flat_patch_holds_origin(corners)?;
        return Some(if is_on { Crossing::On } else { Crossing::Even });
    }
    // Outside the tetrahedron either pair of faces will do.
    let side = if signs.is_outside() {
        Sign::Negative
    } else {
        signs.side_of_patch()?
    };
    let [first, second] = match side {
        Sign::Zero => return Some(Crossing::On),
        Sign::Negative => [0, 1],
        Sign::Positive => [2, 3],
    };
    let crosses = |face: usize| Passing::crosses(faces[face], signs.faces[face]);
    Some(Crossing::from_parity(crosses(first) != crosses(second)))
}

/// A flat patch can fold over itself, so it is not two triangles. It is what a segment sweeps on
/// its way from `ab` to `dc`. Only integers can tell.
fn flat_patch_holds_origin<N: Signed>([a, b, c, d]: [&Vector<N>; 4]) -> Option<bool> {
    let path = |from: &Vector<N>, to: &Vector<N>| {
        Some(per_axis!(k => Polynomial::line(from[k].as_integer()?.clone(), to[k].as_integer()?)))
    };
    let p = path(a, d)?;
    let u = vector::difference(&path(b, c)?, &p);
    Some(exact::ever_holds_origin(&Polygon {
        kind: Kind::VertexEdge,
        p,
        v: u.clone(),
        u,
    }))
}
