//! Which pairs come too close, and so keep a step from being accepted.
//!
//! ```text
//! 0 ····· core ····· gap/2 ····· 0.9 gap ····· gap
//!         certified  guarded     aimed for     where things rest
//! ```
//!
//! A pair's *limit* is one of these, or its start distance if that is less. The limit is floating
//! point, but whether the pair comes within it is exact. It is never below 0, so no touch is missed.

use super::proposal::Proposal;
use crate::pair::{cull_step, parity};
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::sweep::{Detection, Encounter, Meeting, Site, Suspect, first_time_within};

/// Shares of the gap. While the stages aim, a pair that starts closer may still sink by the last.
pub(super) const AIMED: f64 = 0.9;
const GUARDED: f64 = 0.5;
const SINKING: f64 = 0.05;

/// How much of their gap pairs must keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standard {
    Aimed,
    Guarded,
    Core,
}

/// A pair that comes within its limit.
#[derive(Clone, Copy)]
pub(super) struct Breach {
    pub site: Site,
    pub time: f64,
    pub gap: f64,
    pub limit: f64,
    /// The distance at which it should be stopped.
    pub rest: f64,
    /// The limit protects more than its core.
    pub is_thick: bool,
    /// A neighbouring pair is closer, and stopping that one may be enough.
    pub is_sheltered: bool,
}

pub(super) struct Judge<'a> {
    pub proposal: &'a Proposal,
    /// For each vertex, the least distance at which it starts from anything.
    pub nearest: &'a [f64],
    pub detection: Detection,
    pub standard: Standard,
}

impl Judge<'_> {
    #[inline]
    pub fn verdict(&self, suspect: Suspect) -> Option<Breach> {
        let (gap, core) = (suspect.gap(), suspect.core());
        let vertices = self.proposal.numbers(suspect.site());
        let is_thick = gap > 0.0
            && self.standard != Standard::Core
            && !suspect.has_skins()
            && self.proposal.has_room(vertices);
        let mut breach = Breach {
            site: *suspect.site(),
            time: 0.0,
            gap,
            limit: 0.0,
            rest: if is_thick { gap } else { gap.min(2.0 * core) },
            is_thick,
            is_sheltered: false,
        };
        if is_thick || core > 0.0 {
            suspect.follow(|encounter| self.find_limit(encounter, vertices, &mut breach))?;
        }
        if breach.limit == 0.0 {
            breach.time = suspect.course().first_time(0.0, 1.0)?;
        }
        breach.is_thick &= breach.limit > core;
        counts(self.detection, suspect.moving(), breach.limit).then_some(breach)
    }

    /// `None` if the pair keeps its limit. A limit of 0 is left for the exact query.
    fn find_limit(
        &self,
        encounter: &mut Encounter,
        vertices: [u32; 4],
        breach: &mut Breach,
    ) -> Option<()> {
        let suspect = encounter.suspect;
        let rounding = self.proposal.rounding(vertices, suspect.moving().tracks);
        let (start, mut core) = (encounter.start_distance() - rounding, suspect.core());
        // Triangles that are far smaller than the thickness must stay free to bend and shrink.
        let is_small = start < GUARDED * encounter.gap && suspect.is_within_two_edges();
        let gap = if breach.is_thick && !is_small {
            encounter.gap
        } else {
            0.0
        };
        let guarded = (GUARDED * gap).max(core).min(start);
        let mut limit = match self.standard {
            Standard::Aimed => (AIMED * gap).min(start - SINKING * gap).max(guarded),
            _ => guarded,
        };
        // Each turn lowers the limit or the core, and there are few values for them to take.
        while limit.max(core) > 0.0 {
            let meeting = encounter.meet(limit.max(core))?;
            if meeting.time == 0.0 {
                (limit, core) = (if core > limit { limit } else { 0.0 }, 0.0);
                continue;
            }
            breach.is_sheltered = is_sheltered(&meeting, self.proposal.is_free(vertices[0]));
            if breach.is_sheltered {
                // What slides low over one face cannot be asked to rise for the next.
                let lower = guarded.min(self.start_distance(suspect.site(), vertices) - rounding);
                if lower.max(core) < limit {
                    limit = lower;
                    continue;
                }
            }
            (breach.time, breach.limit) = (meeting.time, limit.max(core));
            break;
        }
        Some(())
    }

    /// About how near the surfaces of a pair start.
    fn start_distance(&self, site: &Site, vertices: [u32; 4]) -> f64 {
        let (first, second) = vertices.split_at(site.pair.kind.first_count());
        let of = |vertices: &[u32]| {
            let free = vertices
                .iter()
                .filter(|&&vertex| self.proposal.is_free(vertex));
            free.map(|&vertex| self.nearest[vertex as usize])
                .reduce(f64::min)
                .unwrap_or(0.0)
        };
        of(first).max(of(second))
    }
}

/// Whether a neighbouring pair is closer, so that this one's normal would push sideways.
///
/// A free vertex over the inside of a face is always held. An obstacle's vertex is not if one of its
/// edges is closer: the corners of a flat floor would be bumps under any cloth that is not level.
#[inline]
pub(super) fn is_sheltered(meeting: &Meeting, is_first_free: bool) -> bool {
    meeting.has_closer_neighbour()
        || ((!is_first_free || meeting.is_on_rim()) && meeting.has_closer_own_edge())
}

/// Whether a pair that comes within a distance matters. By parity it must cross, or end so near.
pub(super) fn counts(detection: Detection, moving: MovingPair, distance: f64) -> bool {
    let ends_within = || {
        let tracks = &moving.tracks.map(|track| track.map(|[_, end]| [end; 2]));
        first_time_within(MovingPair { tracks, ..moving }, distance, 0.0).is_some()
    };
    detection == Detection::Touch
        || (distance > 0.0 && ends_within())
        || parity(best_level(), moving, cull_step(best_level(), moving, 0.0)).0
}
