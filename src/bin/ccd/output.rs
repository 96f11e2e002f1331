//! Writing results without destroying anything else.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf, absolute};

use crate::Result;
use crate::notes::Notes;

/// A reader that has seen enough, such as `head`, is not an error.
fn write_all(mut sink: impl Write, bytes: &[u8]) -> io::Result<()> {
    match sink.write_all(bytes).and_then(|()| sink.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn print(text: &str) -> Result<()> {
    Ok(write_all(io::stdout(), text.as_bytes())
        .map_err(|error| format!("standard output: {error}"))?)
}

pub fn name(path: &Path) -> String {
    path.display().to_string()
}

/// The same for two paths to one file, which need not exist yet.
pub fn place(path: &Path) -> Option<PathBuf> {
    let in_real_folder = || {
        let folder = absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    path.canonicalize()
        .ok()
        .or_else(in_real_folder)
        .or(Some(path.to_owned()))
}

/// The shortest decimal that reads back as the same `f64`, or nothing for "never".
pub fn time_cell(time: Option<f64>) -> String {
    time.map_or(String::new(), |time| format!("{time:?}"))
}

/// Whether the path is that of a regular file which starts with the text.
pub fn starts_with(path: &Path, text: &str) -> Result<bool> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(text.len() as u64).read_to_end(&mut start))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(start == text.as_bytes())
}

/// A file that is left as it is until there is something to write.
pub struct OutputFile {
    path: PathBuf,
    is_replacement: bool,
    file: Option<File>,
}

impl OutputFile {
    /// Refuses a file that holds anything but earlier output, which has one of the given starts.
    pub fn new(path: &Path, earlier_starts: &[&str]) -> Result<Self> {
        let is_replacement = path.metadata().is_ok_and(|m| m.is_file() && m.len() > 0);
        let mut is_allowed = !is_replacement;
        for start in earlier_starts {
            is_allowed = is_allowed || starts_with(path, start)?;
        }
        // A long run should not find out at its end that it has nowhere to write.
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        let problem = if !is_allowed {
            "will not overwrite this file, as it is not an earlier output of this command: \
             remove it or choose another name"
        } else if path.is_dir() {
            "this is a folder: give the name of a file"
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            "the folder does not exist"
        } else {
            return Ok(Self {
                path: path.to_owned(),
                is_replacement,
                file: None,
            });
        };
        Err(format!("{}: {problem}", path.display()).into())
    }

    pub fn is_written(&self) -> bool {
        self.file.is_some()
    }

    pub fn append(&mut self, bytes: &[u8], notes: &mut Notes) -> Result<()> {
        let path = self.path.display();
        let named = |error| format!("{path}: {error}");
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let file = File::create(&self.path).map_err(named)?;
                if self.is_replacement {
                    notes.add(format!("replaced the earlier {path}"));
                }
                self.file.insert(file)
            }
        };
        Ok(write_all(file, bytes).map_err(named)?)
    }
}

/// A CSV file whose rows are held back until they are saved.
pub struct CsvFile {
    file: OutputFile,
    rows: csv::Writer<Vec<u8>>,
}

impl CsvFile {
    /// No reader accepts the header of an output, so an input is safe under any name or link.
    pub fn new(path: &Path, header: &str, earlier_headers: &[&str]) -> Result<Self> {
        Ok(Self {
            file: OutputFile::new(path, earlier_headers)?,
            rows: csv::Writer::from_writer(header.into()),
        })
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = String>) -> Result<()> {
        Ok(self.rows.write_record(row)?)
    }

    /// Writes the rows since the last call.
    pub fn save(&mut self, notes: &mut Notes) -> Result<()> {
        let rows = std::mem::replace(&mut self.rows, csv::Writer::from_writer(Vec::new()));
        self.file.append(&rows.into_inner()?, notes)
    }
}
