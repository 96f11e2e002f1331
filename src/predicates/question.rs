//! The one driver that tries intervals first and exact numbers after.

use crate::number::{Grid, Interval, Signed};

/// A question that is answered by signs of polynomials in differences of floats.
///
/// It is written once, in [`ask`](Self::ask), for every type of number.
pub(crate) trait Question {
    type Answer;

    /// The answer, or `None` when a sign is unknown. `difference(axis, a, b)` is `a − b` for two
    /// coordinates along that axis.
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<Self::Answer>;

    /// For each axis, a grid that holds its inputs. A question about distances needs the same grid
    /// three times. See [`Grid::per_axis`].
    fn grids(&self) -> [Grid; 3];

    /// The answer that real arithmetic gives.
    #[inline(always)]
    fn decide(&self) -> Self::Answer {
        self.on_intervals().unwrap_or_else(|| self.exactly())
    }

    /// Settles nearly every question. It never finds a zero, and gives `None` for input that is
    /// not finite.
    #[inline(always)]
    fn on_intervals(&self) -> Option<Self::Answer> {
        self.ask(|_, a, b| Interval::difference(a, b))
    }

    /// Settles every question about finite input.
    fn exactly(&self) -> Self::Answer {
        self.on_integers(self.grids())
    }

    fn on_integers(&self, grids: [Grid; 3]) -> Self::Answer {
        let answer = self.ask(|axis, a, b| grids[axis].difference(a, b));
        answer.expect("integers have signs")
    }
}
