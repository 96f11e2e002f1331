//! Stage 3, second part: an impact zone that still collides moves as one rigid body.
//!
//! On straight paths to a rigid image the zone is always an invertible affine image of its start,
//! so in real arithmetic nothing inside it can meet.

use std::collections::BTreeSet;

use nalgebra::Matrix3;

use super::Stats;
use super::detector::Detector;
use super::error::Failure;
use super::proposal::{Proposal, Vector};
use super::zones::Zones;

/// Ends with no collision or with an error: each round merges zones, freezes one, or gives up.
pub(super) fn rigidify_zones(
    detector: &mut Detector<'_>,
    proposal: &mut Proposal,
    stats: &mut Stats,
) -> Result<(), Failure> {
    let mut zones = Zones::default();
    let mut frozen = BTreeSet::new();
    while !detector.impacts().is_empty() {
        let pairs = || detector.impacts().iter().map(|impact| impact.pair());
        let joining: Vec<_> = pairs().filter(|&pair| zones.join(pair)).collect();
        let grown: BTreeSet<u32> = joining.into_iter().map(|pair| zones.of(pair)).collect();
        let colliding: BTreeSet<u32> = pairs().map(|pair| zones.of(pair)).collect();
        frozen.retain(|zone| zones.exists(*zone) && !grown.contains(zone));
        for zone in colliding {
            if grown.contains(&zone) {
                move_rigidly(proposal, zones.members(zone));
            } else if frozen.insert(zone) {
                for &vertex in zones.members(zone) {
                    proposal.set_displacement(vertex, Vector::zeros());
                }
            } else {
                return Err(detector.unresolved());
            }
        }
        detector.sweep_changes(proposal)?;
    }
    stats.rigid_zones = zones.count();
    stats.frozen_zones = frozen.len();
    Ok(())
}

/// A free zone keeps its momentum. One with scripted vertices follows those.
fn move_rigidly(proposal: &mut Proposal, zone: &[u32]) {
    let is_scripted = |vertex: &&u32| !proposal.is_free(**vertex);
    let scripted = zone.iter().filter(is_scripted).map(|&vertex| Sample {
        mass: 1.0,
        // Taken halfway, the fit reproduces a finite rotation exactly.
        position: proposal.origin(vertex) + proposal.displacement(vertex) / 2.0,
        displacement: proposal.displacement(vertex),
    });
    let scripted: Vec<Sample> = scripted.collect();
    let twist = if scripted.is_empty() {
        let sample = |&vertex: &u32| Sample {
            mass: proposal.inverse_mass(vertex).recip(),
            position: proposal.origin(vertex),
            displacement: proposal.displacement(vertex),
        };
        Twist::fit(&zone.iter().map(sample).collect::<Vec<_>>())
    } else {
        let halfway = Twist::fit(&scripted);
        Twist {
            centre: halfway.centre - halfway.translation / 2.0,
            ..halfway
        }
    };
    for &vertex in zone {
        proposal.set_displacement(vertex, twist.displacement_at(proposal.origin(vertex)));
    }
}

struct Sample {
    mass: f64,
    position: Vector,
    displacement: Vector,
}

/// A rotation about `centre`, then a translation.
struct Twist {
    centre: Vector,
    translation: Vector,
    spin: Vector,
}

impl Twist {
    /// The twist with the samples' linear and angular momentum.
    fn fit(samples: &[Sample]) -> Self {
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
        // Points on a line have no inertia about it.
        inertia += Matrix3::identity() * (1e-12 * inertia.trace());
        let spin = inertia.cholesky().map(|inertia| inertia.solve(&momentum));
        Self {
            centre,
            translation,
            spin: spin.unwrap_or_default(),
        }
    }

    /// By Cayley's rotation, which stays short of the half turn that would flatten the zone
    /// midway, and moves no point further than the spin does.
    fn displacement_at(&self, position: Vector) -> Vector {
        let tangent = self.spin.cross(&(position - self.centre));
        let turn = tangent + self.spin.cross(&tangent) / 2.0;
        self.translation + turn / (1.0 + self.spin.norm_squared() / 4.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::point::{Xyz, track};
    use crate::response::Material;
    use nalgebra::Rotation3;

    const START: [Xyz; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.], [0.3, 0.4, 0.5]];

    fn rigid_end(start: [Xyz; 4], end: [Xyz; 4], inverse_masses: [f64; 4]) -> Vec<Vector> {
        let mut proposal = Proposal::default();
        for (vertex, inverse_mass) in inverse_masses.into_iter().enumerate() {
            let friction = None;
            proposal.push(
                &track(start[vertex], end[vertex]),
                Material {
                    inverse_mass,
                    friction,
                },
            );
        }
        move_rigidly(&mut proposal, &[0, 1, 2, 3]);
        proposal.commit(&mut Vec::new());
        (0..4)
            .map(|vertex| proposal.origin(vertex) + proposal.displacement(vertex))
            .collect()
    }

    #[test]
    fn free_zone_keeps_its_shape_and_momentum_and_gains_no_energy() {
        let line = [0.0, 1.0, 2.0, 4.0].map(|x| [x, 2.0 * x, 0.0]);
        let end = [[0., 3., 1.], [-2., 0., 0.], [5., 2., -1.], [0., 0., -4.]];
        let masses = [1.0, 2.0, 0.5, 4.0];
        for start in [START, line] {
            let after = rigid_end(start, end, masses.map(f64::recip));
            let (start, before) = (start.map(Vector::from), end.map(Vector::from));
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
    fn zone_follows_its_scripted_vertices_through_a_large_turn() {
        let turn = Rotation3::new(Vector::new(0.5, -1.0, 1.5));
        let carry = |point: Xyz| turn * Vector::from(point) + Vector::new(3.0, 1.0, -2.0);
        let mut end = START.map(|point| carry(point).into());
        end[3] = [9.0; 3];
        let after = rigid_end(START, end, [0.0, 0.0, 0.0, 1.0]);
        assert!((after[3] - carry(START[3])).norm() < 1e-9);
    }
}
