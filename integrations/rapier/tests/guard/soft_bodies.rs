//! Cloth, ropes and solids, thrown and pulled hard.

use rapier3d::prelude::*;

use crate::audit::{self, Audit, assert_is_left_alone, is_tangled, momentum, run, run_with};
use crate::worlds::*;

/// Gives the guarded world, and what was seen of it.
#[track_caller]
fn assert_is_kept_untangled(
    make: impl Fn() -> PhysicsWorld,
    frames: usize,
) -> (PhysicsWorld, Audit) {
    assert!(
        run(&mut make(), false, frames).tangled_frames > 0,
        "the control does not fail"
    );
    let mut world = make();
    let audit = run(&mut world, true, frames);
    audit.assert_is_guarded();
    audit.assert_energy_does_not_grow();
    (world, audit)
}

fn heights(world: &PhysicsWorld) -> Vec<f32> {
    world
        .soft_bodies()
        .map(|(_, body)| body.center_of_mass().y)
        .collect()
}

#[test]
fn cloth_stays_on_a_fin() {
    for speed in [10.0, 30.0] {
        let (world, _) = assert_is_kept_untangled(|| cloth_on_fin(speed), 30);
        assert!(
            (-0.5..0.0).contains(&heights(&world)[0]),
            "{:?}",
            heights(&world)
        );
    }
}

#[test]
fn cloth_stays_on_cloth_at_10_metres_a_second() {
    assert_is_kept_untangled(|| cloth_on_cloth(10.0), 20);
}

#[test]
fn cloth_stays_on_cloth_at_30_metres_a_second() {
    let (world, _) = assert_is_kept_untangled(|| cloth_on_cloth(30.0), 20);
    assert!(heights(&world)[1] > -1.0, "{:?}", heights(&world));
}

#[test]
fn cloth_tears_on_a_fin_and_its_pieces_stay_clear() {
    let (world, _) = assert_is_kept_untangled(tearing_cloth, 30);
    assert!(world.soft_bodies.len() > 1);
}

#[test]
fn fem_block_is_not_cut_by_a_blade() {
    assert_is_kept_untangled(|| block_on_blade(30.0), 60);
}

/// How often a rope winds round itself: about 3 in an overhand knot, and 0 when it is straight.
fn writhe(rope: &SoftBody) -> f32 {
    let solid_angle = |corners: [Vector; 3]| {
        let [a, b, c] = corners.map(Vector::normalize);
        2.0 * a
            .dot(b.cross(c))
            .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    let points = Vec::from_iter(rope.particle_positions());
    let segments = Vec::from_iter(points.windows(2));
    let pairs = segments.iter().enumerate().flat_map(|(index, own)| {
        segments.iter().skip(index + 2).map(move |other| {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| other[i] - own[j]);
            solid_angle([a, b, c]) + solid_angle([a, c, d])
        })
    });
    pairs.sum::<f32>().abs() / std::f32::consts::TAU
}

#[test]
fn knot_holds_when_it_is_pulled_tight() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = knot();
        let audit = run_with(&mut world, is_guarded, 120, pull);
        (writhe(world.soft_bodies().next().unwrap().1), audit)
    });
    assert!(
        control.0 < 0.5 && guarded.0 > 2.0,
        "{control:?} {guarded:?}"
    );
    guarded.1.assert_is_guarded();
    // The pull does work, so the measure is Rapier's own peak.
    assert!(
        guarded.1.peak_energy <= 1.01 * control.1.peak_energy,
        "{control:?} {guarded:?}"
    );
}

