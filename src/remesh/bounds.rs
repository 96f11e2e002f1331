//! The box around some points.

use crate::array::Each;
use crate::point::Xyz;

/// A closed, axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub low: Xyz,
    pub high: Xyz,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: [f64::INFINITY; 3],
        high: [f64::NEG_INFINITY; 3],
    };

    pub fn around<const N: usize>(points: [Xyz; N]) -> Self {
        let boxes = points.into_iter().map(|p| Self { low: p, high: p });
        boxes.fold(Self::EMPTY, Self::union)
    }

    pub fn union(mut self, other: Self) -> Self {
        for axis in 0..3 {
            self.low[axis] = self.low[axis].min(other.low[axis]);
            self.high[axis] = self.high[axis].max(other.high[axis]);
        }
        self
    }

    /// Rounding is monotonic, so this holds every float that the exact grown box holds.
    pub fn grown(self, margin: f64) -> Self {
        Self {
            low: self.low.each(|x| x - margin),
            high: self.high.each(|x| x + margin),
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub fn centre(&self) -> Xyz {
        [0, 1, 2].each(|axis| 0.5 * self.low[axis] + 0.5 * self.high[axis])
    }
}
