//! What one step's contacts tell the next.

use super::constraint::{Constraint, Role};
use super::proposal::{Proposal, Vector};
use crate::sweep::Site;

/// A solve starts from this share of the last pushes. Any that only cancel each other fade away.
const CARRIED: f64 = 0.95;

/// The pushes that held resting contacts in the last step. The next starts from them, so that a pile
/// settles over the steps, and friction holds.
///
/// It is only a first guess: a step is certified whatever the memory holds. Save it with your
/// positions if you need a replay to be the same bit for bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    /// In the order of their sites.
    pushes: Vec<(Site, f64, Vector)>,
}

impl Memory {
    /// No contacts.
    pub const fn new() -> Self {
        Self { pushes: Vec::new() }
    }

    /// How many contacts it holds.
    pub fn len(&self) -> usize {
        self.pushes.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.pushes.is_empty()
    }

    /// Forgets them.
    pub fn clear(&mut self) {
        self.pushes.clear();
    }

    /// Follows a mesh whose vertices are numbered anew, as after remeshing. `new_index` gives `None` for
    /// one that is gone. A pile whose memory is cleared instead is stirred a little.
    pub fn renumber(&mut self, new_index: impl Fn(u32) -> Option<u32>) {
        self.pushes.retain_mut(|(site, ..)| {
            let mut vertices = site.pair.vertices.iter_mut();
            vertices.all(|vertex| new_index(*vertex).map(|new| *vertex = new).is_some())
        });
        self.pushes.sort_by_key(|(site, ..)| key(site));
    }

    pub(crate) fn forget_body(&mut self, body: u32) {
        self.pushes
            .retain(|(site, ..)| !site.bodies.contains(&body));
    }

    /// Applies the pushes to constraints that are in the order of their sites.
    pub(super) fn recall(&self, constraints: &mut [Constraint], proposal: &mut Proposal) {
        let mut pushes = self.pushes.iter().peekable();
        for constraint in constraints.iter_mut().filter(|c| c.role == Role::Repulsion) {
            let (site, normal) = (constraint.demand.site, constraint.demand.normal);
            while pushes
                .next_if(|(other, ..)| key(other) < key(&site))
                .is_some()
            {}
            if let Some((_, push, drag)) = pushes.next_if(|(other, ..)| key(other) == key(&site)) {
                let drag = drag - normal * drag.dot(&normal);
                constraint.set(CARRIED * push, CARRIED * drag, proposal);
            }
        }
    }

    /// A push that did not meet its demand was fighting another, and would only grow.
    pub(super) fn remember(&mut self, constraints: &[Constraint], proposal: &Proposal) {
        let is_steady = |constraint: &&Constraint| {
            constraint.role == Role::Repulsion
                && constraint.is_pushing()
                && constraint.demand.shortfall(proposal).abs() <= constraint.demand.scale / 8.0
        };
        self.pushes.clear();
        let steady = constraints.iter().filter(is_steady);
        self.pushes
            .extend(steady.map(|c| (c.demand.site, c.push, c.drag)));
    }
}

/// Orders as the sites do, but leaves out the index of a triangle, which remeshing changes.
fn key(site: &Site) -> (u64, u128, bool) {
    let (bodies, vertices, _) = site.order();
    (bodies, vertices, site.bodies[0] > site.bodies[1])
}
