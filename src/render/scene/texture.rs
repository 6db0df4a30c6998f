//! Images as textures. [`TextureCache::get`] makes a [`Texture`] with its mipmaps, and [`sample`] reads one level of
//! it.
//!
//! The method is from Williams 1983, "Pyramidal Parametrics", but without blending between levels.

use super::super::frame::Frame;
use super::super::layers::{appearance, to_frame};
use super::super::srgb::TABLES;
use crate::canvas::Size;
use crate::world::{FileTexture, Handle, VisibleShape, World};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub struct Texture {
    /// The mipmap levels. Each is half the size of the one before, and is made when it is first needed.
    levels: Vec<OnceLock<Frame>>,
    pub is_opaque: bool,
    pub is_smooth: bool,
}

/// The textures of one frame, so that volumes can share them.
#[derive(Default)]
pub struct TextureCache(BTreeMap<Handle, Arc<Texture>>, FileTextures);

/// The textures of mesh files, by their addresses. Each entry holds its source, so that no other can take that address.
type FileTextures = BTreeMap<*const FileTexture, (Arc<FileTexture>, Arc<Texture>)>;

thread_local! {
    /// The textures of the frame before. Most images do not change, and making their mipmaps again would take longer
    /// than drawing a small frame.
    static PREVIOUS: RefCell<BTreeMap<Handle, Arc<Texture>>> = RefCell::default();
    static PREVIOUS_OF_FILES: RefCell<FileTextures> = RefCell::default();
}

impl Drop for TextureCache {
    fn drop(&mut self) {
        PREVIOUS.set(std::mem::take(&mut self.0));
        PREVIOUS_OF_FILES.set(std::mem::take(&mut self.1));
    }
}

impl TextureCache {
    pub fn of_shape(&mut self, world: &World, shape: &VisibleShape) -> Option<Arc<Texture>> {
        let Some(source) = &shape.file_texture else { return self.get(world, shape.texture) };
        let address = Arc::as_ptr(source);
        let make =
            || (source.clone(), Arc::new(Texture::new(Frame::new(source.size, source.rgba.clone()), source.is_smooth)));
        let find = || PREVIOUS_OF_FILES.with_borrow_mut(|all| all.remove(&address)).unwrap_or_else(make);
        Some(self.1.entry(address).or_insert_with(find).1.clone())
    }

    pub fn get(&mut self, world: &World, handle: Option<Handle>) -> Option<Arc<Texture>> {
        let (handle, image) = (handle?, world.images.get(handle?)?);
        let make = || {
            let (frame, previous) = (to_frame(&appearance(image)), PREVIOUS.with_borrow_mut(|all| all.remove(&handle)));
            let unchanged =
                previous.filter(|texture| texture.is_smooth == image.is_smooth && *texture.level(0) == frame);
            unchanged.unwrap_or_else(|| Arc::new(Texture::new(frame, image.is_smooth)))
        };
        Some(self.0.entry(handle).or_insert_with(make).clone())
    }
}

impl Texture {
    fn new(frame: Frame, is_smooth: bool) -> Self {
        let smaller = (0..frame.size.width.max(frame.size.height).ilog2()).map(|_| OnceLock::new());
        Self { is_opaque: frame.is_opaque(), is_smooth, levels: [frame.into()].into_iter().chain(smaller).collect() }
    }

    pub fn level(&self, index: usize) -> &Frame {
        let index = index.min(self.levels.len() - 1);
        self.levels[index].get_or_init(|| halved(self.level(index - 1)))
    }

    /// Returns the level that has about one texel to a pixel, given the fractions of the texture's width and height
    /// that one pixel spans.
    pub fn level_for(&self, [across, down]: [f32; 2]) -> &Frame {
        let size = self.level(0).size;
        self.level(((across * size.width as f32).max(down * size.height as f32) as u32).max(1).ilog2() as usize)
    }
}

/// Samples a level, bilinearly if it `is_smooth`, and returns linear light with straight alpha. The texture repeats beyond its edges.
#[inline]
pub fn sample(level: &Frame, uv: [f32; 2], is_smooth: bool) -> [f32; 4] {
    let span = |at: f32, count: usize| {
        let within = if (-0.01..1.01).contains(&at) { at } else { at - at.floor() };
        let at = (within * count as f32 - 0.5).clamp(0.0, count as f32 - 1.0);
        let at = if is_smooth { at } else { at.round() };
        let first = (at as usize).min(count - 1);
        [(first, 1.0 - (at - first as f32)), ((first + 1).min(count - 1), at - first as f32)]
    };
    let (columns, rows) = (span(uv[0], level.size.width), span(uv[1], level.size.height));
    blend([0, 1, 2, 3].map(|corner| {
        let ((x, across), (y, down)) = (columns[corner & 1], rows[corner >> 1]);
        (level.pixels()[y * level.size.width + x], across * down)
    }))
}

/// Averages four texels by their weights and by their alpha, so that the colour of invisible texels does not bleed.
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
    Frame::new(size, (0..size.pixels()).flat_map(texel).collect())
}
