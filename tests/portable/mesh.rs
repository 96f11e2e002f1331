//! The mesh queries, whose boxes and trees have SIMD code of their own.

use ccd::mesh::{Impact, Mesh, Options};
use ccd::{Kind, toi};

/// A pair and the bits of its time.
type Hit = (Kind, [u32; 4], u64);

/// The number of vertices along a side of a sheet.
const SIDE: u32 = 7;

/// A bumpy sheet that falls through another.
struct Scene {
    triangles: Vec<[u32; 3]>,
    start: Vec<[f64; 3]>,
    end: Vec<[f64; 3]>,
}

impl Scene {
    fn new(offset: f64) -> Self {
        // Any scatter will do, so this is a linear congruential generator.
        let mut state = 1_u32;
        let mut bump = |x: f64| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            offset + x + 0.3 * f64::from(state) / f64::from(u32::MAX)
        };
        let (mut triangles, mut start, mut end) = (Vec::new(), Vec::new(), Vec::new());
        for (from, to) in [(0.0, 0.0), (0.7, -0.6)] {
            for (i, j) in (0..SIDE * SIDE).map(|k| (k % SIDE, k / SIDE)) {
                if i + 1 < SIDE && j + 1 < SIDE {
                    let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|k| start.len() as u32 + k);
                    triangles.extend([[a, b, d], [a, c, d]]);
                }
                start.push([i.into(), j.into(), from].map(&mut bump));
                end.push([i.into(), j.into(), to].map(&mut bump));
            }
        }
        Self {
            triangles,
            start,
            end,
        }
    }

    /// Asks about every pair that shares no vertex, in the order of [`Mesh::impacts`].
    fn brute_force(&self, edges: &[[u32; 2]], gap: f64) -> Vec<Hit> {
        let mut pairs = Vec::new();
        for v in 0..self.start.len() as u32 {
            let faces = self.triangles.iter().filter(|face| !face.contains(&v));
            pairs.extend(faces.map(|&[a, b, c]| (Kind::VertexFace, [v, a, b, c])));
        }
        for (index, &[a, b]) in edges.iter().enumerate() {
            let is_apart = |edge: &&[u32; 2]| !edge.contains(&a) && !edge.contains(&b);
            let later = edges[index..].iter().filter(is_apart);
            pairs.extend(later.map(|&[c, d]| (Kind::EdgeEdge, [a, b, c, d])));
        }
        pairs.sort_unstable();
        let hit = |(kind, vertices): (Kind, [u32; 4])| {
            let [start, end] = [&self.start, &self.end].map(|at| vertices.map(|v| at[v as usize]));
            let time = toi::until(kind, start, end, gap, 1.0).unwrap()?;
            Some((kind, vertices, time.to_bits()))
        };
        pairs.into_iter().filter_map(hit).collect()
    }
}

fn hit(impact: &Impact) -> Hit {
    let pair = impact.pair();
    (pair.kind(), pair.vertices(), impact.time().to_bits())
}

#[cfg_attr(test, test)]
pub fn impacts_equal_brute_force() {
    // At 10⁷ an `f32` has no fraction left, so a box that is rounded the wrong way loses pairs.
    for (offset, gap) in [(0.0, 0.0), (0.0, 0.05), (1e7, 0.0), (-1e7, 0.05)] {
        let scene = Scene::new(offset);
        let mut mesh = Mesh::new(scene.start.len(), &scene.triangles).unwrap();
        let expected = scene.brute_force(mesh.edges(), gap);
        assert!(expected.len() > 200, "only {} impacts", expected.len());

        let (start, end, options) = (&scene.start, &scene.end, Options::new().gap(gap));
        let impacts = mesh.impacts(start, end, options).unwrap();
        assert_eq!(impacts.iter().map(hit).collect::<Vec<_>>(), expected);
        // The bits of floats that are not negative have the order of the floats.
        let earliest = expected.into_iter().min_by_key(|&(_, _, time)| time);
        let first = mesh.first_impact(start, end, options).unwrap();
        assert_eq!(first.as_ref().map(hit), earliest);
    }
}
