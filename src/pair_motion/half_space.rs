//! All that is on one side of a plane.

use crate::array::Each;
use crate::number::power_of_two;
use crate::point::{Xyz, widen};
use crate::{Error, Point, Scalar};

/// Times the sum of the magnitudes of the plane's unit offset and of the way from its anchor to a point. The
/// unit normal and the unit offset are off by at most `6u` in each number, and the way and the sum round five
/// times more.
const HEIGHT_ERROR: f64 = power_of_two(-48);

/// The points `x` with `normal · (x − point) ≤ 0`, or with `normal · x + offset ≤ 0`. What is inside it is at
/// distance 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// The plane is `normal · (x − anchor) + offset = 0`. The anchor or the offset is zero.
    pub(crate) anchor: Xyz,
    normal: Xyz,
    pub(super) offset: f64,
    pub(crate) unit_normal: Xyz,
    /// The offset over the length of the normal.
    unit_offset: f64,
}

impl HalfSpace {
    /// The normal points out of it, and need not have length 1.
    ///
    /// # Errors
    ///
    /// A coordinate is not finite, or the normal is zero.
    pub fn new<T: Scalar>(point: impl Point<T>, normal: impl Point<T>) -> Result<Self, Error> {
        let (point, normal) = (widen(point), widen(normal));
        Error::check_coordinates("a coordinate of the plane's point", &point)?;
        Self::checked(point, normal, 0.0)
    }

    /// The points `x` with `normal · x + offset ≤ 0`. Such a plane may have no point whose coordinates are all
    /// floats, so [`new`](Self::new) could only come near it.
    ///
    /// # Errors
    ///
    /// A number is not finite, or the normal is zero.
    pub fn from_equation<T: Scalar>(normal: impl Point<T>, offset: T) -> Result<Self, Error> {
        Error::check_coordinates("the plane's offset", &[offset.into()])?;
        Self::checked([0.0; 3], widen(normal), offset.into())
    }

    fn checked(anchor: Xyz, normal: Xyz, offset: f64) -> Result<Self, Error> {
        let largest = Error::check_direction("the largest coordinate of the normal", &normal)?;
        let [x, y, z] = normal.each(|x| x / largest);
        let length = libm::sqrt(x * x + y * y + z * z);
        Ok(Self {
            anchor,
            normal,
            offset,
            unit_normal: [x, y, z].each(|x| x / length),
            unit_offset: offset / largest / length,
        })
    }

    /// The point on its plane, as it was given. For an equation it is the one nearest to the origin, rounded.
    pub fn point(&self) -> [f64; 3] {
        match self.offset == 0.0 {
            true => self.anchor,
            false => self.unit_normal.each(|x| -self.unit_offset * x),
        }
    }

    /// The normal, as it was given.
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }

    /// About how far a point is outside it, and a bound on the error of that.
    #[inline]
    pub(crate) fn height(&self, point: Xyz) -> [f64; 2] {
        let way = [0, 1, 2].each(|k| point[k] - self.anchor[k]);
        let [x, y, z] = [0, 1, 2].each(|k| way[k] * self.unit_normal[k]);
        let size = way[0].abs() + way[1].abs() + way[2].abs() + self.unit_offset.abs();
        [
            x + y + z + self.unit_offset,
            HEIGHT_ERROR * size + f64::MIN_POSITIVE,
        ]
    }

    /// Whether a point is surely more than `reach` outside it.
    #[inline]
    pub(crate) fn is_beyond(&self, point: Xyz, reach: f64) -> bool {
        let [height, error] = self.height(point);
        height - error > reach
    }
}
