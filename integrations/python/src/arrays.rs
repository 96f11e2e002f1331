//! NumPy's arrays, read through the buffer protocol.

use std::borrow::Cow;

use ccd::Kind;
use pyo3::buffer::{Element, PyBuffer, PyUntypedBuffer};
use pyo3::prelude::*;

use crate::invalid;

/// An array in C order.
pub struct Array<T>(PyBuffer<T>);

impl<T: Element> FromPyObject<'_, '_> for Array<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::get(&object)?;
        if !buffer.is_c_contiguous() {
            return Err(invalid("the array is not in C order"));
        }
        Ok(Self(buffer))
    }
}

impl<T: Element> Array<T> {
    pub fn flat(&self) -> &[T] {
        in_c_order(&self.0).unwrap_or_default()
    }

    pub fn rows<const N: usize>(&self) -> &[[T; N]] {
        self.flat().as_chunks().0
    }
}

fn in_c_order<T: Element>(buffer: &PyBuffer<T>) -> Option<&[T]> {
    // SAFETY: the exporter keeps the memory until the buffer is released, and `PyBuffer` has checked its type
    // and alignment. As with NumPy's own functions, other threads must not write to it during the call.
    buffer.as_slice_ptr().map(|items| unsafe { items.as_ref() })
}

/// An array in C order that is changed in place.
pub struct Writable<T>(Array<T>);

impl<T: Element> FromPyObject<'_, '_> for Writable<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<Array<T>>()? {
            array if array.0.readonly() => Err(invalid("the array is read-only")),
            array => Ok(Self(array)),
        }
    }
}

impl<T: Element> Writable<T> {
    pub fn rows(&mut self) -> &mut [[T; 3]] {
        // SAFETY: as in `in_c_order`, and the buffer is writable. The Python half passes no other argument that
        // shares its memory.
        let items = (self.0.0.as_slice_ptr()).map(|mut items| unsafe { items.as_mut() });
        items.unwrap_or_default().as_chunks_mut().0
    }
}

/// Rows of two or three coordinates, with any strides.
pub struct Points<T>(PyBuffer<T>);

impl<T: Element> FromPyObject<'_, '_> for Points<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Self::new(PyUntypedBuffer::get(&object)?)
    }
}

impl<T: Element> Points<T> {
    fn new(buffer: PyUntypedBuffer) -> PyResult<Self> {
        if !matches!(buffer.shape(), [_, 2 | 3]) || buffer.suboffsets().is_some() {
            return Err(invalid("points must be rows of 2 or 3 coordinates"));
        }
        buffer.into_typed().map(Self)
    }
}

impl<T: Element + Default> Points<T> {
    /// The points in space, where those of a plane have z = 0. Rows of three in C order are not copied.
    pub fn get(&self) -> Cow<'_, [[T; 3]]> {
        let (count, has_z) = (self.0.shape()[0], self.0.shape()[1] == 3);
        if has_z && let Some(items) = in_c_order(&self.0) {
            return Cow::Borrowed(items.as_chunks().0);
        }
        let (first, down, across) = (self.0.buf_ptr(), self.0.strides()[0], self.0.strides()[1]);
        let at = |row: isize, axis: isize| {
            // SAFETY: the row and the axis are within the buffer's shape. Otherwise as in `in_c_order`.
            unsafe { (first.byte_offset(row * down + axis * across).cast::<T>()).read_unaligned() }
        };
        let z = |row| if has_z { at(row, 2) } else { T::default() };
        (0..count as isize)
            .map(|row| [at(row, 0), at(row, 1), z(row)])
            .collect()
    }

    /// The points of a pair, with the last repeated up to four.
    pub fn of_pair(&self) -> PyResult<[[T; 3]; 4]> {
        match *self.get() {
            [a, b] => Ok([a, b, b, b]),
            [a, b, c] => Ok([a, b, c, c]),
            [a, b, c, d] => Ok([a, b, c, d]),
            _ => Err(invalid("a pair has 2, 3 or 4 points")),
        }
    }
}

/// The tuple `(start, end)`, both in one precision. A single frame is passed as both.
pub enum Step {
    Single([Points<f32>; 2]),
    Double([Points<f64>; 2]),
}

impl FromPyObject<'_, '_> for Step {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (start, end): (Bound<PyAny>, Bound<PyAny>) = object.extract()?;
        let (start, end) = (PyUntypedBuffer::get(&start)?, PyUntypedBuffer::get(&end)?);
        Ok(if start.item_size() == size_of::<f32>() {
            Self::Single([Points::new(start)?, Points::new(end)?])
        } else {
            Self::Double([Points::new(start)?, Points::new(end)?])
        })
    }
}

/// Evaluates the body with a [`Step`]'s start, or its start and end, as slices in their own precision.
macro_rules! in_precision {
    ($step:expr, |$($frame:ident),+| $body:expr) => {
        match &$step {
            $crate::arrays::Step::Single([$($frame),+, ..]) => {
                $(let $frame = &*$frame.get();)+
                $body
            }
            $crate::arrays::Step::Double([$($frame),+, ..]) => {
                $(let $frame = &*$frame.get();)+
                $body
            }
        }
    };
}
pub(crate) use in_precision;

/// The kinds, in the order of their numbers in Python.
pub const KINDS: [Kind; 4] = [
    Kind::VertexFace,
    Kind::EdgeEdge,
    Kind::VertexEdge,
    Kind::VertexVertex,
];

pub fn kind_of(number: &Bound<'_, PyAny>) -> PyResult<Kind> {
    let kind = KINDS.get(number.extract::<usize>()?);
    kind.copied()
        .ok_or_else(|| invalid("there is no such kind"))
}
