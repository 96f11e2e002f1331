//! Bad state is named, and stops nothing else.

use exact_ccd_rapier::{Error, Guard, Object, Sets};
use rapier3d::prelude::*;

use crate::worlds::*;

/// `spoil` adds something bad to a world in which a patch is thrown at the floor.
#[track_caller]
fn error_of(spoil: impl FnOnce(&mut PhysicsWorld) -> Object) -> (Error, Object) {
    let (mut world, mut guard) = (shooting_range(), Guard::new());
    world.insert_collider(floor(0.0), None);
    let cloth = throw(&mut world, patch(Vector::Y), DOWN);
    let object = spoil(&mut world);
    let error = guard.step(&mut world).unwrap_err();
    assert!(world.soft_bodies[cloth].center_of_mass().y > 0.0);
    assert!(
        error.to_string().starts_with(&object.to_string()),
        "{error}"
    );
    assert!(!matches!(error, Error::NotFinite(_)) || guard.step(&mut world).is_ok());
    (error, object)
}

#[test]
fn nan_names_its_body_and_the_rest_is_guarded() {
    let spoilers: [fn(&mut PhysicsWorld) -> Object; 5] = [
        |world| Object::SoftBody(throw(world, patch(Vector::ONE), Vector::NAN)),
        |world| {
            let body = world.insert_soft_body(patch(Vector::ONE));
            world.soft_bodies[body].set_particle_position(3, Vector::INFINITY);
            Object::SoftBody(body)
        },
        |world| {
            Object::RigidBody(
                world
                    .insert(bullet(Vector::ONE, Vector::NAN), ColliderBuilder::ball(0.1))
                    .0,
            )
        },
        |world| {
            Object::RigidBody(
                world
                    .insert(bullet(Vector::NAN, Vector::X), ColliderBuilder::ball(0.1))
                    .0,
            )
        },
        |world| Object::Collider(world.insert_collider(ColliderBuilder::ball(f32::NAN), None)),
    ];
    for spoil in spoilers {
        let (error, object) = error_of(spoil);
        assert_eq!(error, Error::NotFinite(object));
    }
}

#[test]
fn negative_radius_names_its_body_and_the_cause() {
    let (error, _) = error_of(|world| {
        Object::SoftBody(throw(
            world,
            patch(Vector::ONE).particle_radius(-0.001),
            DOWN,
        ))
    });
    assert!(error.to_string().contains("skin"), "{error}");
}

#[test]
fn bodies_that_are_absurdly_far_away_do_not_stop_the_rest() {
    for distance in [1e9, 1e18] {
        let (mut world, mut guard) = (shooting_range(), Guard::new());
        world.insert_collider(
            ColliderBuilder::new(SharedShape::halfspace(Vector::Y)),
            None,
        );
        let cloth = throw(&mut world, patch(Vector::Y), DOWN);
        throw(
            &mut world,
            patch(Vector::X * distance + Vector::Y).self_contacts(true),
            DOWN,
        );
        world.insert(
            bullet(Vector::splat(distance), DOWN),
            ColliderBuilder::ball(0.1),
        );
        // A guard can be handed to another thread.
        std::thread::scope(|scope| scope.spawn(|| guard.step(&mut world)).join())
            .unwrap()
            .unwrap();
        assert!(world.soft_bodies[cloth].center_of_mass().y > 0.0);
    }
}

#[test]
fn after_step_needs_before_step() {
    let (mut world, mut guard) = (cloth_on_fin(1.0), Guard::new());
    assert_eq!(
        guard.after_step(Sets::of(&mut world, &())),
        Err(Error::NoStart)
    );
    guard.step(&mut world).unwrap();
    assert_eq!(
        guard.after_step(Sets::of(&mut world, &())),
        Err(Error::NoStart)
    );
}

#[test]
fn step_of_no_length_changes_nothing() {
    let mut world = cloth_on_fin(30.0);
    world.insert_soft_body(patch(Vector::NEG_Y * 0.1));
    world.integration_parameters.dt = 0.0;
    assert!(!Guard::new().step(&mut world).unwrap().has_corrections());
}
