//! A constraint for the caller's solver.

use crate::body::{Element, Pair};
use crate::point::Xyz;

/// Two points that a solver should keep apart, in floating point.
///
/// With `xᵢ` the positions of the pair's vertices, the constraint is
/// `normal · Σ weightᵢ xᵢ ≥ gap`. At the start of the step its left side is the
/// [`distance`](Self::distance). `P` is the kind of pair: that of a mesh, or that of a scene.
///
/// # Which pairs give one
///
/// A pair *meets* when it first comes within its gap plus the margin, at the start or during the
/// step. Whether it does is exact. Its weights and normal are those of that moment.
///
/// A pair is left out if a neighbouring edge or face is closer at that moment, which is what keeps
/// sideways normals from the seams of a flat surface. It is then tried again when it comes within
/// its gap, and again when it touches. Two edges that stay closest at an end of one may be left out
/// too, since that vertex and a face on the other edge say the same.
///
/// Triangles of one body that are at most two edges apart and face the same way, with no crease at
/// either, are on a *smooth patch*. Their pairs get only a small share of the margin, since the
/// surface between them is closer than they are.
///
/// Against a thicker particle or loose edge, such as a capsule, each free vertex of a deformable body
/// is also tried alone. Its contact names one of its edges or faces, with all the weight on it. So one
/// pair can have several contacts, with different [features](Self::features).
///
/// So, from a start with no intersection, **every impact of the step has a contact**: its own,
/// or that of a pair which it reaches through neighbouring edges and faces, and which is as close,
/// no later and has no smaller gap. Contacts with the same closest features count as one. So do
/// those that hold a vertex against one plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPoint<P = Pair> {
    pub(crate) pair: P,
    pub(super) features: [Element; 2],
    pub(crate) weights: [f64; 4],
    pub(crate) normal: Xyz,
    pub(crate) distance: f64,
    pub(crate) gap: f64,
}

impl<P: Copy> ContactPoint<P> {
    /// The primitives, whose vertices the weights are for.
    pub fn pair(&self) -> P {
        self.pair
    }

    /// The vertex, edge or face of each primitive that its point is inside.
    pub fn features(&self) -> [Element; 2] {
        self.features
    }

    /// A weight for each of the pair's vertices. Those of the first primitive sum to 1, and those of
    /// the second to −1.
    pub fn weights(&self) -> [f64; 4] {
        self.weights
    }

    /// The unit normal, from the second primitive towards the first.
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }

    /// How far apart the points are along the normal, at the start of the step.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The distance to keep. It does not include the margin.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    pub(crate) fn map_pair<Q>(&self, convert: impl FnOnce(P) -> Q) -> ContactPoint<Q> {
        let &Self {
            pair,
            features,
            weights,
            normal,
            distance,
            gap,
        } = self;
        ContactPoint {
            pair: convert(pair),
            features,
            weights,
            normal,
            distance,
            gap,
        }
    }
}
