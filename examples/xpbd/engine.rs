//! The recipe. Contacts are constraints in the solver's substeps, and `resolve` guards the result.

use std::time::{Duration, Instant};

use ccd::Error;
use ccd::scene::{ContactSet, Report, ResolveOptions, Scene};
use glam::Vec3A;

use crate::solver::Solver;

pub const STEPS_PER_SECOND: u32 = 60;
pub const DT: f32 = 1.0 / STEPS_PER_SECOND as f32;

#[derive(Default)]
pub struct Engine {
    pub scene: Scene<f32>,
    pub solver: Solver,
    /// It knows where each body begins among the solver's vertices.
    pub contacts: ContactSet,
    pub options: ResolveOptions,
    pub contact_time: Duration,
    pub solver_time: Duration,
    pub guard_time: Duration,
}

impl Engine {
    /// `scripted` says where the vertices with no inverse mass are at the end of the step.
    pub fn step(&mut self, scripted: &[Vec3A]) -> Result<Report, Error> {
        let (scene, solver, contacts) = (&mut self.scene, &self.solver, &mut self.contacts);
        let mut solve = |contacts: &mut ContactSet| {
            let project = |x: &mut _, before: &_, done| contacts.project(x, before, done);
            timed(&mut self.solver_time, || {
                solver.solve(DT, scripted, project)
            })
        };

        // 1. Find what would meet if everything flew on, and solve with those contacts.
        let predicted = solver.predict(DT, scripted);
        timed(&mut self.contact_time, || {
            contacts.set_targets(scene, &predicted)
        })?;
        timed(&mut self.contact_time, || contacts.update(scene))?;
        let mut solution = solve(contacts)?;

        // 2. What was stopped hard, as by the floor, may now be in the way of something else.
        if timed(&mut self.contact_time, || {
            contacts.extend(scene, &solution.positions)
        })? {
            solution = solve(contacts)?;
        }

        // 3. Stop whatever would still pass through something, and go on from there.
        let (mut ends, options) = (solution.positions.clone(), self.options);
        let report = timed(&mut self.guard_time, || {
            contacts.resolve(scene, &mut ends, options)
        })?;
        self.solver
            .accept(DT, solution, ends, contacts.corrections());
        Ok(report)
    }
}

pub fn timed<R>(total: &mut Duration, work: impl FnOnce() -> R) -> R {
    let began = Instant::now();
    let result = work();
    *total += began.elapsed();
    result
}
