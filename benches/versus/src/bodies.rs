//! Scenes of several bodies, beside one mesh of the release. Every query is warm, and its time
//! includes handing over the positions.

use std::cell::RefCell;

use ccd::mesh::{Mesh, Options};
use ccd::scene::{Body, BodyHandle, Scene};
use released::mesh::Options as ReleasedOptions;

use crate::libraries::agreed;
use crate::meter::{Meter, on_threads};
use crate::scenes::{boxes, grid, wavy};
use crate::step::Step;
use crate::{Arguments, Result};

/// A sheet of 64 × 64 cells, each of which is 1 wide.
const CLOTH: usize = 2 * 64 * 64;
const GAP: f64 = 0.2;

pub fn measure(arguments: &Arguments) -> Result<()> {
    on_threads(1, || {
        level(&arguments.meter("cloth over a level"))?;
        resting_sheets(&arguments.meter("two sheets"), [0.45, 0.3])?;
        // Each vertex is then within reach of another, which gives 48 pairs.
        resting_sheets(&arguments.meter("two sheets, in line"), [0.13, 0.07])?;
        small_bodies(&arguments.meter("10,000 cubes"))?;
        self_collision(&arguments.meter("cloth"))
    })
}

/// Reports the time of a job that has run before, and gives its result.
fn time<T>(meter: &Meter, metric: &str, mut job: impl FnMut() -> T) -> T {
    job();
    let job = RefCell::new(job);
    let (seconds, result) = meter.best(|| (), |()| job.borrow_mut()());
    meter.report(metric, seconds * 1e3, "ms");
    result
}

fn deformable(step: &Step) -> Result<Body<f64>> {
    Ok(Body::deformable(&step.start, &step.triangles)?)
}

fn released_mesh(step: &Step) -> Result<released::mesh::Mesh> {
    Ok(released::mesh::Mesh::new(
        step.start.len(),
        &step.triangles,
    )?)
}

fn is_clear(scene: &mut Scene<f64>, body: BodyHandle, target: &[[f64; 3]]) -> bool {
    scene.set_target(body, target).unwrap();
    scene.is_clear().unwrap()
}

fn level(meter: &Meter) -> Result<()> {
    // The cloth's waves come within an edge's length of the level.
    let (cloth, level) = (wavy(CLOTH), grid(1_000_000).placed([0.0, 0.0, -2.5]));
    for (name, level) in [("alone", Step::default()), ("with the level", level)] {
        let mut scene = Scene::new();
        scene.insert(Body::fixed(&level.start, &level.triangles)?)?;
        let body = scene.insert(deformable(&cloth)?)?;
        let both = cloth.clone().and(level);
        let (count, mut mesh) = (cloth.start.len(), released_mesh(&both)?);
        mesh.set_obstacles(count as u32..both.start.len() as u32)?;

        let today = time(meter, &format!("is_clear {name}, today"), || {
            is_clear(&mut scene, body, &cloth.end)
        });
        let release = time(meter, &format!("is_clear {name}, release"), || {
            mesh.is_clear(&both.start, &both.end, ReleasedOptions::new())
                .unwrap()
        });
        agreed([today, release], "level", name)?;

        let mut targets = [&cloth.end, &cloth.start].into_iter().cycle();
        time(meter, &format!("resolve {name}, today"), || {
            scene.set_target(body, targets.next().unwrap()).unwrap();
            scene.resolve().unwrap()
        });
        let weights = Vec::from_iter((0..both.start.len()).map(|vertex| f64::from(vertex < count)));
        let options = released::response::Options::new().check_start(false);
        let _ = time(meter, &format!("resolve {name}, release"), || {
            released::response::resolve(&mut mesh, &both.start, &both.end, &weights, options)
                .unwrap()
        });
    }
    Ok(())
}

