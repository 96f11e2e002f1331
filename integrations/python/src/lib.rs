//! `exact_ccd._native`, the compiled half of the Python package.
//!
//! The Python half, in `python/exact_ccd`, checks shapes and types and has the names, defaults and
//! documentation that users see. This half reads buffers, releases the GIL and calls the library.

mod arrays;
mod bytes;
mod filter;
mod ipc;
mod mesh;
mod pairs;
mod records;
mod response;
mod rigid;
mod scene;
mod threads;
mod untangle;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Every error of the library is about its input.
fn invalid(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        ipc::{has_intersections, is_step_free, step_size},
        mesh::Mesh,
        pairs::{
            batch_times, batch_touches, contact, first_inversion, touches, until, vertex_plane,
        },
        response::{Failure, Memory, resolve},
        rigid::{Motion, rigid_contact, rigid_until},
        scene::{Body, BodyHandle, ContactSet, Scene},
        untangle::Untangler,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::threads::note_process();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
