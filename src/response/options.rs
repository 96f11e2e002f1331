//! The settings of a response.

use core::fmt;
use core::panic::RefUnwindSafe;

use super::budget::Budget;
use super::material::check_stretch;
use crate::Error;
use crate::mesh::{Detection, Pair};

/// The settings of [`resolve`](super::resolve). None of them is a tolerance of the detection.
///
/// ```
/// use ccd::mesh::Detection;
/// use ccd::response::Options;
///
/// let options = Options::new().thickness(0.002).friction(0.4).detection(Detection::Parity);
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Options<'a> {
    pub(super) thickness: f64,
    pub(super) friction: Friction<'a>,
    pub(super) detection: Detection,
    pub(super) check_start: bool,
    pub(super) budget: Budget,
    pub(super) max_stretch: Option<f64>,
    pub(super) filter: Option<&'a (dyn Fn(Pair) -> bool + Sync + RefUnwindSafe)>,
}

impl<'a> Options<'a> {
    /// No thickness, no friction, detection by touch, and a check of the start positions.
    pub const fn new() -> Self {
        Self {
            thickness: 0.0,
            friction: Friction::Uniform(0.0),
            detection: Detection::Touch,
            check_start: true,
            budget: Budget::NONE,
            max_stretch: None,
            filter: None,
        }
    }

    /// The distance at which things land and rest. They stay above half of it, or above their start
    /// distance if that is less, unless scripted motion leaves no room.
    ///
    /// It adds to the mesh's [radii](crate::mesh::Mesh::set_radii). Keep it below the height of the
    /// smallest triangle, or turn on the [neighbour rule](crate::mesh::Mesh::set_neighbour_rule).
    pub const fn thickness(mut self, thickness: f64) -> Self {
        self.thickness = thickness;
        self
    }

    /// Coulomb's coefficient, for repulsion and impulses.
    pub const fn friction(mut self, friction: f64) -> Self {
        self.friction = Friction::Uniform(friction);
        self
    }

    /// A coefficient for each vertex, in place of [`friction`](Self::friction). A contact uses
    /// the geometric mean of its two sides.
    pub const fn friction_per_vertex(mut self, friction: &'a [f64]) -> Self {
        self.friction = Friction::PerVertex(friction);
        self
    }

    /// What counts as a collision. By touch, nothing meets at any time of the step. By parity, a
    /// vertex may pass through a face and come back within the step. Either way the end positions
    /// are untangled and touch nowhere.
    pub const fn detection(mut self, detection: Detection) -> Self {
        self.detection = detection;
        self
    }

    /// Whether to look for intersections in the start positions, which costs one more query.
    ///
    /// Turn it off when they are the result of the previous step. A step adds no intersection,
    /// but without the check one that was there already goes unnoticed.
    pub const fn check_start(mut self, check: bool) -> Self {
        self.check_start = check;
        self
    }

    /// Responds only to the pairs for which `filter` is true, and lets the others pass through each
    /// other. It is called from any thread, in no fixed order.
    ///
    /// An intersection at the start is ignored when any pair of its two elements is exempt.
    pub const fn filter(
        mut self,
        filter: &'a (dyn Fn(Pair) -> bool + Sync + RefUnwindSafe),
    ) -> Self {
        self.filter = Some(filter);
        self
    }

    /// Limits the sweeps of a violent step. What still collides after this many is
    /// [held back](super::Stats::held_back), which takes at most 12 more. There is no limit by default.
    pub const fn max_sweeps(mut self, sweeps: usize) -> Self {
        self.budget.sweeps = sweeps;
        self
    }

    /// Limits all the [work](super::Stats::work) of a violent step, in plain sweeps of that step. What still
    /// collides after that is [held back](super::Stats::held_back). No clock takes part, so the result is the same
    /// on every machine. There is no limit by default.
    pub const fn max_work(mut self, plain_sweeps: usize) -> Self {
        self.budget.work = plain_sweeps;
        self
    }

    /// Lets a correction pull its neighbours along, so that edges stay within about this multiple of their
    /// [length at rest](crate::mesh::Mesh::set_rest). The mesh must have been given that shape. The
    /// ratio is 1 or more, such as 1.1, and off by default.
    ///
    /// An edge that `end` makes longer may stay so. Where scripted motion pulls further, the limit is exceeded.
    pub const fn max_stretch(mut self, ratio: f64) -> Self {
        self.max_stretch = Some(ratio);
        self
    }

    pub(super) fn check(&self, vertex_count: usize) -> Result<(), Error> {
        Error::check_length("thickness", self.thickness)?;
        self.max_stretch.map_or(Ok(()), check_stretch)?;
        self.friction.check(vertex_count)
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("thickness", &self.thickness)
            .field("friction", &self.friction)
            .field("detection", &self.detection)
            .field("check_start", &self.check_start)
            .field("max_sweeps", &self.budget.sweeps)
            .field("max_work", &self.budget.work)
            .field("max_stretch", &self.max_stretch)
            .field("has_filter", &self.filter.is_some())
            .finish()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Friction<'a> {
    Uniform(f64),
    PerVertex(&'a [f64]),
}

impl Friction<'_> {
    pub fn check(self, vertex_count: usize) -> Result<(), Error> {
        let check = |&coefficient: &f64| Error::check_length("friction", coefficient);
        match self {
            Self::Uniform(coefficient) => check(&coefficient),
            Self::PerVertex(coefficients) => {
                Error::check_count("friction", coefficients.len(), vertex_count)?;
                coefficients.iter().try_for_each(check)
            }
        }
    }

    pub fn of(self, vertex: u32) -> f64 {
        match self {
            Self::Uniform(coefficient) => coefficient,
            Self::PerVertex(coefficients) => coefficients[vertex as usize],
        }
    }
}
