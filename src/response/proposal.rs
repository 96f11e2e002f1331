//! The step that the stages work on.

use nalgebra::Vector3;

use super::Error;
use crate::contact::{self, Contact};
use crate::mesh::Pair;
use crate::point::{Xyz, check_finite, narrow, widen};
use crate::{Frame, Point, Scalar};

pub(super) type Vector = Vector3<f64>;

/// The stages change displacements, which are velocities with the step as the unit of time.
/// [`Proposal::commit`] turns them into end positions of the caller's precision.
pub(super) struct Proposal {
    start: Vec<Xyz>,
    end: Vec<Xyz>,
    displacements: Vec<Vector>,
    inverse_masses: Vec<f64>,
    /// Which displacements are newer than their end position.
    changed: Vec<bool>,
    round: fn(Xyz) -> Xyz,
}

impl Proposal {
    pub fn new<T: Scalar, P: Point<T>>(
        vertex_count: usize,
        start: &[P],
        end: &[P],
        inverse_masses: &[T],
    ) -> Result<Self, Error> {
        crate::Error::check_count("start", start.len(), vertex_count)?;
        crate::Error::check_count("end", end.len(), vertex_count)?;
        crate::Error::check_count("inverse_masses", inverse_masses.len(), vertex_count)?;
        let start: Vec<Xyz> = start.iter().map(|&point| widen(point)).collect();
        let end: Vec<Xyz> = end.iter().map(|&point| widen(point)).collect();
        check_finite(&start, Some(Frame::Start))?;
        check_finite(&end, Some(Frame::End))?;
        let inverse_masses: Vec<f64> = inverse_masses.iter().map(|&w| w.into()).collect();
        for (vertex, &value) in inverse_masses.iter().enumerate() {
            if !(0.0..f64::INFINITY).contains(&value) {
                return Err(Error::InvalidInverseMass { vertex, value });
            }
        }
        let displacement = |(&from, &to)| Vector::from(to) - Vector::from(from);
        Ok(Self {
            displacements: start.iter().zip(&end).map(displacement).collect(),
            start,
            end,
            inverse_masses,
            changed: vec![false; vertex_count],
            round: |point| widen(narrow::<T, [T; 3]>(point)),
        })
    }

    pub fn start(&self) -> &[Xyz] {
        &self.start
    }

    /// The end positions as of the last commit.
    pub fn end(&self) -> &[Xyz] {
        &self.end
    }

    pub fn origin(&self, vertex: u32) -> Vector {
        self.start[vertex as usize].into()
    }

    pub fn displacement(&self, vertex: u32) -> Vector {
        self.displacements[vertex as usize]
    }

    pub fn inverse_mass(&self, vertex: u32) -> f64 {
        self.inverse_masses[vertex as usize]
    }

    pub fn is_free(&self, vertex: u32) -> bool {
        self.inverse_mass(vertex) > 0.0
    }

    /// Does nothing to a scripted vertex.
    pub fn set_displacement(&mut self, vertex: u32, displacement: Vector) {
        if self.is_free(vertex) {
            self.displacements[vertex as usize] = displacement;
            self.changed[vertex as usize] = true;
        }
    }

    /// A pair's start and end points, with the changes since the last commit.
    pub fn trajectory(&self, pair: Pair) -> [[Xyz; 4]; 2] {
        let vertices = pair.vertices().map(|vertex| vertex as usize);
        [
            vertices.map(|vertex| self.start[vertex]),
            vertices.map(|vertex| self.destination(vertex)),
        ]
    }

    pub fn contact(&self, pair: Pair, time: f64) -> Contact {
        let [start, end] = self.trajectory(pair);
        contact::of_finite(pair.kind(), &start, &end, time)
    }

    /// Brings the end positions up to date, and flags the vertices that were not.
    pub fn commit(&mut self) -> Vec<bool> {
        for vertex in 0..self.start.len() {
            if self.changed[vertex] {
                self.end[vertex] = self.destination(vertex);
                self.displacements[vertex] =
                    Vector::from(self.end[vertex]) - Vector::from(self.start[vertex]);
            }
        }
        std::mem::replace(&mut self.changed, vec![false; self.start.len()])
    }

    fn destination(&self, vertex: usize) -> Xyz {
        if !self.changed[vertex] {
            return self.end[vertex];
        }
        let start = self.start[vertex];
        let end = (self.round)((Vector::from(start) + self.displacements[vertex]).into());
        // An impulse can overflow. Staying put is then as good a proposal as any.
        if end.iter().all(|x| x.is_finite()) {
            end
        } else {
            start
        }
    }
}
