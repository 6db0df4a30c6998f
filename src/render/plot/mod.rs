//! Plots the traces of a [`Chart`] against time, in panels one above the other. [`picture`] makes a whole frame of the
//! plot, and [`inset`] adds it to a corner of another frame.

mod axis;
mod chart;

pub use chart::{Chart, Curve};

use super::font;
use super::frame::Frame;
use super::pen::INK;
use super::sketch::{Sketch, TextAnchor, circle, path_through, rectangle};
use super::ticks::Ticks;
use crate::canvas::{Color, PixelPoint, Size};
use crate::world::palette;
use axis::{ValueAxis, padded_range};
use indexmap::IndexMap;

/// Draws the chart as a picture of its own.
pub fn picture(chart: &Chart, size: Size) -> Frame {
    let (mut frame, mut sketch) = (Frame::filled(size, |_| Color::grey(1.0)), Sketch::default());
    let corner = PixelPoint::new(size.width as f64, size.height as f64);
    draw(chart, [PixelPoint::zeros(), corner], (corner.y / 45.0).min(corner.x / 60.0).max(8.0), &mut sketch);
    sketch.composite_over(&mut frame);
    frame
}

/// Draws the chart on a translucent card in the top right corner of a frame.
pub fn inset(chart: &Chart, size: Size, sketch: &mut Sketch) {
    let (corner, panels) = (PixelPoint::new(size.width as f64, size.height as f64), panels(chart).len() as f64);
    let font_size = (corner.y / 56.0).min(corner.x / 90.0).max(7.0);
    let high = PixelPoint::new(corner.x - font_size, (font_size * (5.0 + 11.0 * panels)).min(corner.y - font_size));
    let low = PixelPoint::new((high.x - 34.0 * font_size).max(font_size), font_size);
    if panels > 0.0 {
        sketch.fill(rectangle(low, high), Color::grey(1.0).faded(0.88));
        sketch.stroke(rectangle(low, high).as_ref(), 1.0, INK.faded(0.15));
        draw(chart, [low, high], font_size, sketch);
    }
}

/// Groups the curves by panel. Each comes with its index in the chart, which chooses its colour.
fn panels(chart: &Chart) -> Vec<Vec<(usize, &Curve)>> {
    let mut panels = IndexMap::<&str, Vec<_>>::new();
    for (number, curve) in chart.curves.values().enumerate() {
        panels.entry(&curve.panel).or_default().push((number, curve));
    }
    panels.into_values().collect()
}

fn draw(chart: &Chart, [low, high]: [PixelPoint; 2], font_size: f64, sketch: &mut Sketch) {
    let panels = panels(chart);
    let font_size = font_size.min((high.y - low.y) / (3.4 + 6.0 * panels.len() as f64));
    let times =
        padded_range(chart.curves.values().flat_map(|curve| curve.plotted_points(false)).map(|point| point.x), 0.0);
    let panel_height = (high.y - low.y - 3.4 * font_size) / panels.len() as f64;
    let axes: Vec<ValueAxis> = panels
        .iter()
        .map(|curves| ValueAxis::new(curves, (panel_height - 2.6 * font_size) / (3.0 * font_size)))
        .collect();
    let widest =
        axes.iter().flat_map(|axis| &axis.ticks).map(|(_, label)| font::width(label, font_size)).fold(0.0, f64::max);
    let (left, right) = (low.x + widest + 1.4 * font_size, high.x - 1.6 * font_size);
    let x_of = |time: f64| left + (right - left) * (time - times[0]) / (times[1] - times[0]);
    let time_ticks =
        Ticks::with_spacing((times[1] - times[0]) * 7.0 * font_size / (right - left).max(font_size), times);
    let snap_to_pixel = |at: f64| at.floor() + 0.5;

    for (index, (curves, axis)) in panels.iter().zip(&axes).enumerate() {
        let (top, bottom) = (
            low.y + panel_height * index as f64 + 2.6 * font_size,
            snap_to_pixel(low.y + panel_height * (index + 1) as f64),
        );
        let y_of = |value: f64| bottom - (bottom - top) * (value - axis.range[0]) / (axis.range[1] - axis.range[0]);
        for (value, label) in &axis.ticks {
            let y = snap_to_pixel(y_of(*value));
            sketch.line([PixelPoint::new(left - 0.3 * font_size, y), PixelPoint::new(right, y)], 1.0, INK.faded(0.14));
            sketch.text(label, PixelPoint::new(left - 0.6 * font_size, y), TextAnchor::RIGHT, font_size, INK);
        }
        for time in time_ticks.values() {
            let x = snap_to_pixel(x_of(time));
            sketch.line([PixelPoint::new(x, top), PixelPoint::new(x, bottom + 0.3 * font_size)], 1.0, INK.faded(0.14));
            if index + 1 == panels.len() {
                sketch.text(
                    &time_ticks.label(time),
                    PixelPoint::new(x, bottom + 0.4 * font_size),
                    TextAnchor::TOP,
                    font_size,
                    INK,
                );
            }
        }
        sketch.line(
            [
                PixelPoint::new(snap_to_pixel(left), top),
                PixelPoint::new(snap_to_pixel(left), bottom),
                PixelPoint::new(right, bottom),
            ],
            1.0,
            INK,
        );

        let mut legend = PixelPoint::new(left, top - 1.1 * font_size);
        let mut unnamed = 0;
        for &(number, curve) in curves {
            let (color, all) = (palette(number), curve.plotted_points(axis.is_log).collect::<Vec<_>>());
            // A curve is broken at values that cannot be drawn, and wherever time runs backward, as it does after a
            // restore.
            let runs = all.chunk_by(|a, b| (a.y + b.y).is_finite() && b.x >= a.x).filter(|run| run[0].y.is_finite());
            let to_pixel = |point: &PixelPoint| PixelPoint::new(x_of(point.x), y_of(point.y));
            sketch.stroke(
                path_through(runs.clone().map(|run| run.iter().map(to_pixel))).as_ref(),
                0.14 * font_size,
                color,
            );
            runs.filter(|run| run.len() == 1)
                .for_each(|dot| sketch.fill(circle(to_pixel(&dot[0]), 0.2 * font_size), color));
            if legend.x + font::width(&curve.name, font_size) + 4.0 * font_size < right || legend.x == left {
                sketch.line([legend, legend + PixelPoint::x() * 1.2 * font_size], 0.22 * font_size, color);
                sketch.text(&curve.name, legend + PixelPoint::x() * 1.7 * font_size, TextAnchor::LEFT, font_size, INK);
                legend.x += font::width(&curve.name, font_size) + 3.0 * font_size;
            } else {
                unnamed += 1;
            }
        }
        if unnamed > 0 {
            sketch.text(&format!("+{unnamed}"), legend, TextAnchor::LEFT, font_size, INK);
        }
    }
    sketch.text(
        "time (s)",
        PixelPoint::new(0.5 * (left + right), high.y - 0.4 * font_size),
        TextAnchor::BOTTOM,
        font_size,
        INK,
    );
}
