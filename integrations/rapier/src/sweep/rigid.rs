//! The sweep of rigid pairs. It judges outcomes: it acts where a core has met something, whoever's job that was.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::data::Index;
use rapier3d::prelude::*;

use super::landing::first_touch;
use super::positions::Taken;
use super::step::Step;
use crate::mirror::Mirror;
use crate::model::Key;
use crate::nearby::{Pairs, pair};
use crate::settings::Manner;
use crate::suspects::{Search, Sinking, Suspects};

/// Rounds in which a body with a locked axis may be corrected. Each leaves less to do, unless the lock leaves
/// no way out. After them it stays where it started.
const LOCKED_ROUNDS: usize = 6;

/// Radians. A correction turns a body by about the length of its step over its size, and may do so up to this.
const MOST_TURN: f32 = 0.25;

#[derive(Clone, Default)]
pub(crate) struct RigidSweep {
    mirror: Mirror,
    search: Search,
    /// The rest is of the present step.
    suspects: Suspects,
    /// The bodies that start sunk too deep for the cores that their pairs ask for, each with a depth to try.
    sunk: BTreeMap<Key, f32>,
    /// The pairs that overlap even with their smallest core. Rapier pushes them apart.
    tangled: Pairs,
    /// The pairs that have been stopped at their first touch.
    landed: Pairs,
}

impl RigidSweep {
    /// Mends what Rapier's step has done.
    pub fn run(&mut self, step: &mut Step) {
        (self.suspects, self.sunk, self.tangled, self.landed) = Default::default();
        self.search.cores.retain(step.sets.colliders);
        self.search
            .add_of_step(step.sets, step.motions, &mut self.suspects);
        self.mend(step);
    }

    /// Certifies the new paths of some bodies. Gives those that it has had to move.
    pub(super) fn follow(
        &mut self,
        step: &mut Step,
        moved: &[RigidBodyHandle],
    ) -> Vec<RigidBodyHandle> {
        if moved.is_empty() {
            return Vec::new();
        }
        (self.search).add_of_moved(moved, step.sets, step.motions, &mut self.suspects);
        self.mend(step)
    }

    /// Notes what the step has stopped, for the next.
    pub fn finish(&mut self, stopped: &[[ColliderHandle; 2]]) {
        self.search.end_step(stopped);
    }

    /// Each round but the last adds a pair, a landing, a ground or a body that is held, so there is a last.
    fn mend(&mut self, step: &mut Step) -> Vec<RigidBodyHandle> {
        let (mut all_moved, mut held) = (Vec::new(), BTreeSet::new());
        let mut round = 0;
        while let Some(pairs) = self.load(step, &held) {
            let landed = self.land(&pairs, step);
            if !landed.is_empty() {
                (self.search).add_of_moved(&landed, step.sets, step.motions, &mut self.suspects);
                all_moved.extend(landed);
                continue;
            }
            round += 1;
            let mut is_done = !step.resolve(&mut self.mirror);
            let (taken, count) = (step.take_poses(&self.mirror), self.suspects.len());
            for &(body, _) in taken.iter().filter(|own| own.1 == Taken::Altered) {
                is_done = false;
                if round >= LOCKED_ROUNDS {
                    step.hold_at_start(body);
                    held.insert(Key::Rigid(body.0));
                }
            }
            let moved = Vec::from_iter(taken.into_iter().map(|(body, _)| body));
            if !moved.is_empty() {
                (self.search).add_of_moved(&moved, step.sets, step.motions, &mut self.suspects);
            }
            all_moved.extend(moved);
            if is_done && self.suspects.len() == count {
                break;
            }
        }
        all_moved
    }

    /// Lands each body at its first touch with something that it flies into, and gives those that have moved.
    fn land(&mut self, pairs: &Pairs, step: &mut Step) -> Vec<RigidBodyHandle> {
        let is_due = |key: &[Index; 2]| {
            pairs.contains(key) && self.suspects[key].is_arriving && !self.landed.contains(key)
        };
        let bodies = pairs
            .iter()
            .filter(|key| is_due(key))
            .map(|key| key.map(|own| Key::of(ColliderHandle(own), step.sets)));
        let touches = BTreeSet::from_iter(bodies)
            .into_iter()
            .filter_map(|keys| first_touch(keys, &self.mirror, step));
        let mut touches = Vec::from_iter(touches.filter(|touch| is_due(&touch.key())));
        touches.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut moved = Vec::new();
        for touch in touches {
            let is_stale = |&own: &ColliderHandle| {
                step.sets.colliders[own]
                    .parent()
                    .is_some_and(|body| moved.contains(&body))
            };
            if !touch.colliders.iter().any(is_stale) {
                self.landed.insert(touch.key());
                moved.extend(step.land(&touch, &self.mirror));
            }
        }
        moved
    }

