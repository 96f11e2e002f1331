//! `ccd sweep`: the impacts between two frames, or in each step of an animation.

use std::path::PathBuf;

use ccd::mesh::{Detection, Mesh, Options};
use serde_json::{Value, json};

use crate::assembly::{Assembly, Topology};
use crate::frames::Frames;
use crate::journal::{Journal, NOTHING_FOUND, Totals};
use crate::notes::Notes;
use crate::output::{CsvFile, name, place};
use crate::parts::Parts;
use crate::picture::Picture;
use crate::step::{Query, Step};
use crate::still::Still;
use crate::{Report, Result, Threads};

/// Those of `--impacts` for one step and for an animation, without `--together` and with it.
const HEADERS: [[&str; 2]; 2] = [
    ["kind,v0,v1,v2,v3,toi\n", "kind,v0,v1,v2,v3,toi,start,end\n"],
    [
        "kind,v0,v1,v2,v3,toi,first_file,second_file\n",
        "kind,v0,v1,v2,v3,toi,first_file,second_file,start,end\n",
    ],
];

const NO_STEP_SWEPT: &str =
    "no step was swept, since the topology changes in each: the motion is not checked";

#[derive(clap::Args)]
#[command(override_usage = "ccd sweep [OPTIONS] <START> <END>\n       \
                            ccd sweep [OPTIONS] <FILE_OR_FOLDER>...\n       \
                            ccd sweep [OPTIONS] --together <START>... --to <END>...")]
pub struct Arguments {
    #[command(flatten)]
    frames: Frames,
    /// With --together and plain files: the end of each part, in the order of the starts
    #[arg(long, value_name = "END", num_args = 1.., requires = "together")]
    to: Vec<PathBuf>,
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
    fn parts(&self, notes: &mut Notes) -> Result<Parts> {
        let mut parts = self.frames.parts(2, notes)?;
        if !self.to.is_empty() {
            if parts.frame_count() > 1 || self.to.iter().any(|end| end.is_dir()) {
                return Err(
                    "--to is for plain files: a folder holds all frames of its part".into(),
                );
            }
            let (starts, ends) = (parts.files.len(), self.to.len());
            if starts != ends {
                let problem = format!("there are {starts} files before --to and {ends} after it");
                return Err(format!("{problem}: give each part a start and an end").into());
            }
            let tracks = parts.files.iter_mut().zip(&self.to);
            tracks.for_each(|(files, end)| files.push(end.clone()));
        }
        if parts.frame_count() > 1 {
            return Ok(parts);
        }
        Err(match parts.names_files {
            true => "each part has only one frame: give folders of frames, or the starts and then \
                     the ends, as in --together body_0.obj shirt_0.obj --to body_1.obj shirt_1.obj"
                .to_owned(),
            false => {
                let advice = "a sweep needs two or more, and `ccd check` takes one";
                format!("{} is the only frame: {advice}", name(&parts.files[0][0]))
            }
        }
        .into())
    }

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
    arguments: &'a Frames,
    query: Query,
    topology: Topology,
    csv: Option<CsvFile>,
    picture: Picture,
    notes: &'a mut Notes,
}

pub fn run(arguments: &Arguments, notes: &mut Notes) -> Result<Report> {
    let is_animation = arguments.frames.is_animation(2);
    let parts = arguments.parts(notes)?;
    let (impacts, ply) = (arguments.impacts.as_deref(), arguments.ply.as_deref());
    if impacts.zip(ply).is_some_and(|(a, b)| place(a) == place(b)) {
        return Err("--impacts and --ply name the same file".into());
    }
    arguments.threads.start()?;
    let header = HEADERS[usize::from(parts.names_files)][usize::from(is_animation)];
    let mut sweeper = Sweeper {
        arguments: &arguments.frames,
        query: arguments.query()?,
        topology: Topology::default(),
        csv: (impacts.map(|path| CsvFile::new(path, header, HEADERS.as_flattened())))
            .transpose()?,
        picture: Picture::new(ply, &parts.files.concat())?,
        notes,
    };
    let frames = parts.read(|animation| animation.allow_flips(true));
    if !is_animation {
        return sweeper.sweep_two(frames, arguments.json);
    }
    let mut journal = Journal::new(arguments.json.then_some("steps"), parts.frame_count() - 1)?;
    let totals = sweeper.sweep_all(frames, &mut journal);
    journal.finish(totals, notes)
}

impl Sweeper<'_> {
    /// `labels` end each row of `--impacts`.
    fn sweep<'f>(&mut self, frames: [&'f Assembly; 2], labels: &[String]) -> Result<Step<'f>> {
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

    fn sweep_two(
        &mut self,
        frames: impl Iterator<Item = Result<Assembly>>,
        is_json: bool,
    ) -> Result<Report> {
        let frames = frames.collect::<Result<Vec<_>>>()?;
        let (start, end) = (&frames[0], &frames[1]);
        if let Some(difference) = end.topology_change() {
            self.arguments.on_topology_change(self.notes);
            let (start, end) = (start.name(), end.name());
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
        mut frames: impl Iterator<Item = Result<Assembly>>,
        journal: &mut Journal,
    ) -> Result<Totals> {
        let mut start = frames.next().ok_or("there is no frame")??;
        let (mut count, mut bad, mut changes) = (0, 0, 0);
        // The self-intersections of `start`, if the step before has counted them.
        let mut counted = None;
        for end in frames {
            let end = end?;
            let names = [&start, &end].map(Assembly::name);
            let (line, mut object, is_bad) = if let Some(change) = end.topology_change() {
                let before = counted.map_or_else(|| self.check_alone(&start, journal), Ok)?;
                let after = *counted.insert(self.check_alone(&end, journal)?);
                self.arguments.on_topology_change(self.notes);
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
                    journal.blame(&end, format!("on the way from {}: {finding}", names[0]));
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
        let mut text = format!("steps: {count}, bad: {bad}, not swept: {changes}");
        let swept = count - changes;
        let mut verdict = NOTHING_FOUND;
        if swept == 0 {
            text += &format!("\n{NO_STEP_SWEPT}");
            verdict = "no frame intersects itself";
            self.notes.add(NO_STEP_SWEPT.to_owned());
        }
        Ok(Totals {
            text,
            object: json!({ "bad_steps": bad, "swept_steps": swept, "topology_changes": changes }),
            verdict,
        })
    }

    fn check_alone(&mut self, frame: &Assembly, journal: &mut Journal) -> Result<usize> {
        let still = Still::check(frame, &mut self.topology, &mut self.picture, self.notes)?;
        if let Some(first) = still.first() {
            journal.blame(frame, format!("where {first}"));
        }
        Ok(still.count())
    }
}
