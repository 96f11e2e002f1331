//! `ccd sweep`: the impacts between two frames.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use ccd::Kind;
use ccd::io::{MeshFile, read_mesh};
use ccd::mesh::{Detection, Impact, Options};
use serde_json::json;

use crate::output::{CsvFile, time_cell};
use crate::{Report, Result, Threads, topology};

const COLUMNS: [&str; 6] = ["kind", "v0", "v1", "v2", "v3", "toi"];
const KINDS: [(Kind, &str); 4] = [
    (Kind::VertexFace, "vertex_face"),
    (Kind::EdgeEdge, "edge_edge"),
    (Kind::VertexEdge, "vertex_edge"),
    (Kind::VertexVertex, "vertex_vertex"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The mesh at t = 0, as PLY or OBJ
    start: PathBuf,
    /// The same mesh at t = 1
    end: PathBuf,
    /// Count coming within this distance as an impact
    #[arg(
        long,
        value_name = "G",
        default_value_t = 0.0,
        allow_hyphen_values = true
    )]
    gap: f64,
    /// Find only the first impact
    #[arg(long)]
    first: bool,
    /// Detect by root parity, which ignores a pair that passes through and comes back
    #[arg(long)]
    parity: bool,
    #[command(flatten)]
    threads: Threads,
    /// Write the impacts as CSV: kind,v0,v1,v2,v3,toi
    #[arg(long, value_name = "FILE")]
    impacts: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Report> {
    let destination = arguments.impacts.as_deref();
    let csv = destination
        .map(|path| CsvFile::new(path, COLUMNS))
        .transpose()?;
    arguments.threads.start()?;
    let (start, end) = (read_mesh(&arguments.start)?, read_mesh(&arguments.end)?);
    if let Some(difference) = topology_difference(&start, &end) {
        let (start, end) = (arguments.start.display(), arguments.end.display());
        return Err(format!("{start} and {end} differ in topology: {difference}").into());
    }
    let mut mesh = topology(&start)?;
    let detection = match arguments.parity {
        true => Detection::Parity,
        false => Detection::Touch,
    };
    let options = Options::new().gap(arguments.gap).detection(detection);

    let (start, end) = (start.positions(), end.positions());
    let clock = Instant::now();
    let impacts = match arguments.first {
        true => Vec::from_iter(mesh.first_impact(start, end, options)?),
        false => mesh.impacts(start, end, options)?,
    };
    let summary = Summary {
        seconds: clock.elapsed().as_secs_f64(),
        first: impacts.iter().min_by(|a, b| a.time().total_cmp(&b.time())),
        counts: (!arguments.first).then(|| count_by_kind(&impacts)),
    };

    if let Some(csv) = csv {
        save(csv, &impacts)?;
    }
    let text = match arguments.json {
        true => summary.json(),
        false => summary.text()?,
    };
    let is_clear = impacts.is_empty();
    Ok(Report { text, is_clear })
}

fn topology_difference(start: &MeshFile, end: &MeshFile) -> Option<String> {
    let (before, after) = (start.positions().len(), end.positions().len());
    if before != after {
        return Some(format!("they have {before} and {after} vertices"));
    }
    list_difference("triangle", start.triangles(), end.triangles())
        .or_else(|| list_difference("edge", start.edges(), end.edges()))
}

fn list_difference<const N: usize>(
    element: &str,
    start: &[[u32; N]],
    end: &[[u32; N]],
) -> Option<String> {
    if start.len() != end.len() {
        let (before, after) = (start.len(), end.len());
        return Some(format!("they have {before} and {after} {element}s"));
    }
    let index = start.iter().zip(end).position(|(a, b)| a != b)?;
    let (before, after) = (start[index], end[index]);
    Some(format!(
        "{element} {index} is {before:?} in one and {after:?} in the other, counting from 0"
    ))
}

fn count_by_kind(impacts: &[Impact]) -> [(&'static str, usize); 4] {
    let count = |kind| impacts.iter().filter(|i| i.pair().kind() == kind).count();
    KINDS.map(|(kind, name)| (name, count(kind)))
}

fn save(mut csv: CsvFile<6>, impacts: &[Impact]) -> Result<()> {
    for impact in impacts {
        let kind = impact.pair().kind().to_string();
        let [v0, v1, v2, v3] = impact.pair().vertices().map(|v| v.to_string());
        csv.push([kind, v0, v1, v2, v3, time_cell(Some(impact.time()))])?;
    }
    csv.save()
}

struct Summary<'a> {
    first: Option<&'a Impact>,
    /// Unknown when only the first impact was sought.
    counts: Option<[(&'static str, usize); 4]>,
    seconds: f64,
}

impl Summary<'_> {
    fn json(&self) -> String {
        let pair = self.first.map(|impact| {
            let pair = impact.pair();
            json!({ "kind": pair.kind().to_string(), "vertices": pair.vertices() })
        });
        let time = self.first.map(|impact| impact.time());
        let mut object = json!({ "first": time, "first_pair": pair, "seconds": self.seconds });
        for (name, count) in self.counts.into_iter().flatten() {
            object[name] = count.into();
        }
        format!("{object}\n")
    }

    fn text(&self) -> Result<String> {
        let mut text = match self.first {
            Some(first) => format!("first impact: t = {:?}, {}\n", first.time(), first.pair()),
            None => "the step is clear\n".to_owned(),
        };
        for (name, count) in self.counts.into_iter().flatten() {
            if count > 0 {
                writeln!(text, "{} impacts: {count}", name.replace('_', "-"))?;
            }
        }
        writeln!(text, "query time: {:.6} s", self.seconds)?;
        Ok(text)
    }
}
