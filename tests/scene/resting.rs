//! Things that land, rest, slide and stack.

use ccd::mesh::Mesh;
use ccd::response::{self, Options};
use ccd::scene::{ResolveOptions, Scene};
use glam::{DQuat, DVec3, dvec3};

use crate::flight::{FRONTS, Flight, Front, Rig, mean};
use crate::shapes::{Sheet, moved, positions};

/// Seams every 5 cm.
fn tiles() -> Sheet {
    Sheet::new(32, 1.6, dvec3(-0.3, -0.8, 0.0))
}

#[test]
fn particle_within_its_thickness_crosses_a_seam_unturned() {
    let particle = Sheet::particles(&[dvec3(-0.002, 0.013, 0.0025)]);
    for front in FRONTS {
        let target = moved(&particle.points, 0.005 * DVec3::X);
        let end =
            Rig::new(front, &tiles(), &particle, 0.003, 0.0).respond(&particle.points, &target)[0];
        assert!(
            end.truncate().distance(target[0].truncate()) < 1e-12,
            "{front:?}: {end}"
        );
        assert!((0.0025..0.0026).contains(&end.z), "{front:?}: {end}");
    }
}

#[test]
fn particle_that_slides_low_is_not_stopped_by_the_next_face() {
    let particle = Sheet::particles(&[dvec3(-0.004, 0.013, 0.0005)]);
    for front in FRONTS {
        let target = moved(&particle.points, 0.01 * DVec3::X);
        let end =
            Rig::new(front, &tiles(), &particle, 0.003, 0.0).respond(&particle.points, &target)[0];
        assert!(
            end.truncate().distance(target[0].truncate()) < 1e-12,
            "{front:?}: {end}"
        );
    }
}

#[test]
fn cloth_keeps_its_speed_over_the_seams_of_a_floor() {
    // Level, sunk into its thickness, and dropped askew. Each on a level floor and on a tilted one.
    let starts = [(0.003, 0.0), (0.002, 0.0), (0.004, 0.05)];
    for (front, rate) in [(Front::Pure, 60), (Front::Scene, 60), (Front::Parity, 600)] {
        for (height, slope) in starts {
            for turn in [
                DQuat::IDENTITY,
                DQuat::from_scaled_axis(dvec3(0.3, -0.5, 0.2)),
            ] {
                let cloth = Sheet::new(4, 0.17, dvec3(0.0, -0.11, height));
                let cloth = cloth.mapped(|p| turn * (p + DVec3::Z * slope * p.x));
                let velocity = turn * dvec3(1.0, 0.2, 0.0);
                let mut flight = Flight::new(&cloth, velocity);
                flight.gravity = turn * flight.gravity;
                let mut rig = Rig::new(front, &tiles().mapped(|p| turn * p), &cloth, 0.003, 0.0);
                rig.fly(&mut flight, 1.0 / rate as f64, rate);
                let change = mean(&flight.velocities) - velocity;
                assert!(
                    change.length() < 0.005,
                    "{front:?}, {height}, {turn}: {change}"
                );
            }
        }
    }
}

#[test]
fn beads_that_meet_off_centre_do_not_pass_through_each_other() {
    for front in [Front::Pure, Front::Remembering, Front::Scene] {
        for phase in 0..8 {
            let x = 0.05 + 0.002 * f64::from(phase);
            let beads = Sheet::particles(&[dvec3(-x, 0.0, 1.0), dvec3(x, 0.001, 1.0)]);
            let mut flight = Flight::new(&beads, DVec3::X);
            (flight.velocities[1], flight.gravity) = (DVec3::NEG_X, DVec3::ZERO);
            let mut rig = Rig::new(front, &Sheet::floor(), &beads, 0.02, 0.0);
            for _ in 0..8 {
                rig.fly(&mut flight, 1.0 / 60.0, 1);
                let apart = flight.points[1] - flight.points[0];
                assert!(
                    apart.x > 0.0 && apart.length() > 0.018,
                    "{front:?}, {phase}: {apart}"
                );
            }
        }
    }
}

#[test]
fn particle_lands_at_its_thickness_in_the_step_that_reaches_it() {
    for front in FRONTS {
        for drop in [0.007, 0.03, 0.2, 0.5, 3.0] {
            let particle = Sheet::particles(&[dvec3(0.013, 0.021, drop)]);
            let mut flight = Flight::new(&particle, DVec3::ZERO);
            let mut rig = Rig::new(front, &tiles(), &particle, 0.005, 0.3);
            for _ in 0..60 {
                flight.step(1.0 / 60.0, |start, targets| {
                    let ends = rig.respond(start, targets);
                    let expected = targets[0].z.max(0.005);
                    assert!(
                        (ends[0].z - expected).abs() < 1e-4,
                        "{front:?}: {start:?} to {ends:?}"
                    );
                    ends
                });
            }
            assert!(flight.top_speed() < 1e-3, "{front:?}, {drop}");
        }
    }
}

