//! The point types that queries accept.

use crate::array::Each;
use crate::{Error, Frame};

/// `f32` or `f64`.
pub trait Scalar: Copy + Send + Sync + Into<f64> + sealed::Sealed {}

impl Scalar for f32 {}
impl Scalar for f64 {}

mod sealed {
    pub trait Sealed {
        /// The distance from 1 to the next value of this type.
        const PRECISION: f64;

        /// The nearest value of this type.
        fn nearest(value: f64) -> Self;
    }

    impl Sealed for f32 {
        const PRECISION: f64 = f32::EPSILON as f64;

        #[inline(always)]
        fn nearest(value: f64) -> Self {
            value as f32
        }
    }

    impl Sealed for f64 {
        const PRECISION: f64 = f64::EPSILON;

        #[inline(always)]
        fn nearest(value: f64) -> Self {
            value
        }
    }
}

/// Anything that converts into `[f32; 3]` or `[f64; 3]`: those arrays, glam's `Vec3` and `DVec3`,
/// nalgebra's `Vector3` and (from 0.26) `Point3`, or your own type with a `From` implementation.
pub trait Point<T: Scalar>: Copy + Send + Sync + Into<[T; 3]> {}

impl<T: Scalar, P: Copy + Send + Sync + Into<[T; 3]>> Point<T> for P {}

/// A point as every stage sees it. Widening from `f32` is exact.
pub(crate) type Xyz = [f64; 3];

#[inline(always)]
pub(crate) fn widen<T: Scalar>(point: impl Point<T>) -> Xyz {
    let [x, y, z] = point.into();
    [x.into(), y.into(), z.into()]
}

/// Widens a pair's points and repeats the last one up to four.
#[inline(always)]
pub(crate) fn widen_pair<T: Scalar, P: Point<T>, const N: usize>(points: [P; N]) -> [Xyz; 4] {
    let at = |index: usize| widen(points[index.min(N - 1)]);
    [at(0), at(1), at(2), at(3)]
}

/// A point's (start, end) couple for each axis, which is what a SIMD vector loads.
pub(crate) type Trajectory = [[f64; 2]; 3];

#[inline(always)]
pub(crate) fn trajectory<T: Scalar, P: Point<T>>(start: P, end: P) -> Trajectory {
    let (start, end) = (widen(start), widen(end));
    [[start[0], end[0]], [start[1], end[1]], [start[2], end[2]]]
}

#[inline(always)]
pub(crate) fn trajectories(start: &[Xyz; 4], end: &[Xyz; 4]) -> [Trajectory; 4] {
    [
        trajectory(start[0], end[0]),
        trajectory(start[1], end[1]),
        trajectory(start[2], end[2]),
        trajectory(start[3], end[3]),
    ]
}

/// Where a trajectory is at the start (0) or at the end (1).
#[inline(always)]
pub(crate) fn position([x, y, z]: &Trajectory, frame: usize) -> Xyz {
    [x[frame], y[frame], z[frame]]
}

/// Stays between the ends, and is `from` at time 0, even when their difference overflows.
pub(crate) fn between(from: f64, to: f64, time: f64) -> f64 {
    let travel = to - from;
    let value = if travel.is_finite() {
        from + time * travel
    } else {
        (1.0 - time) * from + time * to
    };
    value.clamp(from.min(to), from.max(to))
}

/// Rounds to the caller's type.
#[inline(always)]
pub(crate) fn narrow<T: Scalar, P: From<[T; 3]>>(point: Xyz) -> P {
    P::from(point.each(T::nearest))
}

/// Names the first point that holds a NaN or an infinity.
pub(crate) fn check_finite(points: &[Xyz], frame: Option<Frame>) -> Result<(), Error> {
    let is_finite = |point: &Xyz| point.iter().all(|x| x.is_finite());
    match points.iter().position(|point| !is_finite(point)) {
        Some(point) => Err(Error::NonFinitePoint { point, frame }),
        None => Ok(()),
    }
}

/// The same for points of the caller's type, of which there may be many.
pub(crate) fn check_frame<T: Scalar, P: Point<T>>(
    points: &[P],
    frame: Option<Frame>,
) -> Result<(), Error> {
    let is_finite = |&point: &P| widen(point).iter().fold(true, |all, x| all & x.is_finite());
    let first_bad = |first: usize, points: &[P]| match points
        .iter()
        .fold(true, |all, point| all & is_finite(point))
    {
        true => usize::MAX,
        false => first + points.iter().take_while(|point| is_finite(point)).count(),
    };
    match crate::threads::reduce_chunks(points, 1 << 14, first_bad, usize::min) {
        None | Some(usize::MAX) => Ok(()),
        Some(point) => Err(Error::NonFinitePoint { point, frame }),
    }
}

/// Names the first point of a pair that is not finite, at the start and then at the end.
pub(crate) fn check_finite_step(start: &[Xyz; 4], end: &[Xyz; 4]) -> Result<(), Error> {
    check_finite(start, Some(Frame::Start))?;
    check_finite(end, Some(Frame::End))
}
