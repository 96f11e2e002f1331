//! Places a body in the world. A rigid body's shape is stored in a frame of its own, so its points
//! and boxes go through its pose. Those of any other body are in the world's frame already.

use nalgebra::Vector3;

use super::state::BodyState;
use crate::array::Each;
use crate::broad::Node;
use crate::number::UNIT_ROUNDOFF;
use crate::number::vector::per_axis;
use crate::pair_motion::{Motion, Placement};
use crate::point::{Trajectory, Xyz, position, trajectory};

/// An axis-aligned box, by its centre and its half extents.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aabb {
    pub(crate) centre: Xyz,
    pub(crate) half: Xyz,
}

impl Aabb {
    /// A box that holds the one between two corners, whatever the rounding.
    #[inline(always)]
    pub(crate) fn between(low: Xyz, high: Xyz) -> Self {
        let centre = per_axis!(k => 0.5 * low[k] + 0.5 * high[k]);
        let half = per_axis!(k => (high[k] - centre[k]).max(centre[k] - low[k]) * (1.0 + 4.0 * UNIT_ROUNDOFF));
        Self { centre, half }
    }

    #[inline(always)]
    pub(crate) fn of(node: &Node, frame: usize) -> Self {
        Self::between(
            per_axis!(k => node.low(k, frame)),
            per_axis!(k => node.high(k, frame)),
        )
    }

    /// A box in the world around this box of a rigid body. [`Motion::deviation`] covers its
    /// roundings.
    #[inline(always)]
    pub(crate) fn placed(self, placement: &Placement) -> Self {
        let ([x, y, z], rows) = (self.half, &placement.rotation);
        Self {
            centre: placement.place(self.centre),
            half: per_axis!(k => rows[k][0].abs() * x + rows[k][1].abs() * y + rows[k][2].abs() * z),
        }
    }

    /// An upper bound on the distance from the pivot to any point of the box.
    #[inline(always)]
    pub(crate) fn arm(&self, motion: &Motion) -> f64 {
        let [x, y, z] = self.half;
        motion.arm([self.centre]) + (x * x + y * y + z * z).sqrt()
    }

    /// The low and the high corner, moved outwards by `wider`. A box that has overflowed becomes
    /// all of space.
    pub(crate) fn corners(&self, wider: f64) -> [Xyz; 2] {
        // `max` and `min` drop a NaN.
        [
            per_axis!(k => (self.centre[k] - (self.half[k] + wider)).max(f64::MIN)),
            per_axis!(k => (self.centre[k] + (self.half[k] + wider)).min(f64::MAX)),
        ]
    }
}

/// Replaces an overflow with a finite number, since later code expects finite points. No exact
/// answer depends on a placed point.
fn finite(point: Xyz) -> Xyz {
    point.each(|x| {
        if x.is_nan() {
            0.0
        } else {
            x.clamp(f64::MIN, f64::MAX)
        }
    })
}

/// Where a point of a rigid body starts and ends.
#[inline(never)]
fn chord(motion: &Motion, point: Xyz) -> Trajectory {
    let [start, end] = [0.0, 1.0].each(|time| finite(motion.at(time).place(point)));
    trajectory(start, end)
}

impl BodyState {
    #[inline(always)]
    pub(crate) fn motion(&self) -> Option<&Motion> {
        self.geometry.pose().map(|motion| &**motion)
    }

    /// Where a vertex starts and ends in the world. For a rigid body this is rounded.
    #[inline(always)]
    pub(crate) fn trajectory(&self, vertex: u32) -> Trajectory {
        let own = self.shape().trajectories[vertex as usize];
        match self.motion() {
            None => own,
            Some(motion) => chord(motion, position(&own, 0)),
        }
    }

    pub(crate) fn start(&self, vertex: u32) -> Xyz {
        position(&self.trajectory(vertex), 0)
    }

    /// Takes a point of the world into the shape's frame, by the pose at the start of the step.
    pub(crate) fn local(&self, point: Xyz) -> Xyz {
        self.motion()
            .map_or(point, |motion| finite(motion.at(0.0).local(point)))
    }

    /// Takes a direction of the shape's frame into the world, by the pose at some time.
    #[inline(always)]
    pub(crate) fn turned(&self, direction: Vector3<f64>, time: f64) -> Vector3<f64> {
        self.motion().map_or(direction, |motion| {
            motion.at(time).turn(direction.into()).into()
        })
    }

    /// The corners of a box in the world for each end of the step, such that the body stays inside
    /// the box that moves linearly from one to the other. `None` if the root of its tree is such a
    /// box already.
    pub(super) fn outline(&self, root: &Node) -> Option<[[Xyz; 2]; 2]> {
        if self.geometry.half_space().is_some() {
            return Some([[[f64::MIN; 3], [f64::MAX; 3]]; 2]);
        }
        let (motion, aabb) = (self.motion()?, Aabb::of(root, 0));
        let deviation = motion.deviation(aabb.arm(motion), 1.0);
        Some([0.0, 1.0].each(|time| aabb.placed(&motion.at(time)).corners(deviation)))
    }
}
