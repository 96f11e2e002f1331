//! Every kind of shape stops a patch of cloth, `particle_radius` away.

use exact_ccd_rapier::Guard;
use rapier3d::parry::bounding_volume::BoundingSphere;
use rapier3d::parry::query::{PointProjection, PointQuery, RayCast, contact};
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::*;

use crate::audit::{run, states};
use crate::worlds::*;

/// Each is under the patch, and reaches no higher than 0.5 m.
fn shapes() -> Vec<ColliderBuilder> {
    let (points, triangles) = Cuboid::new(Vector::splat(0.3)).to_trimesh();
    let [a, b, c] = [Vector::NEG_X, Vector::Z + Vector::X, Vector::NEG_Z];
    // It has a vertex that nothing uses, in the patch's way, and a triangle that repeats one.
    let untidy = (vec![a, b, c, Vector::Y * 0.7], vec![[0, 1, 2], [0, 0, 1]]);
    let parts = [SharedShape::ball(0.3), SharedShape::cuboid(0.5, 0.1, 0.5)];
    let turned = Pose::new(Vector::Y * 0.1, Vector::Y);
    vec![
        ColliderBuilder::ball(0.4),
        ColliderBuilder::capsule_x(0.5, 0.3),
        ColliderBuilder::cuboid(0.4, 0.01, 0.4),
        ColliderBuilder::round_cuboid(0.4, 0.1, 0.4, 0.1),
        ColliderBuilder::cylinder(0.3, 0.4),
        ColliderBuilder::round_cylinder(0.2, 0.4, 0.1),
        ColliderBuilder::cone(0.3, 0.4),
        ColliderBuilder::round_cone(0.2, 0.4, 0.1),
        ColliderBuilder::convex_hull(&points).unwrap(),
        ColliderBuilder::round_convex_hull(&points, 0.1).unwrap(),
        ColliderBuilder::triangle(a, b, c),
        ColliderBuilder::round_triangle(a, b, c, 0.1),
        ColliderBuilder::segment(a, -a + Vector::Z * 0.01),
        ColliderBuilder::polyline(vec![a, Vector::Z * 0.01, b], None),
        ColliderBuilder::trimesh(points, triangles).unwrap(),
        ColliderBuilder::trimesh(untidy.0, untidy.1).unwrap(),
        ColliderBuilder::heightfield(
            Array2::from_fn(5, 5, |i, j| ((i + j) % 2) as f32),
            Vector::new(2.0, 0.1, 2.0),
        ),
        ColliderBuilder::voxels(
            Vector::splat(0.2),
            &[-1, 0]
                .map(|x| [-1, 0].map(|z| IVector::new(x, 0, z)))
                .concat(),
        ),
        ColliderBuilder::compound(parts.into_iter().map(|part| (turned, part)).collect()),
        ColliderBuilder::new(SharedShape::halfspace(Vector::Y)),
    ]
}

/// How far cloth may sink into a shape before the guard acts.
fn sinking(shape: &dyn Shape) -> f32 {
    let radius = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.radius,
        TypedShape::Capsule(_) | TypedShape::Compound(_) => 0.3,
        _ if format!("{:?}", shape.shape_type()).starts_with("Round") => 0.1,
        _ => 0.0,
    };
    radius / 4.0
}

/// The least distance from a soft body's triangles, by parry. It is negative inside.
fn clearance(body: &SoftBody, collider: &Collider) -> f32 {
    let shape = collider.shape();
    let mesh = shape.as_heightfield().map(HeightField::to_trimesh);
    let mesh = mesh.or(shape.as_voxels().map(Voxels::to_trimesh));
    let mesh = mesh.map(|(points, triangles)| TriMesh::new(points, triangles).unwrap());
    let shape = mesh.as_ref().map_or(shape, |mesh| mesh);
    let distances = body.boundary().iter().map(|corners| {
        let triangle = Triangle::from(corners.map(|own| body.particle_position(own as usize)));
        let found = contact(collider.position(), shape, &Pose::IDENTITY, &triangle, 1.0).unwrap();
        found.map_or(1.0, |contact| contact.dist)
    });
    distances.fold(f32::MAX, f32::min)
}

#[test]
fn each_shape_stops_cloth_whatever_its_body() {
    let bodies = [
        None,
        Some(RigidBodyBuilder::fixed()),
        Some(RigidBodyBuilder::kinematic_velocity_based().angvel(Vector::Y * 10.0)),
        Some(RigidBodyBuilder::dynamic().additional_mass(1e5)),
    ];
    for (shape, body) in shapes()
        .iter()
        .flat_map(|shape| bodies.iter().map(move |body| (shape, body)))
    {
        let case = format!(
            "{:?} on {:?}",
            shape.shape.shape_type(),
            body.as_ref().map(|own| own.body_type)
        );
        let [control, guarded] = [false, true].map(|is_guarded| {
            let mut world = shooting_range();
            let place = Vector::new(3.0, 2.0, 1.0);
            let parent = body
                .clone()
                .map(|body| world.insert_body(body.translation(place - Vector::Y)));
            let offset = if parent.is_some() { Vector::Y } else { place };
            let collider = world.insert_collider(shape.clone().translation(offset), parent);
            let cloth = throw(&mut world, patch(place + Vector::Y), DOWN);
            match is_guarded {
                true => assert_eq!(
                    Guard::new().step(&mut world).unwrap().stopped().len(),
                    1,
                    "{case}"
                ),
                false => world.step(),
            }
            let cloth = &world.soft_bodies[cloth];
            let top = cloth
                .particle_positions()
                .fold(f32::MIN, |top, point| top.max(point.y));
            (top - place.y, clearance(cloth, &world.colliders[collider]))
        });
        assert!(
            control.0 < -2.0 && guarded.0 > 0.0,
            "{case}: {control:?} {guarded:?}"
        );
        assert!(
            guarded.1 > -sinking(&*shape.shape) && guarded.1 < 0.035,
            "{case}: {guarded:?}"
        );
    }
}

