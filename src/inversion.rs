//! Which tetrahedra of a list lose their volume during a step.

use alloc::vec;
use alloc::vec::Vec;

use crate::pair::{self, Block};
use crate::point::Trajectory;
use crate::simd::best_level;
use crate::threads;

/// Less work than this is not worth a thread.
const TETRAHEDRA_PER_JOB: usize = 64 * Block::CAPACITY;

/// A tetrahedron that has no volume at some time of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inversion {
    element: usize,
    time: f64,
}

impl Inversion {
    /// Its index in the list.
    pub fn element(&self) -> usize {
        self.element
    }

    /// The first such time, exact and rounded down. It is 0 for one that starts flat.
    pub fn time(&self) -> f64 {
        self.time
    }
}

/// In order. `trajectories` gives the finite points of each of `count` tetrahedra.
pub(crate) fn all(
    count: usize,
    trajectories: impl Fn(usize) -> [Trajectory; 4] + Sync,
) -> Vec<Inversion> {
    let mut jobs = vec![Vec::new(); count.div_ceil(TETRAHEDRA_PER_JOB)];
    threads::for_each_chunk(&mut jobs, 1, |job, found| {
        let (mut block, level) = (Block::new(), best_level());
        let end = count.min((job + 1) * TETRAHEDRA_PER_JOB);
        for first in (job * TETRAHEDRA_PER_JOB..end).step_by(Block::CAPACITY) {
            for (query, element) in block.queries.iter_mut().zip(first..end) {
                *query = trajectories(element);
            }
            for (slot, moving, culled) in block.flattening(level, Block::CAPACITY.min(end - first))
            {
                let time = pair::first_flat_time(level, moving, culled);
                found[0].extend(time.map(|time| Inversion {
                    element: first + slot,
                    time,
                }));
            }
        }
    });
    jobs.concat()
}

/// Among those at one time, the first in the list.
pub(crate) fn earliest(inversions: &[Inversion]) -> Option<Inversion> {
    inversions
        .iter()
        .copied()
        .min_by(|a, b| a.time.total_cmp(&b.time))
}

/// The earliest of [`all`].
pub(crate) fn first(
    count: usize,
    trajectories: impl Fn(usize) -> [Trajectory; 4] + Sync,
) -> Option<Inversion> {
    earliest(&all(count, trajectories))
}
