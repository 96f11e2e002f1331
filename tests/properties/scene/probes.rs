//! Casts and nearest points, against every element tried in turn.

use super::model::Model;
use super::spec::{Real, Spec, any_groups};
use crate::generate::{grid_point, pick};
use crate::query::Query;
use crate::runner::{Census, Random, for_seeds};
use ccd::Kind;
use ccd::scene::{Element, Groups, SurfacePoint};
use glam::DVec3;
use rand::Rng;
use rand::seq::IndexedRandom;

/// A point that goes from one place to another, against an element that stays still.
pub fn against(path: [[f64; 3]; 2], vertices: &[u32], frame: &[[f64; 3]], gap: f64) -> Query {
    let [a, b, c] = [0, 1, 2].map(|i| frame[vertices[i.min(vertices.len() - 1)] as usize]);
    Query {
        kind: [Kind::VertexVertex, Kind::VertexEdge, Kind::VertexFace][vertices.len() - 1],
        start: [path[0], a, b, c],
        end: [path[1], a, b, c],
        gap,
    }
}

pub type Answer = (f64, u32, Element);

pub fn answer((value, point): (f64, SurfacePoint)) -> Answer {
    (value, point.body().index(), point.element())
}

pub fn least(answers: impl IntoIterator<Item = Answer>) -> Option<Answer> {
    answers.into_iter().min_by(|a, b| a.partial_cmp(b).unwrap())
}

/// `value` gets the query for each element that the groups let through, with the element's radius as its gap.
fn brute_force(
    specs: &[Option<Spec>],
    path: [[f64; 3]; 2],
    groups: Groups,
    value: impl Fn(Query) -> Option<f64>,
) -> Option<Answer> {
    let mut answers = Vec::new();
    for (body, spec) in (0..).zip(specs) {
        let agrees = |spec: &&Spec| {
            spec.groups.membership() & groups.filter() != 0
                && spec.groups.filter() & groups.membership() != 0
        };
        let Some(spec) = spec.as_ref().filter(agrees) else {
            continue;
        };
        let mut step = spec.step.clone();
        step.triangles.extend(spec.surface());
        for (element, vertices) in step.elements() {
            if vertices.len() > 1 || !spec.dropped.contains(&vertices[0]) {
                let radius = vertices
                    .iter()
                    .map(|&v| spec.radii[v as usize])
                    .fold(0.0, f64::max);
                let value = value(against(path, &vertices, &step.start, radius));
                answers.extend(value.map(|value| (value, body, element)));
            }
        }
    }
    least(answers)
}

fn check_probes<T: Real>(random: &mut Random, census: &Census) {
    let mut model = Model::<T>::any(random);
    for _ in 0..10 {
        // Sometimes a probe is the first to see a change, and sometimes a query of the step is.
        model.change(random);
        if random.random_ratio(1, 4) {
            model.check_impacts(&Census::default());
        }
        let (place, specs) = (model.place, &model.specs);
        let vertices = Vec::from_iter(
            specs
                .iter()
                .flatten()
                .flat_map(|spec| spec.step.start.clone()),
        );
        let mut any_point = || (DVec3::from(grid_point(3, random)) + place.offset) * place.scale;
        let (from, elsewhere) = (any_point(), any_point());
        // Through a vertex, or to one, a ray grazes boxes and seams.
        let aim = vertices
            .choose(random)
            .map_or(elsewhere, |&vertex| vertex.into());
        let to = pick(&[elsewhere, aim, aim + (aim - from), from], random);
        let [from, to] = [from, to].map(|point| point.to_array().map(T::round));
        let path = [from, to].map(|point| point.map(Into::into));
        let (radius, groups) = (model.any_margin(random), any_groups(random));

        let time = |query: Query| query.with_gap(radius + query.gap).time();
        let expected = brute_force(specs, path, groups, time);
        let found = model.scene.cast_ball(from, to, radius, groups).unwrap();
        assert_eq!(found.map(answer), expected);
        census.count("a miss", found.is_none());
        census.count(
            "a hit on the way",
            found.is_some_and(|(time, _)| time > 0.0),
        );
        census.count(
            "a hit at the start",
            found.is_some_and(|(time, _)| time == 0.0),
        );

        let limit = pick(&[0.0, 1.0, f64::INFINITY], random) * place.scale;
        let distance = |query: Query| {
            let contact = ccd::contact::of_kind(query.kind, query.start, query.start, 0.0);
            Some(contact.unwrap().distance() - query.gap).filter(|&distance| distance <= limit)
        };
        let expected = brute_force(specs, path, groups, distance);
        let found = model.scene.nearest_point(from, limit, groups).unwrap();
        assert_eq!(found.map(answer), expected);
        census.count("something is near", found.is_some());
        census.count("nothing is near", found.is_none());
    }
}

#[test]
fn casts_and_nearest_points_equal_brute_force() {
    let census = Census::default();
    for_seeds(60, |random| {
        check_probes::<f32>(random, &census);
        check_probes::<f64>(random, &census);
    });
    census.assert_each_occurred(20);
}
