//! Plots the traces against time, in panels one above the other.

use super::chart::{Chart, Curve};
use super::sketch::{Anchor, Sketch, circle, path_through, rectangle};
use super::ticks::Ticks;
use super::{Frame, INK, font};
use crate::canvas::{Color, Point, Size};
use crate::world::palette;

/// The chart as a picture of its own.
pub fn picture(chart: &Chart, size: Size) -> Frame {
    let (mut frame, mut sketch) = (Frame::filled(size, |_| Color::grey(1.0)), Sketch::default());
    let corner = Point::new(size.width as f64, size.height as f64);
    draw(chart, [Point::zeros(), corner], (corner.y / 45.0).min(corner.x / 60.0).max(8.0), &mut sketch);
    sketch.lay_over(&mut frame);
    frame
}

/// On a card in the top right corner of a frame.
pub fn inset(chart: &Chart, size: Size, sketch: &mut Sketch) {
    let (corner, panels) = (Point::new(size.width as f64, size.height as f64), panels(chart).len() as f64);
    let letter = (corner.y / 56.0).min(corner.x / 90.0).max(7.0);
    let high = Point::new(corner.x - letter, (letter * (5.0 + 11.0 * panels)).min(corner.y - letter));
    let low = Point::new((high.x - 34.0 * letter).max(letter), letter);
    if panels > 0.0 {
        sketch.fill(rectangle(low, high), Color::grey(1.0).faded(0.88));
        sketch.stroke(rectangle(low, high).as_ref(), 1.0, INK.faded(0.15));
        draw(chart, [low, high], letter, sketch);
    }
}

/// The curves of each panel, with their numbers in the chart.
fn panels(chart: &Chart) -> Vec<Vec<(usize, &Curve)>> {
    let mut panels: Vec<Vec<(usize, &Curve)>> = Vec::new();
    for (number, curve) in chart.curves.iter().enumerate() {
        match panels.iter_mut().find(|panel| panel[0].1.panel == curve.panel) {
            Some(panel) => panel.push((number, curve)),
            None => panels.push(vec![(number, curve)]),
        }
    }
    panels
}

/// On a logarithmic scale the value is its logarithm. One that cannot be drawn is not finite.
fn points(curve: &Curve, is_log: bool) -> impl Iterator<Item = Point> {
    curve
        .points
        .iter()
        .chain(&curve.waiting)
        .map(move |&[time, y]| Point::new(time, if is_log { libm::log10(y) } else { y }))
}

/// The range of some numbers, widened by a part of itself, and never empty.
fn range(values: impl Iterator<Item = f64>, margin: f64) -> [f64; 2] {
    let [low, high] = values
        .filter(|x| x.abs() < 1e300)
        .map(|x| [x; 2])
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .unwrap_or([0.0, 1.0]);
    let size = low.abs().max(high.abs());
    let room = if high - low > 1e-9 * size {
        margin * (high - low)
    } else if size > 0.0 {
        0.1 * size
    } else {
        1.0
    };
    [low - room, high + room]
}

