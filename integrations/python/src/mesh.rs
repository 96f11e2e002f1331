//! A mesh, in space or in a plane.

use std::sync::Mutex;

use bytemuck::Pod;
use ccd::mesh::{self, Detection, Groups, Options, Pair, SafeStep, SolidStep};
use ccd::{Error, planar};
use pyo3::prelude::*;

use crate::arrays::{Array, Points, Step, in_precision};
use crate::bytes::Bytes;
use crate::filter::{self, Filter};
use crate::records::{self, ImpactTuple, PairRow};
use crate::threads::{detached, in_turn};

/// The tuple `(gap, by_parity, step_fraction, approach, filter)`.
#[derive(FromPyObject)]
pub struct Settings(f64, bool, f64, Option<f64>, Option<Filter>);

pub fn detection(by_parity: bool) -> Detection {
    if by_parity {
        Detection::Parity
    } else {
        Detection::Touch
    }
}

/// The time, the positions, the first impact and the pair in contact.
type SafeTuple = (f64, Option<Bytes>, Option<ImpactTuple>, Option<PairRow>);

/// The positions, the shares, the pairs in contact, the flat tetrahedra, the first impact and inversion.
type SolidTuple = (
    (Bytes, Bytes, Bytes, Bytes),
    Option<ImpactTuple>,
    Option<(usize, f64)>,
);

/// Python threads that share one take turns.
#[pyclass(frozen, module = "exact_ccd._native")]
pub struct Mesh(Mutex<mesh::Mesh>);

impl Mesh {
    /// Waits for the mesh and works on it, both without the GIL.
    pub fn with<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut mesh::Mesh) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        filter::refuse_inside("mesh")?;
        in_turn(py, &self.0, "mesh", work)
    }

    fn query<R: Send>(
        &self,
        py: Python<'_>,
        Settings(gap, by_parity, step_fraction, approach, filter): Settings,
        query: impl FnOnce(&mut mesh::Mesh, Options) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        let keeps = filter.as_ref().map(|f| move |pair: Pair| f.keeps(pair));
        let options = Options::new().gap(gap).step_fraction(step_fraction);
        let options = options.detection(detection(by_parity));
        let options = approach.map_or(options, |share| options.approach(share));
        let options = keeps.as_ref().map_or(options, |f| options.filter(f));
        let result = self.with(py, |mesh| query(mesh, options));
        Filter::outcome(filter, result)
    }
}

#[pymethods]
impl Mesh {
    /// With `None` for its triangles it lies in a plane.
    #[new]
    fn new(
        py: Python<'_>,
        vertex_count: usize,
        triangles: Option<Array<u32>>,
        edges: Array<u32>,
    ) -> PyResult<Self> {
        let mesh = detached(py, || match &triangles {
            Some(triangles) => mesh::Mesh::with_edges(vertex_count, triangles.rows(), edges.rows()),
            None => {
                planar::Mesh::new(vertex_count, edges.rows()).map(|mut flat| flat.spatial().clone())
            }
        })?;
        Ok(Self(Mutex::new(mesh)))
    }

    fn copy(&self, py: Python<'_>, keeps_unused_vertices: bool) -> PyResult<Self> {
        self.with(py, |mesh| {
            Ok(Self(Mutex::new(if keeps_unused_vertices {
                mesh.clone()
            } else {
                mesh.clone().without_unused_vertices()
            })))
        })
    }

    fn edges(&self, py: Python<'_>) -> PyResult<Bytes> {
        self.with(py, |mesh| Ok(mesh.edges().to_vec().into()))
    }

    fn impacts(&self, py: Python<'_>, step: Step, options: Settings) -> PyResult<Bytes> {
        self.query(py, options, |mesh, options| {
            let impacts = in_precision!(step, |start, end| mesh.impacts(start, end, options))?;
            Ok(records::impacts(&impacts))
        })
    }

    fn first_impact(
        &self,
        py: Python<'_>,
        step: Step,
        options: Settings,
    ) -> PyResult<Option<ImpactTuple>> {
        let first = self.query(py, options, |mesh, options| {
            in_precision!(step, |start, end| mesh.first_impact(start, end, options))
        })?;
        Ok(first.map(records::impact))
    }

    fn is_clear(&self, py: Python<'_>, step: Step, options: Settings) -> PyResult<bool> {
        self.query(py, options, |mesh, options| {
            in_precision!(step, |start, end| mesh.is_clear(start, end, options))
        })
    }

    fn close_pairs(
        &self,
        py: Python<'_>,
        frame: Step,
        distance: f64,
        options: Settings,
    ) -> PyResult<Bytes> {
        self.query(py, options, |mesh, options| {
            let close = in_precision!(frame, |at| mesh.close_pairs(at, distance, options))?;
            Ok(records::pairs(&close))
        })
    }

