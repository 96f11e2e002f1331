//! A plane that keeps a pair apart until a given time.
//!
//! When one flat surface lands on another, thousands of pairs meet within rounding of one time, and
//! most are too degenerate for the search in floats. To find the first, it is enough to show that
//! the others come later, which takes no root.
//!
//! The height `q · n` of a corner along a fixed direction `n` is linear in time. If every corner is
//! higher than `gap·|n|` at two times, the whole polygon is beyond the gap between them. That holds
//! for any `n`, so the direction is only a guess.

use crate::number::vector::{Vector, cross, dot, per_axis};
use crate::number::{Double, Interval, Ring, Sign, Signed, power_of_two};
use crate::polygon::{MovingPair, Polygon};

/// Whether a pair is shown to be beyond the gap from t = 0 to `time`, which is at most 1.
pub(super) fn lasts_until(moving: &MovingPair, gap: f64, time: f64) -> bool {
    direction(moving, gap, time).is_some_and(|direction| separates(moving, gap, time, &direction))
}

/// Whether every corner is shown to be higher than the gap at t = 0 and at `time`.
#[inline(never)]
pub(super) fn separates(moving: &MovingPair, gap: f64, time: f64, direction: &Vector<f64>) -> bool {
    let on_intervals = |time| {
        let polygon = polygon_at(moving, time, Interval::difference);
        is_above(&polygon, direction, gap, Interval::difference)
    };
    let is_above_late = on_intervals(time).or_else(|| {
        let polygon = polygon_at(moving, time, Double::difference);
        is_above(&polygon, direction, gap, Double::difference)
    });
    is_above_late == Some(true) && on_intervals(0.0) == Some(true)
}

#[inline(always)]
fn polygon_at<N: Ring>(
    moving: &MovingPair,
    time: f64,
    difference: impl Fn(f64, f64) -> N,
) -> Polygon<N> {
    moving.polygon(
        #[inline(always)]
        |_, start, end| {
            let start = difference(start[0], start[1]);
            if time == 0.0 {
                return start;
            }
            let velocity = difference(end[0], end[1]).minus(&start);
            start.plus(&velocity.times(&difference(time, 0.0)))
        },
    )
}

/// The polygon's normal at `time`, on the side where the polygon starts. Parallel edges have none,
/// so there it is the direction from the origin to their line. It is `None` when it is plainly of
/// no use.
#[inline(always)]
fn direction(moving: &MovingPair, gap: f64, time: f64) -> Option<Vector<f64>> {
    const SMALL: f64 = power_of_two(-12);
    // Only the centres are read, so the compiler drops the errors.
    let [start, late] = [
        polygon_at(moving, 0.0, Interval::difference),
        polygon_at(moving, time, Interval::difference),
    ];
    let size =
        |a: &Vector<Interval>| a[0].centre().abs() + a[1].centre().abs() + a[2].centre().abs();
    let mut normal = late.normal();
    if size(&normal) <= SMALL * size(&late.u) * size(&late.v) {
        // With no gap the line is about to reach the origin, and its direction is all noise.
        let point = if gap > 0.0 { &late.p } else { &start.p };
        normal = cross(&late.u, &cross(point, &late.u));
    }
    let scale = 1.0 / size(&normal).copysign(dot(&start.p, &normal).centre());
    let direction = per_axis!(k => normal[k].centre() * scale);
    let generous_height = dot(&late.p, &normal).centre() * scale + SMALL * size(&start.p);
    let squared_reach = direction.iter().map(|x| (gap * x) * (gap * x)).sum();
    (generous_height * generous_height.abs() > squared_reach).then_some(direction)
}

/// Whether every corner is higher than the gap, or `None` when a sign is unknown.
///
/// The formulas have degree 6 in the lengths, the time and the direction, as running bounds allow.
#[inline(always)]
fn is_above<N: Signed>(
    polygon: &Polygon<N>,
    direction: &Vector<f64>,
    gap: f64,
    difference: impl Fn(f64, f64) -> N,
) -> Option<bool> {
    let direction = per_axis!(k => difference(direction[k], 0.0));
    let [p, u, v] = per_axis!(row => dot([&polygon.p, &polygon.u, &polygon.v][row], &direction));
    let squared_reach = (gap > 0.0).then(|| {
        let gap = difference(gap, 0.0);
        gap.times(&gap).times(&dot(&direction, &direction))
    });
    let second = p.plus(&u);
    let heights = [p.plus(&v), second.plus(&v), second, p];
    let mut is_sure = true;
    for (index, height) in heights.iter().enumerate() {
        if index == 1 && !polygon.kind.is_parallelogram() {
            continue;
        }
        let mut sign = height.try_sign();
        if let (Some(Sign::Positive), Some(squared_reach)) = (sign, &squared_reach) {
            sign = height.times(height).minus(squared_reach).try_sign();
        }
        match sign {
            Some(Sign::Positive) => {}
            Some(_) => return Some(false),
            None => is_sure = false,
        }
    }
    is_sure.then_some(true)
}
