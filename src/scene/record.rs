//! What a scene keeps of a body besides its state in the world.

use std::sync::Arc;

use super::handle::Slots;
use crate::body::{Geometry, Settings};
use crate::point::Xyz;
use crate::response::{Core, Materials};
use crate::{Error, Scalar};

/// A number for a whole body, or one for each of its vertices.
#[derive(Clone)]
pub(super) enum PerVertex {
    Same(f64),
    Each(Arc<[f64]>),
}

impl PerVertex {
    pub(super) fn each<R: Scalar>(values: &[R]) -> Self {
        Self::Each(values.iter().map(|&value| value.into()).collect())
    }

    pub(super) fn of(&self, vertex: u32) -> f64 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[vertex as usize],
        }
    }

    /// Accepts a number for each vertex that is finite and not negative.
    pub(super) fn check(&self, name: &'static str, count: usize) -> Result<&[f64], Error> {
        let values = match self {
            Self::Same(value) => core::slice::from_ref(value),
            Self::Each(values) => {
                Error::check_count(name, values.len(), count)?;
                values
            }
        };
        values
            .iter()
            .try_for_each(|&value| Error::check_length(name, value))?;
        Ok(values)
    }
}

/// A rigid body's centre and quaternion, as the caller gave them.
pub(super) type Pose<T> = ([T; 3], [T; 4]);

/// A body's start in the caller's own precision, and its material, which no query needs.
#[derive(Clone)]
pub(super) struct Record<T> {
    pub(super) positions: Arc<Vec<[T; 3]>>,
    pub(super) geometry: Geometry<Pose<T>>,
    pub(super) inverse_masses: PerVertex,
    pub(super) friction: Option<PerVertex>,
    pub(super) core: Core,
    pub(super) inverse_inertia: Option<[Xyz; 3]>,
    /// The most that an edge may stretch, and the shape that this is measured against.
    pub(super) stretch_limit: Option<(f64, Arc<[Xyz]>)>,
}

impl<T> Record<T> {
    pub(super) fn check_inverse_masses(
        &self,
        inverse_masses: &PerVertex,
        settings: &Settings,
    ) -> Result<(), Error> {
        let values = inverse_masses.check("inverse mass", self.positions.len())?;
        let is_rigid = self.geometry.pose().is_some();
        if is_rigid && matches!(inverse_masses, PerVertex::Each(_)) {
            return Err(Error::UnsuitableSetting {
                name: "inverse_masses",
                only_for: "a body that is not rigid",
            });
        }
        values.iter().try_for_each(|&value| {
            let is_valid = settings.is_dynamic() || is_rigid || value == 0.0;
            Error::check_parameter(
                is_valid,
                "inverse mass",
                value,
                "0 in a body that is not deformable or rigid",
            )
        })
    }
}

impl<T: Scalar> Materials for Slots<Record<T>> {
    fn inverse_mass(&self, body: u32, vertex: u32) -> f64 {
        self.at(body)
            .map_or(0.0, |record| record.inverse_masses.of(vertex))
    }

    fn friction(&self, body: u32, vertex: u32) -> Option<f64> {
        Some(self.at(body)?.friction.as_ref()?.of(vertex))
    }

    fn core(&self, body: u32) -> Core {
        self.at(body).map_or(Core::NONE, |record| record.core)
    }

    fn stretch_limit(&self, body: u32) -> Option<(f64, &[Xyz])> {
        let (ratio, rest) = self.at(body)?.stretch_limit.as_ref()?;
        Some((*ratio, rest))
    }

    fn inverse_inertia(&self, body: u32) -> [Xyz; 3] {
        self.at(body)
            .and_then(|record| record.inverse_inertia)
            .unwrap_or_default()
    }
}

/// A tensor that no real body has would make impulses add energy without limit.
///
/// Inlining leaves the eigenvalue solver to be compiled only by programs that have a scene.
#[inline]
pub(super) fn check_inertia(tensor: &[[f64; 3]; 3]) -> Result<(), Error> {
    /// Relative to the largest entry. It has room for a tensor that was turned or inverted in `f32`.
    const SLACK: f64 = 1e-4;

    Error::check_coordinates("an entry of the inverse inertia", tensor.as_flattened())?;
    (0..3).try_for_each(|k| {
        Error::check_length("a diagonal entry of the inverse inertia", tensor[k][k])
    })?;
    let tensor = nalgebra::Matrix3::from(*tensor);
    let largest = tensor.amax().max(f64::MIN_POSITIVE);
    let scaled = tensor / largest;
    let skew = (scaled - scaled.transpose()).amax();
    let name = "the difference between the inverse inertia and its transpose";
    Error::check_parameter(skew <= SLACK, name, skew * largest, "0")?;
    let least = scaled.symmetric_eigenvalues().min();
    let name = "an eigenvalue of the inverse inertia";
    Error::check_parameter(least >= -SLACK, name, least * largest, "0 or more")
}
