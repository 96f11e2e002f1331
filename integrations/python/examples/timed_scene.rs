//! The Rust side of `benches/scene_overhead.py`, which starts it and takes turns with it.
//!
//! Its argument is a folder with the raw arrays `frames` and `triangles`. For each line of input, which names a
//! call, it makes that call and prints the seconds and the size of the answer.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use ccd::scene::{Body, ContactSet, Groups, ResolveOptions, Scene};

mod raw;

const SUBSTEPS: u32 = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("usage: timed_scene FOLDER")?;
    let frames: Vec<[f32; 3]> = raw::rows(Path::new(&folder), "frames")?;
    let triangles = raw::rows(Path::new(&folder), "triangles")?;
    let (frames, count) = (
        Vec::from_iter(frames.chunks(frames.len() / 4)),
        frames.len() / 8,
    );
    let (rest, through) = (frames[0], frames[3]);

    let mut still = Scene::new();
    let body = still.insert(Body::scripted(&rest[..count], &triangles)?)?;
    let cloth = still.insert(
        Body::deformable(&rest[count..], &triangles)?
            .radius(0.004)
            .friction(0.3),
    )?;
    let (mut solved, mut resolved, mut contacts) =
        (still.clone(), still.clone(), ContactSet::new());
    contacts.place(body, 0);
    contacts.place(cloth, count);

    let mut x = rest.to_vec();
    for (round, line) in std::io::stdin().lines().enumerate() {
        let (line, pressed) = (line?, frames[1 + round % 2]);
        x.copy_from_slice(pressed);
        let began = Instant::now();
        let size = match &*line {
            "recipe" => {
                contacts.set_targets(&mut solved, &x)?;
                contacts.update(&mut solved)?;
                for substep in 1..=SUBSTEPS {
                    contacts.project(&mut x, rest, f64::from(substep) / f64::from(SUBSTEPS))?;
                }
                let report = contacts.resolve(&mut solved, &mut x, ResolveOptions::new())?;
                report.stats().sweeps + contacts.corrections::<f32, [f32; 3]>().count()
            }
            "resolve" => {
                resolved.set_target(body, &pressed[..count])?;
                resolved.set_target(cloth, &pressed[count..])?;
                let report = resolved.resolve()?;
                x[count..].copy_from_slice(resolved.positions(cloth)?);
                report.stats().repulsions
            }
            "casts" => {
                let mut hits = 0;
                for (&from, &to) in rest[count..].iter().zip(&through[count..]) {
                    let above = [from[0] + 0.01, from[1] + 0.005, 1.0];
                    hits += still.cast_ray(above, to, Groups::ALL)?.iter().len();
                }
                hits
            }
            query => {
                still.set_target(cloth, &through[count..])?;
                match query {
                    "first_impact" => still.first_impact()?.iter().len(),
                    "impacts" => still.impacts()?.len(),
                    "contacts" => still.contacts(0.0)?.len(),
                    _ => return Err(format!("there is no call {query}").into()),
                }
            }
        };
        println!("{} {size}", began.elapsed().as_secs_f64());
    }
    Ok(())
}
