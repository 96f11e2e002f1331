//! Worlds that Rapier gets wrong by itself, and worlds that a careless guard would make worse.

use exact_ccd_rapier::Guard;
use rapier3d::prelude::*;

use crate::audit::{assert_is_left_alone, rigid_bodies, run, run_with};
use crate::worlds::*;

fn mesh_box(half: Vector) -> ColliderBuilder {
    let (points, triangles) = Cuboid::new(half).to_trimesh();
    ColliderBuilder::trimesh(points, triangles).unwrap()
}

fn flat_field() -> SharedShape {
    SharedShape::heightfield(Array2::from_fn(3, 3, |_, _| 0.0), Vector::splat(4.0))
}

fn places(world: &PhysicsWorld) -> Vec<Vector> {
    rigid_bodies(world).map(RigidBody::translation).collect()
}

#[test]
fn balls_that_knock_each_other_about_stay_in_a_closed_room() {
    for seed in 0..8 {
        let mut world = PhysicsWorld::new();
        world.insert_collider(mesh_box(Vector::splat(0.5)).restitution(1.0), None);
        for index in 0..10 {
            let phase = (10 * seed + index) as f32;
            let place = Vector::new(
                0.3 * (index % 3) as f32 - 0.3,
                -0.4,
                0.22 * (index / 3) as f32 - 0.33,
            );
            let way = Vector::new(phase.sin(), (2.0 * phase).cos(), (3.0 * phase).sin());
            let ball = ColliderBuilder::ball(0.1).restitution((seed % 2) as f32);
            world.insert(bullet(place, way * 60.0 * (index % 2) as f32), ball);
        }
        let audit = run_with(&mut world, true, 60, |world| {
            assert!(
                places(world)
                    .iter()
                    .all(|own| own.abs().max_element() < 0.5),
                "{seed}"
            );
        });
        assert!(
            audit.corrected_frames > 0 && audit.frames_let_go == 0,
            "{audit:?}"
        );
    }
}

#[test]
fn what_is_knocked_on_stops_at_a_thin_dynamic_plate() {
    for (is_cloth, has_ccd) in [(false, true), (false, false), (true, true), (true, false)] {
        let mut world = shooting_range();
        let ball = ColliderBuilder::ball(0.05).mass(0.01);
        world.insert(
            RigidBodyBuilder::dynamic(),
            ColliderBuilder::cuboid(2.0, 0.01, 2.0).mass(1e4),
        );
        world.insert(
            bullet(Vector::Y * 0.3, Vector::ZERO).ccd_enabled(has_ccd),
            ball.clone(),
        );
        if is_cloth {
            throw(&mut world, patch(Vector::Y), DOWN);
        } else {
            // Rapier's sweep would stop the bullet at a ball that is none itself, unless that is turned off.
            world.integration_parameters.max_ccd_substeps = has_ccd.into();
            world.insert(bullet(Vector::Y, DOWN), ball);
        }
        run(&mut world, true, 1).assert_is_guarded();
        let [plate, ball] = [0, 1].map(|index| places(&world)[index].y);
        assert!(
            (0.015..0.2).contains(&(ball - plate)),
            "{is_cloth} {has_ccd}: {}",
            ball - plate
        );
    }
}

#[test]
fn mesh_slides_over_a_flush_seam_as_it_does_unguarded() {
    for phase in 0..20 {
        assert_is_left_alone(
            || {
                let mut world = PhysicsWorld::new();
                for x in [-20.0, 20.0] {
                    world.insert_collider(
                        floor(0.0)
                            .translation(Vector::new(x, -0.5, 0.0))
                            .friction(0.0),
                        None,
                    );
                }
                let place = Vector::new(-2.0 - phase as f32 / 60.0, 0.1, 5.0);
                world.insert(
                    bullet(place, Vector::X * 20.0),
                    mesh_box(Vector::splat(0.1)).friction(0.0),
                );
                world
            },
            12,
        );
    }
}

