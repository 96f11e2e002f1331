//! The queries of ipc-toolkit: a mesh, its planes, and a test of which vertices can collide.
//!
//! ipctk does not tell its default `can_collide` from any other, and calling it takes the GIL. So each query first
//! runs without it, and needs it only if it finds something.

use std::iter::successors;
use std::ops::{Add, Sub};

use ccd::mesh::{self, Options, Pair};
use ccd::toi::{self, HalfSpace};
use ccd::{Error, Kind, Scalar};
use pyo3::prelude::*;

use crate::arrays::{Step, in_precision};
use crate::filter::Filter;
use crate::mesh::Mesh;
use crate::records;

/// The normal and the offset of a plane's equation.
type Plane = ([f64; 3], f64);

/// The room that a Newton step leaves, as a share of the largest coordinate. ipctk works out distances in
/// floating point, where one of a few roundings can come out as 0, and the barrier as infinite. This is 512
/// roundings, which allows for thin triangles and is still far below any distance that a barrier holds.
const ROOM: f64 = 256.0 * f64::EPSILON;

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
        let sides = |&(normal, offset): &Plane| {
            let front = HalfSpace::from_equation(normal, offset)?;
            Ok([
                front,
                HalfSpace::from_equation(normal.map(|x| -x), -offset)?,
            ])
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

    /// A share `s` for which the step to `start + s * (end - start)` is clear, as that is computed in `T`.
    fn step_size<T: Scalar + PartialEq + Add<Output = T> + Sub<Output = T>>(
        &self,
        mesh: &mut mesh::Mesh,
        [start, end]: [&[[T; 3]]; 2],
        fraction: f64,
    ) -> Result<f64, Error> {
        let mut up_to = |to: &[[T; 3]]| self.first_impact(mesh, start, to);
        let mut impact = up_to(end)?;
        if impact.is_none() {
            // Even with `s = 1` the expression can miss the end: 3 + ((0.1 + 0.2) - 3) is below 0.3.
            let land = |(&from, &to): (&T, &T)| {
                let landed = from + (to - from);
                if landed.into().is_finite() {
                    landed
                } else {
                    to
                }
            };
            let coordinates = start.as_flattened().iter().zip(end.as_flattened());
            let landed = Vec::from_iter(coordinates.map(land));
            if landed != end.as_flattened() {
                impact = up_to(landed.as_chunks().0)?;
            }
        }
        impact.map_or(Ok(1.0), |at| toi::back_off(start, end, at, fraction, up_to))
    }

    /// The same with [`ROOM`] added to the gap, or with as much of it as the start has.
    fn roomy_step_size<T: Scalar + PartialEq + Add<Output = T> + Sub<Output = T>>(
        mut self,
        mesh: &mut mesh::Mesh,
        [start, end]: [&[[T; 3]]; 2],
        fraction: f64,
    ) -> Result<f64, Error> {
        let of_planes = self.planes.iter().flat_map(|sides| sides[0].point());
        let coordinates = start.as_flattened().iter().map(|&x| x.into());
        let lengths = coordinates.chain(of_planes).filter(|x: &f64| x.is_finite());
        let largest = lengths.fold(self.gap, |largest, x| largest.max(x.abs()));
        // The rooms are powers of two, so that a pair which is pressed in step after step keeps the same one.
        let power = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        let (least, widest) = (self.gap, ROOM * power);
        let widened = |room: f64| (least + room).min(f64::MAX);
        self.gap = widened(widest);
        let size = self.step_size(mesh, [start, end], fraction)?;
        if size > 0.0 {
            return Ok(size);
        }
        let rooms = successors(Some(widest), |&room| {
            (widened(room) > least).then_some(room / 2.0)
        });
        let gaps = Vec::from_iter(rooms.map(widened));
        let mut failure = None;
        let too_wide = gaps.partition_point(|&gap| {
            self.gap = gap;
            let is_clear = self.is_clear(mesh, start, start);
            !is_clear.unwrap_or_else(|error| failure.replace(error).is_some())
        });
        self.gap = gaps.get(too_wide).copied().unwrap_or(least);
        failure.map_or_else(|| self.step_size(mesh, [start, end], fraction), Err)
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
    policy: (f64, bool),
) -> PyResult<f64> {
    let (fraction, leaves_room) = policy;
    let size = mesh.with(py, |mesh| {
        let rules = Rules::new(&planes, gap, &can_collide)?;
        in_precision!(step, |start, end| match leaves_room {
            true => rules.roomy_step_size(mesh, [start, end], fraction),
            false => rules.step_size(mesh, [start, end], fraction),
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
