//! The pairs of cells whose boxes meet, found by descending the tree against itself.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::boxes::Horizon;
use super::children::{LEAF, WIDTH};
use super::tree::{Node, Sides, Tree};
use crate::simd::{best_level, set_bits};
use crate::threads;

/// A smaller tree is searched by one thread.
const FEWEST_LEAVES_FOR_THREADS: usize = 128;
/// Tasks differ a lot in size, so it takes many for the threads to finish together.
const TASKS_PER_THREAD: usize = 2000;

/// Cell pairs are handed on in groups of about this many, so they never pile up.
const GROUP: usize = 128;

/// Which children of two nodes meet: bit `8·row + column` stands for child `row` of the first and
/// child `column` of the second. A node with itself needs only half of that table.
///
/// ```text
///        column 0 1 2 … 7
///     row 0     D A A … A      D: a child with itself
///     row 1     · D A … A      A: two different children, once
///     row 7     · · · … D
/// ```
type Meetings = u64;

const DIAGONAL: Meetings = half_table(false);
const ABOVE_DIAGONAL: Meetings = half_table(true);

const fn half_table(is_above: bool) -> Meetings {
    let (mut table, mut bit) = (0, 0);
    while bit < WIDTH * WIDTH {
        let (row, column) = (bit / WIDTH, bit % WIDTH);
        let is_set = if is_above {
            column > row
        } else {
            column == row
        };
        table |= (is_set as Meetings) << bit;
        bit += 1;
    }
    table
}

/// Pairs of nodes that together cover the search, for threads to take one by one.
pub(crate) struct Tasks<'a> {
    tree: &'a Tree,
    is_still: bool,
    pairs: Vec<[u32; 2]>,
    next: AtomicUsize,
    pub(crate) threads: usize,
}

/// One thread's place in a search.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    stack: Vec<[u32; 2]>,
    cells: Vec<[u32; 2]>,
}

impl<'a> Tasks<'a> {
    pub(crate) fn new(tree: &'a Tree, is_still: bool) -> Self {
        let threads = if tree.leaf_count() < FEWEST_LEAVES_FOR_THREADS {
            1
        } else {
            threads::count()
        };
        let mut pairs: Vec<_> = tree.root.iter().map(|&root| [root; 2]).collect();
        let has_branch = |&[a, b]: &[u32; 2]| a & b & LEAF == 0;
        let enough = tree.leaf_count().min(TASKS_PER_THREAD * threads);
        while threads > 1 && pairs.len() < enough && pairs.iter().any(has_branch) {
            let mut finer = Cursor::default();
            dispatch!(best_level(), simd => for &pair in &pairs {
                if has_branch(&pair) {
                    finer.visit::<_, false>(simd, tree, pair, Horizon::new(1.0));
                } else {
                    finer.stack.push(pair);
                }
            });
            pairs = finer.stack;
        }
        Self {
            tree,
            is_still,
            pairs,
            next: AtomicUsize::new(0),
            threads,
        }
    }
}

impl Cursor {
    /// Forgets a search that was left early.
    pub(crate) fn reset(&mut self) {
        self.stack.clear();
    }

    /// The next cell pairs, or `None` when no task is left.
    pub(crate) fn advance(&mut self, tasks: &Tasks, horizon: Horizon) -> Option<&[[u32; 2]]> {
        self.cells.clear();
        if tasks.is_still {
            dispatch!(best_level(), simd => self.fill::<_, true>(simd, tasks, horizon));
        } else {
            dispatch!(best_level(), simd => self.fill::<_, false>(simd, tasks, horizon));
        }
        (!self.cells.is_empty()).then_some(&self.cells)
    }

    #[inline(always)]
    fn fill<S: Simd, const STILL: bool>(&mut self, simd: S, tasks: &Tasks, horizon: Horizon) {
        while self.cells.len() < GROUP {
            let next_task = || {
                tasks
                    .pairs
                    .get(tasks.next.fetch_add(1, Ordering::Relaxed))
                    .copied()
            };
            let Some(pair) = self.stack.pop().or_else(next_task) else {
                break;
            };
            self.visit::<S, STILL>(simd, tasks.tree, pair, horizon);
        }
    }

    /// Replaces a pair of nodes with those pairs of their children that meet.
    #[inline(always)]
    fn visit<S: Simd, const STILL: bool>(
        &mut self,
        simd: S,
        tree: &Tree,
        [a, b]: [u32; 2],
        horizon: Horizon,
    ) {
        // Of a leaf and a branch, the leaf is `a`.
        let (a, b) = (a.max(b), a.min(b));
        let (first, second) = (tree.node(a), tree.node(b));
        if (a ^ b) & LEAF != 0 {
            let wanted = if first.active == 0 {
                second.active
            } else {
                u8::MAX
            };
            let meeting = meeting::<S, STILL>(simd, &first.own_sides, second, horizon) & wanted;
            for slot in set_bits(meeting.into()) {
                self.stack.push([a, second.children.ids[slot % WIDTH]]);
            }
            return;
        }

        let rows = meeting::<S, STILL>(simd, &second.own_sides, first, horizon);
        let mut meetings = 0;
        for row in set_bits(rows.into()) {
            let sides = first.child(row % WIDTH);
            let wanted = if first.active >> row & 1 == 0 {
                second.active
            } else {
                u8::MAX
            };
            meetings |= u64::from(meeting::<S, STILL>(simd, &sides, second, horizon) & wanted)
                << (WIDTH * row);
        }
        if a == b {
            // Each pair of children once, and a node with itself, but not a cell.
            meetings &= if a & LEAF == 0 {
                ABOVE_DIAGONAL | DIAGONAL
            } else {
                ABOVE_DIAGONAL
            };
        }
        let found = if a & LEAF == 0 {
            &mut self.stack
        } else {
            &mut self.cells
        };
        found.extend((0..meetings.count_ones()).map(|_| {
            let bit = meetings.trailing_zeros() as usize;
            meetings &= meetings.wrapping_sub(1);
            [
                first.children.ids[bit / WIDTH % WIDTH],
                second.children.ids[bit % WIDTH],
            ]
        }));
    }
}

impl Node {
    #[inline(always)]
    fn child(&self, slot: usize) -> Sides<f32> {
        let mut sides = [[0.0; 6]; 2];
        for (side, slots) in sides
            .as_flattened_mut()
            .iter_mut()
            .zip(self.child_sides.as_flattened())
        {
            *side = slots[slot];
        }
        sides
    }
}

/// A bit for each child of `node` that no axis keeps apart from a box.
#[inline(always)]
fn meeting<S: Simd, const STILL: bool>(
    simd: S,
    sides: &Sides<f32>,
    node: &Node,
    horizon: Horizon,
) -> u8 {
    let mut widest = [f32x8::splat(simd, 0.0); 6];
    for (side, widest) in widest.iter_mut().enumerate() {
        let facing = (side + 3) % 6;
        *widest = f32x8::load_array(simd, node.child_sides[0][facing]) + sides[0][side];
        if !STILL {
            *widest = horizon.lasting(
                *widest,
                f32x8::load_array(simd, node.child_sides[1][facing]) + sides[1][side],
            );
        }
    }
    let [a, b, c, d, e, f] = widest;
    a.max(b)
        .max(c.max(d))
        .max(e.max(f))
        .simd_le(0.0)
        .to_bitmask() as u8
}
