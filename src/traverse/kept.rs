//! Candidates that are found once for a region of motion, and then take the place of the trees.
//!
//! The region is the step that they were found for, widened by a slack. A frame is in the region if
//! there is a time of that step at which every coordinate was within the slack of its value in the
//! frame. A step between two such frames stays in the region. So a pair that comes within
//! `distance` during the new step came within `distance + 2·√3·slack` during the original one, and
//! is among the candidates.

use super::candidate::Candidate;
use super::collector::{Collector, Findings};
use crate::body::{Bodies, Gaps, PrimitivePair};
use crate::broad::Horizon;
use crate::number::{UNIT_ROUNDOFF, power_of_two};
use crate::point::Trajectory;
use crate::threads;

/// Covers the roundings by which one way of adding up a reach can exceed another.
const ROUNDED_UP: f64 = 1.0 + power_of_two(-40);

/// How far around a step the candidates reach.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    pub(crate) distance: f64,
    pub(crate) slack: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Kept {
    pub(crate) coverage: Coverage,
    pub(crate) pairs: Vec<PrimitivePair>,
    /// The original step: the trajectories of the active bodies, one body after another.
    trajectories: Vec<Trajectory>,
    /// The coordinate that moves furthest, as an index into `trajectories` and an axis. It tells
    /// best which time of the original step a frame resembles.
    pacer: (usize, usize),
    /// The bodies' revision when the pairs were found.
    revision: u64,
}

impl Coverage {
    /// Whether a query looks no further than the candidates are meant for.
    pub(crate) fn serves(&self, gaps: Gaps) -> bool {
        gaps.scale <= 1.0
            && gaps.added + gaps.margin <= self.distance
            && self.gaps().margin < power_of_two(1000)
    }

    /// The gaps with which to find the candidates.
    pub(crate) fn gaps(&self) -> Gaps {
        Gaps {
            scale: ROUNDED_UP,
            margin: (self.distance + 4.0 * self.slack) * ROUNDED_UP,
            ..Gaps::NONE
        }
    }
}

impl Kept {
    /// Makes the bodies' present step the region, for these pairs.
    pub(crate) fn remember(
        &mut self,
        coverage: Coverage,
        bodies: &Bodies,
        pairs: &[PrimitivePair],
    ) {
        self.coverage = coverage;
        self.pairs.clear();
        self.pairs.extend_from_slice(pairs);
        self.trajectories.clear();
        for &body in bodies.active() {
            self.trajectories
                .extend_from_slice(&bodies[body].shape().trajectories);
        }
        let travels = self
            .trajectories
            .as_flattened()
            .iter()
            .map(|[start, end]| (end - start).abs());
        let furthest = travels.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        self.pacer = furthest.map_or((0, 0), |(index, _)| (index / 3, index % 3));
        self.revision = bodies.revision;
    }

    /// Whether the bodies are in the region, as far as the horizon.
    pub(crate) fn holds(&self, bodies: &Bodies, horizon: Horizon) -> bool {
        self.revision == bodies.revision
            && (0..=horizon.last_frame()).all(|frame| self.holds_frame(bodies, frame))
    }

    fn holds_frame(&self, bodies: &Bodies, frame: usize) -> bool {
        let mut first = 0;
        let spans = bodies.active().iter().map(move |&body| {
            let trajectories = &bodies[body].shape().trajectories[..];
            first += trajectories.len();
            (first - trajectories.len(), trajectories)
        });
        // Any time is sound. The one that suits the fastest coordinate is the likeliest to suit all.
        let (pacer, axis) = self.pacer;
        let now = spans
            .clone()
            .find_map(|(first, trajectories)| trajectories.get(pacer - first.min(pacer)));
        let time = now.map_or(0.0, |now| {
            let [start, end] = self.trajectories[pacer][axis];
            // `max` turns the NaN of a step with no motion into 0.
            ((now[axis][frame] - start) / (end - start)).max(0.0)
        });
        let is_near = |(now, [start, end]): (&[f64; 2], &[f64; 2])| {
            let (moved, travel) = (now[frame] - start, end - start);
            // Two differences, a product and a difference round. An overflow compares as false.
            let error = 4.0 * UNIT_ROUNDOFF * (moved.abs() + travel.abs());
            let underflow = if travel == 0.0 {
                0.0
            } else {
                f64::MIN_POSITIVE
            };
            (moved - time.min(1.0) * travel).abs() + (error + underflow) <= self.coverage.slack
        };
        spans.into_iter().all(|(first, trajectories)| {
            let holds = |offset: usize, trajectories: &[Trajectory]| {
                let couples = trajectories
                    .as_flattened()
                    .iter()
                    .zip(self.trajectories[first + offset..].as_flattened());
                couples.fold(true, |all, couple| all & is_near(couple))
            };
            threads::reduce_chunks(trajectories, 1 << 13, holds, |a, b| a & b).unwrap_or(true)
        })
    }
}

/// Collects every candidate.
pub(crate) struct Keep;

impl Collector for Keep {
    type Item = PrimitivePair;

    /// Who is a neighbour depends on the gap, and later queries may have any.
    fn spares_neighbours(&self) -> bool {
        false
    }

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<PrimitivePair>) {
        found.list.push(*candidate.pair);
    }
}
