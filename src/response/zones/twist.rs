//! The rigid motion that is nearest to a motion of points.

use nalgebra::Matrix3;

use crate::response::solver::Vector;

/// A point or a rigid body, and how it moves during the step.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub mass: f64,
    pub position: Vector,
    pub displacement: Vector,
    pub turn: Vector,
    /// About its position, and for a unit mass. It is zero for a point, and `None` for a body that
    /// impulses cannot turn freely.
    pub inertia: Option<Matrix3<f64>>,
}

impl Sample {
    pub fn point(mass: f64, position: Vector, displacement: Vector) -> Self {
        Self {
            mass,
            position,
            displacement,
            turn: Vector::zeros(),
            inertia: Some(Matrix3::zeros()),
        }
    }
}

/// The inverse inertia of a zone of unit mass. It is zero if the zone cannot turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inertia(Matrix3<f64>);

impl Inertia {
    pub fn turn_by(&self, moment: Vector) -> Vector {
        self.0 * moment
    }
}

/// A rotation about `centre`, then a translation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Twist {
    pub centre: Vector,
    pub translation: Vector,
    pub spin: Vector,
    /// Points leave on tangents, and not on chords. A chord brings the centres of rigid bodies closer in the
    /// middle of the step, while the bodies keep their size. On tangents they part a little.
    is_on_tangents: bool,
}

impl Twist {
    /// A translation, which no impulse can give a spin.
    pub fn sliding(translation: Vector) -> (Self, Inertia) {
        let twist = Self {
            translation,
            ..Self::default()
        };
        (twist, Inertia::default())
    }

    /// The twist with the samples' linear and angular momentum.
    pub fn fit(samples: &[Sample]) -> (Self, Inertia) {
        let mass: f64 = samples.iter().map(|sample| sample.mass).sum();
        let mean = |of: fn(&Sample) -> Vector| -> Vector {
            samples.iter().map(|s| of(s) * (s.mass / mass)).sum()
        };
        let (centre, translation) = (mean(|s| s.position), mean(|s| s.displacement));
        let (mut inertia, mut momentum) = (Matrix3::zeros(), Vector::zeros());
        let mut has_bodies = false;
        for sample in samples {
            let Some(own) = sample.inertia else {
                return Self::sliding(translation);
            };
            let (arm, share) = (sample.position - centre, sample.mass / mass);
            inertia +=
                (own + Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * share;
            momentum +=
                (own * sample.turn + arm.cross(&(sample.displacement - translation))) * share;
            has_bodies |= own != Matrix3::zeros();
        }
        // Points on a line have no inertia about it, which would make the matrix singular.
        inertia += Matrix3::identity() * (1e-12 * inertia.trace());
        let Some(inertia) = inertia.cholesky() else {
            return Self::sliding(translation);
        };
        let twist = Self {
            centre,
            translation,
            spin: inertia.solve(&momentum),
            is_on_tangents: has_bodies,
        };
        (twist, Inertia(inertia.inverse()))
    }

    /// The twist that carries the samples where they go, if they move rigidly.
    pub fn follow(samples: &[Sample]) -> Self {
        // Taken halfway, the fit reproduces a finite rotation exactly.
        let halfway = samples.iter().map(|&sample| Sample {
            position: sample.position + sample.displacement / 2.0,
            ..sample
        });
        let (twist, _) = Self::fit(&Vec::from_iter(halfway));
        Self {
            centre: twist.centre - twist.translation / 2.0,
            ..twist
        }
    }

    /// How far it moves a point. It uses Cayley's rotation, which moves no point further than the
    /// spin does. That also stays short of a half turn, which would flatten the zone in the middle
    /// of the step.
    pub fn displacement_at(&self, position: Vector) -> Vector {
        let tangent = self.spin.cross(&(position - self.centre));
        if self.is_on_tangents {
            return self.translation + tangent;
        }
        let turn = tangent + self.spin.cross(&tangent) / 2.0;
        self.translation + turn / (1.0 + self.spin.norm_squared() / 4.0)
    }

    /// The rotation vector by which it turns the line from its centre to a point.
    pub fn turn(&self) -> Vector {
        let speed = self.spin.norm();
        let angle = match self.is_on_tangents {
            true => libm::atan(speed),
            false => 2.0 * libm::atan(speed / 2.0),
        };
        self.spin * if speed > 0.0 { angle / speed } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::point::Xyz;
    use nalgebra::Rotation3;

    const START: [Xyz; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.], [0.3, 0.4, 0.5]];

    fn samples(start: [Vector; 4], end: [Vector; 4], masses: [f64; 4]) -> [Sample; 4] {
        core::array::from_fn(|i| Sample::point(masses[i], start[i], end[i] - start[i]))
    }

    #[test]
    fn fit_keeps_shape_and_momentum_and_gains_no_energy() {
        let line = [0.0, 1.0, 2.0, 4.0].map(|x| [x, 2.0 * x, 0.0]);
        let before = [[0., 3., 1.], [-2., 0., 0.], [5., 2., -1.], [0., 0., -4.]].map(Vector::from);
        let masses = [1.0, 2.0, 0.5, 4.0];
        for start in [START, line].map(|points| points.map(Vector::from)) {
            let (twist, _) = Twist::fit(&samples(start, before, masses));
            let after = start.map(|point| point + twist.displacement_at(point));
            for (i, j) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
                let change = (after[i] - after[j]).norm() - (start[i] - start[j]).norm();
                assert!(change.abs() < 1e-12);
            }
            let lost: Vector = (0..4).map(|i| (before[i] - after[i]) * masses[i]).sum();
            assert!(lost.norm() < 1e-12);
            let energy = |end: &[Vector]| -> f64 {
                let of = |i: usize| masses[i] * (end[i] - start[i]).norm_squared();
                (0..4).map(of).sum()
            };
            assert!(energy(&after) <= energy(&before));
        }
    }

    #[test]
    fn a_point_follows_three_others_through_a_large_turn() {
        let turn = Rotation3::new(Vector::new(0.5, -1.0, 1.5));
        let start = START.map(Vector::from);
        let end = start.map(|point| turn * point + Vector::new(3.0, 1.0, -2.0));
        let twist = Twist::follow(&samples(start, end, [1.0; 4])[..3]);
        assert!((start[3] + twist.displacement_at(start[3]) - end[3]).norm() < 1e-9);
    }
}