    /// Loads the pairs with cores that start clear, and gives them if there are any.
    fn load(&mut self, step: &mut Step, held: &BTreeSet<Key>) -> Option<Pairs> {
        loop {
            let pairs = self.suspects.keys().copied();
            let pairs = Pairs::from_iter(
                pairs.filter(|key| !self.tangled.contains(key) && !step.leaves_out(*key)),
            );
            let fast = self.fast_bodies(&pairs, step);
            let (depths, cores) = (self.depths(&pairs, step), &mut self.search.cores);
            step.load(&mut self.mirror, &pairs, held, |key, need, models, sets| {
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
            });
            if pairs.is_empty() {
                return None;
            }
            let overlaps = self.overlaps(&pairs, step);
            if overlaps.is_empty() {
                self.name_pinches(&pairs, &depths, step);
                return Some(pairs);
            }
            for key in overlaps {
                let thinner = self.suspects[&key].collider;
                let (body, most) = (
                    Key::of(thinner, step.sets),
                    self.search.cores.of(thinner).most_depth(),
                );
                if depths[&body] < most {
                    let deeper = (2.0 * depths[&body]).max(most / 16.0).min(most);
                    self.sunk
                        .entry(body)
                        .and_modify(|own| *own = deeper.max(*own))
                        .or_insert(deeper);
                } else {
                    self.tangled.insert(key);
                    step.report.let_go.push(key.map(ColliderHandle));
                }
            }
        }
    }

    /// A body that is sunk deep in one thing has too small a core to keep a much thinner thing out.
    fn name_pinches(&self, pairs: &Pairs, depths: &BTreeMap<Key, f32>, step: &mut Step) {
        for key in pairs {
            let Sinking {
                collider, thicker, ..
            } = self.suspects[key];
            let [own, other] = [collider, thicker]
                .map(|own| depths.get(&Key::of(own, step.sets)).copied().unwrap_or(0.0));
            if other > 0.0 && own + other > self.search.cores.of(collider).half_thickness {
                step.report.let_go.push(key.map(ColliderHandle));
            }
        }
    }

    /// A correction that turned one of these could turn it many times, so that it rolled past what it hit. They
    /// are only shifted, and get their spin from the contacts.
    fn fast_bodies(&self, pairs: &Pairs, step: &Step) -> BTreeSet<Key> {
        let mut fast = BTreeSet::new();
        for (key, own) in pairs
            .iter()
            .flat_map(|key| key.map(|own| (key, ColliderHandle(own))))
        {
            let size = step
                .sets
                .parent(own)
                .map_or(0.0, |body| body.mass_properties().max_extent());
            if self.suspects[key].closing > MOST_TURN * size {
                fast.insert(Key::of(own, step.sets));
            }
        }
        fast
    }

    /// A body has one core for all its pairs, so it gets the least depth that any of them allows.
    fn depths(&self, pairs: &Pairs, step: &Step) -> BTreeMap<Key, f32> {
        let mut depths = BTreeMap::<Key, f32>::new();
        for sinking in pairs.iter().map(|key| self.suspects[key]) {
            let depth = depths
                .entry(Key::of(sinking.collider, step.sets))
                .or_insert(f32::MAX);
            *depth = depth.min(sinking.depth);
        }
        for key in pairs {
            // What the thicker one is shrunk by adds to the pair's depth. Powers of 2 keep its cores few.
            let sinking = self.suspects[key];
            if let Some(depth) = depths.get_mut(&Key::of(sinking.thicker, step.sets)) {
                *depth = depth.min((sinking.depth / 8.0).log2().floor().exp2());
            }
        }
        for (key, depth) in &mut depths {
            *depth = depth.max(self.sunk.get(key).copied().unwrap_or(0.0));
        }
        depths
    }

    /// The pairs whose cores intersect at the start, or of which one is inside the other.
    fn overlaps(&mut self, pairs: &Pairs, step: &Step) -> Pairs {
        let crossing = self.mirror.scene.intersections().unwrap_or_default();
        let crossing = crossing
            .iter()
            .map(|own| pair(self.mirror.colliders_of(own)));
        let is_inside = |own: ColliderHandle, other: ColliderHandle| {
            let point = self.mirror.start_of_a_vertex(own, step.sets, step.motions);
            let [pose, _] = step.motions.collider_poses(other, step.sets);
            point.is_some_and(|point| {
                step.sets.colliders[other]
                    .shape()
                    .contains_point(&pose, point)
            })
        };
        let inside = pairs
            .iter()
            .copied()
            .filter(|key| is_inside(self.suspects[key].collider, self.suspects[key].thicker));
        crossing
            .chain(inside)
            .filter(|key| pairs.contains(key))
            .collect()
    }
}
