//! The laws of a scene's response, in random worlds.

#[allow(dead_code, reason = "the scene tests use the rest")]
#[path = "../../scene/shapes.rs"]
mod shapes;
mod world;

use std::collections::HashSet;

use ccd::scene::{Pair, ResolveOptions};
use glam::DVec3;
use rand::Rng;

use crate::generate::pick;
use crate::runner::{Census, Random, for_seeds};
use crate::scene::spec::Real;
use shapes::Sheet;
use world::{Kinds, MAX_STRETCH, Role, Step, World};

const STEPS: usize = 4;

/// A bound on what rounding does to a position, since no part but the bullet gets further than 200 from the origin.
fn rounding<T: Real>() -> f64 {
    let is_single = T::round(0.1).into() != 0.1;
    2000.0
        * if is_single {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        }
}

fn assert_certified<T: Real>(world: &mut World<T>, step: &Step<T>) {
    let name = |pair: Pair| {
        (
            pair.bodies().map(|body| body.index()),
            pair.kind(),
            pair.vertices(),
        )
    };
    let let_go = HashSet::<_>::from_iter(step.report.let_go().iter().map(|&pair| name(pair)));
    let touching = world.thin.impacts().unwrap();
    assert_eq!(
        HashSet::from_iter(touching.iter().map(|impact| name(impact.pair()))),
        let_go
    );
    for (part, (asked, end)) in world.parts.iter().zip(step.asked.iter().zip(&step.end)) {
        let mut vertices = part.inverse_masses.iter().zip(asked.iter().zip(end));
        assert!(vertices.all(|(&weight, (asked, end))| weight > 0.0 || asked == end));
    }
}

/// It holds whatever the bodies' common motion is, so it also shows that the response has no rest frame.
fn assert_gentle<T: Real>(world: &World<T>, step: &Step<T>, is_tangled: bool) {
    // The last part is the bullet, which touches nothing.
    let (parts, bullet) = (0..world.parts.len() - 1, world.parts.len() - 1);
    assert_eq!(step.end[bullet], step.asked[bullet]);
    let asked = Vec::from_iter(parts.clone().flat_map(|part| {
        step.asked[part]
            .iter()
            .zip(&step.start[part])
            .map(|(asked, start)| asked - start)
    }));
    let differences = asked
        .iter()
        .flat_map(|a| asked.iter().map(|b| a.distance(*b)));
    let relative_motion = differences.fold(0.0, f64::max);
    let gaps: f64 = parts
        .clone()
        .map(|part| 2.0 * world.parts[part].radius)
        .sum();
    let longest_edge = |part: usize| {
        let length = |edge: &[u32; 2]| {
            step.start[part][edge[0] as usize].distance(step.start[part][edge[1] as usize])
        };
        let is_pushed = world.parts[part]
            .inverse_masses
            .iter()
            .any(|&weight| weight > 0.0);
        f64::from(is_pushed)
            * world.parts[part]
                .edges
                .iter()
                .map(length)
                .fold(0.0, f64::max)
    };
    let pushes = f64::from(is_tangled) * parts.clone().map(longest_edge).sum::<f64>() / 2.0;
    let limit = 4.0 * relative_motion + gaps + pushes + rounding::<T>();
    for part in parts {
        for (asked, end) in step.asked[part].iter().zip(&step.end[part]) {
            assert!(
                asked.distance(*end) <= limit,
                "part {part}: {asked} to {end}, with a limit of {limit}"
            );
        }
    }
}

fn assert_no_snag<T: Real>(world: &World<T>, step: &Step<T>) {
    for (index, part) in world.parts.iter().enumerate() {
        for edge in part.edges.iter().filter(|_| part.role == Role::Deformable) {
            let length =
                |points: &[DVec3]| points[edge[0] as usize].distance(points[edge[1] as usize]);
            let snagged = 4.0 / 3.0 * MAX_STRETCH * length(&part.rest);
            let most = snagged
                .max(length(&step.asked[index]))
                .max(length(&step.start[index]));
            assert!(
                length(&step.end[index]) <= most + rounding::<T>(),
                "part {index}, {edge:?}: {} > {most}",
                length(&step.end[index])
            );
        }
    }
}

