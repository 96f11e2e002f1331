//! The sweep of rigid pairs. It judges outcomes: it acts where a core has met something, whoever's job that was.
//!
//! Each suspect is tried alone first, which clears or lands nearly all. Only the rest are resolved together.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::data::Index;
use rapier3d::prelude::*;

use super::landing::Touch;
use super::positions::Taken;
use super::step::Step;
use crate::cores::Cores;
use crate::mirror::Mirror;
use crate::model::Key;
use crate::nearby::{Pairs, pair};
use crate::settings::Manner;
use crate::suspects::{Search, Sinking, Suspects};

/// Rounds in which a body with a locked axis may be corrected. Each leaves less to do, unless the lock leaves
/// no way out. After them it stays where it started.
const LOCKED_ROUNDS: usize = 6;

/// In a pile, landing one pair sends a body into the next, and back. That settles after a few turns, each far cheaper
/// than resolving them together. A pair that needs more is pinched, or holds a heavy load.
const MOST_LANDINGS: usize = 12;

/// Radians. A correction turns a body by about the length of its step over its size, and may do so up to this.
const MOST_TURN: f32 = 0.25;

#[derive(Clone, Default)]
pub(crate) struct RigidSweep {
    /// The scenes of one pair, and of all that are guilty.
    alone: Mirror,
    together: Mirror,
    search: Search,
    /// The rest is of the present step. These are the pairs that have to be resolved.
    guilty: Suspects,
    /// The bodies that start sunk too deep for the cores that their pairs ask for, each with a depth to try.
    sunk: BTreeMap<Key, f32>,
    /// The pairs that overlap even with their smallest core. Rapier pushes them apart.
    tangled: Pairs,
    /// How often each pair has been stopped at its first touch.
    landings: BTreeMap<[Index; 2], usize>,
}

impl RigidSweep {
    /// Mends what Rapier's step has done.
    pub fn run(&mut self, step: &mut Step) {
        (self.guilty, self.sunk, self.tangled, self.landings) = Default::default();
        self.search.cores.retain(step.sets.colliders);
        let suspects = self.search.of_step(step.sets, step.motions);
        self.mend(suspects, step);
        if self.guilty.is_empty() {
            self.together = Mirror::default();
        }
    }

    /// Certifies the new paths of some bodies. Gives those that it has had to move.
    pub(super) fn follow(
        &mut self,
        step: &mut Step,
        moved: &[RigidBodyHandle],
    ) -> Vec<RigidBodyHandle> {
        let suspects = self.search.of_moved(moved, step.sets, step.motions);
        self.mend(suspects, step)
    }

    /// Notes what the step has stopped, for the next.
    pub fn finish(&mut self, stopped: &[[ColliderHandle; 2]]) {
        self.search.end_step(stopped);
    }

    /// Each round but the last adds a guilty pair, a landing, a ground or a body that is held, so there is a last.
    fn mend(&mut self, mut suspects: Suspects, step: &mut Step) -> Vec<RigidBodyHandle> {
        let (mut all_moved, mut held, mut due) = (Vec::new(), BTreeSet::new(), Pairs::new());
        for round in 1.. {
            while !suspects.is_empty() {
                let landed = self.try_alone(&suspects, step);
                due.extend(suspects.keys().filter(|key| self.guilty.contains_key(*key)));
                suspects = self.search.of_moved(&landed, step.sets, step.motions);
                all_moved.extend(landed);
            }
            if due.is_empty() {
                break;
            }
            let mut pairs = self.islands(std::mem::take(&mut due), step);
            self.load_together(&mut pairs, &held, step);
            let mut is_due = step.resolve(&mut self.together);
            let taken = step.take_poses(&self.together);
            for &(body, _) in taken.iter().filter(|own| own.1 == Taken::Altered) {
                is_due = true;
                if round >= LOCKED_ROUNDS {
                    step.hold_at_start(body);
                    held.insert(Key::Rigid(body.0));
                }
            }
            due.extend(pairs.keys().filter(|_| is_due));
            let moved = Vec::from_iter(taken.into_iter().map(|(body, _)| body));
            suspects = self.search.of_moved(&moved, step.sets, step.motions);
            suspects.retain(|key, _| !self.guilty.contains_key(key));
            all_moved.extend(moved);
        }
        all_moved
    }

