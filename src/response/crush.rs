//! Finds cloth that is being crushed, from its edges alone.
//!
//! When a large patch collapses, each part of it meets most others, and merely listing those pairs
//! takes quadratic time. It would end as one rigid zone anyway, so it becomes one at once.

use super::proposal::{Proposal, Vector};
use super::rigid::Rigid;
use super::zones::Zones;
use crate::sweep::Bodies;

/// An edge is crushed when it gets shorter than this share of its length.
const CRUSHED: f64 = 0.25;

/// A patch with fewer vertices is left to the other stages.
const LARGE: usize = 64;

/// Whether an edge is crushed at any time, when one end moves by `change` relative to the other.
#[inline]
fn is_crushed(edge: Vector, change: Vector) -> bool {
    let (length, shrinking) = (edge.norm_squared(), -edge.dot(&change));
    // Most edges fail the first test: they do not even get that short along their own direction.
    shrinking > (1.0 - CRUSHED) * length && {
        let time = (shrinking / change.norm_squared()).min(1.0);
        (edge + change * time).norm_squared() < CRUSHED * CRUSHED * length
    }
}

/// The vertices of each large patch that crushed edges connect.
pub(super) fn patches(bodies: &Bodies, proposal: &Proposal) -> Vec<Vec<u32>> {
    let mut patches = Zones::<()>::default();
    for (body, instance) in bodies.iter() {
        let (settings, topology) = (instance.settings, &instance.part().topology);
        if settings.is_fixed || !settings.collides_with_itself || topology.vertex_count < LARGE {
            continue;
        }
        let first = proposal.number(body, 0);
        for [a, b] in topology
            .edges()
            .iter()
            .map(|edge| edge.map(|end| first + end))
        {
            let change = proposal.displacement(a) - proposal.displacement(b);
            if is_crushed(proposal.origin(a) - proposal.origin(b), change) {
                patches.join(&[a, b], proposal);
            }
        }
    }
    let large = patches
        .iter_mut()
        .filter(|patch| patch.members.len() >= LARGE);
    large
        .map(|patch| core::mem::take(&mut patch.members))
        .collect()
}

/// Lets each large zone take in the vertices that it would run over, as a snowplough does. A sweep
/// would find only the next few of them. True if any zone has grown.
pub(super) fn spread(zones: &mut Zones<Rigid>, bodies: &Bodies, proposal: &Proposal) -> bool {
    let large = zones.iter().filter(|zone| zone.members.len() >= LARGE);
    let members = large.flat_map(|zone| &zone.members);
    let mut front = Vec::from_iter(members.map(|&vertex| (vertex, proposal.displacement(vertex))));
    let mut has_grown = false;
    while let Some((vertex, displacement)) = front.pop() {
        let [body, own] = proposal.owner(vertex);
        if !bodies[body].settings.collides_with_itself {
            continue;
        }
        for &next in bodies[body].part().topology.adjacent().get(own) {
            let next = proposal.number(body, next);
            let edge = proposal.origin(next) - proposal.origin(vertex);
            if proposal.is_free(next)
                && zones.index_of(next) != zones.index_of(vertex)
                && is_crushed(edge, proposal.displacement(next) - displacement)
            {
                zones.join(&[vertex, next], proposal);
                front.push((next, displacement));
                has_grown = true;
            }
        }
    }
    has_grown
}
