//! Streams a step's candidate pairs through the pair queries.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::bounds::{Horizon, Vertices};
use super::candidates::{Candidate, Candidates, KINDS};
use super::topology::Topology;
use super::traverse::{Cursor, Tasks};
use super::tree::Tree;
use super::{Detection, Impact, Options, Pair};
use crate::pair::{self, Block, Culled, Motion, best_level};
use crate::{Kind, threads};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    All,
    /// Impacts among which is the earliest.
    First,
    /// At least one impact, if there is any.
    Any,
    /// The pairs of a single frame that are within the gap.
    Close,
}

/// One thread's buffers, aligned so that no two threads write to one cache line.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(super) struct Worker {
    pub(super) cursor: Cursor,
    candidates: Candidates,
}

pub(super) struct Sweep<'a> {
    topology: &'a Topology,
    vertices: &'a Vertices,
    is_free: &'a [bool],
    goal: Goal,
    options: Options<'a>,
    /// The bits of the latest time that still matters, which order as the times do.
    bound: AtomicU64,
    is_done: AtomicBool,
}

/// Whether any of the vertices is flagged. No flags at all stand for every vertex.
pub(super) fn any_flagged(flags: &[bool], vertices: &[u32]) -> bool {
    flags.is_empty() || vertices.iter().any(|&vertex| flags[vertex as usize])
}

/// Runs `work` on as many workers as the tasks have threads, and joins what they find.
pub(super) fn gather<T: Send>(
    tasks: &Tasks,
    workers: &mut Vec<Worker>,
    work: impl Fn(&mut Worker) -> Vec<T> + Sync,
) -> Vec<T> {
    workers.resize_with(tasks.threads, Worker::default);
    let mut jobs: Vec<_> = workers
        .iter_mut()
        .map(|worker| (worker, Vec::new()))
        .collect();
    threads::for_each_chunk(&mut jobs, 1, |_, jobs| {
        for (worker, found) in jobs {
            worker.cursor.reset();
            *found = work(worker);
        }
    });
    let joined = jobs
        .into_iter()
        .map(|(_, found)| found)
        .reduce(|mut all, mut more| {
            all.append(&mut more);
            all
        });
    joined.unwrap_or_default()
}

impl<'a> Sweep<'a> {
    pub(super) fn new(
        topology: &'a Topology,
        vertices: &'a Vertices,
        is_free: &'a [bool],
        goal: Goal,
        options: Options<'a>,
    ) -> Self {
        let bound = AtomicU64::new(1.0_f64.to_bits());
        Self {
            topology,
            vertices,
            is_free,
            goal,
            options,
            bound,
            is_done: AtomicBool::new(false),
        }
    }

    /// The impacts in the order of their pairs.
    pub(super) fn run(&self, tree: &Tree, workers: &mut Vec<Worker>) -> Vec<Impact> {
        let tasks = Tasks::new(tree, self.vertices.is_still);
        let mut impacts = gather(&tasks, workers, |worker| self.work(&tasks, worker));
        threads::sort_by_key(&mut impacts, Impact::order);
        impacts
    }

    fn bound(&self) -> f64 {
        f64::from_bits(self.bound.load(Relaxed))
    }

    fn work(&self, tasks: &Tasks, Worker { cursor, candidates }: &mut Worker) -> Vec<Impact> {
        let (mut block, mut impacts) = (Block::new(), Vec::new());
        candidates.queues.iter_mut().for_each(Vec::clear);
        let mut has_more = true;
        while has_more && !self.is_done.load(Relaxed) {
            let horizon = Horizon::new(self.bound());
            match cursor.advance(tasks, horizon) {
                Some(cell_pairs) => {
                    candidates.add(self.topology, self.vertices, cell_pairs, horizon)
                }
                None => has_more = false,
            }
            for (queue, kind) in candidates.queues.iter_mut().zip(KINDS) {
                let waiting = if has_more {
                    queue.len() % Block::CAPACITY
                } else {
                    0
                };
                for pairs in queue[waiting..].chunks(Block::CAPACITY) {
                    self.test_block(&mut block, kind, pairs, &mut impacts);
                }
                queue.truncate(waiting);
            }
        }

        impacts
    }

    fn test_block(
        &self,
        block: &mut Block,
        kind: Kind,
        pairs: &[Candidate],
        impacts: &mut Vec<Impact>,
    ) {
        let tracks = &self.vertices.tracks[..];
        for (slot, pair) in block.queries.iter_mut().zip(pairs) {
            for (track, &vertex) in slot.iter_mut().zip(&pair.vertices) {
                *track = tracks[vertex as usize];
            }
        }
        // The boxes have already tested the axes.

        for (slot, motion, culled) in
            block.survivors(best_level(), kind, self.options.gap, pairs.len())
        {
            let pair = pairs[slot].pair(kind);
            if self.is_wanted(pair)
                && let Some(time) = self.time(motion, culled)
            {
                self.record(Impact { pair, time }, impacts);
            }
        }
    }

    fn is_wanted(&self, pair: Pair) -> bool {
        any_flagged(self.is_free, &pair.vertices)
            && self
                .options
                .involving
                .is_none_or(|flags| any_flagged(flags, &pair.vertices))
            && self.options.filter.is_none_or(|filter| filter(pair))
    }

    fn time(&self, motion: Motion, culled: Culled) -> Option<f64> {
        let (level, gap) = (best_level(), self.options.gap);
        if self.goal == Goal::Close {
            return pair::starts_within(motion, gap).then_some(0.0);
        }
        let (time, _) = pair::first_time(level, motion, culled, gap, self.bound());
        time.filter(|_| {
            self.options.detection == Detection::Touch || pair::parity(level, motion, culled).0
        })
    }

    fn record(&self, mut impact: Impact, impacts: &mut Vec<Impact>) {
        match self.goal {
            Goal::All | Goal::Close => {}
            Goal::Any => self.is_done.store(true, Relaxed),
            Goal::First => {
                self.bound.fetch_min(impact.time.to_bits(), Relaxed);
                impact = impacts.pop().map_or(impact, |best| best.earlier(impact));
            }
        }
        impacts.push(impact);
    }
}
