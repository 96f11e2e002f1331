//! Why a step could not be certified.

use std::fmt;

use crate::body::{Pair, PrimitivePair};
use crate::query::{ElementPair, Intersection};

/// Why [`resolve`](super::resolve) returned no positions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A position, a length or an option is invalid.
    Input(crate::Error),
    /// An inverse mass is negative, infinite or NaN.
    #[non_exhaustive]
    InvalidInverseMass {
        /// Whose it is.
        vertex: usize,
        /// What was passed.
        value: f64,
    },
    /// The start positions intersect.
    #[non_exhaustive]
    TangledStart {
        /// Every intersection.
        intersections: Vec<Intersection>,
    },
    /// Primitives touch at the start, so every step collides, however short.
    #[non_exhaustive]
    StartInContact {
        /// The pairs that touch.
        pairs: Vec<Pair>,
    },
    /// Scripted motion leaves no way out that the response could find. If it pinches something, a shorter step
    /// only puts that off: change the motion, exempt the pairs, or use a `Scene`, which lets go.
    #[non_exhaustive]
    Unresolved {
        /// The pairs that still collide.
        pairs: Vec<Pair>,
    },
}

impl Error {
    /// The pairs that touch at the start or still collide. Empty for the other variants.
    pub fn pairs(&self) -> &[Pair] {
        match self {
            Self::StartInContact { pairs } | Self::Unresolved { pairs } => pairs,
            _ => &[],
        }
    }
}

/// An [`Error`] in the terms of a world, which may have any number of bodies.
pub(crate) enum Failure {
    Input(crate::Error),
    TangledStart(Vec<ElementPair>),
    StartInContact(Vec<PrimitivePair>),
    Unresolved(Vec<PrimitivePair>),
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self::Input(error)
    }
}

impl Failure {
    /// For a world of one body.
    pub(super) fn into_error(self) -> Error {
        let of_mesh = |pairs: Vec<PrimitivePair>| pairs.iter().map(|pair| pair.indices).collect();
        match self {
            Self::Input(error) => Error::Input(error),
            Self::TangledStart(intersections) => Error::TangledStart {
                intersections: intersections
                    .iter()
                    .map(|intersection| Intersection(intersection.elements))
                    .collect(),
            },
            Self::StartInContact(pairs) => Error::StartInContact {
                pairs: of_mesh(pairs),
            },
            Self::Unresolved(pairs) => Error::Unresolved {
                pairs: of_mesh(pairs),
            },
        }
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Input(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(error) => error.fmt(f),
            Self::InvalidInverseMass { vertex, value } => write!(
                f,
                "the inverse mass of vertex {vertex} is {value:?}, but must be finite and not negative"
            ),
            Self::TangledStart { intersections } => {
                f.write_str("the start positions intersect")?;
                let name = |intersection: &Intersection| {
                    let [first, second] = intersection.elements();
                    format!("{first} meets {second}")
                };
                write_first(f, intersections.iter().map(name))
            }
            Self::StartInContact { pairs } => {
                f.write_str("the step starts in contact")?;
                write_first(f, pairs.iter())
            }
            Self::Unresolved { pairs } => {
                f.write_str(
                    "scripted motion forces a collision, and leaves no room to get out of its way",
                )?;
                write_first(f, pairs.iter())
            }
        }
    }
}

fn write_first(
    f: &mut fmt::Formatter<'_>,
    mut items: impl ExactSizeIterator<Item: fmt::Display>,
) -> fmt::Result {
    match (items.next(), items.len()) {
        (None, _) => Ok(()),
        (Some(first), 0) => write!(f, ": {first}"),
        (Some(first), more) => write!(f, ": {first}, and {more} more"),
    }
}

impl std::error::Error for Error {}
