//! From pairs of leaves to the pairs of their cells that may meet.
//!
//! Each test runs over all the leaves of a round before the next begins, so that the CPU need not
//! wait for one pair's answer to start on another.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

use super::bodies::Bodies;
use super::cell::Cell;
use super::cluster::Cluster;
use super::part::Part;
use super::turning::{self, Span};
use crate::broad::{Cells, Horizon, LeafPair, Meetings, Node, Slabs, WIDTH, every_meeting};
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::simd::{best_level, set_bits};

/// Pairs of cells are handed on in rounds of this many pairs of leaves, so they never pile up, and
/// so that an impact among them soon shortens the search.
pub(super) const ROUND: usize = 64;

/// Up to this time the cells are taken to be still, which halves the work.
const BRIEF: f64 = power_of_two(-12);

/// Two leaves whose boxes meet.
#[derive(Clone, Copy)]
pub(super) struct Encounter {
    pub(super) bodies: [u32; 2],
    pub(super) leaves: [u32; 2],
    pub(super) span: Span,
    pub(super) reach: f64,
}

/// What a body has for each leaf.
struct Side<'a> {
    nodes: &'a [Node],
    cells: &'a [Cells],
    clusters: &'a [Cluster],
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn of(part: &'a Part) -> Self {
        Self {
            nodes: part.tree.leaves(),
            cells: &part.cells,
            clusters: &part.topology.clusters,
        }
    }

    #[inline(always)]
    fn leaf(&self, leaf: u32) -> (&'a Node, &'a Cells) {
        (&self.nodes[leaf as usize], &self.cells[leaf as usize])
    }
}

/// The encounters of one round.
#[derive(Clone, Default)]
pub(super) struct Leaves {
    pub(super) encounters: Vec<Encounter>,
    /// For each encounter, the pairs of cells that no test has parted.
    open: Vec<Meetings>,
    slabs: Box<Slabs>,
}

impl Leaves {
    pub(super) fn test(&mut self, bodies: &Bodies, horizon: Horizon) {
        self.open.clear();
        self.open.resize(self.encounters.len(), 0);
        if horizon.time() <= BRIEF {
            dispatch!(best_level(), simd => self.test_on::<_, true>(simd, bodies, horizon));
        } else {
            dispatch!(best_level(), simd => self.test_on::<_, false>(simd, bodies, horizon));
        }
        if bodies.curved_count > 0 {
            self.test_curved(bodies);
        }
    }

    #[inline(never)]
    fn test_curved(&mut self, bodies: &Bodies) {
        let Self {
            encounters,
            open,
            slabs,
        } = self;
        dispatch!(best_level(), simd => for (index, encounter) in encounters.iter().enumerate() {
            if !bodies.is_straight(encounter.bodies) {
                let (instances, place) = (encounter.bodies.map(|body| &bodies[body]), (&mut **slabs, index, &mut open[..]));
                turning::test_leaves(simd, instances, (encounter.leaves, encounter.span, encounter.reach), place);
            }
        });
        slabs.flush::<false>(open);
    }

    #[inline(always)]
    fn test_on<S: Simd, const STILL: bool>(&mut self, simd: S, bodies: &Bodies, horizon: Horizon) {
        /// A group this small stays in the nearest cache from one test to the next.
        const GROUP: usize = 16;
        let (mut pairs, mut first) = ([None; GROUP], 0);
        for run in self.encounters.chunk_by(|a, b| a.bodies == b.bodies) {
            let [a, b] = run[0].bodies;
            if !bodies.is_straight([a, b]) {
                first += run.len();
                continue;
            }
            let sides = [Side::of(bodies[a].part()), Side::of(bodies[b].part())];
            for encounters in run.chunks(GROUP) {
                for (encounter, pair) in encounters.iter().zip(&mut pairs) {
                    let leaves = [
                        sides[0].leaf(encounter.leaves[0]),
                        sides[1].leaf(encounter.leaves[1]),
                    ];
                    *pair = Some(LeafPair::new::<S, STILL>(
                        simd,
                        leaves,
                        encounter.reach,
                        horizon,
                    ));
                }
                let (mut meetings, mut left) = ([0; GROUP], 0);
                for (index, pair) in pairs[..encounters.len()].iter().flatten().enumerate() {
                    meetings[index] = pair.by_boxes::<S, STILL>(simd);
                    left |= u64::from(meetings[index] != 0) << index;
                }
                for index in set_bits(left) {
                    let [i, j] = encounters[index].leaves;
                    let clusters = [
                        &sides[0].clusters[i as usize],
                        &sides[1].clusters[j as usize],
                    ];
                    let mut meetings = meetings[index]
                        & every_meeting([clusters[0].len(), clusters[1].len()], (a, i) == (b, j));
                    if a == b {
                        meetings = outside_clear_stars(
                            simd,
                            meetings,
                            clusters,
                            &bodies[a].stars,
                            horizon.time(),
                        );
                    }
                    if let Some(pair) = &pairs[index] {
                        self.slabs.add::<S, STILL>(
                            simd,
                            pair,
                            meetings,
                            first + index,
                            &mut self.open,
                        );
                    }
                }
                first += encounters.len();
            }
        }
        self.slabs.flush::<STILL>(&mut self.open);
    }

    /// Each encounter's bodies with the pairs of cells that may meet, unless there are none.
    #[inline(always)]
    pub(super) fn cell_pairs<'a>(
        &'a self,
        bodies: &'a Bodies,
    ) -> impl Iterator<Item = ([u32; 2], impl Iterator<Item = [Cell; 2]>)> {
        let open = self
            .encounters
            .iter()
            .zip(&self.open)
            .filter(|(_, open)| **open != 0);
        open.map(|(encounter, &open)| {
            let cluster = |side: usize| {
                &bodies[encounter.bodies[side]].part().topology.clusters
                    [encounter.leaves[side] as usize]
            };
            let (first, second) = (cluster(0), cluster(1));
            (
                encounter.bodies,
                set_bits(open).map(|bit| [first.cell(bit / WIDTH), second.cell(bit % WIDTH)]),
            )
        })
    }
}

/// Drops the pairs of cells that share a vertex whose star is clear up to `time`.
#[inline(always)]
fn outside_clear_stars<S: Simd>(
    simd: S,
    mut meetings: Meetings,
    [first, second]: [&Cluster; 2],
    stars: &[f32],
    time: f64,
) -> Meetings {
    let [a, b, c] = second.corners;
    let columns = [
        u32x8::load_array(simd, a),
        u32x8::load_array(simd, b),
        u32x8::load_array(simd, c),
    ];
    let mut unseen = meetings;
    while unseen != 0 {
        let row = unseen.trailing_zeros() as usize / WIDTH;
        let [x, y, z] = per_axis!(corner => {
            // An id that no vertex has stands for one whose star is not clear.
            let vertex = first.corners[corner][row];
            let vertex = if f64::from(stars[vertex as usize]) >= time { vertex } else { u32::MAX };
            columns[0].simd_eq(vertex) | columns[1].simd_eq(vertex) | columns[2].simd_eq(vertex)
        });
        let shared = (x | y | z).to_bitmask();
        meetings &= !(shared << (WIDTH * row));
        unseen &= !(0xff << (WIDTH * row));
    }
    meetings
}
