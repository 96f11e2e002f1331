//! Pairs that need more than straight lines: a primitive of a rigid body, or a half-space.
//! See `docs/method.md`.
//!
//! ```text
//! chords of ever shorter pieces ─► signs and slopes on one piece ─► Newton's method ─► the time
//!                                         └───────────── in doubt ──────┴─► exact polynomials
//! ```

mod chord;
mod exact;
mod formula;
mod half_space;
mod motion;
mod points;
mod search;
#[cfg(test)]
mod tests;

pub use half_space::HalfSpace;
pub use motion::Motion;
#[cfg(feature = "std")]
pub(crate) use motion::{LINE_ERROR, Placement, ROUNDED_UP};
pub(crate) use points::PairMotion;

use crate::pair::{self, Stage};
use crate::polygon::StartsWithin;
use crate::predicates::Question;
use crate::simd::best_level;

impl PairMotion<'_> {
    /// The first time at which the pair is within `gap`, rounded down, if that is at most `bound`.
    #[inline]
    pub(crate) fn first_time(&self, gap: f64, bound: f64) -> Option<f64> {
        self.first_time_and_stage(gap, bound).0
    }

    pub(crate) fn first_time_and_stage(&self, gap: f64, bound: f64) -> (Option<f64>, Stage) {
        if self.is_straight() {
            let culled = pair::cull_step(best_level(), self.local, gap);
            return pair::first_time(best_level(), self.local, culled, gap, bound);
        }
        let (time, stage) = match search::first_time(self, gap, bound) {
            Ok(time) => (time, Stage::Roots),
            Err(search::Undecided) => (self.exact_first_time(gap, bound), Stage::Exact),
        };
        (time.filter(|&time| time <= bound), stage)
    }

    /// False if a quick test shows that the pair stays beyond `gap` up to `time`.
    #[cfg(feature = "std")]
    pub(crate) fn may_come_within(&self, gap: f64, time: f64) -> bool {
        search::may_come_within(self, gap, time)
    }

    /// Whether its chords show that the pair stays beyond `gap` from one time to another.
    #[cfg(feature = "std")]
    pub(crate) fn stays_beyond(&self, gap: f64, [from, to]: [f64; 2]) -> bool {
        self.has_tame_motions()
            && chord::Chords::new(self, gap)
                .are_clear([&self.points(from), &self.points(to)], to - from)
    }

    /// Whether the pair is within `gap` at t = 0.
    pub(crate) fn starts_within(&self, gap: f64) -> bool {
        if self.is_straight() {
            return StartsWithin {
                moving: self.local,
                gap,
            }
            .decide();
        }
        let points = &self.points(0.0);
        if chord::Chords::new(self, gap).are_clear([points; 2], 0.0) {
            return false;
        }
        let guess = self
            .is_tame(gap)
            .then(|| self.is_within(&self.intervals_at(0.0, gap)));
        guess
            .flatten()
            .unwrap_or_else(|| self.exactly_starts_within(gap))
    }
}
