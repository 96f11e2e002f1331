//! Culling for a block of queries of one kind, several to a SIMD vector.
//!
//! Each test runs on a packed list of the queries that the one before left, so no lane is wasted
//! and no branch depends on a query.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::cull::SweptPolygon;
use super::dispatch::{Culled, load, specialised};
use crate::Kind;
use crate::point::Trajectory;
use crate::polygon::MovingPair;
use crate::simd::{CoupleMask, dispatch_f64};

/// The most queries in a vector.
const MOST_LANES: usize = 4;

/// The marks of a listed query: the float tests cannot handle it; it starts within its gap.
const OUT_OF_RANGE: u8 = 1 << 7;
const WITHIN: u8 = 1 << 6;

#[repr(align(64))]
pub(crate) struct Block {
    pub(crate) queries: [[Trajectory; 4]; Block::CAPACITY],
    /// Each query's gap, for [`Block::survivors_until`].
    pub(crate) gaps: [f64; Block::CAPACITY],
    /// The queries that are still open, with room to read a whole vector at the end.
    slots: [u8; Block::CAPACITY + MOST_LANES],
    open: usize,
}

impl Block {
    pub(crate) const CAPACITY: usize = 64;

    pub(crate) fn new() -> Self {
        Self {
            queries: [[[[0.0; 2]; 3]; 4]; Self::CAPACITY],
            gaps: [0.0; Self::CAPACITY],
            slots: [0; Self::CAPACITY + MOST_LANES],
            open: 0,
        }
    }

    /// Culls the first `count` queries, and gives those that are left, with their slots.
    pub(crate) fn survivors(
        &mut self,
        level: Level,
        kind: Kind,
        gap: f64,
        count: usize,
    ) -> impl Iterator<Item = (usize, MovingPair<'_>, Culled)> {
        self.open_first(count);
        specialised!(level, kind, gap, kernel(self, gap));
        self.listed(kind)
    }

    /// The same for queries that have their own gaps, of which `gap` is the largest, and that
    /// matter only up to `time`. Its distance from 1 must be a float.
    #[cfg(feature = "std")]
    pub(crate) fn survivors_until(
        &mut self,
        level: Level,
        kind: Kind,
        gap: f64,
        count: usize,
        time: f64,
    ) -> impl Iterator<Item = (usize, MovingPair<'_>, Culled)> {
        self.open_first(count);
        if time == 0.0 {
            specialised!(level, kind, gap, kernel_at_start(self));
        } else {
            specialised!(level, kind, gap, kernel_until(self, time));
        }
        self.listed(kind)
    }

    /// The first `count` queries as tetrahedra: those that may lose their volume.
    pub(crate) fn flattening(
        &mut self,
        level: Level,
        count: usize,
    ) -> impl Iterator<Item = (usize, MovingPair<'_>, Culled)> {
        self.open_first(count);
        dispatch_f64!(level, simd => volume_kernel(simd, self));
        self.listed(Kind::VertexFace)
    }

    fn listed(&self, kind: Kind) -> impl Iterator<Item = (usize, MovingPair<'_>, Culled)> {
        let queries = &self.queries;
        self.slots[..self.open].iter().map(move |&entry| {
            let slot = usize::from(entry) % Self::CAPACITY;
            let culled = match entry & (OUT_OF_RANGE | WITHIN) {
                0 => Culled::Open,
                WITHIN => Culled::Within,
                _ => Culled::OutOfRange,
            };
            (
                slot,
                MovingPair {
                    kind,
                    trajectories: &queries[slot],
                },
                culled,
            )
        })
    }

    fn open_first(&mut self, count: usize) {
        self.slots = core::array::from_fn(|slot| slot as u8);
        self.open = count;
    }

