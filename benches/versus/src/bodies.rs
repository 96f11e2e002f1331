//! Scenes of several bodies, contacts and kept candidates. Every query is warm, and its time includes
//! handing over the positions.

use std::cell::RefCell;

use crate::libraries::agreed;
use crate::meter::{Meter, on_threads};
use crate::scenes::{boxes, grid, wavy};
use crate::step::Step;
use crate::{Arguments, Result};

/// A sheet of 64 × 64 cells, each of which is 1 wide.
const CLOTH: usize = 2 * 64 * 64;
const GAP: f64 = 0.2;

/// Measures one subject on one library, and gives the answers that both must agree on.
type Subject = fn(&Meter) -> Result<Vec<usize>>;

pub fn measure(arguments: &Arguments) -> Result<()> {
    on_threads(1, || {
        for ((name, today), (_, release)) in today::SUBJECTS.into_iter().zip(release::SUBJECTS) {
            let meter = &arguments.meter(name);
            agreed([today(meter)?, release(meter)?], name, "results")?;
        }
        probes(&arguments.meter("a level"))
    })
}

/// Questions from 10,000 places over a million triangles.
fn probes(meter: &Meter) -> Result<()> {
    use ccd::scene::{Body, Groups, Scene};

    let (level, scene) = (wavy(1_000_000), RefCell::new(Scene::new()));
    scene
        .borrow_mut()
        .insert(Body::fixed(&level.start, &level.triangles)?)?;
    let places = Vec::from_iter(
        level
            .start
            .iter()
            .step_by(50)
            .map(|&[x, y, z]| [x + 0.3, y + 0.4, z + 3.0]),
    );
    let time = |metric: &str, ask: &dyn Fn(&mut Scene<f64>, [f64; 3]) -> bool| {
        meter.per_query(&format!("{metric}, today"), places.len(), || {
            places
                .iter()
                .filter(|&&place| ask(&mut scene.borrow_mut(), place))
                .count()
        });
    };
    for (metric, radius) in [("a ray", 0.0), ("a ball one edge wide", 0.5)] {
        time(metric, &|scene, from @ [x, y, z]| {
            scene
                .cast_ball(from, [x + 7.0, y + 3.0, z - 10.0], radius, Groups::ALL)
                .unwrap()
                .is_some()
        });
    }
    time("the nearest point", &|scene, place| {
        scene
            .nearest_point(place, 10.0, Groups::ALL)
            .unwrap()
            .is_some()
    });

    // Only a closed surface has an inside.
    let cubes = boxes(1_000_000, 0.0);
    scene.replace(Scene::new());
    scene
        .borrow_mut()
        .insert(Body::fixed(&cubes.start, &cubes.triangles)?.solid())?;
    time("inside a block of cubes", &|scene, place| {
        scene
            .solid_at(place.map(|x| x / 16.0), Groups::ALL)
            .unwrap()
            .is_some()
    });
    Ok(())
}

