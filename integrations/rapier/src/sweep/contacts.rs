//! Puts a scene's contacts in terms of Rapier's particles and bodies, and sets their velocities.

use std::f32::consts::FRAC_PI_4;

use ccd::response::Impulse;
use ccd::scene;
use rapier3d::prelude::*;

use super::state::{Subject, Sweep, TAUT_GIVE};
use crate::model::Key;
use crate::nearby::pair;
use crate::surface::has_skin;
use crate::velocities::{Contact, Mover, Name, Term, Velocities};

impl Sweep<'_, '_> {
    pub(super) fn note(&mut self, impulse: &Impulse<scene::Pair>) {
        let [(first, a), (second, b)] = self.mirror.sides(impulse.pair());
        self.report.stopped.push(pair([a, b]).map(ColliderHandle));
        let is_pushed = |key| self.progress.pushed.contains(&key);
        if first != second && is_pushed(first) && is_pushed(second) {
            self.progress.dragged.extend([first, second]);
        }
        let is_ground = |key: &Key| self.mirror.members[key].model.is_ground;
        self.mirror
            .carrying
            .extend([first, second].into_iter().filter(is_ground));
        let contact = self.contact(impulse);
        self.progress.contacts.push(contact);
    }

    fn contact(&self, impulse: &Impulse<scene::Pair>) -> Contact<Name> {
        let (found, normal) = (
            impulse.pair(),
            Vector::from(impulse.normal().map(|x| x as f32)),
        );
        let (sides, scene) = (self.mirror.sides(found), &self.mirror.scene);
        let mut terms = Vec::new();
        for ((key, _), sign) in sides.into_iter().zip([1.0, -1.0]) {
            let member = &self.mirror.members[&key];
            let points = found.points().into_iter().zip(impulse.weights());
            let points = points.map(|((_, vertex), weight)| (vertex as usize, weight as f32));
            let points = points.filter(|&(_, weight)| weight * sign > 0.0);
            if let Some(surface) = &member.model.surface {
                for (vertex, weight) in points {
                    terms.extend(
                        surface.anchors[vertex]
                            .terms()
                            .map(|(particle, share)| Term {
                                mover: Name::Particle(surface.body.0, particle as u32),
                                weight: weight * share,
                                arm: Vector::ZERO,
                            }),
                    );
                }
            } else if let (Key::Rigid(body), Ok(local), Ok((_, rotation))) = (
                key,
                scene.positions(member.handle),
                scene.pose(member.handle),
            ) {
                let arm = |(vertex, weight): (usize, f32)| {
                    let radius = member.model.radii.get(vertex).copied().unwrap_or(0.0);
                    let arm = Rotation::from_array(rotation)
                        * (Vector::from(local[vertex]) - member.settings.pivot);
                    arm * weight.abs() - normal * (radius * weight)
                };
                terms.push(Term {
                    mover: Name::Body(body),
                    weight: sign,
                    arm: points.map(arm).sum(),
                });
            }
        }
        let [a, b] = sides.map(|(_, collider)| self.sets.colliders[collider].material());
        let combine = CoefficientCombineRule::combine;
        let restitution = combine(
            a.restitution,
            b.restitution,
            a.restitution_combine_rule,
            b.restitution_combine_rule,
        );
        Contact {
            terms,
            normal,
            friction: combine(
                a.friction,
                b.friction,
                a.friction_combine_rule,
                b.friction_combine_rule,
            )
            .max(0.0),
            restitution: match self.subject {
                Subject::SoftBodies => 0.0,
                Subject::Bullets(_) => restitution.max(0.0),
            },
        }
    }