#[test]
fn rod_that_would_end_just_over_the_floor_ends_at_its_thickness() {
    let floor = Sheet::new(1, 8.0, dvec3(-4.0, -4.0, 0.0));
    let with_rod = |z: f64| {
        [
            &floor.points[..],
            &[dvec3(-1.0, 2.0, z), dvec3(1.0, 2.0, z)],
        ]
        .concat()
    };
    let mut mesh = Mesh::with_edges(6, &floor.triangles, &[[4, 5]]).unwrap();
    let (masses, options) = (
        [0.0, 0.0, 0.0, 0.0, 1.0, 1.0],
        Options::new().thickness(0.01),
    );
    let step = response::resolve(
        &mut mesh,
        &with_rod(0.015625),
        &with_rod(0.000625),
        &masses,
        options,
    );
    for end in &step.unwrap().positions()[4..] {
        assert!((end.z - 0.01).abs() < 1e-9, "{end}");
    }
}

#[test]
fn stacked_cards_neither_drift_nor_sink() {
    let card =
        |z: f64| Sheet::new(2, 0.06, dvec3(-0.03, -0.03, z)).mapped(|p| p * dvec3(1.0, 1.5, 1.0));
    let cards = card(0.00031).joined(&card(0.00062)).joined(&card(0.00093));
    let floor = Sheet::new(1, 1.0, dvec3(-0.5, -0.5, 0.0));
    for front in FRONTS {
        let mut flight = Flight::new(&cards, DVec3::ZERO);
        Rig::new(front, &floor, &cards, 0.0003, 0.0).fly(&mut flight, 0.01, 200);
        for (vertex, (end, start)) in flight.points.iter().zip(&cards.points).enumerate() {
            let height = 0.0003 * (vertex / 9 + 1) as f64;
            assert!(
                (end - start).truncate().length() < 0.001,
                "{front:?}: {start} to {end}"
            );
            assert!(
                (end.z - height).abs() < 0.00003,
                "{front:?}: {start} to {end}"
            );
        }
    }
}

#[test]
fn pile_of_cloth_comes_to_rest_at_its_thickness() {
    let layer = |level: f64| {
        let (side, turn) = (0.3 - 0.04 * level, DQuat::from_rotation_z(0.4 * level));
        Sheet::new(
            6,
            side,
            dvec3(-side / 2.0, -side / 2.0, 0.01 + 0.01 * level),
        )
        .mapped(|p| turn * p)
    };
    let pile = (1..5).fold(layer(0.0), |pile, level| pile.joined(&layer(level.into())));
    for front in [Front::Remembering, Front::Scene] {
        let mut flight = Flight::new(&pile, DVec3::ZERO);
        // Corners that overhang would swing for ever in a vacuum.
        flight.drag = 5.0;
        let mut rig = Rig::new(front, &tiles(), &pile, 0.003, 0.4);
        rig.fly(&mut flight, 1.0 / 120.0, 240);
        assert!(
            flight.top_speed() < 5e-4,
            "{front:?}: {}",
            flight.top_speed()
        );
        for (level, points) in flight.points.chunks(49).enumerate() {
            let share = points[24].z / (0.003 * (level + 1) as f64);
            assert!(
                (0.9..1.1).contains(&share),
                "{front:?}: level {level} is at {share}"
            );
        }
    }
}

#[test]
fn cloth_stays_on_a_slope_below_its_friction_angle_and_slides_above_it() {
    let lower = Sheet::new(5, 0.2, dvec3(0.0, -0.1, 0.003));
    let layers = lower.joined(&Sheet::new(4, 0.13, dvec3(0.03, -0.06, 0.006)));
    for front in FRONTS {
        let travel = |slope: f64| {
            let mut flight = Flight::new(&layers, DVec3::ZERO);
            flight.gravity = dvec3(slope, 0.0, -1.0).normalize() * 9.81;
            Rig::new(front, &tiles(), &layers, 0.003, 0.5).fly(&mut flight, 1.0 / 60.0, 60);
            (mean(&flight.points) - mean(&layers.points)).x
        };
        assert!(travel(0.45).abs() < 5e-4, "{front:?}: {}", travel(0.45));
        // Half the acceleration `g (sin − μ cos)`.
        assert!(
            (travel(0.6) - 0.42).abs() < 0.03,
            "{front:?}: {}",
            travel(0.6)
        );
    }
}

