//! A triangle mesh that can be edited in place.

use super::bounds::Bounds;
use crate::Error;
use crate::point::{Xyz, check_finite};

/// An index into the list of faces, which only grows.
pub(super) type FaceId = usize;

#[derive(Clone, Debug)]
pub(super) struct Surface {
    vertices: Vec<Vertex>,
    /// `None` once removed. A loose edge is `[a, b, b]` and a particle is `[v, v, v]`, so that
    /// searches for faces find them too.
    faces: Vec<Option<[u32; 3]>>,
    /// As they were given.
    loose_edges: Vec<[u32; 2]>,
}

#[derive(Clone, Debug, Default)]
struct Vertex {
    position: Xyz,
    triangles: Vec<FaceId>,
    /// The other ends of its loose edges.
    loose_neighbours: Vec<u32>,
    frozen: bool,
    removed: bool,
}

impl Surface {
    pub fn new(
        positions: Vec<Xyz>,
        triangles: &[[u32; 3]],
        loose_edges: &[[u32; 2]],
    ) -> Result<Self, Error> {
        check_finite(&positions, None)?;
        Error::check_elements("triangle", triangles, positions.len())?;
        Error::check_elements("edge", loose_edges, positions.len())?;
        let mut surface = Self {
            vertices: Vec::with_capacity(positions.len()),
            faces: Vec::with_capacity(triangles.len()),
            loose_edges: loose_edges.to_vec(),
        };
        for position in positions {
            surface.push_vertex(position);
        }
        for &triangle in triangles {
            surface.add_face(triangle);
        }
        for &[a, b] in loose_edges {
            surface.faces.push(Some([a, b, b]));
            surface.vertices[a as usize].loose_neighbours.push(b);
            surface.vertices[b as usize].loose_neighbours.push(a);
        }
        let is_unused = |v: &Vertex| v.triangles.is_empty() && v.loose_neighbours.is_empty();
        let unused = (0..).zip(&surface.vertices).filter(|(_, v)| is_unused(v));
        surface.faces.extend(unused.map(|(v, _)| Some([v; 3])));
        Ok(surface)
    }

    /// Counts removed vertices too.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    pub fn position(&self, vertex: u32) -> Xyz {
        self.vertices[vertex as usize].position
    }

    pub fn is_frozen(&self, vertex: u32) -> bool {
        self.vertices[vertex as usize].frozen
    }

    pub fn is_removed(&self, vertex: u32) -> bool {
        self.vertices[vertex as usize].removed
    }

    pub fn face(&self, id: FaceId) -> [u32; 3] {
        self.faces[id].expect("nothing refers to a removed face")
    }

    /// Triangles, loose edges and particles.
    pub fn faces(&self) -> impl Iterator<Item = (FaceId, [u32; 3])> {
        let faces = self.faces.iter().enumerate();
        faces.filter_map(|(id, face)| Some((id, (*face)?)))
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces().map(|(_, face)| face).filter(is_triangle)
    }

    /// The sides of the triangles.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        distinct(self.triangles().flat_map(sides))
    }

    pub fn loose_edges(&self) -> &[[u32; 2]] {
        &self.loose_edges
    }

    /// The vertices that loose edges join to this one; none for a vertex that does not exist.
    pub fn loose_neighbours(&self, vertex: u32) -> &[u32] {
        let vertex = self.vertices.get(vertex as usize);
        vertex.map_or(&[], |vertex| &vertex.loose_neighbours)
    }

    pub fn has_loose_edge(&self, [a, b]: [u32; 2]) -> bool {
        self.loose_neighbours(a).contains(&b)
    }

    pub fn bounds<const N: usize>(&self, vertices: [u32; N]) -> Bounds {
        Bounds::around(vertices.map(|vertex| self.position(vertex)))
    }

    /// The triangles that use a vertex; none for a vertex that does not exist.
    pub fn star(&self, vertex: u32) -> &[FaceId] {
        let vertex = self.vertices.get(vertex as usize);
        vertex.map_or(&[], |vertex| &vertex.triangles)
    }

    /// The side of a triangle that faces `vertex`, in the triangle's winding.
    pub fn opposite_side(&self, id: FaceId, vertex: u32) -> [u32; 2] {
        match self.face(id) {
            [a, b, c] if a == vertex => [b, c],
            [a, b, c] if b == vertex => [c, a],
            [a, b, _] => [a, b],
        }
    }

    /// The triangles on an edge.
    pub fn wings(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = Wing> {
        self.star(a).iter().filter_map(move |&face| {
            let [next, last] = self.opposite_side(face, a);
            let forward = next == b;
            let tip = if forward { last } else { next };
            (forward || last == b).then_some(Wing { face, tip, forward })
        })
    }

    /// The two triangles on an interior edge of a consistently wound manifold, the forward first.
    pub fn hinge(&self, edge: [u32; 2]) -> Option<[Wing; 2]> {
        let mut wings = self.wings(edge);
        let (first, second) = (wings.next()?, wings.next()?);
        let is_manifold = wings.next().is_none() && first.tip != second.tip;
        match (is_manifold, first.forward, second.forward) {
            (true, true, false) => Some([first, second]),
            (true, false, true) => Some([second, first]),
            _ => None,
        }
    }

    pub fn has_edge(&self, edge: [u32; 2]) -> bool {
        self.wings(edge).next().is_some()
    }

    pub fn freeze(&mut self, vertex: u32) {
        self.vertices[vertex as usize].frozen = true;
    }

    pub fn push_vertex(&mut self, position: Xyz) {
        self.vertices.push(Vertex {
            position,
            ..Vertex::default()
        });
    }

    pub fn pop_vertex(&mut self) {
        self.vertices.pop();
    }

    pub fn remove_vertex(&mut self, vertex: u32) {
        self.vertices[vertex as usize].removed = true;
    }

    pub fn add_face(&mut self, face: [u32; 3]) -> FaceId {
        let id = self.faces.len();
        self.faces.push(Some(face));
        for vertex in face {
            self.vertices[vertex as usize].triangles.push(id);
        }
        id
    }

    pub fn remove_face(&mut self, id: FaceId) {
        for vertex in self.faces[id].take().into_iter().flatten() {
            let triangles = &mut self.vertices[vertex as usize].triangles;
            triangles.retain(|&other| other != id);
        }
    }
}

/// A triangle seen from one of its edges.
#[derive(Clone, Copy)]
pub(super) struct Wing {
    pub face: FaceId,
    /// The vertex that is not on the edge.
    pub tip: u32,
    /// Whether its winding runs along the edge as given.
    pub forward: bool,
}

/// False for a loose edge or a particle.
fn is_triangle(face: &[u32; 3]) -> bool {
    face[1] != face[2]
}

/// A face without its repeats: three vertices, two for a loose edge or one for a particle.
pub(super) fn corners(face: &[u32; 3]) -> &[u32] {
    let [a, b, c] = *face;
    &face[..1 + usize::from(a != b) + usize::from(b != c)]
}

/// A face's edges, each with its smaller vertex first: three, one for a loose edge or none for a
/// particle.
pub(super) fn sides(face: [u32; 3]) -> impl Iterator<Item = [u32; 2]> {
    let [a, b, c] = face;
    let count = match corners(&face).len() {
        3 => 3,
        2 => 1,
        _ => 0,
    };
    let sides = [[a, b], [b, c], [c, a]].into_iter().take(count);
    sides.map(|[x, y]| [x.min(y), x.max(y)])
}

/// Sorted, without repeats.
pub(super) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
