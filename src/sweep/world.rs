//! The queries on a set of bodies. A mesh is a world of one.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::bodies::Bodies;
use super::collect::{All, Any, Collector, Event, First};
use super::contact_point::ContactPoint;
use super::contacts::{self, Choice, Draft};
use super::crew::{Crew, Job};
use super::descent::Scope;
use super::impact::{Hit, Site};
use super::intersections::{self, Crossing};
use super::kept::{Extent, Keep, Kept};
use super::rules::{Gaps, Rules};
use super::suspect::{Judge, Suspect};
use crate::broad::Horizon;
use crate::point::Xyz;
use crate::{Error, threads};

#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) bodies: Bodies,
    /// The most results that a query may list.
    pub(crate) limit: Option<usize>,
    kept: Option<Kept>,
    pub(crate) candidate_builds: u64,
    hits: Crew<Hit>,
    sites: Crew<Site>,
    crossings: Crew<Crossing>,
    contacts: Crew<Draft>,
    /// The targets of a step that is being shortened.
    pub(super) targets: Vec<Xyz>,
}

impl World {
    /// Every hit, in the order of the sites.
    pub(crate) fn all(&mut self, event: Event, rules: &Rules) -> Result<&[Hit], Error> {
        let hits = self.sweep(rules, &All(event))?;
        threads::sort_by_key(hits, |hit| hit.site.order());
        Ok(hits)
    }

    /// The earliest hit, and among those at one time the first in order.
    pub(crate) fn first(&mut self, event: Event, rules: &Rules) -> Result<Option<Hit>, Error> {
        let first = First::new(event);
        self.sweep(rules, &first)?;
        Ok(*first.best())
    }

    pub(crate) fn any(&mut self, event: Event, rules: &Rules) -> Result<bool, Error> {
        let any = Any(event, AtomicBool::new(false));
        self.sweep(rules, &any)?;
        Ok(any.1.into_inner())
    }

