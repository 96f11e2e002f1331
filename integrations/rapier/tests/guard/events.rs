//! Collision events describe the paths that were taken.

use std::sync::mpsc::channel;

use exact_ccd_rapier::{Guard, Sets};
use rapier3d::prelude::*;

use crate::worlds::*;

/// Whether it is a start, and the other collider.
type Seen = (bool, ColliderHandle);

/// The events of one collider in each step. It checks that the report gives a pipeline of one's own the same.
#[track_caller]
fn events_of(own: ColliderHandle, make: impl Fn() -> PhysicsWorld, steps: usize) -> Vec<Vec<Seen>> {
    let [direct, by_report] = [false, true].map(|uses_report| {
        let (mut world, mut guard, (sender, receiver)) = (make(), Guard::new(), channel());
        let handler = ChannelEventCollector::new(sender, channel().0, channel().0);
        let step = |_| {
            let pair = |event: &CollisionEvent| [event.collider1(), event.collider2()];
            let events = if uses_report {
                guard.before_step(&world.bodies, &world.soft_bodies);
                world.step_with_events(&(), &handler);
                let report = guard.after_step(Sets::of(&mut world, &())).unwrap();
                report.correct_events(receiver.try_iter())
            } else {
                guard.step_with_events(&mut world, &(), &handler).unwrap();
                receiver.try_iter().collect()
            };
            let events = events.iter().filter(|event| pair(event).contains(&own));
            Vec::from_iter(events.map(|event| {
                (
                    event.started(),
                    pair(event)[usize::from(event.collider1() == own)],
                )
            }))
        };
        Vec::from_iter((0..steps).map(step))
    });
    assert_eq!(direct, by_report);
    direct
}

fn collider(index: u32) -> ColliderHandle {
    ColliderHandle::from_raw_parts(index, 0)
}

/// A ball, which is collider 0, flies at a paddle that Rapier does not sweep it against. Sensors follow.
fn court(sensors: &[f32], restitution: f32) -> PhysicsWorld {
    let mut world = shooting_range();
    let ball = ColliderBuilder::ball(0.05).active_events(ActiveEvents::COLLISION_EVENTS);
    world.insert(
        bullet(Vector::NEG_X * 0.5, Vector::X * 120.0),
        ball.restitution(restitution),
    );
    let paddle = ColliderBuilder::cuboid(0.05, 2.0, 2.0).mass(1000.0);
    world.insert(
        bullet(Vector::ZERO, Vector::ZERO),
        paddle.restitution(restitution),
    );
    for &x in sensors {
        world.insert_collider(
            ColliderBuilder::cuboid(0.01, 5.0, 5.0)
                .translation(Vector::X * x)
                .sensor(true),
            None,
        );
    }
    world
}

#[test]
fn sensor_before_a_paddle_fires_and_one_behind_it_does_not() {
    let events = events_of(collider(0), || court(&[-0.3, 0.35], 0.0), 1).concat();
    let of = |index| {
        Vec::from_iter(
            events
                .iter()
                .filter(|own| own.1 == collider(index))
                .map(|own| own.0),
        )
    };
    assert_eq!([of(2), of(3)], [vec![true, false], vec![]]);
}

#[test]
fn bounce_starts_in_its_own_step_and_stops_once() {
    let events = events_of(collider(0), || court(&[], 1.0), 5);
    assert_eq!(events[0], [(true, collider(1))]);
    assert_eq!(events[1..].concat(), [(false, collider(1))]);
    // One that stays has no end.
    assert_eq!(
        events_of(collider(0), || court(&[], 0.0), 5).concat(),
        [(true, collider(1))]
    );
}

#[test]
fn ball_that_is_knocked_through_a_sensor_fires_it() {
    let make = || {
        let mut world = shooting_range();
        let ball = ColliderBuilder::ball(0.05);
        world.insert(
            bullet(Vector::ZERO, Vector::ZERO),
            ball.clone().active_events(ActiveEvents::COLLISION_EVENTS),
        );
        world.insert(bullet(Vector::NEG_X * 0.5, Vector::X * 240.0), ball);
        world.insert_collider(
            ColliderBuilder::cuboid(0.01, 5.0, 5.0)
                .translation(Vector::X)
                .sensor(true),
            None,
        );
        world
    };
    let expected = [
        (true, collider(1)),
        (true, collider(2)),
        (false, collider(2)),
    ];
    assert_eq!(events_of(collider(0), make, 1)[0], expected);
}

#[test]
fn mesh_that_the_guard_carries_starts_once_and_never_stops() {
    let make = || {
        let (mut world, (points, triangles)) = (
            PhysicsWorld::new(),
            Cuboid::new(Vector::splat(0.1)).to_trimesh(),
        );
        let mesh = ColliderBuilder::trimesh(points, triangles).unwrap();
        world.insert(
            bullet(Vector::Y * 0.2, Vector::ZERO),
            mesh.active_events(ActiveEvents::COLLISION_EVENTS),
        );
        world.insert_collider(
            ColliderBuilder::heightfield(Array2::from_fn(3, 3, |_, _| 0.0), Vector::splat(4.0)),
            None,
        );
        world
    };
    assert_eq!(
        events_of(collider(0), make, 90).concat(),
        [(true, collider(1))]
    );
}
