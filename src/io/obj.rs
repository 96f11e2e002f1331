//! Wavefront OBJ.

use std::str::SplitWhitespace;

use super::error::Fault;
use super::listing::{Listing, too_few_corners};
use super::text::{decode, quote, vertex, without_comment};

/// The statements that make the mesh. Only these go on in the next line after a `\`. In a name, that
/// byte may end a Windows path or be the second half of a Shift-JIS or GBK character.
const GEOMETRY: [&str; 5] = ["v", "f", "fo", "l", "p"];

/// Curves, surfaces and the inclusion of other files. Skipping them could hide a collision.
const REFUSED: &str = "curv surf bsp bzp cdc cdp call csh";

/// What other formats call their geometry. With numbers after it, such a word is not skipped either.
const FOREIGN_GEOMETRY: &str = "vertex face tri triangle quad poly polygon line point";

/// How many unknown keywords are kept to be shown.
const MOST_UNKNOWN_KEYWORDS: usize = 8;

/// Statements that hold no geometry, though they may hold numbers: attributes of vertices, tags,
/// names, display settings, the settings of curves, and materials written in place.
const IGNORED: &str = "vt vn vp vc vw t g o s mg usemtl mtllib usemap maplib lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech res cstype deg bmat step curv2 parm trim hole scrv sp \
    con end newmtl Ka Kd Ks Ke Ns Ni Tf Tr d illum sharpness";

struct Reader<'a> {
    text: &'a str,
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
        text: &text,
        mesh,
        indices: Vec::new(),
        largest_index: None,
        first_unknown: None,
    };
    let mut statement = Vec::new();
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
            statement.push(continued);
            let truncated = || Fault::on_line(line, "the file is truncated after a `\\`");
            part = lines.next().ok_or_else(truncated)?.0;
        }
        statement.push(part);
        let may_be_cut = lines.peek().is_none() && !text.ends_with('\n');
        let outcome = reader.read_statement(&statement, may_be_cut, line);
        outcome.map_err(|cause| Fault::on_line(line, cause))?;
    }
    reader.finish()
}

fn is_among(keywords: &str, keyword: &str) -> bool {
    keywords.split(' ').any(|known| known == keyword)
}

fn is_number(word: &str) -> bool {
    (word.trim_start_matches(['-', '+', '.'])).starts_with(char::is_numeric)
}

/// Whether an unknown statement may be a vertex, face, line or point that was damaged.
///
/// Skipping one would lose a face, or renumber all later vertices. What simulators add, such as
/// `nv 0 0 0` or `seam 1 2`, has a plain keyword of its own.
fn may_be_geometry(keyword: &str, words: SplitWhitespace) -> bool {
    let is_word = keyword.chars().all(|c| c.is_alphabetic() || c == '_');
    if is_word && !words.clone().any(is_number) {
        return false;
    }
    // `1 2 3` has lost its keyword, and `v-1.5 2 3` a space.
    let is_plain = keyword.starts_with(|c: char| c.is_ascii_alphabetic())
        && (keyword.chars()).all(|c| c.is_ascii_alphanumeric() || c == '_');
    // `F`, `f1` and `ff` are all taken for `f`.
    let stem = keyword.trim_end_matches(char::is_numeric).to_lowercase();
    let is_misspelt = GEOMETRY.iter().any(|g| stem == *g || stem == g.repeat(2));
    let corners = words.filter(|word| is_number(word) && word.contains('/'));
    !is_plain || is_misspelt || is_among(FOREIGN_GEOMETRY, &stem) || corners.count() >= 3
}

impl Reader<'_> {
    /// A line that follows a backslash is the rest of the skipped statement above it.
    fn skip_statement(
        &mut self,
        keyword: &str,
        words: SplitWhitespace,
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
        if is_among(REFUSED, keyword) || (!follows_backslash && may_be_geometry(keyword, words)) {
            return Err(unsupported());
        }
        self.first_unknown.get_or_insert_with(unsupported);
        let keywords = &mut self.mesh.unknown_statements;
        let is_new = !follows_backslash && keywords.iter().all(|known| known != keyword);
        if is_new && keywords.len() < MOST_UNKNOWN_KEYWORDS {
            keywords.push(keyword.to_owned());
        }
        Ok(())
    }

    /// The statement comes as the lines that it is spread over.
    fn read_statement(
        &mut self,
        statement: &[&str],
        may_be_cut: bool,
        line: usize,
    ) -> Result<(), String> {
        let mut words = statement.iter().flat_map(|part| part.split_whitespace());
        let keyword = words.next().unwrap_or_default();
        if keyword == "v" {
            self.mesh.add_vertex(vertex(self.text, words)?);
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

    fn read_indices<'w>(
        &mut self,
        words: impl Iterator<Item = &'w str>,
        line: usize,
    ) -> Result<(), String> {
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
