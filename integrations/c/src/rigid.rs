//! Primitives of rigid bodies.

use ccd::rigid::{self, Motion, Pair};

use crate::arrays::exact_ccd_array;
use crate::pairs::half_space;
use crate::pointers::{read, Output};
use crate::results::{exact_ccd_contact, exact_ccd_kind, kind_of, or_never};
use crate::status::{exact_ccd_status, guard_serial, Outcome};

/// A rigid body's way from one pose to the next. A local point `x` is at `c(t) + R(q(t)) (x - pivot)`, with `c`
/// and `q` linear in time. The body turns the shorter way round.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_motion {
    /// The centre at the start.
    pub c0: [f64; 3],
    /// The quaternion at the start, as x, y, z, w. It need not have length 1.
    pub q0: [f64; 4],
    /// The centre at the end.
    pub c1: [f64; 3],
    /// The quaternion at the end.
    pub q1: [f64; 4],
    /// The local point that the body turns about.
    pub pivot: [f64; 3],
}

unsafe fn motion_of(name: &str, motion: *const exact_ccd_motion) -> Outcome<Motion> {
    let given = read(name, motion)?;
    Ok(Motion::new(given.c0, given.q0, given.c1, given.q1)?.pivot(given.pivot)?)
}

unsafe fn answer<R>(
    kind: exact_ccd_kind,
    points: exact_ccd_array,
    [a, b]: [*const exact_ccd_motion; 2],
    question: impl FnOnce(Pair) -> Result<R, ccd::Error>,
) -> Outcome<R> {
    let (kind, a, b) = (kind_of(kind)?, motion_of("a", a)?, motion_of("b", b)?);
    let points = points.of_pair("points", kind.point_count())?;
    Ok(question(Pair::new(kind, points, &a, &b)?)?)
}

/// exact_ccd_toi along the arcs of rigid bodies. The points are local: those of the first primitive to body `a`,
/// and those of the second to `b`.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_rigid_toi(
    kind: exact_ccd_kind,
    points: exact_ccd_array,
    a: *const exact_ccd_motion,
    b: *const exact_ccd_motion,
    gap: f64,
    bound: f64,
    time: *mut f64,
) -> exact_ccd_status {
    guard_serial(|| {
        let found = answer(kind, points, [a, b], |pair| pair.until(gap, bound))?;
        Output::new("time", time)?.set(or_never(found))
    })
}

/// exact_ccd_contact_at for such a pair, in the world's frame.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_rigid_contact_at(
    kind: exact_ccd_kind,
    points: exact_ccd_array,
    a: *const exact_ccd_motion,
    b: *const exact_ccd_motion,
    t: f64,
    contact: *mut exact_ccd_contact,
) -> exact_ccd_status {
    guard_serial(|| {
        let found = answer(kind, points, [a, b], |pair| pair.contact(t))?;
        Output::new("contact", contact)?.set(found.into())
    })
}

/// exact_ccd_plane_toi for a local vertex of a rigid body.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_rigid_plane_toi(
    vertex: *const f64,
    motion: *const exact_ccd_motion,
    point: *const f64,
    normal: *const f64,
    gap: f64,
    time: *mut f64,
) -> exact_ccd_status {
    guard_serial(|| {
        let vertex: [f64; 3] = read("vertex", vertex.cast())?;
        let (motion, ground) = (motion_of("motion", motion)?, half_space(point, normal)?);
        Output::new("time", time)?.set(or_never(rigid::vertex_plane(
            vertex, &motion, &ground, gap,
        )?))
    })
}
