//! The kinds of pair, and the structs that queries fill.

use ccd::contact::Contact;
use ccd::mesh::{ContactPoint, Element, Impact, Intersection, Pair};
use ccd::Kind;

use crate::status::exact_ccd_status::EXACT_CCD_INVALID_ARGUMENT;
use crate::status::Outcome;

/// Which two primitives a query's points describe: EXACT_CCD_VERTEX_FACE, or one of the three after it.
pub type exact_ccd_kind = u32;

/// The kind of pair whose points are `[vertex, f0, f1, f2]`.
pub const EXACT_CCD_VERTEX_FACE: exact_ccd_kind = 0;
/// `[a0, a1, b0, b1]`.
pub const EXACT_CCD_EDGE_EDGE: exact_ccd_kind = 1;
/// `[vertex, e0, e1]`.
pub const EXACT_CCD_VERTEX_EDGE: exact_ccd_kind = 2;
/// `[a, b]`.
pub const EXACT_CCD_VERTEX_VERTEX: exact_ccd_kind = 3;

/// Stands for a vertex or a triangle that is not there.
pub const EXACT_CCD_ABSENT: u32 = 0xFFFF_FFFF;

pub(crate) fn kind_of(kind: exact_ccd_kind) -> Outcome<Kind> {
    match kind {
        EXACT_CCD_VERTEX_FACE => Ok(Kind::VertexFace),
        EXACT_CCD_EDGE_EDGE => Ok(Kind::EdgeEdge),
        EXACT_CCD_VERTEX_EDGE => Ok(Kind::VertexEdge),
        EXACT_CCD_VERTEX_VERTEX => Ok(Kind::VertexVertex),
        _ => Err(EXACT_CCD_INVALID_ARGUMENT.because(format!("kind is {kind}, but must be 0 to 3"))),
    }
}

pub(crate) fn or_never(time: Option<f64>) -> f64 {
    time.unwrap_or(f64::INFINITY)
}

/// Two primitives of a mesh. Lists of pairs are ordered by kind and then by vertices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_pair {
    /// Which primitives these are.
    pub kind: exact_ccd_kind,
    /// In the order of the kind, the last repeated when there are fewer than four. Those of a face or an edge
    /// ascend, and of two edges or two vertices the smaller is first.
    pub vertices: [u32; 4],
    /// The index of a vertex-face pair's face, and otherwise EXACT_CCD_ABSENT.
    pub triangle: u32,
}

impl From<Pair> for exact_ccd_pair {
    fn from(pair: Pair) -> Self {
        Self {
            kind: pair.kind() as exact_ccd_kind,
            vertices: pair.vertices(),
            triangle: pair.triangle().unwrap_or(EXACT_CCD_ABSENT),
        }
    }
}

/// A pair that collides during a step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_impact {
    /// If there is no impact, every number in it is EXACT_CCD_ABSENT.
    pub pair: exact_ccd_pair,
    /// The time of impact, or INFINITY if there is none.
    pub time: f64,
}

impl exact_ccd_impact {
    pub(crate) fn of(impact: Option<Impact>) -> Self {
        let absent = exact_ccd_pair {
            kind: EXACT_CCD_ABSENT,
            vertices: [EXACT_CCD_ABSENT; 4],
            triangle: EXACT_CCD_ABSENT,
        };
        Self {
            pair: impact.map_or(absent, |impact| impact.pair().into()),
            time: or_never(impact.map(|impact| impact.time())),
        }
    }
}

/// The closest points of two primitives at one time, in floating point. In a plane, z is 0.
#[repr(C)]
pub struct exact_ccd_contact {
    /// The point on the first primitive, and the one on the second.
    pub points: [[f64; 3]; 2],
    /// With these, the pair's vertices sum to the first point minus the second.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first, or to the side that it came from.
    pub normal: [f64; 3],
    /// The distance between the two points.
    pub distance: f64,
}

impl From<Contact> for exact_ccd_contact {
    fn from(contact: Contact) -> Self {
        Self {
            points: contact.points(),
            weights: contact.weights(),
            normal: contact.normal(),
            distance: contact.distance(),
        }
    }
}

/// A triangle, an edge or a vertex of a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_element {
    /// Its vertices, padded with EXACT_CCD_ABSENT.
    pub vertices: [u32; 3],
    /// Its index if it is a triangle, and otherwise EXACT_CCD_ABSENT.
    pub triangle: u32,
}

impl exact_ccd_element {
    pub(crate) fn of(element: Element, triangles: &[[u32; 3]]) -> Self {
        let none = EXACT_CCD_ABSENT;
        let (vertices, triangle) = match element {
            Element::Triangle(index) => (triangles[index as usize], index),
            Element::Edge([a, b]) => ([a, b, none], none),
            Element::Vertex(vertex) => ([vertex, none, none], none),
            _ => unreachable!("a mesh has only triangles, edges and vertices"),
        };
        Self { vertices, triangle }
    }
}

/// Two triangles, loose edges or particles that meet, other than in the vertices and edges that they share.
#[repr(C)]
pub struct exact_ccd_intersection {
    /// The two that meet.
    pub elements: [exact_ccd_element; 2],
}

impl exact_ccd_intersection {
    pub(crate) fn of(intersection: &Intersection, triangles: &[[u32; 3]]) -> Self {
        let elements = intersection.elements();
        Self {
            elements: elements.map(|element| exact_ccd_element::of(element, triangles)),
        }
    }
}

/// A constraint for a solver: `dot(normal, sum of weights[i] * x[pair.vertices[i]]) >= gap`.
#[repr(C)]
pub struct exact_ccd_contact_point {
    /// The primitives.
    pub pair: exact_ccd_pair,
    /// The vertex, edge or face of each primitive that its point is inside.
    pub features: [exact_ccd_element; 2],
    /// Those of the first primitive sum to 1, and those of the second to -1.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first.
    pub normal: [f64; 3],
    /// The constraint's left side at the start of the step.
    pub distance: f64,
    /// The distance to keep. It does not include the margin.
    pub gap: f64,
}

impl exact_ccd_contact_point {
    pub(crate) fn of(contact: &ContactPoint, triangles: &[[u32; 3]]) -> Self {
        Self {
            pair: contact.pair().into(),
            features: contact
                .features()
                .map(|side| exact_ccd_element::of(side, triangles)),
            weights: contact.weights(),
            normal: contact.normal(),
            distance: contact.distance(),
            gap: contact.gap(),
        }
    }
}
