//! The signs of areas and volumes, on any type of number.

use num_rational::BigRational;

use super::Question;
use crate::Error;
use crate::number::vector::{Vector, cross_along, determinant, per_axis};
use crate::number::{Grid, Sign, Signed};
use crate::point::{Xyz, check_finite};

/// Which way `a` turns to `b`, seen along `axis`.
#[inline(always)]
pub(super) fn area_sign<N: Signed>(a: &Vector<N>, b: &Vector<N>, axis: usize) -> Option<Sign> {
    cross_along(a, b, axis).try_sign()
}

/// Positive when the three vectors are right-handed, and zero when they lie in one plane.
#[inline(always)]
pub(crate) fn volume_sign<N: Signed>([a, b, c]: [&Vector<N>; 3]) -> Option<Sign> {
    determinant(a, b, c).try_sign()
}

/// The orientation of four points, or of three in the xy plane. They need not be finite.
pub(super) struct Orientation<'a>(pub(super) &'a [Xyz]);

impl Question for Orientation<'_> {
    type Answer = Result<Sign, Error>;

    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<Self::Answer> {
        let points = self.0;
        let arm = |index: usize| per_axis!(k => difference(k, points[index][k], points[0][k]));
        let sign = match points.len() {
            3 => area_sign(&arm(1), &arm(2), 2),
            _ => volume_sign([&arm(1), &arm(2), &arm(3)]),
        };
        sign.map(Ok)
    }

    fn grids(&self) -> [Grid; 3] {
        Grid::per_axis(self.0.iter())
    }

    /// In integers while the grids are of moderate size, and in rationals as the last resort.
    fn exactly(&self) -> Self::Answer {
        const MOST_GRID_BITS: usize = 2048;
        check_finite(self.0, None)?;
        let grids = self.grids();
        let fits =
            |point: &Xyz| (0..3).all(|k| grids[k].integer(point[k]).bits() <= MOST_GRID_BITS);
        if self.0.iter().all(fits) {
            return self.on_integers(grids);
        }
        let rational = |x| BigRational::from_float(x).expect("the points are finite");
        let answer = self.ask(|_, a, b| rational(a) - rational(b));
        answer.expect("rationals have signs")
    }
}
