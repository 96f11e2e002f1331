//! Two leaves in one frame, and which of their cells' boxes meet.
//!
//! Both leaves are read into one `f32` frame, whose origin follows the first leaf's box and whose
//! unit is the coarser of theirs. So precision depends on these two leaves alone, however far they
//! are from the origin or from the rest.
//!
//! # Error bound
//!
//! The unit is also large enough that no coordinate is above 2¹⁷ units. Each `f32` rounding then
//! costs at most 2⁻⁷, and a coordinate goes through at most eight. With the half unit of the
//! [`Cells`]' grid, the difference of two coordinates is within `2·(1/2 + 1/16) < 1.2` units.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4, u16x16, u32x8};

use super::build::WIDTH;
use super::cells::{Cells, STEPS, frames};
use super::node::{Horizon, Node};
use crate::array::Each;
use crate::number::vector::per_axis;
use crate::number::{larger, power_of_two};

/// In units.
pub(super) const AXIS_ERROR: f32 = 1.25;

/// Covers the relative errors of a reach, of a direction's length and of a share of the step.
pub(super) const ROUNDED_UP: f32 = 1.0 + 1.0 / (1 << 19) as f32;

/// A set of pairs of cells: bit `8·row + column` stands for cell `row` of the first leaf and cell
/// `column` of the second. A leaf with itself needs only the part above the diagonal.
///
/// ```text
///        column 0 1 2 … 7
///     row 0     · A A … A
///     row 1     · · A … A
///     row 7     · · · … ·
/// ```
pub(crate) type CellPairs = u64;

const FIRST_COLUMN: CellPairs = u64::from_le_bytes([1; WIDTH]);
const ABOVE_DIAGONAL: CellPairs = u64::from_le_bytes([
    0b1111_1110,
    0b1111_1100,
    0b1111_1000,
    0b1111_0000,
    0b1110_0000,
    0b1100_0000,
    0b1000_0000,
    0,
]);

/// Every pair between two leaves with these numbers of cells, or within one.
#[inline(always)]
pub(crate) fn all_cell_pairs([rows, columns]: [usize; 2], is_one_leaf: bool) -> CellPairs {
    let table = (FIRST_COLUMN >> (WIDTH * (WIDTH - rows))) * ((1 << columns) - 1);
    if is_one_leaf {
        table & ABOVE_DIAGONAL
    } else {
        table
    }
}

/// How one leaf's steps become coordinates of the common frame.
#[derive(Clone, Copy)]
pub(super) struct Placement<'a> {
    pub(super) cells: &'a Cells,
    /// The leaf's unit, and its shares for the start and the end at the horizon.
    units: [f32; 4],
    /// The box's low corner at the start and at the horizon.
    offsets: [[f32; 4]; 2],
}

impl Placement<'_> {
    #[inline(always)]
    pub(super) fn coordinates<S: Simd>(&self, steps: u32x8<S>, axis: usize) -> [f32x8<S>; 2] {
        let [start, end] = frames(steps);
        let [unit, of_start, of_end, _] = self.units;
        [
            start.mul_add(unit, self.offsets[0][axis]),
            start.mul_add(of_start, end.mul_add(of_end, self.offsets[1][axis])),
        ]
    }

    /// The low and the high side of each cell's box, at the start and at the horizon.
    #[inline(always)]
    fn sides<S: Simd>(&self, simd: S, axis: usize) -> [[f32x8<S>; 2]; 2] {
        let [a, b, c] = per_axis!(corner => {
            u32x8::load_array(simd, self.cells.steps[corner][axis]).bitcast::<u16x16<S>>()
        });
        [
            self.coordinates(a.min(b).min(c).bitcast(), axis),
            self.coordinates(a.max(b).max(c).bitcast(), axis),
        ]
    }
}

/// Two leaves in their common frame.
#[derive(Clone, Copy)]
pub(crate) struct LeafPair<'a> {
    pub(super) leaves: [Placement<'a>; 2],
    /// In units.
    pub(super) reach: f32,
}