#[test]
fn what_is_stopped_is_left_its_particle_radius_away() {
    let level = [
        ColliderBuilder::cuboid(1.0, 0.5, 1.0),
        ColliderBuilder::ball(100.0).translation(Vector::NEG_Y * 99.5),
        ColliderBuilder::new(SharedShape::halfspace(Vector::Y)).translation(Vector::Y * 0.5),
    ];
    for (shape, radius) in level
        .iter()
        .flat_map(|shape| [0.001, 0.02, 0.1].map(|r| (shape, r)))
    {
        let mut world = shooting_range();
        world.insert_collider(shape.clone(), None);
        let cloth = throw(&mut world, patch(Vector::Y).particle_radius(radius), DOWN);
        Guard::new().step(&mut world).unwrap();
        for particle in world.soft_bodies[cloth].particles() {
            assert!(
                (particle.position().y - 0.5 - radius).abs() < 2e-4,
                "{particle:?}"
            );
            assert!(particle.velocity().y.abs() < 0.2, "{particle:?}");
        }
    }
}

#[test]
fn soft_bodies_rest_on_the_ground_that_rapier_lets_them_fall_through() {
    let cells = (0..100).map(|index| IVector::new(index / 10 - 5, -1, index % 10 - 5));
    let grounds = [
        ColliderBuilder::heightfield(Array2::from_fn(9, 9, |_, _| 0.0), Vector::splat(2.0)),
        ColliderBuilder::voxels(Vector::splat(0.2), &Vec::from_iter(cells)),
    ];
    for ground in grounds {
        let [control, guarded] = [false, true].map(|is_guarded| {
            let mut world = PhysicsWorld::new();
            world.insert_collider(ground.clone(), None);
            throw(&mut world, patch(Vector::Y * 0.2), Vector::X);
            run(&mut world, is_guarded, 60);
            states(&world)
        });
        assert!(control.iter().all(|[place, _]| place.y < -1.0));
        let rests = |[place, velocity]: &[Vector; 2]| {
            (place.y - 0.01).abs() < 1e-4 && velocity.length() < 0.01
        };
        assert!(guarded.iter().all(rests), "{guarded:?}");
    }
}

#[test]
fn cloth_gets_out_of_a_solid_shape_and_stays_in_a_room() {
    let (points, triangles) = Cuboid::new(Vector::splat(0.3)).to_trimesh();
    let oriented = |triangles| {
        ColliderBuilder::trimesh_with_flags(points.clone(), triangles, TriMeshFlags::ORIENTED)
            .unwrap()
    };
    let inwards = triangles.iter().map(|&[a, b, c]| [c, b, a]).collect();
    let shapes = [
        (ColliderBuilder::cuboid(0.3, 0.3, 0.3), true),
        (ColliderBuilder::cylinder(0.3, 0.3), true),
        (ColliderBuilder::cone(0.3, 0.6), true),
        (ColliderBuilder::convex_hull(&points).unwrap(), true),
        (oriented(triangles), true),
        (oriented(inwards), false),
    ];
    for (shape, is_solid) in shapes {
        let mut world = shooting_range();
        world.insert_collider(shape.clone(), None);
        let cloth = throw(&mut world, patch(Vector::NEG_Y * 0.1), DOWN);
        run(&mut world, true, 1);
        let height = world.soft_bodies[cloth].center_of_mass().y;
        assert_eq!(
            height < -0.3,
            is_solid,
            "{:?}: {height}",
            shape.shape.shape_type()
        );
    }
}

/// A ball that only Rapier's general routines can handle.
#[derive(Clone)]
struct Custom(Ball);

impl RayCast for Custom {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        most: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, most, solid)
    }
}

impl PointQuery for Custom {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl Shape for Custom {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vector, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }
}

#[test]
fn what_is_left_out_is_reported() {
    let mut world = shooting_range();
    let custom = world.insert_collider(
        ColliderBuilder::new(SharedShape::new(Custom(Ball::new(0.3)))),
        None,
    );
    let platform = floor(-1.0).active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
    let platform = world.insert_collider(platform, None);
    throw(&mut world, patch(Vector::Y), DOWN);
    let report = Guard::new().step(&mut world).unwrap();
    assert_eq!(report.left_out(), [custom, platform]);
    assert!(!report.has_corrections());
}
