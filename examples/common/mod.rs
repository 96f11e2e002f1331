//! What the examples share: meshes to start from, and pictures and files of the result.

mod animation;
pub mod frame;
pub mod output;
mod raster;
pub mod render;
pub mod shapes;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints a run's summary or its error.
pub fn exit_with(outcome: Result<impl Display>) -> ExitCode {
    match outcome.and_then(|summary| Ok(write!(io::stdout(), "{summary}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
