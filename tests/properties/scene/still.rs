//! A scene passes over the bodies that stay still. No answer may show it.

use super::model::Model;
use super::spec::{Place, Role, Spec};
use crate::runner::{Census, Random, for_seeds};
use ccd::scene::Scene;
use rand::Rng;

/// One of the queries, as text, since they give different types.
fn ask(scene: &mut Scene<f64>, query: u32, margin: f64) -> String {
    match query {
        0 => format!("{:?}", scene.impacts()),
        1 => format!("{:?}", scene.first_impact()),
        2 => format!("{:?}", scene.is_clear()),
        3 => format!("{:?}", scene.close_pairs(margin)),
        4 => format!("{:?}", scene.close_pairs_at_targets(margin)),
        5 => format!("{:?}", scene.contacts(margin)),
        6 => format!("{:?}", scene.intersections()),
        _ => format!("{:?}", scene.is_tangled()),
    }
}

/// A copy that knows nothing of earlier queries, since every body has been edited.
fn forgetful(model: &Model<f64>) -> Scene<f64> {
    let mut scene = model.scene.clone();
    for body in model.scene.bodies() {
        let groups = model.specs[body.index() as usize].as_ref().unwrap().groups;
        scene.set_groups(body, groups).unwrap();
    }
    scene
}

fn move_one(model: &mut Model<f64>, random: &mut Random) {
    let body = model.scene.bodies().nth(random.random_range(0..4));
    if let Some(body) = body.filter(|&body| model.spec(body).role != Role::Fixed) {
        let frame = model.any_frame(body, random);
        model.scene.set_target(body, &frame).unwrap();
    }
}

#[test]
fn repeated_queries_equal_fresh_ones_while_bodies_stop_and_start() {
    let census = Census::default();
    for_seeds(60, |random| {
        let mut model = Model::<f64>::new(Place::PLAIN);
        (0..4).for_each(|_| model.insert(Spec::any::<f64>(Place::PLAIN, random)));
        model.scene.advance();
        let (mut margin, favourite) = (0.125, random.random_range(0..8));
        for _ in 0..40 {
            match random.random_range(0..12) {
                0 | 1 => move_one(&mut model, random),
                2..5 => model.scene.advance(),
                5 => margin = model.any_margin(random),
                6 => model
                    .scene
                    .set_result_limit(random.random_ratio(1, 4).then_some(20)),
                _ => {}
            }
            let query = if random.random() {
                favourite
            } else {
                random.random_range(0..8)
            };
            let expected = ask(&mut forgetful(&model), query, margin);
            assert_eq!(
                ask(&mut model.scene, query, margin),
                expected,
                "query {query}"
            );
            census.count("a list", expected.len() > 100);
            census.count("nothing", expected == "Ok([])");
            census.count("too many", expected.starts_with("Err"));
        }
    });
    census.assert_each_occurred(10);
}

#[test]
fn resolving_among_still_bodies_does_not_depend_on_earlier_queries() {
    for_seeds(30, |random| {
        let mut model = Model::<f64>::new(Place {
            spread: 6,
            ..Place::PLAIN
        });
        (0..4).for_each(|_| model.insert(Spec::any::<f64>(model.place, random)));
        model.scene.advance();
        for _ in 0..8 {
            if random.random_ratio(1, 3) {
                move_one(&mut model, random);
            }
            let mut fresh = forgetful(&model);
            let reports = [&mut fresh, &mut model.scene].map(|scene| scene.resolve().unwrap());
            assert_eq!(reports[0].let_go(), reports[1].let_go());
            for body in fresh.bodies() {
                assert_eq!(fresh.positions(body), model.scene.positions(body));
            }
        }
    });
}
