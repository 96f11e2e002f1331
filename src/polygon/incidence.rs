//! When a moving polygon first holds the origin, by exact polynomials.

use core::cell::OnceCell;

use super::shape::Polygon;
use crate::number::vector::{Vector, cross_along, dot};
use crate::number::{ExactPolynomial, ExactRoot, Sign};
use crate::predicates::{Ask, holds_origin};

/// The polynomials of a query with no gap.
pub(super) struct Incidence<'a, P> {
    polygon: &'a Polygon<P>,
    normal: Vector<P>,
    volume: P,
    /// For each axis and side. They are computed when first needed.
    areas: [[OnceCell<P>; 4]; 3],
}

impl<'a, P: ExactPolynomial> Incidence<'a, P> {
    #[inline(always)]
    pub(super) fn new(polygon: &'a Polygon<P>) -> Self {
        let normal = polygon.normal();
        Self {
            polygon,
            volume: dot(&polygon.p, &normal),
            normal,
            areas: Default::default(),
        }
    }

    pub(super) fn ever_holds(&self) -> bool {
        // Resting contact is common, and the ends need no roots.
        self.holds_at_end(P::sign_at_start)
            || self.holds_at_end(P::sign_at_end)
            || self.any_candidate(|candidate| {
                let mut roots = P::Root::all(candidate);
                roots.iter_mut().any(|root| self.holds_at_root(root))
            })
    }

    /// The first contact, rounded down. One that rounds to more than `bound` may be left out.
    pub(super) fn first_time(&self, bound: f64) -> Option<f64> {
        if self.holds_at_end(P::sign_at_start) {
            return Some(0.0);
        }
        // Rounding down keeps order, so roots of different polynomials are never compared.
        let mut first: Option<f64> = None;
        self.any_candidate(|candidate| {
            for root in &mut P::Root::all(candidate) {
                let earliest = root.lower_bound();
                if earliest > bound || first.is_some_and(|first| first <= earliest) {
                    break;
                }
                if self.holds_at_root(root) {
                    first = Some(root.round_down().min(first.unwrap_or(1.0)));
                    break;
                }
            }
            false
        });
        first
    }

    /// A component of the cross product of a corner and the side that leaves it. Only the first and
    /// the last take products: the others are what these leave of the whole.
    #[inline]
    fn area(&self, side: usize, axis: usize) -> &P {
        self.areas[axis][side].get_or_init(|| {
            let Polygon { kind, p, u, v } = self.polygon;
            let (whole, last) = (&self.normal[axis], kind.corner_count() - 1);
            match side {
                0 => cross_along(p, u, axis),
                _ if side == last => cross_along(v, p, axis),
                _ if kind.is_parallelogram() => whole.minus(self.area(side ^ 2, axis)),
                _ => (whole.minus(self.area(0, axis))).minus(self.area(last, axis)),
            }
        })
    }

    fn holds_at_end(&self, sign: fn(&P) -> Sign) -> bool {
        sign(&self.volume) == Sign::Zero && self.holds(sign)
    }

    fn holds_at_root(&self, root: &mut P::Root) -> bool {
        self.holds(|polynomial| root.sign_of(polynomial))
    }

    /// At a time when the volume is zero, and polynomials have these signs.
    fn holds(&self, mut sign: impl FnMut(&P) -> Sign) -> bool {
        // The axes may come in any order, and one along which the polygon has an area settles it.
        let first = self.normal.iter().position(|x| !x.is_zero()).unwrap_or(0);
        holds_origin(self.polygon.kind.corner_count(), |ask| match ask {
            Ask::Area { corner, axis } => sign(self.area(corner, (first + axis) % 3)),
            Ask::Coordinate { corner, axis } => sign(&self.polygon.coordinate(corner, axis)),
        })
    }

    /// Passes polynomials to `accept` until it accepts one. None is zero at all times, and a first
    /// contact after t = 0 is a root of one of them.
    ///
    /// While the volume is zero the origin can enter only through a side, where that side's area
    /// is zero. Through a side that is always in line with it, it can enter only at a corner.
    fn any_candidate(&self, mut accept: impl FnMut(&P) -> bool) -> bool {
        if !self.volume.is_zero() {
            return accept(&self.volume);
        }
        let count = self.polygon.kind.corner_count();
        (0..self.polygon.kind.side_count().max(1)).any(|side| {
            let mut areas = (0..3).map(|axis| self.area(side, axis));
            match areas.find(|area| !area.is_zero()) {
                Some(area) => accept(area),
                None => [side, (side + 1) % count].into_iter().any(|end| {
                    let mut coordinates = (0..3).map(|axis| self.polygon.coordinate(end, axis));
                    coordinates
                        .find(|x| !x.is_zero())
                        .is_some_and(|x| accept(&x))
                }),
            }
        })
    }
}
