//! The sweep of soft bodies, against each other and against rigid ones.

use std::collections::BTreeSet;

use super::positions::Taken;
use super::rigid::RigidSweep;
use super::step::Step;
use crate::mirror::Mirror;
use crate::model::Key;
use crate::nearby::{self, Pairs};
use crate::settings::{Manner, sinking};

/// One round is the rule. Another follows when the world could not take a correction as it came, or when a
/// correction has brought new pairs near. From this one on, whatever is altered is held.
const LAST_CHANCE: usize = 5;

/// The most that a soft body may sink into a ball or a capsule, in Rapier's units of length.
const DEEPEST: f32 = 0.1;

#[derive(Clone, Default)]
pub(crate) struct SoftSweep {
    mirror: Mirror,
}

impl SoftSweep {
    pub fn run(&mut self, step: &mut Step, rigid: &mut RigidSweep) {
        let (mut pairs, mut held) = (find_pairs(step), BTreeSet::new());
        load(step, &mut self.mirror, &pairs, &held);
        if pairs.is_empty() {
            return;
        }
        step.open_cracks(&mut self.mirror, |step, mirror| {
            load(step, mirror, &pairs, &held)
        });
        for round in 1.. {
            let mut is_done = !step.resolve(&mut self.mirror);
            let (last_chance, count) = (round >= LAST_CHANCE, pairs.len());
            let taken = step.take_points(&self.mirror, last_chance, &mut held);
            let poses = step.take_poses(&self.mirror);
            let moved = Vec::from_iter(poses.iter().map(|own| own.0));
            // A body that something rigid has stopped stays there, and the soft ones give way.
            let stopped = rigid.follow(step, &moved);
            let locked = poses
                .iter()
                .filter(|own| own.1 == Taken::Altered)
                .map(|own| own.0);
            for body in stopped.into_iter().chain(locked) {
                is_done = false;
                held.insert(Key::Rigid(body.0));
            }
            if taken > Taken::Nothing || !moved.is_empty() {
                pairs.extend(find_pairs(step));
            }
            if is_done && taken < Taken::Altered && pairs.len() == count {
                break;
            }
            if last_chance {
                held.extend(moved.iter().map(|body| Key::Rigid(body.0)));
            }
            load(step, &mut self.mirror, &pairs, &held);
        }
    }
}

fn find_pairs(step: &mut Step) -> Pairs {
    let mut pairs = nearby::with_surfaces(step.sets, step.motions);
    pairs.retain(|&key| !step.leaves_out(key));
    pairs
}

fn load(step: &mut Step, mirror: &mut Mirror, pairs: &Pairs, held: &BTreeSet<Key>) {
    step.load(mirror, pairs, held, |key, need, models, sets| {
        let model = models.whole(key, sets)?;
        let deepest = DEEPEST * sets.integration_parameters.length_unit;
        let least_radius = model.radii.iter().copied().reduce(f32::min).unwrap_or(0.0);
        let manner = Manner {
            deepest,
            skin: sinking(least_radius, deepest)
                + sets.colliders[model.colliders.of(0)].contact_skin(),
            thickness: need.resting_distance,
            meets_rigid_bodies: model.surface.is_some(),
            may_turn: true,
        };
        Ok((model, manner))
    });
    mirror
        .carrying
        .retain(|key| mirror.members.contains_key(key));
}
