//! The names of the stages.

/// The stage that settled a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// Apart along a coordinate axis.
    #[cfg(any(test, feature = "internals"))]
    Axis,
    /// Never in one plane.
    Volume,
    /// Apart in a projection, or off the plane, during the time in which no axis parts them.
    Area,
    /// By roots certified in floats.
    Roots,
    /// By a ray, on intervals.
    Ray,
    /// In integers.
    Exact,
    /// A coordinate is NaN or infinite.
    NotFinite,
}
