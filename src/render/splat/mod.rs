//! Splatting: draws particles and their trails straight into the pixels, as filtered discs and lines (Westover 1990,
//! "Footprint Evaluation for Volume Rendering"). The rasteriser and the figures both use it, through [`Splats`].
//!
//! A splat gives the same total light wherever it lies among the pixels, so a small particle does not flicker. It needs
//! no primitive either: a particle costs one short entry in each band of rows that it touches.

mod band;
mod set;

pub use band::SampleDepths;
pub use set::{SplatSet, splat_radius};

use super::develop::Exposure;
use super::frame::Frame;
use crate::world::ParticleBlend;
use band::Band;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::ops::Range;

/// The rows in a band.
pub const BAND_HEIGHT: usize = 16;
/// The particles that one task sorts into bands.
const CHUNK_SIZE: usize = 1 << 14;

/// A particle, or a stretch of its trail.
#[derive(Clone, Copy)]
struct Entry {
    particle: u32,
    /// 0 is the particle itself, and the stretches count from 1.
    stretch: u32,
    reversed_z: f32,
}

/// The entries of some particles of one set, for each band.
struct Chunk {
    set: usize,
    bands: Vec<Vec<Entry>>,
}

pub struct Splats<'a> {
    sets: Vec<SplatSet<'a>>,
    chunks: Vec<Chunk>,
}

impl<'a> Splats<'a> {
    /// Of two particles at the same depth, the later one lies on top.
    pub fn new(sets: Vec<SplatSet<'a>>) -> Self {
        let ranges = sets.iter().enumerate().flat_map(|(index, set)| {
            let count = set.count();
            (0..count).step_by(CHUNK_SIZE).map(move |first| (index, first..count.min(first + CHUNK_SIZE)))
        });
        let ranges: Vec<_> = ranges.collect();
        let chunks = ranges.into_par_iter().map(|(set, range)| Chunk { set, bands: bin(&sets[set], range) }).collect();
        Self { sets, chunks }
    }

    pub fn touch_band(&self, band: usize) -> bool {
        self.chunks.iter().any(|chunk| !chunk.bands[band].is_empty())
    }

    /// Draws over everything that the frame shows.
    pub fn draw(&self, frame: &mut Frame) {
        let width = frame.size.width;
        let bands = frame.pixels_mut().par_chunks_mut(BAND_HEIGHT * width).with_max_len(1).enumerate();
        bands.for_each(|(band, pixels)| self.draw_band(band, width, pixels, &[]));
    }

    /// Draws over the pixels of one band. `depths` has those of the opaque surfaces at each pixel, or is empty.
    pub fn draw_band(&self, index: usize, width: usize, pixels: &mut [[u8; 4]], depths: &[SampleDepths]) {
        if self.touch_band(index) {
            self.gather(index, width, pixels.len(), depths).composite_over(pixels);
        }
    }

    /// Draws over the light of an exposure, unclamped. `reversed_z` has that of the nearest opaque surface at each
    /// pixel, or is empty. It is 1/z in view space, or -z for an orthographic camera, and -∞ where there is no surface.
    pub fn expose(&self, exposure: &mut Exposure, reversed_z: &[f32]) {
        let width = exposure.size.width;
        let bands = exposure.pixels.par_chunks_mut(BAND_HEIGHT * width).with_max_len(1).enumerate();
        bands.filter(|(band, _)| self.touch_band(*band)).for_each(|(band, pixels)| {
            let own = reversed_z.iter().skip(band * BAND_HEIGHT * width).take(pixels.len());
            self.expose_band(band, width, pixels, &own.map(|&depth| [depth; 8]).collect::<Vec<_>>());
        });
    }

    /// As `draw_band`, for premultiplied linear light.
    pub fn expose_band(&self, index: usize, width: usize, pixels: &mut [[f32; 4]], depths: &[SampleDepths]) {
        if self.touch_band(index) {
            self.gather(index, width, pixels.len(), depths).expose(pixels);
        }
    }

    fn gather<'b>(&self, index: usize, width: usize, pixels: usize, depths: &'b [SampleDepths]) -> Band<'b> {
        let mut band = Band::new(index * BAND_HEIGHT, width, pixels, depths);
        let mut covering = Vec::new();
        for chunk in &self.chunks {
            let (set, entries) = (&self.sets[chunk.set], &chunk.bands[index]);
            match set.blend() {
                ParticleBlend::Add => entries.iter().for_each(|entry| draw_entry(set, entry, &mut band)),
                ParticleBlend::Over => covering.extend(entries.iter().map(|&entry| (chunk.set as u32, entry))),
            }
        }
        // These go from front to back. At the same depth, a particle lies on top of any trail.
        covering.reverse();
        covering.sort_by_key(|(_, entry)| (Reverse(ordered_bits(entry.reversed_z)), entry.stretch));
        covering.iter().for_each(|(set, entry)| draw_entry(&self.sets[*set as usize], entry, &mut band));
        band
    }
}

/// Returns an integer that sorts as the float does.
fn ordered_bits(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

fn bin(set: &SplatSet, particles: Range<usize>) -> Vec<Vec<Entry>> {
    let size = set.frame_size();
    let mut bands = vec![Vec::new(); size.height.div_ceil(BAND_HEIGHT)];
    let mut add = |[low, high]: [[f32; 2]; 2], entry: Entry| {
        if high[0] > 0.0 && high[1] > 0.0 && low[0] < size.width as f32 && low[1] < size.height as f32 {
            let (first, last) = (low[1] as usize, (high[1] as usize).min(size.height - 1));
            bands[first / BAND_HEIGHT..=last / BAND_HEIGHT].iter_mut().for_each(|band| band.push(entry));
        }
    };
    for index in particles.filter(|&index| set.is_seen(index)) {
        let particle = index as u32;
        if let Some(disc) = set.disc(index) {
            add(disc.bounds(), Entry { particle, stretch: 0, reversed_z: disc.center.reversed_z });
        }
        for stretch in 1..=set.stretch_count(index) {
            let (mut bounds, mut reversed_z) = ([[f32::INFINITY; 2], [f32::NEG_INFINITY; 2]], f32::INFINITY);
            set.for_each_segment(index, stretch, |segment| {
                let [low, high] = segment.bounds();
                bounds = [[0, 1].map(|i| bounds[0][i].min(low[i])), [0, 1].map(|i| bounds[1][i].max(high[i]))];
                reversed_z = reversed_z.min(segment.ends[0].reversed_z).min(segment.ends[1].reversed_z);
            });
            add(bounds, Entry { particle, stretch: stretch as u32, reversed_z });
        }
    }
    bands.iter_mut().for_each(Vec::shrink_to_fit);
    bands
}

fn draw_entry(set: &SplatSet, entry: &Entry, band: &mut Band) {
    let index = entry.particle as usize;
    let paint = set.paint(index);
    if entry.stretch > 0 {
        set.for_each_segment(index, entry.stretch as usize, |segment| band.segment(&segment, &paint));
    } else if let Some(disc) = set.disc(index) {
        band.disc(&disc, &paint);
    }
}
