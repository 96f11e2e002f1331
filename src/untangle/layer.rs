//! What the caller gives: layers and options.

use core::fmt;

use crate::point::check_frame;
use crate::{Error, Point, Scalar};

/// One frame of a body, a garment or a head of hair. It may be open or closed, wound either way, and in many
/// pieces. A vertex that nothing uses is a particle.
///
/// What is wrong with a setting is reported by the call that untangles the layer.
#[derive(Clone)]
#[must_use]
pub struct Layer<T> {
    pub(super) positions: Vec<[T; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) edges: Vec<[u32; 2]>,
    pub(super) fixed: Vec<u32>,
    pub(super) is_f32: bool,
}

impl<T: Scalar> Layer<T> {
    /// A layer whose vertices may all move.
    ///
    /// # Errors
    ///
    /// A position is not finite, or a triangle has a vertex that is out of range or repeated.
    pub fn new<P: Point<T>>(positions: &[P], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_frame(positions, None)?;
        Error::check_elements("triangle", triangles, positions.len())?;
        Ok(Self {
            positions: positions.iter().map(|&point| point.into()).collect(),
            triangles: triangles.to_vec(),
            edges: Vec::new(),
            fixed: Vec::new(),
            is_f32: T::PRECISION > f64::EPSILON,
        })
    }

    /// Adds loose edges, such as rods and hair.
    pub fn edges(mut self, edges: &[[u32; 2]]) -> Self {
        self.edges.extend_from_slice(edges);
        self
    }

    /// Keeps the whole layer where it is. Where fixed things cross each other, that is left, and listed.
    pub fn fixed(mut self) -> Self {
        self.fixed.extend(0..self.positions.len() as u32);
        self
    }

    /// Keeps some vertices where they are.
    pub fn fixed_vertices(mut self, vertices: &[u32]) -> Self {
        self.fixed.extend_from_slice(vertices);
        self
    }

    /// Rounds what moves to `f32` before it is certified. It is for `f64` positions that go back into a file of `f32`.
    pub fn stored_as_f32(mut self) -> Self {
        self.is_f32 = true;
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let count = self.positions.len();
        Error::check_elements("edge", &self.edges, count)?;
        Error::check_indices("fixed vertex", self.fixed.as_chunks::<1>().0, count)
    }
}

impl<T> fmt::Debug for Layer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layer")
            .field("vertices", &self.positions.len())
            .field("triangles", &self.triangles.len())
            .finish_non_exhaustive()
    }
}

/// The settings of [`untangle`](super::untangle).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Options {
    pub(super) gap: f64,
}

impl Options {
    /// No gap.
    pub const fn new() -> Self {
        Self { gap: 0.0 }
    }

    /// Nothing but [neighbours](crate::scene#neighbours) is to be within this distance. They are judged in the input.
    /// It must be finite and not negative.
    pub const fn gap(mut self, gap: f64) -> Self {
        self.gap = gap;
        self
    }
}
