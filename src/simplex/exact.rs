//! Whether two triangles, edges or points of one frame intersect, exactly.
//!
//! A point that moves along an edge touches a still triangle exactly when the edge does, so the
//! pair queries serve here, with their care for flat and collapsed input.

use crate::number::vector::{Vector, cross, dot, per_axis};
use crate::number::{Grid, Interval, Sign, Signed};
use crate::point::Xyz;
use crate::predicates::Question;
use crate::touch::vertex_face;

/// Up to three points.
#[derive(Default)]
struct Points {
    stored: [Xyz; 3],
    count: usize,
}

impl Points {
    #[inline(always)]
    fn push(&mut self, point: Xyz) {
        self.stored[self.count] = point;
        self.count += 1;
    }

    #[inline(always)]
    fn as_slice(&self) -> &[Xyz] {
        &self.stored[..self.count]
    }
}

/// Whether two simplices of one to three distinct vertices meet anywhere but in the vertices and
/// edges that they share. The positions are finite.
#[inline]
pub(crate) fn simplices_intersect(a: &[u32], b: &[u32], position: impl Fn(u32) -> Xyz) -> bool {
    let (mut shared, mut only_a, mut only_b) = <(Points, Points, Points)>::default();
    for vertex in a {
        if b.contains(vertex) {
            &mut shared
        } else {
            &mut only_a
        }
        .push(position(*vertex));
    }
    for vertex in b.iter().filter(|vertex| !a.contains(vertex)) {
        only_b.push(position(*vertex));
    }
    intersect(shared.as_slice(), only_a.as_slice(), only_b.as_slice())
}

fn intersect(shared: &[Xyz], a: &[Xyz], b: &[Xyz]) -> bool {
    match (shared, a, b) {
        (&[p, q, r], _, _) => Hinge([p, q, r, r]).decide() != Fold::BothCollapsed,
        (_, [], _) | (_, _, []) => false,
        (&[from, to], &[a], &[b]) => overlap_beyond_edge(from, to, a, b),
        (&[apex], _, _) => overlap_beyond_vertex(apex, a, b),
        _ => !beside_plane(a, b) && !beside_plane(b, a) && (rim_meets(a, b) || rim_meets(b, a)),
    }
}

#[inline(always)]
fn arm(from: Xyz, to: Xyz) -> Vector<Interval> {
    per_axis!(k => Interval::difference(to[k], from[k]))
}

/// Whether the points are surely all on one side of a triangle's plane.
fn beside_plane(points: &[Xyz], triangle: &[Xyz]) -> bool {
    let &[a, b, c] = triangle else { return false };
    let normal = cross(&arm(a, b), &arm(a, c));
    let side = |point: &Xyz| dot(&normal, &arm(a, *point)).try_sign();
    let first = side(&points[0]);
    first.is_some() && points[1..].iter().all(|point| side(point) == first)
}

fn segment_meets(from: Xyz, to: Xyz, simplex: &[Xyz]) -> bool {
    let [a, b, c] = per_axis!(i => simplex[i.min(simplex.len() - 1)]);
    vertex_face([from, a, b, c], [to, a, b, c])
}

fn rim_meets(a: &[Xyz], b: &[Xyz]) -> bool {
    let edges = if a.len() == 3 { 3 } else { 1 };
    (0..edges).any(|i| segment_meets(a[i], a[(i + 1) % a.len()], b))
}

/// A ray from the apex through another common point leaves one simplex first, through its far
/// side, and is then still in the other.
fn overlap_beyond_vertex(apex: Xyz, a: &[Xyz], b: &[Xyz]) -> bool {
    let ends = |far: &[Xyz]| [far[0], far[far.len() - 1]];
    let (a, b) = (ends(a), ends(b));
    let far_side_meets = |[p, q]: [Xyz; 2], other: [Xyz; 2]| {
        let other = [apex, other[0], other[1]];
        if segment_meets(p, q, &[apex]) {
            // Collapsed around the apex, so only its tips are far from it.
            [p, q]
                .into_iter()
                .any(|tip| tip != apex && segment_meets(tip, tip, &other))
        } else {
            segment_meets(p, q, &other)
        }
    };
    !point_apart(apex, a, b) && (far_side_meets(a, b) || far_side_meets(b, a))
}

/// Whether a plane through the apex surely has `a` on one side and `b` on the other. Any normal is
/// sound; this one suits the triangles of a fan.
#[inline(always)]
fn point_apart(apex: Xyz, a: [Xyz; 2], b: [Xyz; 2]) -> bool {
    let arms = [
        arm(apex, a[0]),
        arm(apex, a[1]),
        arm(b[0], apex),
        arm(b[1], apex),
    ];
    let mut normal = [0.0; 3];
    for arm in &arms {
        let [x, y, z] = per_axis!(k => arm[k].centre());
        let weight = 1.0 / (x.abs() + y.abs() + z.abs());
        normal = per_axis!(k => normal[k] + weight * arm[k].centre());
    }
    let normal = arm([0.0; 3], normal);
    arms.iter()
        .all(|arm| dot(&normal, arm).try_sign() == Some(Sign::Positive))
}

/// Two triangles on one edge overlap when they are folded flat onto each other, or when both are
/// collapsed and reach past the same end.
fn overlap_beyond_edge(from: Xyz, to: Xyz, a: Xyz, b: Xyz) -> bool {
    match Hinge([from, to, a, b]).decide() {
        Fold::Open => false,
        Fold::Shut => true,
        Fold::BothCollapsed => {
            let is_past = |tip| !segment_meets(tip, tip, &[from, to]);
            let covers = |outer, tip| is_past(tip) && segment_meets(tip, tip, &[from, to, outer]);
            covers(a, b) || covers(b, a)
        }
    }
}

/// The ends of an edge, and the tips of two triangles on it.
struct Hinge([Xyz; 4]);

#[derive(PartialEq)]
enum Fold {
    /// The triangles have only the edge in common.
    Open,
    /// They are in one plane, on the same side of the edge.
    Shut,
    /// Neither has an area.
    BothCollapsed,
}

impl Question for Hinge {
    type Answer = Fold;

    #[inline(always)]
    fn ask<N: Signed>(&self, difference: impl Fn(usize, f64, f64) -> N) -> Option<Fold> {
        let arm = |tip: usize| per_axis!(k => difference(k, self.0[tip][k], self.0[0][k]));
        let (edge, to_second) = (arm(1), arm(3));
        let first = cross(&edge, &arm(2));
        let volume = dot(&first, &to_second).try_sign();
        if volume.is_some_and(|sign| sign != Sign::Zero) {
            return Some(Fold::Open);
        }
        // Normals that disagree keep the hinge open, whether it is flat or not.
        let second = cross(&edge, &to_second);
        let agreement = dot(&first, &second).try_sign()?;
        if agreement == Sign::Negative {
            return Some(Fold::Open);
        }
        volume?;
        let is_zero = |x: &N| x.try_sign() == Some(Sign::Zero);
        Some(match agreement {
            Sign::Positive => Fold::Shut,
            _ if first.iter().chain(&second).all(is_zero) => Fold::BothCollapsed,
            _ => Fold::Open,
        })
    }

    /// In one plane the normals are parallel, so stretching an axis keeps their agreement.
    fn grids(&self) -> [Grid; 3] {
        Grid::per_axis(self.0.iter())
    }
}
