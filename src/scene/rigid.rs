//! The poses of rigid bodies.

use super::handle::BodyHandle;
use super::store::Scene;
use crate::body::Geometry;
use crate::rigid::Motion;
use crate::{Error, Point, Scalar};

/// A pose is a centre and a quaternion `[x, y, z, w]`, as in a [`Motion`].
impl<T: Scalar> Scene<T> {
    /// Says where a rigid body is to be at the end of the step.
    ///
    /// # Errors
    ///
    /// The handle is stale, the body is not rigid, a number is not finite, or the quaternion is zero.
    pub fn set_target_pose(
        &mut self,
        body: BodyHandle,
        centre: impl Point<T>,
        rotation: impl Into<[T; 4]>,
    ) -> Result<(), Error> {
        let (start, turned) = self.pose(body)?;
        let motion =
            Motion::new(start, turned, centre, rotation)?.pivot(self.motion(body)?.pivot)?;
        self.world
            .bodies
            .moving(body.index())
            .set_motion(motion, false);
        Ok(())
    }

    /// Moves a rigid body without sweeping it, and clears its target.
    ///
    /// # Errors
    ///
    /// As for [`set_target_pose`](Self::set_target_pose).
    pub fn teleport_pose(
        &mut self,
        body: BodyHandle,
        centre: impl Point<T>,
        rotation: impl Into<[T; 4]>,
    ) -> Result<(), Error> {
        let (pivot, rotation) = (self.motion(body)?.pivot, rotation.into());
        let motion = Motion::new(centre, rotation, centre, rotation)?.pivot(pivot)?;
        self.records.get_mut(body)?.geometry = Geometry::Rigid((centre.into(), rotation));
        let state = self.world.bodies.moving(body.index());
        state.set_motion(motion, false);
        state.has_target = false;
        self.memory.forget_body(body.index());
        self.tangles = None;
        Ok(())
    }

    /// A rigid body's centre and rotation at the start of the step. The quaternion is as it was
    /// given, of any length, unless a response has turned the body.
    ///
    /// # Errors
    ///
    /// The handle is stale, or the body is not rigid.
    pub fn pose(&self, body: BodyHandle) -> Result<([T; 3], [T; 4]), Error> {
        self.records
            .get(body)?
            .geometry
            .pose()
            .copied()
            .ok_or(Self::not_rigid(body))
    }

    /// A rigid body's way to its target, which places its [points](Self::positions) at any time of the step.
    ///
    /// # Errors
    ///
    /// As for [`pose`](Self::pose).
    pub fn motion(&self, body: BodyHandle) -> Result<Motion, Error> {
        self.records.get(body)?;
        self.world.bodies[body.index()]
            .motion()
            .copied()
            .ok_or(Self::not_rigid(body))
    }

    fn not_rigid(body: BodyHandle) -> Error {
        Error::WrongKindOfBody {
            index: body.index(),
            reason: "is not rigid, so it has no pose",
        }
    }
}
