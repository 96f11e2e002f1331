//! The data sets.

use std::path::PathBuf;

use ccd::io::{QueryRecord, read_mesh, read_queries};
use ccd::mesh::Mesh;
use glam::DVec3;
use walkdir::WalkDir;

use crate::Result;

pub const SCENES: [&str; 4] = [
    "cloth-funnel",
    "armadillo-rollers",
    "rod-twist",
    "cloth-ball",
];

fn path(name: &str) -> Result<PathBuf> {
    let folder = std::env::var_os("CCD_DATA").ok_or("CCD_DATA must name the data folder")?;
    Ok(PathBuf::from(folder).join(name))
}

/// The queries of a file, or of every file under a folder.
pub fn queries(name: &str) -> Result<Vec<QueryRecord>> {
    let mut queries = Vec::new();
    for entry in WalkDir::new(path(name)?).sort_by_file_name() {
        let file = entry?.into_path();
        if file.extension().is_some_and(|e| e == "csv") {
            queries.extend(read_queries(file)?);
        }
    }
    if queries.is_empty() {
        return Err(format!("{name} holds no query").into());
    }
    Ok(queries)
}

/// One step of a mesh.
#[derive(Default)]
pub struct Scene {
    pub start: Vec<[f64; 3]>,
    pub end: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Scene {
    pub fn load(name: &str) -> Result<Self> {
        let start = read_mesh(path(&format!("scenes/{name}/start.ply"))?)?;
        let end = read_mesh(path(&format!("scenes/{name}/end.ply"))?)?;
        Ok(Self {
            start: start.positions().to_vec(),
            end: end.positions().to_vec(),
            triangles: start.triangles().to_vec(),
        })
    }

    /// The topology, with no tree built yet.
    pub fn mesh(&self) -> Mesh {
        Mesh::new(self.start.len(), &self.triangles).expect("the reader checks the triangles")
    }

    /// Each edge once.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let sides = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
        let ascending = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let mut edges = Vec::from_iter(self.triangles.iter().flat_map(sides).map(ascending));
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// A thousandth of the mean edge length.
    pub fn thin_gap(&self) -> f64 {
        let edges = self.edges();
        let at = |vertex: u32| DVec3::from(self.start[vertex as usize]);
        let lengths = edges.iter().map(|&[a, b]| at(a).distance(at(b)));
        lengths.sum::<f64>() / edges.len() as f64 / 1000.0
    }

    /// The size of the box around both frames.
    pub fn extent(&self) -> DVec3 {
        let points = || self.start.iter().chain(&self.end).map(|&p| DVec3::from(p));
        points().fold(DVec3::MIN, DVec3::max) - points().fold(DVec3::MAX, DVec3::min)
    }

    /// Copies side by side along x, far enough apart not to meet.
    pub fn tiled(&self, copies: u32) -> Self {
        let pitch = (1.1 * self.extent().x).ceil();
        let mut tiled = Self::default();
        for copy in 0..copies {
            let first = tiled.start.len() as u32;
            let shift = |&[x, y, z]: &[f64; 3]| [x + pitch * f64::from(copy), y, z];
            let renumber = |triangle: &[u32; 3]| triangle.map(|vertex| first + vertex);
            tiled.start.extend(self.start.iter().map(shift));
            tiled.end.extend(self.end.iter().map(shift));
            tiled.triangles.extend(self.triangles.iter().map(renumber));
        }
        tiled
    }
}
