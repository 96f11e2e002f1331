//! Near-degenerate queries in bulk: the filtered path against the exact one, and against the oracle.
//!
//! The default counts suit CI. For a long run:
//!
//! ```text
//! CCD_STRESS_EXACT=100_000_000 CCD_STRESS_ORACLE=100_000 CCD_SEED=1 \
//!     cargo test --release --features internals --test properties stress -- --nocapture
//! ```
//!
//! A query asks one of four questions in turn: touch, parity, and the time without and with a gap.
//! The last costs ten times as much and is asked a fifth as often as each of the others.
//! A time is asked for again with a bound at it, and with one just before it.
//! The queries depend on the seed alone, not on the number of threads.

use crate::generate::{self, Family, any_family, any_kind};
use crate::oracle;
use crate::query::Query;
use crate::runner::{Random, seed, setting};
use ccd::internals::{self, Stage};
use ccd::toi;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const QUESTIONS: [&str; 4] = ["touch", "parity", "time", "time with a gap"];

/// A time, or 0 for yes.
type Answer = Option<f64>;

fn answer(is_yes: bool) -> Answer {
    is_yes.then_some(0.0)
}

#[test]
fn filtered_path_equals_exact_path() {
    let count = setting("CCD_STRESS_EXACT", 40_000);
    run("the exact path", count, |question, query, stage| {
        let (kind, start, end) = (query.kind, &query.start, &query.end);
        // The reference is big integers alone. Exact parity would only be compared with itself.
        (question != 1 || stage != Stage::Exact).then(|| match question {
            0 => answer(internals::exact_touch(kind, start, end)),
            1 => answer(internals::exact_parity(kind, start, end)),
            _ => internals::exact_toi(kind, start, end, query.gap),
        })
    });
}

#[test]
fn filtered_path_equals_the_oracle() {
    run(
        "the oracle",
        setting("CCD_STRESS_ORACLE", 2000),
        |question, query, _| {
            Some(match question {
                0 => answer(oracle::time_of_impact(query).is_some()),
                1 => answer(oracle::parity(query)),
                _ => oracle::time_of_impact(query),
            })
        },
    );
}

/// Integers of thousands of bits would take most of a long run's time, so they are drawn less often.
fn draw_family(random: &mut Random) -> Family {
    match any_family(random) {
        Family::MixedExponents if random.random_ratio(15, 16) => draw_family(random),
        family => family,
    }
}

fn run(name: &str, count: u64, reference: fn(usize, &Query, Stage) -> Option<Answer>) {
    let (started, seed) = (Instant::now(), seed());
    let check = |mut report: Report, index: u64| {
        let random = &mut Random::seed_from_u64(seed.rotate_right(20) ^ index);
        let (family, question) = (
            draw_family(random),
            if index % 16 == 15 {
                3
            } else {
                (index % 16 % 3) as usize
            },
        );
        let query = generate::query(family, any_kind(random), random);
        let query = if question == 3 {
            query
        } else {
            query.with_gap(0.0)
        };
        let (found, stage) = report.ask(family, question, &query);
        if let Some(expected) = reference(question, &query, stage) {
            assert_eq!(
                found, expected,
                "{} of {family:?} {query:?}",
                QUESTIONS[question]
            );
            report.compared += 1;
        }
        if let Some(time) = found.filter(|&time| question >= 2 && time > 0.0) {
            let until = |bound| toi::until(query.kind, query.start, query.end, query.gap, bound);
            let around = [time, time.next_down()].map(until);
            assert_eq!(around, [Ok(Some(time)), Ok(None)], "bounds of {query:?}");
        }
        report
    };
    let reports = (0..count).into_par_iter().fold(Report::default, check);
    let report = reports.reduce(Report::default, Report::merge);
    let elapsed = started.elapsed();
    let compared = report.compared;
    assert!(
        compared >= count / 2,
        "only {compared} of {count} queries were compared"
    );
    println!(
        "{compared} of {count} queries compared with {name}, all equal (seed {seed}, {elapsed:.1?})\n{report}"
    );
}

#[derive(Default)]
struct Report {
    families: BTreeMap<Family, u64>,
    /// By question.
    stages: [BTreeMap<Stage, u64>; 4],
    hits: [u64; 4],
    compared: u64,
    slowest: Option<(Duration, &'static str, Query)>,
}

impl Report {
    fn ask(&mut self, family: Family, question: usize, query: &Query) -> (Answer, Stage) {
        *self.families.entry(family).or_default() += 1;
        let (kind, start, end) = (query.kind, &query.start, &query.end);
        let yes_or_no = |(is_yes, stage)| (answer(is_yes), stage);
        let found = self.measure(question, query, || match question {
            0 => yes_or_no(internals::touch_stage(kind, start, end)),
            1 => yes_or_no(internals::parity_stage(kind, start, end)),
            _ => internals::toi_stage(kind, start, end, query.gap),
        });
        self.hits[question] += u64::from(found.0.is_some());
        found
    }

    fn measure<T>(
        &mut self,
        question: usize,
        query: &Query,
        ask: impl Fn() -> (T, Stage),
    ) -> (T, Stage) {
        let timed = || {
            let started = Instant::now();
            (std::hint::black_box(ask()), started.elapsed())
        };
        let ((answer, stage), mut elapsed) = timed();
        *self.stages[question].entry(stage).or_default() += 1;
        let record = self.slowest.map_or(Duration::ZERO, |(time, ..)| time);
        // Time a new record again, in case the thread was only descheduled.
        for _ in 0..2 {
            if elapsed > record {
                elapsed = elapsed.min(timed().1);
            }
        }
        if elapsed > record {
            self.slowest = Some((elapsed, QUESTIONS[question], *query));
        }
        (answer, stage)
    }

    fn merge(mut self, other: Self) -> Self {
        fn add<K: Ord>(totals: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            for (key, count) in counts {
                *totals.entry(key).or_default() += count;
            }
        }
        add(&mut self.families, other.families);
        self.compared += other.compared;
        for (question, stages) in other.stages.into_iter().enumerate() {
            add(&mut self.stages[question], stages);
            self.hits[question] += other.hits[question];
        }
        let records = self.slowest.into_iter().chain(other.slowest);
        self.slowest = records.max_by_key(|&(time, ..)| time);
        self
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "  families: {:?}", self.families)?;
        for ((question, stages), hits) in QUESTIONS.iter().zip(&self.stages).zip(self.hits) {
            let total: u64 = stages.values().sum();
            let percent = |count: u64| 100.0 * count as f64 / total.max(1) as f64;
            write!(
                f,
                "  {question}: {total} asked, {:.1}% hit; settled by",
                percent(hits)
            )?;
            for (stage, &count) in stages {
                write!(f, " {stage:?} {:.2}%", percent(count))?;
            }
            writeln!(f)?;
        }
        match self.slowest {
            Some((time, question, query)) => {
                writeln!(f, "  slowest: {time:.1?} for {question} of {query:?}")
            }
            None => Ok(()),
        }
    }
}
