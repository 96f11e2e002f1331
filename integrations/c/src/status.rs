//! Status codes, their messages, and the guard that keeps panics inside.

use std::cell::RefCell;
use std::ffi::{c_char, CStr, CString};
use std::fmt::Display;
use std::panic::{catch_unwind, AssertUnwindSafe};

use ccd::{response, Error};

use exact_ccd_status::*;

/// How a call went. Later versions may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum exact_ccd_status {
    /// It succeeded.
    EXACT_CCD_OK = 0,
    /// A pointer is NULL where that is not allowed.
    EXACT_CCD_NULL_POINTER = 1,
    /// An array has the wrong number of rows or columns.
    EXACT_CCD_WRONG_LENGTH = 2,
    /// A coordinate is a NaN or an infinity.
    EXACT_CCD_NOT_FINITE = 3,
    /// An index is out of range, or an element repeats one.
    EXACT_CCD_BAD_INDEX = 4,
    /// Any other argument is outside its range, as a negative gap is.
    EXACT_CCD_INVALID_ARGUMENT = 5,
    /// The results do not fit.
    EXACT_CCD_BUFFER_TOO_SMALL = 6,
    /// There are more results than the limit of the mesh or the scene.
    EXACT_CCD_TOO_MANY_RESULTS = 7,
    /// Another call is using the handle.
    EXACT_CCD_BUSY = 8,
    /// The start positions of a response intersect.
    EXACT_CCD_TANGLED_START = 9,
    /// Primitives touch at the start of a response.
    EXACT_CCD_START_IN_CONTACT = 10,
    /// Scripted motion leaves a response no way out.
    EXACT_CCD_UNRESOLVED = 11,
    /// A bug in this library. The call's handles can then only be freed.
    EXACT_CCD_INTERNAL_ERROR = 12,
    /// An id names a body that was removed, or that is from another scene.
    EXACT_CCD_STALE_BODY = 13,
}

pub(crate) struct Failure(exact_ccd_status, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl exact_ccd_status {
    pub(crate) fn because(self, cause: impl Display) -> Failure {
        Failure(self, cause.to_string())
    }
}

impl Failure {
    /// Says which of several arguments it is about.
    pub(crate) fn within(self, argument: impl Display) -> Self {
        Self(self.0, format!("{argument}: {}", self.1))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NonFinitePoint { .. }
            | Error::NonFiniteQuery { .. }
            | Error::NonFiniteRestPosition { .. } => EXACT_CCD_NOT_FINITE,
            Error::StaleHandle { .. } => EXACT_CCD_STALE_BODY,
            Error::LengthMismatch { .. } | Error::ArrayTooShort { .. } => EXACT_CCD_WRONG_LENGTH,
            Error::IndexOutOfRange { .. } | Error::RepeatedVertex { .. } => EXACT_CCD_BAD_INDEX,
            Error::TooManyResults { .. } => EXACT_CCD_TOO_MANY_RESULTS,
            _ => EXACT_CCD_INVALID_ARGUMENT,
        };
        status.because(error)
    }
}

impl From<response::Error> for Failure {
    fn from(error: response::Error) -> Self {
        let status = match error {
            response::Error::Input(error) => return error.into(),
            response::Error::TangledStart { .. } => EXACT_CCD_TANGLED_START,
            response::Error::StartInContact { .. } => EXACT_CCD_START_IN_CONTACT,
            response::Error::Unresolved { .. } => EXACT_CCD_UNRESOLVED,
            _ => EXACT_CCD_INVALID_ARGUMENT,
        };
        status.because(error)
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> exact_ccd_status {
    let mut body = Some(body);
    guard_serial(|| crate::threads::run(&mut || body.take().map_or(Ok(()), |body| body())))
}

/// The same for one that uses no threads, and is too quick to be handed to one in a forked process.
pub(crate) fn guard_serial(body: impl FnOnce() -> Outcome) -> exact_ccd_status {
    // A panic poisons the handles that it holds, so nothing sees them half changed.
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return EXACT_CCD_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            EXACT_CCD_INTERNAL_ERROR.because(format!("internal error: {}", text.unwrap_or("")))
        }
    };
    // A call from a destructor, while its thread ends, may find the message gone.
    let _ = MESSAGE.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// The cause of this thread's last failure, or "" if there was none. It is valid until the next one.
#[no_mangle]
pub extern "C" fn exact_ccd_last_error() -> *const c_char {
    let last = MESSAGE.try_with(|last| last.borrow().as_ptr());
    last.unwrap_or(<&CStr>::default().as_ptr())
}

/// The library's version, such as "0.1.0".
#[no_mangle]
pub extern "C" fn exact_ccd_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
