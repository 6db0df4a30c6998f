//! [`Legend`], the rows of names above a panel, each name with a sample of its curve.

use super::super::font;
use super::super::sketch::TextAnchor;
use super::area::{BAR_OPACITY, DOT_RADIUS};
use super::curve::Style;
use super::drawing::{Drawing, Shape, shortened};
use super::panel::Panel;
use crate::canvas::{Color, PixelPoint};

/// These are in ems of the font.
const ROW_HEIGHT: f64 = 1.4;
const SAMPLE_WIDTH: f64 = 1.2;
const NAME_OFFSET: f64 = 1.7;
const SPACING: f64 = 1.3;
/// The room for the number of the names that do not fit.
const COUNT_WIDTH: f64 = 2.3;

#[derive(Default)]
pub struct Legend {
    /// Each has its place, from the left end of the first row.
    entries: Vec<(PixelPoint, String, Style, Color)>,
    end: PixelPoint,
    left_out: usize,
}

impl Legend {
    pub fn new(panel: &Panel, width: f64, most_rows: usize, em: f64) -> Self {
        let (mut legend, mut row) = (Self::default(), 1);
        for (curve, color) in &panel.curves {
            let Some(name) = &curve.name else { continue };
            if legend.left_out > 0 {
                legend.left_out += 1;
                continue;
            }
            let name = shortened(name, em, width - (NAME_OFFSET + COUNT_WIDTH) * em);
            let length = NAME_OFFSET * em + font::width(&name, em);
            if legend.end.x > 0.0 && legend.end.x + length + COUNT_WIDTH * em > width {
                if row >= most_rows {
                    legend.left_out = 1;
                    continue;
                }
                (legend.end, row) = (PixelPoint::new(0.0, legend.end.y + ROW_HEIGHT * em), row + 1);
            }
            legend.entries.push((legend.end, name, curve.look.style, *color));
            legend.end.x += length + SPACING * em;
        }
        legend
    }

    pub fn height(&self, em: f64) -> f64 {
        if self.entries.is_empty() { 0.0 } else { self.end.y + ROW_HEIGHT * em }
    }

    /// `corner` is its top left one.
    pub fn draw(self, corner: PixelPoint, em: f64, drawing: &mut Drawing) {
        let (start, ems) = (corner + PixelPoint::y() * 0.5 * em, |x: f64, y: f64| PixelPoint::new(x, y) * em);
        for (place, name, style, color) in self.entries {
            let at = start + place;
            match style {
                Style::Line => drawing.line(&[at, at + ems(SAMPLE_WIDTH, 0.0)], 0.22 * em, color),
                Style::Dots => {
                    let centers = vec![at + ems(0.5 * SAMPLE_WIDTH, 0.0)];
                    drawing.add(Shape::Dots { centers, radius: DOT_RADIUS * em }, color);
                }
                Style::Bars => {
                    let corners = [at + ems(0.0, -0.4), at + ems(SAMPLE_WIDTH, 0.4)];
                    drawing.add(Shape::Boxes(vec![corners]), color.faded(BAR_OPACITY));
                }
            }
            drawing.text(name, at + ems(NAME_OFFSET, 0.0), TextAnchor::LEFT, em);
        }
        if self.left_out > 0 {
            drawing.text(format!("+{}", self.left_out), start + self.end, TextAnchor::LEFT, em);
        }
    }
}
