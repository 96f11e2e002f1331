//! What a query has found among still bodies, kept so that the next one can pass over them.
//!
//! A result depends only on its two bodies and on the question. So while neither body has had a target
//! or an edit, the same question has the same answer.

use super::collectors::Event;
use crate::body::{Bodies, Gaps, Rules};

#[derive(Clone)]
pub(crate) struct Settled<T> {
    /// The gaps and the event that were asked about, and the bodies' revision then.
    question: Option<(Gaps, Option<Event>, u64)>,
    margins: Vec<f64>,
    /// The last query, by the bodies' clock, that gave all its results.
    until: u64,
    /// Those whose bodies were both still then, with the bodies.
    results: Vec<(T, [u32; 2])>,
}

impl<T> Default for Settled<T> {
    fn default() -> Self {
        Self {
            question: None,
            margins: Vec::new(),
            until: 0,
            results: Vec::new(),
        }
    }
}

impl<T: Copy> Settled<T> {
    /// Gives rules that pass over the bodies whose results are known. The query must have
    /// [begun](Bodies::begin_query).
    pub(crate) fn open<'a>(
        &mut self,
        bodies: &Bodies,
        rules: &Rules<'a>,
        event: Option<Event>,
    ) -> Rules<'a> {
        if !is_repeatable(rules) {
            return *rules;
        }
        let question = Some((rules.gaps, event, bodies.revision));
        if self.question != question || self.margins != rules.margins {
            self.forget();
            self.question = question;
            rules.margins.clone_into(&mut self.margins);
        }
        self.results
            .retain(|&(_, owners)| bodies.are_still_since(owners, self.until));
        Rules {
            known_until: self.until,
            ..*rules
        }
    }

    /// Adds the known results to all that a query has found under those rules, and notes the new ones.
    pub(crate) fn close(
        &mut self,
        bodies: &Bodies,
        rules: &Rules,
        found: &mut Vec<T>,
        owners: impl Fn(&T) -> [u32; 2],
    ) {
        if !is_repeatable(rules) {
            return;
        }
        let known = self.results.len();
        let new = found.iter().map(|result| (*result, owners(result)));
        self.results
            .extend(new.filter(|&(_, owners)| bodies.are_still_since(owners, bodies.clock)));
        found.extend(self.results[..known].iter().map(|&(result, _)| result));
        self.until = bodies.clock;
    }

    /// For a query that must see every result itself, as to count them or to find the first.
    pub(crate) fn forget_unless_empty(&mut self) {
        if !self.results.is_empty() {
            self.forget();
        }
    }

    pub(crate) fn forget(&mut self) {
        self.until = 0;
        self.results.clear();
    }
}

/// A caller's filter may answer differently each time.
fn is_repeatable(rules: &Rules) -> bool {
    rules.filter.is_none() && !rules.only_changed
}
