//! Primitives that move on straight lines: one pair, a batch of them, and lists of tetrahedra.

use ccd::batch::Batch;
use ccd::toi::{self, HalfSpace};
use ccd::{Kind, planar};
use pyo3::prelude::*;

use crate::arrays::{Array, Points, kind_of};
use crate::bytes::Bytes;
use crate::invalid;
use crate::records::{self, ContactTuple};
use crate::threads::detached;

/// A point on a plane, and its normal.
pub type Plane = ([f64; 3], [f64; 3]);

/// The tuple `(start, end)`.
pub type Frames = (Points<f64>, Points<f64>);

#[pyfunction]
pub fn touches(
    py: Python<'_>,
    #[pyo3(from_py_with = kind_of)] kind: Kind,
    step: Frames,
    by_parity: bool,
) -> PyResult<bool> {
    let (start, end) = (step.0.of_pair()?, step.1.of_pair()?);
    py.detach(|| {
        // The boolean tests answer true to a NaN. This query names it.
        if !is_finite([start, end]) {
            toi::until(kind, start, end, 0.0, 0.0)?;
        }
        Ok::<_, ccd::Error>(match kind {
            Kind::VertexFace if by_parity => ccd::point_triangle(start, end),
            Kind::EdgeEdge if by_parity => ccd::segment_segment(start, end),
            _ => ccd::touches(kind, start, end),
        })
    })
    .map_err(invalid)
}

#[pyfunction]
pub fn until(
    py: Python<'_>,
    #[pyo3(from_py_with = kind_of)] kind: Kind,
    step: Frames,
    gap: f64,
    bound: f64,
) -> PyResult<Option<f64>> {
    let (start, end) = (step.0.of_pair()?, step.1.of_pair()?);
    py.detach(|| toi::until(kind, start, end, gap, bound))
        .map_err(invalid)
}

#[pyfunction]
pub fn contact(
    py: Python<'_>,
    #[pyo3(from_py_with = kind_of)] kind: Kind,
    step: Frames,
    t: f64,
) -> PyResult<ContactTuple> {
    let (start, end) = (step.0.of_pair()?, step.1.of_pair()?);
    let contact = py.detach(|| ccd::contact::of_kind(kind, start, end, t));
    contact.map(records::contact).map_err(invalid)
}

#[pyfunction]
pub fn vertex_plane(
    py: Python<'_>,
    start: [f64; 3],
    end: [f64; 3],
    plane: Plane,
    gap: f64,
) -> PyResult<Option<f64>> {
    py.detach(|| toi::vertex_plane(start, end, &HalfSpace::new(plane.0, plane.1)?, gap))
        .map_err(invalid)
}

/// The elements are triangles in a plane, and tetrahedra in space.
#[pyfunction]
pub fn first_inversion(
    py: Python<'_>,
    step: Frames,
    elements: Array<u32>,
    is_planar: bool,
) -> PyResult<Option<(usize, f64)>> {
    let first = detached(py, || {
        let (start, end) = (step.0.get(), step.1.get());
        if !is_planar {
            return toi::first_inversion(&start, &end, elements.rows());
        }
        let flat = |points: &[[f64; 3]]| Vec::from_iter(points.iter().map(|&[x, y, _]| [x, y]));
        planar::first_inversion(&flat(&start), &flat(&end), elements.rows())
    })?;
    Ok(first.map(records::inversion))
}

/// The kind is one of the two that have four points.
#[pyfunction]
pub fn batch_touches(
    py: Python<'_>,
    #[pyo3(from_py_with = kind_of)] kind: Kind,
    step: Frames,
    queries: Array<u32>,
    by_parity: bool,
) -> PyResult<Bytes> {
    detached(py, || {
        let (start, end) = (step.0.get(), step.1.get());
        let batch = Batch::indexed(&start, &end, queries.rows())?;
        let answers = match (kind == Kind::EdgeEdge, by_parity) {
            (false, false) => batch.vertex_face(),
            (true, false) => batch.edge_edge(),
            (false, true) => batch.point_triangle(),
            (true, true) => batch.segment_segment(),
        };
        // As for one pair. Only a query whose answer is true can hold a NaN.
        let is_valid = |query: &[u32; 4]| {
            is_finite([&start, &end].map(|frame| query.map(|i| frame[i as usize])))
        };
        // Most answers are false, and a vectorised pass skips them a run at a time.
        let runs = queries.rows().chunks(64).zip(answers.chunks(64));
        let mut answered = runs
            .filter(|(_, answers)| answers.iter().fold(false, |any, answer| any | answer))
            .flat_map(|(queries, answers)| queries.iter().zip(answers));
        if answered.any(|(query, &answer)| answer && !is_valid(query)) {
            batch.toi_until(kind, 0.0, 0.0)?;
        }
        Ok(answers.into_iter().map(u8::from).collect())
    })
}

#[pyfunction]
pub fn batch_times(
    py: Python<'_>,
    #[pyo3(from_py_with = kind_of)] kind: Kind,
    step: Frames,
    queries: Array<u32>,
    gap: f64,
    bound: f64,
) -> PyResult<Bytes> {
    detached(py, || {
        let (start, end) = (step.0.get(), step.1.get());
        let times = Batch::indexed(&start, &end, queries.rows())?.toi_until(kind, gap, bound)?;
        let or_never = |time: Option<f64>| time.unwrap_or(f64::INFINITY);
        Ok(times.into_iter().map(or_never).collect())
    })
}

fn is_finite(step: [[[f64; 3]; 4]; 2]) -> bool {
    step.as_flattened()
        .as_flattened()
        .iter()
        .all(|x| x.is_finite())
}
