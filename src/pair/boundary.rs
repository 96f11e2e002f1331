//! Root parity: a ray from the origin, through the boundary of the solid that the polygon sweeps.

use crate::array::Each;
use crate::number::vector::{Vector, per_axis};
use crate::number::{Grid, Signed};
use crate::polygon::MovingPair;
use crate::predicates::{Question, Ray};
use crate::ray_triangle::Crossing;
use crate::{Kind, ray_patch, ray_triangle};

/// Whether the origin is on that boundary, or the ray crosses it an odd number of times.
pub(crate) struct RootParity<'a>(pub(crate) MovingPair<'a>);

impl Question for RootParity<'_> {
    type Answer = bool;

    /// The boundary is the polygon itself at both ends of the step, and a patch for each side.
    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<bool> {
        let MovingPair { kind, trajectories } = self.0;
        let is_cube = kind.is_parallelogram();
        // A triangle's fourth corner is its first again.
        let four_corners =
            |kind: Kind| [0, 1, 2, 3].each(|i| kind.corners()[i % kind.corner_count()]);
        let points = if is_cube {
            four_corners(Kind::EdgeEdge)
        } else {
            four_corners(Kind::VertexFace)
        };
        let corners = |frame: usize| -> [Vector<N>; 4] {
            core::array::from_fn(|corner| {
                let [a, b] = points[corner];
                per_axis!(k => difference(k, trajectories[a][k][frame], trajectories[b][k][frame]))
            })
        };
        let (start, end) = (corners(0), corners(1));
        let ray = Ray::along_x();
        let mut total = Crossing::Even;
        for [a, b, c, d] in [&start, &end] {
            total = total.and(ray_triangle::crossing(&ray, [a, b, c])?);
            if is_cube {
                total = total.and(ray_triangle::crossing(&ray, [a, c, d])?);
            }
        }
        for side in 0..Kind::of_shape(is_cube).side_count() {
            if total == Crossing::On {
                break;
            }
            let next = (side + 1) % 4;
            let patch = [&start[side], &start[next], &end[next], &end[side]];
            total = total.and(ray_patch::crossing(&ray, patch)?);
        }
        Some(total != Crossing::Even)
    }

    fn grids(&self) -> [Grid; 3] {
        self.0.grids()
    }
}
