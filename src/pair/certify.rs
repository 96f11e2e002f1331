//! The second stage: first contact in floats, with a proof or not at all.

use fearless_simd::Level;

use super::dispatch::{Verdict, cull_span};
use super::search::{Bracket, Found, Search, coarse_ceiling};
use super::separation;
use crate::number::{Double, Ring};
use crate::polygon::Feature;
use crate::polygon::MovingPair;

/// How often the step is halved to find where a search with a gap should begin.
const HALVINGS: u32 = 4;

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
            Found::Root(_) => return Ok(Meeting::Somewhere),
            Found::Unknown { .. } => {}
        }
    }
    for feature in flat_sides(moving) {
        match search(feature) {
            Found::Nothing => {}
            Found::Root(_) => return Ok(Meeting::OnBoundary),
            Found::Unknown { .. } => answer = Err(Undecided),
        }
    }
    answer
}

/// The first touch of a pair that is in range, rounded down. One that rounds to more than `bound`
/// may be left out.
pub(super) fn first_touch(
    level: Level,
    moving: &MovingPair,
    bound: f64,
) -> Result<Option<f64>, Undecided> {
    let (span, latest) = ([0.0, search_end(bound)], bound.next_up());
    if is_flat(moving) {
        if flat_starts_in_contact(level, moving)? {
            return Ok(Some(0.0));
        }
        if passes_through_a_corner(moving) {
            return Err(Undecided);
        }
        return earliest(level, moving, 0.0, span, latest, flat_sides(moving));
    }
    let search = |feature| Search::new(level, moving, 0.0, feature, latest).run(span);
    let bracket = match search(Feature::Plane) {
        Found::Nothing => return Ok(None),
        Found::Root(bracket) => bracket,
        Found::Unknown { .. } if is_later(moving, 0.0, bound) => return Ok(None),
        // A contact on a flat side is a root of the volume too. If it comes while the volume has
        // only one root, it is the root that was in doubt.
        Found::Unknown {
            alone_until: Some(alone_until),
        } if !passes_through_a_corner(moving) => flat_sides(moving)
            .find_map(|side| match search(side) {
                Found::Root(bracket) if bracket.latest <= alone_until => Some(bracket),
                _ => None,
            })
            .ok_or(Undecided)?,
        Found::Unknown { .. } => return Err(Undecided),
    };
    round_down(moving, 0.0, &bracket).map(Some)
}

/// A span that holds the first contact of a pair that is in range, unless that rounds to more than
/// `bound`.
pub(super) fn open_span(
    level: Level,
    moving: &MovingPair,
    gap: f64,
    bound: f64,
) -> Option<[f64; 2]> {
    let until = search_end(bound);
    let is_open = |span| cull_span(level, moving, gap, span) != Verdict::Outside;
    if (until < 1.0 && !is_open([0.0, until])) || is_later(moving, gap, bound) {
        return None;
    }
    // A pair that starts in contact would be open in every half on the way to its first piece.
    let first_piece = [0.0, until / f64::from(1 << HALVINGS)];
    if is_open(first_piece) {
        return Some([0.0, until]);
    }
    first_open_time(&is_open, first_piece[1], [0.0, until], HALVINGS).map(|from| [from, until])
}

/// The first contact, rounded down, in the [`open_span`] of a pair that starts beyond the gap.
pub(super) fn first_approach(
    level: Level,
    moving: &MovingPair,
    gap: f64,
    span: [f64; 2],
    bound: f64,
) -> Result<Option<f64>, Undecided> {
    earliest(
        level,
        moving,
        gap,
        span,
        bound.next_up(),
        Feature::with_gap(moving.kind),
    )
}

/// Whether a plane shows that any contact rounds to more than `bound`.
#[inline(always)]
fn is_later(moving: &MovingPair, gap: f64, bound: f64) -> bool {
    bound < 1.0 && separation::lasts_until(moving, gap, bound.next_up())
}

/// A time with few bits, after which everything rounds down to more than `bound`.
fn search_end(bound: f64) -> f64 {
    if bound < 1.0 {
        coarse_ceiling(bound.next_up())
    } else {
        1.0
    }
}

