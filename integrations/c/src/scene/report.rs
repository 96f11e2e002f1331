//! What a scene's response did.

use std::sync::{Mutex, MutexGuard};

use ccd::response::{Impulse, Stats};
use ccd::scene::{Pair, Push, Report, Scene};
use ccd::Scalar;

use super::ids::{exact_ccd_body_id, Ids};
use super::results::{exact_ccd_scene_intersection, exact_ccd_scene_pair};
use crate::growing;
use crate::handle::{self, lock, Handle};
use crate::pointers::List;
use crate::response::exact_ccd_stats;
use crate::status::{exact_ccd_status, guard_serial, Outcome};

/// What the last response that it was passed to did. Its lists stay as they are when the scene changes.
pub struct exact_ccd_report(Mutex<Lists>);

#[derive(Default)]
pub(crate) struct Lists {
    report: Option<Report>,
    ids: Ids,
    /// These are converted at once, since that needs the triangles of the bodies.
    tangles: Vec<exact_ccd_scene_intersection>,
}

impl Handle for exact_ccd_report {
    type State = Lists;

    fn name() -> &'static str {
        "report"
    }

    fn state(&self) -> &Mutex<Lists> {
        &self.0
    }
}

/// The report that a response was passed, if any. It is locked before the step, which cannot be taken back.
pub(crate) struct Recipient<'a>(Option<MutexGuard<'a, Lists>>);

impl Recipient<'_> {
    pub(crate) unsafe fn new(report: *mut exact_ccd_report) -> Outcome<Self> {
        Ok(Self((!report.is_null()).then(|| lock(report)).transpose()?))
    }

    pub(crate) fn set<T: Scalar>(self, scene: &Scene<T>, ids: &Ids, report: Report) -> Outcome {
        if let Some(mut lists) = self.0 {
            let tangles = report
                .tangles()
                .iter()
                .map(|found| ids.intersection(scene, found))
                .collect();
            *lists = Lists {
                report: Some(report),
                ids: ids.clone(),
                tangles,
            };
        }
        Ok(())
    }
}

/// Makes a report whose lists are empty.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_new(
    report: *mut *mut exact_ccd_report,
) -> exact_ccd_status {
    handle::create("report", report, || Ok(exact_ccd_report(Mutex::default())))
}

/// Frees a report, or does nothing with NULL.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_free(report: *mut exact_ccd_report) {
    handle::free(report);
}

unsafe fn list<R, T>(
    report: *const exact_ccd_report,
    (items, capacity, count): (*mut T, usize, *mut usize),
    results: fn(&Report) -> &[R],
    convert: impl Fn(&Ids, &R) -> T,
) -> exact_ccd_status {
    guard_serial(|| {
        let lists = lock(report)?;
        let results = lists.report.as_ref().map_or(&[][..], results);
        List::new(items, capacity, count)?.fill(results, |result| convert(&lists.ids, result))
    })
}

/// Lists the pairs that touched during the step, or whose cores did. Every other pair is certified. There are none
/// unless the step started tangled, or something scripted or pinned left no way out.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_let_go(
    report: *const exact_ccd_report,
    items: *mut exact_ccd_scene_pair,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    list(
        report,
        (items, capacity, count),
        Report::let_go,
        |ids, &pair| ids.pair(pair),
    )
}

/// Lists the intersections that the step started with.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_tangles(
    report: *const exact_ccd_report,
    items: *mut exact_ccd_scene_intersection,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    guard_serial(|| List::new(items, capacity, count)?.fill(&lock(report)?.tangles, |&own| own))
}

/// An exact_ccd_impulse of a scene.
#[repr(C)]
pub struct exact_ccd_scene_impulse {
    /// The primitives.
    pub pair: exact_ccd_scene_pair,
    /// Those of the first primitive sum to 1, and those of the second to -1.
    pub weights: [f64; 4],
    /// Of unit length, from the second primitive towards the first.
    pub normal: [f64; 3],
    /// Mass times displacement, with friction. Divide by the step's length for momentum.
    pub impulse: [f64; 3],
}

/// Lists what each contact did.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_impulses(
    report: *const exact_ccd_report,
    items: *mut exact_ccd_scene_impulse,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    let of = |ids: &Ids, own: &Impulse<Pair>| exact_ccd_scene_impulse {
        pair: ids.pair(own.pair()),
        weights: own.weights(),
        normal: own.normal(),
        impulse: own.impulse(),
    };
    list(report, (items, capacity, count), Report::impulses, of)
}

/// The part of a vertex's or a rigid body's step that only took it out of a tangle, or out of another's thickness.
#[repr(C)]
pub struct exact_ccd_push {
    /// The body that was pushed.
    pub body: exact_ccd_body_id,
    /// Its vertex. It is 0 for a rigid body, which is pushed as a whole.
    pub vertex: u32,
    /// How far that vertex was pushed, or a rigid body's pivot.
    pub displacement: [f64; 3],
    /// What was added to the rotation vector of a rigid body's step, in the world's frame.
    pub turn: [f64; 3],
}

/// Lists the pushes. Leave them out of your velocities, or what starts in an overlap will fly out of it.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_pushes(
    report: *const exact_ccd_report,
    items: *mut exact_ccd_push,
    capacity: usize,
    count: *mut usize,
) -> exact_ccd_status {
    let of = |ids: &Ids, push: &Push| exact_ccd_push {
        body: ids.of(push.body()),
        vertex: push.vertex(),
        displacement: push.displacement(),
        turn: push.turn(),
    };
    list(report, (items, capacity, count), Report::pushes, of)
}

/// Fills in the stats. Pass `sizeof(exact_ccd_stats)` as the size.
#[no_mangle]
pub unsafe extern "C" fn exact_ccd_report_stats(
    report: *const exact_ccd_report,
    stats: *mut exact_ccd_stats,
    size: usize,
) -> exact_ccd_status {
    guard_serial(|| {
        let last = lock(report)?
            .report
            .as_ref()
            .map_or_else(Stats::default, Report::stats);
        growing::write(stats, size, last.into())
    })
}
