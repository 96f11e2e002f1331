//! From a pair of cells to the pairs of primitives that they own and that may collide.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8, u8x16, u32x8};

use super::Pair;
use super::bounds::{Box8, Horizon, Vertices};
use super::topology::{CELL_EDGES, Cell, Topology};
use super::traverse::set_bits;
use crate::Kind;
use crate::number::vector::per_axis;
use crate::pair::best_level;

/// The pairs between two triangles: 3 + 3 of a vertex and a face, then 9 of two edges.
const COMBINATIONS: usize = 15;
const VERTEX_FACE_COMBINATIONS: u16 = 0b11_1111;

/// The vertices of each combination. Those of the first cell are 0 to 2, those of the second 3 to 5.
const MEMBERS: [[usize; 4]; 16] = {
    let mut members = [[0; 4]; 16];
    let mut i = 0;
    while i < 9 {
        let ([a, b], [c, d]) = (CELL_EDGES[i / 3], CELL_EDGES[i % 3]);
        members[6 + i] = [a, b, c + 3, d + 3];
        members[i / 3] = [i / 3, 3, 4, 5];
        members[3 + i / 3] = [3 + i / 3, 0, 1, 2];
        i += 1;
    }
    members
};

/// For each combination, its four links `3i + j` between vertex `i` of the first cell and vertex
/// `j` of the second. They are the corners of its polygon.
const LINKS: [[u8; 16]; 4] = {
    let mut links = [[0; 16]; 4];
    let mut combination = 0;
    while combination < COMBINATIONS {
        let [a, b, c, d] = MEMBERS[combination];
        let corners = match combination {
            0..3 => [[a, b], [a, c], [a, d], [a, d]],
            3..6 => [[b, a], [c, a], [d, a], [d, a]],
            _ => [[a, c], [a, d], [b, c], [b, d]],
        };
        let mut corner = 0;
        while corner < 4 {
            links[corner][combination] = (3 * corners[corner][0] + corners[corner][1] - 3) as u8;
            corner += 1;
        }
        combination += 1;
    }
    links
};

/// For each set of links that join a vertex to itself, the combinations with none of them.
static DISJOINT: [u16; 512] = {
    let mut disjoint = [0; 512];
    let mut entry = 0;
    while entry < 512 * COMBINATIONS {
        let (shared, i) = (entry / COMBINATIONS, entry % COMBINATIONS);
        let links = 1 << LINKS[0][i] | 1 << LINKS[1][i] | 1 << LINKS[2][i] | 1 << LINKS[3][i];
        disjoint[shared] |= ((shared & links == 0) as u16) << i;
        entry += 1;
    }
    disjoint
};

/// The combinations that a cell owns its part of, as the first of two cells and as the second.
#[derive(Clone, Copy)]
pub(super) struct Roles([u16; 2]);

impl Roles {
    /// Marks a loose edge or a particle.
    const LOOSE: u16 = 1 << COMBINATIONS;

    pub(super) fn new(vertices: [bool; 3], edges: [bool; 3], is_triangle: bool) -> Self {
        let mut roles = if is_triangle {
            [0b111_000, 0b000_111]
        } else {
            [Self::LOOSE; 2]
        };
        for i in 0..3 {
            roles[0] |=
                (u16::from(vertices[i]) << i) | ((u16::from(edges[i]) * 0b111) << (6 + 3 * i));
            roles[1] |= (u16::from(vertices[i]) << (3 + i))
                | ((u16::from(edges[i]) * 0b001_001_001) << (6 + i));
        }
        Self(roles)
    }

    fn owns_vertex(self, index: usize) -> bool {
        self.0[0] >> index & 1 == 1
    }
}

/// A pair whose edges may still be in either order.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) vertices: [u32; 4],
    /// The face, when the pair has one.
    cell: u32,
}

impl Candidate {
    pub(super) fn pair(self, kind: Kind) -> Pair {
        let [a, b, c, d] = self.vertices;
        Pair {
            kind,
            vertices: if kind == Kind::EdgeEdge && c < a {
                [c, d, a, b]
            } else {
                self.vertices
            },
            triangle: if kind == Kind::VertexFace {
                self.cell
            } else {
                0
            },
        }
    }
}

/// The kinds of [`Candidates::queues`].
pub(super) const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

/// Pairs that wait for the narrow phase, in a queue for each kind.
#[derive(Clone, Default)]
pub(super) struct Candidates {
    pub(super) queues: [Vec<Candidate>; 4],
    open: Vec<([u32; 2], u16)>,
}

impl Candidates {
    pub(super) fn add(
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
                let has_face = VERTEX_FACE_COMBINATIONS >> combination & 1 == 1;
                self.queues[usize::from(!has_face)].push(Candidate {
                    vertices: [member(0), member(1), member(2), member(3)],
                    cell: ids[usize::from(combination < 3)],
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
        & first.roles.0[0]
        & second.roles.0[1]
}

#[inline(always)]
fn halves_swapped<S: Simd>(simd: S, lanes: &Box8) -> f32x8<S> {
    f32x4::from_slice(simd, &lanes[4..]).combine(f32x4::from_slice(simd, &lanes[..4]))
}
