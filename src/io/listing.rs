//! What a mesh file lists, before its polygons become triangles.

use super::layout::{Layout, Span, Vertex};

/// The vertices, faces, lines and points of a file. The readers check that every index is in range.
#[derive(Clone, Debug, Default)]
pub(super) struct Listing {
    pub positions: Vec<[f64; 3]>,
    /// The vertices of all faces, one face after another.
    pub corners: Vec<u32>,
    /// Where each face ends in `corners`.
    face_ends: Vec<usize>,
    /// The two ends of an edge may be the same vertex.
    pub edges: Vec<[u32; 2]>,
    pub points: Vec<u32>,
    /// Whether the file has no indices, so that each corner is a vertex of its own.
    pub is_soup: bool,
    /// Whether to refuse what [`read_mesh`](super::read_mesh) cannot give as it stands.
    pub is_strict: bool,
    /// The first few distinct keywords of the OBJ statements that were skipped as unknown.
    pub unknown_statements: Vec<String>,
    /// The readers fill this in if it is there.
    pub layout: Option<Layout>,
}

impl Listing {
    pub fn new(is_strict: bool) -> Self {
        Self {
            is_strict,
            ..Self::default()
        }
    }

    pub fn with_layout() -> Self {
        Self {
            layout: Some(Layout::default()),
            ..Self::default()
        }
    }

    pub fn add_vertex(&mut self, vertex: Vertex) {
        self.positions.push(vertex.position);
        if let Some(layout) = &mut self.layout {
            layout.vertices.push(vertex.spans);
        }
    }

    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.face_ends.len()).map(|face| {
            let start = face.checked_sub(1).map_or(0, |last| self.face_ends[last]);
            &self.corners[start..self.face_ends[face]]
        })
    }

    /// `first_index` is the number that the file gives its first vertex, for messages.
    pub fn add_face(&mut self, corners: &[u32], first_index: u64) -> Result<(), String> {
        match *corners {
            [point] if !self.is_strict => self.points.push(point),
            [_, _] if !self.is_strict => self.add_line(corners, first_index)?,
            [] | [_] | [_, _] => return Err(too_few_corners(corners.len())),
            _ => {
                if self.is_strict
                    && let Some(vertex) = repeated(corners)
                {
                    let vertex = u64::from(vertex) + first_index;
                    return Err(format!("the face repeats vertex {vertex}"));
                }
                self.corners.extend(corners);
                self.face_ends.push(self.corners.len());
            }
        }
        Ok(())
    }

    pub fn add_line(&mut self, points: &[u32], first_index: u64) -> Result<(), String> {
        let count = points.len();
        if count < 2 {
            return Err(format!("a line needs 2 vertices, but this has {count}"));
        }
        for ends in points.windows(2) {
            if self.is_strict && ends[0] == ends[1] {
                let vertex = u64::from(ends[0]) + first_index;
                return Err(format!("the edge repeats vertex {vertex}"));
            }
            self.edges.push([ends[0], ends[1]]);
        }
        Ok(())
    }

    /// Adds a face of a file that has no indices.
    pub fn add_facet(
        &mut self,
        corners: impl IntoIterator<Item = Vertex>,
        normal: Option<[Span; 3]>,
    ) {
        let first = self.positions.len() as u32;
        corners
            .into_iter()
            .for_each(|corner| self.add_vertex(corner));
        if let Some(layout) = &mut self.layout {
            layout.normals.push(normal);
        }
        self.corners.extend(first..self.positions.len() as u32);
        self.face_ends.push(self.corners.len());
        self.is_soup = true;
    }
}

pub(super) fn too_few_corners(count: usize) -> String {
    format!("a face needs 3 vertices, but this has {count}")
}

/// A vertex that is among the corners more than once.
pub(super) fn repeated(corners: &[u32]) -> Option<u32> {
    if corners.len() <= 8 {
        let is_repeat = |&place: &usize| corners[..place].contains(&corners[place]);
        return (1..corners.len()).find(is_repeat).map(|i| corners[i]);
    }
    let mut sorted = corners.to_vec();
    sorted.sort_unstable();
    sorted.windows(2).find(|w| w[0] == w[1]).map(|w| w[0])
}

/// The triangles from a polygon's first corner to each of its other sides.
pub(super) fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners[1..].windows(2).map(|w| [corners[0], w[0], w[1]])
}

/// Each corner of a polygon with the next.
pub(super) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..corners.len()).map(|place| [corners[place], corners[(place + 1) % corners.len()]])
}
