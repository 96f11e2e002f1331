//! Which triangles of a body are near each other along its surface. It is built once.

use super::cluster::MOST_PLAIN_VALENCE;
use super::lists::Lists;
use super::topology::Topology;
use crate::broad::{CellPairs, WIDTH};
use crate::simd::set_bits;

/// Two triangles are *near* when a path of at most this many edges joins them.
const MOST_EDGES: usize = 2;

/// Two leaves that have triangles near each other.
#[derive(Clone, Copy, Default)]
pub(super) struct NearLeaves {
    /// The smaller is first.
    pub(super) leaves: [u32; 2],
    pub(super) near: CellPairs,
    /// The pairs that share a vertex.
    pub(super) touching: CellPairs,
}

#[derive(Clone)]
pub(super) struct Vicinity {
    /// For each leaf that is a patch, its pairs with itself and with later leaves.
    pub(super) pairs: Lists<NearLeaves>,
    /// For each such leaf, 1 or −1 for each cell. Times the normal of the cell's corners, it gives
    /// normals that agree across each edge, however the triangles were wound.
    pub(super) signs: Vec<[f32; WIDTH]>,
}

impl Vicinity {
    pub(super) fn new(topology: &Topology) -> Self {
        let patches = &topology.clusters[..topology.patch_count];
        // A hub would make the table quadratic, and where sheets meet there is no one normal.
        let is_plain =
            |&vertex: &u32| (1..=MOST_PLAIN_VALENCE).contains(&topology.rings.get(vertex).len());
        // The leaf and the lane of each triangle that has only plain vertices.
        let mut places = vec![None; topology.triangles.len()];
        for (leaf, cluster) in (0..).zip(patches) {
            for (lane, cell) in cluster.cells().enumerate() {
                if cell.vertices.iter().all(is_plain) {
                    places[cell.triangle as usize] = Some((leaf, lane));
                }
            }
        }

        let mut pairs = Lists::with_capacity(patches.len(), 6 * patches.len());
        // For each vertex, the first column of the rows whose cells have reached it.
        let mut rows: Vec<CellPairs> = vec![0; topology.vertex_count];
        let (mut reached, mut frontier) = (Vec::new(), Vec::new());
        let mut found: Vec<NearLeaves> = Vec::new();
        for (leaf, cluster) in (0..).zip(patches) {
            for (lane, cell) in cluster.cells().enumerate() {
                if places[cell.triangle as usize].is_some() {
                    frontier.extend(cell.vertices.map(|vertex| (vertex, 1 << (WIDTH * lane))));
                }
            }
            for edges in 0..=MOST_EDGES {
                for (vertex, arriving) in frontier.drain(..) {
                    if rows[vertex as usize] == 0 {
                        reached.push(vertex);
                    }
                    rows[vertex as usize] |= arriving;
                }
                for &vertex in &reached {
                    let own = rows[vertex as usize];
                    if edges < MOST_EDGES {
                        let ring = topology.rings.get(vertex).iter().copied();
                        frontier.extend(ring.filter(is_plain).map(|next| (next, own)));
                    }
                    let triangles = topology.incident().get(vertex).iter();
                    let cells = triangles.filter_map(|&triangle| places[triangle as usize]);
                    for (other, lane) in cells.filter(|&(other, _)| other >= leaf) {
                        let leaves = [leaf, other];
                        let place = found.iter().position(|pair| pair.leaves == leaves);
                        let place = place.unwrap_or_else(|| {
                            found.push(NearLeaves {
                                leaves,
                                ..NearLeaves::default()
                            });
                            found.len() - 1
                        });
                        found[place].near |= own << lane;
                        found[place].touching |= if edges == 0 { own << lane } else { 0 };
                    }
                }
            }
            pairs.push(&found);
            found.clear();
            reached
                .drain(..)
                .for_each(|vertex| rows[vertex as usize] = 0);
        }

        let signs = orientations(topology, |triangle| places[triangle].is_some());
        let signs = patches.iter().map(|cluster| {
            core::array::from_fn(|lane| signs[cluster.cell(lane).triangle as usize])
        });
        Self {
            pairs,
            signs: signs.collect(),
        }
    }
}

/// A sign for each triangle's ascending vertices, spread from triangle to triangle so that the two
/// on an edge run along it in opposite directions. It is 0 for those that are not `included`.
fn orientations(topology: &Topology, is_included: impl Fn(usize) -> bool) -> Vec<f32> {
    let (mut signs, mut stack) = (vec![0.0; topology.triangles.len()], Vec::new());
    for seed in 0..signs.len() {
        stack.push((seed, 1.0));
        while let Some((triangle, sign)) = stack.pop() {
            if signs[triangle] != 0.0 || !is_included(triangle) {
                continue;
            }
            signs[triangle] = sign;
            let [a, b, c] = topology.triangles[triangle];
            for [a, b, own] in [[a, b, c], [b, c, a], [c, a, b]] {
                // Ascending vertices run up each edge, but for the one that spans the third.
                let runs_up = |third: u32| (a < third) == (b < third);
                stack.extend(topology.faces_on([a, b]).map(|(other, third)| {
                    let is_opposite = runs_up(own) != runs_up(third);
                    (other as usize, if is_opposite { sign } else { -sign })
                }));
            }
        }
    }
    signs
}

/// The same pairs with the two leaves exchanged.
#[inline(always)]
pub(super) fn transposed(mut pairs: CellPairs) -> CellPairs {
    // Each round exchanges the off-diagonal quarters of blocks twice as large as the last.
    for (shift, quarter) in [
        (7, 0x00aa_00aa_00aa_00aa),
        (14, 0x0000_cccc_0000_cccc),
        (28, 0x0000_0000_f0f0_f0f0),
    ] {
        let differing = (pairs ^ (pairs >> shift)) & quarter;
        pairs ^= differing ^ (differing << shift);
    }
    pairs
}

/// Every pair in a row that has one of these.
pub(super) fn whole_rows(pairs: CellPairs) -> CellPairs {
    set_bits(pairs).fold(0, |rows, bit| rows | 0xff << (bit / WIDTH * WIDTH))
}
