//! Cuts a step short of its first impact, in the caller's own precision.

use super::collect::Event;
use super::impact::{Hit, Site};
use super::rules::Rules;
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

pub(crate) fn check_fraction(fraction: f64) -> Result<(), Error> {
    Error::check_parameter(
        fraction > 0.0 && fraction < 1.0,
        "step_fraction",
        fraction,
        "above 0 and below 1",
    )
}

impl World {
    /// Goes a fraction of the way to the first impact. Rounding to `T` moves the ends off the lines
    /// that were tested, so the step to them is swept again, and shortened until it is clear.
    ///
    /// After an error the tracks are as they were.
    pub(crate) fn shorten<T: Scalar>(
        &mut self,
        event: Event,
        rules: &Rules,
        fraction: f64,
    ) -> Result<Shortened, Error> {
        let Some(first) = self.first(event, rules)? else {
            return Ok(Shortened::Full);
        };
        // A time of 0 can also be a contact before the least positive float.
        if first.time == 0.0
            && let Some(close) = self.first(Event::Closeness, rules)?
        {
            return Ok(Shortened::InContact(close.site));
        }
        self.targets.clear();
        for (_, instance) in self.bodies.each_with_target() {
            self.targets.extend(
                instance
                    .part()
                    .tracks
                    .iter()
                    .map(|track| position(track, 1)),
            );
        }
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

    /// Sets each coordinate's end from its start and its target.
    fn end_tracks(&mut self, end: impl Fn(f64, f64) -> f64) {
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
fn between(from: f64, to: f64, time: f64) -> f64 {
    let travel = to - from;
    let value = if travel.is_finite() {
        from + time * travel
    } else {
        (1.0 - time) * from + time * to
    };
    value.clamp(from.min(to), from.max(to))
}
