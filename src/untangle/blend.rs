//! A weighted sum of a few vertices, such as the vector across a contact or a seam.

use crate::response::Vector;
use crate::response::tuning::LEAST_FREE_WEIGHT;

#[derive(Clone, Copy)]
pub(super) struct Blend<const N: usize> {
    pub vertices: [u32; N],
    pub weights: [f64; N],
}

impl<const N: usize> Blend<N> {
    #[inline(always)]
    pub fn of(&self, points: &[Vector]) -> Vector {
        let term = |i: usize| points[self.vertices[i] as usize] * self.weights[i];
        (1..N).fold(term(0), |sum, i| sum + term(i))
    }

    #[inline(always)]
    pub fn add(&self, change: Vector, points: &mut [Vector]) {
        (0..N).for_each(|i| points[self.vertices[i] as usize] += change * self.weights[i]);
    }

    /// The blend whose [`add`](Self::add) changes this one by as much as it is given, with the least motion. `give`
    /// is 1 for a vertex that may move and 0 for any other. `None` if those that may move have too little say.
    pub fn mover(&self, give: impl Fn(u32) -> f64) -> Option<Self> {
        let shares: [f64; N] = core::array::from_fn(|i| self.weights[i] * give(self.vertices[i]));
        let total: f64 = (0..N).map(|i| shares[i] * self.weights[i]).sum();
        (total > LEAST_FREE_WEIGHT).then(|| Self {
            weights: shares.map(|share| share / total),
            ..*self
        })
    }
}
