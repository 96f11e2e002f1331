//! About when a pair first comes within a distance, without the cost of an exact time.
//!
//! Whether it does is still decided exactly. Floats answer only with a proof: a point of the polygon
//! that is well within the distance, or planes that keep it well beyond throughout.

use super::closest::Closest;
use super::snapshot::{Frames, Vector};
use crate::number::power_of_two;
use crate::pair::{cull_step, first_time};
use crate::polygon::MovingPair;
use crate::simd::best_level;

/// Times the size of the polygon at both ends of the step. A corner, a point between corners and a
/// height along a unit vector each come from fewer than twenty roundings of that size.
const NOISE: f64 = power_of_two(-44);

/// The time that is returned is one at which the pair is within this share of the distance.
const CLOSE_ENOUGH: f64 = 1.0 / 256.0;

/// After this many steps the exact query takes over.
const MOST_STEPS: usize = 12;

/// A time at or just after the first at which a finite pair is at most `distance` apart, if it ever
/// is.
pub(crate) fn meeting_time(moving: MovingPair, distance: f64) -> Option<f64> {
    advance(moving, distance).unwrap_or_else(|| {
        let level = best_level();
        first_time(
            level,
            moving,
            cull_step(level, moving, distance),
            distance,
            1.0,
        )
        .0
    })
}

/// Steps forward for as long as the plane across the closest direction keeps the pair apart. `None`
/// when floats cannot tell.
pub(super) fn advance(moving: MovingPair, distance: f64) -> Option<Option<f64>> {
    let (start, end) = (moving.frame(0), moving.frame(1));
    let frames = Frames::new(moving.kind, &start, &end);
    let corners = moving.kind.corners().iter().map(|&[a, b]| {
        [&start, &end].map(|points| Vector::from(points[a]) - Vector::from(points[b]))
    });
    let size: f64 = corners
        .clone()
        .flatten()
        .map(|corner| corner.abs().sum())
        .sum();
    if !(1e-25..1e25).contains(&size) {
        return None;
    }
    let noise = NOISE * size;
    let closest = |time: f64| {
        let snapshot = frames.at(time);
        let closest = Closest::of(&snapshot);
        let ([s, u], [first, second]) = (closest.parameters, snapshot.sides());
        let point = snapshot.corners[0] + first * s + second * u;
        (
            snapshot.unscale(point.norm()),
            closest.direction.normalize(),
        )
    };
    // The first time from `now` on at which a corner is no higher than `level`. Heights are linear.
    let sinks_to = |level: f64, direction: &Vector, now: f64| {
        let times = corners.clone().map(|[start, end]| {
            let (start, end) = (start.dot(direction) - level, end.dot(direction) - level);
            let height = start + now * (end - start);
            match (height > 0.0, end > 0.0) {
                (true, true) => f64::INFINITY,
                (true, false) => now + (1.0 - now) * (height / (height - end)),
                (false, _) => now,
            }
        });
        times.fold(f64::INFINITY, f64::min)
    };
    let mut time = 0.0;
    for _ in 0..MOST_STEPS {
        let (apart, direction) = closest(time);
        if apart < distance - noise {
            return Some(Some(time));
        }
        if apart <= distance * (1.0 + CLOSE_ENOUGH) + 2.0 * noise {
            if sinks_to(distance + noise, &direction, time).is_infinite() {
                return Some(None);
            }
            // Stepping on would only creep up to the distance, so it jumps just past.
            let time = sinks_to(distance * (1.0 - CLOSE_ENOUGH), &direction, time).min(1.0);
            return (closest(time).0 < distance - noise).then_some(Some(time));
        }
        time = sinks_to(distance + noise, &direction, time);
        if time.is_infinite() {
            return Some(None);
        }
        time = time.min(1.0);
    }
    None
}
