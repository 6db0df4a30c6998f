//! Animated GIF. Each frame holds only the pixels that changed, in a palette of its own.

use super::film::Shot;
use crate::canvas::Size;
use crate::render::Frame;
use gif::{DisposalMethod, Encoder, Repeat};
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

/// In hundredths of a second. Browsers show a shorter frame for a whole tenth, so a faster film loses frames instead.
const SHORTEST: u64 = 2;
/// The index for pixels that are left as they are, and so the number of colours.
const CLEAR: u8 = 255;
/// In levels. An ordered dither keeps still from frame to frame, where error diffusion would crawl.
const DITHER: [[i16; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-2, 1, -3, 0], [4, 0, 3, -1]];

pub(super) struct Gif {
    encoder: Encoder<BufWriter<File>>,
    /// What the viewer still shows when the next frame is drawn.
    beneath: Option<Arc<Frame>>,
}

fn is_hole(pixel: &[u8; 4]) -> bool {
    pixel[3] < 128
}

impl Gif {
    pub fn write(path: &Path, size: Size, shots: impl Iterator<Item = Shot>) -> io::Result<()> {
        let side = |pixels: usize| {
            u16::try_from(pixels).map_err(|_| io::Error::other("a side of a GIF has at most 65535 pixels"))
        };
        let mut encoder = Encoder::new(BufWriter::new(File::create(path)?), side(size.width)?, side(size.height)?, &[])
            .map_err(io::Error::other)?;
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        let mut gif = Self { encoder, beneath: None };
        // Each frame ends at the hundredth nearest to its true end, so the roundings do not add up.
        let (mut elapsed, mut written, mut ready) = (0.0, 0, None::<(Arc<Frame>, u64)>);
        let mut unshown = None;
        for Shot { frame, seconds } in shots {
            elapsed += seconds;
            let delay = ((elapsed * 100.0).round() as u64).saturating_sub(written);
            unshown = Some((frame.clone(), delay));
            if delay >= SHORTEST {
                written += delay;
                if let Some((last, delay)) = std::mem::replace(&mut ready, unshown.take()) {
                    gif.add(last, delay, frame.pixels().iter().any(is_hole))?;
                }
            }
        }
        let last = match (ready, unshown) {
            (Some((frame, delay)), rest) => Some((frame, delay + rest.map_or(0, |rest| rest.1))),
            (None, only) => only,
        };
        if let Some((frame, delay)) = last {
            let has_holes = frame.pixels().iter().any(is_hole);
            gif.add(frame, delay.max(SHORTEST), has_holes)?;
        }
        gif.encoder.into_inner().map_err(io::Error::other)?.flush()
    }

    /// A frame `is_wiped` afterwards if the next one has holes, through which it would show.
    fn add(&mut self, frame: Arc<Frame>, delay: u64, is_wiped: bool) -> io::Result<()> {
        let (pixels, width) = (frame.pixels(), frame.size().width);
        let beneath = self.beneath.as_ref().map_or(&[][..], |beneath| beneath.pixels());
        let is_drawn = |index: usize| !is_hole(&pixels[index]) && beneath.get(index) != Some(&pixels[index]);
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
            dispose: if is_wiped { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(CLEAR),
            width: frame.width() as u16,
            height: frame.height() as u16,
            palette: Some(colors),
            buffer: buffer.into(),
            ..gif::Frame::default()
        };
        self.beneath = (!is_wiped).then_some(frame);
        self.encoder.write_frame(&image).map_err(io::Error::other)
    }
}

struct Palette {
    colors: Vec<[u8; 3]>,
    is_exact: bool,
    /// Recent answers, by a hash of the colour.
    found: Vec<Option<([u8; 3], u8)>>,
}

impl Palette {
    /// The colours themselves if they are few, else by Wu's method, which cuts the colour cube where that lowers the error most.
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
