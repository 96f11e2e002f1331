//! Pairs of cells in the common frame of two leaves: their boxes and their slabs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rand::Rng;

use super::{any_horizon, leaf};
use crate::Kind;
use crate::broad::{
    CellPairs, Cells, Horizon, LeafPair, Node, Open, Parts, Slabs, WIDTH, all_cell_pairs,
};
use crate::number::power_of_two;
use crate::point::Trajectory;
use crate::testing::apart::{in_cube, meets_by, moving, near_miss, resize, turn, widest_gap};
use crate::testing::{Random, levels, pick, seeded};

#[derive(Clone, Copy, PartialEq)]
enum Shortcut {
    Boxes,
    Slabs,
    /// The slabs again, on cells that reach through each other's planes.
    AcrossEdges,
    /// The slabs' word on one vertex or edge, given by its cell and its bit.
    Part(usize, usize),
}

/// Two triangles whose first sides are skew, and pass close at about `time`. No plane or side of either parts them.
fn skew_miss(time: f64, random: &mut Random) -> [[Trajectory; 3]; 2] {
    let (closest, speed) = (pick(&[1e-4, 0.01, 0.1], random), pick(&[0.0, 0.1], random));
    let (turn, shift) = (turn(random), random.random_range(0..3));
    [(DVec3::X, 1.0), (DVec3::Z, -1.0)].map(|(along, way)| {
        let third = in_cube(random).with_y(way * 0.5) + DVec3::ONE.with_y(0.0) - along;
        let mut corners = [along, -along, third];
        corners.swap(0, random.random_range(0..2));
        corners.rotate_left(shift);
        let away = 0.5 * way * DVec3::Y;
        corners.map(|corner| {
            moving(
                turn * (corner + (closest + speed * time) * away),
                turn * (-speed * away),
            )
        })
    })
}

fn listed(open: &Open) -> Vec<(usize, usize, [Parts; 2])> {
    let flat = open
        .iter()
        .flat_map(|(index, pairs)| pairs.map(move |(bit, parts)| (index, bit, parts)));
    flat.collect()
}

fn nothing_open(count: usize) -> Open {
    let mut open = Open::default();
    open.reset(count);
    open
}

/// Two leaves, of which one cell each is watched.
#[derive(Debug)]
struct Case {
    points: [[Trajectory; 3 * WIDTH]; 2],
    watched: [usize; 2],
    horizon: Horizon,
}

impl Case {
    fn new(shortcut: Shortcut, horizon: Horizon, random: &mut Random) -> Self {
        let watched = [(); 2].map(|()| random.random_range(0..WIDTH));
        let cells = match shortcut {
            Shortcut::AcrossEdges => skew_miss(horizon.time(), random),
            _ => near_miss(horizon.time(), random),
        };
        let mut points = [0, 1].map(|side| {
            // A cell may be an edge or a particle.
            let last = pick(&[2, 2, 2, 1, 0], random);
            // Other cells that stand still let the watched one move within its leaf's box.
            let is_alone = random.random();
            core::array::from_fn(|point| match is_alone || point / 3 == watched[side] {
                true => cells[side][last.min(point % 3)],
                false => moving(2.0 * in_cube(random), DVec3::ZERO),
            })
        });
        resize(points.as_flattened_mut(), random);
        Self {
            points,
            watched,
            horizon,
        }
    }

    fn leaves(&self, level: Level) -> [(Node, Cells); 2] {
        self.points.each_ref().map(|points| leaf(level, points))
    }

    fn bit(&self) -> CellPairs {
        1 << (WIDTH * self.watched[0] + self.watched[1])
    }

    #[inline(always)]
    fn is_parted<S: Simd, const STILL: bool>(
        &self,
        simd: S,
        shortcut: Shortcut,
        [first, second]: &[(Node, Cells); 2],
        reach: f64,
    ) -> bool {
        let leaves = [(&first.0, &first.1), (&second.0, &second.1)];
        let pair = LeafPair::new::<S, STILL>(simd, leaves, reach, self.horizon);
        if shortcut == Shortcut::Boxes {
            return pair.by_boxes::<S, STILL>(simd) & self.bit() == 0;
        }
        let (mut slabs, mut open) = (Slabs::default(), nothing_open(1));
        slabs.add::<S, STILL>(simd, &pair, self.bit(), 0, &mut open);
        slabs.test::<S, STILL>(simd, &mut open);
        listed(&open).iter().all(|(_, _, parts)| match shortcut {
            Shortcut::Part(cell, bit) => parts[cell] >> bit & 1 == 0,
            _ => false,
        })
    }

    /// Whether what the shortcut speaks of comes within reach.
    fn meets(&self, shortcut: Shortcut, reach: f64) -> bool {
        let cells = [0, 1].map(|side| &self.points[side][3 * self.watched[side]..][..3]);
        let meets = |kind, trajectories| meets_by(kind, trajectories, reach, self.horizon.time());
        let part_meets = |cell: usize, bit: usize| {
            let (a, b, i) = (cells[cell], cells[1 - cell], bit % 3);
            match bit {
                0..3 => meets(Kind::VertexFace, [a[i], b[0], b[1], b[2]]),
                _ => (0..3)
                    .any(|j| meets(Kind::EdgeEdge, [a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]])),
            }
        };
        match shortcut {
            Shortcut::Part(cell, bit) => part_meets(cell, bit),
            _ => (0..6).any(|bit| part_meets(0, bit)) || (0..3).any(|bit| part_meets(1, bit)),
        }
    }
}

