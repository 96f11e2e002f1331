//! How far a soft body that is held somewhere can be dragged.

use rapier3d::prelude::*;

use crate::motions::Tracks;
use crate::sets::Sets;

/// A correction pulls the neighbouring particles along, so that edges stay within this multiple of their length
/// at rest. What is kinematic and pulls much further is let go.
pub(crate) const MOST_STRETCH: f32 = 1.5;

/// The most of its excess that a taut body takes back in a step, up to Rapier's allowed error. More would toss what lies on it.
const RECOVERY: f32 = 1.0 / 16.0;

pub(crate) fn is_anchored(body: &SoftBody) -> bool {
    !body.particle_attachments().is_empty()
        || body.particles().iter().any(SoftBodyParticle::is_pinned)
}

/// The velocity that a body's touched particles must take, if one of them is as far from its nearest pin as the
/// limit allows. It is the pin's, and a little towards the pin, or a load would creep ever lower. It is a length per step.
///
/// The scene corrects positions alone. Velocities have to know this too, or a heavy ball would take the few light
/// particles that it touches for all that is in its way, and keep its speed.
pub(crate) fn taut_velocity(
    body: &SoftBody,
    sets: &Sets,
    tracks: &Tracks,
    particles: impl Iterator<Item = usize>,
) -> Option<Vector> {
    let (starts, ends) = (&tracks.start, &tracks.end);
    let is_obstacle = |holder| {
        sets.bodies
            .get(holder)
            .is_some_and(|own: &RigidBody| !own.is_dynamic())
    };
    let attached = body
        .particle_attachments()
        .iter()
        .filter(|own| is_obstacle(own.body));
    let pinned = (0..body.num_particles()).filter(|&own| body.particles()[own].is_pinned());
    let pins = Vec::from_iter(pinned.chain(attached.map(|own| own.particle as usize)));
    let at_rest = |a: usize, b: usize| {
        body.particles()[a]
            .rest_position()
            .distance(body.particles()[b].rest_position())
    };
    let is_stretched =
        |a: usize, b: usize| ends[a].distance(ends[b]) > MOST_STRETCH * at_rest(a, b);
    // What is curved at rest can unroll and get that far with no strain.
    let mut edges = body
        .edges()
        .iter()
        .map(|edge| edge.vertices.map(|own| own as usize));
    if pins.is_empty() || !edges.any(|[a, b]| is_stretched(a, b)) {
        return None;
    }
    let nearest_pin = |own: usize| {
        pins.iter()
            .copied()
            .min_by(|&a, &b| at_rest(own, a).total_cmp(&at_rest(own, b)))
    };
    let mut tied = particles.filter_map(|own| Some((own, nearest_pin(own)?)));
    let (own, pin) = tied.find(|&(own, pin)| is_stretched(own, pin))?;
    let (way, length) = (ends[pin] - ends[own]).normalize_and_length();
    let excess = length - MOST_STRETCH * at_rest(own, pin);
    Some(ends[pin] - starts[pin] + way * sets.slop().min(RECOVERY * excess))
}