/// The two libraries have the same API in different types, so one text serves both.
macro_rules! subjects {
    ($name:literal, $library:ident) => {
        use super::*;
        use $library::mesh::{Mesh, Options};
        use $library::scene::{Body, BodyHandle, ResolveOptions, Scene};

        pub const SUBJECTS: [(&str, Subject); 7] = [
            ("cloth over a level", level),
            ("two sheets", |meter| resting_sheets(meter, [0.45, 0.3])),
            // Each vertex is then within reach of another, which gives 48 pairs.
            ("two sheets, in line", |meter| {
                resting_sheets(meter, [0.13, 0.07])
            }),
            ("10,000 cubes", small_bodies),
            ("cloth", self_collision),
            ("pleats", pleats),
            ("16 lying cloths", still_bodies),
        ];

        /// Reports the time of a job that has run before, and gives its result.
        fn time<T>(meter: &Meter, metric: &str, mut job: impl FnMut() -> T) -> T {
            job();
            let job = RefCell::new(job);
            let (seconds, result) = meter.best(|| (), |()| job.borrow_mut()());
            meter.report(&format!("{metric}, {}", $name), seconds * 1e3, "ms");
            result
        }

        fn is_clear(scene: &mut Scene<f64>, body: BodyHandle, target: &[[f64; 3]]) -> usize {
            scene.set_target(body, target).unwrap();
            scene.is_clear().unwrap().into()
        }

        fn level(meter: &Meter) -> Result<Vec<usize>> {
            // The cloth's waves come within an edge's length of the level.
            let (cloth, level) = (wavy(CLOTH), grid(1_000_000).placed([0.0, 0.0, -2.5]));
            let mut answers = Vec::new();
            for (name, level) in [("alone", Step::default()), ("with the level", level)] {
                let mut scene = Scene::new();
                scene.insert(Body::fixed(&level.start, &level.triangles)?)?;
                let body = scene.insert(Body::deformable(&cloth.start, &cloth.triangles)?)?;
                answers.push(time(meter, &format!("is_clear {name}"), || {
                    is_clear(&mut scene, body, &cloth.end)
                }));
                let mut targets = [&cloth.end, &cloth.start].into_iter().cycle();
                time(meter, &format!("resolve {name}"), || {
                    scene.set_target(body, targets.next().unwrap()).unwrap();
                    scene.resolve().unwrap()
                });
            }
            Ok(answers)
        }

        fn resting_sheets(meter: &Meter, [x, y]: [f64; 2]) -> Result<Vec<usize>> {
            let upper = wavy(CLOTH).placed([x, y, GAP]).pushed([0.02, 0.01, 0.0]);
            let step = wavy(CLOTH).and(upper);
            let (start, end, margin) = (&step.start, &step.end, 0.5 * GAP);
            let mut mesh = Mesh::new(start.len(), &step.triangles)?;
            time(meter, "contacts", || {
                mesh.contacts(start, end, margin, Options::new().gap(GAP))
                    .unwrap()
            });

            // A line search asks halfway along its step.
            let halfway = |(a, b): (&[f64; 3], &[f64; 3])| [0, 1, 2].map(|k| 0.5 * (a[k] + b[k]));
            let trial = Vec::from_iter(start.iter().zip(end).map(halfway));
            let mut answers = Vec::new();
            for (name, distance) in [("all in reach", GAP + margin), ("few in reach", 0.6 * GAP)] {
                let close =
                    |mesh: &mut Mesh| mesh.close_pairs(&trial, distance, Options::new()).unwrap();
                mesh.drop_candidates();
                let pairs = time(meter, &format!("close pairs, {name}"), || close(&mut mesh));
                mesh.keep_candidates(start, end, distance, 1e-9)?;
                let builds = mesh.candidate_builds();
                let kept = time(
                    meter,
                    &format!("the same from kept candidates, {name}"),
                    || close(&mut mesh),
                );
                if kept != pairs || mesh.candidate_builds() != builds {
                    return Err("the kept candidates did not serve".into());
                }
                answers.extend(
                    pairs
                        .iter()
                        .flat_map(|pair| pair.vertices().map(|vertex| vertex as usize)),
                );
            }
            Ok(answers)
        }

        fn small_bodies(meter: &Meter) -> Result<Vec<usize>> {
            let step = boxes(120_000, 0.01);
            let (mut one, mut many) = (Scene::new(), Scene::new());
            let whole = one.insert(Body::deformable(&step.start, &step.triangles)?)?;
            let mut cubes = Vec::new();
            for start in step.start.chunks(8) {
                cubes.push(many.insert(Body::deformable(start, &step.triangles[..12])?)?);
            }
            let as_one = time(meter, "is_clear as one body", || {
                is_clear(&mut one, whole, &step.end)
            });
            let as_many = time(meter, "is_clear as a body each", || {
                for (&cube, end) in cubes.iter().zip(step.end.chunks(8)) {
                    many.set_target(cube, end).unwrap();
                }
                usize::from(many.is_clear().unwrap())
            });
            if as_one != as_many {
                return Err("the cubes' answer depends on how they are split into bodies".into());
            }
            Ok(vec![as_one])
        }

        /// A cloth whose folds are far apart has no contact, whatever the margin.
        fn pleats(meter: &Meter) -> Result<Vec<usize>> {
            let mut cloth = grid(CLOTH);
            cloth
                .start
                .iter_mut()
                .for_each(|[x, _, z]| *z = 1.5 * (0.5 * *x).sin());
            let mut scene = Scene::new();
            scene.insert(Body::deformable(&cloth.start, &cloth.triangles)?.radius(0.15))?;
            let (body, mut answers) = (scene.bodies().next().unwrap(), Vec::new());
            for margin in [0.0, 0.5, 1.0] {
                answers.push(time(
                    meter,
                    &format!("contacts within {margin} edges"),
                    || {
                        scene.set_target(body, &cloth.start).unwrap();
                        scene.contacts(margin).unwrap().len()
                    },
                ));
            }
            Ok(answers)
        }

        fn still_bodies(meter: &Meter) -> Result<Vec<usize>> {
            let (mut scene, mut cloths, mut answers) = (Scene::new(), Vec::new(), Vec::new());
            scene.insert(Body::half_space([0.0; 3], [0.0, 0.0, 1.0])?)?;
            for place in 0..16 {
                let cloth = grid(CLOTH / 4).placed([50.0 * f64::from(place), 0.0, GAP]);
                let body = Body::deformable(&cloth.start, &cloth.triangles)?.radius(GAP);
                cloths.push((scene.insert(body)?, cloth.start));
            }
            for moving in [16, 1, 0] {
                answers.push(time(
                    meter,
                    &format!("a step with {moving} targets"),
                    || {
                        for (body, target) in &cloths[..moving] {
                            scene.set_target(*body, target).unwrap();
                        }
                        let mut contacts = scene.contacts(GAP).unwrap();
                        scene
                            .resolve_with(ResolveOptions::new().cores_only(true))
                            .unwrap();
                        // The release gives a level cloth only one contact, so bodies are counted.
                        contacts.dedup_by_key(|contact| contact.pair().bodies());
                        contacts.len()
                    },
                ));
            }
            Ok(answers)
        }

        fn self_collision(meter: &Meter) -> Result<Vec<usize>> {
            let (cloth, floor) = (wavy(CLOTH), grid(200).placed([0.0, 0.0, -2.5]));
            let mut answers = Vec::new();
            for (name, collides) in [("on", true), ("off", false)] {
                let mut scene = Scene::new();
                scene.insert(Body::fixed(&floor.start, &floor.triangles)?)?;
                let body = scene.insert(
                    Body::deformable(&cloth.start, &cloth.triangles)?.self_collision(collides),
                )?;
                let metric = format!("is_clear with self-collision {name}");
                answers.push(time(meter, &metric, || {
                    is_clear(&mut scene, body, &cloth.end)
                }));
            }
            Ok(answers)
        }
    };
}

mod today {
    subjects!("today", ccd);
}

mod release {
    subjects!("release", released);
}
