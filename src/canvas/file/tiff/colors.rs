//! `Interpretation`, what a TIFF's samples stand for. `apply` turns them into grey, RGB or CMYK, and straight alpha.

use super::super::error::LoadError;
use super::super::raster::ColorModel;
use super::layout::{Layout, Tags};
use super::samples::MAX_LEVEL;
use moxcms::{ColorProfile, Lab, TransferCharacteristics, Vector3d};
use rayon::prelude::*;
use tiff::tags::{ExtraSamples, PhotometricInterpretation, SampleFormat, Tag};

const INK_SET: Tag = Tag::Unknown(332);
const YCBCR_COEFFICIENTS: Tag = Tag::Unknown(529);
const REFERENCE_BLACK_WHITE: Tag = Tag::Unknown(532);

enum Colors {
    Grey,
    /// Grey in which 0 is white.
    InvertedGrey,
    /// The red, green and blue levels for each value of the one sample.
    Palette([Vec<f32>; 3]),
    Rgb,
    Cmyk,
    YCbCr(YCbCr),
    /// CIE L*a*b*, whose a* and b* are stored either with a sign or with an offset of half their range.
    Lab {
        is_signed: bool,
    },
}

struct YCbCr {
    /// The shares of red, green and blue in Y.
    weights: [f32; 3],
    /// For each of Y, Cb and Cr, the sample that stands for zero and the one that stands for the most.
    ranges: [f32; 6],
}

#[derive(Clone, Copy)]
struct Alpha {
    sample: usize,
    is_premultiplied: bool,
}

pub struct Interpretation {
    colors: Colors,
    alpha: Option<Alpha>,
}

impl Colors {
    fn sample_count(&self) -> usize {
        match self {
            Self::Grey | Self::InvertedGrey | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) | Self::Lab { .. } => 3,
            Self::Cmyk => 4,
        }
    }
}

impl Interpretation {
    pub fn read(tags: &mut Tags, layout: &Layout) -> Result<Self, LoadError> {
        use PhotometricInterpretation as Photometric;
        let extras: Vec<u16> = tags.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
        let first_extra = layout.samples_per_pixel - extras.len();
        let colors = match layout.photometric {
            Photometric::BlackIsZero | Photometric::TransparencyMask => Colors::Grey,
            Photometric::YCbCr | Photometric::CIELab | Photometric::IccLab if first_extra == 1 => Colors::Grey,
            Photometric::WhiteIsZero => Colors::InvertedGrey,
            Photometric::RGBPalette => Colors::Palette(read_palette(tags, layout)?),
            Photometric::RGB => Colors::Rgb,
            Photometric::CMYK if tags.find_tag_unsigned(INK_SET)?.unwrap_or(1u16) == 1 => Colors::Cmyk,
            Photometric::CMYK => return Err(LoadError::UnsupportedTiff("inks other than CMYK".into())),
            Photometric::YCbCr => Colors::YCbCr(YCbCr::read(tags, layout)),
            Photometric::CIELab => Colors::Lab { is_signed: true },
            Photometric::IccLab => Colors::Lab { is_signed: false },
            _ => return Err(LoadError::UnsupportedTiff("ITU Lab colours".into())),
        };
        if first_extra < colors.sample_count() {
            return Err(LoadError::undecodable("its pixels have too few samples for their kind of colour"));
        }
        let declared =
            extras.iter().zip(first_extra..).find_map(|(&kind, sample)| match ExtraSamples::from_u16(kind)? {
                ExtraSamples::AssociatedAlpha => Some(Alpha { sample, is_premultiplied: true }),
                ExtraSamples::UnassociatedAlpha => Some(Alpha { sample, is_premultiplied: false }),
                _ => None,
            });
        // Some writers add alpha without saying what it is.
        let undeclared = Alpha { sample: colors.sample_count(), is_premultiplied: false };
        Ok(Self { alpha: declared.or((first_extra == undeclared.sample + 1).then_some(undeclared)), colors })
    }

    pub fn is_lab(&self) -> bool {
        matches!(self.colors, Colors::Lab { .. })
    }

    /// Returns the samples of a pixel that `apply` takes, in order.
    pub fn used_samples(&self) -> Vec<usize> {
        (0..self.colors.sample_count()).chain(self.alpha.map(|alpha| alpha.sample)).collect()
    }

    /// Returns the model, its channels and alpha.
    pub fn apply(&self, mut channels: Vec<Vec<f32>>, layout: &Layout) -> (ColorModel, Vec<Vec<f32>>, Option<Vec<f32>>) {
        let (alpha, max) = (channels.pop_if(|_| self.alpha.is_some()), layout.max_sample() as f32);
        match &self.colors {
            Colors::Palette(palette) => {
                let look_up = |levels: &Vec<f32>| -> Vec<f32> {
                    channels[0].iter().map(|index| levels[(index * max).round() as usize]).collect()
                };
                channels = palette.iter().map(look_up).collect();
            }
            Colors::YCbCr(encoding) => map_pixels(&mut channels, |pixel| encoding.to_rgb(pixel.map(|it| it * max))),
            Colors::Lab { is_signed } => convert_lab(&mut channels, *is_signed, max),
            Colors::Grey | Colors::InvertedGrey | Colors::Rgb | Colors::Cmyk => {}
        }
        if let (Some(alpha), Some(Alpha { is_premultiplied: true, .. })) = (&alpha, self.alpha) {
            // Rounding can leave an integer sample a little above its alpha.
            let limit = if layout.format == SampleFormat::IEEEFP { MAX_LEVEL } else { 1.0 };
            for channel in &mut channels {
                let visible = channel.iter_mut().zip(alpha).filter(|(_, alpha)| **alpha > 0.0);
                visible.for_each(|(level, alpha)| *level = (*level / alpha).clamp(-limit, limit));
            }
        }
        if let Colors::InvertedGrey = self.colors {
            // Working on whole samples gives exactly the levels of a file that is not inverted.
            let is_whole = layout.format == SampleFormat::Uint && layout.bits <= 16;
            let invert = |level: f32| if is_whole { (max - (level * max).round()) / max } else { 1.0 - level };
            channels[0].iter_mut().for_each(|level| *level = invert(*level));
        }
        let model = match self.colors {
            Colors::Grey | Colors::InvertedGrey => ColorModel::Grey,
            Colors::Cmyk => ColorModel::Cmyk,
            _ => ColorModel::Rgb,
        };
        (model, channels, alpha)
    }
}

