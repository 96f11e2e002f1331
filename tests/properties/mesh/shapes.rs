//! Large sheets that run into themselves, each in a way that a shortcut could overlook.
//!
//! Their edges are about 1 long.

use super::step::Step;
use crate::generate::{grid_point, pick, rotation};
use crate::runner::Random;
use glam::{DVec3, dvec3};
use rand::{Rng, seq::SliceRandom};
use std::f64::consts::TAU;

/// Flat at the start but for slight bumps, and at the end crumpled through itself.
pub fn crumpled(random: &mut Random) -> Step {
    let waves = [(); 6].map(|()| {
        (
            noise(0.9, random),
            noise(1.3, random),
            random.random::<f64>(),
        )
    });
    sheet([36, 36], random, |x, y, random| {
        let flat = dvec3(x, y, 0.0);
        let wave =
            |&(k, size, phase): &(DVec3, DVec3, f64)| size * (k.dot(flat) + TAU * phase).sin();
        let crumpled = flat * 0.7 + waves.iter().map(wave).sum::<DVec3>();
        [flat + noise(0.1, random), crumpled + noise(0.4, random)]
    })
}

/// Open pleats, of which one is pressed exactly flat and one on through itself.
pub fn pleated(random: &mut Random) -> Step {
    // The sheet turns back after every 4 cells, and each layer rises at a slope of its own.
    let open = [(); 16].map(|()| pick(&[0.125, 0.25], random));
    let mut pressed = [0.25; 16];
    // Two layers coincide when their slopes sum to 0, and have changed places when to less.
    pressed[random.random_range(5..8)..][..2].copy_from_slice(&[0.0, 0.0]);
    pressed[random.random_range(10..14)..][..2].copy_from_slice(&[0.125, -0.3125]);
    let height = |x: f64, slopes: [f64; 16]| -> f64 {
        let rise = |(layer, slope): (u8, f64)| slope * (x - 4.0 * f64::from(layer)).clamp(0.0, 4.0);
        (0..).zip(slopes).map(rise).sum()
    };
    sheet([64, 16], random, |x, y, _| {
        let across = (x % 8.0 - 4.0).abs();
        [open, pressed].map(|slopes| dvec3(across, y, height(x, slopes)))
    })
}

/// A gentle roll whose outer turn tightens through the inner one. No neighbours come near.
pub fn rolled(random: &mut Random) -> Step {
    let turn = random.random_range(60.0..70.0);
    sheet([90, 14], random, |x, y, _| {
        let (sin, cos) = (TAU * x / turn).sin_cos();
        [0.8, 0.15 * (y - 7.3)].map(|growth| {
            let radius = 10.0 + growth * x / turn;
            dvec3(radius * cos, y + 0.01 * x, radius * sin)
        })
    })
}

/// A ramp that winds twice round its middle vertex, as `z ↦ z²` does, and tips through itself.
///
/// Every normal stays close to the vertical, so only the outline shows that the sheet overlaps.
pub fn wound(random: &mut Random) -> Step {
    let tilts = [(); 2].map(|()| noise(0.05, random));
    sheet([34, 34], random, |x, y, _| {
        let p = dvec3(x - 17.0, y - 17.0, 0.0);
        let radius = p.length().max(1.0);
        let around = dvec3(p.x * p.x - p.y * p.y, 2.0 * p.x * p.y, 0.0) / radius;
        tilts.map(|tilt| around.with_z(tilt.dot(p)))
    })
}

/// A smooth sheet in which a few lone vertices slide over their neighbours. Half of it is level.
pub fn snagged(random: &mut Random) -> Step {
    sheet([36, 36], random, |x, y, random| {
        let place =
            |x: f64, y: f64| dvec3(x, y, 0.01 * (x - 18.0).max(0.0).powi(2) * (0.1 * y).cos());
        let slide = noise(1.8, random) * f64::from(random.random_ratio(1, 20));
        [place(x, y), place(x + slide.x, y + slide.y)]
    })
}

/// A grid of cells, each cut along either diagonal. `path` gives a vertex's start and end.
fn sheet(
    [columns, rows]: [u32; 2],
    random: &mut Random,
    path: impl Fn(f64, f64, &mut Random) -> [DVec3; 2],
) -> Step {
    let mut step = Step::default();
    for j in 0..=rows {
        for i in 0..=columns {
            let a = step.add_vertex(path(i.into(), j.into(), random));
            if i < columns && j < rows {
                let [b, c, d] = [a + 1, a + columns + 2, a + columns + 1];
                let cuts = [[[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]]];
                step.triangles.extend(pick(&cuts, random));
            }
        }
    }
    step
}

fn noise(size: f64, random: &mut Random) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.random_range(-size..size)))
}

impl Step {
    /// Adds rods and particles that run into the sheet and into each other.
    pub fn with_debris(mut self, random: &mut Random) -> Self {
        let sheet = self.vertices();
        for _ in 0..20 {
            let anchor = random.random_range(sheet.clone());
            let [from, to] =
                [&self.start, &self.end].map(|frame| DVec3::from(frame[anchor as usize]));

            // A thread hangs from the sheet, and a particle lands on its anchor.
            let mut last = anchor;
            for _ in 0..3 {
                let next = self.add_vertex([from, to].map(|p| p + noise(1.5, random)));
                self.edges.push([last, next]);
                last = next;
            }
            self.add_vertex([from + noise(2.0, random), to]);

            // A rod's middle and two particles meet halfway, on a grid so that they do so exactly.
            let meeting = ((from + to) * 2.0).round() / 4.0;
            let mut through = |point: DVec3| {
                let half = DVec3::from(grid_point(64, random)) / 64.0;
                self.add_vertex([point - half, point + half])
            };
            let arm = dvec3(0.5, 0.25, 0.75);
            let [a, b, _, _] = [arm, -arm, DVec3::ZERO, DVec3::ZERO].map(|p| through(meeting + p));
            self.edges.push([a, b]);
        }
        self
    }

    /// Turns the step off the axes, lets it drift, mixes the triangles' order and winding, and
    /// makes obstacles of a quarter of the vertices.
    pub fn disordered(mut self, random: &mut Random) -> Self {
        let (turn, drift) = (rotation(random), noise(0.5, random));
        for (frame, shift) in [(&mut self.start, DVec3::ZERO), (&mut self.end, drift)] {
            for point in frame {
                *point = (turn * DVec3::from(*point) + shift).into();
            }
        }
        self.triangles.shuffle(random);
        for triangle in &mut self.triangles {
            triangle.shuffle(random);
        }
        self.obstacles = (0..self.vertices().end / 4).collect();
        self
    }

    fn add_vertex(&mut self, [from, to]: [DVec3; 2]) -> u32 {
        self.start.push(from.into());
        self.end.push(to.into());
        self.vertices().end - 1
    }
}
