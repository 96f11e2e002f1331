//! Arrays of coordinates, in either precision and either dimension.

use std::borrow::Cow;
use std::ffi::c_void;

use crate::pointers::{slice, Buffer};
use crate::status::exact_ccd_status::{EXACT_CCD_INVALID_ARGUMENT, EXACT_CCD_WRONG_LENGTH};
use crate::status::Outcome;

/// Rows of numbers, one row after another with no padding. Make it with exact_ccd_f64 or exact_ccd_f32.
///
/// A point is a row of 3 coordinates, or of 2 in a plane. The start and the end of a step have the same shape
/// and precision.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct exact_ccd_array {
    /// The first number.
    pub data: *const c_void,
    /// How many points there are.
    pub rows: usize,
    /// How many numbers each has.
    pub columns: usize,
    /// `sizeof(double)` or `sizeof(float)`.
    pub scalar_size: usize,
}

/// Describes an array of `rows * columns` doubles. It copies nothing.
#[no_mangle]
pub extern "C" fn exact_ccd_f64(data: *const f64, rows: usize, columns: usize) -> exact_ccd_array {
    exact_ccd_array::of(data, rows, columns)
}

/// The same for floats.
#[no_mangle]
pub extern "C" fn exact_ccd_f32(data: *const f32, rows: usize, columns: usize) -> exact_ccd_array {
    exact_ccd_array::of(data, rows, columns)
}

/// Points in space. Those of a plane have z = 0.
pub(crate) type Points<'a, T> = Cow<'a, [[T; 3]]>;

impl exact_ccd_array {
    fn of<T>(data: *const T, rows: usize, columns: usize) -> Self {
        Self {
            data: data.cast(),
            rows,
            columns,
            scalar_size: size_of::<T>(),
        }
    }

    fn is_single(&self, name: &str) -> Outcome<bool> {
        is_single(name, self.scalar_size)
    }

    pub(crate) fn check_columns(&self, name: &str, allowed: &[usize]) -> Outcome {
        check_length(name, self.columns, "columns", allowed)
    }

    /// `T` is the array's own type.
    unsafe fn points<'a, T: Copy + Default>(&self, name: &str) -> Outcome<Points<'a, T>> {
        self.check_columns(name, &[2, 3])?;
        if self.columns == 3 {
            return slice(name, self.data.cast(), self.rows).map(Cow::Borrowed);
        }
        let flat: &[[T; 2]] = slice(name, self.data.cast(), self.rows)?;
        Ok(flat.iter().map(|&[x, y]| [x, y, T::default()]).collect())
    }

    pub(crate) unsafe fn double_points<'a>(&self, name: &str) -> Outcome<Points<'a, f64>> {
        if !self.is_single(name)? {
            return self.points(name);
        }
        let singles = self.points::<f32>(name)?;
        Ok(singles.iter().map(|point| point.map(f64::from)).collect())
    }

    /// The points of a pair, with the last repeated up to four. Only they are read.
    pub(crate) unsafe fn of_pair(&self, name: &str, count: usize) -> Outcome<[[f64; 3]; 4]> {
        check_length(name, self.rows, "rows", &[count, 4])?;
        let points = Self {
            rows: count,
            ..*self
        }
        .double_points(name)?;
        Ok(std::array::from_fn(|point| points[point.min(count - 1)]))
    }

    /// An array of one column.
    pub(crate) unsafe fn numbers<'a>(&self, name: &str) -> Outcome<Cow<'a, [f64]>> {
        self.check_columns(name, &[1])?;
        if !self.is_single(name)? {
            return slice(name, self.data.cast(), self.rows).map(Cow::Borrowed);
        }
        let singles: &[f32] = slice(name, self.data.cast(), self.rows)?;
        Ok(singles.iter().map(|&number| number.into()).collect())
    }

    /// Checks the end of a step against this start.
    pub(crate) fn check_end(&self, end: &Self) -> Outcome {
        check_length("end", end.rows, "rows", &[self.rows])?;
        end.check_columns("end", &[self.columns])?;
        if self.is_single("start")? != end.is_single("end")? {
            return Err(EXACT_CCD_INVALID_ARGUMENT.because("start and end differ in precision"));
        }
        Ok(())
    }
}

pub(crate) fn is_single(name: &str, scalar_size: usize) -> Outcome<bool> {
    match scalar_size {
        4 | 8 => Ok(scalar_size == 4),
        _ => Err(EXACT_CCD_INVALID_ARGUMENT.because(format!(
            "{name} has a scalar_size of {scalar_size}, but must have 4 or 8"
        ))),
    }
}

pub(crate) fn check_length(name: &str, found: usize, what: &str, allowed: &[usize]) -> Outcome {
    if allowed.contains(&found) {
        return Ok(());
    }
    let mut allowed = Vec::from_iter(allowed.iter().map(usize::to_string));
    allowed.dedup();
    let cause = format!(
        "{name} has {found} {what}, but must have {}",
        allowed.join(" or ")
    );
    Err(EXACT_CCD_WRONG_LENGTH.because(cause))
}

/// The start and the end of a step, in their own precision.
pub(crate) enum Step<'a> {
    Single([Points<'a, f32>; 2]),
    Double([Points<'a, f64>; 2]),
}

impl Step<'_> {
    pub(crate) unsafe fn new(start: exact_ccd_array, end: exact_ccd_array) -> Outcome<Self> {
        start.check_end(&end)?;
        Ok(match start.is_single("start")? {
            true => Self::Single([start.points("start")?, end.points("end")?]),
            false => Self::Double([start.points("start")?, end.points("end")?]),
        })
    }
}

/// Evaluates the body with a step's start and end as slices.
macro_rules! in_precision {
    ($step:expr, |$start:ident, $end:ident| $body:expr) => {
        match &$step {
            $crate::arrays::Step::Single([$start, $end]) => $body,
            $crate::arrays::Step::Double([$start, $end]) => $body,
        }
    };
}
pub(crate) use in_precision;

/// A place for positions, with the precision and the columns of a start that has been checked.
pub(crate) struct Positions {
    data: *mut c_void,
    like: exact_ccd_array,
}

impl Positions {
    pub(crate) unsafe fn new(
        data: *mut c_void,
        capacity: usize,
        like: exact_ccd_array,
    ) -> Outcome<Self> {
        match like.is_single("start")? {
            true => {
                Buffer::new("positions", data.cast::<f32>(), capacity)?.check_room(like.rows)?
            }
            false => {
                Buffer::new("positions", data.cast::<f64>(), capacity)?.check_room(like.rows)?
            }
        }
        Ok(Self { data, like })
    }

    /// `T` is the start's type, and there is a point for each of its rows.
    pub(crate) unsafe fn fill<T: Copy>(self, points: &[[T; 3]]) -> Outcome {
        let (name, rows) = ("positions", self.like.rows);
        match self.like.columns {
            2 => Buffer::new(name, self.data.cast(), rows)?
                .fill(points.iter().map(|&[x, y, _]| [x, y])),
            _ => Buffer::new(name, self.data.cast(), rows)?.fill(points.iter().copied()),
        }
    }
}
