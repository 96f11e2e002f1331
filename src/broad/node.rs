//! A node of a tree: an exact box at each end of the step, and what its contents have in common.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

use crate::array::Each;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::point::Xyz;

/// Facts that let a search pass over two nodes wherever they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tags {
    /// The groups that anything below belongs to, and those that anything below collides with.
    pub(crate) groups: [u32; 2],
    /// The flags that anything below has.
    pub(crate) flags: u8,
    /// The least id below: a vertex in a body's tree, and a body in a tree of bodies.
    pub(crate) min_id: u32,
    /// An id that every cell below has, or [`Tags::NO_HUB`].
    pub(crate) hub: u32,
}

impl Tags {
    pub(crate) const NO_HUB: u32 = u32::MAX;

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self {
            groups: [0, 1].each(|mask| self.groups[mask] | other.groups[mask]),
            flags: self.flags | other.flags,
            min_id: self.min_id.min(other.min_id),
            hub: if self.hub == other.hub {
                self.hub
            } else {
                Self::NO_HUB
            },
        }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Node {
    /// For each frame, `[x, y, z, 0]` of the low corner and then the same of the negated high
    /// corner. So a union is a minimum, and adding one box to another with its halves swapped gives
    /// their six separations.
    pub(super) sides: [[f64; 8]; 2],
    /// The largest radius below. The box does not include it.
    pub(crate) radius: f64,
    pub(crate) tags: Tags,
    /// The leaves below differ in their radii, groups or flags, or one of several has a hub.
    pub(crate) is_mixed: bool,
}

impl Node {
    /// Stands in until a node is fitted.
    pub(crate) const BLANK: Self = Self {
        sides: [[0.0; 8]; 2],
        radius: 0.0,
        tags: Tags {
            groups: [0; 2],
            flags: 0,
            min_id: 0,
            hub: Tags::NO_HUB,
        },
        is_mixed: false,
    };

    #[inline(always)]
    pub(crate) fn low(&self, axis: usize, frame: usize) -> f64 {
        self.sides[frame][axis]
    }

    #[inline(always)]
    pub(crate) fn high(&self, axis: usize, frame: usize) -> f64 {
        -self.sides[frame][axis + 4]
    }

    /// Replaces the boxes with those between a low and a high corner, for each frame.
    pub(crate) fn set_corners(&mut self, corners: [[Xyz; 2]; 2]) {
        self.sides = corners.each(|[[a, b, c], [x, y, z]]| [a, b, c, 0.0, -x, -y, -z, 0.0]);
    }

    /// `[x, y, z, 0]`.
    #[inline(always)]
    pub(super) fn low_corner<S: Simd>(&self, simd: S, frame: usize) -> f64x4<S> {
        f64x4::from_slice(simd, &self.sides[frame][..4])
    }

    /// The middle of the box, which is finite.
    #[inline(always)]
    pub(crate) fn centre(&self, frame: usize) -> Xyz {
        per_axis!(k => 0.5 * self.low(k, frame) + 0.5 * self.high(k, frame))
    }

    /// The sum of the box's extents.
    #[inline(always)]
    pub(crate) fn size(&self, frame: usize) -> f64 {
        let [x, y, z] = per_axis!(k => self.high(k, frame) - self.low(k, frame));
        x + y + z
    }

    #[inline(always)]
    pub(super) fn include<S: Simd>(&mut self, simd: S, other: &Self) {
        for (own, other) in self.sides.iter_mut().zip(other.sides) {
            *own = f64x8::load_array(simd, *own).min(other).to_array();
        }
        self.is_mixed |= self.differs_from(other);
        self.radius = self.radius.max(other.radius);
        self.tags = self.tags.union(other.tags);
    }

    #[inline(always)]
    fn differs_from(&self, other: &Self) -> bool {
        other.is_mixed
            | (self.radius != other.radius)
            | (self.tags.groups != other.tags.groups)
            | (self.tags.flags != other.tags.flags)
            | (self.tags.hub & other.tags.hub != Tags::NO_HUB)
    }

    /// Whether including another node would change nothing.
    pub(super) fn holds(&self, other: &Self) -> bool {
        let mut sides = self
            .sides
            .as_flattened()
            .iter()
            .zip(other.sides.as_flattened());
        sides.all(|(own, other)| own <= other)
            && self.radius >= other.radius
            && self.tags.union(other.tags) == self.tags
            && (self.is_mixed || !self.differs_from(other))
    }

    /// The box with its halves swapped, as [`Horizon::parts`] takes its second one.
    #[inline(always)]
    pub(super) fn facing<S: Simd>(&self, simd: S) -> [f64x8<S>; 2] {
        let [start, end] = self.sides;
        [
            f64x8::load_array(simd, start).rotate_elements_left::<4>(),
            f64x8::load_array(simd, end).rotate_elements_left::<4>(),
        ]
    }
}

/// The time `T` up to which a search looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    time: f64,
    /// `(1 − T) / T`, less 2⁻⁴⁰ of it.
    weight: f64,
}

impl Horizon {
    /// The start frame alone.
    pub(crate) const START: Self = Self {
        time: 0.0,
        weight: 0.0,
    };

    /// Covers every time that rounds down to `bound` or less.
    pub(crate) fn new(bound: f64) -> Self {
        // With few bits in the time, `1 − T` is exact.
        const GRAIN: f64 = power_of_two(-50);
        let time = (((bound / GRAIN).floor() + 1.0) * GRAIN).min(1.0);
        Self {
            time,
            weight: (1.0 - time) / time * (1.0 - power_of_two(-40)),
        }
    }

    /// A multiple of 2⁻⁵⁰ between 0 and 1.
    #[inline(always)]
    pub(crate) fn time(self) -> f64 {
        self.time
    }

    /// With such a horizon cells are tested where they start, with their motion added to the reach.
    /// That halves the work.
    #[inline(always)]
    pub(crate) fn is_brief(self) -> bool {
        self.time <= power_of_two(-12)
    }

    /// The frame that stands for the end of the step: the start again if only that counts.
    #[inline(always)]
    pub(crate) fn last_frame(self) -> usize {
        usize::from(self.time > 0.0)
    }

    /// Whether two boxes stay more than `reach` apart along one axis.
    ///
    /// Points move on lines, so a clearance that is `c₀` at the start and `c₁` at the end is at
    /// least `(1 − t)·c₀ + t·c₁` in between. That is positive up to `T` when `c₀` and
    /// `weight·c₀ + c₁` are. A separation rounds by `u·(|c| + reach)`. The reach is raised by more
    /// than its part of that, and by what underflow can lose. What remains is a few `u` of each
    /// clearance, which the weight gives up. A separation that overflows is cut to the largest
    /// float, which is still a lower bound, and a NaN compares as false.
    #[inline(always)]
    pub(super) fn parts<S: Simd>(self, first: &Node, second: [f64x8<S>; 2], reach: f64) -> bool {
        let reach = reach * (1.0 + power_of_two(-50)) + power_of_two(-1000);
        let own = |frame: usize| f64x8::load_array(second[0].simd, first.sides[frame]);
        let at_start = (second[0] + own(0)).min(f64::MAX) - reach;
        let mut apart = at_start.simd_gt(0.0);
        if self.time > 0.0 {
            let at_end = (second[1] + own(1)) - reach;
            apart &= at_start.mul_add(self.weight, at_end).simd_gt(0.0);
        }
        apart.any_true()
    }
}
