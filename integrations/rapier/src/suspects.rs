//! The pairs of rigid colliders in which a core may have gone through something, and how far each may sink.

use std::collections::BTreeMap;

use rapier3d::data::Index;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rapier3d::prelude::*;

use crate::cores::{Cores, USUAL_SHRINKING};
use crate::motions::{Motions, turn_between};
use crate::nearby::{Pairs, Swept, pair};
use crate::parting::Hull;
use crate::path::Path;
use crate::sets::Sets;

/// Rapier's own sweep leaves a body sunk by up to 1.25 times its allowed error. This has a little to spare.
const AFTER_A_SWEEP: f32 = 1.5;

/// A share of the thinnest core's half thickness. What has crept less is not looked at, so a resting body costs next
/// to nothing. Two such creeps must be less than the difference between the usual core and the smallest.
const CREEP: f32 = 1.0 / 32.0;

/// The thinner collider of a pair, and the depth to which it may sink into the other.
#[derive(Clone, Copy)]
pub(crate) struct Sinking {
    pub collider: ColliderHandle,
    pub thicker: ColliderHandle,
    pub depth: f32,
    /// How far any point of either moves in the step, as the other sees it.
    pub closing: f32,
    /// The guard has to carry one on the other.
    pub is_carried: bool,
}

pub(crate) type Suspects = BTreeMap<[Index; 2], Sinking>;

/// What a search keeps from step to step.
#[derive(Clone, Default)]
pub(crate) struct Search {
    pub cores: Cores,
    /// The pairs that the guard has stopped and that have been fast ever since, up to the last step and in this one.
    watched: [Pairs; 2],
    /// How far any point of each body has moved since its pairs were last looked at, by its slot.
    /// It is `None` for a body that has no depth to spare, such as a sheet or what ground may have to carry.
    creeps: Vec<(RigidBodyHandle, Option<f32>)>,
    /// The least half thickness of any core so far.
    thinnest: Option<f32>,
    /// The colliders that this step looks at, and the index of each among them by its slot.
    movers: Vec<Mover>,
    indices: Vec<u32>,
    hull: Hull,
}

#[derive(Clone)]
struct Mover {
    collider: ColliderHandle,
    has_ccd: bool,
    /// It may sink into whatever it meets.
    has_depth: bool,
    path: Path,
    travel: f32,
}

impl Search {
    /// Those of Rapier's own step, in which one of the two bodies has CCD enabled.
    pub fn of_step(&mut self, sets: &Sets, motions: &Motions) -> Suspects {
        let mut suspects = Suspects::new();
        if !motions.has_bullets {
            return suspects;
        }
        self.find_movers(sets, motions);
        let (movers, mut near) = (std::mem::take(&mut self.movers), Vec::new());
        for mover @ Mover {
            collider: own,
            travel,
            ..
        } in &movers
        {
            // The faster of two finds the pair. The slower has then stayed within this travel of where it ends.
            near.clear();
            // Rapier has paired all that started within its reach, and cores are further apart than their shapes.
            let sinking =
                self.thinnest.filter(|_| mover.has_depth).unwrap_or(0.0) * USUAL_SHRINKING;
            if 2.0 * travel <= sets.reach() + sinking {
                let known = sets.narrow_phase.contact_pairs_with(*own);
                near.extend(known.map(|pair| {
                    if pair.collider1 == *own {
                        pair.collider2
                    } else {
                        pair.collider1
                    }
                }));
            } else {
                near.extend(sets.colliders_in(&mover.path.bounds().loosened(*travel)));
            }
            for &other in &near {
                let index = self.indices.get(slot(other)).copied().unwrap_or(u32::MAX);
                let path = match movers.get(index as usize) {
                    Some(found) => {
                        let is_faster = (*travel, own.0) > (found.travel, other.0);
                        (is_faster
                            && (mover.has_ccd || found.has_ccd)
                            && mover.path.is_near(&found.path))
                        .then_some(found.path)
                    }
                    None if mover.has_ccd
                        || sets.parent(other).is_some_and(RigidBody::is_ccd_enabled) =>
                    {
                        self.path(other, sets, motions)
                    }
                    None => None,
                };
                if let Some(path) = path {
                    self.consider([*own, other], [&mover.path, &path], sets, &mut suspects);
                }
            }
        }
        self.movers = movers;
        suspects
    }

