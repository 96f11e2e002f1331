//! The first stage: pairs land at their gap, and rest there.

use super::breach::{counts, is_sheltered};
use super::constraint::{Constraint, Demand, Role};
use super::plan::Plan;
use super::proposal::{Proposal, Vector, friction_at};
use super::solver::Solver;
use crate::Error;
use crate::sweep::{Detection, Encounter, Meeting, World};

/// Pairs up to this many gaps apart get a constraint even if they are not on their way in, since
/// another contact may push them there.
const REACH: f64 = 1.2;

/// A pair rests when it is within this share of its gap from that gap.
const RESTING: f64 = 1.0 / 64.0;

/// The share of an overlap that one step removes. All of it at once would make piles bounce.
const RECOVERY: f64 = 0.1;

/// Sheets that lie on each other are never quite parallel. If only their closest points were held,
/// the others would drop for a step, in turns. So a pair with a closer neighbour is held too, along the
/// normal of a face, if its own leans from that by no more than this sine, and sliding along that lean
/// would lift it by no more than `BUMP` gaps.
const MOST_LEAN: f64 = 1.0 / 32.0;
const BUMP: f64 = 1.0 / 1024.0;

/// Adds a constraint for each contact, in the order of the sites. `nearest` gets the least distance
/// at which each free vertex starts from anything.
pub(super) fn constrain(
    world: &mut World,
    plan: &Plan,
    proposal: &Proposal,
    solver: &mut Solver,
    nearest: &mut [f64],
) -> Result<(), Error> {
    let detection = plan.detection;
    let (bodies, drafts) = world.chosen_contacts(&plan.rules_within(REACH), &|encounter| {
        choose(encounter, proposal, detection)
    })?;
    for draft in drafts {
        let (site, weights) = (draft.point.pair(), draft.point.weights());
        let (mut distance, gap, normal) = (
            draft.point.distance(),
            draft.point.gap(),
            Vector::from(draft.point.normal()),
        );
        let is_straight = bodies.is_straight(site.bodies);
        if !is_straight && draft.time > 0.0 {
            let [start, _] = bodies.with_course(&site, |course| course.tangent(draft.time));
            distance = (1..4)
                .map(|i| {
                    weights[i] * normal.dot(&(Vector::from(start[i]) - Vector::from(start[0])))
                })
                .sum();
        }
        let overlap = gap - distance;
        let recovery = if draft.time == 0.0 {
            RECOVERY * overlap
        } else {
            0.0
        };
        let mut demand = Demand {
            site,
            weights,
            normal,
            least: overlap.min(recovery.max(0.0)),
            lowest: overlap.min(0.0),
            scale: gap,
            levers: None,
        };
        if !is_straight {
            demand = bodies.with_course(&site, |course| demand.along(course, draft.time, proposal));
        }
        let role = if distance <= REACH * gap {
            Role::Repulsion
        } else {
            Role::Impulse
        };
        let friction = friction_at(plan.materials, &site, weights);
        if let Some(constraint) = Constraint::new(demand, role, friction, proposal) {
            for (vertex, share) in constraint.vertices.into_iter().zip(constraint.shares) {
                if draft.time == 0.0 && share != 0.0 {
                    nearest[vertex as usize] = nearest[vertex as usize].min(distance);
                }
            }
            solver.add(constraint);
        }
    }
    Ok(())
}

/// The moment that gives a pair its constraint: the start if it rests then, or else its landing.
fn choose<'a>(
    encounter: &mut Encounter<'a>,
    proposal: &Proposal,
    detection: Detection,
) -> Option<Meeting<'a>> {
    let (gap, suspect) = (encounter.gap, encounter.suspect);
    let vertices = proposal.numbers(suspect.site());
    if gap == 0.0 || suspect.has_skins() || !proposal.has_room(vertices) {
        return None;
    }
    let is_exposed = |meeting: &Meeting| !is_sheltered(meeting, proposal.is_free(vertices[0]));
    let is_near = encounter.start_distance() <= REACH * gap;
    let start = is_near.then(|| encounter.start()).and_then(|start| {
        if is_exposed(&start) {
            return Some(start);
        }
        let lean = MOST_LEAN.min(BUMP * gap / start.slide());
        start.levelled(lean)
    });
    // A pair that only passes by would be turned aside by the plane that it starts with.
    let holds =
        |start: &Meeting| start.distance <= (1.0 + RESTING) * gap || start.along_normal(1.0) >= gap;
    start.filter(holds).or_else(|| {
        let landing = encounter.meet((1.0 - RESTING) * gap)?;
        let is_new = landing.time > 0.0 && is_exposed(&landing);
        (is_new && counts(detection, suspect.moving(), gap)).then_some(landing)
    })
}
