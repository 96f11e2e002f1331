//! The bounds on a motion, against rationals.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use rand::Rng;

use super::exact;
use crate::number::power_of_two;
use crate::pair_motion::Motion;
use crate::pair_motion::motion::{Quaternion, ROUNDED_UP};
use crate::point::Xyz;
use crate::testing::{Random, pick, seeded};

const UPRIGHT: Quaternion = [0.0, 0.0, 0.0, 1.0];

fn in_cube<const N: usize>(random: &mut Random) -> [f64; N] {
    [(); N].map(|()| random.random_range(-1.0..1.0))
}

fn any_motion(random: &mut Random) -> Motion {
    let [pivot, c0, c1] = [(); 3].map(|()| in_cube(random));
    Motion::of(pivot, [c0, c1], [in_cube(random), in_cube(random)])
}

fn about_the_origin(quaternions: [Quaternion; 2]) -> Motion {
    Motion::of([0.0; 3], [[0.0; 3]; 2], quaternions)
}

/// By `x + 2 v × (v × x + w x) / |q|²`, which is not the library's formula.
fn position(motion: &Motion, local: Xyz, time: &BigRational) -> [BigRational; 3] {
    let line = |from: f64, to: f64| exact(from) + time * (exact(to) - exact(from));
    let q = [0, 1, 2, 3].map(|i| line(motion.quaternions[0][i], motion.quaternions[1][i]));
    let x = [0, 1, 2].map(|k| exact(local[k]) - exact(motion.pivot[k]));
    let cross =
        |b: &[BigRational; 3]| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &q[i] * &b[j] - &q[j] * &b[i]);
    let (inner, norm) = (cross(&x), q.iter().map(|x| x * x).sum::<BigRational>());
    let outer = cross(&[0, 1, 2].map(|k| &inner[k] + &q[3] * &x[k]));
    [0, 1, 2].map(|k| {
        line(motion.centres[0][k], motion.centres[1][k]) + &x[k] + &outer[k] * exact(2.0) / &norm
    })
}

#[test]
fn a_point_stays_within_its_deviate_of_its_chord() {
    let (random, mut close) = (&mut seeded(), 0);
    for case in 0..1500 {
        let mut draw = |size: f64| random.random_range(-size..size);
        let [turn, offset, stretch] = [
            [1e-12, 1e-4, 0.1, 1.0, 9.0][case % 5],
            [1.0, 1e9][case / 5 % 2],
            [1.0, 1.0, 0.1][case % 3],
        ];
        let q0 = [(); 4].map(|()| draw(1.0));
        let q1 = q0.map(|x| (x + draw(turn)) * stretch);
        let [c0, c1, pivot, local] =
            [offset, offset, 1.0, 1.0].map(|size| [(); 3].map(|()| draw(size)));
        let motion = Motion::of(pivot, [c0, c1], [q0, q1]);
        let length = [1.0, 0.25, 0.0][case / 30 % 3];
        let from = (1.0 - length) * (8.0 * (1.0 + draw(1.0))).floor() / 16.0;
        let [start, end] = [from, from + length].map(|time| motion.at(time).place(local));
        let share = [0.5, 0.5, 0.125, 0.875][case / 90 % 4];
        let truth = position(&motion, local, &exact(from + share * length));
        let offset = |k: usize| {
            (&truth[k] - exact(start[k]) - exact(share) * (exact(end[k]) - exact(start[k])))
                .to_f64()
                .unwrap()
        };
        let distance = (0..3).map(|k| offset(k).powi(2)).sum::<f64>().sqrt();
        let deviation = motion.deviation(motion.arm([local]), length);
        assert!(
            distance <= deviation,
            "{motion:?} {local:?}: {distance} and {deviation}"
        );
        close += usize::from(distance > 0.5 * deviation);
    }
    assert!(close > 30, "{close}");
}

/// Between quaternions of one length, `|q|` dips in the middle of the step and the body speeds up.
#[test]
fn a_deviate_covers_the_fast_middle_of_a_wide_turn() {
    let local = [1.0, 0.0, 0.0];
    for half_angle in [0.5, 1.0, 1.3, 1.57] {
        let turned = [0.0, 0.0, libm::sin(half_angle), libm::cos(half_angle)];
        let motion = about_the_origin([UPRIGHT, turned]);
        let truth = position(&motion, local, &exact(0.5));
        for length in [0.5, 0.125, 1.0 / 1024.0] {
            let [start, end] = [-0.5, 0.5].map(|side| motion.position(local, 0.5 + side * length));
            let offset = |k: usize| &truth[k] - (exact(start[k]) + exact(end[k])) * exact(0.5);
            let square: BigRational = (0..3).map(|k| offset(k) * offset(k)).sum();
            let deviation = exact(motion.deviation(motion.arm([local]), length));
            assert!(square <= &deviation * &deviation, "{half_angle} {length}");
        }
    }
}

