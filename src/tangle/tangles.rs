//! Finds what is tangled at the start of a step, and decides which pairs a response lets pass.
//!
//! A vertex is *released* from a body if it touches that body or has gone through it. Its edges and
//! faces may then pass freely through that body, and so may the edges and faces that the body cuts.
//! Everything around them is still guarded, so a tangle can shrink but not spread. Only a [deep](super::deep) one
//! releases more, since it has to slide.

use std::collections::{BTreeMap, HashSet};

use super::curves::{Hints, escapes};
use super::deep::{Caught, DeepTangle};
use super::depenetration::Depenetration;
use super::sides::{Cut, vertices_through};
use super::sunken::sunken_pairs;
use crate::array::Each;
use crate::body::{Bodies, Element, PrimitivePair, Rules};
use crate::point::{position, trajectory};
use crate::polygon::MovingPair;

use crate::query::{ElementPair, first_time_within};
use crate::response::tuning::EXIT_ROUNDINGS;
use crate::response::{Materials, Row, Vector};
use crate::world::World;
use crate::{Error, Kind};

/// A body, and the body that it is tangled with.
type BodyPair = [u32; 2];

#[derive(Clone, Default)]
pub(crate) struct Tangles {
    pub(crate) intersections: Vec<ElementPair>,
    /// The released vertices, and the edges and faces that are cut. Each is in the first body of
    /// its pair.
    marks: HashSet<(BodyPair, Element)>,
    /// The rows that push vertices out.
    rows: Vec<Row>,
    /// Those for a body that is wholly inside a solid. It may leave in any direction, so they apply
    /// only to vertices whose targets are still inside.
    optional_rows: Vec<Row>,
    /// Those for edges and particles that touch each other. They too apply only if the targets do not part them.
    loose_rows: Vec<Row>,
    deep: Vec<DeepTangle>,
}

/// How the first of two bodies is caught in the second.
#[derive(Default)]
struct Tangle {
    /// Vertices, each with the triangles that it touches.
    touching: BTreeMap<u32, Vec<u32>>,
    /// Edges that the second body's surface cuts.
    cuts: BTreeMap<[u32; 2], Cut>,
    /// Those that lie on one of its triangles to within rounding, each with that triangle.
    lying: Vec<([u32; 2], u32)>,
    /// Triangles that intersect it.
    faces: HashSet<u32>,
    /// Vertices inside it, if it is a solid or a half-space.
    inside: Vec<u32>,
    /// The vertices of a deformable body that are in an intersection, or on the wrong side.
    caught: BTreeMap<u32, Caught>,
}

impl Tangles {
    /// Looks at the start frame. `precision` is that of the caller's type, and `earlier` has the last step's deep
    /// tangles.
    pub(crate) fn find(
        world: &mut World,
        rules: &Rules,
        materials: &dyn Materials,
        precision: f64,
        earlier: &[DeepTangle],
    ) -> Result<Self, Error> {
        let intersections = world.intersections(rules, false)?.to_vec();
        let mut tangles = BTreeMap::<BodyPair, Tangle>::new();
        for ElementPair {
            bodies: owners,
            elements,
        } in sunken_pairs(world, rules, &intersections, earlier)?
        {
            tangles
                .entry(owners)
                .or_default()
                .note_crossing(&world.bodies, owners, elements);
        }
        let bodies = &world.bodies;
        for intersection in &intersections {
            let ([a, b], [first, second]) = (intersection.bodies, intersection.elements);
            for (owners, elements) in [([a, b], [first, second]), ([b, a], [second, first])] {
                if let (Element::Vertex(vertex), Some(_)) =
                    (elements[0], bodies[owners[1]].geometry.half_space())
                {
                    tangles.entry(owners).or_default().inside.push(vertex);
                } else if bodies[owners[0]].settings.is_dynamic() || a == b {
                    tangles
                        .entry(owners)
                        .or_default()
                        .add(bodies, owners, elements, precision);
                }
            }
        }
        for (solid, state) in bodies.iter().filter(|(_, body)| body.settings.is_solid) {
            for [body, vertex] in bodies.vertices_around(solid) {
                let is_tested = |filter: &(dyn Fn(PrimitivePair) -> bool + Sync)| {
                    let point = bodies[body].start(vertex);
                    let nearest = state.nearest_face(point, |_, _| true);
                    nearest.is_some_and(|(face, _)| {
                        filter(bodies.wound_face_pair([body, solid], vertex, face))
                    })
                };
                if state.encloses(bodies[body].start(vertex)) && rules.filter.is_none_or(is_tested)
                {
                    tangles
                        .entry([body, solid])
                        .or_default()
                        .inside
                        .push(vertex);
                }
            }
        }
        let loose_rows = intersections
            .iter()
            .filter_map(|found| loose_row(found, bodies, precision))
            .collect();
        add_escapes(bodies, materials, &intersections, &mut tangles);
        let mut all = Self {
            intersections,
            loose_rows,
            ..Self::default()
        };
        for (owners, tangle) in tangles {
            all.release(
                Depenetration {
                    bodies,
                    owners,
                    precision,
                },
                materials,
                tangle,
            );
        }
        Ok(all)
    }

