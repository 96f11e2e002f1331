//! The collectors of queries: what a sweep asks of each candidate, and what it keeps.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use super::clearance::clearance;
use crate::body::Detection;
use crate::broad::Horizon;
use crate::pair::{self, Culled};
use crate::simd::best_level;
use crate::traverse::pair_loses;
use crate::traverse::{Candidate, Collector, Findings, Hit};

/// What makes a pair a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    /// It collides during the step.
    Impact(Detection),
    /// It comes nearer than its reach. A pair that starts within its reach must not come nearer
    /// than it starts.
    Approach,
    /// It is within reach at the start. Its time is 0.
    Closeness,
}

impl Event {
    pub(crate) fn horizon(self) -> Horizon {
        match self {
            Self::Impact(_) | Self::Approach => Horizon::new(1.0),
            Self::Closeness => Horizon::START,
        }
    }

    /// The hit, if it comes no later than `bound`.
    #[inline]
    fn hit(self, candidate: &Candidate, bound: f64) -> Option<Hit> {
        let &Candidate {
            pair,
            moving,
            turning,
            culled,
            reach,
            ..
        } = candidate;
        let time = match self {
            Self::Closeness if culled == Culled::Within => Some(0.0),
            Self::Closeness => candidate.pair_motion().starts_within(reach).then_some(0.0),
            Self::Approach => {
                let pair_motion = candidate.pair_motion();
                pair_motion.first_time(clearance(&pair_motion, reach.next_down().max(0.0)), bound)
            }
            Self::Impact(_) if turning.is_some() => {
                candidate.pair_motion().first_time(reach, bound)
            }
            Self::Impact(detection) => {
                let counts = |_: &f64| {
                    detection == Detection::Touch || pair::parity(best_level(), moving, culled).0
                };
                pair::first_time(best_level(), moving, culled, reach, bound)
                    .0
                    .filter(counts)
            }
        };
        time.map(|time| Hit { pair: *pair, time })
    }
}

/// Every hit.
pub(crate) struct All(pub(crate) Event);

impl Collector for All {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.0.horizon()
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<Hit>) {
        found.list.extend(self.0.hit(candidate, 1.0));
    }
}

/// The earliest hit, and among those at one time the first in order.
pub(crate) struct First {
    event: Event,
    best: Mutex<Option<Hit>>,
    /// Lets a thread see without the lock that nothing has changed.
    improvements: AtomicUsize,
}

impl First {
    pub(crate) fn new(event: Event) -> Self {
        Self {
            event,
            best: Mutex::new(None),
            improvements: AtomicUsize::new(0),
        }
    }

    pub(crate) fn best(&self) -> std::sync::MutexGuard<'_, Option<Hit>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Collector for First {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.event.horizon()
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<Hit>) {
        let Candidate {
            pair,
            moving,
            reach,
            ..
        } = candidate;
        let hit = match &found.best {
            None => self.event.hit(candidate, 1.0),
            Some(best)
                if candidate.turning.is_none() && pair_loses(best, pair, *moving, *reach) =>
            {
                None
            }
            Some(best) if pair.order() < best.pair.order() => self.event.hit(candidate, best.time),
            Some(best) => self.event.hit(candidate, best.time.next_down()),
        };
        // Culling could not clear this pair up to the best time. So if it is not earlier, it very
        // likely collides at about that time.
        let is_tie = |best: Hit| hit.is_none_or(|hit| hit.time == best.time);
        found.ties += usize::from(found.best.is_some_and(is_tie));
        if let Some(hit) = hit {
            let mut best = self.best();
            if best.is_none_or(|best| hit.order() < best.order()) {
                *best = Some(hit);
                self.improvements.fetch_add(1, Relaxed);
            }
            found.best = *best;
        }
    }

    fn catch_up(&self, found: &mut Findings<Hit>) -> bool {
        let improvements = self.improvements.load(Relaxed);
        if improvements != found.improvements {
            (found.best, found.improvements) = (*self.best(), improvements);
        }
        true
    }
}

/// Whether there is a hit.
pub(crate) struct Any(pub(crate) Event, pub(crate) AtomicBool);

impl Collector for Any {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.0.horizon()
    }

    fn collect(&self, candidate: &Candidate, _: &mut Findings<Hit>) {
        if !self.1.load(Relaxed) && self.0.hit(candidate, 1.0).is_some() {
            self.1.store(true, Relaxed);
        }
    }

    fn catch_up(&self, _: &mut Findings<Hit>) -> bool {
        !self.1.load(Relaxed)
    }
}

/// Keeps what a function makes of each candidate of the whole step.
pub(crate) struct FilterMap<F>(pub(crate) F);

impl<T, F: Fn(&Candidate) -> Option<T> + Sync> Collector for FilterMap<F> {
    type Item = T;

    fn horizon(&self) -> Horizon {
        Horizon::new(1.0)
    }

    fn collect(&self, candidate: &Candidate, found: &mut Findings<T>) {
        found.list.extend((self.0)(candidate));
    }
}