impl<'a> LeafPair<'a> {
    /// With `STILL` only the start is read, and the motion up to the horizon is added to the reach.
    #[inline(always)]
    pub(crate) fn new<S: Simd, const STILL: bool>(
        simd: S,
        [(first, first_cells), (second, second_cells)]: [(&Node, &'a Cells); 2],
        reach: f64,
        horizon: Horizon,
    ) -> Self {
        let (time, last) = (horizon.time(), horizon.last_frame());
        let start = second.low_corner(simd, 0) - first.low_corner(simd, 0);
        let end = (second.low_corner(simd, last) - first.low_corner(simd, last)) * time;
        let own_unit = larger(first_cells.unit, second_cells.unit);
        let spread = ((start.abs() + end.abs()).reduce_sum() + reach) * (1.0 / STEPS);
        let is_in_range = own_unit + spread < power_of_two(900);
        if !is_in_range {
            return Self::collapsed([first_cells, second_cells]);
        }
        let scale = 1.0 / larger(own_unit, spread);
        let units = f64x4::load_array(simd, [1.0, 1.0 - time, time, 0.0]) * scale;
        let units = (units * first_cells.unit)
            .narrow(units * second_cells.unit)
            .split();
        let offsets = (start * scale)
            .narrow(start.mul_add(1.0 - time, end) * scale)
            .split();
        // Within its box a corner moves by at most the box's size, along each of three axes. Two
        // corners move, and so do the boxes.
        let motion = match STILL {
            true => {
                time * (4.0 * STEPS * own_unit) + start.abs().mul_add(time, end.abs()).reduce_sum()
            }
            false => 0.0,
        };
        Self {
            leaves: [
                Placement {
                    cells: first_cells,
                    units: units.0.to_array(),
                    offsets: [[0.0; 4]; 2],
                },
                Placement {
                    cells: second_cells,
                    units: units.1.to_array(),
                    offsets: [offsets.0.to_array(), offsets.1.to_array()],
                },
            ],
            reach: ((reach + motion) * scale) as f32 * ROUNDED_UP,
        }
    }

    /// For leaves whose sizes overflow. With every corner at the origin, all cells meet.
    #[cold]
    fn collapsed(cells: [&'a Cells; 2]) -> Self {
        let leaves = cells.each(|cells| Placement {
            cells,
            units: [0.0; 4],
            offsets: [[0.0; 4]; 2],
        });
        Self { leaves, reach: 0.0 }
    }

    /// The pairs that no axis keeps apart.
    #[inline(always)]
    pub(crate) fn by_boxes<S: Simd, const STILL: bool>(&self, simd: S) -> CellPairs {
        let (reach, last) = (self.reach + AXIS_ERROR, usize::from(!STILL));
        let columns = per_axis!(k => self.leaves[1].sides(simd, k));
        // Reading a lane from memory is cheaper than moving it within a vector.
        let rows = core::hint::black_box(per_axis!(k => {
            let [low, high] = self.leaves[0].sides(simd, k);
            [[low[0] - reach, high[0] + reach], [low[last] - reach, high[last] + reach]].each(
                #[inline(always)]
                |[low, high]| [low.to_array(), high.to_array()],
            )
        }));
        let mut cell_pairs = 0;
        for row in 0..WIDTH {
            let [x, y, z] = per_axis!(k => {
                let ([low, high], [start, end]) = (&columns[k], &rows[k]);
                if STILL {
                    low[0].simd_le(start[1][row]) & high[0].simd_ge(start[0][row])
                } else {
                    (low[0] - start[1][row]).min(low[1] - end[1][row]).simd_le(0.0)
                        & (high[0] - start[0][row]).max(high[1] - end[0][row]).simd_ge(0.0)
                }
            });
            cell_pairs |= (x & y & z).to_bitmask() << (WIDTH * row);
        }
        cell_pairs
    }
}
