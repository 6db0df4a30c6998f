//! An image as it covers a volume, with smaller copies for where it is far away.

use super::srgb::TABLES;
use super::{Frame, appearance, to_frame};
use crate::canvas::Size;
use crate::world::{Handle, World};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub struct Texture {
    /// Each half the size of the one before, made when it is first needed.
    levels: Vec<OnceLock<Frame>>,
    pub is_opaque: bool,
}

/// The textures of one frame, so that volumes can share them.
#[derive(Default)]
pub struct Textures(BTreeMap<Handle, Arc<Texture>>);

impl Textures {
    pub fn get(&mut self, world: &World, handle: Option<Handle>) -> Option<Arc<Texture>> {
        let image = world.images.get(handle?)?;
        Some(self.0.entry(handle?).or_insert_with(|| Arc::new(Texture::new(to_frame(&appearance(image))))).clone())
    }
}

impl Texture {
    fn new(frame: Frame) -> Self {
        let smaller = (0..frame.size.width.max(frame.size.height).ilog2()).map(|_| OnceLock::new());
        Self { is_opaque: frame.is_opaque(), levels: [frame.into()].into_iter().chain(smaller).collect() }
    }

    pub fn level(&self, index: usize) -> &Frame {
        let index = index.min(self.levels.len() - 1);
        self.levels[index].get_or_init(|| halved(self.level(index - 1)))
    }

    /// The level with about one texel to a pixel, where a pixel spans `step` of the texture's width and height.
    pub fn level_for(&self, [across, down]: [f32; 2]) -> &Frame {
        let size = self.level(0).size;
        self.level(((across * size.width as f32).max(down * size.height as f32) as u32).max(1).ilog2() as usize)
    }
}

/// Linear light and straight alpha, blended between texels. Beyond its edges the texture repeats.
#[inline]
pub fn sample(level: &Frame, uv: [f32; 2]) -> [f32; 4] {
    let span = |at: f32, count: usize| {
        let within = if (-0.01..1.01).contains(&at) { at } else { at - at.floor() };
        let at = (within * count as f32 - 0.5).clamp(0.0, count as f32 - 1.0);
        let first = (at as usize).min(count - 1);
        [(first, 1.0 - (at - first as f32)), ((first + 1).min(count - 1), at - first as f32)]
    };
    let (columns, rows) = (span(uv[0], level.size.width), span(uv[1], level.size.height));
    blend([0, 1, 2, 3].map(|corner| {
        let ((x, across), (y, down)) = (columns[corner & 1], rows[corner >> 1]);
        (level.pixels()[y * level.size.width + x], across * down)
    }))
}

/// Weighted by alpha too, so that the colour of invisible texels does not bleed.
#[inline]
fn blend(texels: [([u8; 4], f32); 4]) -> [f32; 4] {
    let (light, mut sum) = (&TABLES.light, [0.0; 4]);
    for ([r, g, b, alpha], weight) in texels {
        let weight = weight * f32::from(alpha);
        let texel = [light[usize::from(r)], light[usize::from(g)], light[usize::from(b)], 1.0];
        (0..4).for_each(|channel| sum[channel] += texel[channel] * weight);
    }
    let share = 1.0 / (sum[3] + 1e-20);
    [sum[0] * share, sum[1] * share, sum[2] * share, sum[3] / 255.0]
}

fn halved(frame: &Frame) -> Frame {
    let Size { width, height } = frame.size;
    let size = Size { width: (width / 2).max(1), height: (height / 2).max(1) };
    let texel = |index: usize| {
        let [r, g, b, alpha] = blend([0, 1, 2, 3].map(|corner| {
            let (x, y) = (index % size.width * 2 + (corner & 1), index / size.width * 2 + (corner >> 1));
            (frame.pixels()[y.min(height - 1) * width + x.min(width - 1)], 0.25)
        }));
        [TABLES.encode(r), TABLES.encode(g), TABLES.encode(b), (alpha * 255.0 + 0.5) as u8]
    };
    Frame { size, rgba: (0..size.pixels()).flat_map(texel).collect() }
}
