//! A mesh as a file holds it.

/// One frame of a mesh, with the vertices in the file's order.
///
/// Every position is finite, every index is in range, and no element repeats a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshFile {
    pub(super) positions: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
}

impl MeshFile {
    /// The vertices. A PLY `float` is the `f32` value, in an ASCII file too.
    pub fn positions(&self) -> &[[f64; 3]] {
        &self.positions
    }

    /// The faces. A polygon becomes a fan around its first vertex, whatever its shape, so that
    /// all frames of a mesh get the same triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The edges that the file lists by themselves: OBJ `l` lines and PLY `edge` elements.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// `first_index` is the number that the file gives its first vertex, for messages.
    pub(super) fn add_polygon(&mut self, corners: &[u32], first_index: u64) -> Result<(), String> {
        let count = corners.len();
        if count < 3 {
            return Err(format!("a face needs 3 vertices, but this has {count}"));
        }
        if let Some(vertex) = repeated(corners) {
            let vertex = u64::from(vertex) + first_index;
            return Err(format!("the face repeats vertex {vertex}"));
        }
        let fan = corners[1..].windows(2).map(|w| [corners[0], w[0], w[1]]);
        self.triangles.extend(fan);
        Ok(())
    }

    pub(super) fn add_polyline(&mut self, points: &[u32], first_index: u64) -> Result<(), String> {
        let count = points.len();
        if count < 2 {
            return Err(format!("a line needs 2 vertices, but this has {count}"));
        }
        for ends in points.windows(2) {
            if ends[0] == ends[1] {
                let vertex = u64::from(ends[0]) + first_index;
                return Err(format!("the edge repeats vertex {vertex}"));
            }
            self.edges.push([ends[0], ends[1]]);
        }
        Ok(())
    }
}

fn repeated(corners: &[u32]) -> Option<u32> {
    if matches!(*corners, [a, b, c] if a != b && b != c && c != a) {
        return None;
    }
    let mut sorted = corners.to_vec();
    sorted.sort_unstable();
    sorted.windows(2).find(|w| w[0] == w[1]).map(|w| w[0])
}
