//! Stops what crosses, among either the soft or the fast rigid pairs of a step.

mod contacts;
mod cracks;
mod positions;
mod state;

use ccd::scene::ResolveOptions;
use rapier3d::prelude::*;

use crate::error::Error;
use crate::model::Key;
use crate::nearby::{self, Pairs, pair};
use crate::role::{Need, Role};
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
        let wanted = Need::of_all(pairs, sets, self.motions);
        self.mirror.retain(|key| wanted.contains_key(&key));
        self.mirror.carrying.retain(|key| wanted.contains_key(key));
        for (key, need) in wanted {
            let is_pushed = need.gives_way
                && match key {
                    Key::Fixed(_) => false,
                    Key::Rigid(body) => sets.is_free(RigidBodyHandle(body)),
                    Key::Surface(_) => true,
                };
            self.progress.pushed.extend(is_pushed.then_some(key));
            let loaded = self.models.get(key, sets).and_then(|model| {
                self.report.left_out.extend(&model.left_out);
                let give = match &model.surface {
                    _ if !is_pushed || self.progress.held.contains(&key) => 0.0,
                    Some(surface) if self.progress.taut.contains_key(&surface.body.0) => TAUT_GIVE,
                    _ => 1.0,
                };
                let role = Role {
                    meets_soft_bodies: matches!(self.subject, Subject::SoftBodies),
                    is_carrying: self.mirror.carrying.contains(&key),
                    key,
                    model,
                    need,
                    give,
                };
                self.mirror.load(role, sets, self.motions)
            });
            if let Err(cause) = loaded {
                self.mirror.retain(|own| own != key);
                self.error
                    .get_or_insert(Error::Invalid(key.object(sets), cause));
            }
        }
        self.mirror.set_pairs(pairs, sets, self.motions);
    }
}
