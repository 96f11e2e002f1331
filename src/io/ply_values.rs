//! The values in a PLY file's body, as text or as bytes.

use std::str::{Lines, SplitWhitespace};

use super::error::Fault;
use super::layout::Span;
use super::ply_header::{Element, Scalar};
use super::text::{decimal, quote, span_in};

const TRUNCATED: &str = "the file is truncated";

fn exactly(integer: i128) -> Result<f64, String> {
    let nearest = integer as f64;
    match integer.unsigned_abs() <= u64::MAX.into() && nearest as i128 == integer {
        true => Ok(nearest),
        false => Err(format!("{integer} is too large to be read exactly")),
    }
}

pub(super) trait Values {
    /// An upper bound on the rows of `element` that the file can hold.
    fn room_for(&self, element: &Element) -> usize;
    fn start_row(&mut self) -> Result<(), String>;
    /// The next value, which must be finite and exactly an `f64`.
    fn number(&mut self, scalar: Scalar) -> Result<f64, String>;
    fn skip(&mut self, scalar: Scalar) -> Result<(), String>;
    /// Where the last value was in the body.
    fn last_span(&self) -> Span;
    fn end_row(&mut self) -> Result<(), String>;
    fn is_at_end(&mut self) -> bool;
    /// An error at the current place.
    fn fault(&self, cause: String) -> Fault;
}

/// One row per line.
pub(super) struct Ascii<'a> {
    body: &'a str,
    last_word: &'a str,
    lines: Lines<'a>,
    line: usize,
    words: SplitWhitespace<'a>,
}

impl<'a> Ascii<'a> {
    pub fn new(body: &'a str, header_lines: usize) -> Self {
        Self {
            body,
            last_word: &body[..0],
            lines: body.lines(),
            line: header_lines,
            words: "".split_whitespace(),
        }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let missing = "the line is truncated: it has fewer values than the header declares";
        self.last_word = self.words.next().ok_or(missing)?;
        Ok(self.last_word)
    }
}

impl Values for Ascii<'_> {
    fn room_for(&self, element: &Element) -> usize {
        self.body.len() / element.properties.len()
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

    fn number(&mut self, scalar: Scalar) -> Result<f64, String> {
        let word = self.word()?;
        match scalar {
            Scalar::Float(8) => decimal::<f64>(word),
            Scalar::Float(_) => decimal::<f32>(word),
            _ => (word
                .parse()
                .map_err(|_| format!("{} is not an integer", quote(word))))
            .and_then(exactly),
        }
    }

    fn skip(&mut self, _: Scalar) -> Result<(), String> {
        self.word().map(drop)
    }

    fn last_span(&self) -> Span {
        span_in(self.body, self.last_word)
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
    last_span: Span,
    is_big_endian: bool,
}

impl<'a> Binary<'a> {
    pub fn big_endian(body: &'a [u8]) -> Self {
        Self {
            rest: body,
            last_span: 0..0,
            is_big_endian: true,
        }
    }

    pub fn little_endian(body: &'a [u8]) -> Self {
        Self {
            rest: body,
            last_span: 0..0,
            is_big_endian: false,
        }
    }

    fn take(&mut self, scalar: Scalar) -> Result<&'a [u8], String> {
        let (bytes, rest) = self.rest.split_at_checked(scalar.size()).ok_or(TRUNCATED)?;
        self.rest = rest;
        self.last_span = self.last_span.end..self.last_span.end + bytes.len();
        Ok(bytes)
    }
}

/// The value of a 16-bit float: a sign, 5 bits of exponent and 10 of fraction.
fn half(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

impl Values for Binary<'_> {
    fn room_for(&self, element: &Element) -> usize {
        let properties = element.properties.iter();
        let smallest_row = properties.map(|p| p.length.unwrap_or(p.scalar).size());
        self.rest.len() / smallest_row.sum::<usize>()
    }

    fn start_row(&mut self) -> Result<(), String> {
        Ok(())
    }

    fn number(&mut self, scalar: Scalar) -> Result<f64, String> {
        let bytes = self.take(scalar)?.iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match self.is_big_endian {
            true => bytes.fold(0, append),
            false => bytes.rev().fold(0, append),
        };
        let spare_bits = 64 - 8 * scalar.size();
        // Shifting up and down again spreads the sign bit.
        let signed = (bits << spare_bits) as i64 >> spare_bits;
        let value = match scalar {
            Scalar::Signed(8) => exactly(signed.into())?,
            Scalar::Unsigned(8) => exactly(bits.into())?,
            Scalar::Signed(_) => signed as f64,
            Scalar::Unsigned(_) => bits as f64,
            Scalar::Float(2) => half(bits),
            Scalar::Float(4) => f32::from_bits(bits as u32).into(),
            Scalar::Float(_) => f64::from_bits(bits),
        };
        if !value.is_finite() {
            return Err(format!("{value} is not a finite number"));
        }
        Ok(value)
    }

    fn skip(&mut self, scalar: Scalar) -> Result<(), String> {
        self.take(scalar).map(drop)
    }

    fn last_span(&self) -> Span {
        self.last_span.clone()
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
