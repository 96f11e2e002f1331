//! `--fix` and `--fix-vertices`: what `untangle` must not move.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ccd::io::AnimationFrame;

use crate::Result;
use crate::output::name;

#[derive(clap::Args)]
pub struct Fixing {
    /// Keep this one of the layers where it is
    #[arg(long, value_name = "FILE_OR_FOLDER")]
    fix: Vec<PathBuf>,
    /// Keep some vertices of one of the layers where they are, such as 0,5,10-20, counted from 0
    #[arg(long, num_args = 2, value_names = ["FILE_OR_FOLDER", "LIST"])]
    fix_vertices: Vec<OsString>,
}

/// What is fixed of one layer.
#[derive(Clone, Default)]
pub struct Fixed {
    pub is_whole: bool,
    /// In the file's numbering.
    ranges: Vec<RangeInclusive<u32>>,
}

impl Fixing {
    pub fn of_each(&self, layers: &[PathBuf]) -> Result<Vec<Fixed>> {
        let mut fixed = vec![Fixed::default(); layers.len()];
        // A single file among folders has one output for all frames, so it cannot give way in any.
        if layers.iter().any(|layer| layer.is_dir()) {
            (fixed.iter_mut().zip(layers))
                .for_each(|(fixed, layer)| fixed.is_whole = !layer.is_dir());
        }
        for path in &self.fix {
            fixed[find_layer(layers, path, "--fix")?].is_whole = true;
        }
        for [path, list] in self.fix_vertices.as_chunks().0 {
            let layer = find_layer(layers, Path::new(path), "--fix-vertices")?;
            fixed[layer].ranges.extend(ranges(&list.to_string_lossy())?);
        }
        Ok(fixed)
    }
}

impl Fixed {
    /// The listed vertices, in the numbering of the frame's mesh. Fixing one side of a welded seam fixes both.
    pub fn vertices(&self, frame: &AnimationFrame) -> Result<Vec<u32>> {
        let count = frame.file().positions().len();
        let mut lasts = self.ranges.iter().map(|range| *range.end());
        if let Some(vertex) = lasts.find(|&last| last as usize >= count) {
            return Err(format!(
                "{}: vertex {vertex} of --fix-vertices is out of range: there are {count} \
                 vertices, counted from 0",
                name(frame.path())
            )
            .into());
        }
        let listed = self.ranges.iter().cloned().flatten();
        Ok(listed.filter_map(|v| frame.vertex_in_mesh(v)).collect())
    }
}

fn find_layer(layers: &[PathBuf], path: &Path, option: &str) -> Result<usize> {
    let is_it = |layer: &PathBuf| same_file::is_same_file(layer, path).unwrap_or(false);
    layers.iter().position(is_it).ok_or_else(|| {
        let advice = "list it there too, since the order says what is inside what";
        format!(
            "{option} names {}, which is not among the layers: {advice}",
            name(path)
        )
        .into()
    })
}

/// Commas, spaces and line breaks all part the entries, so the list may come from a file.
fn ranges(list: &str) -> Result<Vec<RangeInclusive<u32>>> {
    let range = |entry: &str| {
        let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
        match (first.parse(), last.parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
            _ => Err(
                format!("--fix-vertices: {entry:?} is not a vertex or a range such as 10-20")
                    .into(),
            ),
        }
    };
    let entries = list.split(|c: char| c == ',' || c.is_whitespace());
    let entries = Vec::from_iter(entries.filter(|entry| !entry.is_empty()));
    if entries.is_empty() {
        return Err("--fix-vertices: the list is empty".into());
    }
    entries.into_iter().map(range).collect()
}
