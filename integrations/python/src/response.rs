//! Collision response.

use ccd::mesh::Pair;
use ccd::response::{self, Error, Options, Resolved};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::arrays::{Array, Step, in_precision};
use crate::bytes::Bytes;
use crate::filter::Filter;
use crate::invalid;
use crate::mesh::{Mesh, detection};
use crate::records::{self, StatsTuple};

pyo3::create_exception!(
    exact_ccd._native,
    Failure,
    PyException,
    "Its arguments are the name of the cause, a message, and the records of what is in the way."
);

/// It never changes: each step gives a new one.
#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Memory(pub response::Memory);

#[pymethods]
impl Memory {
    /// With `__getnewargs__`, this is how it is pickled.
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        response::Memory::from_bytes(saved)
            .map(Self)
            .map_err(invalid)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// The new index of each vertex, or a negative number for one that is gone.
    fn renumbered(&self, new_indices: Array<i64>) -> Self {
        let mut memory = self.0.clone();
        memory.renumber(|old| u32::try_from(*new_indices.flat().get(old as usize)?).ok());
        Self(memory)
    }
}

/// The most sweeps and the most work.
pub type Budget = (Option<usize>, Option<usize>);

/// The tuple `(thickness, friction, friction_per_vertex, by_parity, check_start, budget, max_stretch, filter)`.
#[derive(FromPyObject)]
pub struct Settings(
    f64,
    f64,
    Option<Array<f64>>,
    bool,
    bool,
    Budget,
    Option<f64>,
    Option<Filter>,
);

/// The positions, the impulses and the stats.
type ResolvedTuple = (Bytes, Bytes, StatsTuple);

#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    mesh: &Mesh,
    step: Step,
    inverse_masses: Array<f64>,
    options: Settings,
    memory: Option<&Memory>,
) -> PyResult<(ResolvedTuple, Memory)> {
    let Settings(
        thickness,
        friction,
        per_vertex,
        by_parity,
        check_start,
        budget,
        max_stretch,
        filter,
    ) = options;
    let keeps = filter.as_ref().map(|f| move |pair: Pair| f.keeps(pair));
    let mut options = Options::new()
        .thickness(thickness)
        .friction(friction)
        .detection(detection(by_parity))
        .check_start(check_start)
        .max_sweeps(budget.0.unwrap_or(usize::MAX))
        .max_work(budget.1.unwrap_or(usize::MAX));
    if let Some(ratio) = max_stretch {
        options = options.max_stretch(ratio);
    }
    if let Some(friction) = &per_vertex {
        options = options.friction_per_vertex(friction.flat());
    }
    if let Some(keeps) = &keeps {
        options = options.filter(keeps);
    }
    let mut memory = memory.map(|memory| memory.0.clone()).unwrap_or_default();
    let result = mesh.with(py, |mesh| {
        let masses = inverse_masses.flat();
        let resolved = in_precision!(step, |start, end| {
            response::resolve_with(mesh, start, end, masses, options, &mut memory).map(tuple)
        });
        Ok(resolved.map_err(|error| exception(&error, mesh.triangles())))
    });
    Ok((Filter::outcome(filter, result.flatten())?, Memory(memory)))
}

fn tuple<P: bytemuck::Pod + Send + Sync>(step: Resolved<P>) -> ResolvedTuple {
    let (stats, impulses) = (
        records::stats(step.stats()),
        records::impulses(step.impulses()),
    );
    (step.into_positions().into(), impulses, stats)
}

fn exception(error: &Error, triangles: &[[u32; 3]]) -> PyErr {
    let (cause, records) = match error {
        Error::TangledStart { intersections, .. } => (
            "TangledStart",
            records::intersections(intersections, triangles),
        ),
        Error::StartInContact { pairs, .. } => ("StartInContact", records::pairs(pairs)),
        Error::Unresolved { pairs, .. } => ("Unresolved", records::pairs(pairs)),
        _ => return invalid(error),
    };
    Failure::new_err((cause, error.to_string(), records))
}
