//! Draws cloth out of the tangles that the nearest way out does not end.
//!
//! Where a cape goes right through a chest, each vertex's nearest way out only widens the hole. Such a tangle is
//! *deep*. The cloth round it is released and moves as one, along the [escapes](super::escapes) of its curves, so
//! that the tangle slides off.
//!
//! Pinned cloth cannot slide off the far end of a limb, for it is not long enough. It is drawn across the obstacle
//! towards its pins, until its hem has come through.

use std::collections::{BTreeMap, HashSet};

use super::curves::unit;
use super::field::Field;
use crate::Kind;
use crate::array::Each;
use crate::body::{Bodies, BodyState, Element, PrimitivePair};
use crate::point::position;
use crate::response::tuning::{
    AGREEMENT, DEEP_RINGS, DEEP_SMOOTHING, DEEP_STRIDES, MOST_DEEP_CHANGE, MOST_ROD_RINGS,
    TOWARDS_PINS,
};
use crate::response::{Materials, Rhs, Row, Vector};

/// How one vertex of a deformable body is caught in another body, or in its own.
#[derive(Default)]
pub(super) struct Caught {
    /// What its triangles and edges intersect.
    pub by: Vec<Element>,
    /// The way out of each of those intersections.
    pub escapes: Vec<Vector>,
    /// Its own nearest way out.
    pub exit: Option<Vector>,
    /// It is on the other surface, and not through it.
    pub touches: bool,
}

#[derive(Clone)]
pub(crate) struct DeepTangle {
    /// The deformable body, and what it is caught in.
    pub(super) owners: [u32; 2],
    /// The vertices that are released, each with its push.
    pushes: Vec<(u32, Vector)>,
    /// The pushes are on top of the mean motion of these vertices, each of which has its body. The first is of the
    /// second body.
    frame: Vec<[u32; 2]>,
}

impl DeepTangle {
    /// Each connected patch of the caught vertices is one tangle.
    pub(super) fn find_all(
        bodies: &Bodies,
        materials: &dyn Materials,
        owners: [u32; 2],
        mut caught: BTreeMap<u32, Caught>,
    ) -> Vec<Self> {
        let [own, other] = owners.each(|body| &bodies[body]);
        let (topology, mut field, mut found) = (&own.shape().topology, None, Vec::new());
        while let Some(first) = caught.pop_first() {
            let (mut vertices, mut visited) = (vec![first], 0);
            while let Some(&(vertex, _)) = vertices.get(visited) {
                visited += 1;
                vertices.extend(
                    topology
                        .adjacent()
                        .get(vertex)
                        .iter()
                        .filter_map(|next| caught.remove_entry(next)),
                );
            }
            let patch = Patch {
                owners,
                own,
                other,
                materials,
                vertices,
            };
            if patch.is_deep() {
                found.extend(
                    patch.draw_out(field.get_or_insert_with(|| Field::new(topology.vertex_count))),
                );
            }
        }
        found
    }

    pub(super) fn vertices(&self) -> impl Iterator<Item = u32> {
        self.pushes.iter().map(|&(vertex, _)| vertex)
    }

    /// The rows for the step to the present targets. They do not push back on the second body.
    pub(super) fn rows(&self, bodies: &Bodies) -> impl Iterator<Item = Row> {
        let travel = |[body, vertex]: [u32; 2]| {
            let path = bodies[body].trajectory(vertex);
            Vector::from(position(&path, 1)) - Vector::from(position(&path, 0))
        };
        let common =
            self.frame.iter().copied().map(travel).sum::<Vector>() / self.frame.len() as f64;
        self.pushes.iter().filter_map(move |&(vertex, push)| {
            let (normal, length, partner) = (unit(push), push.norm(), self.frame[0][1]);
            let most = normal.dot(&travel([self.owners[0], vertex])) + MOST_DEEP_CHANGE * length;
            let wanted = (normal.dot(&common) + length).min(most);
            (length.is_normal() && wanted.is_finite()).then(|| Row {
                pair: PrimitivePair::new(
                    self.owners,
                    Kind::VertexVertex,
                    [vertex, partner, partner, partner],
                    0,
                ),
                weights: [1.0, 0.0, 0.0, 0.0],
                normal,
                rhs: Rhs {
                    wanted,
                    lowest: wanted.min(normal.dot(&common)) - length,
                    recovery: length,
                },
                scale: length,
                levers: None,
            })
        })
    }
}

struct Patch<'a> {
    owners: [u32; 2],
    own: &'a BodyState,
    other: &'a BodyState,
    materials: &'a dyn Materials,
    vertices: Vec<(u32, Caught)>,
}

