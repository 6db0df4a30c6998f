//! Writes a finished block of pixels into its band: as bytes by [`composite_over`], or as light by [`store_light`].

use super::super::srgb::{ENCODE_STEPS, SrgbTables};
use crate::base::wide::{LANES, Wide, Wide3, clamp};
use fearless_simd::i32x8;
use fearless_simd::prelude::*;

/// The width and the height of a block, in pixels.
pub const BLOCK: [usize; 2] = [4, 2];

/// The rows of a band.
pub enum BandPixels<'a> {
    /// On entry they show the background.
    Bytes(&'a mut [[u8; 4]]),
    Light(&'a mut [PixelLight]),
}

/// What the primitives leave in one pixel.
#[derive(Clone, Copy, Default)]
pub struct PixelLight {
    /// Premultiplied by alpha.
    pub light: [f32; 3],
    pub alpha: f32,
    /// Through tinted glass, each channel of the background passes by so much more than 1 − alpha.
    pub tinted: [f32; 3],
}

/// The seven numbers of a [`PixelLight`], each for all lanes.
pub type BlockChannels = [[f32; LANES]; 7];

/// The colour of a block in linear light, with premultiplied alpha.
pub struct BlockColor<S: Simd> {
    pub color: Wide3<S>,
    pub alpha: Wide<S>,
}

#[inline(always)]
pub fn channels<S: Simd>(BlockColor { color, alpha }: BlockColor<S>, tinted: Wide3<S>) -> BlockChannels {
    let (Wide3(r, g, b), Wide3(x, y, z)) = (color, tinted);
    [r.to_array(), g.to_array(), b.to_array(), alpha.to_array(), x.to_array(), y.to_array(), z.to_array()]
}

/// `corner` is the block's top left pixel within the band.
#[inline(never)]
pub fn store_light(channels: &BlockChannels, pixels: &mut [PixelLight], width: usize, corner: [usize; 2]) {
    for lane in 0..LANES {
        let (x, y) = (corner[0] + lane % BLOCK[0], corner[1] + lane / BLOCK[0]);
        if let Some(pixel) = pixels.get_mut(y * width + x).filter(|_| x < width) {
            let [r, g, b, alpha, tinted @ ..] = channels.each_ref().map(|channel| channel[lane]);
            *pixel = PixelLight { light: [r, g, b], alpha, tinted };
        }
    }
}

/// Composites a block over the background and encodes it as sRGB. `corner` is its top left pixel within the band.
#[inline(always)]
pub fn composite_over<S: Simd>(
    mut sum: BlockColor<S>,
    tables: &SrgbTables,
    pixels: &mut [[u8; 4]],
    width: usize,
    corner: [usize; 2],
) {
    let simd = sum.alpha.simd;
    if sum.alpha.simd_eq(0.0).all_true() {
        return;
    }
    let index_of = |lane: usize| {
        let x = corner[0] + lane % BLOCK[0];
        if x < width { (corner[1] + lane / BLOCK[0]) * width + x } else { usize::MAX }
    };
    if sum.alpha.simd_lt(0.9999).any_true() {
        let mut behind = [[0.0; LANES]; 4];
        for (lane, index) in (0..LANES).map(index_of).enumerate() {
            let [r, g, b, alpha] = pixels.get(index).copied().unwrap_or_default().map(usize::from);
            [behind[0][lane], behind[1][lane], behind[2][lane]] = [tables.light[r], tables.light[g], tables.light[b]];
            behind[3][lane] = alpha as f32 * (1.0 / 255.0);
        }
        let [r, g, b, alpha] = behind;
        let weight = Wide::load_array(simd, alpha) * (-sum.alpha + 1.0);
        let color = Wide3(Wide::load_array(simd, r), Wide::load_array(simd, g), Wide::load_array(simd, b));
        sum.alpha += weight;
        sum.color = (sum.color + color * weight) * crate::base::wide::recip_or_zero(sum.alpha, Wide::splat(simd, 0.0));
    }
    #[inline(always)]
    fn rounded<S: Simd>(level: Wide<S>, top: usize) -> [i32; LANES] {
        (clamp(level, 0.0, 1.0) * top as f32 + 0.5).to_int::<i32x8<S>>().to_array()
    }
    let (Wide3(r, g, b), alpha) = (sum.color, rounded(sum.alpha, 255));
    let steps =
        [rounded(r.sqrt(), ENCODE_STEPS - 1), rounded(g.sqrt(), ENCODE_STEPS - 1), rounded(b.sqrt(), ENCODE_STEPS - 1)];
    let mut encoded = [[0; 4]; LANES];
    for (lane, pixel) in encoded.iter_mut().enumerate() {
        let level = |channel: usize| tables.level[steps[channel][lane] as usize % ENCODE_STEPS];
        *pixel = [level(0), level(1), level(2), alpha[lane] as u8];
    }
    for (row, encoded) in encoded.as_chunks::<{ BLOCK[0] }>().0.iter().enumerate() {
        let line = pixels.get_mut((corner[1] + row) * width..).and_then(|rest| rest.get_mut(corner[0]..width));
        match line.unwrap_or_default() {
            [a, b, c, d, ..] => [*a, *b, *c, *d] = *encoded,
            short => short.copy_from_slice(&encoded[..short.len()]),
        }
    }
}
