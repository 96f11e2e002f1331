//! Streams a step's candidate pairs through the pair queries.

use super::candidates::{Candidate, Candidates, KINDS};
use super::collect::{Collector, Survivor};
use super::impact::Impact;
use super::rules::Rules;
use super::topology::Topology;
use crate::broad::{Cursor, Horizon, Tasks, Tree, Vertices};
use crate::pair::Block;
use crate::simd::best_level;
use crate::{Kind, threads};

/// One thread's buffers, aligned so that no two threads write to one cache line.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(crate) struct Worker {
    pub(crate) cursor: Cursor,
    candidates: Candidates,
}

pub(crate) struct Sweep<'a, C> {
    pub(crate) topology: &'a Topology,
    pub(crate) vertices: &'a Vertices,
    pub(crate) rules: Rules<'a>,
    pub(crate) collector: C,
}

/// Runs `work` on as many workers as the tasks have threads, and joins what they find.
pub(crate) fn gather<T: Send>(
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

impl<C: Collector> Sweep<'_, C> {
    /// The impacts in the order of their pairs.
    pub(crate) fn run(&self, tree: &Tree, workers: &mut Vec<Worker>) -> Vec<Impact> {
        let tasks = Tasks::new(tree, self.vertices.is_still);
        let mut impacts = gather(&tasks, workers, |worker| self.work(&tasks, worker));
        threads::sort_by_key(&mut impacts, Impact::order);
        impacts
    }

    fn work(&self, tasks: &Tasks, Worker { cursor, candidates }: &mut Worker) -> Vec<Impact> {
        let (mut block, mut impacts) = (Block::new(), Vec::new());
        candidates.queues.iter_mut().for_each(Vec::clear);
        let mut has_more = true;
        while has_more && let Some(bound) = self.collector.bound() {
            let horizon = Horizon::new(bound);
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

        for (slot, moving, culled) in
            block.survivors(best_level(), kind, self.rules.gap, pairs.len())
        {
            let pair = pairs[slot].pair(kind, self.topology);
            if self.rules.wants(pair) {
                let rules = &self.rules;
                self.collector.collect(
                    Survivor {
                        pair,
                        moving,
                        culled,
                        rules,
                    },
                    impacts,
                );
            }
        }
    }
}
