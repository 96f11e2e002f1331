//! Passes towards a target length, and targets from curvature.

use crate::Scene;
use ccd::remesh::{Counts, Remesher, Sizing};
use glam::DVec3;

/// Adapts until a pass changes nothing.
fn settle(mut scene: Scene, target: impl Fn([f64; 3]) -> f64) -> (Scene, Counts) {
    let mut total = Counts::default();
    for _ in 0..25 {
        let targets: Vec<f64> = scene.positions.iter().map(|&p| target(p)).collect();
        let mut remesher = scene.remesher();
        let counts = remesher.adapt(&targets).unwrap();
        total += counts;
        scene = remesher.finish().into();
        scene.assert_whole(1);
        if counts.total().accepted == 0 {
            return (scene, total);
        }
    }
    panic!("the mesh keeps changing");
}

/// Each side of each triangle: its length over the mean of its ends' targets.
fn stretches(scene: &Scene, target: impl Fn([f64; 3]) -> f64) -> Vec<f64> {
    let stretch = |side: [u32; 2]| {
        let [a, b] = side.map(|vertex| scene.positions[vertex as usize]);
        DVec3::from(a).distance(b.into()) / target(a).midpoint(target(b))
    };
    let sides = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
    scene
        .triangles
        .iter()
        .flat_map(sides)
        .map(stretch)
        .collect()
}

#[test]
fn sheet_refines_and_coarsens_to_its_target_and_then_rests() {
    let mut scene = Scene::default().with_sheet(2, |u, v| [u, v, 0.0]);
    let targets: [fn([f64; 3]) -> f64; 3] = [
        |[x, _, _]| 0.04 + 0.3 * x,
        |[_, y, _]| 0.04 + 0.3 * (y - 0.5).abs(),
        |_| 0.3,
    ];
    for target in targets {
        let (before, counts) = (scene.positions.len(), &mut Counts::default());
        (scene, *counts) = settle(scene, target);
        let made = before + counts.splits.accepted;
        assert_eq!(scene.positions.len(), made - counts.collapses.accepted);
        assert_eq!(counts.total().colliding, 0);
        let stretches = stretches(&scene, target);
        let mean = stretches.iter().sum::<f64>() / stretches.len() as f64;
        assert!(stretches.iter().all(|s| (0.3..1.34).contains(s)));
        assert!((0.8..1.1).contains(&mean), "{mean}");
    }
}

#[test]
fn obstacle_is_tested_against_but_never_changed() {
    // Any chord of the cloth would cut the obstacle just below it.
    let arch = |lift: f64| move |u: f64, v: f64| [u, v, lift - 0.3 * (u - 0.5) * (u - 0.5)];
    let obstacle = Scene::default().with_sheet(8, arch(0.0));
    let scene = obstacle.clone().with_sheet(8, arch(1e-4));
    let mut remesher = scene.remesher();
    remesher.freeze(0..81).unwrap();
    let counts = remesher.adapt(&[0.4; 162]).unwrap();
    assert!(counts.collapses.accepted > 0 && counts.collapses.colliding > 0);
    let mesh = remesher.finish();
    assert_eq!(mesh.positions[..81], obstacle.positions);
    assert_eq!(mesh.triangles[..128], obstacle.triangles);
}

#[test]
fn target_on_a_cylinder_is_the_angle_times_the_radius() {
    for radius in [0.5, 2.0] {
        let rolled = |u: f64, v: f64| [radius * (u / radius).sin(), v, radius * (u / radius).cos()];
        let scene = Scene::default().with_sheet(10, rolled);
        let sizing = Sizing::new(0.001, 10.0).angle(0.1);
        let targets = sizing.target_lengths(&scene.positions, &scene.triangles);
        let in_the_middle = targets.unwrap()[60];
        assert!((in_the_middle / (0.1 * radius) - 1.0).abs() < 0.01);
    }
}

#[test]
fn targets_grow_away_from_a_fold_at_the_grading() {
    let scene = Scene::default().with_sheet(10, |u, v| [u.min(0.5), v, (u - 0.5).max(0.0)]);
    let sizing = Sizing::new(0.05, 0.22).grading(0.5);
    let targets = sizing.target_lengths(&scene.positions, &scene.triangles);
    let expected = [0.05, 0.1, 0.15, 0.2, 0.22, 0.22];
    for (found, expected) in targets.unwrap()[60..].iter().zip(expected) {
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn degenerate_and_empty_meshes_get_valid_targets() {
    let triangles = [[0, 1, 2], [1, 0, 3]];
    for size in [0.0, 5e-324, 1.0, f64::MAX] {
        let positions = [[size, 0.0, 0.0], [-size, 0.0, 0.0], [0.0, size, 0.0]];
        let positions = [&positions[..], &[[0.0, 0.0, size], [0.0; 3]]].concat();
        let targets = Sizing::new(0.1, 1.0).target_lengths(&positions, &triangles);
        let targets = targets.unwrap();
        assert!(targets.iter().all(|target| (0.1..=1.0).contains(target)));
        let mut remesher = Remesher::new(&positions, &triangles, vec![(); 5]).unwrap();
        assert!(remesher.adapt(&targets).is_ok());
    }
    assert_eq!(
        Scene::default().remesher().adapt(&[]),
        Ok(Counts::default())
    );
}

#[test]
fn bad_sizing_is_an_error_that_names_the_setting() {
    for (sizing, name) in [
        (Sizing::new(0.0, 1.0), "min length"),
        (Sizing::new(2.0, 1.0), "min length"),
        (Sizing::new(1.0, f64::INFINITY), "max length"),
        (Sizing::new(1.0, 2.0).angle(f64::NAN), "angle"),
        (Sizing::new(1.0, 2.0).grading(-1.0), "grading"),
    ] {
        let error = sizing.target_lengths(&[[0.0; 3]], &[]).unwrap_err();
        assert!(error.to_string().starts_with(name));
    }
}
