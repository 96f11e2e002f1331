//! Stage 1: pairs within the thickness repel each other, with friction.

use super::Stats;
use super::constraint::{self, Constraint};
use super::detector::Detector;
use super::error::Failure;
use super::proposal::Proposal;
use crate::sweep::Gaps;

/// Pairs up to this many thicknesses apart may close the rest of their distance and no more.
/// Without them a resting contact would chatter in and out of range.
const REACH: f64 = 1.2;
/// The share of an overlap that one step removes. All of it at once would make piles bounce.
const RECOVERY: f64 = 0.1;
const PASSES: usize = 10;

pub(super) fn apply(
    detector: &mut Detector<'_>,
    proposal: &mut Proposal,
    thickness: f64,
    constraints: &mut Vec<Constraint>,
    stats: &mut Stats,
) -> Result<(), Failure> {
    constraints.clear();
    let gaps = Gaps {
        added: thickness,
        stretch: REACH,
        margin: 0.0,
    };
    detector.for_close_pairs(proposal, gaps, |proposal, pair, gap| {
        let contact = proposal.contact(pair, 0.0);
        let overlap = gap - contact.distance();
        let constraint = Constraint::at(proposal, pair, &contact, overlap.min(RECOVERY * overlap));
        constraints.extend(constraint.map(|constraint| constraint.with_friction(proposal)));
    })?;
    constraint::solve(constraints, proposal, PASSES);
    stats.repulsions = constraints.iter().filter(|c| c.is_pushing()).count();
    Ok(())
}
