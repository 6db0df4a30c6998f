//! `RawFrame`: a frame as its decoder stores it, which is several times smaller than the `Picture` that it becomes.
//!
//! Video arrives as Y′CbCr and is converted here. That is quicker than in ffmpeg, rounds nothing, and gives the same
//! colours on every processor.

use crate::base::simd::vectorized;
use crate::canvas::{Picture, Plane, Size};
use rayon::prelude::*;
use std::sync::Arc;

/// The rows in one parallel task.
const BAND: usize = 16;

#[derive(Clone)]
pub enum RawFrame {
    Rgba(Size, Arc<Vec<[u8; 4]>>),
    Planar(Planar, Arc<Vec<u8>>),
}

/// The layout of a frame whose planes follow each other: Y′, Cb and Cr, or else green, blue and red; then alpha.
#[derive(Clone, Copy)]
pub struct Planar {
    pub size: Size,
    /// The bits of a sample. More than 8 take two bytes, the low one first.
    pub depth: u32,
    pub has_alpha: bool,
    pub ycbcr: Option<YCbCr>,
}

/// The encoding of colours as luma and chroma, after ITU-T H.273, 8.3.
#[derive(Clone, Copy)]
pub struct YCbCr {
    /// The weights of red and blue in luma, Kr and Kb.
    pub weights: [f32; 2],
    /// Whether luma runs from 0 to 255, and not from 16 to 235.
    pub is_full_range: bool,
    /// Across, and then down.
    pub chroma: [Chroma; 2],
}

/// Where the samples of chroma lie along one axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Chroma {
    EveryPixel,
    OnEvenPixels,
    BetweenPairs,
}

impl Chroma {
    fn count(self, pixels: usize) -> usize {
        if self == Self::EveryPixel { pixels } else { pixels.div_ceil(2) }
    }

    /// The weight that an even pixel gives to the sample before its own, and an odd pixel to the one after it.
    fn neighbour_weights(self) -> [f32; 2] {
        match self {
            Self::EveryPixel => [0.0, 0.0],
            Self::OnEvenPixels => [0.0, 0.5],
            Self::BetweenPairs => [0.25, 0.25],
        }
    }
}

impl RawFrame {
    pub fn byte_count(&self) -> usize {
        match self {
            Self::Rgba(size, _) => 4 * size.pixels(),
            Self::Planar(layout, _) => layout.byte_count(),
        }
    }

    pub fn to_picture(&self) -> Picture {
        match self {
            Self::Rgba(size, pixels) => to_picture(*size, pixels),
            Self::Planar(layout, bytes) => layout.to_picture(bytes),
        }
    }
}

fn to_picture(size: Size, pixels: &[[u8; 4]]) -> Picture {
    let plane = |channel: usize| {
        let levels = pixels.par_iter().with_min_len(1 << 15).map(|pixel| f32::from(pixel[channel]) / 255.0);
        Plane::from(levels.collect::<Vec<_>>())
    };
    Picture::rgba(size, [0, 1, 2, 3].map(plane))
}

/// The samples of one plane.
#[derive(Clone, Copy)]
struct Samples<'a> {
    bytes: &'a [u8],
    size: Size,
    is_wide: bool,
}

impl Samples<'_> {
    #[inline(always)]
    fn read_row(self, y: usize, out: &mut [f32]) {
        let start = y * self.size.width;
        if self.is_wide {
            let words = self.bytes[2 * start..].as_chunks().0;
            out.iter_mut().zip(words).for_each(|(out, word)| *out = u16::from_le_bytes(*word).into());
        } else {
            out.iter_mut().zip(&self.bytes[start..]).for_each(|(out, byte)| *out = (*byte).into());
        }
    }

    /// Interpolates a row of chroma linearly. `scratch` holds two rows of this plane, each with two more samples.
    #[inline(always)]
    fn upsample_row(self, [across, down]: [Chroma; 2], y: usize, scratch: &mut [f32], out: &mut [f32]) {
        let Size { width, height } = self.size;
        let (padded, neighbours) = scratch.split_at_mut(width + 2);
        let own = if down == Chroma::EveryPixel { y } else { y / 2 };
        self.read_row(own, &mut padded[1..=width]);
        let weight = down.neighbour_weights()[y % 2];
        if weight > 0.0 {
            let other = if y.is_multiple_of(2) { own.saturating_sub(1) } else { (own + 1).min(height - 1) };
            self.read_row(other, &mut neighbours[..width]);
            padded[1..].iter_mut().zip(&neighbours[..width]).for_each(|(own, other)| *own += weight * (other - *own));
        }
        if across == Chroma::EveryPixel {
            return out.copy_from_slice(&padded[1..=width]);
        }
        (padded[0], padded[width + 1]) = (padded[1], padded[width]);
        let [back, forth] = across.neighbour_weights();
        let (pairs, last) = out.as_chunks_mut();
        for (((pair, before), own), after) in pairs.iter_mut().zip(&*padded).zip(&padded[1..]).zip(&padded[2..]) {
            *pair = [own + back * (before - own), own + forth * (after - own)];
        }
        last.fill(padded[width] + back * (padded[width - 1] - padded[width]));
    }
}

