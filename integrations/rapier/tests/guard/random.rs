//! Seeded violent worlds of every shape, type of body and setting. `CCD_WORLDS=from..to` runs other seeds.

use exact_ccd_rapier::{Guard, Report, Sets};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rapier3d::prelude::*;
use rayon::prelude::*;

use crate::audit::rigid_bodies;
use crate::judge::{Judge, Snapshot, Thing};
use crate::worlds::{bullet, shooting_range};

const STEPS: usize = 12;
/// Half the width of the room.
const ROOM: f32 = 1.5;

struct Maker {
    random: Xoshiro256PlusPlus,
    world: PhysicsWorld,
    things: Vec<Thing>,
    exempt: Vec<[RigidBodyHandle; 2]>,
    /// The middles of the cells of the room that are still empty, so that most worlds start clear.
    places: Vec<Vector>,
}

fn mesh((points, triangles): (Vec<Vector>, Vec<[u32; 3]>)) -> SharedShape {
    SharedShape::trimesh(points, triangles).unwrap()
}

fn compound(part: SharedShape) -> SharedShape {
    SharedShape::compound(vec![(Pose::IDENTITY, part)])
}

fn square(half: f32) -> SharedShape {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    mesh((
        corners.map(|[x, z]| Vector::new(x, 0.0, z) * half).to_vec(),
        vec![[0, 1, 2], [0, 2, 3]],
    ))
}

impl Maker {
    fn vector(&mut self, most: f32) -> Vector {
        Vector::from([(); 3].map(|()| self.random.random_range(-most..most)))
    }

    fn place(&mut self) -> Vector {
        let index = self.random.random_range(0..self.places.len());
        self.places.swap_remove(index) + self.vector(0.1)
    }

    /// Half of them are aimed near the middle of the room, where they meet.
    fn velocity(&mut self, place: Vector) -> Vector {
        let aim = self.random.random_range(0.0..2.0_f32).floor();
        let speed = [0.0, 3.0, 15.0, 60.0, 200.0][self.random.random_range(0..5)];
        (self.vector(0.3) - place * aim).normalize() * speed
    }

    fn add_wall(&mut self, pose: Pose) {
        let size = 2.0 * ROOM;
        let voxels = [[-1, -1], [-1, 0], [0, -1], [0, 0]].map(|[x, z]| IVector::new(x, -1, z));
        let bumps = Array2::new(
            5,
            5,
            (0..25)
                .map(|_| self.random.random_range(-0.1..0.0))
                .collect(),
        );
        let shape = match self.random.random_range(0..7) {
            0 => SharedShape::cuboid(size, 0.01, size),
            1 => square(size),
            2 => SharedShape::heightfield(bumps, Vector::new(2.0 * size, 1.0, 2.0 * size)),
            3 => SharedShape::halfspace(Vector::Y),
            4 => SharedShape::voxels(Vector::new(size, 0.04, size), &voxels),
            5 => SharedShape::cylinder(0.02, size),
            _ => compound(SharedShape::cylinder(0.02, size)),
        };
        // Rays against boxes are precise, and a particle may rest within rounding of the true surface.
        let inner = match shape.shape_type() {
            ShapeType::Cylinder | ShapeType::Compound => {
                SharedShape::cuboid(0.7 * size, 0.0199, 0.7 * size)
            }
            ShapeType::Cuboid => SharedShape::cuboid(size, 0.0099, size),
            _ => shape.clone(),
        };
        let mut collider = ColliderBuilder::new(shape)
            .position(pose)
            .restitution(self.random.random());
        if collider.shape.as_voxels().is_some() {
            // Rapier 0.36.1 crashes by itself in one such world of 300, when rigid bodies have contacts with voxels. So
            // these stop soft bodies alone, which have no solver groups, and have another wall behind them.
            collider = collider.solver_groups(InteractionGroups::none());
            self.add_wall(pose.prepend_translation(Vector::NEG_Y * 0.2));
        }
        let collider = self.world.insert_collider(collider, None);
        self.things.push(Thing {
            collider,
            half: f32::INFINITY,
            middle: Vec::new(),
            inner,
        });
    }

