//! A tree of eight-wide nodes with a box for each end of the step, and how it is kept fitted.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::boxes::{Box8, Vertices};
use super::build::Builder;
use super::children::{Children, Item, LEAF, WIDTH};
use crate::simd::best_level;
use crate::threads;

/// The sides of an unused slot, which is apart from every box and leaves a union unchanged.
const NOWHERE: f32 = 1e20;

/// The lanes of a [`Box8`] that hold its six sides.
const SIDE_LANES: [usize; 6] = [0, 1, 2, 4, 5, 6];

/// The tree is built anew when its nodes have grown by this many doublings, on average.
const MOST_LOOSENING: f64 = 0.2;

/// Low x, y, z and negated high x, y, z, at the start and at the end.
pub(crate) type Sides<T> = [[T; 6]; 2];

#[derive(Clone, Default)]
#[repr(align(32))]
pub(crate) struct Node {
    pub(crate) child_sides: Sides<[f32; WIDTH]>,
    pub(crate) own_sides: Sides<f32>,
    pub(crate) children: Children,
    /// A bit for each child that has a vertex of interest.
    pub(crate) active: u8,
    /// About the base-2 logarithm of its size over that of its first child.
    looseness: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Tree {
    /// Children come before their parents.
    branches: Vec<Node>,
    leaves: Vec<Node>,
    pub(crate) root: Option<u32>,
    looseness_when_built: f64,
    builder: Builder,
}

impl Tree {
    #[inline(always)]
    pub(crate) fn node(&self, id: u32) -> &Node {
        let nodes = if id & LEAF == 0 {
            &self.branches
        } else {
            &self.leaves
        };
        &nodes[(id & !LEAF) as usize]
    }

    pub(crate) fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    /// Fits the tree to the vertices' boxes, and builds it first if it has become loose. Pairs
    /// with no `active` vertex may be passed over; an empty list makes all active.
    pub(crate) fn update(&mut self, cells: &[impl Item], vertices: &Vertices, active: &[bool]) {
        if self.root.is_some()
            && self.refit(cells, vertices, active) <= self.looseness_when_built + MOST_LOOSENING
        {
            return;
        }
        if !cells.is_empty() {
            self.root = Some(self.builder.build(cells, &vertices.boxes));
            let blank = |&children: &Children| Node {
                children,
                ..Node::default()
            };
            threads::map_into(&self.builder.leaves, &mut self.leaves, blank);
            threads::map_into(&self.builder.branches, &mut self.branches, blank);
            self.looseness_when_built = self.refit(cells, vertices, active);
        }
    }

    /// Returns the mean looseness.
    fn refit(&mut self, cells: &[impl Item], vertices: &Vertices, active: &[bool]) -> f64 {
        threads::for_each_chunk(&mut self.leaves, 512, |_, leaves| {
            dispatch!(best_level(), simd => for leaf in leaves {
                leaf.fit_cells(simd, cells, &vertices.boxes, active);
            });
        });
        for index in 0..self.branches.len() {
            let mut branch = Node {
                children: self.branches[index].children,
                ..Node::default()
            };
            branch.fit_nodes(self);
            self.branches[index] = branch;
        }
        let mean = |nodes: &[Node]| {
            nodes
                .iter()
                .map(|node| f64::from(node.looseness))
                .sum::<f64>()
                / nodes.len().max(1) as f64
        };
        mean(&self.leaves) + mean(&self.branches)
    }
}

impl Node {
    #[inline(always)]
    fn fit_cells<S: Simd>(
        &mut self,
        simd: S,
        cells: &[impl Item],
        boxes: &[[Box8; 2]],
        active: &[bool],
    ) {
        self.child_sides = [[[NOWHERE; WIDTH]; 6]; 2];
        self.active = if active.is_empty() { u8::MAX } else { 0 };
        let mut union = [f32x8::splat(simd, NOWHERE); 2];
        for slot in 0..usize::from(self.children.count).min(WIDTH) {
            let [a, b, c] = cells[self.children.ids[slot] as usize]
                .points()
                .map(|vertex| vertex as usize);
            for frame in 0..2 {
                let own = f32x8::load_array(simd, boxes[a][frame])
                    .min(boxes[b][frame])
                    .min(boxes[c][frame]);
                union[frame] = union[frame].min(own);
                for (side, lane) in SIDE_LANES.into_iter().enumerate() {
                    self.child_sides[frame][side][slot] = own[lane];
                }
            }
            if !active.is_empty() {
                self.active |= u8::from(active[a] | active[b] | active[c]) << slot;
            }
        }
        for (sides, union) in self.own_sides.iter_mut().zip(union) {
            for (side, lane) in sides.iter_mut().zip(SIDE_LANES) {
                *side = union[lane];
            }
        }
        self.measure_looseness();
    }

    fn fit_nodes(&mut self, tree: &Tree) {
        self.child_sides = [[[NOWHERE; WIDTH]; 6]; 2];
        self.own_sides = [[NOWHERE; 6]; 2];
        for slot in 0..usize::from(self.children.count).min(WIDTH) {
            let child = tree.node(self.children.ids[slot]);
            self.active |= u8::from(child.active != 0) << slot;
            let sides = self
                .child_sides
                .as_flattened_mut()
                .iter_mut()
                .zip(self.own_sides.as_flattened_mut());
            for ((slots, own), &side) in sides.zip(child.own_sides.as_flattened()) {
                slots[slot] = side;
                *own = if side < *own { side } else { *own };
            }
        }
        self.measure_looseness();
    }

    /// A float's bits are close to a multiple of its logarithm.
    #[inline(always)]
    fn measure_looseness(&mut self) {
        let size = |sides: [f32; 6]| {
            ((sides[0] + sides[3]) + (sides[1] + sides[4]) + (sides[2] + sides[5]))
                .abs()
                .to_bits() as f32
        };
        let first_child = core::array::from_fn(|side| self.child_sides[0][side][0]);
        self.looseness = (size(self.own_sides[0]) - size(first_child)) / (1 << 23) as f32;
    }
}
