//! What a response returns.

use std::ops::AddAssign;
use std::time::Duration;

/// A certified step.
#[derive(Clone, Debug)]
#[must_use]
pub struct Resolved<P> {
    pub(super) positions: Vec<P>,
    pub(super) stats: Stats,
}

impl<P> Resolved<P> {
    /// The end positions. The filtered velocities are `(positions - start) / dt`.
    pub fn positions(&self) -> &[P] {
        &self.positions
    }

    /// The end positions, without a copy.
    pub fn into_positions(self) -> Vec<P> {
        self.positions
    }

    /// What each stage did.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

/// What each stage of a response did. Sum steps with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Pairs within the thickness that pushed on each other.
    pub repulsions: usize,
    /// Inelastic impulses, over all rounds.
    pub impulses: usize,
    /// Impact zones that went through the inelastic projection.
    pub projected_zones: usize,
    /// Impact zones that had to move rigidly.
    pub rigid_zones: usize,
    /// Rigid zones whose free vertices were left at their start, which loses their momentum.
    /// This is the last resort when rounding spoils a rigid motion.
    pub frozen_zones: usize,
    /// Continuous collision queries. All but the first cover only what has changed.
    pub sweeps: usize,
    /// The time spent finding pairs. Zero on WebAssembly, which may have no clock.
    pub detection_time: Duration,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.repulsions += other.repulsions;
        self.impulses += other.impulses;
        self.projected_zones += other.projected_zones;
        self.rigid_zones += other.rigid_zones;
        self.frozen_zones += other.frozen_zones;
        self.sweeps += other.sweeps;
        self.detection_time += other.detection_time;
    }
}
