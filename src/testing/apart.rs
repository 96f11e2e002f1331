//! For shortcuts that claim things to stay apart: near misses, the boldest claim, and the truth.

use glam::{DMat3, DQuat, DVec3};
use rand::Rng;

use super::{Random, pick};
use crate::point::{Trajectory, position, trajectory};
use crate::{Kind, toi};

/// A gap for which `claims` holds while it fails for the next float, or `None` if it fails for 0.
///
/// A bound that is too small shows at this gap if it shows at any.
pub(crate) fn widest_gap(mut claims: impl FnMut(f64) -> bool) -> Option<f64> {
    if !claims(0.0) {
        return None;
    }
    let (mut holds, mut fails) = (0, f64::INFINITY.to_bits());
    while fails - holds > 1 {
        let middle = u64::midpoint(holds, fails);
        if claims(f64::from_bits(middle)) {
            holds = middle;
        } else {
            fails = middle;
        }
    }
    Some(f64::from_bits(holds))
}

/// The exact time of impact, rounded down.
pub(crate) fn impact_time(kind: Kind, trajectories: [Trajectory; 4], gap: f64) -> Option<f64> {
    let [start, end] =
        [0, 1].map(|frame| trajectories.map(|trajectory| position(&trajectory, frame)));
    toi::until(kind, start, end, gap, 1.0).unwrap()
}

/// Whether a pair comes within `gap` by `time`. An impact that rounds down to a `time` inside the
/// step may be just after it, so that one does not count.
pub(crate) fn meets_by(kind: Kind, trajectories: [Trajectory; 4], gap: f64, time: f64) -> bool {
    impact_time(kind, trajectories, gap).is_some_and(|own| own < time || own == 0.0 || time == 1.0)
}

/// A point of the cube from −1 to 1.
pub(crate) fn in_cube(random: &mut Random) -> DVec3 {
    DVec3::from(random.random::<[f64; 3]>()) * 2.0 - 1.0
}

pub(crate) fn moving(start: DVec3, motion: DVec3) -> Trajectory {
    trajectory(start.to_array(), (start + motion).to_array())
}

/// Half of the time any rotation, and otherwise one that keeps to the axes.
pub(crate) fn turn(random: &mut Random) -> DMat3 {
    if random.random() {
        let axis = in_cube(random).normalize();
        return DMat3::from_quat(DQuat::from_axis_angle(axis, random.random_range(0.0..6.3)));
    }
    let (first, sign) = (random.random_range(0..3), pick(&[1.0, -1.0], random));
    let [x, y, z] = [0, 1, 2].map(|k| DVec3::AXES[(first + k) % 3]);
    DMat3::from_cols(x, sign * y, sign * z)
}

/// Two triangles. The second points its first corner at the first, or at its first side, and moves
/// so as to come close at about `time`.
pub(crate) fn near_miss(time: f64, random: &mut Random) -> [[Trajectory; 3]; 2] {
    let margin = pick(&[0.0, 0.3], random);
    let floor = [[-1.0, -margin], [1.0, -margin], [0.1, 1.0]].map(|[x, y]| DVec3::new(x, y, 0.0));
    let closest = random.random::<f64>() * pick(&[1e-4, 1e-3, 0.1, 0.1, 1.0, 1e6, -0.1], random);
    let speed = random.random::<f64>() * pick(&[0.0, 1.0, 1.0, 1.0, 1e3], random);
    let (size, wobble) = (
        pick(&[1.0, 1.0, 1e-3, 1e-9], random),
        pick(&[0.0, 0.0, 0.0, 0.5], random),
    );
    let tip = DVec3::Z * (closest + speed * time).abs();
    let spike = [0.0, size, size].map(|size| {
        let offset = in_cube(random);
        tip + size * offset.with_z(offset.z.abs() * pick(&[0.0, 1.0], random))
    });
    let (turn, drift) = (turn(random), in_cube(random) * pick(&[0.0, 3.0], random));
    [(floor, 0.0), (spike, speed)].map(|(corners, speed)| {
        corners.map(|corner| {
            let motion = drift + wobble * in_cube(random) - speed * DVec3::Z;
            moving(turn * corner, turn * motion)
        })
    })
}

/// A pair of any kind from a [`near_miss`].
pub(crate) fn near_pair(time: f64, random: &mut Random) -> (Kind, [Trajectory; 4]) {
    let [[a, b, c], [tip, other, _]] = near_miss(time, random);
    let (kind, mut trajectories) = match random.random_range(0..6) {
        0 => (Kind::VertexVertex, [tip, a, a, a]),
        1 => (Kind::VertexEdge, [tip, a, b, b]),
        2 | 3 => (Kind::EdgeEdge, [tip, other, a, b]),
        _ => (Kind::VertexFace, [tip, a, b, c]),
    };
    resize(&mut trajectories, random);
    (kind, trajectories)
}

/// Sometimes moves points far from the origin, or scales them to where products, squares or
/// differences underflow or overflow.
pub(crate) fn resize(trajectories: &mut [Trajectory], random: &mut Random) {
    let extremes = [
        -1060, -1020, -890, -530, -350, -190, 140, 511, 890, 1015, 1023,
    ];
    let exponent = match random.random_ratio(1, 4) {
        true => pick(&extremes, random),
        false => 0,
    };
    let offset = pick(&[0.0, 0.0, 0.0, 0.0, 0.7, -1e9], random);
    for x in trajectories.as_flattened_mut().as_flattened_mut() {
        *x = libm::scalbn(*x + offset, exponent).clamp(f64::MIN, f64::MAX);
    }
}
