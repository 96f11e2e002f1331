//! The output folder: a PLY file per frame, an animation, and a picture of the last frame.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::animation::Animation;
use crate::render::{self, Renderer};
use crate::simulation::FRAMES_PER_SECOND;
use crate::world::{Colour, World};

const ANIMATION: &str = "cloth.gif";
const PICTURE: &str = "cloth.png";

pub struct Output {
    folder: PathBuf,
    renderer: Renderer,
    animation: Animation<BufWriter<File>>,
    last_picture: Vec<Colour>,
    frames: usize,
}

impl Output {
    /// Refuses a folder that holds an earlier run, unless `overwrite` says to delete that first.
    pub fn create(
        folder: &Path,
        overwrite: bool,
        renderer: Renderer,
        world: &World,
    ) -> Result<Self> {
        fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
        for entry in fs::read_dir(folder).map_err(cannot("list", folder))? {
            let entry = entry.map_err(cannot("list", folder))?;
            if !entry.file_name().to_str().is_some_and(is_output_name) {
                continue;
            }
            let path = entry.path();
            if !overwrite {
                let advice = "choose another folder, or pass --overwrite to delete that run";
                return Err(format!("{} is from an earlier run: {advice}", path.display()).into());
            }
            fs::remove_file(&path).map_err(cannot("delete", &path))?;
        }

        let path = folder.join(ANIMATION);
        let file = create(&path).map_err(cannot("write", &path))?;
        let size = renderer.size.map(|pixels| pixels as u16);
        let delay = (100 / FRAMES_PER_SECOND) as u16;
        let animation = Animation::new(file, size, delay, &render::base_colours(world));
        Ok(Self {
            folder: folder.to_owned(),
            renderer,
            animation: animation.map_err(cannot("write", &path))?,
            last_picture: Vec::new(),
            frames: 0,
        })
    }

    pub fn add_frame(&mut self, world: &World) -> Result<()> {
        let path = self.folder.join(format!("frame_{:04}.ply", self.frames));
        write_ply(&path, world).map_err(cannot("write", &path))?;
        self.frames += 1;
        self.last_picture = self.renderer.render(world);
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
fn write_ply(path: &Path, world: &World) -> io::Result<()> {
    let mut file = create(path)?;
    writeln!(file, "ply\nformat binary_little_endian 1.0")?;
    writeln!(file, "element vertex {}", world.positions.len())?;
    writeln!(
        file,
        "property double x\nproperty double y\nproperty double z"
    )?;
    writeln!(file, "element face {}", world.triangles.len())?;
    writeln!(file, "property list uchar int vertex_indices\nend_header")?;
    for position in &world.positions {
        file.write_all(position.to_array().map(f64::to_le_bytes).as_flattened())?;
    }
    for triangle in &world.triangles {
        file.write_all(&[3])?;
        file.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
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
