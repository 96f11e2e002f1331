//! One guard follows a world as it is changed between steps.

use exact_ccd_rapier::{Guard, Report, Sets};
use rapier3d::prelude::*;

use crate::audit::{assert_is_left_alone, is_tangled, run, states};
use crate::worlds::*;

/// A patch that is shot at a floor again and again.
struct Range {
    world: PhysicsWorld,
    guard: Guard,
    cloth: SoftBodyHandle,
    floor: ColliderHandle,
}

impl Range {
    fn new() -> Self {
        let mut world = shooting_range();
        let floor = world.insert_collider(floor(0.0), None);
        let cloth = world.insert_soft_body(patch(Vector::Y));
        let mut range = Self {
            world,
            guard: Guard::new(),
            cloth,
            floor,
        };
        range.assert_lands_at(Some(0.0));
        range
    }

    /// Teleports the patch back up, from wherever it is, and throws it.
    fn shoot(&mut self, hooks: &dyn PhysicsHooks) -> Report {
        for velocity in [Vector::ZERO, DOWN] {
            let cloth = &mut self.world.soft_bodies[self.cloth];
            for index in 0..cloth.num_particles() {
                cloth.set_particle_position(
                    index,
                    cloth.particles()[index].initial_rest_position() + Vector::Y,
                );
                cloth.set_particle_velocity(index, velocity);
            }
            if velocity == Vector::ZERO {
                assert!(!self.guard.step(&mut self.world).unwrap().has_corrections());
            }
        }
        self.guard
            .step_with_events(&mut self.world, hooks, &())
            .unwrap()
    }

    #[track_caller]
    fn assert_lands_at(&mut self, height: Option<f32>) {
        assert_eq!(self.shoot(&()).has_corrections(), height.is_some());
        let expected = height.map_or(-3.0, |height| height + 0.01);
        let found = self.world.soft_bodies[self.cloth].center_of_mass().y;
        assert!(
            (found - expected).abs() < 1e-3,
            "{found} and not {expected}"
        );
    }

    fn floor(&mut self) -> &mut Collider {
        &mut self.world.colliders[self.floor]
    }
}

#[test]
fn colliders_come_go_move_and_change_shape() {
    let mut range = Range::new();
    for height in [-1.0, -2.0, 0.5] {
        range.floor().set_translation(Vector::Y * (height - 0.5));
        range.assert_lands_at(Some(height));
    }
    range
        .floor()
        .shape_mut()
        .as_cuboid_mut()
        .unwrap()
        .half_extents
        .y = 0.25;
    range.assert_lands_at(Some(0.25));
    range.floor().set_shape(SharedShape::halfspace(Vector::Y));
    range.assert_lands_at(Some(0.0));
    range.world.remove_collider(range.floor);
    range.assert_lands_at(None);
    // It takes the place of the old one in Rapier's set.
    range.world.insert_collider(floor(-1.5), None);
    range.assert_lands_at(Some(-1.5));
    range.world.remove_soft_body(range.cloth);
    range.cloth = range.world.insert_soft_body(block(Vector::Y));
    assert_eq!(range.shoot(&()).corrected_particles()[0].0, range.cloth);
}

#[test]
fn rigid_bodies_are_teleported_disabled_and_given_other_colliders() {
    let mut range = Range::new();
    range.world.remove_collider(range.floor);
    let (body, collider) = range
        .world
        .insert(RigidBodyBuilder::kinematic_position_based(), floor(0.0));
    range.assert_lands_at(Some(0.0));
    // Over the patch and back, which would carry it along if it were swept.
    for (height, landing) in [(5.0, None), (-1.0, Some(-1.0))] {
        range.world.bodies[body].set_translation(Vector::Y * height, true);
        range.assert_lands_at(landing);
    }
    range.world.colliders[collider].set_translation_wrt_parent(Vector::ZERO);
    range.assert_lands_at(Some(-0.5));
    let second = range.world.insert_collider(floor(1.25), Some(body));
    range.assert_lands_at(Some(0.25));
    range.world.colliders[second].set_collision_groups(InteractionGroups::none());
    range.assert_lands_at(Some(-0.5));
    range.world.bodies[body].set_body_type(RigidBodyType::Fixed, true);
    range.assert_lands_at(Some(-0.5));
    range.world.bodies[body].set_enabled(false);
    range.assert_lands_at(None);
}

