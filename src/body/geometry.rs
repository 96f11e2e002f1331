//! The kinds of body, and the settings that decide what a body collides with.

use super::rules::Groups;
use crate::pair_motion::{HalfSpace, Motion};

/// What a body is, which decides how it moves and which tests apply to it.
///
/// `Pose` is how a rigid body's place is stored. Queries need its motion through the step, while a
/// scene also keeps the numbers as the caller gave them.
#[derive(Clone)]
pub(crate) enum Geometry<Pose = Box<Motion>> {
    /// Each vertex moves on a straight line of its own, in the world's frame.
    Deforming,
    /// The shape stays still in a frame of its own, and the pose moves that frame.
    Rigid(Pose),
    /// Everything behind a plane. The shape is a single vertex on the plane, so that pairs have
    /// something to name.
    HalfSpace(Box<HalfSpace>),
}

impl<Pose> Geometry<Pose> {
    #[inline(always)]
    pub(crate) fn pose(&self) -> Option<&Pose> {
        match self {
            Self::Rigid(pose) => Some(pose),
            Self::Deforming | Self::HalfSpace(_) => None,
        }
    }

    #[inline(always)]
    pub(crate) fn half_space(&self) -> Option<&HalfSpace> {
        match self {
            Self::HalfSpace(half_space) => Some(half_space),
            Self::Deforming | Self::Rigid(_) => None,
        }
    }

    /// Whether the straight tests apply. The other kinds need the turning tests: a rigid body's
    /// points move on arcs, and a half-space has no box.
    #[inline(always)]
    pub(crate) fn is_straight(&self) -> bool {
        matches!(self, Self::Deforming)
    }
}

/// Who decides where a body goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyType {
    /// It never has a target, so a step need not read it unless something comes near.
    Fixed,
    /// It always reaches its target. Engines also call this kinematic.
    Scripted,
    /// Collisions can change where it ends.
    Dynamic,
}

/// What a body collides with, and at which distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) body_type: BodyType,
    /// The radius of every vertex, unless the shape gives the vertex a larger one.
    pub(crate) radius: f64,
    /// The membership and the filter between bodies. Within a body, its shape's groups apply.
    pub(crate) groups: [u32; 2],
    /// Two bodies are tested only if one of them has this, so that a level is never tested against
    /// the scripted bodies that walk on it.
    pub(crate) meets_obstacles: bool,
    pub(crate) collides_with_itself: bool,
    /// The triangles enclose a volume, so a point can be inside the body.
    pub(crate) is_solid: bool,
}

impl Settings {
    /// Those of cloth with no thickness.
    pub(crate) const DEFORMABLE: Self = Self {
        body_type: BodyType::Dynamic,
        radius: 0.0,
        groups: Groups::ALL.0,
        meets_obstacles: true,
        collides_with_itself: true,
        is_solid: false,
    };

    #[inline(always)]
    pub(crate) fn is_fixed(&self) -> bool {
        self.body_type == BodyType::Fixed
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        self.body_type == BodyType::Dynamic
    }
}
