//! Rings, and the time up to which a star is clear.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::Kind;
use crate::body::Topology;
use crate::body::star::{NEVER, clear_until};
use crate::point::Trajectory;
use crate::testing::apart::{in_cube, meets_by, moving, resize, turn, widest_gap};
use crate::testing::{Random, levels, pick, seeded};

/// The centre is vertex 0, and the others follow in order round it.
#[derive(Debug)]
struct Star {
    trajectories: Vec<Trajectory>,
    is_open: bool,
}

impl Star {
    /// Flat, a saddle or crumpled, and if open then perhaps all but closed or past that.
    fn winding(turns: f64, random: &mut Random) -> Self {
        let (count, is_open) = (random.random_range(4..9), random.random());
        let step = match is_open {
            true => pick(&[0.3, 0.5, 0.8, 0.99, 1.0, 1.01], random) / f64::from(count - 1),
            false => 1.0 / f64::from(count),
        };
        let (saddle, noise) = (
            pick(&[0.0, 0.0, 0.5, 3.0], random),
            pick(&[0.0, 0.0, 0.1, 0.4], random),
        );
        let (pace, turn) = (pick(&[0.0, 0.0, 0.1, 1.0, 1e4], random), turn(random));
        let mut trajectories = vec![moving(DVec3::ZERO, pace * in_cube(random))];
        trajectories.extend((0..count).map(|arm| {
            let (y, x) = (TAU * turns * step * f64::from(arm)).sin_cos();
            let start = DVec3::new(x, y, saddle * x * y) + noise * in_cube(random);
            moving(turn * start, pace * in_cube(random))
        }));
        resize(&mut trajectories, random);
        Self {
            trajectories,
            is_open,
        }
    }

    fn clear_until(&self, level: Level, gap: f64) -> f32 {
        let closing = self.is_open.then_some(0);
        let ring = Vec::from_iter((1..self.trajectories.len() as u32).chain(closing));
        match gap > 0.0 {
            true => {
                dispatch!(level, simd => clear_until::<_, true>(simd, 0, &ring, &self.trajectories, gap))
            }
            false => {
                dispatch!(level, simd => clear_until::<_, false>(simd, 0, &ring, &self.trajectories, gap))
            }
        }
    }

    /// Whether two primitives that share no vertex come within `gap` by `time`.
    fn collides_by(&self, gap: f64, time: f32) -> bool {
        let count = self.trajectories.len() - 1;
        let rims = (1..=count - usize::from(self.is_open)).map(|a| [a, a % count + 1]);
        let edges = Vec::from_iter((1..=count).map(|a| [0, a]).chain(rims.clone()));
        let meets = |kind, ids: [usize; 4]| {
            BTreeSet::from(ids).len() == 4
                && meets_by(kind, ids.map(|id| self.trajectories[id]), gap, time.into())
        };
        rims.into_iter().any(|[a, b]| {
            (1..=count).any(|vertex| meets(Kind::VertexFace, [vertex, 0, a, b]))
                || edges
                    .iter()
                    .any(|&[c, d]| meets(Kind::EdgeEdge, [a, b, c, d]))
        })
    }
}

#[test]
fn nothing_in_a_star_comes_within_the_gap_while_it_is_clear() {
    let (random, mut whole, mut partly, mut close) = (&mut seeded(), 0, 0, 0);
    for _ in 0..1200 {
        let star = Star::winding(1.0, random);
        let (level, wanted) = (
            pick(&levels(), random),
            pick(&[0.0, 1e-6, 0.1, 1.0], random),
        );
        let Some(widest) = widest_gap(|gap| star.clear_until(level, gap) >= wanted) else {
            continue;
        };
        for gap in [0.0, widest] {
            let time = star.clear_until(level, gap);
            assert!(
                !star.collides_by(gap, time),
                "{star:?} at {gap:e} by {time}"
            );
            whole += usize::from(time == 1.0);
            partly += usize::from(time < 1.0);
        }
        close += usize::from(star.collides_by(widest * (1.0 + 1e-9), wanted));
    }
    assert!(
        whole > 200 && partly > 100 && close > 10,
        "{whole}, {partly} and {close}"
    );
}

#[test]
fn a_closed_star_that_winds_twice_is_never_clear() {
    let (random, mut colliding) = (&mut seeded(), 0);
    for _ in 0..400 {
        let star = Star::winding(2.0, random);
        if !star.is_open && star.collides_by(0.0, 0.0) {
            colliding += 1;
            for level in levels() {
                assert_eq!(star.clear_until(level, 0.0), NEVER, "{star:?}");
            }
        }
    }
    assert!(colliding > 20, "{colliding}");
}

#[test]
fn a_wedge_that_closes_exactly_is_not_clear_however_its_area_rounds() {
    let random = &mut seeded();
    for _ in 0..300 {
        // Few bits keep the multiple of an arm exact, while the slanted projection rounds.
        let turn = turn(random);
        let mut arm =
            |x, y| (1024.0 * (turn * DVec3::new(x, y, 0.0)) + 99.0 * in_cube(random)).round();
        let (first, beside) = (arm(1.0, 0.0), arm(1.0, 1.0));
        let others = [arm(0.0, 1.0), arm(-1.0, 0.0), arm(0.0, -1.0)];
        let (mut ends, frame) = ([beside; 2], random.random_range(0..2));
        ends[frame] = 3.0 * first;
        let still = |point| moving(point, DVec3::ZERO);
        let mut trajectories = vec![
            still(DVec3::ZERO),
            still(first),
            moving(ends[0], ends[1] - ends[0]),
        ];
        trajectories.extend(others.map(still));
        let (is_open, time) = (false, frame as f32);
        let star = Star {
            trajectories,
            is_open,
        };
        assert!(star.collides_by(0.0, time));
        for level in levels() {
            assert!(star.clear_until(level, 0.0) < time, "{star:?}");
        }
    }
}

#[test]
fn a_ring_passes_through_every_cell_of_its_vertex() {
    let (random, mut counts) = (&mut seeded(), [0; 3]);
    for _ in 0..2000 {
        let mut ids = Vec::from_iter(0..random.random_range(4..8));
        let mut triple = |random: &mut Random| {
            ids.shuffle(random);
            [ids[0], ids[1], ids[2]]
        };
        let triangles = Vec::from_iter((0..random.random_range(1..8)).map(|_| triple(random)));
        let [a, b, _] = triple(random);
        let topology = Topology::new(8, &triangles, &[[a, b]]).unwrap();
        for centre in 0..8 {
            let mut own = Vec::from_iter(triangles.iter().map(|&ids| BTreeSet::from(ids)));
            own.retain(|ids| ids.contains(&centre));
            let ring = topology.rings.get(centre);
            if ring.is_empty() {
                counts[0] += usize::from(!own.is_empty());
                continue;
            }
            let next = ring.iter().cycle().skip(1);
            let wedges = ring
                .iter()
                .zip(next)
                .map(|(&a, &b)| BTreeSet::from([centre, a, b]));
            let mut wedges = Vec::from_iter(wedges.filter(|ids| ids.len() == 3));
            wedges.sort();
            own.sort();
            assert_eq!(wedges, own);
            assert_eq!(BTreeSet::from_iter(ring).len(), ring.len());
            assert!(!topology.loose_edges.as_flattened().contains(&centre));
            counts[1 + usize::from(ring.contains(&centre))] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
