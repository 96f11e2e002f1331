//! The second stage: first contact in floats, with a proof or not at all.

use fearless_simd::Level;

use super::cull::SCALE_LIMIT;
use super::dispatch::{Verdict, cull_span};
use super::search::{Bracket, Found, Search, coarse_ceiling};
use crate::number::{BOUND_MARGIN, Double, Ring, UNIT_ROUNDOFF};
use crate::polygon::Feature;
use crate::polygon::MovingPair;

/// Floats could not settle the query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Undecided;

/// Whether and where a pair touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meeting {
    Never,
    Somewhere,
    /// At t = 0 or on the polygon's rim, which makes the parity true.
    OnBoundary,
}

/// Whether a pair that is in range touches. Where the volume cannot tell, as when the pair is flat
/// or the contact is on the rim, the flat sides may.
pub(super) fn touch(level: Level, moving: &MovingPair) -> Result<Meeting, Undecided> {
    let search = |feature| Search::new(level, moving, 0.0, feature, 1.0).run([0.0, 1.0]);
    let mut answer = Err(Undecided);
    if is_flat(moving) {
        match flat_starts_in_contact(level, moving) {
            Ok(true) => return Ok(Meeting::OnBoundary),
            other => answer = other.map(|_| Meeting::Never),
        }
    } else {
        match search(Feature::Plane) {
            Found::Nothing => return Ok(Meeting::Never),
            Found::AtStart | Found::Root(_) => return Ok(Meeting::Somewhere),
            Found::Unknown { .. } => {}
        }
    }
    for feature in flat_sides(moving) {
        match search(feature) {
            Found::Nothing => {}
            Found::AtStart | Found::Root(_) => return Ok(Meeting::OnBoundary),
            Found::Unknown { .. } => answer = Err(Undecided),
        }
    }
    answer
}

/// The first contact of a pair that is in range, rounded down. One that rounds to more than
/// `bound` may be left out.
pub(super) fn first_time(
    level: Level,
    moving: &MovingPair,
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
        let Some(from) = first_open_time(level, moving, gap, [0.0, until], 4) else {
            return Ok(None);
        };
        earliest(
            level,
            moving,
            gap,
            [from, until],
            Feature::with_gap(moving.kind),
        )
    } else if is_flat(moving) {
        if flat_starts_in_contact(level, moving)? {
            return Ok(Some(0.0));
        }
        earliest(level, moving, gap, [0.0, until], flat_sides(moving))
    } else {
        first_crossing(level, moving, until)
    }
}

/// The first root of the volume that is a contact.
fn first_crossing(level: Level, moving: &MovingPair, until: f64) -> Result<Option<f64>, Undecided> {
    let search = |feature| Search::new(level, moving, 0.0, feature, until).run([0.0, until]);
    let bracket = match search(Feature::Plane) {
        Found::Nothing => return Ok(None),
        Found::AtStart => return Ok(Some(0.0)),
        Found::Root(bracket) => bracket,
        // A contact on a flat side is a root of the volume too. If it comes while the volume has
        // only one root, it is the root that was in doubt.
        Found::Unknown { alone_until, .. } => flat_sides(moving)
            .find_map(|side| match search(side) {
                Found::Root(bracket) if bracket.latest <= alone_until => Some(bracket),
                _ => None,
            })
            .ok_or(Undecided)?,
    };
    round_down(moving, 0.0, &bracket).map(Some)
}

/// An axis along which some points are level at both ends, and so throughout.
#[inline(always)]
fn level_axis<const N: usize>(moving: &MovingPair, points: [usize; N]) -> Option<usize> {
    let first = &moving.tracks[points[0]];
    (0..3).find(|&axis| {
        points[1..]
            .iter()
            .all(|&point| moving.tracks[point][axis] == first[axis])
    })
}

/// Whether the whole pair stays in a plane normal to an axis.
fn is_flat(moving: &MovingPair) -> bool {
    moving.kind.side_count() > 0 && level_axis(moving, [0, 1, 2, 3]).is_some()
}

/// The sides that stay in a plane through the origin and normal to an axis. In grids and other
/// axis-aligned meshes contacts fall exactly on these.
fn flat_sides(moving: &MovingPair) -> impl Iterator<Item = Feature> {
    (0..moving.kind.side_count()).filter_map(|side| {
        let corners = moving.kind.corners();
        let ([a, b], [c, d]) = (corners[side], corners[(side + 1) % corners.len()]);
        // The two corners have one point in common.
        let points = [a, b, if a == c { d } else { c }];
        level_axis(moving, points).map(|axis| Feature::FlatSide { side, axis })
    })
}

fn flat_starts_in_contact(level: Level, moving: &MovingPair) -> Result<bool, Undecided> {
    match cull_span(level, moving, 0.0, [0.0; 2]) {
        Verdict::Outside => Ok(false),
        Verdict::Inside => Ok(true),
        Verdict::Unknown => Err(Undecided),
    }
}

/// The beginning of the first piece that culling leaves open, after some halvings.
fn first_open_time(
    level: Level,
    moving: &MovingPair,
    gap: f64,
    span: [f64; 2],
    halvings: u32,
) -> Option<f64> {
    if span != [0.0, 1.0] && cull_span(level, moving, gap, span) == Verdict::Outside {
        return None;
    }
    if halvings == 0 {
        return Some(span[0]);
    }
    let middle = 0.5 * (span[0] + span[1]);
    let halves = [[span[0], middle], [middle, span[1]]];
    halves
        .into_iter()
        .find_map(|half| first_open_time(level, moving, gap, half, halvings - 1))
}

/// The earliest contact of any of the features. Each search only looks as far as the best root so
/// far, and a search that gave up matters only if it did so before that root.
fn earliest(
    level: Level,
    moving: &MovingPair,
    gap: f64,
    span: [f64; 2],
    features: impl Iterator<Item = Feature>,
) -> Result<Option<f64>, Undecided> {
    let mut brackets = [None; 9];
    let (mut latest, mut unknown_from) = (span[1], f64::INFINITY);
    for (feature, slot) in features.zip(&mut brackets) {
        let mut search = Search::new(level, moving, gap, feature, latest);
        match search.run(span) {
            Found::Nothing => {}
            Found::AtStart => return Ok(Some(0.0)),
            Found::Root(bracket) => {
                latest = latest.min(bracket.latest);
                *slot = Some(bracket);
            }
            Found::Unknown { from, .. } => {
                unknown_from = unknown_from.min(from);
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
        let time = round_down(moving, gap, bracket)?;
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
fn round_down(moving: &MovingPair, gap: f64, bracket: &Bracket) -> Result<f64, Undecided> {
    let lines = moving.polygon(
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
