//! `ccd check`: the self-intersections of one frame, or of each frame of an animation.

use std::path::PathBuf;

use serde_json::json;

use crate::assembly::{Assembly, Topology};
use crate::frames::Frames;
use crate::journal::{Journal, NOTHING_FOUND, Totals};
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
    let parts = arguments.frames.parts(1, notes)?;
    let mut picture = Picture::new(arguments.ply.as_deref(), &parts.files.concat())?;
    arguments.threads.start()?;
    let mut frames = parts.read(|animation| animation.triangulate_each(true));
    if arguments.frames.is_animation(1) {
        let mut journal = Journal::new(arguments.json.then_some("frames"), parts.frame_count())?;
        let totals = check_all(&arguments.frames, frames, &mut journal, &mut picture, notes);
        return journal.finish(totals, notes);
    }

    let frame = frames.next().ok_or("there is no frame")??;
    let still = Still::check(&frame, &mut Topology::default(), &mut picture, notes)?;
    picture.finish(&frame, notes)?;
    let text = if arguments.json {
        still.whole_json(still.json(), notes)
    } else {
        // Programs count the lines of standard output, one for each pair and one for the summary.
        if still.regions().count() > 1 {
            notes.add(format!(
                "the regions, largest first:{}",
                still.regions().list()
            ));
        }
        still.text()?
    };
    let is_clear = still.count() == 0;
    Ok(Report { text, is_clear })
}

fn check_all(
    arguments: &Frames,
    frames: impl Iterator<Item = Result<Assembly>>,
    journal: &mut Journal,
    picture: &mut Picture,
    notes: &mut Notes,
) -> Result<Totals> {
    let mut topology = Topology::default();
    let (mut count, mut bad, mut changes) = (0, 0, 0);
    let mut last = None;
    for frame in frames {
        let frame = last.insert(frame?);
        let still = Still::check(frame, &mut topology, picture, notes)?;
        let mut line = format!("{}: {}", frame.name(), still.summary());
        if let Some(change) = frame.topology_change() {
            line += &format!("; the topology changes from the frame before: {change}");
            arguments.on_topology_change(notes);
            changes += 1;
        }
        let mut object = still.json();
        object["file"] = json!(frame.name());
        object["topology_change"] = json!(frame.topology_change());
        journal.add(&line, &object)?;
        if let Some(first) = still.first() {
            journal.blame(frame, format!("where {first}"));
            bad += 1;
        }
        count += 1;
    }
    last.map_or(Ok(()), |last| picture.finish(&last, notes))?;
    Ok(Totals {
        text: format!("frames: {count}, bad: {bad}, topology changes: {changes}"),
        object: json!({ "bad_frames": bad, "topology_changes": changes }),
        verdict: NOTHING_FOUND,
    })
}
