//! Collectors: what a sweep asks of each pair that culling leaves, and what it keeps.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::impact::{Impact, Pair};
use super::rules::{Detection, Rules};
use crate::pair::{self, Culled};
use crate::polygon::{MovingPair, StartsWithin};
use crate::predicates::Question;
use crate::simd::best_level;

/// A pair that culling has left.
pub(crate) struct Survivor<'a> {
    pub(super) pair: Pair,
    pub(super) moving: MovingPair<'a>,
    pub(super) culled: Culled,
    pub(super) rules: &'a Rules<'a>,
}

impl Survivor<'_> {
    fn impact_until(&self, bound: f64) -> Option<Impact> {
        let Self {
            pair,
            moving,
            culled,
            rules,
        } = *self;
        let time = pair::first_time(best_level(), moving, culled, rules.gap, bound).0?;
        let counts =
            rules.detection == Detection::Touch || pair::parity(best_level(), moving, culled).0;
        counts.then_some(Impact { pair, time })
    }
}

/// All threads share one collector, and each has a list of its own.
pub(crate) trait Collector: Sync {
    /// The latest time that still matters, or `None` when the answer is known.
    fn bound(&self) -> Option<f64> {
        Some(1.0)
    }

    fn collect(&self, survivor: Survivor, found: &mut Vec<Impact>);
}

/// Every impact.
pub(crate) struct All;

impl Collector for All {
    fn collect(&self, survivor: Survivor, found: &mut Vec<Impact>) {
        found.extend(survivor.impact_until(1.0));
    }
}

/// Each thread's earliest impact. It holds the bits of the best time, which order as times do.
pub(crate) struct First(AtomicU64);

impl Default for First {
    fn default() -> Self {
        Self(AtomicU64::new(1.0_f64.to_bits()))
    }
}

impl Collector for First {
    fn bound(&self) -> Option<f64> {
        Some(f64::from_bits(self.0.load(Relaxed)))
    }

    fn collect(&self, survivor: Survivor, found: &mut Vec<Impact>) {
        if let Some(impact) = self.bound().and_then(|bound| survivor.impact_until(bound)) {
            self.0.fetch_min(impact.time.to_bits(), Relaxed);
            let best = found.pop().map_or(impact, |best| best.earlier(impact));
            found.push(best);
        }
    }
}

/// At least one impact, if there is any.
#[derive(Default)]
pub(crate) struct Any(AtomicBool);

impl Collector for Any {
    fn bound(&self) -> Option<f64> {
        (!self.0.load(Relaxed)).then_some(1.0)
    }

    fn collect(&self, survivor: Survivor, found: &mut Vec<Impact>) {
        if let Some(impact) = survivor.impact_until(1.0) {
            self.0.store(true, Relaxed);
            found.push(impact);
        }
    }
}

/// The pairs that start within the gap.
pub(crate) struct Close;

impl Collector for Close {
    fn collect(
        &self,
        Survivor {
            pair,
            moving,
            rules,
            ..
        }: Survivor,
        found: &mut Vec<Impact>,
    ) {
        let gap = rules.gap;
        if (StartsWithin { moving, gap }).decide() {
            found.push(Impact { pair, time: 0.0 });
        }
    }
}
