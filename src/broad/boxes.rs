//! The loaded positions, and single-precision boxes that hold them at each end of the step.
//!
//! Only differences within one frame matter, so each frame is centred on its own, and both are
//! scaled by one power of two. Boxes are then tight for a mesh far from the origin or outside the
//! range of `f32`.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::number::power_of_two;
use crate::point::{Track, Xyz, check_finite, position, track};
use crate::{Error, Frame, Point, Scalar, threads};

/// `[x, y, z, 0]` of a box's low corner, then the same of its negated high corner. So a union is
/// a minimum, and adding one box to another with its halves swapped gives their six separations.
pub(crate) type Box8 = [f32; 8];

/// Scaled coordinates are below 2 to this, and centred ones below twice that.
const RANGE_EXPONENT: i32 = 40;

/// Times the coordinate. Narrowing to `f32` costs 2⁻²⁴, and the steps before it 2⁻⁵¹.
const RELATIVE_PADDING: f64 = power_of_two(-23);

/// Covers every underflow, here and in [`Horizon`].
const ABSOLUTE_PADDING: f64 = power_of_two(-60);

#[derive(Clone, Default)]
pub(crate) struct Vertices {
    pub(crate) tracks: Vec<Track>,
    /// At the start and at the end, with the gap added to the high corner.
    pub(crate) boxes: Vec<[Box8; 2]>,
    /// A single frame is loaded.
    pub(crate) is_still: bool,
    largest: f64,
}

impl Vertices {
    pub(crate) fn load_step<T: Scalar, P: Point<T>>(
        &mut self,
        count: usize,
        start: &[P],
        end: &[P],
    ) -> Result<(), Error> {
        Error::check_count("start", start.len(), count)?;
        Error::check_count("end", end.len(), count)?;
        self.load(start, end, [Some(Frame::Start), Some(Frame::End)])
    }

    pub(crate) fn load_frame<T: Scalar, P: Point<T>>(
        &mut self,
        count: usize,
        positions: &[P],
    ) -> Result<(), Error> {
        Error::check_count("positions", positions.len(), count)?;
        self.load(positions, positions, [None; 2])
    }

    fn load<T: Scalar, P: Point<T>>(
        &mut self,
        start: &[P],
        end: &[P],
        frames: [Option<Frame>; 2],
    ) -> Result<(), Error> {
        self.tracks.clear();
        self.tracks.extend(
            start
                .iter()
                .zip(end)
                .map(|(&start, &end)| track(start, end)),
        );
        self.is_still = frames[0].is_none();
        self.measure(frames)
    }

    fn measure(&mut self, frames: [Option<Frame>; 2]) -> Result<(), Error> {
        // The upper bits order magnitudes, put NaN above infinity, and keep the exponent.
        let magnitudes = self
            .tracks
            .as_flattened()
            .as_flattened()
            .iter()
            .map(|x| (x.abs().to_bits() >> 32) as i32);
        self.largest = f64::from_bits((magnitudes.fold(0, i32::max) as u64) << 32);
        if !self.largest.is_finite() {
            for (index, frame) in frames.into_iter().enumerate() {
                let points: Vec<Xyz> = (0..self.tracks.len())
                    .map(|vertex| self.position(vertex as u32, index))
                    .collect();
                check_finite(&points, frame)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn position(&self, vertex: u32, frame: usize) -> Xyz {
        position(&self.tracks[vertex as usize], frame)
    }

    /// The median of a few vertices, which a stray one does not move.
    fn centre(&self, axis: usize, frame: usize) -> f64 {
        let mut samples: [f64; 15] = core::array::from_fn(|sample| {
            self.tracks
                .get(sample * (self.tracks.len() / 15))
                .map_or(0.0, |track| track[axis][frame])
        });
        *samples.select_nth_unstable_by(7, f64::total_cmp).1
    }

    /// Computes the boxes.
    pub(crate) fn bound(&mut self, gap: f64) {
        let exponent = (self.largest.to_bits() >> 52) as i32 - 1022;
        let scale = power_of_two((RANGE_EXPONENT - exponent).min(1023));
        // No two vertices are further apart than this along an axis.
        let gap = (gap * scale).min(power_of_two(RANGE_EXPONENT + 2));
        let centres = [0, 1, 2].map(|axis| [0, 1].map(|frame| self.centre(axis, frame) * scale));
        let padded_gap = gap + gap * RELATIVE_PADDING;
        threads::map_into(&self.tracks, &mut self.boxes, |track| {
            let mut boxes = [[0.0; 8]; 2];
            for axis in 0..3 {
                for frame in 0..2 {
                    let x = track[axis][frame] * scale - centres[axis][frame];
                    let padding = x.abs() * RELATIVE_PADDING + ABSOLUTE_PADDING;
                    boxes[frame][axis] = (x - padding) as f32;
                    boxes[frame][axis + 4] = -(x + (padding + padded_gap)) as f32;
                }
            }
            boxes
        });
    }
}

/// The time `T` up to which a search looks, as the weight `(1 − T) / T`, rounded well down.
///
/// Vertices move on lines, so a separation that is `s₀` at the start and `s₁` at the end is at
/// least `(1 − t)·s₀ + t·s₁` in between. That is positive up to `T` when `s₀` and `weight·s₀ + s₁`
/// are. The weight, the separations and the product each round once, by 2⁻²⁴, and a rounded sum
/// has the true sign; the weight gives up 2⁻²⁰.
#[derive(Clone, Copy)]
pub(crate) struct Horizon(f32);

impl Horizon {
    /// Covers every time that rounds down to `bound` or less.
    pub(crate) fn new(bound: f64) -> Self {
        let time = bound.next_up().clamp(power_of_two(-30), 1.0);
        Self(((1.0 - time) / time * (1.0 - power_of_two(-20))) as f32)
    }

    /// Positive in the lanes whose separation lasts.
    #[inline(always)]
    pub(crate) fn lasting<S: Simd>(self, at_start: f32x8<S>, at_end: f32x8<S>) -> f32x8<S> {
        at_start.min(at_start.mul_add(self.0, at_end))
    }
}
