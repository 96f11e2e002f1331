//! A rigid body's part stays in a frame of its own. This is how the world sees it.

use nalgebra::Vector3;

use super::bodies::Bodies;
use super::impact::Site;
use super::instance::Instance;
use crate::broad::Node;
use crate::course::{Course, Motion, Placement};
use crate::number::UNIT_ROUNDOFF;
use crate::number::vector::per_axis;
use crate::point::{Track, Xyz, position, track};
use crate::polygon::MovingPair;

/// A box in floating point.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) centre: Xyz,
    pub(super) half: Xyz,
}

impl Extent {
    /// Holds the box between two corners.
    #[inline(always)]
    pub(super) fn between(low: Xyz, high: Xyz) -> Self {
        let centre = per_axis!(k => 0.5 * low[k] + 0.5 * high[k]);
        let half = per_axis!(k => (high[k] - centre[k]).max(centre[k] - low[k]) * (1.0 + 4.0 * UNIT_ROUNDOFF));
        Self { centre, half }
    }

    #[inline(always)]
    pub(super) fn of(node: &Node, frame: usize) -> Self {
        Self::between(
            per_axis!(k => node.low(k, frame)),
            per_axis!(k => node.high(k, frame)),
        )
    }

    /// Holds the placed box, but for roundings that [`Motion::stray`] covers.
    #[inline(always)]
    pub(super) fn placed(self, placement: &Placement) -> Self {
        let ([x, y, z], rows) = (self.half, &placement.rotation);
        Self {
            centre: placement.place(self.centre),
            half: per_axis!(k => rows[k][0].abs() * x + rows[k][1].abs() * y + rows[k][2].abs() * z),
        }
    }

    /// At least the distance from the pivot of anything in it.
    #[inline(always)]
    pub(super) fn arm(&self, motion: &Motion) -> f64 {
        let [x, y, z] = self.half;
        motion.arm([self.centre]) + (x * x + y * y + z * z).sqrt()
    }

    /// The low and the high corner, `wider` further out. What has overflowed holds everything.
    pub(super) fn corners(&self, wider: f64) -> [Xyz; 2] {
        // `max` and `min` drop a NaN.
        [
            per_axis!(k => (self.centre[k] - (self.half[k] + wider)).max(f64::MIN)),
            per_axis!(k => (self.centre[k] + (self.half[k] + wider)).min(f64::MAX)),
        ]
    }
}

/// An overflow must not reach code that expects finite points. No exact answer rests on these.
fn finite(point: Xyz) -> Xyz {
    point.map(|x| {
        if x.is_nan() {
            0.0
        } else {
            x.clamp(f64::MIN, f64::MAX)
        }
    })
}

impl Instance {
    #[inline(always)]
    pub(crate) fn motion(&self) -> Option<&Motion> {
        self.rigid.as_ref().map(|rigid| &rigid.motion)
    }

    /// Whether it is points that move on straight lines: neither rigid nor a half-space.
    #[inline(always)]
    pub(crate) fn is_straight(&self) -> bool {
        self.rigid.is_none() && self.half_space.is_none()
    }

    /// Where a vertex starts and ends in the world. For a rigid body this is rounded.
    #[inline(always)]
    pub(crate) fn track(&self, vertex: u32) -> Track {
        let own = self.part().tracks[vertex as usize];
        self.motion().map_or(own, |motion| {
            let [start, end] =
                [0.0, 1.0].map(|time| finite(motion.at(time).place(position(&own, 0))));
            track(start, end)
        })
    }

    pub(crate) fn start(&self, vertex: u32) -> Xyz {
        position(&self.track(vertex), 0)
    }

    /// A point of the world at the start, in the part's frame.
    pub(super) fn local(&self, point: Xyz) -> Xyz {
        self.motion()
            .map_or(point, |motion| finite(motion.at(0.0).local(point)))
    }

    /// A direction of the part's frame, in the world at some time.
    #[inline(always)]
    pub(super) fn turned(&self, direction: Vector3<f64>, time: f64) -> Vector3<f64> {
        self.motion().map_or(direction, |motion| {
            motion.at(time).turn(direction.into()).into()
        })
    }

    /// The corners of a box at each end of the step, between which the body stays. `None` if its root
    /// is that already.
    pub(super) fn outline(&self, root: &Node) -> Option<[[Xyz; 2]; 2]> {
        if self.half_space.is_some() {
            return Some([[[f64::MIN; 3], [f64::MAX; 3]]; 2]);
        }
        let (motion, extent) = (self.motion()?, Extent::of(root, 0));
        let stray = motion.stray(extent.arm(motion), 1.0);
        Some([0.0, 1.0].map(|time| extent.placed(&motion.at(time)).corners(stray)))
    }
}

impl Bodies {
    /// Whether a site moves on straight lines.
    #[inline(always)]
    pub(crate) fn is_straight(&self, [first, second]: [u32; 2]) -> bool {
        self[first].is_straight() && self[second].is_straight()
    }

    /// Where a site's four vertices start and end in the world.
    #[inline(always)]
    pub(crate) fn tracks(&self, site: &Site) -> [Track; 4] {
        let of = |point: usize| self[site.body_of(point)].track(site.pair.vertices[point]);
        [of(0), of(1), of(2), of(3)]
    }

    /// Shows a site's exact course to `visit`.
    pub(crate) fn with_course<R>(&self, site: &Site, visit: impl FnOnce(&Course) -> R) -> R {
        let of = |point: usize| {
            self[site.body_of(point)].part().tracks[site.pair.vertices[point] as usize]
        };
        visit(&Course {
            local: MovingPair {
                kind: site.pair.kind,
                tracks: &[of(0), of(1), of(2), of(3)],
            },
            motions: site.bodies.map(|body| self[body].motion()),
            half_space: self[site.bodies[1]].half_space.as_deref(),
        })
    }
}
