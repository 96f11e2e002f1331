//! The second stage: first contact in floats, with a proof or not at all.

use fearless_simd::Level;

use super::cull::SCALE_LIMIT;
use super::dispatch::{Verdict, cull_span};
use super::feature::Feature;
use super::polygon::Motion;
use super::search::{Bracket, Found, Search, coarse_ceiling};
use crate::number::{BOUND_MARGIN, Double, Ring, UNIT_ROUNDOFF};

/// Floats could not settle the query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Undecided;

/// Whether a pair that is in range touches.
pub(super) fn touches(level: Level, motion: &Motion) -> Result<bool, Undecided> {
    let is_contact = |found| match found {
        Found::Nothing => Ok(false),
        Found::AtStart | Found::Root(_) => Ok(true),
        Found::UnknownFrom(_) => Err(Undecided),
    };
    let search =
        |feature| is_contact(Search::new(level, motion, 0.0, feature, 1.0).run([0.0, 1.0]));
    let Some(axis) = flat_axis(motion) else {
        return search(Feature::Plane);
    };
    let mut answer = flat_starts_in_contact(level, motion);
    for feature in flat_sides(motion, axis) {
        if matches!(answer, Ok(true)) {
            break;
        }
        answer = match search(feature) {
            Ok(false) => answer,
            other => other,
        };
    }
    answer
}

/// The first contact of a pair that is in range, rounded down. One that rounds to more than
/// `bound` may be left out.
pub(super) fn first_time(
    level: Level,
    motion: &Motion,
    gap: f64,
    bound: f64,
) -> Result<Option<f64>, Undecided> {
    let until = if bound < 1.0 {
        coarse_ceiling(bound.next_up())
    } else {
        1.0
    };
    if gap >= SCALE_LIMIT {
        Err(Undecided)
    } else if gap > 0.0 {
        let Some(from) = first_open_time(level, motion, gap, [0.0, until], 4) else {
            return Ok(None);
        };
        earliest(
            level,
            motion,
            gap,
            [from, until],
            Feature::with_gap(motion.kind),
        )
    } else if let Some(axis) = flat_axis(motion) {
        if flat_starts_in_contact(level, motion)? {
            return Ok(Some(0.0));
        }
        earliest(level, motion, gap, [0.0, until], flat_sides(motion, axis))
    } else {
        earliest(
            level,
            motion,
            gap,
            [0.0, until],
            [Feature::Plane].into_iter(),
        )
    }
}

/// An axis along which the four points are level at both ends, and so throughout.
fn flat_axis(motion: &Motion) -> Option<usize> {
    let [first, others @ ..] = motion.tracks;
    let axis = (0..3).find(|&axis| others.iter().all(|track| track[axis] == first[axis]));
    axis.filter(|_| motion.kind.side_count() > 0)
}

fn flat_sides(motion: &Motion, axis: usize) -> impl Iterator<Item = Feature> {
    (0..motion.kind.side_count()).map(move |side| Feature::FlatSide { side, axis })
}

fn flat_starts_in_contact(level: Level, motion: &Motion) -> Result<bool, Undecided> {
    match cull_span(level, motion, 0.0, [0.0; 2]) {
        Verdict::Outside => Ok(false),
        Verdict::Inside => Ok(true),
        Verdict::Unknown => Err(Undecided),
    }
}

/// The beginning of the first piece that culling leaves open, after some halvings.
fn first_open_time(
    level: Level,
    motion: &Motion,
    gap: f64,
    span: [f64; 2],
    halvings: u32,
) -> Option<f64> {
    if span != [0.0, 1.0] && cull_span(level, motion, gap, span) == Verdict::Outside {
        return None;
    }
    if halvings == 0 {
        return Some(span[0]);
    }
    let middle = 0.5 * (span[0] + span[1]);
    let halves = [[span[0], middle], [middle, span[1]]];
    halves
        .into_iter()
        .find_map(|half| first_open_time(level, motion, gap, half, halvings - 1))
}

fn earliest(
    level: Level,
    motion: &Motion,
    gap: f64,
    span: [f64; 2],
    features: impl Iterator<Item = Feature>,
) -> Result<Option<f64>, Undecided> {
    let mut brackets = [None; 9];
    let (mut latest, mut unknown_from) = (span[1], f64::INFINITY);
    for (feature, slot) in features.zip(&mut brackets) {
        let mut search = Search::new(level, motion, gap, feature, latest);
        match search.run(span) {
            Found::Nothing => {}
            Found::AtStart => return Ok(Some(0.0)),
            Found::Root(bracket) => {
                latest = latest.min(bracket.latest);
                *slot = Some(bracket);
            }
            Found::UnknownFrom(time) => {
                unknown_from = unknown_from.min(time);
                continue;
            }
        }
        // No other feature is closer than the plane that holds it.
        if feature == Feature::Face && search.stayed_positive {
            break;
        }
    }
    if unknown_from <= latest {
        return Err(Undecided);
    }
    let mut first: Option<f64> = None;
    for bracket in brackets
        .iter()
        .flatten()
        .filter(|bracket| bracket.earliest <= latest)
    {
        let time = round_down(motion, gap, bracket)?;
        first = Some(first.map_or(time, |first| first.min(time)));
    }
    Ok(first)
}

/// Rounds the bracket's root down, by Newton steps on a double-double value, with an error bound.
///
/// By the mean value theorem the root is at `time − value / slope` for some slope in the bracket's
/// range. That is within `(value error + |step|·slope error) / least slope` of `time + step`.
/// Rounding the value, the slope, the step and `nearest − time` adds at most `6u·|step|`. The
/// result stands when no float is within that distance.
fn round_down(motion: &Motion, gap: f64, bracket: &Bracket) -> Result<f64, Undecided> {
    let lines = motion.polygon(
        #[inline(always)]
        |_, start, end| {
            let start = Double::difference(start[0], start[1]);
            (start, Double::difference(end[0], end[1]).minus(&start))
        },
    );
    let gap = Double::difference(gap, 0.0);
    if bracket.slope.abs() <= 2.0 * bracket.slope_error {
        return Err(Undecided);
    }
    let least_slope = bracket.slope.abs() - bracket.slope_error;
    let mut time = bracket.guess;
    for _ in 0..4 {
        let polygon = lines.map(
            #[inline(always)]
            |(start, velocity)| start.advanced(velocity, time),
        );
        let value = bracket.feature.value(&polygon, &gap);
        let step = -value.value() / bracket.slope;
        let error = (value.error() + step.abs() * bracket.slope_error) / least_slope;
        let error = BOUND_MARGIN * error + 8.0 * UNIT_ROUNDOFF * step.abs();

        let nearest = time + step;
        let excess = step - (nearest - time);
        // The excess is at most half the spacing, so the next float is further away still.
        if excess.abs() > error {
            return Ok(if excess > 0.0 {
                nearest
            } else {
                nearest.next_down()
            });
        }
        if nearest == time {
            break;
        }
        time = nearest.clamp(bracket.earliest, bracket.latest);
    }
    Err(Undecided)
}
