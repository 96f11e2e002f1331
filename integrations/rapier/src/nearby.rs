//! Which pairs of colliders a step has to sweep. Nothing else is mirrored, or costs anything.

use std::collections::BTreeSet;

use rapier3d::data::Index;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::*;

use crate::motions::Motions;
use crate::sets::Sets;
use crate::surface::Anchor;

/// Pairs of colliders, each with the smaller first. A mesh with self contacts is paired with itself.
pub(crate) type Pairs = BTreeSet<[Index; 2]>;

pub(crate) fn pair([a, b]: [ColliderHandle; 2]) -> [Index; 2] {
    [a.0.min(b.0), a.0.max(b.0)]
}

/// A collider's step.
#[derive(Clone, Copy)]
struct Swept {
    collider: ColliderHandle,
    /// Round all of it.
    bounds: Aabb,
    /// It moves enough to hit what is still.
    is_seeking: bool,
    /// How far a rigid body's centre moves, and the most that its turn adds for any point.
    shift: Vector,
    swing: f32,
}

impl Swept {
    fn straight(collider: ColliderHandle, bounds: Aabb, is_seeking: bool) -> Self {
        Self {
            collider,
            bounds,
            is_seeking,
            shift: Vector::ZERO,
            swing: 0.0,
        }
    }

    fn rigid(collider: ColliderHandle, poses: [Pose; 2], centre: Vector, sets: &Sets) -> Self {
        let own = &sets.colliders[collider];
        let local = own.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
        let [from, to] = poses.map(|pose| own.shape().compute_aabb(&(pose * local)));
        let [start, end] = poses.map(|pose| pose * centre);
        // A half-space has no finite arm, and 0 times infinity is no number.
        let arm = (to.maxs - end).max(end - to.mins).length().min(1e18);
        // For a turn by θ this is 2 sin(θ/4). A point moves by 2 r sin(θ/2), which is at most twice that
        // times r, and its arc is r (1 − cos(θ/2)) from its chord, which is half the square times r.
        let [q, r] = poses.map(|pose| pose.rotation);
        let chord = (q - r).length().min((q + r).length());
        Self {
            shift: end - start,
            swing: 2.0 * chord * arm,
            ..Self::straight(
                collider,
                from.merged(&to).loosened(0.5 * chord * chord * arm),
                true,
            )
        }
    }

    fn travel(&self) -> f32 {
        self.shift.length() + self.swing
    }
}

/// The colliders of some rigid bodies, in the order of their handles.
fn sweep<'a>(bodies: impl Iterator<Item = (&'a RigidBody, [Pose; 2])>, sets: &Sets) -> Vec<Swept> {
    let mut swept = Vec::new();
    for (body, poses) in bodies {
        let colliders = body.colliders().iter().copied();
        let rigid = colliders.filter(|&own| sets.is_solid(own) && sets.mesh(own).is_none());
        swept.extend(rigid.map(|own| Swept::rigid(own, poses, body.local_center_of_mass(), sets)));
    }
    swept.sort_unstable_by_key(|own| own.collider.0);
    swept
}

fn rigid_movers(sets: &Sets, motions: &Motions) -> Vec<Swept> {
    sweep(
        motions
            .rigid(sets.bodies)
            .filter(|(_, [start, end])| start != end),
        sets,
    )
}

/// Each pair of a seeker and anything else whose boxes overlap, if either has moved. Rapier's own tree
/// finds what has not.
fn near(
    seekers: &[Swept],
    rigid_movers: &[Swept],
    sets: &Sets,
) -> impl Iterator<Item = [Index; 2]> + use<> {
    let margin = sets.integration_parameters.allowed_linear_error().max(0.0);
    let boxes = Vec::from_iter(seekers.iter().map(|seeker| seeker.bounds.loosened(margin)));
    let (tree, mut pairs) = (
        Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
        Vec::new(),
    );
    let moved = seekers.iter().filter(|seeker| seeker.is_seeking);
    for seeker in moved.clone() {
        let others = sets
            .colliders_in(seeker.bounds.loosened(margin))
            .into_iter();
        pairs.extend(others.map(|other| pair([seeker.collider, other])));
    }
    for mover in rigid_movers
        .iter()
        .chain(moved.filter(|own| sets.mesh(own.collider).is_some()))
    {
        let found = tree.intersect_aabb(&mover.bounds);
        pairs.extend(found.map(|leaf| pair([seekers[leaf as usize].collider, mover.collider])));
    }
    pairs.retain(|[a, b]| a != b);
    pairs.sort_unstable();
    pairs.dedup();
    pairs.into_iter()
}

