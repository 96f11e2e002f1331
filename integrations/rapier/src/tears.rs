//! Follows particles through a tear.
//!
//! Rapier tears at the end of a step. It copies the particles along the crack, and may renumber them
//! into new bodies. But no cell, triangle or segment is lost, and each keeps its corners' order and
//! their initial rest positions. Those tell which old element a new one was.

use std::collections::{BTreeMap, HashMap};

use rapier3d::prelude::*;

use crate::geometry::place;

/// The share of the way into its own elements by which a copy is drawn away from its twin.
const PARTING: f32 = 1.0 / 64.0;

/// A soft body's elements, as they were before a tear.
#[derive(Clone)]
pub(crate) struct Lineage {
    version: u32,
    /// Those with fewer than four particles repeat the last.
    elements: Vec<[u32; 4]>,
    rest: Vec<[u32; 3]>,
}

impl Lineage {
    pub fn of(body: &SoftBody) -> Self {
        let cells = body.cells().iter().map(|cell| cell.vertices);
        let triangles = body.boundary().iter().map(|&[a, b, c]| [a, b, c, c]);
        let edges = body.edges().iter().map(|edge| edge.vertices);
        Self {
            version: body.topology_version(),
            elements: Vec::from_iter(
                cells
                    .chain(triangles)
                    .chain(edges.map(|[a, b]| [a, b, b, b])),
            ),
            rest: rest(body).collect(),
        }
    }

    /// Whether a body is still the one that this was made from.
    pub fn fits(&self, body: &SoftBody) -> bool {
        self.version == body.topology_version() && rest(body).eq(self.rest.iter().copied())
    }

    pub fn is_torn(&self) -> bool {
        self.version != 0
    }

    /// The particles of each cell, then of each triangle, then of each edge.
    pub fn elements(&self) -> impl Iterator<Item = &[u32]> {
        let repeats =
            |element: &[u32; 4]| element[..3].iter().filter(|&&p| p == element[3]).count();
        self.elements
            .iter()
            .map(move |own| &own[..4 - repeats(own)])
    }

    /// For each particle of a piece of this body, the particle that it was, if any element says.
    pub fn sources(&self, piece: &Self) -> Vec<Option<u32>> {
        let key = |of: &Self, element: &[u32; 4]| element.map(|p| of.rest[p as usize]);
        let old = HashMap::<_, _>::from_iter(self.elements.iter().map(|e| (key(self, e), e)));
        let mut sources = vec![None; piece.rest.len()];
        // The two sides of an older crack have equal edges or faces, so larger elements come first.
        for element in &piece.elements {
            let was = old.get(&key(piece, element)).copied().into_iter().flatten();
            for (&particle, &source) in element.iter().zip(was) {
                sources[particle as usize].get_or_insert(source);
            }
        }
        sources
    }

    /// Draws some particles a little into their own elements, which opens the crack between them. Gives
    /// each with its old place and its new one.
    pub fn part(&self, positions: &mut [Vector], copies: &[usize]) -> BTreeMap<usize, [Vector; 2]> {
        let mut arms = BTreeMap::from_iter(copies.iter().map(|&copy| (copy, (0, Vec::new()))));
        for corners in self.elements().take_while(|_| !copies.is_empty()) {
            for own in corners.iter().map(|&own| own as usize) {
                // An edge that only resists bending may reach across the crack, so the largest kind decides.
                if let Some((size, arms)) = arms
                    .get_mut(&own)
                    .filter(|(size, _)| *size <= corners.len())
                {
                    *size = corners.len();
                    arms.extend(
                        corners
                            .iter()
                            .map(|&to| positions[to as usize] - positions[own]),
                    );
                }
            }
        }
        let drawn = arms.into_iter().map(|(copy, (_, arms))| {
            let place = positions[copy];
            positions[copy] += arms.iter().sum::<Vector>() * (PARTING / arms.len().max(1) as f32);
            (copy, [place, positions[copy]])
        });
        drawn.collect()
    }
}

fn rest(body: &SoftBody) -> impl Iterator<Item = [u32; 3]> {
    let particles = body.particles().iter();
    particles.map(|own| place(own.initial_rest_position()))
}
