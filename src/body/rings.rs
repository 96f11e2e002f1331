//! Finds the ring of each vertex, by walking from triangle to triangle round it.

use std::hint::select_unpredictable;

use super::cell::CELL_EDGES;
use super::lists::Lists;
use super::survey::{Face, NONE, Survey};

/// The rings, as [`Topology`](super::Topology) describes them.
pub(super) fn rings(survey: &Survey) -> Lists<u32> {
    // For each vertex the triangle at which its ring starts, and the neighbour that comes first. An open ring must
    // start on the boundary.
    let mut starts = vec![[NONE; 2]; survey.valences.len()];
    let mut boundary = Vec::new();
    for Face { cell, across } in &survey.faces {
        for corner in 0..3 {
            starts[cell.vertices[corner] as usize] =
                [cell.triangle, cell.vertices[(corner + 1) % 3]];
        }
        for edge in (0..3).filter(|&edge| across[edge] == NONE) {
            boundary.push((
                cell.triangle,
                CELL_EDGES[edge].map(|corner| cell.vertices[corner]),
            ));
        }
    }
    for (triangle, [a, b]) in boundary {
        (starts[a as usize], starts[b as usize]) = ([triangle, b], [triangle, a]);
    }
    for &vertex in survey
        .crowded_edges
        .iter()
        .chain(&survey.loose_edges)
        .flatten()
    {
        starts[vertex as usize] = [NONE; 2];
    }
    let mut rings = Lists::with_capacity(starts.len(), 3 * survey.faces.len() + starts.len() / 4);
    for ((centre, start), &valence) in (0..).zip(starts).zip(&survey.valences) {
        rings.try_push(|ring| walk(&survey.faces, centre, valence, start, ring));
    }
    rings
}

/// Adds a vertex's neighbours to `ring`. Returns false if the walk misses a triangle, as it does where two fans meet at
/// one vertex.
#[inline(always)]
fn walk(
    faces: &[Face],
    centre: u32,
    valence: u32,
    [start, mut spoke]: [u32; 2],
    ring: &mut Vec<u32>,
) -> bool {
    let mut triangle = start;
    for step in 0..valence {
        let Some(face) = faces
            .get(triangle as usize)
            .filter(|_| (step == 0) | (triangle != start))
        else {
            return false;
        };
        ring.push(spoke);
        // The next triangle is beyond the edge that lacks the spoke.
        let ([a, b, c], [x, y, z]) = (face.cell.vertices, face.across);
        triangle = select_unpredictable(spoke == a, y, select_unpredictable(spoke == b, z, x));
        spoke ^= centre ^ a ^ b ^ c;
    }
    if triangle == NONE && valence > 0 {
        ring.extend([spoke, centre]);
    }
    true
}
