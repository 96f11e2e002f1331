//! Positions in the caller's own arrays, whose records may hold more than a point.

use std::borrow::Cow;
use std::ffi::c_void;

use ccd::Scalar;

use crate::arrays::{check_length, is_single};
use crate::pointers::slice;
use crate::status::exact_ccd_status::{EXACT_CCD_INVALID_ARGUMENT, EXACT_CCD_WRONG_LENGTH};
use crate::status::Outcome;

/// Points in space, each three numbers in a row within a record of yours. Make it with exact_ccd_points_f64 or
/// exact_ccd_points_f32.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_points {
    /// The x of the first point.
    pub data: *const c_void,
    /// How many points there are.
    pub count: usize,
    /// The bytes from one point to the next, such as `sizeof(struct particle)`.
    pub stride: usize,
    /// `sizeof(double)` or `sizeof(float)`.
    pub scalar_size: usize,
}

/// Describes points of doubles. It copies nothing. A stride of 0 means that they follow each other with no padding.
#[no_mangle]
pub extern "C" fn exact_ccd_points_f64(
    data: *const f64,
    count: usize,
    stride: usize,
) -> exact_ccd_points {
    exact_ccd_points::of(data, count, stride)
}

/// The same for floats.
#[no_mangle]
pub extern "C" fn exact_ccd_points_f32(
    data: *const f32,
    count: usize,
    stride: usize,
) -> exact_ccd_points {
    exact_ccd_points::of(data, count, stride)
}

/// exact_ccd_points that the library writes to. It leaves the rest of each record alone. Make it with
/// exact_ccd_mut_points_f64 or exact_ccd_mut_points_f32.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_mut_points {
    /// The x of the first point.
    pub data: *mut c_void,
    /// How many points there are.
    pub count: usize,
    /// The bytes from one point to the next.
    pub stride: usize,
    /// `sizeof(double)` or `sizeof(float)`.
    pub scalar_size: usize,
}

/// exact_ccd_points_f64 for points that are written to.
#[no_mangle]
pub extern "C" fn exact_ccd_mut_points_f64(
    data: *mut f64,
    count: usize,
    stride: usize,
) -> exact_ccd_mut_points {
    exact_ccd_mut_points::of(data, count, stride)
}

/// The same for floats.
#[no_mangle]
pub extern "C" fn exact_ccd_mut_points_f32(
    data: *mut f32,
    count: usize,
    stride: usize,
) -> exact_ccd_mut_points {
    exact_ccd_mut_points::of(data, count, stride)
}

impl exact_ccd_mut_points {
    pub(crate) fn of<T>(data: *mut T, count: usize, stride: usize) -> Self {
        let exact_ccd_points {
            stride,
            scalar_size,
            ..
        } = exact_ccd_points::of(data, count, stride);
        Self {
            data: data.cast(),
            count,
            stride,
            scalar_size,
        }
    }

    pub(crate) fn shared(self) -> exact_ccd_points {
        let Self {
            data,
            count,
            stride,
            scalar_size,
        } = self;
        exact_ccd_points {
            data,
            count,
            stride,
            scalar_size,
        }
    }

    /// Checks that these are points of `T`.
    pub(crate) unsafe fn typed<T: Real>(self, name: &str) -> Outcome<Strided<T>> {
        self.shared().typed(name)
    }
}

/// `f32` or `f64`.
pub(crate) trait Real: Scalar + Default {
    fn nearest_to(value: f64) -> Self;
}

impl Real for f32 {
    fn nearest_to(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn nearest_to(value: f64) -> Self {
        value
    }
}

/// Reads `N` doubles, and rounds them to `T`.
pub(crate) unsafe fn rounded<T: Real, const N: usize>(
    name: &str,
    numbers: *const f64,
) -> Outcome<[T; N]> {
    Ok(crate::pointers::read::<[f64; N]>(name, numbers.cast())?.map(T::nearest_to))
}

impl exact_ccd_points {
    pub(crate) fn of<T>(data: *const T, count: usize, stride: usize) -> Self {
        Self {
            data: data.cast(),
            count,
            stride: if stride == 0 {
                size_of::<[T; 3]>()
            } else {
                stride
            },
            scalar_size: size_of::<T>(),
        }
    }

    pub(crate) fn is_single(&self, name: &str) -> Outcome<bool> {
        is_single(name, self.scalar_size)
    }

    unsafe fn typed<T: Real>(self, name: &str) -> Outcome<Strided<T>> {
        let Self {
            data,
            count,
            stride,
            scalar_size,
        } = self;
        let own = size_of::<T>();
        let refuse = |what: &str, found: usize, expected: String| {
            let cause = format!("{name} has a {what} of {found}, but must have {expected}");
            Err(EXACT_CCD_INVALID_ARGUMENT.because(cause))
        };
        if scalar_size != own {
            return refuse(
                "scalar_size",
                scalar_size,
                format!("{own}, like the other arguments"),
            );
        }
        if stride < 3 * own || stride % own != 0 {
            return refuse(
                "stride",
                stride,
                format!("a multiple of {own} from {} on", 3 * own),
            );
        }
        if count > isize::MAX as usize / stride {
            return Err(
                EXACT_CCD_WRONG_LENGTH.because(format!("{name} cannot have {count} entries"))
            );
        }
        // A slice of no points is at an address that is valid for that, which NULL is not.
        let first = match count {
            0 => std::ptr::dangling_mut(),
            _ => slice::<std::mem::MaybeUninit<T>>(name, data.cast(), 1)
                .map(|_| data.cast_mut().cast())?,
        };
        Ok(Strided {
            first,
            count,
            stride,
        })
    }

    pub(crate) unsafe fn read<'a, T: Real>(self, name: &str) -> Outcome<Cow<'a, [[T; 3]]>> {
        Ok(self.typed(name)?.read())
    }

    /// Whether the two arrays, which have been checked, have any of their span in common.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let span = |of: &Self| {
            (
                of.data.addr(),
                of.data.addr().saturating_add(of.count * of.stride),
            )
        };
        let ((start, end), (other_start, other_end)) = (span(self), span(other));
        start < other_end && other_start < end
    }
}

/// Points that have been checked.
pub(crate) struct Strided<T> {
    first: *mut [T; 3],
    count: usize,
    stride: usize,
}

impl<T: Real> Strided<T> {
    fn is_packed(&self) -> bool {
        self.stride == size_of::<[T; 3]>()
    }

    /// Packed points are not copied.
    pub(crate) unsafe fn read<'a>(&self) -> Cow<'a, [[T; 3]]> {
        match self.is_packed() {
            true => Cow::Borrowed(std::slice::from_raw_parts(self.first, self.count)),
            false => (0..self.count)
                .map(|index| self.first.byte_add(index * self.stride).read())
                .collect(),
        }
    }

    pub(crate) fn check_count(&self, name: &str, count: usize) -> Outcome {
        check_length(name, self.count, "points", &[count])
    }

    pub(crate) unsafe fn write(&self, points: impl IntoIterator<Item = [T; 3]>) {
        for (index, point) in (0..self.count).zip(points) {
            self.first.byte_add(index * self.stride).write(point);
        }
    }

    /// Changes the points in place. If the change fails it must have left them as they were.
    pub(crate) unsafe fn edit<R>(
        &self,
        change: impl FnOnce(&mut [[T; 3]]) -> Outcome<R>,
    ) -> Outcome<R> {
        if self.is_packed() {
            return change(std::slice::from_raw_parts_mut(self.first, self.count));
        }
        let mut points = self.read().into_owned();
        let result = change(&mut points)?;
        self.write(points);
        Ok(result)
    }
}
