//! Float polynomials against exact arithmetic.

use crate::number::{BOUND_MARGIN, Bernstein, Curve, Ring, Sign, Signed, UNIT_ROUNDOFF};
use crate::testing::{
    Dyadic, Tally, as_time, assert_bound_holds_at_every_size, assert_bound_is_close, exact,
};

/// De Casteljau's means, with a time for each round.
fn blossom(coefficients: &[Dyadic], times: impl IntoIterator<Item = f64>) -> Dyadic {
    let mut means = coefficients.to_vec();
    for time in times.into_iter().take(coefficients.len() - 1) {
        let mean = |pair: &[Dyadic]| pair[0].towards(&pair[1], time);
        means = means.windows(2).map(mean).collect();
    }
    means.remove(0)
}

fn value_at(coefficients: &[Dyadic], time: f64) -> Dyadic {
    blossom(coefficients, core::iter::repeat(time))
}

fn derivative(coefficients: &[Dyadic]) -> Vec<Dyadic> {
    let degree = exact((coefficients.len() - 1) as f64);
    let step = |pair: &[Dyadic]| pair[1].minus(&pair[0]).times(&degree);
    coefficients.windows(2).map(step).collect()
}

/// The share of the error bound by which the value at `time` is off.
fn curve_share<const N: usize>(curve: Curve, time: f64, truth: &Dyadic) -> f64 {
    if let Some(sign) = curve.try_sign() {
        assert_eq!(sign, truth.sign());
    }
    let curve = curve.bernstein::<N>();
    let off = value_at(&curve.coefficients.map(exact), time).minus(truth);
    off.error_share(0.0, BOUND_MARGIN * curve.error)
}

/// A polynomial, and a true one that is as far from it as its error allows.
fn perturbed<const N: usize>(
    coefficients: [f64; N],
    error: f64,
    directions: &[f64],
) -> (Bernstein<N>, [Dyadic; N]) {
    let truth = |i: usize| Dyadic::difference(coefficients[i], error.copysign(directions[i]));
    (
        Bernstein::new(coefficients, error.abs()),
        core::array::from_fn(truth),
    )
}

fn rising_cubic(x: [f64; 9]) -> (Bernstein<4>, [Dyadic; 4]) {
    let second = x[0] + x[1].abs();
    let third = second + x[2].abs();
    perturbed([x[0], second, third, third + x[3].abs()], x[4], &x[5..])
}

#[test]
fn line_holds_the_exact_differences_during_a_span() {
    let share = |[a, b, c, d, time]: [f64; 5]| {
        let time = as_time(time);
        let truth = Dyadic::difference(a, b).towards(&Dyadic::difference(c, d), time);
        let [first, last] = [([time, 1.0], 0.0), ([0.0, time], 1.0)]
            .map(|(span, at)| curve_share::<2>(Curve::line(a - b, c - d, span), at, &truth));
        first.max(last)
    };
    assert_bound_is_close(share);
    assert_bound_holds_at_every_size(148, share);
}

#[test]
fn curve_holds_a_formula_of_degree_six() {
    fn formula<R: Ring>([a, b, c, d, e, f]: [R; 6]) -> R {
        let (first, second) = (a.times(&b).times(&c), d.times(&e).times(&f));
        first.minus(&second).times(&first.plus(&second))
    }
    let share = |x: [f64; 13]| {
        let (ends, time) = ([0, 2, 4, 6, 8, 10], as_time(x[12]));
        let curve = formula(ends.map(|i| Curve::line(x[i], x[i + 1], [0.0, 1.0])));
        let truth = formula(ends.map(|i| exact(x[i]).towards(&exact(x[i + 1]), time)));
        curve_share::<7>(curve, time, &truth)
    };
    assert_bound_is_close(share);
    assert_bound_holds_at_every_size(148, share);
}

/// A cubic that is exactly its terms.
fn cubic(terms: &[f64]) -> Curve {
    Curve {
        terms: core::array::from_fn(|i| if i < 4 { terms[i] } else { 0.0 }),
        degree: 3,
        error: 0.0,
    }
}

fn largest_term_share(curve: Curve, binomials: &[f64], truth: impl Fn(usize) -> Dyadic) -> f64 {
    let bound = BOUND_MARGIN * curve.error;
    let share = |i: usize| truth(i).error_share(curve.terms[i], bound * binomials[i]);
    (0..binomials.len()).map(share).fold(0.0, f64::max)
}

#[test]
fn curve_holds_a_sum() {
    assert_bound_is_close(|x: [f64; 8]| {
        let truth = |i: usize| Dyadic::difference(x[i], x[4 + i]);
        largest_term_share(
            cubic(&x).minus(&cubic(&x[4..])),
            &[1.0, 3.0, 3.0, 1.0],
            truth,
        )
    });
}

#[test]
fn curve_holds_a_product() {
    assert_bound_is_close(|x: [f64; 8]| {
        let truth = |power: usize| {
            let factors = power.saturating_sub(3)..=power.min(3);
            let products = factors.map(|i| exact(x[i]).times(&exact(x[4 + power - i])));
            products.fold(exact(0.0), |sum, product| sum.plus(&product))
        };
        let binomials = [1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0];
        largest_term_share(cubic(&x).times(&cubic(&x[4..])), &binomials, truth)
    });
}

#[test]
#[should_panic(expected = "too high a degree")]
fn product_that_would_lose_its_high_terms_is_refused() {
    let line = Curve::line(1.0, 2.0, [0.0, 1.0]);
    cubic(&[1.0; 4]).times(&line).times(&line);
}

#[test]
fn coefficient_holds_a_term_over_its_binomial() {
    assert_bound_is_close(|terms: [f64; 4]| {
        let converted = cubic(&terms).bernstein::<4>();
        let tripled = exact(converted.coefficients[1]).times(&exact(3.0));
        tripled.error_share(terms[1], 3.0 * BOUND_MARGIN * converted.error)
    });
}

