//! The normal's direction, also where the closest points are too close to give one.

use super::closest::{Closest, Plane};
use super::snapshot::{Frames, Snapshot, Vector};
use crate::predicates::{Sign, orient3d};

/// How far to look back, nearest first, as shares of the time that has passed.
const LOOK_BACK: [f64; 8] = [1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 0.1, 0.5, 1.0];

/// A length of this many times the noise has a direction good to about seven digits.
const WELL_ABOVE_NOISE: f64 = 1e6;

/// The unit normal at time `t`, given the pair and its closest point at that time.
#[inline]
pub(super) fn at(frames: &Frames, t: f64, now: &Snapshot, closest: &Closest) -> Vector {
    if closest.distance > now.noise() {
        closest.direction.normalize()
    } else {
        while_touching(frames, t, now)
    }
}

/// The normal at t = 0.5, reversed if the closest points started the other way round.
pub(super) fn at_midstep(frames: &Frames) -> Vector {
    let (start, middle) = (frames.at(0.0), frames.at(0.5));
    let closest = Closest::of(&middle);
    let normal = at(frames, 0.5, &middle, &closest);
    let ([s, u], [first, second]) = (closest.parameters, start.sides());
    let offset_at_start = start.corners[0] + first * s + second * u;
    if normal.dot(&offset_at_start) < -start.noise() {
        -normal
    } else {
        normal
    }
}

fn while_touching(frames: &Frames, t: f64, now: &Snapshot) -> Vector {
    let plane = Plane::of(now, WELL_ABOVE_NOISE * now.noise()).map(|plane| plane.normal());
    // The past only picks the side of a face: the face may have turned since.
    let carry_forward = |earlier: Closest| match (plane, earlier.side) {
        (Some(normal), Some(side)) => normal * side,
        _ => earlier.direction.normalize(),
    };
    last_apart(frames, LOOK_BACK.map(|share| t - t * share))
        .map(carry_forward)
        .or_else(|| Some(plane? * exact_side_at_start(frames)?))
        .or_else(|| last_apart(frames, LOOK_BACK.map(|time| -time)).map(carry_forward))
        .or(plane)
        .unwrap_or_else(|| any_perpendicular(now))
}

/// The closest point at the first of `times` that gives a precise direction, or failing that at
/// the last that gives any.
fn last_apart(frames: &Frames, times: [f64; 8]) -> Option<Closest> {
    let mut found = None;
    for time in times {
        let snapshot = frames.at(time);
        let closest = Closest::of(&snapshot);
        let noise = snapshot.noise();
        if closest.distance > noise {
            if closest.side.is_some() || closest.distance > WELL_ABOVE_NOISE * noise {
                return Some(closest);
            }
            found = Some(closest);
        }
    }
    found
}

/// The side of the polygon's plane on which the pair starts, however small the distance.
fn exact_side_at_start(frames: &Frames) -> Option<f64> {
    let [a, b, c, d] = *frames.start;
    // For both kinds with a plane, `det(q0, q1, q2)` is minus the points' orientation.
    match orient3d(a, b, c, d).ok()? {
        Sign::Negative => Some(1.0),
        Sign::Zero => None,
        Sign::Positive => Some(-1.0),
    }
}

/// A unit vector across a polygon that has collapsed to a segment or a point. It has z = 0 when
/// the polygon has, for the sake of 2D callers.
fn any_perpendicular(snapshot: &Snapshot) -> Vector {
    let [first, second] = snapshot.sides();
    let longer = if first.norm_squared() >= second.norm_squared() {
        first
    } else {
        second
    };
    Vector::z()
        .cross(&longer)
        .try_normalize(snapshot.noise())
        .unwrap_or_else(Vector::x)
}
