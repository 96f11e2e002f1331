//! Collectors: what a sweep asks of each pair that culling leaves, and what it keeps.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::candidates::Survivor;
use super::clearance::clearance;
use super::impact::Hit;
use super::rules::Detection;
use super::ties;
use crate::broad::Horizon;
use crate::pair::{self, Culled};
use crate::simd::best_level;

/// What makes a pair a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    /// It collides during the step.
    Impact(Detection),
    /// It comes nearer than its reach or, if it starts nearer, than it starts.
    Approach,
    /// It is within reach at the start. Its time is 0.
    Closeness,
}

impl Event {
    pub(super) fn horizon(self) -> Horizon {
        match self {
            Self::Impact(_) | Self::Approach => Horizon::new(1.0),
            Self::Closeness => Horizon::START,
        }
    }

    /// The hit, if it comes no later than `bound`.
    #[inline]
    fn hit(self, survivor: &Survivor, bound: f64) -> Option<Hit> {
        let &Survivor {
            site,
            moving,
            curved,
            culled,
            reach,
        } = survivor;
        let time = match self {
            Self::Closeness if culled == Culled::Within => Some(0.0),
            Self::Closeness => survivor.course().starts_within(reach).then_some(0.0),
            Self::Approach => {
                let course = survivor.course();
                course.first_time(clearance(&course, reach.next_down().max(0.0)), bound)
            }
            Self::Impact(_) if curved.is_some() => survivor.course().first_time(reach, bound),
            Self::Impact(detection) => {
                let counts = |_: &f64| {
                    detection == Detection::Touch || pair::parity(best_level(), moving, culled).0
                };
                pair::first_time(best_level(), moving, culled, reach, bound)
                    .0
                    .filter(counts)
            }
        };
        time.map(|time| Hit { site: *site, time })
    }
}

/// What one thread has found.
#[derive(Clone)]
pub(super) struct Found<T> {
    pub(super) list: Vec<T>,
    /// Only hits that come before this one still matter.
    pub(super) best: Option<Hit>,
    /// How many of the other threads' improvements `best` takes into account.
    pub(super) improvements: usize,
    /// How many pairs of this round may have had the best time too.
    pub(super) ties: usize,
}

/// All threads share one collector, and each has a [`Found`] of its own.
pub(super) trait Collector: Sync {
    type Item;

    /// False for a collector that wants neighbours at their full reach too.
    const SPARES_NEIGHBOURS: bool = true;

    fn horizon(&self) -> Horizon;

    fn collect(&self, survivor: &Survivor, found: &mut Found<Self::Item>);

    /// Learns from the other threads. False when the answer is known.
    fn catch_up(&self, _: &mut Found<Self::Item>) -> bool {
        true
    }
}

/// Every hit.
pub(super) struct All(pub(super) Event);

impl Collector for All {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.0.horizon()
    }

    fn collect(&self, survivor: &Survivor, found: &mut Found<Hit>) {
        found.list.extend(self.0.hit(survivor, 1.0));
    }
}

/// The earliest hit, and among those at one time the first in order.
pub(super) struct First {
    event: Event,
    best: Mutex<Option<Hit>>,
    /// Lets a thread see without the lock that nothing has changed.
    improvements: AtomicUsize,
}

impl First {
    pub(super) fn new(event: Event) -> Self {
        Self {
            event,
            best: Mutex::new(None),
            improvements: AtomicUsize::new(0),
        }
    }

    pub(super) fn best(&self) -> std::sync::MutexGuard<'_, Option<Hit>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Collector for First {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.event.horizon()
    }

    fn collect(&self, survivor: &Survivor, found: &mut Found<Hit>) {
        let Survivor {
            site,
            moving,
            reach,
            ..
        } = survivor;
        let hit = match &found.best {
            None => self.event.hit(survivor, 1.0),
            Some(best)
                if survivor.curved.is_none() && ties::pair_loses(best, site, *moving, *reach) =>
            {
                None
            }
            Some(best) if site.order() < best.site.order() => self.event.hit(survivor, best.time),
            Some(best) => self.event.hit(survivor, best.time.next_down()),
        };
        // Culling has left the pair up to the best time, so unless it is earlier it is about as early.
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

    fn catch_up(&self, found: &mut Found<Hit>) -> bool {
        let improvements = self.improvements.load(Relaxed);
        if improvements != found.improvements {
            (found.best, found.improvements) = (*self.best(), improvements);
        }
        true
    }
}

/// Whether there is a hit.
pub(super) struct Any(pub(super) Event, pub(super) AtomicBool);

impl Collector for Any {
    type Item = Hit;

    fn horizon(&self) -> Horizon {
        self.0.horizon()
    }

    fn collect(&self, survivor: &Survivor, _: &mut Found<Hit>) {
        if !self.1.load(Relaxed) && self.0.hit(survivor, 1.0).is_some() {
            self.1.store(true, Relaxed);
        }
    }

    fn catch_up(&self, _: &mut Found<Hit>) -> bool {
        !self.1.load(Relaxed)
    }
}
