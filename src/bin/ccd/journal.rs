//! The report on an animation, printed entry by entry so that nothing piles up.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::notes::Notes;
use crate::output::print;
use crate::{Report, Result};

pub struct Journal {
    /// With `--json`, the key of the list of entries.
    list_key: Option<&'static str>,
    /// It shows only if standard error is a terminal.
    bar: ProgressBar,
    has_entries: bool,
    first_bad_frame: Option<(PathBuf, String)>,
}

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
    pub fn blame(&mut self, frame: &Path, finding: String) {
        (self.first_bad_frame).get_or_insert_with(|| (frame.to_owned(), finding));
    }

    /// Ends the report with its totals, as a line and as a JSON object. After an error, the JSON that
    /// has been begun is still closed.
    pub fn finish(self, totals: Result<(String, Value)>, notes: &Notes) -> Result<Report> {
        self.bar.finish_and_clear();
        let first_bad = self.first_bad_frame.as_ref();
        let closing = |mut object: Value| {
            object["first_bad_frame"] = json!(first_bad.map(|(path, _)| name(path)));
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
            Ok((_, object)) if self.list_key.is_some() => closing(object),
            Ok((line, _)) => match first_bad {
                Some((path, finding)) => {
                    format!("{line}\nfirst bad frame: {}, {finding}\n", name(path))
                }
                None => format!("{line}\nnothing was found\n"),
            },
        };
        let is_clear = first_bad.is_none();
        Ok(Report { text, is_clear })
    }
}

pub fn name(path: &Path) -> String {
    path.display().to_string()
}
