//! `ccd untangle`: moves the layers of a frame, or of each frame of an animation, until nothing intersects.

use std::path::{Path, PathBuf};

use ccd::untangle::{Movement, Options, untangle};
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::destination::{Destination, create_folders};
use crate::fixing::Fixing;
use crate::frames::side_by_side;
use crate::journal::{Journal, Totals};
use crate::notes::Notes;
use crate::output::name;
use crate::parts::{Cleaning, Parts};
use crate::picture::Picture;
use crate::regions::{Regions, rounded};
use crate::repair::{Repair, Repairer};
use crate::{Report, Result, Threads};

#[derive(clap::Args)]
pub struct Arguments {
    /// The layers, innermost first: PLY, OBJ, OFF or STL files, or a folder of frames for each
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    layers: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// Leave more than this distance between all but neighbours
    #[arg(
        long,
        value_name = "G",
        default_value_t = 0.0,
        allow_hyphen_values = true
    )]
    gap: f64,
    #[command(flatten)]
    fixing: Fixing,
    #[command(flatten)]
    cleaning: Cleaning,
    #[command(flatten)]
    threads: Threads,
    /// Write the first result in which something is left as PLY, with that in red and orange
    #[arg(long, value_name = "FILE")]
    ply: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, notes: &mut Notes) -> Result<Report> {
    let (layers, ply) = (&arguments.layers, arguments.ply.as_deref());
    arguments.threads.start()?;
    let options = Options::new().gap(arguments.gap);
    // An empty frame checks the options before any file is read.
    let _ = untangle::<f64>(&[], options)?;
    let parts = Parts {
        files: side_by_side(layers, notes)?,
        names_files: true,
        cleaning: arguments.cleaning,
    };
    let outputs = arguments.destination.plan(layers, &parts.files, notes)?;
    let fixed = arguments.fixing.of_each(layers)?;
    // The picture may be meant for one of the new folders.
    create_folders(&outputs, ply)?;
    let picture = Picture::new(ply, &parts.files.concat())?;
    let mut repairer = Repairer::new(options, fixed, outputs, arguments.cleaning, picture);
    let mut frames = parts.read(|animation| animation);
    if layers.iter().any(|layer| layer.is_dir()) {
        let mut journal = Journal::new(arguments.json.then_some("frames"), parts.frame_count())?;
        let totals = repair_all(layers, frames, &mut repairer, &mut journal, notes);
        return journal.finish(totals, notes);
    }

    let input = frames.next().ok_or("there is no frame")??;
    let repair = repairer.repair(0, &input, notes)?;
    repairer.picture.finish(repair.left.frame(), notes)?;
    let text = match arguments.json {
        true => repair.left.whole_json(frame_json(&input, &repair), notes),
        false => frame_text(&input, &repair),
    };
    let is_clear = repair.is_clear();
    Ok(Report { text, is_clear })
}

fn repair_all(
    layers: &[PathBuf],
    frames: impl Iterator<Item = Result<Assembly>>,
    repairer: &mut Repairer,
    journal: &mut Journal,
    notes: &mut Notes,
) -> Result<Totals> {
    let (mut count, mut bad, mut jumps) = (0, 0, Vec::new());
    // The most vertices, the sum of the means and the largest distance of any frame.
    let mut totals = vec![Movement::default(); layers.len()];
    let mut last = None;
    for input in frames {
        let input = input?;
        let repair = last.insert(repairer.repair(count, &input, notes)?);
        let output = repair.left.frame();
        let mut object = frame_json(&input, repair);
        object["file"] = json!(output.name());
        object["jump"] = json!(repair.is_jump);
        object["topology_change"] = json!(input.topology_change());
        journal.add(&frame_line(repair), &object)?;
        if !repair.is_clear() {
            journal.blame(
                output,
                format!(
                    "which is not finished{}",
                    what_is_left(repair, Regions::list, "\n")
                ),
            );
            bad += 1;
        }
        jumps.extend(repair.is_jump.then(|| output.name()));
        for (total, movement) in totals.iter_mut().zip(&repair.movements) {
            total.vertices = total.vertices.max(movement.vertices);
            total.mean += movement.mean;
            total.largest = total.largest.max(movement.largest);
        }
        count += 1;
    }
    last.map_or(Ok(()), |last| {
        repairer.picture.finish(last.left.frame(), notes)
    })?;

    let (mut text, mut objects) = (String::new(), Vec::new());
    for ((layer, outputs), mut total) in layers.iter().zip(&repairer.outputs).zip(totals) {
        total.mean /= count as f64;
        let output = outputs[0]
            .parent()
            .filter(|_| layer.is_dir())
            .unwrap_or(&outputs[0]);
        text += &layer_line([layer, output], total);
        objects.push(layer_json([layer, output], total));
    }
    text.extend(jumps.iter().map(|frame| format!("jump to {frame}\n")));
    Ok(Totals {
        text: text + &format!("frames: {count}, bad: {bad}, jumps: {}", jumps.len()),
        object: json!({ "bad_frames": bad, "jumps": jumps, "layers": objects }),
        verdict: "every frame is clear",
    })
}

