//! Finds the seams between panels that are not welded, so that they can be held shut.

use super::blend::Blend;
use super::tuning::SEAM_RADIUS;
use crate::Error;
use crate::array::Each;
use crate::body::Topology;
use crate::mesh::{Mesh, Options};
use crate::response::Vector;

/// The vector to a vertex on a boundary, from the nearest point of an edge opposite.
pub(super) type Stitch = Blend<3>;

/// The most stitches of one vertex. Where panels meet at their corners, it has one to each.
const MOST_STITCHES: usize = 3;

/// A seam joins two boundaries of one layer.
pub(super) fn find_seams(
    topology: &Topology,
    points: &[Vector],
    layer_of: impl Fn(u32) -> usize,
) -> Result<Vec<Stitch>, Error> {
    let (boundary, mut radii) = (
        Vec::from_iter(topology.boundary()),
        vec![0.0_f64; points.len()],
    );
    for ends in &boundary {
        let [a, b] = ends.each(|end| end as usize);
        let radius = ((points[a] - points[b]).norm() * SEAM_RADIUS).min(1e300);
        [radii[a], radii[b]] = [radii[a].max(radius), radii[b].max(radius)];
    }
    let mut mesh = Mesh::with_edges(points.len(), &[], &boundary)?.without_unused_vertices();
    mesh.set_radii(&radii)?;
    let are_near = |a: u32, b: u32| a == b || topology.are_within_two_edges(a, b);

    let mut candidates = Vec::new();
    for pair in mesh.close_pairs(points, 0.0, Options::new())? {
        let [a, b, c, d] = pair.vertices();
        for vertices @ [vertex, from, to] in [[a, c, d], [b, c, d], [c, a, b], [d, a, b]] {
            let [point, start, end] = vertices.each(|vertex| points[vertex as usize]);
            let share = ((point - start).dot(&(end - start)) / (end - start).norm_squared())
                .clamp(0.0, 1.0);
            let distance = (start.lerp(&end, share) - point).norm();
            if distance < 2.0 * radii[vertex as usize]
                && layer_of(vertex) == layer_of(from)
                && !are_near(vertex, from)
                && !are_near(vertex, to)
            {
                candidates.push((
                    distance,
                    Stitch {
                        vertices,
                        weights: [1.0, share - 1.0, -share],
                    },
                ));
            }
        }
    }
    // Lengths are not negative, so their bits order as they do.
    candidates.sort_by_key(|(distance, stitch)| (stitch.vertices[0], distance.to_bits()));

    let mut seams = Vec::<Stitch>::new();
    for of_vertex in candidates.chunk_by(|a, b| a.1.vertices[0] == b.1.vertices[0]) {
        let first = seams.len();
        for &(_, stitch) in of_vertex {
            let is_new = |earlier: &Stitch| {
                !are_near(earlier.vertices[1], stitch.vertices[1])
                    && !are_near(earlier.vertices[2], stitch.vertices[2])
            };
            if seams.len() < first + MOST_STITCHES && seams[first..].iter().all(is_new) {
                seams.push(stitch);
            }
        }
    }
    Ok(seams)
}
