//! From a path to bytes, text and numbers, and from the text back to its bytes.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::error::Fault;
use super::layout::{Span, Vertex};

/// Also keeps every count of vertices within `u32`.
const MAX_FILE_BYTES: u64 = 1 << 31;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    let too_large = || Fault::new("the file is larger than the limit of 2 GiB");
    let file = File::open(path).map_err(Fault::new)?;
    let size = file.metadata().map_err(Fault::new)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A pipe reports no size, so the read is bounded too.
    let mut bytes = Vec::new();
    let mut bounded = file.take(MAX_FILE_BYTES + 1);
    match bounded.read_to_end(&mut bytes).map_err(Fault::new)? as u64 {
        0 => Err(Fault::new("the file is empty")),
        1..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

/// Text whose lines end in `\n`.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        return text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    text
}

/// The size of the text's code units, and which byte of a unit holds an ASCII character.
fn code_unit(bytes: &[u8]) -> (usize, usize) {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding == UTF_16LE => (2, 0),
        Some((encoding, _)) if encoding == UTF_16BE => (2, 1),
        _ => (1, 0),
    }
}

/// An ASCII word in the encoding of the text `bytes`.
pub(super) fn encode_like(bytes: &[u8], word: &str) -> Vec<u8> {
    let (size, low) = code_unit(bytes);
    let mut encoded = vec![0; size * word.len()];
    for (unit, character) in encoded.chunks_mut(size).zip(word.bytes()) {
        unit[low] = character;
    }
    encoded
}

/// Turns spans of the [decoded](decode) text into spans of its bytes. They must be in ascending
/// order, and hold visible ASCII characters only.
///
/// Decoding changes line endings and what is not ASCII, but it neither adds nor drops a visible ASCII
/// character. So the nth of those in the text is the nth in the bytes.
pub(super) fn find_in_bytes<'a>(bytes: &[u8], spans: impl Iterator<Item = &'a mut Span>) {
    let text = decode(bytes);
    let in_text = (0..text.len()).filter(|&offset| text.as_bytes()[offset].is_ascii_graphic());
    let (size, low) = code_unit(bytes);
    let is_visible =
        |unit: &[u8]| unit[low].is_ascii_graphic() && (size == 1 || unit[1 - low] == 0);
    let units = bytes.chunks_exact(size).zip((0..).step_by(size));
    let in_bytes = units.filter_map(|(unit, offset)| is_visible(unit).then_some(offset));
    let mut offsets = in_text.zip(in_bytes);
    for span in spans {
        let found = offsets.find(|&(in_text, _)| in_text == span.start);
        let (_, start) = found.expect("a span starts with a visible character");
        *span = start..start + size * span.len();
    }
}

/// Where a slice of the text is in it.
pub(super) fn span_in(text: &str, word: &str) -> Span {
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    start..start + word.len()
}

/// A piece of the file, made short and printable for a message.
pub(super) fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// The `T` nearest to a decimal number, which must be finite.
pub(super) fn decimal<T: FromStr + Into<f64>>(text: &str) -> Result<f64, String> {
    let problem = match text.parse::<T>().map(T::into) {
        Ok(value) if value.is_finite() => return Ok(value),
        Ok(_) => format!("is not a finite {}", std::any::type_name::<T>()),
        Err(_) if text.contains(',') => {
            "is not a number: write a decimal point, and no thousands separator".to_owned()
        }
        Err(_) => "is not a number".to_owned(),
    };
    Err(format!("{} {problem}", quote(text)))
}

/// A line up to its `#`, with no space at its end.
pub(super) fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}

/// The next three words of the text, as coordinates.
pub(super) fn coordinates<'a>(
    text: &'a str,
    words: &mut impl Iterator<Item = &'a str>,
) -> Result<Vertex, String> {
    let mut vertex = Vertex::default();
    for axis in 0..3 {
        let missing = || format!("a vertex needs 3 coordinates, but this has {axis}");
        let word = words.next().ok_or_else(missing)?;
        vertex.position[axis] = decimal::<f64>(word)?;
        vertex.spans[axis] = span_in(text, word);
    }
    Ok(vertex)
}

/// The vertex in the words of one line of the text.
pub(super) fn vertex<'a>(
    text: &'a str,
    mut words: impl Iterator<Item = &'a str>,
) -> Result<Vertex, String> {
    let vertex = coordinates(text, &mut words)?;
    // A weight, a normal or a colour may follow. A word there means that two lines ran together.
    match words.find(|word| word.parse::<f64>().is_err()) {
        Some(word) => Err(format!("{} after a vertex is not a number", quote(word))),
        None => Ok(vertex),
    }
}

pub(super) fn boolean(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "0" | "0.0" | "false" => Ok(false),
        "1" | "1.0" | "true" => Ok(true),
        _ => Err(format!("{} is not 0, 1, true or false", quote(text))),
    }
}
