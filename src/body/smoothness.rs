//! Finds the pairs of a body's triangles that lie on one smooth patch during the step.
//!
//! Two parts of a surface have a local minimum of distance only if the surface turns back between
//! them. So two triangles are on *one smooth patch* when
//!
//! 1. they are [near](super::vicinity) each other along the surface,
//! 2. they face the same way: their normals are less than a right angle apart, and
//! 3. neither is at a *crease*: each also faces the same way as all that share a vertex with it,
//!
//! at the start and at the end of the step. Exact contacts use only a small share of the margin between
//! such triangles. A margin near the length of an edge would otherwise pair each triangle with dozens
//! around it, only to drop every pair because the surface between the two is closer.
//!
//! Estimated contacts skip such pairs altogether. For them the second condition is enough, between any
//! triangles of two leaves that are near each other, since the guard finds what they miss.
//!
//! This needs no error bound, since exact queries still test such pairs at their gap. No operation here
//! is fused, so the answer is the same on every CPU.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::rules::SmoothPatches;
use super::shape::Shape;
use super::vicinity::{Vicinity, transposed, whole_rows};
use crate::broad::{CellPairs, WIDTH};
use crate::number::vector::per_axis;
use crate::simd::best_level;
use crate::threads;

const LEAVES_PER_JOB: usize = 1024;

/// Of the cells of a leaf, as `[frame][axis][cell]`.
type Normals = [[[f32; WIDTH]; 3]; 2];

#[derive(Clone, Default)]
pub(crate) struct Smoothness {
    /// It is built when it is first needed.
    vicinity: Option<Arc<Vicinity>>,
    normals: Vec<Normals>,
    /// For each pair of leaves in the vicinity, the pairs of cells that face the same way.
    aligned: Vec<CellPairs>,
    /// For each leaf, the rows of its cells that are at a crease.
    creased: Vec<CellPairs>,
}

impl Smoothness {
    /// The shape's tree must be fitted.
    pub(super) fn update(&mut self, shape: &Shape, treatment: SmoothPatches) {
        let build = || Arc::new(Vicinity::new(&shape.topology));
        let vicinity = self.vicinity.get_or_insert_with(build);
        let (pairs, signs) = (vicinity.pairs.items(), &vicinity.signs);
        self.normals.resize(signs.len(), Normals::default());
        threads::for_each_chunk(&mut self.normals, LEAVES_PER_JOB, |first, normals| {
            dispatch!(best_level(), simd => for (normals, leaf) in normals.iter_mut().zip(first..) {
                let (unsigned, signs) = (shape.cells[leaf].normals(simd), f32x8::load_array(simd, signs[leaf]));
                for (normals, unsigned) in normals.iter_mut().zip(unsigned) {
                    *normals = per_axis!(k => (unsigned[k] * signs).to_array());
                }
            });
        });
        let normals = &self.normals;
        self.aligned.resize(pairs.len(), 0);
        threads::for_each_chunk(&mut self.aligned, LEAVES_PER_JOB, |first, aligned| {
            dispatch!(best_level(), simd => for (aligned, pair) in aligned.iter_mut().zip(&pairs[first..]) {
                let [rows, columns] = pair.leaves;
                *aligned = facing_alike(simd, &normals[rows as usize], &normals[columns as usize]);
            });
        });
        self.creased.clear();
        self.creased.resize(signs.len(), 0);
        if treatment == SmoothPatches::Skipped {
            return;
        }
        for (pair, aligned) in pairs.iter().zip(&self.aligned) {
            let folded = pair.touching & !aligned;
            if folded != 0 {
                self.creased[pair.leaves[0] as usize] |= whole_rows(folded);
                self.creased[pair.leaves[1] as usize] |= whole_rows(transposed(folded));
            }
        }
    }

    /// The pairs of cells of two leaves that are on one smooth patch.
    #[inline]
    pub(crate) fn between(&self, [i, j]: [u32; 2], treatment: SmoothPatches) -> CellPairs {
        let Some(vicinity) = &self.vicinity else {
            return 0;
        };
        let (leaves, pairs) = ([i.min(j), i.max(j)], &vicinity.pairs);
        let Some(&creased_columns) = self.creased.get(leaves[1] as usize) else {
            return 0;
        };
        let mut places = pairs.places(leaves[0]);
        let Some(place) = places.find(|&place| pairs.items()[place].leaves == leaves) else {
            return 0;
        };
        let mut smooth = self.aligned[place];
        if treatment == SmoothPatches::Spared {
            let creased = self.creased[leaves[0] as usize] | transposed(creased_columns);
            smooth &= pairs.items()[place].near & !creased;
        }
        if i <= j { smooth } else { transposed(smooth) }
    }
}

#[inline(always)]
fn facing_alike<S: Simd>(simd: S, rows: &Normals, columns: &Normals) -> CellPairs {
    let start = per_axis!(k => f32x8::load_array(simd, columns[0][k]));
    let end = per_axis!(k => f32x8::load_array(simd, columns[1][k]));
    let mut pairs = 0;
    #[expect(clippy::needless_range_loop, reason = "a row is a lane of six arrays")]
    for row in 0..WIDTH {
        let [x, y, z] = per_axis!(k => [start[k] * rows[0][k][row], end[k] * rows[1][k][row]]);
        let least = (x[0] + y[0] + z[0]).min(x[1] + y[1] + z[1]);
        pairs |= least.simd_gt(0.0).to_bitmask() << (WIDTH * row);
    }
    pairs
}
