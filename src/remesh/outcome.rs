//! What remeshing returns.

use core::fmt;
use core::ops::AddAssign;

/// A mesh after remeshing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remeshed<P, D = ()> {
    /// One per vertex.
    pub positions: Vec<P>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// Those given to [`Remesher::with_edges`](super::Remesher::with_edges), in their order and
    /// direction, as indices into `positions`.
    pub loose_edges: Vec<[u32; 2]>,
    /// One per vertex.
    pub data: Vec<D>,
    /// Each vertex's index in the input, or `None` if a split made it.
    pub sources: Vec<Option<u32>>,
}

/// Why an operation left the mesh as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// No triangle has that edge.
    NoSuchEdge,
    /// It would remove a frozen vertex or change a frozen triangle, or it would remove a vertex or
    /// a side that a loose edge uses.
    Frozen,
    /// The mesh there is not a consistently wound manifold, or would stop being one.
    Topology,
    /// It would change the boundary's outline.
    Boundary,
    /// It would make a triangle of poor quality, or turn one too far.
    Shape,
    /// [`VertexData::allows`](super::VertexData::allows) returned false.
    Vetoed,
    /// The surface would touch or pass through something.
    Collision,
    /// It would make a pair that is within the clearance.
    Clearance,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoSuchEdge => "no triangle has that edge",
            Self::Frozen => "a frozen vertex or triangle would change",
            Self::Topology => "the mesh is not, or would not stay, a consistently wound manifold",
            Self::Boundary => "the boundary's outline would change",
            Self::Shape => "a triangle would be too thin or turn too far",
            Self::Vetoed => "the vertex data vetoed the change",
            Self::Collision => "the surface would touch or pass through something",
            Self::Clearance => "a new pair would be within the clearance",
        })
    }
}

impl core::error::Error for Refusal {}

/// How many operations of each kind were tried. Sum several passes with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Of edges that were too long.
    pub splits: Tally,
    /// Of edges whose other diagonal gives better triangles.
    pub flips: Tally,
    /// Of edges that were too short.
    pub collapses: Tally,
}

/// What became of the operations of one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those that were carried out.
    pub accepted: usize,
    /// Those that were refused, for any reason.
    pub refused: usize,
    /// The part of `refused` that was for a collision or for the clearance.
    pub colliding: usize,
}

impl Counts {
    /// The three kinds together.
    pub fn total(&self) -> Tally {
        let mut total = self.splits;
        total += self.flips;
        total += self.collapses;
        total
    }
}

impl Tally {
    pub(super) fn record<T>(&mut self, outcome: &Result<T, Refusal>) {
        let colliding = matches!(outcome, Err(Refusal::Collision | Refusal::Clearance));
        self.accepted += usize::from(outcome.is_ok());
        self.refused += usize::from(outcome.is_err());
        self.colliding += usize::from(colliding);
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.splits += other.splits;
        self.flips += other.flips;
        self.collapses += other.collapses;
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.refused += other.refused;
        self.colliding += other.colliding;
    }
}
