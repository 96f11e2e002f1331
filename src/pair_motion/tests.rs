//! The bounds on a motion, against rationals.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use rand::Rng;

use super::{HalfSpace, Motion};
use crate::point::Xyz;
use crate::testing::seeded;

fn exact(value: f64) -> BigRational {
    BigRational::from_float(value).unwrap()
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
fn a_point_stays_within_its_stray_of_its_chord() {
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

#[test]
fn a_height_over_a_half_space_is_within_its_error() {
    let random = &mut seeded();
    for case in 0..1000 {
        let [point, normal, other] = [1.0, [1e-300, 1.0, 1e300][case % 3], 1.0]
            .map(|size| [(); 3].map(|()| random.random_range(-1.0..1.0) * size));
        let [height, error] = HalfSpace::new(point, normal).unwrap().height(other);
        let scaled: BigRational = (0..3)
            .map(|k| (exact(other[k]) - exact(point[k])) * exact(normal[k]))
            .sum();
        let norm: BigRational = normal.iter().map(|&x| exact(x) * exact(x)).sum();
        // Squaring with the sign kept preserves order.
        let square = |x: BigRational| if x < exact(0.0) { -(&x * &x) } else { &x * &x };
        let [least, most] =
            [-error, error].map(|error| square(exact(height) + exact(error)) * &norm);
        assert!((least..=most).contains(&square(scaled)));
    }
}
