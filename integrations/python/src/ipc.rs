//! The queries of ipc-toolkit: a mesh, its planes, and a test of which vertices can collide.
//!
//! ipctk does not tell its default `can_collide` from any other, and calling it takes the GIL. So each query first
//! runs without it, and needs it only if it finds something.

use ccd::mesh::{self, Options, Pair};
use ccd::toi::{self, HalfSpace};
use ccd::{Error, Kind, Scalar};
use pyo3::prelude::*;

use crate::arrays::{Step, in_precision};
use crate::filter::Filter;
use crate::mesh::Mesh;
use crate::pairs::Plane;
use crate::records;

/// What a step must keep clear of.
struct Rules<'a> {
    /// Each plane, as the half-spaces on its two sides.
    planes: Vec<[HalfSpace; 2]>,
    gap: f64,
    /// It is asked about the vertices of two sides, of which those that are negative are absent.
    can_collide: &'a Filter,
}

impl<'a> Rules<'a> {
    fn new(planes: &[Plane], gap: f64, can_collide: &'a Filter) -> Result<Self, Error> {
        let sides = |&(point, normal): &Plane| {
            let back = HalfSpace::new(point, normal.map(|x| -x))?;
            Ok([HalfSpace::new(point, normal)?, back])
        };
        Ok(Self {
            planes: planes.iter().map(sides).collect::<Result<_, Error>>()?,
            gap,
            can_collide,
        })
    }

    fn counts(&self, pair: Pair) -> bool {
        let vertices = &pair.vertices()[..pair.kind().point_count()];
        let (first, second) = vertices.split_at(if pair.kind() == Kind::EdgeEdge { 2 } else { 1 });
        self.can_collide.ask((first.to_vec(), second.to_vec()))
    }

    fn first_impact<T: Scalar>(
        &self,
        mesh: &mut mesh::Mesh,
        start: &[[T; 3]],
        end: &[[T; 3]],
    ) -> Result<Option<f64>, Error> {
        let (options, counts) = (Options::new().gap(self.gap), |pair| self.counts(pair));
        let mut first = mesh.first_impact(start, end, options)?;
        if first.is_some_and(|impact| !counts(impact.pair())) {
            first = mesh.first_impact(start, end, options.filter(&counts))?;
        }
        let of_mesh = first.map(|impact| impact.time());
        Ok(earlier(of_mesh, self.first_plane_impact(start, end)?))
    }

    fn is_clear<T: Scalar>(
        &self,
        mesh: &mut mesh::Mesh,
        start: &[[T; 3]],
        end: &[[T; 3]],
    ) -> Result<bool, Error> {
        let (options, counts) = (Options::new().gap(self.gap), |pair| self.counts(pair));
        let is_clear = mesh.is_clear(start, end, options)?
            || mesh.is_clear(start, end, options.filter(&counts))?;
        Ok(is_clear && self.first_plane_impact(start, end)?.is_none())
    }

    /// As in ipctk, a plane stops a vertex from either side.
    fn first_plane_impact<T: Scalar>(
        &self,
        start: &[[T; 3]],
        end: &[[T; 3]],
    ) -> Result<Option<f64>, Error> {
        let mut first = None;
        for [behind, in_front] in &self.planes {
            for (&from, &to) in start.iter().zip(end) {
                let time = match toi::vertex_plane(from, to, behind, self.gap)? {
                    Some(0.0) => toi::vertex_plane(from, to, in_front, self.gap)?,
                    time => time,
                };
                first = earlier(first, time);
            }
        }
        Ok(first)
    }
}

fn earlier(first: Option<f64>, second: Option<f64>) -> Option<f64> {
    first.into_iter().chain(second).reduce(f64::min)
}

#[pyfunction]
pub fn step_size(
    py: Python<'_>,
    mesh: &Mesh,
    step: Step,
    planes: Vec<Plane>,
    gap: f64,
    can_collide: Filter,
    fraction: f64,
) -> PyResult<f64> {
    let size = mesh.with(py, |mesh| {
        let rules = Rules::new(&planes, gap, &can_collide)?;
        in_precision!(step, |start, end| {
            let mut up_to = |to: &_| rules.first_impact(mesh, start, to);
            up_to(end)?.map_or(Ok(1.0), |at| toi::back_off(start, end, at, fraction, up_to))
        })
    });
    Filter::outcome(Some(can_collide), size)
}

#[pyfunction]
pub fn is_step_free(
    py: Python<'_>,
    mesh: &Mesh,
    step: Step,
    planes: Vec<Plane>,
    gap: f64,
    can_collide: Filter,
) -> PyResult<bool> {
    let is_clear = mesh.with(py, |mesh| {
        let rules = Rules::new(&planes, gap, &can_collide)?;
        in_precision!(step, |start, end| rules.is_clear(mesh, start, end))
    });
    Filter::outcome(Some(can_collide), is_clear)
}

#[pyfunction]
pub fn has_intersections(
    py: Python<'_>,
    mesh: &Mesh,
    frame: Step,
    can_collide: Filter,
) -> PyResult<bool> {
    let is_tangled = mesh.with(py, |mesh| {
        let triangles = mesh.triangles().to_vec();
        let counts = |found: mesh::Intersection| {
            can_collide.ask(
                found
                    .elements()
                    .map(|side| records::vertices(side, &triangles)),
            )
        };
        in_precision!(frame, |positions| mesh.is_tangled_where(positions, counts))
    });
    Filter::outcome(Some(can_collide), is_tangled)
}
