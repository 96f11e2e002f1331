//! The response in a scene, and the settings that it shares with a mesh.

use crate::shapes::{Sheet, moved, positions};
use ccd::mesh::{self, Mesh};
use ccd::response::{self, Options};
use ccd::scene::{Body, Scene};
use glam::{DVec3, dvec3};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// Targets that fall, and scatter enough to collide.
fn shaken(points: &[[f64; 3]], random: &mut Random) -> Vec<DVec3> {
    let mut shift = || (DVec3::from(random.random::<[f64; 3]>()) - dvec3(0.5, 0.5, 0.8)) * 0.08;
    points
        .iter()
        .map(|&point| DVec3::from(point) + shift())
        .collect()
}

fn two_layers() -> Sheet {
    Sheet::cloth(0.03).joined(&Sheet::new(5, 0.9, dvec3(-0.4, -0.27, 0.06)))
}

#[test]
fn a_clone_replays_its_steps_bit_for_bit_on_another_thread() {
    fn shareable<S: Send + Sync + Clone>(value: &S) -> S {
        value.clone()
    }
    let mut scene = Scene::new();
    scene.insert(Sheet::floor().fixed().friction(0.4)).unwrap();
    let cloth = scene
        .insert(shareable(&two_layers().deformable().radius(0.004)))
        .unwrap();
    let play = move |scene: &mut Scene<f64>, seed: u64| {
        let (random, mut impulses) = (&mut Random::seed_from_u64(seed), 0);
        for _ in 0..3 {
            scene
                .set_target(cloth, &shaken(scene.positions(cloth).unwrap(), random))
                .unwrap();
            impulses += scene.resolve().unwrap().stats().impulses;
        }
        assert!(impulses > 10);
        Vec::from_iter(
            scene
                .positions(cloth)
                .unwrap()
                .iter()
                .map(|p| p.map(f64::to_bits)),
        )
    };
    play(&mut scene, 0);
    let mut saved = shareable(&scene);
    let played = play(&mut scene, 1);
    // Queries between steps leave no trace.
    saved.keep_candidates(0.1, 0.1).unwrap();
    saved.contacts(0.05).unwrap();
    assert!(
        played
            == std::thread::spawn(move || play(&mut saved, 1))
                .join()
                .unwrap()
    );
}

#[test]
fn a_scene_resolves_as_a_mesh_does_and_its_steps_are_clear() {
    let (floor, layers) = (Sheet::floor(), two_layers());
    let (all, first) = (floor.joined(&layers), floor.points.len());
    let per_vertex = |of_floor: f64, of_cloth: f64| {
        [vec![of_floor; first], vec![of_cloth; layers.points.len()]].concat()
    };
    for (seed, radius) in [(0, 0.0), (1, 0.004), (2, 0.01)] {
        let mut mesh = Mesh::new(all.points.len(), &all.triangles).unwrap();
        let mut thin = mesh.clone();
        mesh.set_radii(&per_vertex(0.0, radius)).unwrap();
        mesh.set_neighbour_rule(&all.points).unwrap();
        let mut scene = Scene::new();
        scene.insert(floor.fixed()).unwrap();
        let cloth = scene
            .insert(layers.deformable().radius(radius).friction(0.25))
            .unwrap();

        let (random, mut impulses) = (&mut Random::seed_from_u64(seed), 0);
        for _ in 0..3 {
            let start = [floor.points.clone(), positions(&scene, cloth)].concat();
            let target = shaken(scene.positions(cloth).unwrap(), random);
            scene.set_target(cloth, &target).unwrap();
            impulses += scene.resolve().unwrap().stats().impulses;
            let end = [floor.points.clone(), positions(&scene, cloth)].concat();
            assert!(thin.is_clear(&start, &end, mesh::Options::new()).unwrap());
            assert!(!thin.is_tangled(&end).unwrap());

            // The two order their pairs differently, which changes the result where impulses
            // interact. A scene of one body has the order of a mesh.
            let target = [floor.points.clone(), target].concat();
            let (weights, options) = (per_vertex(0.0, 1.0), Options::new().friction(0.25));
            let expected = response::resolve(&mut mesh, &start, &target, &weights, options);
            let body = Body::deformable(&start, &all.triangles)
                .unwrap()
                .rest(&all.points);
            let body = body
                .radii(&per_vertex(0.0, radius))
                .inverse_masses(&weights);
            let mut single = Scene::new();
            let body = single.insert(body.friction(0.25)).unwrap();
            single.set_target(body, &target).unwrap();
            single.resolve().unwrap();
            assert!(positions(&single, body) == expected.unwrap().positions());
        }
        assert!(impulses > 10);
    }
}