impl Patch<'_> {
    fn at(&self, vertex: u32) -> Vector {
        self.own.start(vertex).into()
    }

    fn is_pinned(&self, vertex: u32) -> bool {
        self.materials.inverse_mass(self.owners[0], vertex) == 0.0
    }

    fn caught_by(&self) -> impl Iterator<Item = Element> + Clone {
        self.vertices
            .iter()
            .flat_map(|(_, caught)| caught.by.iter().copied())
    }

    fn exits(&self) -> impl Iterator<Item = Vector> + Clone {
        self.vertices.iter().filter_map(|(_, caught)| caught.exit)
    }

    /// The ends of the obstacle's loose edges and particles that it is caught by.
    fn rods(&self) -> impl Iterator<Item = [u32; 3]> + Clone {
        let loose = self
            .caught_by()
            .filter(|by| !matches!(by, Element::Triangle(_)) && !self.other.settings.is_dynamic());
        loose.map(|by| self.other.shape().topology.corners(by))
    }

    fn is_deep(&self) -> bool {
        let escape = unit(
            self.vertices
                .iter()
                .flat_map(|(_, caught)| &caught.escapes)
                .sum(),
        );
        let exits_disagree =
            self.exits().sum::<Vector>().dot(&escape) < AGREEMENT * self.exits().count() as f64;
        // A fold that crosses itself is all one patch, and has no far side for a vertex to leave by.
        let is_fold = || {
            let members =
                HashSet::<u32>::from_iter(self.vertices.iter().map(|&(vertex, _)| vertex));
            self.caught_by()
                .any(|by| members.contains(&self.own.shape().topology.corners(by)[0]))
                && !self.vertices.iter().any(|(_, caught)| caught.touches)
        };
        self.caught_by().next().is_some()
            && (exits_disagree
                || self.rods().next().is_some()
                || (self.owners[0] == self.owners[1] && is_fold()))
    }

    /// The part of the way to the nearest pins that leads across the obstacle. `None` if there are no pins.
    fn towards_pins(&self) -> Option<Vector> {
        let adjacent = self.own.shape().topology.adjacent();
        let centre = |vertices: &[u32]| {
            vertices
                .iter()
                .map(|&vertex| self.at(vertex))
                .sum::<Vector>()
                / vertices.len() as f64
        };
        let mut ring = Vec::from_iter(self.vertices.iter().map(|&(vertex, _)| vertex));
        let (from, mut seen) = (
            centre(&ring),
            HashSet::<u32>::from_iter(ring.iter().copied()),
        );
        while !ring.iter().any(|&vertex| self.is_pinned(vertex)) {
            ring = ring
                .iter()
                .flat_map(|&vertex| adjacent.get(vertex))
                .copied()
                .filter(|&next| seen.insert(next))
                .collect();
            ring.first()?;
        }
        ring.retain(|&vertex| self.is_pinned(vertex));
        let way = unit(centre(&ring) - from);
        let axes = self.rods().map(|[a, b, _]| {
            unit(Vector::from(self.other.start(a)) - Vector::from(self.other.start(b)))
        });
        let across = axes
            .map(|axis| way - axis * axis.dot(&way))
            .chain(self.exits().map(|exit| exit * exit.dot(&way)));
        Some(unit(
            across.clone().sum::<Vector>() / across.count() as f64 + way * TOWARDS_PINS,
        ))
    }

    /// The length of a short edge. Those at a tangle are often stretched, and a stride that grew with them would
    /// stretch them more.
    fn edge_length(&self) -> Option<f64> {
        let adjacent = self.own.shape().topology.adjacent();
        let edges = self.vertices.iter().flat_map(|&(vertex, _)| {
            adjacent
                .get(vertex)
                .iter()
                .map(move |&next| (self.at(next) - self.at(vertex)).norm())
        });
        let mut lengths = Vec::from_iter(edges.filter(|length| length.is_normal()));
        lengths.sort_unstable_by(f64::total_cmp);
        lengths.get(lengths.len() / 10).copied()
    }

    fn draw_out(&self, field: &mut Field) -> Option<DeepTangle> {
        let (adjacent, is_cloth, is_itself) = (
            self.own.shape().topology.adjacent(),
            self.other.is_deformable(),
            self.owners[0] == self.owners[1],
        );
        let (kind, edge) = (
            usize::from(is_cloth) + usize::from(is_itself),
            self.edge_length()?,
        );
        let radius = self
            .rods()
            .map(|rod| self.other.radius_of(&rod))
            .fold(0.0, f64::max);
        let (width, stride) = (
            DEEP_RINGS[kind] + ((radius / edge) as usize).min(MOST_ROD_RINGS),
            DEEP_STRIDES[kind] * edge,
        );

        let common = (!is_cloth).then(|| self.towards_pins()).flatten();
        let ways = self.vertices.iter().flat_map(|(vertex, caught)| {
            let ways = if common.is_some() {
                common.as_slice()
            } else {
                &caught.escapes
            };
            ways.iter().map(|way| (*vertex, way * stride))
        });
        field.spread(adjacent, ways, width);
        field.leave_out(|vertex| self.is_pinned(vertex));
        if is_itself {
            field.smooth(adjacent, |vertex| self.at(vertex), DEEP_SMOOTHING);
        }

        let others = self
            .caught_by()
            .flat_map(|by| self.other.shape().topology.corners(by))
            .map(|vertex| [self.owners[1], vertex]);
        let owns = self.vertices.iter().flat_map(|(vertex, caught)| {
            core::iter::repeat_n([self.owners[0], *vertex], 3 * caught.by.len())
        });
        Some(DeepTangle {
            owners: self.owners,
            pushes: field
                .region
                .iter()
                .map(|&vertex| (vertex, field.pushes[vertex as usize].cap_magnitude(stride)))
                .collect(),
            frame: others.chain(owns.filter(|_| is_cloth)).collect(),
        })
    }
}
