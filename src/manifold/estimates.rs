//! Estimates where many pairs meet, in `f32` and one to a SIMD lane.
//!
//! A pair's polygon is `p + s·u + t·v`. Its distance from the origin is nearly a convex function of
//! time, so a few steps of Newton's method find about when that falls to the gap. A pair that stays
//! further away ends near its closest approach.
//!
//! No detection result depends on this, so it has no error bound. No operation is fused, so it gives
//! the same bits on every CPU.

use fearless_simd::prelude::*;

use crate::Kind;
use crate::number::vector::{other_axes, per_axis};
use crate::point::Trajectory;
use crate::simd::{best_level, dispatch_f64};

pub(super) const CAPACITY: usize = 64;

/// How many times a pair is moved on from the start.
const NEWTON_STEPS: usize = 2;

/// A pair has met when it is within this multiple of its gap. Its reach must be no less.
pub(crate) const CLOSE_ENOUGH: f32 = 1.0 + 1.0 / 16.0;

/// Closest points are good to about this share of a pair's size.
pub(super) const NOISE: f32 = 1.0 / (1 << 22) as f32;

/// An estimate is trusted when the pair's distance and its gap are this many times the noise.
const TRUSTED: f32 = 32.0;

/// Sizes whose fourth powers are far from underflow and overflow.
const PLAIN_SIZES: [f32; 2] = [1e-6, 1e6];

type Lanes = [f32; CAPACITY];
type Vector<S> = [<S as Simd>::f32s; 3];

/// A batch of pairs of one kind.
#[repr(align(64))]
pub(super) struct Estimates {
    /// `[start or end][p, u or v][axis]`.
    spans: [[[Lanes; 3]; 3]; 2],
    gaps: Lanes,
    reaches: Lanes,
    times: Lanes,
    parameters: [Lanes; 2],
    distances: Lanes,
    sizes: Lanes,
    normals: [Lanes; 3],
}

/// Sets of lanes, as bits.
#[derive(Default)]
pub(super) struct Verdicts {
    /// They come within their reach, and have an [`Estimate`].
    pub(super) met: u64,
    /// Their closest point is inside the polygon.
    pub(super) inside: u64,
    /// `f32` is too coarse for them.
    pub(super) unsure: u64,
}

/// The closest points of one pair.
pub(super) struct Estimate {
    pub(super) time: f64,
    pub(super) weights: [f64; 4],
    pub(super) normal: [f64; 3],
    pub(super) distance: f64,
    pub(super) size: f64,
}

impl Estimates {
    pub(super) fn new() -> Self {
        let zeros = [0.0; CAPACITY];
        Self {
            spans: [[[zeros; 3]; 3]; 2],
            gaps: zeros,
            reaches: zeros,
            times: zeros,
            parameters: [zeros; 2],
            distances: zeros,
            sizes: zeros,
            normals: [zeros; 3],
        }
    }

    #[inline(always)]
    pub(super) fn load<const QUAD: bool>(
        &mut self,
        lane: usize,
        points: [&Trajectory; 4],
        [gap, reach]: [f64; 2],
    ) {
        let lane = lane % CAPACITY;
        per_axis!(row => {
            let [a, b] = Kind::of_shape(QUAD).spanning_points()[row];
            per_axis!(k => {
                let (from, to) = (points[b][k], points[a][k]);
                self.spans[0][row][k][lane] = (to[0] - from[0]) as f32;
                self.spans[1][row][k][lane] = (to[1] - from[1]) as f32;
            })
        });
        (self.gaps[lane], self.reaches[lane]) = (gap as f32, reach as f32);
    }