    pub(crate) fn deep(&self) -> &[DeepTangle] {
        &self.deep
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// The rows that undo the tangles a little in this step.
    pub(crate) fn depenetration(&self, bodies: &Bodies) -> impl Iterator<Item = Row> {
        let stays_inside = |row: &&Row| {
            let PrimitivePair {
                bodies: [body, solid],
                indices,
            } = row.pair;
            bodies[solid].encloses(position(&bodies[body].trajectory(indices.vertices[0]), 1))
        };
        let stays_close = |row: &&Row| {
            let end = bodies.with_pair_motion(&row.pair, |pair_motion| pair_motion.contact(1.0));
            end.distance() < row.rhs.wanted
        };
        self.rows
            .iter()
            .chain(self.optional_rows.iter().filter(stays_inside))
            .chain(self.loose_rows.iter().filter(stays_close))
            .copied()
            .chain(self.deep.iter().flat_map(|deep| deep.rows(bodies)))
    }

    /// Whether a pair's primitives may pass through each other. Between two bodies it is enough
    /// that one is marked. Within one body both must be.
    pub(crate) fn lets_go(&self, pair: &PrimitivePair) -> bool {
        let is_marked = |side: usize| {
            let owners = [pair.bodies[side], pair.bodies[1 - side]];
            let has = |element: Element| self.marks.contains(&(owners, element));
            let vertices = pair.primitives()[side];
            vertices.iter().any(|&vertex| has(Element::Vertex(vertex)))
                || match *vertices {
                    [a, b] => has(Element::Edge([a, b])),
                    [_, _, _] => has(Element::Triangle(pair.indices.triangle)),
                    _ => false,
                }
        };
        match pair.bodies[0] == pair.bodies[1] {
            true => is_marked(0) && is_marked(1),
            false => is_marked(0) || is_marked(1),
        }
    }

    /// Marks what may pass through the second body, and makes the rows that push it out.
    fn release(
        &mut self,
        depenetration: Depenetration,
        materials: &dyn Materials,
        mut tangle: Tangle,
    ) {
        let Depenetration { bodies, owners, .. } = depenetration;
        if bodies[owners[1]].geometry.half_space().is_some() {
            self.marks.extend(
                tangle
                    .inside
                    .iter()
                    .map(|&vertex| (owners, Element::Vertex(vertex))),
            );
            return self.rows.extend(
                tangle
                    .inside
                    .iter()
                    .filter_map(|&vertex| depenetration.out_of_half_space(vertex)),
            );
        }
        let topology = &bodies[owners[0]].shape().topology;
        // A box that stands askew on another touches it with its edges alone. Their ends stand in for them.
        tangle
            .lying
            .retain(|(edge, _)| !edge.iter().any(|end| tangle.touching.contains_key(end)));
        for &(edge, face) in &tangle.lying {
            edge.iter()
                .for_each(|&end| tangle.touching.entry(end).or_default().push(face));
        }
        let is_touching = |vertex: &u32| tangle.touching.contains_key(vertex);
        let mut inside = match bodies[owners[1]].settings.is_solid && owners[0] != owners[1] {
            true => core::mem::take(&mut tangle.inside),
            false => vertices_through(topology, &tangle.cuts, is_touching),
        };
        inside.retain(|vertex| !is_touching(vertex));
        let released = inside
            .iter()
            .chain(tangle.touching.keys())
            .map(|&vertex| Element::Vertex(vertex));
        let edges = tangle.cuts.keys().map(|&edge| Element::Edge(edge));
        let faces = tangle.faces.iter().map(|&face| Element::Triangle(face));
        self.marks.extend(
            released
                .chain(edges)
                .chain(faces)
                .map(|element| (owners, element)),
        );

        // A bump of the other body can poke through an edge or a face and leave all its corners outside.
        // Those corners are pushed away from the bump.
        let is_released = |vertex: &u32| self.marks.contains(&(owners, Element::Vertex(*vertex)));
        let edges = tangle.cuts.keys().map(|edge| &edge[..]);
        let faces = tangle
            .faces
            .iter()
            .map(|&face| &topology.triangles[face as usize][..]);
        let mut corners = Vec::from_iter(
            edges
                .chain(faces)
                .filter(|vertices| !vertices.iter().any(is_released))
                .flatten()
                .copied(),
        );
        let odd_cuts = tangle.cuts.iter().filter(|(_, cut)| cut.is_odd());
        let odd_ends = HashSet::<u32>::from_iter(odd_cuts.flat_map(|(edge, _)| *edge));
        corners.retain(|corner| !odd_ends.contains(corner));
        corners.sort_unstable();
        corners.dedup();

        let is_marked = |face: u32| {
            tangle.faces.contains(&face)
                || topology.triangles[face as usize].iter().any(is_released)
        };
        let is_exit = |vertex: u32, face: u32| {
            owners[0] != owners[1] || (is_marked(face) && !depenetration.is_beside(vertex, face))
        };
        let through = inside
            .iter()
            .filter_map(|&vertex| depenetration.through(vertex, |face| is_exit(vertex, face)));
        let off = tangle.touching.iter().filter_map(|(&vertex, faces)| {
            let back = inside.is_empty().then(|| depenetration.back(vertex, faces));
            back.flatten().or_else(|| depenetration.off(vertex, faces))
        });
        let away = corners
            .into_iter()
            .filter_map(|vertex| depenetration.away(vertex, |face| is_exit(vertex, face)));
        let [mut nearest, off] = [Vec::from_iter(through.chain(away)), off.collect()];
        if bodies[owners[0]].is_deformable() {
            for row in &nearest {
                tangle
                    .caught
                    .entry(row.pair.indices.vertices[0])
                    .or_default()
                    .exit = Some(row.normal);
            }
            for &vertex in tangle.touching.keys() {
                tangle.caught.entry(vertex).or_default().touches = true;
            }
            let deep = DeepTangle::find_all(bodies, materials, owners, tangle.caught);
            let drawn = HashSet::<u32>::from_iter(deep.iter().flat_map(DeepTangle::vertices));
            nearest.retain(|row| !drawn.contains(&row.pair.indices.vertices[0]));
            self.marks.extend(
                drawn
                    .into_iter()
                    .map(|vertex| (owners, Element::Vertex(vertex))),
            );
            self.deep.extend(deep);
        }
        let rows = nearest.into_iter().chain(off);
        match tangle.cuts.is_empty() && tangle.touching.is_empty() && tangle.faces.is_empty() {
            true => self.optional_rows.extend(rows),
            false => self.rows.extend(rows),
        }
    }
}

/// The row that parts two elements of which neither is a triangle or a half-space.
fn loose_row(intersection: &ElementPair, bodies: &Bodies, precision: f64) -> Option<Row> {
    let is_loose = |side: usize| {
        !matches!(intersection.elements[side], Element::Triangle(_))
            && bodies[intersection.bodies[side]]
                .geometry
                .half_space()
                .is_none()
    };
    let pairs = (is_loose(0) && is_loose(1)).then(|| intersection.pairs(bodies))?;
    let touches =
        |pair: &PrimitivePair| bodies.with_pair_motion(pair, |own| own.starts_within(0.0));
    let pair = pairs.into_iter().find(touches)?;
    let owners = pair.bodies;
    Depenetration {
        bodies,
        owners,
        precision,
    }
    .apart(pair)
}

/// Gives the corners of each intersection with a deformable body their way out.
fn add_escapes(
    bodies: &Bodies,
    materials: &dyn Materials,
    intersections: &[ElementPair],
    tangles: &mut BTreeMap<BodyPair, Tangle>,
) {
    let has_cloth = |pair: &&ElementPair| {
        let states = pair.bodies.each(|body| &bodies[body]);
        states.iter().any(|own| own.is_deformable())
            && states.iter().all(|own| own.geometry.half_space().is_none())
    };
    let hints = Hints {
        // A solid moves inwards.
        sides: &|[(first, _), (second, _)]| {
            [first, second]
                .each(|body| -f64::from(bodies[body].settings.is_solid && first != second))
        },
        is_pinned: &|body, vertex| materials.inverse_mass(body, vertex) == 0.0,
    };
    for escape in escapes(
        bodies,
        &Vec::from_iter(intersections.iter().filter(has_cloth).copied()),
        hints,
    ) {
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            if let Some(tangle) =
                tangles.get_mut(&[side, 1 - side].each(|side| escape.bodies[side]))
            {
                for corner in escape.corners[side] {
                    tangle
                        .caught
                        .entry(corner)
                        .or_default()
                        .escapes
                        .push(escape.direction * sign);
                }
            }
        }
    }
}

