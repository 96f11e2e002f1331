//! Two leaves in one frame, and which of their cells' boxes meet.
//!
//! Both leaves are read into one `f32` frame, whose origin follows the first leaf's box and whose
//! unit is the coarser of theirs. So precision depends on these two leaves alone, however far they
//! are from the origin or from the rest. Two branches are read in the same way, with their
//! children's boxes as cells.
//!
//! # Error bound
//!
//! The unit is also large enough that no coordinate is above 2¹⁷ units. Each `f32` rounding then
//! costs at most 2⁻⁷, and a coordinate goes through at most eight. With the half unit of the
//! [`Cells`]' grid, the difference of two coordinates is within `2·(1/2 + 1/16) < 1.2` units.
//!
//! Boxes are compared as whole numbers of [`COARSE`] units. Rounding two sides and the reach to
//! those adds `3/2` of them, and the frame's error less than `1/6`. A gap of one such unit is
//! needed to part them, so the reach is raised by more than `2/3`. A side is within `2¹⁶` units of
//! its leaf's corner, and the corners' offset and the reach are together at most `2¹⁷ + 2⁷`. So a
//! difference of sides fits an `i16`, even where the sides themselves wrap round.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, f64x4, i16x32, u8x64, u16x8, u16x16, u16x32, u32x8};

use super::build::WIDTH;
use super::cells::{Cells, Floats, STEPS, frames};
use super::node::{Horizon, Node};
use crate::array::Each;
use crate::number::vector::per_axis;
use crate::number::{larger, power_of_two};

/// This many units make a coarse one.
const COARSE: f32 = 8.0;

/// In coarse units.
const AXIS_ERROR: f32 = 0.75;

/// Adding this to a small float leaves the nearest whole number in the lowest bits.
const ROUNDER: f32 = (3 << 22) as f32;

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
pub(super) const DIAGONAL: CellPairs = u64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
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
    /// The leaf's unit, and its shares for the start and the end at the horizon. The last is not used.
    pub(super) units: [f32; 4],
    /// The box's low corner at the start and at the horizon.
    pub(super) offsets: [[f32; 4]; 2],
}

/// Packed steps along one axis as coordinates at the start and at the horizon, given the numbers
/// of their [`Placement`].
#[inline(always)]
pub(super) fn coordinates<S: Simd, F: Floats<S>>(
    steps: F::Bits,
    [unit, of_start, of_end]: [F; 3],
    offsets: [F; 2],
) -> [F; 2] {
    let [start, end] = frames::<S, F>(steps);
    [
        start.mul_add(unit, offsets[0]),
        start.mul_add(of_start, end.mul_add(of_end, offsets[1])),
    ]
}

impl Placement<'_> {
    /// The low and the high side of each cell's box in coarse units, at the start and at the
    /// horizon. `bias` is added to them, and holds the [`ROUNDER`].
    #[inline(always)]
    fn sides<S: Simd>(&self, axis: usize, bias: f32x16<S>) -> [[u16x8<S>; 2]; 2] {
        let simd = bias.simd;
        let [a, b, c] = per_axis!(corner => {
            u32x8::load_array(simd, self.cells.steps[corner][axis]).bitcast::<u16x16<S>>()
        });
        let [start, end] = coordinates::<S, f32x16<S>>(
            a.min(b).min(c).combine(a.max(b).max(c)).bitcast(),
            per_axis!(i => f32x16::splat(simd, self.units[i])),
            [
                f32x16::splat(simd, self.offsets[0][axis]),
                f32x16::splat(simd, self.offsets[1][axis]),
            ],
        );
        let (start, end) = (
            start.mul_add(1.0 / COARSE, bias).to_bits().split(),
            end.mul_add(1.0 / COARSE, bias).to_bits().split(),
        );
        [
            start.0.narrow(start.1).split().into(),
            end.0.narrow(end.1).split().into(),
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
        let units = f64x4::load_array(simd, [1.0, 1.0 - time, time, time]) * scale;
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
        let reach = f32x8::splat(simd, self.reach * (1.0 / COARSE) + AXIS_ERROR);
        let (widened, plain) = (
            (-reach).combine(reach) + ROUNDER,
            f32x16::splat(simd, ROUNDER),
        );
        // Each vector is four rows of the table of pairs. A sign bit marks a pair that is apart.
        let mut apart = [u16x32::splat(simd, 0); 2];
        per_axis!(k => {
            let (rows, columns) = (self.leaves[0].sides(k, widened), self.leaves[1].sides(k, plain));
            for (half, apart) in apart.iter_mut().enumerate() {
                let start = overlaps(rows[0], columns[0], half);
                let end = if STILL { start } else { overlaps(rows[1], columns[1], half) };
                *apart |= (start[0] & end[0]) | (start[1] & end[1]);
            }
        });
        let first = apart[0].bitcast::<i16x32<S>>().simd_lt(0).to_bitmask();
        let second = apart[1].bitcast::<i16x32<S>>().simd_lt(0).to_bitmask();
        !(first | second << (4 * WIDTH))
    }
}

/// For half of the table of pairs, how far each box reaches past the other's low side.
#[inline(always)]
fn overlaps<S: Simd>(
    [low, high]: [u16x8<S>; 2],
    [other_low, other_high]: [u16x8<S>; 2],
    half: usize,
) -> [u16x32<S>; 2] {
    /// For each half, the two bytes of a row's lane, once for each column.
    const ROW_BYTES: [[u8; 64]; 2] = {
        let (mut bytes, mut index) = ([[0; 64]; 2], 0);
        while index < 128 {
            bytes[index / 64][index % 64] = (index / (2 * WIDTH) * 2 + index % 2) as u8;
            index += 1;
        }
        bytes
    };
    let bytes = u8x64::load_array(low.simd, ROW_BYTES[half]);
    [
        u16x32::block_splat(high).swizzle_dyn_within_blocks(bytes) - u16x32::block_splat(other_low),
        u16x32::block_splat(other_high) - u16x32::block_splat(low).swizzle_dyn_within_blocks(bytes),
    ]
}
