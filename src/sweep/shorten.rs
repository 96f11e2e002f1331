//! Cuts a step short of its first impact, in the caller's own precision.

use super::collect::Event;
use super::impact::{Hit, Site};
use super::rules::{Detection, Gaps, Rules};
use super::world::World;
use crate::point::position;
use crate::{Error, Scalar};

/// What became of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortened {
    Full,
    /// The tracks now end at this time of the step, which is short of the hit.
    Partial(f64, Hit),
    /// The tracks are as they were.
    InContact(Site),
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
        let (fraction, share) = (self.fraction, self.approach.unwrap_or(1.0));
        let is_valid = fraction > 0.0 && fraction < 1.0;
        Error::check_parameter(is_valid, "step_fraction", fraction, "above 0 and below 1")?;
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
    /// After an error the tracks are as they were.
    pub(crate) fn shorten<T: Scalar>(
        &mut self,
        detection: Detection,
        rules: &Rules,
        caution: Caution,
    ) -> Result<Shortened, Error> {
        let ((event, rules), fraction) = (caution.apply(detection, rules), caution.fraction);
        let rules = &rules;
        let Some(first) = self.first(event, rules)? else {
            return Ok(Shortened::Full);
        };
        // A time of 0 can also be a contact before the least positive float.
        let gaps = if event == Event::Approach {
            Gaps::NONE
        } else {
            rules.gaps
        };
        if first.time == 0.0
            && let Some(close) = self.first(Event::Closeness, &Rules { gaps, ..*rules })?
        {
            return Ok(Shortened::InContact(close.site));
        }
        self.save_targets();
        let mut time = fraction * first.time;
        // The time at least halves, and the start, which it ends at, is clear.
        loop {
            self.end_tracks(|from, to| T::nearest(between(from, to, time)).into());
            match self.first(event, rules) {
                Ok(Some(again)) => time *= (fraction * again.time).min(0.5),
                Ok(None) => return Ok(Shortened::Partial(time, first)),
                Err(error) => {
                    self.end_tracks(|_, to| to);
                    return Err(error);
                }
            }
        }
    }

    pub(super) fn save_targets(&mut self) {
        self.targets.clear();
        for (_, instance) in self.bodies.each_with_target() {
            let tracks = instance.part().tracks.iter();
            self.targets.extend(tracks.map(|track| position(track, 1)));
        }
    }

    /// Sets each coordinate's end from its start and its saved target.
    pub(super) fn end_tracks(&mut self, end: impl Fn(f64, f64) -> f64) {
        let mut targets = self.targets.as_flattened().iter();
        for (_, instance) in self.bodies.each_with_target() {
            for (couple, &target) in instance
                .part_mut()
                .tracks
                .as_flattened_mut()
                .iter_mut()
                .zip(&mut targets)
            {
                couple[1] = end(couple[0], target);
            }
        }
    }
}

/// Stays between the ends, and is `from` at time 0, even when their difference overflows.
pub(super) fn between(from: f64, to: f64, time: f64) -> f64 {
    let travel = to - from;
    let value = if travel.is_finite() {
        from + time * travel
    } else {
        (1.0 - time) * from + time * to
    };
    value.clamp(from.min(to), from.max(to))
}
