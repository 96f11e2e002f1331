//! Runs a query on all threads, in buffers that are reused from query to query.
//!
//! Each thread repeats short rounds: traverse, test leaves, cull, collect. So candidates never pile
//! up, and memory grows only with the bodies and the results.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::collector::{Collector, Findings};
use super::kept::Kept;
use super::queues::PairQueues;
use super::traversal::{Cursor, NodePair, Scope, Traversal};
use crate::body::{Bodies, PrimitivePair, Rules};
use crate::broad::Horizon;
use crate::pair::Block;
use crate::{Error, threads};

/// A query on fewer leaves than this runs on one thread, as does one on a few rounds of kept
/// candidates.
const FEWEST_LEAVES_FOR_THREADS: usize = 128;
const KEPT_PER_ROUND: usize = 512;

/// After a round with this many ties, it pays to search in the order that breaks them.
const MANY_TIES: usize = 32;

/// One thread's buffers, aligned so that no two threads write to one cache line.
#[derive(Clone)]
#[repr(align(128))]
pub(crate) struct Worker<T> {
    pub(crate) cursor: Cursor,
    queues: PairQueues,
    pub(crate) found: Findings<T>,
}

/// The buffers of the queries whose results are of type `T`, one set for each thread.
#[derive(Clone)]
pub(crate) struct Workers<T> {
    workers: Vec<Worker<T>>,
    tasks: Vec<NodePair>,
}

impl<T> Default for Workers<T> {
    fn default() -> Self {
        Self {
            workers: Vec::new(),
            tasks: Vec::new(),
        }
    }
}

/// What a query runs on. The bodies must be prepared.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) bodies: &'a Bodies,
    pub(crate) rules: &'a Rules<'a>,
    /// Candidates that take the place of the trees.
    kept: Option<&'a [PrimitivePair]>,
    limit: usize,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        bodies: &'a Bodies,
        rules: &'a Rules<'a>,
        kept: Option<&'a Kept>,
        limit: Option<usize>,
    ) -> Self {
        Self {
            bodies,
            rules,
            kept: kept.map(|kept| &kept.pairs[..]),
            limit: limit.unwrap_or(usize::MAX),
        }
    }
}

/// Counts the results of all threads against the limit on results.
pub(crate) struct Quota {
    count: AtomicUsize,
    limit: usize,
}

impl Quota {
    /// Counts more results. Returns false when there are too many.
    pub(crate) fn take(&self, count: usize) -> bool {
        self.limit == usize::MAX || self.count.fetch_add(count, Relaxed) + count <= self.limit
    }
}

impl<T: Send> Workers<T> {
    /// Sends every candidate to the collector. Returns what that has listed, in no order.
    pub(crate) fn sweep(
        &mut self,
        job: Job,
        collector: &dyn Collector<Item = T>,
    ) -> Result<&mut Vec<T>, Error> {
        let next_kept = AtomicUsize::new(0);
        self.run(job, collector.horizon(), |traversal, worker, quota| {
            let Worker {
                cursor,
                queues,
                found,
            } = worker;
            let (mut block, mut has_more, mut is_tied) = (Block::new(), true, false);
            while has_more && collector.catch_up(found) {
                let mut scope = Scope::new(collector.horizon(), found.best);
                is_tied |= core::mem::take(&mut found.ties) >= MANY_TIES;
                scope.is_tied |= is_tied;
                if let Some(kept) = job.kept {
                    let round = kept
                        .chunks(KEPT_PER_ROUND)
                        .nth(next_kept.fetch_add(1, Relaxed));
                    has_more = round.is_some();
                    round
                        .into_iter()
                        .flatten()
                        .for_each(|&pair| queues.push(pair));
                } else {
                    has_more = traversal.advance(cursor, &scope);
                    queues.add(job.bodies, &cursor.leaves);
                }
                if let Some(best) = scope.best.filter(|best| best.time == 0.0) {
                    queues.retain(|pair| pair.order() < best.pair.order());
                }
                let (before, time) = (found.list.len(), scope.horizon.time());
                collector.triage(queues, (job.bodies, job.rules), found);
                queues.drain(
                    &mut block,
                    (job.bodies, job.rules),
                    collector.spares_neighbours(),
                    time,
                    &mut |candidate| {
                        collector.collect(candidate, found);
                    },
                );
                has_more &= quota.take(found.list.len() - before);
            }
        })
    }

    /// Calls `work` on each thread with one shared traversal, and joins the lists that they find.
    pub(crate) fn run(
        &mut self,
        job: Job,
        horizon: Horizon,
        work: impl Fn(&Traversal, &mut Worker<T>, &Quota) + Sync,
    ) -> Result<&mut Vec<T>, Error> {
        let leaves = job
            .bodies
            .active()
            .iter()
            .map(|&body| job.bodies[body].shape().tree.leaves().len());
        let is_small = match job.kept {
            Some(kept) => kept.len() < 4 * KEPT_PER_ROUND,
            None => {
                leaves.take(FEWEST_LEAVES_FOR_THREADS).sum::<usize>() < FEWEST_LEAVES_FOR_THREADS
            }
        };
        let threads = if is_small { 1 } else { threads::count() };
        self.workers
            .resize_with(threads.max(self.workers.len()), || Worker {
                cursor: Cursor::default(),
                queues: PairQueues::default(),
                found: Findings {
                    list: Vec::new(),
                    best: None,
                    improvements: 0,
                    ties: 0,
                },
            });
        let workers = &mut self.workers[..threads];
        let (sharers, spare) = (
            if job.kept.is_some() { 1 } else { threads },
            &mut workers[0].cursor,
        );
        let traversal = Traversal::new(
            job.bodies,
            job.rules,
            horizon,
            sharers,
            &mut self.tasks,
            spare,
        );
        let quota = Quota {
            count: AtomicUsize::new(0),
            limit: job.limit,
        };
        threads::for_each_chunk(workers, 1, |_, workers| {
            for worker in workers {
                // The last query may have stopped early, or unwound from the caller's filter.
                worker.cursor.reset();
                worker.queues.retain(|_| false);
                worker.found.list.clear();
                (worker.found.best, worker.found.improvements) = (None, 0);
                worker.found.ties = 0;
                work(&traversal, worker, &quota);
            }
        });
        if !quota.take(0) {
            return Err(Error::TooManyResults { limit: job.limit });
        }
        let (first, others) = workers.split_at_mut(1);
        let all = &mut first[0].found.list;
        others
            .iter_mut()
            .for_each(|worker| all.append(&mut worker.found.list));
        Ok(all)
    }
}