#[test]
fn scripted_bodies_and_pinned_vertices_reach_their_targets() {
    let (floor, sheet, mut scene) = (Sheet::floor(), Sheet::cloth(0.1), Scene::new());
    let lift = scene
        .insert(Body::scripted(&floor.points, &floor.triangles).unwrap())
        .unwrap();
    let cloth = scene.insert(sheet.deformable()).unwrap();
    let mut weights = [1.0; 49];
    weights[0] = 0.0;
    scene.set_inverse_masses(cloth, &weights).unwrap();
    let (raised, mut target) = (moved(&floor.points, 0.3 * DVec3::Z), sheet.points);
    target[0].z = 0.7;
    scene.set_target(lift, &raised).unwrap();
    scene.set_target(cloth, &target).unwrap();
    scene.resolve().unwrap();
    assert_eq!(
        (positions(&scene, lift), positions(&scene, cloth)[0]),
        (raised, target[0])
    );
    assert!(positions(&scene, cloth).iter().all(|point| point.z > 0.3));
}

#[test]
fn a_resting_sheet_thicker_than_its_edges_stays_still_under_the_neighbour_rule() {
    let sheet = Sheet::new(10, 0.1, DVec3::ZERO);
    let (points, options) = (&sheet.points, Options::new().thickness(0.015));
    let mut mesh = Mesh::new(points.len(), &sheet.triangles).unwrap();
    let rest = |mesh: &mut Mesh| response::resolve(mesh, points, points, &[1.0; 121], options);
    assert!(rest(&mut mesh).unwrap().positions() != points);
    mesh.set_neighbour_rule(points).unwrap();
    assert!(rest(&mut mesh).unwrap().positions() == points);

    let mut scene = Scene::new();
    let body = scene.insert(sheet.deformable().radius(0.0075)).unwrap();
    scene.resolve().unwrap();
    assert!(positions(&scene, body) == *points);
}

#[test]
fn sheets_that_a_filter_exempts_pass_through_each_other_even_from_a_tangle() {
    let [lower, upper] = [DVec3::ZERO, dvec3(0.1, 0.2, 0.5)].map(|at| Sheet::new(2, 1.0, at));
    let (both, fallen) = (lower.joined(&upper), moved(&upper.points, DVec3::NEG_Z));
    let end = [&lower.points[..], &fallen].concat();
    let mut pierced = both.points.clone();
    pierced[13].z = -0.25;
    let within_a_sheet = |pair: mesh::Pair| pair.vertices()[0] / 9 == pair.vertices()[3] / 9;
    let mut mesh = Mesh::new(18, &both.triangles).unwrap();
    for start in [&both.points, &pierced] {
        let mut arrives = |options| {
            let resolved = response::resolve(&mut mesh, start, &end, &[1.0; 18], options);
            resolved.is_ok_and(|resolved| resolved.positions() == end)
        };
        let options = Options::new().thickness(0.01);
        assert!(arrives(options.filter(&within_a_sheet)) && !arrives(options));

        let mut scene = Scene::new();
        scene.insert(lower.deformable()).unwrap();
        let body = scene.insert(upper.deformable().radius(0.01)).unwrap();
        scene.teleport(body, &start[9..]).unwrap();
        scene.set_target(body, &fallen).unwrap();
        scene.set_filter(|pair| pair.bodies()[0] == pair.bodies()[1]);
        scene.resolve().unwrap();
        assert_eq!(positions(&scene, body), fallen);
    }
}
