//! Warm starting: what one step's contacts tell the next.

use super::solver::{Constraint, Proposal, Purpose, Vector};
use super::tuning::{STEADY, WARM_START};
use crate::body::PrimitivePair;

/// The pushes that held resting contacts in the last step. The next starts from them, so that a pile
/// settles over the steps, and friction holds.
///
/// It is only a first guess: a step is certified whatever the memory holds. Save it with your
/// positions if you need a replay to be the same bit for bit.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Each pair with its normal and its tangent impulse, in the order of the pairs.
    impulses: Vec<(PrimitivePair, f64, Vector)>,
    /// The bodies whose impulses no longer count, by their indices. They are skipped and not taken out,
    /// since each removal would then read the whole list.
    is_forgotten: Vec<bool>,
}

impl PartialEq for Memory {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Memory {
    /// No contacts.
    pub const fn new() -> Self {
        Self {
            impulses: Vec::new(),
            is_forgotten: Vec::new(),
        }
    }

    /// How many contacts it holds.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Forgets them.
    pub fn clear(&mut self) {
        self.is_forgotten.clear();
        self.impulses.clear();
    }

    /// Follows a mesh whose vertices are numbered anew, as after remeshing. `new_index` gives `None` for
    /// one that is gone. A pile whose memory is cleared instead is stirred a little.
    pub fn renumber(&mut self, new_index: impl Fn(u32) -> Option<u32>) {
        self.impulses.retain_mut(|(pair, ..)| {
            let mut vertices = pair.indices.vertices.iter_mut();
            vertices.all(|vertex| new_index(*vertex).map(|new| *vertex = new).is_some())
        });
        self.impulses.sort_by_key(|(pair, ..)| key(pair));
    }

    pub(crate) fn forget_body(&mut self, body: u32) {
        if !self.impulses.is_empty() {
            let count = self.is_forgotten.len().max(body as usize + 1);
            self.is_forgotten.resize(count, false);
            self.is_forgotten[body as usize] = true;
        }
    }

    fn iter(&self) -> impl Iterator<Item = &(PrimitivePair, f64, Vector)> {
        let is_forgotten = |&body: &u32| self.is_forgotten.get(body as usize) == Some(&true);
        self.impulses
            .iter()
            .filter(move |(pair, ..)| !pair.bodies.iter().any(is_forgotten))
    }

    /// Starts the constraints from their remembered impulses. They must be in the order of their
    /// pairs.
    pub(super) fn recall(&self, constraints: &mut [Constraint], proposal: &mut Proposal) {
        let mut impulses = self.iter().peekable();
        for constraint in constraints
            .iter_mut()
            .filter(|c| c.purpose == Purpose::Repulsion)
        {
            let (pair, normal) = (constraint.row.pair, constraint.row.normal);
            while impulses
                .next_if(|(other, ..)| key(other) < key(&pair))
                .is_some()
            {}
            if let Some((_, normal_impulse, tangent_impulse)) =
                impulses.next_if(|(other, ..)| key(other) == key(&pair))
            {
                // The normal may have turned since.
                let tangent_impulse = tangent_impulse - normal * tangent_impulse.dot(&normal);
                constraint.set(
                    WARM_START * normal_impulse,
                    WARM_START * tangent_impulse,
                    proposal,
                );
            }
        }
    }

    /// Keeps the impulses of the resting contacts that were met. One that was not met was fighting
    /// another, and would only grow.
    pub(super) fn remember(&mut self, constraints: &[Constraint], proposal: &Proposal) {
        let is_steady = |constraint: &&Constraint| {
            constraint.purpose == Purpose::Repulsion
                && constraint.is_pushing()
                && constraint.row.shortfall(proposal).abs() <= STEADY * constraint.row.scale
        };
        self.clear();
        let steady = constraints.iter().filter(is_steady);
        self.impulses
            .extend(steady.map(|c| (c.row.pair, c.normal_impulse, c.tangent_impulse)));
    }
}

/// Orders as the pairs do, but leaves out the index of a triangle, which remeshing changes.
fn key(pair: &PrimitivePair) -> (u64, u64, u64, bool) {
    let (bodies, first, last, _) = pair.order();
    (bodies, first, last, pair.bodies[0] > pair.bodies[1])
}
