//! The peak memory of a process that loads a step and finds all its impacts on 2 threads.

use std::process::{Command, Stdio};

use ccd::mesh::Options;
use clap::ValueEnum;

use crate::Result;
use crate::data::Scene;
use crate::meter::{Meter, on_threads, peak_bytes};

#[derive(Clone, Copy, ValueEnum)]
pub enum Case {
    ClothBall,
    Tiled,
    FewNeedles,
    ManyNeedles,
}

impl Case {
    pub fn subject(self) -> &'static str {
        match self {
            Self::ClothBall => "cloth-ball",
            Self::Tiled => "cloth-ball x10",
            Self::FewNeedles => "256 needles",
            Self::ManyNeedles => "2304 needles",
        }
    }

    fn scene(self) -> Result<Scene> {
        Ok(match self {
            Self::ClothBall => Scene::load("cloth-ball")?,
            Self::Tiled => Scene::load("cloth-ball")?.tiled(10),
            Self::FewNeedles => needles(16),
            Self::ManyNeedles => needles(48),
        })
    }
}

/// A square bundle of thin triangles along a diagonal: their boxes all overlap, and none touch.
fn needles(side: u32) -> Scene {
    const PITCH: f64 = 1.0 / 1024.0;
    let mut scene = Scene::default();
    for needle in 0..side * side {
        let [x, y] = [needle % side, needle / side].map(|i| f64::from(i) * PITCH);
        let tip = [x + 1.0, y + 1.0, 1.0];
        let corners = [[x, y, 0.0], [x + PITCH / 4.0, y + PITCH / 8.0, 0.0], tip];
        scene.start.extend(corners);
        scene.end.extend(corners.map(|p| p.map(|x| x + 0.125)));
        scene.triangles.push([0, 1, 2].map(|i| 3 * needle + i));
    }
    scene
}

/// A peak never falls, so each case gets a process of its own.
pub fn measure(case: Case, meter: &Meter) -> Result<()> {
    let name = case.to_possible_value().ok_or("the case has no name")?;
    let output = Command::new(std::env::current_exe()?)
        .args(["--peak-of", name.get_name()])
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("measuring {} failed", case.subject()).into());
    }
    let bytes: f64 = String::from_utf8(output.stdout)?.trim().parse()?;
    meter.report("peak memory", bytes / 1e6, "MB");
    Ok(())
}

pub fn run_and_print_peak(case: Case) -> Result<()> {
    let scene = case.scene()?;
    on_threads(2, || {
        Ok(scene
            .mesh()
            .impacts(&scene.start, &scene.end, Options::new())?)
    })?;
    println!("{}", peak_bytes()?);
    Ok(())
}
