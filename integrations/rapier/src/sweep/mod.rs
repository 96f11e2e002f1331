//! Stops what crosses, among either the soft or the fast rigid pairs of a step.

mod contacts;
mod cracks;
mod positions;
mod state;

use std::collections::BTreeMap;

use ccd::scene::ResolveOptions;
use rapier3d::prelude::*;

use crate::error::Error;
use crate::mirror::Role;
use crate::model::Key;
use crate::nearby::{self, Pairs, pair};
use positions::Taken;
use state::TAUT_GIVE;
pub(crate) use state::{Progress, Subject, Sweep};

/// One round is the rule. Another follows when the world could not take a correction as it came, or
/// when a correction has brought new pairs near.
const MOST_ROUNDS: usize = 6;

impl Sweep<'_, '_> {
    /// Gives the pairs that it has kept clear.
    pub fn run(mut self) -> Pairs {
        let (mut pairs, mut let_go) = (self.find_pairs(), Pairs::new());
        self.load(&pairs);
        if pairs.is_empty() {
            return pairs;
        }
        self.open_cracks(|sweep| sweep.load(&pairs));
        for round in 1..=MOST_ROUNDS {
            let grounds = self.mirror.carrying.len();
            let options = ResolveOptions::new().cores_only(grounds == 0);
            let outcome = self.mirror.scene.resolve_with(options);
            let outcome = outcome.expect("only a limit on results makes it fail");
            let sides = outcome.let_go().iter().map(|&own| self.mirror.sides(own));
            let_go.extend(sides.map(|[(_, a), (_, b)]| pair([a, b])));
            outcome.impulses().iter().for_each(|own| self.note(own));

            let (taken, count) = (
                self.take_positions(&pairs, round + 1 >= MOST_ROUNDS),
                pairs.len(),
            );
            if taken > Taken::Nothing {
                pairs.extend(self.find_pairs());
            }
            if taken < Taken::Altered
                && pairs.len() == count
                && self.mirror.carrying.len() == grounds
            {
                break;
            }
            self.load(&pairs);
        }
        (self.report.let_go).extend(let_go.iter().map(|key| key.map(ColliderHandle)));
        self.set_velocities();
        &pairs - &let_go
    }

    fn find_pairs(&mut self) -> Pairs {
        let mut pairs = match self.subject {
            Subject::Bullets(watched) => nearby::of_bullets(watched, self.sets, self.motions),
            Subject::SoftBodies => nearby::with_surfaces(self.sets, self.motions),
        };
        // Such a hook may drop any contact, as a one-way platform does.
        pairs.retain(|key| {
            let hooks = |own: &ColliderHandle| self.sets.colliders[*own].active_hooks();
            let own = key.map(ColliderHandle).into_iter();
            let hooked = own.filter(|own| hooks(own).contains(ActiveHooks::MODIFY_SOLVER_CONTACTS));
            self.report.left_out.extend(hooked.clone());
            key[0] == key[1] || hooked.count() == 0
        });
        pairs
    }

    /// Makes the scene hold the bodies of these pairs.
    fn load(&mut self, pairs: &Pairs) {
        let sets = &*self.sets;
        let dominance = |own| {
            sets.parent(own)
                .map_or(i16::MAX, |body| body.effective_dominance_group())
        };
        // Whether each gives way to anything, and the least distance at which Rapier would rest anything on it.
        let mut wanted = BTreeMap::new();
        for [a, b] in pairs.iter().map(|key| key.map(ColliderHandle)) {
            for (own, other) in [(a, b), (b, a)] {
                let (gives_way, skin) = wanted
                    .entry(Key::of(own, sets))
                    .or_insert((false, f32::MAX));
                *gives_way |= dominance(own) <= dominance(other);
                *skin = skin
                    .min(sets.colliders[own].contact_skin() + sets.colliders[other].contact_skin());
            }
        }
        self.mirror.retain(|key| wanted.contains_key(&key));
        self.mirror.carrying.retain(|key| wanted.contains_key(key));
        for (key, (gives_way, skin)) in wanted {
            let (is_free, collides_with_itself) = match key {
                Key::Fixed(_) => (false, false),
                Key::Rigid(body) => (sets.is_free(RigidBodyHandle(body)), false),
                Key::Surface(collider) => (true, pairs.contains(&[collider; 2])),
            };
            if is_free && gives_way {
                self.progress.pushed.insert(key);
            }
            let loaded = self.models.get(key, sets).and_then(|model| {
                self.report.left_out.extend(&model.left_out);
                let give = match &model.surface {
                    _ if !(is_free && gives_way) || self.progress.held.contains(&key) => 0.0,
                    Some(surface) if self.progress.taut.contains_key(&surface.body.0) => TAUT_GIVE,
                    _ => 1.0,
                };
                let meets_soft_bodies = matches!(self.subject, Subject::SoftBodies);
                let role = Role {
                    thickness: (model.is_ground && self.mirror.carrying.contains(&key))
                        .then_some(skin),
                    key,
                    model,
                    give,
                    collides_with_itself,
                    meets_soft_bodies,
                };
                self.mirror.load(role, sets, self.motions)
            });
            if let Err(cause) = loaded {
                self.mirror.retain(|own| own != key);
                self.error
                    .get_or_insert(Error::Invalid(key.object(sets), cause));
            }
        }
        self.mirror.set_pairs(pairs, sets);
    }
}
