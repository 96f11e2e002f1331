//! What the store of bodies says about one pair of primitives.

use super::pair::PrimitivePair;
use super::rules::{Gaps, Rules};
use super::store::Bodies;
use crate::Kind;
use crate::array::Each;
use crate::pair_motion::PairMotion;
use crate::point::Trajectory;
use crate::polygon::MovingPair;

impl Bodies {
    /// Whether the straight tests apply between two bodies.
    #[inline(always)]
    pub(crate) fn is_straight(&self, [first, second]: [u32; 2]) -> bool {
        self[first].geometry.is_straight() && self[second].geometry.is_straight()
    }

    /// Where a pair's four vertices start and end in the world.
    #[inline(always)]
    pub(crate) fn trajectories(&self, pair: &PrimitivePair) -> [Trajectory; 4] {
        let (first, second) = (&self[pair.bodies[0]], &self[pair.bodies[1]]);
        let is_edge = pair.indices.kind.first_count() == 2;
        let [a, b, c, d] = pair.indices.vertices;
        [
            first.trajectory(a),
            if is_edge { first } else { second }.trajectory(b),
            second.trajectory(c),
            second.trajectory(d),
        ]
    }

    /// Calls `visit` with a pair's exact motion, which is on arcs for a rigid body.
    pub(crate) fn with_pair_motion<R>(
        &self,
        pair: &PrimitivePair,
        visit: impl FnOnce(&PairMotion) -> R,
    ) -> R {
        let of = |point: usize| {
            self[pair.body_of(point)].shape().trajectories[pair.indices.vertices[point] as usize]
        };
        visit(&PairMotion {
            local: MovingPair {
                kind: pair.indices.kind,
                trajectories: &[of(0), of(1), of(2), of(3)],
            },
            motions: pair.bodies.each(|body| self[body].motion()),
            half_space: self[pair.bodies[1]].geometry.half_space(),
        })
    }

    /// The radii of a pair's two primitives.
    #[inline(always)]
    pub(crate) fn radii(&self, pair: &PrimitivePair) -> [f64; 2] {
        let [first, second] = pair.primitives();
        [
            self[pair.bodies[0]].radius_of(first),
            self[pair.bodies[1]].radius_of(second),
        ]
    }

    /// Whether the groups and flags let a pair collide.
    #[inline(always)]
    pub(crate) fn allows(&self, rules: &Rules, pair: &PrimitivePair) -> bool {
        let [first, second] = pair.primitives();
        rules.allows([
            self[pair.bodies[0]].tags_of(first),
            self[pair.bodies[1]].tags_of(second),
        ])
    }

    /// Whether the rules allow, with the same gap, every pair that shares a vertex with each of an allowed
    /// pair's primitives. It may be false although they do.
    #[inline(always)]
    pub(crate) fn are_uniform_around(&self, rules: &Rules, pair: &PrimitivePair) -> bool {
        let shapes = pair.bodies.each(|body| self[body].shape());
        let is_plain =
            |side: usize| shapes[side].radii.is_empty() && shapes[side].groups.is_empty();
        let is_all_free = |side: usize| {
            let mut vertices = pair.primitives()[side].iter();
            vertices.all(|&vertex| shapes[side].has_free(&[vertex]))
        };
        rules.filter.is_none()
            && !rules.only_changed
            && is_plain(0)
            && is_plain(1)
            && (is_all_free(0) || is_all_free(1))
    }

    /// Whether the groups alone let a pair of one body collide.
    pub(crate) fn groups_agree(&self, pair: &PrimitivePair) -> bool {
        let shape = self[pair.bodies[0]].shape();
        let [first, second] = pair.primitives().each(|vertices| shape.groups_of(vertices));
        first[0] & second[1] != 0 && second[0] & first[1] != 0
    }

    /// Whether a pair's primitives are neighbours, which collide only by touching.
    #[inline(always)]
    pub(crate) fn are_neighbours(&self, gaps: Gaps, pair: &PrimitivePair) -> bool {
        let state = &self[pair.bodies[0]];
        let neighbours = state
            .neighbours
            .as_ref()
            .filter(|_| pair.bodies[0] == pair.bodies[1]);
        neighbours.is_some_and(|neighbours| {
            let radii = self.radii(pair);
            neighbours.joins(state.shape(), pair, radii, gaps.gap(radii))
        })
    }

    /// Whether a pair is of one body, and a path of one or two edges joins its primitives.
    pub(crate) fn are_within_two_edges(&self, pair: &PrimitivePair) -> bool {
        let ([body, other], [first, second]) = (pair.bodies, pair.primitives());
        let topology = &self[body].shape().topology;
        let joins = |&a: &u32| second.iter().any(|&b| topology.are_within_two_edges(a, b));
        body == other && first.iter().any(joins)
    }

    /// Records the winding of a pair's face. The traversal leaves this until a pair has passed
    /// culling, since only results need it.
    #[inline(always)]
    pub(crate) fn wind(&self, pair: &mut PrimitivePair) {
        if let Some(triangle) = pair.indices.triangle() {
            let [_, least, middle, _] = pair.indices.vertices;
            let face = self[pair.bodies[1]].shape().topology.triangles[triangle as usize];
            pair.indices.ranks =
                face.each(|vertex| u8::from(least < vertex) + u8::from(middle < vertex));
        }
    }

    /// The pair of a vertex of the first body and a triangle of the second, not yet [wound](Self::wind).
    #[inline(always)]
    pub(crate) fn face_pair(&self, owners: [u32; 2], vertex: u32, triangle: u32) -> PrimitivePair {
        let [a, b, c] = self[owners[1]].shape().topology.triangles[triangle as usize];
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        let vertices = [vertex, least, a ^ b ^ c ^ least ^ most, most];
        PrimitivePair::new(owners, Kind::VertexFace, vertices, triangle)
    }

    /// The same pair with its winding, as a result or a filter needs it.
    pub(crate) fn wound_face_pair(
        &self,
        owners: [u32; 2],
        vertex: u32,
        triangle: u32,
    ) -> PrimitivePair {
        let mut pair = self.face_pair(owners, vertex, triangle);
        self.wind(&mut pair);
        pair
    }
}