#[test]
fn impulses_add_up_to_what_each_vertex_was_given() {
    let (cloth, mut scene) = (Sheet::cloth(0.05), Scene::new());
    let floor = scene.insert(Sheet::floor().fixed()).unwrap();
    let body = cloth
        .deformable()
        .radius(0.01)
        .friction(0.4)
        .inverse_mass(0.25);
    let body = scene.insert(body).unwrap();
    let targets = moved(&cloth.points, dvec3(0.2, 0.1, -0.1));
    scene.set_target(body, &targets).unwrap();
    let report = scene.resolve().unwrap();
    let (mut given, mut on_floor) = (vec![DVec3::ZERO; targets.len()], DVec3::ZERO);
    for impulse in report.impulses() {
        for ((owner, vertex), weight) in impulse.pair().points().into_iter().zip(impulse.weights())
        {
            let sum = if owner == floor {
                &mut on_floor
            } else {
                &mut given[vertex as usize]
            };
            *sum += weight * DVec3::from(impulse.impulse());
        }
    }
    for ((end, target), given) in positions(&scene, body).iter().zip(&targets).zip(&given) {
        assert!((4.0 * (end - target)).distance(*given) < 1e-12);
    }
    assert!((on_floor + given.iter().sum::<DVec3>()).length() < 1e-12);
    assert!((on_floor.z + 49.0 * 4.0 * 0.06).abs() < 1e-6, "{on_floor}");
}

#[test]
fn guard_acts_at_each_radius_of_a_body_with_a_skin_and_stops_it_outside_both_skins() {
    let beads = |height: f64| [dvec3(0.0, 0.0, height), dvec3(0.5, 0.1, height)];
    let mut scene = Scene::new();
    scene.insert(Sheet::floor().fixed().skin(0.01)).unwrap();
    let body = ccd::scene::Body::deformable(&beads(1.0), &[]).unwrap();
    let refused = scene.insert(body.clone().skin(f64::NAN)).unwrap_err();
    assert!(refused.to_string().contains("skin"), "{refused}");
    let body = scene.insert(body.radii(&[0.0, 0.125]).skin(0.02)).unwrap();
    let mut heights_after = |height: f64, cores_only: bool| {
        scene.teleport(body, &beads(1.0)).unwrap();
        scene.set_target(body, &beads(height)).unwrap();
        assert_eq!(scene.is_clear().unwrap(), height > 0.125);
        let options = ResolveOptions::new().cores_only(cores_only);
        scene.resolve_with(options).unwrap();
        Vec::from_iter(positions(&scene, body).iter().map(|point| point.z))
    };
    for (height, expected) in [
        (0.126, [0.126; 2]),
        (0.125, [0.125, 0.155]),
        (-5.0, [0.03, 0.155]),
    ] {
        for cores_only in [true, false] {
            let found = heights_after(height, cores_only);
            assert!(
                (0..2).all(|i| (found[i] - expected[i]).abs() < 1e-12),
                "{found:?}"
            );
        }
    }
}

#[test]
fn guard_acts_only_where_cores_would_meet_and_keeps_them_apart() {
    let (cloth, mut scene) = (Sheet::cloth(0.05), Scene::new());
    scene.insert(Sheet::floor().fixed()).unwrap();
    let body = scene
        .insert(cloth.deformable().radius(0.02).core(0.005))
        .unwrap();
    let guard = ResolveOptions::new().cores_only(true);
    let sunk = moved(&cloth.points, -0.044 * DVec3::Z);
    scene.set_target(body, &sunk).unwrap();
    assert_eq!(scene.resolve_with(guard).unwrap().impulses(), []);
    assert_eq!(positions(&scene, body), sunk);
    for _ in 0..50 {
        scene
            .set_target(
                body,
                &moved(&positions(&scene, body), dvec3(0.02, 0.0, -1.0)),
            )
            .unwrap();
        scene.resolve_with(guard).unwrap();
        assert!(positions(&scene, body).iter().all(|point| point.z > 0.005));
    }
    assert!((positions(&scene, body)[0].x - cloth.points[0].x - 1.0).abs() < 0.01);
}

#[test]
fn memory_follows_vertices_that_are_numbered_anew() {
    let layer = |level: f64| Sheet::new(3, 0.3 - 0.02 * level, DVec3::splat(0.003 * level));
    let pile = (1..5).fold(layer(0.0), |pile, level| pile.joined(&layer(level.into())));
    let step = |sheet: &Sheet, memory: &mut response::Memory| {
        let masses = Vec::from_iter(sheet.points.iter().map(|point| f64::from(point.z > 0.0)));
        let ends = Vec::from_iter(
            sheet
                .points
                .iter()
                .zip(&masses)
                .map(|(point, mass)| point - 0.001 * mass * DVec3::Z),
        );
        let (mut mesh, options) = (
            Mesh::new(ends.len(), &sheet.triangles).unwrap(),
            Options::new().thickness(0.003),
        );
        let resolved =
            response::resolve_with(&mut mesh, &sheet.points, &ends, &masses, options, memory);
        resolved.unwrap().positions()[ends.len() - 80..].to_vec()
    };
    let mut memory = response::Memory::new();
    let cold = step(&pile, &mut memory);
    let warm = step(&pile, &mut memory.clone());
    memory.renumber(|vertex| Some(vertex + 49));
    assert!(warm != cold && step(&Sheet::cloth(-9.0).joined(&pile), &mut memory) == warm);
    memory.renumber(|_| None);
    assert!(memory.is_empty());
}
