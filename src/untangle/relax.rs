//! A small position-based solver, which draws an outfit to its input as far as its contacts allow.
//!
//! It works on each vertex's *offset* from the input. A pass smooths the offsets, shortens each by a fixed length, and
//! then projects the edges, the seams and the contacts. The pull is the same at any distance, like dry friction. So the
//! sum of the offsets is what it makes small, and away from the contacts they become exactly zero.

use super::blend::Blend;
use super::outfit::Outfit;
use super::tuning::{HALO, MOST_CHANGE, PASSES, PULL, SEAM_SLACK, STIFFNESS, STRAIN};
use crate::array::Each;
use crate::response::Vector;

/// Asks that `normal · Σ weightᵢ offsetᵢ ≥ least`.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub point: Blend<4>,
    pub normal: Vector,
    pub least: f64,
}

impl Contact {
    #[inline(always)]
    fn depth(&self, offsets: &[Vector]) -> f64 {
        self.least - self.normal.dot(&self.point.of(offsets))
    }
}

/// What a solve works on besides the contacts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// The edges and seams, and a pull to the input. The pull has this share of its full strength.
    Input(f64),
    /// Nothing, so that the contacts are met whatever that costs.
    Contacts,
}

/// Keeps an edge between two squared lengths.
struct Edge {
    ends: [u32; 2],
    /// From the second end to the first, with no offsets.
    rest: Vector,
    squares: [f64; 2],
    /// The share of a change that the first end takes.
    share: f64,
}

/// `rest` is what the offsets are measured from.
pub(super) fn relax(
    outfit: &Outfit,
    rest: &[Vector],
    contacts: &[Contact],
    aim: Aim,
    offsets: &mut [Vector],
) {
    let is_awake = wake(outfit, contacts, offsets);
    let give = |vertex: u32| f64::from(is_awake[vertex as usize]);
    let pushing = Vec::from_iter(
        contacts
            .iter()
            .filter_map(|own| Some((*own, own.point.mover(give)?))),
    );
    let push = |offsets: &mut [Vector]| {
        for (contact, mover) in &pushing {
            let depth = contact.depth(offsets);
            if depth > 0.0 {
                mover.add(contact.normal * depth, offsets);
            }
        }
    };
    let Aim::Input(strength) = aim else {
        return (0..PASSES).for_each(|_| push(offsets));
    };

    let awake =
        Vec::from_iter((0..offsets.len() as u32).filter(|&vertex| is_awake[vertex as usize]));
    let edges = outfit
        .topology()
        .edges()
        .iter()
        .filter(|&&[a, b]| give(a) + give(b) > 0.0);
    let edges = Vec::from_iter(edges.map(|&ends @ [a, b]| {
        let rest = rest[a as usize] - rest[b as usize];
        let play = (STRAIN * rest.norm()).min(MOST_CHANGE * outfit.size);
        let squares = [-play, play].each(|change| (rest.norm() + change) * (rest.norm() + change));
        Edge {
            ends,
            rest,
            squares,
            share: give(a) / (give(a) + give(b)),
        }
    }));
    let seams = Vec::from_iter(outfit.seams.iter().filter_map(|stitch| {
        Some((
            stitch,
            stitch.mover(give)?,
            SEAM_SLACK * outfit.sizes[stitch.vertices[0] as usize],
        ))
    }));
    let (pull, smoothing) = (PULL * outfit.size * strength, STIFFNESS * strength);
    let adjacent = outfit.topology().adjacent();
    for _ in 0..PASSES {
        for &vertex in awake.iter().filter(|_| strength > 0.0) {
            let (ends, own) = (adjacent.get(vertex), offsets[vertex as usize]);
            let sum: Vector = ends.iter().map(|&end| offsets[end as usize] - own).sum();
            let smoothed = own + sum * (smoothing / ends.len().max(1) as f64);
            // `max` drops the NaN of no pull and no offset.
            offsets[vertex as usize] = smoothed * (1.0 - pull / smoothed.norm()).max(0.0);
        }
        for &Edge {
            ends: [a, b],
            rest,
            squares: [shortest, longest],
            share,
        } in &edges
        {
            let edge = rest + (offsets[a as usize] - offsets[b as usize]);
            let square = edge.norm_squared();
            if (square < shortest || square > longest) && square > 0.0 {
                let change = edge * ((square.max(shortest).min(longest) / square).sqrt() - 1.0);
                offsets[a as usize] += change * share;
                offsets[b as usize] -= change * (1.0 - share);
            }
        }
        for (stitch, mover, slack) in &seams {
            let opening = stitch.of(offsets);
            if opening.norm_squared() > slack * slack {
                mover.add(opening * (slack / opening.norm() - 1.0), offsets);
            }
        }
        push(offsets);
    }
    // The contacts have the last word.
    (0..2).for_each(|_| push(offsets));
}

/// The vertices that a solve may move: those that have moved or must, and a few rings round them.
fn wake(outfit: &Outfit, contacts: &[Contact], offsets: &[Vector]) -> Vec<bool> {
    let mut is_awake = Vec::from_iter(offsets.iter().map(|offset| *offset != Vector::zeros()));
    let violated = contacts
        .iter()
        .filter(|contact| contact.depth(offsets) > 0.0);
    violated
        .flat_map(|contact| contact.point.vertices)
        .for_each(|vertex| is_awake[vertex as usize] = true);
    for _ in 0..HALO {
        let was_awake = is_awake.clone();
        let rings = (0..)
            .zip(&was_awake)
            .filter(|(_, was)| **was)
            .map(|(vertex, _)| outfit.around.get(vertex));
        let touching = contacts.iter().map(|contact| &contact.point.vertices[..]);
        let touching =
            touching.filter(|vertices| vertices.iter().any(|&vertex| was_awake[vertex as usize]));
        rings
            .chain(touching)
            .flatten()
            .for_each(|&vertex| is_awake[vertex as usize] = true);
    }
    is_awake
        .iter()
        .zip(&outfit.is_free)
        .map(|(is_awake, is_free)| is_awake & is_free)
        .collect()
}
