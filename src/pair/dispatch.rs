//! Feeds the culling tests with one query, on the CPU's best SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x2};

use super::Stage;
use super::cull::SweptPolygon;
use crate::number::{Bernstein, ROUNDS_ONCE};
use crate::point::Trajectory;
use crate::polygon::MovingPair;
use crate::simd::{CoupleMask, dispatch_f64};

/// Calls `kernel::<_, QUAD, GAP>(simd, arguments…)`, compiled for the level, the kind and the gap.
///
/// Each use compiles its kernel a dozen times. So a function that uses it must not be inlined into
/// other modules, and one that knows whether there is a gap says `GAP = true` or `GAP = false`.
macro_rules! specialised {
    ($level:expr, $kind:expr, GAP = $has_gap:literal, $kernel:ident($($argument:expr),*)) => {
        match $kind.is_parallelogram() {
            false => $crate::simd::dispatch_f64!($level, simd => $kernel::<_, false, $has_gap>(simd, $($argument),*)),
            true => $crate::simd::dispatch_f64!($level, simd => $kernel::<_, true, $has_gap>(simd, $($argument),*)),
        }
    };
    ($level:expr, $kind:expr, $gap:expr, $kernel:ident($($argument:expr),*)) => {
        match $gap > 0.0 {
            false => specialised!($level, $kind, GAP = false, $kernel($($argument),*)),
            true => specialised!($level, $kind, GAP = true, $kernel($($argument),*)),
        }
    };
}

pub(super) use specialised;

/// Puts one query into each couple of a vector.
#[inline(always)]
pub(super) fn load<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    queries: &[&[Trajectory; 4]],
) -> [[V; 3]; 4] {
    let mut points = [[V::splat(simd, 0.0); 3]; 4];
    for (point, vectors) in points.iter_mut().enumerate() {
        for (axis, vector) in vectors.iter_mut().enumerate() {
            for (lanes, query) in vector.as_mut_slice().chunks_exact_mut(2).zip(queries) {
                lanes.copy_from_slice(&query[point][axis]);
            }
        }
    }
    points
}

#[inline(always)]
fn swept_polygon<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    trajectories: &[Trajectory; 4],
    gap: f64,
) -> SweptPolygon<S, f64x2<S>, QUAD, GAP> {
    SweptPolygon::new(
        &load(simd, &[trajectories]),
        f64x2::splat(simd, if GAP { gap } else { 0.0 }),
    )
}

/// What culling makes of a whole step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Culled {
    Clear(Stage),
    /// The later float stages may run.
    Open,
    /// Not finite, or too large for the float stages.
    OutOfRange,
    /// Within the gap at t = 0. Only culling of the start frame alone finds this.
    Within,
}

impl Culled {
    /// Whether roots may be searched for and rounded in floats.
    #[inline(always)]
    pub(super) fn suits_float_roots(self) -> bool {
        ROUNDS_ONCE && self == Self::Open
    }
}

/// The body of [`cull_step`](super::cull_step).
#[inline(always)]
pub(super) fn cull_step_inlined(level: Level, moving: MovingPair, gap: f64) -> Culled {
    specialised!(
        level,
        moving.kind,
        gap,
        step_kernel(moving.trajectories, gap)
    )
}

#[inline(always)]
fn step_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    trajectories: &[Trajectory; 4],
    gap: f64,
) -> Culled {
    let swept = swept_polygon::<S, QUAD, GAP>(simd, trajectories, gap);
    if swept.in_range() == 0 {
        Culled::OutOfRange
    } else if swept.off_plane() != 0 {
        Culled::Clear(Stage::Volume)
    } else if swept.clear_when_trimmed() != 0 {
        Culled::Clear(Stage::Area)
    } else {
        Culled::Open
    }
}

/// Whether a query is in range for the float stages, with no culling.
pub(crate) fn range_of(level: Level, moving: MovingPair) -> Culled {
    let in_range = dispatch_f64!(level, simd => swept_polygon::<_, false, false>(simd, moving.trajectories, 0.0).in_range());
    if in_range == 0 {
        Culled::OutOfRange
    } else {
        Culled::Open
    }
}

/// Whether a pair surely stays more than a positive gap apart. Unlike [`cull_step`](super::cull_step), it tries the nearest
/// point too, which is nearly exact for a pair that moves little.
pub(crate) fn stays_beyond(level: Level, moving: MovingPair, gap: f64) -> bool {
    specialised!(
        level,
        moving.kind,
        GAP = true,
        beyond_kernel(moving.trajectories, gap)
    )
}

#[inline(always)]
fn beyond_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    trajectories: &[Trajectory; 4],
    gap: f64,
) -> bool {
    let points = load::<S, f64x2<S>>(simd, &[trajectories]);
    not_beyond::<S, _, QUAD>(&points, f64x2::splat(simd, gap), 1) == 0
}

/// Of the `open` couples of some points, those that may come within a positive gap.
#[inline(always)]
pub(crate) fn not_beyond<S: Simd, V: SimdFloat<S, Element = f64>, const QUAD: bool>(
    points: &[[V; 3]; 4],
    gap: V,
    mut open: CoupleMask,
) -> CoupleMask {
    let swept = SweptPolygon::<S, V, QUAD, true>::new(points, gap);
    open &= !((swept.beside_axis_plane() | swept.off_plane()) & swept.in_range());
    if open != 0 {
        open &= !(swept.beyond_and_within()[0] & swept.in_range());
    }
    if open != 0 {
        open &= !(swept.clear_when_trimmed() & swept.in_range());
    }
    open
}

/// What holds throughout a span of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// There is no contact.
    Outside,
    /// A root of the polynomial at hand is a contact.
    Inside,
    Unknown,
}

/// Culls part of a step that is in range. `Inside` speaks of the roots of the volume.
pub(super) fn cull_span(level: Level, moving: &MovingPair, gap: f64, span: [f64; 2]) -> Verdict {
    specialised!(level, moving.kind, gap, span_kernel(moving, gap, span))
}

#[inline(always)]
fn span_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    moving: &MovingPair,
    gap: f64,
    span: [f64; 2],
) -> Verdict {
    let swept = swept_polygon::<S, QUAD, GAP>(simd, moving.trajectories, gap).during(span);
    // With no gap the caller is following the volume itself.
    if swept.beside_axis_plane() != 0 || (GAP && swept.off_plane() != 0) {
        return Verdict::Outside;
    }
    let projections = swept.projections();
    if projections.outside != 0 {
        Verdict::Outside
    } else if !GAP && projections.inside != 0 {
        Verdict::Inside
    } else {
        Verdict::Unknown
    }
}

/// The volume during part of a step that is in range.
pub(super) fn volume(level: Level, moving: &MovingPair, span: [f64; 2]) -> Bernstein<4> {
    specialised!(
        level,
        moving.kind,
        GAP = false,
        volume_kernel(moving.trajectories, span)
    )
}

/// Bernstein form divides the inner coefficients by 3. That rounds, but it also divides their error
/// by 3, so the bound still holds.
#[inline(always)]
fn volume_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    trajectories: &[Trajectory; 4],
    span: [f64; 2],
) -> Bernstein<4> {
    let mut swept = swept_polygon::<S, QUAD, GAP>(simd, trajectories, 0.0);
    if span != [0.0, 1.0] {
        swept = swept.during(span);
    }
    let ([outer, inner], _) = swept.volume();
    let inner = inner * (1.0 / 3.0);
    Bernstein::new(
        [outer[0], inner[0], inner[1], outer[1]],
        swept.volume_error()[0],
    )
}
