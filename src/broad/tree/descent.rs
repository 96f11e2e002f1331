//! How a tree meets a tree: from two nodes to the pairs below them.

use fearless_simd::prelude::*;

use super::{NodeId, Tree};
use crate::broad::leaf_pair::DIAGONAL;
use crate::broad::{Horizon, LeafPair, WIDTH, all_cell_pairs};
use crate::simd::set_bits;

/// Of two nodes that meet, one is left whole when the other is this many times larger.
const MUCH_LARGER: f64 = 3.0;

impl Tree {
    /// Replaces two nodes, which are not both leaves, with the pairs below them whose boxes come
    /// within `reach`. A node with itself gives each pair of children once, and each with itself.
    #[inline(always)]
    pub(crate) fn descend<S: Simd>(
        simd: S,
        [(a, first), (b, second)]: [(&Self, NodeId); 2],
        is_itself: bool,
        reach: f64,
        horizon: Horizon,
        mut meet: impl FnMut([NodeId; 2]),
    ) {
        let nodes = [a.node(first), b.node(second)];
        let sizes = [nodes[0].size(0), nodes[1].size(0)];
        let stays = |own: NodeId, other: NodeId, side: usize| {
            own.leaf().is_some()
                || (other.leaf().is_none() && sizes[1 - side] > MUCH_LARGER * sizes[side])
        };
        let is_open = [!stays(first, second, 0), !stays(second, first, 1)];
        let (whole_first, whole_second) = ([first], [second]);
        let rows = if is_open[0] {
            a.children(first)
        } else {
            &whole_first
        };
        let columns = if is_open[1] {
            b.children(second)
        } else {
            &whole_second
        };
        let mut pairs = all_cell_pairs([rows.len(), columns.len()], false);
        if is_open == [true; 2] {
            let both = [
                (nodes[0], &a.boxes[first.index()]),
                (nodes[1], &b.boxes[second.index()]),
            ];
            pairs &=
                match horizon.is_brief() {
                    true => LeafPair::new::<S, true>(simd, both, reach, horizon)
                        .by_boxes::<S, true>(simd),
                    false => LeafPair::new::<S, false>(simd, both, reach, horizon)
                        .by_boxes::<S, false>(simd),
                };
            if is_itself {
                pairs &= all_cell_pairs([WIDTH; 2], true) | DIAGONAL;
            }
        }
        // Rounded boxes cannot part children that are far smaller than their branch, but exact ones can.
        let (mut open, ids) = (0, |bit: usize| [rows[bit / WIDTH], columns[bit % WIDTH]]);
        for bit in set_bits(pairs) {
            let [row, column] = ids(bit);
            open |=
                u64::from(!horizon.parts(b.node(column), a.node(row).facing(simd), reach)) << bit;
        }
        for bit in set_bits(open) {
            meet(ids(bit));
        }
    }
}
