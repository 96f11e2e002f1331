//! Which cells of two leaves may meet: by their boxes, and then by slabs along their own planes.
//!
//! Both leaves are read into one `f32` frame, whose origin follows the first leaf's box and whose
//! unit is the coarser of theirs. So precision depends on these two leaves alone, however far they
//! are from the origin or from the rest.
//!
//! # Error bound
//!
//! The unit is also large enough that no coordinate is above 2¹⁷ units. Each `f32` rounding then
//! costs at most 2⁻⁷, and a coordinate goes through at most eight. With the half unit of the
//! [`Cells`]' grid, the difference of two coordinates is within `2·(1/2 + 1/16) < 1.2` units. Along
//! a direction `d` that is `1.2·√3·|d|`, and the two dot products add less than `0.2·|d|`.
//! Any direction is sound, however it was rounded.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u16x16, u32x8};

use super::build::WIDTH;
use super::cells::{Cells, STEPS};
use super::node::{Horizon, Node};
use crate::number::power_of_two;
use crate::number::vector::{other_axes, per_axis};
use crate::simd::set_bits;

/// In units, for an axis and for any other direction.
pub(super) const AXIS_ERROR: f32 = 1.25;
pub(super) const SLAB_ERROR: f32 = 2.5;

/// Covers the relative errors of a reach, of a direction's length and of a share of the step.
const ROUNDED_UP: f32 = 1.0 + 1.0 / (1 << 19) as f32;

/// Far above what a product can lose to underflow, and far below a unit.
const FLOOR: f32 = 1e-18;

/// Leaves that move by less than this many units before the horizon are taken to be still, and
/// their motion is added to the reach.
const MOST_STILL_MOTION: f64 = 256.0;

/// A set of pairs of cells: bit `8·row + column` stands for cell `row` of the first leaf and cell
/// `column` of the second. A leaf with itself needs only the part above the diagonal.
///
/// ```text
///        column 0 1 2 … 7
///     row 0     · A A … A
///     row 1     · · A … A
///     row 7     · · · … ·
/// ```
pub(crate) type Meetings = u64;

