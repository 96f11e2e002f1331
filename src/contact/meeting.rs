//! About when a pair first comes within a distance, without the cost of an exact time.
//!
//! Whether it does is still decided exactly. Floats answer only with a proof: a point of the polygon
//! that is well within the distance, or planes that keep it well beyond throughout.

use super::closest::Closest;
use super::normal;
use super::snapshot::{Frames, Snapshot, Vector};
use crate::Kind;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::pair::{cull_step, first_time};
use crate::point::{Xyz, trajectories};
use crate::polygon::MovingPair;
use crate::simd::best_level;

/// Times the size of the polygon at both ends of the step. A corner, a point between corners and a
/// height along a unit vector each come from fewer than twenty roundings of that size.
const NOISE: f64 = power_of_two(-44);

/// Sizes at which the products here stay far from underflow and overflow.
const PLAIN_SIZES: core::ops::Range<f64> = 1e-25..1e25;

/// The time that is found is one at which the pair is within this share of the distance.
const CLOSE_ENOUGH: f64 = 1.0 / 256.0;

/// After this many steps the exact query takes over.
const MOST_STEPS: usize = 12;

/// A finite pair, and its closest points at one time of the step.
pub(crate) struct Approach<'a> {
    frames: Frames<'a>,
    /// Four corners of the polygon, some repeated, each at the start and at the end.
    corners: [[Vector; 2]; 4],
    size: f64,
    time: f64,
    snapshot: Snapshot,
    closest: Closest,
}

impl<'a> Approach<'a> {
    #[inline]
    pub(crate) fn new(kind: Kind, start: &'a [Xyz; 4], end: &'a [Xyz; 4]) -> Self {
        let (frames, table) = (Frames::new(kind, start, end), kind.corners());
        let (mut corners, mut size) = ([[Vector::zeros(); 2]; 4], 0.0);
        for (index, corner) in corners.iter_mut().enumerate() {
            let [a, b] = table[index.min(table.len() - 1)];
            for (corner, points) in corner.iter_mut().zip([start, end]) {
                *corner = per_axis!(k => points[a][k] - points[b][k]).into();
                size += corner.x.abs() + corner.y.abs() + corner.z.abs();
            }
        }
        let snapshot = frames.at(0.0);
        Self {
            frames,
            corners,
            size,
            time: 0.0,
            closest: Closest::of(&snapshot),
            snapshot,
        }
    }

    pub(crate) fn time(&self) -> f64 {
        self.time
    }

    /// This and the next two are what a [`Contact`](super::Contact) at the present time has.
    pub(crate) fn weights(&self) -> [f64; 4] {
        self.closest.weights(self.frames.kind)
    }

    pub(crate) fn distance(&self) -> f64 {
        self.snapshot.unscale(self.closest.distance)
    }

    pub(crate) fn normal(&self) -> Vector {
        normal::at(&self.frames, self.time, &self.snapshot, &self.closest)
    }

    /// Goes to a time at or just after the first at which the pair is at most `distance` apart. False
    /// if there is none.
    #[inline]
    pub(crate) fn meet(&mut self, distance: f64) -> bool {
        self.advance(distance)
            .unwrap_or_else(|| self.meet_exactly(distance))
    }

    #[inline(never)]
    fn meet_exactly(&mut self, distance: f64) -> bool {
        let moving = MovingPair {
            kind: self.frames.kind,
            trajectories: &trajectories(self.frames.start, self.frames.end),
        };
        let culled = cull_step(best_level(), moving, distance);
        let (time, _) = first_time(best_level(), moving, culled, distance, 1.0);
        time.inspect(|&time| self.go_to(time)).is_some()
    }

    /// Steps forward for as long as the plane across the closest direction keeps the pair apart.
    /// `None` when floats cannot tell.
    pub(super) fn advance(&mut self, distance: f64) -> Option<bool> {
        if !PLAIN_SIZES.contains(&self.size) {
            return None;
        }
        self.go_to(0.0);
        let noise = NOISE * self.size;
        for _ in 0..MOST_STEPS {
            let apart = self.surely_within();
            if apart < distance - noise {
                return Some(true);
            }
            let time = self.sinks_to(distance + noise);
            if time.is_infinite() {
                return Some(false);
            }
            if apart <= distance * (1.0 + CLOSE_ENOUGH) + 2.0 * noise {
                // Stepping on would only creep up to the distance, so it jumps just past.
                self.go_to(self.sinks_to(distance * (1.0 - CLOSE_ENOUGH)).min(1.0));
                return (self.surely_within() < distance - noise).then_some(true);
            }
            self.go_to(time.min(1.0));
        }
        None
    }

