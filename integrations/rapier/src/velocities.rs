//! Gives what was stopped the velocities that go with it.
//!
//! A scene corrects positions only. The change of position over the step's length would be a poor
//! change of velocity: Rapier's substeps may have slowed a particle already, and it would be thrown
//! back. So each stage here keeps momentum and, unless an obstacle is pushing, never adds energy.

use std::collections::BTreeMap;

use rapier3d::data::Index;
use rapier3d::prelude::*;

/// A few contacts get many passes. Where there are many, the next step goes on from this one's result.
const PASSES: [usize; 2] = [3, 64];
const RELAXATIONS: usize = 4096;

/// The share of the fastest approach that counts as settled.
const SETTLED: f32 = 1e-4;

/// Something that has a velocity of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Particle(Index, u32),
    Body(Index),
}

#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub linear: Vector,
    pub angular: Vector,
    /// For each axis. These are 0 for an obstacle.
    pub inverse_mass: Vector,
    pub inverse_inertia: Matrix,
    /// Rapier would slow any faster turn to this.
    pub fastest_turn: f32,
    /// How far the sweep has moved it, over the step's length. `None` under a skin, where the cells only
    /// follow what the impulses did, so that their corrections would not keep momentum.
    pub correction: Option<Vector>,
}

/// One mover's part in a contact.
#[derive(Clone, Copy)]
pub(crate) struct Term<M> {
    pub mover: M,
    /// Those of the first side sum to 1, and those of the second to −1. Fixed things have none.
    pub weight: f32,
    /// From a rigid body's centre of mass.
    pub arm: Vector,
}

pub(crate) struct Contact<M> {
    pub terms: Vec<Term<M>>,
    /// From the second side to the first.
    pub normal: Vector,
    pub friction: f32,
    pub restitution: f32,
}

#[derive(Default)]
pub(crate) struct Velocities {
    numbers: BTreeMap<Name, usize>,
    movers: Vec<Mover>,
    contacts: Vec<Contact<usize>>,
}

impl Velocities {
    pub fn add_mover(&mut self, name: Name, mover: impl FnOnce(Name) -> Mover) -> usize {
        *self.numbers.entry(name).or_insert_with(|| {
            self.movers.push(mover(name));
            self.movers.len() - 1
        })
    }

    pub fn add_contact(&mut self, contact: &Contact<Name>, mover: impl Fn(Name) -> Mover) {
        let mut terms = Vec::<Term<usize>>::new();
        for &Term {
            mover: name,
            weight,
            arm,
        } in &contact.terms
        {
            let mover = self.add_mover(name, &mover);
            // The vertices of a skin share particles, and a contact's mass is right only if each counts once.
            match terms.iter_mut().find(|own| own.mover == mover) {
                Some(own) => own.weight += weight,
                None => terms.push(Term { mover, weight, arm }),
            }
        }
        let contact = Contact {
            terms,
            normal: contact.normal,
            friction: contact.friction,
            restitution: contact.restitution,
        };
        self.contacts.push(contact);
    }

    /// The new velocities.
    pub fn solve(mut self) -> impl Iterator<Item = (Name, Mover)> {
        self.take_corrections();
        let mut pushes = self.stop();
        if self.limit_turns() {
            // What cannot turn away has to be stopped, and bounced, as a whole.
            pushes
                .iter_mut()
                .zip(self.stop())
                .for_each(|(total, push)| *total += push);
        }
        for (contact, &push) in self.contacts.iter().zip(&pushes) {
            contact.push(
                contact.normal * push * contact.restitution,
                &mut self.movers,
            );
        }
        for (contact, &push) in self.contacts.iter().zip(&pushes) {
            let velocity = contact.velocity(&self.movers);
            let sliding = velocity.reject_from_normalized(contact.normal);
            let (direction, speed) = sliding.normalize_and_length();
            let most = contact.friction * push * (1.0 + contact.restitution);
            let drag = (speed * contact.mass(direction, &self.movers)).min(most);
            contact.push(-direction * drag, &mut self.movers);
        }
        self.limit_turns();
        self.numbers
            .into_iter()
            .map(move |(name, number)| (name, self.movers[number]))
    }

    /// Slows the bodies that turn too fast, and fixes their turns. True if there were any.
    fn limit_turns(&mut self) -> bool {
        let too_fast = self
            .movers
            .iter_mut()
            .filter(|own| own.angular.length() > own.fastest_turn);
        let slowed = too_fast.map(|mover| {
            mover.angular = mover.angular.clamp_length_max(mover.fastest_turn);
            mover.inverse_inertia = Matrix::ZERO;
        });
        slowed.count() > 0
    }

