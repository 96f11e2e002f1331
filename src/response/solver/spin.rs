//! The rotation of a rigid body, as the solver sees it: a rotation vector for the step's turn.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3, Vector4};

use crate::array::Each;
use crate::body::{Aabb, BodyState};
use crate::pair_motion::Motion;
use crate::point::Xyz;
use crate::response::tuning::MOST_TURN;

/// How a body's turn moves a point of contact: by `turn × arm`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lever {
    /// The degree of freedom that holds the turn.
    pub turn: u32,
    /// From the centre, and negated for the second primitive.
    pub arm: Vector,
}

#[derive(Clone)]
pub(crate) struct Spin {
    /// The motion that the caller asked for.
    target: Motion,
    /// The rotation vector of that motion.
    pub asked_turn: Vector,
    /// In the world's frame, at the start.
    pub inverse_inertia: Matrix3<f64>,
    /// At least the distance of any vertex from the pivot.
    arm: f64,
}

impl Spin {
    /// The inverse inertia is in the body's own frame.
    pub fn new(state: &BodyState, target: &Motion, inverse_inertia: [Xyz; 3]) -> Self {
        let matrix = |rows: [Xyz; 3]| Matrix3::from(rows).transpose();
        let rotation = matrix(target.at(0.0).rotation);
        let tree = &state.shape().tree;
        let root = tree.root();
        Self {
            target: *target,
            asked_turn: match target.quaternions {
                [start, end] if start == end => Vector::zeros(),
                [start, end] => (unit(end) * unit(start).inverse()).scaled_axis(),
            },
            inverse_inertia: rotation * matrix(inverse_inertia) * rotation.transpose(),
            arm: root.map_or(0.0, |root| Aabb::of(tree.node(root), 0).arm(target)),
        }
    }

    /// The displacement that is asked of a point of the body's frame.
    pub fn asked_of(&self, local: Xyz) -> Vector {
        let [start, end] =
            [0, 1].each(|frame| Vector::from(self.target.at_end(frame).place(local)));
        end - start
    }

    /// How far any vertex ends from its target, when the centre is shifted and the body takes another turn.
    /// Where that is within `limit`, it may be a bound.
    pub fn correction(&self, shift: Vector, turn: Vector, limit: f64, state: &BodyState) -> f64 {
        let bound =
            shift.norm() + (turn.cap_magnitude(MOST_TURN) - self.asked_turn).norm() * self.arm;
        if bound <= limit {
            return bound;
        }
        let centre = Vector::from(self.target.centres[1]) + shift;
        let ends = [self.motion(centre.into(), turn, |x| x), self.target].each(|own| own.at_end(1));
        let shape = state.shape();
        let of_vertex = |vertex: u32| {
            let [corrected, asked] = ends
                .each_ref()
                .each(|end| end.place(shape.position(vertex, 0)));
            (Vector::from(corrected) - Vector::from(asked)).norm()
        };
        (0..shape.topology.vertex_count as u32)
            .map(of_vertex)
            .fold(0.0, f64::max)
    }

    /// The motion to another centre, with another turn. A turn that is as it was asked for keeps the
    /// caller's own quaternion, bit for bit.
    pub fn motion(&self, centre: Xyz, turn: Vector, round: impl Fn(f64) -> f64) -> Motion {
        let Motion {
            pivot,
            centres: [from, _],
            quaternions: [start, target],
            ..
        } = self.target;
        let end = match turn {
            _ if turn == self.asked_turn => target,
            _ if turn == Vector::zeros() || !turn.norm().is_finite() => start,
            _ => {
                let turned =
                    UnitQuaternion::from_scaled_axis(turn.cap_magnitude(MOST_TURN)) * unit(start);
                <[f64; 4]>::from(turned.coords).each(round)
            }
        };
        Motion::of(pivot, [from, centre], [start, end])
    }
}

fn unit(quaternion: [f64; 4]) -> UnitQuaternion<f64> {
    let coordinates = Vector4::from(quaternion);
    UnitQuaternion::new_normalize(Quaternion::from(coordinates / coordinates.amax()))
}

pub(crate) type Vector = Vector3<f64>;
