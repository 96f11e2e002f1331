//! The rows that undo a tangle, a little in each step.
//!
//! Each pushes one vertex to its *exit*, a small distance beyond the surface that it is caught in.
//! From there its thickness takes over.

use crate::array::Each;
use crate::body::{Bodies, PrimitivePair, Shape};
use crate::contact::Contact;
use crate::point::Xyz;
use crate::response::tuning::{
    EXIT_OF_EDGE, EXIT_OF_GAP, EXIT_ROUNDINGS, LEAST_LEAN, STRIDE, TOUCH_EXIT_OF_EDGE,
};
use crate::response::{Rhs, Row, Vector};

/// Makes the rows that push vertices of the first body out of the second.
#[derive(Clone, Copy)]
pub(super) struct Depenetration<'a> {
    pub bodies: &'a Bodies,
    pub owners: [u32; 2],
    /// The relative precision of the caller's type.
    pub precision: f64,
}

impl Depenetration<'_> {
    /// For a vertex on the wrong side: back through the nearest face.
    pub fn through(&self, vertex: u32, accepts: impl Fn(u32) -> bool) -> Option<Row> {
        let is_solid =
            self.bodies[self.owners[1]].settings.is_solid && self.owners[0] != self.owners[1];
        // A solid's limbs may overlap, so not every face has the outside behind it.
        let leads_out = |face: u32, contact: &Contact| {
            let beyond = Vector::from(contact.points()[1])
                - Vector::from(contact.normal()) * self.exit(vertex, face);
            accepts(face) && !(is_solid && self.bodies[self.owners[1]].encloses(beyond.into()))
        };
        let (face, contact) =
            self.bodies[self.owners[1]].nearest_face(self.point(vertex), leads_out)?;
        let (pair, length) = (self.pair(vertex, face), self.length(vertex, face));
        // What has only just gone through needs no more of a push than what touches.
        let share = (contact.distance() / length).clamp(TOUCH_EXIT_OF_EDGE, EXIT_OF_EDGE);
        let (exit, stride) = (self.exit_beside(&pair, share, length), STRIDE * length);
        self.row(
            pair,
            -Vector::from(contact.normal()),
            (contact.distance() + exit).min(stride.max(exit)),
        )
    }

    /// For a vertex in a half-space.
    pub fn out_of_half_space(&self, vertex: u32) -> Option<Row> {
        let pair = PrimitivePair::of_half_space(self.owners, vertex);
        let contact = self.contact(&pair);
        // A particle has no edges, so its depth is the scale, or the precision if that is larger.
        // A plane has no bumps to clear, so the least exit will do.
        let exit = self.exit_beside(
            &pair,
            TOUCH_EXIT_OF_EDGE,
            contact.distance().abs().max(self.precision),
        );
        let longest = self.edges(vertex).map(|edge| edge.norm()).reduce(f64::max);
        let stride = longest.map_or(f64::INFINITY, |length| STRIDE * length);
        self.row(
            pair,
            contact.normal().into(),
            (exit - contact.distance()).min(stride.max(exit)),
        )
    }

    /// For a vertex on the correct side, whose edge or face is cut all the same.
    pub fn away(&self, vertex: u32, accepts: impl Fn(u32) -> bool) -> Option<Row> {
        let (face, contact) = self.bodies[self.owners[1]]
            .nearest_face(self.point(vertex), |face, _| accepts(face))?;
        self.row(
            self.pair(vertex, face),
            contact.normal().into(),
            self.exit(vertex, face),
        )
    }

    /// For a corner of a rigid body that is on a solid's surface, but has its edges behind all the faces that it
    /// touches. Two boxes that overlap with their sides flush have only such corners, and pushing them off the sides
    /// would get nowhere. It goes back the way that its edges point.
    pub fn back(&self, vertex: u32, faces: &[u32]) -> Option<Row> {
        let [own, other] = self.owners.each(|body| &self.bodies[body]);
        let lean = self.lean(vertex);
        let is_in_front = |face: u32| {
            self.front(face)
                .is_some_and(|front| front.dot(&lean) > LEAST_LEAN)
        };
        let is_flush = own.motion().is_some()
            && other.settings.is_solid
            && !faces.iter().any(|&face| is_in_front(face));
        is_flush.then(|| self.through(vertex, is_in_front))?
    }

    /// For a vertex that touches some faces: to the side that its own edges are on, or else to the
    /// front.
    pub fn off(&self, vertex: u32, faces: &[u32]) -> Option<Row> {
        let corners = |face: u32| self.bodies[self.owners[1]].corners(face).each(Vector::from);
        let lean = self.lean(vertex);
        // The corner of a box that stands flush on another touches its sides too. It is in front of the top alone.
        let in_front = |face: &&u32| {
            self.front(**face)
                .is_some_and(|front| front.dot(&lean) > LEAST_LEAN)
        };
        let face = *faces.iter().find(in_front).or(faces.first())?;
        let ([a, b, c], point) = (corners(face), Vector::from(self.point(vertex)));
        let (front, other) = (self.front(face), &self.bodies[self.owners[1]].settings);
        let is_mutual = other.is_dynamic() && !other.is_solid;
        let can_tear = self.bodies[self.owners[0]].motion().is_none();
        let direction = match front {
            Some(front) if other.is_solid => front,
            // The two sides of a tear are drawn back into themselves.
            _ if is_mutual && can_tear && [a, b, c].contains(&point) && lean.norm() > 1.0 => {
                lean.normalize()
            }
            Some(front) if front.dot(&lean).abs() > LEAST_LEAN => front * front.dot(&lean).signum(),
            // Of two sheets in one plane, only one may go to the front.
            Some(front)
                if is_mutual
                    && lean != Vector::zeros()
                    && (self.owners[0], vertex)
                        < (
                            self.owners[1],
                            self.shape(1).topology.triangles[face as usize][0],
                        ) =>
            {
                -front
            }
            _ => front?,
        };
        let pair = self.pair(vertex, face);
        let exit = self.exit_beside(&pair, TOUCH_EXIT_OF_EDGE, self.length(vertex, face));
        self.row(pair, direction, exit)
    }

    /// For a pair of edges or particles that touch. They have no sides, so any way apart will do.
    pub fn apart(&self, pair: PrimitivePair) -> Option<Row> {
        let contact = self.contact(&pair);
        let exit = self.exit_beside(&pair, TOUCH_EXIT_OF_EDGE, self.precision);
        self.row(pair, contact.normal().into(), exit)
    }

    /// Whether a face of the vertex's own body has that vertex or a neighbour of it.
    pub fn is_beside(&self, vertex: u32, face: u32) -> bool {
        let topology = &self.shape(0).topology;
        let adjacent = topology.adjacent().get(vertex);
        topology.triangles[face as usize]
            .iter()
            .any(|corner| *corner == vertex || adjacent.contains(corner))
    }

    /// The row that pushes a vertex by a distance along a normal. `None` if an obstacle is in the
    /// way, as the floor is for cloth that is pressed onto it.
    fn row(&self, pair: PrimitivePair, normal: Vector, push: f64) -> Option<Row> {
        let vertex = pair.indices.vertices[0];
        let to = Vector::from(self.point(vertex)) + normal * push;
        if !to.iter().all(|x| x.is_finite()) {
            return None;
        }
        let in_the_way = self
            .bodies
            .faces_in_the_way([self.owners[0], vertex], to.into());
        let touches = |pair: &PrimitivePair| self.contact(pair).distance() <= 0.0;
        let is_blocked = in_the_way.iter().any(|pair| {
            pair.bodies[1] != self.owners[1]
                && !self.bodies[pair.bodies[1]].settings.is_dynamic()
                && !touches(pair)
        });
        (!is_blocked).then(|| Row {
            pair,
            weights: self.contact(&pair).weights(),
            normal,
            rhs: Rhs {
                wanted: push,
                lowest: 0.0,
                recovery: push,
            },
            scale: push,
            levers: None,
        })
    }

    /// The unit normal of a face of the second body.
    fn front(&self, face: u32) -> Option<Vector> {
        let [a, b, c] = self.bodies[self.owners[1]].corners(face).each(Vector::from);
        (b - a).cross(&(c - a)).try_normalize(0.0)
    }

    /// The sum of the unit vectors along a vertex's edges.
    fn lean(&self, vertex: u32) -> Vector {
        self.edges(vertex)
            .filter_map(|edge| edge.try_normalize(0.0))
            .sum()
    }

    fn pair(&self, vertex: u32, face: u32) -> PrimitivePair {
        self.bodies.wound_face_pair(self.owners, vertex, face)
    }

    fn contact(&self, pair: &PrimitivePair) -> Contact {
        self.bodies
            .with_pair_motion(pair, |pair_motion| pair_motion.contact(0.0))
    }

    fn exit(&self, vertex: u32, face: u32) -> f64 {
        self.exit_beside(
            &self.pair(vertex, face),
            EXIT_OF_EDGE,
            self.length(vertex, face),
        )
    }

    /// How far beyond the surface a vertex is to end, given a share of its shortest edge. `length` stands in for the
    /// edges of a particle.
    fn exit_beside(&self, pair: &PrimitivePair, share: f64, length: f64) -> f64 {
        let (vertex, [own, other]) = (pair.indices.vertices[0], self.bodies.radii(pair));
        let (gap, rounding) = (
            own + other,
            EXIT_ROUNDINGS * self.precision * Vector::from(self.point(vertex)).amax(),
        );
        let lengths = self.edges(vertex).map(|edge| edge.norm());
        let edge = lengths.filter(|&length| length > 0.0).reduce(f64::min);
        let of_edge = share * edge.unwrap_or(EXIT_OF_EDGE * length);
        (EXIT_OF_GAP * gap)
            .max(if gap > 0.0 { of_edge.min(gap) } else { of_edge })
            .max(rounding)
    }

    /// The length of the vertex's longest edge or, for a particle, of a side of the face.
    fn length(&self, vertex: u32, face: u32) -> f64 {
        let [a, b, _] = self.bodies[self.owners[1]].corners(face).each(Vector::from);
        let longest = self.edges(vertex).map(|edge| edge.norm()).reduce(f64::max);
        longest.unwrap_or_else(|| (b - a).norm())
    }

    fn edges(&self, vertex: u32) -> impl Iterator<Item = Vector> {
        let ends = self.shape(0).topology.adjacent().get(vertex).iter();
        ends.map(move |&end| Vector::from(self.point(end)) - Vector::from(self.point(vertex)))
    }

    fn point(&self, vertex: u32) -> Xyz {
        self.bodies[self.owners[0]].start(vertex)
    }

    fn shape(&self, side: usize) -> &Shape {
        self.bodies[self.owners[side]].shape()
    }
}
