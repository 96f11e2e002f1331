//! Whether the closest points of a pair are a local minimum of the distance between the surfaces.
//!
//! They are when the normal lies in each feature's *normal cone*: it leans towards none of the edges
//! and faces around the feature. See Chen et al. 2025, "Offset Geometric Contact".

use nalgebra::Vector3;

use super::bodies::Bodies;
use super::impact::Site;
use super::intersections::Element;
use super::rules::Rules;
use super::suspect::Suspect;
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
pub(crate) struct Meeting<'a> {
    pub(super) suspect: Suspect<'a>,
    pub(crate) time: f64,
    pub(super) weights: [f64; 4],
    pub(super) normal: Vector3<f64>,
    pub(crate) distance: f64,
    pub(super) gap: f64,
    pub(super) size: f64,
}

impl Meeting<'_> {
    /// Subtracting first keeps the precision of a small pair far from the origin.
    #[inline]
    pub(super) fn offset(point: &Track, from: &Track, time: f64) -> Vector3<f64> {
        per_axis!(k => (1.0 - time) * (point[k][0] - from[k][0]) + time * (point[k][1] - from[k][1])).into()
    }

    /// From one vertex of a primitive's body to another.
    #[inline(always)]
    fn arm(&self, side: usize, [from, to]: [u32; 2]) -> Vector3<f64> {
        let instance = &self.suspect.bodies[self.suspect.site().bodies[side]];
        let tracks = &instance.part().tracks;
        instance.turned(
            Self::offset(&tracks[to as usize], &tracks[from as usize], self.time),
            self.time,
        )
    }

    /// How far apart the two points are along the normal, at any time.
    #[inline]
    pub(crate) fn along_normal(&self, time: f64) -> f64 {
        if time == self.time {
            return self.distance;
        }
        let tracks = self.suspect.moving().tracks;
        let term = |point: usize| {
            let offset = Self::offset(&tracks[point], &tracks[0], time);
            self.weights[point] * self.normal.dot(&offset)
        };
        let sum = term(1) + term(2) + term(3);
        if sum.is_finite() { sum } else { f64::MAX }
    }

    /// How far the two points move past each other during the step.
    pub(crate) fn slide(&self) -> f64 {
        let tracks = self.suspect.moving().tracks;
        let term = |point: usize| {
            let [start, end] =
                [0.0, 1.0].map(|time| Self::offset(&tracks[point], &tracks[0], time));
            (end - start) * self.weights[point]
        };
        (term(1) + term(2) + term(3)).cross(&self.normal).norm()
    }

    /// The same with the normal of a face on one of the primitives, if the angle to that has a sine of
    /// at most `lean`.
    pub(crate) fn levelled(self, lean: f64) -> Option<Self> {
        let (site, bodies) = (self.suspect.site(), self.suspect.bodies);
        let level_normal = |side: usize, [a, b, c]: [u32; 3]| {
            let across = self.arm(side, [a, b]).cross(&self.arm(side, [a, c]));
            let (cosine, square) = (across.dot(&self.normal), across.norm_squared());
            let is_level = square.is_normal() && cosine * cosine >= (1.0 - lean * lean) * square;
            is_level.then(|| across / square.sqrt().copysign(cosine))
        };
        let normal = [1, 0]
            .into_iter()
            .find_map(|side| match *site.primitives()[side] {
                [a, b, c] => level_normal(side, [a, b, c]),
                [a, b] => {
                    let mut faces = bodies[site.bodies[side]].part().topology.faces_on([a, b]);
                    faces.find_map(|(_, c)| level_normal(side, [a, b, c]))
                }
                _ => None,
            })?;
        let distance = self.distance * normal.dot(&self.normal);
        Some(Self {
            normal,
            distance,
            ..self
        })
    }

    /// The vertex, edge or face that one primitive's point is inside.
    pub(super) fn feature(&self, side: usize) -> Element {
        let first = side * self.suspect.site().pair.kind.first_count();
        let vertices = self.suspect.site().primitives()[side]
            .iter()
            .zip(&self.weights[first..]);
        let mut used = vertices
            .filter(|(_, weight)| **weight != 0.0)
            .map(|(&vertex, _)| vertex);
        match [used.next(), used.next(), used.next()] {
            [.., Some(_)] => Element::Triangle(self.suspect.site().pair.triangle),
            [Some(a), Some(b), _] => Element::Edge([a, b]),
            [vertex, ..] => {
                Element::Vertex(vertex.unwrap_or(self.suspect.site().pair.vertices[first]))
            }
        }
    }

    /// For a vertex that touches a face with the normal `plane`: whether the surface goes on in that
    /// plane on the side from which the vertex came. If it does not, the vertex has hit a rim.
    pub(super) fn came_over_plane(&self, plane: &Vector3<f64>) -> bool {
        let part = self.suspect.bodies[self.suspect.site().bodies[1]].part();
        let adjacent = part.topology.adjacent();
        let way = |from: u32, to: u32| self.arm(1, [from, to]).normalize();
        let is_level = |way: &Vector3<f64>| way.dot(plane).abs() <= IN_PLANE;
        match self.feature(1) {
            Element::Triangle(_) => true,
            Element::Edge([a, b]) => adjacent.get(a).iter().any(|third| {
                !self.suspect.site().primitives()[1].contains(third)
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
    pub(crate) fn has_closer_neighbour(&self) -> bool {
        // A vertex that is pressed into a face must be held even if its own surface is closer.
        (self.suspect.site().pair.kind == Kind::EdgeEdge && self.has_closer_on(0))
            || self.has_closer_on(1)
    }

    /// Whether the closest point of a face is on its rim.
    pub(crate) fn is_on_rim(&self) -> bool {
        self.weights.contains(&0.0)
    }

    /// Whether a vertex that meets a face has an edge that comes closer to it.
    pub(crate) fn has_closer_own_edge(&self) -> bool {
        let (site, bodies) = (self.suspect.site(), self.suspect.bodies);
        let (part, vertex) = (bodies[site.bodies[0]].part(), site.pair.vertices[0]);
        let stands_in = |&end: &u32| {
            self.leans(0, [vertex, end])
                && self.accepts(face_site(bodies, site.bodies, end, site.pair.triangle))
        };
        site.pair.kind == Kind::VertexFace
            && part.topology.adjacent().get(vertex).iter().any(stands_in)
    }

    /// Whether the way from one primitive's point to the other's leans along an edge of the former.
    #[inline(always)]
    fn leans(&self, side: usize, edge: [u32; 2]) -> bool {
        let arm = self.arm(side, edge);
        let length = if side == 0 {
            -self.distance
        } else {
            self.distance
        };
        let lean = (self.normal * length).dot(&arm);
        lean > 0.0 && lean > NOISE * self.size * arm.norm()
    }

    fn has_closer_on(&self, side: usize) -> bool {
        let (site, bodies) = (self.suspect.site(), self.suspect.bodies);
        let (own, other) = (site.bodies[side], site.bodies[1 - side]);
        let (part, facing) = (bodies[own].part(), site.primitives()[1 - side]);
        let leans = |from: u32, to: u32| self.leans(side, [from, to]);
        let with_face =
            |vertex: u32, triangle: u32| face_site(bodies, [other, own], vertex, triangle);
        let with_edge = |a: u32, b: u32| {
            let (a, b) = (a.min(b), a.max(b));
            match *facing {
                [c, d] => Site::of_edges([own, other], [a, b, c, d]),
                _ => Site::new([other, own], Kind::VertexEdge, [facing[0], a, b, b], 0),
            }
        };
        let stands_in = |site: Site| self.accepts(site);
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
    fn accepts(&self, site: Site) -> bool {
        let Suspect { bodies, rules, .. } = self.suspect;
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
pub(super) fn face_site(bodies: &Bodies, owners: [u32; 2], vertex: u32, triangle: u32) -> Site {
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
