//! [`FilteredSky`]: a panorama that is blurred once for each of several roughnesses, so that the light of the whole sky
//! on a surface takes one look-up (Karis 2013, "Real Shading in Unreal Engine 4"). Its brightest part is set aside as a
//! [`Sun`], which can cast shadows.

use super::primitive::to_f32;
use super::surface::luminance;
use crate::base::math::Vec3;
use crate::canvas::{Panorama, PanoramaLevel, Size};
use rayon::prelude::*;
use std::cell::RefCell;
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, Weak};

/// The heights of the blurred maps, for roughnesses in equal steps up to 1. Each is twice as wide.
const HEIGHTS: [usize; 6] = [64, 32, 32, 16, 16, 16];
/// The sun is made of the light within this cosine of the brightest direction.
const SUN_COSINE: f32 = 0.87;
/// A sun that gives less than this part of the sky's mean light is not worth a shadow map.
const MIN_SUN: f32 = 0.02;

pub struct Sun {
    /// The unit vector toward it.
    pub direction: Vec3,
    /// The radiance that it gives to a white surface which faces it.
    pub color: [f32; 3],
    /// The root mean square of the angle between its light and its direction.
    pub spread: f32,
}

pub struct FilteredSky {
    pub sun: Option<Sun>,
    /// These lack the sun.
    blurred: Vec<PanoramaLevel>,
}

thread_local! {
    /// Most skies last for many frames.
    static PREVIOUS: RefCell<Option<(Weak<Panorama>, Arc<FilteredSky>)>> = RefCell::default();
}

/// A part of the sky.
#[derive(Clone, Copy)]
struct Patch {
    direction: [f32; 3],
    solid_angle: f32,
    radiance: [f32; 3],
}

impl FilteredSky {
    pub fn of(panorama: &Arc<Panorama>) -> Arc<Self> {
        let known = PREVIOUS.take().filter(|(source, _)| source.as_ptr() == Arc::as_ptr(panorama));
        let sky = known.map_or_else(|| Arc::new(Self::new(panorama)), |(_, sky)| sky);
        PREVIOUS.set(Some((Arc::downgrade(panorama), sky.clone())));
        sky
    }

    fn new(panorama: &Panorama) -> Self {
        let source = panorama.level_within(2 * HEIGHTS[0] * HEIGHTS[0]);
        let mut fine = patches(source, HEIGHTS[0]);
        let sun = take_sun(&mut fine);
        let first = map_of(HEIGHTS[0], fine.iter().map(|patch| patch.radiance).collect());
        // Bilinear samples at half the size are the means of four texels, so no light is lost.
        let coarse = patches(&first, HEIGHTS[0] / 2);
        let blur = |(index, &height): (usize, &usize)| {
            let roughness = (index + 1) as f32 / HEIGHTS.len() as f32;
            let places = patches(&first, height);
            map_of(height, places.par_iter().map(|at| convolve(&coarse, at.direction, roughness)).collect())
        };
        let rest: Vec<_> = HEIGHTS.iter().enumerate().skip(1).map(blur).collect();
        Self { sun, blurred: [first].into_iter().chain(rest).collect() }
    }

    /// The part of a reflection that comes from the panorama as it is, sun and all.
    pub fn sharp_part(roughness: f32) -> f32 {
        (1.0 - roughness * HEIGHTS.len() as f32).max(0.0)
    }

    /// Returns the two maps to blend for this roughness, and the weight of the second. At roughness 1 they hold the
    /// light on a white Lambert surface. `sharp` is the level of the panorama for a mirror.
    pub fn maps<'a>(&'a self, sharp: &'a PanoramaLevel, roughness: f32) -> ([&'a PanoramaLevel; 2], f32) {
        let step = roughness * HEIGHTS.len() as f32;
        let map = |index: usize| index.min(HEIGHTS.len()).checked_sub(1).map_or(sharp, |index| &self.blurred[index]);
        ([map(step as usize), map(step as usize + 1)], step.fract())
    }
}

fn map_of(height: usize, texels: Vec<[f32; 3]>) -> PanoramaLevel {
    PanoramaLevel { size: Size { width: 2 * height, height }, texels }
}

