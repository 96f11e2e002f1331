//! A pair motion's polygon as polynomials in time, on any number type.
//!
//! A rotation is a matrix of squares over `|q|²`. Times both bodies' `|q|²`, which is positive, the polygon
//! and the gap have no denominator, and they touch when they did before.

use super::motion::scaled_rotation;
use super::points::PairMotion;
use crate::array::Each;
use crate::number::vector::{self, Vector, dot, per_axis};
use crate::number::{Interval, Ring, Sign, Signed, power_of_two};
use crate::point::Trajectory;
use crate::polygon::{self, Feature, Polygon};

/// The float stages take lengths up to this, and normals within this factor of 1. With tame quaternions,
/// a value of degree 6 is then far from overflow.
const LONGEST: f64 = power_of_two(100);
const NORMAL_RANGE: f64 = power_of_two(30);

/// Which input a number comes from. Exact arithmetic gives each its own grid.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Length,
    Quaternion(usize),
    Normal,
}

/// A polygon and its gap. That of a half-space has the normal as its `u`, and the offset as `v[0]`.
pub(super) type Scaled<R> = (Polygon<R>, R);

/// Something that the origin can first come within the gap of.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Feature(Feature),
    /// A half-space, with no gap and with one.
    Plane,
    Offset,
}

impl Target {
    /// Zero at a contact.
    pub fn value<R: Ring>(self, (polygon, gap): &Scaled<R>) -> R {
        let height = || dot(&polygon.p, &polygon.u).plus(&polygon.v[0]);
        match self {
            Self::Feature(feature) => feature.value(polygon, gap),
            Self::Plane => height(),
            Self::Offset => {
                let (height, reach) = (height(), vector::scaled(&polygon.u, gap));
                height.times(&height).minus(&dot(&reach, &reach))
            }
        }
    }

    /// Whether a root of the value is a contact, or `None` when a sign is unknown.
    pub fn counts<N: Signed>(self, polygon: &Polygon<N>) -> Option<bool> {
        match self {
            Self::Feature(feature) => polygon::holds_projection(feature, polygon),
            Self::Plane | Self::Offset => Some(true),
        }
    }
}

