//! Draws the curves of a [`Chart`] in panels, one above the other. [`picture`] makes a whole frame of the plot,
//! [`svg`] a file, and [`inset`] adds it to a corner of another frame. All three show the same `Drawing`.

mod area;
mod axis;
mod chart;
mod curve;
mod drawing;
mod legend;
mod panel;
mod svg;

pub use chart::{Chart, Moment};
pub use curve::{Abscissa, Curve, Look, Style};

use super::font;
use super::frame::Frame;
use super::pen::INK;
use super::sketch::{Sketch, TextAnchor, rectangle};
use crate::canvas::{Color, PixelPoint, Size};
use area::{Area, snapped};
use axis::{Axis, Tick};
use drawing::{Drawing, Label, Shape, shortened};
use legend::Legend;
use panel::{Panel, panels};

/// These are in ems of the font: the room under an x axis for its labels, and the least height of a panel.
const X_LABELS_HEIGHT: f64 = 3.4;
const MIN_PANEL_HEIGHT: f64 = 6.0;

/// Draws the chart as a picture of its own.
pub fn picture(chart: &Chart, size: Size) -> Frame {
    let (mut frame, mut sketch) = (Frame::filled(size, |_| Color::grey(1.0)), Sketch::default());
    full_page(chart, size).paint(&mut sketch);
    sketch.composite_over(&mut frame);
    frame
}

pub fn svg(chart: &Chart, size: Size) -> std::io::Result<Vec<u8>> {
    svg::write(&full_page(chart, size), size)
}

fn full_page(chart: &Chart, size: Size) -> Drawing {
    let corner = PixelPoint::new(size.width as f64, size.height as f64);
    draw(&panels(chart), [PixelPoint::zeros(), corner], (corner.y / 40.0).min(corner.x / 50.0).max(8.0))
}

/// Draws the chart on a translucent card in the top right corner of a frame. Its text stays legible in a small
/// frame, unless that `is_preview`, in which the scene matters more.
pub fn inset(chart: &Chart, size: Size, is_preview: bool, sketch: &mut Sketch) {
    let (corner, panels) = (PixelPoint::new(size.width as f64, size.height as f64), panels(chart));
    let em = (corner.y / 56.0).min(corner.x / 90.0).max(if is_preview { (corner.x / 75.0).min(7.0) } else { 7.0 });
    // A graph against something else than time is not a strip, and needs more height.
    let height = |panel: &Panel| if *panel.abscissa == Abscissa::Time { 11.0 } else { 20.0 };
    let bottom = em * (5.0 + panels.iter().map(height).sum::<f64>());
    let high = PixelPoint::new(corner.x - em, bottom.min(corner.y - em));
    let low = PixelPoint::new((high.x - 34.0 * em).max(em), em);
    if !panels.is_empty() {
        sketch.fill(rectangle(low, high), Color::grey(1.0).faded(0.88));
        sketch.stroke(rectangle(low, high).as_ref(), 1.0, INK.faded(0.15));
        draw(&panels, [low, high], em).paint(sketch);
    }
}

fn widest_label(ticks: &[Tick], em: f64) -> f64 {
    ticks.iter().filter_map(|tick| tick.label.as_deref()).map(|label| font::width(label, em)).fold(0.0, f64::max)
}

/// The name of a panel's only curve labels its y axis, if there is room for it there.
fn name_as_label<'a>(panel: &'a Panel, room: f64, em: f64) -> Option<&'a str> {
    let [(curve, _)] = panel.curves[..] else { return None };
    curve.name.as_deref().filter(|name| panel.label(1).is_none() && font::width(name, em) <= room)
}

/// Long labels need a wider spacing than the usual one.
fn x_ticks(axis: &Axis, width: f64, em: f64) -> Vec<Tick> {
    let spacing = (1.4 * widest_label(&axis.ticks(width / (6.0 * em)), em) + em).max(6.0 * em);
    axis.ticks(width / spacing)
}

fn draw(panels: &[Panel], [low, high]: [PixelPoint; 2], em: f64) -> Drawing {
    let mut drawing = Drawing::default();
    if panels.is_empty() || high.x <= low.x || high.y <= low.y {
        return drawing;
    }
    let stacks: Vec<&[Panel]> = panels.chunk_by(Panel::shares_x_with).collect();
    let (panel_count, labels_height) = (panels.len() as f64, X_LABELS_HEIGHT * stacks.len() as f64);
    let em = em.min((high.y - low.y) / (labels_height + MIN_PANEL_HEIGHT * panel_count));
    let panel_height = (high.y - low.y - labels_height * em) / panel_count;
    let room = panel_height - 2.6 * em;
    let y_axes: Vec<Axis> = panels.iter().map(Panel::y_axis).collect();
    let y_ticks: Vec<Vec<Tick>> = y_axes.iter().map(|axis| axis.ticks(room / (3.0 * em))).collect();
    let has_y_labels = panels.iter().any(|panel| panel.label(1).or(name_as_label(panel, room, em)).is_some());
    let widest = y_ticks.iter().map(|ticks| widest_label(ticks, em)).fold(0.0, f64::max);
    let left = snapped(low.x + widest + if has_y_labels { 3.2 } else { 1.4 } * em);
    let right = (high.x - 2.0 * em).max(left + 1.0);

    let (mut top, mut sides) = (low.y, y_axes.iter().zip(&y_ticks));
    for stack in stacks {
        let x_axis = Panel::x_axis(stack);
        let x_ticks = x_ticks(&x_axis, right - left, em);
        for (index, (panel, (y_axis, y_ticks))) in stack.iter().zip(&mut sides).enumerate() {
            let name = name_as_label(panel, room, em);
            let most_rows = (room / (5.0 * em)).clamp(1.0, 4.0) as usize;
            let legend =
                if name.is_some() { Legend::default() } else { Legend::new(panel, right - left, most_rows, em) };
            let area = Area {
                low: PixelPoint::new(left, top + 1.2 * em + legend.height(em)),
                high: PixelPoint::new(right, snapped(top + panel_height)),
                axes: [&x_axis, y_axis],
                em,
            };
            area.grid([&x_ticks, y_ticks], index + 1 == stack.len(), &mut drawing);
            // Measured dots must not hide under a line, nor a line under bars.
            for style in [Style::Bars, Style::Line, Style::Dots] {
                let curves = panel.curves.iter().filter(|(curve, _)| curve.look.style == style);
                curves.for_each(|(curve, color)| area.curve(curve, *color, &mut drawing));
            }
            legend.draw(PixelPoint::new(left, top + em), em, &mut drawing);
            let text = shortened(panel.label(1).or(name).unwrap_or_default(), em, panel_height);
            let at = PixelPoint::new(low.x + 0.6 * em, 0.5 * (area.low.y + area.high.y));
            drawing.add(Shape::Text(Label { text, at, anchor: TextAnchor::TOP, size: em, is_upright: true }), INK);
            top += panel_height;
        }
        top += X_LABELS_HEIGHT * em;
        let label = shortened(stack[0].label(0).unwrap_or_default(), em, right - left);
        drawing.text(label, PixelPoint::new(0.5 * (left + right), top - 0.4 * em), TextAnchor::BOTTOM, em);
    }
    drawing
}
