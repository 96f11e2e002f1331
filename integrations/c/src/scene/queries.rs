//! The questions about a scene's step.

use ccd::scene::Impact;

use super::results::{
    exact_ccd_scene_contact_point, exact_ccd_scene_impact, exact_ccd_scene_intersection,
    exact_ccd_scene_pair,
};
use super::store::{exact_ccd_scene, on_scene};
use crate::pointers::{Buffer, List, Output};
use crate::results::exact_ccd_contact;
use crate::status::exact_ccd_status;

/// Whether the step has no impact. An edge that already passes through a face at the start is none:
/// exact_ccd_scene_is_tangled finds that.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_is_clear(
    scene: *mut exact_ccd_scene,
    is_clear: *mut bool,
) -> exact_ccd_status {
    on_scene!(scene, |scene, _| Output::new("is_clear", is_clear)?
        .set(scene.is_clear()?))
}

/// The earliest impact; among those at one time, the first in the order of pairs. If there is one, `contact` gets
/// its closest points and its normal at that time. It may be NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_first_impact(
    scene: *mut exact_ccd_scene,
    impact: *mut exact_ccd_scene_impact,
    contact: *mut exact_ccd_contact,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (impact, first) = (Output::new("impact", impact)?, scene.first_impact()?);
        if let Some(first) = first.filter(|_| !contact.is_null()) {
            Output::new("contact", contact)?
                .set(scene.contact(first.pair(), first.time())?.into())?;
        }
        impact.set(ids.impact(first))
    })
}

/// Lists every pair that collides during the step, with its time. `contacts` may be NULL, or has the same capacity
/// and gets the closest points and the normal of each.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_impacts(
    scene: *mut exact_ccd_scene,
    items: *mut exact_ccd_scene_impact,
    contacts: *mut exact_ccd_contact,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (list, impacts) = (List::new(items, capacity, count)?, scene.impacts()?);
        if !contacts.is_null() && impacts.len() <= capacity {
            let of = |impact: &Impact| scene.contact(impact.pair(), impact.time());
            let found = impacts.iter().map(of).collect::<Result<Vec<_>, _>>()?;
            Buffer::new("contacts", contacts, capacity)?.fill(found.into_iter().map(Into::into))?;
        }
        list.fill(&impacts, |&impact| ids.impact(Some(impact)))
    })
}

/// Lists constraints for a solver: the closest features that come within their gap plus `margin` during the step.
///
/// `skip_let_go` leaves out the pairs that a response will let pass because the start is tangled there. A solver
/// should, or it holds the tangle in place.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_contacts(
    scene: *mut exact_ccd_scene,
    margin: f64,
    skip_let_go: bool,
    items: *mut exact_ccd_scene_contact_point,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (list, found) = (List::new(items, capacity, count)?, scene.contacts(margin)?);
        let mut kept = Vec::with_capacity(found.len());
        for contact in &found {
            if !(skip_let_go && scene.is_let_go(contact.pair())?) {
                kept.push(contact);
            }
        }
        list.fill(&kept, |contact| ids.contact_point(scene, contact))
    })
}

/// Lists the pairs that are within their gap plus `margin` at the start of the step, or `at_targets` at its end.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_close_pairs(
    scene: *mut exact_ccd_scene,
    margin: f64,
    at_targets: bool,
    items: *mut exact_ccd_scene_pair,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let list = List::new(items, capacity, count)?;
        let close = match at_targets {
            true => scene.close_pairs_at_targets(margin)?,
            false => scene.close_pairs(margin)?,
        };
        list.fill(&close, |&pair| ids.pair(pair))
    })
}

/// Lists the intersections at the start of the step. Touching counts, and radii do not.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_intersections(
    scene: *mut exact_ccd_scene,
    items: *mut exact_ccd_scene_intersection,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    on_scene!(scene, |scene, ids| {
        let (list, found) = (List::new(items, capacity, count)?, scene.intersections()?);
        list.fill(&found, |one| ids.intersection(scene, one))
    })
}

/// Whether there is any intersection at the start of the step.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_is_tangled(
    scene: *mut exact_ccd_scene,
    is_tangled: *mut bool,
) -> exact_ccd_status {
    on_scene!(scene, |scene, _| Output::new("is_tangled", is_tangled)?
        .set(scene.is_tangled()?))
}

/// exact_ccd_mesh_keep_candidates for the present step, and pairs that come within their gap plus `margin`.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_keep_candidates(
    scene: *mut exact_ccd_scene,
    margin: f64,
    slack: f64,
) -> exact_ccd_status {
    on_scene!(scene, |scene, _| Ok(scene.keep_candidates(margin, slack)?))
}

/// Goes back to searching the trees for each query.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_scene_drop_candidates(
    scene: *mut exact_ccd_scene,
) -> exact_ccd_status {
    on_scene!(scene, |scene, _| {
        scene.drop_candidates();
        Ok(())
    })
}
