//! A scene is of `f32` or of `f64`. The Python half gives it arrays of that type alone.

use std::borrow::Cow;

use bytemuck::Pod;
use ccd::Scalar;
use pyo3::buffer::Element;

use crate::arrays::{Points, Step};

#[derive(Clone)]
pub enum Either<S, D> {
    Single(S),
    Double(D),
}

/// Evaluates the body with what an [`Either`] holds.
macro_rules! either {
    ($either:expr, |$inner:ident| $body:expr) => {
        match $either {
            $crate::scene::precision::Either::Single($inner) => $body,
            $crate::scene::precision::Either::Double($inner) => $body,
        }
    };
}
pub(crate) use either;

pub trait Real: Scalar + Element + Pod + Default {
    fn nearest_to(value: f64) -> Self;

    fn arrays(step: &Step) -> Option<&[Points<Self>; 2]>;

    /// The start of a step (0) or its end (1).
    fn frame(step: &Step, index: usize) -> Cow<'_, [[Self; 3]]> {
        Self::arrays(step).expect("the array has the scene's type")[index].get()
    }
}

impl Real for f32 {
    fn nearest_to(value: f64) -> Self {
        value as f32
    }

    fn arrays(step: &Step) -> Option<&[Points<Self>; 2]> {
        match step {
            Step::Single(arrays) => Some(arrays),
            Step::Double(_) => None,
        }
    }
}

impl Real for f64 {
    fn nearest_to(value: f64) -> Self {
        value
    }

    fn arrays(step: &Step) -> Option<&[Points<Self>; 2]> {
        match step {
            Step::Single(_) => None,
            Step::Double(arrays) => Some(arrays),
        }
    }
}

/// A single frame, in the type of the scene that it is for.
pub fn points<T: Real>(frame: &Step) -> Cow<'_, [[T; 3]]> {
    T::frame(frame, 0)
}

/// Python's floats, which its half has checked to fit.
pub fn narrowed<T: Real, const N: usize>(numbers: [f64; N]) -> [T; N] {
    numbers.map(T::nearest_to)
}
