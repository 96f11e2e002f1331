//! Finds the seams between panels that are not welded, so that they can be held shut.

use std::collections::BTreeMap;

use super::blend::Blend;
use super::tuning::SEAM_RADIUS;
use crate::Error;
use crate::array::Each;
use crate::body::Topology;
use crate::mesh::{Mesh, Options};
use crate::response::Vector;

/// The vector to a vertex on a boundary, from the nearest point of the edge opposite.
pub(super) type Stitch = Blend<3>;

pub(super) fn find_seams(
    topology: &Topology,
    points: &[Vector],
    layer_of: impl Fn(u32) -> usize,
) -> Result<Vec<Stitch>, Error> {
    let is_boundary = |edge: &[u32; 2]| topology.faces_on(*edge).take(2).count() == 1;
    let boundary = Vec::from_iter(topology.edges().iter().copied().filter(is_boundary));
    let mut radii = vec![0.0_f64; points.len()];
    for ends in &boundary {
        let [a, b] = ends.each(|end| end as usize);
        let radius = ((points[a] - points[b]).norm() * SEAM_RADIUS).min(1e300);
        [radii[a], radii[b]] = [radii[a].max(radius), radii[b].max(radius)];
    }
    let mut mesh = Mesh::with_edges(points.len(), &[], &boundary)?.without_unused_vertices();
    mesh.set_radii(&radii)?;
    let mut nearest = BTreeMap::<u32, (f64, Stitch)>::new();
    for pair in mesh.close_pairs(points, 0.0, Options::new())? {
        let [a, b, c, d] = pair.vertices();
        for vertices @ [vertex, from, to] in [[a, c, d], [b, c, d], [c, a, b], [d, a, b]] {
            let [point, start, end] = vertices.each(|vertex| points[vertex as usize]);
            let share = ((point - start).dot(&(end - start)) / (end - start).norm_squared())
                .clamp(0.0, 1.0);
            let distance = (start.lerp(&end, share) - point).norm();
            let is_opposite = layer_of(vertex) == layer_of(from)
                && [from, to]
                    .iter()
                    .all(|&end| end != vertex && !topology.are_within_two_edges(vertex, end));
            let best = nearest
                .get(&vertex)
                .map_or(2.0 * radii[vertex as usize], |own| own.0);
            if is_opposite && distance < best {
                nearest.insert(
                    vertex,
                    (
                        distance,
                        Stitch {
                            vertices,
                            weights: [1.0, share - 1.0, -share],
                        },
                    ),
                );
            }
        }
    }
    Ok(nearest.into_values().map(|(_, stitch)| stitch).collect())
}
