//! What the user should know beside the result: how the files were read, and what caused a finding.

use ccd::io::AnimationFrame;

/// Each is noted once, so an animation of any length has few notes.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    RepeatingFaces,
    CrossedPolygons,
    Seams,
    UnusedVertices,
}

#[derive(Default)]
pub struct Notes {
    texts: Vec<String>,
    topics: Vec<Topic>,
}

impl Notes {
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    pub fn add(&mut self, text: String) {
        self.texts.push(text);
    }

    /// Asks whether the note applies only while its topic is new.
    fn add_once(
        &mut self,
        topic: Topic,
        frame: &AnimationFrame,
        text: &str,
        applies: impl FnOnce() -> bool,
    ) {
        if !self.topics.contains(&topic) && applies() {
            self.topics.push(topic);
            self.add(format!("{}: {text}", frame.path().display()));
        }
    }

    pub fn on_reading(&mut self, frame: &AnimationFrame) {
        let count = frame.mesh().repeating_faces();
        let text = match count {
            1 => "1 face or edge repeats a vertex: what is left of it is kept".to_owned(),
            _ => format!("{count} faces or edges repeat a vertex: what is left of them is kept"),
        };
        self.add_once(Topic::RepeatingFaces, frame, &text, || count > 0);

        let count = frame.mesh().crossed_polygons();
        let text = match count {
            1 => "1 polygon crosses itself or has no area, and is read as a fan".to_owned(),
            _ => format!("{count} polygons cross themselves or have no area, and are read as fans"),
        };
        self.add_once(Topic::CrossedPolygons, frame, &text, || count > 0);
    }

    /// Names the flags that would remove some of the findings. `is_at_seam` tells whether welding would.
    pub fn on_findings<T, V: AsRef<[u32]>>(
        &mut self,
        frame: &AnimationFrame,
        findings: &[T],
        vertices: impl Fn(&T) -> V,
        is_at_seam: impl Fn(&T) -> bool,
    ) {
        let used = frame.mesh().used_vertices();
        let has_unused =
            |finding: &T| (vertices(finding).as_ref().iter()).any(|&v| !used[v as usize]);
        let text = "there are findings at seams, where separate vertices have one position: \
                    --weld joins those that coincide in every frame";
        self.add_once(Topic::Seams, frame, text, || {
            !frame.is_welded() && findings.iter().any(|f| !has_unused(f) && is_at_seam(f))
        });
        let text = "there are findings with unused vertices, which count as particles: \
                    --drop-unused leaves them out";
        self.add_once(Topic::UnusedVertices, frame, text, || {
            findings.iter().any(has_unused)
        });
    }
}
