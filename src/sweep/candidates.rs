//! From a pair of cells to the pairs of primitives that they own and that may collide.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8, u8x16, u32x8};

use super::combinations::{self, DISJOINT, LINKS, MEMBERS, Roles};
use super::impact::Pair;
use super::topology::{Cell, Topology};
use crate::Kind;
use crate::broad::{Box8, Horizon, Vertices};
use crate::number::vector::per_axis;
use crate::simd::{best_level, set_bits};

/// A pair whose edges may still be in either order.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) vertices: [u32; 4],
    /// The face, when the pair has one.
    cell: u32,
}

impl Candidate {
    pub(crate) fn pair(self, kind: Kind, topology: &Topology) -> Pair {
        let [a, b, c, d] = self.vertices;
        let is_reversed = kind == Kind::EdgeEdge && c < a;
        let vertices = if is_reversed {
            [c, d, a, b]
        } else {
            self.vertices
        };
        let (mut triangle, mut ranks) = (0, [0; 3]);
        if kind == Kind::VertexFace {
            triangle = self.cell;
            ranks =
                topology.triangles[triangle as usize].map(|v| u8::from(b < v) + u8::from(c < v));
        }
        Pair {
            kind,
            vertices,
            triangle,
            ranks,
        }
    }
}

/// The kinds of [`Candidates::queues`].
pub(crate) const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

/// Pairs that wait for the narrow phase, in a queue for each kind.
#[derive(Clone, Default)]
pub(crate) struct Candidates {
    pub(crate) queues: [Vec<Candidate>; 4],
    open: Vec<([u32; 2], u16)>,
}

impl Candidates {
    pub(crate) fn add(
        &mut self,
        topology: &Topology,
        vertices: &Vertices,
        cell_pairs: &[[u32; 2]],
        horizon: Horizon,
    ) {
        let cells = &topology.cells[..];
        // Most cell pairs have nothing open, so they are dropped first, without a branch.
        self.open.resize(cell_pairs.len(), ([0; 2], 0));
        let count = dispatch!(best_level(), simd => {
            let (boxes, list, mut count) = (&vertices.boxes[..], &mut self.open[..], 0);
            for &[a, b] in cell_pairs {
                let open = open_combinations(simd, &cells[a as usize], &cells[b as usize], boxes, horizon);
                list[count] = ([a, b], open);
                count += usize::from(open != 0);
            }
            count
        });
        for &(ids, open) in &self.open[..count] {
            let (first, second) = (&cells[ids[0] as usize], &cells[ids[1] as usize]);
            let ([a, b, c], [d, e, f]) = (first.vertices, second.vertices);
            let both = [a, b, c, d, e, f, 0, 0];
            for combination in set_bits((open & !Roles::LOOSE).into()) {
                let members = MEMBERS[combination % 16];
                let member = |index: usize| both[members[index] % 8];
                self.queues[combinations::kind(combination) as usize].push(Candidate {
                    vertices: [member(0), member(1), member(2), member(3)],
                    cell: ids[combinations::cell_with_face(combination)],
                });
            }
            if open & Roles::LOOSE != 0 {
                add_loose(&mut self.queues, topology, first, second);
                add_loose(&mut self.queues, topology, second, first);
            }
        }
    }
}

/// The pairs of a loose cell's own vertices with another loose cell.
fn add_loose(queues: &mut [Vec<Candidate>; 4], topology: &Topology, cell: &Cell, other: &Cell) {
    let own = cell.distinct_vertices();
    for (_, &vertex) in own
        .iter()
        .enumerate()
        .filter(|(index, _)| cell.roles.owns_vertex(*index))
    {
        let kind = match other.distinct_vertices() {
            &[particle] if own.len() == 1 && vertex < particle => Kind::VertexVertex,
            edge @ [_, _] if topology.needs_vertex_edge_test(vertex, edge) => Kind::VertexEdge,
            _ => continue,
        };
        let [b, c, d] = other.vertices;
        queues[kind as usize].push(Candidate {
            vertices: [vertex, b, c, d],
            cell: 0,
        });
    }
}

/// The combinations that the cells own, that share no vertex, and that no axis keeps apart.
///
/// Each link gets a bit for each direction in which its vertices stay apart. A combination has the
/// bits that all of its links have.
#[inline(always)]
fn open_combinations<S: Simd>(
    simd: S,
    first: &Cell,
    second: &Cell,
    boxes: &[[Box8; 2]],
    horizon: Horizon,
) -> u16 {
    let mut links = [0; 16];
    let own_boxes = per_axis!(i => &boxes[first.vertices[i] as usize]);
    for (j, &other) in second.vertices.iter().enumerate() {
        let [start, end] = &boxes[other as usize];
        let (start, end) = (halves_swapped(simd, start), halves_swapped(simd, end));
        for (i, own) in own_boxes.iter().enumerate() {
            let at_start = start + f32x8::load_array(simd, own[0]);
            let apart = horizon.lasting(at_start, end + f32x8::load_array(simd, own[1]));
            links[3 * i + j] = apart.simd_gt(0.0).to_bitmask() as u8;
        }
    }
    let ([a, b, c], [d, e, f]) = (first.vertices, second.vertices);
    let own = u32x8::load_array(simd, [a, a, a, b, b, b, c, c]);
    let is_shared =
        own.simd_eq([d, e, f, d, e, f, d, e]).to_bitmask() as usize | usize::from(c == f) << 8;
    let links = u8x16::load_array(simd, links);
    let mut common = links.swizzle_dyn_within_blocks(LINKS[0]);
    for corner in &LINKS[1..] {
        common &= links.swizzle_dyn_within_blocks(*corner);
    }
    (common.simd_eq(0).to_bitmask() as u16 & DISJOINT[is_shared % 512] | Roles::LOOSE)
        & first.roles.with(second.roles)
}

#[inline(always)]
fn halves_swapped<S: Simd>(simd: S, lanes: &Box8) -> f32x8<S> {
    f32x4::from_slice(simd, &lanes[4..]).combine(f32x4::from_slice(simd, &lanes[..4]))
}
