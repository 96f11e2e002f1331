//! Runs the stages on a world, for a mesh and for a scene alike.

use std::time::Duration;

use super::constraint::Constraint;
use super::detector::{Detector, Lists};
use super::error::Failure;
use super::outcome::Stats;
use super::proposal::{Materials, Proposal};
use super::{impulses, projection, repulsion, rigid};
use crate::Scalar;
use crate::sweep::{Detection, Rules, World};

/// The checked settings of one response.
pub(crate) struct Plan<'a> {
    pub materials: Materials<'a>,
    /// Those of the sweeps, which look for touches alone.
    pub rules: Rules<'a>,
    /// Adds to the radii.
    pub thickness: f64,
    pub detection: Detection,
    pub check_start: bool,
}

/// Buffers that carry nothing from one step to the next but their memory.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    proposal: Proposal,
    lists: Lists,
    repulsions: Vec<Constraint>,
}

impl Workspace {
    /// Changes the ends of the world's tracks, which are of type `T`, until the step is clear. After
    /// a failure they are as they were.
    pub(crate) fn resolve<T: Scalar>(
        &mut self,
        world: &mut World,
        plan: &Plan,
    ) -> Result<Stats, Failure> {
        let proposal = &mut self.proposal;
        proposal.load::<T>(world, plan.materials);
        let mut detector = Detector {
            world,
            materials: plan.materials,
            rules: plan.rules,
            detection: plan.detection,
            lists: &mut self.lists,
            sweeps: 0,
            time: Duration::ZERO,
        };
        let stats = run_stages(&mut detector, proposal, plan, &mut self.repulsions);
        if stats.is_err() {
            detector.revert(proposal);
        }
        stats
    }
}

fn run_stages(
    detector: &mut Detector,
    proposal: &mut Proposal,
    plan: &Plan,
    repulsions: &mut Vec<Constraint>,
) -> Result<Stats, Failure> {
    let mut stats = Stats::default();
    if plan.check_start {
        detector.check_untangled()?;
    }
    repulsion::apply(detector, proposal, plan.thickness, repulsions, &mut stats)?;
    detector.sweep_all(proposal)?;
    impulses::apply(detector, proposal, &mut stats)?;
    projection::project_zones(detector, proposal, &mut stats)?;
    rigid::rigidify_zones(detector, proposal, &mut stats)?;
    stats.sweeps = detector.sweeps;
    stats.detection_time = detector.time;
    Ok(stats)
}
