//! Which vertices coincide.

use std::collections::HashMap;

use super::listing::{Listing, sides};

/// The vertices in groups, each of which has one position in every frame so far.
#[derive(Debug)]
pub(super) struct Twins {
    /// The group of each vertex. Groups are numbered in the order of their first vertices.
    pub groups: Vec<u32>,
    pub group_count: usize,
}

impl Twins {
    pub fn of(positions: &[[f64; 3]]) -> Self {
        Self::within(std::iter::repeat(0), positions)
    }

    /// Every vertex in a group of its own.
    pub fn none(vertex_count: usize) -> Self {
        Self {
            groups: (0..vertex_count as u32).collect(),
            group_count: vertex_count,
        }
    }

    /// The groups that still hold in one more frame.
    pub fn refined(&self, positions: &[[f64; 3]]) -> Self {
        Self::within(self.groups.iter().copied(), positions)
    }

    fn within(groups: impl Iterator<Item = u32>, positions: &[[f64; 3]]) -> Self {
        let mut numbers = HashMap::new();
        let groups = groups.zip(positions).map(|(group, position)| {
            // Adding 0 turns −0 into 0.
            let bits = position.map(|x| (x + 0.0).to_bits());
            let next = numbers.len() as u32;
            *numbers.entry((group, bits)).or_insert(next)
        });
        Self {
            groups: groups.collect(),
            group_count: numbers.len(),
        }
    }

    /// Gives a file with no indices one vertex for each group.
    pub fn index(&self, mut soup: Listing) -> Listing {
        let mut positions = Vec::with_capacity(self.group_count);
        for (&group, &position) in self.groups.iter().zip(&soup.positions) {
            if group as usize == positions.len() {
                positions.push(position);
            }
        }
        soup.positions = positions;
        soup.corners.clone_from(&self.groups);
        soup
    }

    /// Whether a later frame with no indices lists other corners in the same places, as after
    /// remeshing or sorting. `refined` is what that frame leaves of these groups.
    ///
    /// Such a frame parts facets along an edge, and also joins corners that were apart. A surface that
    /// tears does only the first, and one that touches itself only the second.
    pub fn are_shuffled_in(&self, soup: &Listing, refined: &Self) -> bool {
        if refined.group_count == self.group_count
            || refined.group_count == Self::of(&soup.positions).group_count
        {
            return false;
        }
        let mut edges = HashMap::new();
        soup.faces().flat_map(sides).any(|mut side| {
            side.sort_by_key(|&corner| self.groups[corner as usize]);
            let [before, after] = [self, refined].map(|t| side.map(|c| t.groups[c as usize]));
            *edges.entry(before).or_insert(after) != after
        })
    }
}
