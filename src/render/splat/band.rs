//! [`Band`] gathers the linear light of discs and segments in some rows of the frame, and lays it over their pixels.

use super::super::srgb::TABLES;
use crate::world::ParticleBlend;
use std::f32::consts::PI;
use std::ops::Range;

/// A disc of a smaller radius in pixels is spread as a point is. At this radius both ways give the same peak.
const MAX_POINT_RADIUS: f32 = 0.75;
/// Up to this radius in pixels, the coverage of a disc is scaled so that it sums to the disc's area.
const MAX_NORMALIZED_RADIUS: f32 = 3.0;

/// The reversed z of the nearest opaque surface at each sample of one pixel.
pub type SampleDepths = [f32; 8];

#[derive(Clone, Copy)]
pub struct ScreenPoint {
    /// In pixels, whose centres lie at half-integers.
    pub at: [f32; 2],
    pub reversed_z: f32,
}

pub struct Disc {
    pub center: ScreenPoint,
    pub radius: f32,
}

pub struct Segment {
    pub ends: [ScreenPoint; 2],
    pub opacities: [f32; 2],
    pub width: f32,
}

pub struct Paint {
    pub color: [f32; 3],
    pub alpha: f32,
    pub blend: ParticleBlend,
}

impl Disc {
    /// The lowest and the highest corner of a box around the centres of the pixels that it touches.
    pub fn bounds(&self) -> [[f32; 2]; 2] {
        let reach = (self.radius + 0.5).max(1.5);
        [-reach, reach].map(|side| self.center.at.map(|at| at + side))
    }
}

impl Segment {
    pub fn bounds(&self) -> [[f32; 2]; 2] {
        let ([from, to], reach) = (self.ends.map(|end| end.at), self.width + 1.0);
        [[0, 1].map(|i| from[i].min(to[i]) - reach), [0, 1].map(|i| from[i].max(to[i]) + reach)]
    }
}

pub struct Band<'a> {
    /// The columns and the rows of the frame that it holds.
    extent: [Range<usize>; 2],
    /// For each pixel, the premultiplied light, and the part of the pixel that is covered.
    sums: Vec<[f32; 4]>,
    depths: &'a [SampleDepths],
}

impl<'a> Band<'a> {
    pub fn new(top: usize, width: usize, pixels: usize, depths: &'a [SampleDepths]) -> Self {
        Self { extent: [0..width, top..top + pixels / width], sums: vec![[0.0; 4]; pixels], depths }
    }

    /// Returns the band's columns or rows whose centres lie from `low` up to, but not at, `high`.
    #[inline]
    fn between(&self, axis: usize, low: f32, high: f32) -> Range<usize> {
        let Range { start, end } = self.extent[axis];
        let first_from = |at: f32| {
            let at = (at - 0.5).max(start as f32).min(end as f32);
            let whole = at as i32;
            whole as usize + usize::from((whole as f32) < at)
        };
        first_from(low)..first_from(high)
    }

    /// Paints a fraction of one pixel. What covers must come from front to back.
    #[inline(always)]
    fn put(&mut self, [x, y]: [usize; 2], mut coverage: f32, reversed_z: f32, paint: &Paint) {
        let index = (y - self.extent[1].start) * self.extent[0].end + x;
        if let Some(depths) = self.depths.get(index) {
            let in_front: i32 = depths.iter().map(|&depth| i32::from(reversed_z > depth)).sum();
            coverage *= in_front as f32 / depths.len() as f32;
        }
        let sum = &mut self.sums[index];
        // Small particles are taken to lie side by side until the pixel is full, so a layer of them has no gaps.
        let (weight, covers) = match paint.blend {
            ParticleBlend::Add => (paint.alpha * coverage, 0.0),
            ParticleBlend::Over => (paint.alpha * coverage.min(1.0 - sum[3]), 1.0),
        };
        let [r, g, b] = paint.color;
        *sum = [sum[0] + r * weight, sum[1] + g * weight, sum[2] + b * weight, sum[3] + covers * weight];
    }

