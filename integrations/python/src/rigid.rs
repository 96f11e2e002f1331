//! Primitives of rigid bodies.

use ccd::rigid::{self, Pair, Primitive};
use ccd::toi::HalfSpace;
use ccd::{Error, Kind};
use pyo3::prelude::*;

use crate::arrays::kind_of;
use crate::invalid;
use crate::pairs::{Frames, Plane};
use crate::records::{self, ContactTuple};

type Xyz = [f64; 3];

/// What a motion was made from, which is what a pickle of it holds.
type Arguments = (Xyz, [f64; 4], Xyz, [f64; 4], Xyz);

#[pyclass(frozen, from_py_object, module = "exact_ccd._native")]
#[derive(Clone)]
pub struct Motion(rigid::Motion, Arguments);

#[pymethods]
impl Motion {
    #[new]
    fn new(c0: Xyz, q0: [f64; 4], c1: Xyz, q1: [f64; 4], pivot: Xyz) -> PyResult<Self> {
        let motion = rigid::Motion::new(c0, q0, c1, q1).and_then(|motion| motion.pivot(pivot));
        Ok(Self(motion.map_err(invalid)?, (c0, q0, c1, q1, pivot)))
    }

    fn __getnewargs__(&self) -> Arguments {
        self.1
    }

    fn position(&self, local: Xyz, t: f64) -> Xyz {
        self.0.position(local, t)
    }

    fn vertex_plane(
        &self,
        py: Python<'_>,
        vertex: Xyz,
        plane: Plane,
        gap: f64,
    ) -> PyResult<Option<f64>> {
        py.detach(|| rigid::vertex_plane(vertex, &self.0, &HalfSpace::new(plane.0, plane.1)?, gap))
            .map_err(invalid)
    }
}

/// The tuple `(kind, (start, end), (a, b))`. A primitive with no motion goes straight from start to end.
#[derive(FromPyObject)]
pub struct Query(
    #[pyo3(from_py_with = kind_of)] Kind,
    Frames,
    [Option<Motion>; 2],
);

impl Query {
    fn answer<R: Send>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(Pair) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        let Self(kind, (start, end), [a, b]) = self;
        let step = &[start.of_pair()?, end.of_pair()?];
        let pair = match kind {
            Kind::VertexFace => Pair::of::<1, 3>(primitive(step, 0, a), primitive(step, 1, b)),
            Kind::EdgeEdge => Pair::of::<2, 2>(primitive(step, 0, a), primitive(step, 2, b)),
            Kind::VertexEdge => Pair::of::<1, 2>(primitive(step, 0, a), primitive(step, 1, b)),
            Kind::VertexVertex => Pair::of::<1, 1>(primitive(step, 0, a), primitive(step, 1, b)),
        };
        py.detach(|| question(pair?)).map_err(invalid)
    }
}

/// The primitive of `N` points that begins at the point `first`.
fn primitive<'a, const N: usize>(
    step: &[[Xyz; 4]; 2],
    first: usize,
    motion: &'a Option<Motion>,
) -> Primitive<'a, N> {
    let [start, end] = step.map(|frame| std::array::from_fn(|point| frame[first + point]));
    match motion {
        Some(Motion(motion, _)) => Primitive::rigid(start, motion),
        None => Primitive::linear(start, end),
    }
}

#[pyfunction]
pub fn rigid_until(py: Python<'_>, pair: Query, gap: f64, bound: f64) -> PyResult<Option<f64>> {
    pair.answer(py, |pair| pair.until(gap, bound))
}

#[pyfunction]
pub fn rigid_contact(py: Python<'_>, pair: Query, t: f64) -> PyResult<ContactTuple> {
    pair.answer(py, |pair| pair.contact(t).map(records::contact))
}
