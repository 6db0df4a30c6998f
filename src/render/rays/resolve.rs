//! [`Film::resolve`] turns the sums of the paths into the light of each pixel, with or without the denoiser.

use super::super::develop::Exposure;
use super::super::frame::Frame;
use super::super::srgb::TABLES;
use super::denoise::{Filter, Guide, Layer, smoothed};
use super::film::{PixelSums, Totals};
use super::float3::{Float3, Rgb, max, min};
use crate::canvas::Size;
use rayon::prelude::*;

/// This is added to each albedo, so that the light on a black surface can be divided by it.
const MIN_ALBEDO: f32 = 0.003;
/// The differences in a normal, in the logarithm of the depth and in the root of the albedo that the denoiser crosses.
const NORMAL_TOLERANCE: f32 = 0.3;
const DEPTH_TOLERANCE: f32 = 0.01;
const ALBEDO_TOLERANCE: f32 = 0.5;

pub struct Film {
    pub size: Size,
    pub pixels: Vec<PixelSums>,
    /// The number of paths in each pixel.
    pub samples: u32,
}

/// How a caught shadow is shown: as this colour, with at most this opacity.
#[derive(Clone, Copy)]
pub struct ShadowPaint {
    pub color: Rgb,
    pub opacity: f32,
}

impl Film {
    fn layer(&self, value: impl Fn(&PixelSums) -> f32 + Sync + Send) -> Layer {
        self.pixels.par_iter().with_min_len(4096).map(value).collect()
    }

    fn indexed<T: Send>(&self, value: impl Fn(usize, &PixelSums) -> T + Sync + Send) -> Vec<T> {
        self.pixels.par_iter().with_min_len(4096).enumerate().map(|(at, sums)| value(at, sums)).collect()
    }

    fn albedo(&self, sums: &PixelSums) -> Rgb {
        sums.albedo + Float3::splat(MIN_ALBEDO * self.samples as f32)
    }

    /// The variance of a pixel's sum of `value`, from how much its two halves differ here and nearby.
    fn variance(&self, value: impl Fn(usize, &Totals) -> f32 + Sync + Send) -> Layer {
        let (first, count) = ((self.samples / 2) as f32, self.samples as f32);
        let square = |at: usize, sums: &PixelSums| {
            let whole = value(at, &sums.totals());
            let error = if first == 0.0 { whole } else { value(at, &sums.halfway) * count / first - whole };
            min(error * error, 1e30)
        };
        smoothed(self.size, &self.indexed(square))
    }

    fn guides(&self) -> Vec<Guide> {
        let plain = |values: Layer, tolerance: f32| Guide { values, slopes: None, tolerance };
        let weight = |sums: &PixelSums| sums.albedo.mean() + 1e-9;
        let normal = |axis: usize| self.layer(|sums| sums.normal.to_array()[axis] / weight(sums));
        let mut guides: Vec<Guide> = (0..3).map(|axis| plain(normal(axis), NORMAL_TOLERANCE)).collect();
        guides.push(plain(self.layer(|sums| (sums.albedo.mean() / self.samples as f32).sqrt()), ALBEDO_TOLERANCE));
        let (depths, Size { width, height }) =
            (self.layer(|sums| libm::logf(sums.depth / weight(sums) + 1e-9)), self.size);
        // The lesser of the two differences along an axis is that on the pixel's own surface.
        let slope = |at: usize, place: usize, count: usize, stride: usize| {
            let before = if place > 0 { (depths[at] - depths[at - stride]).abs() } else { f32::MAX };
            let after = if place + 1 < count { (depths[at] - depths[at + stride]).abs() } else { f32::MAX };
            min(min(before, after), 1.0)
        };
        let slopes =
            self.indexed(|at, _| 2.0 * max(slope(at, at % width, width, 1), slope(at, at / width, height, width)));
        guides.push(Guide { values: depths, slopes: Some(slopes), tolerance: DEPTH_TOLERANCE });
        guides
    }

    /// The third greatest value among a pixel's eight neighbours. Along an edge, that is one on the pixel's own side.
    fn brightness_around(&self, layer: &[f32], at: usize) -> f32 {
        let (Size { width, height }, mut greatest) = (self.size, [0.0; 3]);
        let (x, y) = (at % width, at / width);
        for row in y.saturating_sub(1)..(y + 2).min(height) {
            for column in (x.saturating_sub(1)..(x + 2).min(width)).filter(|&column| (column, row) != (x, y)) {
                let ([first, second, third], value) = (greatest, layer[row * width + column]);
                greatest = [max(first, value), max(second, min(first, value)), max(third, min(second, value))];
            }
        }
        greatest[2]
    }

    /// The light that falls on what each pixel shows, which is its scattered light divided by its albedo.
    fn denoised_illumination(&self) -> Vec<Rgb> {
        let raw = self.layer(|sums| sums.scattered.mean() / self.albedo(sums).mean());
        let mut variance = self.variance(|at, totals| totals.scattered - raw[at] * totals.albedo);
        let albedos = smoothed(self.size, &self.layer(|sums| self.albedo(sums).mean().powi(2)));
        variance.iter_mut().zip(albedos).for_each(|(variance, albedo)| *variance /= albedo);
        // Bright paths in both halves hide each other. A pixel that outshines most of its neighbours is noise all the same.
        let excess = self.indexed(|at, _| max(raw[at] - self.brightness_around(&raw, at), 0.0));
        variance.iter_mut().zip(excess).for_each(|(variance, excess)| *variance += min(excess * excess, 1e30));
        let scattered = (0..3).map(|channel| self.layer(|sums| sums.scattered.to_array()[channel]));
        let layers = scattered.chain((0..3).map(|channel| self.layer(|sums| self.albedo(sums).to_array()[channel])));
        let key = |it: &[Layer], at: usize| (it[0][at] + it[1][at] + it[2][at]) / (it[3][at] + it[4][at] + it[5][at]);
        let filter = Filter { size: self.size, guides: &self.guides(), deviations: 3.0, passes: 5 };
        let layers = filter.apply(layers.collect(), key, variance);
        self.indexed(|at, _| [0, 1, 2].map(|channel| layers[channel][at] / layers[channel + 3][at]).into())
    }

