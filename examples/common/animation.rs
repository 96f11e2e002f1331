//! Writes rendered frames as a GIF.

use std::io::Write;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::frame::Colour;

/// The palette's last entry, for pixels that have not changed.
const UNCHANGED: u8 = 255;

pub struct Animation<W: Write> {
    encoder: Encoder<W>,
    size: [u16; 2],
    /// In hundredths of a second.
    delay: u16,
    palette: Vec<Colour>,
    /// The nearest palette entry for each colour of 6 bits a channel, found on first use.
    nearest: Vec<Option<u8>>,
    shown: Vec<u8>,
}

impl<W: Write> Animation<W> {
    /// One palette, with a ramp of shades for each base colour, keeps the frames from flickering.
    pub fn new(
        file: W,
        size: [u16; 2],
        delay: u16,
        base_colours: &[Colour],
    ) -> Result<Self, EncodingError> {
        let shades = (usize::from(UNCHANGED) / base_colours.len()).min(32);
        let ramp = |&colour: &Colour| {
            (1..=shades).map(move |shade| {
                let brightness = 0.15 + 0.85 * shade as f32 / shades as f32;
                colour.map(|channel| (f32::from(channel) * brightness) as u8)
            })
        };
        let palette: Vec<Colour> = base_colours.iter().flat_map(ramp).collect();
        let mut table = palette.concat();
        table.resize(256 * 3, 0);
        let mut encoder = Encoder::new(file, size[0], size[1], &table)?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self {
            encoder,
            size,
            delay,
            palette,
            nearest: vec![None; 1 << 18],
            shown: vec![UNCHANGED; usize::from(size[0]) * usize::from(size[1])],
        })
    }

    pub fn add(&mut self, pixels: &[Colour]) -> Result<(), EncodingError> {
        let entries: Vec<u8> = pixels.iter().map(|&pixel| self.entry(pixel)).collect();
        let change = |(&new, &old)| if new == old { UNCHANGED } else { new };
        let changes: Vec<u8> = entries.iter().zip(&self.shown).map(change).collect();
        self.shown = entries;
        let [width, height] = self.size;
        let mut frame = Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
        (frame.delay, frame.dispose) = (self.delay, DisposalMethod::Keep);
        self.encoder.write_frame(&frame)
    }

    pub fn finish(self) -> Result<(), EncodingError> {
        Ok(self.encoder.into_inner()?.flush()?)
    }

    fn entry(&mut self, colour: Colour) -> u8 {
        let [red, green, blue] = colour.map(|channel| usize::from(channel >> 2));
        *self.nearest[red << 12 | green << 6 | blue].get_or_insert_with(|| {
            let distance = |&entry: &usize| -> u32 {
                let channels = self.palette[entry].into_iter().zip(colour);
                channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
            };
            (0..self.palette.len()).min_by_key(distance).unwrap_or(0) as u8
        })
    }
}
