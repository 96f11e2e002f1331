//! A rigid collider's way through a step, with bounds on how far its points move.

use rapier3d::prelude::*;

use crate::cores::Cores;
use crate::motions::{Motions, turn_between};
use crate::sets::Sets;

#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub poses: [Pose; 2],
    /// Of the point that it turns about, in the world.
    pub centres: [Vector; 2],
    pub turn: f32,
    /// At least the distance of any vertex from that point. A ball that rolls has none.
    pub arm: f32,
    /// The same with the radii.
    extent: f32,
    /// It is `None` for what is fixed or is a sheet. That has no core of its own, so the other of a pair sinks.
    pub half_thickness: Option<f32>,
}

impl Path {
    /// It is `None` for a collider that is not rigid or stops nothing. For one that can move, this makes its core ready.
    pub fn of(
        handle: ColliderHandle,
        cores: &mut Cores,
        sets: &Sets,
        motions: &Motions,
    ) -> Option<Self> {
        let collider = &sets.colliders[handle];
        if collider.is_sensor()
            || !collider.is_enabled()
            || collider.deformable_mesh_ref().is_some()
        {
            return None;
        }
        let parent = collider
            .parent()
            .filter(|&body| !sets.bodies[body].is_fixed());
        let Some((body, local)) = parent.zip(collider.position_wrt_parent()) else {
            let pose = *collider.position();
            return Some(Self {
                poses: [pose; 2],
                centres: [pose.translation; 2],
                turn: 0.0,
                arm: 0.0,
                extent: f32::INFINITY,
                half_thickness: None,
            });
        };
        cores.update(handle, collider.shared_shape(), sets.reach());
        let (core, poses) = (cores.of(handle), motions.poses(body, sets.bodies));
        let half_thickness = Some(core.half_thickness).filter(|&half| half > 0.0);
        let pivot = sets.bodies[body].local_center_of_mass();
        let from = local.inverse_transform_point(pivot);
        let arm = (core.bounds.maxs - from)
            .max(from - core.bounds.mins)
            .length();
        Some(Self {
            poses: poses.map(|pose| pose * local),
            centres: poses.map(|pose| pose * pivot),
            turn: turn_between(poses),
            arm,
            extent: arm + core.radius,
            half_thickness,
        })
    }

    pub fn shift(&self) -> Vector {
        self.centres[1] - self.centres[0]
    }

    pub fn swing(&self) -> f32 {
        self.turn * self.arm
    }

    /// Whether the balls round two paths could meet.
    pub fn is_near(&self, other: &Self) -> bool {
        let [start, end] = [0, 1].map(|end| self.centres[end] - other.centres[end]);
        start.midpoint(end).length() <= start.distance(end) / 2.0 + self.extent + other.extent
    }

    pub fn bounds(&self) -> Aabb {
        let [start, end] = self.centres;
        Aabb::new(start.min(end) - self.extent, start.max(end) + self.extent)
    }
}
