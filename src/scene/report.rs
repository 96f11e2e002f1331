//! What a scene's response did.

use std::sync::Arc;

use super::handle::BodyHandle;
use super::results::{Intersection, Pair};
use crate::response::{Impulse, Stats};

#[derive(Clone, Debug, Default)]
pub(super) struct ReportLists {
    pub(super) let_go: Vec<Pair>,
    pub(super) tangles: Vec<Intersection>,
    pub(super) impulses: Vec<Impulse<Pair>>,
    pub(super) pushes: Vec<Push>,
}

/// What [`Scene::resolve`](super::Scene::resolve) did.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) stats: Stats,
    pub(super) lists: Arc<ReportLists>,
}

impl Report {
    /// What each phase of the response did.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The pairs that touched during the step, or whose cores did, in order. Every other pair is
    /// certified. It is empty unless the step started tangled, or something scripted or pinned left no way out.
    /// A rope whose last segment has no length throughout the step is no reason for it to list anything.
    pub fn let_go(&self) -> &[Pair] {
        &self.lists.let_go
    }

    /// The intersections that the step started with.
    pub fn tangles(&self) -> &[Intersection] {
        &self.lists.tangles
    }

    /// What each contact did.
    pub fn impulses(&self) -> &[Impulse<Pair>] {
        &self.lists.impulses
    }

    /// What the step has moved only to get it out of a tangle, or out of another's thickness. They are in the
    /// order of the bodies and their vertices.
    ///
    /// That is no motion of its own. Subtract it from the change in position before you take a velocity from
    /// that, or whatever starts in an overlap will fly out of it.
    pub fn pushes(&self) -> &[Push] {
        &self.lists.pushes
    }
}

/// The part of a vertex's or a rigid body's step that only took it out of an overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Push {
    pub(super) body: BodyHandle,
    pub(super) vertex: u32,
    pub(super) displacement: [f64; 3],
    pub(super) turn: [f64; 3],
}

impl Push {
    /// The body that was pushed.
    pub fn body(&self) -> BodyHandle {
        self.body
    }

    /// Its vertex. It is 0 for a rigid body, which is pushed as a whole.
    pub fn vertex(&self) -> u32 {
        self.vertex
    }

    /// How far that vertex was pushed, or a rigid body's pivot.
    pub fn displacement(&self) -> [f64; 3] {
        self.displacement
    }

    /// What the push has added to the rotation vector of a rigid body's step, in the world's frame. It is zero
    /// for any other body.
    pub fn turn(&self) -> [f64; 3] {
        self.turn
    }
}
