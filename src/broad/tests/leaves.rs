//! Pairs of cells in the common frame of two leaves: their boxes and their slabs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rand::Rng;

use super::{any_horizon, leaf};
use crate::Kind;
use crate::broad::{CellPairs, Cells, Horizon, LeafPair, Node, Slabs, WIDTH, all_cell_pairs};
use crate::number::power_of_two;
use crate::point::Trajectory;
use crate::testing::apart::{in_cube, meets_by, moving, near_miss, resize, widest_gap};
use crate::testing::{Random, levels, pick, seeded};

#[derive(Clone, Copy, PartialEq)]
enum Shortcut {
    Boxes,
    Slabs,
}

/// Two leaves, of which one cell each is watched.
#[derive(Debug)]
struct Case {
    points: [[Trajectory; 3 * WIDTH]; 2],
    watched: [usize; 2],
    horizon: Horizon,
}

impl Case {
    fn new(horizon: Horizon, random: &mut Random) -> Self {
        let watched = [(); 2].map(|()| random.random_range(0..WIDTH));
        let cells = near_miss(horizon.time(), random);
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
        let mut slabs = Slabs::default();
        slabs.add::<S, STILL>(simd, &pair, self.bit(), 0, &mut [0]);
        slabs.apart::<S, STILL>(simd) & 1 == 1
    }

    fn cells_meet(&self, reach: f64) -> bool {
        let [a, b] = [0, 1].map(|side| &self.points[side][3 * self.watched[side]..][..3]);
        let meets = |kind, trajectories| meets_by(kind, trajectories, reach, self.horizon.time());
        let edges_meet = |i: usize, j: usize| {
            meets(Kind::EdgeEdge, [a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]])
        };
        (0..3).any(|i| {
            meets(Kind::VertexFace, [a[i], b[0], b[1], b[2]])
                || meets(Kind::VertexFace, [b[i], a[0], a[1], a[2]])
                || (0..3).any(|j| edges_meet(i, j))
        })
    }
}

/// Also checks that the shortcut fires often, and that a little more reach often makes cells meet.
fn assert_parts_only_what_stays_apart<const STILL: bool>(shortcut: Shortcut) {
    let (random, mut parted, mut close) = (&mut seeded(), 0, 0);
    for _ in 0..600 {
        let horizon = match STILL {
            true if random.random_ratio(1, 4) => Horizon::START,
            true => Horizon::new(random.random::<f64>() * power_of_two(-12)),
            false => any_horizon(random),
        };
        let case = Case::new(horizon, random);
        let reaches = levels().into_iter().filter_map(|level| {
            let leaves = case.leaves(level);
            widest_gap(|reach| {
                dispatch!(level, simd => case.is_parted::<_, STILL>(simd, shortcut, &leaves, reach))
            })
        });
        if let Some(reach) = reaches.reduce(f64::max) {
            assert!(!case.cells_meet(reach), "{case:?} at {reach:e}");
            parted += 1;
            close += usize::from(case.cells_meet(1.01 * reach));
        }
    }
    assert!(parted > 150 && close > 40, "{parted} and {close}");
}

#[test]
fn boxes_part_only_cells_that_stay_apart() {
    assert_parts_only_what_stays_apart::<false>(Shortcut::Boxes);
}

#[test]
fn boxes_of_the_start_allow_for_motion_up_to_a_brief_horizon() {
    assert_parts_only_what_stays_apart::<true>(Shortcut::Boxes);
}

#[test]
fn slabs_part_only_cells_that_stay_apart() {
    assert_parts_only_what_stays_apart::<false>(Shortcut::Slabs);
}

#[test]
fn slabs_of_the_start_allow_for_motion_up_to_a_brief_horizon() {
    assert_parts_only_what_stays_apart::<true>(Shortcut::Slabs);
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
            let (mut slabs, mut open) = (Slabs::default(), [0]);
            dispatch!(level, simd => {
                let pair = LeafPair::new::<_, false>(simd, leaves, 0.0, Horizon::new(1.0));
                slabs.add::<_, false>(simd, &pair, pair.by_boxes::<_, false>(simd), 0, &mut open);
            });
            slabs.flush::<false>(&mut open);
            assert_eq!(open, [CellPairs::MAX]);
        }
    }
}

#[test]
fn a_pair_of_cells_gets_the_same_verdict_in_any_batch() {
    let random = &mut seeded();
    for level in levels() {
        let (mut batch, mut alone) = (Slabs::default(), Slabs::default());
        let (mut open, mut expected, mut queued) = ([0; 40], [0; 40], 0);
        for index in 0..open.len() {
            let case = Case::new(any_horizon(random), random);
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
        assert_eq!(open, expected);
        let left: u32 = open.iter().map(|cell_pairs| cell_pairs.count_ones()).sum();
        assert!(0 < left && left < queued);
    }
}
