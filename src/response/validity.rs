//! Checks that a mesh's step starts untangled, and that it ends so.

use super::error::Failure;
use crate::body::{Bodies, PrimitivePair, Rules};
use crate::polygon::MovingPair;
use crate::query::{ElementPair, first_time_within};
use crate::world::World;

pub(super) fn check_start(world: &mut World, rules: &Rules) -> Result<(), Failure> {
    match tangles(world, rules)? {
        intersections if intersections.is_empty() => Ok(()),
        intersections => Err(Failure::TangledStart(intersections)),
    }
}

/// Two obstacles are not swept against each other. So an obstacle's vertex can drag a face that is
/// partly free through another obstacle, which is the only way for a swept step to end tangled.
pub(super) fn check_end(world: &mut World, rules: &Rules) -> Result<(), Failure> {
    if !may_drag(&world.bodies) {
        return Ok(());
    }
    world.bodies.moving(0).has_target = true;
    let mut new = world.reversed(|world| tangles(world, rules))?;
    if !new.is_empty() {
        let at_start = tangles(world, rules)?;
        new.retain(|intersection| at_start.binary_search(intersection).is_err());
    }
    let touches = |pair: &PrimitivePair| {
        let (kind, trajectories) = (pair.indices.kind, &world.bodies.trajectories(pair));
        first_time_within(MovingPair { kind, trajectories }, 0.0, 1.0).is_some()
    };
    let pairs = new
        .iter()
        .flat_map(|intersection| intersection.pairs(&world.bodies));
    let mut pairs = Vec::from_iter(pairs.filter(touches));
    PrimitivePair::sort(&mut pairs);
    pairs.dedup();
    match new.is_empty() {
        true => Ok(()),
        false => Err(Failure::Unresolved(pairs)),
    }
}

/// The intersections of the start frame. Those between primitives whose groups do not collide are
/// left out, since a response lets them happen.
fn tangles(world: &mut World, rules: &Rules) -> Result<Vec<ElementPair>, Failure> {
    let mut intersections = world.intersections(rules, false)?.to_vec();
    let bodies = &world.bodies;
    intersections.retain(|intersection| {
        intersection
            .pairs(bodies)
            .iter()
            .all(|pair| bodies.groups_agree(pair))
    });
    Ok(intersections)
}

/// Whether an obstacle moves, and some edge joins an obstacle to a vertex that is not one.
fn may_drag(bodies: &Bodies) -> bool {
    let shape = bodies[0].shape();
    let moves = |vertex: u32| shape.position(vertex, 0) != shape.position(vertex, 1);
    let is_mixed = |&[a, b]: &[u32; 2]| shape.is_free[a as usize] != shape.is_free[b as usize];
    (0..)
        .zip(&shape.is_free)
        .any(|(vertex, is_free)| !is_free && moves(vertex))
        && shape.topology.edges().iter().any(is_mixed)
}
