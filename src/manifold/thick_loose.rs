//! Gives the vertices of cloth or rope contacts of their own with a capsule or a ball.
//!
//! A vertex that is pressed into a face is always held, since the two make a pair. A capsule or a
//! ball has no face. It meets the cloth's edges and faces, and only the few that are local minima
//! give a contact. That suits something thin, but the cloth between those few would sink into a
//! limb. So each vertex is also tried alone against a loose primitive that is thicker than it is.

use nalgebra::Vector3;

use crate::Kind;
use crate::body::{Bodies, Element, PrimitivePair};
use crate::manifold::ContactPoint;
use crate::pair::Culled;
use crate::polygon::MovingPair;
use crate::traverse::Candidate;

/// Calls `visit` for each deformable vertex of one primitive that is to be tried alone against the
/// other, with the vertex first. Of all its edges or faces, only the first speaks for it.
///
/// Returns true if the primitive is so small that its vertices can stand in for it. With all of them at a
/// distance `R` from a convex thing, a triangle whose sides are at most `L` comes about `L² / 6R` closer. Up to
/// the primitive's own radius, nothing shows through it.
#[inline]
pub(super) fn for_each_exposed_vertex(
    pair: &PrimitivePair,
    bodies: &Bodies,
    mut visit: impl FnMut(PrimitivePair),
) -> bool {
    let radii = bodies.radii(pair);
    let thick = usize::from(radii[1] > radii[0]);
    let (loose, own) = (pair.primitives()[thick], pair.primitives()[1 - thick]);
    let owners = [pair.bodies[1 - thick], pair.bodies[thick]];
    let (state, other) = (&bodies[owners[0]], bodies[owners[1]].shape());
    if radii[0] == radii[1]
        || own.len() == 1
        || !state.is_deformable()
        || !other.topology.is_loose(loose)
    {
        return false;
    }
    let topology = &state.shape().topology;
    let is_first_of = |vertex: u32| match *own {
        [a, b] => topology.adjacent().get(vertex)[0] == a ^ b ^ vertex,
        _ => topology.incident().get(vertex)[0] == pair.indices.triangle,
    };
    for &vertex in own {
        if is_first_of(vertex) && state.shape().has_free(&[vertex]) {
            let kind = [Kind::VertexVertex, Kind::VertexEdge][loose.len() - 1];
            let (first, last) = (loose[0], loose[loose.len() - 1]);
            visit(PrimitivePair::new(
                owners,
                kind,
                [vertex, first, last, last],
                0,
            ));
        }
    }
    let point = |index: usize| Vector3::from(state.shape().position(own[index], 0));
    let [a, b, c] = [point(0), point(1), point(own.len() - 1)];
    let longest = (b - a)
        .norm_squared()
        .max((c - b).norm_squared())
        .max((a - c).norm_squared());
    longest <= 6.0 * (radii[0] + radii[1]) * radii[1 - thick]
}

impl Candidate<'_> {
    /// The same for a candidate, whose parts are candidates too.
    #[inline]
    pub(super) fn for_each_exposed_vertex(&self, mut visit: impl FnMut(&Candidate)) {
        if self.reach == 0.0 {
            return;
        }
        for_each_exposed_vertex(self.pair, self.bodies, |part| {
            self.bodies.with_pair_motion(&part, |pair_motion| {
                visit(&Candidate {
                    pair: &part,
                    moving: MovingPair {
                        kind: part.indices.kind,
                        trajectories: &self.bodies.trajectories(&part),
                    },
                    turning: self.turning.map(|_| pair_motion),
                    culled: Culled::Open,
                    ..*self
                });
            });
        });
    }
}

impl ContactPoint<PrimitivePair> {
    /// The contact of an exposed vertex, as one of the whole pair that it came from. Callers know
    /// only the kinds of pair that detection has.
    pub(super) fn restated_on(&self, whole: &Candidate) -> Self {
        let (pair, vertex) = (whole.pair, self.pair.indices.vertices[0]);
        let is_vertex = |&point: &usize| {
            (pair.body_of(point), pair.indices.vertices[point]) == (self.pair.bodies[0], vertex)
        };
        let (point, first_count) = ((0..4).find(is_vertex), pair.indices.kind.first_count());
        let point = point.expect("an exposed vertex is one of its pair's");
        let is_first = point < first_count;
        let (sign, others) = if is_first {
            (1.0, first_count)
        } else {
            (-1.0, 0)
        };
        let mut weights = [0.0; 4];
        weights[point] = sign;
        for index in 1..self.pair.indices.kind.point_count() {
            weights[others + index - 1] = sign * self.weights[index];
        }
        let [own, other] = [Element::Vertex(vertex), self.features[1]];
        Self {
            pair: *pair,
            features: if is_first { [own, other] } else { [other, own] },
            weights,
            normal: self.normal.map(|x| sign * x),
            distance: self.distance,
            gap: whole.gap(),
        }
    }
}
