//! What the caller gets back.

use core::fmt;

use crate::body::Element;

/// The result for one frame. Layers have the indices that they had in the call, and any other index panics.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Untangled<T> {
    pub(super) positions: Vec<Vec<[T; 3]>>,
    pub(super) movements: Vec<Movement>,
    pub(super) intersections: Vec<Fault>,
    pub(super) close_pairs: Vec<Fault>,
    pub(super) is_jump: bool,
}

impl<T> Untangled<T> {
    /// Where a layer's vertices are to be. Those that did not have to move have the input's bits.
    pub fn positions(&self, layer: usize) -> &[[T; 3]] {
        &self.positions[layer]
    }

    /// How far a layer is from its input.
    pub fn movement(&self, layer: usize) -> Movement {
        self.movements[layer]
    }

    /// Whether exact queries on these very positions find no intersection and no close pair.
    pub fn is_clear(&self) -> bool {
        self.intersections.is_empty() && self.close_pairs.is_empty()
    }

    /// The elements that still intersect.
    pub fn intersections(&self) -> &[Fault] {
        &self.intersections
    }

    /// The primitives that are still within the [gap](super::Options::gap), and are not neighbours.
    pub fn close_pairs(&self) -> &[Fault] {
        &self.close_pairs
    }

    /// Whether anything touches on the straight way from the frame before, or there is no such way because the
    /// topology has changed. The first frame is no jump.
    pub fn is_jump(&self) -> bool {
        self.is_jump
    }
}

/// How far the vertices of a layer have moved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// How many have moved at all.
    pub vertices: usize,
    /// The mean distance, over all the layer's vertices.
    pub mean: f64,
    /// The largest distance.
    pub largest: f64,
}

/// Two elements that intersect or are too close.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fault {
    pub(super) layers: [usize; 2],
    pub(super) elements: [Element; 2],
}

impl Fault {
    /// The layers, the inner one first.
    pub fn layers(&self) -> [usize; 2] {
        self.layers
    }

    /// An element of each of those layers, in that layer's own indices.
    pub fn elements(&self) -> [Element; 2] {
        self.elements
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([inner, outer], [a, b]) = (self.layers, self.elements);
        write!(f, "{a} of layer {inner} and {b} of layer {outer}")
    }
}
