//! Candidates that are found once for a region of motion, and then take the place of the trees.
//!
//! The region is the step that they were found for, widened by a slack. A frame is in it when, at
//! one time of that step, every coordinate is within the slack of where it was then. A step between
//! two such frames stays in it. So a pair that comes within `distance` there came within
//! `distance + 2·√3·slack` in the original step, and is among the candidates.

use super::bodies::Bodies;
use super::candidates::Survivor;
use super::collect::{Collector, Found};
use super::impact::Site;
use super::rules::Gaps;
use crate::broad::Horizon;
use crate::number::{UNIT_ROUNDOFF, power_of_two};
use crate::point::Track;
use crate::threads;

/// Covers the roundings by which one way of adding up a reach can exceed another.
const ROUNDED_UP: f64 = 1.0 + power_of_two(-40);

/// How far around a step the candidates reach.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) distance: f64,
    pub(super) slack: f64,
}

#[derive(Clone, Default)]
pub(super) struct Kept {
    pub(super) extent: Extent,
    pub(super) sites: Vec<Site>,
    /// The step, through the active bodies in order.
    tracks: Vec<Track>,
    /// The coordinate that moves furthest, by its place in `tracks` and its axis.
    pacer: (usize, usize),
    /// That of the bodies when the sites were found.
    revision: u64,
}

impl Extent {
    /// Whether a query looks no further than the candidates are meant for.
    pub(super) fn serves(&self, gaps: Gaps) -> bool {
        gaps.stretch <= 1.0
            && gaps.added + gaps.margin <= self.distance
            && self.gaps().margin < power_of_two(1000)
    }

    /// The gaps with which to find the candidates.
    pub(super) fn gaps(&self) -> Gaps {
        Gaps {
            added: 0.0,
            stretch: ROUNDED_UP,
            margin: (self.distance + 4.0 * self.slack) * ROUNDED_UP,
        }
    }
}

impl Kept {
    /// Makes the bodies' present step the region, for these sites.
    pub(super) fn remember(&mut self, extent: Extent, bodies: &Bodies, sites: &[Site]) {
        self.extent = extent;
        self.sites.clear();
        self.sites.extend_from_slice(sites);
        self.tracks.clear();
        for &body in bodies.active() {
            self.tracks.extend_from_slice(&bodies[body].part().tracks);
        }
        let travels = self
            .tracks
            .as_flattened()
            .iter()
            .map(|[start, end]| (end - start).abs());
        let furthest = travels.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        self.pacer = furthest.map_or((0, 0), |(index, _)| (index / 3, index % 3));
        self.revision = bodies.revision;
    }

    /// Whether the bodies are in the region, as far as the horizon.
    pub(super) fn holds(&self, bodies: &Bodies, horizon: Horizon) -> bool {
        self.revision == bodies.revision
            && (0..=horizon.last_frame()).all(|frame| self.holds_frame(bodies, frame))
    }

    fn holds_frame(&self, bodies: &Bodies, frame: usize) -> bool {
        let mut first = 0;
        let spans = bodies.active().iter().map(move |&body| {
            let tracks = &bodies[body].part().tracks[..];
            first += tracks.len();
            (first - tracks.len(), tracks)
        });
        // Any time is sound. The one that suits the fastest coordinate is the likeliest to suit all.
        let (pacer, axis) = self.pacer;
        let now = spans
            .clone()
            .find_map(|(first, tracks)| tracks.get(pacer - first.min(pacer)));
        let time = now.map_or(0.0, |now| {
            let [start, end] = self.tracks[pacer][axis];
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
            (moved - time.min(1.0) * travel).abs() + (error + underflow) <= self.extent.slack
        };
        spans.into_iter().all(|(first, tracks)| {
            let holds = |offset: usize, tracks: &[Track]| {
                let couples = tracks
                    .as_flattened()
                    .iter()
                    .zip(self.tracks[first + offset..].as_flattened());
                couples.fold(true, |all, couple| all & is_near(couple))
            };
            threads::reduce_chunks(tracks, 1 << 13, holds, |a, b| a & b).unwrap_or(true)
        })
    }
}

/// Every pair that culling leaves.
pub(super) struct Keep;

impl Collector for Keep {
    type Item = Site;

    const SPARES_NEIGHBOURS: bool = false;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, survivor: &Survivor, found: &mut Found<Site>) {
        found.list.push(*survivor.site);
    }
}
