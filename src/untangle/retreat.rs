//! Takes an outfit to a shape in which nothing crosses, with its layers in order.
//!
//! Each round pushes every intersection along its [escape](crate::tangle::escapes), takes the cloth around it
//! along, and smooths it a little. Nothing is guarded, and the shape need not be good, since settling brings it
//! back. The longer a tangle lasts, the wider and harder all that acts.

use super::hems::Hems;
use super::outfit::Outfit;
use super::outward::outward_signs;
use super::tuning::{
    HEM_RINGS, MOST_ROUNDS, PACES, PATIENCE, Pace, RINGS, SMOOTHING, UNDRAWN_ROUNDS,
};
use crate::Error;
use crate::array::Each;
use crate::body::Element;
use crate::query::ElementPair;
use crate::response::Vector;
use crate::tangle::{Escape, Field, Hints, escapes};

/// The first positions that have the fewest intersections.
pub(super) fn retreat(outfit: &mut Outfit) -> Result<Vec<Vector>, Error> {
    outfit.place(&outfit.input.clone())?;
    let (mut best, mut fewest) = (outfit.input.clone(), outfit.crossings()?.len());
    if fewest == 0 {
        return Ok(best);
    }
    let mut retreat = Retreat {
        outward: outward_signs(outfit),
        hems: Hems::new(outfit),
        field: Field::new(best.len()),
    };
    // A deep tangle that runs into a dead end at one pace seldom does at another.
    for pace in PACES {
        let (mut positions, mut record) = (outfit.input.clone(), (usize::MAX, 0));
        for round in 0..MOST_ROUNDS {
            outfit.place(&positions)?;
            let crossings = outfit.crossings()?;
            if crossings.is_empty() {
                return Ok(positions);
            }
            if crossings.len() < fewest {
                (best, fewest) = (positions.clone(), crossings.len());
            }
            record = record.min((crossings.len(), round));
            if round > record.1 + PATIENCE {
                break;
            }
            retreat.step(outfit, &crossings, pace, round as f64, &mut positions);
        }
    }
    Ok(best)
}

struct Retreat {
    /// For each triangle, 1 if its front is the outside, and otherwise −1.
    outward: Vec<f64>,
    hems: Hems,
    field: Field,
}

impl Retreat {
    fn escapes(&self, outfit: &Outfit, crossings: &[ElementPair]) -> Vec<Escape> {
        // The inner of two layers moves inwards.
        let sides = |elements: [(u32, Element); 2]| {
            let layers = elements
                .each(|(_, element)| outfit.layer_of(outfit.topology().corners(element)[0]));
            [0, 1].each(|side| match elements[side].1 {
                Element::Triangle(index) if layers[side] < layers[1 - side] => {
                    -self.outward[index as usize]
                }
                _ => 0.0,
            })
        };
        let is_pinned = |_, vertex: u32| !outfit.is_free[vertex as usize];
        escapes(
            outfit.bodies(),
            crossings,
            Hints {
                sides: &sides,
                is_pinned: &is_pinned,
            },
        )
    }

    fn step(
        &mut self,
        outfit: &Outfit,
        crossings: &[ElementPair],
        pace: Pace,
        round: f64,
        positions: &mut [Vector],
    ) {
        let escapes = self.escapes(outfit, crossings);
        let late = (round - UNDRAWN_ROUNDS).max(0.0);
        let (draw, reach, hems) = (
            (late / UNDRAWN_ROUNDS).min(1.0),
            (late * HEM_RINGS) as u32,
            &self.hems,
        );
        let inwards = |vertex: u32| hems.inwards(outfit, positions, vertex, reach) * draw;
        let pushed = escapes.iter().flat_map(
            |&Escape {
                 corners, direction, ..
             }| {
                let [a, b] = corners.each(|own| {
                    own.iter()
                        .map(|&vertex| outfit.sizes[vertex as usize])
                        .sum::<f64>()
                        / 3.0
                });
                let ways = corners.into_iter().zip([direction, -direction]);
                ways.flat_map(move |(own, way)| {
                    own.each(|vertex| (vertex, (way + inwards(vertex)) * (pace.stride * a.min(b))))
                })
            },
        );
        let (field, width) = (
            &mut self.field,
            (RINGS[0] + pace.widening * round).min(RINGS[1]),
        );
        field.spread(&outfit.around, pushed, width as usize);
        field.leave_out(|vertex| !outfit.is_free[vertex as usize]);
        let smoothing = (SMOOTHING[0] + pace.softening * round).min(SMOOTHING[1]);
        field.smooth(
            &outfit.around,
            |vertex| positions[vertex as usize],
            smoothing,
        );

        let mut pushes = field.pushes.clone();
        hold_seams(outfit, &escapes, &mut pushes);
        for (position, push) in positions.iter_mut().zip(pushes) {
            if (*position + push).iter().all(|x| x.is_finite()) {
                *position += push;
            }
        }
    }
}

/// A seam opens no further, or another layer could slip through it. Where its own panels cross, it has to.
fn hold_seams(outfit: &Outfit, escapes: &[Escape], pushes: &mut [Vector]) {
    let mut is_crossed = vec![false; pushes.len()];
    for Escape { corners, .. } in escapes {
        if outfit.layer_of(corners[0][0]) == outfit.layer_of(corners[1][0]) {
            corners
                .as_flattened()
                .iter()
                .for_each(|&vertex| is_crossed[vertex as usize] = true);
        }
    }
    // Stitches share vertices, so one pass is not enough.
    for stitch in (0..4).flat_map(|_| &outfit.seams) {
        let [own, a, b] = stitch.vertices.each(|vertex| is_crossed[vertex as usize]);
        let mover = stitch.mover(|vertex| outfit.is_free[vertex as usize].into());
        if let Some(mover) = mover.filter(|_| !(own && (a || b))) {
            mover.add(-stitch.of(pushes), pushes);
        }
    }
}
