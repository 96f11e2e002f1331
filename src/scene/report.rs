//! What a scene's response did.

use std::sync::Arc;

use super::results::{Intersection, Pair};
use crate::response::{Impulse, Stats};

#[derive(Clone, Debug, Default)]
pub(super) struct ReportLists {
    pub(super) let_go: Vec<Pair>,
    pub(super) tangles: Vec<Intersection>,
    pub(super) impulses: Vec<Impulse<Pair>>,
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
    /// certified. It is empty unless the step started tangled or scripted motion left no way out.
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
}
