//! Finds the outside of each layer from its shape, since the winding of real files cannot be trusted.
//!
//! Each connected piece is wound alike, and then takes the first of these that is clear:
//!
//! 1. An open piece faces the way that the layers under it do.
//! 2. It faces away from its own centre, as a sleeve does, or else from that of its layer, as a flat panel does.
//! 3. It faces the side on which the later layers are nearest to most of it.
//! 4. It faces the side of its plane on which most of the later layers are, as a wide floor does.

use super::outfit::Outfit;
use super::tuning::{CLEAR_OUTSIDE, SIDE_SAMPLES};
use crate::array::Each;
use crate::response::Vector;
use crate::tangle::unit;

/// For each triangle of every layer but the last, 1 if its front is the outside and −1 if its back is. The input must
/// have been placed, and the trees fitted.
pub(super) fn outward_signs(outfit: &Outfit) -> Vec<f64> {
    let topology = outfit.topology();
    let mut signs = vec![0.0; topology.triangles.len()];
    for layer in 0..outfit.firsts.len().saturating_sub(2) {
        let triangles = outfit.firsts[layer][1]..outfit.firsts[layer + 1][1];
        let whole = Vec::from_iter(triangles.clone());
        let centre = Piece {
            outfit,
            signs: &signs,
            triangles: &whole,
        }
        .centre();
        for first in triangles.clone() {
            if signs[first as usize] != 0.0 {
                continue;
            }
            let (mut connected, mut visited) = (vec![first], 0);
            signs[first as usize] = 1.0;
            while let Some(&triangle) = connected.get(visited) {
                visited += 1;
                for (next, sign) in topology.triangles_beside(triangle) {
                    if signs[next as usize] == 0.0 {
                        signs[next as usize] = sign * signs[triangle as usize];
                        connected.push(next);
                    }
                }
            }
            let piece = Piece {
                outfit,
                signs: &signs,
                triangles: &connected,
            };
            let is_closed = connected
                .iter()
                .all(|&own| topology.triangles_beside(own).count() >= 3);
            let inner = match is_closed || triangles.start == 0 {
                true => 0.0,
                false => piece.vote(|face| face < triangles.start, |face, _| piece.area(face)),
            };
            let evidence = [inner, piece.bulge(piece.centre()), piece.bulge(centre)];
            let outer = || piece.vote(|face| face >= triangles.end, |_, towards| towards);
            let evidence = evidence
                .into_iter()
                .chain(core::iter::once_with(outer))
                .find(|own| own.abs() > CLEAR_OUTSIDE)
                .unwrap_or_else(|| {
                    piece.share_in_front(&outfit.input[outfit.firsts[layer + 1][0] as usize..])
                });
            if evidence < 0.0 {
                connected
                    .iter()
                    .for_each(|&triangle| signs[triangle as usize] *= -1.0);
            }
        }
    }
    signs
}

/// Triangles that their signs wind alike.
struct Piece<'a> {
    outfit: &'a Outfit,
    signs: &'a [f64],
    triangles: &'a [u32],
}

impl Piece<'_> {
    fn corners(&self, triangle: u32) -> [Vector; 3] {
        self.outfit.bodies()[0].corners(triangle).each(Vector::from)
    }

    fn middle(&self, triangle: u32) -> Vector {
        self.corners(triangle).iter().sum::<Vector>() / 3.0
    }

    /// Along the normal, and in units of the typical edge.
    fn area(&self, triangle: u32) -> Vector {
        let [a, b, c] = self.corners(triangle);
        let sign = if self.signs[triangle as usize] < 0.0 {
            -1.0
        } else {
            1.0
        };
        ((b - a) / self.outfit.size).cross(&((c - a) / self.outfit.size)) * sign
    }

    fn centre(&self) -> Vector {
        let weighted = self
            .triangles
            .iter()
            .map(|&own| (self.area(own).norm(), self.middle(own)));
        let (area, sum) = weighted.fold((0.0, Vector::zeros()), |(total, sum), (area, middle)| {
            (total + area, sum + middle * area)
        });
        sum / area
    }

    /// From 1 if it faces away from a point all over, to −1 if it faces that point. It is near 0 for a flat or wavy
    /// sheet.
    fn bulge(&self, centre: Vector) -> f64 {
        let (mut volume, mut most) = (0.0, 0.0);
        for &triangle in self.triangles {
            let (area, arm) = (self.area(triangle), self.middle(triangle) - centre);
            volume += area.dot(&arm);
            most += area.dot(&arm).abs() + 0.1 * area.norm() * arm.norm();
        }
        volume / most
    }

    /// From 1 if a sample of some points is all in front of its mean plane, to −1 if it is all behind.
    fn share_in_front(&self, points: &[Vector]) -> f64 {
        let normal: Vector = self.triangles.iter().map(|&own| self.area(own)).sum();
        let (centre, samples) = (
            self.centre(),
            points
                .iter()
                .step_by(points.len().div_ceil(SIDE_SAMPLES).max(1)),
        );
        let sides = samples
            .clone()
            .map(|point| normal.dot(&(point - centre)).signum());
        sides.sum::<f64>() / samples.count() as f64
    }

    /// From 1 to −1: how well some of its normals agree with what `direction` makes of the nearest face that is
    /// accepted, and of the way there.
    fn vote(
        &self,
        accepts: impl Fn(u32) -> bool,
        direction: impl Fn(u32, Vector) -> Vector,
    ) -> f64 {
        let samples = self
            .triangles
            .iter()
            .step_by(self.triangles.len().isqrt().max(8));
        let votes = samples.clone().filter_map(|&triangle| {
            let point = self.middle(triangle).into();
            let (face, contact) =
                self.outfit.bodies()[0].nearest_face(point, |face, _| accepts(face))?;
            Some(
                unit(self.area(triangle))
                    .dot(&unit(direction(face, -Vector::from(contact.normal())))),
            )
        });
        votes.sum::<f64>() / samples.count() as f64
    }
}
