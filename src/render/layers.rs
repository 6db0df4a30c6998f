//! Draws images. [`draw`] refracts and shifts them, stretches them to the frame, composites them, and rounds the result to bytes.

use super::frame::Frame;
use crate::base::simd::vectorized;
use crate::canvas::{ALPHA, Blend, Border, Image, Layer, Picture, Plane, Size, Taps};
use rayon::prelude::*;

/// Draws the images, which are listed bottom first, over a backdrop if there is one.
pub(super) fn draw(images: &[&Image], backdrop: Option<Picture>, size: Size, is_deep: bool) -> Frame {
    if let ([only], None) = (images, &backdrop)
        && !is_deep
        && size == only.size()
        && only.opacity == 1.0
        && only.refract == 0.0
        && only.shift.is_zero()
    {
        return quantize(size, [0, 1, 2, 3].map(|channel| only.terms(Layer::Color, channel)));
    }
    let layers = images.iter().map(|image| {
        let picture = if image.is_smooth { appearance(image) } else { in_squares(&appearance(image), size) };
        (fit(&picture, image.opacity as f32, size), image.blend)
    });
    let backdrop = backdrop.iter().map(|backdrop| (fit(backdrop, 1.0, size), Blend::Over));
    let planes = backdrop.chain(layers).reduce(|(under, _), (top, blend)| (composite(under, top, blend, size), blend));
    let picture = Picture::rgba(size, planes.map_or([Plane::ZERO; 4], |(planes, _)| planes));
    if is_deep { to_deep_frame(picture) } else { to_frame(&picture) }
}

/// Returns how an image looks: its colours, or if it has `refract`, its rest picture as seen through the waves.
/// The shifts act on either.
pub fn appearance(image: &Image) -> Picture {
    if image.refract == 0.0 {
        return image.look();
    }
    image.shifted(refracted(image).planes().each_ref().map(|plane| [plane, &Plane::ZERO]))
}

pub fn to_frame(picture: &Picture) -> Frame {
    quantize(picture.size, picture.planes().each_ref().map(|plane| [plane, &Plane::ZERO]))
}

/// Makes a frame that keeps the picture's levels besides its bytes.
pub fn to_deep_frame(picture: Picture) -> Frame {
    to_frame(&picture).with_levels(picture)
}

/// The pixel at p shows the rest picture at p + refract·∇h. The height h is the mean displacement of the dynamic
/// channels, and its gradient is taken by central differences.
fn refracted(image: &Image) -> Picture {
    let (size, rest) = (image.size(), image.read(Layer::Rest));
    let offsets = || (0..4).filter(|&c| image.dynamic().contains(c)).map(|c| image.terms(Layer::Color, c)[1]);
    let Some(Plane::Dense(height)) = offsets().cloned().reduce(|sum, offset| sum.plus(&offset)) else { return rest };
    let shift = (0.5 * image.refract / offsets().count() as f64).clamp(-1e18, 1e18) as f32;
    let neighbours = |at: usize, count: usize| match image.border {
        Border::Wrap => [(at + count - 1) % count, (at + 1) % count],
        _ => [at.saturating_sub(1), (at + 1).min(count - 1)],
    };
    let sources = rest.planes();
    let mut refracted_planes =
        sources.each_ref().map(|plane| matches!(plane, Plane::Dense(_)).then(|| vec![0.0; size.pixels()]));
    let mut rows: Vec<Vec<(&[f32], &mut [f32])>> = (0..size.height).map(|_| Vec::new()).collect();
    for (source, values) in sources.iter().zip(&mut refracted_planes) {
        rows.iter_mut()
            .zip(values.iter_mut().flat_map(|values| values.chunks_mut(size.width)))
            .for_each(|(row, out)| row.push((source.values(), out)));
    }
    rows.par_iter_mut().enumerate().for_each_init(<(Vec<f32>, Taps)>::default, |(padded, taps), (y, outputs)| {
        let row = |y: usize| &height[y * size.width..][..size.width];
        let (middle, [above, below]) = (row(y), neighbours(y, size.height).map(row));
        padded.clear();
        padded.push(middle[neighbours(0, size.width)[0]]);
        padded.extend_from_slice(middle);
        padded.push(middle[neighbours(size.width - 1, size.width)[1]]);
        vectorized(
            #[inline(always)]
            || {
                let (left, right) = (&padded[..size.width], &padded[2..size.width + 2]);
                taps.set_points(size, size.width, |x| {
                    [x as i32 as f32 + shift * (right[x] - left[x]), y as f32 + shift * (below[x] - above[x])]
                });
                outputs.iter_mut().for_each(|(source, out)| taps.read(source, out));
            },
        );
    });
    let mut refracted_planes = refracted_planes.into_iter();
    Picture::rgba(size, sources.map(|source| refracted_planes.next().flatten().map_or(source, Plane::from)))
}