    fn add_collider(&mut self, body: RigidBodyHandle) {
        let (half, long) = (
            self.random.random_range(0.01..0.12),
            self.random.random_range(0.12..0.25),
        );
        let cuboid = Cuboid::new(Vector::new(long, half, long));
        let corners = Cuboid::new(Vector::new(long - half, 0.0, long - half))
            .to_trimesh()
            .0;
        let (centre, slab) = (vec![Vector::ZERO], SharedShape::new(cuboid));
        let cylinder = [1.0, 0.7].map(|share| SharedShape::cylinder(half, share * long));
        let cone =
            [1.0, 0.6].map(|share| SharedShape::cone(share * 2.0 * half, share * 2.0 * half));
        let ([shape, inner], middle) = match self.random.random_range(0..11) {
            0 => (
                [1.0, 0.7].map(|share| SharedShape::ball(share * half)),
                centre,
            ),
            1 => (
                [1.0, 0.7].map(|share| SharedShape::capsule_x(long - half, share * half)),
                centre,
            ),
            2 => ([slab.clone(), slab], corners),
            3 => (
                [
                    SharedShape::convex_hull(&cuboid.to_trimesh().0).unwrap(),
                    slab,
                ],
                corners,
            ),
            4 => ([mesh(cuboid.to_trimesh()), slab], corners),
            5 => (
                [
                    SharedShape::round_cuboid(long, half / 2.0, long, half / 2.0),
                    SharedShape::cuboid(long, half / 2.0, long),
                ],
                centre,
            ),
            6 => (cylinder, centre),
            7 => (cylinder.map(compound), centre),
            8 => (cone, vec![Vector::NEG_Y * 0.75 * half; 2]),
            9 => (cone.map(compound), vec![Vector::NEG_Y * 0.75 * half; 2]),
            _ => ([square(long), square(long)], Vec::new()),
        };
        let groups = if self.random.random_ratio(1, 20) {
            InteractionGroups::none()
        } else {
            InteractionGroups::all()
        };
        let collider = ColliderBuilder::new(shape)
            .mass_properties(MassProperties::from_cuboid(
                10.0_f32.powf(self.random.random_range(1.0..4.0)),
                cuboid.half_extents,
            ))
            .solver_groups(groups)
            .friction(self.random.random())
            .restitution(self.random.random());
        let collider = self.world.insert_collider(collider, Some(body));
        let half = if middle.is_empty() {
            f32::INFINITY
        } else {
            half
        };
        self.things.push(Thing {
            collider,
            half,
            middle,
            inner,
        });
    }

    fn add_body(&mut self, last: Option<RigidBodyHandle>) -> RigidBodyHandle {
        let place = self.place();
        let (velocity, spin) = (self.velocity(place), self.vector(15.0));
        let body = bullet(place, velocity)
            .angvel(spin)
            .rotation(self.vector(2.0));
        let body = match self.random.random_range(0..12) {
            0 => body.ccd_enabled(false),
            1 => body
                .linvel(Vector::ZERO)
                .angvel(Vector::ZERO)
                .sleeping(true),
            2 => body
                .linvel(velocity.with_z(0.0))
                .enabled_translations(true, true, false)
                .enabled_rotations(false, false, true),
            3 => body.dominance_group(1),
            4 => RigidBodyBuilder::kinematic_velocity_based()
                .translation(place)
                .linvel(velocity.clamp_length_max(20.0))
                .angvel(spin)
                .ccd_enabled(self.random.random()),
            _ => body,
        };
        let body = self.world.insert_body(body);
        self.add_collider(body);
        if let Some(last) = last.filter(|_| self.random.random_ratio(1, 8)) {
            let length = self.world.bodies[last].translation().distance(place);
            let has_contacts = self.random.random();
            self.world.insert_impulse_joint(
                last,
                body,
                RopeJointBuilder::new(length).contacts_enabled(has_contacts),
            );
            self.exempt.extend((!has_contacts).then_some([last, body]));
        }
        body
    }

    /// A link that swings round a fixed root.
    fn add_multibody(&mut self) {
        let (place, arm) = (self.place(), Vector::X * 0.2);
        let root = self
            .world
            .insert_body(RigidBodyBuilder::fixed().translation(place + arm));
        let link = self.world.insert_body(bullet(place, Vector::ZERO));
        self.add_collider(link);
        let joint = RevoluteJointBuilder::new(Vector::Z)
            .local_anchor2(arm)
            .motor_velocity(20.0, 100.0);
        self.world.insert_multibody_joint(root, link, joint);
    }

    fn add_soft_body(&mut self) {
        let (place, half) = (self.place(), 0.25);
        let body = match self.random.random_range(0..3) {
            0 => SoftBodyBuilder::cloth(
                place - Vector::new(half, 0.0, half),
                Vector::X * half / 2.0,
                Vector::Z * half / 2.0,
                5,
                5,
            ),
            1 => SoftBodyBuilder::rope(place - Vector::X * half, place + Vector::X * half, 8),
            _ => SoftBodyBuilder::cuboid(place, Vector::splat(0.15), 3, 3, 3),
        };
        let body = body
            .mass(self.random.random_range(0.1..5.0))
            .particle_radius(0.01)
            .self_contacts(true);
        let (body, velocity) = match self.random.random_range(0..4) {
            0 => (body.pinned_particles([0]), Vector::ZERO),
            1 => (body.tear_strain(0.5), self.velocity(place)),
            _ => (body, self.velocity(place)),
        };
        let handle = self.world.insert_soft_body(body);
        self.world.soft_bodies[handle].apply_impulse(velocity.clamp_length_max(60.0), true);
    }

