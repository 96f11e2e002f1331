//! A pair motion's first contact in floats, with a proof or not at all.
//!
//! The step is cut into pieces, earliest first, and most are cleared by their chords. On a short piece that
//! is not, each target's value has one sign, or does not count there, or is monotonic. Then it has a root
//! exactly when its ends differ.

use super::chord::{Chords, PIECES};
use super::formula::{Scaled, Target};
use super::points::PairMotion;
use crate::array::Each;
use crate::number::{Double, Interval, Jet, ROUNDS_ONCE, Signed};
use crate::pair::coarse_ceiling;
use crate::simd::CoupleMask;

/// Signs are tried on pieces shorter than this. They cost as much as some dozens of cuts, so a piece whose neighbours
/// are clear is first cut down to the second length.
const SHORT: f64 = 1.0 / 50.0;
const SHORT_ALONE: f64 = 1.0 / 800.0;

/// The first cuts are this share apart, so that no cut falls on a round time such as 1/2.
const FIRST_SHARE: f64 = 63.0 / 256.0;

/// These limits hand a query to the exact stage; they never decide it.
const MOST_DEPTH: u32 = 15;
const MOST_CUTS: u32 = 250;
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
    cuts: u32,
    has_tested_start: bool,
}

/// The first contact, rounded down. One that rounds to more than `bound` may be left out.
#[inline]
pub(super) fn first_time(pair_motion: &PairMotion, gap: f64, bound: f64) -> Answer {
    let mut search = Search::new(pair_motion, gap, bound);
    match pair_motion.has_tame_motions() {
        true => search.cut(search.span(), 0),
        false if search.is_clear_at_once() => Ok(None),
        false => Err(Undecided),
    }
}

/// False if the first chords show that the pair stays beyond `gap` up to `bound`.
#[cfg(feature = "std")]
pub(super) fn may_come_within(pair_motion: &PairMotion, gap: f64, bound: f64) -> bool {
    let search = Search::new(pair_motion, gap, bound);
    match pair_motion.has_tame_motions() {
        true => search.open_pieces(search.span(), 0).1 != 0,
        false => !search.is_clear_at_once(),
    }
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(pair_motion: &'a PairMotion<'a>, gap: f64, bound: f64) -> Self {
        Self {
            pair_motion,
            chords: Chords::new(pair_motion, gap),
            gap,
            latest: bound.next_up(),
            cuts: 0,
            has_tested_start: false,
        }
    }

    /// Many pairs may tie with the bound, and a root at the very end would have no sign after it.
    fn span(&self) -> [f64; 2] {
        [0.0, coarse_ceiling(self.latest + SHORT).min(1.0)]
    }

    /// The ends of the step can be placed even for a motion that is not tame.
    #[cold]
    fn is_clear_at_once(&self) -> bool {
        self.chords
            .are_clear(self.pair_motion.ends().each_ref(), 1.0)
    }

    /// Cuts a span. Gives the cuts, and the pieces that matter and that their chords do not clear.
    #[inline(always)]
    fn open_pieces(&self, [from, to]: [f64; 2], depth: u32) -> ([f64; PIECES + 1], CoupleMask) {
        let step = (to - from) * if depth == 0 { FIRST_SHARE } else { 0.25 };
        let cuts = [from, from + step, from + 2.0 * step, from + 3.0 * step, to];
        let matters = |piece: usize| u64::from(cuts[piece] < self.latest) << (2 * piece);
        let wanted = (0..PIECES).map(matters).sum();
        (cuts, self.chords.open_pieces(&cuts, wanted))
    }

    /// Searches the pieces of a span before which there is no contact.
    fn cut(&mut self, span: [f64; 2], depth: u32) -> Answer {
        self.cuts += 1;
        if depth == MOST_DEPTH || self.cuts > MOST_CUTS {
            return Err(Undecided);
        }
        let (cuts, open) = self.open_pieces(span, depth);
        if open == 0 {
            return Ok(None);
        }
        let is_alone = open.is_power_of_two();
        let is_short = cuts[1] - cuts[0] < if is_alone { SHORT_ALONE } else { SHORT };
        for piece in (0..PIECES).filter(|piece| open >> (2 * piece) & 1 == 1) {
            let span = [cuts[piece], cuts[piece + 1]];
            let settled = if is_short { self.settle(span) } else { None };
            if let Some(time) = settled.unwrap_or_else(|| self.cut(span, depth + 1))? {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    /// `None` when cutting the piece may help.
    #[inline(never)]
    fn settle(&mut self, span: [f64; 2]) -> Option<Answer> {
        if !(ROUNDS_ONCE && self.pair_motion.is_tame(self.gap)) {
            return Some(Err(Undecided));
        }
        // A contact at t = 0 is no root.
        if span[0] == 0.0
            && !core::mem::replace(&mut self.has_tested_start, true)
            && self.pair_motion.starts_within(self.gap)
        {
            return Some(Ok(Some(0.0)));
        }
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
