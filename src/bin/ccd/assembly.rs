//! One frame of each part of a scene, as one mesh, with the way back to the parts' files.

use std::rc::Rc;

use ccd::io::AnimationFrame;
use ccd::mesh::{Element, Mesh};

use crate::Result;

const ONLY_ELEMENTS: &str = "a mesh has only triangles, edges and vertices";

/// The parts' vertices and elements, one part after another. Parts share no vertex.
#[derive(Clone, Default)]
pub struct Assembly {
    parts: Vec<Rc<AnimationFrame>>,
    /// Whether results name their files. Otherwise there is only one part.
    pub names_files: bool,
    /// What results call each part's file.
    pub names: Vec<String>,
    first_vertices: Vec<u32>,
    first_triangles: Vec<u32>,
    pub positions: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub edges: Vec<[u32; 2]>,
}

impl Assembly {
    pub fn new(parts: Vec<Rc<AnimationFrame>>, names_files: bool) -> Result<Self> {
        let mut all = Self::default();
        for mesh in parts.iter().map(|part| part.mesh()) {
            let first = all.positions.len() as u32;
            all.first_vertices.push(first);
            all.first_triangles.push(all.triangles.len() as u32);
            all.positions.extend(mesh.positions());
            let triangle_count = all.triangles.len() + mesh.triangles().len();
            if u32::try_from(all.positions.len().max(triangle_count)).is_err() {
                return Err("together, the files have 2^32 or more vertices or triangles".into());
            }
            (all.triangles).extend(mesh.triangles().iter().map(|t| t.map(|v| v + first)));
            (all.edges).extend(mesh.edges().iter().map(|e| e.map(|v| v + first)));
        }
        Ok(Self {
            names: Vec::from_iter(parts.iter().map(|part| part.path().display().to_string())),
            parts,
            names_files,
            ..all
        })
    }

    pub fn parts(&self) -> &[Rc<AnimationFrame>] {
        &self.parts
    }

    /// The names of all its files.
    pub fn name(&self) -> String {
        self.names.join(" + ")
    }

    /// The name of a part's file, if results give it.
    pub fn file_name(&self, part: usize) -> Option<String> {
        self.names_files.then(|| self.names[part].clone())
    }

    pub fn file_names(&self, [first, second]: [usize; 2]) -> Option<[String; 2]> {
        Some([self.file_name(first)?, self.file_name(second)?])
    }

    /// Adds the name of a part's file to the words for something in it, if results give that name.
    pub fn with_file_name(&self, words: String, part: usize) -> String {
        match self.file_name(part) {
            Some(file) => format!("{words} of {file}"),
            None => words,
        }
    }

    /// How the first part that has changed differs from its frame before.
    pub fn topology_change(&self) -> Option<String> {
        self.parts.iter().enumerate().find_map(|(part, frame)| {
            let change = frame.topology_change()?;
            let file = self.file_name(part).map(|file| format!("in {file}, "));
            Some(file.unwrap_or_default() + change)
        })
    }

    pub fn vertices(&self, element: Element) -> Vec<u32> {
        vertices(&self.triangles, element)
    }

    pub fn part_of(&self, element: Element) -> usize {
        let (firsts, index) = match element {
            Element::Triangle(index) => (&self.first_triangles, index),
            Element::Edge([vertex, _]) | Element::Vertex(vertex) => (&self.first_vertices, vertex),
            _ => unreachable!("{ONLY_ELEMENTS}"),
        };
        firsts.partition_point(|&first| first <= index) - 1
    }

    /// The element's part, and what the element is in that part's mesh.
    pub fn in_part(&self, element: Element) -> (usize, Element) {
        let part = self.part_of(element);
        let vertex = |vertex| vertex - self.first_vertices[part];
        let triangle = |triangle| triangle - self.first_triangles[part];
        (part, renumbered(element, vertex, triangle))
    }

    /// The inverse of [`in_part`](Self::in_part).
    pub fn element_of(&self, part: usize, element: Element) -> Element {
        let vertex = |vertex| vertex + self.first_vertices[part];
        renumbered(element, vertex, |triangle| {
            triangle + self.first_triangles[part]
        })
    }

    /// The vertex's index in the file of its part.
    pub fn vertex_in_file(&self, vertex: u32) -> u32 {
        let part = self.part_of(Element::Vertex(vertex));
        self.parts[part].vertex_in_file(vertex - self.first_vertices[part])
    }

    /// The element's part, and what the element is in that part's file.
    pub fn in_file(&self, element: Element) -> (usize, Element) {
        let part = self.part_of(element);
        let vertex = |vertex| self.vertex_in_file(vertex);
        let triangle =
            |index| self.parts[part].triangle_in_file(index - self.first_triangles[part]);
        (part, renumbered(element, vertex, triangle))
    }
}

pub fn vertices(triangles: &[[u32; 3]], element: Element) -> Vec<u32> {
    match element {
        Element::Triangle(index) => triangles[index as usize].to_vec(),
        Element::Edge(ends) => ends.to_vec(),
        Element::Vertex(vertex) => vec![vertex],
        _ => unreachable!("{ONLY_ELEMENTS}"),
    }
}

fn renumbered(
    element: Element,
    vertex: impl Fn(u32) -> u32,
    triangle: impl Fn(u32) -> u32,
) -> Element {
    match element {
        Element::Triangle(index) => Element::Triangle(triangle(index)),
        Element::Edge(ends) => Element::Edge(ends.map(vertex)),
        Element::Vertex(index) => Element::Vertex(vertex(index)),
        other => other,
    }
}

/// The mesh of the last frame, which serves until a frame has other elements.
#[derive(Default)]
pub struct Topology {
    mesh: Option<Mesh>,
    loose_edges: Vec<[u32; 2]>,
}

impl Topology {
    pub fn of(&mut self, frame: &Assembly) -> Result<&mut Mesh> {
        let (vertex_count, triangles) = (frame.positions.len(), &frame.triangles[..]);
        let kept = self.mesh.take().filter(|mesh| {
            (mesh.vertex_count(), mesh.triangles()) == (vertex_count, triangles)
                && self.loose_edges == frame.edges
        });
        let mesh = match kept {
            Some(mesh) => mesh,
            None => Mesh::with_edges(vertex_count, triangles, &frame.edges)?,
        };
        self.loose_edges.clone_from(&frame.edges);
        Ok(self.mesh.insert(mesh))
    }
}
