//! Whether the closest points of a pair are a local minimum of the distance between the surfaces.
//!
//! They are when the normal lies in each feature's *normal cone*: it leans towards none of the edges
//! and faces around the feature. See Chen et al. 2025, "Offset Geometric Contact".

use nalgebra::Vector3;

use super::bodies::Bodies;
use super::impact::Site;
use super::intersections::Element;
use super::rules::Rules;
use crate::Kind;
use crate::number::power_of_two;
use crate::number::vector::per_axis;
use crate::point::Track;

/// Times a pair's size. Its closest points are far more accurate than this. The cone of a flat seam
/// has no width, so a lean that is any less must not count, or each side could defer to the other.
pub(super) const NOISE: f64 = power_of_two(-44);

/// A direction lies in a plane when it is within this angle. The normal of a touch is good to about
/// seven digits.
pub(super) const IN_PLANE: f64 = 1e-6;

/// A pair's closest points at one time.
pub(super) struct Meeting<'a> {
    pub(super) site: &'a Site,
    pub(super) time: f64,
    pub(super) weights: [f64; 4],
    pub(super) normal: Vector3<f64>,
    pub(super) distance: f64,
    pub(super) gap: f64,
    pub(super) size: f64,
}

impl Meeting<'_> {
    /// Subtracting first keeps the precision of a small pair far from the origin.
    #[inline]
    pub(super) fn offset(point: &Track, from: &Track, time: f64) -> Vector3<f64> {
        per_axis!(k => (1.0 - time) * (point[k][0] - from[k][0]) + time * (point[k][1] - from[k][1])).into()
    }

    /// The vertex, edge or face that one primitive's point is inside.
    pub(super) fn feature(&self, side: usize) -> Element {
        let first = side * self.site.pair.kind.first_count();
        let vertices = self.site.primitives()[side]
            .iter()
            .zip(&self.weights[first..]);
        let mut used = vertices
            .filter(|(_, weight)| **weight != 0.0)
            .map(|(&vertex, _)| vertex);
        match [used.next(), used.next(), used.next()] {
            [.., Some(_)] => Element::Triangle(self.site.pair.triangle),
            [Some(a), Some(b), _] => Element::Edge([a, b]),
            [vertex, ..] => Element::Vertex(vertex.unwrap_or(self.site.pair.vertices[first])),
        }
    }

    /// For a vertex that touches a face with the normal `plane`: whether the surface goes on in that
    /// plane on the side from which the vertex came. If it does not, the vertex has hit a rim.
    pub(super) fn came_over_plane(&self, bodies: &Bodies, plane: &Vector3<f64>) -> bool {
        let part = bodies[self.site.bodies[1]].part();
        let adjacent = part.topology.adjacent();
        let way = |from: u32, to: u32| {
            let [from, to] = [from, to].map(|vertex| &part.tracks[vertex as usize]);
            Self::offset(to, from, self.time).normalize()
        };
        let is_level = |way: &Vector3<f64>| way.dot(plane).abs() <= IN_PLANE;
        match self.feature(1) {
            Element::Triangle(_) => true,
            Element::Edge([a, b]) => adjacent.get(a).iter().any(|third| {
                !self.site.primitives()[1].contains(third)
                    && adjacent.get(b).binary_search(third).is_ok()
                    && is_level(&way(a, *third))
            }),
            Element::Vertex(vertex) => adjacent.get(vertex).iter().any(|&end| {
                let way = way(vertex, end);
                is_level(&way) && way.dot(&self.normal) > IN_PLANE
            }),
        }
    }

    /// Whether an edge or a face beside one of the features is closer, and can stand in for it.
    pub(super) fn has_closer_neighbour(&self, bodies: &Bodies, rules: &Rules) -> bool {
        // A vertex that is pressed into a face must be held even if its own surface is closer.
        let sides = if self.site.pair.kind == Kind::EdgeEdge {
            0..2
        } else {
            1..2
        };
        sides
            .into_iter()
            .any(|side| self.has_closer_on(side, bodies, rules))
    }

    fn has_closer_on(&self, side: usize, bodies: &Bodies, rules: &Rules) -> bool {
        let (own, other) = (self.site.bodies[side], self.site.bodies[1 - side]);
        let (part, facing) = (bodies[own].part(), self.site.primitives()[1 - side]);
        let outward = self.normal
            * if side == 0 {
                -self.distance
            } else {
                self.distance
            };
        let leans = |from: u32, to: u32| {
            let arm = Self::offset(
                &part.tracks[to as usize],
                &part.tracks[from as usize],
                self.time,
            );
            let lean = outward.dot(&arm);
            lean > 0.0 && lean > NOISE * self.size * arm.norm()
        };
        let with_face =
            |vertex: u32, triangle: u32| face_site(bodies, [other, own], vertex, triangle);
        let with_edge = |a: u32, b: u32| {
            let (a, b) = (a.min(b), a.max(b));
            match *facing {
                [c, d] => Site::of_edges([own, other], [a, b, c, d]),
                _ => Site::new([other, own], Kind::VertexEdge, [facing[0], a, b, b], 0),
            }
        };
        let stands_in = |site: Site| self.accepts(site, bodies, rules);
        let faces_on = |a: u32, b: u32| part.topology.faces_on([a, b]);
        match self.feature(side) {
            Element::Triangle(_) => false,
            Element::Edge([a, b]) => faces_on(a, b).any(|(triangle, third)| {
                // What is closer to an edge is one of the face's other edges, or the face itself.
                leans(a, third)
                    && facing
                        .iter()
                        .all(|&vertex| stands_in(with_face(vertex, triangle)))
                    && (facing.len() == 1
                        || [a, b]
                            .into_iter()
                            .all(|end| stands_in(with_edge(end, third))))
            }),
            Element::Vertex(vertex) => part.topology.adjacent().get(vertex).iter().any(|&end| {
                leans(vertex, end)
                    && match (facing, faces_on(vertex, end).next()) {
                        (&[facing], Some((triangle, _))) => stands_in(with_face(facing, triangle)),
                        // Only a particle is sure to be paired with a loose edge.
                        (&[facing], None) => {
                            bodies[other]
                                .part()
                                .topology
                                .adjacent()
                                .get(facing)
                                .is_empty()
                                && stands_in(with_edge(vertex, end))
                        }
                        _ => stands_in(with_edge(vertex, end)),
                    }
            }),
        }
    }

    /// Whether a closer pair can stand in for this one.
    fn accepts(&self, site: Site, bodies: &Bodies, rules: &Rules) -> bool {
        if is_joined(&site, bodies, rules) {
            // The surface itself joins the two, so there is nothing to hold until they collide.
            return self.distance > self.gap + NOISE * self.size;
        }
        is_guarded(site, self.gap, bodies, rules)
    }
}

