//! The description of a body, and its handle in a scene.

use ccd::scene::{self, Groups};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::precision::{Either, Real, narrowed, points};
use crate::arrays::{Array, Points, Step};
use crate::invalid;
use crate::threads::detached;

/// Names a body in the scene that gave it out, and in that scene's copies.
///
/// Record arrays name a body by its `index`, and can be compared with a handle: `pairs.bodies == cloth`.
#[pyclass(frozen, eq, hash, from_py_object, module = "exact_ccd.scene")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct BodyHandle(pub scene::BodyHandle);

#[pymethods]
impl BodyHandle {
    /// A small number that no other body in the scene has. A removed body's may be given out again.
    #[getter]
    fn index(&self) -> u32 {
        self.0.index()
    }

    fn __index__(&self) -> u32 {
        self.index()
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(invalid("a handle has no array to share"));
        }
        py.import("numpy")?
            .call_method1("array", (self.index(), dtype))
    }

    fn __copy__(&self) -> Self {
        *self
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        *self
    }

    fn __repr__(&self) -> String {
        format!("<exact_ccd {}>", self.0)
    }
}

#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Body(pub Either<scene::Body<f32>, scene::Body<f64>>);

#[pymethods]
impl Body {
    /// `kind` names a constructor, and each key of `settings` a builder. A half-space's two rows are its point
    /// and its normal.
    #[new]
    fn new(
        kind: &str,
        frame: Step,
        triangles: Array<u32>,
        settings: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        Ok(Self(match frame {
            Step::Single(_) => Either::Single(build(kind, &frame, triangles.rows(), settings)?),
            Step::Double(_) => Either::Double(build(kind, &frame, triangles.rows(), settings)?),
        }))
    }
}

fn build<T: Real>(
    kind: &str,
    frame: &Step,
    triangles: &[[u32; 3]],
    settings: &Bound<'_, PyDict>,
) -> PyResult<scene::Body<T>> {
    let mut body = detached(settings.py(), || match (kind, &*points::<T>(frame)) {
        ("half_space", &[point, normal]) => scene::Body::half_space(point, normal),
        ("fixed", positions) => scene::Body::fixed(positions, triangles),
        ("scripted", positions) => scene::Body::scripted(positions, triangles),
        ("rigid", positions) => scene::Body::rigid(positions, triangles),
        (_, positions) => scene::Body::deformable(positions, triangles),
    })?;
    for (name, value) in settings {
        let (real, flag) = (|| value.extract::<f64>(), || value.extract::<bool>());
        let reals = || value.extract::<Array<f64>>();
        let indices = || value.extract::<Array<u32>>();
        body = match name.extract()? {
            "edges" => body.edges(indices()?.rows()),
            "tetrahedra" => body.tetrahedra(indices()?.rows()),
            "radius" => body.radius(real()?),
            "radii" => body.radii(reals()?.flat()),
            "core" => body.core(real()?),
            "skin" => body.skin(real()?),
            "solid" if flag()? => body.solid(),
            "solid" => body,
            "max_stretch" => body.max_stretch(real()?),
            "rest" => {
                let rest = value.extract::<Points<f64>>()?;
                let rest = Vec::from_iter(rest.get().iter().map(|&point| narrowed::<T, 3>(point)));
                body.rest(&rest)
            }
            "friction" => body.friction(real()?),
            "friction_per_vertex" => body.friction_per_vertex(reals()?.flat()),
            "inverse_mass" => body.inverse_mass(real()?),
            "inverse_masses" => body.inverse_masses(reals()?.flat()),
            "groups" => body.groups(groups(value.extract()?)),
            "self_collision" => body.self_collision(flag()?),
            "obstacle_collision" => body.obstacle_collision(flag()?),
            "pose" => {
                let (centre, rotation) = value.extract()?;
                body.pose(narrowed::<T, 3>(centre), narrowed::<T, 4>(rotation))
            }
            "pivot" => body.pivot(narrowed::<T, 3>(value.extract()?)),
            "inverse_inertia" => {
                body.inverse_inertia(value.extract::<[[f64; 3]; 3]>()?.map(narrowed::<T, 3>))
            }
            other => return Err(invalid(format!("a body has no setting {other}"))),
        };
    }
    Ok(body)
}

pub fn groups([membership, filter]: [u32; 2]) -> Groups {
    Groups::new(membership, filter)
}
