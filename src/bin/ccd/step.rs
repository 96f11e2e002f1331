//! The impacts between two frames, in their files' numbering.

use std::time::Instant;

use ccd::Kind;
use ccd::mesh::{Element, Impact, Options, Pair};
use serde_json::{Value, json};

use crate::Result;
use crate::assembly::{Assembly, Topology};
use crate::notes::Notes;
use crate::output::time_cell;
use crate::picture::{Colour, Picture};

const KINDS: [(Kind, &str); 4] = [
    (Kind::VertexFace, "vertex_face"),
    (Kind::EdgeEdge, "edge_edge"),
    (Kind::VertexEdge, "vertex_edge"),
    (Kind::VertexVertex, "vertex_vertex"),
];

#[derive(Clone, Copy)]
pub struct Query {
    pub options: Options<'static>,
    pub is_first_only: bool,
}

pub struct Step<'a> {
    start: &'a Assembly,
    impacts: Vec<Impact>,
    is_first_only: bool,
    flipped_edges: usize,
    seconds: f64,
}

impl<'a> Step<'a> {
    /// Also notes what caused the findings, and draws them if they are the first.
    pub fn sweep(
        frames: [&'a Assembly; 2],
        query: Query,
        topology: &mut Topology,
        picture: &mut Picture,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mesh = topology.of(frames[0])?;
        let [start, end] = frames.map(|frame| &frame.positions[..]);
        let clock = Instant::now();
        let impacts = match query.is_first_only {
            true => Vec::from_iter(mesh.first_impact(start, end, query.options)?),
            false => mesh.impacts(start, end, query.options)?,
        };
        let step = Self {
            seconds: clock.elapsed().as_secs_f64(),
            start: frames[0],
            is_first_only: query.is_first_only,
            flipped_edges: frames[1]
                .parts()
                .iter()
                .map(|part| part.flipped_edges())
                .sum(),
            impacts,
        };

        frames.iter().for_each(|frame| notes.on_reading(frame));
        notes.on_sweeping(frames[1]);
        if let Some(time) = step.first().map(Impact::time) {
            let elements = |impact: &Impact| primitives(impact.pair());
            let is_at_seam = |impact: &Impact| is_at_seam(impact.pair(), [start, end]);
            notes.on_findings(step.start, &step.impacts, elements, is_at_seam);
            let marks = step.impacts.iter().flat_map(|impact| {
                let colour = match impact.time() == time {
                    true => Colour::Offending,
                    false => Colour::Lesser,
                };
                primitives(impact.pair()).map(|element| (element, colour))
            });
            picture.draw(frames, time, marks, notes)?;
        }
        Ok(step)
    }

    fn first(&self) -> Option<&Impact> {
        (self.impacts.iter()).min_by(|a, b| a.time().total_cmp(&b.time()))
    }

    fn vertices(&self, impact: &Impact) -> [u32; 4] {
        (impact.pair().vertices()).map(|vertex| self.start.vertex_in_file(vertex))
    }

    fn parts(&self, impact: &Impact) -> [usize; 2] {
        primitives(impact.pair()).map(|element| self.start.part_of(element))
    }

    /// The impacts of each kind, unless only the first was sought.
    fn counts(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let kinds = KINDS.into_iter().filter(|_| !self.is_first_only);
        kinds.map(|(kind, name)| {
            let impacts = self.impacts.iter().filter(|i| i.pair().kind() == kind);
            (name, impacts.count())
        })
    }

    /// The first impact's time and pair, in words.
    pub fn finding(&self) -> Option<String> {
        let first = self.first()?;
        let [a, b, c, d] = self.vertices(first);
        let [one, other] = match first.pair().kind() {
            Kind::VertexFace => [format!("vertex {a}"), format!("face ({b}, {c}, {d})")],
            Kind::EdgeEdge => [format!("edge ({a}, {b})"), format!("edge ({c}, {d})")],
            Kind::VertexEdge => [format!("vertex {a}"), format!("edge ({b}, {c})")],
            Kind::VertexVertex => [format!("vertex {a}"), format!("vertex {b}")],
        };
        let parts = self.parts(first);
        let one = self.start.with_file_name(one, parts[0]);
        let other = self.start.with_file_name(other, parts[1]);
        Some(format!("t = {:?}, {one} and {other}", first.time()))
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![match self.finding() {
            Some(finding) => format!("first impact: {finding}"),
            None => "the step is clear".to_owned(),
        }];
        for (name, count) in self.counts().filter(|&(_, count)| count > 0) {
            lines.push(format!("{} impacts: {count}", name.replace('_', "-")));
        }
        if let count @ 1.. = self.flipped_edges {
            lines.push(format!("flipped edges: {count}, swept as they were before"));
        }
        lines.push(format!("query time: {:.6} s", self.seconds));
        lines
    }

    pub fn json(&self) -> Value {
        let first = self.first();
        let pair = first.map(|impact| {
            let kind = impact.pair().kind().to_string();
            let mut pair = json!({ "kind": kind, "vertices": self.vertices(impact) });
            if let Some(files) = self.start.file_names(self.parts(impact)) {
                pair["files"] = json!(files);
            }
            pair
        });
        let time = first.map(Impact::time);
        let mut object = json!({ "first": time, "first_pair": pair, "seconds": self.seconds });
        object["flipped_edges"] = self.flipped_edges.into();
        for (name, count) in self.counts() {
            object[name] = count.into();
        }
        object
    }

    /// Each impact as `kind,v0,v1,v2,v3,toi`, and then the files of its two primitives if results name them.
    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.impacts.iter().map(|impact| {
            let kind = impact.pair().kind().to_string();
            let [v0, v1, v2, v3] = self.vertices(impact).map(|v| v.to_string());
            let mut row = vec![kind, v0, v1, v2, v3, time_cell(Some(impact.time()))];
            row.extend(
                self.start
                    .file_names(self.parts(impact))
                    .into_iter()
                    .flatten(),
            );
            row
        })
    }
}

fn primitives(pair: Pair) -> [Element; 2] {
    let [a, b, c, d] = pair.vertices();
    match (pair.triangle(), pair.kind()) {
        (Some(triangle), _) => [Element::Vertex(a), Element::Triangle(triangle)],
        (_, Kind::EdgeEdge) => [Element::Edge([a, b]), Element::Edge([c, d])],
        (_, Kind::VertexEdge) => [Element::Vertex(a), Element::Edge([b, c])],
        _ => [Element::Vertex(a), Element::Vertex(b)],
    }
}

/// Whether the two primitives would share a vertex, and so be no pair, if they were welded.
fn is_at_seam(pair: Pair, frames: [&[[f64; 3]]; 2]) -> bool {
    let tracks = (pair.vertices()).map(|vertex| frames.map(|frame| frame[vertex as usize]));
    let (first, second) = tracks.split_at(if pair.kind() == Kind::EdgeEdge { 2 } else { 1 });
    first.iter().any(|track| second.contains(track))
}
