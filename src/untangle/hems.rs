//! The way from a garment's hems into its cloth.
//!
//! An arm that has gone out through the side of its sleeve is far from its own end, and near the sleeve's. The
//! short way out is to draw the sleeve up until its hem has come through.

use super::outfit::Outfit;
use crate::response::Vector;
use crate::tangle::unit;

/// How many edges each vertex is from a boundary that is no seam. It is `u32::MAX` if there is none.
pub(super) struct Hems(Vec<u32>);

impl Hems {
    pub fn new(outfit: &Outfit) -> Self {
        let mut depths = vec![u32::MAX; outfit.input.len()];
        outfit
            .topology()
            .boundary()
            .flatten()
            .for_each(|vertex| depths[vertex as usize] = 0);
        outfit
            .seams
            .iter()
            .flat_map(|stitch| stitch.vertices)
            .for_each(|vertex| depths[vertex as usize] = u32::MAX);
        let (mut queue, mut visited) = (
            Vec::from_iter(
                (0..)
                    .zip(&depths)
                    .filter(|own| *own.1 == 0)
                    .map(|own| own.0),
            ),
            0,
        );
        while let Some(&vertex) = queue.get(visited) {
            visited += 1;
            for &next in outfit.around.get(vertex) {
                if depths[next as usize] == u32::MAX {
                    depths[next as usize] = depths[vertex as usize] + 1;
                    queue.push(next);
                }
            }
        }
        Self(depths)
    }

    /// A unit vector along the cloth, away from a hem that is within some edges. It is zero if there is none.
    pub fn inwards(
        &self,
        outfit: &Outfit,
        positions: &[Vector],
        vertex: u32,
        reach: u32,
    ) -> Vector {
        let depth = self.0[vertex as usize];
        let around = outfit
            .topology()
            .adjacent()
            .get(vertex)
            .iter()
            .filter(|_| depth < reach);
        let slope = |&next: &u32| {
            unit(positions[next as usize] - positions[vertex as usize])
                * (f64::from(self.0[next as usize]) - f64::from(depth))
        };
        unit(around.map(slope).sum())
    }
}