    fn find_movers(&mut self, sets: &Sets, motions: &Motions) {
        self.movers.clear();
        self.indices.clear();
        for (handle, body, poses) in motions.rigid(sets.bodies) {
            let (index, masses) = (handle.into_raw_parts().0 as usize, body.mass_properties());
            self.creeps
                .resize(self.creeps.len().max(index + 1), Default::default());
            let (known, creep) = &mut self.creeps[index];
            let has_moved = poses[0] != poses[1];
            if has_moved && let Some(creep) = creep {
                let arm = masses.max_extent() + masses.local_mprops.local_com.abs().element_sum();
                *creep +=
                    poses[0].translation.distance(poses[1].translation) + turn_between(poses) * arm;
            }
            // A body that is new is looked at, so that its core counts among the thinnest.
            let most = CREEP * self.thinnest.unwrap_or(0.0);
            if *known == handle && (!has_moved || creep.is_some_and(|own| own <= most)) {
                continue;
            }
            self.creeps[index] = (handle, body.is_dynamic().then_some(0.0));
            for &collider in body.colliders() {
                if let Some(path) = self.path(collider, sets, motions) {
                    self.indices
                        .resize(self.indices.len().max(slot(collider) + 1), u32::MAX);
                    let has_depth = path.half_thickness.is_some() && !sets.is_mesh(collider);
                    self.creeps[index].1.take_if(|_| !has_depth);
                    self.indices[slot(collider)] = self.movers.len() as u32;
                    let travel = path.shift().length() + path.swing();
                    self.movers.push(Mover {
                        collider,
                        has_ccd: body.is_ccd_enabled(),
                        has_depth,
                        path,
                        travel,
                    });
                }
            }
        }
    }

    /// Those of bodies that the guard has moved, with anything that they may collide with.
    pub fn of_moved(
        &mut self,
        moved: &[RigidBodyHandle],
        sets: &Sets,
        motions: &Motions,
    ) -> Suspects {
        let mut suspects = Suspects::new();
        if moved.is_empty() {
            return suspects;
        }
        let movers = Swept::of_rigid_movers(sets, motions);
        for &handle in moved {
            for &own in sets.bodies[handle].colliders() {
                let Some(path) = self.path(own, sets, motions) else {
                    continue;
                };
                let bounds = path.bounds();
                let passing = movers
                    .iter()
                    .filter(|other| other.bounds.intersects(&bounds));
                for other in sets
                    .colliders_in(&bounds)
                    .chain(passing.map(|other| other.collider))
                {
                    if let Some(other_path) = self
                        .path(other, sets, motions)
                        .filter(|own| own.is_near(&path))
                    {
                        self.consider([own, other], [&path, &other_path], sets, &mut suspects);
                    }
                }
            }
        }
        suspects
    }

    pub fn end_step(&mut self, stopped: &[[ColliderHandle; 2]]) {
        self.watched = [std::mem::take(&mut self.watched[1]), Pairs::new()];
        self.watched[0].extend(stopped.iter().map(|&own| pair(own)));
    }

    fn path(&mut self, handle: ColliderHandle, sets: &Sets, motions: &Motions) -> Option<Path> {
        let path = Path::of(handle, &mut self.cores, sets, motions)?;
        self.thinnest = self
            .thinnest
            .into_iter()
            .chain(path.half_thickness)
            .reduce(f32::min);
        Some(path)
    }

