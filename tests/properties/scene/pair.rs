//! One form for the pairs of a scene, of a mesh and of brute force.

use ccd::Kind;
use ccd::scene::{self, PairKind};

/// Two primitives, by the indices of their bodies and their own vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub bodies: [u32; 2],
    pub kind: Kind,
    pub vertices: [u32; 4],
}

impl From<scene::Pair> for Pair {
    fn from(pair: scene::Pair) -> Self {
        let kind = match pair.kind() {
            PairKind::VertexFace => Kind::VertexFace,
            PairKind::EdgeEdge => Kind::EdgeEdge,
            PairKind::VertexEdge => Kind::VertexEdge,
            _ => Kind::VertexVertex,
        };
        let bodies = pair.bodies().map(|body| body.index());
        Self {
            bodies,
            kind,
            vertices: pair.vertices(),
        }
    }
}

impl From<ccd::mesh::Pair> for Pair {
    fn from(pair: ccd::mesh::Pair) -> Self {
        Self {
            bodies: [0; 2],
            kind: pair.kind(),
            vertices: pair.vertices(),
        }
    }
}

impl Pair {
    /// A filter that depends on all of a pair, and drops about one in seven.
    pub fn passes_filter(self) -> bool {
        let numbers = self.bodies.into_iter().chain(self.vertices);
        let mix = |hash: u32, number: u32| (hash * 31 + number + 1) % 1009;
        numbers.fold(self.kind as u32, mix) % 7 != 0
    }
}

/// The vertices of the first primitive and of the second.
pub fn primitives(kind: Kind, vertices: &[u32; 4]) -> [&[u32]; 2] {
    vertices
        .split_at(if kind == Kind::EdgeEdge { 2 } else { 1 })
        .into()
}
