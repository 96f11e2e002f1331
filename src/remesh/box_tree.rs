//! A tree of boxes that follows local edits.
//!
//! New triangles lie where the ones they replace did, so they join the same leaf. Boxes above it
//! only grow, and a leaf that gets too full is divided.

use super::bounds::Bounds;
use super::surface::FaceId;
use crate::array::Each;

const LEAF_CAPACITY: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct BoxTree {
    /// The root is first.
    nodes: Vec<Node>,
    /// Indexed by face.
    leaf_of: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    parent: Option<usize>,
    children: Option<[usize; 2]>,
    /// Empty unless this is a leaf.
    entries: Vec<Entry>,
}

type Entry = (FaceId, Bounds);

impl BoxTree {
    pub fn new(entries: impl Iterator<Item = Entry>) -> Self {
        let mut tree = Self {
            nodes: Vec::new(),
            leaf_of: Vec::new(),
        };
        tree.build(None, &mut entries.collect::<Vec<_>>());
        tree
    }

    /// Every face whose box meets `bounds`.
    pub fn overlapping(&self, bounds: &Bounds) -> Vec<FaceId> {
        let (mut found, mut pending) = (Vec::new(), vec![0]);
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            if node.bounds.overlaps(bounds) {
                pending.extend(node.children.into_iter().flatten());
                let hits = node.entries.iter().filter(|(_, b)| b.overlaps(bounds));
                found.extend(hits.map(|&(face, _)| face));
            }
        }
        found
    }

    /// Adds a face to the leaf of one that is near it.
    pub fn insert_beside(&mut self, neighbour: FaceId, face: FaceId, bounds: Bounds) {
        let leaf = self.leaf_of[neighbour];
        self.add_to_leaf(leaf, (face, bounds));
        let mut next = Some(leaf);
        while let Some(node) = next.map(|index| &mut self.nodes[index]) {
            let grown = node.bounds.union(bounds);
            next = node.parent.filter(|_| grown != node.bounds);
            node.bounds = grown;
        }
        if self.nodes[leaf].entries.len() > LEAF_CAPACITY {
            let mut entries = core::mem::take(&mut self.nodes[leaf].entries);
            self.divide(leaf, &mut entries);
        }
    }

    pub fn remove(&mut self, face: FaceId) {
        let entries = &mut self.nodes[self.leaf_of[face]].entries;
        entries.retain(|&(other, _)| other != face);
    }

    fn build(&mut self, parent: Option<usize>, entries: &mut [Entry]) -> usize {
        let index = self.nodes.len();
        let boxes = entries.iter().map(|&(_, bounds)| bounds);
        self.nodes.push(Node {
            bounds: boxes.fold(Bounds::EMPTY, Bounds::union),
            parent,
            children: None,
            entries: Vec::new(),
        });
        if entries.len() > LEAF_CAPACITY {
            self.divide(index, entries);
        } else {
            for &entry in &*entries {
                self.add_to_leaf(index, entry);
            }
        }
        index
    }

    /// Gives a node two children, at the median of the axis on which the centres spread most.
    fn divide(&mut self, node: usize, entries: &mut [Entry]) {
        let centres = entries.iter().map(|(_, b)| Bounds::around([b.centre()]));
        let Bounds { low, high } = centres.fold(Bounds::EMPTY, Bounds::union);
        let wider = |a: usize, b: usize| match high[a] - low[a] >= high[b] - low[b] {
            true => a,
            false => b,
        };
        let (axis, half) = (wider(wider(0, 1), 2), entries.len() / 2);
        let key = |(_, bounds): &Entry| bounds.low[axis] + bounds.high[axis];
        entries.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
        let halves: [&mut [Entry]; 2] = entries.split_at_mut(half).into();
        self.nodes[node].children = Some(halves.each(|half| self.build(Some(node), half)));
    }

    fn add_to_leaf(&mut self, leaf: usize, entry: Entry) {
        let (face, _) = entry;
        if face >= self.leaf_of.len() {
            self.leaf_of.resize(face + 1, 0);
        }
        self.leaf_of[face] = leaf;
        self.nodes[leaf].entries.push(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    #[test]
    fn search_equals_brute_force_after_any_edits() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let random_box = |random: &mut Xoshiro256PlusPlus| {
            let centre = [(); 3].map(|()| f64::from(random.random_range(0..30)));
            Bounds::around([centre]).grown(f64::from(random.random_range(0..4)))
        };
        let mut live: Vec<Entry> = (0..100).map(|id| (id, random_box(&mut random))).collect();
        let mut tree = BoxTree::new(live.iter().copied());
        for id in 100..2000 {
            let (neighbour, bounds) = (random.random_range(0..live.len()), random_box(&mut random));
            tree.insert_beside(live[neighbour].0, id, bounds);
            live.push((id, bounds));
            if random.random() {
                tree.remove(live.remove(neighbour).0);
            }
            let probe = random_box(&mut random);
            let hits = live.iter().filter(|(_, bounds)| bounds.overlaps(&probe));
            let mut found = tree.overlapping(&probe);
            found.sort_unstable();
            assert_eq!(found, hits.map(|&(id, _)| id).collect::<Vec<_>>());
        }
    }
}
