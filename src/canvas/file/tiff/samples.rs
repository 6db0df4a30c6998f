//! Reads the strips or tiles of a TIFF, and unpacks their samples into channels. The entry is `read_channels`.

use super::super::error::LoadError;
use super::compression::{Compression, Rows};
use super::layout::{Chunk, Layout};
use crate::base::files::FileReader;
use crate::canvas::Size;
use std::io::{Read, Seek, SeekFrom};
use tiff::tags::{Predictor, SampleFormat};

/// Floating-point samples are held within this range, which leaves an image room to compute with them.
pub const MAX_LEVEL: f32 = 1e6;

/// Returns a channel for each of the `wanted` samples of a pixel. The largest integer becomes 1.
pub fn read_channels(file: &mut FileReader, layout: &Layout, wanted: &[usize]) -> Result<Vec<Vec<f32>>, LoadError> {
    let (size, chunk_size, stride) = (layout.size, layout.chunk_size, layout.samples_per_chunk());
    let across = size.width.div_ceil(chunk_size.width);
    let per_plane = across * size.height.div_ceil(chunk_size.height);
    let mut channels: Vec<_> = wanted.iter().map(|_| vec![0.0; size.pixels()]).collect();
    let mut samples = Vec::new();
    for (index, chunk) in layout.chunks.iter().enumerate() {
        let (plane, place) = (index / per_plane, index % per_plane);
        let held = plane..plane + stride;
        // A sparse file gives no bytes for a chunk that is all zeros.
        if (chunk.offset, chunk.bytes) == (0, 0) || !wanted.iter().any(|sample| held.contains(sample)) {
            continue;
        }
        let (left, top) = (place % across * chunk_size.width, place / across * chunk_size.height);
        let (columns, rows) = (chunk_size.width.min(size.width - left), chunk_size.height.min(size.height - top));
        let mut bytes = read_rows(file, layout, chunk, rows)?;
        for (y, row) in (top..).zip(bytes.chunks_exact_mut(layout.row_bytes())) {
            unpack_row(layout, row, &mut samples);
            for (channel, sample) in channels.iter_mut().zip(wanted).filter(|(_, sample)| held.contains(sample)) {
                let levels = &mut channel[y * size.width + left..][..columns];
                to_levels(layout, samples[sample - plane..].iter().copied().step_by(stride), levels);
            }
        }
    }
    Ok(channels)
}

/// Returns the first `count` rows of a chunk, with a full set of samples for each pixel.
fn read_rows(file: &mut FileReader, layout: &Layout, chunk: &Chunk, count: usize) -> Result<Vec<u8>, LoadError> {
    let Size { width, height } = layout.chunk_size;
    let mut rows = Rows { pixels: width, bytes: layout.row_bytes(), count, max_count: height };
    if let Some(block) = layout.subsampling {
        (rows.bytes, rows.count) = (width.div_ceil(block.width) * (block.pixels() + 2), count.div_ceil(block.height));
    }
    // Some writers give a wrong length for data that is not compressed.
    let length =
        if let Compression::None = layout.compression { (rows.bytes * rows.count) as u64 } else { chunk.bytes };
    let mut data = Vec::new();
    file.seek(SeekFrom::Start(chunk.offset)).map_err(LoadError::undecodable)?;
    file.take(length).read_to_end(&mut data)?;
    if layout.compression.is_jpeg() && (data.len() as u64) < length {
        return Err(LoadError::undecodable("some of its pixels are missing"));
    }
    if layout.has_reversed_bits {
        data.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    }
    let bytes = layout.compression.expand(data, rows)?;
    Ok(match layout.subsampling {
        Some(block) => upsample(&bytes, block, Size { width, height: count }),
        None => bytes,
    })
}

/// Gives each pixel its own Y, Cb and Cr. A stored block has the Y of each of its pixels, and then one Cb and one Cr.
fn upsample(blocks: &[u8], block: Size, size: Size) -> Vec<u8> {
    let (across, lumas) = (size.width.div_ceil(block.width), block.pixels());
    let pixel = |x: usize, y: usize| {
        let stored = &blocks[(y / block.height * across + x / block.width) * (lumas + 2)..];
        [stored[y % block.height * block.width + x % block.width], stored[lumas], stored[lumas + 1]]
    };
    (0..size.height).flat_map(|y| (0..size.width).flat_map(move |x| pixel(x, y))).collect()
}

/// Replaces `samples` by the bits of each sample of a row, and undoes the predictor.
fn unpack_row(layout: &Layout, row: &mut [u8], samples: &mut Vec<u64>) {
    let stride = layout.samples_per_chunk();
    let (count, bits, width) = (layout.chunk_size.width * stride, layout.bits, layout.bits / 8);
    let append = |sample: u64, byte: &u8| sample << 8 | u64::from(*byte);
    samples.clear();
    if layout.predictor == Predictor::FloatingPoint {
        // The row holds the highest byte of every sample, then the next byte of every sample, and so on.
        undo_differences(row, stride, u8::wrapping_add);
        samples.extend((0..count).map(|at| row[at..].iter().step_by(count).fold(0, append)));
    } else if bits == 8 {
        samples.extend(row.iter().map(|&byte| u64::from(byte)));
    } else if !bits.is_multiple_of(8) {
        samples.extend((0..count).map(|at| {
            let (start, end) = (at * bits, (at + 1) * bits);
            (row[start / 8..end.div_ceil(8)].iter().fold(0, append) >> (end.next_multiple_of(8) - end))
                & layout.max_sample()
        }));
    } else if layout.is_big_endian {
        samples.extend(row.chunks_exact(width).map(|bytes| bytes.iter().fold(0, append)));
    } else {
        samples.extend(row.chunks_exact(width).map(|bytes| bytes.iter().rfold(0, append)));
    }
    if layout.predictor == Predictor::Horizontal {
        undo_differences(samples, stride, |sum, sample| sum.wrapping_add(sample) & layout.max_sample());
    }
}

/// Replaces each value by the sum of itself and of those a multiple of `stride` before it.
fn undo_differences<T: Copy + Default>(values: &mut [T], stride: usize, add: impl Fn(T, T) -> T) {
    for first in 0..stride {
        let mut sum = T::default();
        for value in values.iter_mut().skip(first).step_by(stride) {
            sum = add(sum, *value);
            *value = sum;
        }
    }
}

fn to_levels(layout: &Layout, samples: impl Iterator<Item = u64>, levels: &mut [f32]) {
    let pairs = levels.iter_mut().zip(samples);
    let tame = |level: f32| if level.is_nan() { 0.0 } else { level.clamp(-MAX_LEVEL, MAX_LEVEL) };
    match (layout.format, layout.bits) {
        (SampleFormat::IEEEFP, 16) => {
            pairs.for_each(|(level, sample)| *level = tame(half::f16::from_bits(sample as u16).to_f32()));
        }
        (SampleFormat::IEEEFP, 32) => pairs.for_each(|(level, sample)| *level = tame(f32::from_bits(sample as u32))),
        (SampleFormat::IEEEFP, _) => pairs.for_each(|(level, sample)| *level = tame(f64::from_bits(sample) as f32)),
        (SampleFormat::Int, bits) => {
            let (unused, max) = (64 - bits, (layout.max_sample() / 2) as f32);
            pairs.for_each(|(level, sample)| *level = ((sample << unused).cast_signed() >> unused) as f32 / max);
        }
        _ => {
            let max = layout.max_sample() as f32;
            pairs.for_each(|(level, sample)| *level = sample as f32 / max);
        }
    }
}
