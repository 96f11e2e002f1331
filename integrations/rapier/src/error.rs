//! What can go wrong in a guarded step.

use std::fmt;

use rapier3d::prelude::{ColliderHandle, RigidBodyHandle, SoftBodyHandle};

/// Something in a Rapier world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Object {
    /// A rigid body.
    RigidBody(RigidBodyHandle),
    /// A soft body.
    SoftBody(SoftBodyHandle),
    /// A collider.
    Collider(ColliderHandle),
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, (index, generation)) = match self {
            Self::RigidBody(handle) => ("rigid body", handle.into_raw_parts()),
            Self::SoftBody(handle) => ("soft body", handle.into_raw_parts()),
            Self::Collider(handle) => ("collider", handle.into_raw_parts()),
        };
        write!(f, "{name} {index} (generation {generation})")
    }
}

/// Why a step was not guarded in full.
///
/// The world has taken its step all the same, and everything else in it was guarded. So a caller may
/// log the error and go on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// It had a NaN or an infinity, so Rapier has disabled it. Later steps pass over it.
    NotFinite(Object),
    /// It has a value that no real body has, such as a negative radius or mass.
    Invalid(Object, ccd::Error),
    /// [`after_step`](crate::Guard::after_step) was called with no
    /// [`before_step`](crate::Guard::before_step), so nothing was guarded.
    NoStart,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(object) => write!(
                f,
                "{object} has a NaN or an infinity in its state, and Rapier has disabled it"
            ),
            Self::Invalid(object, cause) => write!(f, "{object} cannot be guarded: {cause}"),
            Self::NoStart => write!(f, "`after_step` needs a `before_step` before each step"),
        }
    }
}

impl std::error::Error for Error {}