fn draw(chart: &Chart, [low, high]: [Point; 2], letter: f64, sketch: &mut Sketch) {
    let panels = panels(chart);
    let letter = letter.min((high.y - low.y) / (3.4 + 6.0 * panels.len() as f64));
    let times = range(chart.curves.iter().flat_map(|curve| points(curve, false)).map(|point| point.x), 0.0);
    let pitch = (high.y - low.y - 3.4 * letter) / panels.len() as f64;
    let scales: Vec<Scale> =
        panels.iter().map(|curves| Scale::new(curves, (pitch - 2.6 * letter) / (3.0 * letter))).collect();
    let widest =
        scales.iter().flat_map(|scale| &scale.ticks).map(|(_, label)| font::width(label, letter)).fold(0.0, f64::max);
    let (left, right) = (low.x + widest + 1.4 * letter, high.x - 1.6 * letter);
    let x_of = |time: f64| left + (right - left) * (time - times[0]) / (times[1] - times[0]);
    let time_ticks = Ticks::every((times[1] - times[0]) * 7.0 * letter / (right - left).max(letter), times);
    let crisp = |at: f64| at.floor() + 0.5;

    for (index, (curves, scale)) in panels.iter().zip(&scales).enumerate() {
        let (top, bottom) = (low.y + pitch * index as f64 + 2.6 * letter, crisp(low.y + pitch * (index + 1) as f64));
        let y_of = |value: f64| bottom - (bottom - top) * (value - scale.range[0]) / (scale.range[1] - scale.range[0]);
        for (value, label) in &scale.ticks {
            let y = crisp(y_of(*value));
            sketch.line([Point::new(left - 0.3 * letter, y), Point::new(right, y)], 1.0, INK.faded(0.14));
            sketch.text(label, Point::new(left - 0.6 * letter, y), Anchor::RIGHT, letter, INK);
        }
        for time in time_ticks.values() {
            let x = crisp(x_of(time));
            sketch.line([Point::new(x, top), Point::new(x, bottom + 0.3 * letter)], 1.0, INK.faded(0.14));
            if index + 1 == panels.len() {
                sketch.text(&time_ticks.label(time), Point::new(x, bottom + 0.4 * letter), Anchor::TOP, letter, INK);
            }
        }
        sketch.line(
            [Point::new(crisp(left), top), Point::new(crisp(left), bottom), Point::new(right, bottom)],
            1.0,
            INK,
        );

        let mut legend = Point::new(left, top - 1.1 * letter);
        let mut unnamed = 0;
        for &(number, curve) in curves {
            let (color, all) = (palette(number), points(curve, scale.is_log).collect::<Vec<_>>());
            // A curve breaks at what cannot be drawn, and where time was turned back.
            let stretches =
                all.chunk_by(|a, b| (a.y + b.y).is_finite() && b.x >= a.x).filter(|stretch| stretch[0].y.is_finite());
            let place = |point: &Point| Point::new(x_of(point.x), y_of(point.y));
            sketch.stroke(
                path_through(stretches.clone().map(|stretch| stretch.iter().map(place))).as_ref(),
                0.14 * letter,
                color,
            );
            stretches
                .filter(|stretch| stretch.len() == 1)
                .for_each(|dot| sketch.fill(circle(place(&dot[0]), 0.2 * letter), color));
            if legend.x + font::width(&curve.name, letter) + 4.0 * letter < right || legend.x == left {
                sketch.line([legend, legend + Point::x() * 1.2 * letter], 0.22 * letter, color);
                sketch.text(&curve.name, legend + Point::x() * 1.7 * letter, Anchor::LEFT, letter, INK);
                legend.x += font::width(&curve.name, letter) + 3.0 * letter;
            } else {
                unnamed += 1;
            }
        }
        if unnamed > 0 {
            sketch.text(&format!("+{unnamed}"), legend, Anchor::LEFT, letter, INK);
        }
    }
    sketch.text("time (s)", Point::new(0.5 * (left + right), high.y - 0.4 * letter), Anchor::BOTTOM, letter, INK);
}

/// The vertical axis of a panel.
struct Scale {
    is_log: bool,
    range: [f64; 2],
    ticks: Vec<(f64, String)>,
}

impl Scale {
    fn new(curves: &[(usize, &Curve)], tick_count: f64) -> Self {
        let is_log = curves.iter().any(|(_, curve)| curve.is_log);
        let mut range = range(curves.iter().flat_map(|(_, curve)| points(curve, is_log)).map(|point| point.y), 0.06);
        if is_log {
            range = [range[0].floor(), range[1].ceil()];
        }
        let spacing = (range[1] - range[0]) / tick_count.max(2.0);
        let ticks = Ticks::every(if is_log { spacing.max(1.0) } else { spacing }, range);
        let label = |value: f64| if is_log { format!("1e{}", ticks.label(value)) } else { ticks.label(value) };
        Self { is_log, range, ticks: ticks.values().map(|value| (value, label(value))).collect() }
    }
}