impl Planar {
    fn plane_sizes(&self) -> impl Iterator<Item = Size> {
        let [across, down] = self.ycbcr.map_or([Chroma::EveryPixel; 2], |ycbcr| ycbcr.chroma);
        let chroma = Size { width: across.count(self.size.width), height: down.count(self.size.height) };
        [self.size, chroma, chroma].into_iter().chain(self.has_alpha.then_some(self.size))
    }

    fn sample_bytes(&self) -> usize {
        self.depth.div_ceil(8) as usize
    }

    pub fn byte_count(&self) -> usize {
        self.plane_sizes().map(Size::pixels).sum::<usize>() * self.sample_bytes()
    }

    fn largest_sample(&self) -> f32 {
        ((1 << self.depth) - 1) as f32
    }

    fn to_picture(self, mut bytes: &[u8]) -> Picture {
        let next_plane = |size: Size| {
            let plane;
            (plane, bytes) = bytes.split_at(size.pixels() * self.sample_bytes());
            Samples { bytes: plane, size, is_wide: self.depth > 8 }
        };
        let planes: Vec<Samples> = self.plane_sizes().map(next_plane).collect();
        let [r, g, b] = match self.ycbcr {
            Some(ycbcr) => self.convert(ycbcr, &planes),
            None => [2, 0, 1].map(|index| self.scale(planes[index])),
        };
        Picture::rgba(self.size, [r, g, b, planes.get(3).map_or(Plane::Flat(1.0), |&alpha| self.scale(alpha))])
    }

    fn scale(&self, samples: Samples) -> Plane {
        let (mut levels, largest) = (vec![0.0; self.size.pixels()], self.largest_sample());
        levels.par_chunks_mut(self.size.width).with_min_len(BAND).enumerate().for_each(|(y, row)| {
            samples.read_row(y, row);
            row.iter_mut().for_each(|level| *level /= largest);
        });
        levels.into()
    }

    /// With Y′ from 0 to 1, and Cb and Cr from −½ to ½: R = Y′ + 2(1 − Kr)·Cr, B = Y′ + 2(1 − Kb)·Cb, and G follows
    /// from Y′ = Kr·R + (1 − Kr − Kb)·G + Kb·B.
    fn convert(&self, YCbCr { weights: [kr, kb], is_full_range, chroma }: YCbCr, planes: &[Samples]) -> [Plane; 3] {
        let (unit, largest) = ((1 << (self.depth - 8)) as f32, self.largest_sample());
        let [black, luma_span, chroma_span] =
            if is_full_range { [0.0, largest, largest] } else { [16.0, 219.0, 224.0].map(|level| level * unit) };
        let [red_by_cr, blue_by_cb] = [kr, kb].map(|weight| 2.0 * (1.0 - weight) / chroma_span);
        let [green_by_cr, green_by_cb] = [kr * red_by_cr, kb * blue_by_cb].map(|part| part / (1.0 - kr - kb));
        let (width, neutral) = (self.size.width, 128.0 * unit);

        let mut levels = [0; 3].map(|_| vec![0.0f32; self.size.pixels()]);
        let [reds, greens, blues] = levels.each_mut().map(|levels| levels.par_chunks_mut(width));
        let new_scratch = || vec![0.0; 2 * (planes[1].size.width + 2)];
        let rows = reds.zip(greens).zip(blues).with_min_len(BAND).enumerate();
        rows.for_each_init(new_scratch, |scratch, (y, ((reds, greens), blues))| {
            vectorized(
                #[inline(always)]
                || {
                    // Each row of the result first holds the component that it is mostly made of.
                    planes[0].read_row(y, greens);
                    planes[1].upsample_row(chroma, y, scratch, blues);
                    planes[2].upsample_row(chroma, y, scratch, reds);
                    for ((red, green), blue) in reds.iter_mut().zip(greens).zip(blues) {
                        let (luma, cb, cr) = ((*green - black) / luma_span, *blue - neutral, *red - neutral);
                        *red = (luma + red_by_cr * cr).clamp(0.0, 1.0);
                        *green = (luma - green_by_cr * cr - green_by_cb * cb).clamp(0.0, 1.0);
                        *blue = (luma + blue_by_cb * cb).clamp(0.0, 1.0);
                    }
                },
            );
        });
        levels.map(Plane::from)
    }
}
