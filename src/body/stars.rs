//! What is known of all the [stars](super::star) of a body.

use super::shape::Shape;
use crate::array::Each;
use crate::broad::{Rims, Tags};
use crate::threads;

#[derive(Clone, Default)]
pub(crate) struct Stars {
    /// The time up to which each vertex's star is clear.
    pub(super) of_vertices: Vec<f32>,
    /// The least among each leaf's vertices.
    pub(crate) of_leaves: Vec<f32>,
    /// Where a hub's star is not clear, these keep all pairs of its fan from being tested.
    pub(crate) rims: Rims,
}

impl Stars {
    #[inline(always)]
    pub(crate) fn is_clear(&self, vertex: u32, time: f64) -> bool {
        f64::from(self.of_vertices[vertex as usize]) >= time
    }

    /// Brings the rest up to date with the vertices' times. The shape's tree must be fitted.
    pub(super) fn sum_up(&mut self, shape: &Shape) {
        let clusters = &shape.topology.clusters;
        threads::fill(&mut self.of_leaves, clusters.len(), |leaf| {
            let [a, b, c] = clusters[leaf].corners.each_ref().each(|vertices| {
                let times = vertices
                    .iter()
                    .map(|&vertex| self.of_vertices[vertex as usize]);
                times.fold(1.0, |least, time| if time < least { time } else { least })
            });
            f32::min(a, b).min(c)
        });
        self.rims.clear();
        let mut hubs = clusters.iter().map(|cluster| cluster.hub);
        if hubs.any(|hub| hub != Tags::NO_HUB && !self.is_clear(hub, 1.0)) {
            shape.tree.fit_rims(&mut self.rims, |leaf| {
                let (cluster, hub) = (&clusters[leaf], clusters[leaf].hub);
                let rim = cluster
                    .vertices()
                    .iter()
                    .filter(move |&&vertex| hub != Tags::NO_HUB && vertex != hub);
                rim.map(|&vertex| &shape.trajectories[vertex as usize])
            });
        }
    }
}
