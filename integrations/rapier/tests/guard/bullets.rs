//! Rigid bodies with CCD enabled, where Rapier does not sweep them.

use exact_ccd_rapier::Guard;
use rapier3d::prelude::*;

use crate::audit::{assert_is_left_alone, momentum, rigid_bodies, run, run_with};
use crate::worlds::*;

fn along_x(world: &PhysicsWorld) -> Vec<[f32; 2]> {
    rigid_bodies(world)
        .map(|body| [body.translation().x, body.linvel().x])
        .collect()
}

fn first_body(world: &mut PhysicsWorld) -> &mut RigidBody {
    let (handle, _) = world.rigid_bodies().next().unwrap();
    &mut world.bodies[handle]
}

#[test]
fn two_bullets_stop_at_their_impact_and_bounce() {
    let (points, triangles) = Cuboid::new(Vector::splat(0.05)).to_trimesh();
    let shapes = [
        ColliderBuilder::ball(0.05),
        ColliderBuilder::cuboid(0.05, 0.05, 0.05),
        ColliderBuilder::capsule_x(0.02, 0.03),
        ColliderBuilder::trimesh(points, triangles).unwrap(),
    ];
    for (shape, restitution) in shapes
        .iter()
        .flat_map(|shape| [0.0, 0.5, 1.0].map(|e| (shape, e)))
    {
        let shape = shape.clone().restitution(restitution);
        let mut control = two_bullets(&shape, 5.0);
        run(&mut control, false, 2);
        assert!(along_x(&control)[0][0] > 0.0);

        let mut world = two_bullets(&shape, 5.0);
        let audit = run(&mut world, true, 2);
        audit.assert_is_guarded();
        audit.assert_energy_does_not_grow();
        let [position, speed] = along_x(&world)[1];
        assert!((0.05..0.055).contains(&position), "{position}");
        assert!(
            (speed - 100.0 * restitution).abs() < 0.1,
            "{speed} with {restitution}"
        );
        assert!(momentum(&world).length() < 1e-6);
        run(&mut world, true, 6);
        assert!((along_x(&world)[1][0] - position - 10.0 * restitution).abs() < 0.02);
    }
}

#[test]
fn bullets_bounce_back_when_they_meet_off_centre_or_in_thousands_of_pairs_at_once() {
    let upright = ColliderBuilder::cylinder(0.05, 0.05);
    let lying = upright
        .clone()
        .rotation(Vector::Z * std::f32::consts::FRAC_PI_2);
    let cube = ColliderBuilder::cuboid(0.05, 0.05, 0.05);
    for (shape, offset) in [
        (cube, 0.013),
        (upright, 0.013),
        (lying.clone(), 0.013),
        (lying, 0.0),
    ] {
        let mut world = two_bullets(&shape.restitution(1.0), 2.2);
        first_body(&mut world).set_translation(Vector::new(-1.1, offset, offset / 2.0), true);
        run(&mut world, true, 1).assert_energy_does_not_grow();
        let [position, speed] = along_x(&world)[1];
        assert!(
            (0.05..0.06).contains(&position) && speed > 80.0,
            "{position} {speed}"
        );
    }
}

#[test]
fn bullets_that_graze_collide_and_those_that_just_miss_are_left_alone() {
    let make = |offset: f32| {
        let mut world = two_bullets(&ColliderBuilder::ball(0.05), 5.0);
        let first = first_body(&mut world);
        first.set_translation(first.translation() + Vector::Y * offset, true);
        world
    };
    assert_is_left_alone(|| make(0.100_001), 4);
    run(&mut make(0.099_999), true, 4).assert_is_guarded();
}

#[test]
fn bullet_meets_a_fast_body_that_has_no_ccd_and_they_share_the_impulse_by_mass() {
    for ratio in [0.01, 1.0, 100.0] {
        let mut world = shooting_range();
        let ball = ColliderBuilder::ball(0.05);
        world.insert(
            bullet(Vector::NEG_X, Vector::X * 120.0),
            ball.clone().mass(1.0),
        );
        let crossing = RigidBodyBuilder::dynamic()
            .translation(Vector::Y)
            .linvel(Vector::NEG_Y * 120.0);
        world.insert(crossing, ball.mass(ratio));
        let before = Vector::new(120.0, -120.0 * ratio, 0.0);
        let audit = run(&mut world, true, 1);
        audit.assert_is_guarded();
        audit.assert_energy_does_not_grow();
        assert!(momentum(&world).distance(before) < 1e-5 * before.length());
        // They meet head on in the frame of either, and so go on together.
        let shared = before / (1.0 + ratio);
        assert!(rigid_bodies(&world).all(|body| body.linvel().distance(shared) < 0.1));
    }
}

#[test]
fn spinning_mesh_bounces_off_a_thin_wall() {
    let is_behind_wall =
        |world: &PhysicsWorld| Frame::of(world).points.iter().any(|point| point[0] > 0.01);
    let mut failed_controls = 0;
    // One step is 1 m, so these meet the wall at every phase of a step.
    for (distance, restitution) in (0..100).map(|i| (2.5 + 0.01 * i as f32, [0.0, 0.8][i % 2])) {
        let mut control = spinning_mesh(distance, restitution);
        run(&mut control, false, 8);
        failed_controls += usize::from(is_behind_wall(&control));

        let mut world = spinning_mesh(distance, restitution);
        let audit = run_with(&mut world, true, 20, |world| {
            assert!(!is_behind_wall(world), "{distance}")
        });
        assert!(
            audit.frames_let_go == 0 && audit.longest_hang <= 1,
            "{distance}: {audit:?}"
        );
        audit.assert_energy_does_not_grow();
        assert!(
            restitution == 0.0 || along_x(&world)[0][0] < -0.5,
            "{distance}: {:?}",
            along_x(&world)
        );
    }
    assert!(failed_controls > 90, "{failed_controls}");
}