fn read_palette(tags: &mut Tags, layout: &Layout) -> Result<[Vec<f32>; 3], LoadError> {
    let entries: Vec<u16> = tags.find_tag_unsigned_vec(Tag::ColorMap)?.unwrap_or_default();
    if layout.bits > 16 || layout.format != SampleFormat::Uint || entries.len() < 3 << layout.bits {
        return Err(LoadError::undecodable("its palette does not fit its samples"));
    }
    // An entry has 16 bits, but many writers put a byte in only its upper half, and some in its lower half.
    let white = match entries.iter().fold(0, |used_bits, entry| used_bits | entry).to_be_bytes() {
        [_, 0] => 65280.0,
        [0, _] => 255.0,
        _ => 65535.0,
    };
    let count = entries.len() / 3;
    Ok([0, 1, 2].map(|channel| entries[channel * count..][..count].iter().map(|&it| f32::from(it) / white).collect()))
}

impl YCbCr {
    fn read(tags: &mut Tags, layout: &Layout) -> Self {
        let (max, middle) = (layout.max_sample() as f32, (layout.max_sample() / 2 + 1) as f32);
        let jfif = Self { weights: [0.299, 0.587, 0.114], ranges: [0.0, max, middle, max, middle, max] };
        if layout.compression.is_jpeg() {
            return jfif;
        }
        let are_ordered = |ranges: &[f32; 6]| ranges.chunks(2).all(|range| range[0] < range[1]);
        Self {
            weights: read_fractions(tags, YCBCR_COEFFICIENTS)
                .filter(|it: &[f32; 3]| it[1] > 0.0)
                .unwrap_or(jfif.weights),
            ranges: read_fractions(tags, REFERENCE_BLACK_WHITE).filter(are_ordered).unwrap_or(jfif.ranges),
        }
    }

    fn to_rgb(&self, samples: [f32; 3]) -> [f32; 3] {
        /// The largest Cb or Cr, as a share of the largest Y.
        const MAX_CHROMA: f32 = 127.0 / 255.0;
        let [y, cb, cr] =
            [0, 1, 2].map(|i| (samples[i] - self.ranges[2 * i]) / (self.ranges[2 * i + 1] - self.ranges[2 * i]));
        let [of_red, of_green, of_blue] = self.weights;
        let (red, blue) = (cr * MAX_CHROMA * (2.0 - 2.0 * of_red), cb * MAX_CHROMA * (2.0 - 2.0 * of_blue));
        [red, -(of_red * red + of_blue * blue) / of_green, blue].map(|excess| (y + excess).clamp(0.0, 1.0))
    }
}

fn read_fractions<const N: usize>(tags: &mut Tags, tag: Tag) -> Option<[f32; N]> {
    use tiff::decoder::ifd::Value;
    let Value::List(values) = tags.find_tag(tag).ok()?? else { return None };
    let fraction = |value: &Value| match *value {
        Value::Rational(numerator, denominator @ 1..) => Some(numerator as f32 / denominator as f32),
        _ => None,
    };
    values.iter().map(fraction).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Converts Lab, whose white is D50, to sRGB.
fn convert_lab(channels: &mut [Vec<f32>], is_signed: bool, max: f32) {
    /// `Lab::to_xyz` divides by this, the largest number that a profile can encode.
    const XYZ_RANGE: f64 = 65535.0 / 32768.0;
    let xyz_to_rgb = ColorProfile::new_srgb().rgb_to_xyz_matrix().inverse();
    let chroma = |level: f32| {
        let steps = level * max / (max + 1.0) * 256.0;
        (if is_signed { (steps + 128.0) % 256.0 } else { steps }) - 128.0
    };
    map_pixels(channels, |[l, a, b]| {
        let xyz = Lab::new(100.0 * l, chroma(a), chroma(b)).to_xyz();
        let rgb = xyz_to_rgb.mul_vector(Vector3d { v: [xyz.x, xyz.y, xyz.z].map(|it| f64::from(it) * XYZ_RANGE) });
        rgb.v.map(|light| TransferCharacteristics::Srgb.gamma(light.clamp(0.0, 1.0)) as f32)
    });
}

fn map_pixels(channels: &mut [Vec<f32>], convert: impl Fn([f32; 3]) -> [f32; 3] + Sync) {
    if let [a, b, c] = channels {
        (a, b, c).into_par_iter().for_each(|(a, b, c)| [*a, *b, *c] = convert([*a, *b, *c]));
    }
}
