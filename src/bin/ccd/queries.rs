//! `ccd queries`: pair queries against the answers in their files.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ccd::Kind;
use ccd::io::{QueryRecord, read_queries};
use walkdir::WalkDir;

use crate::notes::Notes;
use crate::output::{CsvFile, time_cell};
use crate::{Report, Result};

const HEADER: &str = "file,line,family,kind,gap,touch,parity,toi\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// CSV files, or folders to search for them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// Write each query's answers as CSV: file,line,family,kind,gap,touch,parity,toi
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
}

/// The record of one of the three questions.
#[derive(Default)]
struct Tally {
    checked: usize,
    wrong: usize,
    elapsed: Duration,
}

impl Tally {
    /// Whether the file gives another answer.
    fn is_wrong<T: PartialEq>(&mut self, found: T, expected: Option<T>) -> bool {
        self.checked += usize::from(expected.is_some());
        let is_wrong = expected.is_some_and(|expected| expected != found);
        self.wrong += usize::from(is_wrong);
        is_wrong
    }

    fn time<T>(&mut self, queries: &[QueryRecord], ask: impl Fn(&QueryRecord) -> T) -> Vec<T> {
        let clock = Instant::now();
        let answers = queries.iter().map(ask).collect();
        self.elapsed += clock.elapsed();
        answers
    }
}

#[derive(Default)]
struct Totals {
    queries: usize,
    touching: usize,
    misses: usize,
    touch: Tally,
    parity: Tally,
    toi: Tally,
    /// One line per wrong answer.
    complaints: String,
}

pub fn run(arguments: &Arguments, notes: &mut Notes) -> Result<Report> {
    let destination = arguments.answers.as_deref();
    let mut csv = destination
        .map(|path| CsvFile::new(path, HEADER, &[HEADER]))
        .transpose()?;
    let mut files = Vec::new();
    for path in &arguments.paths {
        files.extend(csv_files(path, destination)?);
    }
    let mut totals = Totals::default();
    for file in &files {
        totals.run_file(file, csv.as_mut())?;
    }
    if let Some(csv) = &mut csv {
        csv.save(notes)?;
    }
    Ok(Report {
        text: totals.text(files.len())?,
        is_clear: totals.complaints.is_empty(),
    })
}

/// The path itself, or the CSV files under it in order, without this command's own output.
fn csv_files(path: &Path, output: Option<&Path>) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let output = output.and_then(|path| path.canonicalize().ok());
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let file = entry?.into_path();
        let is_csv = file
            .extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("csv"));
        let is_output = output.is_some() && file.canonicalize().ok() == output;
        if is_csv && !is_output && !file.is_dir() {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(format!("{}: the folder holds no .csv file", path.display()).into());
    }
    Ok(files)
}

// A vertex with an edge or a vertex is asked as a collapsed face.
fn touches(query: &QueryRecord) -> bool {
    match query.kind {
        _ if query.motions.is_some() => time_within(query, 0.0) != Ok(None),
        Kind::EdgeEdge => ccd::edge_edge(query.start, query.end),
        _ => ccd::vertex_face(query.start, query.end),
    }
}

/// Rigid bodies have none.
fn parity(query: &QueryRecord) -> Option<bool> {
    query.motions.is_none().then(|| match query.kind {
        Kind::EdgeEdge => ccd::segment_segment(query.start, query.end),
        _ => ccd::point_triangle(query.start, query.end),
    })
}

fn time_within(query: &QueryRecord, gap: f64) -> std::result::Result<Option<f64>, ccd::Error> {
    match query.motions.as_deref() {
        Some([a, b]) => ccd::rigid::Pair::new(query.kind, query.start, a, b)?.time_of_impact(gap),
        None => ccd::toi::until(query.kind, query.start, query.end, gap, 1.0),
    }
}

impl Totals {
    fn run_file(&mut self, path: &Path, mut csv: Option<&mut CsvFile>) -> Result<()> {
        let queries = read_queries(path)?;
        let touches = self.touch.time(&queries, touches);
        let parities = self.parity.time(&queries, parity);
        let times = self
            .toi
            .time(&queries, |query| time_within(query, query.gap));
        for (index, query) in queries.iter().enumerate() {
            let (touch, parity, time) = (touches[index], parities[index], times[index].clone()?);
            self.judge(path, query, touch, parity, time)?;
            if let Some(csv) = &mut csv {
                csv.push([
                    path.display().to_string(),
                    query.line.to_string(),
                    query.family.clone(),
                    query.kind.to_string(),
                    format!("{:?}", query.gap),
                    u8::from(touch).to_string(),
                    parity.map_or(String::new(), |parity| u8::from(parity).to_string()),
                    time_cell(time),
                ])?;
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        path: &Path,
        query: &QueryRecord,
        touch: bool,
        parity: Option<bool>,
        time: Option<f64>,
    ) -> Result<()> {
        self.queries += 1;
        self.touching += usize::from(touch);
        let mut complain =
            |what: &str| writeln!(self.complaints, "{}:{}: {what}", path.display(), query.line);
        if self.touch.is_wrong(touch, query.touch) {
            self.misses += usize::from(!touch);
            complain(match touch {
                true => "false alarm: the pair touches, but the file says that it does not",
                false => "miss: the pair does not touch, but the file says that it does",
            })?;
        }
        if let Some(parity) = parity
            && self.parity.is_wrong(parity, query.parity)
        {
            let (found, expected) = (u8::from(parity), u8::from(!parity));
            complain(&format!("parity is {found}, but the file says {expected}"))?;
        }
        if self.toi.is_wrong(time, query.toi) {
            let show = |time: Option<f64>| time.map_or("never".to_owned(), |t| format!("{t:?}"));
            let (found, expected) = (show(time), show(query.toi.flatten()));
            complain(&format!("toi is {found}, but the file says {expected}"))?;
        }
        Ok(())
    }

    fn text(&self, file_count: usize) -> Result<String> {
        let mut text = self.complaints.clone();
        let (queries, touching) = (self.queries, self.touching);
        writeln!(
            text,
            "files: {file_count}, queries: {queries}, touching: {touching}"
        )?;
        let (misses, false_alarms) = (self.misses, self.touch.wrong - self.misses);
        let wrong = |tally: &Tally| format!("{} wrong", tally.wrong);
        for (name, tally, faults) in [
            (
                "touch",
                &self.touch,
                format!("{misses} misses, {false_alarms} false alarms"),
            ),
            ("parity", &self.parity, wrong(&self.parity)),
            ("toi", &self.toi, wrong(&self.toi)),
        ] {
            let verdict = match tally.checked {
                0 => "no answers to check".to_owned(),
                checked => format!("{checked} checked, {faults}"),
            };
            let nanoseconds = tally.elapsed.as_secs_f64() * 1e9 / queries as f64;
            writeln!(text, "{name:<7}{nanoseconds:>8.0} ns per query, {verdict}")?;
        }
        Ok(text)
    }
}
