//! Finds the elements that intersect in the start frame.

use core::fmt;

use crate::Kind;
use crate::array::Each;
use crate::array::sort_few;
use crate::body::{Bodies, Cell, Element, PrimitivePair, Rules};
use crate::number::vector::per_axis;
use crate::pair_motion::{Motion, PairMotion};
use crate::point::position;
use crate::point::trajectory;
use crate::polygon::MovingPair;
use crate::simd::{best_level, dispatch_f64};
use crate::simplex::{simplices_intersect, triage};
use crate::traverse::{Leaves, PairQueues};

/// Two triangles, loose edges or particles that have a point in common, other than in the vertices
/// and edges that they share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Intersection(pub(crate) [Element; 2]);

impl Intersection {
    /// The elements, the smaller first.
    pub fn elements(&self) -> [Element; 2] {
        self.0
    }
}

impl fmt::Display for Intersection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {}", self.0[0], self.0[1])
    }
}

/// Two elements of a world that intersect, in one body or in two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ElementPair {
    /// The smaller index first. Within one body, the smaller element is first.
    pub(crate) bodies: [u32; 2],
    pub(crate) elements: [Element; 2],
}

impl ElementPair {
    /// Every pair of a primitive of one element and a primitive of the other that share no vertex.
    pub(crate) fn pairs(&self, bodies: &Bodies) -> Vec<PrimitivePair> {
        let [first, second] = [0, 1].each(|side| {
            let topology = &bodies[self.bodies[side]].shape().topology;
            let mut vertices = topology.corners(self.elements[side]);
            let triangle = match self.elements[side] {
                Element::Triangle(index) => index,
                _ => 0,
            };
            sort_few(&mut vertices, |a, b| a < b);
            Cell::owning_all(vertices, triangle)
        });
        let mut queues = PairQueues::default();
        queues.add_any(bodies, self.bodies, [&first, &second]);
        let mut pairs = queues.into_pairs();
        pairs.iter_mut().for_each(|pair| bodies.wind(pair));
        pairs
    }
}

/// Adds the pairs of cells that intersect.
pub(crate) fn find_intersections(
    bodies: &Bodies,
    rules: &Rules,
    leaves: &Leaves,
    found: &mut Vec<ElementPair>,
) {
    /// Marks the vertices of the second body, so that equal indices in two bodies do not look like
    /// a shared vertex.
    const OTHER_BODY: u32 = 1 << 31;
    dispatch_f64!(best_level(), simd => for (overlap, cell_pairs) in leaves.cell_pairs(bodies) {
        let owners = overlap.bodies;
        if !bodies.is_straight(owners) {
            cell_pairs.for_each(|cells| find_turning(bodies, rules, owners, cells, found));
            continue;
        }
        let states = [&bodies[owners[0]], &bodies[owners[1]]];
        let mark = if owners[0] == owners[1] { 0 } else { OTHER_BODY };
        let trajectory = |vertex: u32| {
            &states[usize::from(vertex >= OTHER_BODY)].shape().trajectories[(vertex & !OTHER_BODY) as usize]
        };
        for [first, second] in cell_pairs {
            let marked = Cell { vertices: per_axis!(i => second.vertices[i] | mark), ..second };
            let trajectories = per_axis!(i => [trajectory(first.vertices[i]), trajectory(marked.vertices[i])]);
            let answer = triage(simd, first.vertices, marked.vertices, trajectories);
            if answer != Some(false)
                && rules.allows([states[0].tags_of(&first.vertices), states[1].tags_of(&second.vertices)])
                && answer.unwrap_or_else(|| simplices_intersect(first.distinct_vertices(), marked.distinct_vertices(), |vertex| position(trajectory(vertex), 0)))
            {
                found.extend(wanted(bodies, rules, owners, [first.element(), second.element()]));
            }
        }
    });
}

/// The intersection of two elements, unless the filter exempts any of their pairs.
fn wanted(
    bodies: &Bodies,
    rules: &Rules,
    owners: [u32; 2],
    elements: [Element; 2],
) -> Option<ElementPair> {
    let ends = [(owners[0], elements[0]), (owners[1], elements[1])];
    let (first, second) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
    let intersection = ElementPair {
        bodies: [first.0, second.0],
        elements: [first.1, second.1],
    };
    rules
        .filter
        .is_none_or(|filter| intersection.pairs(bodies).into_iter().all(filter))
        .then_some(intersection)
}

/// [`find_intersections`] for two bodies of which one is rigid or a half-space. A half-space is only ever said to
/// intersect vertices.
fn find_turning(
    bodies: &Bodies,
    rules: &Rules,
    owners: [u32; 2],
    cells: [Cell; 2],
    found: &mut Vec<ElementPair>,
) {
    let states = owners.each(|body| &bodies[body]);
    if !rules.allows([0, 1].each(|side| states[side].tags_of(&cells[side].vertices))) {
        return;
    }
    if states
        .iter()
        .any(|state| state.geometry.half_space().is_some())
    {
        let mut queues = PairQueues::default();
        queues.add_any(bodies, owners, cells.each_ref());
        for pair in queues.into_pairs() {
            if bodies.with_pair_motion(&pair, |pair_motion| pair_motion.starts_within(0.0)) {
                found.extend(wanted(
                    bodies,
                    rules,
                    pair.bodies,
                    [pair.indices.vertices[0], 0].each(Element::Vertex),
                ));
            }
        }
        return;
    }
    // Two cells intersect when an edge of one meets the other. That is so when a point that moves
    // along the edge hits the other cell, which is a query that we can answer exactly.
    let poses: [Option<Motion>; 2] =
        states.each(|state| state.motion().map(|motion| motion.resting(0)));
    let corners = [0, 1].each(|side| {
        cells[side]
            .vertices
            .each(|vertex| states[side].shape().position(vertex, 0))
    });
    let meets = |side: usize, corner: usize| {
        let [a, b, c] = corners[1 - side].each(|point| trajectory(point, point));
        let trajectories = &[
            trajectory(corners[side][corner], corners[side][(corner + 1) % 3]),
            a,
            b,
            c,
        ];
        let straight = PairMotion::straight(MovingPair {
            kind: Kind::VertexFace,
            trajectories,
        });
        PairMotion {
            motions: [poses[side].as_ref(), poses[1 - side].as_ref()],
            ..straight
        }
        .first_time(0.0, 1.0)
        .is_some()
    };
    if (0..6).any(|edge| meets(edge / 3, edge % 3)) {
        found.extend(wanted(
            bodies,
            rules,
            owners,
            cells.each(|cell| cell.element()),
        ));
    }
}
