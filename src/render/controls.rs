//! What a window shows on top of the frame: sliders, a line of status, and an error.

use super::sketch::{Anchor, Sketch, circle, rectangle};
use super::{Frame, INK, font};
use crate::canvas::{Color, Point};

const KNOB: Color = Color::hex(0x2f_8fd8);

pub struct Slider {
    pub caption: String,
    /// From 0 to 1.
    pub part: f64,
}

#[derive(Default)]
pub struct Controls {
    pub sliders: Vec<Slider>,
    pub status: String,
    pub error: Option<String>,
}

/// Where the sliders are in a frame of some height.
pub struct Layout {
    letter: f64,
    count: usize,
}

impl Layout {
    pub fn new(height: usize, count: usize) -> Self {
        Self { letter: (height as f64 / 50.0).max(11.0).min(height as f64 / (3.0 + 3.0 * count as f64)), count }
    }

    /// The ends of a slider's track.
    fn track(&self, index: usize) -> [Point; 2] {
        [2.0, 15.0].map(|x| Point::new(x, 3.8 + 3.0 * index as f64) * self.letter)
    }

    pub fn slider_at(&self, point: Point) -> Option<usize> {
        (0..self.count).find(|&index| {
            let [left, right] = self.track(index);
            (left.x - self.letter..right.x + self.letter).contains(&point.x)
                && (point.y - left.y).abs() < 1.2 * self.letter
        })
    }

    pub fn part_at(&self, point: Point) -> f64 {
        let [left, right] = self.track(0);
        ((point.x - left.x) / (right.x - left.x)).clamp(0.0, 1.0)
    }
}

impl Controls {
    pub fn lay_over(&self, frame: &mut Frame) {
        let (layout, mut sketch) = (Layout::new(frame.size.height, self.sliders.len()), Sketch::default());
        let (letter, corner) = (layout.letter, Point::new(frame.size.width as f64, frame.size.height as f64));
        if let Some(last) = self.sliders.len().checked_sub(1) {
            sketch.fill(
                rectangle(Point::repeat(letter), layout.track(last)[1].add_scalar(letter)),
                Color::grey(1.0).faded(0.8),
            );
        }
        for (index, slider) in self.sliders.iter().enumerate() {
            let [left, right] = layout.track(index);
            let knob = left.lerp(&right, slider.part);
            sketch.text(&slider.caption, left - Point::y() * 0.7 * letter, Anchor::BOTTOM_LEFT, letter, INK);
            sketch.line([left, right], 0.25 * letter, INK.faded(0.2));
            sketch.line([left, knob], 0.25 * letter, KNOB);
            sketch.fill(circle(knob, 0.5 * letter), KNOB);
        }
        let mut card = |text: &str, bottom: f64, color: Color| {
            let size =
                Point::new(font::width(text, letter), letter * f64::from(font::LEADING) * text.lines().count() as f64);
            let low = Point::new((0.5 * (corner.x - size.x)).max(letter), bottom - size.y);
            sketch.fill(
                rectangle(low - Point::new(0.8, 0.4) * letter, low + size + Point::new(0.8, 0.4) * letter),
                color,
            );
            sketch.text(text, low, Anchor::TOP_LEFT, letter, Color::grey(1.0));
        };
        if !self.status.is_empty() {
            card(&self.status, corner.y - 2.2 * letter, INK.faded(0.75));
        }
        if let Some(error) = &self.error {
            card(
                &wrapped(error, (1.7 * corner.x / letter) as usize),
                corner.y - 5.0 * letter,
                Color::hex(0xb3_2430).faded(0.92),
            );
        }
        sketch.lay_over(frame);
    }
}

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