    /// Lands each body at its first touch, and notes any other pair that is not
    /// clear as guilty. Gives the bodies that have moved.
    fn try_alone(&mut self, suspects: &Suspects, step: &mut Step) -> Vec<RigidBodyHandle> {
        let mut touches = Vec::new();
        for (&key, &sinking) in suspects {
            if self.guilty.contains_key(&key) || self.tangled.contains(&key) || step.leaves_out(key)
            {
                continue;
            }
            let pair = Suspects::from([(key, sinking)]);
            let depths = BTreeMap::from([(Key::of(sinking.collider, step.sets), sinking.depth)]);
            load(
                &mut self.alone,
                &pair,
                &depths,
                &BTreeSet::new(),
                &mut self.search.cores,
                step,
            );
            if !sinking.is_carried
                && !is_inside(sinking, &self.alone, step)
                && self.alone.scene.is_tangled() == Ok(false)
            {
                let may_land = self
                    .landings
                    .get(&key)
                    .is_none_or(|&count| count < MOST_LANDINGS);
                if may_land && let Some(touch) = Touch::first(&mut self.alone) {
                    touches.push(touch);
                    continue;
                }
                if self.alone.scene.is_clear() == Ok(true) {
                    continue;
                }
            }
            self.guilty.extend(pair);
        }
        touches.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut moved = Vec::new();
        for touch in touches {
            // A body that has been moved has another path, on which its pairs are suspects again.
            let is_stale = |&own: &ColliderHandle| {
                step.sets.colliders[own]
                    .parent()
                    .is_some_and(|body| moved.contains(&body))
            };
            if !touch.colliders.iter().any(is_stale) {
                *self.landings.entry(pair(touch.colliders)).or_default() += 1;
                moved.extend(step.land(&touch));
            }
        }
        moved
    }

    /// Some guilty pairs, and all that are linked to them by bodies that may move.
    fn islands(&self, due: Pairs, step: &Step) -> Suspects {
        let bodies = |key: &[Index; 2]| {
            let parents = key.map(|own| step.sets.colliders[ColliderHandle(own)].parent());
            parents
                .into_iter()
                .flatten()
                .filter(|&own| step.sets.is_free(own))
                .map(|own| own.0)
        };
        let mut of_body = BTreeMap::<_, Vec<_>>::new();
        for key in self.guilty.keys() {
            bodies(key).for_each(|body| of_body.entry(body).or_default().push(*key));
        }
        let (mut found, mut waiting) = (Suspects::new(), Vec::from_iter(due));
        while let Some(key) = waiting.pop() {
            found.insert(key, self.guilty[&key]);
            waiting.extend(
                bodies(&key)
                    .filter_map(|body| of_body.remove(&body))
                    .flatten(),
            );
        }
        found
    }

    /// Loads some pairs with cores that start clear, and takes out those that have none.
    fn load_together(&mut self, pairs: &mut Suspects, held: &BTreeSet<Key>, step: &mut Step) {
        loop {
            let depths = self.depths(pairs, step);
            load(
                &mut self.together,
                pairs,
                &depths,
                held,
                &mut self.search.cores,
                step,
            );
            let crossing = self.together.scene.intersections().unwrap_or_default();
            let crossing = Pairs::from_iter(
                crossing
                    .iter()
                    .map(|own| pair(self.together.colliders_of(own))),
            );
            let mut overlaps = pairs.clone();
            overlaps.retain(|key, sinking| {
                crossing.contains(key) || is_inside(*sinking, &self.together, step)
            });
            if overlaps.is_empty() {
                return self.name_pinches(pairs, &depths, step);
            }
            for (key, Sinking { collider, .. }) in overlaps {
                let (body, most) = (
                    Key::of(collider, step.sets),
                    self.search.cores.of(collider).most_depth(),
                );
                if depths[&body] < most {
                    let deeper = (2.0 * depths[&body]).max(most / 8.0).min(most);
                    self.sunk
                        .entry(body)
                        .and_modify(|own| *own = deeper.max(*own))
                        .or_insert(deeper);
                } else {
                    self.guilty.remove(&key);
                    pairs.remove(&key);
                    self.tangled.insert(key);
                    step.report.let_go.push(key.map(ColliderHandle));
                }
            }
        }
    }

