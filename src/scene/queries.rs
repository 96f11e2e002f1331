//! The questions about a scene's step.

use super::handle::Slots;
use super::record::Record;
use super::results::{Impact, Intersection, Pair};
use super::store::Scene;
use crate::body::{Detection, Gaps, PrimitivePair, Rules};
use crate::contact::Contact;
use crate::manifold::ContactPoint;
use crate::query::Event;
use crate::tangle::Tangles;
use crate::world::World;
use crate::{Error, Scalar};

const TOUCH: Event = Event::Impact(Detection::Touch);

/// Each query that gives a list has an `_into` form, which replaces the contents of yours. Once its
/// buffers have grown, a step with those allocates nothing outside the exact stage.
///
/// They fail when a margin is negative or not finite, or when there are more results than the
/// [limit](Self::set_result_limit).
impl<T: Scalar> Scene<T> {
    /// Whether the step has no impact. It stops at the first that it finds.
    ///
    /// An edge that already passes through a face at the start is **not an impact**.
    /// [`is_tangled`](Self::is_tangled) finds that.
    pub fn is_clear(&mut self) -> Result<bool, Error> {
        self.query(0.0, |world, rules, _| Ok(!world.any(TOUCH, rules)?))
    }

    /// The earliest impact; among those at one time, the first in [order](super#order).
    pub fn first_impact(&mut self) -> Result<Option<Impact>, Error> {
        self.query(0.0, |world, rules, names| {
            Ok(world.first(TOUCH, rules)?.map(|hit| names.impact(&hit)))
        })
    }

    /// Every pair that collides during the step, with its time.
    pub fn impacts(&mut self) -> Result<Vec<Impact>, Error> {
        listed(|impacts| self.impacts_into(impacts))
    }

    /// [`impacts`](Self::impacts), into a buffer.
    pub fn impacts_into(&mut self, impacts: &mut Vec<Impact>) -> Result<(), Error> {
        self.query(0.0, |world, rules, names| {
            refill(
                impacts,
                world.all(TOUCH, rules)?.iter().map(|hit| names.impact(hit)),
            )
        })
    }

    /// Constraints for a solver: the closest features that come within their gap plus `margin`
    /// during the step. [`ContactPoint`] says which. They cost far less
    /// than [`impacts`](Self::impacts), since no time is exact.
    pub fn contacts(&mut self, margin: impl Into<f64>) -> Result<Vec<ContactPoint<Pair>>, Error> {
        listed(|contacts| self.contacts_into(margin, contacts))
    }

    /// [`contacts`](Self::contacts), into a buffer.
    pub fn contacts_into(
        &mut self,
        margin: impl Into<f64>,
        contacts: &mut Vec<ContactPoint<Pair>>,
    ) -> Result<(), Error> {
        self.query(margin.into(), |world, rules, names| {
            refill(
                contacts,
                world
                    .contacts(rules)?
                    .map(|contact| contact.map_pair(|pair| names.pair(pair))),
            )
        })
    }

    /// The pairs that are within their gap plus `margin` at the start of the step.
    pub fn close_pairs(&mut self, margin: impl Into<f64>) -> Result<Vec<Pair>, Error> {
        listed(|pairs| self.close_pairs_into(margin, pairs))
    }

