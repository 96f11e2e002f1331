//! Writing results without destroying anything else.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::Result;

/// A reader that has seen enough, such as `head`, is not an error.
fn unless_pipe_closed(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn write_text(mut sink: impl Write, text: impl AsRef<[u8]>) -> io::Result<()> {
    unless_pipe_closed(sink.write_all(text.as_ref()).and_then(|()| sink.flush()))
}

/// The shortest decimal that reads back as the same `f64`, or nothing for "never".
pub fn time_cell(time: Option<f64>) -> String {
    time.map_or(String::new(), |time| format!("{time:?}"))
}

/// A CSV file with `N` columns, written whole once the results are in.
pub struct CsvFile<'a, const N: usize> {
    path: &'a Path,
    is_replacement: bool,
    rows: csv::Writer<Vec<u8>>,
}

impl<'a, const N: usize> CsvFile<'a, N> {
    /// Refuses a file that holds anything but earlier output with the same header. No reader
    /// accepts such a header, so an input is safe under any name or link.
    pub fn new(path: &'a Path, header: [&str; N]) -> Result<Self> {
        let first_line = header.join(",") + "\n";
        let mut start = Vec::new();
        if path.is_file() {
            File::open(path)
                .and_then(|file| file.take(first_line.len() as u64).read_to_end(&mut start))
                .map_err(|error| format!("{}: {error}", path.display()))?;
        }
        let is_replacement = !start.is_empty();
        if is_replacement && start != first_line.as_bytes() {
            return Err(format!(
                "{}: will not overwrite this file, as it is not an earlier output of this \
                 command: remove it or choose another name",
                path.display()
            )
            .into());
        }
        let mut rows = csv::Writer::from_writer(Vec::new());
        rows.write_record(header)?;
        Ok(Self {
            path,
            is_replacement,
            rows,
        })
    }

    pub fn push(&mut self, row: [String; N]) -> Result<()> {
        Ok(self.rows.write_record(row)?)
    }

    pub fn save(self) -> Result<()> {
        let path = self.path.display();
        let bytes = self.rows.into_inner()?;
        File::create(self.path)
            .and_then(|file| write_text(file, bytes))
            .map_err(|error| format!("{path}: {error}"))?;
        if self.is_replacement {
            write_text(io::stderr(), format!("note: replaced the earlier {path}\n"))?;
        }
        Ok(())
    }
}
