//! The checks on every pointer from C. Outputs stay raw, since they may be uninitialised or overlap an input.

use crate::status::exact_ccd_status::{
    EXACT_CCD_BUFFER_TOO_SMALL, EXACT_CCD_INVALID_ARGUMENT, EXACT_CCD_NULL_POINTER,
    EXACT_CCD_WRONG_LENGTH,
};
use crate::status::{Failure, Outcome};

pub(crate) fn null(name: &str) -> Failure {
    EXACT_CCD_NULL_POINTER.because(format!("{name} is NULL"))
}

fn check<T>(name: &str, items: *const T, length: usize) -> Outcome {
    if length == 0 {
        Ok(())
    } else if items.is_null() {
        Err(null(name))
    } else if !items.is_aligned() {
        Err(EXACT_CCD_INVALID_ARGUMENT.because(format!("{name} is not aligned")))
    } else if length > isize::MAX as usize / size_of::<T>() {
        Err(EXACT_CCD_WRONG_LENGTH.because(format!("{name} cannot have {length} entries")))
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn slice<'a, T>(name: &str, items: *const T, length: usize) -> Outcome<&'a [T]> {
    check(name, items, length)?;
    Ok(match length {
        0 => &[],
        _ => std::slice::from_raw_parts(items, length),
    })
}

pub(crate) unsafe fn read<T: Copy>(name: &str, item: *const T) -> Outcome<T> {
    Ok(slice(name, item, 1)?[0])
}

/// A place for one result.
pub(crate) struct Output<T>(*mut T);

impl<T> Output<T> {
    pub(crate) unsafe fn new(name: &str, place: *mut T) -> Outcome<Self> {
        check(name, place, 1).map(|()| Self(place))
    }

    pub(crate) fn set(self, value: T) -> Outcome {
        // SAFETY: whoever made this vouched for the pointer.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

/// A place for `capacity` results.
pub(crate) struct Buffer<T> {
    name: &'static str,
    items: *mut T,
    capacity: usize,
}

impl<T> Buffer<T> {
    pub(crate) unsafe fn new(name: &'static str, items: *mut T, capacity: usize) -> Outcome<Self> {
        check(name, items, capacity)?;
        Ok(Self {
            name,
            items,
            capacity,
        })
    }

    pub(crate) fn check_room(&self, needed: usize) -> Outcome {
        let Self { name, capacity, .. } = *self;
        if needed <= capacity {
            return Ok(());
        }
        let cause = format!("{name} has room for {capacity} entries, but needs it for {needed}");
        Err(EXACT_CCD_BUFFER_TOO_SMALL.because(cause))
    }

    pub(crate) fn fill(self, results: impl ExactSizeIterator<Item = T>) -> Outcome {
        self.check_room(results.len())?;
        for (index, result) in (0..self.capacity).zip(results) {
            // SAFETY: whoever made this vouched for the pointer, and the index is within the capacity.
            unsafe { self.items.add(index).write(result) };
        }
        Ok(())
    }
}

/// A place for a list whose length the caller cannot know.
pub(crate) struct List<T>(Buffer<T>, Output<usize>);

impl<T> List<T> {
    pub(crate) unsafe fn new(items: *mut T, capacity: usize, count: *mut usize) -> Outcome<Self> {
        Ok(Self(
            Buffer::new("items", items, capacity)?,
            Output::new("count", count)?,
        ))
    }

    pub(crate) fn fill<R>(self, results: &[R], convert: impl Fn(&R) -> T) -> Outcome {
        self.1.set(results.len())?;
        self.0.fill(results.iter().map(convert))
    }
}
