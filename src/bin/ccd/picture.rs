//! `--ply`: the mesh at the place of its first finding, with the offending triangles coloured.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use ccd::io::{AnimationFrame, MeshFile};
use ccd::mesh::Element;

use crate::Result;
use crate::assembly::Assembly;
use crate::notes::Notes;
use crate::output::OutputFile;

/// How a picture is told from any other PLY file.
pub const FIRST_LINES: &str = "ply\nformat ascii 1.0\ncomment Findings of exact-ccd\n";

/// The later of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Colour {
    Clear,
    /// Collides later in the step, or is only closer than the gap.
    Lesser,
    Offending,
}

impl Colour {
    fn channels(self) -> &'static str {
        match self {
            Self::Clear => "200 200 200",
            Self::Lesser => "255 160 0",
            Self::Offending => "255 0 0",
        }
    }
}

/// The file, if the user asked for one.
pub struct Picture(Option<OutputFile>);

impl Picture {
    pub fn new(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self(None));
        };
        // An earlier picture is a mesh, so it may be an input too.
        let is_picture = |input: &PathBuf| {
            input.is_file() && same_file::is_same_file(path, input).unwrap_or(false)
        };
        if path.is_file() && inputs.iter().any(is_picture) {
            let path = path.display();
            return Err(format!("{path}: will not overwrite this file, as it is an input").into());
        }
        Ok(Self(Some(OutputFile::new(path, &[FIRST_LINES])?)))
    }

    /// Unless the picture is drawn already, draws the mesh at a time between two frames. A marked
    /// vertex or edge colours the triangles around it.
    pub fn draw(
        &mut self,
        [start, end]: [&Assembly; 2],
        time: f64,
        marks: impl IntoIterator<Item = (Element, Colour)>,
        notes: &mut Notes,
    ) -> Result<()> {
        let Some(file) = self.0.as_mut().filter(|file| !file.is_written()) else {
            return Ok(());
        };
        let mut marks_by_part = vec![Vec::new(); start.parts().len()];
        for (element, colour) in marks {
            let (part, element) = start.in_part(element);
            marks_by_part[part].push((element, colour));
        }
        let total = |count: fn(&MeshFile) -> usize| -> usize {
            start.parts().iter().map(|part| count(part.file())).sum()
        };
        // MeshLab shows the colours of faces or of vertices. Blender imports only the latter.
        let channels = "property uchar red\nproperty uchar green\nproperty uchar blue";
        let mut text = FIRST_LINES.to_owned();
        writeln!(text, "comment t = {time:?}")?;
        writeln!(
            text,
            "element vertex {}",
            total(|file| file.positions().len())
        )?;
        writeln!(
            text,
            "property double x\nproperty double y\nproperty double z\n{channels}"
        )?;
        writeln!(
            text,
            "element face {}",
            total(|file| file.triangles().len())
        )?;
        writeln!(text, "property list uchar int vertex_indices\n{channels}")?;
        if let edge_count @ 1.. = total(|file| file.edges().len()) {
            writeln!(text, "element edge {edge_count}")?;
            writeln!(text, "property int vertex1\nproperty int vertex2")?;
        }
        writeln!(text, "end_header")?;

        let (mut faces, mut edges, mut first_vertex) = (String::new(), String::new(), 0);
        for ((start, end), marks) in start.parts().iter().zip(end.parts()).zip(marks_by_part) {
            let (vertex_colours, triangle_colours) = colours(start, marks);
            let mesh = start.file();
            let tracks = mesh.positions().iter().zip(end.file().positions());
            for ((from, to), colour) in tracks.zip(vertex_colours) {
                let [x, y, z] = [0, 1, 2].map(|axis| between(from[axis], to[axis], time));
                writeln!(text, "{x:?} {y:?} {z:?} {}", colour.channels())?;
            }
            let in_picture = |vertex: u32| first_vertex + vertex as usize;
            for (triangle, colour) in mesh.triangles().iter().zip(triangle_colours) {
                let [a, b, c] = triangle.map(in_picture);
                writeln!(faces, "3 {a} {b} {c} {}", colour.channels())?;
            }
            for [a, b] in mesh.edges().iter().map(|edge| edge.map(in_picture)) {
                writeln!(edges, "{a} {b}")?;
            }
            first_vertex += mesh.positions().len();
        }
        text.extend([faces, edges]);
        file.append(text.as_bytes(), notes)
    }

    /// With no finding, the last frame is drawn without colour, so that no earlier picture misleads.
    pub fn finish(&mut self, last: &Assembly, notes: &mut Notes) -> Result<()> {
        self.draw([last, last], 0.0, [], notes)
    }
}

/// A coordinate at a time. What does not move stays exactly where it is.
fn between(from: f64, to: f64, time: f64) -> f64 {
    ((1.0 - time) * from + time * to).clamp(from.min(to), from.max(to))
}

/// The colours of the file's vertices and of its triangles, from marks on the queried mesh.
fn colours(
    frame: &AnimationFrame,
    marks: impl IntoIterator<Item = (Element, Colour)>,
) -> (Vec<Colour>, Vec<Colour>) {
    let file = frame.file();
    let mut vertex_colours = vec![Colour::Clear; file.positions().len()];
    let mut triangle_colours = vec![Colour::Clear; file.triangles().len()];
    let mut paint = |vertex: u32, colour: Colour| {
        let old = &mut vertex_colours[vertex as usize];
        *old = colour.max(*old);
    };

    let mut marked = HashMap::new();
    for (element, colour) in marks {
        let old = marked.entry(element).or_insert(colour);
        *old = colour.max(*old);
        match element {
            Element::Vertex(vertex) => paint(frame.vertex_in_file(vertex), colour),
            Element::Edge(ends) => {
                (ends.iter()).for_each(|&v| paint(frame.vertex_in_file(v), colour))
            }
            _ => {}
        }
    }
    for (index, &[a, b, c]) in (0..).zip(frame.mesh().triangles()) {
        let edges = [[a, b], [b, c], [c, a]].map(|[p, q]| Element::Edge([p.min(q), p.max(q)]));
        let parts = [a, b, c].map(Element::Vertex).into_iter().chain(edges);
        let parts = parts.chain([Element::Triangle(index)]);
        if let Some(&colour) = parts.filter_map(|part| marked.get(&part)).max() {
            let index = frame.triangle_in_file(index) as usize;
            triangle_colours[index] = colour;
            (file.triangles()[index].iter()).for_each(|&vertex| paint(vertex, colour));
        }
    }
    (vertex_colours, triangle_colours)
}