    /// Adds the share of the corrections that takes out the most energy, in each group of bodies that
    /// have met. This reaches what the sweep has moved with no contact of its own.
    fn take_corrections(&mut self) {
        let groups = self.groups();
        let mut sums = vec![Some([0.0_f64; 2]); self.movers.len()];
        for (mover, &group) in self
            .movers
            .iter()
            .zip(&groups)
            .filter(|(own, _)| own.is_free())
        {
            let mass = mover
                .inverse_mass
                .max_element()
                .max(f32::MIN_POSITIVE)
                .recip();
            sums[group] = sums[group]
                .zip(mover.correction)
                .map(|([gain, size], own)| {
                    let along = |other: Vector| f64::from(mass) * f64::from(own.dot(other));
                    [gain - along(mover.linear), size + along(own)]
                });
        }
        for (mover, &group) in self.movers.iter_mut().zip(&groups) {
            if let Some(([gain, size], own)) = sums[group]
                .filter(|sums| sums[1] > 0.0)
                .zip(mover.correction)
            {
                mover.linear += own * (gain / size).clamp(0.0, 1.0) as f32;
            }
        }
    }

    /// For each mover, one mover of its group.
    fn groups(&self) -> Vec<usize> {
        fn root(parents: &mut [usize], mut mover: usize) -> usize {
            while parents[mover] != mover {
                parents[mover] = parents[parents[mover]];
                mover = parents[mover];
            }
            mover
        }
        let mut parents = Vec::from_iter(0..self.movers.len());
        let mut join = |a, b| {
            let [a, b] = [a, b].map(|mover| root(&mut parents, mover));
            parents[a] = b;
        };
        for ((name, &a), (next, &b)) in self.numbers.iter().zip(self.numbers.iter().skip(1)) {
            if matches!((name, next), (Name::Particle(own, _), Name::Particle(other, _)) if own == other)
            {
                join(a, b);
            }
        }
        for contact in &self.contacts {
            let movers = contact.terms.iter().map(|term| term.mover);
            let free = movers.filter(|&mover| self.movers[mover].is_free());
            free.clone().zip(free.skip(1)).for_each(|(a, b)| join(a, b));
        }
        (0..self.movers.len())
            .map(|mover| root(&mut parents, mover))
            .collect()
    }

    /// Finds the least impulses after which no contact approaches, by projected Gauss-Seidel.
    fn stop(&mut self) -> Vec<f32> {
        let mut pushes = vec![0.0; self.contacts.len()];
        let masses = self
            .contacts
            .iter()
            .map(|own| own.mass(own.normal, &self.movers));
        let (masses, mut fastest) = (Vec::from_iter(masses), 0.0_f32);
        for _ in 0..(RELAXATIONS / pushes.len().max(1)).clamp(PASSES[0], PASSES[1]) {
            let mut largest_change = 0.0_f32;
            for ((contact, total), &mass) in self.contacts.iter().zip(&mut pushes).zip(&masses) {
                let approach = -contact.velocity(&self.movers).dot(contact.normal);
                let change = (approach * mass).max(-*total);
                *total += change;
                contact.push(contact.normal * change, &mut self.movers);
                largest_change = largest_change.max(change.abs() / mass);
            }
            fastest = fastest.max(largest_change);
            if largest_change <= SETTLED * fastest {
                break;
            }
        }
        pushes
    }
}

impl Mover {
    pub fn is_free(&self) -> bool {
        self.inverse_mass != Vector::ZERO || self.inverse_inertia != Matrix::ZERO
    }
}

impl Contact<usize> {
    /// That of the first side, as seen from the second.
    fn velocity(&self, movers: &[Mover]) -> Vector {
        let of = |term: &Term<usize>| {
            let mover = &movers[term.mover];
            (mover.linear + mover.angular.cross(term.arm)) * term.weight
        };
        self.terms.iter().map(of).sum()
    }

    /// The impulse that changes its velocity along a direction by 1, or 0 if none can.
    fn mass(&self, direction: Vector, movers: &[Mover]) -> f32 {
        let of = |term: &Term<usize>| {
            let (mover, moment) = (&movers[term.mover], term.arm.cross(direction));
            let by_moving = direction.dot(mover.inverse_mass * direction);
            (by_moving + moment.dot(mover.inverse_inertia * moment)) * term.weight * term.weight
        };
        let compliance: f32 = self.terms.iter().map(of).sum();
        if compliance.is_normal() {
            compliance.recip()
        } else {
            0.0
        }
    }

    fn push(&self, impulse: Vector, movers: &mut [Mover]) {
        for term in &self.terms {
            let (mover, impulse) = (&mut movers[term.mover], impulse * term.weight);
            mover.linear += mover.inverse_mass * impulse;
            mover.angular += mover.inverse_inertia * term.arm.cross(impulse);
        }
    }
}
