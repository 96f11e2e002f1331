//! The last stage: first contact in integer arithmetic, for every finite input.
//!
//! This file picks the narrowest integers that hold a query. The geometry is in
//! [`incidence`](super::incidence) and [`approach`](super::approach).

use super::approach::Approach;
use super::feature::Feature;
use super::incidence::Incidence;
use super::lattice::Lattice;
use super::shape::{MovingPair, Polygon};
use crate::number::{ExactPolynomial, ExactRoot, Grid, Polynomial, Short, Sign};

/// Runs `$body` on a lattice's polygon and gap, in the first of some widths that holds norms of
/// `$bits`. It gives `None` when none does.
macro_rules! in_narrowest {
    ($lattice:expr, $bits:expr, limbs: [$($limbs:literal),*], terms: $terms:literal,
     |$polygon:ident, $gap:pat_param| $body:expr) => {
        match $bits {
            $(bits if bits <= Short::<$limbs, $terms>::BITS => {
                let (ref $polygon, $gap) = $lattice.polynomials::<$limbs, $terms>();
                Some($body)
            })*
            _ => None,
        }
    };
}

/// Whether the primitives touch.
pub(crate) fn touches(moving: MovingPair) -> bool {
    let short = Lattice::for_incidence(moving).and_then(|lattice| {
        in_narrowest!(lattice, lattice.bits, limbs: [1, 3, 6], terms: 4, |polygon, _| {
            ever_holds_origin(polygon)
        })
    });
    short.unwrap_or_else(|| long_touches(moving))
}

/// Whether a moving polygon holds the origin at some time.
pub(crate) fn ever_holds_origin<P: ExactPolynomial>(polygon: &Polygon<P>) -> bool {
    Incidence::new(polygon).ever_holds()
}

/// The first time at which the primitives touch, rounded down. One that rounds to more than
/// `bound` may be left out.
pub(crate) fn first_touch(moving: MovingPair, bound: f64) -> Option<f64> {
    let short = Lattice::for_incidence(moving).and_then(|lattice| {
        in_narrowest!(lattice, lattice.bits, limbs: [1, 3, 6], terms: 4, |polygon, _| {
            Incidence::new(polygon).first_time(bound)
        })
    });
    short.unwrap_or_else(|| long_first_touch(moving, bound))
}

/// The first time at which a pair that starts beyond the gap is at it, rounded down, if that is at
/// most `bound`.
///
/// A feature of lower degree needs fewer limbs. The middle widths suit coordinates and a gap that
/// use all their 53 bits, and the widest hold every lattice.
pub(crate) fn first_approach(moving: MovingPair, gap: f64, bound: f64) -> Option<f64> {
    let short = Lattice::for_distance(moving, gap).and_then(|lattice| {
        let (kind, bits, mut approach) = (moving.kind, lattice.bits, Approach::until(bound));
        in_narrowest!(lattice, 2 * bits, limbs: [1, 3, 6], terms: 4, |polygon, ref gap| {
            approach.search(Feature::corners(kind), polygon, gap)
        })?;
        in_narrowest!(lattice, 6 * bits, limbs: [3, 7, 12], terms: 7, |polygon, ref gap| {
            approach.search(Feature::face(kind), polygon, gap)
        })?;
        if approach.is_open() {
            in_narrowest!(lattice, 4 * bits, limbs: [2, 5, 8], terms: 5, |polygon, ref gap| {
                approach.search(Feature::sides(kind), polygon, gap)
            })?;
        }
        Some(approach.first)
    });
    short.unwrap_or_else(|| long_first_approach(moving, gap, bound))
}

/// [`touches`] in big integers.
pub(crate) fn long_touches(moving: MovingPair) -> bool {
    ever_holds_origin(&on_grids(moving, moving.grids()))
}

fn long_first_touch(moving: MovingPair, bound: f64) -> Option<f64> {
    first_touch_of(&on_grids(moving, moving.grids()), bound)
}

/// [`first_touch`] for a polygon of any degree.
pub(crate) fn first_touch_of(polygon: &Polygon<Polynomial>, bound: f64) -> Option<f64> {
    Incidence::new(polygon).first_time(bound)
}

/// The first time at which the four points are in one plane, rounded down.
pub(crate) fn first_flat_time(moving: MovingPair) -> Option<f64> {
    fn first_root<P: ExactPolynomial>(volume: P) -> Option<f64> {
        match volume.sign_at_start() {
            Sign::Zero => Some(0.0),
            _ => P::Root::all(&volume).first_mut().map(P::Root::round_down),
        }
    }
    let short = Lattice::for_incidence(moving).and_then(|lattice| {
        in_narrowest!(lattice, lattice.bits, limbs: [1, 3, 6], terms: 4, |polygon, _| {
            first_root(polygon.volume())
        })
    });
    short.unwrap_or_else(|| first_root(on_grids(moving, moving.grids()).volume()))
}

fn long_first_approach(moving: MovingPair, gap: f64, bound: f64) -> Option<f64> {
    let grid = moving.grid_with(gap);
    let (polygon, gap) = (on_grids(moving, [grid; 3]), grid.integer(gap));
    first_approach_of(&polygon, &Polynomial::line(gap.clone(), &gap), bound)
}

/// [`first_approach`] for a polygon and a gap of any degree.
pub(crate) fn first_approach_of(
    polygon: &Polygon<Polynomial>,
    gap: &Polynomial,
    bound: f64,
) -> Option<f64> {
    let mut approach = Approach::until(bound);
    approach.search(Feature::cheapest_first(polygon.kind), polygon, gap);
    approach.first
}

/// The time of impact from big integers alone, to check the other stages against.
#[cfg(any(test, feature = "internals"))]
pub(crate) fn long_first_time(moving: MovingPair, gap: f64) -> Option<f64> {
    use crate::predicates::Question;
    if gap == 0.0 {
        long_first_touch(moving, 1.0)
    } else if (super::start::StartsWithin { moving, gap }).exactly() {
        Some(0.0)
    } else {
        long_first_approach(moving, gap, 1.0)
    }
}

fn on_grids(moving: MovingPair, grids: [Grid; 3]) -> Polygon<Polynomial> {
    moving.polygon(|axis, start, end| {
        let grid = grids[axis];
        Polynomial::line(
            grid.difference(start[0], start[1]),
            &grid.difference(end[0], end[1]),
        )
    })
}
