//! A mesh as a file holds it.

use super::listing::{Listing, fan, repeated};

/// One frame of a mesh, with the vertices in the file's order. Those of an STL file are its
/// distinct positions, in the order in which they first appear.
///
/// Every position is finite, every index is in range, and no element repeats a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshFile {
    pub(super) positions: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    pub(super) points: Vec<u32>,
    pub(super) repeating_faces: usize,
    pub(super) crossed_polygons: usize,
}

impl MeshFile {
    /// The vertices. A PLY `float` is the `f32` value, in an ASCII file too.
    pub fn positions(&self) -> &[[f64; 3]] {
        &self.positions
    }

    /// The faces. From [`read_mesh`](super::read_mesh), a polygon is a fan around its first vertex,
    /// whatever its shape, so that all frames of a mesh get the same triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The edges that the file lists by themselves, such as OBJ `l` lines and PLY `edge` elements,
    /// and then those that are left of faces with no area.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// How many faces and edges of the file name a vertex more than once. What is left of them is
    /// among the triangles and edges, or is a single vertex.
    pub fn repeating_faces(&self) -> usize {
        self.repeating_faces
    }

    /// How many polygons could not be triangulated, because their outlines cross themselves or
    /// enclose no area. They are fans. [`read_mesh`](super::read_mesh) does not look for them.
    pub fn crossed_polygons(&self) -> usize {
        self.crossed_polygons
    }

    /// For each vertex, whether a face, a line or a point of the file names it.
    pub fn used_vertices(&self) -> Vec<bool> {
        let mut used = vec![false; self.positions.len()];
        let (triangles, edges) = (self.triangles.as_flattened(), self.edges.as_flattened());
        for &vertex in triangles.iter().chain(edges).chain(&self.points) {
            used[vertex as usize] = true;
        }
        used
    }

    /// Everything of the listing but its faces, which are only counted if they repeat a vertex.
    pub(super) fn without_faces(listing: &Listing) -> Self {
        let edges = listing.edges.iter().map(|edge| &edge[..]);
        let repeating = listing.faces().chain(edges).filter_map(repeated);
        let mut mesh = Self {
            positions: listing.positions.clone(),
            points: listing.points.clone(),
            repeating_faces: repeating.count(),
            ..Self::default()
        };
        listing.edges.iter().for_each(|&edge| mesh.add_edge(edge));
        mesh
    }

    pub(super) fn of_fans(listing: &Listing) -> Self {
        let mut mesh = Self::without_faces(listing);
        let triangles = listing.faces().flat_map(fan);
        triangles.for_each(|triangle| mesh.add_triangle(triangle));
        mesh
    }

    /// The same mesh in another frame.
    pub(super) fn moved_to(&self, positions: Vec<[f64; 3]>) -> Self {
        Self {
            positions,
            ..self.clone()
        }
    }

    /// Adds the triangle, or what is left of it if it repeats a vertex.
    pub(super) fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        if a == b {
            self.add_edge([b, c]);
        } else if c == a || c == b {
            self.add_edge([a, b]);
        } else {
            self.triangles.push([a, b, c]);
        }
    }

    /// Adds the edge, or its one vertex.
    pub(super) fn add_edge(&mut self, [a, b]: [u32; 2]) {
        match a == b {
            true => self.points.push(a),
            false => self.edges.push([a, b]),
        }
    }
}
