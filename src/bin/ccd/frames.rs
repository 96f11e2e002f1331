//! Which files are the frames, and how they are read.

use std::fs;
use std::path::{Path, PathBuf};

use ccd::io::{Animation, MeshFile, is_mesh_name};
use ccd::mesh::Mesh;

use crate::notes::Notes;
use crate::{Result, output, picture};

#[derive(clap::Args)]
pub struct Frames {
    /// PLY, OBJ, OFF or STL files, or a folder of them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// Join vertices that coincide in every frame
    #[arg(long)]
    weld: bool,
    /// Leave out vertices that no face, line or point uses
    #[arg(long)]
    drop_unused: bool,
    /// Order, read and report the files as an animation, however few they are
    #[arg(long)]
    animation: bool,
}

impl Frames {
    /// `plain_count` is the number of files in the command's short form.
    pub fn is_animation(&self, plain_count: usize) -> bool {
        self.animation || self.paths.len() > plain_count || self.paths.iter().any(|p| p.is_dir())
    }

    /// The files in the order in which they are played.
    pub fn files(&self, plain_count: usize, notes: &mut Notes) -> Result<Vec<PathBuf>> {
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
        let mut files = Vec::new();
        for path in paths {
            match path.is_dir() {
                true => files.extend(folder_frames(&path, notes)?),
                false => files.push(path),
            }
        }
        Ok(files)
    }

    pub fn read(&self, files: &[PathBuf]) -> Animation {
        (Animation::new(files).weld(self.weld)).drop_unused(self.drop_unused)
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

/// The mesh of the last frame, which serves until a frame has other elements.
#[derive(Default)]
pub struct Topology {
    mesh: Option<Mesh>,
    loose_edges: Vec<[u32; 2]>,
}

impl Topology {
    pub fn of(&mut self, file: &MeshFile) -> Result<&mut Mesh> {
        let (vertex_count, triangles) = (file.positions().len(), file.triangles());
        let kept = self.mesh.take().filter(|mesh| {
            (mesh.vertex_count(), mesh.triangles()) == (vertex_count, triangles)
                && self.loose_edges == file.edges()
        });
        let mesh = match kept {
            Some(mesh) => mesh,
            None => Mesh::with_edges(vertex_count, triangles, file.edges())?,
        };
        file.edges().clone_into(&mut self.loose_edges);
        Ok(self.mesh.insert(mesh))
    }
}
