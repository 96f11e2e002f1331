//! What the tests of leaves hand on: the pairs of cells that may meet, and in which of their parts.

use super::leaf_pair::CellPairs;
use crate::simd::set_bits;

/// The vertices and edges of a cell that may meet another cell.
///
/// ```text
/// bit   0 1 2          3 4 5
///       vertex 0 1 2   edge 01 12 02
/// ```
pub(crate) type Parts = u8;

const EVERY_PART: Parts = 0b111_111;

/// Each vertex with its two edges.
pub(super) const AT_VERTEX: [Parts; 3] = [0b101_001, 0b011_010, 0b110_100];

pub(super) const PAIRS_PER_LEAF_PAIR: usize = CellPairs::BITS as usize;

/// The open pairs of cells of some pairs of leaves.
#[derive(Clone, Default)]
pub(crate) struct Open {
    cell_pairs: Vec<CellPairs>,
    /// An entry means something only while its pair is open, so these are never cleared.
    parts: Vec<[[Parts; 2]; PAIRS_PER_LEAF_PAIR]>,
}

impl Open {
    /// Starts again, with nothing open between this many pairs of leaves.
    pub(crate) fn reset(&mut self, count: usize) {
        self.cell_pairs.clear();
        self.cell_pairs.resize(count, 0);
        if self.parts.len() < count {
            self.parts.resize(count, [[0; 2]; PAIRS_PER_LEAF_PAIR]);
        }
    }

    /// Opens these parts of a pair of cells, besides those that are open.
    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, bit: usize, parts: [Parts; 2]) {
        let (cell_pairs, own) = (&mut self.cell_pairs[index], &mut self.parts[index][bit]);
        let kept = (*cell_pairs >> bit & 1) as Parts * EVERY_PART;
        *own = [own[0] & kept | parts[0], own[1] & kept | parts[1]];
        *cell_pairs |= 1 << bit;
    }

    /// Opens all parts of some pairs of cells.
    pub(crate) fn add_whole(&mut self, index: usize, cell_pairs: CellPairs) {
        self.cell_pairs[index] |= cell_pairs;
        self.parts[index] = [[EVERY_PART; 2]; PAIRS_PER_LEAF_PAIR];
    }

    /// For each pair of leaves that has any, its index, and each open pair of cells by its bit.
    #[inline(always)]
    pub(crate) fn iter(
        &self,
    ) -> impl Iterator<Item = (usize, impl Iterator<Item = (usize, [Parts; 2])>)> {
        let all = self.cell_pairs.iter().zip(&self.parts).enumerate();
        all.filter(|(_, (cell_pairs, _))| **cell_pairs != 0)
            .map(|(index, (&cell_pairs, parts))| {
                let of_pair = |bit| (bit, parts[bit % PAIRS_PER_LEAF_PAIR]);
                (index, set_bits(cell_pairs).map(of_pair))
            })
    }
}
