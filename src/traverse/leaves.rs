//! From overlapping leaves to the pairs of their cells that may meet.

use fearless_simd::dispatch;

use super::overlap::LeafOverlap;
use super::{straight, turning};
use crate::array::Each;
use crate::body::{Bodies, BodyState, Cell, Rules, SmoothPatches};
use crate::broad::{Horizon, Open, Slabs, WIDTH};
use crate::simd::best_level;

/// The traversal stops to test its overlaps once it has this many or more. So they never pile up,
/// and an impact among them soon shortens the horizon.
pub(super) const ROUND: usize = 64;

/// The same where a body turns. Each such overlap is tested in many pieces, which an impact makes needless.
pub(super) const TURNING_ROUND: usize = 2;

/// The overlaps of one round.
#[derive(Clone, Default)]
pub(crate) struct Leaves {
    pub(super) overlaps: Vec<LeafOverlap>,
    /// For each overlap, the pairs of cells that no test has parted.
    open: Open,
    slabs: Box<Slabs>,
}

impl Leaves {
    /// Notes an overlap, with its pairs on a smooth patch apart from the rest. `state` is that of its
    /// first body.
    #[inline(always)]
    pub(super) fn push(&mut self, mut overlap: LeafOverlap, state: &BodyState, rules: &Rules) {
        let treatment = rules.gaps.smooth_patches;
        if treatment != SmoothPatches::Tested && overlap.bodies[0] == overlap.bodies[1] {
            let smooth = state.smoothness.between(overlap.leaves, treatment);
            if smooth != 0 && treatment == SmoothPatches::Spared {
                let nodes = state.shape().tree.leaves();
                let radius = |leaf: u32| state.radius_over(nodes[leaf as usize].radius);
                self.overlaps.push(LeafOverlap {
                    reach: rules
                        .gaps
                        .on_smooth_patch()
                        .reach(overlap.leaves.each(radius)),
                    cell_pairs: smooth,
                    is_smooth: true,
                    ..overlap
                });
            }
            overlap.cell_pairs = !smooth;
        }
        if overlap.cell_pairs != 0 {
            self.overlaps.push(overlap);
        }
    }

    /// Runs the straight or the turning tests on each overlap, up to the horizon.
    pub(crate) fn test(&mut self, bodies: &Bodies, rules: &Rules, horizon: Horizon) {
        let Self {
            overlaps,
            open,
            slabs,
        } = self;
        open.reset(overlaps.len());
        if horizon.is_brief() {
            dispatch!(best_level(), simd => straight::test_leaves::<_, true>(simd, (bodies, rules), overlaps, horizon, slabs, open));
        } else {
            dispatch!(best_level(), simd => straight::test_leaves::<_, false>(simd, (bodies, rules), overlaps, horizon, slabs, open));
        }
        if bodies.turning_count > 0 {
            turning::test_leaves(bodies, overlaps, slabs, open);
        }
    }

    /// For each overlap that has any left, the overlap and its pairs of cells that may meet. Each cell
    /// owns only those of its parts that may meet the other.
    #[inline(always)]
    pub(crate) fn cell_pairs<'a>(
        &'a self,
        bodies: &'a Bodies,
    ) -> impl Iterator<Item = (&'a LeafOverlap, impl Iterator<Item = [Cell; 2]>)> {
        self.open.iter().map(|(index, open)| {
            let overlap = &self.overlaps[index];
            let cluster = |side: usize| {
                &bodies[overlap.bodies[side]].shape().topology.clusters
                    [overlap.leaves[side] as usize]
            };
            let (first, second) = (cluster(0), cluster(1));
            (
                overlap,
                open.map(|(bit, parts)| {
                    [
                        first.cell(bit / WIDTH).within(parts[0]),
                        second.cell(bit % WIDTH).within(parts[1]),
                    ]
                }),
            )
        })
    }
}
