//! The calls that end a step.

use core::fmt;
use std::sync::Arc;

use super::queries::TOUCH;
use super::results::{Impact, Intersection, Pair};
use super::store::Scene;
use crate::point::{narrow, position};
use crate::response::{Failure, Material, Plan, Stats, write_first};
use crate::sweep::{Detection, Gaps, Hit, Rules, Shortened, check_fraction};
use crate::{Error, Scalar, threads};

/// What [`Scene::resolve`] did.
#[derive(Clone, Debug)]
pub struct Report {
    stats: Stats,
}

impl Report {
    /// What each stage of the response did.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}

/// Why [`Scene::resolve`] left the scene as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ResolveError {
    /// A query failed.
    Query(Error),
    /// These elements intersect at the start.
    TangledStart(Vec<Intersection>),
    /// These pairs touch at the start.
    StartInContact(Vec<Pair>),
    /// Scripted motion forces these pairs to collide. A shorter step may not.
    Unresolved(Vec<Pair>),
}

impl From<Error> for ResolveError {
    fn from(error: Error) -> Self {
        Self::Query(error)
    }
}

impl fmt::Display for ResolveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Query(error) => error.fmt(f),
            Self::TangledStart(intersections) => {
                f.write_str("the start positions intersect")?;
                write_first(f, intersections.iter())
            }
            Self::StartInContact(pairs) => {
                f.write_str("the step starts in contact")?;
                write_first(f, pairs.iter())
            }
            Self::Unresolved(pairs) => {
                f.write_str("scripted motion forces a collision, so try a shorter step")?;
                write_first(f, pairs.iter())
            }
        }
    }
}

impl std::error::Error for ResolveError {}

/// How much of a step [`Scene::safe_step`] has left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SafeStep {
    time: f64,
    impact: Option<Impact>,
    starts_in_contact: bool,
}

impl SafeStep {
    /// The share of the step: 1 for all of it, and 0 when it starts in contact.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The first impact of the whole step, if it had one.
    pub fn impact(&self) -> Option<Impact> {
        self.impact
    }

    /// Whether that impact's pair is within its gap at the start, so that no part of the step is
    /// clear.
    pub fn starts_in_contact(&self) -> bool {
        self.starts_in_contact
    }
}

impl<T: Scalar> Scene<T> {
    /// Takes the step as it is: the targets become the positions, and are cleared.
    pub fn advance(&mut self) {
        self.is_certified = false;
        for (body, instance) in self.world.bodies.each_with_target() {
            if let Some(record) = self.records.at_mut(body) {
                let tracks = &instance.part().tracks;
                threads::fill(
                    Arc::make_mut(&mut record.positions),
                    tracks.len(),
                    |vertex| narrow(position(&tracks[vertex], 1)),
                );
            }
            instance.rest_at(1);
        }
    }

    /// Changes the targets until nothing touches during the step, and [takes it](Self::advance).
    ///
    /// This is the [response](crate::response), with each pair's gap as its thickness. Scripted
    /// bodies and pinned vertices arrive exactly at their targets.
    ///
    /// # Errors
    ///
    /// See [`ResolveError`]. The positions and targets are then as they were.
    pub fn resolve(&mut self) -> Result<Report, ResolveError> {
        let (mut workspace, check_start) =
            (core::mem::take(&mut self.workspace), !self.is_certified);
        let stats = self.query(0.0, |world, rules, records| {
            let materials = |body: u32, vertex: u32| {
                let record = records.at(body);
                Material {
                    inverse_mass: record.map_or(0.0, |record| record.inverse_masses.of(vertex)),
                    friction: record.and_then(|record| Some(record.friction.as_ref()?.of(vertex))),
                }
            };
            let plan = Plan {
                materials: &materials,
                rules: Rules {
                    gaps: Gaps::NONE,
                    ..*rules
                },
                thickness: 0.0,
                detection: Detection::Touch,
                check_start,
            };
            let pairs = |sites: Vec<_>| sites.into_iter().map(|site| records.pair(site)).collect();
            workspace
                .resolve::<T>(world, &plan)
                .map_err(|failure| match failure {
                    Failure::Input(error) => ResolveError::Query(error),
                    Failure::TangledStart(found) => ResolveError::TangledStart(
                        found
                            .iter()
                            .map(|found| records.intersection(found))
                            .collect(),
                    ),
                    Failure::StartInContact(sites) => ResolveError::StartInContact(pairs(sites)),
                    Failure::Unresolved(sites) => ResolveError::Unresolved(pairs(sites)),
                })
        });
        self.workspace = workspace;
        let report = Report { stats: stats? };
        self.advance();
        self.is_certified = true;
        Ok(report)
    }

    /// Draws all targets back to a `fraction` of the way to the first impact, if there is one. The
    /// step to them is then clear, also after rounding, and [`advance`](Self::advance) takes it. If
    /// it starts in contact, the targets are cleared.
    ///
    /// # Errors
    ///
    /// The fraction is not above 0 and below 1.
    pub fn safe_step(&mut self, fraction: impl Into<f64>) -> Result<SafeStep, Error> {
        let fraction = fraction.into();
        check_fraction(fraction)?;
        let shortened = self.query(0.0, |world, rules, _| {
            world.shorten::<T>(TOUCH, rules, fraction)
        })?;
        let (time, hit) = match shortened {
            Shortened::Full => (1.0, None),
            Shortened::Partial(time, hit) => (time, Some(hit)),
            Shortened::InContact(site) => {
                self.world
                    .bodies
                    .each_with_target()
                    .for_each(|(_, instance)| instance.rest_at(0));
                (0.0, Some(Hit { site, time: 0.0 }))
            }
        };
        Ok(SafeStep {
            time,
            impact: hit.map(|hit| self.records.impact(&hit)),
            starts_in_contact: matches!(shortened, Shortened::InContact(_)),
        })
    }
}