    fn new(seed: u64) -> Self {
        let cells = (0..27)
            .map(|cell| Vector::from([cell % 3, cell / 3 % 3, cell / 9].map(|i| i as f32 - 1.0)));
        let mut maker = Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            world: shooting_range(),
            things: Vec::new(),
            exempt: Vec::new(),
            places: cells.map(|cell| cell * 0.9).collect(),
        };
        maker.world.gravity = Vector::NEG_Y * 9.81;
        maker.world.integration_parameters.max_ccd_substeps =
            [0, 1, 1, 1, 4][maker.random.random_range(0..5)];
        for normal in Vector::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            maker.add_wall(Pose::from_parts(
                -normal * ROOM,
                Rotation::from_rotation_arc(Vector::Y, normal),
            ));
        }
        let mut last = None;
        for _ in 0..maker.random.random_range(2..10) {
            last = Some(maker.add_body(last));
        }
        if maker.random.random_ratio(1, 5) {
            maker.add_multibody();
        }
        for _ in 0..[0, 0, 1, 2][maker.random.random_range(0..4)] {
            maker.add_soft_body();
        }
        maker
    }
}

#[derive(Default)]
struct Tally {
    faults: Vec<String>,
    corrected_steps: usize,
    steps_let_go: usize,
    has_broken_rapier: bool,
}

fn kinetic_energy(world: &PhysicsWorld) -> f32 {
    let particles = world.soft_bodies().flat_map(|(_, body)| body.particles());
    let soft = particles.map(|own| own.mass() * own.velocity().length_squared() / 2.0);
    soft.chain(rigid_bodies(world).map(RigidBody::kinetic_energy))
        .sum()
}

fn run(seed: u64, is_guarded: bool) -> Tally {
    let Maker {
        mut world,
        things,
        exempt,
        ..
    } = Maker::new(seed);
    let (mut guard, mut tally) = (Guard::new(), Tally::default());
    // What is kinematic, driven or dominant does work on others, and so does cloth that draws back to its pins.
    let is_pinned = world
        .soft_bodies()
        .any(|(_, own)| own.particles()[0].is_pinned());
    let is_passive = !is_pinned
        && world.multibody_joints.iter().count() == 0
        && world
            .rigid_bodies()
            .all(|(_, own)| !own.is_kinematic() && own.dominance_group() == 0);
    for step in 0..STEPS {
        let before = Snapshot::of(&world);
        guard.before_step(&world.bodies, &world.soft_bodies);
        world.step();
        // A violent tear can give Rapier an infinite speed.
        if !world.physics_pipeline.quarantine().soft_bodies().is_empty() {
            tally.has_broken_rapier = true;
            break;
        }
        let unguarded = kinetic_energy(&world);
        let report = match is_guarded {
            true => guard.after_step(Sets::of(&mut world, &())).unwrap(),
            false => Report::default(),
        };
        let faults = Judge {
            before: &before,
            world: &world,
            report: &report,
            exempt: &exempt,
        }
        .faults(&things);
        tally.faults.extend(
            faults
                .iter()
                .map(|fault| format!("seed {seed}, step {step}: {fault}")),
        );
        // A body that is turned otherwise has a little more or less energy at the same spin.
        let energy = kinetic_energy(&world);
        if is_passive && energy > 1.05 * unguarded {
            tally.faults.push(format!(
                "seed {seed}, step {step}: the energy has grown from {unguarded} to {energy}"
            ));
        }
        tally.corrected_steps += usize::from(report.has_corrections());
        tally.steps_let_go += usize::from(!report.let_go().is_empty());
    }
    tally
}

#[test]
fn nothing_crosses_that_the_report_does_not_name() {
    let seeds = std::env::var("CCD_WORLDS").unwrap_or("0..200".into());
    let (from, to) = seeds
        .split_once("..")
        .expect("CCD_WORLDS must be like 0..10000");
    let seeds = from.parse::<u64>().unwrap()..to.parse().unwrap();
    let tallies: Vec<_> = seeds.into_par_iter().map(|seed| run(seed, true)).collect();
    let faults = Vec::from_iter(tallies.iter().flat_map(|own| own.faults.first()));
    let corrected: usize = tallies.iter().map(|own| own.corrected_steps).sum();
    let let_go: usize = tallies.iter().map(|own| own.steps_let_go).sum();
    let steps = tallies.len() * STEPS;
    let broken = tallies.iter().filter(|own| own.has_broken_rapier).count();
    println!(
        "Of {steps} steps, {corrected} were corrected, and {let_go} let go of a pair. Rapier failed in {broken} worlds."
    );
    assert!(faults.is_empty(), "{} worlds: {faults:#?}", faults.len());
    // Naming everything would pass too, so naming has to be rare.
    assert!(corrected > steps / 4 && let_go < steps / 20 && broken <= tallies.len() / 50);
}

#[test]
fn the_judge_finds_faults_in_most_unguarded_worlds() {
    assert!(
        (0..20)
            .filter(|&seed| !run(seed, false).faults.is_empty())
            .count()
            > 10
    );
}
