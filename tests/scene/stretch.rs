//! The stretch limit.

use ccd::mesh::{self, Mesh};
use ccd::response::{self, Options};
use ccd::scene::{Body, Scene};
use glam::{DVec3, dvec3};

use crate::flight::mean;
use crate::shapes::{Sheet, moved, positions};

/// A unit square at height 0.
fn banner() -> Sheet {
    Sheet::new(12, 1.0, dvec3(-0.51, -0.52, 0.0))
}

/// A small cube just over its middle.
fn fist() -> Sheet {
    Sheet::cube().mapped(|p| 0.1 * p + 0.06 * DVec3::Z)
}

/// Pins all round the banner.
fn hem() -> Vec<f64> {
    let is_inner = |vertex: u32| {
        [vertex % 13, vertex / 13]
            .iter()
            .all(|place| (1..12).contains(place))
    };
    (0..169).map(|vertex| f64::from(is_inner(vertex))).collect()
}

/// Of any of the banner's edges, as a multiple of its length at rest.
fn longest(points: &[DVec3]) -> f64 {
    let rest = banner();
    let sides = rest
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let length =
        |points: &[DVec3], [a, b]: [u32; 2]| points[a as usize].distance(points[b as usize]);
    sides
        .map(|edge| length(points, edge) / length(&rest.points, edge))
        .fold(0.0, f64::max)
}

#[test]
fn bullet_pulls_a_free_cloth_along_and_keeps_the_momentum() {
    let longest_after = |limit: fn(Body<f64>) -> Body<f64>| {
        let mut scene = Scene::new();
        let bullet = Sheet::particles(&[dvec3(0.01, 0.02, 0.01)])
            .deformable()
            .inverse_mass(0.1);
        let [cloth, bullet] =
            [limit(banner().deformable()), bullet].map(|body| scene.insert(body).unwrap());
        scene
            .set_target(bullet, &[dvec3(0.01, 0.02, -0.49)])
            .unwrap();
        assert_eq!(scene.resolve().unwrap().let_go(), []);
        let momentum = 169.0 * mean(&positions(&scene, cloth)).z
            + 10.0 * (positions(&scene, bullet)[0].z - 0.01);
        assert!((momentum + 5.0).abs() < 1e-9, "{momentum}");
        longest(&positions(&scene, cloth))
    };
    assert!(longest_after(|body| body) > 3.0);
    assert!(longest_after(|body| body.max_stretch(1.1)) < 1.11);
}

#[test]
fn scripted_fist_drags_a_free_cloth_and_is_let_go_by_a_pinned_one() {
    for is_pinned in [false, true] {
        let weights = if is_pinned { hem() } else { vec![1.0; 169] };
        let (mut scene, cloth) = (Scene::new(), banner().deformable().radius(0.002));
        let [cloth, hand] = [
            cloth.inverse_masses(&weights).max_stretch(1.1),
            fist().scripted(),
        ]
        .map(|body| scene.insert(body).unwrap());
        let mut first_let_go = None;
        for step in 1..=10 {
            scene
                .set_target(
                    hand,
                    &moved(&fist().points, -0.1 * f64::from(step) * DVec3::Z),
                )
                .unwrap();
            let report = scene.resolve().unwrap();
            assert!(
                report
                    .let_go()
                    .iter()
                    .all(|pair| pair.bodies().contains(&hand))
            );
            first_let_go = first_let_go.or((!report.let_go().is_empty()).then_some(step));
            assert!(
                longest(&positions(&scene, cloth)) < 1.47,
                "{is_pinned}, {step}"
            );
        }
        // It takes up its slack first.
        assert!(
            first_let_go.is_some() == is_pinned && first_let_go.is_none_or(|step| step > 2),
            "{first_let_go:?}"
        );
    }
}

#[test]
fn pinned_cloth_catches_a_heavy_ball_and_lets_nothing_go() {
    let mut scene = Scene::new();
    let cloth = banner()
        .deformable()
        .inverse_masses(&hem())
        .max_stretch(1.1);
    let ball = Sheet::particles(&[dvec3(0.01, 0.02, 0.1)])
        .deformable()
        .inverse_mass(1e-6);
    let [cloth, ball] = [cloth, ball].map(|body| scene.insert(body).unwrap());
    for _ in 0..3 {
        scene.set_target(ball, &[dvec3(0.01, 0.02, -3.0)]).unwrap();
        assert_eq!(scene.resolve().unwrap().let_go(), []);
        assert!(longest(&positions(&scene, cloth)) < 1.47);
    }
}

#[test]
fn mesh_exceeds_the_limit_rather_than_fail() {
    let all = banner().joined(&fist());
    let mut mesh = Mesh::new(all.points.len(), &all.triangles).unwrap();
    mesh.set_rest(&all.points).unwrap();
    let weights = [hem(), vec![0.0; 8]].concat();
    for (depth, lengths) in [(0.15, 1.0..1.12), (1.5, 1.5..15.0)] {
        let end = [banner().points, moved(&fist().points, -depth * DVec3::Z)].concat();
        let step = response::resolve(
            &mut mesh,
            &all.points,
            &end,
            &weights,
            Options::new().max_stretch(1.1),
        )
        .unwrap();
        assert!(
            mesh.is_clear(&all.points, step.positions(), mesh::Options::new())
                .unwrap()
        );
        assert!(
            lengths.contains(&longest(step.positions())),
            "{}",
            longest(step.positions())
        );
    }
}

#[test]
fn limit_is_measured_against_the_rest_shape_and_leaves_the_targets_own_stretch() {
    let (taut, mut scene) = (banner().mapped(|p| 2.0 * p), Scene::new());
    let cloth = scene
        .insert(taut.deformable().rest(&banner().points).max_stretch(1.1))
        .unwrap();
    let hand = scene.insert(fist().scripted()).unwrap();
    scene.resolve().unwrap();
    assert_eq!(positions(&scene, cloth), taut.points);
    // Against its inserted shape, this poke would be within the limit.
    scene
        .set_target(hand, &moved(&fist().points, -0.06 * DVec3::Z))
        .unwrap();
    assert_eq!(scene.resolve().unwrap().let_go(), []);
    assert!(longest(&positions(&scene, cloth)) < 2.0 + 1e-9);
}

#[test]
fn limit_that_makes_no_sense_is_refused() {
    let insert = |body: Body<f64>| Scene::new().insert(body).unwrap_err().to_string();
    for ratio in [0.1, f64::NAN, f64::INFINITY] {
        assert!(insert(banner().deformable().max_stretch(ratio)).contains("at least 1"));
    }
    for body in [banner().scripted(), banner().rigid().inverse_mass(1.0)] {
        assert!(insert(body.max_stretch(1.1)).contains("only for a deformable body"));
    }
    let Sheet { points, triangles } = banner();
    let mut mesh = Mesh::new(169, &triangles).unwrap();
    assert!(
        mesh.set_rest(&points[1..])
            .unwrap_err()
            .to_string()
            .contains("rest")
    );
    for (ratio, cause) in [(1.1, "`Mesh::set_rest`"), (0.1, "at least 1")] {
        let outcome = response::resolve(
            &mut mesh,
            &points,
            &points,
            &hem(),
            Options::new().max_stretch(ratio),
        );
        assert!(outcome.unwrap_err().to_string().contains(cause));
    }
}
