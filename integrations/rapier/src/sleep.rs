//! Lets what the guard carries fall asleep.
//!
//! Rapier sees such a body fall in every step, and wakes whatever is moved. So it has to get through one step with no
//! correction. Once it has been still for long enough, it gets the velocity that undoes one step's fall. The next
//! step then ends where it began, and the body is put to sleep there.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::data::Index;
use rapier3d::prelude::*;

use crate::motions::turn_between;
use crate::sets::Sets;
use crate::sweep::Step;

/// A soft body is known by its root among the rigid bodies.
#[derive(Clone, Default)]
pub(crate) struct Sleep {
    /// For how long each carried body has been still.
    times: BTreeMap<Index, f32>,
    /// The bodies that are in that last step.
    dozing: Vec<Index>,
}

impl Sleep {
    /// In such a step, ground only stops what would cross it.
    pub fn is_near(&self) -> bool {
        !self.dozing.is_empty()
    }

    /// It comes after the velocities have been set.
    pub fn update(&mut self, step: &mut Step) {
        let stopped = step
            .report
            .stopped
            .iter()
            .flat_map(|&[a, b]| [[a, b], [b, a]]);
        let carried = stopped.filter(|&[ground, own]| step.sets.carries(ground, own));
        let carried = BTreeSet::from_iter(carried.filter_map(|[_, own]| root_of(own, step.sets)));
        if self.is_near() {
            for index in std::mem::take(&mut self.dozing) {
                self.times.remove(&index);
                let is_written = step.progress.moved.contains_key(&index)
                    || step
                        .report
                        .particles
                        .iter()
                        .any(|&(own, _)| step.sets.soft_bodies[own].root_body().0 == index);
                if !is_written && is_still(index, step) {
                    put_to_sleep(RigidBodyHandle(index), step.sets);
                    step.report.bodies.push(RigidBodyHandle(index));
                }
            }
            return;
        }
        let dt = step.sets.integration_parameters.dt;
        let still = carried.into_iter().filter(|&own| is_still(own, step));
        self.times = still
            .map(|own| (own, self.times.get(&own).unwrap_or(&0.0) + dt))
            .collect();
        let is_due = |own: Index| {
            let rule = step.sets.bodies[RigidBodyHandle(own)].activation();
            rule.is_eligible_for_sleep()
                || self
                    .times
                    .get(&own)
                    .is_some_and(|&time| time >= rule.time_until_sleep)
        };
        // Rapier puts only whole islands to sleep.
        let may_sleep = |&own: &Index| {
            is_due(own)
                && neighbours(RigidBodyHandle(own), step.sets)
                    .into_iter()
                    .all(is_due)
        };
        self.dozing = self.times.keys().copied().filter(may_sleep).collect();
        self.dozing
            .iter()
            .for_each(|&own| undo_the_next_fall(own, step));
    }
}

fn root_of(collider: ColliderHandle, sets: &Sets) -> Option<Index> {
    let handle = sets.colliders[collider].parent()?;
    let soft_body = sets.bodies[handle]
        .soft_body()
        .and_then(|own| sets.soft_bodies.get(own));
    Some(soft_body.map_or(handle, SoftBody::root_body).0)
}

/// This is Rapier's own rule, but for where the body really went.
fn is_still(index: Index, step: &Step) -> bool {
    let Some(body) = step.sets.bodies.get(RigidBodyHandle(index)) else {
        return false;
    };
    let parameters = step.sets.integration_parameters;
    let most = 2.0
        * body.activation().normalized_linear_threshold
        * parameters.length_unit
        * parameters.dt;
    match body
        .soft_body()
        .and_then(|own| step.motions.soft.get(&own.0))
    {
        Some(tracks) => tracks
            .start
            .iter()
            .zip(&tracks.end)
            .all(|(from, to)| from.distance(*to) < most),
        None => {
            let poses @ [from, to] = step.motions.poses(RigidBodyHandle(index), step.sets.bodies);
            from.translation.distance(to.translation)
                + turn_between(poses) * body.mass_properties().max_extent()
                < most
        }
    }
}

/// The bodies that one touches or is tied to, but for fixed ones.
fn neighbours(handle: RigidBodyHandle, sets: &Sets) -> Vec<Index> {
    let soft_body = sets.bodies[handle]
        .soft_body()
        .map(|own| &sets.soft_bodies[own]);
    let meshes = soft_body
        .into_iter()
        .flat_map(|own| own.meshes().map(SoftCollisionMesh::collider));
    let colliders = sets.bodies[handle]
        .colliders()
        .iter()
        .copied()
        .chain(meshes);
    let pairs = colliders.flat_map(|own| sets.narrow_phase.contact_pairs_with(own));
    let touched = pairs
        .filter(|pair| pair.has_any_active_contact())
        .flat_map(|pair| [pair.collider1, pair.collider2]);
    let joined = sets
        .impulse_joints
        .attached_joints(handle)
        .flat_map(|(a, b, ..)| [a.0, b.0]);
    let holders = soft_body
        .into_iter()
        .flat_map(|own| own.particle_attachments())
        .map(|own| own.body.0);
    let all = touched
        .filter_map(|own| root_of(own, sets))
        .chain(joined)
        .chain(holders);
    all.filter(|&own| {
        sets.bodies
            .get(RigidBodyHandle(own))
            .is_some_and(|body| !body.is_fixed())
    })
    .collect()
}

fn undo_the_next_fall(index: Index, step: &mut Step) {
    let (handle, rate) = (
        RigidBodyHandle(index),
        step.sets.integration_parameters.inv_dt(),
    );
    if let Some(own) = step.sets.bodies[handle].soft_body() {
        let tracks = &step.motions.soft[&own.0];
        for particle in tracks.corrected() {
            let velocity = (tracks.start[particle] - tracks.target[particle]) * rate;
            step.sets.soft_bodies[own].set_particle_velocity(particle, velocity);
        }
    } else if let Some(asked) = step.progress.moved.get(&index) {
        let [start, _] = step.motions.poses(handle, step.sets.bodies);
        step.sets.bodies[handle].set_linvel((start.translation - asked.translation) * rate, false);
        step.sets.bodies[handle].set_angvel(Vector::ZERO, false);
    }
}

fn put_to_sleep(handle: RigidBodyHandle, sets: &mut Sets) {
    let soft_body = sets.bodies[handle]
        .soft_body()
        .map(|own| &sets.soft_bodies[own]);
    let clusters = soft_body.into_iter().flat_map(SoftBody::live_clusters);
    for own in clusters.map(|(_, cluster)| cluster.proxy()).chain([handle]) {
        sets.bodies[own].sleep();
    }
}
