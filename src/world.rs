//! A set of bodies with the buffers of its queries. It runs each query: prepare, traverse, collect,
//! sort.
//!
//! A `Scene` owns a world, and a `Mesh` owns a world of one body.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::body::{Bodies, Gaps, PrimitivePair, Rules, SmoothPatches};
use crate::broad::Horizon;
use crate::manifold::{
    CLOSE_ENOUGH, ContactChoice, ContactPoint, Estimated, ForSolver, RawContact, raw_contact,
    remove_duplicates,
};
use crate::query::{All, Any, ElementPair, Event, FilterMap, First, Settled, find_intersections};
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
    /// Each kind of query that a step may repeat has its own, so that they do not replace each other.
    /// These are for impacts and for close pairs.
    settled_hits: [Settled<Hit>; 2],
    /// For a solver's contacts and for chosen ones.
    settled_contacts: [Settled<RawContact>; 2],
    settled_intersections: Settled<ElementPair>,
    /// It knows only of bodies that have no candidate between them.
    settled_candidates: Settled<()>,
}

impl World {
    /// Every hit, in the order of the pairs.
    pub(crate) fn all(&mut self, event: Event, rules: &Rules) -> Result<&[Hit], Error> {
        let hits = self.sweep(rules, event, &All(event), None)?;
        threads::sort_by_key(hits, |hit| hit.pair.order());
        Ok(hits)
    }

    /// The earliest hit, and among those at one time the first in order.
    pub(crate) fn first(&mut self, event: Event, rules: &Rules) -> Result<Option<Hit>, Error> {
        let first = First::new(event);
        self.sweep(rules, event, &first, Some(&|| first.best().is_some()))?;
        Ok(*first.best())
    }

    pub(crate) fn any(&mut self, event: Event, rules: &Rules) -> Result<bool, Error> {
        let any = Any(event, AtomicBool::new(false));
        self.sweep(rules, event, &any, Some(&|| any.1.load(Relaxed)))?;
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
        let (_, raw_contacts) = self.raw_contacts(&rules.treating(treatment), &ForSolver, 0)?;
        RawContact::sort_by_pair(raw_contacts);
        Ok(raw_contacts.iter().map(|raw| &raw.point))
    }

    /// Much the same contacts, estimated in `f32`, in the order of their features. A few may be missing.
    pub(crate) fn estimated_contacts(
        &mut self,
        rules: &Rules,
    ) -> Result<(&Bodies, &[RawContact]), Error> {
        let mut rules = rules.treating(SmoothPatches::Skipped);
        rules.gaps.scale = CLOSE_ENOUGH.into();
        let (bodies, raw_contacts) = self.raw_contacts(&rules, &Estimated, 0)?;
        RawContact::sort_by_features(raw_contacts);
        Ok((bodies, raw_contacts))
    }

    /// Contacts at the times that `choose` picks, in the order of their pairs. It must pick as it did in
    /// the last call, unless [`Self::forget_choices`] has been called since.
    pub(crate) fn chosen_contacts(
        &mut self,
        rules: &Rules,
        choose: &ContactChoice,
    ) -> Result<(&Bodies, &[RawContact]), Error> {
        let contact = |candidate: &Candidate| raw_contact(candidate, choose);
        let (bodies, raw_contacts) = self.raw_contacts(rules, &FilterMap(contact), 1)?;
        RawContact::sort_by_pair(raw_contacts);
        Ok((bodies, raw_contacts))
    }

    pub(crate) fn forget_choices(&mut self) {
        self.settled_contacts[1].forget();
    }

