//! The threads of one search, and the buffers that they reuse from search to search.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::bodies::Bodies;
use super::candidates::Candidates;
use super::collect::{Collector, Found};
use super::descent::{Cursor, Descent, Scope, Visit};
use super::impact::Site;
use super::kept::Kept;
use super::rules::Rules;
use crate::broad::Horizon;
use crate::pair::Block;
use crate::{Error, threads};

/// A search of fewer leaves than this, or of fewer kept candidates, has one thread.
const FEWEST_LEAVES_FOR_THREADS: usize = 128;
const KEPT_PER_ROUND: usize = 512;

/// After a round with this many ties, it pays to search in the order that breaks them.
const MANY_TIES: usize = 32;

/// One thread's buffers, aligned so that no two threads write to one cache line.
#[derive(Clone)]
#[repr(align(128))]
pub(super) struct Worker<T> {
    pub(super) cursor: Cursor,
    candidates: Candidates,
    pub(super) found: Found<T>,
}

/// Runs the searches whose results are of type `T`.
#[derive(Clone)]
pub(crate) struct Crew<T> {
    workers: Vec<Worker<T>>,
    tasks: Vec<Visit>,
}

impl<T> Default for Crew<T> {
    fn default() -> Self {
        Self {
            workers: Vec::new(),
            tasks: Vec::new(),
        }
    }
}

/// What a search runs on. The bodies are prepared.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) bodies: &'a Bodies,
    pub(super) rules: &'a Rules<'a>,
    /// Candidates that take the place of the trees.
    kept: Option<&'a [Site]>,
    limit: usize,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        bodies: &'a Bodies,
        rules: &'a Rules<'a>,
        kept: Option<&'a Kept>,
        limit: Option<usize>,
    ) -> Self {
        Self {
            bodies,
            rules,
            kept: kept.map(|kept| &kept.sites[..]),
            limit: limit.unwrap_or(usize::MAX),
        }
    }
}

/// The results of all threads so far.
pub(super) struct Quota {
    count: AtomicUsize,
    limit: usize,
}

impl Quota {
    /// Counts more results. False when there are too many.
    pub(super) fn take(&self, count: usize) -> bool {
        self.limit == usize::MAX || self.count.fetch_add(count, Relaxed) + count <= self.limit
    }
}

impl<T: Send> Crew<T> {
    /// Sends every candidate through culling to the collector. Gives its results in no order.
    pub(super) fn sweep<C: Collector<Item = T>>(
        &mut self,
        job: Job,
        collector: &C,
    ) -> Result<&mut Vec<T>, Error> {
        let next_kept = AtomicUsize::new(0);
        self.run(job, collector.horizon(), |descent, worker, quota| {
            let Worker {
                cursor,
                candidates,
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
                        .for_each(|&site| candidates.push(site));
                } else {
                    has_more = descent.advance(cursor, &scope);
                    candidates.add(job.bodies, &cursor.leaves);
                }
                if let Some(best) = scope.best.filter(|best| best.time == 0.0) {
                    candidates.retain(|site| site.order() < best.site.order());
                }
                let (before, time) = (found.list.len(), scope.horizon.time());
                candidates.drain(
                    &mut block,
                    (job.bodies, job.rules),
                    C::SPARES_NEIGHBOURS,
                    time,
                    &mut |survivor| {
                        collector.collect(survivor, found);
                    },
                );
                has_more &= quota.take(found.list.len() - before);
            }
        })
    }

    /// Has each thread `work` on one descent, and joins what they find.
    pub(super) fn run(
        &mut self,
        job: Job,
        horizon: Horizon,
        work: impl Fn(&Descent, &mut Worker<T>, &Quota) + Sync,
    ) -> Result<&mut Vec<T>, Error> {
        let leaves = job
            .bodies
            .active()
            .iter()
            .map(|&body| job.bodies[body].part().tree.leaves().len());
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
                candidates: Candidates::default(),
                found: Found {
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
        let descent = Descent::new(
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
                // A filter that panicked may have left anything here.
                worker.cursor.reset();
                worker.candidates.retain(|_| false);
                worker.found.list.clear();
                (worker.found.best, worker.found.improvements) = (None, 0);
                worker.found.ties = 0;
                work(&descent, worker, &quota);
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
