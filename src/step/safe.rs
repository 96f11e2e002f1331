//! The safe step: cuts a whole step short of its first impact, in the caller's own precision.

use super::edit::mover_count;
use crate::array::Each;
use crate::body::{Detection, Gaps, Rules};
use crate::inversion::{self, Inversion};
use crate::point::Trajectory;
use crate::query::Event;
use crate::traverse::Hit;
use crate::world::World;
use crate::{Error, Scalar, toi};

/// The first impact and the first inversion of a step, either of which stops it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Blockers {
    pub(crate) hit: Option<Hit>,
    pub(crate) inversion: Option<Inversion>,
}

impl Blockers {
    fn time(&self) -> Option<f64> {
        let times = [
            self.hit.map(|hit| hit.time),
            self.inversion.map(|inversion| inversion.time()),
        ];
        times.into_iter().flatten().reduce(f64::min)
    }
}

/// What became of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shortened {
    /// The share of the step that is left.
    pub(crate) time: f64,
    /// The first impact and inversion of the step before it was shortened.
    pub(crate) first: Blockers,
    /// What is in contact or flat at the start. If either is set, the step is unchanged.
    pub(crate) at_start: Blockers,
}

/// How a step is shortened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StepPolicy {
    /// The share of the time to an impact that is taken.
    pub(crate) fraction: f64,
    /// Pairs may approach to this share of their gap. With `None` they stay beyond all of it.
    pub(crate) approach: Option<f64>,
}

impl StepPolicy {
    pub(crate) const DEFAULT: Self = Self {
        fraction: 0.8,
        approach: None,
    };

    pub(crate) fn check(self) -> Result<(), Error> {
        toi::check_fraction(self.fraction)?;
        let share = self.approach.unwrap_or(1.0);
        let is_valid = share > 0.0 && share <= 1.0;
        Error::check_parameter(is_valid, "approach", share, "above 0 and at most 1")
    }

    /// What to sweep for, and under which rules.
    pub(crate) fn apply<'a>(self, detection: Detection, rules: &Rules<'a>) -> (Event, Rules<'a>) {
        let mut rules = *rules;
        rules.gaps.scale = self.approach.unwrap_or(1.0);
        match self.approach {
            Some(_) if detection == Detection::Touch => (Event::Approach, rules),
            _ => (Event::Impact(detection), rules),
        }
    }
}

impl World {
    /// Goes a fraction of the way to the first impact. Rounding to `T` moves the ends off the lines
    /// that were tested, so the step to them is swept again, and shortened until it is clear.
    ///
    /// The tetrahedra are of body 0. After an error the trajectories are as they were.
    pub(crate) fn shorten<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        policy: StepPolicy,
        tetrahedra: &[[u32; 4]],
    ) -> Result<Shortened, Error> {
        let ((event, rules), fraction) = (policy.apply(detection, rules), policy.fraction);
        let blockers = |world: &mut Self, event: Event, rules: &Rules| {
            let last_frame = event.horizon().last_frame();
            let inversion = inversion::first(tetrahedra.len(), |index| {
                world.corners(tetrahedra[index], last_frame)
            });
            world
                .first(event, rules)
                .map(|hit| Blockers { hit, inversion })
        };
        let first = blockers(self, event, &rules)?;
        let mut step = Shortened {
            time: 1.0,
            first,
            at_start: Blockers::default(),
        };
        let Some(time) = first.time() else {
            return Ok(step);
        };
        step.time = fraction * time;
        // A time of 0 can also be a contact before the least positive float.
        if time == 0.0 {
            let gaps = if event == Event::Approach {
                Gaps::NONE
            } else {
                rules.gaps
            };
            step.at_start = blockers(self, Event::Closeness, &Rules { gaps, ..rules })?;
            if step.at_start.time().is_some() {
                return Ok(step);
            }
        }
        let with_target = self.bodies.iter().filter(|(_, state)| state.has_target);
        let moving = Vec::from_iter(with_target.map(|(body, _)| body));
        step.time = self.edited(|world, edit| {
            toi::shorten_until_clear(time, fraction, |time| {
                for &body in &moving {
                    let (state, own) = (&world.bodies[body], edit.body(&world.bodies, body));
                    (0..mover_count(state)).for_each(|mover| own.shorten::<T>(state, mover, time));
                }
                edit.commit(&mut world.bodies);
                blockers(world, event, &rules).map(|first| first.time())
            })
        })?;
        Ok(step)
    }

    /// The trajectories of a tetrahedron of body 0, up to the start (0) or the end (1).
    #[inline]
    pub(crate) fn corners(&self, tetrahedron: [u32; 4], last_frame: usize) -> [Trajectory; 4] {
        let trajectories = &self.bodies[0].shape().trajectories;
        tetrahedron.each(|vertex| {
            trajectories[vertex as usize].each(|couple| [couple[0], couple[last_frame]])
        })
    }
}
