//! Wavefront OBJ.

use std::str::SplitWhitespace;

use super::error::Fault;
use super::listing::{Listing, too_few_corners};
use super::text::{decode, position, quote, without_comment};

/// The statements that make the mesh. Only these go on in the next line after a `\`. In a name, that
/// byte may end a Windows path or be the second half of a Shift-JIS or GBK character.
const GEOMETRY: [&str; 5] = ["v", "f", "fo", "l", "p"];

/// Curves, surfaces and the inclusion of other files. Skipping them could hide a collision.
const REFUSED: &str = "curv surf bsp bzp cdc cdp call csh";

/// Statements that hold no geometry, though they may hold numbers: attributes of vertices, tags,
/// names, display settings, the settings of curves, and materials written in place.
const IGNORED: &str = "vt vn vp vc vw t g o s mg usemtl mtllib usemap maplib lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech res cstype deg bmat step curv2 parm trim hole scrv sp \
    con end newmtl Ka Kd Ks Ke Ns Ni Tf Tr d illum sharpness";

struct Reader<'a> {
    mesh: &'a mut Listing,
    indices: Vec<u32>,
    /// The largest index so far and its line. It may name a vertex that comes later.
    largest_index: Option<(u32, usize)>,
    /// The first statement that was skipped although its keyword is unknown.
    first_unknown: Option<Fault>,
}

pub(super) fn parse(bytes: &[u8], mesh: &mut Listing) -> Result<(), Fault> {
    let text = decode(bytes);
    let mut reader = Reader {
        mesh,
        indices: Vec::new(),
        largest_index: None,
        first_unknown: None,
    };
    let mut statement = String::new();
    let mut follows_backslash = false;
    let mut lines = text.lines().map(without_comment).zip(1..).peekable();
    while let Some((mut part, line)) = lines.next() {
        let mut words = part.trim_end_matches('\\').split_whitespace();
        let Some(keyword) = words.next() else {
            follows_backslash &= !part.is_empty();
            continue;
        };
        if !GEOMETRY.contains(&keyword) {
            reader.skip_statement(keyword, words, follows_backslash, line)?;
            follows_backslash = part.ends_with('\\');
            continue;
        }
        follows_backslash = false;
        statement.clear();
        while let Some(continued) = part.strip_suffix('\\') {
            statement.extend([continued, " "]);
            let truncated = || Fault::on_line(line, "the file is truncated after a `\\`");
            part = lines.next().ok_or_else(truncated)?.0;
        }
        statement.push_str(part);
        let may_be_cut = lines.peek().is_none() && !text.ends_with('\n');
        let outcome = reader.read_statement(&statement, may_be_cut, line);
        outcome.map_err(|cause| Fault::on_line(line, cause))?;
    }
    reader.finish()
}

fn is_among(keywords: &str, keyword: &str) -> bool {
    keywords.split(' ').any(|known| known == keyword)
}

impl Reader<'_> {
    /// An unknown statement is skipped only if it has no number, and so cannot hold geometry, or if
    /// it is the rest of the skipped statement above it.
    fn skip_statement(
        &mut self,
        keyword: &str,
        mut words: SplitWhitespace,
        follows_backslash: bool,
        line: usize,
    ) -> Result<(), Fault> {
        if is_among(IGNORED, keyword) || keyword.starts_with("map_") {
            return Ok(());
        }
        let unsupported = || {
            let keyword = quote(keyword);
            let cause = "is not a supported OBJ statement: geometry must be v, f, l or p";
            Fault::on_line(line, format!("{keyword} {cause}"))
        };
        let is_word = keyword.chars().all(|c| c.is_alphabetic() || c == '_');
        let is_number = |word: &str| {
            word.trim_start_matches(['-', '+', '.'])
                .starts_with(char::is_numeric)
        };
        let is_harmless = follows_backslash || (is_word && !words.any(is_number));
        if is_among(REFUSED, keyword) || !is_harmless {
            return Err(unsupported());
        }
        self.first_unknown.get_or_insert_with(unsupported);
        Ok(())
    }

    fn read_statement(
        &mut self,
        statement: &str,
        may_be_cut: bool,
        line: usize,
    ) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        if keyword == "v" {
            self.mesh.positions.push(position(words)?);
            return Ok(());
        }
        self.read_indices(words, line)?;
        match (keyword, self.indices.len()) {
            ("l", _) => self.mesh.add_line(&self.indices, 1),
            ("p", _) => {
                self.mesh.points.extend(&self.indices);
                Ok(())
            }
            // Some exporters write a loose edge as a face, but they end its line.
            (_, 2) if may_be_cut => Err(format!("the file is truncated: {}", too_few_corners(2))),
            (_, 1) => Err(too_few_corners(1)),
            _ => self.mesh.add_face(&self.indices, 1),
        }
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

    fn finish(self) -> Result<(), Fault> {
        let count = self.mesh.positions.len();
        match (self.largest_index, self.first_unknown) {
            (Some((index, line)), _) if index as usize >= count => {
                let number = u64::from(index) + 1;
                let cause = format!("vertex {number} is out of range: there are {count} vertices");
                Err(Fault::on_line(line, cause))
            }
            // Some other text must not pass for an empty mesh.
            (_, Some(fault)) if count == 0 => Err(fault),
            _ => Ok(()),
        }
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
