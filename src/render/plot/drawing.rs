//! [`Drawing`], a graph as lines, dots, boxes and texts. It can be painted into a `Sketch`, or written as SVG.

use super::super::font;
use super::super::pen::INK;
use super::super::sketch::{Sketch, TextAnchor, circle, path_through, rectangle, text_path};
use crate::canvas::{Color, PixelPoint};
use tiny_skia::Transform;

/// A longer label is cut before it is measured.
const MAX_LETTERS: usize = 300;

/// One line of text.
pub struct Label {
    pub text: String,
    pub at: PixelPoint,
    pub anchor: TextAnchor,
    pub size: f64,
    /// Whether it is turned about `at`, to be read from the bottom up.
    pub is_upright: bool,
}

pub enum Shape {
    Lines {
        runs: Vec<Vec<PixelPoint>>,
        width: f64,
    },
    Dots {
        centers: Vec<PixelPoint>,
        radius: f64,
    },
    /// The top left and the bottom right corner of each.
    Boxes(Vec<[PixelPoint; 2]>),
    Text(Label),
}

#[derive(Default)]
pub struct Drawing(pub Vec<(Shape, Color)>);

/// Puts a text on one line, and ends it with an ellipsis where it would grow wider than `room`.
pub fn shortened(text: &str, size: f64, room: f64) -> String {
    // XML allows neither control characters nor these two.
    let is_blank = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let letters: Vec<char> = text.chars().take(MAX_LETTERS).map(|it| if is_blank(it) { ' ' } else { it }).collect();
    let whole: String = letters.iter().collect();
    if font::width(&whole, size) <= room {
        return whole;
    }
    let cut = |count: usize| letters[..count].iter().chain(&['…']).collect::<String>();
    let counts: Vec<usize> = (1..letters.len()).collect();
    cut(counts.partition_point(|&count| font::width(&cut(count), size) <= room))
}

impl Drawing {
    pub fn add(&mut self, shape: Shape, color: Color) {
        let is_empty = match &shape {
            Shape::Lines { runs, .. } => runs.is_empty(),
            Shape::Dots { centers, .. } => centers.is_empty(),
            Shape::Boxes(boxes) => boxes.is_empty(),
            Shape::Text(label) => label.text.is_empty(),
        };
        self.0.extend((!is_empty).then_some((shape, color)));
    }

    pub fn line(&mut self, points: &[PixelPoint], width: f64, color: Color) {
        self.add(Shape::Lines { runs: vec![points.to_vec()], width }, color);
    }

    pub fn text(&mut self, text: String, at: PixelPoint, anchor: TextAnchor, size: f64) {
        self.add(Shape::Text(Label { text, at, anchor, size, is_upright: false }), INK);
    }

    pub fn paint(self, sketch: &mut Sketch) {
        for (shape, color) in self.0 {
            match shape {
                Shape::Lines { runs, width } => sketch.stroke(path_through(runs).as_ref(), width, color),
                Shape::Dots { centers, radius } => {
                    centers.into_iter().for_each(|center| sketch.fill(circle(center, radius), color));
                }
                Shape::Boxes(boxes) => {
                    boxes.into_iter().for_each(|[low, high]| sketch.fill(rectangle(low, high), color))
                }
                Shape::Text(Label { text, at, anchor, size, is_upright: false }) => {
                    sketch.text(&text, at, anchor, size, color);
                }
                Shape::Text(Label { text, at, anchor, size, is_upright: true }) => {
                    let turn = Transform::from_row(0.0, -1.0, 1.0, 0.0, at.x as f32, at.y as f32);
                    let path = text_path(&text, None, PixelPoint::zeros(), anchor, size);
                    sketch.fill(path.and_then(|path| path.transform(turn)), color);
                }
            }
        }
    }
}