    /// Estimates the first `count` lanes.
    pub(super) fn run<const QUAD: bool>(&mut self, count: usize) -> Verdicts {
        let mut verdicts = dispatch_f64!(best_level(), simd => self.kernel::<_, QUAD>(simd, count));
        let loaded = u64::MAX >> (CAPACITY - count);
        verdicts.unsure &= loaded;
        verdicts.met &= loaded & !verdicts.unsure;
        verdicts
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize, kind: Kind) -> Estimate {
        let lane = lane % CAPACITY;
        let [s, t] = [self.parameters[0][lane], self.parameters[1][lane]];
        let (is_on_far_side, s, t) = (s == 1.0 - t, f64::from(s), f64::from(t));
        let weights = match kind {
            Kind::EdgeEdge => [1.0 - s, s, t - 1.0, -t],
            Kind::VertexFace if is_on_far_side => [1.0, 0.0, t - 1.0, -t],
            Kind::VertexFace => [1.0, -(1.0 - s - t).max(0.0), -s, -t],
            Kind::VertexEdge => [1.0, (s + t).min(1.0) - 1.0, -(s + t).min(1.0), 0.0],
            Kind::VertexVertex => [1.0, -1.0, 0.0, 0.0],
        };
        Estimate {
            time: self.times[lane].into(),
            weights,
            normal: per_axis!(k => self.normals[k][lane].into()),
            distance: self.distances[lane].into(),
            size: self.sizes[lane].into(),
        }
    }

    #[inline(always)]
    fn kernel<S: Simd, const QUAD: bool>(&mut self, simd: S, count: usize) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for first in (0..count.min(CAPACITY)).step_by(S::f32s::LEN) {
            let lanes = first..first + S::f32s::LEN;
            let start = per_axis!(row => per_axis!(k => S::f32s::from_slice(simd, &self.spans[0][row][k][lanes.clone()])));
            let travel = per_axis!(row => per_axis!(k => S::f32s::from_slice(simd, &self.spans[1][row][k][lanes.clone()]) - start[row][k]));
            let gap = S::f32s::from_slice(simd, &self.gaps[lanes.clone()]);
            let reach = S::f32s::from_slice(simd, &self.reaches[lanes.clone()]);
            let [p, u, v] = per_axis!(row => {
                let [x, y, z] = per_axis!(k => start[row][k].abs() + travel[row][k].abs());
                x + y + z
            });
            let size = p + u + v;
            let least_trusted = size * (TRUSTED * NOISE);
            // A pair with no gap is taken just before it touches, while it still has a direction.
            let level = gap.max((least_trusted * 8.0).min(reach * 0.5));

            let (mut time, mut spans) = (S::f32s::splat(simd, 0.0), start);
            let mut nearest = Nearest::<S>::of::<QUAD>(&spans);
            for _ in 0..NEWTON_STEPS {
                let Nearest { s, t, square, .. } = nearest;
                let (distance, velocity) = (square.sqrt(), at::<S>(&travel, s, t));
                let closing = -dot::<S>(&nearest.point, &velocity);
                let goes_on = distance.simd_gt(level * CLOSE_ENOUGH)
                    & closing.simd_gt(0.0)
                    & time.simd_lt(1.0);
                if goes_on.to_bitmask() == 0 {
                    break;
                }
                let later = time + (distance - level) * distance / closing;
                time = goes_on.select(later.min(1.0), time);
                spans = per_axis!(row => per_axis!(k => start[row][k] + travel[row][k] * time));
                nearest = Nearest::of::<QUAD>(&spans);
            }

            let Nearest {
                s,
                t,
                point,
                square,
            } = nearest;
            let distance = square.sqrt();
            let is_short = if QUAD {
                s.max(t).simd_lt(1.0)
            } else {
                s.simd_lt(-t + 1.0)
            };
            let is_inside = s.min(t).simd_gt(0.0) & is_short;
            // The plane's normal is more accurate than the way to a point in it, unless it is thin.
            let [_, u, v] = &spans;
            let across = per_axis!(k => {
                let (i, j) = other_axes(k);
                u[i] * v[j] - u[j] * v[i]
            });
            let area = dot::<S>(&across, &across);
            let takes_plane = is_inside & area.simd_gt(dot::<S>(u, u) * dot::<S>(v, v) * 1e-4);
            let length =
                takes_plane.select(area.sqrt().copysign(dot::<S>(&across, &point)), distance);
            for k in 0..3 {
                let normal = takes_plane.select(across[k], point[k]) / length;
                normal.store_slice(&mut self.normals[k][lanes.clone()]);
            }
            time.store_slice(&mut self.times[lanes.clone()]);
            s.store_slice(&mut self.parameters[0][lanes.clone()]);
            t.store_slice(&mut self.parameters[1][lanes.clone()]);
            distance.store_slice(&mut self.distances[lanes.clone()]);
            size.store_slice(&mut self.sizes[lanes]);

            // A NaN fails each of these.
            let is_sure = size.simd_gt(PLAIN_SIZES[0])
                & size.simd_lt(PLAIN_SIZES[1])
                & distance.simd_gt(least_trusted)
                & reach.simd_gt(least_trusted);
            let all = u64::MAX >> (64 - S::f32s::LEN);
            verdicts.unsure |= (all & !is_sure.to_bitmask()) << first;
            verdicts.met |= distance.simd_le(reach).to_bitmask() << first;
            verdicts.inside |= is_inside.to_bitmask() << first;
        }
        verdicts
    }
}

