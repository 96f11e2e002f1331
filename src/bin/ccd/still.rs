//! The self-intersections of one frame, in its files' numbering.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Instant;

use ccd::mesh::{Element, Intersection, Mesh};
use serde_json::{Value, json};

use crate::Result;
use crate::assembly::{Assembly, Topology, vertices};
use crate::notes::Notes;
use crate::picture::{Colour, Picture};
use crate::regions::{Regions, within_or_between};

pub struct Still {
    frame: Assembly,
    intersections: Vec<[Element; 2]>,
    regions: Regions,
    seconds: f64,
}

impl Still {
    /// Also notes what caused the findings, and draws them if they are the first.
    pub fn check(
        frame: &Assembly,
        topology: &mut Topology,
        picture: &mut Picture,
        notes: &mut Notes,
    ) -> Result<Self> {
        let still = Self::find(frame, topology)?;
        still.explain(notes);
        if still.count() > 0 {
            picture.draw([frame, frame], 0.0, still.marks(), notes)?;
        }
        Ok(still)
    }

    pub fn find(frame: &Assembly, topology: &mut Topology) -> Result<Self> {
        let mesh = topology.of(frame)?;
        let clock = Instant::now();
        let found = mesh.intersections(&frame.positions)?;
        let seconds = clock.elapsed().as_secs_f64();
        let intersections = Vec::from_iter(found.iter().map(Intersection::elements));
        Ok(Self {
            frame: frame.clone(),
            regions: Regions::of(frame, &intersections),
            intersections,
            seconds,
        })
    }

    /// Notes how the frame was read, and what caused the findings.
    pub fn explain(&self, notes: &mut Notes) {
        notes.on_reading(&self.frame);
        let is_at_seam = |pair: &[Element; 2]| is_at_seam(&self.frame, *pair);
        notes.on_findings(&self.frame, &self.intersections, |pair| *pair, is_at_seam);
    }

    pub fn marks(&self) -> impl Iterator<Item = (Element, Colour)> {
        let elements = self.intersections.as_flattened().iter();
        elements.map(|&element| (element, Colour::Offending))
    }

    pub fn frame(&self) -> &Assembly {
        &self.frame
    }

    pub fn regions(&self) -> &Regions {
        &self.regions
    }

    pub fn count(&self) -> usize {
        self.intersections.len()
    }

    pub fn first(&self) -> Option<String> {
        self.intersections.first().map(|first| self.describe(first))
    }

    pub fn summary(&self) -> String {
        format!(
            "self-intersections: {} (vertices: {}, triangles: {}, {:.6} s){}",
            self.count(),
            self.frame.positions.len(),
            self.frame.triangles.len(),
            self.seconds,
            self.regions.summary(),
        )
    }

    /// The number of intersections for each two files that have any, if results name their files.
    fn counts_by_files(&self) -> impl Iterator<Item = ([String; 2], usize)> {
        let mut counts = BTreeMap::new();
        for pair in &self.intersections {
            let [a, b] = pair.map(|element| self.frame.part_of(element));
            *counts.entry([a.min(b), a.max(b)]).or_insert(0) += 1;
        }
        (counts.into_iter())
            .filter_map(|(parts, count)| Some((self.frame.file_names(parts)?, count)))
    }

    /// Every intersection, and the summary.
    pub fn text(&self) -> Result<String> {
        let mut text = String::new();
        for intersection in &self.intersections {
            writeln!(text, "{}", self.describe(intersection))?;
        }
        for (files, count) in self.counts_by_files() {
            writeln!(text, "{}: {count}", within_or_between(&files))?;
        }
        Ok(text + &self.summary() + "\n")
    }

    pub fn json(&self) -> Value {
        let parts = self.frame.parts().iter();
        let repeating_faces: usize = parts.map(|part| part.mesh().repeating_faces()).sum();
        let mut object = json!({
            "intersections": self.count(),
            "first_pair": self.pairs().next(),
            "regions": self.regions.json(),
            "vertices": self.frame.positions.len(),
            "triangles": self.frame.triangles.len(),
            "repeating_faces": repeating_faces,
            "seconds": self.seconds,
        });
        if self.frame.names_files {
            let entry = |(files, count)| json!({ "files": files, "intersections": count });
            object["by_files"] = self.counts_by_files().map(entry).collect();
        }
        object
    }

    /// The text of a JSON object, to which the notes and every intersection are added.
    pub fn whole_json(&self, mut object: Value, notes: &Notes) -> String {
        object["notes"] = json!(notes.texts());
        // As one tree of values, a long list would take many times the memory of its text.
        let pairs = Vec::from_iter(self.pairs().map(|pair| pair.to_string())).join(",");
        format!("{{\"pairs\":[{pairs}],{}\n", &object.to_string()[1..])
    }

    /// Every intersection, as JSON.
    fn pairs(&self) -> impl Iterator<Item = Value> {
        let object = |element| {
            let (part, element, vertices) = self.in_file(element);
            let mut object = match element {
                Element::Triangle(index) => {
                    json!({ "kind": "triangle", "index": index, "vertices": vertices })
                }
                Element::Edge(_) => json!({ "kind": "edge", "vertices": vertices }),
                _ => json!({ "kind": "vertex", "vertices": vertices }),
            };
            if let Some(file) = self.frame.file_name(part) {
                object["file"] = json!(file);
            }
            object
        };
        (self.intersections.iter()).map(move |pair| json!(pair.map(object)))
    }

    fn describe(&self, pair: &[Element; 2]) -> String {
        let [first, second] = pair.map(|element| {
            let (part, element, vertices) = self.in_file(element);
            // Splitting polygons renumbers the faces, so the vertices are what finds one in the file.
            let words = match element {
                Element::Triangle(_) => format!("{element} {vertices:?}"),
                _ => element.to_string(),
            };
            self.frame.with_file_name(words, part)
        });
        format!("{first} meets {second}")
    }

    /// The element's part, and the element and its vertices in that part's file.
    fn in_file(&self, element: Element) -> (usize, Element, Vec<u32>) {
        let (part, element) = self.frame.in_file(element);
        let triangles = self.frame.parts()[part].file().triangles();
        (part, element, vertices(triangles, element))
    }
}

/// Whether the two elements would no longer intersect if their vertices were welded.
fn is_at_seam(frame: &Assembly, pair: [Element; 2]) -> bool {
    let [first, second] = pair.map(|element| frame.vertices(element));
    let position = |vertex: &u32| frame.positions[*vertex as usize];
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
