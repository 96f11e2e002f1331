//! The queries of a response, and the list of what still comes too close.

use std::time::{Duration, Instant};

use super::breach::{AIMED, Breach, Judge, Standard};
use super::plan::Plan;
use super::proposal::Proposal;
use crate::Error;
use crate::sweep::{Crew, Rules, World};

/// It keeps nothing from one step to the next but its buffers.
#[derive(Clone, Default)]
pub(super) struct Detector {
    /// Those of the last sweep, earliest first.
    pub breaches: Vec<Breach>,
    /// For each vertex, the least distance at which it starts from anything.
    pub nearest: Vec<f64>,
    pub sweeps: usize,
    pub time: Duration,
    crew: Crew<Breach>,
}

impl Detector {
    pub fn reset(&mut self, proposal: &Proposal) {
        self.breaches.clear();
        self.nearest.clear();
        self.nearest.resize(proposal.len() as usize, f64::INFINITY);
    }

    /// Sweeps the world's step, which is the proposal as it was last committed.
    ///
    /// A sweep of `only_changed` pairs is as complete as a full one, as long as the standard does not
    /// rise: a pair that was clear and has not changed is still clear, and the others are looked at.
    pub fn sweep(
        &mut self,
        world: &mut World,
        plan: &Plan,
        proposal: &mut Proposal,
        standard: Standard,
        only_changed: bool,
    ) -> Result<(), Error> {
        for breach in self.breaches.drain(..) {
            // One vertex is enough to bring a pair back, and a free one has few neighbours.
            let vertices = proposal.numbers(&breach.site);
            let free = vertices.iter().find(|&&vertex| proposal.is_free(vertex));
            // A pair with none may be of a fixed body and a scripted one, which alone is swept.
            for &vertex in free.map_or(&vertices[..], core::slice::from_ref) {
                proposal.suspect(vertex);
            }
        }
        proposal.commit(world);
        let thick = if standard == Standard::Core {
            0.0
        } else {
            AIMED
        };
        let rules = Rules {
            only_changed,
            ..plan.rules_within(world.bodies.core_share().max(thick))
        };
        let judge = Judge {
            proposal,
            nearest: &self.nearest,
            detection: plan.detection,
            standard,
        };
        let found = timed(&mut self.time, || {
            world.judged(&rules, &mut self.crew, |suspect| judge.verdict(suspect))
        })?;
        self.breaches.append(found);
        crate::threads::sort_by_key(&mut self.breaches, |breach| {
            (breach.time.to_bits(), breach.site.order())
        });
        self.sweeps += 1;
        Ok(())
    }
}

/// Adds the time that a query takes, except on WebAssembly, which may have no clock.
pub(super) fn timed<R>(total: &mut Duration, query: impl FnOnce() -> R) -> R {
    let began = (!cfg!(target_family = "wasm")).then(Instant::now);
    let result = query();
    *total += began.map_or(Duration::ZERO, |began| began.elapsed());
    result
}
