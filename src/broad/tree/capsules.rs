//! A tree's capsules, which part long, thin nodes whose boxes overlap.

use super::{NODES_PER_JOB, NodeId, Tree};
use crate::broad::Tags;
use crate::broad::capsule::Capsule;
use crate::point::Trajectory;
use crate::threads;

impl Tree {
    /// Gives the nodes of a fitted tree capsules as well. `ids` gives those of a leaf's points.
    pub(crate) fn fit_capsules<I>(&mut self, points: &[Trajectory], ids: impl Fn(usize) -> I + Sync)
    where
        I: Iterator<Item = u32> + Clone,
    {
        let (nodes, children) = (&self.nodes, &self.children);
        let has_hubs = nodes
            .leaves
            .iter()
            .any(|leaf| leaf.tags.hub != Tags::NO_HUB);
        let both = [(&mut self.capsules, false), (&mut self.rims, true)];
        for (capsules, are_rims) in both.into_iter().take(1 + usize::from(has_hubs)) {
            capsules.leaves.resize(nodes.leaves.len(), Capsule::NONE);
            threads::for_each_chunk(&mut capsules.leaves, NODES_PER_JOB, |first, capsules| {
                for (capsule, leaf) in capsules.iter_mut().zip(first..) {
                    let hub = nodes.leaves[leaf].tags.hub;
                    let ids =
                        ids(leaf).filter(|&id| !are_rims || (hub != Tags::NO_HUB && id != hub));
                    *capsule = Capsule::around(ids.map(|id| (&points[id as usize], 0.0)));
                }
            });
            capsules
                .branches
                .resize(nodes.branches.len(), Capsule::NONE);
            capsules.fit(&self.levels, |first, branches, below| {
                for (branch, children) in branches.iter_mut().zip(&children[first..]) {
                    let balls = children.as_slice().iter();
                    *branch = Capsule::around(balls.flat_map(|&child| below.get(child).balls()));
                }
            });
        }
    }

    /// Whether two nodes with one hub come within `reach` in no primitives but those that share it.
    ///
    /// Of any other two primitives, one lacks the hub and so is on its node's rim. Of two triangles
    /// that meet in more than the hub, one is met on its rim too.
    pub(crate) fn rims_part(&self, [first, second]: [NodeId; 2], reach: f64) -> bool {
        let misses = |rim, other| {
            self.rims
                .get(rim)
                .stays_beyond(self.capsules.get(other), reach)
        };
        !self.rims.leaves.is_empty() && misses(first, second) && misses(second, first)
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
