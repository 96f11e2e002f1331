//! Packs pairs of cells from many leaves into one batch, so that the tests of [`apart`](super::apart) use every lane.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask8x64, u8x64, u32x8};

use super::apart::{Unpacked, not_apart};
use super::build::WIDTH;
use super::leaf_pair::{CellPairs, LeafPair, coordinates};
use super::open::{Open, PAIRS_PER_LEAF_PAIR, Parts};
use crate::number::vector::per_axis;
use crate::simd::{best_level, set_bits};

const CAPACITY: usize = 64;

type Lanes<T> = [T; CAPACITY];

/// A batch of pairs of cells, each with the numbers of its [`LeafPair`].
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Slabs {
    /// `[first or second cell][corner][axis]`. They become floats once all lanes are full.
    steps: [[[Lanes<u32>; 3]; 3]; 2],
    units: [[Lanes<f32>; 3]; 2],
    /// Those of the second cell, as `[frame][axis]`. The first has none.
    offsets: [[Lanes<f32>; 3]; 2],
    reaches: Lanes<f32>,
    /// The index of each pair's leaves, times 64, plus its bit among their cell pairs.
    names: Lanes<u32>,
    count: usize,
}

impl Default for Slabs {
    fn default() -> Self {
        Self {
            steps: [[[[0; CAPACITY]; 3]; 3]; 2],
            units: [[[0.0; CAPACITY]; 3]; 2],
            offsets: [[[0.0; CAPACITY]; 3]; 2],
            reaches: [0.0; CAPACITY],
            names: [0; CAPACITY],
            count: 0,
        }
    }
}

impl Slabs {
    /// Queues some pairs of cells. Those that no slab parts are opened under `index`, at the latest
    /// by [`flush`](Self::flush).
    #[inline(always)]
    pub(crate) fn add<S: Simd, const STILL: bool>(
        &mut self,
        simd: S,
        pair: &LeafPair,
        cell_pairs: CellPairs,
        index: usize,
        open: &mut Open,
    ) {
        let bits = u8x64::from_fn(simd, |bit| bit as u8)
            .compress(mask8x64::from_bitmask(simd, cell_pairs))
            .to_array();
        let count = cell_pairs.count_ones() as usize;
        let (rows, _) = bits.as_chunks::<WIDTH>();
        for (bits, first) in rows.iter().zip((0..count).step_by(WIDTH)) {
            if self.count > CAPACITY - WIDTH {
                self.flush::<STILL>(open);
            }
            // Lanes beyond the last pair are overwritten by the next, or ignored.
            let lanes = self.count.min(CAPACITY - WIDTH)..self.count.min(CAPACITY - WIDTH) + WIDTH;
            self.count += WIDTH.min(count - first);
            let bits = u32x8::from_fn(simd, |lane| bits[lane].into());
            (bits + (index * PAIRS_PER_LEAF_PAIR) as u32)
                .store_slice(&mut self.names[lanes.clone()]);
            f32x8::splat(simd, pair.reach).store_slice(&mut self.reaches[lanes.clone()]);
            for (side, cells) in [(0, bits >> 3), (1, bits)] {
                let leaf = &pair.leaves[side];
                // Cell `i` is in the bytes `4i` to `4i + 3`.
                let bytes = ((cells & 7) * u32::from_ne_bytes([4; 4])
                    + u32::from_ne_bytes([0, 1, 2, 3]))
                .to_bytes();
                per_axis!(corner => per_axis!(k => {
                    let steps = u32x8::load_array(simd, leaf.cells.steps[corner][k]).swizzle_dyn(bytes);
                    steps.store_slice(&mut self.steps[side][corner][k][lanes.clone()]);
                }));
                for i in 0..if STILL { 1 } else { 3 } {
                    f32x8::splat(simd, leaf.units[i])
                        .store_slice(&mut self.units[side][i][lanes.clone()]);
                }
            }
            for frame in 0..2 - usize::from(STILL) {
                per_axis!(k => {
                    f32x8::splat(simd, pair.leaves[1].offsets[frame][k]).store_slice(&mut self.offsets[frame][k][lanes.clone()]);
                });
            }
        }
    }

    /// Tests the pairs that are queued.
    #[inline(never)]
    pub(crate) fn flush<const STILL: bool>(&mut self, open: &mut Open) {
        if self.count > 0 {
            dispatch!(best_level(), simd => self.test::<_, STILL>(simd, open));
        }
    }

    #[inline(always)]
    pub(super) fn test<S: Simd, const STILL: bool>(&mut self, simd: S, open: &mut Open) {
        let count = core::mem::take(&mut self.count).min(CAPACITY);
        let (mut left, mut parts) = (0, [[0; CAPACITY]; 2]);
        for first in (0..count).step_by(S::f32s::LEN) {
            let lanes = first..first + S::f32s::LEN;
            let reach = S::f32s::from_slice(simd, &self.reaches[lanes.clone()]);
            let cells = [&self.unpack(simd, 0, first), &self.unpack(simd, 1, first)];
            if let Some((own, near)) = not_apart::<S, STILL>(cells, reach) {
                left |= own << first;
                near[0].store_slice(&mut parts[0][lanes.clone()]);
                near[1].store_slice(&mut parts[1][lanes]);
            }
        }
        for lane in set_bits(left & ((1_u128 << count) - 1) as u64) {
            let name = self.names[lane % CAPACITY] as usize;
            let parts = [
                parts[0][lane % CAPACITY] as Parts,
                parts[1][lane % CAPACITY] as Parts,
            ];
            open.add(
                name / PAIRS_PER_LEAF_PAIR,
                name % PAIRS_PER_LEAF_PAIR,
                parts,
            );
        }
    }

    /// The first or the second cells of one vector of pairs. With `STILL`, their second frame means nothing.
    #[inline(always)]
    fn unpack<S: Simd>(&self, simd: S, side: usize, first: usize) -> Unpacked<S> {
        let lanes = first..first + S::f32s::LEN;
        let units = per_axis!(i => S::f32s::from_slice(simd, &self.units[side][i][lanes.clone()]));
        let corners = per_axis!(corner => per_axis!(k => {
            let offsets = match side {
                0 => [S::f32s::splat(simd, 0.0); 2],
                _ => [
                    S::f32s::from_slice(simd, &self.offsets[0][k][lanes.clone()]),
                    S::f32s::from_slice(simd, &self.offsets[1][k][lanes.clone()]),
                ],
            };
            let steps = S::u32s::from_slice(simd, &self.steps[side][corner][k][lanes.clone()]);
            coordinates::<S, S::f32s>(steps, units, offsets)
        }));
        [
            per_axis!(corner => per_axis!(k => corners[corner][k][0])),
            per_axis!(corner => per_axis!(k => corners[corner][k][1])),
        ]
    }
}