/// Whether the ball has passed through the cloth, by the cloth's winding round it.
fn is_under_cloth(world: &PhysicsWorld) -> bool {
    let (frame, ball) = (
        Frame::of(world),
        audit::rigid_bodies(world).next().unwrap().translation(),
    );
    let cloth = world.soft_bodies().next().unwrap().1;
    let winding = |place: &dyn Fn(u32) -> Vector| {
        let angles = frame.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| (place(vertex) - ball).normalize());
            2.0 * a
                .dot(b.cross(c))
                .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        });
        angles.sum::<f32>() / (2.0 * std::f32::consts::TAU)
    };
    // The cloth and its level shape at rest share their rim, and so enclose what lies between them.
    let between = winding(&|v| frame.points[v as usize].into())
        - winding(&|v| cloth.particles()[v as usize].initial_rest_position());
    (between.abs() > 0.5) != (ball.y < 0.0)
}

#[test]
fn heavy_ball_is_caught_by_a_pinned_cloth() {
    for (ratio, speed, hertz) in [
        (1.0, 10.0, 300.0),
        (10.0, 30.0, 30.0),
        (100.0, 10.0, 30.0),
        (100.0, 30.0, 300.0),
    ] {
        let [control, guarded] = [false, true].map(|is_guarded| {
            let (mut world, mut is_through) = (ball_into_cloth(ratio, speed, hertz), false);
            let audit = run_with(&mut world, is_guarded, 25, |world| {
                is_through |= is_under_cloth(world)
            });
            let ball = audit::rigid_bodies(&world).next().unwrap();
            (is_through, ball.translation().y, ball.linvel().y, audit)
        });
        let case = format!("{ratio}:1 at {speed} m/s: {control:?} {guarded:?}");
        let (is_through, height, rise, audit) = guarded;
        assert!(
            control.0 && !is_through && height > -1.25 && rise > -2.0,
            "{case}"
        );
        audit.assert_is_guarded();
        // Rapier's own sweep holds a ball back while gravity speeds it up.
        assert!(
            audit.peak_energy <= control.3.peak_energy.max(1.01),
            "{case}"
        );
        assert!(
            audit.added_energy <= 0.01 && audit.last_energy < 0.5,
            "{case}"
        );
    }
}

#[test]
fn heavy_ball_settles_in_the_cloth() {
    let (mut world, mut heights) = (ball_into_cloth(100.0, 10.0, 30.0), Vec::new());
    run_with(&mut world, true, 90, |world| {
        heights.push(audit::rigid_bodies(world).next().unwrap().translation().y)
    });
    let last = &heights[60..];
    assert!(
        last.iter()
            .all(|height| (height - last[0]).abs() < 0.02 && *height > -1.0),
        "{heights:?}"
    );
}

#[test]
fn light_ball_is_not_catapulted_by_a_pinned_cloth() {
    for (ratio, speed) in [(0.01, 30.0), (0.01, 100.0), (0.1, 30.0), (0.1, 100.0)] {
        let mut world = ball_into_cloth(ratio, speed, 300.0);
        let audit = run_with(&mut world, true, 15, |world| {
            let ball = audit::rigid_bodies(world).next().unwrap();
            assert!(
                ball.linvel().y < 0.5 * speed && !is_under_cloth(world),
                "{ratio}:1 at {speed} m/s"
            );
        });
        audit.assert_energy_does_not_grow();
    }
}

#[test]
fn free_bodies_share_the_impulse_by_mass() {
    for ratio in [0.01, 0.1, 1.0, 10.0, 100.0] {
        for shape in [
            ColliderBuilder::ball(0.5),
            ColliderBuilder::cuboid(0.3, 0.5, 0.3),
        ] {
            let mut world = shooting_range();
            let cloth = throw(&mut world, patch(Vector::Y).mass(1.0), DOWN);
            let (body, _) = world.insert(RigidBodyBuilder::dynamic(), shape.mass(ratio));
            let audit = run(&mut world, true, 1);
            audit.assert_is_guarded();
            audit.assert_energy_does_not_grow();
            assert!(
                momentum(&world).distance(DOWN) < 0.01,
                "{}",
                momentum(&world)
            );
            let (speed, shared) = (-world.bodies[body].linvel().y, 240.0 / (1.0 + ratio));
            assert!(
                (speed / shared - 1.0).abs() < 0.05,
                "{ratio}: {speed} and not {shared}"
            );
            let above =
                world.soft_bodies[cloth].center_of_mass().y - world.bodies[body].translation().y;
            assert!((0.45..0.55).contains(&above), "{ratio}: {above}");
        }
    }
}

