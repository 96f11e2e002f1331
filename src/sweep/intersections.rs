//! The elements that intersect in the start frame.

use core::fmt;

use fearless_simd::dispatch;

use super::bodies::Bodies;
use super::candidates::Candidates;
use super::cell::Cell;
use super::impact::Site;
use super::leaves::Leaves;
use super::rules::Rules;
use crate::Kind;
use crate::course::{Course, Motion};
use crate::number::vector::per_axis;
use crate::point::{position, track};
use crate::polygon::MovingPair;
use crate::simd::best_level;
use crate::simplex::{are_separate, simplices_intersect};

/// A part of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A triangle, by its index in [`Mesh::triangles`](crate::mesh::Mesh::triangles).
    Triangle(u32),
    /// An edge, by its vertices, the smaller first.
    Edge([u32; 2]),
    /// A vertex.
    Vertex(u32),
}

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

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triangle(index) => write!(f, "triangle {index}"),
            Self::Edge([a, b]) => write!(f, "edge ({a}, {b})"),
            Self::Vertex(index) => write!(f, "vertex {index}"),
        }
    }
}

impl fmt::Display for Intersection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {}", self.0[0], self.0[1])
    }
}

/// An intersection in a world of several bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Crossing {
    /// The smaller first. Within one body the smaller element is first.
    pub(crate) bodies: [u32; 2],
    pub(crate) elements: [Element; 2],
}

impl Crossing {
    /// Every pair of a primitive of one element and a primitive of the other that share no vertex.
    pub(crate) fn sites(&self, bodies: &Bodies) -> Vec<Site> {
        let [first, second] = [0, 1].map(|side| {
            let triangles = &bodies[self.bodies[side]].part().topology.triangles;
            let (mut vertices, triangle) = match self.elements[side] {
                Element::Triangle(index) => (triangles[index as usize], index),
                Element::Edge([a, b]) => ([a, b, b], 0),
                Element::Vertex(vertex) => ([vertex; 3], 0),
            };
            vertices.sort_unstable();
            Cell::owning_all(vertices, triangle)
        });
        let mut candidates = Candidates::default();
        candidates.add_curved(bodies, self.bodies, [&first, &second]);
        let mut sites = candidates.into_sites();
        sites.iter_mut().for_each(|site| bodies.wind(site));
        sites
    }
}

impl Cell {
    fn element(&self) -> Element {
        match *self.distinct_vertices() {
            [vertex] => Element::Vertex(vertex),
            [a, b] => Element::Edge([a, b]),
            _ => Element::Triangle(self.triangle),
        }
    }
}

/// Adds the pairs of cells that intersect.
pub(super) fn find(bodies: &Bodies, rules: &Rules, leaves: &Leaves, found: &mut Vec<Crossing>) {
    /// Keeps the vertices of a second body apart from those of the first.
    const OTHER_BODY: u32 = 1 << 31;
    dispatch!(best_level(), simd => for (owners, cell_pairs) in leaves.cell_pairs(bodies) {
        if !bodies.is_straight(owners) {
            cell_pairs.for_each(|cells| find_curved(bodies, rules, owners, cells, found));
            continue;
        }
        let instances = [&bodies[owners[0]], &bodies[owners[1]]];
        let mark = if owners[0] == owners[1] { 0 } else { OTHER_BODY };
        let track = |vertex: u32| {
            &instances[usize::from(vertex >= OTHER_BODY)].part().tracks[(vertex & !OTHER_BODY) as usize]
        };
        for [first, second] in cell_pairs {
            let marked = Cell { vertices: per_axis!(i => second.vertices[i] | mark), ..second };
            let tracks = per_axis!(i => [track(first.vertices[i]), track(marked.vertices[i])]);
            if !are_separate(simd, first.vertices, marked.vertices, tracks)
                && rules.allows([instances[0].tags_of(&first.vertices), instances[1].tags_of(&second.vertices)])
                && simplices_intersect(first.distinct_vertices(), marked.distinct_vertices(), |vertex| position(track(vertex), 0))
            {
                found.extend(wanted(bodies, rules, owners, [first.element(), second.element()]));
            }
        }
    });
}

/// The crossing of two elements, unless the filter exempts any of their pairs.
fn wanted(
    bodies: &Bodies,
    rules: &Rules,
    owners: [u32; 2],
    elements: [Element; 2],
) -> Option<Crossing> {
    let ends = [(owners[0], elements[0]), (owners[1], elements[1])];
    let (first, second) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
    let crossing = Crossing {
        bodies: [first.0, second.0],
        elements: [first.1, second.1],
    };
    rules
        .filter
        .is_none_or(|filter| crossing.sites(bodies).into_iter().all(filter))
        .then_some(crossing)
}

/// [`find`] for two bodies, of which one is rigid or a half-space. Only vertices are said to meet the latter.
fn find_curved(
    bodies: &Bodies,
    rules: &Rules,
    owners: [u32; 2],
    cells: [Cell; 2],
    found: &mut Vec<Crossing>,
) {
    let instances = owners.map(|body| &bodies[body]);
    if !rules.allows([0, 1].map(|side| instances[side].tags_of(&cells[side].vertices))) {
        return;
    }
    if instances
        .iter()
        .any(|instance| instance.half_space.is_some())
    {
        let mut candidates = Candidates::default();
        candidates.add_curved(bodies, owners, cells.each_ref());
        for site in candidates.into_sites() {
            if bodies.with_course(&site, |course| course.starts_within(0.0)) {
                found.extend(wanted(
                    bodies,
                    rules,
                    site.bodies,
                    [site.pair.vertices[0], 0].map(Element::Vertex),
                ));
            }
        }
        return;
    }
    // Two simplices meet when an edge of one meets the other, and that is when a point that moves along it does.
    let poses: [Option<Motion>; 2] =
        instances.map(|instance| instance.motion().map(|motion| motion.resting(0)));
    let corners = [0, 1].map(|side| {
        cells[side]
            .vertices
            .map(|vertex| instances[side].part().position(vertex, 0))
    });
    let meets = |side: usize, corner: usize| {
        let [a, b, c] = corners[1 - side].map(|point| track(point, point));
        let tracks = &[
            track(corners[side][corner], corners[side][(corner + 1) % 3]),
            a,
            b,
            c,
        ];
        let straight = Course::straight(MovingPair {
            kind: Kind::VertexFace,
            tracks,
        });
        Course {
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
            cells.map(|cell| cell.element()),
        ));
    }
}
