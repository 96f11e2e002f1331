//! What a mesh query counts as an impact.

use core::fmt;

use crate::Error;
use crate::body::{Detection, Gaps, Pair, PrimitivePair, Rules};
use crate::step::StepPolicy;

/// Settings of a mesh query. By default it finds every touch, with no gap.
///
/// ```
/// use ccd::mesh::{Options, Pair};
///
/// // Two bodies of 100 vertices each, which need no tests within themselves.
/// let between_bodies = |pair: Pair| pair.vertices()[0] / 100 != pair.vertices()[3] / 100;
/// let options = Options::new().gap(1e-3).filter(&between_bodies);
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Options<'a> {
    pub(super) gap: f64,
    pub(super) detection: Detection,
    pub(super) policy: StepPolicy,
    pub(super) filter: Option<&'a (dyn Fn(Pair) -> bool + Sync)>,
}

impl<'a> Options<'a> {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            gap: 0.0,
            detection: Detection::Touch,
            policy: StepPolicy::DEFAULT,
            filter: None,
        }
    }

    /// Pairs collide when their distance is at most this, which is finite and not negative. It adds
    /// to the mesh's [radii](super::Mesh::set_radii).
    ///
    /// Neighbours in one surface count too unless they share a vertex, so keep the gap below the
    /// height of the smallest triangle or turn on the [neighbour rule](super::Mesh::set_neighbour_rule).
    pub const fn gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    /// Chooses between touch and parity.
    pub const fn detection(self, detection: Detection) -> Self {
        Self { detection, ..self }
    }

    /// The share of the time to the first impact that [`safe_step`](super::Mesh::safe_step) takes:
    /// above 0 and below 1, and 0.8 by default.
    pub const fn step_fraction(mut self, step_fraction: f64) -> Self {
        self.policy.fraction = step_fraction;
        self
    }

    /// Lets things that rest at their gap slide and leave, in a [safe](super::Mesh::safe_step) or a
    /// [local](super::Mesh::local_step) step. Other queries ignore it.
    ///
    /// Every pair may then approach to this share of its gap, which is above 0 and at most 1. One that
    /// starts closer may come no closer: it stays beyond the last `f64` below its start distance.
    /// Only a pair that touches at the start is in contact.
    ///
    /// Each pair counts by itself. So a vertex slides across the seams of a floor if it is at least
    /// that share of its gap above it.
    pub const fn approach(mut self, share: f64) -> Self {
        self.policy.approach = Some(share);
        self
    }

    /// Keeps only the pairs for which `filter` is true. It is called from any thread, in no fixed
    /// order, and only for pairs that come close.
    pub const fn filter(self, filter: &'a (dyn Fn(Pair) -> bool + Sync)) -> Self {
        Self {
            filter: Some(filter),
            ..self
        }
    }

    /// Checks the options, and runs a query under their rules.
    pub(super) fn apply<R>(
        &self,
        margin: f64,
        query: impl FnOnce(&Rules) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.check()?;
        let filter = self
            .filter
            .map(|filter| move |pair: PrimitivePair| filter(pair.indices));
        query(&Rules::new(Gaps::new(self.gap, margin)).filtered(&filter))
    }

    fn check(&self) -> Result<(), Error> {
        Error::check_length("gap", self.gap)?;
        let gap_is_allowed = self.gap == 0.0 || self.detection == Detection::Touch;
        Error::check_parameter(
            gap_is_allowed,
            "gap",
            self.gap,
            "0 when detecting by parity",
        )?;
        self.policy.check()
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
            .field("gap", &self.gap)
            .field("detection", &self.detection)
            .field("step_fraction", &self.policy.fraction)
            .field("approach", &self.policy.approach)
            .field("has_filter", &self.filter.is_some())
            .finish_non_exhaustive()
    }
}
