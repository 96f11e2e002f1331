//! Orientation signs, against rationals and against Shewchuk's predicates.

use crate::generate::{self, Family, any_family, pick};
use crate::oracle::orientation;
use crate::query::Points;
use crate::runner::{Random, drawn, for_all};
use ccd::predicates::{Sign, orient2d, orient3d};
use ccd::{Error, Kind};

fn points(family: Family, random: &mut Random) -> Points {
    let kind = pick(&[Kind::VertexFace, Kind::EdgeEdge], random);
    generate::query(family, kind, random).start
}

fn signs([a, b, c, d]: Points) -> [i32; 2] {
    let flat = |[x, y, _]: [f64; 3]| [x, y];
    let signs = [orient2d(flat(a), flat(b), flat(c)), orient3d(a, b, c, d)];
    signs.map(|sign| match sign.unwrap() {
        Sign::Negative => -1,
        Sign::Zero => 0,
        Sign::Positive => 1,
    })
}

#[test]
fn orientation_equals_the_rational_determinant() {
    let cases = drawn(|random| points(any_family(random), random));
    for_all(4000, cases, |points| {
        let flat = points.map(|[x, y, _]| [x, y]);
        let expected = [orientation(&flat[..3]), orientation(&points)];
        assert_eq!(signs(points), expected);
        let [a, b, c, d] = points;
        assert_eq!(signs([b, a, c, d]), expected.map(|sign| -sign));
    });
}

#[test]
fn orientation_equals_robust_away_from_underflow_and_overflow() {
    use Family::{Flat, Line, Plane, Rotated, Uniform};
    let families = [Flat, Line, Plane, Rotated, Rotated, Uniform];
    let cases = drawn(move |random| points(pick(&families, random), random));
    for_all(10_000, cases, |points| {
        let [p, q, r, _] = points.map(|[x, y, _]| robust::Coord { x, y });
        let [a, b, c, d] = points.map(|[x, y, z]| robust::Coord3D { x, y, z });
        let values = [robust::orient2d(p, q, r), -robust::orient3d(a, b, c, d)];
        let expected = values.map(|value| value.partial_cmp(&0.0).unwrap() as i32);
        assert_eq!(signs(points), expected);
    });
}

#[test]
fn orientation_names_a_point_that_is_not_finite() {
    for (index, axis) in (0..4).flat_map(|i| [(i, 0), (i, 1), (i, 2)]) {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let mut points = [0.0, 1.0, 2.0, 3.0].map(|x| [x, x * x, x * x * x]);
            points[index][axis] = bad;
            let names_it = |e| matches!(e, Error::NonFinitePoint { point, .. } if point == index);
            let [a, b, c, d] = points;
            assert!(orient3d(a, b, c, d).is_err_and(names_it));
            let [a, b, c, _] = points.map(|[x, y, _]| [x, y]);
            let is_read = index < 3 && axis < 2;
            assert_eq!(orient2d(a, b, c).is_err_and(names_it), is_read);
        }
    }
}
