//! Finds out whether a candidate comes too close, and so keeps a step from being accepted.

use super::distances::{Clearance, Distances};
use super::material::Materials;
use super::solver::Proposal;
use super::tuning::{KEPT_WHEN_TURNING, TOLERATED};
use crate::array::Each;
use crate::body::{Detection, PrimitivePair};
use crate::manifold::{ClosestPoints, Tracker};
use crate::pair::cull_step;
use crate::pair::parity;
use crate::polygon::MovingPair;
use crate::query::first_time_within;
use crate::simd::best_level;
use crate::traverse::Candidate;

/// A pair that comes within the distance that is [acted on](Distances::acted_on).
#[derive(Clone, Copy)]
pub(crate) struct Violation {
    pub pair: PrimitivePair,
    pub time: f64,
    pub distances: Distances,
    /// False if a neighbouring pair is closer at that time.
    pub is_local_minimum: bool,
}

/// How near a vertex starts to the nearest body, and to any other. One that is squeezed has two.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    body: u32,
    distances: [f64; 2],
}

impl Nearest {
    pub const NOTHING: Self = Self {
        body: u32::MAX,
        distances: [f64::INFINITY; 2],
    };

    pub fn note(&mut self, body: u32, distance: f64) {
        let [least, other] = self.distances;
        if body == self.body {
            self.distances[0] = least.min(distance);
        } else if distance < least {
            (self.body, self.distances) = (body, [distance, least]);
        } else {
            self.distances[1] = other.min(distance);
        }
    }

    /// At most the distance from a body.
    fn to(&self, body: u32) -> f64 {
        self.distances[usize::from(body != self.body)]
    }
}

/// What one sweep asks of its candidates.
pub(crate) struct ViolationTest<'a> {
    pub proposal: &'a Proposal,
    pub materials: &'a dyn Materials,
    /// One for each degree of freedom.
    pub nearest: &'a [Nearest],
    pub detection: Detection,
    pub clearance: Clearance,
}

impl ViolationTest<'_> {
    #[inline]
    pub fn run(&self, candidate: &Candidate) -> Option<Violation> {
        let dofs = self.proposal.dofs(candidate.pair);
        let has_room = self.clearance != Clearance::Core && self.proposal.has_room(dofs);
        let distances = Distances::new(candidate, self.materials, has_room);
        let mut violation = Violation {
            pair: *candidate.pair,
            time: 0.0,
            distances,
            is_local_minimum: true,
        };
        if distances.is_thick || distances.certified > 0.0 {
            candidate.follow(|tracker| self.approach(tracker, dofs, &mut violation))?;
        }
        let acted_on = violation.distances.acted_on;
        if acted_on == 0.0 {
            violation.time = candidate.pair_motion().first_time(0.0, 1.0)?;
        }
        violation.distances.is_thick &= acted_on > distances.certified;
        counts(self.detection, candidate.moving, acted_on).then_some(violation)
    }

    /// Fills in the distance that is acted on, and when the pair comes within it. Returns `None` if it
    /// never does. If the pair can be asked to keep no distance, that stays 0, for the test of touching.
    fn approach(
        &self,
        tracker: &mut Tracker,
        dofs: [u32; 4],
        violation: &mut Violation,
    ) -> Option<()> {
        let candidate = tracker.candidate;
        let rounding = self.proposal.rounding(dofs, candidate.moving.trajectories);
        let (start, mut core) = (
            tracker.start_distance() - rounding,
            violation.distances.certified,
        );
        let certified = violation.distances.certified;
        let kept = |distance: f64| match candidate.turning {
            Some(_) => KEPT_WHEN_TURNING * distance,
            None => distance,
        };
        let is_within_two_edges = || candidate.bodies.are_within_two_edges(candidate.pair);
        let mut limit = violation
            .distances
            .limit([start, kept(start)], is_within_two_edges);
        // Each turn lowers the limit or the core, and there are few values for them to take.
        while limit.max(core) > 0.0 {
            // Whether cores meet is certified and reported, so that must be exact.
            let closest = match limit > certified {
                true => tracker.meet_roughly(limit, TOLERATED * limit),
                false => tracker.meet(limit.max(core)),
            }?;
            if closest.time == 0.0 {
                // It starts within the larger of the two, so that one cannot be asked of it.
                (limit, core) = (if core > limit { limit } else { 0.0 }, 0.0);
                continue;
            }
            violation.is_local_minimum = is_local_minimum(&closest, self.proposal.is_free(dofs[0]));
            if !violation.is_local_minimum {
                // A vertex that slides low over one face starts far from the next. It cannot be asked to
                // rise for that one, so its distance from the surface counts in place of the pair's own.
                let lower = limit.min(kept(self.surface_distance(candidate.pair, dofs) - rounding));
                if lower.max(core) < limit {
                    limit = lower;
                    continue;
                }
            }
            (violation.time, violation.distances.acted_on) = (closest.time, limit.max(core));
            break;
        }
        Some(())
    }

    /// About how near the surfaces of a pair start.
    fn surface_distance(&self, pair: &PrimitivePair, dofs: [u32; 4]) -> f64 {
        let (first, second) = dofs.split_at(pair.indices.kind.first_count());
        let of = |dofs: &[u32], other: u32| {
            let free = dofs.iter().filter(|&&dof| self.proposal.is_free(dof));
            free.map(|&dof| self.nearest[dof as usize].to(other))
                .reduce(f64::min)
                .unwrap_or(0.0)
        };
        of(first, pair.bodies[1]).max(of(second, pair.bodies[0]))
    }
}

/// Whether no neighbouring pair is closer. If one is, this pair's normal would push sideways.
///
/// A free vertex over the inside of a face is always held. An obstacle's vertex is not if one of its
/// edges is closer: the corners of a flat floor would be bumps under any cloth that is not level.
#[inline]
pub(super) fn is_local_minimum(closest: &ClosestPoints, is_first_free: bool) -> bool {
    !(closest.has_closer_adjacent()
        || ((!is_first_free || closest.is_on_rim()) && closest.has_closer_own_edge()))
}

/// Whether a pair that comes within a distance matters. Under detection by parity it
/// matters only if it crosses an odd number of times, or ends within that distance.
pub(super) fn counts(detection: Detection, moving: MovingPair, distance: f64) -> bool {
    let ends_within = || {
        let trajectories = &moving
            .trajectories
            .each(|trajectory| trajectory.each(|[_, end]| [end; 2]));
        first_time_within(
            MovingPair {
                trajectories,
                ..moving
            },
            distance,
            0.0,
        )
        .is_some()
    };
    detection == Detection::Touch
        || (distance > 0.0 && ends_within())
        || parity(best_level(), moving, cull_step(best_level(), moving, 0.0)).0
}