#[test]
fn every_bullet_stops_at_every_wall_from_either_side() {
    let alone = |part| SharedShape::compound(vec![(Pose::IDENTITY, part)]);
    let convex = [
        SharedShape::ball(0.05),
        SharedShape::cuboid(0.05, 0.05, 0.05),
        SharedShape::capsule_y(0.02, 0.03),
        SharedShape::cylinder(0.05, 0.05),
        SharedShape::cone(0.05, 0.05),
    ];
    let bullets = [convex.clone(), convex.map(alone)].concat();
    let walls = [
        SharedShape::cuboid(2.0, 0.02, 2.0),
        mesh_box(Vector::new(2.0, 0.0, 2.0)).shape,
        flat_field(),
        SharedShape::cylinder(0.02, 2.0),
        alone(SharedShape::cylinder(0.02, 2.0)),
        SharedShape::halfspace(Vector::Y),
        SharedShape::voxels(Vector::new(1.0, 0.04, 1.0), &[IVector::NEG_Y]),
    ];
    let mut failed_controls = 0;
    for (shot, wall) in bullets
        .iter()
        .flat_map(|shot| walls.iter().map(move |wall| (shot, wall)))
    {
        let sides = [(1.0, 1), (1.0, 0), (-1.0, 1)].into_iter();
        for (side, substeps) in sides.filter(|own| own.0 > 0.0 || wall.as_halfspace().is_none()) {
            let [control, guarded] = [false, true].map(|is_guarded| {
                let mut world = shooting_range();
                world.integration_parameters.max_ccd_substeps = substeps;
                world.insert_collider(ColliderBuilder::new(wall.clone()), None);
                let body = bullet(Vector::new(0.3, 1.1 * side, 0.4), DOWN * side / 2.0);
                world.insert(body, ColliderBuilder::new(shot.clone()));
                let audit = run(&mut world, is_guarded, 3);
                places(&world)[0].y * side > 0.0 && audit.frames_let_go == 0
            });
            assert!(
                guarded,
                "{shot:?} at {wall:?} from {side}, {substeps} substeps"
            );
            failed_controls += usize::from(!control);
        }
    }
    assert!(failed_controls > 100, "{failed_controls}");
}

#[test]
fn thin_slab_topples_onto_the_ground_and_not_through_it() {
    let half = Vector::new(1.0, 0.005, 1.0);
    let [control, guarded] = [false, true].map(|is_guarded| {
        let sinks = |degrees: &i32| {
            let mut world = PhysicsWorld::new();
            world.insert_collider(mesh_box(Vector::new(20.0, 0.0, 20.0)), None);
            let body = bullet(Vector::new(5.0, 1.6, -5.0), Vector::ZERO);
            let body = body.rotation(Vector::new(0.5, 0.0, (*degrees as f32).to_radians()));
            let (body, _) = world.insert(body, mesh_box(half));
            run(&mut world, is_guarded, 180);
            let corners = Cuboid::new(half).to_trimesh().0;
            corners
                .iter()
                .any(|&corner| (world.bodies[body].position() * corner).y < -0.01)
        };
        (10..80).step_by(10).filter(sinks).count()
    });
    assert!(control > 0 && guarded == 0, "{control} {guarded}");
}

#[test]
fn flipper_does_not_pass_through_the_ball_that_rests_on_it() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = PhysicsWorld::new();
        let blade = ColliderBuilder::cuboid(0.4, 0.05, 0.12).translation(Vector::X * 0.4);
        let (flipper, _) = world.insert(RigidBodyBuilder::kinematic_position_based(), blade);
        world.insert(
            bullet(Vector::new(0.6, 0.185, 0.0), Vector::ZERO),
            ColliderBuilder::ball(0.135),
        );
        world.bodies[flipper].set_next_kinematic_rotation(Rotation::from_rotation_z(40.0 / 60.0));
        run(&mut world, is_guarded, 1);
        world.bodies[flipper]
            .position()
            .inverse_transform_point(places(&world)[0])
            .y
    });
    assert!(control < 0.0 && guarded > 0.1, "{control} {guarded}");
}

