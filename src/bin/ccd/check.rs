//! `ccd check`: the self-intersections of one frame, or of each frame of an animation.

use std::path::PathBuf;

use ccd::io::Animation;
use serde_json::{Value, json};

use crate::frames::{Frames, Topology};
use crate::journal::{Journal, name};
use crate::notes::Notes;
use crate::picture::Picture;
use crate::still::Still;
use crate::{Report, Result, Threads};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    frames: Frames,
    #[command(flatten)]
    threads: Threads,
    /// Write the first bad frame as PLY, with the intersecting triangles in red
    #[arg(long, value_name = "FILE")]
    ply: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, notes: &mut Notes) -> Result<Report> {
    let files = arguments.frames.files(1, notes)?;
    let mut picture = Picture::new(arguments.ply.as_deref(), &files)?;
    arguments.threads.start()?;
    let mut frames = arguments.frames.read(&files).triangulate_each(true);
    if arguments.frames.is_animation(1) {
        let mut journal = Journal::new(arguments.json.then_some("frames"), files.len())?;
        let totals = check_all(frames, &mut journal, &mut picture, notes);
        return journal.finish(totals, notes);
    }

    let frame = frames.next().ok_or("there is no frame")??;
    let still = Still::check(&frame, &mut Topology::default(), &mut picture, notes)?;
    picture.finish(&frame, notes)?;
    let text = if arguments.json {
        let mut object = still.json();
        object["notes"] = json!(notes.texts());
        // As one tree of values, a long list would take many times the memory of its text.
        let pairs = Vec::from_iter(still.pairs().map(|pair| pair.to_string())).join(",");
        format!("{{\"pairs\":[{pairs}],{}\n", &object.to_string()[1..])
    } else {
        still.text()?
    };
    let is_clear = still.count() == 0;
    Ok(Report { text, is_clear })
}

fn check_all(
    frames: Animation,
    journal: &mut Journal,
    picture: &mut Picture,
    notes: &mut Notes,
) -> Result<(String, Value)> {
    let mut topology = Topology::default();
    let (mut count, mut bad, mut changes) = (0, 0, 0);
    let mut last = None;
    for frame in frames {
        let frame = last.insert(frame?);
        let still = Still::check(frame, &mut topology, picture, notes)?;
        let mut line = format!("{}: {}", name(frame.path()), still.summary());
        if let Some(change) = frame.topology_change() {
            line += &format!("; the topology changes from the frame before: {change}");
            changes += 1;
        }
        let mut object = still.json();
        object["file"] = json!(name(frame.path()));
        object["topology_change"] = json!(frame.topology_change());
        journal.add(&line, &object)?;
        if let Some(first) = still.first() {
            journal.blame(frame.path(), format!("where {first}"));
            bad += 1;
        }
        count += 1;
    }
    last.map_or(Ok(()), |last| picture.finish(&last, notes))?;
    Ok((
        format!("frames: {count}, bad: {bad}, topology changes: {changes}"),
        json!({ "bad_frames": bad, "topology_changes": changes }),
    ))
}
