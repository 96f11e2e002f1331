//! The calls that take a step as it is, or shorten it.

use std::sync::Arc;

use super::handle::BodyHandle;
use super::results::{Impact, Pair};
use super::store::Scene;
use crate::array::Each;
use crate::body::{Detection, Geometry};
use crate::point::{narrow, position};
use crate::step::StepPolicy;
use crate::{Error, Scalar, threads};

/// The settings of [`Scene::safe_step`] and [`Scene::local_step`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct StepOptions(StepPolicy);

impl StepOptions {
    /// The defaults.
    pub const fn new() -> Self {
        Self(StepPolicy::DEFAULT)
    }

    /// The share of the time to an impact that is taken: above 0 and below 1, and 0.8 by default.
    pub const fn step_fraction(mut self, step_fraction: f64) -> Self {
        self.0.fraction = step_fraction;
        self
    }

    /// Lets things that rest at their gap slide and leave. Every pair may approach to this share of
    /// its gap, and one that starts closer may come no closer. See
    /// [`mesh::Options::approach`](crate::mesh::Options::approach).
    pub const fn approach(mut self, share: f64) -> Self {
        self.0.approach = Some(share);
        self
    }
}

impl Default for StepOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// How much of a step [`Scene::local_step`] has left.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalStep {
    shares: Vec<Vec<f64>>,
    in_contact: Vec<Pair>,
}

impl LocalStep {
    /// The share of its own step that each of a body's vertices takes. It is empty for a body that
    /// had no target, and a rigid body has one for all.
    pub fn shares(&self, body: BodyHandle) -> &[f64] {
        self.shares
            .get(body.index() as usize)
            .map_or(&[], Vec::as_slice)
    }

    /// The pairs that are in contact at the start, in order. Their vertices stay there.
    pub fn in_contact(&self) -> &[Pair] {
        &self.in_contact
    }
}

/// How much of a step [`Scene::safe_step`] has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SafeStep {
    time: f64,
    impact: Option<Impact>,
    starts_in_contact: bool,
}

impl SafeStep {
    /// The share of the step: 1 for all of it, and 0 when it starts in contact.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The first impact of the whole step, if it had one.
    pub fn impact(&self) -> Option<Impact> {
        self.impact
    }

    /// Whether that impact's pair is within its gap at the start, so that no part of the step is
    /// clear.
    pub fn starts_in_contact(&self) -> bool {
        self.starts_in_contact
    }
}

impl<T: Scalar> Scene<T> {
    /// Takes the step as it is: the targets become the positions, and are cleared.
    pub fn advance(&mut self) {
        self.tangles = None;
        for (body, state) in self.world.bodies.each_with_target() {
            if let Some((record, motion)) = self.records.at_mut(body).zip(state.motion()) {
                record.geometry = Geometry::Rigid((
                    narrow(motion.centres[1]),
                    motion.quaternions[1].each(T::nearest),
                ));
            } else if let Some(record) = self.records.at_mut(body) {
                let trajectories = &state.shape().trajectories;
                threads::fill(
                    Arc::make_mut(&mut record.positions),
                    trajectories.len(),
                    |vertex| narrow(position(&trajectories[vertex], 1)),
                );
            }
            state.rest_at(1);
        }
    }

    /// Draws back the targets of the vertices that would collide, those of scripted bodies too, and
    /// leaves the others. The step to them is then clear, also after rounding, but for the pairs that
    /// are [in contact](LocalStep::in_contact). [`advance`](Self::advance) takes it.
    ///
    /// # Errors
    ///
    /// An option is out of its range.
    pub fn local_step(&mut self, StepOptions(policy): StepOptions) -> Result<LocalStep, Error> {
        policy.check()?;
        self.query(0.0, |world, rules, names| {
            let step = world.shorten_locally::<T>(Detection::Touch, rules, policy, &[])?;
            Ok(LocalStep {
                shares: step.shares,
                in_contact: step
                    .in_contact
                    .into_iter()
                    .map(|pair| names.pair(pair))
                    .collect(),
            })
        })
    }

    /// Draws all targets back to [a fraction](StepOptions::step_fraction) of the way to the first
    /// impact, if there is one. The step to them is then clear, also after rounding, and
    /// [`advance`](Self::advance) takes it. If it starts in contact, the targets are cleared.
    ///
    /// # Errors
    ///
    /// An option is out of its range.
    pub fn safe_step(&mut self, StepOptions(policy): StepOptions) -> Result<SafeStep, Error> {
        policy.check()?;
        let shortened = self.query(0.0, |world, rules, _| {
            world.shorten::<T>(Detection::Touch, rules, policy, &[])
        })?;
        let starts_in_contact = shortened.at_start.hit.is_some();
        if starts_in_contact {
            self.world
                .bodies
                .each_with_target()
                .for_each(|(_, state)| state.rest_at(0));
        }
        let hit = shortened.at_start.hit.or(shortened.first.hit);
        Ok(SafeStep {
            time: shortened.time,
            impact: hit.map(|hit| self.records.impact(&hit)),
            starts_in_contact,
        })
    }
}