    fn contacts(
        &self,
        py: Python<'_>,
        step: Step,
        margin: f64,
        options: Settings,
    ) -> PyResult<Bytes> {
        self.query(py, options, |mesh, options| {
            let found = in_precision!(step, |from, to| mesh.contacts(from, to, margin, options))?;
            Ok(records::contacts(&found, mesh.triangles()))
        })
    }

    fn safe_step(&self, py: Python<'_>, step: Step, options: Settings) -> PyResult<SafeTuple> {
        self.query(py, options, |mesh, options| {
            in_precision!(step, |from, to| mesh.safe_step(from, to, options).map(safe))
        })
    }

    fn local_step(
        &self,
        py: Python<'_>,
        step: Step,
        options: Settings,
    ) -> PyResult<(Bytes, Bytes, Bytes)> {
        self.query(py, options, |mesh, options| {
            in_precision!(step, |start, end| {
                let step = mesh.local_step(start, end, options)?;
                let (shares, held) = (step.shares().to_vec(), records::pairs(step.in_contact()));
                Ok((step.into_positions().into(), shares.into(), held))
            })
        })
    }

    fn solid_step(
        &self,
        py: Python<'_>,
        step: Step,
        tetrahedra: Array<u32>,
        is_local: bool,
        options: Settings,
    ) -> PyResult<SolidTuple> {
        self.query(py, options, |mesh, options| {
            in_precision!(step, |start, end| {
                Ok(solid(if is_local {
                    mesh.local_step_of_solid(start, end, tetrahedra.rows(), options)?
                } else {
                    mesh.safe_step_of_solid(start, end, tetrahedra.rows(), options)?
                }))
            })
        })
    }

    fn intersections(&self, py: Python<'_>, frame: Step) -> PyResult<Bytes> {
        self.with(py, |mesh| {
            let found = in_precision!(frame, |positions| mesh.intersections(positions))?;
            Ok(records::intersections(&found, mesh.triangles()))
        })
    }

    fn is_tangled(&self, py: Python<'_>, frame: Step) -> PyResult<bool> {
        self.with(py, |mesh| in_precision!(frame, |at| mesh.is_tangled(at)))
    }

    fn set_obstacles(&self, py: Python<'_>, vertices: Array<u32>) -> PyResult<()> {
        self.with(py, |mesh| mesh.set_obstacles(vertices.flat().to_vec()))
    }

    fn is_obstacle(&self, py: Python<'_>, vertex: u32) -> PyResult<bool> {
        self.with(py, |mesh| Ok(mesh.is_obstacle(vertex)))
    }

    fn set_radii(&self, py: Python<'_>, radii: Array<f64>) -> PyResult<()> {
        self.with(py, |mesh| mesh.set_radii(radii.flat()))
    }

    fn set_groups(&self, py: Python<'_>, masks: Array<u32>) -> PyResult<()> {
        let of = |&[membership, filter]: &[u32; 2]| Groups::new(membership, filter);
        let groups = Vec::from_iter(masks.rows().iter().map(of));
        self.with(py, |mesh| mesh.set_groups(&groups))
    }

    fn set_neighbour_rule(&self, py: Python<'_>, rest: Points<f64>) -> PyResult<()> {
        self.with(py, |mesh| mesh.set_neighbour_rule(&rest.get()))
    }

    fn set_rest(&self, py: Python<'_>, rest: Points<f64>) -> PyResult<()> {
        self.with(py, |mesh| mesh.set_rest(&rest.get()))
    }

    fn set_result_limit(&self, py: Python<'_>, limit: Option<usize>) -> PyResult<()> {
        self.with(py, |mesh| {
            mesh.set_result_limit(limit);
            Ok(())
        })
    }

    fn keep_candidates(
        &self,
        py: Python<'_>,
        step: Step,
        distance: f64,
        slack: f64,
    ) -> PyResult<()> {
        self.with(py, |mesh| {
            in_precision!(step, |a, b| mesh.keep_candidates(a, b, distance, slack))
        })
    }

    fn drop_candidates(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |mesh| {
            mesh.drop_candidates();
            Ok(())
        })
    }

    fn candidate_builds(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, |mesh| Ok(mesh.candidate_builds()))
    }
}

fn safe<P: Pod + Send + Sync>(step: SafeStep<P>) -> SafeTuple {
    let time = step.time();
    match step {
        SafeStep::Full { positions, .. } => (time, Some(positions.into()), None, None),
        SafeStep::Partial {
            positions, impact, ..
        } => {
            let impact = records::impact(impact);
            (time, Some(positions.into()), Some(impact), None)
        }
        SafeStep::InContact { pair, .. } => (time, None, None, Some(records::pair(pair))),
    }
}

fn solid<P: Pod + Send + Sync>(step: SolidStep<P>) -> SolidTuple {
    let (shares, held) = (step.shares().to_vec(), records::pairs(step.in_contact()));
    let flat = step.flat().iter().map(|&index| index as i64).collect();
    let impact = step.impact().map(records::impact);
    let inversion = step.inversion().map(records::inversion);
    let arrays = (step.into_positions().into(), shares.into(), held, flat);
    (arrays, impact, inversion)
}
