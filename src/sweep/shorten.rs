//! Cuts a step short of its first impact, in the caller's own precision.

use super::collect::Event;
use super::impact::Hit;
use super::instance::Instance;
use super::rules::{Detection, Gaps, Rules};
use super::world::World;
use crate::course::Motion;
use crate::inversion::{self, Inversion};
use crate::point::{Track, Xyz, between, position};
use crate::{Error, Scalar, toi};

/// The first of each kind of thing that stops a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Obstacles {
    pub(crate) hit: Option<Hit>,
    pub(crate) inversion: Option<Inversion>,
}

impl Obstacles {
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
    /// The tracks now end at this time of the step, unless there is something at its start.
    pub(crate) time: f64,
    pub(crate) first: Obstacles,
    pub(crate) at_start: Obstacles,
}

/// How a step is shortened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Caution {
    /// The share of the time to an impact that is taken.
    pub(crate) fraction: f64,
    /// The share of its gap that a pair may approach to, in place of staying beyond all of it.
    pub(crate) approach: Option<f64>,
}

impl Caution {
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
    pub(super) fn apply<'a>(self, detection: Detection, rules: &Rules<'a>) -> (Event, Rules<'a>) {
        let mut rules = *rules;
        rules.gaps.stretch = self.approach.unwrap_or(1.0);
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
    /// The tetrahedra are of body 0. After an error the tracks are as they were.
    pub(crate) fn shorten<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        caution: Caution,
        tetrahedra: &[[u32; 4]],
    ) -> Result<Shortened, Error> {
        let ((event, rules), fraction) = (caution.apply(detection, rules), caution.fraction);
        let obstacles = |world: &mut Self, event: Event, rules: &Rules| {
            let last_frame = event.horizon().last_frame();
            let inversion = inversion::first(tetrahedra.len(), |index| {
                world.corners(tetrahedra[index], last_frame)
            });
            world
                .first(event, rules)
                .map(|hit| Obstacles { hit, inversion })
        };
        let first = obstacles(self, event, &rules)?;
        let mut step = Shortened {
            time: 1.0,
            first,
            at_start: Obstacles::default(),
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
            step.at_start = obstacles(self, Event::Closeness, &Rules { gaps, ..rules })?;
            if step.at_start.time().is_some() {
                return Ok(step);
            }
        }
        self.save_targets();
        step.time = toi::shorten_until_clear(time, fraction, |time| {
            self.end_tracks(|from, to| T::nearest(between(from, to, time)).into());
            Ok(obstacles(self, event, &rules)
                .inspect_err(|_| self.end_tracks(|_, to| to))?
                .time())
        })?;
        Ok(step)
    }

    /// The tracks of a tetrahedron of body 0, up to the start (0) or the end (1).
    #[inline]
    pub(super) fn corners(&self, tetrahedron: [u32; 4], last_frame: usize) -> [Track; 4] {
        let tracks = &self.bodies[0].part().tracks;
        tetrahedron
            .map(|vertex| tracks[vertex as usize].map(|couple| [couple[0], couple[last_frame]]))
    }

    /// A rigid body's are the numbers of its pose, padded to three points.
    pub(super) fn save_targets(&mut self) {
        self.targets.clear();
        for (_, instance) in self.bodies.each_with_target() {
            if let Some(motion) = instance.motion() {
                let [x, y, z, w] = motion.quaternions[1];
                self.targets.extend([motion.centres[1], [x, y, z], [w; 3]]);
            } else {
                let tracks = instance.part().tracks.iter();
                self.targets.extend(tracks.map(|track| position(track, 1)));
            }
        }
    }

    /// Sets each coordinate's end from its start and its saved target.
    pub(super) fn end_tracks(&mut self, end: impl Fn(f64, f64) -> f64) {
        let mut targets = &self.targets[..];
        for (_, instance) in self.bodies.each_with_target() {
            if let Some(motion) = instance.motion() {
                instance.set_motion(ended(motion, targets, &end), false);
            } else {
                let couples = instance.part_mut().tracks.as_flattened_mut().iter_mut();
                for (couple, &target) in couples.zip(targets.as_flattened()) {
                    couple[1] = end(couple[0], target);
                }
            }
            targets = &targets[target_count(instance)..];
        }
    }
}

/// How many of the saved targets are a body's.
pub(super) fn target_count(instance: &Instance) -> usize {
    instance
        .motion()
        .map_or(instance.part().tracks.len(), |_| 3)
}

/// A motion with each number of its end from its start and its saved target. Both are linear in time, so a share of
/// the way stays on the same path.
pub(super) fn ended(motion: &Motion, targets: &[Xyz], end: impl Fn(f64, f64) -> f64) -> Motion {
    let (centre, rotation, targets) = (
        motion.centres[0],
        motion.quaternions[0],
        targets.as_flattened(),
    );
    let turned: [f64; 4] = core::array::from_fn(|i| end(rotation[i], targets[3 + i]));
    // A subnormal quaternion can round to zero.
    let turned = if turned == [0.0; 4] { rotation } else { turned };
    Motion::of(
        motion.pivot,
        [centre, core::array::from_fn(|k| end(centre[k], targets[k]))],
        [rotation, turned],
    )
}
