//! Where queries run: without the GIL, and on threads that exist in this process.

use std::sync::{Mutex, OnceLock, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The process that imported the module, which is the one that rayon's global pool serves.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();

/// The pool of a forked process, with that process's id.
static FORKED: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

pub fn note_process() {
    FIRST_PROCESS.get_or_init(std::process::id);
}

/// The threads of a query.
#[derive(Clone, Copy)]
pub struct Threads(Option<&'static ThreadPool>);

impl Threads {
    /// `multiprocessing` forks, and a child has none of its parent's threads, so it would wait for the global
    /// pool for ever. It gets a pool of its own. The GIL keeps a fork from happening while the lock is held.
    pub fn current(_: Python<'_>) -> PyResult<Self> {
        let process = std::process::id();
        if FIRST_PROCESS.get() == Some(&process) {
            return Ok(Self(None));
        }
        let mut forked = FORKED.lock().unwrap_or_else(PoisonError::into_inner);
        if forked.is_none_or(|(owner, _)| owner != process) {
            let pool = ThreadPoolBuilder::new()
                .build()
                .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
            *forked = Some((process, Box::leak(Box::new(pool))));
        }
        Ok(Self(forked.map(|(_, pool)| pool)))
    }

    pub fn run<R: Send>(self, work: impl FnOnce() -> R + Send) -> R {
        let (mut work, mut result) = (Some(work), None);
        self.run_erased(&mut || result = work.take().map(|work| work()));
        result.expect("the work has run")
    }

    /// Not generic, so that rayon's hand-over is compiled once.
    fn run_erased(self, work: &mut (dyn FnMut() + Send)) {
        match self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// Runs a query that may use threads, without the GIL.
pub fn detached<R: Send>(
    py: Python<'_>,
    query: impl FnOnce() -> Result<R, ccd::Error> + Send,
) -> PyResult<R> {
    let threads = Threads::current(py)?;
    py.detach(|| threads.run(query)).map_err(crate::invalid)
}

/// Waits for an object that Python threads may share, and works on it, both without the GIL.
pub fn in_turn<T: Send, R: Send>(
    py: Python<'_>,
    shared: &Mutex<T>,
    name: &str,
    work: impl FnOnce(&mut T) -> Result<R, ccd::Error> + Send,
) -> PyResult<R> {
    let threads = Threads::current(py)?;
    py.detach(|| {
        let broken =
            |_| PyRuntimeError::new_err(format!("an internal error has broken this {name}"));
        let object = &mut *shared.lock().map_err(broken)?;
        threads.run(|| work(object)).map_err(crate::invalid)
    })
}
