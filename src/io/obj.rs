//! Wavefront OBJ.

use std::str::SplitWhitespace;

use super::MeshFile;
use super::error::Fault;
use super::text::{decimal, decode, quote};

/// Statements that hold no geometry. Any other unknown one is an error, since skipping it could
/// hide a collision.
const IGNORED: &str = "vt vn vp vc g o s mg usemtl mtllib usemap maplib lod bevel c_interp \
    d_interp shadow_obj trace_obj";

#[derive(Default)]
struct Reader {
    mesh: MeshFile,
    indices: Vec<u32>,
    /// The largest index so far and its line. It may name a vertex that comes later.
    largest_index: Option<(u32, usize)>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<MeshFile, Fault> {
    let text = decode(bytes);
    let mut reader = Reader::default();
    let mut statement = String::new();
    let mut lines = text.lines().zip(1..);
    while let Some((mut part, line)) = lines.next() {
        statement.clear();
        while let Some(continued) = without_comment(part).strip_suffix('\\') {
            statement.extend([continued, " "]);
            let truncated = || Fault::on_line(line, "the file is truncated after a `\\`");
            part = lines.next().ok_or_else(truncated)?.0;
        }
        statement.push_str(without_comment(part));
        let outcome = reader.read_statement(&statement, line);
        outcome.map_err(|cause| Fault::on_line(line, cause))?;
    }

    let count = reader.mesh.positions.len();
    match reader.largest_index {
        Some((index, line)) if index as usize >= count => {
            let number = u64::from(index) + 1;
            let cause = format!("vertex {number} is out of range: there are {count} vertices");
            Err(Fault::on_line(line, cause))
        }
        _ => Ok(reader.mesh),
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}

impl Reader {
    fn read_statement(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            None => Ok(()),
            Some("v") => self.read_vertex(words),
            Some("f") => {
                self.read_indices(words, line)?;
                self.mesh.add_polygon(&self.indices, 1)
            }
            Some("l") => {
                self.read_indices(words, line)?;
                self.mesh.add_polyline(&self.indices, 1)
            }
            // A vertex that no face or line uses is a particle already.
            Some("p") => self.read_indices(words, line),
            Some(keyword) if IGNORED.split(' ').any(|known| known == keyword) => Ok(()),
            Some(keyword) => Err(format!(
                "{} is not a supported OBJ statement: geometry must be v, f, l or p",
                quote(keyword)
            )),
        }
    }

    fn read_vertex(&mut self, mut words: SplitWhitespace) -> Result<(), String> {
        let mut position = [0.0; 3];
        for (count, coordinate) in position.iter_mut().enumerate() {
            let missing = || format!("a vertex needs 3 coordinates, but this has {count}");
            *coordinate = decimal::<f64>(words.next().ok_or_else(missing)?)?;
        }
        // A weight or a colour may follow. A word there means that two lines ran together.
        if let Some(word) = words.find(|word| word.parse::<f64>().is_err()) {
            return Err(format!("{} after a vertex is not a number", quote(word)));
        }
        self.mesh.positions.push(position);
        Ok(())
    }

    fn read_indices(&mut self, words: SplitWhitespace, line: usize) -> Result<(), String> {
        self.indices.clear();
        for word in words {
            let index = vertex_index(word, self.mesh.positions.len())?;
            if self.largest_index.is_none_or(|(known, _)| index > known) {
                self.largest_index = Some((index, line));
            }
            self.indices.push(index);
        }
        Ok(())
    }
}

/// The vertex of `v`, `v/vt`, `v//vn` or `v/vt/vn`, counted from 0.
fn vertex_index(word: &str, vertices_so_far: usize) -> Result<u32, String> {
    let vertex = word.split('/').next().unwrap_or_default();
    let Ok(number) = vertex.parse::<i64>() else {
        return Err(format!("{} is not a vertex index", quote(word)));
    };
    let index = match number {
        0 => return Err("vertex 0 is out of range: OBJ counts from 1".to_owned()),
        1.. => number - 1,
        _ => vertices_so_far as i64 + number,
    };
    u32::try_from(index).map_err(|_| {
        format!("vertex {number} is out of range: there are {vertices_so_far} vertices so far")
    })
}
