//! The cells of a leaf, with their corners rounded to a grid of 16 bits across the leaf's box.
//! A branch keeps its children's boxes in the same form.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x2, f64x8, u32x8};

use super::build::WIDTH;
use super::node::Node;
use crate::number::power_of_two;
use crate::number::vector::{other_axes, per_axis};
use crate::point::Trajectory;

/// The three points of each cell, as `[corner][cell]`. A cell with fewer repeats its last, and a
/// leaf with fewer cells repeats one.
pub(crate) type Corners = [[u32; WIDTH]; 3];

/// The most units across a leaf.
pub(super) const STEPS: f64 = 65535.0;

/// Far above what underflow can lose, with or without subnormals.
const LEAST_UNIT: f64 = power_of_two(-900);

#[derive(Clone, Copy)]
pub(crate) struct Cells {
    /// `[corner][axis][cell]`: how many units the corner is above the low side of the box. The
    /// first two bytes are for the start and the others for the end, each from its own frame's box.
    pub(super) steps: [[[u32; WIDTH]; 3]; 3],
    /// Infinite when the box is too large to measure. The steps then mean nothing.
    pub(super) unit: f64,
}

impl Cells {
    pub(crate) const BLANK: Self = Self {
        steps: [[[0; WIDTH]; 3]; 3],
        unit: 0.0,
    };

    /// Fits the cells and the box of their leaf. A corner ends within `1/2 + 2⁻³⁰` units of the
    /// truth: it is rounded once to the grid, after three roundings of at most `u·2¹⁶` units.
    #[inline(always)]
    pub(crate) fn fit<S: Simd>(
        &mut self,
        simd: S,
        node: &mut Node,
        corners: &Corners,
        trajectories: &[Trajectory],
    ) {
        // `[axis][vector]`: each vector holds the (start, end) couples of four corners.
        let mut couples = [[f64x8::splat(simd, 0.0); 6]; 3];
        for (vector, &[a, b, c, d]) in corners.as_flattened().as_chunks().0.iter().enumerate() {
            let points = [
                &trajectories[a as usize],
                &trajectories[b as usize],
                &trajectories[c as usize],
                &trajectories[d as usize],
            ];
            for (axis, couples) in couples.iter_mut().enumerate() {
                let couple = |point: usize| f64x2::load_array(simd, points[point][axis]);
                couples[vector] = couple(0)
                    .combine(couple(1))
                    .combine(couple(2).combine(couple(3)));
            }
        }
        let mut extent = f64x2::splat(simd, 0.0);
        let lows = per_axis!(k => {
            let [a, b, c, d, e, f] = couples[k];
            let (low, high) = (a.min(b).min(c.min(d)).min(e.min(f)), a.max(b).max(c.max(d)).max(e.max(f)));
            let (low, high) = (low.split(), high.split());
            let (low, high) = (low.0.min(low.1).split(), high.0.max(high.1).split());
            let (low, high) = (low.0.min(low.1), high.0.max(high.1));
            for frame in 0..2 {
                node.sides[frame][k] = low[frame];
                node.sides[frame][k + 4] = -high[frame];
            }
            extent = extent.max(high - low);
            f64x8::block_splat(low)
        });
        self.unit = extent[0].max(extent[1]) * (1.0 / STEPS) + LEAST_UNIT;
        let scale = 1.0 / self.unit;
        for (axis, low) in lows.into_iter().enumerate() {
            for (corner, steps) in self.steps.iter_mut().enumerate() {
                // Adding 2⁵² leaves the nearest whole number in the lowest bits. The product is not
                // fused with it, so that every CPU gets the same steps.
                let first = (couples[axis][2 * corner] - low) * scale + power_of_two(52);
                let second = (couples[axis][2 * corner + 1] - low) * scale + power_of_two(52);
                let (first, second) = first.to_bits().narrow(second.to_bits()).split();
                steps[axis] = first.narrow(second).bitcast::<u32x8<S>>().to_array();
            }
        }
    }

    /// Takes some nodes as cells, each of which is the diagonal of its box.
    #[inline(always)]
    pub(super) fn fit_boxes<'a, S: Simd>(&mut self, simd: S, node: impl Fn(usize) -> &'a Node) {
        const HIGHS: [u32; WIDTH] = [1, 3, 5, 7, 9, 11, 13, 15];
        const DIAGONALS: Corners = [[0, 2, 4, 6, 8, 10, 12, 14], HIGHS, HIGHS];
        let mut ends = [[[[0.0; 2]; 3]; 2]; WIDTH];
        for (lane, [low, high]) in ends.iter_mut().enumerate() {
            let node = node(lane);
            *low = per_axis!(k => [node.low(k, 0), node.low(k, 1)]);
            *high = per_axis!(k => [node.high(k, 0), node.high(k, 1)]);
        }
        self.fit(simd, &mut { Node::BLANK }, &DIAGONALS, ends.as_flattened());
    }

    /// The normal of each cell's rounded corners, of any length, as `[frame][axis]`. It is 0 for a
    /// cell with no area, and in a leaf that is too large to measure.
    #[inline(always)]
    pub(crate) fn normals<S: Simd>(&self, simd: S) -> [[f32x8<S>; 3]; 2] {
        let mut normals = [[f32x8::splat(simd, 0.0); 3]; 2];
        if self.unit.is_finite() {
            let [a, b, c] = per_axis!(corner => {
                per_axis!(k => frames::<S, f32x8<S>>(u32x8::load_array(simd, self.steps[corner][k])))
            });
            for (frame, normal) in normals.iter_mut().enumerate() {
                let u = per_axis!(k => b[k][frame] - a[k][frame]);
                let v = per_axis!(k => c[k][frame] - a[k][frame]);
                *normal = per_axis!(k => {
                    let (i, j) = other_axes(k);
                    u[i] * v[j] - u[j] * v[i]
                });
            }
        }
        normals
    }
}

/// A vector of `f32`, of any width.
pub(super) trait Floats<S: Simd>:
    SimdFloat<S, Element = f32> + SimdCvtFloat<<Self::Bits as SimdInt<S>>::Signed>
{
}

impl<S: Simd, F> Floats<S> for F where
    F: SimdFloat<S, Element = f32> + SimdCvtFloat<<F::Bits as SimdInt<S>>::Signed>
{
}

/// Packed steps as floats, at the start and at the end.
#[inline(always)]
pub(super) fn frames<S: Simd, F: Floats<S>>(steps: F::Bits) -> [F; 2] {
    let low = F::float_from((steps & 0xffff).cast_signed());
    let high = F::float_from((steps >> 16).cast_signed());
    if cfg!(target_endian = "little") {
        [low, high]
    } else {
        [high, low]
    }
}
