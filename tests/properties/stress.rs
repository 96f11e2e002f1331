//! Near-degenerate queries in bulk: the filtered path against the exact one, and against the oracle.
//!
//! The default counts suit CI. For a long run:
//!
//! ```text
//! CCD_STRESS_EXACT=100_000_000 CCD_STRESS_ORACLE=100_000 CCD_SEED=1 \
//!     cargo test --release --features internals --test properties stress -- --nocapture
//! ```
//!
//! Each query is asked for touch, parity, and its time without and with a gap. The queries depend
//! on the seed alone, not on the number of threads.

use crate::generate::{self, Family, any_family, any_kind};
use crate::oracle;
use crate::query::Query;
use crate::runner::{Random, seed, setting};
use ccd::internals::{self, Stage};
use rand::SeedableRng;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const QUESTIONS: [&str; 4] = ["touch", "parity", "time", "time with a gap"];

/// Touch and parity, then the times without and with the gap.
type Answers = ([bool; 2], [Option<f64>; 2]);

#[test]
fn filtered_path_equals_exact_path() {
    let count = setting("CCD_STRESS_EXACT", 10_000);
    run("the exact path", count, |query| {
        let (kind, start, end) = (query.kind, &query.start, &query.end);
        let touch = internals::exact_touch(kind, start, end);
        let parity = internals::exact_parity(kind, start, end);
        let times = [0.0, query.gap].map(|gap| internals::exact_toi(kind, start, end, gap));
        ([touch, parity], times)
    });
}

#[test]
fn filtered_path_equals_the_oracle() {
    run("the oracle", setting("CCD_STRESS_ORACLE", 500), |query| {
        let times = [0.0, query.gap].map(|gap| oracle::time_of_impact(&query.with_gap(gap)));
        ([times[0].is_some(), oracle::parity(query)], times)
    });
}

fn run(name: &str, count: u64, reference: fn(&Query) -> Answers) {
    let (started, seed) = (Instant::now(), seed());
    let check = |mut report: Report, index: u64| {
        let random = &mut Random::seed_from_u64(seed.rotate_right(20) ^ index);
        let family = any_family(random);
        let query = generate::query(family, any_kind(random), random);
        let found = report.ask(family, &query);
        assert_eq!(found, reference(&query), "{family:?} {query:?}");
        report
    };
    let reports = (0..count).into_par_iter().fold(Report::default, check);
    let report = reports.reduce(Report::default, Report::merge);
    let elapsed = started.elapsed();
    println!("{count} queries agree with {name} (seed {seed}, {elapsed:.1?})\n{report}");
}

#[derive(Default)]
struct Report {
    families: BTreeMap<Family, u64>,
    /// By question.
    stages: [BTreeMap<Stage, u64>; 4],
    hits: [u64; 4],
    slowest: Option<(Duration, &'static str, Query)>,
}

impl Report {
    fn ask(&mut self, family: Family, query: &Query) -> Answers {
        *self.families.entry(family).or_default() += 1;
        let (kind, start, end) = (query.kind, &query.start, &query.end);
        let touch = self.measure(0, query, || internals::touch_stage(kind, start, end));
        let parity = self.measure(1, query, || internals::parity_stage(kind, start, end));
        let times = [(2, 0.0), (3, query.gap)].map(|(question, gap)| {
            self.measure(question, query, || {
                internals::toi_stage(kind, start, end, gap)
            })
        });
        let hits = [touch, parity, times[0].is_some(), times[1].is_some()];
        for (total, hit) in self.hits.iter_mut().zip(hits) {
            *total += u64::from(hit);
        }
        ([touch, parity], times)
    }

    fn measure<T>(&mut self, question: usize, query: &Query, ask: impl Fn() -> (T, Stage)) -> T {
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
        answer
    }

    fn merge(mut self, other: Self) -> Self {
        fn add<K: Ord>(totals: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
            for (key, count) in counts {
                *totals.entry(key).or_default() += count;
            }
        }
        add(&mut self.families, other.families);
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
        let total: u64 = self.families.values().sum();
        let percent = |count: u64| 100.0 * count as f64 / total.max(1) as f64;
        writeln!(f, "  families: {:?}", self.families)?;
        for ((question, stages), hits) in QUESTIONS.iter().zip(&self.stages).zip(self.hits) {
            write!(f, "  {question}: {:.1}% hit; settled by", percent(hits))?;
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