fn resting_sheets(meter: &Meter, [x, y]: [f64; 2]) -> Result<()> {
    let upper = wavy(CLOTH).placed([x, y, GAP]).pushed([0.02, 0.01, 0.0]);
    let step = wavy(CLOTH).and(upper);
    let (start, end, margin) = (&step.start, &step.end, 0.5 * GAP);
    let (mut mesh, mut old) = (
        Mesh::new(start.len(), &step.triangles)?,
        released_mesh(&step)?,
    );

    let contacts = time(meter, "constraints, today", || {
        mesh.contacts(start, end, margin, Options::new().gap(GAP))
            .unwrap()
    });
    let impacts = time(meter, "constraints, release", || {
        let impacts = old
            .impacts(start, end, ReleasedOptions::new().gap(GAP + margin))
            .unwrap();
        Vec::from_iter(
            impacts
                .iter()
                .map(|impact| impact.contact(start, end).unwrap()),
        )
    });
    meter.count("contacts", contacts.len());
    meter.count("impacts", impacts.len());

    // A line search asks halfway along its step.
    let halfway = |(a, b): (&[f64; 3], &[f64; 3])| [0, 1, 2].map(|k| 0.5 * (a[k] + b[k]));
    let trial = Vec::from_iter(start.iter().zip(end).map(halfway));
    for (name, distance) in [("all in reach", GAP + margin), ("few in reach", 0.6 * GAP)] {
        let close = |mesh: &mut Mesh| mesh.close_pairs(&trial, distance, Options::new()).unwrap();
        mesh.drop_candidates();
        let today = time(meter, &format!("close pairs, {name}, today"), || {
            close(&mut mesh)
        });
        let release = time(meter, &format!("close pairs, {name}, release"), || {
            old.close_pairs(&trial, distance, ReleasedOptions::new())
                .unwrap()
        });
        mesh.keep_candidates(start, end, distance, 1e-9)?;
        let builds = mesh.candidate_builds();
        let kept = time(
            meter,
            &format!("the same from kept candidates, {name}, today"),
            || close(&mut mesh),
        );
        if kept != today || mesh.candidate_builds() != builds {
            return Err("the kept candidates did not serve".into());
        }
        let today = Vec::from_iter(today.iter().map(|pair| pair.vertices()));
        let release = Vec::from_iter(release.iter().map(|pair| pair.vertices()));
        meter.count(
            &format!("pairs, {name}"),
            agreed([today, release], "two sheets", name)?.len(),
        );
    }
    Ok(())
}

fn small_bodies(meter: &Meter) -> Result<()> {
    let step = boxes(120_000, 0.01);
    let (mut one, mut many) = (Scene::new(), Scene::new());
    let whole = one.insert(deformable(&step)?)?;
    let mut cubes = Vec::new();
    for start in step.start.chunks(8) {
        cubes.push(many.insert(Body::deformable(start, &step.triangles[..12])?)?);
    }
    let as_one = time(meter, "is_clear as one body, today", || {
        is_clear(&mut one, whole, &step.end)
    });
    let as_many = time(meter, "is_clear as a body each, today", || {
        for (&cube, end) in cubes.iter().zip(step.end.chunks(8)) {
            many.set_target(cube, end).unwrap();
        }
        many.is_clear().unwrap()
    });
    let mut mesh = released_mesh(&step)?;
    let release = time(meter, "is_clear as one body, release", || {
        mesh.is_clear(&step.start, &step.end, ReleasedOptions::new())
            .unwrap()
    });
    agreed([[as_one, as_many], [release; 2]], "cubes", "is_clear").map(drop)
}

fn self_collision(meter: &Meter) -> Result<()> {
    let cloth = wavy(CLOTH);
    for (name, collides) in [("on", true), ("off", false)] {
        let mut scene = Scene::new();
        let floor = grid(200).placed([0.0, 0.0, -2.5]);
        scene.insert(Body::fixed(&floor.start, &floor.triangles)?)?;
        let body = scene.insert(deformable(&cloth)?.self_collision(collides))?;
        time(
            meter,
            &format!("is_clear with self-collision {name}, today"),
            || is_clear(&mut scene, body, &cloth.end),
        );
    }
    Ok(())
}
