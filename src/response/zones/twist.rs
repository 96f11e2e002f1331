//! The rigid motion that is nearest to a motion of points.

use nalgebra::Matrix3;

use crate::response::solver::Vector;

/// A point, and how it moves during the step.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub mass: f64,
    pub position: Vector,
    pub displacement: Vector,
}

/// A rotation about `centre`, then a translation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Twist {
    pub centre: Vector,
    pub translation: Vector,
    pub spin: Vector,
}

impl Twist {
    /// The twist with the samples' linear and angular momentum.
    pub fn fit(samples: &[Sample]) -> Self {
        let mass: f64 = samples.iter().map(|sample| sample.mass).sum();
        let mean = |of: fn(&Sample) -> Vector| -> Vector {
            samples.iter().map(|s| of(s) * (s.mass / mass)).sum()
        };
        let (centre, translation) = (mean(|s| s.position), mean(|s| s.displacement));
        let (mut inertia, mut momentum) = (Matrix3::zeros(), Vector::zeros());
        for sample in samples {
            let (arm, share) = (sample.position - centre, sample.mass / mass);
            inertia += (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * share;
            momentum += arm.cross(&(sample.displacement - translation)) * share;
        }
        // Points on a line have no inertia about it, which would make the matrix singular.
        inertia += Matrix3::identity() * (1e-12 * inertia.trace());
        let spin = inertia.cholesky().map(|inertia| inertia.solve(&momentum));
        Self {
            centre,
            translation,
            spin: spin.unwrap_or_default(),
        }
    }

    /// The twist that carries the samples where they go, if they move rigidly.
    pub fn follow(samples: &[Sample]) -> Self {
        // Taken halfway, the fit reproduces a finite rotation exactly.
        let halfway = samples.iter().map(|&sample| Sample {
            position: sample.position + sample.displacement / 2.0,
            ..sample
        });
        let twist = Self::fit(&Vec::from_iter(halfway));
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
        let turn = tangent + self.spin.cross(&tangent) / 2.0;
        self.translation + turn / (1.0 + self.spin.norm_squared() / 4.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::point::Xyz;
    use nalgebra::Rotation3;

    const START: [Xyz; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.], [0.3, 0.4, 0.5]];

    fn samples(start: [Vector; 4], end: [Vector; 4], masses: [f64; 4]) -> [Sample; 4] {
        core::array::from_fn(|i| Sample {
            mass: masses[i],
            position: start[i],
            displacement: end[i] - start[i],
        })
    }

    #[test]
    fn fit_keeps_shape_and_momentum_and_gains_no_energy() {
        let line = [0.0, 1.0, 2.0, 4.0].map(|x| [x, 2.0 * x, 0.0]);
        let before = [[0., 3., 1.], [-2., 0., 0.], [5., 2., -1.], [0., 0., -4.]].map(Vector::from);
        let masses = [1.0, 2.0, 0.5, 4.0];
        for start in [START, line].map(|points| points.map(Vector::from)) {
            let twist = Twist::fit(&samples(start, before, masses));
            let after = start.map(|point| point + twist.displacement_at(point));
            for (i, j) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
                let change = (after[i] - after[j]).norm() - (start[i] - start[j]).norm();
                assert!(change.abs() < 1e-12);
            }
            let let_go: Vector = (0..4).map(|i| (before[i] - after[i]) * masses[i]).sum();
            assert!(let_go.norm() < 1e-12);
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
