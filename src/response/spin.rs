//! A rigid body in a response: its centre moves as a vertex does, and its turn is a rotation vector.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3, Vector4};

use crate::course::Motion;
use crate::sweep::Rigid;

type Vector = Vector3<f64>;

/// A step turns a body by less than half a turn, or it would be taken the other way round.
const MOST_TURN: f64 = 3.0;

/// How a body's turn moves a point of contact: by `turn × arm`.
#[derive(Clone, Copy, Default)]
pub(super) struct Lever {
    /// The number under which the proposal has the turn.
    pub turn: u32,
    /// From the centre, and negated for the second primitive.
    pub arm: Vector,
}

#[derive(Clone)]
pub(super) struct Spin {
    /// As it came.
    target: Motion,
    /// In the world's frame, at the start.
    pub inverse_inertia: Matrix3<f64>,
}

impl Spin {
    pub fn new(rigid: &Rigid) -> Self {
        let matrix = |rows: [[f64; 3]; 3]| Matrix3::from(rows).transpose();
        let rotation = matrix(rigid.motion.at(0.0).rotation);
        Self {
            target: rigid.motion,
            inverse_inertia: rotation * matrix(rigid.inverse_inertia) * rotation.transpose(),
        }
    }

    /// The rotation vector of the step as it came.
    pub fn turn(&self) -> Vector {
        match self.target.quaternions {
            [start, end] if start == end => Vector::zeros(),
            [start, end] => (unit(end) * unit(start).inverse()).scaled_axis(),
        }
    }

    /// The step to another centre and, unless that is as it came, with another turn.
    pub fn motion(
        &self,
        centre: [f64; 3],
        turn: Option<Vector>,
        round: impl Fn(f64) -> f64,
    ) -> Motion {
        let Motion {
            pivot,
            centres: [from, _],
            quaternions: [start, target],
            ..
        } = self.target;
        let end = match turn {
            None => target,
            Some(turn) if turn == Vector::zeros() || !turn.norm().is_finite() => start,
            Some(turn) => {
                let turned =
                    UnitQuaternion::from_scaled_axis(turn.cap_magnitude(MOST_TURN)) * unit(start);
                <[f64; 4]>::from(turned.coords).map(round)
            }
        };
        Motion::of(pivot, [from, centre], [start, end])
    }
}

fn unit(quaternion: [f64; 4]) -> UnitQuaternion<f64> {
    let coordinates = Vector4::from(quaternion);
    UnitQuaternion::new_normalize(Quaternion::from(coordinates / coordinates.amax()))
}
