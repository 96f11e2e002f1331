//! What the response promises, on any input.

use super::model::{Model, assert_same};
use super::pair::Pair;
use super::spec::{Real, Role};
use crate::generate::pick;
use crate::runner::{Census, Random, for_seeds, on_threads};
use ccd::mesh::{Mesh, Options};
use ccd::response;
use ccd::scene::ResolveOptions;
use glam::{DQuat, DVec3, dvec3};
use rand::Rng;

fn resolves_and_reports_every_touch<T: Real + Send + Sync>(random: &mut Random, census: &Census) {
    let mut model = Model::<T>::any(random);
    for _ in 0..3 {
        let options = ResolveOptions::new().cores_only(random.random_ratio(1, 4));
        let options = options.max_sweeps(pick(&[2, usize::MAX, usize::MAX], random));
        let (mut twin, was_tangled) = (model.scene.clone(), model.scene.is_tangled().unwrap());
        let report = model.scene.resolve_with(options).unwrap();
        on_threads(1, || twin.resolve_with(options)).unwrap();
        for body in Vec::from_iter(model.scene.bodies()) {
            assert_eq!(twin.positions(body), model.scene.positions(body));
            let end = T::widen(model.scene.positions(body).unwrap());
            let spec = model.spec(body);
            assert!(spec.role == Role::Deformable || end == spec.step.end);
            spec.step.end = end;
        }

        let unused = Census::default();
        let rules = model.rules(&unused);
        let touches = |pair: &Pair| {
            let query = rules.query(*pair);
            ccd::toi::until(pair.kind, query.start, query.end, 0.0, 1.0) != Ok(None)
        };
        // In a start that is not tangled, a vertex can be on an edge only where a rope's last segment has no length.
        let is_collapsed_tip = |pair: &Pair| {
            let query = rules.query(*pair);
            let [tip, a, b] = [0, 1, 2].map(|point| [query.start[point], query.end[point]]);
            !was_tangled && pair.kind == ccd::Kind::VertexEdge && (tip == a || tip == b)
        };
        let hits = rules.hits(0.0).into_iter().map(|hit| hit.0);
        let mut touching = Vec::from_iter(hits.filter(touches));
        if report.let_go().is_empty() && touching.iter().all(is_collapsed_tip) {
            touching.clear();
        }
        assert_same(
            &Vec::from_iter(report.let_go().iter().map(|&pair| Pair::from(pair))),
            &touching,
        );
        assert_eq!(report.tangles().is_empty(), !was_tangled);
        census.count("tangled", was_tangled);
        census.count("pinched", !was_tangled && !touching.is_empty());
        census.count(
            "mended",
            touching.is_empty() && !report.impulses().is_empty(),
        );

        model.advance();
        (0..3).for_each(|_| model.change(random));
    }
}

#[test]
fn a_scene_always_resolves_and_reports_exactly_the_pairs_that_touch() {
    let census = Census::default();
    for_seeds(100, |random| {
        resolves_and_reports_every_touch::<f64>(random, &census)
    });
    for_seeds(100, |random| {
        resolves_and_reports_every_touch::<f32>(random, &census)
    });
    census.assert_each_occurred(5);
}

#[test]
fn layers_stay_above_half_their_thickness_or_their_start_distance() {
    let census = Census::default();
    for_seeds(60, |random| {
        let (spacing, strength) = (
            pick(&[0.004, 0.012, 0.02, 0.05], random),
            pick(&[0.01, 0.1, 1.0], random),
        );
        let (mut start, mut triangles, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for layer in 0..4 {
            let turn = DQuat::from_rotation_z(pick(&[0.0, 0.3, 1.0], random));
            for (row, column) in (0..16).map(|i| (i / 4, i % 4)) {
                let v = start.len() as u32;
                start.push(
                    turn * dvec3(
                        0.3 * f64::from(column - 1),
                        0.3 * f64::from(row - 1),
                        spacing * f64::from(layer),
                    ),
                );
                weights.push(if layer == 0 {
                    0.0
                } else {
                    random.random_range(0.2..5.0)
                });
                if row > 0 && column > 0 {
                    triangles.extend([[v - 5, v - 4, v], [v - 5, v, v - 1]]);
                }
            }
        }
        let mut end = start.clone();
        for point in &mut end[16..] {
            *point += (DVec3::from(random.random::<[f64; 3]>()) - dvec3(0.5, 0.5, 0.7)) * strength;
        }
        let mut mesh = Mesh::new(start.len(), &triangles).unwrap();
        let options = response::Options::new()
            .thickness(0.02)
            .friction(pick(&[0.0, 0.5], random));
        let step = response::resolve(&mut mesh, &start, &end, &weights, options).unwrap();
        let guarded = Options::new().gap(spacing.min(0.01) * (1.0 - 1e-9));
        assert_eq!(
            mesh.first_impact(&start, step.positions(), guarded),
            Ok(None)
        );
        assert_eq!(step.stats().frozen_zones, 0);
        census.count("projected", step.stats().projected_zones > 0);
        census.count("rigid", step.stats().rigid_zones > 0);
    });
    census.assert_each_occurred(2);
}