    /// What `test` makes of the candidates, in no order. It ignores kept candidates, because it is for
    /// steps that are being edited, which would soon leave their region.
    pub(crate) fn filter_map<'a, T: Send>(
        &mut self,
        rules: &Rules,
        workers: &'a mut Workers<T>,
        test: impl Fn(&Candidate) -> Option<T> + Sync,
    ) -> Result<&'a mut Vec<T>, Error> {
        self.bodies.begin_query(rules.gaps)?;
        let rules = &self.settled_candidates.open(&self.bodies, rules, None);
        self.bodies.prepare_trees(rules);
        let (bodies, has_still) = (&self.bodies, AtomicBool::new(false));
        let watched = |candidate: &Candidate| {
            if bodies.are_still_since(candidate.pair.bodies, bodies.clock) {
                has_still.store(true, Relaxed);
            }
            test(candidate)
        };
        let job = Job::new(bodies, rules, None, self.limit);
        let found = workers.sweep(job, &FilterMap(watched))?;
        if !has_still.into_inner() {
            self.settled_candidates
                .close(bodies, rules, &mut Vec::new(), |()| [0; 2]);
        }
        Ok(found)
    }

    /// It ignores kept candidates, which do not know what patch of surface they are on.
    fn raw_contacts(
        &mut self,
        rules: &Rules,
        collector: &dyn Collector<Item = RawContact>,
        settled: usize,
    ) -> Result<(&Bodies, &mut Vec<RawContact>), Error> {
        self.bodies.begin_query(rules.gaps)?;
        let settled = &mut self.settled_contacts[settled];
        if self.limit.is_some() {
            settled.forget_unless_empty();
        }
        let rules = &settled.open(&self.bodies, rules, None);
        self.bodies.prepare_trees(rules);
        let job = Job::new(&self.bodies, rules, None, self.limit);
        let raw_contacts = self.contacts.sweep(job, collector)?;
        remove_duplicates(raw_contacts);
        settled.close(&self.bodies, rules, raw_contacts, |raw| {
            raw.point.pair.bodies
        });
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
        self.bodies.begin_query(rules.gaps)?;
        let settled = &mut self.settled_intersections;
        if one_is_enough || self.limit.is_some() {
            settled.forget_unless_empty();
        }
        let rules = &settled.open(&self.bodies, rules, None);
        self.bodies.prepare_trees(rules);
        let job = Job::new(
            &self.bodies,
            rules,
            None,
            self.limit.filter(|_| !one_is_enough),
        );
        let (is_done, has_passed_over) = (AtomicBool::new(false), AtomicBool::new(false));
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
                            has_passed_over.fetch_or(found.len() > before, Relaxed);
                            let sought = found.drain(before..).find(is_sought);
                            found.extend(sought);
                        }
                        if !quota.take(found.len() - before) || (one_is_enough && !found.is_empty())
                        {
                            is_done.store(true, Relaxed);
                        }
                    }
                })?;
        if !has_passed_over.into_inner() {
            settled.close(&self.bodies, rules, intersections, |found| found.bodies);
        }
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

    /// A collector that lists no hits comes with `has_hit`, which says whether it has found one.
    fn sweep(
        &mut self,
        rules: &Rules,
        event: Event,
        collector: &dyn Collector<Item = Hit>,
        has_hit: Option<&dyn Fn() -> bool>,
    ) -> Result<&mut Vec<Hit>, Error> {
        self.bodies.begin_query(rules.gaps)?;
        if self.prepare_kept(rules.gaps, collector.horizon()) {
            let job = Job::new(&self.bodies, rules, self.kept.as_ref(), self.limit);
            return self.hits.sweep(job, collector);
        }
        let settled = &mut self.settled_hits[usize::from(event == Event::Closeness)];
        if has_hit.is_some() || self.limit.is_some() {
            settled.forget_unless_empty();
        }
        let rules = &settled.open(&self.bodies, rules, Some(event));
        self.bodies.prepare_trees(rules);
        let job = Job::new(&self.bodies, rules, None, self.limit);
        let hits = self.hits.sweep(job, collector)?;
        if !has_hit.is_some_and(|has_hit| has_hit()) {
            settled.close(&self.bodies, rules, hits, |hit| hit.pair.bodies);
        }
        Ok(hits)
    }

    /// Whether the kept candidates can serve this query. They are found anew if the bodies have left
    /// their region.
    fn prepare_kept(&mut self, gaps: Gaps, horizon: Horizon) -> bool {
        let serves = |kept: &&Kept| kept.coverage.serves(gaps) && self.bodies.turning_count == 0;
        let Some(kept) = self.kept.as_ref().filter(serves) else {
            return false;
        };
        // Finding them anew can exceed the limit on results where the query itself would not, so a
        // failure falls back on the trees.
        kept.holds(&self.bodies, horizon) || self.find_candidates(kept.coverage).is_ok()
    }

    fn find_candidates(&mut self, coverage: Coverage) -> Result<(), Error> {
        let rules = &Rules::new(coverage.gaps());
        self.bodies.begin_query(Gaps::NONE)?;
        self.bodies.prepare_trees(rules);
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
