//! The orientation predicates, on each of the number types that they fall back on.

use rand::Rng;

use crate::number::vector::{cross_along, determinant};
use crate::predicates::{orient2d, orient3d};
use crate::testing::{Dyadic, pick, seeded};

#[test]
fn orientation_is_exact_on_intervals_integers_and_rationals() {
    let random = &mut seeded();
    for _ in 0..300 {
        let units: &[f64] = pick(&[&[1.0][..], &[0.1], &[5e-324, 8e307]], random);
        let points = [[0.0; 3]; 4].map(|point| {
            point.map(|_| f64::from(random.random_range(-2..=2)) * pick(units, random))
        });
        let [u, v, w] =
            [1, 2, 3].map(|i| [0, 1, 2].map(|k| Dyadic::difference(points[i][k], points[0][k])));
        let [a, b, c, d] = points;
        assert_eq!(orient3d(a, b, c, d), Ok(determinant(&u, &v, &w).sign()));
        let [a, b, c, _] = points.map(|[x, y, _]| [x, y]);
        assert_eq!(orient2d(a, b, c), Ok(cross_along(&u, &v, 2).sign()));
    }
}
