//! The collision code of an engine's step: contacts for its solver, and the guard after it.

use std::sync::Mutex;

use ccd::scene::{ContactRow, ContactSet};

use super::ids::{exact_ccd_body_id, Ids};
use super::report::{exact_ccd_report, Recipient};
use super::results::exact_ccd_scene_pair;
use super::step::exact_ccd_scene_options;
use super::store::{exact_ccd_scene, on_scene};
use crate::handle::{self, lock, Handle};
use crate::pointers::{List, Output};
use crate::points::{exact_ccd_mut_points, exact_ccd_points, Real};
use crate::status::{exact_ccd_status, guard_serial, Outcome};

/// The contacts of a step, for a solver that keeps all its positions in one array. Keep it from step to step, with
/// one scene, and place the bodies once. In each step:
///
/// 1. Set the targets to where inertia would take things, and update.
/// 2. Solve, and project in each substep. That gives thickness and friction.
/// 3. Resolve, and add the corrections to your velocities. That gives the guarantee.
///
/// So the contacts need not be exact: a rare one may be missing. What is not placed moves straight to its target in
/// the scene. A rigid body with a mass gets its impulses from the response alone.
pub struct exact_ccd_contact_set(Mutex<Contacts>);

#[derive(Clone, Default)]
pub(crate) struct Contacts {
    set: ContactSet,
    /// Those of the last look for contacts.
    ids: Ids,
}

impl Handle for exact_ccd_contact_set {
    type State = Contacts;

    fn name() -> &'static str {
        "contact set"
    }

    fn state(&self) -> &Mutex<Contacts> {
        &self.0
    }
}

/// Makes a set with no bodies placed and no contacts.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_new(
    set: *mut *mut exact_ccd_contact_set,
) -> exact_ccd_status {
    handle::create("set", set, || Ok(exact_ccd_contact_set(Mutex::default())))
}

/// Makes an independent set with the same places, margins and contacts, as for a clone of its scene.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_clone(
    set: *const exact_ccd_contact_set,
    clone: *mut *mut exact_ccd_contact_set,
) -> exact_ccd_status {
    handle::create("clone", clone, || {
        Ok(exact_ccd_contact_set(Mutex::new(lock(set)?.clone())))
    })
}

/// Frees a set, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_free(set: *mut exact_ccd_contact_set) {
    handle::free(set);
}

/// Says that a body's vertices are in your array from index `first` on. Every deformable body needs a place. A
/// scripted one may have one, and then takes its targets from the array too.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_place(
    set: *mut exact_ccd_contact_set,
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    first: usize,
) -> exact_ccd_status {
    guard_serial(|| {
        let body = lock(scene)?.ids.handle(id)?;
        lock(set).map(|mut own| own.set.place(body, first))
    })
}

/// Sets how far beyond their gap a body's contacts are looked for. A pair has the larger margin of its two bodies.
/// The default is a deformable body's largest radius, and 0 for any other. A third of the cloth's edge suits a limb.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_set_margin(
    set: *mut exact_ccd_contact_set,
    scene: *const exact_ccd_scene,
    id: exact_ccd_body_id,
    margin: f64,
) -> exact_ccd_status {
    guard_serial(|| {
        Ok(lock(set)?
            .set
            .set_margin(lock(scene)?.ids.handle(id)?, margin)?)
    })
}

/// Sets the target of every placed body that is not fixed.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_set_targets(
    set: *mut exact_ccd_contact_set,
    scene: *mut exact_ccd_scene,
    targets: exact_ccd_points,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, _| Ok(lock(set)?
        .set
        .set_targets(scene, &targets.read::<T>("targets")?)?))
}

/// Replaces the contacts with those on the way to the scene's targets.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_update(
    set: *mut exact_ccd_contact_set,
    scene: *mut exact_ccd_scene,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let own = &mut *lock(set)?;
        own.set.update(scene)?;
        own.ids = ids.clone();
        Ok(())
    })
}

/// Takes a second look, from the solver's result. What was stopped hard, as by the floor, may now be in the way of
/// something else. If `*solve_again` is true, solve the step again with the contacts that it has added.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_extend(
    set: *mut exact_ccd_contact_set,
    scene: *mut exact_ccd_scene,
    solved: exact_ccd_points,
    solve_again: *mut bool,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let (own, solve_again) = (&mut *lock(set)?, Output::new("solve_again", solve_again)?);
        solve_again.set(own.set.extend(scene, &solved.read::<T>("solved")?)?)?;
        own.ids = ids.clone();
        Ok(())
    })
}

