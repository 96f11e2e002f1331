//! The worlds that the tests, the benchmark and the animation share. Up is y.

use std::f32::consts::TAU;

use rapier3d::prelude::*;

/// The meshes of a world's soft bodies, and then its cuboids and triangle meshes.
#[derive(Default)]
pub struct Frame {
    pub points: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub edges: Vec<[u32; 2]>,
    pub first_rigid: u32,
}

impl Frame {
    pub fn of(world: &PhysicsWorld) -> Self {
        let mut frame = Self::default();
        for (_, body) in world.soft_bodies() {
            for mesh in body.meshes().filter(|mesh| mesh.collision_enabled()) {
                frame.add(mesh.vertex_positions(body), mesh.indices());
            }
        }
        frame.first_rigid = frame.points.len() as u32;
        for (_, collider) in world.all_colliders() {
            let shape = collider.shape();
            let mesh = shape
                .as_trimesh()
                .filter(|_| collider.deformable_mesh_ref().is_none());
            let mesh = mesh.map(|mesh| (mesh.vertices().to_vec(), mesh.indices().to_vec()));
            if let Some((points, triangles)) = mesh.or(shape.as_cuboid().map(Cuboid::to_trimesh)) {
                frame.add(
                    points.iter().map(|&point| collider.position() * point),
                    &triangles,
                );
            }
        }
        frame
    }

    fn add(&mut self, points: impl Iterator<Item = Vector>, elements: &[[u32; 3]]) {
        let first = self.points.len() as u32;
        self.points.extend(points.map(|point| point.to_array()));
        for &element in elements {
            match element {
                [a, b, u32::MAX] => self.edges.push([first + a, first + b]),
                _ => self.triangles.push(element.map(|vertex| first + vertex)),
            }
        }
    }
}

/// A square cloth, 1 m wide and level, of 24 × 24 particles and 200 g.
pub fn cloth(centre: Vector) -> SoftBodyBuilder {
    let step = 1.0 / 23.0;
    let corner = centre - Vector::new(0.5, 0.0, 0.5);
    SoftBodyBuilder::cloth(corner, Vector::X * step, Vector::Z * step, 24, 24)
        .mass(0.2)
        .particle_radius(0.005)
        .self_contacts(true)
}

/// The same, pinned all round.
pub fn net(centre: Vector) -> SoftBodyBuilder {
    let is_on_rim = |index: &u32| [index / 24, index % 24].iter().any(|i| [0, 23].contains(i));
    cloth(centre).pinned_particles((0..24 * 24).filter(is_on_rim))
}

pub fn throw(world: &mut PhysicsWorld, body: SoftBodyBuilder, velocity: Vector) -> SoftBodyHandle {
    let handle = world.insert_soft_body(body);
    world.soft_bodies[handle].apply_impulse(velocity, true);
    handle
}

