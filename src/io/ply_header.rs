//! The header of a PLY file.
//!
//! Writers put any text into names and between the declarations, so a line means something only if
//! its first word is `format`, `element` or `property`, and a name is all the rest of its line.

use super::error::Fault;
use super::layout::{Encoding, Precision};
use super::text::{decode, quote};

/// A type of number, with its size in bytes.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

pub(super) struct Property {
    pub name: String,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    pub line_count: usize,
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "half" | "float16" => Self::Float(2),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return None,
        })
    }

    pub fn precision(self) -> Precision {
        match self {
            Self::Float(2) => Precision::Half,
            Self::Float(4) => Precision::Single,
            Self::Float(_) => Precision::Double,
            _ => Precision::Integer,
        }
    }

    pub fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size.into()
    }
}

/// The header, and the bytes after it.
pub(super) fn parse(bytes: &[u8]) -> Result<(Header, &[u8]), Fault> {
    let (text, body) = split(bytes)?;
    let text = decode(text);
    let (mut encoding, mut elements) = (None, Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let words = Vec::from_iter(line.split_whitespace());
        let is_valid = match words[..] {
            ["format", ref rest @ ..] => match (encoding, encoding_in(rest)) {
                (None, found) => {
                    encoding = found;
                    found.is_some()
                }
                // After the format, only a second one is no free text.
                (Some(_), found) => found.is_none(),
            },
            ["element", ref rest @ ..] => element(rest).map(|e| elements.push(e)).is_some(),
            ["property", ref rest @ ..] => (elements.last_mut().zip(property(rest)))
                .map(|(element, property)| element.properties.push(property))
                .is_some(),
            _ => true,
        };
        if !is_valid {
            let cause = format!("{} is not valid in a header", quote(line.trim()));
            return Err(Fault::on_line(number, cause));
        }
    }
    let header = Header {
        encoding: encoding.ok_or_else(|| Fault::new("the header has no `format` line"))?,
        elements,
        line_count: text.lines().count(),
    };
    Ok((header, body))
}

fn split(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let magic = bytes.trim_ascii_start().get(..3);
    if !magic.is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
        let cause = "a PLY file must start with `ply`, in ASCII or UTF-8";
        return Err(Fault::on_line(1, cause));
    }
    let mut length = 0;
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
        // Where lines end in CR alone, an LF after the last is the first byte of a binary body.
        let follows_lone_cr = bytes[..length].ends_with(b"\r");
        length += line.len();
        if line.trim_ascii() == b"end_header" {
            length += usize::from(!follows_lone_cr && bytes[length - 1..].starts_with(b"\r\n"));
            return Ok(bytes.split_at(length));
        }
    }
    Err(Fault::new("the header is truncated: no `end_header` line"))
}

fn encoding_in(words: &[&str]) -> Option<Encoding> {
    match *words.first()? {
        "ascii" => Some(Encoding::Text),
        "binary_big_endian" => Some(Encoding::BigEndian),
        "binary_little_endian" => Some(Encoding::LittleEndian),
        _ => None,
    }
}

fn element(words: &[&str]) -> Option<Element> {
    let (count, name) = words.split_last().filter(|(_, name)| !name.is_empty())?;
    Some(Element {
        name: name.join(" "),
        count: count.parse().ok()?,
        properties: Vec::new(),
    })
}

fn property(words: &[&str]) -> Option<Property> {
    let (length, scalar, name) = match words {
        ["list", length, scalar, name @ ..] => (Some(Scalar::named(length)?), scalar, name),
        [scalar, name @ ..] => (None, scalar, name),
        [] => return None,
    };
    Some(Property {
        name: name.join(" "),
        length,
        scalar: Scalar::named(scalar)?,
    })
}
