//! The description of a body, before it is in a scene.

use std::sync::Mutex;

use ccd::scene::Body;

use super::{either, Either};
use crate::arrays::{exact_ccd_array, is_single};
use crate::handle::{self, lock, Handle};
use crate::mesh::exact_ccd_groups;
use crate::pointers::{read, slice};
use crate::points::{exact_ccd_points, rounded, Real};
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::{guard, Outcome};

/// How a body moves: EXACT_CCD_FIXED, or one of the three after it.
pub type exact_ccd_body_type = u32;

/// The type of a body that never moves, such as a level. A step costs only what comes near it.
pub const EXACT_CCD_FIXED: exact_ccd_body_type = 0;
/// One that always reaches its target, such as an animated character.
pub const EXACT_CCD_SCRIPTED: exact_ccd_body_type = 1;
/// One that moves by its pose, with its positions in a frame of its own. It always reaches its target, unless it has
/// an inverse mass.
pub const EXACT_CCD_RIGID: exact_ccd_body_type = 2;
/// One that collisions push, such as cloth, hair or a soft solid.
pub const EXACT_CCD_DEFORMABLE: exact_ccd_body_type = 3;

/// Triangles, loose edges and particles that share their vertices and their settings. A vertex that nothing uses is
/// a particle. It keeps copies of what it is given.
///
/// It only describes a body. Insert it into any scenes of its precision, as often as you like, and free it when you
/// are done: they share one tree. exact_ccd_scene_insert reports a setting that is out of range or does not suit it.
///
/// Here and in a scene, a single point, quaternion or tensor is given in doubles, and is rounded to that precision.
pub struct exact_ccd_body(Mutex<AnyBody>);

pub(crate) type AnyBody = Either<Body<f32>, Body<f64>>;

impl Handle for exact_ccd_body {
    type State = AnyBody;

    fn name() -> &'static str {
        "body"
    }

    fn state(&self) -> &Mutex<AnyBody> {
        &self.0
    }
}

unsafe fn of_type<T: Real>(
    body_type: exact_ccd_body_type,
    positions: exact_ccd_points,
    triangles: &[[u32; 3]],
) -> Outcome<Body<T>> {
    let make = match body_type {
        EXACT_CCD_FIXED => Body::fixed,
        EXACT_CCD_SCRIPTED => Body::scripted,
        EXACT_CCD_RIGID => Body::rigid,
        EXACT_CCD_DEFORMABLE => Body::deformable,
        _ => {
            return Err(EXACT_CCD_INVALID_ARGUMENT
                .because(format!("body_type is {body_type}, but must be 0 to 3")))
        }
    };
    Ok(make(&positions.read::<T>("positions")?, triangles)?)
}

/// Makes a body in the precision of its positions, with 3 indices for each triangle.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_new(
    body_type: exact_ccd_body_type,
    positions: exact_ccd_points,
    triangles: *const u32,
    triangle_count: usize,
    body: *mut *mut exact_ccd_body,
) -> exact_ccd_status {
    handle::create("body", body, || {
        let triangles = slice("triangles", triangles.cast(), triangle_count)?;
        Ok(exact_ccd_body(Mutex::new(
            match positions.is_single("positions")? {
                true => Either::Single(of_type(body_type, positions, triangles)?),
                false => Either::Double(of_type(body_type, positions, triangles)?),
            },
        )))
    })
}

unsafe fn half_space<T: Real>(point: *const f64, normal: *const f64) -> Outcome<Body<T>> {
    let (point, normal): ([T; 3], [T; 3]) = (rounded("point", point)?, rounded("normal", normal)?);
    Ok(Body::half_space(point, normal)?)
}

/// Makes a fixed body that is all behind a plane, such as the ground. The normal points out of it. `scalar_size` is
/// as for exact_ccd_scene_new.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_new_half_space(
    scalar_size: usize,
    point: *const f64,
    normal: *const f64,
    body: *mut *mut exact_ccd_body,
) -> exact_ccd_status {
    handle::create("body", body, || {
        Ok(exact_ccd_body(Mutex::new(
            match is_single("the half-space", scalar_size)? {
                true => Either::Single(half_space(point, normal)?),
                false => Either::Double(half_space(point, normal)?),
            },
        )))
    })
}

/// Makes an independent description that shares the tree, as for another thread or another pose.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_clone(
    body: *const exact_ccd_body,
    clone: *mut *mut exact_ccd_body,
) -> exact_ccd_status {
    handle::create("clone", clone, || {
        Ok(exact_ccd_body(Mutex::new(lock(body)?.clone())))
    })
}

/// Frees a body's description, or does nothing with NULL. No scene changes.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_free(body: *mut exact_ccd_body) {
    handle::free(body);
}

/// Replaces a body with what a builder makes of its clone, so that a failure leaves it as it was.
macro_rules! rebuild {
    ($handle:expr, |$body:ident $(: $scalar:ident)?| $builder:expr) => {
        guard(|| {
            either!(&mut *lock($handle)?, |own $(: $scalar)?| {
                let $body = own.clone();
                *own = $builder;
            });
            Ok(())
        })
    };
}

/// Adds loose edges, such as those of a rope, with 2 indices each.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_add_edges(
    body: *mut exact_ccd_body,
    edges: *const u32,
    count: usize,
) -> exact_ccd_status {
    rebuild!(body, |body| body.edges(slice(
        "edges",
        edges.cast(),
        count
    )?))
}

