//! Takes an outfit to a shape in which nothing crosses, with its layers in order.
//!
//! Each round pushes every intersection along its [escape](crate::tangle::escapes), takes the cloth around it along, and
//! smooths it a little. Smoothing undoes the crumples and tiny loops that have no sides to go by. Nothing is guarded, and
//! the shape need not be good, since settling brings it back. The longer a tangle lasts, the wider and harder both act.

use super::outfit::Outfit;
use super::outward::outward_signs;
use super::tuning::{MOST_ROUNDS, PATIENCE, RINGS, SMOOTHING, STRIDE};
use crate::Error;
use crate::array::Each;
use crate::body::Element;
use crate::response::Vector;
use crate::tangle::{Escape, escapes};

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
        let escapes = escapes(outfit.bodies(), &found, &known);
        push_and_smooth(outfit, &escapes, round, &mut positions);
    }
    Ok(best)
}

fn push_and_smooth(outfit: &Outfit, escapes: &[Escape], round: usize, positions: &mut [Vector]) {
    let [width, smoothing] =
        [RINGS, SMOOTHING].each(|[first, more, most]| (first + more * round as f64).min(most));
    let mut field = Field::new(outfit, escapes);
    field.spread(outfit, width as u32);
    field.smooth(outfit, positions, smoothing);
    field.hold_seams(outfit, escapes);
    for (position, push) in positions.iter_mut().zip(field.pushes) {
        if (*position + push).iter().all(|x| x.is_finite()) {
            *position += push;
        }
    }
}

/// A push for each vertex near an intersection.
struct Field {
    /// Those vertices, ring by ring.
    region: Vec<u32>,
    pushes: Vec<Vector>,
    /// How many edges each vertex is from an intersection, or `u32::MAX` outside the region.
    rings: Vec<u32>,
    /// The first ring with no push.
    reach: u32,
}

impl Field {
    /// Each corner of an intersection gets the mean of its escapes.
    fn new(outfit: &Outfit, escapes: &[Escape]) -> Self {
        let count = outfit.input.len();
        let (mut pushes, mut counts) = (vec![Vector::zeros(); count], vec![0.0; count]);
        for escape in escapes {
            let [a, b] = escape.corners.each(|corners| {
                corners
                    .iter()
                    .map(|&own| outfit.sizes[own as usize])
                    .sum::<f64>()
                    / 3.0
            });
            for (corners, sign) in escape.corners.into_iter().zip([1.0, -1.0]) {
                for vertex in corners.each(|vertex| vertex as usize) {
                    pushes[vertex] += escape.direction * (sign * STRIDE * a.min(b));
                    counts[vertex] += 1.0;
                }
            }
        }
        let region =
            Vec::from_iter((0..count as u32).filter(|&vertex| counts[vertex as usize] > 0.0));
        let mut rings = vec![u32::MAX; count];
        for vertex in region.iter().map(|&vertex| vertex as usize) {
            (pushes[vertex], rings[vertex]) = (pushes[vertex] / counts[vertex], 0);
        }
        Self {
            region,
            pushes,
            rings,
            reach: 1,
        }
    }

    /// Each further ring takes the mean push of the one before, and they fade to nothing.
    fn spread(&mut self, outfit: &Outfit, width: u32) {
        let Self {
            region,
            pushes,
            rings,
            reach,
        } = self;
        let (corners, mut visited) = (region.len(), 0);
        *reach = width + 1;
        while let Some(&vertex) = region.get(visited) {
            let (ring, around) = (rings[vertex as usize], outfit.around.get(vertex));
            visited += 1;
            if ring > 0 {
                let inner = around.iter().filter(|&&next| rings[next as usize] < ring);
                let sum: Vector = inner.clone().map(|&next| pushes[next as usize]).sum();
                let fade = f64::from(*reach - ring) / f64::from(*reach - ring + 1);
                pushes[vertex as usize] = sum * (fade / inner.count() as f64);
            }
            for &next in around {
                if ring < width && rings[next as usize] == u32::MAX {
                    rings[next as usize] = ring + 1;
                    region.push(next);
                }
            }
        }
        // Opposed pushes would leave a crease where they meet.
        for _ in 0..3 {
            for &vertex in &region[corners..] {
                let around = outfit.around.get(vertex);
                pushes[vertex as usize] = around
                    .iter()
                    .map(|&next| pushes[next as usize])
                    .sum::<Vector>()
                    / around.len() as f64;
            }
        }
    }

    /// Adds what smooths the pushed surface, most at the intersections. Fixed vertices lose their pushes.
    fn smooth(&mut self, outfit: &Outfit, positions: &[Vector], strength: f64) {
        let Self {
            region,
            pushes,
            rings,
            reach,
        } = self;
        for vertex in region.extract_if(.., |vertex| !outfit.is_free[*vertex as usize]) {
            pushes[vertex as usize] = Vector::zeros();
        }
        for _ in 0..2 {
            let at = |vertex: u32| positions[vertex as usize] + pushes[vertex as usize];
            let changes = Vec::from_iter(region.iter().map(|&vertex| {
                let (around, fade) = (
                    outfit.around.get(vertex),
                    1.0 - f64::from(rings[vertex as usize]) / f64::from(*reach),
                );
                let sum: Vector = around.iter().map(|&next| at(next) - at(vertex)).sum();
                sum * (strength * fade / around.len().max(1) as f64)
            }));
            region
                .iter()
                .zip(changes)
                .for_each(|(&vertex, change)| pushes[vertex as usize] += change);
        }
    }

    /// A seam opens no further, or another layer could slip through it. Where its own panels cross, it has to.
    fn hold_seams(&mut self, outfit: &Outfit, escapes: &[Escape]) {
        let mut is_crossed = vec![false; self.pushes.len()];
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
                mover.add(-stitch.of(&self.pushes), &mut self.pushes);
            }
        }
    }
}
