//! `Raster`, the pixels of a file as it stores them, which `into_picture` turns into upright RGBA.

use crate::canvas::{Picture, Plane, Size};
use image::metadata::Orientation;
use rayon::prelude::*;

/// The rows that are turned together, so that a quarter turn reads whole cache lines.
const BAND: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColorModel {
    Grey,
    Rgb,
    /// Amounts of ink: 0 is bare paper.
    Cmyk,
}

pub struct Raster {
    pub size: Size,
    pub model: ColorModel,
    /// The levels of each channel of the model, row by row. Full strength is 1.
    pub channels: Vec<Vec<f32>>,
    /// The channels are not premultiplied by it.
    pub alpha: Option<Vec<f32>>,
    pub orientation: Orientation,
    /// The ICC profile that says what colours the levels stand for.
    pub profile: Option<Vec<u8>>,
}

impl Raster {
    /// Takes the levels at face value, whatever the profile says.
    pub fn into_picture(self) -> Picture {
        let Self { size, model, mut channels, alpha, orientation, .. } = self;
        if let Some(black) = channels.pop_if(|_| model == ColorModel::Cmyk) {
            for channel in &mut channels {
                channel.iter_mut().zip(&black).for_each(|(ink, black)| *ink = (1.0 - *ink) * (1.0 - black));
            }
        }
        let turn = Turn::of(orientation);
        let upright = |levels: Vec<f32>| Plane::from(turn.apply(levels, size));
        let planes: Vec<Plane> = channels.into_iter().map(upright).collect();
        let [r, g, b] = [0, 1, 2].map(|index| planes[if model == ColorModel::Grey { 0 } else { index }].clone());
        Picture::rgba(turn.size(size), [r, g, b, alpha.map_or(Plane::Flat(1.0), upright)])
    }
}

/// Separates pixels of `count` samples each into channels.
pub fn split<T: Copy + Sync>(samples: &[T], count: usize, level: impl Fn(T) -> f32 + Sync) -> Vec<Vec<f32>> {
    let channel = |index: usize| samples.chunks_exact(count).map(|pixel| level(pixel[index])).collect();
    (0..count).into_par_iter().map(channel).collect()
}

/// An orientation, as mirrors of the stored axes followed by an exchange of the axes.
#[derive(Default, PartialEq)]
struct Turn {
    mirrors_x: bool,
    mirrors_y: bool,
    transposes: bool,
}

impl Turn {
    fn of(orientation: Orientation) -> Self {
        use Orientation::*;
        Self {
            mirrors_x: matches!(orientation, FlipHorizontal | Rotate180 | Rotate270 | Rotate270FlipH),
            mirrors_y: matches!(orientation, FlipVertical | Rotate180 | Rotate90 | Rotate270FlipH),
            transposes: matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH),
        }
    }

    fn size(&self, stored: Size) -> Size {
        if self.transposes { Size { width: stored.height, height: stored.width } } else { stored }
    }

    fn apply(&self, levels: Vec<f32>, stored: Size) -> Vec<f32> {
        if *self == Self::default() {
            return levels;
        }
        let level_at = |x: usize, y: usize| {
            let (x, y) = if self.transposes { (y, x) } else { (x, y) };
            let x = if self.mirrors_x { stored.width - 1 - x } else { x };
            let y = if self.mirrors_y { stored.height - 1 - y } else { y };
            levels[y * stored.width + x]
        };
        let width = self.size(stored).width;
        let mut turned = vec![0.0; levels.len()];
        turned.par_chunks_mut(BAND * width).enumerate().for_each(|(band, pixels)| {
            let rows = pixels.len() / width;
            for x in 0..width {
                (0..rows).for_each(|row| pixels[row * width + x] = level_at(x, band * BAND + row));
            }
        });
        turned
    }
}
