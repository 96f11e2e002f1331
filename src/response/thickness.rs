//! The constraints that are made before the first round: pairs land at their gap, and rest there.

use super::distances::{Distances, Rhs};
use super::material::{Materials, friction_at};
use super::plan::Plan;
use super::solver::{Constraint, Proposal, Purpose, Row, Solver, Vector};
use super::tuning::{BUMP, CONTACT_RANGE, MOST_LEAN, RESTING, TOLERATED};
use super::violation::Nearest;
use super::violation::{counts, is_local_minimum};
use crate::body::{Detection, Rules};
use crate::manifold::{ClosestPoints, Tracker};
use crate::world::World;
use crate::{Error, Kind};

/// Adds a constraint for each contact, in the order of the pairs. `nearest` learns how near
/// each free vertex starts to other things.
pub(super) fn add_resting_contacts(
    world: &mut World,
    plan: &Plan,
    proposal: &Proposal,
    solver: &mut Solver,
    nearest: &mut [Nearest],
) -> Result<(), Error> {
    let (detection, materials) = (plan.detection, plan.materials);
    // Most pairs of edges that would land are stopped by the rows of their ends, and are three times as many.
    // The first sweep finds the rest.
    let rules = Rules {
        only_resting_edges: true,
        ..plan.rules_within(CONTACT_RANGE)
    };
    let (bodies, raw_contacts) = world.chosen_contacts(&rules, &|tracker| {
        choose(tracker, proposal, materials, detection)
    })?;
    for raw in raw_contacts {
        let (pair, weights) = (raw.point.pair(), raw.point.weights());
        let (mut distance, gap, normal) = (
            raw.point.distance(),
            raw.point.gap(),
            Vector::from(raw.point.normal()),
        );
        let is_straight = bodies.is_straight(pair.bodies);
        if !is_straight && raw.time > 0.0 {
            // The row is stated on the tangent at the landing, so it needs that tangent's start distance.
            let [start, _] =
                bodies.with_pair_motion(&pair, |pair_motion| pair_motion.tangent(raw.time));
            distance = (1..4)
                .map(|i| {
                    weights[i] * normal.dot(&(Vector::from(start[i]) - Vector::from(start[0])))
                })
                .sum();
        }
        let mut row = Row {
            pair,
            weights,
            normal,
            rhs: Rhs::resting(gap, distance, raw.time == 0.0),
            scale: gap,
            levers: None,
        };
        if !is_straight {
            row = bodies.with_pair_motion(&pair, |pair_motion| {
                row.along(pair_motion, raw.time, proposal)
            });
        }
        let purpose = if distance <= CONTACT_RANGE * gap {
            Purpose::Repulsion
        } else {
            Purpose::Impulse
        };
        let friction = friction_at(plan.materials, &pair, weights);
        if let Some(constraint) = Constraint::new(row, purpose, friction, proposal) {
            for (point, dof) in constraint.dofs.into_iter().enumerate() {
                if raw.time == 0.0 && constraint.shares[point] != 0.0 {
                    let other = pair.bodies[0] ^ pair.bodies[1] ^ pair.body_of(point);
                    nearest[dof as usize].note(other, distance);
                }
            }
            solver.add(constraint);
        }
    }
    Ok(())
}

/// The closest points that give a pair its constraint: those at the start if it rests then, or else
/// those at its landing.
fn choose<'a>(
    tracker: &mut Tracker<'a>,
    proposal: &Proposal,
    materials: &dyn Materials,
    detection: Detection,
) -> Option<ClosestPoints<'a>> {
    let (gap, candidate) = (tracker.gap, tracker.candidate);
    let dofs = proposal.dofs(candidate.pair);
    if !Distances::new(candidate, materials, proposal.has_room(dofs)).is_thick {
        return None;
    }
    let is_minimum = |closest: &ClosestPoints| is_local_minimum(closest, proposal.is_free(dofs[0]));
    let is_near = tracker.start_distance() <= CONTACT_RANGE * gap;
    let start = is_near.then(|| tracker.start()).and_then(|start| {
        if is_minimum(&start) {
            return Some(start);
        }
        // Sheets that lie on each other are never quite parallel. If only their local minima were held,
        // the other points would drop for a step, in turns. So nearly level pairs are held too.
        let lean = MOST_LEAN.min(BUMP * gap / start.slide());
        start.levelled(lean)
    });
    // The start's plane suits a pair that rests, or that stays on its outer side. It would turn aside a
    // pair that only passes by.
    let holds = |start: &ClosestPoints| {
        start.distance <= (1.0 + RESTING) * gap || start.along_normal(1.0) >= gap
    };
    start.filter(holds).or_else(|| {
        if !is_near && candidate.moving.kind == Kind::EdgeEdge && candidate.turning.is_none() {
            return None;
        }
        let distance = (1.0 - RESTING) * gap;
        let landing = tracker.meet_roughly(distance, TOLERATED * distance)?;
        let is_new = landing.time > 0.0 && is_minimum(&landing);
        (is_new && counts(detection, candidate.moving, gap)).then_some(landing)
    })
}
