//! A pair motion's first contact in floats, with a proof or not at all.
//!
//! The step is cut into pieces, earliest first, and most are cleared by their chords. On a short piece that
//! is not, each target's value has one sign, or does not count there, or is monotonic. Then it has a root
//! exactly when its ends differ.

use super::chord::Chords;
use super::formula::{Scaled, Target};
use super::points::PairMotion;
use crate::array::Each;
use crate::number::{Double, Interval, Jet, ROUNDS_ONCE, Signed};
use crate::pair::FIRST_CUT;
use crate::point::Xyz;

/// Signs are first tried after this many cuts, and then after every second one.
const FIRST_DEPTH: u32 = 6;

/// These limits hand a query to the exact stage; they never decide it.
const MOST_DEPTH: u32 = 30;
const MOST_PIECES: u32 = 400;
const MOST_NEWTON_STEPS: u32 = 10;

/// Floats could not settle the query.
pub(super) struct Undecided;

type Answer = Result<Option<f64>, Undecided>;

struct Search<'a> {
    pair_motion: &'a PairMotion<'a>,
    chords: Chords<'a>,
    gap: f64,
    /// Contacts from this time on do not matter.
    latest: f64,
    pieces: u32,
    has_tested_start: bool,
}

/// The first contact, rounded down. One that rounds to more than `bound` may be left out.
#[inline]
pub(super) fn first_time(pair_motion: &PairMotion, gap: f64, bound: f64) -> Answer {
    let (chords, ends) = (Chords::new(pair_motion, gap), pair_motion.ends());
    let ends = ends.each_ref();
    if chords.are_clear(ends, 1.0) {
        return Ok(None);
    }
    if !pair_motion
        .motions
        .iter()
        .flatten()
        .all(|motion| motion.is_tame())
    {
        return Err(Undecided);
    }
    let mut search = Search {
        pair_motion,
        chords,
        gap,
        latest: bound.next_up(),
        pieces: 0,
        has_tested_start: false,
    };
    search.cut([0.0, 1.0], ends, 0)
}

impl Search<'_> {
    /// Searches both parts of a piece that its chords do not clear. There is no contact before it.
    fn cut(&mut self, [from, to]: [f64; 2], [start, end]: [&[Xyz; 4]; 2], depth: u32) -> Answer {
        self.pieces += 1;
        if depth >= FIRST_DEPTH && depth.is_multiple_of(2) {
            if !(ROUNDS_ONCE && self.pair_motion.is_tame(self.gap)) {
                return Err(Undecided);
            }
            // A contact at t = 0 is no root.
            if from == 0.0
                && !core::mem::replace(&mut self.has_tested_start, true)
                && self.pair_motion.starts_within(self.gap)
            {
                return Ok(Some(0.0));
            }
            if let Some(answer) = self.settle([from, to]) {
                return answer;
            }
        }
        if depth == MOST_DEPTH || self.pieces > MOST_PIECES {
            return Err(Undecided);
        }
        let cut = from + (to - from) * if depth == 0 { FIRST_CUT } else { 0.5 };
        let middle = &self.pair_motion.points(cut);
        for (span, ends) in [([from, cut], [start, middle]), ([cut, to], [middle, end])] {
            if span[0] < self.latest
                && !self.chords.are_clear(ends, span[1] - span[0])
                && let Some(time) = self.cut(span, ends, depth + 1)?
            {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// `None` when cutting the piece may help.
    fn settle(&self, span: [f64; 2]) -> Option<Answer> {
        let jets = self.jets(span);
        let ends = span.each(|time| self.pair_motion.intervals_at(time, self.gap));
        // There are at most nine targets.
        let mut crossings = [None; 9];
        for (target, crossing) in self.pair_motion.targets(self.gap).zip(&mut crossings) {
            let (jet, values) = (
                target.value(&jets),
                ends.each_ref().each(|end| target.value(end)),
            );
            // By the mean value theorem, each half of the piece is within this of its own end.
            let change = jet.slope.most() * 0.5 * (span[1] - span[0]);
            let lasting = values.each(|value| value.widened(change).try_sign());
            if jet.try_sign().is_some() || (lasting[0].is_some() && lasting[0] == lasting[1]) {
                continue;
            }
            let counts = target.counts(&jets.0);
            if counts == Some(false) {
                continue;
            }
            // Newton's method needs a slope that is known to within half of itself.
            jet.slope.widened(2.0 * jet.slope.radius()).try_sign()?;
            if values[0].try_sign()? != values[1].try_sign()? {
                counts?;
                let share = values[0].centre() / (values[0].centre() - values[1].centre());
                *crossing = Some((target, jet.slope, span[0] + share * (span[1] - span[0])));
            }
        }
        let mut times = crossings
            .into_iter()
            .flatten()
            .map(|(target, slope, guess)| self.round_down(target, span, slope, guess));
        Some(times.try_fold(None, |first: Option<f64>, time| {
            Ok(Some(time?.min(first.unwrap_or(1.0))))
        }))
    }

    /// The only root in a span, throughout which the value has about this slope.
    fn round_down(
        &self,
        target: Target,
        mut span: [f64; 2],
        mut slope: Interval,
        guess: f64,
    ) -> Result<f64, Undecided> {
        let mut time = guess.clamp(span[0], span[1]);
        for _ in 0..MOST_NEWTON_STEPS {
            let doubles = self
                .pair_motion
                .scaled(self.gap, &Double::exactly(time), |_, a, b| {
                    Double::difference(a, b)
                });
            let root = Double::newton_step(
                time,
                &target.value(&doubles),
                slope.centre(),
                slope.radius(),
            );
            let root = root.ok_or(Undecided)?;
            if let Some(rounded) = root.round_down() {
                return Ok(rounded);
            }
            let ([earliest, latest], before) = (root.bounds(), span);
            span = [span[0].max(earliest), span[1].min(latest)];
            if span == before {
                break;
            }
            (time, slope) = (
                root.value().clamp(span[0], span[1]),
                target.value(&self.jets(span)).slope,
            );
        }
        Err(Undecided)
    }

    fn jets(&self, span: [f64; 2]) -> Scaled<Jet> {
        self.pair_motion
            .scaled(self.gap, &Jet::time(span), |_, a, b| {
                Jet::constant(Interval::difference(a, b))
            })
    }
}
