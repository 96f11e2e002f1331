//! The guard's time over that of Rapier's own step, both taken in every frame of the same run.
//!
//! `cargo bench` runs all worlds, and `cargo bench -- fin` those with that in their name.

#[expect(dead_code, reason = "some of it is for the tests")]
#[path = "../tests/guard/worlds.rs"]
mod worlds;

use std::time::{Duration, Instant};

use exact_ccd_rapier::{Guard, Sets};
use rapier3d::prelude::*;
use worlds::*;

type Make = fn() -> PhysicsWorld;

const FRAMES: u32 = 90;
/// The runs are the same to the bit, so each frame's best time is its least disturbed.
const RUNS: usize = 3;

/// Hills of a million triangles, 70 m wide.
fn level() -> HeightField {
    let heights = Array2::from_fn(709, 709, |i, j| {
        (0.3 * i as f32).sin() * (0.2 * j as f32).cos()
    });
    HeightField::new(heights, Vector::new(70.0, 0.1, 70.0))
}

fn cloth_on_level(shape: SharedShape) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::new(shape), None);
    throw(&mut world, cloth(Vector::Y), Vector::new(3.0, -10.0, 0.0));
    world
}

fn level_as_mesh() -> SharedShape {
    let (points, triangles) = level().to_trimesh();
    SharedShape::trimesh_with_flags(points, triangles, TriMeshFlags::MERGE_DUPLICATE_VERTICES)
        .unwrap()
}

/// A thousand boxes are poured on the floor, beside and over a cloth on a fin.
fn boxes(has_ccd: bool) -> PhysicsWorld {
    let mut world = cloth_on_fin(10.0);
    for index in 0..1000 {
        let cell = Vector::new(
            (index % 10) as f32 - 1.0,
            (index / 100) as f32 + 3.0,
            (index / 10 % 10) as f32 - 1.0,
        );
        let body = bullet(cell * 0.5, Vector::ZERO).ccd_enabled(has_ccd);
        let body = body.rotation(Vector::new(0.7, 0.4, 0.2) * index as f32);
        world.insert(body, ColliderBuilder::cuboid(0.1, 0.1, 0.1));
    }
    world
}

/// A thousand bodies with CCD stand or roll side by side on some ground, and do not sleep unless they may.
fn crowd(
    ground: ColliderBuilder,
    shape: ColliderBuilder,
    speed: f32,
    can_sleep: bool,
) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ground, None);
    for index in 0..1000 {
        let place = Vector::new(
            (index % 32) as f32 * 0.5 - 16.0,
            0.1,
            (index / 32) as f32 * 0.5 - 8.0,
        );
        let body = bullet(place, Vector::X * speed).angvel(Vector::NEG_Z * speed / 0.1);
        world.insert(
            body.can_sleep(can_sleep).allow_fast_rotation(true),
            shape.clone(),
        );
    }
    world
}

/// Low hills of 20,000 triangles, 50 m wide.
fn meadow() -> ColliderBuilder {
    let heights = Array2::from_fn(101, 101, |i, j| {
        (0.3 * i as f32).sin() * (0.2 * j as f32).cos() - 1.0
    });
    let (points, triangles) = HeightField::new(heights, Vector::new(50.0, 0.05, 50.0)).to_trimesh();
    ColliderBuilder::trimesh(points, triangles).unwrap()
}

fn cube() -> ColliderBuilder {
    ColliderBuilder::cuboid(0.1, 0.1, 0.1)
}

fn ball() -> ColliderBuilder {
    ColliderBuilder::ball(0.1)
}

/// A hundred small bodies of four shapes fall 2 m into a pile.
fn pile() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(floor(0.0), None);
    let shapes = [
        cube(),
        ball(),
        ColliderBuilder::capsule_x(0.05, 0.05),
        ColliderBuilder::cylinder(0.07, 0.1),
    ];
    for index in 0..100 {
        let cell = Vector::from([index % 4, index / 16, index / 4 % 4].map(|own| own as f32));
        let body = bullet(cell * 0.35 + Vector::Y * 2.0, Vector::ZERO)
            .rotation(Vector::new(0.7, 0.4, 0.2) * index as f32);
        world.insert(body, shapes[index / 3 % 4].clone());
    }
    world
}

