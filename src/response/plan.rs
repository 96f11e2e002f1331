//! The checked settings of one response, for a mesh and for a scene alike.

use super::memory::Memory;
use super::proposal::Materials;
use super::tangles::Tangles;
use crate::sweep::{Detection, Gaps, Rules};

#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub materials: Materials<'a>,
    /// Their added gap is the thickness.
    pub rules: Rules<'a>,
    pub detection: Detection,
    /// It acts only where cores would meet.
    pub cores_only: bool,
    pub max_sweeps: usize,
    pub memory: &'a Memory,
    /// With these it never fails: it lets go of them, and of whatever else it cannot keep clear.
    pub tangles: Option<&'a Tangles>,
}

impl<'a> Plan<'a> {
    /// The rules of a search that looks a share of each pair's gap far.
    pub(super) fn rules_within(&self, stretch: f64) -> Rules<'a> {
        let gaps = Gaps {
            stretch,
            ..self.rules.gaps
        };
        Rules { gaps, ..self.rules }
    }
}
