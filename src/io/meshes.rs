//! Chooses the reader of a mesh.

use std::path::Path;

use super::error::{Error, Fault};
use super::{MeshFile, obj, ply, text};

/// Reads a `.ply` file (ASCII or binary) or an `.obj` file.
///
/// # Errors
///
/// The file is unreadable, has another extension, is truncated or malformed, or breaks a promise
/// of [`MeshFile`].
pub fn read_mesh(path: impl AsRef<Path>) -> Result<MeshFile, Error> {
    let path = path.as_ref();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let parse = match extension.to_str() {
        Some("ply") => ply::parse,
        Some("obj") => obj::parse,
        _ => return Err(Fault::new("a mesh's name must end in .ply or .obj").in_file(path)),
    };
    text::read_bytes(path)
        .and_then(|bytes| parse(&bytes))
        .map_err(|fault| fault.in_file(path))
}
