//! What queries find, in bodies and their own indices.

use core::cmp::Ordering;
use core::fmt;

use super::handle::{BodyHandle, Slots};
use super::record::Record;
use crate::Kind;
use crate::array::Each;
use crate::body::{Element, PrimitivePair};
use crate::query::ElementPair;
use crate::traverse::Hit;

/// Which two primitives a [`Pair`] has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PairKind {
    /// `[vertex, f0, f1, f2]`.
    VertexFace,
    /// `[a0, a1, b0, b1]`.
    EdgeEdge,
    /// `[vertex, e0, e1, e1]`.
    VertexEdge,
    /// `[a, b, b, b]`.
    VertexVertex,
    /// `[vertex, 0, 0, 0]`: a vertex and a [half-space](super::Body::half_space), whose point stands
    /// for all of it. A contact's distance is negative for a vertex inside. An intersection with it
    /// is that of two vertices.
    VertexPlane,
}

/// Two primitives, of one body or of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    bodies: [BodyHandle; 2],
    pair: crate::body::Pair,
    has_half_space: bool,
}

impl Pair {
    pub(super) fn primitives(&self) -> PrimitivePair {
        PrimitivePair {
            bodies: self.bodies.each(BodyHandle::index),
            indices: self.pair,
        }
    }

    /// Which primitives these are.
    pub fn kind(&self) -> PairKind {
        match self.pair.kind {
            Kind::VertexFace => PairKind::VertexFace,
            Kind::EdgeEdge => PairKind::EdgeEdge,
            Kind::VertexEdge => PairKind::VertexEdge,
            Kind::VertexVertex if self.has_half_space => PairKind::VertexPlane,
            Kind::VertexVertex => PairKind::VertexVertex,
        }
    }

    /// The body of the first primitive and that of the second. Of two edges or two vertices, the
    /// one whose body has the smaller index is first.
    pub fn bodies(&self) -> [BodyHandle; 2] {
        self.bodies
    }

    /// The vertices in the order of the [`PairKind`], each by its index in its own body. Those of a
    /// face or an edge ascend.
    pub fn vertices(&self) -> [u32; 4] {
        self.pair.vertices
    }

    /// The same vertices, each with its body.
    pub fn points(&self) -> [(BodyHandle, u32); 4] {
        let body = |point: usize| self.bodies[usize::from(point >= self.pair.kind.first_count())];
        core::array::from_fn(|point| (body(point), self.pair.vertices[point]))
    }

    /// The index of the face among the second body's [triangles](super::Scene::triangles).
    pub fn triangle(&self) -> Option<u32> {
        self.pair.triangle()
    }

    /// The face as it was given, so with its winding.
    pub fn face(&self) -> Option<[u32; 3]> {
        self.pair.face()
    }
}

/// The [order](super#order) of a scene's results.
impl Ord for Pair {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |pair: &Self| (pair.primitives().order(), pair.bodies, pair.pair);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Pair {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_half_space {
            let [body, half_space] = self.bodies;
            return write!(
                f,
                "vertex {} of {body} and the half-space {half_space}",
                self.pair.vertices[0]
            );
        }
        write!(
            f,
            "{}, of {} and {}",
            self.pair, self.bodies[0], self.bodies[1]
        )
    }
}

/// A pair that collides during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pair: Pair,
    time: f64,
}

impl Impact {
    /// The primitives that collide.
    pub fn pair(&self) -> Pair {
        self.pair
    }

    /// The exact [time of impact](crate::toi), rounded down.
    pub fn time(&self) -> f64 {
        self.time
    }
}

/// Two triangles, loose edges or particles that have a point in common, other than in the vertices
/// and edges that they share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Intersection {
    bodies: [BodyHandle; 2],
    elements: [Element; 2],
}

impl Intersection {
    /// The bodies, the one with the smaller index first.
    pub fn bodies(&self) -> [BodyHandle; 2] {
        self.bodies
    }

    /// An element of each of those bodies.
    pub fn elements(&self) -> [Element; 2] {
        self.elements
    }
}

impl fmt::Display for Intersection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([first, second], [a, b]) = (self.bodies, self.elements);
        write!(f, "{a} of {first} and {b} of {second}")
    }
}

/// Puts handles in the place of indices.
impl<T> Slots<Record<T>> {
    pub(super) fn pair(&self, pair: PrimitivePair) -> Pair {
        Pair {
            bodies: pair.bodies.each(|index| self.handle(index)),
            pair: pair.indices,
            has_half_space: self
                .at(pair.bodies[1])
                .is_some_and(|record| record.geometry.half_space().is_some()),
        }
    }

    pub(super) fn impact(&self, hit: &Hit) -> Impact {
        Impact {
            pair: self.pair(hit.pair),
            time: hit.time,
        }
    }

    pub(super) fn intersection(&self, intersection: &ElementPair) -> Intersection {
        Intersection {
            bodies: intersection.bodies.each(|index| self.handle(index)),
            elements: intersection.elements,
        }
    }
}
