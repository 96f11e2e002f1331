//! Untangles a dressmaker's form and three garments, and draws them before and after.
//!
//! ```text
//! cargo run --release --example untangle -- outfit.png
//! ```

#[expect(
    dead_code,
    reason = "it is shared, and this needs only its still pictures"
)]
#[path = "common/mod.rs"]
mod common;

use std::f64::consts::{PI, TAU};
use std::fs::File;
use std::process::ExitCode;

use ccd::untangle::{Layer, Options, untangle};
use glam::{DVec2, DVec3, dvec2, dvec3};

use common::Result;
use common::frame::{CHALK, DYES, Frame, Look};
use common::render::{Camera, Renderer};
use common::shapes::{self, Shape};

const SIZE: [usize; 2] = [760, 440];

/// A point of the form, moved outwards by `ease`. The form is 1 m tall, and the angle 0 is its front.
fn on_form(angle: f64, height: f64, ease: f64) -> DVec3 {
    let bulge = |at: f64, width: f64| (-((height - at) / width).powi(2)).exp();
    let radius = 0.045 + 0.13 * bulge(0.27, 0.3) + 0.125 * bulge(0.73, 0.16) + ease;
    dvec3(radius * angle.sin(), -0.75 * radius * angle.cos(), height)
}

/// A garment between two heights, with an opening at the front and some folds of 12 mm.
fn garment([hem, collar]: [f64; 2], opening: f64, ease: f64, folds: f64) -> Shape {
    let size = dvec2(TAU - opening, collar - hem);
    shapes::sheet(size, [96, 48], |rest: DVec2| {
        let (angle, height) = (PI + rest.x, (hem + collar) / 2.0 + rest.y);
        let fold = 0.012 * (folds * angle + 4.0 * height).sin() * (folds * height).cos();
        on_form(angle, height, ease + fold)
    })
}

fn run() -> Result<String> {
    let path = std::env::args()
        .nth(1)
        .ok_or("name the PNG file to write")?;
    let file = File::create_new(&path).map_err(|cause| format!("cannot write {path}: {cause}"))?;
    let form = shapes::sheet(dvec2(TAU - 0.05, 0.8), [96, 64], |rest| {
        on_form(rest.x, 0.55 + rest.y, 0.0)
    });
    // They are listed innermost first: the form, a skirt, a shirt and an open jacket.
    let outfit = [
        form,
        garment([0.1, 0.52], 0.05, 0.005, 9.0),
        garment([0.38, 0.87], 0.05, 0.006, 7.0),
        garment([0.44, 0.85], 1.3, 0.009, 5.0),
    ];

    let mut layers = Vec::new();
    for shape in &outfit {
        layers.push(Layer::new(&shape.positions, &shape.triangles)?);
    }
    layers[0] = layers[0].clone().fixed();
    let result = untangle(&layers, Options::new().gap(0.001))?;
    if !result.is_clear() {
        return Err(format!("{} intersections are left", result.intersections().len()).into());
    }

    let (mut frame, mut summary) = (Frame::default(), String::new());
    for (layer, colour) in [CHALK, DYES[3], DYES[1], DYES[0]].into_iter().enumerate() {
        let after = result.positions(layer).iter().map(|&point| point.into());
        for (positions, x) in [
            (outfit[layer].positions.clone(), -0.35),
            (after.collect(), 0.35),
        ] {
            let positions = positions.iter().map(|point| point + DVec3::X * x).collect();
            frame.add(
                &Shape {
                    positions,
                    ..outfit[layer].clone()
                },
                Look::new(colour, None),
            );
        }
        let mean = 1000.0 * result.movement(layer).mean;
        summary += &format!("Layer {layer} has moved by {mean:.1} mm in the mean.\n");
    }
    let camera = Camera::new(DVec3::Z * 0.52, dvec3(0.0, -1.0, 0.15), 1.6);
    let pixels = Renderer { camera, size: SIZE }.render(&frame);
    let mut encoder = png::Encoder::new(file, SIZE[0] as u32, SIZE[1] as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(pixels.as_flattened())?;
    Ok(summary)
}

fn main() -> ExitCode {
    common::exit_with(run())
}
