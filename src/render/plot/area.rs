//! [`Area`], the box between a panel's axes, which draws the grid and the curves. Sizes are in ems of the font.

use super::super::pen::INK;
use super::super::sketch::TextAnchor;
use super::axis::{Axis, Tick};
use super::curve::{Abscissa, Curve, Style};
use super::drawing::{Drawing, Shape};
use crate::canvas::{Color, PixelPoint};
use std::collections::BTreeSet;

pub const LINE_WIDTH: f64 = 0.14;
pub const DOT_RADIUS: f64 = 0.24;
pub const BAR_OPACITY: f64 = 0.6;
/// Points closer than this many pixels look like one, so only one of them is drawn.
const RESOLUTION: f64 = 0.25;

pub struct Area<'a> {
    /// The top left and the bottom right corner.
    pub low: PixelPoint,
    pub high: PixelPoint,
    pub axes: [&'a Axis; 2],
    pub em: f64,
}

/// A line of one pixel is sharp only in the middle of a pixel.
pub fn snapped(at: f64) -> f64 {
    at.floor() + 0.5
}

fn is_finite(point: &PixelPoint) -> bool {
    (point.x + point.y).is_finite()
}

impl Area<'_> {
    fn at(&self, across: f64, up: f64) -> PixelPoint {
        let size = self.high - self.low;
        PixelPoint::new(self.low.x + size.x * across, self.high.y - size.y * up)
    }

    fn pixel(&self, [x, y]: [f64; 2]) -> PixelPoint {
        self.at(self.axes[0].place(x), self.axes[1].place(y))
    }

    /// Takes what falls off a logarithmic axis to the bottom.
    fn pixel_or_floor(&self, [x, y]: [f64; 2]) -> PixelPoint {
        self.at(self.axes[0].place(x), self.axes[1].place(y).max(0.0))
    }

    pub fn grid(&self, [x_ticks, y_ticks]: [&[Tick]; 2], has_x_labels: bool, drawing: &mut Drawing) {
        let (&Self { low, high, em, .. }, point) = (self, PixelPoint::new);
        let ink = |tick: &Tick| INK.faded(if tick.label.is_some() { 0.14 } else { 0.06 });
        for tick in y_ticks {
            let y = snapped(self.at(0.0, tick.place).y);
            drawing.line(&[point(low.x - 0.3 * em, y), point(high.x, y)], 1.0, ink(tick));
            drawing.text(tick.label.clone().unwrap_or_default(), point(low.x - 0.6 * em, y), TextAnchor::RIGHT, em);
        }
        for tick in x_ticks {
            let x = snapped(self.at(tick.place, 0.0).x);
            drawing.line(&[point(x, low.y), point(x, high.y + 0.3 * em)], 1.0, ink(tick));
            let label = tick.label.clone().filter(|_| has_x_labels).unwrap_or_default();
            drawing.text(label, point(x, high.y + 0.4 * em), TextAnchor::TOP, em);
        }
        drawing.line(&[low, point(low.x, high.y), high], 1.0, INK);
    }

    pub fn curve(&self, curve: &Curve, color: Color, drawing: &mut Drawing) {
        self.error_bars(curve, color, drawing);
        match curve.look.style {
            Style::Line => self.line(curve, color, drawing),
            Style::Dots => self.dots(curve.points().map(|point| self.pixel(point)), color, drawing),
            Style::Bars => self.bars(curve, color, drawing),
        }
    }

    /// A line is broken at values that cannot be drawn, and wherever time runs backward, as it does after a restore.
    fn line(&self, curve: &Curve, color: Color, drawing: &mut Drawing) {
        let points: Vec<PixelPoint> = curve.points().map(|point| self.pixel(point)).collect();
        let may_turn = curve.abscissa != Abscissa::Time;
        let runs = points.chunk_by(|a, b| is_finite(a) && is_finite(b) && (may_turn || b.x >= a.x));
        let thinned = runs.map(|run| {
            let mut run = run.to_vec();
            run.dedup_by(|next, kept| (*next - *kept).amax() < RESOLUTION);
            run
        });
        let (runs, lone): (Vec<_>, Vec<_>) = thinned.partition(|run| run.len() > 1);
        drawing.add(Shape::Lines { runs, width: LINE_WIDTH * self.em }, color);
        self.dots(lone.into_iter().flatten(), color, drawing);
    }

    /// Thousands of dots are drawn smaller, so that they do not merge into one blot.
    fn dots(&self, points: impl Iterator<Item = PixelPoint>, color: Color, drawing: &mut Drawing) {
        let mut taken = BTreeSet::new();
        let is_new = |point: &PixelPoint| taken.insert([point.x, point.y].map(|at| at as i32));
        let centers: Vec<PixelPoint> = points.filter(is_finite).filter(is_new).collect();
        let shrinking = (300.0 / centers.len() as f64).sqrt().clamp(0.35, 1.0);
        drawing.add(Shape::Dots { centers, radius: (DOT_RADIUS * self.em * shrinking).max(0.75) }, color);
    }

    fn bars(&self, curve: &Curve, color: Color, drawing: &mut Drawing) {
        let spans = curve.points().zip(curve.points().skip(1));
        let corners = spans.map(|(top, [right, _])| [self.pixel(top), self.pixel_or_floor([right, 0.0])]);
        let boxes =
            corners.filter(|[low, high]| is_finite(low) && is_finite(high) && low.y < high.y).map(|[low, high]| {
                let gap = PixelPoint::x() * if high.x - low.x > 5.0 { 0.5 } else { 0.0 };
                [low + gap, high - gap]
            });
        drawing.add(Shape::Boxes(boxes.collect()), color.faded(BAR_OPACITY));
    }

    fn error_bars(&self, curve: &Curve, color: Color, drawing: &mut Drawing) {
        let (cap, mut runs) = (PixelPoint::x() * 0.25 * self.em, Vec::new());
        for ([x, y], &error) in curve.points().zip(&curve.errors).filter(|&(_, &error)| error > 0.0) {
            let (top, bottom) = (self.pixel([x, y + error]), self.pixel_or_floor([x, y - error]));
            if is_finite(&top) && is_finite(&self.pixel([x, y])) {
                runs.extend([vec![top, bottom], vec![top - cap, top + cap], vec![bottom - cap, bottom + cap]]);
            }
        }
        drawing.add(Shape::Lines { runs, width: (0.08 * self.em).max(1.0) }, color);
    }
}