    /// [`close_pairs`](Self::close_pairs), into a buffer.
    pub fn close_pairs_into(
        &mut self,
        margin: impl Into<f64>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Error> {
        self.query(margin.into(), |world, rules, names| {
            list_close_pairs(world, rules, names, pairs)
        })
    }

    /// The same at the end of the step, where a line search is trying the targets.
    pub fn close_pairs_at_targets(&mut self, margin: impl Into<f64>) -> Result<Vec<Pair>, Error> {
        listed(|pairs| self.close_pairs_at_targets_into(margin, pairs))
    }

    /// [`close_pairs_at_targets`](Self::close_pairs_at_targets), into a buffer.
    pub fn close_pairs_at_targets_into(
        &mut self,
        margin: impl Into<f64>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Error> {
        self.query(margin.into(), |world, rules, names| {
            world.reversed(|world| list_close_pairs(world, rules, names, pairs))
        })
    }

    /// The exact intersections at the start of the step. Touching counts, and radii do not.
    pub fn intersections(&mut self) -> Result<Vec<Intersection>, Error> {
        listed(|intersections| self.intersections_into(intersections))
    }

    /// [`intersections`](Self::intersections), into a buffer.
    pub fn intersections_into(
        &mut self,
        intersections: &mut Vec<Intersection>,
    ) -> Result<(), Error> {
        self.query(0.0, |world, rules, names| {
            refill(
                intersections,
                world
                    .intersections(rules, false)?
                    .iter()
                    .map(|found| names.intersection(found)),
            )
        })
    }

    /// Whether there is any intersection. It stops at the first that it finds.
    pub fn is_tangled(&mut self) -> Result<bool, Error> {
        self.query(0.0, |world, rules, _| {
            Ok(!world.intersections(rules, true)?.is_empty())
        })
    }

    /// The closest points and the normal of a pair at time `t` of the step, in floating point.
    ///
    /// It fails if one of the pair's bodies is gone or no longer has its vertices, or if `t` is not
    /// between 0 and 1.
    pub fn contact(&self, pair: Pair, t: f64) -> Result<Contact, Error> {
        for (body, vertex) in pair.points() {
            Error::check_indices("pair", &[[vertex]], self.positions(body)?.len())?;
        }
        Error::check_parameter((0.0..=1.0).contains(&t), "t", t, "between 0 and 1")?;
        Ok(self
            .world
            .bodies
            .with_pair_motion(&pair.primitives(), |pair_motion| pair_motion.contact(t)))
    }

    /// Finds the pairs that can come within their gap plus `margin` near the present step, and
    /// answers later queries from those. It suits a solver that tries many targets along one
    /// direction. See [`Mesh::keep_candidates`](crate::mesh::Mesh::keep_candidates) for the slack.
    ///
    /// No answer changes. When the bodies leave the region, or one is added or changed, the
    /// candidates are found again. Contacts, and a scene with a rigid body or a half-space, search the
    /// trees all the same.
    pub fn keep_candidates(
        &mut self,
        margin: impl Into<f64>,
        slack: impl Into<f64>,
    ) -> Result<(), Error> {
        let margin = margin.into();
        Error::check_length("margin", margin)?;
        self.world.keep_candidates(margin, slack.into())
    }

    /// Goes back to searching the trees for each query.
    pub fn drop_candidates(&mut self) {
        self.world.drop_candidates();
    }

    /// How often candidates have been found for [keeping](Self::keep_candidates).
    pub fn candidate_builds(&self) -> u64 {
        self.world.candidate_builds
    }

    /// Runs a query under the scene's rules.
    pub(super) fn query<R, E: From<Error>>(
        &mut self,
        margin: f64,
        query: impl FnOnce(&mut World, &Rules, &Slots<Record<T>>) -> Result<R, E>,
    ) -> Result<R, E> {
        self.query_with_tangles(margin, |world, rules, names, _| query(world, rules, names))
    }

    /// The same for a query that also reads the tangles of the positions, if they are known.
    pub(super) fn query_with_tangles<R, E: From<Error>>(
        &mut self,
        margin: f64,
        query: impl FnOnce(&mut World, &Rules, &Slots<Record<T>>, Option<&Tangles>) -> Result<R, E>,
    ) -> Result<R, E> {
        Error::check_length("margin", margin)?;
        let names = &self.records;
        let filter = self
            .filter
            .as_ref()
            .map(|filter| |pair: PrimitivePair| filter(names.pair(pair)));
        query(
            &mut self.world,
            &Rules::new(Gaps::new(0.0, margin)).filtered(&filter),
            names,
            self.tangles.as_ref(),
        )
    }
}

fn list_close_pairs<T>(
    world: &mut World,
    rules: &Rules,
    names: &Slots<Record<T>>,
    pairs: &mut Vec<Pair>,
) -> Result<(), Error> {
    let close = world.all(Event::Closeness, rules)?;
    refill(pairs, close.iter().map(|hit| names.pair(hit.pair)))
}

fn listed<R>(fill: impl FnOnce(&mut Vec<R>) -> Result<(), Error>) -> Result<Vec<R>, Error> {
    let mut list = Vec::new();
    fill(&mut list).map(|()| list)
}

fn refill<R>(list: &mut Vec<R>, items: impl Iterator<Item = R>) -> Result<(), Error> {
    list.clear();
    list.extend(items);
    Ok(())
}
