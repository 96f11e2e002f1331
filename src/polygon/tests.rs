//! Integers of a fixed width against big ones, on pairs that just fit each width or just do not.

use rand::Rng;

use super::feature::Feature;
use super::lattice::Lattice;
use super::{MovingPair, StartsWithin, exact};
use crate::Kind;
use crate::number::vector::cross;
use crate::number::{Grid, Int, Ring, Sign, power_of_two};
use crate::point::Trajectory;
use crate::predicates::Question;
use crate::testing::{Random, pick, seeded};

const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

/// A pair on a coarse grid, and so often degenerate, with some zeros replaced by a power of two
/// that makes its integers any length.
fn trajectories(kind: Kind, random: &mut Random) -> [Trajectory; 4] {
    let (reach, tiny) = (
        pick(&[1, 2, 7], random),
        power_of_two(-random.random_range(0..135)),
    );
    let mut coordinate = |()| match random.random_range(-reach..=reach) {
        0 => pick(&[0.0, 0.0, tiny, -tiny], random),
        whole => f64::from(whole),
    };
    kind.padded([(); 4].map(|()| [(); 3].map(|()| [(); 2].map(&mut coordinate))))
}

#[test]
fn every_width_gives_the_answers_of_big_integers() {
    let random = &mut seeded();
    for _ in 0..3000 {
        let kind = pick(&KINDS, random);
        let exponent = pick(&[0, 0, 0, 1021, -900, -1000], random);
        let scaled = |x| libm::scalbn(x, exponent);
        let trajectories =
            &trajectories(kind, random).map(|trajectory| trajectory.map(|ends| ends.map(scaled)));
        let moving = MovingPair { kind, trajectories };
        let time = exact::long_first_time(moving, 0.0);
        assert_eq!(exact::first_touch(moving, 1.0), time, "{moving:?}");
        assert_eq!(exact::touches(moving), time.is_some(), "{moving:?}");

        let gap = scaled(pick(&[0.25, 1.0, 1.0, 0.1], random));
        let (start, time) = (
            StartsWithin { moving, gap },
            exact::long_first_time(moving, gap),
        );
        assert_eq!(start.decide(), start.exactly(), "{moving:?} {gap}");
        if !start.exactly() {
            let until = |bound| exact::first_approach(moving, gap, bound);
            assert_eq!(until(1.0), time, "{moving:?} {gap}");
            if let Some(time) = time {
                assert_eq!([time, time.next_down()].map(until), [Some(time), None]);
            }
        }
    }
}

/// The polygon at t = −1. A polynomial's value there is at most its norm, and equals it when the
/// signs of its coefficients alternate.
fn polygon_before_the_step(moving: MovingPair, grids: [Grid; 3]) -> super::Polygon<Int> {
    moving.polygon(|axis, start, end| {
        let start = grids[axis].difference(start[0], start[1]);
        (start.plus(&start)).minus(&grids[axis].difference(end[0], end[1]))
    })
}

#[test]
fn lattice_bounds_the_polynomials_and_not_by_much() {
    let (random, mut least_spare) = (&mut seeded(), [usize::MAX; 2]);
    let mut check = |which: usize, value: &Int, bits: u32| {
        assert!(value.bits() <= bits as usize);
        if value.sign() != Sign::Zero {
            least_spare[which] = least_spare[which].min(bits as usize - value.bits());
        }
    };
    for _ in 0..5000 {
        let kind = pick(&KINDS, random);
        let mut coordinate = |()| pick(&[0.0, 0.0, 0.0, 0.0, 1.0, 42.0, -42.0, 127.0], random);
        let trajectories =
            &kind.padded([(); 4].map(|()| [(); 3].map(|()| [(); 2].map(&mut coordinate))));
        let moving = MovingPair { kind, trajectories };
        let bits = Lattice::for_incidence(moving).unwrap().bits;
        let polygon = polygon_before_the_step(moving, moving.grids());
        check(0, &polygon.volume(), bits);
        for side in 0..kind.side_count() {
            for area in &cross(&polygon.corner(side), &polygon.side(side)) {
                check(0, area, bits);
            }
        }

        let gap = pick(&[1.0, 4001.0], random);
        let (bits, grid) = (
            Lattice::for_distance(moving, gap).unwrap().bits,
            moving.grid_with(gap),
        );
        let (polygon, gap) = (
            polygon_before_the_step(moving, [grid; 3]),
            grid.integer(gap),
        );
        for feature in Feature::with_gap(kind) {
            let degree = match feature {
                Feature::Corner(_) => 2,
                Feature::Side(_) => 4,
                _ => 6,
            };
            check(1, &feature.value(&polygon, &gap), degree * bits);
            feature.all_conditions(&polygon, |condition| {
                check(1, &condition, (degree - 2) * bits);
                true
            });
        }
    }
    assert!(
        least_spare.iter().all(|&spare| spare <= 2),
        "{least_spare:?}"
    );
}