#[test]
fn light_box_is_not_pressed_through_the_floor() {
    let mut world = shooting_range();
    world.insert_collider(
        ColliderBuilder::cuboid(5.0, 0.01, 5.0).translation(Vector::NEG_Y * 0.31),
        None,
    );
    let (light, _) = world.insert(
        RigidBodyBuilder::dynamic(),
        ColliderBuilder::cuboid(0.3, 0.3, 0.3).mass(0.01),
    );
    let cloth = throw(&mut world, patch(Vector::Y), DOWN);
    run_with(&mut world, true, 5, |world| {
        assert!(world.bodies[light].translation().y > -0.05);
        assert!(world.soft_bodies[cloth].center_of_mass().y > 0.25);
    })
    .assert_is_guarded();
}

#[test]
fn skin_is_guarded_through_its_cells() {
    let make = || {
        let (points, triangles) = Ball::new(0.17).to_trimesh(12, 8);
        let points = points
            .iter()
            .map(|&point| point + Vector::Y * 0.8)
            .collect();
        let mut world = shooting_range();
        world.insert_collider(fin(), None);
        throw(
            &mut world,
            block(Vector::Y * 0.8)
                .skin(points, triangles)
                .skin_collision(true)
                .self_contacts(true),
            DOWN * 0.2,
        );
        world
    };
    assert_is_kept_untangled(make, 20);
}

#[test]
fn skin_that_is_much_finer_than_its_cells_shares_an_impulse_and_gains_no_energy() {
    let (points, triangles) = Ball::new(0.15).to_trimesh(16, 16);
    let cage = SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.2), 2, 2, 2)
        .mass(1.0)
        .particle_radius(0.01);
    let mut world = shooting_range();
    throw(
        &mut world,
        cage.skin(points, triangles)
            .skin_collision(true)
            .self_contacts(true),
        DOWN,
    );
    let below = RigidBodyBuilder::dynamic().translation(Vector::NEG_Y);
    let (plate, _) = world.insert(below, ColliderBuilder::cuboid(2.0, 0.1, 2.0).mass(1.0));
    let audit = run(&mut world, true, 1);
    audit.assert_is_guarded();
    assert!(
        audit.last_energy < 0.7 && momentum(&world).distance(DOWN) < 0.1,
        "{audit:?}"
    );
    assert!(
        (-125.0..-90.0).contains(&world.bodies[plate].linvel().y),
        "{:?}",
        world.bodies[plate].linvel()
    );
}

#[test]
fn kinematic_blade_carries_cloth_along_and_stops_it_at_a_wall() {
    let [control, guarded] = [false, true].map(|is_guarded| {
        let mut world = shooting_range();
        let cloth = world.insert_soft_body(patch(Vector::ZERO));
        let blade = RigidBodyBuilder::kinematic_velocity_based()
            .translation(Vector::Y)
            .linvel(DOWN);
        world.insert(blade, ColliderBuilder::cuboid(1.0, 0.01, 1.0));
        let mut heights = Vec::new();
        run(&mut world, is_guarded, 1);
        heights.push(world.soft_bodies[cloth].center_of_mass().y);
        world.insert_collider(floor(-5.0), None);
        run(&mut world, is_guarded, 1);
        heights.push(world.soft_bodies[cloth].center_of_mass().y);
        heights
    });
    assert_eq!(control, [0.0; 2]);
    // The blade goes on through the floor, and the cloth does not.
    assert!(
        (guarded[0] + 3.02).abs() < 0.005 && guarded[1] > -5.0,
        "{guarded:?}"
    );
}