#[test]
fn sensors_collision_groups_and_disabled_colliders_are_honoured() {
    let mut range = Range::new();
    let changes: [fn(&mut Collider, bool); 3] = [
        |collider, is_off| collider.set_sensor(is_off),
        |collider, is_off| collider.set_enabled(!is_off),
        |collider, is_off| {
            collider.set_collision_groups(if is_off {
                InteractionGroups::none()
            } else {
                InteractionGroups::all()
            })
        },
    ];
    let surface = range.world.soft_bodies[range.cloth]
        .collision_mesh()
        .unwrap()
        .collider();
    for (change, collider) in changes
        .iter()
        .flat_map(|own| [(own, range.floor), (own, surface)])
        .collect::<Vec<_>>()
    {
        for is_off in [true, false] {
            change(&mut range.world.colliders[collider], is_off);
            range.assert_lands_at((!is_off).then_some(0.0));
        }
    }
    // Only one of the two wants to meet the other.
    for (mode, landing) in [
        (InteractionTestMode::And, None),
        (InteractionTestMode::Or, Some(0.0)),
    ] {
        range.floor().set_collision_groups(InteractionGroups::new(
            Group::GROUP_1,
            Group::GROUP_2,
            mode,
        ));
        let groups = InteractionGroups::new(Group::GROUP_2, Group::GROUP_2, mode);
        range.world.colliders[surface].set_collision_groups(groups);
        range.assert_lands_at(landing);
    }
}

#[test]
fn hook_that_filters_pairs_is_asked() {
    struct Allow(bool);
    impl PhysicsHooks for Allow {
        fn filter_contact_pair(&self, _: &PairFilterContext) -> Option<SolverFlags> {
            self.0.then(SolverFlags::default)
        }
    }
    let mut range = Range::new();
    range
        .floor()
        .set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
    for allows in [false, true] {
        assert_eq!(range.shoot(&Allow(allows)).has_corrections(), allows);
    }
}

#[test]
fn disabled_soft_body_stops_nothing() {
    let mut range = Range::new();
    let other = range
        .world
        .insert_soft_body(net(Vector::Y * 0.5).pinned_particles(0..24 * 24));
    range.assert_lands_at(Some(0.505));
    range.world.soft_bodies[other].set_enabled(false);
    range.assert_lands_at(Some(0.0));
}

#[test]
fn pinned_particles_go_where_they_are_sent() {
    let mut range = Range::new();
    range.world.soft_bodies[range.cloth].set_particle_pinned(0, true);
    let report = range.shoot(&());
    let cloth = &range.world.soft_bodies[range.cloth];
    assert!(
        (cloth.particle_position(0).y + 3.0).abs() < 1e-4 && cloth.particle_velocity(0) == DOWN
    );
    assert!(cloth.particle_position(8).y > 0.0 && report.let_go().len() == 1);
    assert!(!report.corrected_particles().contains(&(range.cloth, 0)));
}

#[test]
fn body_meets_itself_only_with_self_contacts() {
    for has_self_contacts in [false, true] {
        let layers = patch(Vector::ZERO).append(patch(Vector::new(0.01, 1.0, 0.02)));
        let mut world = shooting_range();
        let body = world.insert_soft_body(layers.self_contacts(has_self_contacts));
        (9..18).for_each(|index| world.soft_bodies[body].set_particle_velocity(index, DOWN));
        let report = Guard::new().step(&mut world).unwrap();
        assert_eq!(report.has_corrections(), has_self_contacts);
        assert!(report.stopped().iter().all(|[a, b]| a == b));
    }
}

#[test]
fn pieces_of_a_cut_are_guarded() {
    let (mut world, mut guard) = (shooting_range(), Guard::new());
    world.insert_collider(floor(0.0), None);
    let cloth = world.insert_soft_body(patch(Vector::Y).self_contacts(true));
    guard.step(&mut world).unwrap();
    let blade = [[-5.0, -5.0], [-5.0, 5.0], [5.0, 0.0]].map(|[y, z]| Vector::new(0.01, y, z));
    world.cut_soft_body(cloth, &blade).unwrap();
    assert_eq!(world.soft_bodies.len(), 2);
    (world.soft_bodies.iter_mut()).for_each(|(_, piece)| piece.apply_impulse(DOWN, true));
    assert!(guard.step(&mut world).unwrap().let_go().is_empty() && !is_tangled(&world));
    assert!(
        states(&world)
            .iter()
            .all(|[place, _]| (place.y - 0.01).abs() < 1e-3)
    );
}