    #[inline]
    fn go_to(&mut self, time: f64) {
        if time != self.time {
            (self.time, self.snapshot) = (time, self.frames.at(time));
            self.closest = Closest::of(&self.snapshot);
        }
    }

    /// The length of a point of the polygon, whatever the errors in finding it.
    #[inline]
    fn surely_within(&self) -> f64 {
        let ([s, u], [first, second]) = (self.closest.parameters, self.snapshot.sides());
        let point = self.snapshot.corners[0] + first * s + second * u;
        self.snapshot.unscale(point.norm())
    }

    /// The first time from now on at which a corner is no higher than `level`, along the closest
    /// direction. Heights are linear in time.
    #[inline]
    fn sinks_to(&self, level: f64) -> f64 {
        let (direction, now) = (self.closest.direction.normalize(), self.time);
        // Which corner sinks is hard to predict, so this has no branch on one.
        let (mut first, mut is_above) = (f64::INFINITY, true);
        for [start, end] in &self.corners {
            let (start, end) = (start.dot(&direction) - level, end.dot(&direction) - level);
            let height = start + now * (end - start);
            let share = if end > 0.0 {
                f64::INFINITY
            } else {
                height / (height - end)
            };
            first = if share < first { share } else { first };
            is_above &= height > 0.0;
        }
        match is_above {
            true if first.is_finite() => now + (1.0 - now) * first,
            true => first,
            false => now,
        }
    }
}

/// Whether, throughout the step, two edges are closest within `slack` of an end of one of them.
///
/// At a closest point `x` inside the polygon, `x · d = 0` for every `d = α·u + β·v`. Let
/// `|α| + |β| = 1`, and let every corner have `q · d ≥ −T`. Then the rim is within `T / |d|` of `x`.
/// It is also within `2·|d|`, since the polygon is no wider. So it is within `√(2T)`. With `α` and
/// `β` fixed, `q · d` is quadratic in time, and its Bernstein coefficients bound it.
#[inline]
pub(crate) fn edges_are_closest_at_an_end(moving: MovingPair, slack: f64) -> bool {
    let [p, u, v] = per_axis!(row => {
        let [a, b] = Kind::EdgeEdge.spanning_points()[row];
        let (a, b) = (&moving.trajectories[a], &moving.trajectories[b]);
        let at = |frame: usize| Vector::from(per_axis!(k => a[k][frame] - b[k][frame]));
        [at(0), at(1)]
    });
    let product = |a: &[Vector; 2], b: &[Vector; 2]| {
        let middle = 0.5 * (a[0].dot(&b[1]) + a[1].dot(&b[0]));
        Vector::new(a[0].dot(&b[0]), middle, a[1].dot(&b[1]))
    };
    let (uu, uv, vv) = (product(&u, &u), product(&u, &v), product(&v, &v));
    let (pu, pv) = (product(&p, &u), product(&p, &v));
    let squared_size = uu.x + uu.z + vv.x + vv.z + p[0].norm_squared() + p[1].norm_squared();
    // Rounding moves a coefficient by far less than the tolerance, so `T` is below twice that.
    let tolerance = NOISE * squared_size;
    // At the start, each of these two directions is square to one of the edges.
    let is_beside = |[alpha, beta]: [f64; 2]| {
        let least = -tolerance * (alpha.abs() + beta.abs());
        let [first, along_u, along_v] = per_axis!(row => {
            let (with_u, with_v) = [(pu, pv), (uu, uv), (uv, vv)][row];
            with_u * alpha + with_v * beta
        });
        let [a, b, c] = per_axis!(i => {
            let (with_u, with_v) = (along_u[i], along_v[i]);
            let (middle, half) = (first[i] + 0.5 * (with_u + with_v), 0.5 * (with_u.abs() + with_v.abs()));
            [middle - half > least, -middle - half > least]
        });
        (a[0] & b[0] & c[0]) | (a[1] & b[1] & c[1])
    };
    PLAIN_SIZES.contains(&squared_size.sqrt())
        && 4.0 * tolerance < slack * slack
        && (is_beside([vv.x, -uv.x]) | is_beside([-uv.x, uu.x]))
}
