//! A set of bodies with the buffers of its queries. It runs each query: prepare, traverse, collect,
//! sort.
//!
//! A `Scene` owns a world, and a `Mesh` owns a world of one body.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::body::{Bodies, Gaps, PrimitivePair, Rules, SmoothPatches};
use crate::broad::Horizon;
use crate::manifold::{
    CLOSE_ENOUGH, ContactChoice, ContactPoint, Estimated, ForSolver, RawContact, raw_contact, remove_duplicates,
};
use crate::query::{All, Any, ElementPair, Event, FilterMap, First, find_intersections};
use crate::traverse::{Candidate, Collector, Coverage, Hit, Job, Keep, Kept, Scope, Workers};
use crate::{Error, threads};

#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) bodies: Bodies,
    /// The most results that a query may list.
    pub(crate) limit: Option<usize>,
    kept: Option<Kept>,
    pub(crate) candidate_builds: u64,
    hits: Workers<Hit>,
    pairs: Workers<PrimitivePair>,
    intersections: Workers<ElementPair>,
    contacts: Workers<RawContact>,
}

impl World {
    /// Every hit, in the order of the pairs.
    pub(crate) fn all(&mut self, event: Event, rules: &Rules) -> Result<&[Hit], Error> {
        let hits = self.sweep(rules, &All(event))?;
        threads::sort_by_key(hits, |hit| hit.pair.order());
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

    /// The contacts for a solver, in the order of their pairs.
    pub(crate) fn contacts(
        &mut self,
        rules: &Rules,
    ) -> Result<impl Iterator<Item = &ContactPoint<PrimitivePair>> + use<'_>, Error> {
        let treatment = match rules.gaps.margin {
            0.0 => SmoothPatches::Tested,
            _ => SmoothPatches::Spared,
        };
        let (_, raw_contacts) = self.raw_contacts(&rules.treating(treatment), &ForSolver)?;
        Ok(raw_contacts.iter().map(|raw| &raw.point))
    }

    /// Much the same contacts, estimated in `f32`. A few may be missing.
    pub(crate) fn estimated_contacts(
        &mut self,
        rules: &Rules,
    ) -> Result<(&Bodies, &[RawContact]), Error> {
        let mut rules = rules.treating(SmoothPatches::Skipped);
        rules.gaps.scale = CLOSE_ENOUGH.into();
        self.raw_contacts(&rules, &Estimated)
    }

    /// Contacts at the times that `choose` picks.
    pub(crate) fn chosen_contacts(
        &mut self,
        rules: &Rules,
        choose: &ContactChoice,
    ) -> Result<(&Bodies, &[RawContact]), Error> {
        let contact = |candidate: &Candidate| raw_contact(candidate, choose);
        self.raw_contacts(rules, &FilterMap(contact))
    }

    /// What `test` makes of the candidates, in no order. It ignores kept candidates, because it is for
    /// steps that are being edited, which would soon leave their region.
    pub(crate) fn filter_map<'a, T: Send>(
        &mut self,
        rules: &Rules,
        workers: &'a mut Workers<T>,
        test: impl Fn(&Candidate) -> Option<T> + Sync,
    ) -> Result<&'a mut Vec<T>, Error> {
        self.prepare_trees(rules.gaps)?;
        workers.sweep(
            Job::new(&self.bodies, rules, None, self.limit),
            &FilterMap(test),
        )
    }

    /// It ignores kept candidates, which do not know what patch of surface they are on.
    fn raw_contacts(
        &mut self,
        rules: &Rules,
        collector: &dyn Collector<Item = RawContact>,
    ) -> Result<(&Bodies, &[RawContact]), Error> {
        self.prepare_trees(rules.gaps)?;
        let job = Job::new(&self.bodies, rules, None, self.limit);
        let raw_contacts = self.contacts.sweep(job, collector)?;
        remove_duplicates(raw_contacts);
        Ok((&self.bodies, raw_contacts))
    }

    /// The intersections of the start frame, in order, or at least one of them. One does not
    /// count when the filter exempts any pair of its two elements.
    pub(crate) fn intersections(
        &mut self,
        rules: &Rules,
        one_is_enough: bool,
    ) -> Result<&[ElementPair], Error> {
        self.intersections_until(rules, one_is_enough.then_some(&|_| true))
    }

    /// All intersections or, with `is_sought`, at least one of those that pass that test.
    pub(crate) fn intersections_until(
        &mut self,
        rules: &Rules,
        is_sought: Option<&(dyn Fn(&ElementPair) -> bool + Sync)>,
    ) -> Result<&[ElementPair], Error> {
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
        let intersections =
            self.intersections
                .run(job, scope.horizon, |traversal, worker, quota| {
                    let (cursor, found, mut has_more) =
                        (&mut worker.cursor, &mut worker.found.list, true);
                    while has_more && !is_done.load(Relaxed) {
                        let before = found.len();
                        has_more = traversal.advance(cursor, &scope);
                        find_intersections(job.bodies, rules, &cursor.leaves, found);
                        if let Some(is_sought) = is_sought {
                            let sought = found.drain(before..).find(is_sought);
                            found.extend(sought);
                        }
                        if !quota.take(found.len() - before) || (one_is_enough && !found.is_empty())
                        {
                            is_done.store(true, Relaxed);
                        }
                    }
                })?;
        threads::sort_by_key(intersections, |&intersection| intersection);
        Ok(intersections)
    }

    /// Finds the candidates around the present step, and keeps them for later queries.
    pub(crate) fn keep_candidates(&mut self, distance: f64, slack: f64) -> Result<(), Error> {
        Error::check_length("distance", distance)?;
        Error::check_length("slack", slack)?;
        self.find_candidates(Coverage { distance, slack })
    }

    pub(crate) fn drop_candidates(&mut self) {
        self.kept = None;
    }

    fn sweep(
        &mut self,
        rules: &Rules,
        collector: &dyn Collector<Item = Hit>,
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

    /// Prepares the kept candidates if they can serve this query, and otherwise the trees. Returns
    /// true for the candidates.
    fn prepare(&mut self, gaps: Gaps, horizon: Horizon) -> Result<bool, Error> {
        self.bodies.prepare_neighbours(gaps)?;
        if let Some(kept) = self.kept.as_ref().filter(|kept| kept.coverage.serves(gaps) && self.bodies.turning_count == 0)
            // Finding them anew can exceed the limit on results where the query itself would not, so
            // a failure falls back on the trees.
            && (kept.holds(&self.bodies, horizon) || self.find_candidates(kept.coverage).is_ok())
        {
            return Ok(true);
        }
        self.bodies.prepare_trees(gaps);
        Ok(false)
    }

    fn find_candidates(&mut self, coverage: Coverage) -> Result<(), Error> {
        let rules = &Rules::new(coverage.gaps());
        self.bodies.prepare_neighbours(Gaps::NONE)?;
        self.bodies.prepare_trees(rules.gaps);
        let pairs = self
            .pairs
            .sweep(Job::new(&self.bodies, rules, None, self.limit), &Keep)?;
        PrimitivePair::sort(pairs);
        self.kept
            .get_or_insert_default()
            .remember(coverage, &self.bodies, pairs);
        self.candidate_builds += 1;
        Ok(())
    }
}
