//! Safe and local steps of things that rest.

use ccd::mesh::{Mesh, Options, SafeStep};
use ccd::scene::{Body, Scene, StepOptions};
use glam::{DVec3, Vec3, dvec3};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::shapes::{Sheet, moved, positions};

#[test]
fn box_at_its_gap_slides_both_ways_and_leaves() {
    let (floor, cube) = (
        Sheet::new(1, 8.0, dvec3(-4.0, -4.0, 0.0)),
        Sheet::cube().mapped(|p| p + dvec3(0.25, -1.0, 0.75)),
    );
    let both = floor.joined(&cube);
    let mut mesh = Mesh::new(12, &both.triangles).unwrap();
    for shift in [DVec3::X, DVec3::NEG_X, DVec3::Z] {
        let (start, end) = (
            &both.points,
            &[floor.points.clone(), moved(&cube.points, shift)].concat(),
        );
        let strict = Options::new().gap(0.25);
        assert!(matches!(
            mesh.safe_step(start, end, strict),
            Ok(SafeStep::InContact { .. })
        ));
        assert_eq!(
            mesh.local_step(start, end, strict).unwrap().positions()[4..8],
            start[4..8]
        );
        for share in [0.5, 0.9] {
            let sliding = strict.approach(share);
            assert_eq!(mesh.safe_step(start, end, sliding).unwrap().time(), 1.0);
            assert_eq!(
                mesh.local_step(start, end, sliding).unwrap().positions(),
                end
            );
        }
    }
}

#[test]
fn cloth_slides_across_seams_for_a_thousand_steps() {
    let cloth = Sheet::new(3, 0.3, dvec3(-1.9, -0.4, 0.01));
    let mut scene = Scene::new();
    scene
        .insert(Sheet::new(40, 4.0, dvec3(-2.0, -2.0, 0.0)).fixed())
        .unwrap();
    let body = scene.insert(cloth.deformable().radius(0.01)).unwrap();
    let options = StepOptions::new().approach(0.5);
    for step in 0..1000 {
        let targets = moved(&positions(&scene, body), dvec3(0.0031, 0.0007, 0.0));
        scene.set_target(body, &targets).unwrap();
        match step % 2 {
            0 => assert_eq!(scene.safe_step(options).unwrap().time(), 1.0),
            _ => assert_eq!(scene.local_step(options).unwrap().shares(body), [1.0; 16]),
        }
        scene.advance();
        assert_eq!(positions(&scene, body), targets);
    }
}

#[test]
fn what_starts_closer_than_its_share_may_slide_and_leave_but_come_no_closer() {
    let floor = Sheet::new(1, 8.0, dvec3(-4.0, -4.0, 0.0));
    let mut mesh = Mesh::new(5, &floor.triangles).unwrap();
    let with = |point: DVec3| [&floor.points[..], &[point]].concat();
    let (start, options) = (
        dvec3(2.0, -2.0, 0.01),
        Options::new().gap(0.25).approach(0.5),
    );
    for (shift, share) in [(DVec3::X, 1.0), (DVec3::Z, 1.0), (-1e-9 * DVec3::Z, 0.0)] {
        let step = mesh
            .local_step(&with(start), &with(start + shift), options)
            .unwrap();
        assert!(
            (step.shares()[4] - share).abs() < 1e-6,
            "{shift}: {:?}",
            step.shares()
        );
        assert!(step.positions()[4].z >= start.z);
    }
}

#[test]
fn local_step_in_f32_is_clear_and_leaves_far_vertices_alone() {
    let layers = (1..4).fold(Sheet::cloth(0.0), |all, i| {
        all.joined(&Sheet::cloth(0.03 * f64::from(i)))
    });
    let all = layers.joined(&Sheet::cloth(9.0));
    let mut mesh = Mesh::new(all.points.len(), &all.triangles).unwrap();
    for seed in 0..12 {
        let mut random = Random::seed_from_u64(seed);
        // Floats are 0.001 apart here.
        let start = Vec::from_iter(all.points.iter().map(|point| (point + 10_000.0).as_vec3()));
        let mut shift = || (Vec3::from(random.random::<[f32; 3]>()) - 0.5) * 0.06;
        let end = Vec::from_iter(start.iter().map(|point| point + shift()));
        let options = Options::new().gap(0.004 * (seed % 3) as f64);
        let step = mesh.local_step(&start, &end, options).unwrap();
        assert!(mesh.is_clear(&start, step.positions(), options).unwrap());
        assert_eq!(step.positions()[196..], end[196..]);
        assert!(step.shares().iter().any(|&share| share < 1.0));

        let mut scene = Scene::new();
        let body = Body::deformable(&start, &all.triangles).unwrap();
        let body = scene
            .insert(body.radius(0.002 * (seed % 3) as f64))
            .unwrap();
        scene.set_target(body, &end).unwrap();
        assert_eq!(
            scene.local_step(StepOptions::new()).unwrap().shares(body),
            step.shares()
        );
        assert!(scene.is_clear().unwrap());
    }
}
