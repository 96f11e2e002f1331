//! The self-intersections of one frame, in its file's numbering.

use std::fmt::Write;
use std::time::Instant;

use ccd::io::{AnimationFrame, MeshFile};
use ccd::mesh::{Element, Intersection, Mesh};
use serde_json::{Value, json};

use crate::Result;
use crate::frames::Topology;
use crate::notes::Notes;
use crate::picture::{Colour, Picture};

pub struct Still<'a> {
    frame: &'a AnimationFrame,
    intersections: Vec<Intersection>,
    seconds: f64,
}

impl<'a> Still<'a> {
    /// Also notes what caused the findings, and draws them if they are the first.
    pub fn check(
        frame: &'a AnimationFrame,
        topology: &mut Topology,
        picture: &mut Picture,
        notes: &mut Notes,
    ) -> Result<Self> {
        let file = frame.mesh();
        let mesh = topology.of(file)?;
        let clock = Instant::now();
        let intersections = mesh.intersections(file.positions())?;
        let seconds = clock.elapsed().as_secs_f64();

        notes.on_reading(frame);
        if !intersections.is_empty() {
            let of_both = |pair: &Intersection| pair.elements().map(|e| vertices(file, e)).concat();
            notes.on_findings(frame, &intersections, of_both, |i| is_at_seam(file, i));
            let elements = intersections.iter().flat_map(Intersection::elements);
            let marks = elements.map(|element| (element, Colour::Offending));
            picture.draw([frame, frame], 0.0, marks, notes)?;
        }
        Ok(Self {
            frame,
            intersections,
            seconds,
        })
    }

    pub fn count(&self) -> usize {
        self.intersections.len()
    }

    pub fn first(&self) -> Option<String> {
        self.intersections.first().map(|first| self.describe(first))
    }

    pub fn summary(&self) -> String {
        let mesh = self.frame.mesh();
        format!(
            "self-intersections: {} (vertices: {}, triangles: {}, {:.6} s)",
            self.count(),
            mesh.positions().len(),
            mesh.triangles().len(),
            self.seconds,
        )
    }

    /// Every intersection, and the summary.
    pub fn text(&self) -> Result<String> {
        let mut text = String::new();
        for intersection in &self.intersections {
            writeln!(text, "{}", self.describe(intersection))?;
        }
        Ok(text + &self.summary() + "\n")
    }

    pub fn json(&self) -> Value {
        let mesh = self.frame.mesh();
        json!({
            "intersections": self.count(),
            "first_pair": self.pairs().next(),
            "vertices": mesh.positions().len(),
            "triangles": mesh.triangles().len(),
            "repeating_faces": mesh.repeating_faces(),
            "seconds": self.seconds,
        })
    }

    /// Every intersection, as JSON.
    pub fn pairs(&self) -> impl Iterator<Item = Value> {
        let object = |element| {
            let element = self.in_file(element);
            let vertices = vertices(self.frame.file(), element);
            match element {
                Element::Triangle(index) => {
                    json!({ "kind": "triangle", "index": index, "vertices": vertices })
                }
                Element::Edge(_) => json!({ "kind": "edge", "vertices": vertices }),
                _ => json!({ "kind": "vertex", "vertices": vertices }),
            }
        };
        (self.intersections.iter()).map(move |pair| json!(pair.elements().map(object)))
    }

    fn describe(&self, intersection: &Intersection) -> String {
        // Splitting polygons renumbers the faces, so the vertices are what finds one in the file.
        let [first, second] = intersection.elements().map(|e| match self.in_file(e) {
            triangle @ Element::Triangle(_) => {
                format!("{triangle} {:?}", vertices(self.frame.file(), triangle))
            }
            element => element.to_string(),
        });
        format!("{first} meets {second}")
    }

    fn in_file(&self, element: Element) -> Element {
        match element {
            Element::Triangle(index) => Element::Triangle(self.frame.triangle_in_file(index)),
            Element::Edge(ends) => Element::Edge(ends.map(|v| self.frame.vertex_in_file(v))),
            Element::Vertex(vertex) => Element::Vertex(self.frame.vertex_in_file(vertex)),
            other => other,
        }
    }
}

fn vertices(mesh: &MeshFile, element: Element) -> Vec<u32> {
    match element {
        Element::Triangle(index) => mesh.triangles()[index as usize].to_vec(),
        Element::Edge(ends) => ends.to_vec(),
        Element::Vertex(vertex) => vec![vertex],
        _ => Vec::new(),
    }
}

/// Whether the two elements would no longer intersect if their vertices were welded.
fn is_at_seam(file: &MeshFile, intersection: &Intersection) -> bool {
    let [first, second] = intersection.elements().map(|e| vertices(file, e));
    let position = |vertex: &u32| file.positions()[*vertex as usize];
    let has_twin = |a: &u32| second.iter().any(|b| a != b && position(a) == position(b));
    if !first.iter().any(has_twin) {
        return false;
    }
    let positions = Vec::from_iter(first.iter().chain(&second).map(position));
    let welded = |vertex: &u32| {
        positions
            .iter()
            .take_while(|&&p| p != position(vertex))
            .count() as u32
    };
    let (mut triangles, mut edges) = (Vec::new(), Vec::new());
    for element in [&first, &second] {
        let mut corners = Vec::from_iter(element.iter().map(welded));
        corners.sort_unstable();
        corners.dedup();
        match corners[..] {
            [a, b, c] => triangles.push([a, b, c]),
            [a, b] => edges.push([a, b]),
            // A point with a twin becomes a vertex of the other element.
            _ => {}
        }
    }
    Mesh::with_edges(positions.len(), &triangles, &edges)
        .and_then(|mesh| mesh.without_unused_vertices().is_tangled(&positions))
        .is_ok_and(|is_tangled| !is_tangled)
}