/// Cuts the sky into the texels of a map of this height.
fn patches(source: &PanoramaLevel, height: usize) -> Vec<Patch> {
    let patch = |index: usize| {
        let place = [index % (2 * height), index / (2 * height)].map(|at| at as f32 + 0.5);
        let place = [place[0] / (2 * height) as f32, place[1] / height as f32];
        let side = PI / height as f32;
        Patch {
            direction: to_f32(Panorama::direction_at(place.map(f64::from))),
            solid_angle: side * side * libm::sinf(PI * place[1]),
            radiance: source.radiance_at(place),
        }
    };
    (0..2 * height * height).map(patch).collect()
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Takes from the patches around the brightest one whatever exceeds the sky's mean luminance.
fn take_sun(patches: &mut [Patch]) -> Option<Sun> {
    let mean = patches.iter().map(|patch| luminance(patch.radiance) * patch.solid_angle).sum::<f32>() / (4.0 * PI);
    // Of two places that are equally bright, the higher one casts a shadow that can be seen.
    let rank = |patch: &Patch| luminance(patch.radiance) * (2.0 + patch.direction[1]);
    let brightest = patches.iter().max_by(|a, b| rank(a).total_cmp(&rank(b)))?.direction;
    let share = |patch: &Patch| {
        let is_near = dot(patch.direction, brightest) > SUN_COSINE;
        if is_near { (1.0 - mean / luminance(patch.radiance)).max(0.0) } else { 0.0 }
    };
    let (mut color, mut toward) = ([0.0; 3], Vec3::zeros());
    for patch in patches.iter() {
        let light = patch.radiance.map(|radiance| radiance * share(patch) * patch.solid_angle / PI);
        (0..3).for_each(|channel| color[channel] += light[channel]);
        toward += Vec3::from(patch.direction.map(f64::from)) * f64::from(luminance(light));
    }
    if luminance(color) <= MIN_SUN * mean {
        return None;
    }
    for patch in patches {
        let kept = 1.0 - share(patch);
        patch.radiance = patch.radiance.map(|radiance| radiance * kept);
    }
    let mean_cosine = toward.norm() as f32 / luminance(color);
    Some(Sun { direction: toward.try_normalize(0.0)?, color, spread: (2.0 - 2.0 * mean_cosine).max(0.0).sqrt() })
}

/// Averages the sky by the GGX lobe of a surface that is seen along its `normal`.
fn convolve(patches: &[Patch], normal: [f32; 3], roughness: f32) -> [f32; 3] {
    let (alpha_squared, mut sum, mut total) = (roughness * roughness * roughness * roughness, [0.0; 3], 0.0);
    for patch in patches {
        let cosine = dot(patch.direction, normal).max(0.0);
        let divisor = 0.5 * (1.0 + cosine) * (alpha_squared - 1.0) + 1.0;
        let weight = cosine * patch.solid_angle / (divisor * divisor);
        (0..3).for_each(|channel| sum[channel] += patch.radiance[channel] * weight);
        total += weight;
    }
    sum.map(|sum| sum / total)
}

/// As [`Panorama::place_of`], but several times faster, and for a direction of any length.
#[inline(always)]
pub fn place_of([x, y, z]: [f32; 3]) -> [f32; 2] {
    [0.5 + arctangent(x, -z) * (0.5 / PI), arctangent((x * x + z * z).sqrt(), y) * (1.0 / PI)]
}

/// atan2 to about 10⁻⁵, by an odd polynomial in the lesser of the two ratios.
#[inline(always)]
fn arctangent(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let (low, high) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let ratio = low / (high + 1e-30);
    let square = ratio * ratio;
    let angle = ratio
        * (0.999_866 + square * (-0.330_299_5 + square * (0.180_141 + square * (0.020_835_1 * square - 0.085_133))));
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_place_is_the_exact_one() {
        for place in (1..40).flat_map(|u| (1..20).map(move |v| [f64::from(u) / 40.0, f64::from(v) / 20.0])) {
            let found = place_of(to_f32(Panorama::direction_at(place) * 3.0));
            assert!((0..2).all(|axis| (f64::from(found[axis]) - place[axis]).abs() < 1e-5), "{place:?}: {found:?}");
        }
    }
}
