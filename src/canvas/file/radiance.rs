//! Files of linear light: Radiance's HDR, and OpenEXR. Their levels are encoded by the sRGB curve and not clamped, so
//! that decoding them again gives the true radiance.

use super::error::LoadError;
use super::raster::{ColorModel, Raster, split};
use crate::base::files::FileReader;
use crate::base::memory::Budget;
use crate::canvas::srgb::to_level;
use crate::canvas::{Picture, Size};
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder};

/// NaN becomes black, and infinity the brightest light that a sky can have.
fn level_of(light: f32) -> f32 {
    if light > 0.0 { to_level(light.min(1e12).into()) as f32 } else { 0.0 }
}

fn raster(size: Size, channels: Vec<Vec<f32>>, alpha: Option<Vec<f32>>) -> Raster {
    let model = if channels.len() == 1 { ColorModel::Grey } else { ColorModel::Rgb };
    Raster { size, model, channels, alpha, orientation: Orientation::NoTransforms, profile: None }
}

pub fn decode_hdr(file: FileReader, memory: &Budget) -> Result<Raster, LoadError> {
    // The strict decoder refuses the older signature #?RGBE.
    let decoder = HdrDecoder::new_nonstrict(file)?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width.into(), height.into())?;
    memory.check(size.pixels(), 2 * Picture::BYTES_PER_PIXEL)?;
    let decoded = DynamicImage::from_decoder(decoder)?;
    let light = decoded.as_rgb32f().ok_or_else(|| LoadError::undecodable("it is not RGB"))?;
    Ok(raster(size, split(light.as_raw(), 3, level_of), None))
}

#[cfg(not(feature = "cli"))]
pub fn decode_exr(_: FileReader, _: &Budget) -> Result<Raster, LoadError> {
    Err(LoadError::NoExr)
}

/// Reads the first part of the file, as its display window shows it.
#[cfg(feature = "cli")]
pub fn decode_exr(file: FileReader, memory: &Budget) -> Result<Raster, LoadError> {
    use exr::prelude::{FlatSamples, ReadChannels, ReadLayers};
    use rayon::prelude::*;

    let reader = exr::block::read(file, false).map_err(LoadError::undecodable)?;
    let size_of = |sides: exr::math::Vec2<usize>| Size::new(sides.0 as u64, sides.1 as u64);
    for header in reader.headers() {
        memory.check(size_of(header.layer_size)?.pixels(), 4 * header.channels.list.len())?;
        memory.check(size_of(header.shared_attributes.display_window.size)?.pixels(), 2 * Picture::BYTES_PER_PIXEL)?;
    }
    let layers = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let image = layers.all_attributes().from_chunks(reader).map_err(LoadError::undecodable)?;
    let (window, layer) = (image.attributes.display_window, &image.layer_data);
    let (size, list) = (size_of(window.size)?, &layer.channel_data.list);

    // The channels of a render pass have its name before theirs, as in ViewLayer.Combined.R.
    let names: Vec<String> = list.iter().map(|channel| channel.name.to_string()).collect();
    let passes = names.iter().filter_map(|name| name.strip_suffix('R')).filter(|it| it.is_empty() || it.ends_with('.'));
    let pass = passes.min_by_key(|pass| (!pass.is_empty(), !pass.contains("Combined"))).unwrap_or_default();
    let find = |letter: &str| names.iter().position(|name| name.strip_prefix(pass) == Some(letter));
    let colors = match ["R", "G", "B", "Y"].map(find) {
        [Some(r), Some(g), Some(b), _] => vec![r, g, b],
        [.., Some(grey)] => vec![grey],
        _ => return Err(LoadError::undecodable("it has neither R, G and B channels nor a Y channel")),
    };

    let corner = layer.attributes.layer_position;
    let [left, top] =
        [(window.position.0, corner.0), (window.position.1, corner.1)].map(|(a, b)| i64::from(a) - i64::from(b));
    let value = |samples: &FlatSamples, at: usize| {
        let (x, y) = (((at % size.width) as i64 + left) as usize, ((at / size.width) as i64 + top) as usize);
        let is_stored = x < layer.size.0 && y < layer.size.1;
        if is_stored { samples.value_by_flat_index(y * layer.size.0 + x).to_f32() } else { 0.0 }
    };
    let alpha: Option<Vec<f32>> = find("A").map(|index| {
        let bounded = |alpha: f32| if alpha > 0.0 { alpha.min(1.0) } else { 0.0 };
        (0..size.pixels()).map(|at| bounded(value(&list[index].sample_data, at))).collect()
    });
    let channel = |index: usize| -> Vec<f32> {
        let cover = |at: usize| alpha.as_ref().map(|alpha| alpha[at]).filter(|&it| it > 0.0).unwrap_or(1.0);
        (0..size.pixels()).into_par_iter().map(|at| level_of(value(&list[index].sample_data, at) / cover(at))).collect()
    };
    let channels = colors.into_iter().map(channel).collect();
    Ok(raster(size, channels, alpha))
}
