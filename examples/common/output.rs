//! The output folder: a PLY file per frame, an animation, and a picture of the last frame.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Result;
use super::animation::Animation;
use super::frame::{Colour, Frame};
use super::render::{self, Camera, Renderer};
use super::shapes::Shape;

const ANIMATION: &str = "cloth.gif";
const PICTURE: &str = "cloth.png";

/// The part of the command line that says where the output goes.
#[derive(clap::Args)]
pub struct Destination {
    /// The folder for frame_0000.ply…, cloth.gif and cloth.png
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The pictures' width in pixels
    #[arg(long, default_value_t = 640, value_parser = clap::value_parser!(u16).range(16..=4096))]
    width: u16,
    /// Delete an earlier run's frames and pictures from the folder
    #[arg(long)]
    overwrite: bool,
}

pub struct Output {
    folder: PathBuf,
    pub renderer: Renderer,
    animation: Animation<BufWriter<File>>,
    last_picture: Vec<Colour>,
    frames: usize,
}

impl Output {
    /// Refuses a folder that holds an earlier run, unless `overwrite` says to delete that first.
    pub fn create(
        destination: &Destination,
        camera: Camera,
        frames_per_second: u32,
        first_frame: &Frame,
    ) -> Result<Self> {
        let (folder, width) = (&destination.out, usize::from(destination.width));
        let renderer = Renderer {
            camera,
            size: [width, width * 3 / 4],
        };
        fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
        for entry in fs::read_dir(folder).map_err(cannot("list", folder))? {
            let entry = entry.map_err(cannot("list", folder))?;
            if !entry.file_name().to_str().is_some_and(is_output_name) {
                continue;
            }
            let path = entry.path();
            if !destination.overwrite {
                let advice = "choose another folder, or pass --overwrite to delete that run";
                return Err(format!("{} is from an earlier run: {advice}", path.display()).into());
            }
            fs::remove_file(&path).map_err(cannot("delete", &path))?;
        }

        let path = folder.join(ANIMATION);
        let file = create(&path).map_err(cannot("write", &path))?;
        let size = renderer.size.map(|pixels| pixels as u16);
        let delay = 100_u32.div_ceil(frames_per_second) as u16;
        let animation = Animation::new(file, size, delay, &render::base_colours(first_frame));
        Ok(Self {
            folder: folder.to_owned(),
            renderer,
            animation: animation.map_err(cannot("write", &path))?,
            last_picture: Vec::new(),
            frames: 0,
        })
    }

    pub fn add_frame(&mut self, frame: &Frame) -> Result<()> {
        let path = self.folder.join(format!("frame_{:04}.ply", self.frames));
        write_ply(&path, &frame.shape).map_err(cannot("write", &path))?;
        self.frames += 1;
        self.last_picture = self.renderer.render(frame);
        let added = self.animation.add(&self.last_picture);
        Ok(added.map_err(cannot("write", &self.folder.join(ANIMATION)))?)
    }

    pub fn finish(self) -> Result<()> {
        let finished = self.animation.finish();
        finished.map_err(cannot("write", &self.folder.join(ANIMATION)))?;
        let path = self.folder.join(PICTURE);
        let written = write_png(&path, self.renderer.size, &self.last_picture);
        Ok(written.map_err(cannot("write", &path))?)
    }
}

fn is_output_name(name: &str) -> bool {
    let number = name
        .strip_prefix("frame_")
        .and_then(|rest| rest.strip_suffix(".ply"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
        || [ANIMATION, PICTURE].contains(&name)
}

fn cannot<E: Display>(action: &str, path: &Path) -> impl Fn(E) -> String {
    move |cause| format!("cannot {action} {}: {cause}", path.display())
}

fn create(path: &Path) -> io::Result<BufWriter<File>> {
    File::create_new(path).map(BufWriter::new)
}

/// Binary, so the file holds the very positions that were certified.
fn write_ply(path: &Path, shape: &Shape) -> io::Result<()> {
    let mut file = create(path)?;
    writeln!(file, "ply\nformat binary_little_endian 1.0")?;
    writeln!(file, "element vertex {}", shape.positions.len())?;
    writeln!(
        file,
        "property double x\nproperty double y\nproperty double z"
    )?;
    writeln!(file, "element face {}", shape.triangles.len())?;
    writeln!(file, "property list uchar int vertex_indices")?;
    if !shape.edges.is_empty() {
        writeln!(file, "element edge {}", shape.edges.len())?;
        writeln!(file, "property int vertex1\nproperty int vertex2")?;
    }
    writeln!(file, "end_header")?;
    for position in &shape.positions {
        file.write_all(position.to_array().map(f64::to_le_bytes).as_flattened())?;
    }
    for triangle in &shape.triangles {
        file.write_all(&[3])?;
        file.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
    }
    for edge in &shape.edges {
        file.write_all(edge.map(u32::to_le_bytes).as_flattened())?;
    }
    file.flush()
}

fn write_png(path: &Path, [width, height]: [usize; 2], pixels: &[Colour]) -> Result<()> {
    let mut encoder = png::Encoder::new(create(path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}
