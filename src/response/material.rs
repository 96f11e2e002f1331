//! What the response needs to know about a body besides its geometry.

use crate::Error;
use crate::array::Each;
use crate::body::PrimitivePair;
use crate::point::Xyz;

/// The part of a body's radius that a response certifies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Core {
    /// The radius beyond it is thickness, which may be given up.
    Inner {
        radius: f64,
        /// That radius over the least radius of the body's vertices.
        share: f64,
    },
    /// All of it. What has to be stopped is left `skin` further out, where there is room.
    Whole { skin: f64 },
}

impl Core {
    /// Only touching is certified.
    pub(crate) const NONE: Self = Self::Inner {
        radius: 0.0,
        share: 0.0,
    };

    pub(super) fn skin(self) -> Option<f64> {
        match self {
            Self::Inner { .. } => None,
            Self::Whole { skin } => Some(skin),
        }
    }

    /// The largest share of a vertex's radius that is core.
    pub(super) fn share(self) -> f64 {
        match self {
            Self::Inner { share, .. } => share,
            Self::Whole { .. } => 1.0,
        }
    }
}

/// How the bodies of a world answer a contact. A mesh and a scene each keep this in their own way.
pub(crate) trait Materials: Sync {
    /// It is 0 for a vertex that is pinned or scripted. A rigid body's is that of its vertex 0.
    fn inverse_mass(&self, body: u32, vertex: u32) -> f64;

    /// Coulomb's coefficient. With `None` the vertex takes that of whatever it touches.
    fn friction(&self, body: u32, vertex: u32) -> Option<f64>;

    fn core(&self, _body: u32) -> Core {
        Core::NONE
    }

    /// How long a body's edges may get, as a multiple of their lengths in a shape at rest.
    fn stretch_limit(&self, body: u32) -> Option<(f64, &[Xyz])>;

    /// A rigid body's, in its own frame and about its pivot.
    fn inverse_inertia(&self, _body: u32) -> [Xyz; 3] {
        [[0.0; 3]; 3]
    }
}

pub(crate) fn check_stretch(ratio: f64) -> Result<(), Error> {
    let is_valid = (1.0..f64::INFINITY).contains(&ratio);
    Error::check_parameter(is_valid, "max_stretch", ratio, "finite and at least 1")
}

/// Coulomb's coefficient at a contact: the geometric mean of those of its two sides. A side with no
/// coefficient takes the other's.
pub(crate) fn friction_at(
    materials: &dyn Materials,
    pair: &PrimitivePair,
    weights: [f64; 4],
) -> f64 {
    let coefficients = [0, 1, 2, 3]
        .each(|point| materials.friction(pair.body_of(point), pair.indices.vertices[point]));
    if coefficients == [coefficients[0]; 4] {
        return coefficients[0].unwrap_or(0.0);
    }
    // The weights are positive on one side, and negative on the other.
    let mut sides = [None; 2];
    for (coefficient, weight) in coefficients.into_iter().zip(weights) {
        if let Some(coefficient) = coefficient.filter(|_| weight != 0.0) {
            *sides[usize::from(weight < 0.0)].get_or_insert(0.0) += weight.abs() * coefficient;
        }
    }
    match sides {
        [Some(first), Some(second)] => first.sqrt() * second.sqrt(),
        [first, second] => first.or(second).unwrap_or(0.0),
    }
}
