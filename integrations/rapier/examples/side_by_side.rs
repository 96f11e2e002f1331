//! Draws one world twice: Rapier alone on the left, and with the guard on the right.
//!
//! It writes the GIF that its argument names, with the renderer of the library's own examples.

#![expect(
    dead_code,
    reason = "the modules are shared, and this needs a part of each"
)]

#[path = "../../../examples/common/animation.rs"]
mod animation;
#[path = "../../../examples/common/frame.rs"]
mod frame;
#[path = "../../../examples/common/raster.rs"]
mod raster;
#[path = "../../../examples/common/render.rs"]
mod render;
#[path = "../../../examples/common/shapes.rs"]
mod shapes;
#[path = "../tests/guard/worlds.rs"]
mod worlds;

use std::fs::File;
use std::io::BufWriter;

use exact_ccd_rapier::Guard;
use frame::{DYES, Frame, Look, STEEL};
use glam::{DVec2, DVec3, dvec3};
use rapier3d::prelude::*;
use render::{Camera, Renderer};
use shapes::Shape;

const SIZE: [usize; 2] = [360, 330];
const FRAMES: usize = 75;

/// A cloth is thrown at 20 m/s at one that is pinned, and a heavy ball follows it.
fn world() -> PhysicsWorld {
    let mut world = worlds::cloth_on_cloth(20.0);
    let ball = RigidBodyBuilder::dynamic().translation(Vector::new(0.1, 3.5, -0.1));
    world.insert(
        ball.linvel(Vector::NEG_Y * 4.0),
        ColliderBuilder::ball(0.07).mass(2.0),
    );
    world
}

/// The renderer's up is z.
fn turned(point: Vector) -> DVec3 {
    dvec3(point.z.into(), point.x.into(), point.y.into())
}

fn picture(world: &PhysicsWorld) -> Frame {
    let mut frame = Frame::default();
    for ((_, body), colour) in world.soft_bodies().zip([DYES[3], DYES[0]]) {
        let cell = |index: usize| DVec2::new((index / 24) as f64, (index % 24) as f64);
        let shape = Shape {
            positions: body.particle_positions().map(turned).collect(),
            rest: (0..body.num_particles()).map(cell).collect(),
            triangles: body.boundary().iter().map(|&[a, b, c]| [a, c, b]).collect(),
            edges: Vec::new(),
        };
        frame.add(&shape, Look::new(colour, Some(23.0 / 6.0)));
    }
    for (_, collider) in world.all_colliders() {
        if let Some(ball) = collider.shape().as_ball() {
            let place = |point| point + turned(collider.translation());
            frame.add(
                &shapes::capsule(ball.radius.into(), 0.0, 8, place),
                Look::new(STEEL, None),
            );
        }
    }
    frame
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("give the name of the GIF to write")?;
    let file = File::create(&path).map_err(|cause| format!("cannot write {path}: {cause}"))?;
    let camera = Camera::new(dvec3(0.0, 0.0, -0.15), dvec3(1.0, 0.5, 0.42), 1.9);
    let renderer = Renderer { camera, size: SIZE };

    let (mut alone, mut guarded, mut guard) = (world(), world(), Guard::new());
    let (size, colours) = (
        [2 * SIZE[0] as u16, SIZE[1] as u16],
        render::base_colours(&picture(&alone)),
    );
    let mut animation = animation::Animation::new(BufWriter::new(file), size, 6, &colours)?;
    for _ in 0..FRAMES {
        let [left, right] = [&alone, &guarded].map(|world| renderer.render(&picture(world)));
        let rows = left.chunks(SIZE[0]).zip(right.chunks(SIZE[0]));
        animation.add(&Vec::from_iter(
            rows.flat_map(|(left, right)| left.iter().chain(right))
                .copied(),
        ))?;
        alone.step();
        guard.step(&mut guarded)?;
    }
    Ok(animation.finish()?)
}
