//! The contacts of a step, for a solver that keeps its positions in one array.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ccd::scene;
use pyo3::prelude::*;

use super::body::BodyHandle;
use super::precision::{Either, either, points};
use super::records::{self, ReportTuple};
use super::world::{Scene, resolve_options};
use crate::arrays::{Step, Writable};
use crate::bytes::Bytes;
use crate::records::row;
use crate::response::Budget;
use crate::{filter, invalid};

type Positions = Either<Writable<f32>, Writable<f64>>;

impl FromPyObject<'_, '_> for Positions {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match array
            .getattr(pyo3::intern!(array.py(), "itemsize"))?
            .extract()?
        {
            4_usize => array.extract().map(Self::Single),
            _ => array.extract().map(Self::Double),
        }
    }
}

/// Python threads that share one take turns. A call that needs a scene too waits for that first.
#[pyclass(frozen, module = "exact_ccd._native")]
#[derive(Default)]
pub struct ContactSet(Mutex<scene::ContactSet>);

impl ContactSet {
    fn lock(&self) -> MutexGuard<'_, scene::ContactSet> {
        // An exception in a scene's filter unwinds through the lock, and leaves the set as it was.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut scene::ContactSet) -> R + Send,
    ) -> PyResult<R> {
        filter::refuse_inside("contact set")?;
        Ok(py.detach(|| work(&mut self.lock())))
    }
}

#[pymethods]
impl ContactSet {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, |set| Self(Mutex::new(set.clone())))
    }

    fn place(&self, py: Python<'_>, body: BodyHandle, first: usize) -> PyResult<()> {
        self.with(py, |set| set.place(body.0, first))
    }

    fn set_margin(&self, py: Python<'_>, body: BodyHandle, margin: f64) -> PyResult<()> {
        self.with(py, |set| set.set_margin(body.0, margin))?
            .map_err(invalid)
    }

    fn set_targets(&self, py: Python<'_>, scene: &Scene, frame: Step) -> PyResult<()> {
        scene.with(py, |any| {
            either!(any, |scene| self.lock().set_targets(scene, &points(&frame)))
        })
    }

    fn update(&self, py: Python<'_>, scene: &Scene) -> PyResult<()> {
        scene.with(py, |any| either!(any, |scene| self.lock().update(scene)))
    }

    fn extend(&self, py: Python<'_>, scene: &Scene, frame: Step) -> PyResult<bool> {
        scene.with(py, |any| {
            either!(any, |scene| self.lock().extend(scene, &points(&frame)))
        })
    }

    /// `before` has the type of the positions, and shares no memory with them.
    fn project(
        &self,
        py: Python<'_>,
        mut positions: Positions,
        before: Step,
        share: f64,
    ) -> PyResult<()> {
        let result = self.with(py, |set| {
            either!(&mut positions, |positions| set.project(
                positions.rows(),
                &points(&before),
                share
            ))
        });
        result?.map_err(invalid)
    }

    fn rows(&self, py: Python<'_>) -> PyResult<Bytes> {
        self.with(py, |set| records::contact_rows(set.rows()))
    }

    fn resolve(
        &self,
        py: Python<'_>,
        scene: &Scene,
        mut positions: Positions,
        budget: Budget,
    ) -> PyResult<ReportTuple> {
        let options = resolve_options(budget);
        scene.with(py, |any| {
            let report = match (&mut *any, &mut positions) {
                (Either::Single(scene), Either::Single(x)) => {
                    self.lock().resolve(scene, x.rows(), options)
                }
                (Either::Double(scene), Either::Double(x)) => {
                    self.lock().resolve(scene, x.rows(), options)
                }
                _ => unreachable!("the array has the scene's type"),
            }?;
            Ok(either!(any, |scene| records::report(scene, &report)))
        })
    }

    fn corrections(&self, py: Python<'_>) -> PyResult<Bytes> {
        let of = |(index, moved): (usize, [f64; 3])| row::<4>(&[&[index as i64]], &[&moved]);
        self.with(py, |set| set.corrections::<f64, _>().map(of).collect())
    }
}
