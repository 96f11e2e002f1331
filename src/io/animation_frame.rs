//! One frame of an animation, with the way back to its file's numbering.

use std::path::{Path, PathBuf};

use super::MeshFile;
use super::matching::Match;
use super::weld::Twins;

/// One frame of an [`Animation`](super::Animation).
#[derive(Clone, Debug)]
pub struct AnimationFrame {
    pub(super) path: PathBuf,
    pub(super) file: MeshFile,
    pub(super) cleaned: Option<Cleaned>,
    pub(super) to_previous: Match,
    pub(super) is_welded: bool,
    /// For STL, the vertex of `file` at each corner of each facet.
    pub(super) corner_vertices: Option<Vec<u32>>,
    pub(super) unknown_statements: Vec<String>,
}

impl AnimationFrame {
    /// The file that it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The mesh to query: that of the [file](Self::file), after welding and dropping vertices.
    pub fn mesh(&self) -> &MeshFile {
        self.cleaned.as_ref().map_or(&self.file, |c| &c.mesh)
    }

    /// The mesh with all of the file's vertices, in the file's numbering.
    pub fn file(&self) -> &MeshFile {
        &self.file
    }

    /// The index in the [file](Self::file) of a vertex of the [mesh](Self::mesh). Of welded vertices
    /// it is the first, so vertices keep their order.
    ///
    /// # Panics
    ///
    /// It may, if the mesh has no such vertex.
    pub fn vertex_in_file(&self, vertex: u32) -> u32 {
        (self.cleaned.as_ref()).map_or(vertex, |c| c.vertices[vertex as usize])
    }

    /// The index in the [mesh](Self::mesh) of a vertex of the [file](Self::file). It is `None` if the
    /// vertex was dropped, or the file has no such vertex.
    pub fn vertex_in_mesh(&self, vertex: u32) -> Option<u32> {
        match &self.cleaned {
            Some(cleaned) => *cleaned.numbers.get(vertex as usize)?,
            None => ((vertex as usize) < self.file.positions.len()).then_some(vertex),
        }
    }

    /// The index in the [file](Self::file) of a triangle of the [mesh](Self::mesh).
    ///
    /// # Panics
    ///
    /// It may, if the mesh has no such triangle.
    pub fn triangle_in_file(&self, triangle: u32) -> u32 {
        (self.cleaned.as_ref()).map_or(triangle, |c| c.triangles[triangle as usize])
    }

    /// If this frame has other vertices or faces than the one before it, the difference in words.
    /// No step leads from that frame to this one. The very first frame has no change.
    pub fn topology_change(&self) -> Option<&str> {
        match &self.to_previous {
            Match::Different(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the file has the same faces as the first of its run, but lists them in another way.
    pub fn is_relisted(&self) -> bool {
        matches!(self.to_previous, Match::Relisted { .. })
    }

    /// How many edges the file has [flipped](super::Animation::allow_flips), and how many of its quads
    /// start at their next corner, which is how a file flips a diagonal. A step that leads to this
    /// frame has the earlier edges.
    pub fn flipped_edges(&self) -> usize {
        match self.to_previous {
            Match::Flipped(count)
            | Match::Relisted {
                turned_quads: count,
            } => count,
            _ => 0,
        }
    }

    /// The keywords of the OBJ statements that were skipped because they are unknown, such as the
    /// `seam` of a cloth simulator. Each is given once, and only the first eight.
    pub fn unknown_statements(&self) -> &[String] {
        &self.unknown_statements
    }

    /// Whether vertices were welded, on request or because the file is STL.
    pub fn is_welded(&self) -> bool {
        self.is_welded
    }

    /// The index in the [file](Self::file) of each position that the file lists.
    pub(super) fn listed_vertices(&self) -> Vec<u32> {
        let all = || (0..self.file.positions.len() as u32).collect();
        self.corner_vertices.clone().unwrap_or_else(all)
    }
}

/// A mesh with fewer vertices than its file, and the file's index for each vertex and triangle.
#[derive(Clone, Debug, Default)]
pub(super) struct Cleaned {
    mesh: MeshFile,
    vertices: Vec<u32>,
    triangles: Vec<u32>,
    /// The inverse of `vertices`.
    numbers: Vec<Option<u32>>,
}

impl Cleaned {
    pub fn new(file: &MeshFile, twins: Option<&Twins>, drops_unused: bool) -> Self {
        let mut cleaned = Self::default();
        let mesh = &mut cleaned.mesh;
        let group = |vertex: u32| twins.map_or(vertex, |t| t.groups[vertex as usize]) as usize;
        let mut numbers = vec![None; file.positions.len()];
        for (vertex, is_used) in (0..).zip(file.used_vertices()) {
            if (is_used || !drops_unused) && numbers[group(vertex)].is_none() {
                numbers[group(vertex)] = Some(mesh.positions.len() as u32);
                mesh.positions.push(file.positions[vertex as usize]);
                cleaned.vertices.push(vertex);
            }
        }
        let number = |vertex| numbers[group(vertex)].expect("a used vertex is kept");
        mesh.points.extend(file.points.iter().copied().map(number));
        for edge in file.edges() {
            mesh.add_edge(edge.map(number));
        }
        let edges_lost = file.edges().len() - mesh.edges().len();
        for (index, triangle) in (0..).zip(file.triangles()) {
            mesh.add_triangle(triangle.map(number));
            // This adds nothing if the triangle has collapsed.
            cleaned.triangles.resize(mesh.triangles().len(), index);
        }
        let triangles_lost = file.triangles().len() - mesh.triangles().len();
        mesh.repeating_faces = file.repeating_faces + edges_lost + triangles_lost;
        mesh.crossed_polygons = file.crossed_polygons;
        let vertices = 0..file.positions.len() as u32;
        cleaned.numbers = vertices.map(|vertex| numbers[group(vertex)]).collect();
        cleaned
    }
}
