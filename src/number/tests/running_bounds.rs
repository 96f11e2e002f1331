//! Intervals and double-doubles against exact arithmetic.

use crate::number::vector::determinant;
use crate::number::{BOUND_MARGIN, Double, Interval, Ring, Sign, Signed, UNIT_ROUNDOFF};
use crate::testing::{
    Dyadic, Tally, as_time, assert_bound_holds_at_every_size, assert_bound_is_close, exact,
};

/// Of degree 6, the highest in use.
fn squared_determinant<R: Ring>(x: [f64; 18], difference: fn(f64, f64) -> R) -> R {
    let [a, b, c] = [0, 6, 12].map(|row| [0, 2, 4].map(|k| difference(x[row + k], x[row + k + 1])));
    let volume = determinant(&a, &b, &c);
    volume.times(&volume)
}

fn interval_share(interval: Interval, truth: &Dyadic) -> f64 {
    truth.error_share(interval.value, BOUND_MARGIN * interval.error)
}

fn double_share(double: Double, truth: &Dyadic) -> f64 {
    if !double.error.is_finite() {
        return 0.0;
    }
    let rest = truth.minus(&exact(double.high));
    rest.error_share(double.low, BOUND_MARGIN * double.error)
}

/// A double-double that is exactly its parts, whatever their sizes.
fn parts(high: f64, low: f64) -> (Double, Dyadic) {
    let error = 0.0;
    (Double { high, low, error }, exact(high).plus(&exact(low)))
}

#[test]
fn interval_holds_a_formula_of_degree_six() {
    let share = |x| {
        let truth = squared_determinant(x, Dyadic::difference);
        interval_share(squared_determinant(x, Interval::difference), &truth)
    };
    assert_bound_is_close(share);
    assert_bound_holds_at_every_size(1023, share);
}

#[test]
fn interval_holds_the_sum_and_product_of_the_ends_of_wide_intervals() {
    assert_bound_is_close(|[a, a_off, b, b_off]| {
        let [(a, true_a), (b, true_b)] = [(a, a_off), (b, b_off)].map(|(value, off)| {
            let error = off.abs();
            (Interval { value, error }, Dyadic::difference(value, off))
        });
        let sum = interval_share(a.minus(&b), &true_a.minus(&true_b));
        sum.max(interval_share(a.times(&b), &true_a.times(&true_b)))
    });
}

#[test]
fn interval_has_a_sign_only_beyond_its_error() {
    let sign = |value, error| Interval { value, error }.try_sign();
    assert_eq!(sign(1.01, 1.0), Some(Sign::Positive));
    assert_eq!(sign(-1.01, 1.0), Some(Sign::Negative));
    // The error is itself rounded.
    assert_eq!(sign(1.0 + 1e-10, 1.0), None);
    assert_eq!(sign(0.0, 0.0), None);
    assert_eq!(sign(1.0, f64::NAN), None);
    assert_eq!(Interval::difference(f64::MAX, f64::MIN).try_sign(), None);
    assert_eq!(Interval::difference(f64::NAN, 0.0).try_sign(), None);
}

#[test]
fn double_holds_a_formula_of_degree_six() {
    let share = |x| {
        let truth = squared_determinant(x, Dyadic::difference);
        double_share(squared_determinant(x, Double::difference), &truth)
    };
    assert_bound_is_close(share);
    assert_bound_holds_at_every_size(1023, share);
}

#[test]
fn double_holds_a_sum() {
    assert_bound_is_close(|[a, b, c, d]| {
        let ((x, true_x), (y, true_y)) = (parts(a, b), parts(c, d));
        double_share(x.plus(&y), &true_x.plus(&true_y))
    });
}

#[test]
fn double_holds_a_product() {
    assert_bound_is_close(|[a, b, c, d]| {
        let ((x, true_x), (y, true_y)) = (parts(a, b), parts(c, d));
        double_share(x.times(&y), &true_x.times(&true_y))
    });
}

#[test]
fn double_holds_a_point_of_a_line() {
    let share = |[a, b, c, d, time]: [f64; 5]| {
        let (start, end) = (Double::difference(a, b), Double::difference(c, d));
        let truth = Dyadic::difference(a, b).towards(&Dyadic::difference(c, d), as_time(time));
        double_share(start.advanced(&end.minus(&start), as_time(time)), &truth)
    };
    assert_bound_is_close(share);
    assert_bound_holds_at_every_size(150, share);
}

#[test]
fn double_product_allows_for_each_rounding_of_its_low_part() {
    let [rest, high, low] = [0, 1, 2].map(|symbol| Tally::input(symbol, 0));
    let counted = rest.plus(&high.times(&low).plus(&low.times(&high.plus(&low))));
    let product = parts(0.0, 1.0).0.times(&parts(0.5, 0.5).0);
    assert_eq!(product.error, f64::from(counted.depth()) * UNIT_ROUNDOFF);
}
