//! What a window shows on top of the frame: sliders, a status line and an error message. [`Controls::composite_over`]
//! draws them, and [`SliderLayout`] finds the slider under the mouse.

use super::font;
use super::frame::Frame;
use super::pen::INK;
use super::sketch::{Sketch, TextAnchor, circle, rectangle};
use crate::canvas::{Color, PixelPoint};

const KNOB: Color = Color::hex(0x2f_8fd8);

pub struct Slider {
    pub caption: String,
    /// The position of the knob along its track, from 0 to 1.
    pub fraction: f64,
}

#[derive(Default)]
pub struct Controls {
    pub sliders: Vec<Slider>,
    pub status: String,
    pub error: Option<String>,
}

/// The positions of the sliders in a frame of a given height.
pub struct SliderLayout {
    font_size: f64,
    count: usize,
}

impl SliderLayout {
    pub fn new(height: usize, count: usize) -> Self {
        Self { font_size: (height as f64 / 50.0).max(11.0).min(height as f64 / (3.0 + 3.0 * count as f64)), count }
    }

    /// Returns the two ends of a slider's track.
    fn track(&self, index: usize) -> [PixelPoint; 2] {
        [2.0, 15.0].map(|x| PixelPoint::new(x, 3.8 + 3.0 * index as f64) * self.font_size)
    }

    pub fn slider_at(&self, point: PixelPoint) -> Option<usize> {
        (0..self.count).find(|&index| {
            let [left, right] = self.track(index);
            (left.x - self.font_size..right.x + self.font_size).contains(&point.x)
                && (point.y - left.y).abs() < 1.2 * self.font_size
        })
    }

    pub fn fraction_at(&self, point: PixelPoint) -> f64 {
        let [left, right] = self.track(0);
        ((point.x - left.x) / (right.x - left.x)).clamp(0.0, 1.0)
    }
}

impl Controls {
    pub fn composite_over(&self, frame: &mut Frame) {
        let (layout, mut sketch) = (SliderLayout::new(frame.size.height, self.sliders.len()), Sketch::default());
        let (font_size, corner) =
            (layout.font_size, PixelPoint::new(frame.size.width as f64, frame.size.height as f64));
        if let Some(last) = self.sliders.len().checked_sub(1) {
            sketch.fill(
                rectangle(PixelPoint::repeat(font_size), layout.track(last)[1].add_scalar(font_size)),
                Color::grey(1.0).faded(0.8),
            );
        }
        for (index, slider) in self.sliders.iter().enumerate() {
            let [left, right] = layout.track(index);
            let knob = left.lerp(&right, slider.fraction);
            sketch.text(
                &slider.caption,
                left - PixelPoint::y() * 0.7 * font_size,
                TextAnchor::BOTTOM_LEFT,
                font_size,
                INK,
            );
            sketch.line([left, right], 0.25 * font_size, INK.faded(0.2));
            sketch.line([left, knob], 0.25 * font_size, KNOB);
            sketch.fill(circle(knob, 0.5 * font_size), KNOB);
        }
        let mut card = |text: &str, bottom: f64, color: Color| {
            let size = PixelPoint::new(
                font::width(text, font_size),
                font_size * f64::from(font::LEADING) * text.lines().count() as f64,
            );
            let low = PixelPoint::new((0.5 * (corner.x - size.x)).max(font_size), bottom - size.y);
            sketch.fill(
                rectangle(
                    low - PixelPoint::new(0.8, 0.4) * font_size,
                    low + size + PixelPoint::new(0.8, 0.4) * font_size,
                ),
                color,
            );
            sketch.text(text, low, TextAnchor::TOP_LEFT, font_size, Color::grey(1.0));
        };
        if !self.status.is_empty() {
            card(&self.status, corner.y - 2.2 * font_size, INK.faded(0.75));
        }
        if let Some(error) = &self.error {
            card(
                &wrapped(error, (1.7 * corner.x / font_size) as usize),
                corner.y - 5.0 * font_size,
                Color::hex(0xb3_2430).faded(0.92),
            );
        }
        sketch.composite_over(frame);
    }
}

/// Breaks the text between words into lines of about `columns` characters.
fn wrapped(text: &str, columns: usize) -> String {
    let mut column = 0;
    let break_before = |word: &str| {
        column += word.chars().count();
        let is_full = column > columns;
        column = if is_full { word.chars().count() } else { column };
        format!("{}{word}", if is_full { "\n" } else { "" })
    };
    text.split_inclusive(' ').map(break_before).collect()
}
