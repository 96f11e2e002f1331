//! What holds for the contacts of any scene.

use super::model::{Model, hit};
use super::pair::Pair;
use super::rules::Rules;
use super::spec::{Place, Real, Spec};
use crate::generate::pick;
use crate::mesh::step::{Step, sorted};
use crate::runner::{Census, Random, drawn, for_all, for_seeds};
use ccd::mesh::{Mesh, Options};
use ccd::scene::ContactPoint;
use glam::DVec3;
use rand::Rng;
use std::collections::BTreeSet;

/// A thick body that starts apart from itself and then folds, and particles that fly through it.
fn folding<T: Real>(random: &mut Random) -> Model<T> {
    let mut step = Step::sheets(2, random);
    step.triangles.truncate(8);
    step.start.truncate(9 + random.random_range(0..3));
    step.end.truncate(step.start.len());
    for coordinate in step.end.as_flattened_mut() {
        *coordinate += random.random_range(-0.5..0.5);
    }
    let mut spec = Spec::of::<T>(step, Place::PLAIN, random);
    spec.radii
        .fill_with(|| pick(&[0.0, 0.05, 0.05, 0.3], random));
    let mut model = Model::new(Place::PLAIN);
    model.insert(Spec {
        radii: spec.radii,
        ..Spec::plain(spec.step, 0.0)
    });
    model.set_filter(random.random());
    model
}

/// Bodies that do not intersect at the start.
fn untangled<T: Real>(random: &mut Random) -> Model<T> {
    loop {
        let mut model = match random.random_ratio(1, 3) {
            true => Model::any_at(Place::PLAIN, random),
            false => folding(random),
        };
        if !model.scene.is_tangled().unwrap() {
            return model;
        }
    }
}

/// Whether a contact can be the one that the documentation promises for an impact.
fn stands_for(contact: &ContactPoint, impact: Pair, margin: f64, rules: &Rules) -> bool {
    let pair = Pair::from(contact.pair());
    let query = rules.query(impact);
    if sorted(pair.bodies) != sorted(impact.bodies) || contact.gap() < query.gap {
        return false;
    }
    // A meeting is timed to within a small share of its distance.
    let deadline = query.with_gap(0.99 * query.gap).time().unwrap_or(1.0) + 1e-9;
    let meeting = rules
        .query(pair)
        .with_gap(contact.gap() + margin + 1e-9)
        .time();
    let ([first, second], [p, q]) = (rules.primitives(impact), rules.primitives(pair));
    let is_reached = if let [vertex] = first[..] {
        // The vertex is held itself, unless it meets another that is held against its surface.
        p.contains(&vertex) || q.contains(&vertex) || (p.len() == 1 && second.contains(&p[0]))
    } else {
        let [a, b] = [first, second].map(|vertices| rules.connected_to(&vertices));
        [p[0], q[0]]
            .iter()
            .any(|vertex| a.contains(vertex) || b.contains(vertex))
    };
    is_reached && meeting.is_some_and(|time| time <= deadline)
}

fn check_guarantee<T: Real>(random: &mut Random, census: &Census) {
    let (mut model, ignored) = (untangled::<T>(random), Census::default());
    let margin = model.any_margin(random);
    let (impacts, contacts) = (model.scene.impacts(), model.scene.contacts(margin).unwrap());
    let rules = model.rules(&ignored);
    for (impact, time) in impacts.unwrap().iter().map(hit) {
        let has_its_own = contacts
            .iter()
            .any(|contact| impact == contact.pair().into());
        census.count("its own contact", has_its_own);
        census.count("another's", !has_its_own);
        assert!(
            has_its_own
                || contacts
                    .iter()
                    .any(|one| stands_for(one, impact, margin, &rules)),
            "no contact for {impact:?} at {time}, margin {margin}: {:?} {contacts:?}",
            rules.query(impact),
        );
    }
}

#[test]
fn every_impact_has_a_contact_that_is_no_later_and_no_thinner() {
    let census = Census::default();
    for_seeds(300, |random| {
        check_guarantee::<f32>(random, &census);
        check_guarantee::<f64>(random, &census);
    });
    census.assert_each_occurred(200);
}