#[test]
fn kinematic_ball_takes_a_sleeping_one_along() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = shooting_range();
        let (ball, _) = world.insert(
            bullet(Vector::ZERO, Vector::ZERO),
            ColliderBuilder::ball(0.1),
        );
        let pusher = RigidBodyBuilder::kinematic_position_based().translation(Vector::NEG_X * 0.5);
        let (pusher, _) = world.insert(pusher, ColliderBuilder::ball(0.1));
        run(&mut world, is_guarded, 60);
        assert!(world.bodies[ball].is_sleeping());
        run_with(&mut world, is_guarded, 20, |world| {
            let next = world.bodies[pusher].translation() + Vector::X * 10.0 / 60.0;
            world.bodies[pusher].set_next_kinematic_translation(next);
        });
        places(&world)[0].x - world.bodies[pusher].translation().x
    });
    assert!(control < 0.0 && guarded > 0.15, "{control} {guarded}");
}

#[test]
fn overlapping_start_is_named_and_left_to_rapier() {
    let make = || {
        let mut world = PhysicsWorld::new();
        world.insert_collider(floor(0.0), None);
        world.insert(
            bullet(Vector::NEG_Y * 0.05, Vector::X),
            ColliderBuilder::cuboid(0.1, 0.1, 0.1),
        );
        world.insert(
            bullet(Vector::new(2.0, -0.2, 0.0), Vector::X),
            ColliderBuilder::ball(0.1),
        );
        world
    };
    assert_is_left_alone(make, 30);
    assert_eq!(Guard::new().step(&mut make()).unwrap().let_go().len(), 2);
}

#[test]
fn teleport_of_a_multibodys_root_takes_its_links_along_unswept() {
    let (mut world, mut guard) = (shooting_range(), Guard::new());
    world.insert_soft_body(patch(Vector::Y));
    let root = world.insert_body(RigidBodyBuilder::fixed().translation(Vector::X * 3.0));
    let (link, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.2));
    world.insert_multibody_joint(
        root,
        link,
        RevoluteJointBuilder::new(Vector::X).local_anchor1(Vector::NEG_X * 3.0),
    );
    for height in [0.0, 0.0, 5.0, 0.0] {
        world.bodies[root].set_translation(Vector::new(3.0, height, 0.0), true);
        assert!(!guard.step(&mut world).unwrap().has_corrections());
        assert_eq!(world.bodies[link].translation().y, height);
    }
}

#[test]
fn bullet_that_bounces_between_substeps_is_named_and_its_chord_is_not_swept() {
    let mut world = shooting_range();
    world.integration_parameters.max_ccd_substeps = 8;
    world.insert_collider(floor(0.0).restitution(1.0).friction(0.0), None);
    let curtain = SoftBodyBuilder::cloth(
        Vector::new(0.0, 0.6, -0.5),
        Vector::Y * 0.25,
        Vector::Z * 0.25,
        5,
        5,
    );
    world.insert_soft_body(curtain.particle_radius(0.01).pinned_particles(0..25));
    let body = bullet(Vector::new(-0.5, 1.05, 0.1), DOWN + Vector::X * 120.0);
    let (_, ball) = world.insert(
        body,
        ColliderBuilder::ball(0.05).restitution(1.0).friction(0.0),
    );
    let report = Guard::new().step(&mut world).unwrap();
    assert!(!report.has_corrections() && places(&world)[0].x > 1.0);
    assert_eq!(report.left_out(), [ball]);
}

