//! How far a pinned soft body can be dragged.
//!
//! A sweep knows masses and no elasticity, so a heavy ball would carry a few light particles away for
//! ever. Each particle is therefore tethered to its nearest pin, by the length of the material between
//! them. Cloth solvers know this as a long-range attachment.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rapier3d::prelude::*;

use crate::motions::Tracks;

/// The guard may stretch a path to this many times its length at rest, or as far as Rapier has.
const MOST_STRETCH: f32 = 1.5;

/// The share of its excess by which a particle that starts beyond its tether is drawn back in a step. All
/// at once would toss what lies on it.
const RECOVERY: f32 = 1.0 / 16.0;

/// Draws the corrected particles back within their tethers. If any was outside, gives its pin.
pub(crate) fn tighten(
    body: &SoftBody,
    bodies: &RigidBodySet,
    tracks: &mut Tracks,
) -> Option<usize> {
    let is_obstacle = |holder| {
        bodies
            .get(holder)
            .is_some_and(|own: &RigidBody| !own.is_dynamic())
    };
    let attached = body
        .particle_attachments()
        .iter()
        .filter(|own| is_obstacle(own.body));
    let pinned = (0..body.num_particles()).filter(|&own| body.particles()[own].is_pinned());
    let pins = Vec::from_iter(pinned.chain(attached.map(|own| own.particle as usize)));
    if pins.is_empty() {
        return None;
    }
    let (tethers, mut taut) = (tethers(body, tracks, &pins), None);
    for particle in Vec::from_iter(tracks.corrected()) {
        let Some((length, pin)) = tethers[particle] else {
            continue;
        };
        let excess = tracks.start[particle].distance(tracks.start[pin]) - length;
        let length = length + (1.0 - RECOVERY) * excess.max(0.0);
        let arm = tracks.end[particle] - tracks.target[pin];
        if arm.length() > length && pin != particle {
            tracks.end[particle] = tracks.target[pin] + arm.clamp_length_max(length);
            taut = Some(pin);
        }
    }
    taut
}

/// The length and the pin of each particle's tether, by Dijkstra's method.
fn tethers(body: &SoftBody, tracks: &Tracks, pins: &[usize]) -> Vec<Option<(f32, usize)>> {
    let mut adjacent = vec![Vec::new(); body.num_particles()];
    for corners in tracks.lineage.elements() {
        for &own in corners {
            adjacent[own as usize].extend_from_slice(corners);
        }
    }
    let rest = |particle: usize| body.particles()[particle].rest_position();
    let mut tethers = vec![None; adjacent.len()];
    // The bits of floats that are not negative are in the same order as the floats.
    let mut front = BinaryHeap::from_iter(pins.iter().map(|&pin| Reverse((0, pin, pin))));
    let mut least = vec![f32::INFINITY; adjacent.len()];
    while let Some(Reverse((length, own, pin))) = front.pop() {
        if tethers[own].is_some() {
            continue;
        }
        let length = f32::from_bits(length);
        tethers[own] = Some((length, pin));
        for next in adjacent[own].iter().map(|&next| next as usize) {
            let stretched = tracks.target[own].distance(tracks.target[next]);
            let total = length + stretched.max(MOST_STRETCH * rest(own).distance(rest(next)));
            if total < least[next] {
                least[next] = total;
                front.push(Reverse((total.to_bits(), next, pin)));
            }
        }
    }
    tethers
}
