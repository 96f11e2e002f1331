//! Runs a world and looks at each of its frames, with none of the guard's code.

use ccd::mesh::Mesh;
use exact_ccd_rapier::{Guard, Sets};
use rapier3d::prelude::*;

use crate::worlds::Frame;

impl Frame {
    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::with_edges(self.points.len(), &self.triangles, &self.edges).unwrap();
        mesh.set_obstacles(self.first_rigid..self.points.len() as u32)
            .unwrap();
        mesh.without_unused_vertices()
    }
}

pub fn is_tangled(world: &PhysicsWorld) -> bool {
    let frame = Frame::of(world);
    frame.mesh().is_tangled(&frame.points).unwrap()
}

/// Kinetic energy and that of gravity. What is stored in stretching is not counted.
pub fn energy(world: &PhysicsWorld) -> f32 {
    let of = |mass: f32, position| -mass * world.gravity.dot(position);
    let soft = particles(world).map(|own| {
        own.mass() * own.velocity().length_squared() / 2.0 + of(own.mass(), own.position())
    });
    let rigid =
        rigid_bodies(world).map(|own| own.kinetic_energy() + of(own.mass(), own.center_of_mass()));
    soft.chain(rigid).sum()
}

pub fn momentum(world: &PhysicsWorld) -> Vector {
    let soft = particles(world).map(|own| own.velocity() * own.mass());
    soft.chain(rigid_bodies(world).map(|own| own.linvel() * own.mass()))
        .sum()
}

fn particles(world: &PhysicsWorld) -> impl Iterator<Item = &SoftBodyParticle> {
    let all = world.soft_bodies().flat_map(|(_, body)| body.particles());
    all.filter(|own| !own.is_pinned())
}

pub fn rigid_bodies(world: &PhysicsWorld) -> impl Iterator<Item = &RigidBody> {
    let all = world.rigid_bodies().map(|(_, body)| body);
    all.filter(|body| body.body_type() == RigidBodyType::Dynamic)
}

/// The position and the velocity of every free particle and dynamic body.
pub fn states(world: &PhysicsWorld) -> Vec<[Vector; 2]> {
    let rigid = rigid_bodies(world).map(|own| [own.center_of_mass(), own.linvel()]);
    particles(world)
        .map(|own| [own.position(), own.velocity()])
        .chain(rigid)
        .collect()
}

#[derive(Debug, Default)]
pub struct Audit {
    pub tangled_frames: usize,
    pub corrected_frames: usize,
    pub frames_let_go: usize,
    /// The most frames in a row for which something stood still though its speed was over 1 m/s.
    pub longest_hang: usize,
    /// The most energy of any frame, the last frame's, and the most that the guard added to one. Each
    /// is over the energy at the start.
    pub peak_energy: f32,
    pub last_energy: f32,
    pub added_energy: f32,
}

impl Audit {
    /// What holds for every guarded world that starts clear, and in which the guard is needed.
    #[track_caller]
    pub fn assert_is_guarded(&self) {
        assert_eq!(
            (self.tangled_frames, self.frames_let_go),
            (0, 0),
            "{self:?}"
        );
        assert!(
            self.corrected_frames > 0 && self.longest_hang <= 2,
            "{self:?}"
        );
    }

    /// The guard may lift what it stops by a little, against gravity.
    #[track_caller]
    pub fn assert_energy_does_not_grow(&self) {
        assert!(
            self.peak_energy <= 1.01 && self.added_energy <= 0.01,
            "{self:?}"
        );
    }
}

/// Steps a world, with or without a guard.
pub fn run(world: &mut PhysicsWorld, is_guarded: bool, frames: usize) -> Audit {
    run_with(world, is_guarded, frames, |_| {})
}

/// `each` is called before every step.
pub fn run_with(
    world: &mut PhysicsWorld,
    is_guarded: bool,
    frames: usize,
    mut each: impl FnMut(&mut PhysicsWorld),
) -> Audit {
    let (mut guard, mut audit) = (Guard::new(), Audit::default());
    let (first_energy, mut hangs) = (energy(world), Vec::new());
    for _ in 0..frames {
        each(world);
        let before = states(world);
        guard.before_step(&world.bodies, &world.soft_bodies);
        world.step();
        let unguarded = energy(world) / first_energy;
        if is_guarded {
            let report = guard.after_step(Sets::of(world, &())).unwrap();
            audit.corrected_frames += usize::from(report.has_corrections());
            audit.frames_let_go += usize::from(!report.let_go().is_empty());
        }
        audit.tangled_frames += usize::from(is_tangled(world));
        audit.last_energy = energy(world) / first_energy;
        audit.peak_energy = audit.peak_energy.max(audit.last_energy);
        audit.added_energy = audit.added_energy.max(audit.last_energy - unguarded);
        hangs.resize(before.len(), 0);
        for (([start, _], [end, velocity]), hang) in
            before.into_iter().zip(states(world)).zip(&mut hangs)
        {
            let is_hanging = start.distance(end) < 1e-4 && velocity.length() > 1.0;
            *hang = if is_hanging { *hang + 1 } else { 0 };
            audit.longest_hang = audit.longest_hang.max(*hang);
        }
    }
    audit
}

/// Runs two copies of a world, of which one is guarded, and compares every frame's bits.
#[track_caller]
pub fn assert_is_left_alone(make: impl Fn() -> PhysicsWorld, frames: usize) {
    let (mut guard, mut guarded, mut control) = (Guard::new(), make(), make());
    let bits = |world: &PhysicsWorld| {
        let turns = rigid_bodies(world).map(|own| [own.rotation().xyz(), own.angvel()]);
        let all = states(world).into_iter().chain(turns).flatten();
        Vec::from_iter(all.map(|vector| vector.to_array().map(f32::to_bits)))
    };
    for frame in 0..frames {
        let report = guard.step(&mut guarded).unwrap();
        control.step();
        assert!(!report.has_corrections(), "frame {frame}: {report:?}");
        assert!(bits(&guarded) == bits(&control), "frame {frame}");
    }
}
