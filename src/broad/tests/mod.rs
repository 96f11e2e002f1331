//! Each shortcut at the widest reach for which it fires, against exact arithmetic.

mod boxes;
mod capsules;
mod leaves;

use fearless_simd::{Level, dispatch};

use super::{Cells, Horizon, Node, WIDTH};
use crate::number::power_of_two;
use crate::point::Trajectory;
use crate::testing::{Random, pick};
use rand::Rng;

/// A leaf whose cell `i` has the points `3i` to `3i + 2`.
fn leaf(level: Level, points: &[Trajectory]) -> (Node, Cells) {
    assert_eq!(points.len(), 3 * WIDTH);
    let corners = [0, 1, 2].map(|corner| core::array::from_fn(|cell| 3 * cell as u32 + corner));
    let (mut node, mut cells) = (Node::BLANK, Cells::BLANK);
    dispatch!(level, simd => cells.fit(simd, &mut node, &corners, points));
    (node, cells)
}

fn any_horizon(random: &mut Random) -> Horizon {
    let bound = random.random::<f64>() * pick(&[1.0, 1.0, 1e9, power_of_two(-12), 0.0], random);
    match random.random_ratio(1, 10) {
        true => Horizon::START,
        false => Horizon::new(bound.min(1.0)),
    }
}
