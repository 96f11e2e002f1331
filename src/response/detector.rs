//! The exact queries of a response, and the list of what still collides.

use std::time::{Duration, Instant};

use super::Error;
use super::proposal::Proposal;
use crate::mesh::{self, Detection, Impact, Mesh, Pair};

pub(super) struct Detector<'a> {
    mesh: &'a mut Mesh,
    detection: Detection,
    impacts: Vec<Impact>,
    pub sweeps: usize,
    pub time: Duration,
}

impl<'a> Detector<'a> {
    pub fn new(mesh: &'a mut Mesh, detection: Detection) -> Self {
        Self {
            mesh,
            detection,
            impacts: Vec::new(),
            sweeps: 0,
            time: Duration::ZERO,
        }
    }

    /// Every collision as of the last sweep, earliest first.
    pub fn impacts(&self) -> &[Impact] {
        &self.impacts
    }

    pub fn unresolved(&self) -> Error {
        let pairs = sorted_pairs(self.impacts.iter());
        Error::Unresolved { pairs }
    }

    pub fn check_untangled(&mut self, proposal: &Proposal) -> Result<(), Error> {
        let intersections = self.timed(|mesh| mesh.intersections(proposal.start()))?;
        if intersections.is_empty() {
            return Ok(());
        }
        Err(Error::TangledStart { intersections })
    }

    pub fn close_pairs(&mut self, proposal: &Proposal, distance: f64) -> Result<Vec<Pair>, Error> {
        Ok(self.timed(|mesh| mesh.close_pairs(proposal.start(), distance, mesh::Options::new()))?)
    }

    /// The first sweep, which also finds what no response can mend.
    pub fn sweep_all(&mut self, proposal: &mut Proposal) -> Result<(), Error> {
        proposal.commit();
        self.sweep(proposal, mesh::Options::new())?;
        let pairs = sorted_pairs(self.impacts.iter().filter(|impact| impact.time() == 0.0));
        if !pairs.is_empty() {
            return Err(Error::StartInContact { pairs });
        }
        let is_scripted = |impact: &&Impact| {
            let vertices = impact.pair().vertices();
            !vertices.iter().any(|&vertex| proposal.is_free(vertex))
        };
        let pairs = sorted_pairs(self.impacts.iter().filter(is_scripted));
        if !pairs.is_empty() {
            return Err(Error::Unresolved { pairs });
        }
        Ok(())
    }

    /// As complete as a full sweep: a pair that was clear and has not changed is still clear.
    pub fn sweep_changes(&mut self, proposal: &mut Proposal) -> Result<(), Error> {
        let mut suspects = proposal.commit();
        for impact in &self.impacts {
            // One vertex is enough to bring a pair back, and a free one has few neighbours.
            let vertices = impact.pair().vertices();
            let free = vertices.iter().find(|&&vertex| proposal.is_free(vertex));
            suspects[*free.unwrap_or(&vertices[0]) as usize] = true;
        }
        self.sweep(proposal, mesh::Options::new().involving(&suspects))
    }

    fn sweep(&mut self, proposal: &Proposal, options: mesh::Options<'_>) -> Result<(), Error> {
        let options = options.detection(self.detection);
        self.impacts =
            self.timed(|mesh| mesh.impacts(proposal.start(), proposal.end(), options))?;
        self.impacts.sort_by(|a, b| a.time().total_cmp(&b.time()));
        self.sweeps += 1;
        Ok(())
    }

    fn timed<R>(&mut self, query: impl FnOnce(&mut Mesh) -> R) -> R {
        let began = (!cfg!(target_family = "wasm")).then(Instant::now);
        let result = query(self.mesh);
        self.time += began.map_or(Duration::ZERO, |began| began.elapsed());
        result
    }
}

fn sorted_pairs<'a>(impacts: impl Iterator<Item = &'a Impact>) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = impacts.map(|impact| impact.pair()).collect();
    pairs.sort_unstable();
    pairs
}