/// A point of the polygon, and its squared length.
#[derive(Clone, Copy)]
struct Nearest<S: Simd> {
    s: S::f32s,
    t: S::f32s,
    point: Vector<S>,
    square: S::f32s,
}

impl<S: Simd> Nearest<S> {
    /// The point nearest the origin.
    #[inline(always)]
    fn of<const QUAD: bool>(spans: &[Vector<S>; 3]) -> Self {
        let [p, u, v] = spans;
        let (uu, uv, vv) = (dot::<S>(u, u), dot::<S>(u, v), dot::<S>(v, v));
        let (pu, pv) = (dot::<S>(p, u), dot::<S>(p, v));
        let determinant = uu * vv - uv * uv;
        let s = share::<S>(uv * pv - vv * pu, determinant);
        if QUAD {
            // Each parameter in turn takes its best value for the other's.
            let t = share::<S>(-(pv + uv * s), vv);
            return Self::at(spans, share::<S>(-(pu + uv * t), uu), t);
        }
        let t = share::<S>(uv * pu - uu * pv, determinant);
        let (zero, far) = (
            uu * 0.0,
            share::<S>((pu + uu) - (pv + uv), (uu - uv) + (vv - uv)),
        );
        let on_side = Self::at(spans, share::<S>(-pu, uu), zero)
            .or_nearer(Self::at(spans, zero, share::<S>(-pv, vv)))
            .or_nearer(Self::at(spans, -far + 1.0, far));
        // A thin triangle's own solution may be far off, and is then no nearer than a side.
        let mut inner = Self::at(spans, s, t);
        let is_inside = s.min(t).simd_gt(0.0) & (s + t).simd_lt(1.0);
        inner.square = is_inside.select(inner.square, on_side.square);
        on_side.or_nearer(inner)
    }

    #[inline(always)]
    fn at(spans: &[Vector<S>; 3], s: S::f32s, t: S::f32s) -> Self {
        let point = at::<S>(spans, s, t);
        Self {
            s,
            t,
            point,
            square: dot::<S>(&point, &point),
        }
    }

    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        let is_nearer = other.square.simd_lt(self.square);
        Self {
            s: is_nearer.select(other.s, self.s),
            t: is_nearer.select(other.t, self.t),
            point: per_axis!(k => is_nearer.select(other.point[k], self.point[k])),
            square: is_nearer.select(other.square, self.square),
        }
    }
}

/// The quotient, clamped between 0 and 1.
#[inline(always)]
fn share<S: Simd>(part: S::f32s, whole: S::f32s) -> S::f32s {
    let whole = whole.max(f32::MIN_POSITIVE);
    part.max(0.0).min(whole) / whole
}

#[inline(always)]
fn at<S: Simd>([p, u, v]: &[Vector<S>; 3], s: S::f32s, t: S::f32s) -> Vector<S> {
    per_axis!(k => p[k] + u[k] * s + v[k] * t)
}

#[inline(always)]
fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> S::f32s {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
