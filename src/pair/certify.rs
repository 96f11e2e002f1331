//! The second stage: first contact in floats, with a proof or not at all.

use fearless_simd::Level;

use super::cull::SCALE_LIMIT;
use super::dispatch::{Verdict, cull_span};
use super::feature::Feature;
use super::polygon::Motion;
use super::search::{Bracket, Found, Search, coarse_ceiling};
use crate::Kind;
use crate::number::{BOUND_MARGIN, Double, Ring, UNIT_ROUNDOFF};

/// Floats could not settle the query.
#[derive(Clone, Copy, Debug)]
pub(super) struct Undecided;

/// Whether and where a pair touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Touch {
    Never,
    Somewhere,
    /// At t = 0 or on the polygon's rim, which makes the parity true.
    OnBoundary,
}

/// For a pair that is in range.
pub(super) fn touch(level: Level, motion: &Motion) -> Result<Touch, Undecided> {
    let search = |feature| Search::new(level, motion, 0.0, feature, 1.0).run([0.0, 1.0]);
    let mut answer = Err(Undecided);
    if is_flat(motion) {
        match flat_starts_in_contact(level, motion) {
            Ok(true) => return Ok(Touch::OnBoundary),
            other => answer = other.map(|_| Touch::Never),
        }
    } else {
        match search(Feature::Plane) {
            Found::Nothing => return Ok(Touch::Never),
            Found::AtStart | Found::Root(_) => return Ok(Touch::Somewhere),
            Found::Unknown { .. } => {}
        }
    }
    for feature in flat_sides(motion) {
        match search(feature) {
            Found::Nothing => {}
            Found::AtStart | Found::Root(_) => return Ok(Touch::OnBoundary),
            Found::Unknown { .. } => answer = Err(Undecided),
        }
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
    } else if is_flat(motion) {
        if flat_starts_in_contact(level, motion)? {
            return Ok(Some(0.0));
        }
        earliest(level, motion, gap, [0.0, until], flat_sides(motion))
    } else {
        first_crossing(level, motion, until)
    }
}

/// The first root of the volume that is a contact.
fn first_crossing(level: Level, motion: &Motion, until: f64) -> Result<Option<f64>, Undecided> {
    let search = |feature| Search::new(level, motion, 0.0, feature, until).run([0.0, until]);
    let bracket = match search(Feature::Plane) {
        Found::Nothing => return Ok(None),
        Found::AtStart => return Ok(Some(0.0)),
        Found::Root(bracket) => bracket,
        // A contact on a flat side is a root of the volume, and so is the one in doubt.
        Found::Unknown { alone_until, .. } => flat_sides(motion)
            .find_map(|side| match search(side) {
                Found::Root(bracket) if bracket.latest <= alone_until => Some(bracket),
                _ => None,
            })
            .ok_or(Undecided)?,
    };
    round_down(motion, 0.0, &bracket).map(Some)
}

/// An axis along which some points are level at both ends, and so throughout.
#[inline(always)]
fn level_axis<const N: usize>(motion: &Motion, points: [usize; N]) -> Option<usize> {
    let first = &motion.tracks[points[0]];
    (0..3).find(|&axis| {
        points[1..]
            .iter()
            .all(|&point| motion.tracks[point][axis] == first[axis])
    })
}

/// Whether the whole pair stays in a plane normal to an axis.
fn is_flat(motion: &Motion) -> bool {
    motion.kind.side_count() > 0 && level_axis(motion, [0, 1, 2, 3]).is_some()
}

/// The sides that stay in a plane through the origin and normal to an axis. In grids and other
/// axis-aligned meshes contacts fall exactly on these.
fn flat_sides(motion: &Motion) -> impl Iterator<Item = Feature> {
    (0..motion.kind.side_count()).filter_map(|side| {
        let points = match motion.kind {
            Kind::EdgeEdge => [[0, 1, 2], [1, 2, 3], [0, 1, 3], [0, 2, 3]][side],
            _ => [0, 1 + side, 1 + (side + 1) % 3],
        };
        level_axis(motion, points).map(|axis| Feature::FlatSide { side, axis })
    })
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
