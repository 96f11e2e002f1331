//! The queries of a mesh.

use std::ffi::c_void;

use ccd::mesh::{Mesh, Options};

use crate::arrays::{exact_ccd_array, in_precision, Positions, Step};
use crate::handle::lock;
use crate::mesh::exact_ccd_mesh;
use crate::options::exact_ccd_options;
use crate::pointers::{slice, Buffer, List, Output};
use crate::results::{
    exact_ccd_contact_point, exact_ccd_impact, exact_ccd_intersection, exact_ccd_pair,
};
use crate::status::exact_ccd_status::{self, EXACT_CCD_INVALID_ARGUMENT};
use crate::status::{guard, Outcome};

/// The query only borrows the step, so that it may write positions over the input once it has read that.
unsafe fn on_step(
    mesh: *mut exact_ccd_mesh,
    [start, end]: [exact_ccd_array; 2],
    options: *const exact_ccd_options,
    query: impl FnOnce(&mut Mesh, &Step, Options) -> Outcome,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        let step = state.step(start, end)?;
        exact_ccd_options::read(options)?.apply(|options| query(&mut state.mesh, &step, options))
    })
}

unsafe fn on_frame(
    mesh: *mut exact_ccd_mesh,
    positions: exact_ccd_array,
    query: impl FnOnce(&mut Mesh, &[[f64; 3]]) -> Outcome,
) -> exact_ccd_status {
    guard(|| {
        let state = &mut *lock(mesh)?;
        state.check("positions", positions)?;
        query(&mut state.mesh, &positions.double_points("positions")?)
    })
}

/// The earliest impact of a step; among those at one time, the first in the order of pairs.
///
/// Here and below, positions have a row for each vertex, and `options` may be NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_first_impact(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    options: *const exact_ccd_options,
    impact: *mut exact_ccd_impact,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let impact = Output::new("impact", impact)?;
        let first = in_precision!(step, |start, end| mesh.first_impact(start, end, options))?;
        impact.set(exact_ccd_impact::of(first))
    })
}

/// Whether a step has no impact. An edge that already passes through a face at the start is none:
/// exact_ccd_mesh_is_tangled finds that.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_is_clear(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    options: *const exact_ccd_options,
    is_clear: *mut bool,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let is_clear = Output::new("is_clear", is_clear)?;
        is_clear.set(in_precision!(step, |a, b| mesh.is_clear(a, b, options))?)
    })
}

/// Lists every pair that collides during a step, with its time.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_impacts(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    options: *const exact_ccd_options,
    items: *mut exact_ccd_impact,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let list = List::new(items, capacity, count)?;
        let impacts = in_precision!(step, |start, end| mesh.impacts(start, end, options))?;
        list.fill(&impacts, |&impact| exact_ccd_impact::of(Some(impact)))
    })
}

/// Lists constraints for a solver: the closest features that come within their gap plus `margin` during a step.
/// From a start with no intersection, every impact has one, or a neighbour's that is as close.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_contacts(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    margin: f64,
    options: *const exact_ccd_options,
    items: *mut exact_ccd_contact_point,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let list = List::new(items, capacity, count)?;
        let found = in_precision!(step, |from, to| mesh.contacts(from, to, margin, options))?;
        list.fill(&found, |contact| {
            exact_ccd_contact_point::of(contact, mesh.triangles())
        })
    })
}

/// Lists the pairs of one frame that are at most `distance` apart, beyond their radii. Of the options only the
/// filter applies.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_close_pairs(
    mesh: *mut exact_ccd_mesh,
    positions: exact_ccd_array,
    distance: f64,
    options: *const exact_ccd_options,
    items: *mut exact_ccd_pair,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_frame(mesh, positions, |mesh, positions| {
        let (list, options) = (
            List::new(items, capacity, count)?,
            exact_ccd_options::read(options)?,
        );
        let close = options.apply(|options| Ok(mesh.close_pairs(positions, distance, options)?))?;
        list.fill(&close, |&pair| pair.into())
    })
}

/// Lists the self-intersections of one frame. Touching counts, and so does coplanar overlap.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_intersections(
    mesh: *mut exact_ccd_mesh,
    positions: exact_ccd_array,
    items: *mut exact_ccd_intersection,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_frame(mesh, positions, |mesh, positions| {
        let (list, found) = (
            List::new(items, capacity, count)?,
            mesh.intersections(positions)?,
        );
        list.fill(&found, |one| {
            exact_ccd_intersection::of(one, mesh.triangles())
        })
    })
}

/// Whether a frame has any intersection.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_is_tangled(
    mesh: *mut exact_ccd_mesh,
    positions: exact_ccd_array,
    is_tangled: *mut bool,
) -> exact_ccd_status {
    on_frame(mesh, positions, |mesh, positions| {
        Output::new("is_tangled", is_tangled)?.set(mesh.is_tangled(positions)?)
    })
}

/// Goes `step_fraction` of the way to the first impact, or all the way if there is none. `*time` is the share
/// that was taken. It is 0, and the positions are those of the start, when the step starts in contact.
///
/// `positions` has room for `capacity` rows, in the precision and with the columns of `start`. They are clear as
/// they are rounded. If there are `tetrahedra`, with 4 indices each, it also stops short of inverting one.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_safe_step(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    tetrahedra: *const u32,
    tetrahedron_count: usize,
    options: *const exact_ccd_options,
    positions: *mut c_void,
    capacity: usize,
    time: *mut f64,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let (positions, time) = (
            Positions::new(positions, capacity, start)?,
            Output::new("time", time)?,
        );
        let solid = solid(start, tetrahedra, tetrahedron_count)?;
        in_precision!(step, |start, end| {
            let taken = mesh.safe_step_of_solid(start, end, solid, options)?;
            time.set(taken.time())?;
            positions.fill(taken.positions())
        })
    })
}

/// Like exact_ccd_mesh_safe_step, but shortens the step only for the vertices that would collide. `shares` has
/// room for `capacity` numbers, and gets the share of its own step that each vertex takes.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_mesh_local_step(
    mesh: *mut exact_ccd_mesh,
    start: exact_ccd_array,
    end: exact_ccd_array,
    tetrahedra: *const u32,
    tetrahedron_count: usize,
    options: *const exact_ccd_options,
    positions: *mut c_void,
    capacity: usize,
    shares: *mut f64,
) -> exact_ccd_status {
    on_step(mesh, [start, end], options, |mesh, step, options| {
        let shares = Buffer::new("shares", shares, capacity)?;
        let positions = Positions::new(positions, capacity, start)?;
        let solid = solid(start, tetrahedra, tetrahedron_count)?;
        in_precision!(step, |start, end| {
            let taken = mesh.local_step_of_solid(start, end, solid, options)?;
            shares.fill(taken.shares().iter().copied())?;
            positions.fill(taken.positions())
        })
    })
}

unsafe fn solid<'a>(
    start: exact_ccd_array,
    tetrahedra: *const u32,
    count: usize,
) -> Outcome<&'a [[u32; 4]]> {
    if count > 0 && start.columns == 2 {
        return Err(EXACT_CCD_INVALID_ARGUMENT.because("a mesh in a plane has no tetrahedra"));
    }
    slice("tetrahedra", tetrahedra.cast(), count)
}
