//! Steps so violent that they end in large impact zones.

use crate::meter::{Meter, on_threads};
use crate::scenes::wavy;
use crate::step::Step;
use crate::{Arguments, Result};

const SCENES: &[&str] = &["pile", "pile-fast", "implode", "sweep", "drop"];
const THICKNESS: f64 = 0.05;
const FRICTION: f64 = 0.3;

/// The free part of a scene, and the scripted one.
fn build(name: &str, faces: usize) -> Result<[Step; 2]> {
    let width = (faces as f64 / 2.0).sqrt().round();
    let plate = |place: &dyn Fn([f64; 2]) -> [f64; 3]| {
        let corners = [[-3.0, -2.0], [3.0, -2.0], [0.0, 4.0]];
        Step::still(
            corners
                .map(|corner| place(corner.map(|x| x * width)))
                .to_vec(),
            vec![[0, 1, 2]],
        )
    };
    let pile = |speed: f64| {
        let sheet = |level: f64| {
            let sheet = wavy(faces / 4).placed([0.13, 0.07, 0.4].map(|x| x * level));
            sheet.pushed([0.1 * speed * level, 0.0, speed * (1.5 - level)])
        };
        [
            (0..4)
                .map(f64::from)
                .map(sheet)
                .fold(Step::default(), Step::and),
            Step::default(),
        ]
    };
    let mut cloth = wavy(faces);
    Ok(match name {
        "pile" => pile(1.0),
        "pile-fast" => pile(30.0),
        "implode" => {
            cloth.end = cloth
                .start
                .iter()
                .map(|point| point.map(|x| -0.1 * x))
                .collect();
            [cloth, Step::default()]
        }
        "sweep" => [
            cloth,
            plate(&|[y, z]| [-0.5 * width - 2.0, y, z]).pushed([0.25 * width, 0.0, 0.0]),
        ],
        "drop" => [
            cloth.pushed([1.0, 0.0, -10.0]),
            plate(&|[x, y]| [x, y, -2.5]),
        ],
        _ => return Err(format!("no scene is called {name}").into()),
    })
}

pub fn measure(arguments: &Arguments) -> Result<()> {
    for name in arguments.scenes_or(SCENES) {
        for faces in arguments.sizes_or(&[4_000]) {
            let [free, scripted] = build(name, faces)?;
            let weights = [vec![1.0; free.start.len()], vec![0.0; scripted.start.len()]].concat();
            let (step, meter) = (free.and(scripted), arguments.meter(name));
            macro_rules! time {
                ($name:literal, $library:ident) => {{
                    use $library::{mesh::Mesh, response};
                    let mesh = Mesh::new(weights.len(), &step.triangles)?;
                    let options = response::Options::new()
                        .thickness(THICKNESS)
                        .friction(FRICTION);
                    let resolve = |mesh: &mut Mesh| {
                        response::resolve(mesh, &step.start, &step.end, &weights, options)
                    };
                    let (seconds, resolved) =
                        on_threads(1, || Ok(meter.best(|| mesh.clone(), resolve)))?;
                    meter.report(
                        &format!("resolve, {faces} faces, {}", $name),
                        seconds * 1e3,
                        "ms",
                    );
                    if resolved?.stats().frozen_zones > 0 {
                        return Err(format!("{name}: {} freezes a zone", $name).into());
                    }
                }};
            }
            time!("today", ccd);
            if !arguments.today_only {
                time!("release", released);
            }
            // Listing the impacts of an implosion takes quadratic time.
            if name != "implode" {
                measure_budgets(&step, &weights, &meter, faces)?;
            }
        }
    }
    Ok(())
}

/// The time under each budget, as a multiple of a plain sweep's.
fn measure_budgets(step: &Step, weights: &[f64], meter: &Meter, faces: usize) -> Result<()> {
    use ccd::{mesh, response};
    let mesh = mesh::Mesh::new(weights.len(), &step.triangles)?;
    let sweep = |mesh: &mut mesh::Mesh| {
        mesh.impacts(&step.start, &step.end, mesh::Options::new().gap(THICKNESS))
    };
    let (plain, _) = on_threads(1, || Ok(meter.best(|| mesh.clone(), sweep)))?;
    for budget in [0, 2, 4] {
        let options = response::Options::new()
            .thickness(THICKNESS)
            .friction(FRICTION)
            .max_work(budget);
        let resolve = |mesh: &mut mesh::Mesh| {
            response::resolve(mesh, &step.start, &step.end, weights, options)
        };
        let (seconds, resolved) = on_threads(1, || Ok(meter.best(|| mesh.clone(), resolve)))?;
        resolved.map(drop)?;
        meter.report(
            &format!("max_work({budget}), {faces} faces, today"),
            seconds / plain,
            "plain sweeps",
        );
    }
    Ok(())
}
