//! A scene's exact queries, as its bodies come, go and move.

use super::model::{Model, assert_same, hit};
use super::pair::Pair;
use super::spec::{Place, Real, Role, Spec};
use crate::generate::pick;
use crate::mesh::shapes;
use crate::mesh::step::Step;
use crate::runner::{Census, Random, for_seeds, on_threads};
use ccd::mesh::Options;
use ccd::scene::StepOptions;
use rand::Rng;

fn check_random_scene<T: Real>(random: &mut Random, census: &Census) {
    let mut model = Model::<T>::any(random);
    let hits = model.check_impacts(census);
    census.count("clear", hits.is_empty());
    census.count(
        "two bodies",
        hits.iter().any(|(pair, _)| pair.bodies[0] > pair.bodies[1]),
    );
    for frame in [0, 1] {
        let margin = model.any_margin(random);
        census.count("close", model.check_close_pairs(frame, margin, census) > 0);
    }
}

#[test]
fn impacts_and_close_pairs_equal_brute_force() {
    let census = Census::default();
    for_seeds(100, |random| {
        check_random_scene::<f32>(random, &census);
        check_random_scene::<f64>(random, &census);
    });
    census.assert_each_occurred(10);
}

#[test]
fn intersections_equal_the_oracle() {
    let census = Census::default();
    for_seeds(100, |random| {
        let counts = [
            Model::<f32>::any(random).check_intersections(&census),
            Model::<f64>::any(random).check_intersections(&census),
        ];
        for count in counts {
            census.count("tangled", count > 0);
            census.count("not tangled", count == 0);
        }
    });
    census.assert_each_occurred(20);
}

fn check_history<T: Real>(random: &mut Random, census: &Census) {
    let mut model = Model::<T>::any(random);
    for _ in 0..12 {
        // Changes pile up between queries, and any query may be the first to see them.
        (0..random.random_range(1..4)).for_each(|_| model.change(random));
        let margin = model.any_margin(random);
        let found = match random.random_range(0..6) {
            frame @ 0..2 => model.check_close_pairs(frame, margin, census),
            2 => model.check_intersections(census),
            _ => model.check_impacts(census).len(),
        };
        census.count("something is found", found > 0);
        census.count(
            "an index is vacant",
            model.specs.iter().any(Option::is_none),
        );
        match random.random_range(0..10) {
            0 => model.scene.keep_candidates(margin, margin).unwrap(),
            1 => model.scene.drop_candidates(),
            2 => model = model.clone(),
            _ => {}
        }
        for body in Vec::from_iter(model.scene.bodies()) {
            assert_eq!(
                T::widen(model.scene.positions(body).unwrap()),
                model.spec(body).step.start
            );
        }
    }
}

#[test]
fn answers_equal_brute_force_after_any_changes() {
    let census = Census::default();
    for_seeds(20, |random| {
        check_history::<f32>(random, &census);
        check_history::<f64>(random, &census);
    });
    census.assert_each_occurred(3);
}

/// Checks every query on three threads, and that one thread gives the same bits.
fn check_large_scene<T: Real>(model: Model<T>, margin: f64) {
    let answers = |model: &mut Model<T>| {
        let scene = &mut model.scene;
        let lists = (
            scene.impacts(),
            scene.close_pairs(margin),
            scene.intersections(),
        );
        // Printing tells −0 from 0, which `==` does not.
        (
            scene.first_impact(),
            lists,
            format!("{:?}", scene.contacts(margin)),
        )
    };
    let (mut alone, mut shared) = (model.clone(), model);
    let on_three = on_threads(3, || {
        let census = Census::default();
        assert!(shared.check_impacts(&census).len() > 200);
        assert!(shared.check_close_pairs(1, margin, &census) > 200);
        assert!(shared.check_intersections(&census) > 0);
        answers(&mut shared)
    });
    assert!(on_three == on_threads(1, || answers(&mut alone)));
}

#[test]
fn hundreds_of_bodies_equal_brute_force_on_any_number_of_threads() {
    for_seeds(1, |random| {
        let mut model = Model::<f32>::new(Place {
            spread: 32,
            ..Place::PLAIN
        });
        for _ in 0..300 {
            model.insert(Spec::any::<f32>(model.place, random));
        }
        // The trees are built before the changes, which must then update them.
        model.scene.is_clear().unwrap();
        (0..20).for_each(|_| model.change(random));
        model.set_filter(false);
        check_large_scene(model, 0.1);
    });
}

