//! The tests between two bodies whose vertices all move on straight lines.
//!
//! Both trees are in the world's frame, so [`Tree::descend`](crate::broad::Tree::descend) serves for
//! their branches as it is. Pairs of cells then go through boxes, stars and slabs. Each of those runs
//! over a group of leaves before the next begins, so that the CPU need not wait for one pair's answer
//! to start on another.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::overlap::LeafOverlap;
use crate::body::{Bodies, Cluster, Rules, Shape, SmoothPatches};
use crate::broad::{CellPairs, Cells, Horizon, LeafPair, Node, Slabs, WIDTH, all_cell_pairs};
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
    fn leaf(&self, leaf: u32) -> (&'a Node, &'a Cells) {
        (&self.nodes[leaf as usize], &self.cells[leaf as usize])
    }
}

/// Sets `open[i]` to the pairs of cells of `overlaps[i]` that may meet. It skips the overlaps
/// that need the turning tests. `STILL` is for a horizon so near that the cells can be taken
/// not to move.
#[inline(always)]
pub(super) fn test_leaves<S: Simd, const STILL: bool>(
    simd: S,
    (bodies, rules): (&Bodies, &Rules),
    overlaps: &[LeafOverlap],
    horizon: Horizon,
    slabs: &mut Slabs,
    open: &mut [CellPairs],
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
            let (mut cell_pairs, mut left) = ([0; GROUP], 0);
            for (index, pair) in pairs[..overlaps.len()].iter().flatten().enumerate() {
                cell_pairs[index] = pair.by_boxes::<S, STILL>(simd) & overlaps[index].cell_pairs;
                left |= u64::from(cell_pairs[index] != 0) << index;
            }
            for index in set_bits(left) {
                let [i, j] = overlaps[index].leaves;
                let clusters = [
                    &sides[0].clusters[i as usize],
                    &sides[1].clusters[j as usize],
                ];
                let mut cell_pairs = cell_pairs[index]
                    & all_cell_pairs([clusters[0].len(), clusters[1].len()], (a, i) == (b, j));
                // The stars were tested with the reach of a smooth patch.
                if a == b
                    && (overlaps[index].is_smooth
                        || rules.gaps.smooth_patches == SmoothPatches::Tested)
                {
                    cell_pairs = outside_clear_stars(
                        simd,
                        cell_pairs,
                        clusters,
                        &bodies[a].stars,
                        horizon.time(),
                    );
                }
                if let Some(pair) = &pairs[index] {
                    slabs.add::<S, STILL>(simd, pair, cell_pairs, first + index, open);
                }
            }
            first += overlaps.len();
        }
    }
    slabs.flush::<STILL>(open);
}

/// Drops the pairs of cells that share a vertex whose star is clear up to `time`.
#[inline(always)]
fn outside_clear_stars<S: Simd>(
    simd: S,
    mut cell_pairs: CellPairs,
    [first, second]: [&Cluster; 2],
    stars: &[f32],
    time: f64,
) -> CellPairs {
    let [a, b, c] = second.corners;
    let columns = [
        u32x8::load_array(simd, a),
        u32x8::load_array(simd, b),
        u32x8::load_array(simd, c),
    ];
    let mut unseen = cell_pairs;
    while unseen != 0 {
        let row = unseen.trailing_zeros() as usize / WIDTH;
        let [x, y, z] = per_axis!(corner => {
            // A vertex whose star is not clear is replaced by an index that matches no other.
            let vertex = first.corners[corner][row];
            let vertex = if f64::from(stars[vertex as usize]) >= time { vertex } else { u32::MAX };
            columns[0].simd_eq(vertex) | columns[1].simd_eq(vertex) | columns[2].simd_eq(vertex)
        });
        let shared = (x | y | z).to_bitmask();
        cell_pairs &= !(shared << (WIDTH * row));
        unseen &= !(0xff << (WIDTH * row));
    }
    cell_pairs
}
