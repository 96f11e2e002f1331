//! Stops two rigid bodies at the first touch of their cores, as Rapier's own sweep would.
//!
//! A scene's response would let them slide on for the rest of the step, along the facets of their cores, and would
//! note only as many contacts as it needed. Here they go on together, and bounce off Rapier's own contact points
//! for that moment. It is a first guess: the sweep that follows certifies it.

use rapier3d::parry::query::sweep_toi::Sweep;
use rapier3d::parry::utils::PoseOpt;
use rapier3d::prelude::*;

use super::step::Step;
use crate::mirror::{Member, Mirror};
use crate::model::Key;
use crate::sets::Sets;
use crate::velocities::{Name, Term};

/// A body that takes more than this share of a correction stops turning at the touch. A much heavier one turns on.
const LIGHT: f32 = 0.25;

/// The cosine up to which one of Rapier's normals belongs to the same touch as the nearest.
const SAME_SIDE: f32 = 0.9;

pub(super) struct Touch {
    pub time: f32,
    pub colliders: [ColliderHandle; 2],
    /// On the two cores, in the world. A ball's is its centre.
    points: [Vector; 2],
    /// From the second to the first.
    normal: Vector,
    members: [Member; 2],
}

impl Touch {
    /// The first in a mirror of two bodies, unless it is at the start or neither gives way.
    pub fn first(mirror: &mut Mirror) -> Option<Self> {
        let impact = mirror
            .scene
            .first_impact()
            .ok()?
            .filter(|own| own.time() > 0.0)?;
        let (sides, contact) = (
            mirror.sides(impact.pair()),
            mirror.scene.contact(impact.pair(), impact.time()).ok()?,
        );
        let (members, vector) = (
            sides.map(|(key, _)| mirror.members[&key].clone()),
            |xyz: [f64; 3]| Vector::from(xyz.map(|x| x as f32)),
        );
        members
            .iter()
            .any(|own| own.settings.inverse_mass > 0.0)
            .then(|| Self {
                time: impact.time() as f32,
                colliders: sides.map(|(_, collider)| collider),
                points: contact.points().map(vector),
                normal: vector(contact.normal()),
                members,
            })
    }
}

impl Step<'_, '_> {
    /// Gives the bodies that it has moved.
    pub(super) fn land(&mut self, touch: &Touch) -> Vec<RigidBodyHandle> {
        let sets = &*self.sets;
        let keys = touch.colliders.map(|own| Key::of(own, sets));
        let members = touch.members.each_ref();
        let weights = members.map(|own| own.settings.inverse_mass);
        let shares = weights.map(|own| own / (weights[0] + weights[1]));
        let pivots = members.map(|own| own.settings.pivot);
        let paths = [0, 1].map(|side| match keys[side] {
            Key::Rigid(body) => self.motions.poses(RigidBodyHandle(body), sets.bodies),
            _ => [Pose::IDENTITY; 2],
        });
        let then = [0, 1].map(|side| {
            Sweep::from_poses(&paths[side][0], &paths[side][1], pivots[side])
                .transform_at(touch.time)
        });
        let centres = [0, 1].map(|side| paths[side][1] * pivots[side]);
        let rotations = [0, 1].map(|side| {
            if shares[side] > LIGHT {
                then[side].rotation
            } else {
                paths[side][1].rotation
            }
        });
        let [first, second] = [0, 1].map(|side| {
            centres[side]
                + rotations[side]
                    * (then[side].inverse_transform_point(touch.points[side]) - pivots[side])
        });
        let poses = [0, 1].map(|side| {
            let own = &sets.colliders[touch.colliders[side]];
            let local = own
                .position_wrt_parent()
                .filter(|_| matches!(keys[side], Key::Rigid(_)));
            local.map_or(*own.position(), |local| then[side] * local)
        });
        // A core's facet has another normal than the round shape, so the true shapes are asked twice.
        let depth = members[0].model.depth + members[1].model.depth;
        let guess = Manifold {
            normal: touch.normal,
            distance: depth + sets.slop(),
            points: vec![touch.points[0].midpoint(touch.points[1])],
        };
        let Manifold {
            normal,
            distance,
            points,
        } = (0..2).fold(guess, |guess, _| {
            guess.refined(touch.colliders, poses, sets)
        });
        let lack = (touch.points[0] - touch.points[1]) + normal * distance - (first - second);
        for point in points {
            let terms = [0, 1].map(|side| {
                let Key::Rigid(body) = keys[side] else {
                    return None;
                };
                Some(Term {
                    mover: Name::Body(body),
                    weight: [1.0, -1.0][side],
                    arm: point - then[side] * pivots[side],
                })
            });
            self.add_contact(
                touch.colliders,
                terms.into_iter().flatten().collect(),
                normal,
            );
        }
        let mut moved = Vec::new();
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            if let (Key::Rigid(body), true) = (keys[side], shares[side] > 0.0) {
                self.place(
                    RigidBodyHandle(body),
                    centres[side] + lack * (sign * shares[side]),
                    rotations[side],
                );
                self.progress.pushed.insert(keys[side]);
                moved.push(RigidBodyHandle(body));
            }
        }
        moved
    }
}

/// How the true shapes meet at the moment of a touch.
struct Manifold {
    /// From the second to the first.
    normal: Vector,
    /// How far the first has to move along it, to be as far away as Rapier lets things overlap.
    distance: f32,
    points: Vec<Vector>,
}

impl Manifold {
    /// Asks Rapier about the shapes when they are drawn that far apart, since triangles that intersect have no useful
    /// normal. If it has no contacts for them, the guess stands.
    fn refined(
        self,
        colliders: [ColliderHandle; 2],
        [first, second]: [Pose; 2],
        sets: &Sets,
    ) -> Self {
        let manifolds = sets.manifolds(
            colliders,
            [
                first.append_translation(self.normal * self.distance),
                second,
            ],
        );
        let found = manifolds.iter().flat_map(|own| {
            let pose = own.subshape_pos1().prepend_to(&first);
            own.points
                .iter()
                .map(move |point| (point.dist, pose * point.local_p1, -own.data.normal))
        });
        let facing = found.filter(|own| own.2.dot(self.normal) > SAME_SIDE);
        let Some((least, _, normal)) = facing.clone().min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self;
        };
        Self {
            normal: if least > 0.0 { normal } else { self.normal },
            distance: self.distance + (sets.slop() - least).clamp(0.0, sets.reach()),
            points: facing
                .filter(|own| own.0 <= least + sets.slop())
                .map(|own| own.1)
                .collect(),
        }
    }
}
