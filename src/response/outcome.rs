//! What a response returns.

use std::ops::AddAssign;
use std::time::Duration;

use crate::body::Pair;
use crate::point::Xyz;

/// A certified step.
#[derive(Clone, Debug)]
#[must_use]
pub struct Resolved<P> {
    pub(super) positions: Vec<P>,
    pub(super) stats: Stats,
    pub(super) impulses: Vec<Impulse>,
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

    /// What each phase did.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// What each contact did.
    pub fn impulses(&self) -> &[Impulse] {
        &self.impulses
    }
}

/// What one contact did during a step, so that an engine can push back on its own bodies.
///
/// Vertex `i` of the pair received `weightᵢ · impulse`. It is mass times displacement: divide by the
/// step's length for momentum. A pinned or scripted vertex received it too, and did not give way.
/// A pair can have several. `P` is the kind of pair: that of a mesh, or that of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impulse<P = Pair> {
    pub(super) pair: P,
    pub(super) weights: [f64; 4],
    pub(super) normal: Xyz,
    pub(super) impulse: Xyz,
}

impl<P: Copy> Impulse<P> {
    /// The primitives, whose vertices the weights are for.
    pub fn pair(&self) -> P {
        self.pair
    }

    /// A weight for each of the pair's vertices. Those of the first primitive sum to 1, and those of
    /// the second to −1.
    pub fn weights(&self) -> [f64; 4] {
        self.weights
    }

    /// The unit normal, from the second primitive towards the first.
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }

    /// What the first primitive received, friction included. The second received the opposite.
    pub fn impulse(&self) -> [f64; 3] {
        self.impulse
    }

    pub(crate) fn map_pair<Q>(&self, convert: impl FnOnce(P) -> Q) -> Impulse<Q> {
        let &Self {
            pair,
            weights,
            normal,
            impulse,
        } = self;
        Impulse {
            pair: convert(pair),
            weights,
            normal,
            impulse,
        }
    }
}

/// What each phase of a response did. Sum steps with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Pairs within the thickness that pushed on each other.
    pub repulsions: usize,
    /// Constraints that stopped an impact with friction, and still pushed at the end.
    pub impulses: usize,
    /// Groups of vertices that needed constraints after the rounds with friction. They are solved with all the
    /// others, and not as zones.
    pub projected_zones: usize,
    /// Impact zones that had to move rigidly.
    pub rigid_zones: usize,
    /// Rigid zones that lost their own motion, because they were pinched or because rounding spoiled it. They
    /// are carried along by what they touch.
    pub frozen_zones: usize,
    /// Vertices that were given a stiffer motion because the budget was spent. They lose their friction, or are
    /// carried along by what they touch.
    pub held_back: usize,
    /// Steps in which something had to stay where it stood in the world, as nothing else was sure to be clear
    /// after rounding or within the budget. It is 0 or 1 for one step. Only such a step may correct a vertex by
    /// more than [the limit](super#laws).
    pub forced_stops: usize,
    /// Continuous collision queries. All but the first cover only what has changed.
    pub sweeps: usize,
    /// The sweeps, constraints and solving together, as a multiple of one plain sweep of the step and rounded
    /// up. It is counted, not timed.
    pub work: usize,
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
        self.held_back += other.held_back;
        self.forced_stops += other.forced_stops;
        self.sweeps += other.sweeps;
        self.work += other.work;
        self.detection_time += other.detection_time;
    }
}
