//! What is let go of when a step does not start clear, and the way out for it.
//!
//! A vertex is *loose* from a body if it touches that body or has gone through it. Its edges and
//! faces pass freely through that body, and so do the edges and faces that the body cuts. All
//! around them is still guarded, so a tangle can shrink but not spread.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::constraint::Demand;
use super::through::{self, Cut};
use super::way_out::Scout;
use crate::point::{position, track};
use crate::polygon::MovingPair;
use crate::sweep::{Bodies, Crossing, Element, Rules, Site, World, first_time_within};
use crate::{Error, Kind};

/// A body, and the body that it is tangled with.
type Couple = [u32; 2];

#[derive(Clone, Default)]
pub(crate) struct Tangles {
    pub(crate) crossings: Vec<Crossing>,
    /// Loose vertices, and edges and faces that are cut.
    marks: HashSet<(Couple, Element)>,
    ways_out: Vec<Demand>,
    /// Those of vertices whose whole body is inside a solid, so that any other way out will do.
    optional_ways_out: Vec<Demand>,
}

/// How one body meets another.
#[derive(Default)]
struct Knot {
    /// Vertices, each with a triangle that it touches if there is one.
    touching: BTreeMap<u32, Option<u32>>,
    cuts: BTreeMap<[u32; 2], Cut>,
    faces: BTreeSet<u32>,
    inside: Vec<u32>,
}

