//! A propeller turns 45° in one step. Its tips move on arcs, and a test along their chords misses a pebble
//! in their way.
//!
//! ```text
//! cargo run --example propeller
//! ```

use ccd::scene::{Body, Scene};
use glam::{Quat, Vec3, vec3};

fn main() -> Result<(), ccd::Error> {
    // Three blades of length 1, about the z axis.
    let blade = [Vec3::ZERO, vec3(1.0, 0.0, -0.1), vec3(1.0, 0.0, 0.1)];
    let turned = |degrees: f32| Quat::from_rotation_z(degrees.to_radians());
    let points = [0.0, 120.0, 240.0].map(|angle| blade.map(|point| turned(angle) * point));
    let (points, triangles) = (points.as_flattened(), [[0, 1, 2], [3, 4, 5], [6, 7, 8]]);
    let pebble = Body::deformable(&[turned(22.5) * vec3(0.96, 0.0, 0.0)], &[])?.radius(0.01);

    let mut scene = Scene::new();
    scene.insert(pebble.clone())?;
    let propeller = scene.insert(Body::scripted(points, &triangles)?)?;
    scene.set_target(
        propeller,
        &Vec::from_iter(points.iter().map(|&point| turned(45.0) * point)),
    )?;
    let on_chords = scene.first_impact()?;
    println!(
        "With vertices on straight lines: {}",
        if on_chords.is_some() {
            "a hit"
        } else {
            "no impact"
        }
    );

    let mut scene = Scene::new();
    let pebble = scene.insert(pebble)?;
    let propeller = scene.insert(Body::rigid(points, &triangles)?)?;
    scene.set_target_pose(propeller, Vec3::ZERO, turned(45.0))?;
    let impact = scene
        .first_impact()?
        .expect("the pebble is within the blades' reach");
    let contact = scene.contact(impact.pair(), impact.time())?;
    println!(
        "As a rigid body: a hit at t = {}, with the normal {:.3?}",
        impact.time(),
        contact.normal()
    );

    let report = scene.resolve()?;
    println!(
        "The blade throws the pebble to {:.3?}",
        scene.positions(pebble)?[0]
    );
    assert!(on_chords.is_none() && report.let_go().is_empty());
    Ok(())
}
