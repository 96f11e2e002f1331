//! Why a file could not be read or rewritten.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that is missing or malformed, or cannot hold new positions. It displays as
/// `path:line: cause`.
#[derive(Debug)]
pub struct Error {
    path: PathBuf,
    fault: Fault,
}

impl Error {
    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, counted from 1, if there is one.
    pub fn line(&self) -> Option<usize> {
        self.fault.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.fault.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.fault.cause)
    }
}

impl std::error::Error for Error {}

/// An error from a parser, which does not know the file's name.
#[derive(Debug)]
pub(super) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

impl Fault {
    pub fn new(cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self { line: None, cause }
    }

    pub fn on_line(line: usize, cause: impl ToString) -> Self {
        let (line, cause) = (Some(line), cause.to_string());
        Self { line, cause }
    }

    pub fn in_file(self, path: &Path) -> Error {
        let path = path.to_owned();
        Error { path, fault: self }
    }
}
