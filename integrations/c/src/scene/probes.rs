//! The questions about where things are: casts, the nearest point, and what a point is inside.

use ccd::scene::{Groups, Scene, SurfacePoint};
use ccd::Scalar;

use super::ids::{exact_ccd_body_id, Ids, EXACT_CCD_NO_BODY};
use super::results::element;
use super::store::{exact_ccd_scene, on_scene};
use crate::mesh::exact_ccd_groups;
use crate::pointers::{read, Output};
use crate::points::rounded;
use crate::results::{exact_ccd_element, EXACT_CCD_ABSENT};
use crate::status::{exact_ccd_status, Outcome};

/// A point on a body's surface, which is its radius away from its elements. It is floating point.
#[repr(C)]
pub struct exact_ccd_surface_point {
    /// The body that it is on. If nothing was found it is EXACT_CCD_NO_BODY, and the vectors are 0.
    pub body: exact_ccd_body_id,
    /// Its triangle, loose edge or particle. That of a half-space is vertex 0.
    pub element: exact_ccd_element,
    /// A weight for each of the element's vertices, and 0 for the rest. They sum to 1.
    pub weights: [f64; 3],
    /// Where it is in the world.
    pub position: [f64; 3],
    /// Of unit length, on the side that the question came from.
    pub normal: [f64; 3],
}

unsafe fn groups_of(groups: *const exact_ccd_groups) -> Outcome<Groups> {
    match groups.is_null() {
        true => Ok(Groups::ALL),
        false => Ok(read("groups", groups)?.into()),
    }
}

/// The places for a share or a distance, and for the point that it belongs to.
struct Answer(Output<f64>, Output<exact_ccd_surface_point>);

impl Answer {
    fn set<T: Scalar>(
        self,
        scene: &Scene<T>,
        ids: &Ids,
        found: Option<(f64, SurfacePoint)>,
    ) -> Outcome {
        let Some((value, point)) = found else {
            self.0.set(f64::INFINITY)?;
            return self.1.set(exact_ccd_surface_point {
                body: EXACT_CCD_NO_BODY,
                element: exact_ccd_element {
                    vertices: [EXACT_CCD_ABSENT; 3],
                    triangle: EXACT_CCD_ABSENT,
                },
                weights: [0.0; 3],
                position: [0.0; 3],
                normal: [0.0; 3],
            });
        };
        self.0.set(value)?;
        self.1.set(exact_ccd_surface_point {
            body: ids.of(point.body()),
            element: element(scene, point.body(), point.element()),
            weights: point.weights(),
            position: point.position(),
            normal: point.normal(),
        })
    }
}

/// The first thing that a ball meets as its centre goes between two points, or with a radius of 0 a ray. `*share` is
/// how much of the way it has gone, or INFINITY for a miss.
///
/// Whether it hits is exact, so it cannot slip between two triangles. It hits at 0 if it starts on a surface, within
/// a radius, or in a half-space.
///
/// This and the next two see the bodies where they are now, with their radii, whatever their targets and the filter.
/// They see those whose groups agree with `groups`, or all if that is NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_cast(
    scene: *mut exact_ccd_scene,
    from: *const f64,
    to: *const f64,
    radius: f64,
    groups: *const exact_ccd_groups,
    share: *mut f64,
    hit: *mut exact_ccd_surface_point,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let answer = Answer(Output::new("share", share)?, Output::new("hit", hit)?);
        let (from, to): ([T; 3], [T; 3]) = (rounded("from", from)?, rounded("to", to)?);
        let found = scene.cast_ball(from, to, radius, groups_of(groups)?)?;
        answer.set(scene, ids, found)
    })
}

/// The nearest point of any surface, if that is at most `max_distance` away, which may be INFINITY. `*distance` is
/// negative within a body's radius and in a half-space, and INFINITY if there is no such point.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_nearest_point(
    scene: *mut exact_ccd_scene,
    point: *const f64,
    max_distance: f64,
    groups: *const exact_ccd_groups,
    distance: *mut f64,
    nearest: *mut exact_ccd_surface_point,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let answer = Answer(
            Output::new("distance", distance)?,
            Output::new("nearest", nearest)?,
        );
        let found = scene.nearest_point(
            rounded::<T, 3>("point", point)?,
            max_distance,
            groups_of(groups)?,
        )?;
        answer.set(scene, ids, found)
    })
}

/// The first solid or half-space that a point is in, or EXACT_CCD_NO_BODY. Its surface and its radius count.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_solid_at(
    scene: *mut exact_ccd_scene,
    point: *const f64,
    groups: *const exact_ccd_groups,
    id: *mut exact_ccd_body_id,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let found = scene.solid_at(rounded::<T, 3>("point", point)?, groups_of(groups)?)?;
        Output::new("id", id)?.set(found.map_or(EXACT_CCD_NO_BODY, |body| ids.of(body)))
    })
}
