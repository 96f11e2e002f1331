//! The interface between the traversal and a query.

use super::candidate::Candidate;
use super::hit::Hit;
use super::queues::PairQueues;
use crate::body::{Bodies, Rules};
use crate::broad::Horizon;

/// What one thread has found.
#[derive(Clone)]
pub(crate) struct Findings<T> {
    pub(crate) list: Vec<T>,
    /// For a first impact: the earliest hit that this thread knows of, by which the traversal
    /// prunes.
    pub(crate) best: Option<Hit>,
    /// How often the shared best hit had improved when `best` was copied from it.
    pub(crate) improvements: usize,
    /// How many candidates of this round may have collided at the best time too.
    pub(crate) ties: usize,
}

/// Decides what a sweep asks of each candidate, and what it keeps. All threads share one collector,
/// and each has [`Findings`] of its own.
pub(crate) trait Collector: Sync {
    type Item;

    /// Whether the neighbour rule applies, so that neighbours must touch to be candidates.
    fn spares_neighbours(&self) -> bool {
        true
    }

    /// The time up to which the query looks, before it has found anything.
    fn horizon(&self) -> Horizon;

    /// Lets the query settle pairs in a way of its own before they are culled. It takes those out of
    /// the queues.
    fn triage(&self, _: &mut PairQueues, _: (&Bodies, &Rules), _: &mut Findings<Self::Item>) {}

    fn collect(&self, candidate: &Candidate, found: &mut Findings<Self::Item>);

    /// Called before each round, to learn what other threads have found. Returns false to stop the
    /// sweep.
    fn catch_up(&self, _: &mut Findings<Self::Item>) -> bool {
        true
    }
}
