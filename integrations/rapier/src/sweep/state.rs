//! What a sweep works on, and what it has learnt so far.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::error::Error;
use crate::mirror::Mirror;
use crate::model::{Key, Models};
use crate::motions::Motions;
use crate::nearby::Pairs;
use crate::report::Report;
use crate::sets::Sets;
use crate::velocities::{Contact, Name};

/// A taut body gives way this much less to others. It must still give way to obstacles and to itself.
pub(super) const TAUT_GIVE: f32 = 1e-9;

#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    SoftBodies,
    /// With the pairs of the last step.
    Bullets(&'a Pairs),
}

pub(crate) struct Sweep<'a, 'w> {
    pub subject: Subject<'a>,
    pub sets: &'a mut Sets<'w>,
    pub motions: &'a mut Motions,
    pub models: &'a mut Models,
    pub mirror: &'a mut Mirror,
    pub report: &'a mut Report,
    /// The first of the step.
    pub error: &'a mut Option<Error>,
    pub progress: Progress,
}

#[derive(Default)]
pub(crate) struct Progress {
    pub(super) contacts: Vec<Contact<Name>>,
    /// The rigid bodies that have been moved, each with the centre that it came with.
    pub(super) moved: BTreeMap<Index, Vector>,
    /// What must stay where it now ends, so that the rest gives way.
    pub(super) held: BTreeSet<Key>,
    /// What has been free to give way.
    pub(super) pushed: BTreeSet<Key>,
    /// What has met another thing that gives way.
    pub(super) dragged: BTreeSet<Key>,
    /// The soft bodies that have been dragged to the end of a tether, each with its pin.
    pub(super) taut: BTreeMap<Index, usize>,
}
