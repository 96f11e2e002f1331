//! `ccd sweep`: the impacts between two frames, or in each step of an animation.

use std::path::{Path, PathBuf, absolute};

use ccd::io::{Animation, AnimationFrame};
use ccd::mesh::{Detection, Mesh, Options};
use serde_json::{Value, json};

use crate::frames::{Frames, Topology};
use crate::journal::{Journal, name};
use crate::notes::Notes;
use crate::output::CsvFile;
use crate::picture::Picture;
use crate::step::{Query, Step};
use crate::still::Still;
use crate::{Report, Result, Threads, diagonals};

/// Those of `--impacts` for two files and for an animation.
const HEADERS: [&str; 2] = ["kind,v0,v1,v2,v3,toi\n", "kind,v0,v1,v2,v3,toi,start,end\n"];

#[derive(clap::Args)]
#[command(override_usage = "ccd sweep [OPTIONS] <START> <END>\n       \
                            ccd sweep [OPTIONS] <FILE_OR_FOLDER>...")]
pub struct Arguments {
    #[command(flatten)]
    frames: Frames,
    /// Count coming within this distance as an impact
    #[arg(
        long,
        value_name = "G",
        default_value_t = 0.0,
        allow_hyphen_values = true
    )]
    gap: f64,
    /// Find only the first impact of each step
    #[arg(long)]
    first: bool,
    /// Detect by root parity, which ignores a pair that passes through and comes back
    #[arg(long)]
    parity: bool,
    #[command(flatten)]
    threads: Threads,
    /// Write the impacts as CSV: kind,v0,v1,v2,v3,toi, and in an animation start,end
    #[arg(long, value_name = "FILE")]
    impacts: Option<PathBuf>,
    /// Write the mesh at the first impact as PLY, with the colliding triangles in red
    #[arg(long, value_name = "FILE")]
    ply: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn query(&self) -> Result<Query> {
        let detection = match self.parity {
            true => Detection::Parity,
            false => Detection::Touch,
        };
        let options = Options::new().gap(self.gap).detection(detection);
        // An empty step checks the options before any file is read.
        Mesh::new(0, &[])?.is_clear::<f64, [f64; 3]>(&[], &[], options)?;
        Ok(Query {
            options,
            is_first_only: self.first,
        })
    }
}

/// What lasts from step to step.
struct Sweeper<'a> {
    query: Query,
    topology: Topology,
    csv: Option<CsvFile>,
    picture: Picture,
    notes: &'a mut Notes,
}

pub fn run(arguments: &Arguments, notes: &mut Notes) -> Result<Report> {
    let is_animation = arguments.frames.is_animation(2);
    let files = arguments.frames.files(2, notes)?;
    if let [only] = &files[..] {
        let advice = "a sweep needs two or more, and `ccd check` takes one";
        return Err(format!("{} is the only frame: {advice}", name(only)).into());
    }
    let (impacts, ply) = (arguments.impacts.as_deref(), arguments.ply.as_deref());
    if impacts.zip(ply).is_some_and(|(a, b)| place(a) == place(b)) {
        return Err("--impacts and --ply name the same file".into());
    }
    arguments.threads.start()?;
    let header = HEADERS[usize::from(is_animation)];
    let mut sweeper = Sweeper {
        query: arguments.query()?,
        topology: Topology::default(),
        csv: (impacts.map(|path| CsvFile::new(path, header, &HEADERS))).transpose()?,
        picture: Picture::new(ply, &files)?,
        notes,
    };
    let frames = arguments.frames.read(&files);
    if !is_animation {
        return sweeper.sweep_two(frames, arguments.json);
    }
    let mut journal = Journal::new(arguments.json.then_some("steps"), files.len() - 1)?;
    let totals = sweeper.sweep_all(frames, &mut journal);
    journal.finish(totals, notes)
}