/// A deviate that is too large is still sound, but then chords clear nothing and searches crawl.
#[test]
fn the_deviate_of_a_small_turn_is_close_to_the_height_of_its_arc() {
    for (angle, size) in [(0.1, 1.0), (0.01, 100.0), (1e-4, 0.01)] {
        let turned = [0.0, 0.0, libm::sin(0.5 * angle), libm::cos(0.5 * angle)];
        let motion = about_the_origin([UPRIGHT, turned].map(|q| q.map(|x| x * size)));
        let arm = motion.arm([[3.0, 4.0, 0.0]]);
        for length in [1.0, 0.25] {
            let height = 5.0 * (1.0 - libm::cos(0.5 * angle * length));
            let ratio = motion.deviation(arm, length) / height;
            assert!((1.0..1.05).contains(&ratio), "{angle} {length}: {ratio}");
        }
    }
}

#[test]
fn a_motion_with_no_bound_on_its_bend_deviates_by_a_diameter_but_not_in_an_instant() {
    let motion = about_the_origin([UPRIGHT, [1e9, 0.0, 0.0, 0.0]]);
    assert!((6.0..6.001).contains(&motion.deviation(3.0, 1e-3)));
    assert!((0.0..1e-12).contains(&motion.deviation(3.0, 0.0)));
}

#[test]
fn a_motion_is_tame_only_if_both_quaternions_are_of_moderate_size() {
    let sizes = [(-9, false), (-8, true), (0, true), (8, true), (9, false)];
    for (first, is_first_moderate) in sizes {
        for (last, is_last_moderate) in sizes {
            let [a, b] = [first, last].map(power_of_two);
            let motion = about_the_origin([[0.0, 0.0, 0.0, -a], [b, 0.0, 0.0, 0.0]]);
            let expected = is_first_moderate && is_last_moderate;
            assert_eq!(motion.is_tame(), expected, "{first} {last}");
        }
    }
}

/// The squares of such quaternions underflow or overflow.
#[test]
fn positions_keep_their_bound_with_tiny_and_huge_quaternions() {
    let random = &mut seeded();
    for _ in 0..40 {
        let (motion, local) = (any_motion(random), in_cube(random));
        let time = pick(&[0.0, 0.375, 1.0], random);
        let truth = position(&motion, local, &exact(time));
        for size in [-600, 600].map(power_of_two) {
            let quaternions = motion.quaternions.map(|q| q.map(|x| x * size));
            let scaled = Motion::of(motion.pivot, motion.centres, quaternions);
            let found = scaled.position(local, time);
            let offsets = [0, 1, 2].map(|k| &truth[k] - exact(found[k]));
            let square: BigRational = offsets.iter().map(|x| x * x).sum();
            let bound = exact(scaled.deviation(scaled.arm([local]), 0.0));
            assert!(square <= &bound * &bound, "{scaled:?} {local:?} {time}");
        }
    }
}

#[test]
fn an_arm_reaches_the_furthest_point_even_when_its_square_underflows() {
    let (random, motion) = (&mut seeded(), about_the_origin([UPRIGHT; 2]));
    for _ in 0..60 {
        let size = power_of_two(pick(&[0, -530, -600], random));
        let points: [Xyz; 3] = [(); 3].map(|()| in_cube(random).map(|x| x * size));
        // The arm itself is rounded to nearest. `deviation` rounds it up by this factor.
        let arm = exact(motion.arm(points) * ROUNDED_UP);
        for point in points {
            let square: BigRational = point.iter().map(|&x| exact(x) * exact(x)).sum();
            assert!(square <= &arm * &arm, "{points:?}");
        }
    }
}

#[test]
#[cfg(feature = "std")]
fn a_placed_point_is_taken_back_to_its_local_one() {
    let random = &mut seeded();
    for _ in 0..20 {
        let (placement, local) = (any_motion(random).at(0.25), in_cube(random));
        let back = placement.local(placement.place(local));
        let is_close = (0..3).all(|k| (back[k] - local[k]).abs() < 1e-13);
        assert!(is_close, "{local:?} {back:?}");
    }
}

/// At a half turn, the sign of `q0 · q1` decides which way round the body goes.
#[test]
fn a_turn_within_rounding_of_a_half_turn_goes_the_shorter_way() {
    let (random, mut misleading) = (&mut seeded(), 0);
    for _ in 0..600 {
        // At the smaller size the products are subnormal, so they keep only a few bits.
        let size = power_of_two(pick(&[0, 0, -535], random));
        let [a, mut b]: [Quaternion; 2] = [in_cube(random), in_cube(random)];
        b[3] = -(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / a[3];
        let [a, b] = [a, b].map(|q| q.map(|x| x * size));
        let dot: BigRational = (0..4).map(|i| exact(a[i]) * exact(b[i])).sum();
        let is_obtuse = dot < exact(0.0);
        let first = if is_obtuse { a.map(|x| -x) } else { a };
        assert_eq!(about_the_origin([a, b]).quaternions, [first, b]);
        let rounded = (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
        misleading += usize::from(rounded != 0.0 && (rounded < 0.0) != is_obtuse);
    }
    assert!(misleading > 20, "{misleading}");
}