/// The input, the output and the movement of each layer.
fn layers<'a>(
    input: &'a Assembly,
    repair: &'a Repair,
) -> impl Iterator<Item = ([&'a Path; 2], Movement)> {
    let files = input.parts().iter().zip(repair.left.frame().parts());
    let paths = files.map(|(input, output)| [input.path(), output.path()]);
    paths.zip(repair.movements.iter().copied())
}

fn layer_line(paths: [&Path; 2], movement: Movement) -> String {
    let [mean, largest] = [movement.mean, movement.largest].map(|distance| rounded(distance, 3));
    let moved = match movement.vertices {
        0 => "nothing moved".to_owned(),
        count => format!("vertices moved: {count}, mean distance: {mean}, largest: {largest}"),
    };
    format!("{}: {moved}\n", paths.map(name).join(" -> "))
}

fn layer_json([input, output]: [&Path; 2], movement: Movement) -> Value {
    json!({
        "input": name(input),
        "output": name(output),
        "moved_vertices": movement.vertices,
        "mean_distance": movement.mean,
        "largest_distance": movement.largest,
    })
}

/// Each kind of pair that is left, after the `separator` and with its regions.
fn what_is_left(repair: &Repair, regions: fn(&Regions) -> String, separator: &str) -> String {
    let kinds = [
        ("intersections", repair.left.count(), repair.left.regions()),
        (
            "close pairs",
            repair.close_pair_count,
            &repair.close_regions,
        ),
    ];
    let left = kinds.into_iter().filter(|&(_, count, _)| count > 0);
    (left.map(|(kind, count, own)| format!("{separator}{kind} left: {count}{}", regions(own))))
        .collect()
}

fn frame_text(input: &Assembly, repair: &Repair) -> String {
    let lines =
        String::from_iter(layers(input, repair).map(|(paths, moved)| layer_line(paths, moved)));
    let (before, seconds) = (repair.intersections_before, repair.seconds);
    let left = what_is_left(repair, Regions::list, "\n");
    let verdict = match repair.is_clear() {
        true => "the result is clear",
        false => "not finished: the best result that was found is written",
    };
    format!("{lines}intersections before: {before} ({seconds:.3} s){left}\n{verdict}\n")
}

fn frame_line(repair: &Repair) -> String {
    let moved: usize = repair
        .movements
        .iter()
        .map(|movement| movement.vertices)
        .sum();
    let largest = repair
        .movements
        .iter()
        .map(|movement| movement.largest)
        .fold(0.0, f64::max);
    format!(
        "{}: {}{}; intersections before: {}, vertices moved: {moved}, largest distance: {} ({:.3} s){}",
        repair.left.frame().name(),
        if repair.is_clear() {
            "clear"
        } else {
            "not finished"
        },
        if repair.is_jump { ", after a jump" } else { "" },
        repair.intersections_before,
        rounded(largest, 3),
        repair.seconds,
        what_is_left(repair, Regions::summary, "; "),
    )
}

fn frame_json(input: &Assembly, repair: &Repair) -> Value {
    let mut object = repair.left.json();
    object["clear"] = json!(repair.is_clear());
    object["intersections_before"] = json!(repair.intersections_before);
    object["close_pairs"] = json!(repair.close_pair_count);
    object["close_regions"] = repair.close_regions.json();
    object["layers"] = layers(input, repair)
        .map(|(paths, moved)| layer_json(paths, moved))
        .collect();
    object["seconds"] = json!(repair.seconds);
    object
}