/// Two equal bullets meet in line in the second step.
fn duel(shape: ColliderBuilder) -> PhysicsWorld {
    two_bullets(
        &shape
            .rotation(Vector::Z * std::f32::consts::FRAC_PI_2)
            .restitution(1.0),
        5.0,
    )
}

/// For each frame, the times of Rapier and of the guard.
fn measure(make: Make, each: fn(&mut PhysicsWorld)) -> (Vec<[Duration; 2]>, usize) {
    let (mut best, mut corrected) = (vec![[Duration::MAX; 2]; FRAMES as usize + 1], 0);
    for _ in 0..RUNS {
        let (mut world, mut guard) = (make(), Guard::new());
        corrected = 0;
        for [rapier, own] in &mut best {
            each(&mut world);
            let began = Instant::now();
            guard.before_step(&world.bodies, &world.soft_bodies);
            let stepping = Instant::now();
            world.step();
            let step = stepping.elapsed();
            let report = guard.after_step(Sets::of(&mut world, &())).unwrap();
            (*rapier, *own) = (step.min(*rapier), (began.elapsed() - step).min(*own));
            corrected += usize::from(report.has_corrections());
        }
    }
    (best, corrected)
}

fn main() {
    let worlds: [(&str, Make); 22] = [
        ("cloth on a fin, 10 m/s", || cloth_on_fin(10.0)),
        ("cloth on a fin, 30 m/s", || cloth_on_fin(30.0)),
        ("cloth on cloth, 10 m/s", || cloth_on_cloth(10.0)),
        ("cloth on cloth, 30 m/s", || cloth_on_cloth(30.0)),
        ("cloth on a mesh of 1M triangles", || {
            cloth_on_level(level_as_mesh())
        }),
        ("cloth on a height field of 1M", || {
            cloth_on_level(SharedShape::new(level()))
        }),
        ("tearing cloth", tearing_cloth),
        ("knot", knot),
        ("FEM block on a blade", || block_on_blade(30.0)),
        ("ball into cloth, 1:1", || ball_into_cloth(1.0, 10.0, 30.0)),
        ("ball into cloth, 100:1", || {
            ball_into_cloth(100.0, 10.0, 30.0)
        }),
        ("cloth and 1,000 boxes", || boxes(false)),
        ("cloth and 1,000 boxes with CCD", || boxes(true)),
        ("two boxes in line", || duel(cube())),
        ("two cylinders in line", || {
            duel(ColliderBuilder::cylinder(0.1, 0.1))
        }),
        ("100 bodies that fall into a pile", pile),
        ("1,000 resting boxes", || {
            crowd(floor(0.0), cube(), 0.0, false)
        }),
        ("1,000 boxes that fall asleep", || {
            crowd(floor(0.0), cube(), 0.0, true)
        }),
        ("1,000 boxes resting on a mesh", || {
            crowd(meadow(), cube(), 0.0, false)
        }),
        ("1,000 balls rolling at 2 m/s", || {
            crowd(floor(0.0), ball(), 2.0, false)
        }),
        ("1,000 balls rolling at 10 m/s", || {
            crowd(floor(0.0), ball(), 10.0, false)
        }),
        ("1,000 balls rolling on a mesh", || {
            crowd(meadow(), ball(), 2.0, false)
        }),
    ];
    let wanted = std::env::args()
        .skip(1)
        .find(|argument| argument != "--bench");
    println!(
        "| World | Frames corrected | Rapier, ms | Guard, ms | Share | Worst frame, ms | First step, ms |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, make) in worlds
        .into_iter()
        .filter(|(name, _)| name.contains(wanted.as_deref().unwrap_or("")))
    {
        let (times, corrected) = measure(make, if name == "knot" { pull } else { |_| {} });
        let milliseconds = |side: usize| times.iter().map(move |own| own[side].as_secs_f64() * 1e3);
        // The first step builds the trees, on both sides.
        let [rapier, guard] =
            [0, 1].map(|side| milliseconds(side).skip(1).sum::<f64>() / f64::from(FRAMES));
        let (share, worst) = (
            100.0 * guard / rapier,
            milliseconds(1).skip(1).fold(0.0, f64::max),
        );
        let first = times[0][1].as_secs_f64() * 1e3;
        println!(
            "| {name} | {corrected} | {rapier:.2} | {guard:.3} | {share:.1}% | {worst:.2} | {first:.1} |"
        );
    }
}
