//! The structs that a scene's queries fill.

use ccd::scene::{BodyHandle, ContactPoint, Element, Impact, Intersection, Pair, Scene};
use ccd::Scalar;

use super::ids::{exact_ccd_body_id, Ids, EXACT_CCD_NO_BODY};
use crate::results::{exact_ccd_element, exact_ccd_kind, or_never, EXACT_CCD_ABSENT};

/// The kind of a scene's pair whose points are `[vertex, 0, 0, 0]`: a vertex and a half-space.
pub const EXACT_CCD_VERTEX_PLANE: exact_ccd_kind = 4;

/// Two primitives, of one body or of two. Lists of them are ordered by bodies, kind and vertices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_scene_pair {
    /// That of the first primitive, and that of the second.
    pub bodies: [exact_ccd_body_id; 2],
    /// Which primitives these are.
    pub kind: exact_ccd_kind,
    /// As in exact_ccd_pair, each by its index in its own body.
    pub vertices: [u32; 4],
    /// The index of a vertex-face pair's face in the second body, and otherwise EXACT_CCD_ABSENT.
    pub triangle: u32,
}

/// A pair of a scene that collides during a step.
#[repr(C)]
pub struct exact_ccd_scene_impact {
    /// If there is no impact, its bodies are EXACT_CCD_NO_BODY and its other numbers EXACT_CCD_ABSENT.
    pub pair: exact_ccd_scene_pair,
    /// The time of impact, or INFINITY if there is none.
    pub time: f64,
}

/// Two triangles, loose edges or particles of a scene that meet. A half-space counts as its vertex 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_scene_intersection {
    /// The two bodies.
    pub bodies: [exact_ccd_body_id; 2],
    /// An element of each.
    pub elements: [exact_ccd_element; 2],
}

/// An exact_ccd_contact_point of a scene.
#[repr(C)]
pub struct exact_ccd_scene_contact_point {
    /// The primitives.
    pub pair: exact_ccd_scene_pair,
    /// The vertex, edge or face of each primitive that its point is inside.
    pub features: [exact_ccd_element; 2],
    /// Those of the first primitive sum to 1, and those of the second to -1.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first.
    pub normal: [f64; 3],
    /// How far apart the points are along the normal, at the start of the step.
    pub distance: f64,
    /// The distance to keep. It does not include the margin.
    pub gap: f64,
}

/// An element of a result that the scene has just given.
pub(crate) fn element<T: Scalar>(
    scene: &Scene<T>,
    body: BodyHandle,
    element: Element,
) -> exact_ccd_element {
    exact_ccd_element::of(
        element,
        scene.triangles(body).expect("the body is in the scene"),
    )
}

impl Ids {
    pub(crate) fn pair(&self, pair: Pair) -> exact_ccd_scene_pair {
        exact_ccd_scene_pair {
            bodies: pair.bodies().map(|body| self.of(body)),
            kind: pair.kind() as exact_ccd_kind,
            vertices: pair.vertices(),
            triangle: pair.triangle().unwrap_or(EXACT_CCD_ABSENT),
        }
    }

    pub(crate) fn impact(&self, impact: Option<Impact>) -> exact_ccd_scene_impact {
        let absent = exact_ccd_scene_pair {
            bodies: [EXACT_CCD_NO_BODY; 2],
            kind: EXACT_CCD_ABSENT,
            vertices: [EXACT_CCD_ABSENT; 4],
            triangle: EXACT_CCD_ABSENT,
        };
        exact_ccd_scene_impact {
            pair: impact.map_or(absent, |impact| self.pair(impact.pair())),
            time: or_never(impact.map(|impact| impact.time())),
        }
    }

    pub(crate) fn intersection<T: Scalar>(
        &self,
        scene: &Scene<T>,
        found: &Intersection,
    ) -> exact_ccd_scene_intersection {
        let (bodies, elements) = (found.bodies(), found.elements());
        exact_ccd_scene_intersection {
            bodies: bodies.map(|body| self.of(body)),
            elements: [0, 1].map(|side| element(scene, bodies[side], elements[side])),
        }
    }

    pub(crate) fn contact_point<T: Scalar>(
        &self,
        scene: &Scene<T>,
        contact: &ContactPoint,
    ) -> exact_ccd_scene_contact_point {
        let (bodies, features) = (contact.pair().bodies(), contact.features());
        exact_ccd_scene_contact_point {
            pair: self.pair(contact.pair()),
            features: [0, 1].map(|side| element(scene, bodies[side], features[side])),
            weights: contact.weights(),
            normal: contact.normal(),
            distance: contact.distance(),
            gap: contact.gap(),
        }
    }
}
