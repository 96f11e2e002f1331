//! Plain numbers for the handles of a scene's bodies.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::Arc;

use ccd::scene::BodyHandle;

use crate::status::exact_ccd_status::EXACT_CCD_STALE_BODY;
use crate::status::Outcome;

/// Names a body in the scene that gave it out, and in that scene's later clones. Any other scene refuses it, and so
/// does its own once the body is removed.
///
/// Its low 32 bits are a small index that no other body in the scene has, for use in your own arrays.
pub type exact_ccd_body_id = u64;

/// The id of no body.
pub const EXACT_CCD_NO_BODY: exact_ccd_body_id = 0;

/// Each body's handle and id, by its index. A clone is cheap, and keeps naming the bodies of its time.
#[derive(Clone, Default)]
pub(crate) struct Ids(Arc<Vec<Option<(BodyHandle, exact_ccd_body_id)>>>);

impl Ids {
    /// The high half of an id counts the insertions into all scenes, so it tells stale and foreign ids from this one.
    pub(crate) fn add(&mut self, body: BodyHandle) -> exact_ccd_body_id {
        static INSERTIONS: AtomicU32 = AtomicU32::new(0);
        let serial = INSERTIONS.fetch_add(1, Relaxed) % u32::MAX + 1;
        let (id, index) = (
            u64::from(serial) << 32 | u64::from(body.index()),
            body.index() as usize,
        );
        let entries = Arc::make_mut(&mut self.0);
        entries.resize(entries.len().max(index + 1), None);
        entries[index] = Some((body, id));
        id
    }

    pub(crate) fn remove(&mut self, body: BodyHandle) {
        Arc::make_mut(&mut self.0)[body.index() as usize] = None;
    }

    pub(crate) fn handle(&self, id: exact_ccd_body_id) -> Outcome<BodyHandle> {
        match self.0.get(id as u32 as usize) {
            Some(&Some((body, own))) if own == id => Ok(body),
            _ => Err(EXACT_CCD_STALE_BODY.because(format!(
                "the id {id:#x} names no body of this scene: it was removed, or is from another"
            ))),
        }
    }

    pub(crate) fn of(&self, body: BodyHandle) -> exact_ccd_body_id {
        let entry = self.0.get(body.index() as usize).copied().flatten();
        entry.map_or(EXACT_CCD_NO_BODY, |(_, id)| id)
    }
}
