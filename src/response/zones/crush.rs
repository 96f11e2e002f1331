//! Finds cloth that is being crushed, from its edges alone.
//!
//! When a large patch collapses, each part of it meets most others, and merely listing those pairs
//! takes quadratic time. It would end as one rigid zone anyway, so it becomes one at once.

use super::sets::Zones;
use crate::array::Each;
use crate::body::Bodies;
use crate::response::solver::{Proposal, Vector};
use crate::response::tuning::{CRUSHED, LARGE_PATCH};

/// Whether an edge is crushed at any time, when one end moves by `change` relative to the other.
#[inline]
pub(super) fn is_crushed(edge: Vector, change: Vector) -> bool {
    let (length, shrinking) = (edge.norm_squared(), -edge.dot(&change));
    // Most edges fail the first test: they do not even get that short along their own direction.
    shrinking > (1.0 - CRUSHED) * length && {
        let time = (shrinking / change.norm_squared()).min(1.0);
        (edge + change * time).norm_squared() < CRUSHED * CRUSHED * length
    }
}

/// The vertices of each large patch that crushed edges connect.
pub(crate) fn crushed_patches(bodies: &Bodies, proposal: &Proposal) -> Vec<Vec<u32>> {
    let mut patches = Zones::<()>::default();
    for (body, state) in bodies.iter() {
        let (settings, topology) = (state.settings, &state.shape().topology);
        if settings.is_fixed()
            || !settings.collides_with_itself
            || topology.vertex_count < LARGE_PATCH
        {
            continue;
        }
        let first = proposal.dof(body, 0);
        for [a, b] in topology
            .edges()
            .iter()
            .map(|edge| edge.each(|end| first + end))
        {
            let change = proposal.displacement(a) - proposal.displacement(b);
            if is_crushed(proposal.start(a) - proposal.start(b), change) {
                patches.join(&[a, b], proposal);
            }
        }
    }
    let large = patches
        .iter_mut()
        .filter(|patch| patch.members.len() >= LARGE_PATCH);
    large
        .map(|patch| core::mem::take(&mut patch.members))
        .collect()
}
