//! Scratch files and assertions.

use std::fs;

use ccd::io::{Error, MeshFile, read_mesh, read_triangulated};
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

pub fn triangulated_from(name: &str, content: impl AsRef<[u8]>) -> Result<MeshFile, Error> {
    read_triangulated(Scratch::new().write(name, content))
}

/// The path of a small file as another program wrote it.
pub fn sample(name: &str) -> String {
    format!("tests/files/samples/{name}")
}

/// An OBJ file with these vertices, and then the statements.
pub fn obj(positions: &[[f64; 3]], statements: &str) -> String {
    let line = |[x, y, z]: &[f64; 3]| format!("v {x:?} {y:?} {z:?}\n");
    positions.iter().map(line).collect::<String>() + statements + "\n"
}

pub type Facet = [[f64; 3]; 3];

/// A floor of two triangles, and a triangle whose lowest corner is at the height `z` above it.
pub fn drop_facets(z: f64) -> [Facet; 3] {
    let [a, b, c, d] = [[0., 0., 0.], [8., 0., 0.], [8., 8., 0.], [0., 8., 0.]];
    let falling = [[4., 1., z], [5., 1., z + 2.], [4., 2., z + 2.]];
    [[a, b, c], [a, c, d], falling]
}

pub fn text_stl(facets: &[Facet]) -> String {
    let facet = |corners: &Facet| {
        let vertices = obj(corners, "endloop").replace("v ", "vertex ");
        format!("facet normal 0 0 1\nouter loop\n{vertices}endfacet\n")
    };
    let facets: String = facets.iter().map(facet).collect();
    format!("solid part\n{facets}endsolid part\n")
}
