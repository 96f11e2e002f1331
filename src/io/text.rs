//! From a path to bytes, text and numbers.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::error::Fault;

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

/// The next three words, as coordinates.
pub(super) fn coordinates<'a>(
    words: &mut impl Iterator<Item = &'a str>,
) -> Result<[f64; 3], String> {
    let mut position = [0.0; 3];
    for (count, coordinate) in position.iter_mut().enumerate() {
        let missing = || format!("a vertex needs 3 coordinates, but this has {count}");
        *coordinate = decimal::<f64>(words.next().ok_or_else(missing)?)?;
    }
    Ok(position)
}

/// The position in the words of a vertex's line.
pub(super) fn position<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<[f64; 3], String> {
    let position = coordinates(&mut words)?;
    // A weight, a normal or a colour may follow. A word there means that two lines ran together.
    match words.find(|word| word.parse::<f64>().is_err()) {
        Some(word) => Err(format!("{} after a vertex is not a number", quote(word))),
        None => Ok(position),
    }
}

pub(super) fn boolean(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "0" | "0.0" | "false" => Ok(false),
        "1" | "1.0" | "true" => Ok(true),
        _ => Err(format!("{} is not 0, 1, true or false", quote(text))),
    }
}