#[test]
fn kinematic_propeller_with_ccd_strikes_a_ball() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = shooting_range();
        let (points, triangles) = Cuboid::new(Vector::new(1.0, 0.01, 0.1)).to_trimesh();
        let hub = RigidBodyBuilder::kinematic_velocity_based()
            .angvel(Vector::Z * 40.0)
            .ccd_enabled(true);
        world.insert(hub, ColliderBuilder::trimesh(points, triangles).unwrap());
        let ball = RigidBodyBuilder::dynamic().translation(Vector::new(0.8, 0.25, 0.0));
        let (ball, _) = world.insert(ball, ColliderBuilder::ball(0.03));
        run(&mut world, is_guarded, 1);
        world.bodies[ball].linvel().length()
    });
    assert!(
        control == 0.0 && (25.0..45.0).contains(&guarded),
        "{control} {guarded}"
    );
}

#[test]
fn bat_with_no_ccd_strikes_a_slow_or_resting_ball_that_has_it() {
    for (drift, is_guarded) in [(0.0, true), (0.5, true), (0.5, false)] {
        let mut world = shooting_range();
        let bat = RigidBodyBuilder::kinematic_velocity_based()
            .translation(Vector::NEG_X * 0.25)
            .linvel(Vector::X * 30.0);
        world.insert(bat, ColliderBuilder::cuboid(0.01, 0.5, 0.5));
        world.insert(
            bullet(Vector::ZERO, Vector::Y * drift),
            ColliderBuilder::ball(0.03),
        );
        run(&mut world, is_guarded, 2);
        assert_eq!(
            along_x(&world)[0][1] > 29.9,
            is_guarded,
            "{:?}",
            along_x(&world)
        );
    }
}

#[test]
fn mesh_comes_to_rest_on_a_height_field() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = PhysicsWorld::new();
        world.insert_collider(
            ColliderBuilder::heightfield(Array2::from_fn(9, 9, |_, _| 0.0), Vector::splat(8.0)),
            None,
        );
        let (points, triangles) = Cuboid::new(Vector::splat(0.1)).to_trimesh();
        let body = bullet(Vector::Y, Vector::X).rotation(Vector::new(0.3, 0.2, 0.1));
        let (body, _) = world.insert(body, ColliderBuilder::trimesh(points, triangles).unwrap());
        assert_eq!(run(&mut world, is_guarded, 180).frames_let_go, 0);
        (
            world.bodies[body].translation().y,
            world.bodies[body].linvel().length(),
        )
    });
    assert!(
        control.0 < -1.0 && (guarded.0 - 0.105).abs() < 1e-3 && guarded.1 < 0.02,
        "{guarded:?}"
    );
}

#[test]
fn what_rapier_handles_is_left_to_it() {
    let (points, triangles) = Cuboid::new(Vector::splat(0.1)).to_trimesh();
    let mesh = ColliderBuilder::trimesh(points, triangles).unwrap();
    assert_is_left_alone(
        || {
            let mut world = PhysicsWorld::new();
            world.insert_collider(floor(0.0), None);
            // A mesh that slides in contact, a bullet at the floor, and a fast pair with no CCD.
            world.insert(bullet(Vector::Y * 0.1, Vector::X * 10.0), mesh.clone());
            world.insert(
                bullet(Vector::new(0.0, 3.0, 2.0), DOWN),
                ColliderBuilder::ball(0.05),
            );
            for side in [-1.0, 1.0] {
                let body = bullet(Vector::new(side, 5.0, 4.0), Vector::X * side * -100.0);
                world.insert(body.ccd_enabled(false), ColliderBuilder::ball(0.05));
            }
            world
        },
        60,
    );
}

#[test]
fn bullets_that_a_joint_lets_overlap_pass() {
    let mut world = two_bullets(&ColliderBuilder::ball(0.05), 1.0);
    let bodies = Vec::from_iter(world.rigid_bodies().map(|(handle, _)| handle));
    world.insert_impulse_joint(
        bodies[0],
        bodies[1],
        RopeJointBuilder::new(50.0).contacts_enabled(false),
    );
    assert!(!Guard::new().step(&mut world).unwrap().has_corrections());
    assert!(along_x(&world)[0][0] > 0.0);
}

#[test]
fn locked_axes_and_dominance_hold() {
    let make = |change: fn(&mut RigidBody)| {
        let mut world = two_bullets(&ColliderBuilder::ball(0.05), 1.0);
        let first = first_body(&mut world);
        first.set_translation(first.translation() + Vector::Y * 0.05, true);
        change(first);
        run(&mut world, true, 1).assert_is_guarded();
        Vec::from_iter(rigid_bodies(&world).map(|body| [body.translation(), body.linvel()]))
    };
    let locked = make(|body| body.set_enabled_translations(true, false, true, true));
    assert!(
        locked[0].map(|own| own.y) == [0.05, 0.0] && locked[1][1].y < -10.0,
        "{locked:?}"
    );
    let dominant = make(|body| body.set_dominance_group(5));
    assert!(
        dominant[0][1] == Vector::X * 100.0 && dominant[1][1].x > 0.0,
        "{dominant:?}"
    );
}