    pub(super) fn set_velocities(&mut self) {
        let mut velocities = Velocities::default();
        for contact in &self.progress.contacts {
            velocities.add_contact(contact, |name| self.mover(name));
        }
        let bodies = self.progress.moved.keys().map(|&body| Name::Body(body));
        let particles = self.mirror.surfaces().flat_map(|surface| {
            let corrected = self.motions.soft[&surface.body.0].corrected();
            corrected.map(|particle| Name::Particle(surface.body.0, particle as u32))
        });
        for name in bodies.chain(particles) {
            velocities.add_mover(name, |name| self.mover(name));
        }
        for (name, mover) in velocities.solve() {
            match name {
                Name::Particle(body, particle) => {
                    let handle = SoftBodyHandle(body);
                    self.sets.soft_bodies[handle]
                        .set_particle_velocity(particle as usize, mover.linear);
                    self.report.particles.push((handle, particle));
                }
                Name::Body(body) => {
                    let own = &mut self.sets.bodies[RigidBodyHandle(body)];
                    own.set_linvel(mover.linear, true);
                    own.set_angvel(mover.angular, true);
                    self.report.bodies.push(RigidBodyHandle(body));
                }
            }
        }
    }

    /// An obstacle's velocity is that of its step, whatever Rapier has noted for the next.
    fn mover(&self, name: Name) -> Mover {
        let rate = self.sets.integration_parameters.inv_dt();
        let obstacle = |linear, angular| Mover {
            linear,
            angular,
            inverse_mass: Vector::ZERO,
            inverse_inertia: Matrix::ZERO,
            fastest_turn: f32::INFINITY,
            correction: Some(Vector::ZERO),
        };
        match name {
            Name::Particle(body, index) => {
                let (tracks, index) = (&self.motions.soft[&body], index as usize);
                let own = &self.sets.soft_bodies[SoftBodyHandle(body)];
                let is_pushed = |mesh: &SoftCollisionMesh| {
                    self.progress
                        .pushed
                        .contains(&Key::Surface(mesh.collider().0))
                };
                let particle = &own.particles()[index];
                if particle.is_pinned() || !own.meshes().any(is_pushed) {
                    return obstacle(
                        (tracks.end[index] - tracks.start[index]) * rate,
                        Vector::ZERO,
                    );
                }
                if let Some(&pin) = self.progress.taut.get(&body) {
                    return Mover {
                        inverse_mass: Vector::splat(TAUT_GIVE * particle.inv_mass()),
                        ..obstacle((tracks.end[pin] - tracks.start[pin]) * rate, Vector::ZERO)
                    };
                }
                Mover {
                    inverse_mass: Vector::splat(particle.inv_mass()),
                    correction: (!has_skin(own))
                        .then(|| (tracks.end[index] - tracks.target[index]) * rate),
                    ..obstacle(particle.velocity(), Vector::ZERO)
                }
            }
            Name::Body(index) => {
                let (handle, bodies) = (RigidBodyHandle(index), &*self.sets.bodies);
                let (body, [start, end]) = (&bodies[handle], self.motions.poses(handle, bodies));
                let (masses, pivot) = (body.mass_properties(), body.local_center_of_mass());
                if !self.progress.pushed.contains(&Key::Rigid(index)) {
                    let turn = end.rotation * start.rotation.inverse();
                    let turn = if turn.w < 0.0 { -turn } else { turn };
                    return obstacle(
                        (end * pivot - start * pivot) * rate,
                        turn.to_scaled_axis() * rate,
                    );
                }
                let asked = self.progress.moved.get(&index);
                // A bullet's contacts make it bounce, and taking its correction would leave them nothing to do.
                let is_own = |term: &Term<Name>| term.mover == name;
                let has_contact = || {
                    self.progress
                        .contacts
                        .iter()
                        .any(|own| own.terms.iter().any(is_own))
                };
                let asked =
                    asked.filter(|_| matches!(self.subject, Subject::SoftBodies) || !has_contact());
                let tensor = masses.effective_world_inv_inertia;
                let [x, y, z] = Vector::AXES.map(|axis| tensor.mul_vec(axis));
                Mover {
                    inverse_mass: masses.effective_inv_mass,
                    inverse_inertia: Matrix::from_cols(x, y, z),
                    fastest_turn: if body.is_fast_rotation_allowed() {
                        f32::INFINITY
                    } else {
                        FRAC_PI_4 * rate
                    },
                    correction: Some(
                        asked.map_or(Vector::ZERO, |&asked| (end * pivot - asked) * rate),
                    ),
                    ..obstacle(body.linvel(), body.angvel())
                }
            }
        }
    }
}