/// An upright rectangle with no thickness, whose top edge crosses the origin aslant.
pub fn fin() -> ColliderBuilder {
    let corners = [[-0.9, 0.0], [0.9, 0.0], [0.9, -0.7], [-0.9, -0.7]];
    let corners = corners.map(|[along, y]| Vector::new(0.3 * along + 0.013, y, along));
    ColliderBuilder::trimesh(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

pub fn floor(height: f32) -> ColliderBuilder {
    ColliderBuilder::cuboid(20.0, 0.5, 20.0).translation(Vector::Y * (height - 0.5))
}

pub fn cloth_on_fin(speed: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(fin(), None);
    world.insert_collider(floor(-0.7), None);
    throw(&mut world, cloth(Vector::Y * 0.8), Vector::NEG_Y * speed);
    world
}

/// A cloth is thrown edge first at one that is pinned.
pub fn cloth_on_cloth(speed: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_soft_body(net(Vector::ZERO));
    world.insert_collider(floor(-2.0), None);
    let (thrown, tilt) = (
        cloth(Vector::ZERO),
        Rotation::from_scaled_axis(Vector::new(0.9, 0.4, 0.2)),
    );
    let points = thrown.particle_positions().iter();
    let points = points
        .map(|&point| tilt * point * 0.7 + Vector::Y)
        .collect();
    throw(&mut world, thrown.positions(points), Vector::NEG_Y * speed);
    world
}

/// An overhand knot in a rope whose pinned ends move apart. [`pull`] moves them.
pub fn knot() -> PhysicsWorld {
    let trefoil = |t: f32| {
        let (x, y) = (
            t.sin() + 2.0 * (2.0 * t).sin(),
            t.cos() - 2.0 * (2.0 * t).cos(),
        );
        0.06 * Vector::new(x, y, -(3.0 * t).sin())
    };
    // It is cut open at the tip of a lobe.
    let count = 80;
    let at = |index: usize| trefoil(TAU * (0.53 + 0.94 * index as f32 / (count - 1) as f32));
    let rope = SoftBodyBuilder::rope(Vector::ZERO, Vector::X, count)
        .positions((0..count).map(at).collect())
        .pinned_particles([0, count as u32 - 1])
        .mass(0.1)
        .particle_radius(0.002)
        .self_contacts(true);
    let mut world = PhysicsWorld::new();
    world.insert_soft_body(rope);
    world
}

/// Moves the knot's ends apart at 6 m/s, until the rope is taut.
pub fn pull(world: &mut PhysicsWorld) {
    for (_, rope) in world.soft_bodies.iter_mut() {
        let ends = [0, rope.num_particles() - 1];
        let [first, last] = ends.map(|end| rope.particle_position(end));
        let away = (first - last).normalize() * 0.05;
        if first.distance(last) < 1.6 {
            rope.set_particle_kinematic_target(ends[0], first + away);
            rope.set_particle_kinematic_target(ends[1], last - away);
        }
    }
}

/// A cloth that is weak enough to tear on the fin.
pub fn tearing_cloth() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(fin(), None);
    world.insert_collider(floor(-0.7), None);
    throw(
        &mut world,
        cloth(Vector::Y * 0.8).tear_strain(0.6),
        Vector::NEG_Y * 20.0,
    );
    world
}

pub fn block(centre: Vector) -> SoftBodyBuilder {
    SoftBodyBuilder::cuboid(centre, Vector::splat(0.2), 4, 4, 4)
        .cell_model(SoftBodyCellModel::Corotational)
        .solver(SoftBodySolver::Fem)
        .mass(2.0)
        .particle_radius(0.005)
}

pub fn block_on_blade(speed: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(fin(), None);
    world.insert_collider(floor(-0.7), None);
    throw(&mut world, block(Vector::Y * 0.8), Vector::NEG_Y * speed);
    world
}

/// A ball of 5 cm radius and `ratio` times the mass of the pinned cloth that it is thrown at.
pub fn ball_into_cloth(ratio: f32, speed: f32, hertz: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_soft_body(net(Vector::ZERO).softness(SpringCoefficients::new(hertz, 1.0)));
    let ball = RigidBodyBuilder::dynamic()
        .translation(Vector::new(0.03, 0.7, 0.01))
        .linvel(Vector::NEG_Y * speed);
    world.insert(ball, ColliderBuilder::ball(0.05).mass(0.2 * ratio));
    world
}

/// A level patch of 3 × 3 particles, 10 cm wide, with a `particle_radius` of 1 cm.
pub fn patch(centre: Vector) -> SoftBodyBuilder {
    let corner = centre - Vector::new(0.05, 0.0, 0.05);
    SoftBodyBuilder::cloth(corner, Vector::X * 0.05, Vector::Z * 0.05, 3, 3).particle_radius(0.01)
}

/// A world with no gravity, in which Rapier looks ahead only by the speeds of the last step. So
/// whatever is thrown at [`DOWN`] falls through anything in its first.
pub fn shooting_range() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    (world.integration_parameters.soft_bodies.recovery).authored_velocity_margin = false;
    world
}

/// 4 m in a step.
pub const DOWN: Vector = Vector::new(0.0, -240.0, 0.0);

pub fn bullet(position: Vector, velocity: Vector) -> RigidBodyBuilder {
    let body = RigidBodyBuilder::dynamic().ccd_enabled(true);
    body.translation(position).linvel(velocity)
}

/// Two of one shape fly at each other along x, at 100 m/s each, with no gravity.
pub fn two_bullets(shape: &ColliderBuilder, distance: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    for side in [-1.0, 1.0] {
        let way = Vector::X * side;
        world.insert(bullet(way * distance / 2.0, way * -100.0), shape.clone());
    }
    world
}

/// A bar of triangles spins towards a wall with no thickness at x = 0, with no gravity.
pub fn spinning_mesh(distance: f32, restitution: f32) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    let wall = [[-50.0, -50.0], [50.0, -50.0], [50.0, 50.0], [-50.0, 50.0]];
    let wall = wall.map(|[y, z]| Vector::new(0.0, y, z)).to_vec();
    let wall = ColliderBuilder::trimesh(wall, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    world.insert_collider(wall.restitution(restitution), None);
    let (points, triangles) = Cuboid::new(Vector::new(0.3, 0.03, 0.05)).to_trimesh();
    let bar = ColliderBuilder::trimesh(points, triangles).unwrap();
    let body =
        bullet(Vector::NEG_X * distance, Vector::X * 60.0).angvel(Vector::new(3.0, 7.0, 30.0));
    world.insert(body, bar.restitution(restitution));
    world
}
