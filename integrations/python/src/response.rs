//! Collision response.

use ccd::mesh::Pair;
use ccd::response::{self, Error, Options, Resolved};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::arrays::{Array, Bytes, Step, in_precision};
use crate::filter::Filter;
use crate::mesh::{Mesh, detection};
use crate::{invalid, records};

pyo3::create_exception!(
    exact_ccd._native,
    Failure,
    PyException,
    "Its arguments are the name of the cause, a message, and the records of what is in the way."
);

/// It never changes: each step gives a new one.
#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Memory(response::Memory);

#[pymethods]
impl Memory {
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

/// The tuple `(thickness, friction, friction_per_vertex, by_parity, check_start, max_sweeps, filter)`.
#[derive(FromPyObject)]
pub struct Settings(
    f64,
    f64,
    Option<Array<f64>>,
    bool,
    bool,
    Option<usize>,
    Option<Filter>,
);

type Counts = (usize, usize, usize, usize, usize, usize, usize);

/// The positions, the impulses, the counts of `Stats`, and the seconds of detection.
type ResolvedTuple = (Bytes, Bytes, Counts, f64);

#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    mesh: &Mesh,
    step: Step,
    inverse_masses: Array<f64>,
    options: Settings,
    memory: Option<&Memory>,
) -> PyResult<(ResolvedTuple, Memory)> {
    let Settings(thickness, friction, per_vertex, by_parity, check_start, max_sweeps, filter) =
        options;
    let keeps = filter.as_ref().map(|f| move |pair: Pair| f.keeps(pair));
    let mut options = Options::new()
        .thickness(thickness)
        .friction(friction)
        .detection(detection(by_parity))
        .check_start(check_start)
        .max_sweeps(max_sweeps.unwrap_or(usize::MAX));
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
    let (stats, impulses) = (step.stats(), records::impulses(step.impulses()));
    let counts = (
        stats.repulsions,
        stats.impulses,
        stats.projected_zones,
        stats.rigid_zones,
        stats.frozen_zones,
        stats.held_back,
        stats.sweeps,
    );
    let seconds = stats.detection_time.as_secs_f64();
    (step.into_positions().into(), impulses, counts, seconds)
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
