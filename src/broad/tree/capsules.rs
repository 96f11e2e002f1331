//! A tree's capsules, which part long, thin nodes whose boxes overlap.

use super::{NODES_PER_JOB, NodeId, PerNode, Tree};
use crate::broad::capsule::Capsule;
use crate::point::Trajectory;
use crate::threads;

/// For each node of a tree that has a hub, a capsule round its other points. It may be empty.
#[derive(Clone, Default)]
pub(crate) struct Rims(PerNode<Capsule>);

impl Rims {
    pub(crate) fn clear(&mut self) {
        self.0.leaves.clear();
    }
}

impl Tree {
    /// Gives the nodes of a fitted tree capsules as well. `points` gives those of a leaf.
    pub(crate) fn fit_capsules<'a, I>(&mut self, points: impl Fn(usize) -> I + Sync)
    where
        I: Iterator<Item = &'a Trajectory> + Clone,
    {
        let mut capsules = core::mem::take(&mut self.capsules);
        self.fit_around(&mut capsules, points);
        self.capsules = capsules;
    }

    /// Fits the rims of a tree, if it has capsules. `points` gives those of a leaf but its hub.
    pub(crate) fn fit_rims<'a, I>(&self, rims: &mut Rims, points: impl Fn(usize) -> I + Sync)
    where
        I: Iterator<Item = &'a Trajectory> + Clone,
    {
        if !self.capsules.leaves.is_empty() {
            self.fit_around(&mut rims.0, points);
        }
    }

    fn fit_around<'a, I>(&self, capsules: &mut PerNode<Capsule>, points: impl Fn(usize) -> I + Sync)
    where
        I: Iterator<Item = &'a Trajectory> + Clone,
    {
        capsules
            .leaves
            .resize(self.nodes.leaves.len(), Capsule::NONE);
        threads::for_each_chunk(&mut capsules.leaves, NODES_PER_JOB, |first, capsules| {
            for (capsule, leaf) in capsules.iter_mut().zip(first..) {
                *capsule = Capsule::around(points(leaf).map(|trajectory| (trajectory, 0.0)));
            }
        });
        capsules
            .branches
            .resize(self.nodes.branches.len(), Capsule::NONE);
        capsules.fit(&self.levels, |first, branches, below| {
            for (branch, children) in branches.iter_mut().zip(&self.children[first..]) {
                let balls = children.as_slice().iter();
                *branch = Capsule::around(balls.flat_map(|&child| below.get(child).balls()));
            }
        });
    }

    /// Whether two nodes with one hub come within `reach` in no primitives but those that share it.
    ///
    /// Of any other two primitives, one lacks the hub and so is on its node's rim. Of two triangles
    /// that meet in more than the hub, one is met on its rim too.
    pub(crate) fn rims_part(
        &self,
        Rims(rims): &Rims,
        [first, second]: [NodeId; 2],
        reach: f64,
    ) -> bool {
        let misses = |rim, other| rims.get(rim).stays_beyond(self.capsules.get(other), reach);
        !rims.leaves.is_empty() && misses(first, second) && misses(second, first)
    }

    /// A node's capsule, if that says more than its box.
    #[inline(always)]
    fn thin_capsule(&self, id: NodeId) -> Option<&Capsule> {
        let capsule = (!self.capsules.leaves.is_empty()).then(|| self.capsules.get(id));
        capsule.filter(|capsule| capsule.is_thin)
    }

    /// Whether capsules show that two nodes stay more than `reach` apart.
    #[inline(always)]
    pub(crate) fn capsules_part(
        [(a, first), (b, second)]: [(&Self, NodeId); 2],
        reach: f64,
    ) -> bool {
        match (a.thin_capsule(first), b.thin_capsule(second)) {
            (None, None) => false,
            (Some(first), Some(second)) => first.stays_beyond(second, reach),
            (Some(first), None) => first.stays_beyond(&Capsule::ball(b.node(second)), reach),
            (None, Some(second)) => second.stays_beyond(&Capsule::ball(a.node(first)), reach),
        }
    }
}
