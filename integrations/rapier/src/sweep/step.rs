//! What the two sweeps of a step share: the world, what has been done to it, and a round in a scene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ccd::scene::ResolveOptions;
use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::error::Error;
use crate::mirror::Mirror;
use crate::model::{Key, Model, Models};
use crate::motions::Motions;
use crate::nearby::{Pairs, pair};
use crate::report::Report;
use crate::sets::Sets;
use crate::settings::{Manner, Need, Settings};
use crate::velocities::{Contact, Name};

/// The budget of one round, in plain sweeps. Only pinches and tangles come near it.
const MOST_WORK: usize = 64;

pub(crate) struct Step<'a, 'w> {
    pub sets: &'a mut Sets<'w>,
    pub motions: &'a mut Motions,
    pub models: &'a mut Models,
    pub report: &'a mut Report,
    /// The first of the step.
    pub error: &'a mut Option<Error>,
    /// Ground carries what rests on it, and does not only stop what would cross it.
    pub carries: bool,
    pub progress: Progress,
}

#[derive(Default)]
pub(crate) struct Progress {
    pub(super) contacts: Vec<Contact<Name>>,
    /// The rigid bodies that have been moved, each with the pose that Rapier gave it.
    pub moved: BTreeMap<Index, Pose>,
    /// What has been free to give way.
    pub(super) pushed: BTreeSet<Key>,
    /// The soft bodies that have been dragged to the end of their stretch, each with how its touched particles go on.
    pub(super) taut: BTreeMap<Index, Vector>,
}

/// A body as one sweep wants it.
pub(super) type Wish = Result<(Arc<Model>, Manner), ccd::Error>;

impl Step<'_, '_> {
    /// Whether a pair is for Rapier alone, in which case the report names the cause.
    pub(super) fn leaves_out(&mut self, key: [Index; 2]) -> bool {
        let is_cause = |own: &ColliderHandle| {
            let collider = &self.sets.colliders[*own];
            // Such a hook may drop any contact, as a one-way platform does.
            (collider.active_hooks()).contains(ActiveHooks::MODIFY_SOLVER_CONTACTS)
                || collider
                    .parent()
                    .is_some_and(|body| self.motions.is_bent(body))
        };
        let count = self.report.left_out.len();
        self.report
            .left_out
            .extend(key.map(ColliderHandle).into_iter().filter(is_cause));
        key[0] != key[1] && self.report.left_out.len() > count
    }

    /// Makes a scene hold the bodies of some pairs. What is `held` must stay where it now ends.
    pub(super) fn load(
        &mut self,
        mirror: &mut Mirror,
        pairs: &Pairs,
        held: &BTreeSet<Key>,
        mut wish: impl FnMut(Key, &Need, &mut Models, &Sets) -> Wish,
    ) {
        let sets = &*self.sets;
        let wanted = Need::of_all(pairs, sets);
        mirror.retain(|key| wanted.contains_key(&key));
        for (key, need) in wanted {
            let is_pushed = need.gives_way
                && match key {
                    Key::Fixed(_) => false,
                    Key::Rigid(body) => sets.is_free(RigidBodyHandle(body)),
                    Key::Surface(_) => true,
                };
            let loaded = wish(key, &need, self.models, sets).and_then(|(model, manner)| {
                self.report.left_out.extend(&model.left_out);
                let state = [
                    is_pushed && !held.contains(&key),
                    mirror.carrying.contains(&key),
                ];
                let settings = Settings::new(key, &model, &need, manner, state, sets);
                mirror.load(key, model, settings, sets, self.motions)
            });
            if let Err(cause) = loaded {
                mirror.retain(|own| own != key);
                self.error
                    .get_or_insert(Error::Invalid(key.object(sets), cause));
            }
        }
        mirror.set_pairs(pairs, sets, self.motions);
    }

    /// Resolves a scene, and notes what it has stopped and let go. Gives whether more ground has begun to carry
    /// things, which then need another round.
    pub(super) fn resolve(&mut self, mirror: &mut Mirror) -> bool {
        self.progress
            .pushed
            .extend(mirror.free_members().map(|(key, _)| key));
        let grounds = mirror.carrying.len();
        let options = ResolveOptions::new()
            .cores_only(grounds == 0 || !self.carries)
            .max_work(MOST_WORK);
        let outcome = mirror.scene.resolve_with(options);
        let outcome = outcome.expect("only a limit on results makes it fail");
        let let_go = outcome
            .let_go()
            .iter()
            .map(|&own| mirror.sides(own).map(|side| side.1));
        let tangled = outcome.tangles().iter().map(|own| mirror.colliders_of(own));
        (self.report.let_go).extend(
            let_go
                .chain(tangled)
                .map(|own| pair(own).map(ColliderHandle)),
        );
        for impulse in outcome.impulses() {
            let [(first, a), (second, b)] = mirror.sides(impulse.pair());
            for (key, own, other) in [(first, a, b), (second, b, a)] {
                if mirror.members[&key].model.is_ground && self.sets.carries(own, other) {
                    mirror.carrying.insert(key);
                }
            }
            self.add_impulse(mirror, impulse);
        }
        mirror.carrying.len() > grounds
    }
}