    /// The contacts for a solver, in the order of their sites.
    pub(crate) fn contacts(
        &mut self,
        rules: &Rules,
    ) -> Result<impl Iterator<Item = &ContactPoint<Site>> + use<'_>, Error> {
        let uses_kept = self.prepare(rules.gaps, Horizon::new(1.0))?;
        let (_, drafts) = self.drafts(rules, uses_kept, &contacts::for_solver)?;
        Ok(drafts.iter().map(|draft| &draft.point))
    }

    /// The same with a choice of one's own. Like [`Self::judged`], it searches the trees.
    pub(crate) fn chosen_contacts(
        &mut self,
        rules: &Rules,
        choose: &Choice,
    ) -> Result<(&Bodies, &[Draft]), Error> {
        self.prepare_trees(rules.gaps)?;
        self.drafts(rules, false, choose)
    }

    /// What `verdict` makes of the pairs that may come within reach, in no order. It passes over
    /// kept candidates, since it is for a response, whose changes would leave their region.
    pub(crate) fn judged<'a, T: Send>(
        &mut self,
        rules: &Rules,
        crew: &'a mut Crew<T>,
        verdict: impl Fn(Suspect) -> Option<T> + Sync,
    ) -> Result<&'a mut Vec<T>, Error> {
        self.prepare_trees(rules.gaps)?;
        let bodies = &self.bodies;
        let judge = Judge {
            bodies,
            rules,
            verdict,
        };
        crew.sweep(Job::new(bodies, rules, None, self.limit), &judge)
    }

    fn drafts(
        &mut self,
        rules: &Rules,
        uses_kept: bool,
        choose: &Choice,
    ) -> Result<(&Bodies, &[Draft]), Error> {
        let (bodies, kept) = (&self.bodies, self.kept.as_ref().filter(|_| uses_kept));
        let judge = Judge {
            bodies,
            rules,
            verdict: |suspect: Suspect| contacts::draft(suspect, choose),
        };
        let drafts = self
            .contacts
            .sweep(Job::new(bodies, rules, kept, self.limit), &judge)?;
        contacts::remove_duplicates(drafts);
        Ok((bodies, drafts))
    }

    /// The intersections of the start frame, in order, or at least one of them. One does not
    /// count when the filter exempts any pair of its two elements.
    pub(crate) fn crossings(
        &mut self,
        rules: &Rules,
        one_is_enough: bool,
    ) -> Result<&[Crossing], Error> {
        self.crossings_until(rules, one_is_enough.then_some(&|_| true))
    }

    /// All of them or, given a test, at least one of those that pass it.
    pub(crate) fn crossings_until(
        &mut self,
        rules: &Rules,
        is_sought: Option<&(dyn Fn(&Crossing) -> bool + Sync)>,
    ) -> Result<&[Crossing], Error> {
        let one_is_enough = is_sought.is_some();
        let (rules, scope) = (
            &Rules {
                gaps: Gaps::NONE,
                ..*rules
            },
            Scope::new(Horizon::START, None),
        );
        self.prepare_trees(rules.gaps)?;
        let job = Job::new(
            &self.bodies,
            rules,
            None,
            self.limit.filter(|_| !one_is_enough),
        );
        let is_done = AtomicBool::new(false);
        let crossings = self
            .crossings
            .run(job, scope.horizon, |descent, worker, quota| {
                let (cursor, found, mut has_more) =
                    (&mut worker.cursor, &mut worker.found.list, true);
                while has_more && !is_done.load(Relaxed) {
                    let before = found.len();
                    has_more = descent.advance(cursor, &scope);
                    intersections::find(job.bodies, rules, &cursor.leaves, found);
                    if let Some(is_sought) = is_sought {
                        let sought = found.drain(before..).find(is_sought);
                        found.extend(sought);
                    }
                    if !quota.take(found.len() - before) || (one_is_enough && !found.is_empty()) {
                        is_done.store(true, Relaxed);
                    }
                }
            })?;
        threads::sort_by_key(crossings, |&crossing| crossing);
        Ok(crossings)
    }

    /// Finds the candidates around the present step, and keeps them for later queries.
    pub(crate) fn keep_candidates(&mut self, distance: f64, slack: f64) -> Result<(), Error> {
        Error::check_length("distance", distance)?;
        Error::check_length("slack", slack)?;
        self.find_candidates(Extent { distance, slack })
    }

    pub(crate) fn drop_candidates(&mut self) {
        self.kept = None;
    }

    fn sweep(
        &mut self,
        rules: &Rules,
        collector: &impl Collector<Item = Hit>,
    ) -> Result<&mut Vec<Hit>, Error> {
        let uses_kept = self.prepare(rules.gaps, collector.horizon())?;
        let kept = self.kept.as_ref().filter(|_| uses_kept);
        self.hits
            .sweep(Job::new(&self.bodies, rules, kept, self.limit), collector)
    }

    fn prepare_trees(&mut self, gaps: Gaps) -> Result<(), Error> {
        self.bodies.prepare_neighbours(gaps)?;
        self.bodies.prepare_trees(gaps);
        Ok(())
    }

    /// Brings up to date the kept candidates, if they serve, or else the trees. True for the former.
    fn prepare(&mut self, gaps: Gaps, horizon: Horizon) -> Result<bool, Error> {
        self.bodies.prepare_neighbours(gaps)?;
        if let Some(kept) = self.kept.as_ref().filter(|kept| kept.extent.serves(gaps) && self.bodies.curved_count == 0)
            // There may be more candidates than the limit allows, though the query has few results.
            && (kept.holds(&self.bodies, horizon) || self.find_candidates(kept.extent).is_ok())
        {
            return Ok(true);
        }
        self.bodies.prepare_trees(gaps);
        Ok(false)
    }

    fn find_candidates(&mut self, extent: Extent) -> Result<(), Error> {
        let rules = &Rules::new(extent.gaps());
        self.bodies.prepare_neighbours(Gaps::NONE)?;
        self.bodies.prepare_trees(rules.gaps);
        let sites = self
            .sites
            .sweep(Job::new(&self.bodies, rules, None, self.limit), &Keep)?;
        threads::sort_by_key(sites, Site::order);
        self.kept
            .get_or_insert_default()
            .remember(extent, &self.bodies, sites);
        self.candidate_builds += 1;
        Ok(())
    }
}
