//! Decides in floats whether two triangles cross, when each has corners on both sides of the other's plane.
//!
//! Each then cuts a segment from the line in which the planes meet, and the triangles intersect when those segments
//! overlap. Two volumes tell, each of an edge of one triangle with an edge of the other, as in the test of Guigue and Devillers.
//!
//! # Error bound
//!
//! A volume is six monomials, each with three rounded differences and five more roundings. So it has the bound of the
//! heights in [`separate`](super::separate).

use crate::number::vector::{other_axes, per_axis};
use crate::point::Xyz;

/// `above` has a bit for each corner of a triangle that is in front of the other's plane. The rest are behind it, and
/// there are some of each. It is `None` if a volume is within `error` of 0.
#[inline(always)]
pub(super) fn cross(triangles: [[Xyz; 3]; 2], above: [u64; 2], error: f64) -> Option<bool> {
    // Each triangle starts at the corner that is alone on its side, and is wound so that the other's is in front.
    let is_in_front = above.map(|bits| bits.count_ones() == 1);
    let [[p, q, r], [s, t, u]] = [0, 1].map(|side| {
        let alone = (if is_in_front[side] {
            above[side]
        } else {
            !above[side]
        })
        .trailing_zeros() as usize;
        let step = if is_in_front[1 - side] { 1 } else { 2 };
        per_axis!(i => triangles[side][(alone + i * step) % 3])
    });
    let (first, second) = (volume([p, q, s, t]), volume([p, r, u, s]));
    if first > error || second > error {
        Some(false)
    } else {
        (first < -error && second < -error).then_some(true)
    }
}

#[inline(always)]
fn volume([a, b, c, d]: [Xyz; 4]) -> f64 {
    let [x, y, z] = per_axis!(k => {
        let (i, j) = other_axes(k);
        ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])) * (d[k] - a[k])
    });
    x + y + z
}
