//! Parts pairs of cells whose boxes meet, by slabs along their own planes and sides.
//!
//! Pairs from many leaves are packed into one batch, so that every lane is used.
//!
//! # Error bound
//!
//! In the frame of a [`LeafPair`] the difference of two coordinates is within 1.2 units. Along a
//! direction `d` that is `1.2·√3·|d|`, and the two dot products add less than `0.2·|d|`. Any
//! direction is sound, however it was rounded. None is above 2⁵³, so its square is finite.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};

use super::build::WIDTH;
use super::leaf_pair::{CellPairs, LeafPair, ROUNDED_UP};
use crate::number::vector::{other_axes, per_axis};
use crate::simd::{best_level, set_bits};

/// In units.
pub(super) const SLAB_ERROR: f32 = 2.5;

/// Far above what a product can lose to underflow, and far below a unit.
const FLOOR: f32 = 1e-18;

const CAPACITY: usize = 64;
const PAIRS_PER_LEAF_PAIR: u32 = CellPairs::BITS;

type Lanes = [f32; CAPACITY];
type Vector<S> = [<S as Simd>::f32s; 3];

/// Some cells, as `[frame][corner]`. The second frame is that of the horizon.
type Unpacked<S> = [[Vector<S>; 3]; 2];

#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Slabs {
    /// `[first or second cell][frame][corner][axis]`.
    corners: [[[[Lanes; 3]; 3]; 2]; 2],
    reaches: Lanes,
    /// The index of each pair's leaves, times 64, plus its bit among their cell pairs.
    names: [u32; CAPACITY],
    count: usize,
}

impl Default for Slabs {
    fn default() -> Self {
        Self {
            corners: [[[[[0.0; CAPACITY]; 3]; 3]; 2]; 2],
            reaches: [0.0; CAPACITY],
            names: [0; CAPACITY],
            count: 0,
        }
    }
}

impl Slabs {
    /// Queues some pairs of cells. Those that no slab parts are added to `open[index]`, at the latest
    /// by [`flush`](Self::flush).
    #[inline(always)]
    pub(crate) fn add<S: Simd, const STILL: bool>(
        &mut self,
        simd: S,
        pair: &LeafPair,
        mut cell_pairs: CellPairs,
        index: usize,
        open: &mut [CellPairs],
    ) {
        while cell_pairs != 0 {
            if self.count > CAPACITY - WIDTH {
                self.flush::<STILL>(open);
            }
            let lanes = self.count.min(CAPACITY - WIDTH)..self.count.min(CAPACITY - WIDTH) + WIDTH;
            self.count += WIDTH.min(cell_pairs.count_ones() as usize);
            // Lanes beyond the last pair are overwritten by the next, or ignored.
            let mut bits = [0; WIDTH];
            for bit in &mut bits {
                *bit = cell_pairs.trailing_zeros();
                cell_pairs &= cell_pairs.wrapping_sub(1);
            }
            let bits = u32x8::load_array(simd, bits);
            (bits + index as u32 * PAIRS_PER_LEAF_PAIR).store_slice(&mut self.names[lanes.clone()]);
            f32x8::splat(simd, pair.reach).store_slice(&mut self.reaches[lanes.clone()]);
            for (side, cells) in [(0, bits >> 3), (1, bits)] {
                let (leaf, corners) = (&pair.leaves[side], &mut self.corners[side]);
                // Cell `i` is in the bytes `4i` to `4i + 3`.
                let bytes = ((cells & 7) * u32::from_ne_bytes([4; 4])
                    + u32::from_ne_bytes([0, 1, 2, 3]))
                .to_bytes();
                per_axis!(corner => per_axis!(k => {
                    let steps = u32x8::load_array(simd, leaf.cells.steps[corner][k]).swizzle_dyn(bytes);
                    let [start, end] = leaf.coordinates(steps, k);
                    start.store_slice(&mut corners[0][corner][k][lanes.clone()]);
                    if !STILL {
                        end.store_slice(&mut corners[1][corner][k][lanes.clone()]);
                    }
                }));
            }
        }
    }

    /// Tests the pairs that are queued.
    #[inline(never)]
    pub(crate) fn flush<const STILL: bool>(&mut self, open: &mut [CellPairs]) {
        if self.count == 0 {
            return;
        }
        let apart = dispatch!(best_level(), simd => self.apart::<_, STILL>(simd));
        for lane in set_bits(!apart & u64::MAX >> (CAPACITY - self.count)) {
            let name = self.names[lane % CAPACITY];
            open[(name / PAIRS_PER_LEAF_PAIR) as usize] |= 1 << (name % PAIRS_PER_LEAF_PAIR);
        }
        self.count = 0;
    }

