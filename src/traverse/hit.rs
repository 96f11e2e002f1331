//! The result of a sweep for one pair.

use crate::body::PrimitivePair;

/// A pair that collides, and the exact time at which it does, rounded down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) pair: PrimitivePair,
    pub(crate) time: f64,
}

impl Hit {
    /// By time, and then by pair. Times are not negative, so their bits order as they do.
    pub(crate) fn order(&self) -> (u64, (u64, u64, u64, u64)) {
        (self.time.to_bits(), self.pair.order())
    }
}
