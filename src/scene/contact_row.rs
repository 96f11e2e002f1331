//! One constraint of a contact set, in the indices of the engine's array.

use nalgebra::Vector3;

use super::layout::Layout;
use super::results::Pair;
use crate::array::Each;
use crate::body::{Bodies, PrimitivePair};
use crate::manifold::ContactPoint;
use crate::point::{Xyz, narrow, position, widen};
use crate::response::{Materials, friction_at};
use crate::{Point, Scalar};

/// The share of an overlap that one step removes. All of it at once would throw things apart.
const RECOVERY: f64 = 0.3;

/// A constraint on an engine's positions `x`, for a solver that does not use
/// [`ContactSet::project`](super::ContactSet::project):
///
/// ```text
/// normal · Σ weightᵢ x[indexᵢ] ≥ least(share of the step)
/// ```
///
/// A body that is not in `x` has no weights. Its motion is part of the right side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ContactRow {
    // The first four are all that a row needs unless it is violated.
    indices: [u32; 4],
    weights: [f64; 4],
    normal: Vector3<f64>,
    /// At the start, and its change during the step.
    least: [f64; 2],
    /// How much of a push each point takes.
    shares: [f64; 4],
    travel: Vector3<f64>,
    friction: f64,
    pair: Pair,
}

impl ContactRow {
    /// `None` if nothing of the pair can move.
    pub(super) fn new(
        contact: &ContactPoint<PrimitivePair>,
        pair: Pair,
        (bodies, materials): (&Bodies, &impl Materials),
        layout: &Layout,
    ) -> Option<Self> {
        let primitives = &contact.pair;
        let firsts = pair.bodies().each(|body| layout.first(body));
        let (mut indices, mut weights, mut shares) = ([None; 4], [0.0; 4], [0.0; 4]);
        let (mut outside, mut give) = ([Vector3::zeros(); 2], 0.0);
        for (point, weight) in contact.weights.into_iter().enumerate() {
            let side = usize::from(point >= primitives.indices.kind.first_count());
            let (body, vertex) = (primitives.bodies[side], primitives.indices.vertices[point]);
            if let Some(first) = firsts[side] {
                (indices[point], weights[point]) = (Some(first as u32 + vertex), weight);
                shares[point] = weight * materials.inverse_mass(body, vertex);
                give += weight * shares[point];
            } else if weight != 0.0 {
                let trajectory = bodies[body].trajectory(vertex);
                outside[0] += Vector3::from(position(&trajectory, 0)) * weight;
                outside[1] += Vector3::from(position(&trajectory, 1)) * weight;
            }
        }
        let any_index = indices.into_iter().flatten().next()?;
        let (normal, travel) = (Vector3::from(contact.normal), outside[1] - outside[0]);
        let overlap = (contact.gap - contact.distance).max(0.0);
        give.is_normal().then(|| Self {
            indices: indices.each(|index| index.unwrap_or(any_index)),
            weights,
            normal,
            least: [
                contact.gap - overlap - normal.dot(&outside[0]),
                RECOVERY * overlap - normal.dot(&travel),
            ],
            shares: shares.each(|share| share / give),
            travel,
            friction: friction_at(materials, primitives, contact.weights),
            pair,
        })
    }

    /// The two primitives.
    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// Where the pair's four [points](Pair::points) are in your array. A point of a body that is
    /// not there has the index of another, and no weight.
    pub fn indices(&self) -> [usize; 4] {
        self.indices.each(|index| index as usize)
    }

    /// A weight for each index. Those of the first primitive are positive, and those of the second
    /// negative.
    pub fn weights(&self) -> [f64; 4] {
        self.weights
    }

    /// The unit normal, from the second primitive towards the first.
    pub fn normal(&self) -> [f64; 3] {
        self.normal.into()
    }

    /// The right side when this share of the step has passed. It keeps the pair's gap. A pair that
    /// starts within its gap regains three tenths of the difference in the step.
    #[inline]
    pub fn least(&self, share_of_step: f64) -> f64 {
        self.least[0] + self.least[1] * share_of_step
    }

    /// What a body that is not in your array adds to the change of `Σ weightᵢ xᵢ` in the whole
    /// step. Friction opposes the sum of the two.
    pub fn outside_travel(&self) -> [f64; 3] {
        self.travel.into()
    }

    /// Coulomb's coefficient, from the bodies' [own](super::Body::friction).
    pub fn friction(&self) -> f64 {
        self.friction
    }

    #[inline(always)]
    fn weighted_sum<T: Scalar, P: Point<T>>(&self, positions: &[P]) -> Vector3<f64> {
        let term = |point: usize| {
            Vector3::from(widen(positions[self.indices[point] as usize])) * self.weights[point]
        };
        (term(0) + term(1)) + (term(2) + term(3))
    }

    /// By how much the positions violate it.
    pub(super) fn depth<T: Scalar, P: Point<T>>(&self, positions: &[P], share: f64) -> f64 {
        self.least(share) - self.normal.dot(&self.weighted_sum(positions))
    }

    /// Pushes the points apart along the normal, and takes back as much of their slip since `before`
    /// as friction allows. `shares` says how much of the step had passed then, and has now.
    #[inline(always)]
    pub(super) fn project<T: Scalar, P: Point<T> + From<[T; 3]>>(
        &self,
        positions: &mut [P],
        before: &[P],
        [earlier, share]: [f64; 2],
    ) {
        let between = self.weighted_sum(positions);
        let depth = self.least(share) - self.normal.dot(&between);
        if depth > 0.0 {
            let motion = between - self.weighted_sum(before) + self.travel * (share - earlier);
            let slip = motion - self.normal * self.normal.dot(&motion);
            // `min` drops the NaN of no slip and no friction.
            let held = (self.friction * depth / slip.norm()).min(1.0);
            let push = self.normal * depth - slip * held;
            for (index, share) in self.indices.into_iter().zip(self.shares) {
                if share != 0.0 {
                    let point = &mut positions[index as usize];
                    let moved: Xyz = (Vector3::from(widen(*point)) + push * share).into();
                    *point = narrow(moved);
                }
            }
        }
    }
}