fn laws_hold<T: Real>(random: &mut Random, census: &Census) {
    let kinds = Kinds::any(random);
    let mut world = World::<T>::any(kinds, random);
    let (max_sweeps, max_work) = match random.random_range(0..4) {
        0 => (pick(&[0, 1, 2, 4], random), usize::MAX),
        1 => (usize::MAX, pick(&[0, 2, 8], random)),
        _ => (usize::MAX, usize::MAX),
    };
    let options = ResolveOptions::new().cores_only(random.random_ratio(1, 3));
    let options = options.max_sweeps(max_sweeps).max_work(max_work);
    for _ in 0..STEPS {
        let step = world.step(options, random);
        let (stats, let_go) = (step.report.stats(), !step.report.let_go().is_empty());
        let is_tangled = !step.report.tangles().is_empty()
            || (kinds.tangled || let_go) && !step.report.pushes().is_empty();
        assert_certified(&mut world, &step);
        assert!(kinds.scripted || kinds.tangled || !let_go, "{stats:?}");
        assert!(stats.sweeps <= max_sweeps.saturating_add(12), "{stats:?}");
        let has_budget = max_sweeps.min(max_work) < usize::MAX;
        assert!(
            stats.forced_stops == 0 || has_budget || rounding::<T>() > 1e-6,
            "{stats:?}"
        );
        if stats.forced_stops == 0 {
            assert_gentle(&world, &step, is_tangled);
        }
        if kinds.limits_stretch {
            assert_no_snag(&world, &step);
        }
        census.count("let go", let_go && !is_tangled);
        census.count("tangled", is_tangled);
        census.count(
            "held back on the move",
            stats.held_back > 0 && kinds.drift != DVec3::ZERO,
        );
        census.count(
            "frozen on the move",
            stats.frozen_zones > 0 && kinds.drift != DVec3::ZERO,
        );
        census.count(
            "stretch limited",
            kinds.limits_stretch && stats.impulses > 0,
        );
    }
}

#[test]
fn every_step_is_certified_gentle_bounded_and_free_of_snags() {
    let census = Census::default();
    for_seeds(60, |random| laws_hold::<f64>(random, &census));
    for_seeds(60, |random| laws_hold::<f32>(random, &census));
    census.assert_each_occurred(3);
}

#[test]
fn what_starts_at_rest_gains_no_speed_once_its_pushes_are_subtracted() {
    let census = Census::default();
    for_seeds(60, |random| {
        let kinds = Kinds {
            tangled: random.random(),
            limits_stretch: false,
            ..Kinds::any(random)
        };
        let mut world = World::<f64>::any(kinds, random);
        world.calm();
        let step = world.step(ResolveOptions::new(), random);
        let (mut moved, mut left) = (0.0_f64, 0.0_f64);
        for part in &world.parts {
            let travels = match [&step.before, &world.scene].map(|scene| scene.pose(part.body)) {
                [Ok(start), Ok(end)] => {
                    let turn = glam::DQuat::from_array(end.1).normalize().to_scaled_axis();
                    vec![[DVec3::from(end.0) - DVec3::from(start.0), turn]]
                }
                _ => {
                    let [start, end] =
                        [&step.start, &step.end].map(|frame| &frame[part.body.index() as usize]);
                    Vec::from_iter(
                        start
                            .iter()
                            .zip(end)
                            .map(|(start, end)| [end - start, DVec3::ZERO]),
                    )
                }
            };
            for (vertex, [shift, turn]) in (0..).zip(travels) {
                let push = step
                    .report
                    .pushes()
                    .iter()
                    .find(|own| (own.body(), own.vertex()) == (part.body, vertex));
                let [pushed, turned] = push
                    .map_or([[0.0; 3]; 2], |own| [own.displacement(), own.turn()])
                    .map(DVec3::from);
                moved = moved.max(shift.length());
                left = left
                    .max(shift.distance(pushed))
                    .max(0.3 * turn.distance(turned));
            }
        }
        assert!(
            left <= 1e-7,
            "{left} of {moved} is left, {:?}",
            step.report.stats()
        );
        census.count("out of a tangle", moved > 1e-6 && kinds.tangled);
        census.count("out of a thickness", moved > 1e-6 && !kinds.tangled);
    });
    census.assert_each_occurred(3);
}

#[test]
fn pinch_far_away_lets_nothing_go_among_free_bodies_whatever_the_budget() {
    let census = Census::default();
    for_seeds(150, |random| {
        let kinds = Kinds {
            scripted: false,
            tangled: false,
            ..Kinds::any(random)
        };
        let mut world = World::<f64>::any(kinds, random);
        let plate = |height: f64| Sheet::new(1, 9.0, DVec3::new(-900.0, 0.0, height));
        let bead = Sheet::particles(&[DVec3::new(-897.0, 2.0, 1.0)]);
        let bodies = [plate(0.0).fixed(), plate(2.0).scripted(), bead.deformable()];
        let [_, press, bead] = bodies.map(|body| world.scene.insert(body).unwrap());
        world.scene.set_target(press, &plate(-1.0).points).unwrap();
        let options = [
            ResolveOptions::new().max_sweeps(0),
            ResolveOptions::new().max_work(0),
        ];
        let report = world.step(pick(&options, random), random).report;
        assert!(
            report
                .let_go()
                .iter()
                .all(|pair| pair.bodies().contains(&bead))
        );
        census.count("held back", report.stats().held_back > 1);
    });
    census.assert_each_occurred(20);
}
