//! The checked settings of one response, for a mesh and for a scene alike.

use super::budget::Budget;
use super::material::Materials;
use super::memory::Memory;
use super::solver::Row;
use crate::body::{Bodies, Detection, Gaps, Rules};

#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub materials: &'a dyn Materials,
    /// `rules.gaps.added` is the thickness.
    pub rules: Rules<'a>,
    pub detection: Detection,
    /// Act only where cores would meet, and keep no thickness.
    pub cores_only: bool,
    pub budget: Budget,
    pub memory: &'a Memory,
    /// Let go of the pairs that cannot be kept clear. Otherwise they are a failure.
    pub may_let_go: bool,
    /// Gives the rows that push things out of the tangles that the step starts with.
    pub depenetration: &'a dyn Fn(&Bodies) -> Vec<Row>,
}

impl<'a> Plan<'a> {
    /// The rules of a query whose reach is `scale` times the gap.
    pub(super) fn rules_within(&self, scale: f64) -> Rules<'a> {
        let gaps = Gaps {
            scale,
            ..self.rules.gaps
        };
        Rules { gaps, ..self.rules }
    }

    /// Whether any pair may have a thickness to keep.
    pub(super) fn has_thickness(&self, bodies: &Bodies) -> bool {
        !self.cores_only && (self.rules.gaps.added > 0.0 || bodies.has_radii())
    }
}
