//! The pushes that undo a tangle, a little in each step.

use super::constraint::Demand;
use super::proposal::Vector;
use crate::contact::Contact;
use crate::point::Xyz;
use crate::sweep::{Bodies, Part, Site};

/// A vertex is pushed a *skin* beyond the surface: this share of its gap, or of its edges' length.
/// From there its thickness takes over.
const SKIN_OF_GAP: f64 = 1.0 / 16.0;
const SKIN_OF_EDGE: f64 = 1.0 / 64.0;

/// One step pushes it no further than this share of its edges' length, so that it is not flung out.
const STRIDE: f64 = 0.5;

/// Edges lean to one side when their mean direction is this long.
const LEAN: f64 = 1e-3;

/// Finds ways out of the second body for vertices of the first.
#[derive(Clone, Copy)]
pub(super) struct Scout<'a> {
    pub bodies: &'a Bodies,
    pub couple: [u32; 2],
    /// That of the caller's type.
    pub precision: f64,
}

impl Scout<'_> {
    /// For a vertex on the wrong side: back through the nearest face.
    pub fn through(&self, vertex: u32, accepts: impl Fn(u32) -> bool) -> Option<Demand> {
        let is_solid =
            self.bodies[self.couple[1]].settings.is_solid && self.couple[0] != self.couple[1];
        // A solid's limbs may overlap, so not every face has the outside behind it.
        let leads_out = |face: u32, contact: &Contact| {
            let beyond = Vector::from(contact.points()[1])
                - Vector::from(contact.normal()) * self.skin(vertex, face);
            accepts(face) && !(is_solid && self.bodies[self.couple[1]].encloses(beyond.into()))
        };
        let (face, contact) =
            self.bodies[self.couple[1]].nearest_face(self.point(vertex), leads_out)?;
        let (skin, stride) = (self.skin(vertex, face), STRIDE * self.length(vertex, face));
        self.demand(
            self.site(vertex, face),
            -Vector::from(contact.normal()),
            (contact.distance() + skin).min(stride.max(skin)),
        )
    }

    /// For a vertex in a half-space.
    pub fn out_of_half_space(&self, vertex: u32) -> Option<Demand> {
        let site = Site::of_half_space(self.couple, vertex);
        let contact = self.contact(&site);
        // A particle has no length to go by but its depth and, on the very plane, the precision.
        let skin = self.skin_beside(&site, contact.distance().abs().max(self.precision));
        let longest = self.edges(vertex).map(|edge| edge.norm()).reduce(f64::max);
        let stride = longest.map_or(f64::INFINITY, |length| STRIDE * length);
        self.demand(
            site,
            contact.normal().into(),
            (skin - contact.distance()).min(stride.max(skin)),
        )
    }

    /// For a vertex on the right side, whose edge or face is cut all the same.
    pub fn away(&self, vertex: u32, accepts: impl Fn(u32) -> bool) -> Option<Demand> {
        let (face, contact) = self.bodies[self.couple[1]]
            .nearest_face(self.point(vertex), |face, _| accepts(face))?;
        self.demand(
            self.site(vertex, face),
            contact.normal().into(),
            self.skin(vertex, face),
        )
    }

    /// For a vertex that touches a face: to the side of its own edges, or else to the front.
    pub fn off(&self, vertex: u32, face: u32) -> Option<Demand> {
        let ([a, b, c], point) = (
            self.bodies[self.couple[1]].corners(face).map(Vector::from),
            Vector::from(self.point(vertex)),
        );
        let (front, other) = (
            (b - a).cross(&(c - a)).try_normalize(0.0),
            &self.bodies[self.couple[1]].settings,
        );
        let lean: Vector = self
            .edges(vertex)
            .filter_map(|edge| edge.try_normalize(0.0))
            .sum();
        let is_mutual = other.is_pushed && !other.is_solid;
        let direction = match front {
            Some(front) if other.is_solid => front,
            // The two sides of a tear are drawn back into themselves.
            _ if is_mutual && [a, b, c].contains(&point) && lean.norm() > 1.0 => lean.normalize(),
            Some(front) if front.dot(&lean).abs() > LEAN => front * front.dot(&lean).signum(),
            // Of two sheets in one plane, only one may go to the front.
            Some(front)
                if is_mutual
                    && lean != Vector::zeros()
                    && (self.couple[0], vertex)
                        < (
                            self.couple[1],
                            self.part(1).topology.triangles[face as usize][0],
                        ) =>
            {
                -front
            }
            _ => front?,
        };
        self.demand(self.site(vertex, face), direction, self.skin(vertex, face))
    }

    /// Whether a face of the vertex's own body has that vertex or a neighbour of it.
    pub fn is_beside(&self, vertex: u32, face: u32) -> bool {
        let topology = &self.part(0).topology;
        let adjacent = topology.adjacent().get(vertex);
        topology.triangles[face as usize]
            .iter()
            .any(|corner| *corner == vertex || adjacent.contains(corner))
    }

    /// `None` if an obstacle is in the way, as the floor is for cloth that is pressed onto it.
    fn demand(&self, site: Site, normal: Vector, least: f64) -> Option<Demand> {
        let vertex = site.pair.vertices[0];
        let to = Vector::from(self.point(vertex)) + normal * least;
        if !to.iter().all(|x| x.is_finite()) {
            return None;
        }
        let in_the_way = self
            .bodies
            .faces_in_the_way([self.couple[0], vertex], to.into());
        let touches = |site: &Site| self.contact(site).distance() <= 0.0;
        let is_blocked = in_the_way.iter().any(|site| {
            site.bodies[1] != self.couple[1]
                && !self.bodies[site.bodies[1]].settings.is_pushed
                && !touches(site)
        });
        (!is_blocked).then(|| Demand {
            site,
            weights: self.contact(&site).weights(),
            normal,
            least,
            lowest: 0.0,
            scale: least,
            levers: None,
        })
    }

    fn site(&self, vertex: u32, face: u32) -> Site {
        self.bodies.face_site(self.couple, vertex, face)
    }

    fn contact(&self, site: &Site) -> Contact {
        self.bodies.with_course(site, |course| course.contact(0.0))
    }

    fn skin(&self, vertex: u32, face: u32) -> f64 {
        self.skin_beside(&self.site(vertex, face), self.length(vertex, face))
    }

    /// `length` stands in for a particle's edges.
    fn skin_beside(&self, site: &Site, length: f64) -> f64 {
        let (vertex, [own, other]) = (site.pair.vertices[0], self.bodies.radii(site));
        let (gap, rounding) = (
            own + other,
            8.0 * self.precision * Vector::from(self.point(vertex)).amax(),
        );
        let edge = self.edges(vertex).map(|edge| edge.norm()).reduce(f64::min);
        let of_edge = SKIN_OF_EDGE * edge.unwrap_or(SKIN_OF_EDGE * length);
        (SKIN_OF_GAP * gap)
            .max(if gap > 0.0 { of_edge.min(gap) } else { of_edge })
            .max(rounding)
    }

    /// That of the vertex's longest edge or, for a particle, of a side of the face.
    fn length(&self, vertex: u32, face: u32) -> f64 {
        let [a, b, _] = self.bodies[self.couple[1]].corners(face).map(Vector::from);
        let longest = self.edges(vertex).map(|edge| edge.norm()).reduce(f64::max);
        longest.unwrap_or_else(|| (b - a).norm())
    }

    fn edges(&self, vertex: u32) -> impl Iterator<Item = Vector> {
        let ends = self.part(0).topology.adjacent().get(vertex).iter();
        ends.map(move |&end| Vector::from(self.point(end)) - Vector::from(self.point(vertex)))
    }

    fn point(&self, vertex: u32) -> Xyz {
        self.bodies[self.couple[0]].start(vertex)
    }

    fn part(&self, side: usize) -> &Part {
        self.bodies[self.couple[side]].part()
    }
}
