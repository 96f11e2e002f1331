//! A Python function that the library's threads ask about pairs.

use std::cell::Cell;
use std::panic::RefUnwindSafe;
use std::sync::OnceLock;

use ccd::mesh::Pair;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::records;

thread_local! {
    static IS_ASKING: Cell<bool> = const { Cell::new(false) };
}

/// The query that called a filter holds its object, and the threads that any other would need.
pub fn refuse_inside(object: &str) -> PyResult<()> {
    match IS_ASKING.get() {
        true => Err(PyRuntimeError::new_err(format!(
            "a filter must not use a {object}"
        ))),
        false => Ok(()),
    }
}

/// Asks a filter, from any thread.
pub fn call(function: &Py<PyAny>, question: impl for<'py> IntoPyObject<'py>) -> PyResult<bool> {
    Python::attach(|py| {
        let was_asking = IS_ASKING.replace(true);
        let answer = function.bind(py).call1((question,));
        let answer = answer.and_then(|answer| answer.is_truthy());
        IS_ASKING.set(was_asking);
        answer
    })
}

pub struct Filter {
    function: Py<PyAny>,
    /// The first exception that it raised. From then on it lets nothing through, so the query soon ends.
    raised: OnceLock<PyErr>,
}

// A filter has no state that a panic could leave half changed.
impl RefUnwindSafe for Filter {}

impl FromPyObject<'_, '_> for Filter {
    type Error = PyErr;

    fn extract(function: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self {
            function: function.to_owned().unbind(),
            raised: OnceLock::new(),
        })
    }
}

impl Filter {
    pub fn keeps(&self, pair: Pair) -> bool {
        self.ask(records::pair(pair))
    }

    pub fn ask(&self, question: impl for<'py> IntoPyObject<'py>) -> bool {
        self.raised.get().is_none()
            && call(&self.function, question).unwrap_or_else(|error| {
                self.raised.get_or_init(|| error);
                false
            })
    }

    /// The exception that a filter raised, or else the result of its query.
    pub fn outcome<R>(filter: Option<Self>, result: PyResult<R>) -> PyResult<R> {
        let raised = filter.and_then(|filter| filter.raised.into_inner());
        raised.map_or(result, Err)
    }
}
