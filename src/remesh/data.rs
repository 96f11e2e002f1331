//! What the caller carries across an operation, and its say in whether that happens.

/// The caller's data at a vertex, such as velocity and rest coordinates. `()` carries nothing.
///
/// [`split`](Self::split) and [`absorb`](Self::absorb) run on clones, which are dropped if the
/// operation is refused.
///
/// ```
/// use ccd::remesh::VertexData;
///
/// /// Keeps the total mass and momentum.
/// #[derive(Clone)]
/// struct Particle {
///     mass: f64,
///     momentum: glam::DVec3,
/// }
///
/// impl VertexData for Particle {
///     fn split(a: &mut Self, b: &mut Self) -> Self {
///         let mass = (a.mass + b.mass) / 4.0;
///         let momentum = (a.momentum + b.momentum) / 4.0;
///         for end in [a, b] {
///             end.mass *= 0.75;
///             end.momentum *= 0.75;
///         }
///         Self { mass, momentum }
///     }
///
///     fn absorb(&mut self, removed: &Self) {
///         self.mass += removed.mass;
///         self.momentum += removed.momentum;
///     }
/// }
/// ```
pub trait VertexData: Clone {
    /// The data for the midpoint of the edge from `a` to `b`. It may take a share of theirs.
    fn split(a: &mut Self, b: &mut Self) -> Self;

    /// Takes over from a vertex that collapses onto this one, which stays where it is.
    fn absorb(&mut self, _removed: &Self) {}

    /// The position in the undeformed material. Give it for all vertices that can be remeshed, or
    /// for none; for flat cloth it is `[u, v, 0]`.
    ///
    /// Edge lengths, triangle quality and the straightness of the boundary are then measured
    /// there, and no triangle is turned over there. If `split` averages it, a flat rest shape
    /// keeps its outline and its area, and so its mass.
    fn rest_position(&self) -> Option<[f64; 3]> {
        None
    }

    /// Returns false to veto a change. One that is allowed must still pass the collision tests.
    fn allows(_change: &Change<'_, Self>) -> bool {
        true
    }
}

impl VertexData for () {
    fn split((): &mut Self, (): &mut Self) -> Self {}
}

/// The ways to change a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// An edge gets a vertex at its midpoint.
    Split,
    /// An edge becomes the other diagonal of its two triangles.
    Flip,
    /// One end of an edge moves onto the other.
    Collapse,
}

/// A proposed operation, as the triangles that it would replace and their replacements.
#[derive(Debug)]
pub struct Change<'a, D> {
    pub(super) operation: Operation,
    pub(super) before: Vec<[Corner<'a, D>; 3]>,
    pub(super) after: Vec<[Corner<'a, D>; 3]>,
}

impl<'a, D> Change<'a, D> {
    /// Which operation it is.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// The triangles that would go.
    pub fn before(&self) -> &[[Corner<'a, D>; 3]] {
        &self.before
    }

    /// The triangles that would come, wound the same way.
    pub fn after(&self) -> &[[Corner<'a, D>; 3]] {
        &self.after
    }
}

/// A vertex of a triangle in a [`Change`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Corner<'a, D> {
    /// Where it is now.
    pub position: [f64; 3],
    /// The caller's data.
    pub data: &'a D,
}
