//! [`Exposure`], the linear light that a renderer has gathered, and [`Exposure::develop`], which makes a frame of it.

use super::frame::Frame;
use super::srgb::TABLES;
use crate::base::memory::Budget;
use crate::canvas::srgb::{to_level, to_linear};
use crate::canvas::{Picture, Plane, Size};
use crate::world::{Lens, Tone};
use rayon::prelude::*;

/// A halo is the sum of Gaussians of these widths, as fractions of the frame's height, and with these weights.
const BLOOM_LAYERS: [(f64, f32); 3] = [(0.004, 0.4), (0.016, 0.35), (0.06, 0.25)];
/// Light begins to bloom at the first radiance, and all of it does from the second on.
const BLOOM_ONSET: [f32; 2] = [0.6, 1.6];

pub struct Exposure {
    pub size: Size,
    /// Premultiplied by alpha. Light may exceed its alpha, as a halo over the background does.
    pub pixels: Vec<[f32; 4]>,
}

impl Exposure {
    /// Applies the lens's exposure, bloom and tone, and lays the result over a background of the same size, which they
    /// leave as it is.
    pub fn develop(mut self, lens: &Lens, background: &Frame, is_deep: bool) -> Frame {
        let gain = libm::exp2(lens.exposure) as f32;
        self.pixels.par_iter_mut().for_each(|pixel| pixel[..3].iter_mut().for_each(|light| *light *= gain));
        if lens.bloom > 0.0 {
            self.bloom(lens.bloom as f32);
        }
        let Self { size, mut pixels } = self;
        let levels = background.levels.as_ref().map(Picture::planes);
        pixels.par_iter_mut().zip(background.pixels()).enumerate().for_each(|(at, (pixel, bytes))| {
            let behind = match &levels {
                Some([r, g, b, alpha]) if pixel[3] < 1.0 => {
                    let [r, g, b] = [r, g, b].map(|plane| to_linear(plane.at(at).into()) as f32);
                    [r, g, b, alpha.at(at).min(1.0)]
                }
                _ => {
                    let [r, g, b] = [0, 1, 2].map(|channel| TABLES.light[usize::from(bytes[channel])]);
                    [r, g, b, f32::from(bytes[3]) / 255.0]
                }
            };
            let toned = if lens.tone == Tone::Film { with_film_tone(*pixel) } else { *pixel };
            *pixel = straight_over(toned, behind);
        });
        let to_bytes = |&[r, g, b, alpha]: &[f32; 4]| {
            [TABLES.encode(r), TABLES.encode(g), TABLES.encode(b), (alpha * 255.0 + 0.5) as u8]
        };
        let frame = Frame::new(size, pixels.par_iter().map(to_bytes).collect::<Vec<_>>().into_flattened());
        if !is_deep {
            return frame;
        }
        let plane =
            |level: &(dyn Fn(&[f32; 4]) -> f32 + Sync)| Plane::from(pixels.par_iter().map(level).collect::<Vec<_>>());
        let rgb = [0, 1, 2].map(|channel| plane(&|pixel| to_level(pixel[channel].into()) as f32));
        let alpha = pixels.iter().any(|pixel| pixel[3] < 1.0).then(|| plane(&|pixel| pixel[3]));
        frame.with_levels(Picture { size, rgb, alpha })
    }

    /// Moves a part of the bright light into a halo, as a lens does. The total stays the same.
    fn bloom(&mut self, part: f32) {
        let scattered = |pixel: &[f32; 4], channel: usize| {
            let [low, high] = BLOOM_ONSET;
            let onset = ((pixel[0].max(pixel[1]).max(pixel[2]) - low) / (high - low)).clamp(0.0, 1.0);
            pixel[channel] * part * onset * onset * (3.0 - 2.0 * onset)
        };
        let plane = |channel| Plane::from(self.pixels.par_iter().map(|it| scattered(it, channel)).collect::<Vec<_>>());
        let bright = Picture { size: self.size, rgb: [0, 1, 2].map(plane), alpha: None };
        let mut add = |light: &Picture, weight: f32| {
            self.pixels
                .par_iter_mut()
                .enumerate()
                .for_each(|(at, pixel)| (0..3).for_each(|channel| pixel[channel] += light.rgb[channel].at(at) * weight))
        };
        for (width, weight) in BLOOM_LAYERS {
            let halo = bright.blurred(width * bright.size.height as f64, &Budget::unlimited());
            add(halo.as_ref().unwrap_or(&bright), weight);
        }
        add(&bright, -1.0);
    }
}

/// Leaves colours alone up to a knee, and above it approaches white without reaching it. Very bright colours pale, as
/// on film. The curve is the shoulder of Khronos's "PBR Neutral" tone mapper.
fn with_film_tone([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    const KNEE: f32 = 0.6;
    const PALING: f32 = 0.15;
    // An edge is toned as the surface that covers it, and a halo over nothing as a whole pixel.
    let brightest = r.max(g).max(b);
    let coverage = alpha.max(brightest.min(1.0));
    let peak = brightest / coverage;
    if brightest <= 0.0 || peak <= KNEE {
        return [r, g, b, alpha];
    }
    let toned = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    let kept = 1.0 / (PALING * (peak - toned) + 1.0);
    let [r, g, b] = [r, g, b].map(|light| toned * (light / peak * kept + coverage * (1.0 - kept)));
    [r, g, b, alpha]
}

/// Returns linear light with straight alpha. Light over a transparent background raises the alpha, or it would be lost.
fn straight_over([r, g, b, alpha]: [f32; 4], behind: [f32; 4]) -> [f32; 4] {
    let share = (1.0 - alpha).max(0.0) * behind[3];
    let sum = |light: f32, channel: usize| light.max(0.0) + behind[channel] * share;
    let [r, g, b] = [sum(r, 0), sum(g, 1), sum(b, 2)];
    let alpha = if behind[3] == 1.0 { 1.0 } else { (alpha + share).max(r.max(g).max(b)).min(1.0) };
    if alpha > 0.0 { [r / alpha, g / alpha, b / alpha, alpha] } else { [0.0; 4] }
}
