//! The recipe. Contacts are constraints in the solver's substeps, and `resolve` guards the result.

use std::ops::Range;
use std::time::{Duration, Instant};

use ccd::Error;
use ccd::scene::{Body, BodyHandle, ContactPoint, Report, ResolveOptions, Scene};
use glam::Vec3A;

use crate::solver::{Contact, Solution, Solver};

pub const STEPS_PER_SECOND: u32 = 60;
pub const DT: f32 = 1.0 / STEPS_PER_SECOND as f32;

/// Contacts are looked for again when more than this share of the vertices end this far from their
/// prediction.
const DETOUR_SHARE: f32 = 0.05;
const DETOUR: f32 = 0.005;

#[derive(Default)]
pub struct Engine {
    pub scene: Scene<f32>,
    pub solver: Solver,
    /// How far beyond their thickness contacts are looked for. It allows for the solver's taking
    /// vertices elsewhere than predicted.
    pub margin: f32,
    pub friction: f32,
    /// By the index of each body's handle.
    members: Vec<Member>,
    found: Vec<ContactPoint>,
    pub contact_time: Duration,
    pub solver_time: Duration,
    pub guard_time: Duration,
}

struct Member {
    body: BodyHandle,
    /// Its place among the solver's vertices.
    vertices: Range<usize>,
    is_fixed: bool,
}

impl Engine {
    /// Adds the body of the vertices that the solver has been given since the last one.
    pub fn insert(&mut self, body: Body<f32>, is_fixed: bool) -> Result<(), Error> {
        let first = self.members.last().map_or(0, |member| member.vertices.end);
        let vertices = first..self.solver.positions.len();
        let body = self
            .scene
            .insert(body.inverse_masses(&self.solver.inverse_masses[vertices.clone()]))?;
        self.members.push(Member {
            body,
            vertices,
            is_fixed,
        });
        Ok(())
    }

    /// `scripted` says where the vertices with no inverse mass are at the end of the step.
    pub fn step(&mut self, scripted: &[Vec3A]) -> Result<Report, Error> {
        // 1. Find what would meet if everything flew on, and solve with those contacts. They give
        // the thickness.
        let (predicted, mut contacts) = (self.solver.predict(DT, scripted), Vec::new());
        let mut solution = self.solve_along(&predicted, scripted, &mut contacts)?;

        // 2. What was stopped hard, as by the floor, may now be in the way of something else.
        let ends = predicted.iter().zip(&solution.positions);
        let detours = ends.filter(|(predicted, solved)| predicted.distance(**solved) > DETOUR);
        if detours.count() as f32 > DETOUR_SHARE * predicted.len() as f32 {
            solution = self.solve_along(&solution.positions, scripted, &mut contacts)?;
        }

        // 3. Stop whatever would still pass through something. This gives the guarantee.
        let began = Instant::now();
        set_targets(&mut self.scene, &self.members, &solution.positions)?;
        let report = self
            .scene
            .resolve_with(ResolveOptions::new().cores_only(true))?;
        self.guard_time += began.elapsed();

        // 4. Go on from the guard's positions.
        let mut ends = Vec::new();
        for member in &self.members {
            ends.extend(
                self.scene
                    .positions(member.body)?
                    .iter()
                    .map(|&end| Vec3A::from(end)),
            );
        }
        self.solver.accept(DT, &solution, ends);
        Ok(report)
    }

    /// Adds the contacts on the way to `ends`, and solves the step.
    fn solve_along(
        &mut self,
        ends: &[Vec3A],
        scripted: &[Vec3A],
        contacts: &mut Vec<Contact>,
    ) -> Result<Solution, Error> {
        let began = Instant::now();
        set_targets(&mut self.scene, &self.members, ends)?;
        self.scene.contacts_into(self.margin, &mut self.found)?;
        self.contact_time += began.elapsed();

        let began = Instant::now();
        for found in &self.found {
            // A contact in a tangle would hold it in place.
            if self.scene.is_let_go(found.pair())? {
                continue;
            }
            let number = |(body, vertex): (BodyHandle, u32)| {
                self.members[body.index() as usize].vertices.start + vertex as usize
            };
            contacts.push(Contact {
                vertices: found.pair().points().map(number),
                weights: found.weights().map(|weight| weight as f32),
                normal: found.normal().map(|x| x as f32).into(),
                distance: found.distance() as f32,
                gap: found.gap() as f32,
                friction: self.friction,
            });
        }
        let solution = self.solver.solve(DT, scripted, contacts);
        self.solver_time += began.elapsed();
        Ok(solution)
    }
}

fn set_targets(scene: &mut Scene<f32>, members: &[Member], targets: &[Vec3A]) -> Result<(), Error> {
    let mut moving = members.iter().filter(|member| !member.is_fixed);
    moving.try_for_each(|member| scene.set_target(member.body, &targets[member.vertices.clone()]))
}
