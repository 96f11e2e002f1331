//! All that is on one side of a plane.

use crate::array::Each;
use crate::number::power_of_two;
use crate::point::{Xyz, widen};
use crate::{Error, Point, Scalar};

/// Times the sum of the magnitudes of an offset from the plane's point. The unit normal is off by at
/// most `6u` in each component, and the offset and the dot product round four times more.
const HEIGHT_ERROR: f64 = power_of_two(-48);

/// The points `x` with `normal · (x − point) ≤ 0`. What is inside it is at distance 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    point: Xyz,
    normal: Xyz,
    pub(crate) unit_normal: Xyz,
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
        let largest = Error::check_direction("the largest coordinate of the normal", &normal)?;
        let [x, y, z] = normal.each(|x| x / largest);
        let length = libm::sqrt(x * x + y * y + z * z);
        Ok(Self {
            point,
            normal,
            unit_normal: [x, y, z].each(|x| x / length),
        })
    }

    /// The point on its plane, as it was given.
    pub fn point(&self) -> [f64; 3] {
        self.point
    }

    /// The normal, as it was given.
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }

    /// About how far a point is outside it, and a bound on the error of that.
    #[inline]
    pub(crate) fn height(&self, point: Xyz) -> [f64; 2] {
        let offset = [0, 1, 2].each(|k| point[k] - self.point[k]);
        let [x, y, z] = [0, 1, 2].each(|k| offset[k] * self.unit_normal[k]);
        let size = offset[0].abs() + offset[1].abs() + offset[2].abs();
        [x + y + z, HEIGHT_ERROR * size + f64::MIN_POSITIVE]
    }

    /// Whether a point is surely more than `reach` outside it.
    #[inline]
    pub(crate) fn is_beyond(&self, point: Xyz, reach: f64) -> bool {
        let [height, error] = self.height(point);
        height - error > reach
    }
}
