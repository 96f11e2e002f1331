//! What is asked of a pair that comes too close.
//!
//! No remedy asks a pair to move apart, so they add no energy. The one exception is [`LEAST_ROUNDINGS`].

use super::breach::Breach;
use super::constraint::Demand;
use super::proposal::{Proposal, Vector};
use crate::contact::{self, Approach};
use crate::point::{self, Track, Xyz, position};
use crate::polygon::MovingPair;
use crate::sweep::{Bodies, first_time_within};

/// A pair is stopped at least this many limits away, which leaves room for a solve that has not
/// converged.
const HEADROOM: f64 = 17.0 / 16.0;

/// What has no thickness stops this share of its travel, or of the pair's size, short of an obstacle.
const THIN_CLEARANCE: f64 = 1.0 / 64.0;

/// Things that are only a rounding apart cannot be moved together, and scripted motion may not let them
/// stand still. Where there is any, they are parted by this many roundings.
const LEAST_ROUNDINGS: f64 = 4.0;

/// A breach as it is now, when other remedies may have changed its vertices. One that is not
/// straight is taken along its tangent, as it was found.
pub(super) struct Case<'a> {
    breach: &'a Breach,
    proposal: &'a Proposal,
    bodies: &'a Bodies,
    tracks: [Track; 4],
    frames: [[Xyz; 4]; 2],
    /// The distance at which it is to be stopped.
    rest: f64,
    /// The sum of the bodies' skins, by which it should be further, if there is room.
    skin: f64,
    rounding: f64,
}

impl<'a> Case<'a> {
    pub fn new(breach: &'a Breach, proposal: &'a Proposal, bodies: &'a Bodies) -> Self {
        let tracks = match bodies.is_straight(breach.site.bodies) {
            true => proposal.tracks(&breach.site, bodies),
            false => bodies.with_course(&breach.site, |course| {
                let [start, end] = course.tangent(breach.time);
                point::tracks(&start, &end)
            }),
        };
        let rounding = proposal.rounding(proposal.numbers(&breach.site), &tracks);
        let skins = breach.site.bodies.map(|body| bodies[body].settings.skin);
        let skin: f64 = skins.into_iter().flatten().sum();
        let headroom = match skin {
            0.0 => HEADROOM * breach.limit,
            _ => (HEADROOM * breach.limit).min(breach.limit + skin),
        };
        Self {
            breach,
            proposal,
            bodies,
            tracks,
            skin,
            rounding,
            frames: [0, 1].map(|frame| tracks.map(|track| position(&track, frame))),
            rest: breach.rest.max(headroom + 2.0 * rounding),
        }
    }

    /// Stops the two points that meet. The pair can still slide and turn, and so may meet in another
    /// way. `None` if it no longer comes too close.
    pub fn stop(&self) -> Option<Demand> {
        let (site, [start, end]) = (self.breach.site, &self.frames);
        let (kind, tracks) = (site.pair.kind, &self.tracks);
        let (weights, normal) = if !self.bodies.is_straight(site.bodies) {
            let contact = self
                .bodies
                .with_course(&site, |course| course.contact(self.breach.time));
            (contact.weights(), contact.normal().into())
        } else if self.breach.limit > 0.0 {
            let mut approach = Approach::new(kind, start, end);
            approach
                .meet(self.breach.limit)
                .then(|| (approach.weights(), approach.normal()))?
        } else {
            let time = first_time_within(MovingPair { kind, tracks }, 0.0, 1.0)?;
            let contact = contact::of_finite(kind, start, end, time);
            (contact.weights(), contact.normal().into())
        };
        let along_normal = |points: &[Xyz; 4]| -> f64 {
            let height = |point: usize| normal.dot(&offset(points, [point, 0]));
            (1..4).map(|point| weights[point] * height(point)).sum()
        };
        let (distance, travel) = (along_normal(start), along_normal(start) - along_normal(end));
        let rest = match self.breach.rest {
            _ if self.skin > 0.0 && !self.breach.is_thick => {
                self.rest.max(self.breach.gap + self.skin)
            }
            0.0 if self.has_obstacle() => self.rest.max(THIN_CLEARANCE * travel.min(self.size())),
            // Two free things move on together, as far apart as they started, or at their gap.
            0.0 if self.breach.gap > 0.0 => distance.min(self.breach.gap).max(self.rest),
            0.0 => distance.max(self.rest),
            _ => self.rest,
        };
        let demand = self.demand(weights, normal, distance, rest);
        Some(self.bodies.with_course(&site, |course| {
            demand.along(course, self.breach.time, self.proposal)
        }))
    }

    /// Keeps the primitives on the two sides of a plane that parts them at the start, which rules
    /// any meeting out.
    pub fn part(&self) -> Vec<Demand> {
        let (kind, [start, end]) = (self.breach.site.pair.kind, &self.frames);
        let contact = contact::of_finite(kind, start, end, 0.0);
        let normal = Vector::from(contact.normal());
        let rest = match self.breach.rest {
            0.0 => self.rest.max(0.5 * contact.distance()),
            _ => self.rest,
        };
        let for_corner = |&[a, b]: &[usize; 2]| {
            let mut weights = [0.0; 4];
            (weights[a], weights[b]) = (1.0, -1.0);
            self.demand(weights, normal, normal.dot(&offset(start, [a, b])), rest)
        };
        kind.corners().iter().map(for_corner).collect()
    }

    /// Asks two points that start `distance` apart to stop at `rest`, or where they are.
    fn demand(&self, weights: [f64; 4], normal: Vector, distance: f64, rest: f64) -> Demand {
        let least = (rest - distance).min(0.0);
        let lowest = match self.has_obstacle() {
            true => (self.rest - distance).min(0.0),
            false => least,
        };
        let lowest = match LEAST_ROUNDINGS * self.rounding - distance {
            lacking if lacking > 0.0 && self.proposal.has_scripted_motion => lacking,
            _ => lowest,
        };
        Demand {
            site: self.breach.site,
            weights,
            normal,
            least: least.max(lowest),
            lowest,
            scale: rest,
            levers: None,
        }
    }

    /// Whether one of the primitives has no free vertex.
    fn has_obstacle(&self) -> bool {
        let vertices = self.proposal.numbers(&self.breach.site);
        let (first, second) = vertices.split_at(self.breach.site.pair.kind.first_count());
        [first, second]
            .iter()
            .any(|side| !side.iter().any(|&vertex| self.proposal.is_free(vertex)))
    }

    fn size(&self) -> f64 {
        let arm = |point: usize| offset(&self.frames[0], [point, 0]).amax();
        (1..4).map(arm).fold(0.0, f64::max)
    }
}

fn offset(points: &[Xyz; 4], [to, from]: [usize; 2]) -> Vector {
    Vector::from(points[to]) - Vector::from(points[from])
}