    /// Tries each cell's plane, which parts layers, and its side that faces the other cell, which
    /// parts cells in one surface.
    #[inline(always)]
    pub(super) fn apart<S: Simd, const STILL: bool>(&self, simd: S) -> u64 {
        let mut all = 0;
        for first in (0..self.count.min(CAPACITY)).step_by(S::f32s::LEN) {
            let lanes = first..first + S::f32s::LEN;
            let mut apart = Apart::<S, STILL> {
                shares: [S::f32s::splat(simd, 0.0); 2],
                reach: (S::f32s::from_slice(simd, &self.reaches[lanes.clone()]) + SLAB_ERROR)
                    * ROUNDED_UP,
            };
            let mut cells = [[[[apart.reach; 3]; 3]; 2]; 2];
            for (cell, corners) in cells.iter_mut().zip(&self.corners) {
                for frame in 0..2 - usize::from(STILL) {
                    cell[frame] = per_axis!(corner => per_axis!(k => S::f32s::from_slice(simd, &corners[frame][corner][k][lanes.clone()])));
                }
            }
            let [a, b] = &cells;
            let ([normal, side], [other_normal, other_side]) =
                (directions::<S>(&a[0], &b[0]), directions::<S>(&b[0], &a[0]));
            apart.try_along(&normal, a, b);
            apart.try_along(&side, a, b);
            apart.try_along(&other_normal, a, b);
            apart.try_along(&other_side, a, b);
            all |= apart.throughout() << first;
        }
        all
    }
}

/// For how long cells are known to be apart.
struct Apart<S: Simd, const STILL: bool> {
    /// The share of the time from the start on, and the share from the horizon back.
    shares: [S::f32s; 2],
    reach: S::f32s,
}

impl<S: Simd, const STILL: bool> Apart<S, STILL> {
    /// A clearance of `c > 0` at one end and `−d` at the other lasts for `c / (c + d)` of the time.
    #[inline(always)]
    fn try_along(&mut self, direction: &Vector<S>, own: &Unpacked<S>, other: &Unpacked<S>) {
        let reach = (dot::<S>(direction, direction) + FLOOR).sqrt() * self.reach;
        let start = clearances::<S>(direction, &own[0], &other[0], reach);
        if STILL {
            self.shares[0] = self.shares[0].max(start[0].max(start[1]));
            return;
        }
        let end = clearances::<S>(direction, &own[1], &other[1], reach);
        for (share, [here, there]) in self.shares.iter_mut().zip([[start, end], [end, start]]) {
            // At most one of the two sides has a positive clearance here.
            let there = here[0].simd_gt(0.0).select(there[0], there[1]);
            let here = here[0].max(here[1]).max(0.0);
            *share = share.max(here / (here + (-there).max(FLOOR)));
        }
    }

    #[inline(always)]
    fn throughout(&self) -> u64 {
        let enough = if STILL { 0.0 } else { ROUNDED_UP };
        (self.shares[0] + self.shares[1])
            .simd_gt(enough)
            .to_bitmask()
    }
}

/// By how much more than `reach` the other cell is ahead along a direction, and behind.
#[inline(always)]
fn clearances<S: Simd>(
    direction: &Vector<S>,
    own: &[Vector<S>; 3],
    other: &[Vector<S>; 3],
    reach: S::f32s,
) -> [S::f32s; 2] {
    let [a, b, c] = per_axis!(corner => dot::<S>(direction, &own[corner]));
    let [d, e, f] = per_axis!(corner => dot::<S>(direction, &other[corner]));
    [
        d.min(e).min(f) - (a.max(b).max(c) + reach),
        a.min(b).min(c) - (d.max(e).max(f) + reach),
    ]
}

/// A cell's normal, and the normal within its plane of the side that the other cell is furthest
/// outside. An edge has no plane, so it takes the one along both cells.
#[inline(always)]
fn directions<S: Simd>([a, b, c]: &[Vector<S>; 3], [d, e, f]: &[Vector<S>; 3]) -> [Vector<S>; 2] {
    let sides = [minus::<S>(b, a), minus::<S>(c, b), minus::<S>(a, c)];
    let is_edge = dot::<S>(&sides[1], &sides[1]).simd_eq(0.0);
    let second = per_axis!(k => is_edge.select(e[k] - d[k], sides[1][k]));
    let normal = cross::<S>(&sides[0], &second);
    let to_centre = per_axis!(k => (d[k] + e[k] + f[k]).mul_sub(1.0 / 3.0, a[k]));
    // Up to one factor, these are the barycentric weights of the other cell's centre.
    let across = cross::<S>(&to_centre, &normal);
    let (first, last) = (dot::<S>(&sides[0], &across), dot::<S>(&sides[2], &across));
    let middle = dot::<S>(&normal, &normal) - first - last;
    let takes_first = first.simd_le(last.min(middle)) | is_edge;
    let takes_last = last.simd_le(middle);
    let side = per_axis!(k => takes_first.select(sides[0][k], takes_last.select(sides[2][k], sides[1][k])));
    // Edges side by side have no reliable normal, but the way across to the other is as good.
    let up = cross::<S>(&sides[0], &to_centre);
    let up = per_axis!(k => is_edge.select(up[k], normal[k]));
    [normal, cross::<S>(&side, &up)]
}

#[inline(always)]
fn minus<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => a[k] - b[k])
}

#[inline(always)]
fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> S::f32s {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn cross<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => {
        let (i, j) = other_axes(k);
        a[i].mul_sub(b[j], a[j] * b[i])
    })
}
