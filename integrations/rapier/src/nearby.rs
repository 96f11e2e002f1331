//! The boxes of a step, and the pairs with a soft body that it has to sweep. Nothing else is mirrored.

use std::collections::BTreeSet;

use rapier3d::data::Index;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::*;

use crate::motions::{Motions, turn_between};
use crate::sets::Sets;
use crate::surface::Anchor;

/// Pairs of colliders, each with the smaller first. A mesh with self contacts is paired with itself.
pub(crate) type Pairs = BTreeSet<[Index; 2]>;

pub(crate) fn pair([a, b]: [ColliderHandle; 2]) -> [Index; 2] {
    [a.0.min(b.0), a.0.max(b.0)]
}

/// A collider, and a box round all of its step.
#[derive(Clone, Copy)]
pub(crate) struct Swept {
    pub collider: ColliderHandle,
    pub bounds: Aabb,
}

impl Swept {
    /// The poses and the centre are those of its body.
    pub fn rigid(collider: ColliderHandle, poses: [Pose; 2], centre: Vector, sets: &Sets) -> Self {
        let own = &sets.colliders[collider];
        let local = own.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
        let [from, to] = poses.map(|pose| own.shape().compute_aabb(&(pose * local)));
        let end = poses[1] * centre;
        // A half-space has no finite arm, and 0 times infinity is no number.
        let arm = (to.maxs - end).max(end - to.mins).length().min(1e18);
        // For a turn by θ, an arc is r (1 − cos(θ/2)) from its chord, which is less than r θ² / 8.
        let bounds = from
            .merged(&to)
            .loosened(turn_between(poses).powi(2) * arm / 8.0);
        Self { collider, bounds }
    }

    pub fn of_rigid_movers(sets: &Sets, motions: &Motions) -> Vec<Self> {
        let all = motions
            .rigid(sets.bodies)
            .filter(|(_, _, [start, end])| start != end)
            .flat_map(|(_, body, poses)| {
                let colliders = sets.rigid_colliders(body);
                colliders.map(move |own| Self::rigid(own, poses, body.local_center_of_mass(), sets))
            });
        all.collect()
    }
}

/// Each pair of a soft body's mesh and anything else whose boxes overlap, if either has moved.
pub(crate) fn with_surfaces(sets: &Sets, motions: &Motions) -> Pairs {
    let (mut surfaces, mut moved, mut with_themselves) = (Vec::new(), Vec::new(), Pairs::new());
    for (&index, tracks) in &motions.soft {
        let body = &sets.soft_bodies[SoftBodyHandle(index)];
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
            let (collider, bounds) = (mesh.collider(), from.merged(&to).loosened(sets.slop()));
            surfaces.push(Swept { collider, bounds });
            if tracks.start != tracks.end {
                moved.push(Swept { collider, bounds });
                with_themselves.extend(mesh.self_contacts_enabled().then_some([collider.0; 2]));
            }
        }
    }
    if surfaces.is_empty() {
        return Pairs::new();
    }
    let boxes = Vec::from_iter(surfaces.iter().map(|surface| surface.bounds));
    let (tree, mut pairs) = (
        Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
        Pairs::new(),
    );
    // Rapier's own tree finds what has not moved.
    for own in &moved {
        pairs.extend(
            sets.colliders_in(&own.bounds)
                .map(|other| pair([own.collider, other])),
        );
    }
    for mover in Swept::of_rigid_movers(sets, motions).iter().chain(&moved) {
        let found = tree.intersect_aabb(&mover.bounds);
        pairs.extend(found.map(|leaf| pair([surfaces[leaf as usize].collider, mover.collider])));
    }
    pairs.retain(|pair| pair[0] != pair[1] && sets.collide(pair.map(ColliderHandle)));
    &pairs | &with_themselves
}
