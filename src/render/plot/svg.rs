//! [`write`] turns a [`Drawing`] into an SVG file, in which texts stay texts that can be edited and searched.

use super::super::font::{ASCENT, LEADING};
use super::super::sketch::TextAnchor;
use super::drawing::{Drawing, Label, Shape};
use crate::canvas::{Color, PixelPoint, Size};
use quick_xml::Writer;
use quick_xml::events::BytesText;
use std::io;

/// The layout is measured in the first of these, and the second is about as wide.
const FONTS: &str = "DejaVu Sans, Verdana, sans-serif";

type Svg = Writer<Vec<u8>>;

/// A hundredth of a pixel is finer than print.
fn number(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

fn pair(point: &PixelPoint) -> String {
    format!("{},{}", number(point.x), number(point.y))
}

/// Starts an element that is filled or stroked, as `paint` says.
fn element<'a>(
    svg: &'a mut Svg,
    name: &'static str,
    (paint, color): (&str, Color),
    attributes: &[(&str, &str)],
) -> quick_xml::ElementWriter<'a, Vec<u8>> {
    let [r, g, b, alpha] = color.to_bytes();
    let opacity = number(color.opacity());
    svg.create_element(name)
        .with_attribute((paint, format!("#{r:02x}{g:02x}{b:02x}").as_str()))
        .with_attributes((alpha < u8::MAX).then_some(("opacity", opacity.as_str())))
        .with_attributes(attributes.iter().copied())
}

fn write_label(svg: &mut Svg, label: &Label, color: Color) -> io::Result<()> {
    let &Label { at, anchor: TextAnchor(across, down), size, is_upright, .. } = label;
    let baseline = at.y + size * (f64::from(ASCENT) - down * f64::from(LEADING));
    let anchor = ["start", "middle", "end"][(2.0 * across) as usize];
    let ([x, y, size], turn) = ([at.x, baseline, size].map(number), format!("rotate(-90,{})", pair(&at)));
    element(svg, "text", ("fill", color), &[("x", &x), ("y", &y), ("font-size", &size), ("text-anchor", anchor)])
        .with_attributes(is_upright.then_some(("transform", turn.as_str())))
        .write_text_content(BytesText::new(&label.text))
        .map(drop)
}

fn write_shape(svg: &mut Svg, shape: &Shape, color: Color) -> io::Result<()> {
    match shape {
        Shape::Lines { runs, width } => {
            let run = |run: &Vec<PixelPoint>| format!("M{}", run.iter().map(pair).collect::<Vec<_>>().join(" "));
            let (path, width) = (runs.iter().map(run).collect::<String>(), number(*width));
            let attributes = [("stroke-width", width.as_str()), ("fill", "none"), ("d", &path)];
            element(svg, "path", ("stroke", color), &attributes).write_empty().map(drop)
        }
        Shape::Dots { centers, radius } => centers.iter().try_for_each(|center| {
            let [x, y, radius] = [center.x, center.y, *radius].map(number);
            element(svg, "circle", ("fill", color), &[("cx", &x), ("cy", &y), ("r", &radius)]).write_empty().map(drop)
        }),
        Shape::Boxes(boxes) => boxes.iter().try_for_each(|[low, high]| {
            let [x, y, width, height] = [low.x, low.y, high.x - low.x, high.y - low.y].map(number);
            let attributes = [("x", x.as_str()), ("y", &y), ("width", &width), ("height", &height)];
            element(svg, "rect", ("fill", color), &attributes).write_empty().map(drop)
        }),
        Shape::Text(label) => write_label(svg, label, color),
    }
}

pub fn write(drawing: &Drawing, size: Size) -> io::Result<Vec<u8>> {
    let mut svg = Writer::new_with_indent(Vec::new(), b' ', 1);
    let (width, height) = (size.width.to_string(), size.height.to_string());
    let paper = Shape::Boxes(vec![[PixelPoint::zeros(), PixelPoint::new(size.width as f64, size.height as f64)]]);
    svg.create_element("svg")
        .with_attributes([
            ("xmlns", "http://www.w3.org/2000/svg"),
            ("width", &width),
            ("height", &height),
            ("viewBox", &format!("0 0 {width} {height}")),
            ("font-family", FONTS),
            ("stroke-linecap", "round"),
            ("stroke-linejoin", "round"),
        ])
        .write_inner_content(|svg| {
            write_shape(svg, &paper, Color::grey(1.0))?;
            drawing.0.iter().try_for_each(|(shape, color)| write_shape(svg, shape, *color))
        })?;
    Ok(svg.into_inner())
}
