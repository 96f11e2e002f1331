//! What the opaque types have in common.

use std::sync::{Mutex, MutexGuard, TryLockError};

use crate::pointers::{null, Output};
use crate::status::exact_ccd_status::{self, EXACT_CCD_BUSY, EXACT_CCD_INTERNAL_ERROR};
use crate::status::{guard, Outcome};

/// A type that C sees only through a pointer.
pub(crate) trait Handle: Sized {
    type State;

    fn name() -> &'static str;

    fn state(&self) -> &Mutex<Self::State>;
}

/// The body of a function that makes a handle.
pub(crate) unsafe fn create<H: Handle>(
    name: &str,
    place: *mut *mut H,
    make: impl FnOnce() -> Outcome<H>,
) -> exact_ccd_status {
    guard(|| Output::new(name, place)?.set(Box::into_raw(Box::new(make()?))))
}

/// It does not wait, since the call that holds the handle may be the one whose filter is calling.
pub(crate) unsafe fn lock<'a, H: Handle + 'a>(
    handle: *const H,
) -> Outcome<MutexGuard<'a, H::State>> {
    let name = H::name();
    let handle = handle.as_ref().ok_or_else(|| null(name))?;
    handle.state().try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            EXACT_CCD_BUSY.because(format!("another call is using the {name}"))
        }
        TryLockError::Poisoned(_) => {
            EXACT_CCD_INTERNAL_ERROR.because(format!("an internal error has broken the {name}"))
        }
    })
}

pub(crate) unsafe fn free(handle: *mut impl Handle) {
    if !handle.is_null() {
        drop(Box::from_raw(handle));
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::mesh::{exact_ccd_mesh_drop_candidates, exact_ccd_mesh_free, exact_ccd_mesh_new};
    use crate::status::exact_ccd_last_error;
    use crate::status::exact_ccd_status::EXACT_CCD_OK;

    #[test]
    fn a_panic_becomes_a_status_and_leaves_a_handle_that_can_only_be_freed() {
        let (none, mut mesh) = (std::ptr::null(), std::ptr::null_mut());
        unsafe {
            assert_eq!(
                exact_ccd_mesh_new(1, none, 0, none, 0, &mut mesh),
                EXACT_CCD_OK
            );
            let status = guard(|| {
                let _held = lock(mesh)?;
                panic!("a bug")
            });
            assert_eq!(status, EXACT_CCD_INTERNAL_ERROR);
            assert_eq!(
                CStr::from_ptr(exact_ccd_last_error()).to_str(),
                Ok("internal error: a bug")
            );
            assert_eq!(
                exact_ccd_mesh_drop_candidates(mesh),
                EXACT_CCD_INTERNAL_ERROR
            );
            exact_ccd_mesh_free(mesh);
        }
    }
}
