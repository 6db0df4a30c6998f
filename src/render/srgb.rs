//! Converts between stored levels and linear light by the sRGB curve. [`linear`] computes the curve, and [`TABLES`]
//! holds look-up tables for use at each pixel.

use crate::canvas::Color;
use crate::canvas::srgb::{to_level, to_linear};
use std::sync::LazyLock;

/// The number of entries in the encoding table. It is indexed by the square root of the light, which is close to the
/// sRGB curve and so spaces the entries evenly over the bytes.
pub const ENCODE_STEPS: usize = 4096;

pub struct SrgbTables {
    /// The linear light of each byte.
    pub light: [f32; 256],
    /// The byte for each step of the square root of the light.
    pub level: [u8; ENCODE_STEPS],
}

pub static TABLES: LazyLock<SrgbTables> = LazyLock::new(|| SrgbTables {
    light: std::array::from_fn(|byte| to_linear(byte as f64 / 255.0) as f32),
    level: std::array::from_fn(|step| {
        (to_level(libm::pow(step as f64 / (ENCODE_STEPS - 1) as f64, 2.0)) * 255.0).round() as u8
    }),
});

pub fn linear(color: Color) -> [f32; 3] {
    color.rgb.map(|level| to_linear(level.min(100.0)) as f32)
}

/// Converts sRGB levels to linear light through the table, so each is first rounded to a byte. Alpha is unchanged.
pub fn linear_levels([r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    let [r, g, b] = [r, g, b].map(|level| TABLES.light[usize::from((level * 255.0 + 0.5) as u8)]);
    [r, g, b, alpha]
}

/// As [`linear_levels`], but a level above 1 gives light above 1.
#[inline]
pub fn linear_unclamped(levels @ [r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
    if r.max(g).max(b) <= 1.0 {
        return linear_levels(levels);
    }
    let [r, g, b] = linear(Color::rgba(levels.map(f64::from)));
    [r, g, b, alpha]
}

impl SrgbTables {
    #[inline(always)]
    pub fn encode(&self, light: f32) -> u8 {
        self.level[((light.sqrt() * (ENCODE_STEPS - 1) as f32 + 0.5) as usize).min(ENCODE_STEPS - 1)]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_byte_comes_back() {
        (0..=255).for_each(|byte| assert_eq!(super::TABLES.encode(super::TABLES.light[usize::from(byte)]), byte));
    }
}
