//! The exact queries of a response, and the list of what still collides.

use std::time::{Duration, Instant};

use super::error::Failure;
use super::proposal::{Materials, Proposal};
use crate::sweep::{Detection, Event, Gaps, Hit, Impact, Pair, Rules, Site, World};

/// The lists that a detector reuses from step to step.
#[derive(Clone, Default)]
pub(super) struct Lists {
    /// The results of the last query, and the same with the proposal's numbers for the vertices.
    hits: Vec<Hit>,
    impacts: Vec<Impact>,
    /// The vertices whose pairs the next sweep looks at.
    suspects: Vec<bool>,
}

pub(super) struct Detector<'a> {
    pub world: &'a mut World,
    pub materials: Materials<'a>,
    /// Those of the sweeps, which look for touches alone.
    pub rules: Rules<'a>,
    pub detection: Detection,
    pub lists: &'a mut Lists,
    pub sweeps: usize,
    pub time: Duration,
}

impl Detector<'_> {
    /// Every collision as of the last sweep, earliest first.
    pub fn impacts(&self) -> &[Impact] {
        &self.lists.impacts
    }

    pub fn unresolved(&self) -> Failure {
        Failure::Unresolved(self.sites(|_| true))
    }

    pub fn check_untangled(&mut self) -> Result<(), Failure> {
        let began = now();
        let crossings = self.world.crossings(&self.rules, false)?.to_vec();
        self.time += since(began);
        if crossings.is_empty() {
            return Ok(());
        }
        Err(Failure::TangledStart(crossings))
    }

    /// Calls `visit` with each pair that starts within reach, and its gap, if that is not 0.
    pub fn for_close_pairs(
        &mut self,
        proposal: &mut Proposal,
        gaps: Gaps,
        mut visit: impl FnMut(&Proposal, Pair, f64),
    ) -> Result<(), Failure> {
        if gaps.added == 0.0 && !self.world.bodies.has_radii() {
            return Ok(());
        }
        self.find(Event::Closeness, Rules { gaps, ..self.rules })?;
        for Hit { site, .. } in &self.lists.hits {
            let gap = gaps.gap(self.world.bodies.radii(site));
            if gap > 0.0 {
                let pair = proposal.enter(site, self.world, self.materials);
                visit(proposal, pair, gap);
            }
        }
        Ok(())
    }

    /// The first sweep, which also finds what no response can mend.
    pub fn sweep_all(&mut self, proposal: &mut Proposal) -> Result<(), Failure> {
        proposal.commit(&mut self.lists.suspects);
        self.sweep(proposal, false)?;
        let sites = self.sites(|impact| impact.time() == 0.0);
        if !sites.is_empty() {
            return Err(Failure::StartInContact(sites));
        }
        let sites = self.sites(|impact| {
            !impact
                .pair()
                .vertices()
                .iter()
                .any(|&vertex| proposal.is_free(vertex))
        });
        if !sites.is_empty() {
            return Err(Failure::Unresolved(sites));
        }
        Ok(())
    }

    /// As complete as a full sweep: a pair that was clear and has not changed is still clear.
    pub fn sweep_changes(&mut self, proposal: &mut Proposal) -> Result<(), Failure> {
        proposal.commit(&mut self.lists.suspects);
        for impact in &self.lists.impacts {
            // One vertex is enough to bring a pair back, and a free one has few neighbours.
            let vertices = impact.pair().vertices();
            let free = vertices.iter().find(|&&vertex| proposal.is_free(vertex));
            // A pair with none may be of a fixed body and a scripted one, which alone is swept.
            for &vertex in free.map_or(&vertices[..], core::slice::from_ref) {
                self.lists.suspects[vertex as usize] = true;
            }
        }
        self.sweep(proposal, true)
    }

    /// Gives the world back the targets that it came with.
    pub fn revert(&mut self, proposal: &mut Proposal) {
        proposal.revert(&mut self.lists.suspects);
        proposal.store(self.world, &self.lists.suspects);
    }

    fn sweep(&mut self, proposal: &mut Proposal, only_changed: bool) -> Result<(), Failure> {
        proposal.store(self.world, &self.lists.suspects);
        self.find(
            Event::Impact(self.detection),
            Rules {
                only_changed,
                ..self.rules
            },
        )?;
        let Lists { hits, impacts, .. } = self.lists;
        hits.sort_unstable_by_key(Hit::order);
        impacts.clear();
        impacts.extend(hits.iter().map(|hit| Impact {
            pair: proposal.enter(&hit.site, self.world, self.materials),
            time: hit.time,
        }));
        self.sweeps += 1;
        Ok(())
    }

    fn find(&mut self, event: Event, rules: Rules) -> Result<(), Failure> {
        let began = now();
        self.lists.hits.clear();
        self.lists
            .hits
            .extend_from_slice(self.world.all(event, &rules)?);
        self.time += since(began);
        Ok(())
    }

    /// The sites of some of the last sweep's impacts, in order.
    fn sites(&self, is_wanted: impl Fn(&Impact) -> bool) -> Vec<Site> {
        let hits = self.lists.hits.iter().zip(&self.lists.impacts);
        let mut sites: Vec<Site> = hits
            .filter(|(_, impact)| is_wanted(impact))
            .map(|(hit, _)| hit.site)
            .collect();
        sites.sort_unstable_by_key(Site::order);
        sites
    }
}

/// WebAssembly may have no clock.
fn now() -> Option<Instant> {
    (!cfg!(target_family = "wasm")).then(Instant::now)
}

fn since(began: Option<Instant>) -> Duration {
    began.map_or(Duration::ZERO, |began| began.elapsed())
}
