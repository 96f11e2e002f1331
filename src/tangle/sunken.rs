//! Finds the cloth that has gone through a figure of capsules, though it crosses no axis.
//!
//! Capsules overlap where they join, and their axes need not meet. Cloth can lie between the ends of two axes,
//! right through the belly. Cloth that is only pressed into a limb looks the same, so this counts only for a body
//! that is tangled anyway.

use std::collections::HashSet;

use super::deep::DeepTangle;
use crate::Error;
use crate::array::Each;
use crate::body::{Gaps, Rules};
use crate::query::{ElementPair, Event};
use crate::response::tuning::SUNK;
use crate::world::World;

/// The first of each pair is the deformable body, and the second a rod or a ball of an obstacle. `earlier` has what
/// the last step drew out.
pub(super) fn sunken_pairs(
    world: &mut World,
    rules: &Rules,
    intersections: &[ElementPair],
    earlier: &[DeepTangle],
) -> Result<Vec<ElementPair>, Error> {
    let is_thick_obstacle = |body: u32, world: &World| {
        let state = &world.bodies[body];
        !state.settings.is_dynamic()
            && state.largest_radius() > 0.0
            && state.shape().topology.has_scattered()
    };
    let tangled = HashSet::<u32>::from_iter(
        intersections
            .iter()
            .flat_map(|pair| pair.bodies)
            .filter(|&body| world.bodies[body].is_deformable()),
    );
    if (tangled.is_empty() && earlier.is_empty())
        || !world
            .bodies
            .iter()
            .any(|(body, _)| is_thick_obstacle(body, world))
    {
        return Ok(Vec::new());
    }
    let drawn = HashSet::<_>::from_iter(
        earlier
            .iter()
            .flat_map(|deep| deep.vertices().map(|vertex| (deep.owners, vertex))),
    );
    let gaps = Gaps {
        scale: SUNK,
        ..rules.gaps
    };
    let hits = world
        .all(Event::Closeness, &Rules { gaps, ..*rules })?
        .to_vec();
    let both_ways = hits
        .iter()
        .flat_map(|hit| [(hit.pair, [0, 1]), (hit.pair, [1, 0])]);
    let sunken = both_ways.filter_map(|(pair, sides)| {
        let (bodies, [own, other]) = (
            sides.each(|side| pair.bodies[side]),
            sides.each(|side| pair.primitives()[side]),
        );
        let is_rod = is_thick_obstacle(bodies[1], world)
            && world.bodies[bodies[1]]
                .shape()
                .topology
                .incident()
                .get(other[0])
                .is_empty();
        let counts = tangled.contains(&bodies[0]) || drawn.contains(&(bodies, own[0]));
        (is_rod && counts).then(|| ElementPair {
            bodies,
            elements: sides.each(|side| pair.elements()[side]),
        })
    });
    Ok(sunken.collect())
}
