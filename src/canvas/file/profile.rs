//! Converts a raster from the colours of its ICC profile to sRGB. The entry is `convert_to_srgb`.
//!
//! The rendering intent is perceptual, with black point compensation. Colours that sRGB cannot show are clipped.

use super::raster::{ColorModel, Raster};
use crate::canvas::plane::CHUNK;
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, TransferCharacteristics, TransformF64Executor, TransformOptions,
};
use rayon::prelude::*;
use std::sync::Arc;

/// Programs embed many different profiles for sRGB, which differ by rounding. A profile counts as one of them if it
/// moves no mixture of the `PROBES` by more than this.
const SRGB_TOLERANCE: f64 = 2.0 / 255.0;
const PROBES: [f64; 6] = [0.03, 0.1, 0.25, 0.5, 0.75, 0.95];

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("is damaged or of an unusual kind")]
    Unusable(#[from] CmsError),
    #[error("is for another kind of picture")]
    Mismatched,
}

/// On an error the raster is unchanged. So it is if the profile describes sRGB.
pub fn convert_to_srgb(raster: &mut Raster, icc: &[u8]) -> Result<(), ProfileError> {
    let conversion = Conversion::new(&ColorProfile::new_from_slice(icc)?, raster.model)?;
    if conversion.is_identity() {
        return Ok(());
    }
    // This makes room for the result, and is also the input if a grey picture carries an RGB profile.
    if let [grey] = &raster.channels[..] {
        raster.channels = vec![grey.clone(); 3];
    }
    let mut chunks: Vec<Vec<&mut [f32]>> = (0..raster.size.pixels().div_ceil(CHUNK)).map(|_| Vec::new()).collect();
    for channel in &mut raster.channels {
        chunks.iter_mut().zip(channel.chunks_mut(CHUNK)).for_each(|(chunk, levels)| chunk.push(levels));
    }
    chunks.par_iter_mut().for_each(|channels| {
        let mut stored = vec![0.0; channels[0].len() * conversion.inputs];
        for (index, channel) in channels[..conversion.inputs].iter().enumerate() {
            let samples = stored[index..].iter_mut().step_by(conversion.inputs);
            samples.zip(channel.iter()).for_each(|(sample, level)| *sample = level.clamp(0.0, 1.0).into());
        }
        let rgb = conversion.apply(&stored);
        for (index, channel) in channels[..3].iter_mut().enumerate() {
            channel.iter_mut().zip(rgb.chunks_exact(3)).for_each(|(level, pixel)| *level = pixel[index] as f32);
        }
    });
    raster.channels.truncate(3);
    raster.model = ColorModel::Rgb;
    Ok(())
}

struct Conversion {
    /// It works in `f64`, which keeps all 16 bits of a sample.
    transform: Arc<TransformF64Executor>,
    /// The number of channels that the profile describes.
    inputs: usize,
    /// The luminance of the darkest colour of the profile, which is made to come out as black.
    black: f64,
}

impl Conversion {
    fn new(profile: &ColorProfile, model: ColorModel) -> Result<Self, ProfileError> {
        let (layout, darkest) = match (profile.color_space, model) {
            (DataColorSpace::Gray, ColorModel::Grey) => (Layout::Gray, 0.0),
            (DataColorSpace::Rgb, ColorModel::Grey | ColorModel::Rgb) => (Layout::Rgb, 0.0),
            // The library has no layout of its own for four inks.
            (DataColorSpace::Cmyk, ColorModel::Cmyk) => (Layout::Rgba, 1.0),
            _ => return Err(ProfileError::Mismatched),
        };
        let options = TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() };
        let transform = profile.create_transform_f64(layout, &ColorProfile::new_srgb(), Layout::Rgb, options)?;
        let mut rgb = [0.0; 3];
        transform.transform(&vec![darkest; layout.channels()], &mut rgb)?;
        let [r, g, b] = rgb.map(|level| TransferCharacteristics::Srgb.linearize(level));
        // No real ink is lighter than a middle grey.
        let black = (0.2126 * r + 0.7152 * g + 0.0722 * b).min(0.18);
        Ok(Self { transform, inputs: layout.channels(), black })
    }

    /// Converts interleaved pixels to interleaved sRGB.
    fn apply(&self, stored: &[f64]) -> Vec<f64> {
        let mut rgb = vec![0.0; stored.len() / self.inputs * 3];
        self.transform.transform(stored, &mut rgb).expect("both slices hold the same number of whole pixels");
        if self.black > 0.0 {
            for level in &mut rgb {
                let light = (TransferCharacteristics::Srgb.linearize(*level) - self.black) / (1.0 - self.black);
                *level = TransferCharacteristics::Srgb.gamma(light.clamp(0.0, 1.0));
            }
        }
        rgb
    }

    fn is_identity(&self) -> bool {
        let (stored, expected): (Vec<f64>, Vec<f64>) = match self.inputs {
            1 => (PROBES.into(), PROBES.map(|grey| [grey; 3]).concat()),
            3 => {
                let mixtures = PROBES.map(|r| PROBES.map(|g| PROBES.map(|b| [r, g, b]).concat()).concat()).concat();
                (mixtures.clone(), mixtures)
            }
            _ => return false,
        };
        self.apply(&stored).iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= SRGB_TOLERANCE)
    }
}
