//! [`Frame`], the finished picture that goes to a file or a window: four bytes a pixel, in sRGB.

use crate::canvas::{Color, Picture, Plane, Size};
use rayon::prelude::*;
use std::iter::repeat_n;

/// One displayed frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(super) size: Size,
    pub(super) rgba: Vec<u8>,
    /// The same picture before it was clamped and rounded to bytes, if that was asked for and differs.
    pub(super) levels: Option<Picture>,
}

/// Frames are equal if their bytes are.
impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.rgba == other.rgba
    }
}

impl Eq for Frame {}

impl Frame {
    pub(super) fn new(size: Size, rgba: Vec<u8>) -> Self {
        Self { size, rgba, levels: None }
    }

    pub(super) fn with_levels(self, levels: Picture) -> Self {
        Self { levels: Some(levels), ..self }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size.width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size.height as u32
    }

    /// Red, green, blue and straight alpha, one byte each, row by row from the top left.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// Fills each row with `color(y)`, where y runs from 0 at the top to 1 at the bottom.
    pub(super) fn filled(size: Size, color: impl Fn(f64) -> Color) -> Self {
        let mut frame = Self::new(size, vec![0; 4 * size.pixels()]);
        let rows = frame.pixels_mut().chunks_mut(size.width).enumerate();
        rows.for_each(|(y, row)| row.fill(color(y as f64 / size.height as f64).to_bytes()));
        frame
    }

    /// As `filled`, and keeps the colours unrounded too.
    pub(super) fn filled_with_levels(size: Size, color: &dyn Fn(f64) -> Color) -> Self {
        let rows: Vec<Color> = (0..size.height).map(|y| color(y as f64 / size.height as f64)).collect();
        let plane = |channel: usize| {
            let level = |color: &Color| color.rgb.get(channel).copied().unwrap_or(color.opacity()) as f32;
            match rows.iter().all(|color| level(color) == level(&rows[0])) {
                true => Plane::Flat(level(&rows[0])),
                false => rows.iter().flat_map(|color| repeat_n(level(color), size.width)).collect::<Vec<_>>().into(),
            }
        };
        Self::filled(size, color).with_levels(Picture::rgba(size, [0, 1, 2, 3].map(plane)))
    }

    pub(crate) fn has_levels(&self) -> bool {
        self.levels.is_some()
    }

    /// Red, green, blue and straight alpha in 16 bits each, with the high byte first.
    pub(crate) fn rgba16(&self) -> Vec<u8> {
        let Some(planes) = self.levels.as_ref().map(Picture::planes) else {
            return self.rgba.iter().flat_map(|&byte| [byte; 2]).collect();
        };
        let word = |level: f32| ((level * 65535.0 + 0.5) as u16).to_be_bytes();
        let pixels = (0..self.size.pixels()).map(|at| planes.each_ref().map(|plane| word(plane.at(at))));
        pixels.collect::<Vec<_>>().into_flattened().into_flattened()
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }

    pub(super) fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.rgba.as_chunks_mut().0
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.pixels().iter().fold(255, |all, pixel| all & pixel[3]) == 255
    }

    /// Its levels in sRGB, as exactly as they were kept. An opaque frame gives a picture without alpha.
    pub(crate) fn to_picture(&self) -> Picture {
        if let Some(levels) = &self.levels {
            return levels.clone();
        }
        let plane = |channel: usize| {
            Plane::from(self.pixels().par_iter().map(|pixel| f32::from(pixel[channel]) / 255.0).collect::<Vec<_>>())
        };
        Picture { size: self.size, rgb: [0, 1, 2].map(plane), alpha: (!self.is_opaque()).then(|| plane(3)) }
    }

    /// Estimates the mean colour from about a thousand pixels. The stride is odd, so that they do not line up in a
    /// column.
    pub(super) fn mean_color(&self) -> Color {
        let samples = || self.pixels().iter().step_by(self.size.pixels().div_ceil(1021) | 1);
        let mean = |channel: usize| {
            samples().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / (255.0 * samples().len() as f64)
        };
        Color::rgba([0, 1, 2, 3].map(mean))
    }
}
