//! Timing, and printing the figures.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::Result;

/// Quick jobs are repeated for this long, so that one interruption cannot spoil every run.
const LEAST_TIME: Duration = Duration::from_millis(100);

/// Measures on one subject, such as a scene.
pub struct Meter<'a> {
    subject: &'a str,
    repeats: u32,
    prints_json: bool,
}

impl<'a> Meter<'a> {
    pub fn new(subject: &'a str, repeats: u32, prints_json: bool) -> Self {
        Self {
            subject,
            repeats,
            prints_json,
        }
    }

    /// The seconds of the fastest run, and its result. `prepare` is not timed.
    pub fn best<S, T>(&self, prepare: impl Fn() -> S, run: impl Fn(&mut S) -> T) -> (f64, T) {
        let (began, mut runs, mut best) = (Instant::now(), 0, f64::INFINITY);
        loop {
            let mut state = prepare();
            let clock = Instant::now();
            let result = black_box(run(black_box(&mut state)));
            best = best.min(clock.elapsed().as_secs_f64());
            runs += 1;
            if runs >= self.repeats && began.elapsed() >= LEAST_TIME {
                return (best, result);
            }
        }
    }

    /// Reports the time per query of a job that asks `count` of them.
    pub fn per_query<T>(&self, metric: &str, count: usize, run: impl Fn() -> T) -> T {
        let (seconds, result) = self.best(|| (), |()| run());
        self.report(metric, seconds * 1e9 / count as f64, "ns");
        result
    }

    pub fn count(&self, metric: &str, count: usize) {
        self.report(metric, count as f64, "");
    }

    pub fn share(&self, metric: &str, part: usize, whole: usize) {
        self.report(metric, 100.0 * part as f64 / whole as f64, "%");
    }

    pub fn report(&self, metric: &str, value: f64, unit: &str) {
        let subject = self.subject;
        let line = if self.prints_json {
            json!({ "subject": subject, "metric": metric, "value": value, "unit": unit })
                .to_string()
        } else {
            let shown = match unit {
                "" if value.fract() == 0.0 => format!("{value}"),
                "" => format!("{value:.3e}"),
                "%" => format!("{value:.4}"),
                _ => format!("{value:.2}"),
            };
            format!("{subject:<20}{metric:<44}{shown:>12} {unit}")
        };
        if writeln!(io::stdout(), "{line}").is_err() {
            // Nobody is reading any more.
            std::process::exit(1);
        }
    }
}

pub fn on_threads<T: Send>(count: usize, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build()?;
    pool.install(job)
}

/// The most memory that this process has held so far.
pub fn peak_bytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")
        .map_err(|error| format!("peak memory needs Linux's /proc: {error}"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = peak.ok_or("no VmHWM line")?.trim_end_matches("kB");
    Ok(1024.0 * kibibytes.trim().parse::<f64>()?)
}
