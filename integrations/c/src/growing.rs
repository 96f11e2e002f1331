//! Structs that gain fields at their end. A program passes the size that its own header had.

use crate::pointers::{self, Output};
use crate::status::exact_ccd_status::EXACT_CCD_WRONG_LENGTH;
use crate::status::Outcome;

pub(crate) trait Growing: Sized {
    fn name() -> &'static str;

    /// The sizes that it has had in released headers.
    fn earlier_sizes() -> &'static [usize] {
        &[]
    }
}

fn check_size<T: Growing>(size: usize) -> Outcome {
    let (name, known) = (T::name(), size_of::<T>());
    if size == known || T::earlier_sizes().contains(&size) {
        return Ok(());
    }
    Err(EXACT_CCD_WRONG_LENGTH.because(format!(
        "the size of {name} is given as {size}, but is {known}: it is not initialised, or the header is newer than the library"
    )))
}

/// Reads a struct whose first field is its size. The fields that it lacks keep their defaults.
pub(crate) unsafe fn read<T: Growing>(given: *const T, mut defaults: T) -> Outcome<T> {
    let size = pointers::read(T::name(), given.cast())?;
    check_size::<T>(size)?;
    (&raw mut defaults)
        .cast::<u8>()
        .copy_from(given.cast(), size);
    Ok(defaults)
}

/// Writes the fields that the caller's struct has.
pub(crate) unsafe fn write<T: Growing>(place: *mut T, size: usize, value: T) -> Outcome {
    check_size::<T>(size)?;
    Output::new(T::name(), place)?;
    place
        .cast::<u8>()
        .copy_from((&raw const value).cast(), size);
    Ok(())
}
