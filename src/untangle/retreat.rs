//! Takes an outfit to a shape in which nothing crosses, with its layers in order.
//!
//! Each round pushes every intersection along its [escape](crate::tangle::escapes), takes the cloth around it along, and
//! smooths it a little. Nothing is guarded, and the shape need not be good, since settling brings it back. The longer a tangle lasts, the wider and harder both act.

use super::outfit::Outfit;
use super::outward::outward_signs;
use super::tuning::{MOST_ROUNDS, PATIENCE, RINGS, SMOOTHING, STRIDE};
use crate::Error;
use crate::array::Each;
use crate::body::Element;
use crate::response::Vector;
use crate::tangle::{Escape, Field, Hints, escapes};

/// The first positions that have the fewest intersections.
pub(super) fn retreat(outfit: &mut Outfit) -> Result<Vec<Vector>, Error> {
    let (mut positions, mut outward) = (outfit.input.clone(), Vec::new());
    let (mut best, mut fewest, mut best_round) = (positions.clone(), usize::MAX, 0);
    for round in 0..MOST_ROUNDS {
        outfit.place(&positions)?;
        let found = outfit.crossings()?;
        if found.len() < fewest {
            (best, fewest, best_round) = (positions.clone(), found.len(), round);
        }
        if found.is_empty() || round > best_round + PATIENCE {
            break;
        }
        if round == 0 {
            outward = outward_signs(outfit);
        }
        // An inner layer moves inwards.
        let known = |elements: [(u32, Element); 2]| {
            let layers = elements
                .each(|(_, element)| outfit.layer_of(outfit.topology().corners(element)[0]));
            [0, 1].each(|side| match elements[side].1 {
                Element::Triangle(index) if layers[side] < layers[1 - side] => {
                    -outward[index as usize]
                }
                _ => 0.0,
            })
        };
        let escapes = escapes(
            outfit.bodies(),
            &found,
            Hints {
                sides: &known,
                is_pinned: &|_, vertex| !outfit.is_free[vertex as usize],
            },
        );
        push_and_smooth(outfit, &escapes, round, &mut positions);
    }
    Ok(best)
}

fn push_and_smooth(outfit: &Outfit, escapes: &[Escape], round: usize, positions: &mut [Vector]) {
    let [width, smoothing] =
        [RINGS, SMOOTHING].each(|[first, more, most]| (first + more * round as f64).min(most));
    let pushed = escapes.iter().flat_map(|escape| {
        let size = |corners: [u32; 3]| {
            corners
                .iter()
                .map(|&own| outfit.sizes[own as usize])
                .sum::<f64>()
                / 3.0
        };
        let push =
            escape.direction * (STRIDE * size(escape.corners[0]).min(size(escape.corners[1])));
        let [first, second] = escape.corners;
        [
            first.each(|vertex| (vertex, push)),
            second.each(|vertex| (vertex, -push)),
        ]
        .into_iter()
        .flatten()
    });
    let mut field = Field::new(positions.len());
    field.spread(&outfit.around, pushed, width as usize);
    field.leave_out(|vertex| !outfit.is_free[vertex as usize]);
    field.smooth(
        &outfit.around,
        |vertex| positions[vertex as usize],
        smoothing,
    );
    hold_seams(outfit, escapes, &mut field.pushes);
    for (position, push) in positions.iter_mut().zip(field.pushes) {
        if (*position + push).iter().all(|x| x.is_finite()) {
            *position += push;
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
    for stitch in (0..4).flat_map(|_| &outfit.seams) {
        let [own, a, b] = stitch.vertices.each(|vertex| is_crossed[vertex as usize]);
        let mover = stitch.mover(|vertex| outfit.is_free[vertex as usize].into());
        if let Some(mover) = mover.filter(|_| !(own && (a || b))) {
            mover.add(-stitch.of(pushes), pushes);
        }
    }
}
