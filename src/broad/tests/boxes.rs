//! The boxes of nodes, and the grid of cells inside them.

use fearless_simd::dispatch;
use rand::Rng;

use super::{any_horizon, leaf};
use crate::broad::{Horizon, Node, WIDTH};
use crate::number::{Ring, Sign, power_of_two};
use crate::point::Trajectory;
use crate::testing::apart::{resize, widest_gap};
use crate::testing::{Dyadic, awkward, exact, levels, pick, seeded};

#[test]
fn horizon_covers_every_time_that_rounds_down_to_its_bound() {
    let random = &mut seeded();
    for _ in 0..1000 {
        let bound = (0.5 * awkward(random).abs()).min(1.0);
        for bound in [bound, f64::from(bound as f32), 1.0] {
            let time = Horizon::new(bound).time();
            assert!(bound.next_up().min(1.0) <= time && time <= 1.0);
            let error = Dyadic::difference(1.0, time).minus(&exact(1.0 - time));
            assert_eq!(error.sign(), Sign::Zero);
        }
    }
}

/// A box that is flat along one axis, and has no extent along the others.
fn flat_box(axis: usize, heights: [f64; 2]) -> Node {
    let mut node = Node::BLANK;
    for (sides, height) in node.sides.iter_mut().zip(heights) {
        (sides[axis], sides[axis + 4]) = (height, -height);
    }
    node
}

#[test]
fn boxes_that_are_parted_stay_beyond_the_reach() {
    let (random, mut parted) = (&mut seeded(), 0);
    for _ in 0..4000 {
        let (horizon, axis) = (any_horizon(random), random.random_range(0..3));
        let time = horizon.time();
        let mut heights = [[(); 2]; 2].map(|ends| ends.map(|()| awkward(random)));
        if time > 0.0 && random.random() {
            // They cross within a few roundings of the horizon.
            let slack = awkward(random) * pick(&[1e-15, 1e-12, 1e-6], random);
            let crossing = (heights[1][0] - heights[0][0]) * (1.0 - time) / time;
            heights[0][1] = heights[1][1] + crossing * (1.0 + slack);
        }
        let exponent = pick(&[0, 0, 0, -1070, -1022, -990, 1000, 1023], random);
        let [own, other] =
            heights.map(|ends| ends.map(|x| libm::scalbn(x, exponent).clamp(f64::MIN, f64::MAX)));
        let (first, second) = (flat_box(axis, own), flat_box(axis, other));
        let [start, end] = [0, 1].map(|frame| Dyadic::difference(own[frame], other[frame]));
        let separations = [start.clone(), start.towards(&end, time)];
        for level in levels() {
            let parts =
                |reach| dispatch!(level, simd => horizon.parts(&first, second.facing(simd), reach));
            let Some(reach) = widest_gap(parts) else {
                continue;
            };
            let exceeds = |x: &Dyadic| x.minus(&exact(reach)).sign() == Sign::Positive;
            assert!(
                separations.iter().all(exceeds)
                    || separations.iter().all(|x| exceeds(&x.negated())),
                "{own:?} and {other:?} at {reach:e} until {time:e} on {level:?}"
            );
            parted += 1;
        }
    }
    assert!(parted > 1500 * levels().len(), "{parted}");
}

#[test]
fn corners_are_within_half_a_unit_of_their_steps_in_an_exact_box() {
    let (random, mut worst, mut overflows) = (&mut seeded(), 0.0_f64, 0);
    for _ in 0..300 {
        let mut points: [Trajectory; 3 * WIDTH] = [[[0.0; 2]; 3]; 3 * WIDTH];
        (points.as_flattened_mut().as_flattened_mut()).fill_with(|| awkward(random));
        resize(&mut points, random);
        for level in levels() {
            let (node, cells) = leaf(level, &points);
            overflows += usize::from(cells.unit.is_infinite());
            for (axis, frame) in (0..6).map(|index| (index / 2, index % 2)) {
                let values = points.map(|point| point[axis][frame]);
                let low = node.low(axis, frame);
                assert_eq!(values.into_iter().reduce(f64::min), Some(low));
                let high = node.high(axis, frame);
                assert_eq!(values.into_iter().reduce(f64::max), Some(high));
                if cells.unit.is_infinite() {
                    continue;
                }
                for (point, value) in values.into_iter().enumerate() {
                    let bytes = cells.steps[point % 3][axis][point / 3].to_ne_bytes();
                    let steps = u16::from_ne_bytes([bytes[2 * frame], bytes[2 * frame + 1]]);
                    let rounded = exact(steps.into()).times(&exact(cells.unit));
                    let error = Dyadic::difference(value, low).minus(&rounded);
                    worst = worst.max(error.share_of(&exact(cells.unit)));
                }
            }
        }
    }
    assert!(
        (0.499..=0.5 + power_of_two(-30)).contains(&worst),
        "{worst}"
    );
    assert!(overflows > 0);
}
