//! [`Panorama`]: the light that arrives from each direction, as an equirectangular picture in linear light.
//!
//! Its top row is straight up, along y. Its middle is the direction -z, in which a camera looks by default, and +x lies
//! a quarter of its width to the right of that.

use super::srgb::to_linear;
use super::{Picture, Size};
use crate::base::math::Vec3;
use rayon::prelude::*;
use std::f64::consts::{PI, TAU};

/// Brighter light than this is cut off, which keeps all sums of it within `f32`.
const MAX_RADIANCE: f64 = 1e12;

#[derive(Debug)]
pub struct Panorama {
    /// The whole picture, and then halves of it down to one texel.
    pub levels: Vec<PanoramaLevel>,
}

#[derive(Debug)]
pub struct PanoramaLevel {
    pub size: Size,
    pub texels: Vec<[f32; 3]>,
}

impl Panorama {
    pub const BYTES_PER_PIXEL: usize = 16;

    /// Alpha is ignored. A picture of one colour becomes one texel.
    pub fn new(picture: &Picture) -> Self {
        let is_even = !picture.rgb.iter().any(|plane| plane.is_dense());
        let size = if is_even { Size { width: 1, height: 1 } } else { picture.size };
        let texel =
            |at: usize| picture.rgb.each_ref().map(|plane| to_linear(plane.at(at).into()).min(MAX_RADIANCE) as f32);
        let whole = PanoramaLevel { size, texels: (0..size.pixels()).into_par_iter().map(texel).collect() };
        Self {
            levels: std::iter::successors(Some(whole), |level| (level.size.pixels() > 1).then(|| level.halved()))
                .collect(),
        }
    }

    /// Its radiance, if that is the same in all directions.
    pub fn even_radiance(&self) -> Option<[f32; 3]> {
        (self.levels.len() == 1).then(|| self.levels[0].texels[0])
    }

    /// The largest level that has at most so many texels.
    pub fn level_within(&self, texels: usize) -> &PanoramaLevel {
        let larger = self.levels.iter().take_while(|level| level.size.pixels() > texels.max(1)).count();
        &self.levels[larger]
    }

    /// The place of a unit direction, as fractions of the width and the height.
    pub fn place_of([x, y, z]: [f32; 3]) -> [f32; 2] {
        [0.5 + libm::atan2f(x, -z) / TAU as f32, libm::acosf(y.clamp(-1.0, 1.0)) / PI as f32]
    }

    pub fn direction_at([u, v]: [f64; 2]) -> Vec3 {
        let ((right, ahead), (out, up)) = (libm::sincos(TAU * (u - 0.5)), libm::sincos(PI * v));
        Vec3::new(right * out, up, -ahead * out)
    }
}

impl PanoramaLevel {
    /// Interpolates bilinearly, around the seam too.
    #[inline]
    pub fn radiance_at(&self, [u, v]: [f32; 2]) -> [f32; 3] {
        let Size { width, height } = self.size;
        let (x, y) = (u * width as f32 + 0.5, (v * height as f32 - 0.5).clamp(0.0, height as f32 - 1.0));
        let (right, top) = ((x as usize).min(width), y as usize);
        let columns = [if right == 0 { width - 1 } else { right - 1 }, if right == width { 0 } else { right }];
        let [[a, b], [c, d]] =
            [top, (top + 1).min(height - 1)].map(|row| columns.map(|at| self.texels[row * width + at]));
        let (across, down) = (x - right as f32, y - top as f32);
        let mix = |from: f32, to: f32, part: f32| from + (to - from) * part;
        [0, 1, 2].map(|channel| mix(mix(a[channel], b[channel], across), mix(c[channel], d[channel], across), down))
    }

    /// Each new texel is the mean of the old ones in its area, so that a small sun keeps its power at an odd size too.
    fn halved(&self) -> Self {
        let Size { width, height } = self.size;
        let size = Size { width: (width / 2).max(1), height: (height / 2).max(1) };
        let overlaps = |at: usize, from: usize, to: usize| {
            let (start, end) = (at * from, (at + 1) * from);
            (start / to..end.div_ceil(to))
                .map(move |old| (old, (end.min((old + 1) * to) - start.max(old * to)) as f32 / from as f32))
        };
        let texel = |at: usize| {
            let mut sum = [0.0; 3];
            for (y, down) in overlaps(at / size.width, height, size.height) {
                for (x, across) in overlaps(at % size.width, width, size.width) {
                    (0..3).for_each(|channel| sum[channel] += self.texels[y * width + x][channel] * (across * down));
                }
            }
            sum
        };
        Self { size, texels: (0..size.pixels()).into_par_iter().with_min_len(1024).map(texel).collect() }
    }
}
