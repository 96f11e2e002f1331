//! Whether the closest points of a pair are a local minimum of the distance between the surfaces.
//!
//! They are when the normal lies in each feature's *normal cone*: it leans towards none of the edges
//! and faces around the feature. See Chen et al. 2025, "Offset Geometric Contact".

use super::closest_points::ClosestPoints;
use crate::Kind;
use crate::body::{Bodies, Element, PrimitivePair, Rules};
use crate::traverse::Candidate;

impl ClosestPoints<'_> {
    /// Whether an edge or a face next to one of the closest features is closer still, and gives a
    /// pair that can stand in for this one. The points are then not a local minimum.
    pub(crate) fn has_closer_adjacent(&self) -> bool {
        // A vertex that is pressed into a face must be held even if its own surface is closer.
        (self.candidate.pair.indices.kind == Kind::EdgeEdge && self.has_closer_on(0))
            || self.has_closer_on(1)
    }

    /// For a vertex and a face: whether one of the vertex's own edges leads closer to the face.
    pub(crate) fn has_closer_own_edge(&self) -> bool {
        let (pair, bodies) = (self.candidate.pair, self.candidate.bodies);
        let (shape, vertex) = (bodies[pair.bodies[0]].shape(), pair.indices.vertices[0]);
        let stands_in = |&end: &u32| {
            self.leans(0, [vertex, end])
                && self.accepts(bodies.face_pair(pair.bodies, end, pair.indices.triangle))
        };
        pair.indices.kind == Kind::VertexFace
            && shape.topology.adjacent().get(vertex).iter().any(stands_in)
    }

    /// Whether moving along an edge, from its first vertex, leads closer to the other primitive.
    /// The edge is in the body of the first (0) or the second (1) primitive.
    #[inline(always)]
    fn leans(&self, side: usize, edge: [u32; 2]) -> bool {
        let arm = self.arm(side, edge);
        let length = if side == 0 {
            -self.distance
        } else {
            self.distance
        };
        let lean = (self.normal * length).dot(&arm);
        lean > 0.0 && lean > self.noise * arm.norm()
    }

    /// [`Self::has_closer_adjacent`] for the feature of one of the two primitives.
    fn has_closer_on(&self, side: usize) -> bool {
        let (pair, bodies) = (self.candidate.pair, self.candidate.bodies);
        let (own, other) = (pair.bodies[side], pair.bodies[1 - side]);
        let (shape, facing) = (bodies[own].shape(), pair.primitives()[1 - side]);
        let with_face =
            |vertex: u32, triangle: u32| bodies.face_pair([other, own], vertex, triangle);
        let with_edge = |a: u32, b: u32| {
            let (a, b) = (a.min(b), a.max(b));
            match *facing {
                [c, d] => PrimitivePair::of_edges([own, other], [a, b, c, d]),
                _ => PrimitivePair::new([other, own], Kind::VertexEdge, [facing[0], a, b, b], 0),
            }
        };
        let stands_in = |pair: PrimitivePair| self.accepts(pair);
        let all_stand_in = bodies.are_uniform_around(self.candidate.rules, pair)
            && (own != other || self.is_outside_gap());
        let faces_on = |a: u32, b: u32| shape.topology.faces_on([a, b]);
        match self.feature(side) {
            Element::Triangle(_) => false,
            Element::Edge([a, b]) => faces_on(a, b).any(|(triangle, third)| {
                // The closer point is inside this face or on one of its other two edges, so all of
                // those pairs must be able to stand in.
                self.leans(side, [a, third])
                    && (all_stand_in
                        || facing
                            .iter()
                            .all(|&vertex| stands_in(with_face(vertex, triangle)))
                            && (facing.len() == 1
                                || [a, b]
                                    .into_iter()
                                    .all(|end| stands_in(with_edge(end, third)))))
            }),
            Element::Vertex(vertex) => shape.topology.adjacent().get(vertex).iter().any(|&end| {
                self.leans(side, [vertex, end])
                    && (all_stand_in && shape.topology.has_only_triangles()
                        || match (facing, faces_on(vertex, end).next()) {
                            (&[facing], Some((triangle, _))) => {
                                stands_in(with_face(facing, triangle))
                            }
                            // Only a particle is sure to be paired with a loose edge.
                            (&[facing], None) => {
                                bodies[other]
                                    .shape()
                                    .topology
                                    .adjacent()
                                    .get(facing)
                                    .is_empty()
                                    && stands_in(with_edge(vertex, end))
                            }
                            _ => stands_in(with_edge(vertex, end)),
                        })
            }),
        }
    }

    fn is_outside_gap(&self) -> bool {
        self.distance > self.gap + self.noise
    }

    /// Whether a closer pair can stand in for this one.
    fn accepts(&self, pair: PrimitivePair) -> bool {
        let &Candidate { bodies, rules, .. } = self.candidate;
        if is_joined(&pair, bodies, rules) {
            // That pair is never tested, as the surface itself joins its primitives. It can excuse
            // this one only while this one is outside its gap.
            return self.is_outside_gap();
        }
        is_guarded(pair, self.gap, bodies, rules)
    }
}

/// Whether all four ends of two edges have vertex-face pairs that cover them: each with a face on
/// the other edge, and a gap of at least `gap`. An end is at least as close to that face as to the
/// edge.
#[inline]
pub(super) fn faces_stand_for_ends(
    pair: &PrimitivePair,
    gap: f64,
    bodies: &Bodies,
    rules: &Rules,
) -> bool {
    let ([a, b, c, d], [first, second]) = (pair.indices.vertices, pair.bodies);
    let has_faces = |body: u32| bodies[body].shape().topology.has_only_triangles();
    if first != second
        && has_faces(first)
        && has_faces(second)
        && bodies.are_uniform_around(rules, pair)
    {
        return true;
    }
    let stands_for = |owners: [u32; 2], ends: [u32; 2], edge: [u32; 2]| {
        let mut faces = bodies[owners[1]].shape().topology.faces_on(edge);
        faces.next().is_some_and(|(triangle, _)| {
            ends.into_iter().all(|end| {
                let pair = bodies.face_pair(owners, end, triangle);
                !is_joined(&pair, bodies, rules) && is_guarded(pair, gap, bodies, rules)
            })
        })
    };
    stands_for([first, second], [a, b], [c, d]) && stands_for([second, first], [c, d], [a, b])
}

/// Whether a pair's primitives share a vertex or are neighbours.
#[inline(always)]
fn is_joined(pair: &PrimitivePair, bodies: &Bodies, rules: &Rules) -> bool {
    let [first, second] = pair.primitives();
    pair.bodies[0] == pair.bodies[1]
        && (first.iter().any(|a| second.iter().any(|b| a == b))
            || bodies.are_neighbours(rules.gaps, pair))
}

/// Whether the rules let a pair collide, at `gap` or further.
#[inline(always)]
fn is_guarded(mut pair: PrimitivePair, gap: f64, bodies: &Bodies, rules: &Rules) -> bool {
    rules.gaps.gap(bodies.radii(&pair)) >= gap
        && bodies.allows(rules, &pair)
        && rules.filter.is_none_or(|filter| {
            bodies.wind(&mut pair);
            filter(pair)
        })
}
