//! What must hold for any bytes: a reader returns a one-line error, or data that keeps its promises.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use ccd::io::{Animation, Error, MeshFile, Rewriter, read_mesh, read_queries, read_triangulated};

/// The readers take a path, since its name tells the format and the kind of query.
fn write(name: &str, bytes: &[u8]) -> PathBuf {
    let path = env::temp_dir().join(format!("ccd-fuzz-{}-{name}", process::id()));
    fs::write(&path, bytes).unwrap();
    path
}

fn read<T>(name: &str, bytes: &[u8], reader: impl Fn(&Path) -> Result<T, Error>) -> Option<T> {
    let path = write(name, bytes);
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
    let fans = read(name, bytes, |path| read_mesh(path));
    let triangulated = read(name, bytes, |path| read_triangulated(path));
    if let Some(fans) = &fans {
        assert_eq!(fans.positions(), triangulated.as_ref().unwrap().positions());
    }
    fans.iter().chain(&triangulated).for_each(check);
    if let Some((mesh, rewriter)) = triangulated.zip(read(name, bytes, |path| Rewriter::open(path)))
    {
        assert_eq!(rewriter.with_positions(mesh.positions()).unwrap(), bytes);
        // Negating is exact in any precision, and keeps distinct vertices distinct.
        let mirrored = Vec::from_iter(mesh.positions().iter().map(|p| p.map(|x| -x)));
        let bytes = rewriter.with_positions(&mirrored).unwrap();
        let again = read(name, &bytes, |path| read_triangulated(path));
        assert_eq!(again.unwrap().positions(), mirrored);
    }
}

/// One polygon on a small grid, where corners often coincide, repeat or lie in a line. Each byte is
/// a corner: three bits each for x and y, one for z, and one to choose between two vertices there.
pub fn polygon(bytes: &[u8]) {
    let vertex = |v: u32| format!("v {} {} {}\n", v & 7, v >> 3 & 7, v >> 6 & 1);
    let vertices: String = (0..256).map(vertex).collect();
    let corners = bytes.iter().map(|&v| format!(" {}", u32::from(v) + 1));
    let text = format!("{vertices}f{}\n", String::from_iter(corners));
    let Some(mesh) = read("polygon.obj", text.as_bytes(), |p| read_triangulated(p)) else {
        return assert!(bytes.len() < 2);
    };
    check(&mesh);
}

/// Up to four frames, parted by `|`. The first byte chooses the format and the options.
pub fn frames(bytes: &[u8]) {
    let Some((choice, bytes)) = bytes.split_first() else {
        return;
    };
    let has = |bit: u8| choice >> bit & 1 == 1;
    let extension = if has(0) { "stl" } else { "obj" };
    let texts = bytes.split(|&byte| byte == b'|').zip(0..4);
    let paths = Vec::from_iter(texts.map(|(text, n)| write(&format!("{n}.{extension}"), text)));
    let animation = Animation::new(&paths).weld(has(1)).drop_unused(has(2));
    let frames = Vec::from_iter(
        animation
            .triangulate_each(has(3))
            .allow_flips(has(4))
            .flatten(),
    );
    paths.iter().for_each(|path| fs::remove_file(path).unwrap());

    for frame in &frames {
        check(frame.mesh());
        check(frame.file());
        for (vertex, position) in (0..).zip(frame.mesh().positions()) {
            let in_file = frame.vertex_in_file(vertex) as usize;
            assert_eq!(*position, frame.file().positions()[in_file]);
        }
    }
    for step in frames.windows(2) {
        if step[1].topology_change().is_none() && !has(3) {
            let (start, end) = (step[0].mesh(), step[1].mesh());
            assert_eq!(start.positions().len(), end.positions().len());
            assert!(start.triangles() == end.triangles() || step[1].flipped_edges() > 0);
        }
    }
}

fn check(mesh: &MeshFile) {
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
