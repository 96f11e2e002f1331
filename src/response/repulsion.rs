//! Stage 1: pairs within the thickness repel each other, with friction.

use super::constraint::{self, Constraint};
use super::detector::Detector;
use super::proposal::Proposal;
use super::{Error, Options, Stats};
use crate::mesh::Pair;

/// Pairs up to this many thicknesses apart may close the rest of their distance and no more.
/// Without them a resting contact would chatter in and out of range.
const REACH: f64 = 1.2;
/// The share of an overlap that one step removes. All of it at once would make piles bounce.
const RECOVERY: f64 = 0.1;
const PASSES: usize = 10;

pub(super) fn apply(
    detector: &mut Detector<'_>,
    proposal: &mut Proposal,
    options: Options<'_>,
    stats: &mut Stats,
) -> Result<(), Error> {
    if options.thickness == 0.0 {
        return Ok(());
    }
    let pairs = detector.close_pairs(proposal, (REACH * options.thickness).min(f64::MAX))?;
    let constrain = |pair: Pair| {
        let contact = proposal.contact(pair, 0.0);
        let overlap = options.thickness - contact.distance();
        let constraint = Constraint::at(proposal, pair, &contact, overlap.min(RECOVERY * overlap))?;
        Some(constraint.with_friction(options.friction))
    };
    let mut constraints: Vec<Constraint> = pairs.into_iter().filter_map(constrain).collect();
    constraint::solve(&mut constraints, proposal, PASSES);
    stats.repulsions = constraints.iter().filter(|c| c.is_pushing()).count();
    Ok(())
}
