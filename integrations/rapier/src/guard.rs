//! The calls round a step.

use std::fmt;

use rapier3d::prelude::*;

use crate::error::{Error, Object};
use crate::events::{Events, Relay};
use crate::model::Models;
use crate::motions::Motions;
use crate::report::Report;
use crate::sets::Sets;
use crate::sleep::Sleep;
use crate::sweep::{Progress, RigidSweep, SoftSweep, Step};

/// Keeps one Rapier world from tunnelling.
///
/// It needs to be told nothing about the world. To go back to an earlier state of the world and get
/// the same bits again, go back to a clone of the guard from then.
#[derive(Clone, Default)]
pub struct Guard {
    motions: Motions,
    has_start: bool,
    models: Models,
    rigid: RigidSweep,
    soft: SoftSweep,
    sleep: Sleep,
    events: Events,
}

impl Guard {
    /// A guard that has seen no world yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the place of [`PhysicsWorld::step`].
    ///
    /// # Errors
    ///
    /// Something in the world is not finite or not valid. The step is taken all the same.
    pub fn step(&mut self, world: &mut PhysicsWorld) -> Result<Report, Error> {
        self.step_with_events(world, &(), &())
    }

    /// Takes the place of [`PhysicsWorld::step_with_events`]. The collision events describe the paths that
    /// were taken, with the guard's corrections.
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step).
    pub fn step_with_events(
        &mut self,
        world: &mut PhysicsWorld,
        hooks: &dyn PhysicsHooks,
        events: &dyn EventHandler,
    ) -> Result<Report, Error> {
        self.before_step(&world.bodies, &world.soft_bodies);
        let relay = Relay::new(events, &self.events);
        world.step_with_events(hooks, &relay);
        let mut sets = Sets::of(world, hooks);
        let (report, error) = self.mend(&mut sets);
        relay.finish(&report, &sets);
        error.map_or(Ok(report), Err)
    }

    /// Notes where everything starts. Call it just before [`PhysicsPipeline::step`], after all your
    /// own changes: what you have moved by then is a teleport, and is not swept.
    pub fn before_step(&mut self, bodies: &RigidBodySet, soft_bodies: &SoftBodySet) {
        self.motions.note_starts(bodies, soft_bodies);
        self.has_start = true;
    }

    /// Stops whatever has crossed since [`before_step`](Self::before_step). Call it just after
    /// [`PhysicsPipeline::step`].
    ///
    /// # Errors
    ///
    /// As for [`step`](Self::step), or there was no `before_step`.
    pub fn after_step(&mut self, mut sets: Sets) -> Result<Report, Error> {
        if !self.has_start {
            return Err(Error::NoStart);
        }
        let (report, error) = self.mend(&mut sets);
        error.map_or(Ok(report), Err)
    }

    fn mend(&mut self, sets: &mut Sets) -> (Report, Option<Error>) {
        self.has_start = false;
        let (mut report, mut error) = (Report::default(), quarantined(sets).map(Error::NotFinite));
        self.motions.note_ends(sets);
        self.models.update(sets);
        let mut step = Step {
            sets,
            motions: &mut self.motions,
            models: &mut self.models,
            report: &mut report,
            error: &mut error,
            carries: !self.sleep.is_near(),
            progress: Progress::default(),
        };
        self.rigid.run(&mut step);
        self.soft.run(&mut step, &mut self.rigid);
        step.set_velocities();
        self.sleep.update(&mut step);
        let (moved, is_dozing) = (step.progress.moved, !step.carries);

        self.move_particles(sets, &mut report);
        if !report.bodies.is_empty() {
            (sets.bodies).propagate_modified_body_positions_to_colliders(sets.colliders);
        }
        self.rigid.finish(&report.stopped);
        self.events
            .report(is_dozing, &moved, sets, &self.motions, &mut report);
        report.sort();
        (report, error)
    }

    fn move_particles(&self, sets: &mut Sets, report: &mut Report) {
        let mut has_moved_skin = false;
        for (&index, tracks) in &self.motions.soft {
            let (handle, count) = (SoftBodyHandle(index), report.particles.len());
            let body = &mut sets.soft_bodies[handle];
            // Without self contacts, the copies at a tear may stay in one place.
            let parts_copies = body.meshes().any(|mesh| mesh.self_contacts_enabled());
            for (particle, (&end, &target)) in tracks.end.iter().zip(&tracks.target).enumerate() {
                if end != target || (parts_copies && end != body.particle_position(particle)) {
                    body.set_particle_position(particle, end);
                    report.particles.push((handle, particle as u32));
                }
            }
            has_moved_skin |=
                report.particles.len() > count && body.meshes().any(|mesh| mesh.is_skinned());
        }
        // Rapier's next step brings other meshes up to date, but would use a skin as it is.
        if has_moved_skin {
            let parameters = sets.integration_parameters;
            (sets.soft_bodies).sync_particle_positions(
                sets.bodies,
                sets.colliders,
                parameters,
                &mut Vec::new(),
            );
        }
    }
}

/// The first thing that Rapier has disabled in this step for not being finite.
fn quarantined(sets: &Sets) -> Option<Object> {
    let all = sets.physics_pipeline.quarantine();
    let soft_body = all.soft_bodies().first().copied().map(Object::SoftBody);
    let body = all.bodies().first().copied().map(Object::RigidBody);
    let collider = all.colliders().first().copied().map(Object::Collider);
    soft_body.or(body).or(collider)
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").finish_non_exhaustive()
    }
}