#[test]
fn curve_has_no_sign_when_only_its_middle_dips() {
    for sign in [1.0, -1.0] {
        let line = |start, end| Curve::line(start, end, [0.0, 1.0]);
        let factor = line(sign, -sign);
        assert_eq!(factor.times(&line(1.0, -1.0)).try_sign(), None);
        let steady = line(sign, 2.0 * sign).times(&line(3.0, 1.0));
        assert_eq!(steady.try_sign(), Some(Sign::of(sign)));
    }
}

#[test]
fn split_holds_the_coefficients_of_both_parts() {
    assert_bound_is_close(|[a, b, c, d, error, at]| {
        let (whole, truth) = perturbed([a, b, c, d], error * UNIT_ROUNDOFF, &[1.0; 4]);
        let at = as_time(at);
        let mut most = 0.0_f64;
        for (part, span) in whole.split(at).into_iter().zip([[0.0, at], [at, 1.0]]) {
            for (index, coefficient) in part.coefficients.into_iter().enumerate() {
                let times = (0..3).map(|round| span[usize::from(round < index)]);
                let bound = BOUND_MARGIN * part.error;
                most = most.max(blossom(&truth, times).error_share(coefficient, bound));
            }
        }
        most
    });
}

#[test]
fn signs_are_known_only_beyond_the_error() {
    let polynomial = Bernstein::new([-2.0, 1.0, -0.5, 3.0], 1.0);
    let ends = [Some(Sign::Negative), Some(Sign::Positive)];
    assert_eq!(polynomial.end_signs(), ends);
    assert_eq!((polynomial.sign(), polynomial.unknown_signs()), (None, 2));
    for sign in [1.0, -1.0] {
        let sign_with = |error| Bernstein::new([3.0, 2.0, 4.0].map(|x| x * sign), error).sign();
        assert_eq!(sign_with(1.9), Some(Sign::of(sign)));
        assert_eq!(sign_with(2.0), None);
    }
}

#[test]
fn estimate_reaches_as_far_as_the_least_slope_needs() {
    assert_bound_is_close(|x| {
        let (cubic, truth) = rising_cubic(x);
        let Some(estimate) = cubic.estimate_root() else {
            return 0.0;
        };
        assert!((0.0..=1.0).contains(&estimate.root));
        let value = value_at(&truth, estimate.root);
        let share = |slope: &Dyadic| {
            assert_eq!(slope.sign(), Sign::Positive);
            value.share_of(&slope.times(&exact(estimate.radius)))
        };
        derivative(&truth).iter().map(share).fold(0.0, f64::max)
    });
}

#[test]
fn estimate_holds_the_root_when_the_error_rivals_the_slope() {
    let estimate = Bernstein::new([-1.0, 1.0], 0.4).estimate_root().unwrap();
    // The true line may run from −1.4 to 0.6, or from −0.6 to 1.4.
    for root in [0.3, 0.7] {
        assert!((root - estimate.root).abs() <= estimate.radius);
    }
}

#[test]
fn estimate_holds_the_slope() {
    assert_bound_is_close(|x| {
        let (cubic, truth) = rising_cubic(x);
        cubic.estimate_root().map_or(0.0, |estimate| {
            value_at(&derivative(&truth), estimate.root)
                .error_share(estimate.slope, BOUND_MARGIN * estimate.slope_error)
        })
    });
}

#[test]
fn estimate_bounds_the_second_derivative() {
    assert_bound_is_close(|x| {
        let (cubic, truth) = rising_cubic(x);
        cubic.estimate_root().map_or(0.0, |estimate| {
            let share = |bend: &Dyadic| bend.error_share(0.0, BOUND_MARGIN * estimate.bend);
            let bends = derivative(&derivative(&truth));
            bends.iter().map(share).fold(0.0, f64::max)
        })
    });
}

#[test]
fn allowances_equal_the_roundings_of_their_formulas() {
    let in_units = |error: f64| (error / UNIT_ROUNDOFF).round() as u32;
    let (time, rest_of_time) = (Tally::input(0, 0), Tally::input(0, 1));
    let mean = |x: &Tally| rest_of_time.times(x).plus(&time.times(x));
    let (input, difference) = (Tally::input(1, 0), Tally::input(1, 1));

    let parts = Bernstein::new([1.0; 4], 0.0).split(0.5);
    assert_eq!(in_units(parts[0].error), mean(&mean(&mean(&input))).depth());

    // The value is zero at the root, and the least slope is 3/2.
    let rising = Bernstein::new([-1.0, -0.5, 0.5, 1.0], 0.0);
    let value_error = 1.5 * rising.estimate_root().unwrap().radius;
    assert_eq!(in_units(value_error), mean(&mean(&mean(&input))).depth());

    // `bernstein` adds a reciprocal and a product.
    let counted = |tally: &Tally| tally.times(&rest_of_time).depth();
    let (one, line) = (Curve::line(1.0, 1.0, [0.0, 1.0]), mean(&difference));
    assert_eq!(in_units(one.bernstein::<2>().error), counted(&line));
    let two = one.plus(&one).bernstein::<2>();
    assert_eq!(in_units(two.error / 2.0), counted(&line.plus(&line)));

    // The middle term of a product is the longest sum.
    let (square, term) = (one.times(&one), line.times(&line));
    let middle = term.plus(&term);
    assert_eq!(in_units(square.bernstein::<3>().error), counted(&middle));
    let (fourth, term) = (square.times(&square), middle.times(&middle));
    let middle = term.plus(&term).plus(&term);
    assert_eq!(in_units(fourth.bernstein::<5>().error), counted(&middle));
}
