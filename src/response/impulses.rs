//! Stage 2: an inelastic impulse for each collision.

use super::constraint::Constraint;
use super::detector::Detector;
use super::friction::Friction;
use super::motion::Motion;
use super::{Error, Stats};
use crate::Kind;
use crate::mesh::Pair;

/// An impulse can cause new collisions. What outlasts these rounds goes to the impact zones.
const ROUNDS: usize = 4;

pub(super) fn apply(
    detector: &mut Detector<'_>,
    motion: &mut Motion,
    friction: Friction<'_>,
    stats: &mut Stats,
) -> Result<(), Error> {
    for _ in 0..ROUNDS {
        if detector.impacts().is_empty() {
            break;
        }
        for impact in detector.impacts() {
            if !may_still_collide(motion, impact.pair()) {
                continue;
            }
            if let Some(constraint) = Constraint::inelastic(motion, impact.pair(), 0.5) {
                let mut constraint = constraint.with_friction(friction);
                constraint.relax(motion);
                stats.impulses += usize::from(constraint.is_pushing());
            }
        }
        detector.sweep_changes(motion)?;
    }
    Ok(())
}

/// An earlier impulse of the round has often settled its neighbours too.
fn may_still_collide(motion: &Motion, pair: Pair) -> bool {
    let [start, end] = motion.trajectory(pair);
    match pair.kind() {
        Kind::EdgeEdge => crate::edge_edge(start, end),
        // A repeated last point makes an edge or a point of the face.
        Kind::VertexFace | Kind::VertexEdge | Kind::VertexVertex => crate::vertex_face(start, end),
    }
}