#[test]
fn step_in_which_a_rope_snaps_is_swept_from_where_its_pieces_started() {
    let make = |has_floor: bool| {
        let mut world = shooting_range();
        world.insert_collider(floor(0.0).enabled(has_floor), None);
        let rope =
            SoftBodyBuilder::rope(Vector::Y, Vector::Y + Vector::X, 12).particle_radius(0.01);
        let rope = throw(&mut world, rope, DOWN);
        world.soft_bodies[rope].tear_edge(4);
        world
    };
    let mut world = make(true);
    Guard::new().step(&mut world).unwrap();
    assert_eq!(world.soft_bodies.len(), 2);
    assert!(
        states(&world)
            .iter()
            .all(|[place, _]| (place.y - 0.01).abs() < 1e-3),
        "{:?}",
        states(&world)
    );
    assert_is_left_alone(|| make(false), 10);
}

#[test]
fn guard_follows_a_world_that_is_replaced_by_another() {
    let mut guard = Guard::new();
    let rope = SoftBodyBuilder::rope(Vector::Y, Vector::Y + Vector::X, 9);
    for body in [block(Vector::Y), patch(Vector::Y), rope, cloth(Vector::Y)] {
        let mut world = shooting_range();
        world.insert_collider(floor(0.0), None);
        throw(&mut world, body, DOWN);
        guard.step(&mut world).unwrap();
        assert!(states(&world).iter().all(|[place, _]| place.y > 0.0));
    }
}

#[test]
fn first_step_of_a_multibody_is_a_teleport() {
    assert_is_left_alone(
        || {
            let mut world = shooting_range();
            world.insert_soft_body(patch(Vector::Y));
            let base = world.insert_body(RigidBodyBuilder::fixed());
            let (link, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.2));
            world.insert_multibody_joint(
                base,
                link,
                RevoluteJointBuilder::new(Vector::X).local_anchor1(Vector::Y * 2.0),
            );
            world
        },
        2,
    );
}

#[test]
fn own_pipeline_gives_the_same_bits_as_step() {
    let mut whole = block_on_blade(30.0);
    run(&mut whole, true, 20).assert_is_guarded();

    let PhysicsWorld {
        mut bodies,
        mut colliders,
        mut soft_bodies,
        gravity,
        ..
    } = block_on_blade(30.0);
    let (mut pipeline, parameters) = (PhysicsPipeline::new(), IntegrationParameters::default());
    let (mut islands, mut ccd_solver) = (IslandManager::new(), CCDSolver::new());
    let (mut broad_phase, mut narrow_phase) = (BroadPhaseBvh::new(), NarrowPhase::new());
    let (mut impulse_joints, mut multibody_joints) =
        (ImpulseJointSet::new(), MultibodyJointSet::new());
    let mut guard = Guard::new();
    for _ in 0..20 {
        guard.before_step(&bodies, &soft_bodies);
        pipeline.step(
            gravity,
            &parameters,
            &mut islands,
            &mut broad_phase,
            &mut narrow_phase,
            &mut bodies,
            &mut colliders,
            &mut impulse_joints,
            &mut multibody_joints,
            &mut soft_bodies,
            &mut ccd_solver,
            &(),
            &(),
        );
        let sets = Sets {
            integration_parameters: &parameters,
            physics_pipeline: &pipeline,
            broad_phase: &broad_phase,
            narrow_phase: &narrow_phase,
            bodies: &mut bodies,
            colliders: &mut colliders,
            impulse_joints: &impulse_joints,
            multibody_joints: &multibody_joints,
            soft_bodies: &mut soft_bodies,
            hooks: &(),
        };
        guard.after_step(sets).unwrap();
    }
    let own = soft_bodies
        .iter()
        .flat_map(|(_, body)| body.particle_positions());
    assert!(own.eq(states(&whole).into_iter().map(|[position, _]| position)));
}