/// Also checks that the shortcut fires often, and that a little more reach often makes cells meet.
fn assert_parts_only_what_stays_apart<const STILL: bool>(shortcuts: &[Shortcut]) {
    let (random, mut parted, mut close) = (&mut seeded(), 0, 0);
    for _ in 0..600 {
        let horizon = match STILL {
            true if random.random_ratio(1, 4) => Horizon::START,
            true => Horizon::new(random.random::<f64>() * power_of_two(-12)),
            false => any_horizon(random),
        };
        let shortcut = pick(shortcuts, random);
        let case = Case::new(shortcut, horizon, random);
        let reaches = levels().into_iter().filter_map(|level| {
            let leaves = case.leaves(level);
            widest_gap(|reach| {
                dispatch!(level, simd => case.is_parted::<_, STILL>(simd, shortcut, &leaves, reach))
            })
        });
        if let Some(reach) = reaches.reduce(f64::max) {
            assert!(!case.meets(shortcut, reach), "{case:?} at {reach:e}");
            parted += 1;
            close += usize::from(case.meets(shortcut, 1.01 * reach));
        }
    }
    assert!(parted > 150 && close > 40, "{parted} and {close}");
}

#[test]
fn boxes_part_only_cells_that_stay_apart() {
    assert_parts_only_what_stays_apart::<false>(&[Shortcut::Boxes]);
}

#[test]
fn boxes_of_the_start_allow_for_motion_up_to_a_brief_horizon() {
    assert_parts_only_what_stays_apart::<true>(&[Shortcut::Boxes]);
}

#[test]
fn slabs_part_only_cells_that_stay_apart() {
    assert_parts_only_what_stays_apart::<false>(&[Shortcut::Slabs]);
}

#[test]
fn slabs_of_the_start_allow_for_motion_up_to_a_brief_horizon() {
    assert_parts_only_what_stays_apart::<true>(&[Shortcut::Slabs]);
}

#[test]
fn slabs_across_two_edges_part_only_cells_that_stay_apart() {
    assert_parts_only_what_stays_apart::<false>(&[Shortcut::AcrossEdges]);
    assert_parts_only_what_stays_apart::<true>(&[Shortcut::AcrossEdges]);
}

#[test]
fn slabs_leave_out_only_vertices_and_edges_that_stay_apart() {
    let parts = Vec::from_iter(
        (0..6)
            .chain(6..12)
            .chain(6..12)
            .map(|index| Shortcut::Part(index / 6, index % 6)),
    );
    assert_parts_only_what_stays_apart::<false>(&parts);
    assert_parts_only_what_stays_apart::<true>(&parts);
}

#[test]
fn parts_that_are_opened_in_one_piece_of_a_step_stay_open_in_the_next() {
    let mut open = nothing_open(1);
    open.add(0, 9, [1, 2]);
    open.add(0, 9, [4, 8]);
    assert_eq!(listed(&open), [(0, 9, [5, 10])]);
    open.reset(1);
    open.add(0, 9, [2, 1]);
    assert_eq!(listed(&open), [(0, 9, [2, 1])]);
}

#[test]
fn leaves_too_large_to_measure_keep_all_their_pairs() {
    let random = &mut seeded();
    for size in [power_of_two(930), f64::MAX] {
        let points =
            [(); 2].map(|()| [(); 3 * WIDTH].map(|()| moving(size * in_cube(random), DVec3::ZERO)));
        for level in levels() {
            let [first, second] = points.each_ref().map(|points| leaf(level, points));
            let leaves = [(&first.0, &first.1), (&second.0, &second.1)];
            let (mut slabs, mut open) = (Slabs::default(), nothing_open(1));
            dispatch!(level, simd => {
                let pair = LeafPair::new::<_, false>(simd, leaves, 0.0, Horizon::new(1.0));
                slabs.add::<_, false>(simd, &pair, pair.by_boxes::<_, false>(simd), 0, &mut open);
            });
            slabs.flush::<false>(&mut open);
            assert_eq!(
                listed(&open),
                Vec::from_iter((0..64).map(|bit| (0, bit, [63; 2])))
            );
        }
    }
}

#[test]
fn a_pair_of_cells_gets_the_same_verdict_in_any_batch() {
    let random = &mut seeded();
    for level in levels() {
        let (mut batch, mut alone) = (Slabs::default(), Slabs::default());
        let (mut open, mut expected, mut queued) = (nothing_open(40), nothing_open(40), 0);
        for index in 0..40 {
            let case = Case::new(Shortcut::Slabs, any_horizon(random), random);
            let [first, second] = case.leaves(level);
            let leaves = [(&first.0, &first.1), (&second.0, &second.1)];
            let counts = [(); 2].map(|()| random.random_range(1..=WIDTH));
            let cell_pairs = all_cell_pairs(counts, false) & random.random::<u64>();
            queued += cell_pairs.count_ones();
            dispatch!(level, simd => {
                let pair = LeafPair::new::<_, false>(simd, leaves, 0.1, case.horizon);
                batch.add::<_, false>(simd, &pair, cell_pairs, index, &mut open);
                for bit in crate::simd::set_bits(cell_pairs) {
                    alone.add::<_, false>(simd, &pair, 1 << bit, index, &mut expected);
                    alone.flush::<false>(&mut expected);
                }
            });
        }
        batch.flush::<false>(&mut open);
        assert_eq!(listed(&open), listed(&expected));
        let left = listed(&open).len() as u32;
        assert!(0 < left && left < queued);
    }
}