    /// Drops the queries that `test` clears, and moves the others to the front of the list.
    ///
    /// `test` sees several queries and their gaps, one to a couple. It returns three masks: the
    /// queries that it clears, those that start within their gap, and those that are in range. Its
    /// verdict on the others means nothing, so they stay.
    #[inline(always)]
    fn retain<S: Simd>(
        &mut self,
        simd: S,
        test: impl Fn(&[[S::f64s; 3]; 4], S::f64s) -> [CoupleMask; 3],
    ) {
        let lanes = S::f64s::LEN / 2;
        let (mut read, mut kept) = (0, 0);
        while read < self.open.min(Self::CAPACITY) {
            let mut entries = [0; MOST_LANES];
            let mut queries = [&self.queries[0]; MOST_LANES];
            for lane in 0..lanes {
                entries[lane] = self.slots[read + lane];
                queries[lane] = &self.queries[usize::from(entries[lane]) % Self::CAPACITY];
            }
            let gaps = S::f64s::from_fn(
                simd,
                #[inline(always)]
                |lane| self.gaps[usize::from(entries[lane / 2]) % Self::CAPACITY],
            );
            let [clear, within, in_range] = test(&load(simd, &queries[..lanes]), gaps);
            for (lane, entry) in entries.into_iter().enumerate().take(lanes) {
                let is_set = |mask: u64| mask >> (2 * lane) & 1 == 1;
                // Every entry is written, and one that is dropped is overwritten by the next.
                self.slots[kept] = if is_set(in_range) {
                    entry | (u8::from(is_set(within)) * WITHIN)
                } else {
                    entry | OUT_OF_RANGE
                };
                kept += usize::from(!is_set(clear & in_range) & (read + lane < self.open));
            }
            read += lanes;
        }
        self.open = kept;
    }
}

#[inline(always)]
fn kernel<S: Simd, const QUAD: bool, const GAP: bool>(simd: S, block: &mut Block, gap: f64) {
    let gap = S::f64s::splat(simd, gap);
    block.retain(
        simd,
        #[inline(always)]
        |points, _| {
            let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gap);
            [swept.off_plane(), 0, swept.in_range()]
        },
    );
    block.retain(
        simd,
        #[inline(always)]
        |points, _| {
            let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gap);
            [swept.clear_when_trimmed(), 0, swept.in_range()]
        },
    );
}

#[inline(always)]
fn volume_kernel<S: Simd>(simd: S, block: &mut Block) {
    block.retain(
        simd,
        #[inline(always)]
        |points, gaps| {
            let swept = SweptPolygon::<S, _, false, false>::new(points, gaps);
            [swept.off_plane(), 0, swept.in_range()]
        },
    );
}

/// The axis test comes first here too, since a mesh's boxes hold whole triangles.
#[cfg(feature = "std")]
#[inline(always)]
fn kernel_until<S: Simd, const QUAD: bool, const GAP: bool>(simd: S, block: &mut Block, time: f64) {
    block.retain(
        simd,
        #[inline(always)]
        |points, gaps| {
            let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gaps);
            let part = if time < 1.0 {
                swept.during([0.0, time])
            } else {
                swept
            };
            [
                part.beside_axis_plane() | part.off_plane(),
                0,
                swept.in_range(),
            ]
        },
    );
    if GAP {
        block.retain(
            simd,
            #[inline(always)]
            |points, gaps| {
                let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gaps);
                let [beyond, within] = swept.beyond_and_within();
                [beyond, within, swept.in_range()]
            },
        );
    }
    block.retain(
        simd,
        #[inline(always)]
        |points, gaps| {
            let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gaps);
            [swept.clear_when_trimmed_to(time), 0, swept.in_range()]
        },
    );
}

#[cfg(feature = "std")]
#[inline(always)]
fn kernel_at_start<S: Simd, const QUAD: bool, const GAP: bool>(simd: S, block: &mut Block) {
    block.retain(
        simd,
        #[inline(always)]
        |points, gaps| {
            let swept = SweptPolygon::<S, _, QUAD, GAP>::new(points, gaps);
            let [beyond, within] = swept.during([0.0, 0.0]).beyond_and_within();
            [beyond, within, swept.in_range()]
        },
    );
}