/// One pass over the contacts, which writes to `positions`. `before` has the positions at the start of this substep,
/// and `share_of_step` is how much of the step has passed at its end, from 0 to 1.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_project(
    set: *mut exact_ccd_contact_set,
    positions: exact_ccd_mut_points,
    before: exact_ccd_points,
    share_of_step: f64,
) -> exact_ccd_status {
    guard_serial(|| match positions.shared().is_single("positions")? {
        true => project::<f32>(&mut lock(set)?.set, positions, before, share_of_step),
        false => project::<f64>(&mut lock(set)?.set, positions, before, share_of_step),
    })
}

unsafe fn project<T: Real>(
    set: &mut ContactSet,
    positions: exact_ccd_mut_points,
    before: exact_ccd_points,
    share: f64,
) -> Outcome {
    let (place, mut earlier) = (
        positions.typed::<T>("positions")?,
        before.read::<T>("before")?,
    );
    if positions.shared().overlaps(&before) {
        earlier.to_mut();
    }
    place.edit(|points| Ok(set.project(points, &earlier, share)?))
}

/// A constraint on your array `x`, for a solver of another kind: `dot(normal, sum of weights[i] * x[indices[i]]) >=
/// least`. A body that is not in `x` has no weights, and its motion is part of the right side.
#[repr(C)]
pub struct exact_ccd_contact_row {
    /// The primitives.
    pub pair: exact_ccd_scene_pair,
    /// Where the pair's points are in your array. One that is not there has the index of another.
    pub indices: [usize; 4],
    /// Those of the first primitive are positive, and those of the second negative.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first.
    pub normal: [f64; 3],
    /// The right side at the start and at the end of the step. It is linear in between.
    pub least: [f64; 2],
    /// What a body that is not in `x` adds to the change of the sum in the whole step. Friction opposes the two.
    pub outside_travel: [f64; 3],
    /// Coulomb's coefficient.
    pub friction: f64,
}

/// Lists the contacts. Those with moving obstacles come after the rest, and those with fixed ones last.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_rows(
    set: *const exact_ccd_contact_set,
    items: *mut exact_ccd_contact_row,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| {
        let own = lock(set)?;
        List::new(items, capacity, count)?.fill(own.set.rows(), |row: &ContactRow| {
            exact_ccd_contact_row {
                pair: own.ids.pair(row.pair()),
                indices: row.indices(),
                weights: row.weights(),
                normal: row.normal(),
                least: [row.least(0.0), row.least(1.0)],
                outside_travel: row.outside_travel(),
                friction: row.friction(),
            }
        })
    })
}

/// Guards the solver's result, and takes the step. This is exact_ccd_scene_resolve for cores only. `positions` has
/// the targets, and is written with the certified positions. `options` and `report` may be NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_resolve(
    set: *mut exact_ccd_contact_set,
    scene: *mut exact_ccd_scene,
    positions: exact_ccd_mut_points,
    options: *const exact_ccd_scene_options,
    report: *mut exact_ccd_report,
) -> exact_ccd_status {
    on_scene!(scene, |scene: T, ids| {
        let (own, recipient) = (&mut *lock(set)?, Recipient::new(report)?);
        let (place, options) = (
            positions.typed::<T>("positions")?,
            exact_ccd_scene_options::read(options)?,
        );
        let report =
            place.edit(|points| Ok(own.set.resolve(scene, points, options.of_response())?))?;
        recipient.set(scene, ids, report)
    })
}

/// How far the guard has moved a vertex from its target, without any push.
#[repr(C)]
pub struct exact_ccd_correction {
    /// The vertex's index in your array.
    pub index: usize,
    /// Add this, over the length of the step, to its velocity.
    pub displacement: [f64; 3],
}

/// Lists the corrections of the set's last response. There is at most one for each vertex.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_contact_set_corrections(
    set: *const exact_ccd_contact_set,
    items: *mut exact_ccd_correction,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| {
        let all = Vec::from_iter(lock(set)?.set.corrections::<f64, [f64; 3]>());
        List::new(items, capacity, count)?.fill(&all, |&(index, displacement)| {
            exact_ccd_correction {
                index,
                displacement,
            }
        })
    })
}
