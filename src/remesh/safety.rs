//! The exact tests that an edit tangles nothing.
//!
//! The edit's moving triangles sweep tetrahedra `[from, to, x, y]`, one per rim edge `[x, y]`, and
//! its moving edges sweep triangles `[from, to, x]`. A surface can start to intersect only by a
//! vertex-face or an edge-edge contact, so these are all the cases:
//!
//! - **A fixed vertex and a moving triangle**, or **a fixed edge and a moving edge**: continuous
//!   tests. They catch a component that is swallowed whole, which no static test would.
//! - **The moving point and a fixed triangle**: its path is an old or a new edge, so a contact is
//!   an intersection of the old mesh or of the new one.
//! - **A fixed element that holds `from` or `to`** touches the moving ones at one end of the motion
//!   by construction, so the continuous tests must skip it. To be swept as well, an edge must enter
//!   a tetrahedron at that corner. Then it either ends inside, where its other vertex is caught, or
//!   leaves through the opposite face, which is an old or a new triangle.
//!
//! The static test of the new triangles settles the last two, and by itself shows that the result
//! has no new intersection.
//!
//! A loose edge is a fixed edge like any other, with one more case. If a new edge would join the
//! same two vertices, the surface would land on it, and no test above sees that because they share
//! both ends. So it is checked by the indices.

use super::bounds::Bounds;
use super::box_tree::BoxTree;
use super::edit::Edit;
use super::surface::{Surface, corners, distinct, sides};
use super::{Operation, Refusal};
use crate::array::Each;
use crate::simplex::simplices_intersect;
use crate::{Kind, toi};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clearance {
    pub distance: f64,
    pub allows_close_splits: bool,
}

pub(super) fn check(
    surface: &Surface,
    tree: &BoxTree,
    edit: &Edit,
    clearance: Clearance,
) -> Result<(), Refusal> {
    let added = edit.added.iter().map(|&face| surface.bounds(face));
    let swept = added.fold(surface.bounds([edit.from]), Bounds::union);
    let mut staying = tree.overlapping(&swept.grown(clearance.distance));
    staying.retain(|id| !edit.removed.contains(id));
    let mut faces = edit.added.clone();
    faces.extend(staying.iter().map(|&id| surface.face(id)));

    let mut nearby = Neighbourhood::new(surface, edit, faces);
    if nearby.lands_on_a_loose_edge() || nearby.is_swept() || nearby.is_intersected() {
        return Err(Refusal::Collision);
    }
    if clearance.allows_close_splits && edit.operation == Operation::Split {
        // The new triangles lie in the old ones, so only what they are joined to can make a closer pair.
        let own = edit.added.as_flattened();
        nearby
            .faces
            .retain(|face| face.iter().any(|vertex| own.contains(vertex)));
        nearby = Neighbourhood::new(surface, edit, nearby.faces);
    }
    match clearance.distance > 0.0 && nearby.is_within(clearance.distance) {
        true => Err(Refusal::Clearance),
        false => Ok(()),
    }
}

/// The mesh around an edit, as it would be afterwards.
struct Neighbourhood<'a> {
    surface: &'a Surface,
    edit: &'a Edit,
    /// The edit's new triangles come first.
    faces: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    vertices: Vec<u32>,
}

impl<'a> Neighbourhood<'a> {
    fn new(surface: &'a Surface, edit: &'a Edit, faces: Vec<[u32; 3]>) -> Self {
        Self {
            surface,
            edit,
            vertices: distinct(faces.iter().flatten().copied()),
            edges: distinct(faces.iter().copied().flat_map(sides)),
            faces,
        }
    }

    fn lands_on_a_loose_edge(&self) -> bool {
        let mut edges = self.edit.added.iter().copied().flat_map(sides);
        edges.any(|edge| self.surface.has_loose_edge(edge) && !self.surface.has_edge(edge))
    }

    /// Does the pseudo-motion touch a fixed vertex or edge?
    fn is_swept(&self) -> bool {
        let Edit { from, to, rim, .. } = self.edit;
        let at = |vertices: [u32; 4]| vertices.each(|vertex| self.surface.position(vertex));
        let sweeps_vertex = |&[x, y]: &[u32; 2]| {
            let mut vertices = self.near([*from, *to, x, y], self.points(), 0.0);
            vertices.any(|[v]| crate::vertex_face(at([v, *from, x, y]), at([v, *to, x, y])))
        };
        let sweeps_edge = |&x: &u32| {
            let mut edges = self.near([*from, *to, x], self.edges.iter().copied(), 0.0);
            edges.any(|[a, b]| crate::edge_edge(at([a, b, *from, x]), at([a, b, *to, x])))
        };
        let spokes = distinct(rim.iter().flatten().copied());
        rim.iter().any(sweeps_vertex) || spokes.iter().any(sweeps_edge)
    }

    /// Does a new triangle meet anything, apart from the vertices and edges that they share?
    fn is_intersected(&self) -> bool {
        let position = |vertex| self.surface.position(vertex);
        self.edit.added.iter().enumerate().any(|(index, new)| {
            let bounds = self.surface.bounds(*new);
            self.faces[index + 1..].iter().any(|face| {
                bounds.overlaps(&self.surface.bounds(*face))
                    && simplices_intersect(new, corners(face), position)
            })
        })
    }

    /// Is a new vertex, edge or triangle within `clearance` of an element that it does not touch?
    fn is_within(&self, clearance: f64) -> bool {
        let Edit { added, to, .. } = self.edit;
        let is_close = |kind: Kind, vertices: [u32; 4]| {
            let points = vertices.each(|vertex| self.surface.position(vertex));
            toi::until(kind, points, points, clearance, 0.0) != Ok(None)
        };
        let face_is_close = |&[a, b, c]: &[u32; 3]| {
            let mut vertices = self.near([a, b, c], self.points(), clearance);
            vertices.any(|[v]| is_close(Kind::VertexFace, [v, a, b, c]))
        };
        let edge_is_close = |[a, b]: [u32; 2]| {
            let mut edges = self.near([a, b], self.edges.iter().copied(), clearance);
            edges.any(|[c, d]| is_close(Kind::EdgeEdge, [a, b, c, d]))
        };
        let vertex_is_close = |v: u32| {
            let mut faces = self.near([v], self.faces.iter().copied(), clearance);
            faces.any(|[a, b, c]| is_close(Kind::VertexFace, [v, a, b, c]))
        };
        let edges = distinct(added.iter().copied().flat_map(sides)).into_iter();
        let mut new_edges = edges.filter(|&edge| !self.surface.has_edge(edge));
        let has_new_vertex = self.surface.star(*to).is_empty();
        added.iter().any(face_is_close)
            || new_edges.any(edge_is_close)
            || (has_new_vertex && vertex_is_close(*to))
    }

    fn points(&self) -> impl Iterator<Item = [u32; 1]> {
        self.vertices.iter().map(|&vertex| [vertex])
    }

    /// The candidates that share no vertex with `simplex`, and whose boxes are within `reach`.
    fn near<const N: usize, const M: usize>(
        &self,
        simplex: [u32; N],
        candidates: impl Iterator<Item = [u32; M]>,
        reach: f64,
    ) -> impl Iterator<Item = [u32; M]> {
        let bounds = self.surface.bounds(simplex).grown(reach);
        candidates.filter(move |candidate| {
            !candidate.iter().any(|vertex| simplex.contains(vertex))
                && bounds.overlaps(&self.surface.bounds(*candidate))
        })
    }
}
