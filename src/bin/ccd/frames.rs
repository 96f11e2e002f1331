//! Which files are the frames, and which the parts of a scene.

use std::fs;
use std::path::{Path, PathBuf};

use ccd::io::is_mesh_name;

use crate::notes::Notes;
use crate::parts::{Cleaning, Parts};
use crate::{Result, output, picture};

#[derive(clap::Args)]
pub struct Frames {
    /// PLY, OBJ, OFF or STL files, or a folder of them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// Take each file, or each folder of frames, as a part of one scene
    #[arg(long)]
    together: bool,
    #[command(flatten)]
    cleaning: Cleaning,
    /// Order, read and report the files as an animation, however few they are
    #[arg(long)]
    animation: bool,
}

impl Frames {
    /// `plain_count` is the number of files in the command's short form.
    pub fn is_animation(&self, plain_count: usize) -> bool {
        let has_many_frames = !self.together && self.paths.len() > plain_count;
        self.animation || has_many_frames || self.paths.iter().any(|p| p.is_dir())
    }

    /// Without `--together` there is one part, and all files are its frames.
    pub fn parts(&self, plain_count: usize, notes: &mut Notes) -> Result<Parts> {
        Ok(Parts {
            files: match self.together {
                true => side_by_side(&self.paths, notes)?,
                false => vec![self.files(plain_count, notes)?],
            },
            names_files: self.together,
            cleaning: self.cleaning,
        })
    }

    /// Files with other topologies were perhaps never meant as frames.
    pub fn on_topology_change(&self, notes: &mut Notes) {
        if !self.together && self.paths.len() > 1 {
            let text = "the files are taken as frames of one mesh, but differ in topology: \
                        if they are parts of one scene, add --together";
            notes.add(text.to_owned());
        }
    }

    /// The files in the order in which they are played.
    fn files(&self, plain_count: usize, notes: &mut Notes) -> Result<Vec<PathBuf>> {
        let mut paths = self.paths.clone();
        if self.is_animation(plain_count) {
            // A shell lists frame_10 before frame_2. Names such as start, middle and end stay as given.
            for series in paths.chunk_by_mut(|a, b| series_name(a) == series_name(b)) {
                series.sort_by(|a, b| natural_order(a, b));
            }
            if paths != self.paths {
                notes.add("the files are taken in the order of their numbers".to_owned());
            }
        }
        let files = paths.iter().map(|path| frames_in(path, notes));
        Ok(files.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The frames of each path, of which all folders must have equally many.
pub fn side_by_side(paths: &[PathBuf], notes: &mut Notes) -> Result<Vec<Vec<PathBuf>>> {
    let files = paths.iter().map(|path| frames_in(path, notes));
    let files = files.collect::<Result<Vec<_>>>()?;
    let counts = paths.iter().zip(files.iter().map(Vec::len));
    let mut folders = counts.filter(|(path, _)| path.is_dir());
    if let Some((first, count)) = folders.next()
        && let Some((other, other_count)) = folders.find(|folder| folder.1 != count)
    {
        let (first, other) = (first.display(), other.display());
        return Err(format!(
            "{first} and {other} have {count} and {other_count} frames: folders need equally \
             many, and what stands still is given as a single file"
        )
        .into());
    }
    Ok(files)
}

pub fn frames_in(path: &Path, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    match path.is_dir() {
        true => folder_frames(path, notes),
        false => Ok(vec![path.to_owned()]),
    }
}

/// The path without its extension, with only a `0` for each run of digits.
fn series_name(path: &Path) -> Vec<char> {
    let name = path.with_extension("").to_string_lossy().to_lowercase();
    let mut name = Vec::from_iter(
        name.chars()
            .map(|c| if c.is_ascii_digit() { '0' } else { c }),
    );
    name.dedup_by(|a, b| [*a, *b] == ['0'; 2]);
    name
}

fn natural_order(a: &Path, b: &Path) -> std::cmp::Ordering {
    let [a_name, b_name] = [a, b].map(|path| path.to_string_lossy().to_lowercase());
    alphanumeric_sort::compare_str(a_name, b_name).then_with(|| a.cmp(b))
}

/// The mesh files directly in a folder, without hidden ones and this program's pictures.
fn folder_frames(folder: &Path, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let named = |error| format!("{}: {error}", folder.display());
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(named)? {
        let entry = entry.map_err(named)?;
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") || !is_mesh_name(&path) || path.is_dir() {
            continue;
        }
        match output::starts_with(&path, picture::FIRST_LINES)? {
            true => notes.add(format!("skipped {}, which --ply wrote", path.display())),
            false => files.push(path),
        }
    }
    files.sort_by(|a, b| natural_order(a, b));
    if let Some([a, b]) = files
        .windows(2)
        .find(|w| w[0].file_stem() == w[1].file_stem())
    {
        let (a, b) = (a.display(), b.display());
        let advice = "give the files of one format, as with FOLDER/*.obj";
        return Err(format!("{a} and {b} seem to be the same frame: {advice}").into());
    }
    if files.is_empty() {
        let folder = folder.display();
        return Err(format!("{folder}: the folder holds no .ply, .obj, .off or .stl file").into());
    }
    Ok(files)
}
