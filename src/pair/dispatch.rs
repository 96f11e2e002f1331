//! Feeds the culling tests with one query or a block of them, on the CPU's best SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x2};

use super::Stage;
use super::cull::{Sweep, apart_along_axis};
use super::polygon::Motion;
use crate::Kind;
use crate::number::vector::per_axis;
use crate::point::Xyz;

/// The best level of this CPU. Without `std` it is the one that the build targets.
#[inline(always)]
pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Calls `kernel::<_, QUAD, GAP>(simd, arguments…)`, compiled for the level, the kind and the gap.
macro_rules! specialised {
    ($level:expr, $kind:expr, $gap:expr, $kernel:ident($($argument:expr),*)) => {
        match ($kind == Kind::EdgeEdge, $gap > 0.0) {
            (false, false) => fearless_simd::dispatch!($level, simd => $kernel::<_, false, false>(simd, $($argument),*)),
            (true, false) => fearless_simd::dispatch!($level, simd => $kernel::<_, true, false>(simd, $($argument),*)),
            (false, true) => fearless_simd::dispatch!($level, simd => $kernel::<_, false, true>(simd, $($argument),*)),
            (true, true) => fearless_simd::dispatch!($level, simd => $kernel::<_, true, true>(simd, $($argument),*)),
        }
    };
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, start: &[Xyz; 4], end: &[Xyz; 4]) -> [[f64x2<S>; 3]; 4] {
    let [a, b, c] = per_axis!(i => per_axis!(k => [start[i][k], end[i][k]].simd_into(simd)));
    [
        a,
        b,
        c,
        per_axis!(k => [start[3][k], end[3][k]].simd_into(simd)),
    ]
}

/// What culling makes of a whole step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Culled {
    Clear(Stage),
    /// The later float stages may run.
    Open,
    /// Not finite, or too large for the float stages.
    OutOfRange,
}

#[inline(always)]
pub(super) fn cull_step(level: Level, motion: Motion, gap: f64) -> Culled {
    let Motion { kind, start, end } = motion;
    specialised!(level, kind, gap, step_kernel(start, end, gap))
}

#[inline(always)]
fn step_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    start: &[Xyz; 4],
    end: &[Xyz; 4],
    gap: f64,
) -> Culled {
    let (points, gap) = (
        load(simd, start, end),
        f64x2::splat(simd, if GAP { gap } else { 0.0 }),
    );
    let sweep = Sweep::<S, _, QUAD, GAP>::new(&points, gap);
    if sweep.in_range() == 0 {
        Culled::OutOfRange
    } else if apart_along_axis::<S, _, QUAD>(&points, gap) != 0 {
        Culled::Clear(Stage::Axis)
    } else if sweep.off_plane() != 0 {
        Culled::Clear(Stage::Volume)
    } else if sweep.projections().outside != 0 {
        Culled::Clear(Stage::Area)
    } else {
        Culled::Open
    }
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
pub(super) fn cull_span(level: Level, motion: &Motion, gap: f64, span: [f64; 2]) -> Verdict {
    specialised!(level, motion.kind, gap, span_kernel(motion, gap, span))
}

#[inline(always)]
fn span_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    motion: &Motion,
    gap: f64,
    [from, to]: [f64; 2],
) -> Verdict {
    let whole = Sweep::<S, _, QUAD, GAP>::new(
        &load(simd, motion.start, motion.end),
        f64x2::splat(simd, gap),
    );
    let sweep = whole.part(
        [1.0 - from, to].simd_into(simd),
        [from, 1.0 - to].simd_into(simd),
    );
    // With no gap the caller is following the volume itself.
    if sweep.beside_axis_plane() != 0 || (GAP && sweep.off_plane() != 0) {
        return Verdict::Outside;
    }
    let projections = sweep.projections();
    if projections.outside != 0 {
        Verdict::Outside
    } else if !GAP && projections.inside != 0 {
        Verdict::Inside
    } else {
        Verdict::Unknown
    }
}

/// Queries of one kind, stored coordinate by coordinate so that a vector loads several.
#[repr(align(64))]
pub(crate) struct Block([[[[f64; 2]; Block::CAPACITY]; 3]; 4]);

impl Block {
    pub(crate) const CAPACITY: usize = 32;

    pub(crate) fn new() -> Self {
        Self([[[[0.0; 2]; Self::CAPACITY]; 3]; 4])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, slot: usize, point: usize, start: Xyz, end: Xyz) {
        for axis in 0..3 {
            self.0[point][axis][slot] = [start[axis], end[axis]];
        }
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn set_couples(&mut self, slot: usize, point: usize, couples: &[[f64; 2]; 3]) {
        for (stored, couple) in self.0[point].iter_mut().zip(couples) {
            stored[slot] = *couple;
        }
    }

    /// Overwrites the points that a kind does not use with its last.
    pub(crate) fn repeat_last_point(&mut self, kind: Kind) {
        for point in kind.point_count()..4 {
            self.0[point] = self.0[point - 1];
        }
    }

    /// A query's start and end.
    #[inline]
    pub(crate) fn get(&self, slot: usize) -> [[Xyz; 4]; 2] {
        core::array::from_fn(|frame| {
            core::array::from_fn(|point| per_axis!(k => self.0[point][k][slot][frame]))
        })
    }

    /// Those of the first `count` slots that the cheapest tests do not clear.
    pub(crate) fn survivors(
        &self,
        level: Level,
        kind: Kind,
        gap: f64,
        count: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        let clear = specialised!(level, kind, gap, block_kernel(self, gap, count));
        let used = u64::MAX.unbounded_shr(2 * (Self::CAPACITY - count) as u32);
        set_bits(!clear & used & 0x5555_5555_5555_5555).map(|bit| bit / 2)
    }
}

/// The positions of the ones, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[inline(always)]
fn block_kernel<S: Simd, const QUAD: bool, const GAP: bool>(
    simd: S,
    block: &Block,
    gap: f64,
    count: usize,
) -> u64 {
    let (gap, width) = (S::f64s::splat(simd, gap), S::f64s::LEN);
    let mut clear = 0;
    for vector in 0..(2 * count.min(Block::CAPACITY)).div_ceil(width) {
        let lane = vector * width;
        let mut points = [[gap; 3]; 4];
        for (point, stored) in points.iter_mut().zip(&block.0) {
            *point = per_axis!(k => S::f64s::from_slice(simd, &stored[k].as_flattened()[lane..lane + width]));
        }
        let sweep = Sweep::<S, _, QUAD, GAP>::new(&points, gap);
        clear |= (sweep.in_range()
            & (apart_along_axis::<S, _, QUAD>(&points, gap) | sweep.off_plane()))
            << lane;
    }
    clear
}
