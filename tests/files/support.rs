//! Scratch files and assertions.

use std::fs;

use ccd::io::{Error, MeshFile, read_mesh};
use tempfile::TempDir;

/// A folder that is removed at the end of the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        // A random name could end in `ee` or hold other hints about a query's kind.
        Self(TempDir::with_suffix("-scratch").unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self.path(name)
    }
}

pub fn mesh_from(name: &str, content: impl AsRef<[u8]>) -> Result<MeshFile, Error> {
    read_mesh(Scratch::new().write(name, content))
}

#[track_caller]
pub fn assert_holds(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

pub fn utf16_with_bom(text: &str) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}
