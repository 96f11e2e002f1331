//! What the user should know beside the result: how the files were read, and what caused a finding.

use ccd::mesh::Element;

use crate::assembly::Assembly;

/// Each is noted once for each part, so an animation of any length has few notes.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    NoVertex,
    UnknownStatements,
    RepeatingFaces,
    CrossedPolygons,
    FlippedEdges,
    Seams,
    UnusedVertices,
}

#[derive(Default)]
pub struct Notes {
    texts: Vec<String>,
    topics: Vec<(Topic, usize)>,
}

impl Notes {
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// A text that is there already is not added again.
    pub fn add(&mut self, text: String) {
        if !self.texts.contains(&text) {
            self.texts.push(text);
        }
    }

    /// Asks for the text, and so whether the note applies, only while the topic is new for the part.
    fn add_once(
        &mut self,
        topic: Topic,
        (frame, part): (&Assembly, usize),
        text: impl FnOnce() -> Option<String>,
    ) {
        if !self.topics.contains(&(topic, part))
            && let Some(text) = text()
        {
            self.topics.push((topic, part));
            self.add(format!("{}: {text}", frame.parts()[part].path().display()));
        }
    }

    pub fn on_reading(&mut self, frame: &Assembly) {
        for (part, file) in frame.parts().iter().enumerate() {
            self.add_once(Topic::NoVertex, (frame, part), || {
                let is_empty = file.file().positions().is_empty();
                is_empty.then(|| "the file has no vertex".to_owned())
            });
            self.add_once(Topic::UnknownStatements, (frame, part), || {
                let keywords = file.unknown_statements().join(", ");
                (!keywords.is_empty()).then(|| format!("skipped unknown statements: {keywords}"))
            });
            self.add_once(Topic::RepeatingFaces, (frame, part), || {
                Some(match file.mesh().repeating_faces() {
                    0 => return None,
                    1 => "1 face or edge repeats a vertex: what is left of it is kept".to_owned(),
                    n => {
                        format!("{n} faces or edges repeat a vertex: what is left of them is kept")
                    }
                })
            });
            self.add_once(Topic::CrossedPolygons, (frame, part), || {
                Some(match file.mesh().crossed_polygons() {
                    0 => return None,
                    1 => "1 polygon crosses itself or has no area, and is read as a fan".to_owned(),
                    n => format!(
                        "{n} polygons cross themselves or have no area, and are read as fans"
                    ),
                })
            });
        }
    }

    pub fn has_seams(&self) -> bool {
        self.topics.iter().any(|&(topic, _)| topic == Topic::Seams)
    }

    /// For the frame that a step has led to.
    pub fn on_sweeping(&mut self, end: &Assembly) {
        let text = "edges or diagonals of quads are flipped: such steps are swept with the \
                    earlier frame's triangles";
        for (part, file) in end.parts().iter().enumerate() {
            self.add_once(Topic::FlippedEdges, (end, part), || {
                (file.flipped_edges() > 0).then(|| text.to_owned())
            });
        }
    }

    /// Names the flags that would remove some of the findings. `is_at_seam` tells whether welding would,
    /// if both elements are in one part.
    pub fn on_findings<T>(
        &mut self,
        frame: &Assembly,
        findings: &[T],
        elements: impl Fn(&T) -> [Element; 2],
        is_at_seam: impl Fn(&T) -> bool,
    ) {
        for (part, file) in frame.parts().iter().enumerate() {
            let used = file.mesh().used_vertices();
            let is_unused = |element| match frame.in_part(element) {
                (owner, Element::Vertex(vertex)) => owner == part && !used[vertex as usize],
                _ => false,
            };
            let is_weldable = |element| frame.part_of(element) == part && !is_unused(element);
            let text = "there are findings at seams, where separate vertices have one position: \
                        --weld joins those that coincide in every frame";
            self.add_once(Topic::Seams, (frame, part), || {
                let would_go = |f: &T| elements(f).into_iter().all(is_weldable) && is_at_seam(f);
                (!file.is_welded() && findings.iter().any(would_go)).then(|| text.to_owned())
            });
            let text = "there are findings with unused vertices, which count as particles: \
                        --drop-unused leaves them out";
            self.add_once(Topic::UnusedVertices, (frame, part), || {
                let has_unused = findings.iter().flat_map(&elements).any(is_unused);
                has_unused.then(|| text.to_owned())
            });
        }
    }
}
