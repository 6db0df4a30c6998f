//! `Gif` encodes an animated GIF. Each frame holds only the pixels that changed, with a palette of its own.

use super::film::TimedFrame;
use crate::canvas::Size;
use crate::render::Frame;
use gif::{DisposalMethod, Encoder, Repeat};
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;

/// The shortest delay of a frame, in hundredths of a second. Browsers show a frame with a shorter one for a whole
/// tenth, so a faster film drops frames instead.
const MIN_DELAY: u64 = 2;
/// The transparent index, for pixels that do not change. The indices below it are the colours.
const CLEAR: u8 = 255;
/// Offsets to the 8-bit levels for ordered dithering. Its pattern stays still from frame to frame, whereas error
/// diffusion would flicker.
const DITHER: [[i16; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 1, -3, 0], [4, 0, 3, -1]];

pub struct Gif<W: Write> {
    encoder: Encoder<W>,
    /// The seconds of all frames so far.
    elapsed: f64,
    /// The sum of the delays that have been given to frames, in hundredths of a second.
    written: u64,
    /// A frame with its delay. It is held back until the next one arrives, which decides whether it must be erased
    /// after it is shown.
    ready: Option<(Arc<Frame>, u64)>,
    /// The latest frame, if its delay is too short to show it.
    unshown: Option<(Arc<Frame>, u64)>,
    /// What the viewer still shows when the next frame is drawn.
    beneath: Option<Arc<Frame>>,
}

fn is_transparent(pixel: &[u8; 4]) -> bool {
    pixel[3] < 128
}

impl<W: Write> Gif<W> {
    pub fn new(output: W, size: Size) -> io::Result<Self> {
        let side = |pixels: usize| {
            u16::try_from(pixels).map_err(|_| io::Error::other("a side of a GIF has at most 65535 pixels"))
        };
        let mut encoder = Encoder::new(output, side(size.width)?, side(size.height)?, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, elapsed: 0.0, written: 0, ready: None, unshown: None, beneath: None })
    }

    pub fn push(&mut self, TimedFrame { frame, seconds, .. }: TimedFrame) -> io::Result<()> {
        // Each frame ends at the hundredth nearest to its true end, so the roundings do not add up.
        self.elapsed += seconds;
        let delay = ((self.elapsed * 100.0).round() as u64).saturating_sub(self.written);
        self.unshown = Some((frame.clone(), delay));
        if delay >= MIN_DELAY {
            self.written += delay;
            if let Some((last, delay)) = std::mem::replace(&mut self.ready, self.unshown.take()) {
                self.add(last, delay, frame.pixels().iter().any(is_transparent))?;
            }
        }
        Ok(())
    }

    /// Writes the last frame and the end of the file, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        let last = match (self.ready.take(), self.unshown.take()) {
            (Some((frame, delay)), rest) => Some((frame, delay + rest.map_or(0, |rest| rest.1))),
            (None, only) => only,
        };
        if let Some((frame, delay)) = last {
            let has_transparency = frame.pixels().iter().any(is_transparent);
            self.add(frame, delay.max(MIN_DELAY), has_transparency)?;
        }
        self.encoder.into_inner().map_err(io::Error::other)
    }

    /// Encodes one frame. With `is_erased` it is erased after it is shown, so that it does not show through the
    /// transparent pixels of the next.
    fn add(&mut self, frame: Arc<Frame>, delay: u64, is_erased: bool) -> io::Result<()> {
        let (pixels, width) = (frame.pixels(), frame.size().width);
        let beneath = self.beneath.as_ref().map_or(&[][..], |beneath| beneath.pixels());
        let is_drawn = |index: usize| !is_transparent(&pixels[index]) && beneath.get(index) != Some(&pixels[index]);
        let color = |index: usize| [pixels[index][0], pixels[index][1], pixels[index][2]];
        let mut palette = Palette::of((0..pixels.len()).filter(|&index| is_drawn(index)).map(color).collect());
        let index_of = |index: usize| match is_drawn(index) {
            true => palette.nearest(color(index), DITHER[index / width % 4][index % width % 4]),
            false => CLEAR,
        };
        let buffer: Vec<u8> = (0..pixels.len()).map(index_of).collect();
        let mut colors = palette.colors.concat();
        colors.resize(3 * 256, 0);
        let image = gif::Frame {
            delay: delay.min(u16::MAX.into()) as u16,
            dispose: if is_erased { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(CLEAR),
            width: frame.width() as u16,
            height: frame.height() as u16,
            palette: Some(colors),
            buffer: buffer.into(),
            ..gif::Frame::default()
        };
        self.beneath = (!is_erased).then_some(frame);
        self.encoder.write_frame(&image).map_err(io::Error::other)
    }
}

struct Palette {
    colors: Vec<[u8; 3]>,
    is_exact: bool,
    /// A cache of recent results of `nearest`, indexed by a hash of the colour.
    found: Vec<Option<([u8; 3], u8)>>,
}

impl Palette {
    /// Uses the pixels' own colours if they fit. Otherwise it quantises them by cutting the colour cube wherever that
    /// lowers the error most (Wu 1991, "Efficient statistical computations for optimal color quantization").
    fn of(pixels: Vec<[u8; 3]>) -> Self {
        let mut distinct = BTreeSet::new();
        let is_exact =
            pixels.chunk_by(PartialEq::eq).all(|run| !distinct.insert(run[0]) || distinct.len() <= CLEAR.into());
        let reduced = || {
            let pixels: Vec<Srgb<u8>> = pixels.iter().map(|&[r, g, b]| Srgb::new(r, g, b)).collect();
            let histogram = WuU8x3::run_slice(&pixels, BinnerU8x3::<32, 64, 32>::new());
            let palette = histogram.map(|histogram| histogram.palette(PaletteSize::from_u8_clamped(CLEAR)).into_vec());
            palette.unwrap_or_default().into_iter().map(|color| [color.red, color.green, color.blue]).collect()
        };
        Self {
            colors: if is_exact { distinct.into_iter().collect() } else { reduced() },
            is_exact,
            found: vec![None; 1 << 18],
        }
    }

    fn nearest(&mut self, color: [u8; 3], dither: i16) -> u8 {
        let color =
            if self.is_exact { color } else { color.map(|level| (i16::from(level) + dither).clamp(0, 255) as u8) };
        let slot = u32::from_le_bytes([color[0], color[1], color[2], 0]).wrapping_mul(0x9e37_79b1) as usize >> 14;
        if let Some((_, index)) = self.found[slot].filter(|found| found.0 == color) {
            return index;
        }
        let distance = |other: &[u8; 3]| {
            (0..3).map(|channel| u32::from(color[channel].abs_diff(other[channel])).pow(2)).sum::<u32>()
        };
        let index =
            self.colors.iter().zip(0..).map(|(other, index)| distance(other) << 8 | index).min().unwrap_or(0) as u8;
        self.found[slot] = Some((color, index));
        index
    }
}