impl PairMotion<'_> {
    /// With no gap, a polygon is touched only where its volume is zero. That says nothing if it has no
    /// area, but then the volume never has a sign.
    pub(super) fn targets(&self, gap: f64) -> impl Iterator<Item = Target> {
        let only = match (self.half_space.is_some(), gap > 0.0) {
            (true, true) => Some(Target::Offset),
            (true, false) => Some(Target::Plane),
            (false, true) => None,
            (false, false) => Some(Target::Feature(Feature::Plane)),
        };
        let features = Feature::with_gap(self.local.kind).filter(move |_| only.is_none());
        only.into_iter().chain(features.map(Target::Feature))
    }

    /// Every input that is a length.
    pub(super) fn lengths(&self) -> impl Iterator<Item = f64> {
        let of_motions = self
            .motions
            .iter()
            .flatten()
            .flat_map(|motion| [motion.pivot, motion.centres[0], motion.centres[1]]);
        self.local
            .coordinates()
            .chain(of_motions.flatten())
            .chain(self.plane_offset())
    }

    /// Whether the float stages apply.
    pub(super) fn is_tame(&self, gap: f64) -> bool {
        let is_moderate = |normal: [f64; 3]| {
            let size = normal[0].abs() + normal[1].abs() + normal[2].abs();
            (1.0 / NORMAL_RANGE..NORMAL_RANGE).contains(&size)
        };
        self.has_tame_motions()
            && self
                .half_space
                .is_none_or(|half_space| is_moderate(half_space.normal()))
            && self
                .lengths()
                .chain([gap])
                .all(|length| length.abs() < LONGEST)
    }

    /// `difference` gives the exact difference of two inputs.
    pub(super) fn scaled<R: Ring>(
        &self,
        gap: f64,
        time: &R,
        difference: impl Fn(Unit, f64, f64) -> R,
    ) -> Scaled<R> {
        let line = |unit: Unit, a: [f64; 2], b: [f64; 2]| {
            R::formula(
                #[inline(always)]
                || {
                    let start = difference(unit, a[0], b[0]);
                    match a[0] == a[1] && b[0] == b[1] {
                        true => start,
                        false => {
                            start.plus(&time.times(&difference(unit, a[1], b[1]).minus(&start)))
                        }
                    }
                },
            )
        };
        let between =
            |a: &Trajectory, b: &Trajectory| per_axis!(k => line(Unit::Length, a[k], b[k]));
        let rotations = [0, 1].each(|side| {
            let [q0, q1] = self.motions[side]?.quaternions;
            Some(scaled_rotation(&[0, 1, 2, 3].each(|i| {
                line(Unit::Quaternion(side), [q0[i], q1[i]], [0.0; 2])
            })))
        });
        let times_norm = |side: usize, x: R| {
            R::formula(
                #[inline(always)]
                || {
                    rotations[side]
                        .as_ref()
                        .map_or_else(|| x.clone(), |(_, norm)| x.times(norm))
                },
            )
        };
        // From one primitive's frame to the scaled world.
        let turned = |side: usize, local: Vector<R>| match &rotations[side] {
            Some((matrix, _)) => per_axis!(k => times_norm(1 - side, dot(&matrix[k], &local))),
            None => local.each(|x| times_norm(1 - side, x)),
        };

        let (kind, trajectories) = (self.local.kind, self.local.trajectories);
        let [firsts, along_u, along_v] = kind.spanning_points();
        let origins = [0, 1].each(|side| match self.motions[side] {
            Some(motion) => per_axis!(k => [motion.centres[0][k], motion.centres[1][k]]),
            None => trajectories[firsts[side]],
        });
        let mut p = between(&origins[0], &origins[1]).each(|x| times_norm(1, times_norm(0, x)));
        for (side, motion) in self.motions.iter().enumerate() {
            if let Some(motion) = motion {
                let arm = turned(
                    side,
                    between(&trajectories[firsts[side]], &motion.pivot.each(|x| [x; 2])),
                );
                p = if side == 0 {
                    vector::sum(&p, &arm)
                } else {
                    vector::difference(&p, &arm)
                };
            }
        }
        let [u, mut v] = [along_u, along_v]
            .each(|[a, b]| turned(self.side_of(a), between(&trajectories[a], &trajectories[b])));
        let u = self.half_space.map_or(u, |half_space| {
            half_space
                .normal()
                .each(|x| difference(Unit::Normal, x, 0.0))
        });
        if let Some(offset) = self.plane_offset() {
            // It is added to a length times a normal, so it needs the units of both.
            let one = difference(Unit::Normal, 1.0, 0.0);
            let offset = difference(Unit::Length, offset, 0.0).times(&one);
            v[0] = times_norm(1, times_norm(0, offset));
        }
        let gap = times_norm(1, times_norm(0, difference(Unit::Length, gap, 0.0)));

        // A rounded zero brings the least error that the features' bounds count on. That is far more than the
        // products above can have lost to underflow.
        let zero = difference(Unit::Length, 0.0, 0.0);
        (
            Polygon { kind, p, u, v }.map(|x| x.plus(&zero)),
            gap.plus(&zero),
        )
    }

    /// For a tame pair motion.
    pub(super) fn intervals_at(&self, time: f64, gap: f64) -> Scaled<Interval> {
        self.scaled(gap, &Interval::between(time, time), |_, a, b| {
            Interval::difference(a, b)
        })
    }

    /// Whether the pair is within the gap at one time, or `None` when a sign is unknown.
    pub(super) fn is_within<N: Signed>(&self, scaled: &Scaled<N>) -> Option<bool> {
        if self.half_space.is_none() {
            return polygon::is_still_within(scaled);
        }
        let is_reached = |target: Target| Some(target.value(scaled).try_sign()? != Sign::Positive);
        match [Target::Plane, Target::Offset].each(is_reached) {
            [Some(true), _] | [_, Some(true)] => Some(true),
            [Some(false), Some(false)] => Some(false),
            _ => None,
        }
    }
}
