//! A [`Picture`] has one colour per pixel. Unlike an image, it is a plain value that belongs to no world.

use super::plane::CHUNK;
use super::resize::resize;
use super::{ALPHA, Color, MAX_VALUE, Plane, Size};
use crate::expr::Binary;
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub struct Picture {
    pub size: Size,
    pub rgb: [Plane; 3],
    /// As with a [`Color`], this is `None` when no alpha was given.
    pub alpha: Option<Plane>,
}

#[derive(Clone, Copy)]
pub enum Statistic {
    Min,
    Max,
    Mean,
}

impl Picture {
    pub const BYTES_PER_PIXEL: usize = 4 * size_of::<f32>();

    pub fn filled(size: Size, color: Color) -> Self {
        let flat = |level: f64| Plane::Flat(level as f32);
        Self { size, rgb: color.rgb.map(flat), alpha: color.alpha.map(flat) }
    }

    pub fn grey(size: Size, plane: Plane) -> Self {
        Self { size, rgb: [plane.clone(), plane.clone(), plane], alpha: None }
    }

    pub fn rgba(size: Size, [r, g, b, a]: [Plane; 4]) -> Self {
        Self { size, rgb: [r, g, b], alpha: Some(a) }
    }

    pub fn channel(&self, index: usize) -> Option<&Plane> {
        if index == ALPHA { self.alpha.as_ref() } else { Some(&self.rgb[index]) }
    }

    /// Returns all four planes. A missing alpha is opaque.
    pub fn planes(&self) -> [Plane; 4] {
        [0, 1, 2, 3].map(|index| self.channel(index).cloned().unwrap_or(Plane::Flat(1.0)))
    }

    /// Returns the mean of red, green and blue, which is how a picture is read as a mask.
    pub fn brightness(&self) -> Plane {
        let [r, g, b] = &self.rgb;
        if r.is_same(g) && r.is_same(b) {
            return r.clone();
        }
        Plane::zip([r, g, b], |rgb| (rgb.map(f64::from).iter().sum::<f64>() / 3.0) as f32)
    }

    pub fn stretched(&self, size: Size) -> Self {
        let fit = |plane: &Plane| resize(plane, self.size, size);
        Self { size, rgb: self.rgb.each_ref().map(fit), alpha: self.alpha.as_ref().map(fit) }
    }

    /// Returns the pixel and the value of the first entry that an image could not hold: NaN, or one beyond
    /// [`MAX_VALUE`].
    pub fn find_out_of_range(&self) -> Option<([usize; 2], f32)> {
        (0..4).filter_map(|index| self.channel(index)).find_map(|plane| {
            let is_in_range = |value: &f32| value.abs() <= MAX_VALUE as f32;
            // A pass without an early exit can be vectorised, and nearly always shows that there is nothing to find.
            let is_all_in_range = plane.values().par_chunks(CHUNK).all(|values| {
                crate::base::simd::vectorized(
                    #[inline(always)]
                    || values.iter().fold(0, |count, value| count + u32::from(!is_in_range(value))) == 0,
                )
            });
            if is_all_in_range {
                return None;
            }
            let pixel = plane.values().iter().position(|value| !is_in_range(value))?;
            Some(([pixel % self.size.width, pixel / self.size.width], plane.at(pixel)))
        })
    }

    pub fn statistic(&self, statistic: Statistic) -> Color {
        let of = |plane: &Plane| {
            let values = plane.values();
            match statistic {
                Statistic::Min => f64::from(values.iter().copied().fold(f32::INFINITY, f32::min)),
                Statistic::Max => f64::from(values.iter().copied().fold(f32::NEG_INFINITY, f32::max)),
                Statistic::Mean => {
                    let sums = values.chunks(CHUNK).map(|chunk| chunk.iter().map(|&v| f64::from(v)).sum::<f64>());
                    sums.sum::<f64>() / values.len() as f64
                }
            }
        };
        let [r, g, b, a] = &self.planes();
        let [r, g, b] = if self.is_grey() { [of(r); 3] } else { [r, g, b].map(of) };
        Color::rgba([r, g, b, of(a)])
    }

    /// Applies `op` to two pictures channel by channel, at this picture's size. Alpha takes part only if both have it.
    pub fn combine(&self, other: &Self, op: impl Fn(f32, f32) -> f32 + Sync) -> Self {
        let other = other.stretched(self.size);
        let both = |a: &Plane, b: &Plane| Plane::zip([a, b], |[a, b]| op(a, b));
        let alpha = self.alpha.as_ref().zip(other.alpha.as_ref()).map(|(a, b)| both(a, b));
        let rgb = if self.is_grey() && other.is_grey() {
            Self::grey(self.size, both(&self.rgb[0], &other.rgb[0])).rgb
        } else {
            [0, 1, 2].map(|index| both(&self.rgb[index], &other.rgb[index]))
        };
        Self { size: self.size, rgb, alpha: alpha.or_else(|| self.alpha.clone()).or(other.alpha) }
    }

    /// Combines two pictures by an operation on numbers.
    pub fn apply(&self, op: Binary, other: &Self) -> Self {
        // Each of the usual operations gets a loop of its own, which can be vectorised. They round as they would by way
        // of `f64`.
        match op {
            Binary::Add => self.combine(other, |a, b| a + b),
            Binary::Sub => self.combine(other, |a, b| a - b),
            Binary::Mul => self.combine(other, |a, b| a * b),
            Binary::Div => self.combine(other, |a, b| a / b),
            _ => self.combine(other, |a, b| op.apply(a.into(), b.into()) as f32),
        }
    }

    /// Whether red, green and blue are one plane, so that work on one of them serves for all.
    fn is_grey(&self) -> bool {
        // Flat planes of 0 and −0 count as the same, but a division tells them apart.
        let [r, g, b] = &self.rgb;
        [g, b].iter().all(|plane| plane.is_same(r) && plane.at(0).to_bits() == r.at(0).to_bits())
    }

    /// Returns a blend that is this picture where the mask is 0, and `other` where it is 1.
    pub fn mix(&self, other: &Self, mask: &Self) -> Self {
        let mask = resize(&mask.brightness(), mask.size, self.size);
        let (from, to) = (self.planes(), other.stretched(self.size).planes());
        let blend = |index: usize| {
            if from[index].is_same(&to[index]) {
                return from[index].clone();
            }
            Plane::zip([&from[index], &to[index], &mask], |[a, b, t]| a * (1.0 - t) + b * t)
        };
        let gives_alpha = self.alpha.is_some() || other.alpha.is_some();
        Self { size: self.size, rgb: [0, 1, 2].map(blend), alpha: gives_alpha.then(|| blend(ALPHA)) }
    }
}
