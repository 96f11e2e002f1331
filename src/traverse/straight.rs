//! The tests between two bodies whose vertices all move on straight lines.
//!
//! Both trees are in the world's frame, so [`Tree::descend`](crate::broad::Tree::descend) serves for
//! their branches as it is. Pairs of cells then go through boxes, stars and slabs. Each of those runs
//! over a group of leaves before the next begins, so that the CPU need not wait for one pair's answer
//! to start on another.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::overlap::LeafOverlap;
use crate::body::{Bodies, Cluster, Rules, Shape, SmoothPatches, Stars};
use crate::broad::{CellPairs, Cells, Horizon, LeafPair, Node, Open, Slabs, WIDTH, all_cell_pairs};
use crate::number::vector::per_axis;
use crate::simd::set_bits;

/// A body's arrays that have an entry for each leaf.
struct Side<'a> {
    nodes: &'a [Node],
    cells: &'a [Cells],
    clusters: &'a [Cluster],
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn of(shape: &'a Shape) -> Self {
        Self {
            nodes: shape.tree.leaves(),
            cells: &shape.cells,
            clusters: &shape.topology.clusters,
        }
    }

    #[inline(always)]
    fn cluster(&self, leaf: u32) -> &'a Cluster {
        &self.clusters[leaf as usize]
    }

    #[inline(always)]
    fn leaf(&self, leaf: u32) -> (&'a Node, &'a Cells) {
        (&self.nodes[leaf as usize], &self.cells[leaf as usize])
    }
}

/// Opens the pairs of cells of each overlap that may meet. It skips the overlaps
/// that need the turning tests. `STILL` is for a horizon so near that the cells can be taken
/// not to move.
#[inline(always)]
pub(super) fn test_leaves<S: Simd, const STILL: bool>(
    simd: S,
    (bodies, rules): (&Bodies, &Rules),
    overlaps: &[LeafOverlap],
    horizon: Horizon,
    slabs: &mut Slabs,
    open: &mut Open,
) {
    /// A group this small stays in the first-level cache from one test to the next.
    const GROUP: usize = 16;
    let (mut pairs, mut first) = ([None; GROUP], 0);
    for run in overlaps.chunk_by(|a, b| a.bodies == b.bodies) {
        let [a, b] = run[0].bodies;
        if !bodies.is_straight([a, b]) {
            first += run.len();
            continue;
        }
        let sides = [Side::of(bodies[a].shape()), Side::of(bodies[b].shape())];
        for overlaps in run.chunks(GROUP) {
            for (overlap, pair) in overlaps.iter().zip(&mut pairs) {
                let leaves = [
                    sides[0].leaf(overlap.leaves[0]),
                    sides[1].leaf(overlap.leaves[1]),
                ];
                *pair = Some(LeafPair::new::<S, STILL>(
                    simd,
                    leaves,
                    overlap.reach,
                    horizon,
                ));
            }
            let (mut cell_pairs, mut joined) = ([0; GROUP], 0);
            for (index, pair) in pairs[..overlaps.len()].iter().flatten().enumerate() {
                let (overlap, [i, j]) = (&overlaps[index], overlaps[index].leaves);
                let clusters = [sides[0].cluster(i), sides[1].cluster(j)];
                cell_pairs[index] = pair.by_boxes::<S, STILL>(simd)
                    & overlap.cell_pairs
                    & all_cell_pairs([clusters[0].len(), clusters[1].len()], (a, i) == (b, j));
                // The stars were tested with the reach of a smooth patch.
                let has_stars = (a == b)
                    & (overlap.is_smooth | (rules.gaps.smooth_patches == SmoothPatches::Tested));
                let may_join = clusters[0].may_join(clusters[1]) & (cell_pairs[index] != 0);
                joined |= u64::from(has_stars & may_join) << index;
            }
            for index in set_bits(joined) {
                let [i, j] = overlaps[index].leaves;
                let clusters = [sides[0].cluster(i), sides[1].cluster(j)];
                cell_pairs[index] &=
                    !in_clear_stars(simd, clusters, i, &bodies[a].stars, horizon.time());
            }
            let is_left = |index: usize| u64::from(cell_pairs[index] != 0) << index;
            for index in set_bits((0..GROUP).map(is_left).sum()) {
                if let Some(pair) = &pairs[index] {
                    slabs.add::<S, STILL>(simd, pair, cell_pairs[index], first + index, open);
                }
            }
            first += overlaps.len();
        }
    }
    slabs.flush::<STILL>(open);
}

/// The pairs of cells that share a vertex whose star is clear up to `time`. `leaf` is the index of
/// the first cluster.
#[inline(always)]
fn in_clear_stars<S: Simd>(
    simd: S,
    [first, second]: [&Cluster; 2],
    leaf: u32,
    stars: &Stars,
    time: f64,
) -> CellPairs {
    let (mut rows, mut masked) = (&first.corners, [[0; WIDTH]; 3]);
    if f64::from(stars.of_leaves[leaf as usize]) < time {
        // A vertex whose star is not clear is replaced by an index that matches no other.
        for (own, &vertex) in masked.as_flattened_mut().iter_mut().zip(first.vertices()) {
            *own = if stars.is_clear(vertex, time) {
                vertex
            } else {
                u32::MAX
            };
        }
        rows = &masked;
    }
    let [a, b, c] = per_axis!(corner => {
        let column = u32x8::load_array(simd, second.corners[corner]);
        column.combine(column)
    });
    let mut shared = 0;
    for row in (0..WIDTH).step_by(2) {
        let [x, y, z]: [u32x16<S>; 3] = per_axis!(corner => {
            let own = u32x8::splat(simd, rows[corner][row]).combine(u32x8::splat(simd, rows[corner][row + 1]));
            (own ^ a).min(own ^ b).min(own ^ c)
        });
        shared |= x.min(y).min(z).simd_eq(0).to_bitmask() << (WIDTH * row);
    }
    shared
}
