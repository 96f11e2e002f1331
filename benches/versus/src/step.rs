//! One step of a mesh, and files of steps.
//!
//! A file holds steps one after another, in little-endian order. Each is the numbers of vertices
//! and triangles as `u32`, the gap, the start and the end as `f64`, and the triangles as `u32`.
//! `peer.py` reads them too.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Step {
    pub start: Vec<[f64; 3]>,
    pub end: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// Loose edges.
    pub edges: Vec<[u32; 2]>,
    pub gap: f64,
}

impl Step {
    /// What times are divided by. A loose edge counts as a face.
    pub fn faces(&self) -> usize {
        self.triangles.len() + self.edges.len()
    }
}

/// Where the steps of this name are kept.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../target/steps/{name}.steps"))
}

pub fn write(path: &Path, steps: &[Step]) -> io::Result<()> {
    let mut bytes = Vec::new();
    for step in steps {
        assert!(step.edges.is_empty(), "a file holds no loose edges");
        let counts = [step.start.len() as u32, step.triangles.len() as u32];
        bytes.extend(counts.iter().flat_map(|count| count.to_le_bytes()));
        bytes.extend(step.gap.to_le_bytes());
        let coordinates = step.start.iter().chain(&step.end).flatten();
        bytes.extend(coordinates.flat_map(|x| x.to_le_bytes()));
        let indices = step.triangles.iter().flatten();
        bytes.extend(indices.flat_map(|index| index.to_le_bytes()));
    }
    fs::create_dir_all(path.with_file_name(""))?;
    // An interrupted run must not leave half a recording that the next one would take as whole.
    let partial = path.with_extension("partial");
    fs::write(&partial, bytes)?;
    fs::rename(partial, path)
}

pub fn read(path: &Path) -> io::Result<Vec<Step>> {
    let bytes = fs::read(path)?;
    let (rest, mut steps) = (&mut &bytes[..], Vec::new());
    while !rest.is_empty() {
        let counts: Vec<[u32; 2]> = take(rest, 1, u32::from_le_bytes)?;
        let [vertices, triangles] = counts[0].map(|count| count as usize);
        let [gap] = take(rest, 1, f64::from_le_bytes)?[0];
        steps.push(Step {
            start: take(rest, vertices, f64::from_le_bytes)?,
            end: take(rest, vertices, f64::from_le_bytes)?,
            triangles: take(rest, triangles, u32::from_le_bytes)?,
            edges: Vec::new(),
            gap,
        });
    }
    Ok(steps)
}

/// Takes `count` rows of `N` numbers off the front of `bytes`.
fn take<T, const N: usize, const SIZE: usize>(
    bytes: &mut &[u8],
    count: usize,
    decode: fn([u8; SIZE]) -> T,
) -> io::Result<Vec<[T; N]>> {
    let taken = bytes.split_off(..count * N * SIZE);
    let (numbers, _) = taken.ok_or(io::ErrorKind::UnexpectedEof)?.as_chunks();
    let (rows, _) = numbers.as_chunks();
    Ok(rows.iter().map(|row| row.map(decode)).collect())
}
