//! Makes the collision events of a step describe the paths that were taken.
//!
//! Rapier has sent events for the sensors that its own paths went through, and knows nothing of a bounce.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rapier3d::data::Index;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes, intersection_test};
use rapier3d::prelude::*;

use crate::motions::Motions;
use crate::nearby::{Pairs, Swept, pair};
use crate::report::{Event, Report};
use crate::sets::Sets;

#[derive(Clone, Default)]
pub(crate) struct Events {
    /// The pairs whose start the guard has sent, and in which Rapier has no contact yet.
    announced: Pairs,
}

impl Events {
    /// `moved` has the poses that Rapier gave to the bodies that the guard has moved since. While something
    /// is dozing, ground carries nothing, which is not the end of a contact.
    pub fn report(
        &mut self,
        is_dozing: bool,
        moved: &BTreeMap<Index, Pose>,
        sets: &Sets,
        motions: &Motions,
        report: &mut Report,
    ) {
        let stopped = Pairs::from_iter(report.stopped.iter().map(|&own| pair(own)));
        let earlier = self.announced.clone();
        self.announced.retain(|key| {
            let colliders = key.map(ColliderHandle);
            report.void_events.insert(*key);
            if !colliders.iter().all(|&own| sets.colliders.contains(own)) {
                report
                    .events
                    .push(Event::stop(colliders, CollisionEventFlags::REMOVED));
                return false;
            }
            // Once Rapier has a contact, the end of it is Rapier's to send.
            if sets.are_in_contact(colliders) {
                return false;
            }
            let is_idle = |own| {
                sets.parent(own)
                    .is_none_or(|body| body.is_fixed() || body.is_sleeping())
            };
            let goes_on = is_dozing || stopped.contains(key) || colliders.into_iter().all(is_idle);
            report
                .events
                .extend((!goes_on).then(|| Event::stop(colliders, CollisionEventFlags::empty())));
            goes_on
        });
        for &key in stopped.difference(&earlier) {
            let colliders = key.map(ColliderHandle);
            let is_rigid = colliders.iter().all(|&own| sets.mesh(own).is_none());
            if is_rigid && wants_events(colliders, sets) && !sets.are_in_contact(colliders) {
                self.announced.insert(key);
                report
                    .events
                    .push(Event::start(colliders, CollisionEventFlags::empty()));
            }
        }
        report_sensors(moved, sets, motions, report);
    }
}

fn wants_events(colliders: [ColliderHandle; 2], sets: &Sets) -> bool {
    let wants = |&own: &ColliderHandle| {
        sets.colliders[own]
            .active_events()
            .contains(ActiveEvents::COLLISION_EVENTS)
    };
    colliders.iter().any(wants)
}

/// Takes back the passes through sensors on the paths that were left, and adds those on the new ones. A path
/// that starts or ends in a sensor is no pass: Rapier's narrow phase sees that by itself.
fn report_sensors(
    moved: &BTreeMap<Index, Pose>,
    sets: &Sets,
    motions: &Motions,
    report: &mut Report,
) {
    let mut seen = Pairs::new();
    for (&index, &asked) in moved {
        let (body, [start, end]) = (
            &sets.bodies[RigidBodyHandle(index)],
            motions.poses(RigidBodyHandle(index), sets.bodies),
        );
        for &own in body.colliders() {
            let collider = &sets.colliders[own];
            let [old, new] = [asked, end]
                .map(|to| Swept::rigid(own, [start, to], body.local_center_of_mass(), sets).bounds);
            for handle in sets.colliders_in(&old.merged(&new)) {
                let (other, colliders) = (&sets.colliders[handle], [own, handle]);
                if !(collider.is_sensor() || other.is_sensor())
                    || !wants_events(colliders, sets)
                    || !sets.sense(colliders)
                    || !seen.insert(pair(colliders))
                {
                    continue;
                }
                let ([from, to], [other_from, other_to]) = (
                    motions.collider_poses(own, sets),
                    motions.collider_poses(handle, sets),
                );
                if overlap(collider, &from, other, &other_from) {
                    continue;
                }
                if old.intersects(&other.compute_aabb()) {
                    report.void_events.insert(pair(colliders));
                }
                let [way, other_way] = [
                    to.translation - from.translation,
                    other_to.translation - other_from.translation,
                ];
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                let cast = cast_shapes(
                    &from,
                    way,
                    collider.shape(),
                    &other_from,
                    other_way,
                    other.shape(),
                    options,
                );
                if matches!(cast, Ok(Some(_))) && !overlap(collider, &to, other, &other_to) {
                    let sensor = CollisionEventFlags::SENSOR;
                    report.events.extend([
                        Event::start(colliders, sensor),
                        Event::stop(colliders, sensor),
                    ]);
                }
            }
        }
    }
}