#[test]
fn large_bodies_equal_brute_force_on_any_number_of_threads() {
    for_seeds(1, |random| {
        let mut model = Model::<f64>::new(Place::PLAIN);
        let mut cloth = Spec::plain(shapes::snagged(random).with_debris(random), 0.0);
        cloth
            .radii
            .fill_with(|| pick(&[0.0, 0.0, 0.0, 0.01, 0.05, 0.3], random));
        let mut level = Spec::plain(Step::sheets(24, random), 0.02);
        for point in &mut level.step.start {
            *point = [
                point[0] + 0.3,
                point[1] + 0.4,
                8.0 * point[2] + 0.2 * point[0] - 4.1,
            ];
        }
        (level.role, level.step.end) = (Role::Fixed, level.step.start.clone());
        model.insert(level);
        model.insert(cloth);
        check_large_scene(model, 0.01);
    });
}

#[test]
fn a_scene_of_one_body_agrees_with_a_mesh() {
    let census = Census::default();
    for_seeds(150, |random| {
        let mut model = Model::<f64>::new(Place::any::<f64>(random));
        let Spec {
            step, radii, rest, ..
        } = Spec::any::<f64>(model.place, random);
        let mut mesh = step.mesh();
        mesh.set_radii(&radii).unwrap();
        mesh.set_neighbour_rule(rest.as_ref().unwrap()).unwrap();
        model.insert(Spec {
            radii,
            rest,
            ..Spec::plain(step.clone(), 0.0)
        });
        let (start, end, options) = (&step.start, &step.end, Options::new());
        let (margin, mut scene) = (model.any_margin(random), model.scene);

        let impacts = mesh.impacts(start, end, options).unwrap();
        let impacts = Vec::from_iter(impacts.iter().map(|one| (one.pair().into(), one.time())));
        assert_same(
            &Vec::from_iter(scene.impacts().unwrap().iter().map(hit)),
            &impacts,
        );

        let in_mesh = mesh.contacts(start, end, margin, options).unwrap();
        let in_scene = scene.contacts(margin).unwrap();
        assert_eq!(in_mesh.len(), in_scene.len());
        for (a, b) in in_mesh.iter().zip(&in_scene) {
            assert_eq!(Pair::from(a.pair()), b.pair().into());
            assert_eq!((a.normal(), a.weights()), (b.normal(), b.weights()));
            assert_eq!((a.distance(), a.gap()), (b.distance(), b.gap()));
        }

        let safe = mesh.safe_step(start, end, options).unwrap();
        assert_eq!(
            scene.safe_step(StepOptions::new()).unwrap().time(),
            safe.time()
        );
        census.count("contacts", !in_mesh.is_empty());
        census.count("part of a step", 0.0 < safe.time() && safe.time() < 1.0);
    });
    census.assert_each_occurred(10);
}

fn check_safe_step<T: Real>(random: &mut Random, census: &Census) {
    let (mut model, ignored) = (Model::<T>::any(random), Census::default());
    if random.random() {
        // Few random scenes start clear and then collide.
        while model.scene.is_clear().unwrap() || !model.scene.close_pairs(0.0).unwrap().is_empty() {
            model = Model::any_at(Place::PLAIN, random);
        }
    }
    let starts_close = !model.rules(&ignored).close_pairs(0, 0.0).is_empty();
    let first = model.scene.first_impact().unwrap();
    let fraction = pick(&[0.5, 0.8, 1.0 - f64::EPSILON], random);
    let safe = model
        .scene
        .safe_step(StepOptions::new().step_fraction(fraction))
        .unwrap();
    assert_eq!(safe.starts_in_contact(), starts_close);
    match first {
        None => assert_eq!((safe.time(), safe.impact()), (1.0, None)),
        Some(_) if starts_close => assert_eq!(safe.impact().unwrap().time(), 0.0),
        Some(first) => assert_eq!(safe.impact(), Some(first)),
    }
    assert!(first.is_none_or(|first| safe.time() <= fraction * first.time()));

    model.scene.advance();
    for body in Vec::from_iter(model.scene.bodies()) {
        let reached = T::widen(model.scene.positions(body).unwrap());
        let step = &mut model.spec(body).step;
        let paths = step
            .start
            .as_flattened()
            .iter()
            .zip(step.end.as_flattened());
        for ((from, to), &at) in paths.zip(reached.as_flattened()) {
            let on_the_way = T::round(from + safe.time() * (to - from)).into();
            assert_eq!(at, if first.is_none() { *to } else { on_the_way });
        }
        step.end = reached;
    }
    assert!(starts_close || model.rules(&ignored).hits(0.0).is_empty());
    census.count("all of the step", first.is_none());
    census.count("part of it", first.is_some() && safe.time() > 0.0);
    census.count("none of it", starts_close);
}

#[test]
fn a_safe_step_is_clear_by_brute_force_after_rounding() {
    let census = Census::default();
    for_seeds(50, |random| {
        check_safe_step::<f32>(random, &census);
        check_safe_step::<f64>(random, &census);
    });
    census.assert_each_occurred(10);
}
