//! The values in a PLY file's body, as text or as bytes.

use std::str::{Lines, SplitWhitespace};

use ply_rs_bw::ply::{ElementDef, PropertyType, ScalarType};

use super::error::Fault;
use super::text::{decimal, quote};

const TRUNCATED: &str = "the file is truncated";

pub(super) trait Values {
    /// An upper bound on the rows of `element` that the file can hold.
    fn room_for(&self, element: &ElementDef) -> usize;
    fn start_row(&mut self) -> Result<(), String>;
    /// The next value, which must be finite. Every PLY scalar is exactly an `f64`.
    fn number(&mut self, scalar: &ScalarType) -> Result<f64, String>;
    fn skip(&mut self, scalar: &ScalarType) -> Result<(), String>;
    fn end_row(&mut self) -> Result<(), String>;
    fn is_at_end(&mut self) -> bool;
    /// An error at the current place.
    fn fault(&self, cause: String) -> Fault;
}

/// One row per line.
pub(super) struct Ascii<'a> {
    size: usize,
    lines: Lines<'a>,
    line: usize,
    words: SplitWhitespace<'a>,
}

impl<'a> Ascii<'a> {
    pub fn new(body: &'a str, header_lines: usize) -> Self {
        Self {
            size: body.len(),
            lines: body.lines(),
            line: header_lines,
            words: "".split_whitespace(),
        }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let missing = "the line is truncated: it has fewer values than the header declares";
        self.words.next().ok_or_else(|| missing.to_owned())
    }
}

impl Values for Ascii<'_> {
    fn room_for(&self, element: &ElementDef) -> usize {
        self.size / element.properties.len()
    }

    fn start_row(&mut self) -> Result<(), String> {
        for line in &mut self.lines {
            self.line += 1;
            if !line.trim_start().is_empty() {
                self.words = line.split_whitespace();
                return Ok(());
            }
        }
        Err(TRUNCATED.to_owned())
    }

    fn number(&mut self, scalar: &ScalarType) -> Result<f64, String> {
        let word = self.word()?;
        match scalar {
            ScalarType::Float => decimal::<f32>(word),
            ScalarType::Double => decimal::<f64>(word),
            _ => (word.parse::<i32>().map(f64::from))
                .or_else(|_| word.parse::<u32>().map(f64::from))
                .map_err(|_| format!("{} is not a 32-bit integer", quote(word))),
        }
    }

    fn skip(&mut self, _: &ScalarType) -> Result<(), String> {
        self.word().map(drop)
    }

    fn end_row(&mut self) -> Result<(), String> {
        match self.words.next() {
            Some(_) => Err("the line has more values than the header declares".to_owned()),
            None => Ok(()),
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.start_row().is_err()
    }

    fn fault(&self, cause: String) -> Fault {
        Fault::on_line(self.line, cause)
    }
}

pub(super) struct Binary<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Binary<'a> {
    pub fn big_endian(body: &'a [u8]) -> Self {
        Self {
            rest: body,
            is_big_endian: true,
        }
    }

    pub fn little_endian(body: &'a [u8]) -> Self {
        Self {
            rest: body,
            is_big_endian: false,
        }
    }

    /// The next `N` bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>().ok_or(TRUNCATED)?;
        self.rest = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

fn byte_count(scalar: &ScalarType) -> usize {
    match scalar {
        ScalarType::Char | ScalarType::UChar => 1,
        ScalarType::Short | ScalarType::UShort => 2,
        ScalarType::Int | ScalarType::UInt | ScalarType::Float => 4,
        ScalarType::Double => 8,
    }
}

impl Values for Binary<'_> {
    fn room_for(&self, element: &ElementDef) -> usize {
        let smallest_row = element.properties.values().map(|property| {
            let (PropertyType::Scalar(first) | PropertyType::List(first, _)) = &property.data_type;
            byte_count(first)
        });
        self.rest.len() / smallest_row.sum::<usize>()
    }

    fn start_row(&mut self) -> Result<(), String> {
        Ok(())
    }

    fn number(&mut self, scalar: &ScalarType) -> Result<f64, String> {
        let value = match scalar {
            ScalarType::Char => i8::from_le_bytes(self.take()?).into(),
            ScalarType::UChar => u8::from_le_bytes(self.take()?).into(),
            ScalarType::Short => i16::from_le_bytes(self.take()?).into(),
            ScalarType::UShort => u16::from_le_bytes(self.take()?).into(),
            ScalarType::Int => i32::from_le_bytes(self.take()?).into(),
            ScalarType::UInt => u32::from_le_bytes(self.take()?).into(),
            ScalarType::Float => f32::from_le_bytes(self.take()?).into(),
            ScalarType::Double => f64::from_le_bytes(self.take()?),
        };
        if !value.is_finite() {
            return Err(format!("{value} is not a finite number"));
        }
        Ok(value)
    }

    fn skip(&mut self, scalar: &ScalarType) -> Result<(), String> {
        self.rest = self.rest.get(byte_count(scalar)..).ok_or(TRUNCATED)?;
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), String> {
        Ok(())
    }

    fn is_at_end(&mut self) -> bool {
        // Some writers end the file with a line break.
        matches!(self.rest, b"" | b"\n" | b"\r\n")
    }

    fn fault(&self, cause: String) -> Fault {
        Fault::new(cause)
    }
}
