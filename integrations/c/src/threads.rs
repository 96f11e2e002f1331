//! Where calls run: on threads that exist in this process.
//!
//! A child of `fork` has none of its parent's threads, so it would wait for rayon's global pool for ever. It gets a
//! pool of its own. Nothing here takes a lock, since a fork could leave that held.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::status::exact_ccd_status::EXACT_CCD_INTERNAL_ERROR;
use crate::status::Outcome;

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static IS_FORKED: AtomicBool = AtomicBool::new(false);
/// The pool of a forked process, once it has needed one. It is never freed.
static POOL: AtomicPtr<ThreadPool> = AtomicPtr::new(null_mut());

#[cfg(unix)]
fn watch_for_forks() -> bool {
    extern "C" fn in_child() {
        IS_FORKED.store(true, SeqCst);
        POOL.store(null_mut(), SeqCst);
    }
    // SAFETY: the handler only stores to atomics, which a child of `fork` may do.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) == 0 }
}

#[cfg(not(unix))]
fn watch_for_forks() -> bool {
    true
}

fn own_pool() -> Outcome<&'static ThreadPool> {
    if POOL.load(SeqCst).is_null() {
        let pool = ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|error| EXACT_CCD_INTERNAL_ERROR.because(error))?;
        let pool = Box::into_raw(Box::new(pool));
        if POOL
            .compare_exchange(null_mut(), pool, SeqCst, SeqCst)
            .is_err()
        {
            // SAFETY: another thread was quicker, so nothing else has seen this box.
            drop(unsafe { Box::from_raw(pool) });
        }
    }
    // SAFETY: it is set by now, and only a fork resets it, in a process that does not have this thread.
    Ok(unsafe { &*POOL.load(SeqCst) })
}

struct Call<'a>(&'a mut dyn FnMut() -> Outcome);

// SAFETY: a call captures only its arguments from C, and their thread waits while it runs.
unsafe impl Send for Call<'_> {}

impl Call<'_> {
    fn run(self) -> Outcome {
        self.0()
    }
}

/// Runs a call that may use threads. It is not generic, so that rayon's hand-over is compiled once.
pub(crate) fn run(call: &mut dyn FnMut() -> Outcome) -> Outcome {
    // Two threads may both get here. A second handler does no harm.
    if !IS_WATCHING.load(SeqCst) {
        IS_WATCHING.fetch_or(watch_for_forks(), SeqCst);
    }
    if !IS_FORKED.load(SeqCst) {
        return call();
    }
    let call = Call(call);
    own_pool()?.install(move || call.run())
}