/// Adds a solid, with 4 indices for each tetrahedron. Only its surface collides, whose faces come after the body's
/// own triangles.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_add_tetrahedra(
    body: *mut exact_ccd_body,
    tetrahedra: *const u32,
    count: usize,
) -> exact_ccd_status {
    rebuild!(body, |body| body.tetrahedra(slice(
        "tetrahedra",
        tetrahedra.cast(),
        count
    )?))
}

/// Sets half the body's thickness, which is 0 by default. A pair collides at the sum of its two radii, but neighbours
/// in one body only by touching.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_radius(
    body: *mut exact_ccd_body,
    radius: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.radius(radius))
}

/// Gives each vertex a radius instead, in one column of either precision.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_radii(
    body: *mut exact_ccd_body,
    radii: exact_ccd_array,
) -> exact_ccd_status {
    rebuild!(body, |body| body.radii(&radii.numbers("radii")?))
}

/// Sets the part of the radius that a response certifies. It is 0 by default, and at most the least radius.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_core(
    body: *mut exact_ccd_body,
    core: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.core(core))
}

/// Makes all of the radius the core instead. What the guard has to stop is left this much further out.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_skin(
    body: *mut exact_ccd_body,
    depth: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.skin(depth))
}

/// Says that the triangles enclose a volume, and are wound anticlockwise as seen from outside. A response then pushes
/// out what is inside.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_solid(body: *mut exact_ccd_body) -> exact_ccd_status {
    rebuild!(body, |body| body.solid())
}

/// Lets a correction pull its neighbours along, so that a deformable body's edges stay within about this multiple,
/// such as 1.1, of their length at rest.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_max_stretch(
    body: *mut exact_ccd_body,
    ratio: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.max_stretch(ratio))
}

/// Gives the shape in which neighbours and stretch are judged, if that is not the one that is inserted.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_rest(
    body: *mut exact_ccd_body,
    rest: exact_ccd_points,
) -> exact_ccd_status {
    rebuild!(body, |body: T| body.rest(&rest.read::<T>("rest")?))
}

/// Sets Coulomb's coefficient. A contact uses the geometric mean of its two sides. A body that has none takes that of
/// what it touches.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_friction(
    body: *mut exact_ccd_body,
    friction: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.friction(friction))
}

/// Gives each vertex a coefficient instead, in one column of either precision.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_vertex_friction(
    body: *mut exact_ccd_body,
    friction: exact_ccd_array,
) -> exact_ccd_status {
    rebuild!(body, |body| body
        .friction_per_vertex(&friction.numbers("friction")?))
}

/// Sets the inverse mass of each vertex of a deformable body, 1 by default, or of a whole rigid one, 0 by default.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_inverse_mass(
    body: *mut exact_ccd_body,
    inverse_mass: f64,
) -> exact_ccd_status {
    rebuild!(body, |body| body.inverse_mass(inverse_mass))
}

/// Gives each vertex an inverse mass instead, in one column of either precision. One with 0 is pinned.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_inverse_masses(
    body: *mut exact_ccd_body,
    inverse_masses: exact_ccd_array,
) -> exact_ccd_status {
    rebuild!(body, |body| body
        .inverse_masses(&inverse_masses.numbers("inverse_masses")?))
}

/// Says which other bodies it collides with. By default that is all of them.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_groups(
    body: *mut exact_ccd_body,
    groups: exact_ccd_groups,
) -> exact_ccd_status {
    rebuild!(body, |body| body.groups(groups.into()))
}

/// Says whether it collides with itself. By default only a deformable body does.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_self_collision(
    body: *mut exact_ccd_body,
    collides: bool,
) -> exact_ccd_status {
    rebuild!(body, |body| body.self_collision(collides))
}

/// Says whether it collides with fixed and scripted bodies. By default deformable and rigid bodies do.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_obstacle_collision(
    body: *mut exact_ccd_body,
    collides: bool,
) -> exact_ccd_status {
    rebuild!(body, |body| body.obstacle_collision(collides))
}

/// Says where a rigid body's pivot starts, and the quaternion x, y, z, w that it is turned by.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_pose(
    body: *mut exact_ccd_body,
    centre: *const f64,
    rotation: *const f64,
) -> exact_ccd_status {
    rebuild!(body, |body: T| body.pose(
        rounded::<T, 3>("centre", centre)?,
        rounded::<T, 4>("rotation", rotation)?
    ))
}

/// Sets the point of a rigid body's frame that it turns about, which should be its centre of mass.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_pivot(
    body: *mut exact_ccd_body,
    pivot: *const f64,
) -> exact_ccd_status {
    rebuild!(body, |body: T| body.pivot(rounded::<T, 3>("pivot", pivot)?))
}

/// Sets the 9 numbers of the inverse of a rigid body's inertia tensor, about its pivot and in its own frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_body_set_inverse_inertia(
    body: *mut exact_ccd_body,
    tensor: *const f64,
) -> exact_ccd_status {
    rebuild!(body, |body: T| {
        let rows: [[f64; 3]; 3] = read("tensor", tensor.cast())?;
        body.inverse_inertia(rows.map(|row| row.map(T::nearest_to)))
    })
}
