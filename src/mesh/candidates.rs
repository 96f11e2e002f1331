//! From a pair of cells to the pairs of primitives that they own and that may collide.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8, u8x16};

use super::Pair;
use super::bounds::{Box8, Horizon, Vertices};
use super::topology::{CELL_EDGES, Cell, Topology};
use super::traverse::set_bits;
use crate::Kind;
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

/// Pairs that wait for the narrow phase, in a queue for each kind.
#[derive(Clone, Default)]
pub(super) struct Candidates {
    pub(super) queues: [Vec<Pair>; 4],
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
        let mut count = 0;
        dispatch!(best_level(), simd => for &[a, b] in cell_pairs {
            let open = open_combinations(simd, &cells[a as usize], &cells[b as usize], &vertices.boxes, horizon);
            self.open[count] = ([a, b], open);
            count += usize::from(open != 0);
        });
        for index in 0..count {
            let (ids, open) = self.open[index];
            let [first, second] = ids.map(|id| &cells[id as usize]);
            let ([a, b, c], [d, e, f]) = (first.vertices, second.vertices);
            for combination in set_bits((open & !Roles::LOOSE).into()) {
                let [a, b, c, d] =
                    MEMBERS[combination % 16].map(|member| [a, b, c, d, e, f][member]);
                let has_face = VERTEX_FACE_COMBINATIONS >> combination & 1 == 1;
                self.push(Pair {
                    kind: if has_face {
                        Kind::VertexFace
                    } else {
                        Kind::EdgeEdge
                    },
                    vertices: if has_face | (a < c) {
                        [a, b, c, d]
                    } else {
                        [c, d, a, b]
                    },
                    triangle: if has_face {
                        ids[usize::from(combination < 3)]
                    } else {
                        0
                    },
                });
            }
            if open & Roles::LOOSE != 0 {
                self.add_loose(topology, first, second);
                self.add_loose(topology, second, first);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, pair: Pair) {
        self.queues[pair.kind as usize].push(pair);
    }

    /// The pairs of a loose cell's own vertices with another loose cell.
    fn add_loose(&mut self, topology: &Topology, cell: &Cell, other: &Cell) {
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
            self.push(Pair {
                kind,
                vertices: [vertex, b, c, d],
                triangle: 0,
            });
        }
    }
}

/// The combinations that the cells own, that share no vertex, and that no axis keeps apart.
///
/// Each link gets a bit for each direction in which its vertices stay apart, and one for their
/// being distinct. A combination has the bits that all of its links have.
#[inline(always)]
fn open_combinations<S: Simd>(
    simd: S,
    first: &Cell,
    second: &Cell,
    boxes: &[[Box8; 2]],
    horizon: Horizon,
) -> u16 {
    /// The lane of a box that holds no side.
    const DISTINCT: u8 = 1 << 3;
    let mut links = 0_u128;
    for (j, &other) in second.vertices.iter().enumerate() {
        let [start, end] = &boxes[other as usize];
        let (start, end) = (halves_swapped(simd, start), halves_swapped(simd, end));
        for (i, &own) in first.vertices.iter().enumerate() {
            let own_boxes = &boxes[own as usize];
            let apart = horizon
                .lasting(
                    start + f32x8::load_array(simd, own_boxes[0]),
                    end + f32x8::load_array(simd, own_boxes[1]),
                )
                .simd_gt(0.0)
                .to_bitmask() as u8;
            links |= u128::from(apart | (u8::from(own != other) * DISTINCT)) << (8 * (3 * i + j));
        }
    }
    let links = u8x16::load_array(simd, links.to_le_bytes());
    let mut common = links.swizzle_dyn_within_blocks(LINKS[0]);
    for corner in &LINKS[1..] {
        common &= links.swizzle_dyn_within_blocks(*corner);
    }
    (common.simd_eq(DISTINCT).to_bitmask() as u16 | Roles::LOOSE)
        & first.roles.0[0]
        & second.roles.0[1]
}

#[inline(always)]
fn halves_swapped<S: Simd>(simd: S, lanes: &Box8) -> f32x8<S> {
    f32x4::from_slice(simd, &lanes[4..]).combine(f32x4::from_slice(simd, &lanes[..4]))
}
