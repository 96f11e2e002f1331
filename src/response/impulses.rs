//! Stage 2: an inelastic impulse for each collision.

use super::Stats;
use super::constraint::Constraint;
use super::detector::Detector;
use super::error::Failure;
use super::proposal::Proposal;
use crate::mesh::Pair;

/// An impulse can cause new collisions. What outlasts these rounds goes to the impact zones.
const ROUNDS: usize = 4;

pub(super) fn apply(
    detector: &mut Detector<'_>,
    proposal: &mut Proposal,
    stats: &mut Stats,
) -> Result<(), Failure> {
    for _ in 0..ROUNDS {
        if detector.impacts().is_empty() {
            break;
        }
        for impact in detector.impacts() {
            if !may_still_collide(proposal, impact.pair()) {
                continue;
            }
            if let Some(constraint) = Constraint::inelastic(proposal, impact.pair(), 0.5) {
                let mut constraint = constraint.with_friction(proposal);
                constraint.relax(proposal);
                stats.impulses += usize::from(constraint.is_pushing());
            }
        }
        detector.sweep_changes(proposal)?;
    }
    Ok(())
}

/// An earlier impulse of the round has often settled its neighbours too.
fn may_still_collide(proposal: &Proposal, pair: Pair) -> bool {
    let [start, end] = proposal.trajectory(pair);
    crate::touches(pair.kind(), start, end)
}