/// The pairs with a mesh of a soft body.
pub(crate) fn with_surfaces(sets: &Sets, motions: &Motions) -> Pairs {
    let (mut surfaces, mut with_themselves) = (Vec::new(), Pairs::new());
    for (&index, tracks) in &motions.soft {
        let (body, has_moved) = (
            &sets.soft_bodies[SoftBodyHandle(index)],
            tracks.start != tracks.end,
        );
        let colliding = body
            .meshes()
            .filter(|mesh| sets.colliders.contains(mesh.collider()));
        for mesh in colliding.filter(|mesh| sets.is_solid(mesh.collider())) {
            // A skin may stick out of its cells.
            let [from, to] =
                [&tracks.start, &tracks.end].map(|particles| match mesh.is_skinned() {
                    true => Aabb::from_points(
                        Anchor::all(body, mesh).map(|own| own.position(particles)),
                    ),
                    false => Aabb::from_points(particles.iter().copied()),
                });
            let (collider, bounds) = (mesh.collider(), from.merged(&to));
            surfaces.push(Swept::straight(collider, bounds, has_moved));
            if has_moved && mesh.self_contacts_enabled() {
                with_themselves.insert([collider.0; 2]);
            }
        }
    }
    if surfaces.is_empty() {
        return Pairs::new();
    }
    let pairs = near(&surfaces, &rigid_movers(sets, motions), sets);
    let colliding = pairs.filter(|pair| sets.collide(pair.map(ColliderHandle)));
    colliding.chain(with_themselves).collect()
}

/// The rigid pairs with a body that has CCD enabled, if they are fast and Rapier does not sweep them.
///
/// They are fast if the step closes them by more than the thinner of the two is thick. Rapier parts any
/// smaller overlap the right way. Pairs in contact are Rapier's too, unless they were `watched` in the
/// last step: a body that is still arriving touches with one corner, while the rest of it swings on.
pub(crate) fn of_bullets(watched: &Pairs, sets: &Sets, motions: &Motions) -> Pairs {
    let with_ccd = || {
        motions
            .rigid(sets.bodies)
            .filter(|(body, _)| body.is_ccd_enabled())
    };
    if with_ccd().next().is_none() {
        return Pairs::new();
    }
    // Rapier's contacts reach this far, so they catch anything slower.
    let reach = sets.integration_parameters.prediction_distance();
    let half_thickness = |own: ColliderHandle| sets.colliders[own].shape().ccd_thickness();
    let has_ccd = |own| sets.parent(own).is_some_and(RigidBody::is_ccd_enabled);
    let is_fast = |own: &Swept| own.travel() > reach.max(half_thickness(own.collider));
    let movers = rigid_movers(sets, motions);
    let may_be_struck = movers
        .iter()
        .any(|own| is_fast(own) && !has_ccd(own.collider));
    let mut seekers = sweep(
        with_ccd().filter(|(_, [start, end])| may_be_struck || start != end),
        sets,
    );
    seekers.retain_mut(|own| {
        own.is_seeking = is_fast(own) || (own.travel() > 0.0 && sets.is_mesh(own.collider));
        own.is_seeking || may_be_struck
    });

    let step_of = |collider: ColliderHandle| match movers
        .binary_search_by_key(&collider.0, |own| own.collider.0)
    {
        Ok(index) => movers[index],
        Err(_) => Swept::straight(collider, Aabb::new_invalid(), false),
    };
    // Rapier sweeps a bullet against where the other body ends, which is right if that is still.
    let is_swept = |own, other: Swept| {
        is_bullet(own, sets)
            && !sets.is_mesh(own)
            && !is_bullet(other.collider, sets)
            && other.travel() <= reach
    };
    let is_missed = |key: &[Index; 2]| {
        let pair @ [a, b] = key.map(ColliderHandle);
        let [first, second] = pair.map(step_of);
        let closing = first.shift.distance(second.shift) + first.swing + second.swing;
        let contact = || sets.narrow_phase.contact_pair(a, b);
        closing > reach.max(2.0 * half_thickness(a).min(half_thickness(b)))
            && !(is_swept(a, second) || is_swept(b, first))
            && (watched.contains(key)
                || !contact().is_some_and(ContactPair::has_any_active_contact))
    };
    let is_carried = |own: ColliderHandle, other| {
        sets.is_ground(other) && sets.colliders[own].shape().as_trimesh().is_some()
    };
    let is_free = |own: ColliderHandle| {
        sets.colliders[own]
            .parent()
            .is_some_and(|body| sets.is_free(body))
    };
    let wanted = near(&seekers, &movers, sets).filter(|key| {
        let pair @ [a, b] = key.map(ColliderHandle);
        (is_missed(key) || is_carried(a, b) || is_carried(b, a))
            && pair.iter().all(|&own| sets.mesh(own).is_none())
            && (is_free(a) || is_free(b))
            && sets.collide(pair)
    });
    wanted.collect()
}

fn is_bullet(collider: ColliderHandle, sets: &Sets) -> bool {
    sets.parent(collider)
        .is_some_and(|body| body.is_dynamic() && body.is_ccd_enabled())
}