#[test]
fn soft_bodies_have_no_solver_groups_or_solver_flags() {
    struct NoImpulses;
    impl PhysicsHooks for NoImpulses {
        fn filter_contact_pair(&self, _: &PairFilterContext) -> Option<SolverFlags> {
            Some(SolverFlags::empty())
        }
    }
    let floors = [
        floor(0.0).solver_groups(InteractionGroups::none()),
        floor(0.0).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS),
    ];
    for floor in floors {
        let (mut world, mut guard) = (shooting_range(), Guard::new());
        world.insert_collider(floor, None);
        let fast = throw(&mut world, patch(Vector::Y), DOWN);
        let slow = throw(
            &mut world,
            patch(Vector::new(1.0, 0.05, 0.0)),
            Vector::NEG_Y * 0.3,
        );
        world.insert(
            bullet(Vector::new(2.0, 1.0, 0.0), DOWN),
            ColliderBuilder::ball(0.05),
        );
        for _ in 0..30 {
            let report = guard
                .step_with_events(&mut world, &NoImpulses, &())
                .unwrap();
            // So it is Rapier that holds the slow one up.
            assert!(report.corrected_particles().iter().all(|own| own.0 != slow));
        }
        assert!(
            [fast, slow]
                .iter()
                .all(|&own| world.soft_bodies[own].center_of_mass().y > 0.0)
        );
        assert!(places(&world)[0].y < -1.0);
    }
}

#[test]
fn kinematic_sword_stretches_a_banner_no_more_than_it_does_unguarded() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let (mut world, mut longest) = (PhysicsWorld::new(), 0.0_f32);
        let banner = SoftBodyBuilder::cloth(
            Vector::new(-0.5, 1.5, 0.0),
            Vector::NEG_Y / 19.0,
            Vector::X / 19.0,
            20,
            20,
        );
        let banner = banner.mass(0.3).particle_radius(0.004).linear_damping(1.0);
        let banner = world.insert_soft_body(banner.pinned_particles(0..20));
        let sword =
            RigidBodyBuilder::kinematic_velocity_based().translation(Vector::new(0.0, 0.8, -0.3));
        world.insert(
            sword.angvel(Vector::Y * 20.0),
            ColliderBuilder::cuboid(0.5, 0.004, 0.025),
        );
        run_with(&mut world, is_guarded, 45, |world| {
            let points = Vec::from_iter(world.soft_bodies[banner].particle_positions());
            longest = (0..380)
                .map(|i| points[i].distance(points[i + 20]))
                .fold(longest, f32::max);
        });
        longest * 19.0
    });
    assert!(guarded < 1.5 * control, "{control} {guarded}");
}

#[test]
fn what_a_height_field_carries_falls_asleep_and_wakes_on_it() {
    for height in [0.0, 0.1] {
        let mut world = PhysicsWorld::new();
        let hills = Array2::from_fn(33, 33, |i, j| {
            height * (0.9 * i as f32).sin() * (0.6 * j as f32).cos()
        });
        world.insert_collider(
            ColliderBuilder::heightfield(hills, Vector::new(8.0, 1.0, 8.0)),
            None,
        );
        let cloth = throw(&mut world, patch(Vector::new(2.0, 0.3, 0.0)), Vector::X);
        let body = bullet(Vector::Y, Vector::X).rotation(Vector::new(0.3, 0.2, 0.1));
        let (body, _) = world.insert(body, mesh_box(Vector::splat(0.1)));
        for _ in 0..2 {
            assert_eq!(run(&mut world, true, 240).frames_let_go, 0);
            assert!(
                world.bodies[body].is_sleeping() && world.soft_bodies[cloth].is_sleeping(),
                "{height}"
            );
            assert!(
                places(&world)[0].y > -0.1 && world.soft_bodies[cloth].center_of_mass().y > -0.1
            );
            world.bodies[body].set_linvel(Vector::NEG_Y * 5.0, true);
            world.soft_bodies[cloth].apply_impulse(Vector::NEG_Y * 5.0, true);
        }
    }
}
