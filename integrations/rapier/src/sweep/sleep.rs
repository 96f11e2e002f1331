//! Lets a soft body fall asleep that the guard carries.
//!
//! Rapier sees such a body fall in every step, and wakes whatever is written to. So it has to get through one step
//! with no correction. Once it has been still for long enough, its particles get the velocities that undo one
//! step's fall. The next step then ends where it began, and the body is put to sleep there.

use std::collections::BTreeMap;

use rapier3d::data::Index;
use rapier3d::prelude::*;

use super::step::Step;
use crate::sets::Sets;

#[derive(Clone, Default)]
pub(super) struct Sleep {
    /// For how long each carried body has been still.
    times: BTreeMap<Index, f32>,
    /// The bodies that are in that last step.
    dozing: Vec<Index>,
}

impl Sleep {
    pub fn is_near(&self) -> bool {
        !self.dozing.is_empty()
    }

    pub fn update(&mut self, step: &mut Step, is_carrying: bool) {
        let (dozing, mut times) = (
            std::mem::take(&mut self.dozing),
            std::mem::take(&mut self.times),
        );
        let parameters = step.sets.integration_parameters;
        let mut due = Vec::new();
        for (&index, tracks) in step.motions.soft.iter().filter(|_| is_carrying) {
            let root = step.sets.soft_bodies[SoftBodyHandle(index)].root_body();
            let Some(rule) = step.sets.bodies.get(root).map(|root| *root.activation()) else {
                continue;
            };
            // This is Rapier's own rule, but on where the particles really went.
            let most =
                2.0 * rule.normalized_linear_threshold * parameters.length_unit * parameters.dt;
            let is_still = tracks
                .start
                .iter()
                .zip(&tracks.end)
                .all(|(from, to)| from.distance(*to) < most);
            let is_written = step
                .report
                .particles
                .iter()
                .any(|(body, _)| body.0 == index)
                || tracks.end != tracks.target;
            if is_still && !is_written && dozing.contains(&index) {
                let body = &step.sets.soft_bodies[SoftBodyHandle(index)];
                for (_, cluster) in body.live_clusters() {
                    step.sets.bodies[cluster.proxy()].sleep();
                }
            } else if is_still && is_written && !dozing.contains(&index) {
                let time = times.remove(&index).unwrap_or(0.0) + parameters.dt;
                self.times.insert(index, time);
                due.extend((time >= rule.time_until_sleep).then_some(index));
            }
        }
        self.dozing = Vec::from_iter(
            due.iter()
                .copied()
                .filter(|&own| is_undisturbed(own, &due, step.sets)),
        );
        for &index in &self.dozing {
            let (handle, tracks) = (SoftBodyHandle(index), &step.motions.soft[&index]);
            for particle in tracks.corrected() {
                let velocity =
                    (tracks.start[particle] - tracks.target[particle]) * parameters.inv_dt();
                step.sets.soft_bodies[handle].set_particle_velocity(particle, velocity);
            }
        }
    }
}

/// Whether all that a body touches or is attached to would sleep too. Rapier puts only whole islands to sleep.
fn is_undisturbed(index: Index, due: &[Index], sets: &Sets) -> bool {
    let body = &sets.soft_bodies[SoftBodyHandle(index)];
    let pairs = body
        .meshes()
        .flat_map(|mesh| sets.narrow_phase.contact_pairs_with(mesh.collider()));
    let touched = pairs.filter(|pair| pair.has_any_active_contact());
    let touched = touched
        .flat_map(|pair| [pair.collider1, pair.collider2])
        .filter_map(|own| sets.parent(own));
    let holders = body
        .particle_attachments()
        .iter()
        .filter_map(|own| sets.bodies.get(own.body));
    touched.chain(holders).all(|other| {
        other.is_fixed()
            || other.activation().is_eligible_for_sleep()
            || other.soft_body().is_some_and(|own| due.contains(&own.0))
    })
}