fn overlap(a: &Collider, a_pose: &Pose, b: &Collider, b_pose: &Pose) -> bool {
    intersection_test(a_pose, a.shape(), b_pose, b.shape()).is_ok_and(|hit| hit.intersecting)
}

/// Stands between Rapier and the caller's handler, and keeps back the events that the guard may make void.
pub(crate) struct Relay<'a> {
    handler: &'a dyn EventHandler,
    announced: Pairs,
    kept: Mutex<Vec<CollisionEvent>>,
}

fn pair_of(event: CollisionEvent) -> [Index; 2] {
    pair([event.collider1(), event.collider2()])
}

impl<'a> Relay<'a> {
    pub fn new(handler: &'a dyn EventHandler, events: &Events) -> Self {
        Self {
            handler,
            announced: events.announced.clone(),
            kept: Mutex::default(),
        }
    }

    /// Sends what was kept and still holds, and then the guard's own.
    pub fn finish(self, report: &Report, sets: &Sets) {
        for event in report.correct_events(self.kept.into_inner().unwrap_or_default()) {
            let contacts = (!event.sensor() && !event.removed()).then(|| contacts_now(event, sets));
            self.handler.handle_collision_event(
                sets.bodies,
                sets.colliders,
                event,
                contacts.as_ref(),
            );
        }
    }
}

/// A pair with the points at which its colliders now touch, for handlers that look for the place of a hit.
fn contacts_now(event: CollisionEvent, sets: &Sets) -> ContactPair {
    let mut pair = ContactPair::default();
    (pair.collider1, pair.collider2) = (event.collider1(), event.collider2());
    if let PairContacts::Rigid(contacts) = &mut pair.contacts {
        let colliders = [event.collider1(), event.collider2()];
        contacts.manifolds = sets.manifolds(
            colliders,
            colliders.map(|own| *sets.colliders[own].position()),
        );
    }
    pair
}

impl EventHandler for Relay<'_> {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        contacts: Option<&ContactPair>,
    ) {
        if self.announced.contains(&pair_of(event)) {
            return;
        }
        if event.sensor()
            && !event.removed()
            && let Ok(mut kept) = self.kept.lock()
        {
            let [a, b] = [event.collider1(), event.collider2()].map(|own| &colliders[own]);
            // Only Rapier's sweep starts a pair that does not overlap, and it stops that pair at once.
            let is_pass = event.started() && !overlap(a, a.position(), b, b.position());
            if is_pass || kept.iter().any(|&own| pair_of(own) == pair_of(event)) {
                return kept.push(event);
            }
        }
        self.handler
            .handle_collision_event(bodies, colliders, event, contacts);
    }

    fn handle_contact_force_event(
        &self,
        dt: Real,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        contacts: &ContactPair,
        force: Real,
    ) {
        self.handler
            .handle_contact_force_event(dt, bodies, colliders, contacts, force);
    }

    fn handle_soft_body_tear_event(&self, soft_bodies: &SoftBodySet, event: &SoftBodyTearEvent) {
        self.handler.handle_soft_body_tear_event(soft_bodies, event);
    }
}