impl Tangles {
    /// Looks at the start frame. `precision` is that of the caller's type.
    pub(crate) fn find(world: &mut World, rules: &Rules, precision: f64) -> Result<Self, Error> {
        let crossings = world.crossings(rules, false)?.to_vec();
        let (bodies, mut knots) = (&world.bodies, BTreeMap::<Couple, Knot>::new());
        for crossing in &crossings {
            let ([a, b], [first, second]) = (crossing.bodies, crossing.elements);
            for (couple, elements) in [([a, b], [first, second]), ([b, a], [second, first])] {
                if let (Element::Vertex(vertex), Some(_)) =
                    (elements[0], &bodies[couple[1]].half_space)
                {
                    knots.entry(couple).or_default().inside.push(vertex);
                } else if bodies[couple[0]].settings.is_pushed || a == b {
                    knots
                        .entry(couple)
                        .or_default()
                        .add(bodies, couple, elements);
                }
            }
        }
        for (solid, instance) in bodies.iter().filter(|(_, body)| body.settings.is_solid) {
            for [body, vertex] in bodies.vertices_around(solid) {
                let is_tested = |filter: &(dyn Fn(Site) -> bool + Sync)| {
                    let point = bodies[body].start(vertex);
                    let nearest = instance.nearest_face(point, |_, _| true);
                    nearest.is_some_and(|(face, _)| {
                        filter(bodies.face_site([body, solid], vertex, face))
                    })
                };
                if instance.encloses(bodies[body].start(vertex))
                    && rules.filter.is_none_or(is_tested)
                {
                    knots.entry([body, solid]).or_default().inside.push(vertex);
                }
            }
        }
        let mut tangles = Self {
            crossings,
            ..Self::default()
        };
        for (couple, knot) in knots {
            tangles.loosen(
                Scout {
                    bodies,
                    couple,
                    precision,
                },
                knot,
            );
        }
        Ok(tangles)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    pub(super) fn ways_out(&self, bodies: &Bodies) -> impl Iterator<Item = &Demand> {
        let stays_inside = |demand: &&Demand| {
            let Site {
                bodies: [body, solid],
                pair,
            } = demand.site;
            bodies[solid].encloses(position(&bodies[body].track(pair.vertices[0]), 1))
        };
        self.ways_out
            .iter()
            .chain(self.optional_ways_out.iter().filter(stays_inside))
    }

    /// Whether a pair may pass through itself. Within one body both of its primitives must be marked.
    pub(crate) fn lets_go(&self, site: &Site) -> bool {
        let is_marked = |side: usize| {
            let couple = [site.bodies[side], site.bodies[1 - side]];
            let has = |element: Element| self.marks.contains(&(couple, element));
            let vertices = site.primitives()[side];
            vertices.iter().any(|&vertex| has(Element::Vertex(vertex)))
                || match *vertices {
                    [a, b] => has(Element::Edge([a, b])),
                    [_, _, _] => has(Element::Triangle(site.pair.triangle)),
                    _ => false,
                }
        };
        match site.bodies[0] == site.bodies[1] {
            true => is_marked(0) && is_marked(1),
            false => is_marked(0) || is_marked(1),
        }
    }

    fn loosen(&mut self, scout: Scout, mut knot: Knot) {
        let Scout { bodies, couple, .. } = scout;
        if bodies[couple[1]].half_space.is_some() {
            self.marks.extend(
                knot.inside
                    .iter()
                    .map(|&vertex| (couple, Element::Vertex(vertex))),
            );
            return self.ways_out.extend(
                knot.inside
                    .iter()
                    .filter_map(|&vertex| scout.out_of_half_space(vertex)),
            );
        }
        let topology = &bodies[couple[0]].part().topology;
        let is_touching = |vertex: &u32| knot.touching.contains_key(vertex);
        let mut inside = match bodies[couple[1]].settings.is_solid && couple[0] != couple[1] {
            true => core::mem::take(&mut knot.inside),
            false => through::vertices(topology, &knot.cuts, is_touching),
        };
        inside.retain(|vertex| !is_touching(vertex));
        let loose = inside
            .iter()
            .chain(knot.touching.keys())
            .map(|&vertex| Element::Vertex(vertex));
        let edges = knot.cuts.keys().map(|&edge| Element::Edge(edge));
        let faces = knot.faces.iter().map(|&face| Element::Triangle(face));
        self.marks.extend(
            loose
                .chain(edges)
                .chain(faces)
                .map(|element| (couple, element)),
        );

        // A bump can come through an edge or a face and leave all its corners outside.
        let is_loose = |vertex: &u32| self.marks.contains(&(couple, Element::Vertex(*vertex)));
        let edges = knot.cuts.keys().map(|edge| &edge[..]);
        let faces = knot
            .faces
            .iter()
            .map(|&face| &topology.triangles[face as usize][..]);
        let mut corners = BTreeSet::from_iter(
            edges
                .chain(faces)
                .filter(|vertices| !vertices.iter().any(is_loose))
                .flatten(),
        );
        for end in knot
            .cuts
            .iter()
            .filter(|(_, cut)| cut.is_odd())
            .flat_map(|(edge, _)| edge)
        {
            corners.remove(end);
        }

        let is_marked = |face: u32| {
            knot.faces.contains(&face) || topology.triangles[face as usize].iter().any(is_loose)
        };
        let is_exit = |vertex: u32, face: u32| {
            couple[0] != couple[1] || (is_marked(face) && !scout.is_beside(vertex, face))
        };
        let through = inside
            .iter()
            .filter_map(|&vertex| scout.through(vertex, |face| is_exit(vertex, face)));
        let off = knot
            .touching
            .iter()
            .filter_map(|(&vertex, &face)| scout.off(vertex, face?));
        let away = corners
            .into_iter()
            .filter_map(|&vertex| scout.away(vertex, |face| is_exit(vertex, face)));
        let ways_out = Vec::from_iter(through.chain(off).chain(away));
        match knot.cuts.is_empty() && knot.touching.is_empty() && knot.faces.is_empty() {
            true => self.optional_ways_out.extend(ways_out),
            false => self.ways_out.extend(ways_out),
        }
    }
}

impl Knot {
    /// Notes how an element of the first body meets one of the second.
    fn add(&mut self, bodies: &Bodies, couple: Couple, [own, other]: [Element; 2]) {
        let corners = |body: u32, element: Element| match element {
            Element::Triangle(face) => bodies[body].part().topology.triangles[face as usize],
            Element::Edge([a, b]) => [a, b, b],
            Element::Vertex(vertex) => [vertex; 3],
        };
        let index = |element: Element| match element {
            Element::Triangle(face) => Some(face),
            _ => None,
        };
        self.faces.extend(index(own));
        let (own, shared) = (corners(couple[0], own), corners(couple[1], other));
        let is_shared = |vertex: u32| couple[0] == couple[1] && shared.contains(&vertex);
        let face = shared.map(|vertex| bodies[couple[1]].start(vertex));
        // An edge meets a face exactly when a point that moves along it does.
        let meets = |[from, to]: [u32; 2]| {
            let [from, to] = [from, to].map(|vertex| bodies[couple[0]].start(vertex));
            let [a, b, c] = face.map(|corner| track(corner, corner));
            let tracks = &[track(from, to), a, b, c];
            Some((
                first_time_within(
                    MovingPair {
                        kind: Kind::VertexFace,
                        tracks,
                    },
                    0.0,
                    1.0,
                )?,
                from,
            ))
        };
        for corner in (0..3).filter(|&corner| !is_shared(own[corner])) {
            let (from, to) = (own[corner], own[(corner + 1) % 3]);
            if meets([from; 2]).is_some() {
                let known = self.touching.entry(from).or_default();
                *known = known.or(index(other));
            }
            let edge = [from.min(to), from.max(to)];
            if let Some((time, first)) = meets(edge).filter(|_| from != to && !is_shared(to)) {
                self.cuts.entry(edge).or_default().add(time, first, face);
            }
        }
    }
}