    fn consider(
        &mut self,
        colliders @ [own, other]: [ColliderHandle; 2],
        [path, other_path]: [&Path; 2],
        sets: &Sets,
        found: &mut Suspects,
    ) {
        let [a, b] = colliders.map(|own| &sets.colliders[own]);
        if a.parent() == b.parent() {
            return;
        }
        let is_other_thinner = (other_path.half_thickness)
            .is_some_and(|half| path.half_thickness.is_none_or(|own| half < own));
        let ([thin, thick], [inner, outer]) = match is_other_thinner {
            true => ([other, own], [other_path, path]),
            false => ([own, other], [path, other_path]),
        };
        let closing = inner.shift().distance(outer.shift()) + inner.swing() + outer.swing();
        // Rapier has no contacts for what the guard carries. That rests a little above the ground, and stays a suspect.
        let is_carried = sets.carries(thin, thick) || sets.carries(thick, thin);
        let is_arriving = !is_carried && self.is_arriving([thin, thick], closing, sets);
        let (depth, lift) = match is_carried {
            true => (0.0, 2.0 * sets.slop() + a.contact_skin() + b.contact_skin()),
            false => (self.depth([thin, thick], is_arriving, sets), 0.0),
        };

        // In the frame of the thicker one, a point's acceleration has a part from each turn, and one from both.
        // A path strays from its chord by an eighth of that. Twice as much allows for turns that are not steady.
        let distance = inner.centres[0].distance(outer.centres[0]) + inner.arm + closing;
        let bend = (inner.turn * inner.swing()
            + outer.turn * (outer.turn * distance + 2.0 * closing))
            / 4.0;
        let poses = [0, 1].map(|end| outer.poses[end].inv_mul(&inner.poses[end]));
        let core = self.cores.of(thin);
        self.hull.set(core.vertices(depth), poses, bend + lift);
        // The normal of Rapier's contact at the start costs least. That at the end takes a search.
        let hint = |attempt: usize| match attempt {
            0 => {
                let pair = sets.narrow_phase.contact_pair(thin, thick)?;
                let normal =
                    outer.poses[0].rotation.inverse() * pair.find_deepest_contact()?.0.data.normal;
                (if pair.collider1 == thick {
                    normal
                } else {
                    -normal
                })
                .try_normalize()
            }
            _ => {
                let [shape, own] = [thick, thin].map(|own| sets.colliders[own].shape());
                shape.as_support_map().and(own.as_support_map())?;
                let found = contact(&Pose::IDENTITY, shape, &poses[1], own, f32::MAX).ok()??;
                found.normal1.try_normalize()
            }
        };
        let is_parted = core.is_known
            && self
                .hull
                .is_parted_from(sets.colliders[thick].shape(), &hint);
        let is_dynamic = |own| {
            sets.parent(own)
                .is_some_and(|body| body.body_type() == RigidBodyType::Dynamic)
        };
        if !is_parted && (is_dynamic(own) || is_dynamic(other)) && sets.collide(colliders) {
            found.entry(pair(colliders)).or_insert(Sinking {
                collider: thin,
                thicker: thick,
                depth,
                closing,
                is_carried,
            });
        }
    }

    fn is_arriving(
        &mut self,
        colliders @ [thin, _]: [ColliderHandle; 2],
        closing: f32,
        sets: &Sets,
    ) -> bool {
        let reach = sets.reach();
        if closing <= reach.max(2.0 * self.cores.of(thin).half_thickness) {
            return false;
        }
        // What the guard has stopped touches with one corner, while the rest of it swings on.
        let is_watched = self.watched[0].contains(&pair(colliders));
        self.watched[1].extend(is_watched.then(|| pair(colliders)));
        is_watched || !sets.are_in_contact(colliders)
    }

    /// How far Rapier lets the thinner of two sink when all goes well.
    fn depth(
        &self,
        colliders @ [thin, _]: [ColliderHandle; 2],
        is_arriving: bool,
        sets: &Sets,
    ) -> f32 {
        let usual = self.cores.of(thin).usual_depth();
        if !is_arriving {
            return usual;
        }
        // Two bullets in flight have sunk into nothing, and Rapier never sweeps them against each other.
        let is_in_flight = |own| {
            let mut pairs = sets.narrow_phase.contact_pairs_with(own);
            sets.parent(own)
                .is_some_and(|body| body.is_dynamic() && body.is_ccd_enabled())
                && !pairs.any(ContactPair::has_any_active_contact)
        };
        if colliders.into_iter().all(is_in_flight) {
            0.0
        } else {
            usual.min(AFTER_A_SWEEP * sets.slop())
        }
    }
}

fn slot(collider: ColliderHandle) -> usize {
    collider.into_raw_parts().0 as usize
}
