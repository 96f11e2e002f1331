//! Shows that pairs cannot replace the best impact so far, without working out their times.
//!
//! When flat things land on each other, thousands of pairs collide at one time or within rounding
//! of it. Culling leaves them all, and each exact time is slow. But a pair that sorts after the best
//! one wins only if it is strictly earlier, and one separating direction shows that it is not.

use super::impact::{Hit, Site};
use super::rules::{EDGE, FACE};
use crate::Kind;
use crate::broad::Node;
use crate::number::vector::{self, per_axis};
use crate::number::{Grid, Interval, Ring, Sign, Signed, power_of_two};
use crate::point::Xyz;
use crate::polygon::MovingPair;
use crate::predicates::Question;

/// Whether nothing below two nodes can come before `best`. The nodes are of these bodies, or else
/// of the trees of bodies.
#[inline(always)]
pub(super) fn nodes_lose(
    best: &Hit,
    bodies: Option<[u32; 2]>,
    nodes: [&Node; 2],
    reach: f64,
) -> bool {
    let [first, second] = [nodes[0].tags, nodes[1].tags];
    let least_id = first.least.min(second.least);
    let best_bodies = Site::order_of_bodies(best.site.bodies);
    let sort_after = match bodies {
        None => Site::order_of_bodies([first.least, second.least]) > best_bodies,
        Some(bodies) => {
            let least_kind = match first.flags | second.flags {
                flags if flags & FACE != 0 => Kind::VertexFace,
                flags if flags & EDGE != 0 => Kind::EdgeEdge,
                _ => Kind::VertexVertex,
            };
            let pair = &best.site.pair;
            (Site::order_of_bodies(bodies), least_kind, least_id)
                > (best_bodies, pair.kind, pair.vertices[0])
        }
    };
    let sides = |side: usize, axis: usize| {
        let node = nodes[side];
        [
            [node.low(axis, 0), node.low(axis, 1)],
            [node.high(axis, 0), node.high(axis, 1)],
        ]
    };
    sort_after && boxes_part_before(sides, reach, best.time)
}

/// Whether a pair cannot come before `best`.
pub(super) fn pair_loses(best: &Hit, site: &Site, moving: MovingPair, gap: f64) -> bool {
    let primitives: [&[_]; 2] = moving.tracks.split_at(moving.kind.first_count()).into();
    let sides = |side: usize, axis: usize| {
        let along = |frame: usize| primitives[side].iter().map(move |track| track[axis][frame]);
        [
            [0, 1].map(|frame| along(frame).fold(f64::MAX, f64::min)),
            [0, 1].map(|frame| along(frame).fold(f64::MIN, f64::max)),
        ]
    };
    (site.order() > best.site.order() && boxes_part_before(sides, gap, best.time))
        || plane_parts_until(moving, gap, best.time.next_up())
}

/// Whether an axis keeps two boxes more than `gap` apart at all times before `time`. `sides` gives
/// the low and the high side of a box along an axis, each at both ends of the step.
#[inline(always)]
fn boxes_part_before(sides: impl Fn(usize, usize) -> [[f64; 2]; 2], gap: f64, time: f64) -> bool {
    time == 0.0
        || (0..3).any(|axis| {
            let ([low, high], [other_low, other_high]) = (sides(0, axis), sides(1, axis));
            // Rounding keeps order, so a difference that rounds to more than the gap is more.
            let lasts = |upper: [f64; 2], lower: [f64; 2]| {
                upper[0] - lower[0] > gap
                    && AtLeastApart {
                        upper,
                        lower,
                        gap,
                        time,
                    }
                    .decide()
            };
            lasts(low, other_high) || lasts(other_low, high)
        })
}

/// Whether one moving coordinate is at least `gap` above another at a time.
struct AtLeastApart {
    upper: [f64; 2],
    lower: [f64; 2],
    gap: f64,
    time: f64,
}

impl Question for AtLeastApart {
    type Answer = bool;

    /// Lengths are measured along the first axis, and times along the second.
    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<bool> {
        let gap = difference(0, self.gap, 0.0);
        let [start, end] =
            [0, 1].map(|frame| difference(0, self.upper[frame], self.lower[frame]).minus(&gap));
        let (left, passed) = (difference(1, 1.0, self.time), difference(1, self.time, 0.0));
        Some(start.times(&left).plus(&end.times(&passed)).try_sign()? != Sign::Negative)
    }

    fn grids(&self) -> [Grid; 3] {
        let lengths = Grid::holding(self.upper.into_iter().chain(self.lower).chain([self.gap]));
        [lengths, Grid::holding([1.0, self.time]), lengths]
    }
}

/// Whether the polygon's plane at the start shows it to stay beyond `gap` up to `time`. Intervals
/// carry a far tighter bound than culling does. Any direction is sound, however it was rounded.
fn plane_parts_until(moving: MovingPair, gap: f64, time: f64) -> bool {
    let [start, end] = [0, 1].map(|frame| {
        moving.polygon(|_, start, end| {
            let [a, b] = [start, end][frame];
            Interval::difference(a, b)
        })
    });
    let rounded =
        |vector: &[Interval; 3]| nalgebra::Vector3::from(per_axis!(k => vector[k].centre()));
    let (p, u, v) = (rounded(&start.p), rounded(&start.u), rounded(&start.v));
    let mut normal = u.cross(&v);
    if normal.norm_squared() <= 1e-12 * u.norm_squared() * v.norm_squared() {
        // Parallel edges make a polygon with no plane. The way across to them serves instead.
        normal = if u == nalgebra::Vector3::zeros() {
            p
        } else {
            u.cross(&p).cross(&u)
        };
    }
    let direction: Xyz = (normal * (1.0 / normal.norm()).copysign(normal.dot(&p))).into();
    // A sum of squares rounds three times, so this holds the true length below `1 + 2⁻⁴⁹`.
    let is_short = direction.iter().map(|x| x * x).sum::<f64>() < 1.0 + power_of_two(-49);
    let exactly = |value: f64| Interval::difference(value, 0.0);
    let (direction, reach) = (
        direction.map(exactly),
        exactly(gap * (1.0 + power_of_two(-48))),
    );
    let (left, passed) = (Interval::difference(1.0, time), exactly(time));
    is_short
        && (0..moving.kind.corner_count()).all(|corner| {
            let [start, end] = [&start, &end]
                .map(|polygon| vector::dot(&direction, &polygon.corner(corner)).minus(&reach));
            let last = start.times(&left).plus(&end.times(&passed));
            start.try_sign() == Some(Sign::Positive) && last.try_sign() == Some(Sign::Positive)
        })
}
