//! Results as bytes for `numpy.frombuffer`.

use std::any::Any;
use std::ffi::c_int;

use bytemuck::Pod;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;

/// Numbers on their way to Python, where they become a writable `memoryview`. They are not copied, which would
/// cost a long list of contacts over a tenth of the time that finding it takes.
pub struct Bytes(Exporter);

#[pyclass(frozen, module = "exact_ccd._native")]
struct Exporter {
    /// The `Vec`, which Rust only ever drops.
    _owner: Box<dyn Any + Send + Sync>,
    address: usize,
    length: usize,
}

#[pymethods]
impl Exporter {
    unsafe fn __getbuffer__(
        own: Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let (start, length) = (
            std::ptr::with_exposed_provenance_mut(own.get().address),
            own.get().length,
        );
        // SAFETY: the view keeps this object and so the memory alive, and any bytes are valid for a `Pod`.
        match unsafe {
            ffi::PyBuffer_FillInfo(view, own.as_ptr(), start, length as isize, 0, flags)
        } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(own.py())),
        }
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Bytes {
    fn from(mut items: Vec<T>) -> Self {
        Self(Exporter {
            length: size_of_val(&items[..]),
            address: items.as_mut_ptr().expose_provenance(),
            _owner: Box::new(items),
        })
    }
}

impl<T: Pod + Send + Sync> FromIterator<T> for Bytes {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<'py> IntoPyObject<'py> for Bytes {
    type Target = PyMemoryView;
    type Output = Bound<'py, PyMemoryView>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyMemoryView::from(Bound::new(py, self.0)?.as_any())
    }
}
