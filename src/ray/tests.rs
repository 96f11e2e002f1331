//! Rays against faces whose crossings are known in closed form.

use rand::Rng;

use super::{ClosedSurface, Crossing, Location, ray_patch, ray_triangle};
use crate::Error;
use crate::testing::{pick, seeded};

/// The saddle z = xy over a square of side 4.
const SADDLE: [[f64; 3]; 4] = [
    [-2.0, -2.0, 4.0],
    [2.0, -2.0, -4.0],
    [2.0, 2.0, 4.0],
    [-2.0, 2.0, -4.0],
];

#[test]
fn vertical_ray_crosses_a_saddle_from_below_only() {
    let random = &mut seeded();
    for _ in 0..400 {
        let [x, y] = [(); 2].map(|()| pick(&[-3.0, -1.5, -1.0, 0.0, 0.5, 1.0, 2.5_f64], random));
        let height = pick(&[-9.0, -1.0, -0.25, 0.0, 0.25, 1.0, 9.0], random);
        let expected = match height {
            _ if x.abs() > 2.0 || y.abs() > 2.0 => Crossing::Even,
            0.0 => Crossing::On,
            _ => Crossing::from_parity(height < 0.0),
        };
        let mut saddle = SADDLE;
        saddle.rotate_left(random.random_range(0..4));
        let crossing = ray_patch([x, y, x * y + height], [0.0, 0.0, 1.0], saddle);
        assert_eq!(crossing, Ok(expected), "{x} {y} {height}");
    }
}

#[test]
fn triangle_is_crossed_ahead_of_the_origin_only() {
    let triangle = [[0.0, 1.0, 0.0], [4.0, 1.0, 0.0], [0.0, 1.0, 4.0]];
    let cast = |origin: [f64; 3], y: f64| ray_triangle(origin, [0.0, y, 0.0], triangle);
    assert_eq!(cast([1.0, 0.0, 1.0], 1.0), Ok(Crossing::Odd));
    assert_eq!(cast([1.0, 0.0, 1.0], -1.0), Ok(Crossing::Even));
    assert_eq!(cast([2.0, 1.0, 2.0], 1.0), Ok(Crossing::On));
    assert_eq!(cast([3.0, 1.0, 2.0], 1.0), Ok(Crossing::Even));
    assert!(cast([1.0, 0.0, 1.0], 0.0).is_err());
    let (point, frame) = (1, None);
    let error = Error::NonFinitePoint { point, frame };
    assert_eq!(cast([1.0, 0.0, 1.0], f64::NAN), Err(error));
}

#[test]
fn grid_points_are_located_in_a_pyramid_that_must_be_closed() {
    let base = SADDLE.map(|[x, y, _]| [x, y, 0.0]);
    let positions = [base[0], base[1], base[2], base[3], [0.0, 0.0, 2.0]];
    let sides = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]];
    let pyramid = ClosedSurface::new(&positions, &sides, &[[0, 1, 2, 3]]).unwrap();
    for index in 0..343 {
        let [x, y, z] = [1, 7, 49].map(|stride| index / stride % 7 - 3_i32);
        let expected = match z.min(2 - z - x.abs().max(y.abs())) {
            0 => Location::On,
            1.. => Location::Inside,
            _ => Location::Outside,
        };
        assert_eq!(pyramid.locate([x, y, z].map(f64::from)), Ok(expected));
    }
    let open = ClosedSurface::new(&positions, &sides, &[]);
    assert_eq!(open.err(), Some(Error::OpenSurface { edge: [0, 1] }));
}