/// Whether each end of a site's two edges is kept `gap` from a face on the other edge. It is at
/// least as close to that face as to the edge.
#[inline]
pub(super) fn faces_stand_for_ends(site: &Site, gap: f64, bodies: &Bodies, rules: &Rules) -> bool {
    let ([a, b, c, d], [first, second]) = (site.pair.vertices, site.bodies);
    let stands_for = |owners: [u32; 2], ends: [u32; 2], edge: [u32; 2]| {
        let mut faces = bodies[owners[1]].part().topology.faces_on(edge);
        faces.next().is_some_and(|(triangle, _)| {
            ends.into_iter().all(|end| {
                let site = face_site(bodies, owners, end, triangle);
                !is_joined(&site, bodies, rules) && is_guarded(site, gap, bodies, rules)
            })
        })
    };
    stands_for([first, second], [a, b], [c, d]) && stands_for([second, first], [c, d], [a, b])
}

/// A vertex of the first body and a triangle of the second.
#[inline(always)]
fn face_site(bodies: &Bodies, owners: [u32; 2], vertex: u32, triangle: u32) -> Site {
    let [a, b, c] = bodies[owners[1]].part().topology.triangles[triangle as usize];
    let (least, most) = (a.min(b).min(c), a.max(b).max(c));
    let vertices = [vertex, least, a ^ b ^ c ^ least ^ most, most];
    Site::new(owners, Kind::VertexFace, vertices, triangle)
}

/// Whether a site's primitives share a vertex or are neighbours.
#[inline(always)]
fn is_joined(site: &Site, bodies: &Bodies, rules: &Rules) -> bool {
    let [first, second] = site.primitives();
    site.bodies[0] == site.bodies[1]
        && (first.iter().any(|a| second.iter().any(|b| a == b))
            || bodies.are_neighbours(rules.gaps, site))
}

/// Whether the rules let a site collide, at `gap` or further.
#[inline(always)]
fn is_guarded(mut site: Site, gap: f64, bodies: &Bodies, rules: &Rules) -> bool {
    rules.gaps.gap(bodies.radii(&site)) >= gap
        && bodies.allows(rules, &site)
        && rules.filter.is_none_or(|filter| {
            bodies.wind(&mut site);
            filter(site)
        })
}
