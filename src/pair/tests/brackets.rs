//! The brackets that the search certifies, against exact arithmetic.

use rand::Rng;

use super::cull_bounds::exact_polygon;
use super::{KINDS, Query};
use crate::number::{BOUND_MARGIN, Ring, Sign, power_of_two};
use crate::pair::search::{Bracket, FIRST_CUT, Found, MOST_DEPTH, Search, coarse_ceiling};
use crate::polygon::Feature;
use crate::simd::best_level;
use crate::testing::{Dyadic, exact, pick, seeded};

/// The brackets of random pairs, some of them so slow that their roots are poorly conditioned.
fn brackets() -> Vec<(Query, Bracket)> {
    let random = &mut seeded();
    let mut brackets = Vec::new();
    for _ in 0..400 {
        let (kind, gap) = (pick(&KINDS, random), pick(&[0.0, 0.25], random));
        let mut x = [(); 24].map(|()| random.random_range(-1.0..1.0));
        if gap == 0.0 && random.random() {
            // Nearly in one tilted plane.
            let thickness = pick(&[1e-3, 1e-6], random);
            for point in x.chunks_mut(3) {
                point[2] = point[0] + thickness * point[2];
            }
        }
        let query = Query::new(kind, &x, gap);
        let features = match gap > 0.0 {
            true => Feature::with_gap(kind).collect(),
            false => vec![Feature::Plane],
        };
        for feature in features {
            let span = [0.0, pick(&[1.0, 0.75], random)];
            let found = Search::new(best_level(), &query.moving(), gap, feature, 1.0).run(span);
            if let Found::Root(bracket) = found {
                brackets.push((query, bracket));
            }
        }
    }
    assert!(brackets.len() > 100);
    brackets
}

fn value(query: &Query, feature: Feature, time: f64) -> Dyadic {
    feature.value(&exact_polygon(query, time), &exact(query.gap))
}

#[test]
fn bracket_holds_a_change_of_sign_and_the_slope() {
    let mut most = 0.0_f64;
    for (query, bracket) in brackets() {
        let (earliest, latest) = (bracket.earliest, bracket.latest);
        assert!(earliest <= bracket.guess && bracket.guess <= latest);
        let value = |time| value(&query, bracket.feature, time);
        assert!(value(earliest).sign().opposes(value(latest).sign()));
        // The slope of a chord is the derivative somewhere between its ends.
        for [from, to] in [[earliest, earliest.next_up()], [latest.next_down(), latest]] {
            let run = Dyadic::difference(to, from);
            let off = (value(to).minus(&value(from))).minus(&run.times(&exact(bracket.slope)));
            let share = off.share_of(&run.times(&exact(BOUND_MARGIN * bracket.slope_error)));
            assert!(share <= 1.0, "{query:?} {bracket:?}");
            most = most.max(share);
        }
    }
    assert!(most > 1.0 / 32.0, "{most}");
}

#[test]
fn coarse_ceiling_is_at_or_just_above_its_time() {
    let random = &mut seeded();
    for _ in 0..200 {
        let time = random.random_range(0.5..1.0) * power_of_two(random.random_range(-59..=0));
        assert!((time..time * 1.01).contains(&coarse_ceiling(time)));
    }
    assert_eq!(coarse_ceiling(1.0), 1.0);
    assert_eq!(coarse_ceiling(5e-324), power_of_two(-60));
}

#[test]
fn cuts_are_exact_down_to_the_deepest() {
    let random = &mut seeded();
    for _ in 0..200 {
        let until = coarse_ceiling(random.random());
        let mut span = [until * f64::from(random.random_range(0..16)) / 16.0, until];
        for depth in 0..MOST_DEPTH {
            let fraction = if depth == 0 { FIRST_CUT } else { 0.5 };
            let cut = span[0] + fraction * (span[1] - span[0]);
            let truth = exact(span[0]).towards(&exact(span[1]), fraction);
            assert_eq!(truth.minus(&exact(cut)).sign(), Sign::Zero);
            span[random.random_range(0..2)] = cut;
        }
    }
}
