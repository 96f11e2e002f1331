//! A scene's candidate pairs: those whose swept boxes overlap and that share no vertex.
//!
//! A plain sort-and-sweep finds them, so the workload owes nothing to the library's own tree.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Result;
use crate::data::Scene;

const SAMPLE_SIZE: usize = 200_000;
const SEED: u64 = 2012;

/// A uniform sample of the candidates, in the order of the sweep.
pub struct Sample {
    pub total: usize,
    pub vertex_face: Vec<[u32; 4]>,
    pub edge_edge: Vec<[u32; 4]>,
}

/// The sample, from the build folder if an earlier run left it there.
pub fn cached_sample(scene: &Scene) -> Result<Sample> {
    let mut key = DefaultHasher::new();
    (include_str!("candidates.rs"), &scene.triangles).hash(&mut key);
    for point in scene.start.iter().chain(&scene.end) {
        point.map(f64::to_bits).hash(&mut key);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let path = folder.join(format!("candidates-{:016x}.json", key.finish()));

    let cached = fs::read(&path).ok();
    if let Some(Ok((total, vertex_face, edge_edge))) = cached.map(|b| serde_json::from_slice(&b)) {
        return Ok(Sample {
            total,
            vertex_face,
            edge_edge,
        });
    }
    let sample = sample(scene);
    let json = serde_json::to_vec(&(sample.total, &sample.vertex_face, &sample.edge_edge))?;
    fs::create_dir_all(folder)?;
    fs::write(path, json)?;
    Ok(sample)
}

fn sample(scene: &Scene) -> Sample {
    let vertices = Vec::from_iter(0..scene.start.len() as u32);
    let faces = scene.triangles.iter().map(|face| &face[..]);
    let mut vertex_face = Vec::new();
    sweep(scene, vertices.chunks(1).chain(faces), |a, b| {
        if let (&[v], &[f0, f1, f2]) | (&[f0, f1, f2], &[v]) = (a, b) {
            vertex_face.push([v, f0, f1, f2]);
        }
    });
    let mut edge_edge = Vec::new();
    sweep(scene, scene.edges().iter().map(|edge| &edge[..]), |a, b| {
        edge_edge.push([a[0], a[1], b[0], b[1]]);
    });

    let total = vertex_face.len() + edge_edge.len();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(SEED);
    for pairs in [&mut vertex_face, &mut edge_edge] {
        pairs.retain(|_| random.random_range(0..total) < SAMPLE_SIZE);
        pairs.shrink_to_fit();
    }
    Sample {
        total,
        vertex_face,
        edge_edge,
    }
}

struct SweptBox<'a> {
    low: DVec3,
    high: DVec3,
    vertices: &'a [u32],
}

/// Visits each two elements whose swept boxes overlap and that share no vertex.
fn sweep<'a>(
    scene: &Scene,
    elements: impl Iterator<Item = &'a [u32]>,
    mut visit: impl FnMut(&[u32], &[u32]),
) {
    let swept_box = |vertices: &'a [u32]| {
        let ends = |&v: &u32| [scene.start[v as usize], scene.end[v as usize]].map(DVec3::from);
        let points = || vertices.iter().flat_map(ends);
        SweptBox {
            low: points().fold(DVec3::MAX, DVec3::min),
            high: points().fold(DVec3::MIN, DVec3::max),
            vertices,
        }
    };
    let axis = scene.extent().max_position();
    let mut boxes: Vec<_> = elements.map(swept_box).collect();
    boxes.sort_by(|a, b| a.low[axis].total_cmp(&b.low[axis]));
    for (index, a) in boxes.iter().enumerate() {
        let later = &boxes[index + 1..];
        for b in &later[..later.partition_point(|b| b.low[axis] <= a.high[axis])] {
            let overlap = (a.low.cmple(b.high) & b.low.cmple(a.high)).all();
            if overlap && !a.vertices.iter().any(|v| b.vertices.contains(v)) {
                visit(a.vertices, b.vertices);
            }
        }
    }
}