    /// The part of its light that each pixel's shadow catcher is kept from.
    fn shades(&self, denoises: bool) -> Layer {
        let due = |sums: &PixelSums| sums.due + 1e-12;
        let raw = self.layer(|sums| sums.shaded / due(sums));
        if !denoises || raw.iter().all(|&shade| shade == 0.0) {
            return raw;
        }
        let mut variance = self.variance(|_, totals| totals.shaded);
        let dues = smoothed(self.size, &self.layer(|sums| due(sums).powi(2)));
        variance.iter_mut().zip(dues).for_each(|(variance, due)| *variance /= due);
        let filter = Filter { size: self.size, guides: &[], deviations: 3.0, passes: 4 };
        let key = |layers: &[Layer], at: usize| layers[0][at] / layers[1][at];
        let layers = filter.apply(vec![self.layer(|sums| sums.shaded), self.layer(due)], key, variance);
        self.indexed(|at, _| key(&layers, at))
    }

    /// Smooths what is left: the noise of blurred edges and of glass, which is in the albedo and the direct light.
    fn smooth_remainder(
        &self,
        pixels: &mut [[f32; 4]],
        illumination: &[Rgb],
        background: &(impl Fn(usize) -> Rgb + Sync),
    ) {
        let shown = |at: usize, light: f32, alpha: f32| light + (1.0 - alpha) * background(at).mean();
        let total = |at: usize, totals: &Totals| {
            totals.direct + totals.albedo * illumination[at].mean() + totals.through * background(at).mean()
        };
        let mut variance = self.variance(total);
        // Bright highlights would else be smeared over their dark surroundings.
        let limit = 0.01;
        variance.iter_mut().for_each(|variance| *variance = min(*variance / (self.samples as f32).powi(2), limit));
        let layers = (0..4).map(|channel| pixels.iter().map(|pixel| pixel[channel]).collect()).collect();
        let key = |it: &[Layer], at: usize| shown(at, (it[0][at] + it[1][at] + it[2][at]) / 3.0, it[3][at]);
        let hue = |channel: usize| {
            let values = pixels.iter().map(|it| (it[channel] - it[1]) / (it[0] + it[1] + it[2] + 0.1)).collect();
            Guide { values, slopes: None, tolerance: 0.1 }
        };
        let layers = Filter { size: self.size, guides: &[hue(0), hue(2)], deviations: 2.0, passes: 2 }
            .apply(layers, key, variance);
        pixels.iter_mut().enumerate().for_each(|(at, pixel)| *pixel = [0, 1, 2, 3].map(|channel| layers[channel][at]));
    }

    /// `sky` gives the radiance behind a pixel where that is the sky's, and not the background's.
    pub fn resolve(
        &self,
        denoises: bool,
        background: &Frame,
        shadow: ShadowPaint,
        sky: Option<&(dyn Fn(usize) -> Rgb + Sync)>,
    ) -> Exposure {
        let behind = |at: usize| {
            let [r, g, b, _] = background.pixels()[at];
            Float3::from([r, g, b].map(|level| TABLES.light[usize::from(level)]))
        };
        let illumination = denoises.then(|| self.denoised_illumination());
        let (shades, scale) = (self.shades(denoises), 1.0 / self.samples as f32);
        let mut pixels = self.indexed(|at, sums| {
            // A pixel that shows no matt surface has no light in common with its neighbours.
            let smooth = illumination.as_ref().filter(|_| sums.albedo != Float3::ZERO);
            let scattered = smooth.map_or(sums.scattered, |light| light[at] * self.albedo(sums));
            let (mut light, mut through) = ((sums.direct + scattered) * scale, sums.through * scale);
            let mut shade = (sums.catcher * shades[at] + sums.lines) * scale * shadow.opacity;
            if let Some(sky) = sky.filter(|_| shade > 0.0) {
                light = (light - sky(at) * shade).map(|level| max(level, 0.0));
            } else if shade > 0.0 {
                shade = min(shade, through.mean());
                through = through * (1.0 - shade / (through.mean() + 1e-12));
            }
            // An alpha has no colour, so what tinted glass lets through beyond its darkest channel counts as its own.
            let clear = min(through.smallest(), 1.0);
            let opacity = f32::from(background.pixels()[at][3]) / 255.0;
            let tinted = (through - Float3::splat(clear)) * Float3::splat(0.5).lerp(behind(at), opacity);
            let Float3(r, g, b) = light + tinted + shadow.color * shade;
            [r, g, b, 1.0 - clear]
        });
        if let Some(illumination) = &illumination {
            self.smooth_remainder(&mut pixels, illumination, &behind);
        }
        Exposure { size: self.size, pixels }
    }
}