const FIRST_COLUMN: Meetings = u64::from_le_bytes([1; WIDTH]);
const ABOVE_DIAGONAL: Meetings = u64::from_le_bytes([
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
pub(crate) fn every_meeting([rows, columns]: [usize; 2], is_one_leaf: bool) -> Meetings {
    let table = (FIRST_COLUMN >> (WIDTH * (WIDTH - rows))) * ((1 << columns) - 1);
    if is_one_leaf {
        table & ABOVE_DIAGONAL
    } else {
        table
    }
}

type Vector<S> = [f32x8<S>; 3];

/// Eight cells, as `[frame][corner]`. The second frame is that of the horizon.
type Unpacked<S> = [[Vector<S>; 3]; 2];

/// How one leaf's steps become coordinates of the common frame.
#[derive(Clone, Copy)]
struct Placement<'a> {
    cells: &'a Cells,
    /// The leaf's unit, and its shares for the start and the end at the horizon.
    units: [f32; 3],
    /// The box's low corner at the start and at the horizon.
    offsets: [[f32; 3]; 2],
}

impl Placement<'_> {
    #[inline(always)]
    fn coordinates<S: Simd>(&self, steps: u32x8<S>, axis: usize) -> [f32x8<S>; 2] {
        let low: f32x8<S> = (steps & 0xffff).bitcast::<i32x8<S>>().to_float();
        let high: f32x8<S> = (steps >> 16).bitcast::<i32x8<S>>().to_float();
        let (start, end) = if cfg!(target_endian = "little") {
            (low, high)
        } else {
            (high, low)
        };
        let [unit, of_start, of_end] = self.units;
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

    /// The corners of eight chosen cells.
    #[inline(always)]
    fn unpack<S: Simd>(&self, simd: S, cells: u32x8<S>) -> Unpacked<S> {
        // Cell `i` is in the bytes `4i` to `4i + 3`.
        let bytes =
            (cells * u32::from_ne_bytes([4; 4]) + u32::from_ne_bytes([0, 1, 2, 3])).to_bytes();
        let all = per_axis!(corner => per_axis!(k => {
            self.coordinates(u32x8::load_array(simd, self.cells.steps[corner][k]).swizzle_dyn(bytes), k)
        }));
        [
            per_axis!(corner => per_axis!(k => all[corner][k][0])),
            per_axis!(corner => per_axis!(k => all[corner][k][1])),
        ]
    }
}

/// Two leaves in their common frame.
pub(crate) struct LeafPair<'a> {
    leaves: [Placement<'a>; 2],
    reach: f32,
    is_still: bool,
}

impl<'a> LeafPair<'a> {
    /// `None` when a size overflows, and so every pair of cells may meet.
    #[inline(always)]
    pub(crate) fn new(
        [(first, first_cells), (second, second_cells)]: [(&Node, &'a Cells); 2],
        reach: f64,
        horizon: Horizon,
    ) -> Option<Self> {
        let (time, last) = (horizon.time(), horizon.last_frame());
        let start = per_axis!(k => second.low(k, 0) - first.low(k, 0));
        let end = per_axis!(k => time * (second.low(k, last) - first.low(k, last)));
        let size = |[x, y, z]: [f64; 3]| x.abs() + y.abs() + z.abs();
        let own_unit = first_cells.unit.max(second_cells.unit);
        let spread = (size(start) + size(end) + reach) * (1.0 / STEPS);
        let is_in_range = own_unit + spread < power_of_two(900);
        if !is_in_range {
            return None;
        }
        let unit = own_unit.max(spread);
        let scale = 1.0 / unit;
        // Within its box a corner moves by at most the box's size. Two corners and the boxes move,
        // along up to three axes.
        let motion = (time * (4.0 * STEPS * own_unit + size(start)) + size(end)) * scale;
        let is_still = motion < MOST_STILL_MOTION;
        let placement = |cells: &'a Cells, offsets| {
            let unit = cells.unit * scale;
            Placement {
                cells,
                units: [unit, unit * (1.0 - time), unit * time].map(|unit| unit as f32),
                offsets,
            }
        };
        let offsets = [
            per_axis!(k => (start[k] * scale) as f32),
            per_axis!(k => ((start[k] * (1.0 - time) + end[k]) * scale) as f32),
        ];
        Some(Self {
            leaves: [
                placement(first_cells, [[0.0; 3]; 2]),
                placement(second_cells, offsets),
            ],
            reach: (reach * scale + if is_still { motion } else { 0.0 }) as f32 * ROUNDED_UP,
            is_still,
        })
    }

    /// The pairs that no axis keeps apart.
    #[inline(always)]
    pub(crate) fn by_boxes<S: Simd>(&self, simd: S) -> Meetings {
        if self.is_still {
            self.boxes::<S, 1>(simd)
        } else {
            self.boxes::<S, 2>(simd)
        }
    }

    #[inline(always)]
    fn boxes<S: Simd, const FRAMES: usize>(&self, simd: S) -> Meetings {
        let rows = per_axis!(k => self.leaves[0].sides(simd, k));
        let columns = per_axis!(k => self.leaves[1].sides(simd, k));
        let mut meetings = 0;
        for row in 0..WIDTH {
            let [x, y, z] = per_axis!(k => {
                let ([low, high], [row_low, row_high]) = (&columns[k], &rows[k]);
                let last = FRAMES - 1;
                let above = (low[0] - row_high[0][row]).min(low[last] - row_high[last][row]);
                let below = (high[0] - row_low[0][row]).max(high[last] - row_low[last][row]);
                above.max(-below)
            });
            let is_open = x.max(y).max(z).simd_le(self.reach + AXIS_ERROR);
            meetings |= is_open.to_bitmask() << (WIDTH * row);
        }
        meetings
    }

    /// Those of some pairs that no slab keeps apart.
    #[inline(always)]
    pub(crate) fn by_slabs<S: Simd>(&self, simd: S, meetings: Meetings) -> Meetings {
        let mut bits = set_bits(meetings);
        let (mut left, mut open) = (meetings.count_ones() as usize, 0);
        while left > 0 {
            // Lanes beyond the last pair hold the first cells, and are ignored.
            let batch =
                u32x8::load_array(simd, [(); WIDTH].map(|()| bits.next().unwrap_or(0) as u32));
            let lanes = (1 << left.min(WIDTH)) - 1;
            let lanes = if self.is_still {
                self.slabs::<S, 1>(simd, batch, lanes)
            } else {
                self.slabs::<S, 2>(simd, batch, lanes)
            };
            for lane in set_bits(lanes) {
                open |= 1 << batch[lane % WIDTH];
            }
            left -= left.min(WIDTH);
        }
        open
    }

    /// Tries each cell's plane, which parts layers, and its side that faces the other cell, which
    /// parts cells in one surface.
    #[inline(always)]
    fn slabs<S: Simd, const FRAMES: usize>(&self, simd: S, batch: u32x8<S>, mut lanes: u64) -> u64 {
        let cells = [
            self.leaves[0].unpack(simd, batch >> 3),
            self.leaves[1].unpack(simd, batch & 7),
        ];
        let mut apart = Apart::<S, FRAMES> {
            shares: [f32x8::splat(simd, 0.0); 2],
            reach: self.reach + SLAB_ERROR,
        };
        for (own, other) in [(&cells[0], &cells[1]), (&cells[1], &cells[0])] {
            for direction in &directions(&own[0], &other[0]) {
                apart.try_along(direction, own, other);
            }
            lanes &= !apart.throughout();
            if lanes == 0 {
                break;
            }
        }
        lanes
    }
}

/// For how long cells are known to be apart.
struct Apart<S: Simd, const FRAMES: usize> {
    /// The share of the time from the start on, and the share from the horizon back.
    shares: [f32x8<S>; 2],
    reach: f32,
}

impl<S: Simd, const FRAMES: usize> Apart<S, FRAMES> {
    /// A clearance of `c > 0` at one end and `−d` at the other lasts for `c / (c + d)` of the time.
    #[inline(always)]
    fn try_along(&mut self, direction: &Vector<S>, own: &Unpacked<S>, other: &Unpacked<S>) {
        let reach = (dot(direction, direction) + FLOOR).sqrt() * (self.reach * ROUNDED_UP);
        let start = clearances(direction, &own[0], &other[0], reach);
        if FRAMES == 1 {
            self.shares[0] = self.shares[0].max(start[0].max(start[1]));
            return;
        }
        let end = clearances(direction, &own[1], &other[1], reach);
        for (share, [here, there]) in self.shares.iter_mut().zip([[start, end], [end, start]]) {
            // At most one of the two sides has a positive clearance here.
            let there = here[0].simd_gt(0.0).select(there[0], there[1]);
            let here = here[0].max(here[1]).max(0.0);
            *share = share.max(here / (here + (-there).max(FLOOR)));
        }
    }

    #[inline(always)]
    fn throughout(&self) -> u64 {
        let enough = if FRAMES == 1 { 0.0 } else { ROUNDED_UP };
        (self.shares[0] + self.shares[1])
            .simd_gt(enough)
            .to_bitmask()
    }
}

/// By how much more than `reach` the other cell is ahead along a direction, and behind.
#[inline(always)]
fn clearances<S: Simd>(
    direction: &Vector<S>,
    own: &[Vector<S>; 3],
    other: &[Vector<S>; 3],
    reach: f32x8<S>,
) -> [f32x8<S>; 2] {
    let [a, b, c] = per_axis!(corner => dot(direction, &own[corner]));
    let [d, e, f] = per_axis!(corner => dot(direction, &other[corner]));
    [
        d.min(e).min(f) - (a.max(b).max(c) + reach),
        a.min(b).min(c) - (d.max(e).max(f) + reach),
    ]
}

/// A cell's normal, and the normal within its plane of the side that the other cell is furthest
/// outside. An edge has no plane, so it takes the one along both cells.
#[inline(always)]
fn directions<S: Simd>([a, b, c]: &[Vector<S>; 3], [d, e, f]: &[Vector<S>; 3]) -> [Vector<S>; 2] {
    let sides = [minus(b, a), minus(c, b), minus(a, c)];
    let is_edge = dot(&sides[1], &sides[1]).simd_eq(0.0);
    let second = per_axis!(k => is_edge.select(e[k] - d[k], sides[1][k]));
    let normal = cross(&sides[0], &second);
    let to_centre = per_axis!(k => (d[k] + e[k] + f[k]).mul_sub(1.0 / 3.0, a[k]));
    // Up to one factor, these are the barycentric weights of the other cell's centre.
    let across = cross(&to_centre, &normal);
    let (first, last) = (dot(&sides[0], &across), dot(&sides[2], &across));
    let middle = dot(&normal, &normal) - first - last;
    let takes_first = first.simd_le(last.min(middle)) | is_edge;
    let takes_last = last.simd_le(middle);
    let side = per_axis!(k => takes_first.select(sides[0][k], takes_last.select(sides[2][k], sides[1][k])));
    // Edges side by side have no reliable normal, but the way across to the other is as good.
    let up = cross(&sides[0], &to_centre);
    let up = per_axis!(k => is_edge.select(up[k], normal[k]));
    [normal, cross(&side, &up)]
}

#[inline(always)]
fn minus<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => a[k] - b[k])
}

#[inline(always)]
fn dot<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> f32x8<S> {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn cross<S: Simd>(a: &Vector<S>, b: &Vector<S>) -> Vector<S> {
    per_axis!(k => {
        let (i, j) = other_axes(k);
        a[i].mul_sub(b[j], a[j] * b[i])
    })
}
