//! Where `untangle` writes each frame of each layer. All of it is checked before any work is done.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::frames::frames_in;
use crate::notes::Notes;
use crate::output::{name, place};

#[derive(clap::Args)]
pub struct Destination {
    /// Write each file as FOLDER/name.ext, and each folder's frames as FOLDER/name/frame.ext
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Replace earlier outputs. Inputs are never replaced
    #[arg(long)]
    overwrite: bool,
}

impl Destination {
    /// The output of each of the `inputs`, which are the frames of the `layers`.
    pub fn plan(
        &self,
        layers: &[PathBuf],
        inputs: &[Vec<PathBuf>],
        notes: &mut Notes,
    ) -> Result<Vec<Vec<PathBuf>>> {
        let known_inputs = Inputs::new(inputs)?;
        let mut owners = HashMap::new();
        let mut outputs = Vec::new();
        for (layer, frames) in layers.iter().zip(inputs) {
            let own_name = last_name(layer)?;
            let target = self.out.join(&own_name);
            // Many file systems do not tell upper case from lower.
            if let Some(other) = owners.insert(own_name.to_string_lossy().to_lowercase(), layer) {
                let (other, layer, target) = (name(other), name(layer), name(&target));
                let problem = format!("{other} and {layer} would both be written to {target}");
                return Err(format!("{problem}: give them different names").into());
            }
            let output = |frame: &PathBuf| match layer.is_dir() {
                true => Ok(target.join(last_name(frame)?)),
                false => Ok(target.clone()),
            };
            let files = frames.iter().map(output).collect::<Result<Vec<_>>>()?;
            for file in &files {
                self.check(file, &known_inputs)?;
            }
            if target.is_dir() {
                note_other_frames(&target, &files, notes);
            }
            outputs.push(files);
        }
        Ok(outputs)
    }

    fn check(&self, output: &Path, inputs: &Inputs) -> Result<()> {
        let problem = if let Some(input) = inputs.same_as(output) {
            let input = name(input);
            format!(
                "will not overwrite this file, as it is the input {input}: choose another --out"
            )
        } else if output.is_dir() {
            "a folder is in the way of this output".to_owned()
        } else if output.symlink_metadata().is_ok() && !self.overwrite {
            "will not overwrite this file without --overwrite".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("{}: {problem}", name(output)).into())
    }
}

/// The name of a file or folder, also if it is given as `.` or `..`.
fn last_name(path: &Path) -> Result<OsString> {
    let real = || Some(path.canonicalize().ok()?.file_name()?.to_owned());
    (path.file_name().map(OsString::from).or_else(real))
        .ok_or_else(|| format!("{}: this has no name to give its output", name(path)).into())
}

/// What a longer run has left would be played with the new frames.
fn note_other_frames(folder: &Path, outputs: &[PathBuf], notes: &mut Notes) {
    let outputs = HashSet::<&PathBuf>::from_iter(outputs);
    let present = frames_in(folder, &mut Notes::default()).unwrap_or_default();
    if let Some(other) = present.iter().find(|file| !outputs.contains(file)) {
        let (folder, other) = (name(folder), name(other));
        notes.add(format!(
            "{folder} also holds frames that are not from this run, such as {other}"
        ));
    }
}

/// The size of a file and the time of its last change, which are the same through any link to it.
type Stamp = (u64, Option<std::time::SystemTime>);

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}

/// The inputs by their stamps, so that an output is not compared with each of thousands of frames.
struct Inputs<'a>(HashMap<Stamp, Vec<&'a Path>>);

impl<'a> Inputs<'a> {
    fn new(inputs: &'a [Vec<PathBuf>]) -> Result<Self> {
        let mut by_stamp = HashMap::<_, Vec<&Path>>::new();
        for input in inputs.iter().flatten() {
            let metadata = input.metadata().map_err(|error| about(input, error))?;
            if !metadata.is_file() {
                return Err(format!(
                    "{}: a layer is read twice, so it must be a regular file",
                    name(input)
                )
                .into());
            }
            by_stamp.entry(stamp(&metadata)).or_default().push(input);
        }
        Ok(Self(by_stamp))
    }

    fn same_as(&self, path: &Path) -> Option<&'a Path> {
        let candidates = self.0.get(&stamp(&path.metadata().ok()?))?;
        let is_same = |input: &&Path| same_file::is_same_file(input, path).unwrap_or(false);
        candidates.iter().copied().find(is_same)
    }
}

/// Also refuses a picture that would take the place of an output.
pub fn create_folders(outputs: &[Vec<PathBuf>], picture: Option<&Path>) -> Result<()> {
    for folder in outputs.iter().filter_map(|files| files[0].parent()) {
        let problem = |error| format!("{}: cannot make this folder: {error}", name(folder));
        fs::create_dir_all(folder).map_err(problem)?;
    }
    let picture = picture.and_then(place);
    let is_picture = |output: &&PathBuf| picture.is_some() && place(output) == picture;
    match outputs.iter().flatten().find(is_picture) {
        Some(output) => Err(format!(
            "--ply names {}, which is the output of a layer",
            name(output)
        )
        .into()),
        None => Ok(()),
    }
}

/// Replaces a link itself, and not the file that it leads to.
pub fn write(output: &Path, bytes: &[u8]) -> Result<()> {
    let removed = fs::remove_file(output).or_else(|error| match error.kind() {
        ErrorKind::NotFound => Ok(()),
        _ => Err(error),
    });
    let written = removed.and_then(|()| File::create_new(output)?.write_all(bytes));
    Ok(written.map_err(|error| about(output, error))?)
}

pub fn copy(input: &Path, output: &Path) -> Result<()> {
    write(
        output,
        &fs::read(input).map_err(|error| about(input, error))?,
    )
}

fn about(path: &Path, error: io::Error) -> String {
    format!("{}: {error}", name(path))
}