/// Enlarges the picture to `size` by repeating its pixels. It is left as it is along an axis on which it is larger.
fn in_squares(picture: &Picture, size: Size) -> Picture {
    let from = picture.size;
    let to = Size { width: size.width.max(from.width), height: size.height.max(from.height) };
    let nearest = |at: usize, from: usize, to: usize| (2 * at + 1) * from / (2 * to);
    let source = |at: usize| {
        nearest(at / to.width, from.height, to.height) * from.width + nearest(at % to.width, from.width, to.width)
    };
    let enlarge = |plane: Plane| match plane {
        Plane::Flat(_) => plane,
        Plane::Dense(_) => (0..to.pixels()).into_par_iter().map(|at| plane.at(source(at))).collect::<Vec<_>>().into(),
    };
    Picture::rgba(to, picture.planes().map(enlarge))
}

/// Returns the picture stretched to `size`, with its alpha clamped and multiplied by `opacity`.
fn fit(picture: &Picture, opacity: f32, size: Size) -> [Plane; 4] {
    let mut planes = picture.planes();
    planes[ALPHA] = Plane::zip([&planes[ALPHA]], |[alpha]| alpha.clamp(0.0, 1.0) * opacity);
    if picture.size == size || matches!(planes[ALPHA], Plane::Flat(_)) {
        return Picture::rgba(picture.size, planes).stretched(size).planes();
    }
    // Alpha is premultiplied while stretching, so that the colour of invisible pixels does not bleed into visible ones.
    let weigh = |planes: [Plane; 4], op: fn(f32, f32) -> f32| {
        [0, 1, 2, 3].map(|c| {
            if c == ALPHA { planes[c].clone() } else { Plane::zip([&planes[c], &planes[ALPHA]], |[v, a]| op(v, a)) }
        })
    };
    let stretched = Picture::rgba(picture.size, weigh(planes, |level, alpha| level * alpha)).stretched(size);
    weigh(stretched.planes(), |level, alpha| if alpha > 0.0 { level / alpha } else { 0.0 })
}

fn composite(under: [Plane; 4], mut top: [Plane; 4], blend: Blend, size: Size) -> [Plane; 4] {
    let over = |under, top| {
        Picture::rgba(size, under).under(&Picture::rgba(size, top), |level| level.clamp(0.0, 1.0)).planes()
    };
    match blend {
        Blend::Over => over(under, top),
        Blend::Add => plus(under, top),
        Blend::Multiply => {
            // The top layer keeps its own colour as far as there is nothing under it.
            for c in 0..ALPHA {
                top[c] = Plane::zip([&top[c], &under[c], &under[ALPHA]], |[top, under, cover]| {
                    top.clamp(0.0, 1.0) * (1.0 - cover + cover * under.clamp(0.0, 1.0))
                });
            }
            over(under, top)
        }
    }
}

/// The "plus" operator for straight alpha, which adds the light of two layers (Porter and Duff 1984).
fn plus(under: [Plane; 4], top: [Plane; 4]) -> [Plane; 4] {
    let alpha = Plane::zip([&under[ALPHA], &top[ALPHA]], |[under, top]| (under + top).min(1.0));
    let sum = |c: usize| {
        Plane::zip([&under[c], &under[ALPHA], &top[c], &top[ALPHA], &alpha], |[under, a, top, b, total]| {
            if total > 0.0 { (under.clamp(0.0, 1.0) * a + top.clamp(0.0, 1.0) * b) / total } else { 0.0 }
        })
    };
    [sum(0), sum(1), sum(2), alpha]
}

/// Rounds levels to bytes. Each channel is given as the sum of two planes, so that a dynamic image's rest picture and
/// displacement need no separate pass over memory to add them.
fn quantize(size: Size, channels: [[&Plane; 2]; 4]) -> Frame {
    const RUN: usize = 1 << 13;
    /// This is 2²³, above which an `f32` has no fraction. Adding it rounds a number and leaves the result in the low
    /// bits.
    const ROUNDER: f32 = 8_388_608.0;
    let readers = channels.map(|terms| terms.map(|plane| plane.reader(RUN)));
    let mut rgba = vec![0; size.pixels() * 4];
    rgba.par_chunks_mut(RUN * 4).enumerate().with_min_len(4).for_each(|(run, bytes)| {
        vectorized(
            #[inline(always)]
            || {
                let (pixels, _) = bytes.as_chunks_mut::<4>();
                let count = pixels.len();
                let terms = |c: usize| {
                    let [a, b] = readers[c].each_ref().map(|reader| reader.run(run * RUN..run * RUN + count));
                    a.iter().zip(b)
                };
                let byte = |(a, b): (&f32, &f32)| {
                    let level = if a + b > 0.0 { a + b } else { 0.0 };
                    (if level < 1.0 { level } else { 1.0 } * 255.0 + ROUNDER).to_bits() & 0xff
                };
                for ((pixel, (r, g)), (b, a)) in
                    pixels.iter_mut().zip(terms(0).zip(terms(1))).zip(terms(2).zip(terms(3)))
                {
                    *pixel = (byte(r) | byte(g) << 8 | byte(b) << 16 | byte(a) << 24).to_le_bytes();
                }
            },
        );
    });
    Frame::new(size, rgba)
}
