//! An impact, as a mesh reports it.

use crate::body::Pair;
use crate::contact::Contact;
use crate::traverse::Hit;
use crate::{Error, Point, Scalar};

/// A pair that collides during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub(crate) pair: Pair,
    pub(crate) time: f64,
}

impl Impact {
    /// The primitives that collide.
    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// The exact [time of impact](crate::toi), rounded down.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The closest points and the normal at the time of impact, for the step that it was found in.
    ///
    /// # Errors
    ///
    /// As for [`Pair::contact`].
    pub fn contact<T: Scalar, P: Point<T>>(
        &self,
        start: &[P],
        end: &[P],
    ) -> Result<Contact, Error> {
        self.pair.contact(start, end, self.time)
    }
}

impl Hit {
    /// For a world of one body.
    pub(crate) fn impact(&self) -> Impact {
        Impact {
            pair: self.pair.indices,
            time: self.time,
        }
    }
}