/// The same for two paths to one file, which need not exist yet.
fn place(path: &Path) -> Option<PathBuf> {
    let in_real_folder = || {
        let folder = absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    path.canonicalize()
        .ok()
        .or_else(in_real_folder)
        .or(Some(path.to_owned()))
}

impl Sweeper<'_> {
    /// `labels` end each row of `--impacts`.
    fn sweep<'f>(
        &mut self,
        frames: [&'f AnimationFrame; 2],
        labels: &[String],
    ) -> Result<Step<'f>> {
        let (topology, picture) = (&mut self.topology, &mut self.picture);
        let step = Step::sweep(frames, self.query, topology, picture, self.notes)?;
        if let Some(csv) = &mut self.csv {
            for row in step.rows() {
                csv.push(row.into_iter().chain(labels.iter().cloned()))?;
            }
            csv.save(self.notes)?;
        }
        Ok(step)
    }

    fn sweep_two(&mut self, frames: Animation, is_json: bool) -> Result<Report> {
        let frames = frames.collect::<std::result::Result<Vec<_>, _>>()?;
        let (start, end) = (&frames[0], &frames[1]);
        let flipped = || diagonals::flipped(start.path(), end.path());
        let change = end.topology_change().map(str::to_owned);
        if let Some(difference) = change.or_else(|| end.is_relisted().then(flipped)?) {
            let (start, end) = (name(start.path()), name(end.path()));
            return Err(format!("{start} and {end} differ in topology: {difference}").into());
        }
        let step = self.sweep([start, end], &[])?;
        self.picture.finish(end, self.notes)?;
        let text = if is_json {
            let mut object = step.json();
            object["notes"] = json!(self.notes.texts());
            object.to_string()
        } else {
            step.lines().join("\n")
        };
        Ok(Report {
            text: text + "\n",
            is_clear: step.finding().is_none(),
        })
    }

    fn sweep_all(
        &mut self,
        mut frames: Animation,
        journal: &mut Journal,
    ) -> Result<(String, Value)> {
        let mut start = frames.next().ok_or("there is no frame")??;
        let (mut count, mut bad, mut changes) = (0, 0, 0);
        // The self-intersections of `start`, if the step before has counted them.
        let mut counted = None;
        for end in frames {
            let end = end?;
            let names = [&start, &end].map(|frame| name(frame.path()));
            let (line, mut object, is_bad) = if let Some(change) = end.topology_change() {
                let before = counted.map_or_else(|| self.check_alone(&start, journal), Ok)?;
                let after = *counted.insert(self.check_alone(&end, journal)?);
                changes += 1;
                let line = format!(
                    "not swept, as the topology changes: {change}; \
                     self-intersections of each frame alone: {before} and {after}"
                );
                let object = json!({ "intersections": [before, after] });
                (line, object, before + after > 0)
            } else {
                counted = None;
                let step = self.sweep([&start, &end], &names)?;
                let finding = step.finding();
                if let Some(finding) = &finding {
                    journal.blame(
                        end.path(),
                        format!("on the way from {}: {finding}", names[0]),
                    );
                }
                (step.lines().join("; "), step.json(), finding.is_some())
            };
            [object["start"], object["end"]] = names.clone().map(Value::from);
            object["topology_change"] = json!(end.topology_change());
            journal.add(&format!("{}: {line}", names.join(" -> ")), &object)?;
            count += 1;
            bad += usize::from(is_bad);
            start = end;
        }
        self.picture.finish(&start, self.notes)?;
        // If no step was swept, this writes the header.
        (self.csv.as_mut()).map_or(Ok(()), |csv| csv.save(self.notes))?;
        Ok((
            format!("steps: {count}, bad: {bad}, not swept: {changes}"),
            json!({ "bad_steps": bad, "topology_changes": changes }),
        ))
    }

    fn check_alone(&mut self, frame: &AnimationFrame, journal: &mut Journal) -> Result<usize> {
        let still = Still::check(frame, &mut self.topology, &mut self.picture, self.notes)?;
        if let Some(first) = still.first() {
            journal.blame(frame.path(), format!("where {first}"));
        }
        Ok(still.count())
    }
}