/// An axis along which some points are level at both ends, and so throughout.
#[inline(always)]
fn level_axis<const N: usize>(moving: &MovingPair, points: [usize; N]) -> Option<usize> {
    let first = &moving.trajectories[points[0]];
    (0..3).find(|&axis| {
        points[1..]
            .iter()
            .all(|&point| moving.trajectories[point][axis] == first[axis])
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

/// Whether a corner runs through the origin along a coordinate axis, as when a grid lands on a copy
/// of itself. That is at the very end of its sides, where no search of them can succeed.
fn passes_through_a_corner(moving: &MovingPair) -> bool {
    moving.kind.corners().iter().any(|&[a, b]| {
        let (a, b) = (&moving.trajectories[a], &moving.trajectories[b]);
        let crosses = |k: usize| (a[k][0] < b[k][0]) != (a[k][1] < b[k][1]);
        (0..3).filter(|&k| a[k] == b[k]).count() == 2 && (0..3).any(crosses)
    })
}

fn flat_starts_in_contact(level: Level, moving: &MovingPair) -> Result<bool, Undecided> {
    match cull_span(level, moving, 0.0, [0.0; 2]) {
        Verdict::Outside => Ok(false),
        Verdict::Inside => Ok(true),
        Verdict::Unknown => Err(Undecided),
    }
}

/// The beginning of the first piece that culling leaves open, after some halvings of a span that it
/// has left open. Everything up to `cleared` is known to be clear.
fn first_open_time(
    is_open: &impl Fn([f64; 2]) -> bool,
    cleared: f64,
    span: [f64; 2],
    halvings: u32,
) -> Option<f64> {
    if halvings == 0 {
        return Some(span[0]);
    }
    let middle = 0.5 * (span[0] + span[1]);
    [[span[0], middle], [middle, span[1]]]
        .into_iter()
        .filter(|&half| half[1] > cleared && is_open(half))
        .find_map(|half| first_open_time(is_open, cleared, half, halvings - 1))
}

/// The earliest contact of any of the features. Each search only looks as far as the best root so
/// far.
fn earliest(
    level: Level,
    moving: &MovingPair,
    gap: f64,
    span: [f64; 2],
    mut latest: f64,
    features: impl Iterator<Item = Feature>,
) -> Result<Option<f64>, Undecided> {
    let (mut brackets, mut is_covered) = ([None; 9], [false; 4]);
    for (feature, slot) in features.zip(&mut brackets) {
        if matches!(feature, Feature::Corner(index) if is_covered[index]) {
            continue;
        }
        let mut search = Search::new(level, moving, gap, feature, latest);
        match search.run(span) {
            Found::Nothing => {}
            Found::Root(bracket) => {
                latest = latest.min(bracket.latest);
                *slot = Some(bracket);
            }
            Found::Unknown { .. } => return Err(Undecided),
        }
        // Nothing is closer than the plane or the line that holds it.
        match feature {
            Feature::Face if search.stayed_positive => break,
            Feature::Side(index) if search.stayed_positive => {
                is_covered[index] = true;
                is_covered[(index + 1) % moving.kind.corner_count()] = true;
            }
            _ => {}
        }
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
pub(super) fn round_down(
    moving: &MovingPair,
    gap: f64,
    bracket: &Bracket,
) -> Result<f64, Undecided> {
    let lines = moving.polygon(
        #[inline(always)]
        |_, start, end| {
            let start = Double::difference(start[0], start[1]);
            (start, Double::difference(end[0], end[1]).minus(&start))
        },
    );
    let gap = Double::difference(gap, 0.0);
    let mut time = bracket.guess;
    for _ in 0..4 {
        let polygon = lines.map(
            #[inline(always)]
            |(start, velocity)| start.advanced(velocity, time),
        );
        let value = bracket.feature.value(&polygon, &gap);
        let root = Double::newton_step(time, &value, bracket.slope, bracket.slope_error);
        let root = root.ok_or(Undecided)?;
        if let Some(rounded) = root.round_down() {
            return Ok(rounded);
        }
        let nearest = root.value();
        if nearest == time {
            break;
        }
        time = nearest.clamp(bracket.earliest, bracket.latest);
    }
    Err(Undecided)
}