impl Tangle {
    fn note_crossing(&mut self, bodies: &Bodies, owners: BodyPair, [own, other]: [Element; 2]) {
        if bodies[owners[0]].is_deformable() {
            for corner in bodies[owners[0]].shape().topology.corners(own) {
                self.caught.entry(corner).or_default().by.push(other);
            }
        }
    }

    /// Notes how an element of the first body meets one of the second.
    fn add(
        &mut self,
        bodies: &Bodies,
        owners: BodyPair,
        [own, other]: [Element; 2],
        precision: f64,
    ) {
        let corners = |body: u32, element: Element| bodies[body].shape().topology.corners(element);
        let index = |element: Element| match element {
            Element::Triangle(face) => Some(face),
            _ => None,
        };
        self.note_crossing(bodies, owners, [own, other]);
        self.faces.extend(index(own));
        let (own, shared) = (corners(owners[0], own), corners(owners[1], other));
        let is_shared = |vertex: u32| owners[0] == owners[1] && shared.contains(&vertex);
        let face = shared.each(|vertex| bodies[owners[1]].start(vertex));
        // An edge meets a face exactly when a point that moves along it does.
        let meets = |[from, to]: [u32; 2]| {
            let [from, to] = [from, to].each(|vertex| bodies[owners[0]].start(vertex));
            let [a, b, c] = face.each(|corner| trajectory(corner, corner));
            let trajectories = &[trajectory(from, to), a, b, c];
            Some((
                first_time_within(
                    MovingPair {
                        kind: Kind::VertexFace,
                        trajectories,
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
                self.touching.entry(from).or_default().extend(index(other));
            }
            let edge = [from.min(to), from.max(to)];
            if let Some((time, first)) = meets(edge).filter(|_| from != to && !is_shared(to)) {
                self.cuts.entry(edge).or_default().add(time, first, face);
                let [a, b, c] = face.each(Vector::from);
                let normal = (b - a).cross(&(c - a)).normalize();
                let is_in_plane = |&end: &u32| {
                    let end = Vector::from(bodies[owners[0]].start(end));
                    normal.dot(&(end - a)).abs() <= EXIT_ROUNDINGS * precision * end.amax()
                };
                if let Some(index) = index(other).filter(|_| edge.iter().all(is_in_plane)) {
                    self.lying.push((edge, index));
                }
            }
        }
    }
}
