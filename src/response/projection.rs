//! Stage 3, first part: all collisions of an impact zone are stopped at once.
//!
//! The new motion is the one nearest to the old, in kinetic energy, that meets every constraint.
//! Standing still meets them all, so the projection adds no energy, converged or not.

use std::collections::{BTreeMap, BTreeSet};

use super::Stats;
use super::constraint::{self, Constraint};
use super::detector::Detector;
use super::error::Failure;
use super::proposal::{Proposal, Vector};
use super::zones::Zones;
use crate::mesh::Pair;

const ROUNDS: usize = 24;
const PASSES: usize = 100;
/// The share of their distance that a separating plane lets two corners close. The rest is the
/// margin for a solve that has not converged.
const APPROACH: f64 = 0.5;

/// How a pair is kept from colliding.
#[derive(Clone, Copy)]
enum Remedy {
    /// No approach along the normal at the time of impact. The pair can slide and turn, and so
    /// may collide in another way.
    Normal { time: f64 },
    /// The primitives stay apart along their normal at the start, which rules a collision out.
    SeparatingPlane,
}

pub(super) fn project_zones(
    detector: &mut Detector<'_>,
    proposal: &mut Proposal,
    stats: &mut Stats,
) -> Result<(), Failure> {
    let mut zones = Zones::default();
    let mut remedies = BTreeMap::new();
    for _ in 0..ROUNDS {
        if detector.impacts().is_empty() {
            break;
        }
        for impact in detector.impacts() {
            zones.join(impact.pair());
            let time = impact.time();
            remedies
                .entry(impact.pair())
                .and_modify(|remedy| *remedy = Remedy::SeparatingPlane)
                .or_insert(Remedy::Normal { time });
        }
        let impacts = detector.impacts().iter();
        let colliding: BTreeSet<u32> = impacts.map(|impact| zones.of(impact.pair())).collect();
        let mut by_zone: BTreeMap<u32, Vec<Constraint>> = BTreeMap::new();
        for (&pair, &remedy) in &remedies {
            let zone = zones.of(pair);
            if colliding.contains(&zone) {
                constrain(proposal, pair, remedy, by_zone.entry(zone).or_default());
            }
        }
        for constraints in by_zone.values_mut() {
            constraint::solve(constraints, proposal, PASSES);
        }
        detector.sweep_changes(proposal)?;
    }
    stats.projected_zones = zones.count();
    Ok(())
}

fn constrain(proposal: &Proposal, pair: Pair, remedy: Remedy, constraints: &mut Vec<Constraint>) {
    match remedy {
        Remedy::Normal { time } => constraints.extend(Constraint::inelastic(proposal, pair, time)),
        Remedy::SeparatingPlane => {
            let normal = Vector::from(proposal.contact(pair, 0.0).normal());
            let vertices = pair.vertices();
            // The order in which constraints are relaxed shows in the result's last bits.
            let mut corners = pair.kind().corners().to_vec();
            corners.sort_unstable();
            for corner in corners {
                let [a, b] = corner.map(|point| vertices[point]);
                let distance = normal
                    .dot(&(proposal.origin(a) - proposal.origin(b)))
                    .max(0.0);
                let (ends, weights) = ([a, b, b, b], [1.0, -1.0, 0.0, 0.0]);
                let least = -APPROACH * distance;
                constraints.extend(Constraint::new(proposal, ends, weights, normal, least));
            }
        }
    }
}