#[test]
fn tangled_start_falls_freely_and_comes_apart() {
    let mut world = PhysicsWorld::new();
    world.insert_collider(floor(-2.0), None);
    world.insert_soft_body(patch(Vector::ZERO));
    let upright = SoftBodyBuilder::cloth(
        Vector::new(-0.04, -0.02, 0.01),
        Vector::X * 0.04,
        Vector::Y * 0.05,
        3,
        3,
    );
    world.insert_soft_body(upright.particle_radius(0.01));
    assert!(is_tangled(&world));
    let audit = run(&mut world, true, 90);
    assert!(audit.longest_hang == 0 && !is_tangled(&world), "{audit:?}");
    assert!(
        heights(&world)
            .iter()
            .all(|height| (-2.0..-1.9).contains(height))
    );
}

#[test]
fn pinched_cloth_stays_above_the_floor_and_the_press_goes_on() {
    let mut world = PhysicsWorld::new();
    world.insert_collider(floor(0.0), None);
    let cloth = world.insert_soft_body(patch(Vector::Y * 0.01));
    let press = RigidBodyBuilder::kinematic_velocity_based()
        .translation(Vector::Y * 0.35)
        .linvel(Vector::NEG_Y * 3.0);
    let (press, _) = world.insert(press, ColliderBuilder::cuboid(1.0, 0.2, 1.0));
    let audit = run_with(&mut world, true, 30, |world| {
        assert!(
            world.soft_bodies[cloth]
                .particle_positions()
                .all(|point| point.y >= 0.0)
        );
    });
    assert!(audit.frames_let_go > 0 && !is_tangled(&world), "{audit:?}");
    assert!((world.bodies[press].translation().y + 1.15).abs() < 1e-4);
}

#[test]
fn gentle_world_runs_bit_for_bit() {
    assert_is_left_alone(
        || {
            let mut world = PhysicsWorld::new();
            world.insert_collider(floor(0.0), None);
            world.insert_collider(ColliderBuilder::ball(0.3), None);
            let drape = SoftBodyBuilder::cloth(
                Vector::new(-0.3, 0.4, -0.3),
                Vector::X * 0.06,
                Vector::Z * 0.06,
                11,
                11,
            );
            world.insert_soft_body(drape.self_contacts(true));
            world.insert_soft_body(block(Vector::new(2.0, 0.3, 0.0)));
            for level in 0..3 {
                let place = Vector::new(-2.0, 0.1 + 0.2 * level as f32, 0.0);
                world.insert(
                    bullet(place, Vector::ZERO),
                    ColliderBuilder::cuboid(0.1, 0.1, 0.1),
                );
            }
            // A rope swings with a box, to whose face it is attached.
            let weight = RigidBodyBuilder::dynamic().translation(Vector::new(1.1, 2.0, 3.0));
            let (weight, _) = world.insert(weight, ColliderBuilder::cuboid(0.1, 0.1, 0.1));
            let rope =
                SoftBodyBuilder::rope(Vector::new(0.0, 2.0, 3.0), Vector::new(1.0, 2.0, 3.0), 10);
            let rope = world.insert_soft_body(rope.pinned_particles([0]));
            world.soft_bodies[rope].attach_particle(9, weight, &world.bodies);
            // Another is tied to the middle of a ball.
            let (top, middle) = (Vector::new(0.0, 2.0, 5.0), Vector::new(0.0, 1.0, 5.0));
            let (ball, _) = world.insert(
                RigidBodyBuilder::dynamic().translation(middle),
                ColliderBuilder::ball(0.15).mass(5.0),
            );
            let rope = world
                .insert_soft_body(SoftBodyBuilder::rope(top, middle, 20).pinned_particles([0]));
            world.soft_bodies[rope].attach_particle(19, ball, &world.bodies);
            world
        },
        120,
    );
}
