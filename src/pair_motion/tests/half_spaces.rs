//! Heights over a half-space, against exact arithmetic.

use num_rational::BigRational;
use rand::Rng;

use super::exact;
use crate::number::{Ring, Sign};
use crate::pair_motion::HalfSpace;
use crate::point::Xyz;
use crate::testing::{
    self, Dyadic, assert_bound_holds_at_every_size, assert_bound_is_close, awkward, pick, seeded,
};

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

/// Normals whose lengths are whole numbers, so that a height needs no square root.
const NORMALS: [(Xyz, f64); 4] = [
    ([2.0, -3.0, 6.0], 7.0),
    ([8.0, 1.0, -4.0], 9.0),
    ([0.0, 12.0, 5.0], 13.0),
    ([-4.0, 3.0, 0.0], 5.0),
];

/// The true height of `point` less `level`, times the `length` of the normal.
fn scaled_excess(half_space: &HalfSpace, length: f64, point: Xyz, level: f64) -> Dyadic {
    let (origin, normal) = (half_space.anchor, half_space.normal());
    let term = |k: usize| Dyadic::difference(point[k], origin[k]).times(&testing::exact(normal[k]));
    let level = testing::exact(level).times(&testing::exact(length));
    let offset = testing::exact(half_space.offset);
    term(0)
        .plus(&term(1))
        .plus(&term(2))
        .plus(&offset)
        .minus(&level)
}

#[test]
fn the_error_of_a_height_is_close_to_its_bound_and_within_it_at_every_size() {
    for (normal, length) in NORMALS {
        let share_for = |half_space: HalfSpace, [x, y, z]: Xyz| {
            let [height, error] = half_space.height([x, y, z]);
            assert!(error > 0.0, "{half_space:?} {x} {y} {z}");
            let excess = scaled_excess(&half_space, length, [x, y, z], height);
            excess.error_share(0.0, error * length)
        };
        let share = |[a, b, c, x, y, z]: [f64; 6]| {
            share_for(HalfSpace::new([a, b, c], normal).unwrap(), [x, y, z])
        };
        assert_bound_is_close(share);
        assert_bound_holds_at_every_size(1000, share);
        assert_bound_holds_at_every_size(1000, |[offset, x, y, z]: [f64; 4]| {
            share_for(HalfSpace::from_equation(normal, offset).unwrap(), [x, y, z])
        });
    }
}

#[test]
fn a_point_is_beyond_a_reach_only_if_rounding_cannot_have_put_it_there() {
    let (random, mut misleading) = (&mut seeded(), 0);
    for _ in 0..1000 {
        let (normal, length) = pick(&NORMALS, random);
        let [origin, point] = [(); 2].map(|()| [(); 3].map(|()| awkward(random)));
        let half_space = HalfSpace::new(origin, normal).unwrap();
        let [height, _] = half_space.height(point);
        assert!(half_space.is_beyond(point, height - 1e-12));
        let reach = height.next_down();
        if scaled_excess(&half_space, length, point, reach).sign() != Sign::Positive {
            assert!(
                !half_space.is_beyond(point, reach),
                "{half_space:?} {point:?}"
            );
            misleading += 1;
        }
    }
    assert!(misleading > 20, "{misleading}");
}