    pub fn disc(&mut self, disc: &Disc, paint: &Paint) {
        let Disc { center: ScreenPoint { at, reversed_z }, radius } = *disc;
        if radius < MAX_POINT_RADIUS {
            return self.point(disc.center, PI * radius * radius, paint);
        }
        let coverage = |x: f32, y: f32| {
            let (across, down) = (x + 0.5 - at[0], y + 0.5 - at[1]);
            (radius + 0.5 - (across * across + down * down).sqrt()).clamp(0.0, 1.0)
        };
        let ([low, high], mut scale) = (disc.bounds(), 1.0);
        if radius < MAX_NORMALIZED_RADIUS {
            let [columns, rows] = [0, 1].map(|axis| (low[axis] - 0.5) as i32..=(high[axis] - 0.5) as i32);
            let row_sum = |y: i32| columns.clone().map(|x| coverage(x as f32, y as f32)).sum::<f32>();
            scale = PI * radius * radius / rows.map(row_sum).sum::<f32>();
        }
        for y in self.between(1, low[1], high[1]) {
            for x in self.between(0, low[0], high[0]) {
                self.put([x, y], scale * coverage(x as f32, y as f32), reversed_z, paint);
            }
        }
    }

    /// Spreads `area` over three by three pixels by the quadratic B-spline, whose weights always sum to 1.
    #[inline]
    fn point(&mut self, ScreenPoint { at, reversed_z }: ScreenPoint, area: f32, paint: &Paint) {
        // The shift by 2 makes the conversion round down, as far outside the frame as a point can matter.
        let [(left, across), (top, down)] = at.map(|at| {
            let pixel = (at + 2.0) as i32 - 2;
            let past = at - pixel as f32;
            (pixel - 1, [0.5 * (1.0 - past) * (1.0 - past), 0.5 + past * (1.0 - past), 0.5 * past * past])
        });
        for (y, down) in (top..).zip(down) {
            for (x, across) in (left..).zip(across) {
                let [x, y] = [x as usize, y as usize];
                if self.extent[0].contains(&x) && self.extent[1].contains(&y) {
                    self.put([x, y], area * across * down, reversed_z, paint);
                }
            }
        }
    }

    /// Steps along the segment's longer axis, and covers its width across that (Wu 1991, "An Efficient Antialiasing
    /// Technique"). A pixel that the segment spans only in part gets that part, so joints do not show.
    pub fn segment(&mut self, Segment { ends: [from, to], opacities, width }: &Segment, paint: &Paint) {
        let delta = [to.at[0] - from.at[0], to.at[1] - from.at[1]];
        let (along, across) = if delta[0].abs() >= delta[1].abs() { (0, 1) } else { (1, 0) };
        if delta[along] == 0.0 || !(delta[0] + delta[1]).is_finite() {
            return;
        }
        let slope = delta[across] / delta[along];
        let half = 0.5 * width * (1.0 + slope * slope).sqrt();
        let overlap =
            |pixel: usize, low: f32, high: f32| (high.min(pixel as f32 + 1.0) - low.max(pixel as f32)).max(0.0);
        let (low, high) = (from.at[along].min(to.at[along]), from.at[along].max(to.at[along]));
        for step in self.between(along, low - 0.5, high + 0.5) {
            let fraction = ((step as f32 + 0.5 - from.at[along]) / delta[along]).clamp(0.0, 1.0);
            let lerp = |from: f32, to: f32| from + (to - from) * fraction;
            let (middle, reversed_z) = (lerp(from.at[across], to.at[across]), lerp(from.reversed_z, to.reversed_z));
            let paint = Paint { alpha: paint.alpha * lerp(opacities[0], opacities[1]), ..*paint };
            for side in self.between(across, middle - half - 0.5, middle + half + 0.5) {
                let coverage = overlap(step, low, high) * overlap(side, middle - half, middle + half);
                self.put(if along == 0 { [step, side] } else { [side, step] }, coverage, reversed_z, &paint);
            }
        }
    }

    pub fn expose(&self, pixels: &mut [[f32; 4]]) {
        for (pixel, sum) in pixels.iter_mut().zip(&self.sums) {
            *pixel = [0, 1, 2, 3].map(|channel| sum[channel] + pixel[channel] * (1.0 - sum[3]));
        }
    }

    pub fn composite_over(&self, pixels: &mut [[u8; 4]]) {
        let tables = &*TABLES;
        for (pixel, sum) in pixels.iter_mut().zip(&self.sums).filter(|(_, sum)| **sum != [0.0; 4]) {
            let behind = f32::from(pixel[3]) / 255.0 * (1.0 - sum[3]);
            let light = [0, 1, 2].map(|i| (sum[i] + tables.light[usize::from(pixel[i])] * behind).min(1.0));
            // On a transparent background, added light gets the least alpha that can carry it.
            let alpha = light.into_iter().fold(sum[3] + behind, f32::max);
            let [r, g, b] = light.map(|light| tables.encode(light / alpha));
            *pixel = [r, g, b, (alpha * 255.0 + 0.5) as u8];
        }
    }
}
