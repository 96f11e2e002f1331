//! What must hold for any bytes: a reader returns a one-line error, or data that keeps its promises.

use std::path::Path;
use std::{env, fs, process};

use ccd::io::{Error, read_mesh, read_queries};

/// The readers take a path, since its name tells the format and the kind of query.
fn read<T>(name: &str, bytes: &[u8], reader: impl Fn(&Path) -> Result<T, Error>) -> Option<T> {
    let path = env::temp_dir().join(format!("ccd-fuzz-{}-{name}", process::id()));
    fs::write(&path, bytes).unwrap();
    let outcome = reader(&path);
    fs::remove_file(&path).unwrap();
    if let Err(error) = &outcome {
        let message = error.to_string();
        assert!(!message.contains(char::is_control), "{message:?}");
        assert!(
            error
                .line()
                .is_none_or(|line| (1..=bytes.len()).contains(&line)),
            "{message}"
        );
    }
    outcome.ok()
}

pub fn mesh(name: &str, bytes: &[u8]) {
    let Some(mesh) = read(name, bytes, |path| read_mesh(path)) else {
        return;
    };
    assert!(
        mesh.positions()
            .as_flattened()
            .iter()
            .all(|x| x.is_finite())
    );
    let triangles = mesh.triangles().iter().map(|triangle| &triangle[..]);
    for element in triangles.chain(mesh.edges().iter().map(|edge| &edge[..])) {
        for (place, vertex) in element.iter().enumerate() {
            assert!((*vertex as usize) < mesh.positions().len());
            assert!(!element[..place].contains(vertex));
        }
    }
}

pub fn queries(bytes: &[u8]) {
    let Some(queries) = read("vf.csv", bytes, |path| read_queries(path)) else {
        return;
    };
    assert!(!queries.is_empty());
    for query in queries {
        let points = [query.start, query.end];
        assert!(
            points
                .as_flattened()
                .as_flattened()
                .iter()
                .all(|x| x.is_finite())
        );
        assert!((0.0..f64::INFINITY).contains(&query.gap));
        assert!(
            query
                .toi
                .flatten()
                .is_none_or(|time| (0.0..=1.0).contains(&time))
        );
    }
}
