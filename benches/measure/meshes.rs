//! Whole-mesh queries, each with its tree built from nothing.

use ccd::mesh::{Mesh, Options};

use crate::Result;
use crate::data::Scene;
use crate::meter::{Meter, on_threads};

/// Reports the time on a fresh mesh. Listing the edges is not timed, for the peer either.
fn time<T: Send>(
    scene: &Scene,
    meter: &Meter,
    metric: &str,
    query: impl Fn(&mut Mesh) -> std::result::Result<T, ccd::Error> + Sync,
) -> Result<T> {
    let on = |threads, label| {
        on_threads(threads, || {
            let (seconds, result) = meter.best(|| scene.mesh(), &query);
            meter.report(&format!("{metric}, {label}"), seconds * 1e3, "ms");
            Ok(result?)
        })
    };
    on(1, "1 thread")?;
    on(2, "2 threads")
}

/// A thousandth of the mean edge, halved until the start frame has no pair that close.
fn cleared_gap(scene: &Scene) -> Result<Option<f64>> {
    let (mut mesh, mut gap) = (scene.mesh(), scene.thin_gap());
    for _ in 0..40 {
        if mesh.is_clear(&scene.start, &scene.start, Options::new().gap(gap))? {
            return Ok(Some(gap));
        }
        gap /= 2.0;
    }
    Ok(None)
}

fn time_first_and_all(scene: &Scene, meter: &Meter) -> Result<()> {
    let Scene { start, end, .. } = scene;
    meter.count("triangles", scene.triangles.len());
    let first = time(scene, meter, "first impact", |mesh| {
        mesh.first_impact(start, end, Options::new())
    })?;
    let all = time(scene, meter, "all impacts", |mesh| {
        mesh.impacts(start, end, Options::new())
    })?;
    meter.count("impacts", all.len());
    if first.map(|i| i.time()) != all.iter().map(|i| i.time()).reduce(f64::min) {
        return Err("the first impact is not the earliest of all".into());
    }
    Ok(())
}

pub fn measure(scene: &Scene, meter: &Meter) -> Result<()> {
    time_first_and_all(scene, meter)?;
    if let Some(gap) = cleared_gap(scene)? {
        meter.report("gap that the start clears", gap, "");
        time(scene, meter, "first impact, gap", |mesh| {
            mesh.first_impact(&scene.start, &scene.end, Options::new().gap(gap))
        })?;
    }
    let found = time(scene, meter, "check", |mesh| {
        mesh.intersections(&scene.start)
    })?;
    meter.count("self-intersections", found.len());
    Ok(())
}

pub fn measure_tiled(meter: &Meter) -> Result<()> {
    time_first_and_all(&Scene::load("cloth-ball")?.tiled(10), meter)
}
