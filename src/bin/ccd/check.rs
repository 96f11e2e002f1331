//! `ccd check`: the self-intersections of one frame.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use ccd::io::read_mesh;
use ccd::mesh::Element;

use crate::{Report, Result, Threads, topology};

#[derive(clap::Args)]
pub struct Arguments {
    /// A PLY or OBJ file
    mesh: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(arguments: &Arguments) -> Result<Report> {
    arguments.threads.start()?;
    let file = read_mesh(&arguments.mesh)?;
    let mut mesh = topology(&file)?;
    let clock = Instant::now();
    let intersections = mesh.intersections(file.positions())?;
    let seconds = clock.elapsed().as_secs_f64();

    // Splitting polygons renumbers the faces, so the vertices are what finds one in the file.
    let describe = |element: Element| match element {
        Element::Triangle(index) => format!("{element} {:?}", file.triangles()[index as usize]),
        _ => element.to_string(),
    };
    let mut text = String::new();
    for intersection in &intersections {
        let [first, second] = intersection.elements().map(describe);
        writeln!(text, "{first} meets {second}")?;
    }
    writeln!(
        text,
        "self-intersections: {} (vertices: {}, triangles: {}, {seconds:.6} s)",
        intersections.len(),
        file.positions().len(),
        file.triangles().len(),
    )?;
    let is_clear = intersections.is_empty();
    Ok(Report { text, is_clear })
}