#[test]
fn contacts_are_distinct_constraints_on_pairs_that_meet() {
    let census = Census::default();
    for_seeds(200, |random| {
        let (mut model, ignored) = (
            Model::<f64>::any_at(Place::PLAIN, random),
            Census::default(),
        );
        let margin = model.any_margin(random);
        let contacts = model.scene.contacts(margin).unwrap();
        assert!(contacts.is_sorted_by_key(ContactPoint::pair));
        let rules = model.rules(&ignored);
        let meetings = BTreeSet::from_iter(rules.hits(margin).into_iter().map(|(pair, _)| pair));
        let mut seen = BTreeSet::new();
        for contact in contacts {
            let (pair, weights) = (Pair::from(contact.pair()), contact.weights());
            assert!(meetings.contains(&pair));
            let features = [0, 1].map(|side| (pair.bodies[side], contact.features()[side]));
            assert!(seen.insert(BTreeSet::from(features)));

            let query = rules.query(pair);
            assert_eq!(contact.gap(), query.gap);
            let (first, second) = weights.split_at(rules.primitives(pair)[0].len());
            for (weights, sign) in [(first, 1.0), (second, -1.0)] {
                assert!(weights.iter().all(|weight| sign * weight >= 0.0));
                assert!((weights.iter().sum::<f64>() - sign).abs() < 1e-12);
            }
            let normal = DVec3::from(contact.normal());
            let along_normal = |points: [[f64; 3]; 4]| -> f64 {
                (0..4)
                    .map(|i| weights[i] * normal.dot(points[i].into()))
                    .sum()
            };
            assert!((normal.length() - 1.0).abs() < 1e-12);
            assert!((along_normal(query.start) - contact.distance()).abs() < 1e-9);
            // The left side is linear in time, and within reach when the pair meets.
            let least = along_normal(query.start).min(along_normal(query.end));
            assert!(least <= contact.gap() + margin + 1e-9);
            census.count("close at the start", contact.distance() < contact.gap());
            census.count(
                "far at the start",
                contact.distance() > contact.gap() + margin,
            );
        }
    });
    census.assert_each_occurred(200);
}

#[test]
fn contacts_of_huge_tiny_and_collapsed_meshes_are_finite() {
    let steps = drawn(|random| {
        let mut step = Step::any(random);
        if random.random_ratio(1, 4) {
            let extremes = [0.0, 5e-324, 1e-160, 1.0, 1e160, f64::MAX, -f64::MAX];
            let values = [(); 3].map(|()| pick(&extremes, random));
            step = Step::soup(random);
            for frame in [&mut step.start, &mut step.end] {
                frame.as_flattened_mut().fill_with(|| pick(&values, random));
            }
            step.triangles.truncate(2);
        }
        step
    });
    let census = Census::default();
    for_all(200, steps, |step| {
        let (mut mesh, options) = (step.mesh(), Options::new().gap(step.gap));
        let contacts = mesh
            .contacts(&step.start, &step.end, step.gap, options)
            .unwrap();
        for contact in &contacts {
            let lengths = [contact.distance(), contact.gap()];
            assert!(
                lengths
                    .iter()
                    .chain(&contact.weights())
                    .all(|x| x.is_finite()),
                "{contact:?}"
            );
            assert!(
                (DVec3::from(contact.normal()).length() - 1.0).abs() < 1e-9,
                "{contact:?}"
            );
        }
        let size = step
            .start
            .as_flattened()
            .iter()
            .fold(0.0, |size, x| x.abs().max(size));
        census.count("huge", !contacts.is_empty() && size > 1e150);
        census.count("tiny", !contacts.is_empty() && size < 1e-150);
    });
    census.assert_each_occurred(5);
}

#[test]
fn a_face_whose_squared_area_is_subnormal_gives_a_unit_normal() {
    let mut mesh = Mesh::new(4, &[[0, 1, 2]]).unwrap();
    let points = [[0.0; 3], [1e-80, 0.0, 0.0], [0.0, 1e-80, 0.0], [0.0; 3]];
    let contacts = mesh
        .contacts(&points, &points, 0.0, Options::new())
        .unwrap();
    assert_eq!(contacts[0].normal(), [0.0, 0.0, 1.0]);
}
