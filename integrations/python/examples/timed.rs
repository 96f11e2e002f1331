//! The Rust side of `benches/overhead.py`, which starts it and takes turns with it.
//!
//! Its argument is a folder with the raw arrays `start`, `end`, `triangles` and `pairs`. For each line of input,
//! which names a query and a precision, it runs that query and prints the seconds and the size of the answer.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use ccd::Scalar;
use ccd::batch::Batch;
use ccd::mesh::{Mesh, Options};

use raw::rows;

mod raw;

fn run<T: Scalar>(
    query: &str,
    mesh: &mut Mesh,
    pairs: &[[u32; 4]],
    [start, end]: &[Vec<[T; 3]>; 2],
) -> Result<usize, Box<dyn Error>> {
    let options = Options::new();
    Ok(match query {
        "new" => Mesh::new(start.len(), mesh.triangles())?.vertex_count(),
        "first_impact" => mesh.first_impact(start, end, options)?.iter().len(),
        "is_clear" => mesh.is_clear(start, end, options)?.into(),
        "impacts" => mesh.impacts(start, end, options)?.len(),
        "contacts" => mesh.contacts(start, end, 0.0, options)?.len(),
        "safe_step" => usize::from(mesh.safe_step(start, end, options)?.time() > 0.0),
        "intersections" => mesh.intersections(start)?.len(),
        "batch" => Batch::indexed(start, end, pairs)?.edge_edge().len(),
        _ => return Err(format!("there is no query {query}").into()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: timed FOLDER")?;
    let folder = Path::new(&folder);
    let doubles = [rows::<[f64; 3]>(folder, "start")?, rows(folder, "end")?];
    let singles = doubles
        .each_ref()
        .map(|frame| Vec::from_iter(frame.iter().map(|point| point.map(|x| x as f32))));
    let mut mesh = Mesh::new(doubles[0].len(), &rows(folder, "triangles")?)?;
    let pairs = rows(folder, "pairs")?;
    for line in std::io::stdin().lines() {
        let (line, began) = (line?, Instant::now());
        let size = match line.split_once(' ') {
            Some((query, "float32")) => run(query, &mut mesh, &pairs, &singles)?,
            Some((query, "float64")) => run(query, &mut mesh, &pairs, &doubles)?,
            _ => return Err(format!("cannot read the line {line}").into()),
        };
        println!("{} {size}", began.elapsed().as_secs_f64());
    }
    Ok(())
}