    /// A body that is sunk deep in one thing has too small a core to keep a much thinner thing out.
    fn name_pinches(&self, pairs: &Suspects, depths: &BTreeMap<Key, f32>, step: &mut Step) {
        for (key, sinking) in pairs {
            let depth = |own| depths.get(&Key::of(own, step.sets)).copied().unwrap_or(0.0);
            let [own, other] = [sinking.collider, sinking.thicker].map(depth);
            if other > 0.0 && own + other > self.search.cores.of(sinking.collider).half_thickness {
                step.report.let_go.push(key.map(ColliderHandle));
            }
        }
    }

    /// A body has one core for all its pairs, so it gets the least depth that any of them allows.
    fn depths(&self, pairs: &Suspects, step: &Step) -> BTreeMap<Key, f32> {
        let mut depths = BTreeMap::<Key, f32>::new();
        for sinking in pairs.values() {
            let depth = depths
                .entry(Key::of(sinking.collider, step.sets))
                .or_insert(f32::MAX);
            *depth = depth.min(sinking.depth);
        }
        for sinking in pairs.values() {
            // What the thicker one is shrunk by adds to the pair's depth. Powers of 2 keep its cores few.
            if let Some(depth) = depths.get_mut(&Key::of(sinking.thicker, step.sets)) {
                *depth = depth.min((sinking.depth / 8.0).log2().floor().exp2());
            }
        }
        for (key, depth) in &mut depths {
            *depth = depth.max(self.sunk.get(key).copied().unwrap_or(0.0));
        }
        depths
    }
}

fn load(
    mirror: &mut Mirror,
    pairs: &Suspects,
    depths: &BTreeMap<Key, f32>,
    held: &BTreeSet<Key>,
    cores: &mut Cores,
    step: &mut Step,
) {
    // A correction that turned a fast body could turn it many times, so that it rolled past what it hit. It is only
    // shifted, and gets its spin from the contacts.
    let mut fast = BTreeSet::new();
    for sinking in pairs.values() {
        for own in [sinking.collider, sinking.thicker] {
            let size = step
                .sets
                .parent(own)
                .map_or(0.0, |body| body.mass_properties().max_extent());
            fast.extend((sinking.closing > MOST_TURN * size).then(|| Key::of(own, step.sets)));
        }
    }
    step.load(
        mirror,
        &pairs.keys().copied().collect(),
        held,
        |key, need, models, sets| {
            let depth = depths.get(&key).copied().unwrap_or(0.0);
            let model = models.core(key, depth, cores, sets)?;
            let manner = Manner {
                deepest: 0.0,
                // Two things are left as far apart as Rapier lets them overlap.
                skin: depth + sets.slop() / 2.0,
                thickness: need.resting_distance.max(sets.slop()),
                meets_rigid_bodies: model.is_posed,
                may_turn: !fast.contains(&key),
            };
            Ok((model, manner))
        },
    );
}

/// Whether the thinner one's core starts inside the other, where it need not cross any surface.
fn is_inside(sinking: Sinking, mirror: &Mirror, step: &Step) -> bool {
    let point = mirror.start_of_a_vertex(sinking.collider, step.sets, step.motions);
    let [pose, _] = step.motions.collider_poses(sinking.thicker, step.sets);
    point.is_some_and(|point| {
        step.sets.colliders[sinking.thicker]
            .shape()
            .contains_point(&pose, point)
    })
}
