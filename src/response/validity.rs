//! Whether a mesh's frame is one that a response can start from.

use super::error::Failure;
use crate::polygon::MovingPair;
use crate::sweep::{Bodies, Crossing, Rules, Site, World, first_time_within};

pub(super) fn check_start(world: &mut World, rules: &Rules) -> Result<(), Failure> {
    match tangles(world, rules)? {
        crossings if crossings.is_empty() => Ok(()),
        crossings => Err(Failure::TangledStart(crossings)),
    }
}

/// Two obstacles are not swept against each other. So an obstacle's vertex can drag a face that is
/// partly free through another obstacle, which is the only way for a swept step to end tangled.
pub(super) fn check_end(world: &mut World, rules: &Rules) -> Result<(), Failure> {
    if !may_drag(&world.bodies) {
        return Ok(());
    }
    world.bodies.moving(0).has_target = true;
    world.bodies.reverse_step();
    let at_end = tangles(world, rules);
    world.bodies.reverse_step();
    let mut new = at_end?;
    if !new.is_empty() {
        let at_start = tangles(world, rules)?;
        new.retain(|crossing| at_start.binary_search(crossing).is_err());
    }
    let touches = |site: &Site| {
        let (kind, tracks) = (site.pair.kind, &world.bodies.tracks(site));
        first_time_within(MovingPair { kind, tracks }, 0.0, 1.0).is_some()
    };
    let sites = new
        .iter()
        .flat_map(|crossing| crossing.sites(&world.bodies));
    let mut sites = Vec::from_iter(sites.filter(touches));
    sites.sort_unstable_by_key(Site::order);
    sites.dedup();
    match new.is_empty() {
        true => Ok(()),
        false => Err(Failure::Unresolved(sites)),
    }
}

/// The intersections of the start frame, but for those that the groups let come about.
fn tangles(world: &mut World, rules: &Rules) -> Result<Vec<Crossing>, Failure> {
    let mut crossings = world.crossings(rules, false)?.to_vec();
    let bodies = &world.bodies;
    crossings.retain(|crossing| {
        crossing
            .sites(bodies)
            .iter()
            .all(|site| bodies.groups_agree(site))
    });
    Ok(crossings)
}

/// Whether an obstacle moves, and some edge joins an obstacle to a vertex that is none.
fn may_drag(bodies: &Bodies) -> bool {
    let part = bodies[0].part();
    let moves = |vertex: u32| part.position(vertex, 0) != part.position(vertex, 1);
    let is_mixed = |&[a, b]: &[u32; 2]| part.is_free[a as usize] != part.is_free[b as usize];
    (0..)
        .zip(&part.is_free)
        .any(|(vertex, is_free)| !is_free && moves(vertex))
        && part.topology.edges().iter().any(is_mixed)
}
