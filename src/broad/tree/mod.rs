//! A tree of eight-wide branches over given leaves, and how it is kept fitted.

pub(super) mod capsules;
mod descent;

use core::ops::Range;

use super::build::{Order, WIDTH};
use super::capsule::Capsule;
use super::cells::Cells;
use super::node::Node;
use crate::array::Each;
use crate::array::sort_few;
use crate::point::Xyz;
use crate::simd::{best_level, dispatch_f64};
use crate::threads;

/// A tree is built anew when its nodes have grown or shrunk by this many doublings, on average.
const MOST_DRIFT: f64 = 0.2;

const NODES_PER_JOB: usize = 256;

/// The index of a leaf, or that of a branch with the top bit set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeId(u32);

impl NodeId {
    const BRANCH: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn leaf(self) -> Option<usize> {
        (self.0 & Self::BRANCH == 0).then_some(self.0 as usize)
    }

    #[inline(always)]
    fn index(self) -> usize {
        (self.0 & !Self::BRANCH) as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Children {
    ids: [NodeId; WIDTH],
    count: u32,
}

impl Children {
    #[inline(always)]
    fn as_slice(&self) -> &[NodeId] {
        &self.ids[..(self.count as usize).min(WIDTH)]
    }
}

/// A value for each node of a tree.
#[derive(Clone)]
struct PerNode<T> {
    leaves: Vec<T>,
    branches: Vec<T>,
}

impl<T> Default for PerNode<T> {
    fn default() -> Self {
        Self {
            leaves: Vec::new(),
            branches: Vec::new(),
        }
    }
}

impl<T: Send + Sync> PerNode<T> {
    #[inline(always)]
    fn get(&self, id: NodeId) -> &T {
        let values = match id.leaf() {
            Some(_) => &self.leaves,
            None => &self.branches,
        };
        &values[id.index()]
    }

    /// Computes the branches' values from the deepest level up. `combine` gets some branches, the
    /// index of the first, and the values below them.
    fn fit(&mut self, levels: &[usize], combine: impl Fn(usize, &mut [T], Below<T>) + Sync) {
        for level in levels.windows(2).rev() {
            let (upper, branches) = self.branches.split_at_mut(level[1]);
            let (leaves, branches) = (&self.leaves[..], &*branches);
            threads::for_each_chunk(&mut upper[level[0]..], NODES_PER_JOB, |first, values| {
                let below = Below {
                    leaves,
                    branches,
                    first_branch: level[1],
                };
                combine(level[0] + first, values, below);
            });
        }
    }
}

/// The values of the leaves and of the deeper branches.
struct Below<'a, T> {
    leaves: &'a [T],
    branches: &'a [T],
    first_branch: usize,
}

impl<T> Below<'_, T> {
    #[inline(always)]
    fn get(&self, id: NodeId) -> &T {
        match id.leaf() {
            Some(leaf) => &self.leaves[leaf],
            None => &self.branches[id.index() - self.first_branch],
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tree {
    nodes: PerNode<Node>,
    /// Empty unless many leaves are long and thin.
    capsules: PerNode<Capsule>,
    /// Those of each branch. Branches are numbered level by level from the root.
    children: Vec<Children>,
    /// For each branch its children's boxes, in the form in which all their pairs are tested at once.
    boxes: Vec<Cells>,
    /// Where each level begins, and where the last ends. Empty when the tree must be built.
    levels: Vec<usize>,
    mean_size_when_built: f64,
    order: Order,
}

impl Tree {
    pub(crate) fn root(&self) -> Option<NodeId> {
        match self.nodes.leaves.len() {
            0 => None,
            1 => Some(NodeId(0)),
            _ => Some(NodeId(NodeId::BRANCH)),
        }
    }

    #[inline(always)]
    pub(crate) fn node(&self, id: NodeId) -> &Node {
        self.nodes.get(id)
    }

    /// Those of a branch.
    #[inline(always)]
    pub(crate) fn children(&self, id: NodeId) -> &[NodeId] {
        self.children[id.index()].as_slice()
    }

    pub(crate) fn leaves(&self) -> &[Node] {
        &self.nodes.leaves
    }

    /// The caller fits the leaves, and then calls [`fit`](Self::fit).
    pub(crate) fn leaves_mut(&mut self) -> &mut [Node] {
        &mut self.nodes.leaves
    }

    /// Makes room for other leaves, over which the tree will be built anew.
    pub(crate) fn reset(&mut self, leaf_count: usize) {
        threads::fill_with_copies(&mut self.nodes.leaves, leaf_count, &Node::BLANK);
        self.levels.clear();
    }

    /// Fits the branches to the leaves. If that leaves them loose, it groups the leaves anew by
    /// their `centre`.
    pub(crate) fn fit(&mut self, centre: impl Fn(&Node) -> Xyz + Sync) {
        self.capsules.leaves.clear();
        let is_built = !self.levels.is_empty();
        if is_built {
            self.fit_branches();
        }
        // A single branch cannot be grouped in another way.
        let is_loose = || {
            self.children.len() > 1
                && Self::has_drifted(&self.nodes.branches, self.mean_size_when_built)
        };
        if !is_built || is_loose() {
            self.build(centre);
            self.fit_branches();
            self.mean_size_when_built = Self::mean_size(&self.nodes.branches);
        }
        self.fit_boxes();
        if cfg!(debug_assertions) {
            self.assert_well_formed();
        }
    }

    /// Panics unless the tree is fitted, and reaches each leaf once from its root. A query that
    /// prunes by a node relies on both. It allocates nothing, since a warm step must not.
    pub(super) fn assert_well_formed(&self) {
        assert_eq!(self.children.len(), self.nodes.branches.len());
        // Branches are numbered in the order in which they are reached.
        let (mut next_branch, mut leaf_count, mut leaf_sum) = (self.children.len().min(1), 0, 0);
        let mix = |sum: u64, leaf: usize| sum.wrapping_add((leaf as u64 + 1).wrapping_pow(3));
        for (branch, children) in self.nodes.branches.iter().zip(&self.children) {
            assert!(
                children.as_slice().len() >= 2,
                "a branch has at least two children"
            );
            for &child in children.as_slice() {
                assert!(
                    branch.holds(self.node(child)),
                    "a branch holds its children"
                );
                if let Some(leaf) = child.leaf() {
                    (leaf_count, leaf_sum) = (leaf_count + 1, mix(leaf_sum, leaf));
                } else {
                    assert_eq!(child.index(), next_branch, "a branch has one parent");
                    next_branch += 1;
                }
            }
        }
        assert_eq!(next_branch, self.children.len(), "a branch has one parent");
        // A tree of one leaf has no branch. Comparing sums finds a repeated leaf without a table.
        let leaves = 0..self.nodes.leaves.len();
        assert!(
            leaves.len() == 1 || (leaf_count, leaf_sum) == (leaves.len(), leaves.fold(0, mix)),
            "a leaf has one parent"
        );
    }

    /// About the mean of the base-2 logarithms of the nodes' sizes, which their bits are close to.
    pub(crate) fn mean_size(nodes: &[Node]) -> f64 {
        let sum = |_, nodes: &[Node]| nodes.iter().map(|node| node.size(0).to_bits() >> 32).sum();
        let sum: Option<u64> = threads::reduce_chunks(nodes, 16 * NODES_PER_JOB, sum, |a, b| a + b);
        sum.map_or(0.0, |sum| {
            sum as f64 / f64::from(1 << 20) / nodes.len() as f64
        })
    }

    /// Whether nodes have changed so much since they had this mean size that it pays to regroup.
    pub(crate) fn has_drifted(nodes: &[Node], mean_size: f64) -> bool {
        (Self::mean_size(nodes) - mean_size).abs() > MOST_DRIFT
    }

    fn build(&mut self, centre: impl Fn(&Node) -> Xyz + Sync) {
        let leaves = &self.nodes.leaves;
        let centre = |leaf: usize| centre(&leaves[leaf]);
        // Until its turn comes, a branch holds its range in place of its children.
        let waiting = |range: Range<usize>| {
            let mut children = Children::default();
            children.ids[..2].copy_from_slice(&[range.start, range.end].each(|i| NodeId(i as u32)));
            children
        };
        self.order.reset(leaves.len());
        self.children.clear();
        // A branch has at least two children, so a later build never needs more room.
        self.children.reserve(leaves.len());
        self.children
            .extend((leaves.len() > 1).then(|| waiting(0..leaves.len())));
        self.levels.clear();
        self.levels.push(0);
        let mut level = 0..self.children.len();
        while !level.is_empty() {
            self.levels.push(level.end);
            for branch in level.clone() {
                let [from, to, ..] = self.children[branch].ids.map(NodeId::index);
                let mut children = Children::default();
                for part in self.order.children(from..to, &centre) {
                    children.ids[children.count as usize] = match part.len() {
                        0 => break,
                        1 => NodeId(self.order.item(part.start) as u32),
                        _ => {
                            self.children.push(waiting(part));
                            NodeId((self.children.len() - 1) as u32 | NodeId::BRANCH)
                        }
                    };
                    children.count += 1;
                }
                self.children[branch] = children;
            }
            level = level.end..self.children.len();
        }
        self.nodes.branches.clear();
        self.nodes.branches.reserve(leaves.len() / 2);
        threads::fill_with_copies(&mut self.nodes.branches, level.end, &Node::BLANK);
        self.boxes.clear();
        self.boxes.reserve(leaves.len() / 2);
        threads::fill_with_copies(&mut self.boxes, level.end, &Cells::BLANK);
    }

    fn fit_branches(&mut self) {
        let children = &self.children;
        self.nodes.fit(&self.levels, |first, branches, below| {
            dispatch_f64!(best_level(), simd => for (branch, children) in branches.iter_mut().zip(&children[first..]) {
                *branch = *below.get(children.ids[0]);
                for &child in &children.as_slice()[1..] {
                    branch.include(simd, below.get(child));
                }
            });
        });
    }

    fn fit_boxes(&mut self) {
        let (nodes, children) = (&self.nodes, &self.children);
        threads::for_each_chunk(&mut self.boxes, NODES_PER_JOB, |first, boxes| {
            dispatch_f64!(best_level(), simd => for (boxes, children) in boxes.iter_mut().zip(&children[first..]) {
                let ids = children.as_slice();
                boxes.fit_boxes(simd, #[inline(always)] |lane| nodes.get(ids[lane.min(ids.len() - 1)]));
            });
        });
    }

    /// Whether all that is below a node is alike, so that only its boxes can rule any of it out.
    #[inline(always)]
    pub(crate) fn is_plain(&self, id: NodeId) -> bool {
        !self.node(id).is_mixed && self.capsules.leaves.is_empty()
    }

    /// Visits the leaves whose `cost` is at most a bound, the cheaper branches first. A node costs no
    /// more than any below it. `visit` may lower the bound.
    pub(crate) fn search(
        &self,
        cost: &dyn Fn(&Node) -> f64,
        bound: &mut f64,
        visit: &mut dyn FnMut(usize, &mut f64),
    ) {
        let mut stack = Vec::from_iter(self.root().map(|id| (cost(self.node(id)), id)));
        while let Some((least, id)) = stack.pop() {
            match id.leaf() {
                _ if least > *bound => {}
                Some(leaf) => visit(leaf, bound),
                None => {
                    let (first, children) = (stack.len(), self.children[id.index()].as_slice());
                    stack.extend(children.iter().map(|&id| (cost(self.node(id)), id)));
                    sort_few(&mut stack[first..], |a, b| a.0 > b.0);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fitted tree over 100 points on a line.
    fn row_of_points() -> Tree {
        let mut tree = Tree::default();
        tree.reset(100);
        for (x, leaf) in (0..).zip(tree.leaves_mut()) {
            leaf.set_corners([[[f64::from(x), 0.0, 0.0]; 2]; 2]);
        }
        tree.fit(|leaf| leaf.centre(0));
        tree.assert_well_formed();
        tree
    }

    #[test]
    #[should_panic = "a branch holds its children"]
    fn a_leaf_that_has_left_its_branch_is_noticed() {
        let mut tree = row_of_points();
        tree.leaves_mut()[7].set_corners([[[7.0, 0.0, 0.0]; 2], [[7.0, 1.0, 0.0]; 2]]);
        tree.assert_well_formed();
    }

    #[test]
    #[should_panic = "a branch holds its children"]
    fn a_flag_that_its_branch_lacks_is_noticed() {
        let mut tree = row_of_points();
        tree.leaves_mut()[7].tags.flags = 1;
        tree.assert_well_formed();
    }

    #[test]
    #[should_panic = "a leaf has one parent"]
    fn a_leaf_that_is_listed_in_place_of_another_is_noticed() {
        let mut tree = row_of_points();
        let ids = &mut tree.children.last_mut().unwrap().ids;
        ids[0] = ids[1];
        tree.assert_well_formed();
    }
}
