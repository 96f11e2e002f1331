//! The report on an animation, printed entry by entry so that nothing piles up.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::notes::Notes;
use crate::output::print;
use crate::{Report, Result};

pub struct Journal {
    /// With `--json`, the key of the list of entries.
    list_key: Option<&'static str>,
    /// It shows only if standard error is a terminal.
    bar: ProgressBar,
    has_entries: bool,
    first_bad_frame: Option<(String, String)>,
}

/// What ends the report.
pub struct Totals {
    pub text: String,
    pub object: Value,
    /// The last line, if no frame is bad.
    pub verdict: &'static str,
}

pub const NOTHING_FOUND: &str = "nothing was found";

impl Journal {
    pub fn new(list_key: Option<&'static str>, entry_count: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {elapsed}, {eta} left")?;
        let bar = ProgressBar::new(entry_count as u64).with_style(style);
        // Welding reads all frames before the first entry.
        bar.enable_steady_tick(Duration::from_millis(250));
        Ok(Self {
            list_key,
            bar,
            has_entries: false,
            first_bad_frame: None,
        })
    }

    pub fn add(&mut self, line: &str, object: &Value) -> Result<()> {
        let text = match self.list_key {
            None => format!("{line}\n"),
            // Whole lines only, since the bar is drawn over an unfinished one.
            Some(_) if self.has_entries => format!(",{object}\n"),
            Some(key) => format!("{{\"{key}\":[\n {object}\n"),
        };
        self.has_entries = true;
        self.bar.inc(1);
        self.bar.suspend(|| print(&text))
    }

    /// Only the first bad frame is kept.
    pub fn blame(&mut self, frame: &Assembly, finding: String) {
        (self.first_bad_frame).get_or_insert_with(|| (frame.name(), finding));
    }

    /// Ends the report with its totals. After an error, the JSON that has been begun is still closed.
    pub fn finish(self, totals: Result<Totals>, notes: &Notes) -> Result<Report> {
        self.bar.finish_and_clear();
        let first_bad = self.first_bad_frame.as_ref();
        let closing = |mut object: Value| {
            object["first_bad_frame"] = json!(first_bad.map(|(name, _)| name));
            object["notes"] = json!(notes.texts());
            format!("],{}\n", &object.to_string()[1..])
        };
        let text = match totals {
            Err(error) => {
                if self.list_key.is_some() && self.has_entries {
                    print(&closing(json!({ "error": error.to_string() })))?;
                }
                return Err(error);
            }
            Ok(Totals { object, .. }) if self.list_key.is_some() => closing(object),
            Ok(Totals { text, verdict, .. }) => match first_bad {
                Some((name, finding)) => format!("{text}\nfirst bad frame: {name}, {finding}\n"),
                None => format!("{text}\n{verdict}\n"),
            },
        };
        let is_clear = first_bad.is_none();
        Ok(Report { text, is_clear })
    }
}
