//! Flat drawing: a list of filled outlines, laid over a frame band by band.

use super::{Frame, font};
use crate::canvas::{Color, Point};
use rayon::prelude::*;
use std::sync::Arc;
use tiny_skia::{
    FillRule, FilterQuality, LineCap, LineJoin, Paint, Path, PathBuilder, Pattern, Pixmap, SpreadMode, Stroke,
    Transform,
};

/// In rows. It is fixed, since where a curve is cut shows in the last bit of its edge.
const BAND: usize = 64;
/// In pixels. Far beyond any frame, and within what the rasteriser takes.
const FARTHEST: f64 = 1e6;

/// Which point of a text stands at its place, in parts of its width and height from its top left.
#[derive(Clone, Copy)]
pub struct Anchor(pub f64, pub f64);

impl Anchor {
    pub const TOP_LEFT: Self = Self(0.0, 0.0);
    pub const TOP: Self = Self(0.5, 0.0);
    pub const LEFT: Self = Self(0.0, 0.5);
    pub const MIDDLE: Self = Self(0.5, 0.5);
    pub const RIGHT: Self = Self(1.0, 0.5);
    pub const BOTTOM_LEFT: Self = Self(0.0, 1.0);
    pub const BOTTOM: Self = Self(0.5, 1.0);
}

enum Fill {
    Color(Color),
    Picture(Arc<Pixmap>, Transform, f32),
}

#[derive(Default)]
pub struct Sketch(Vec<(Path, Fill)>);

fn single(point: Point) -> [f32; 2] {
    [point.x, point.y].map(|at| at.clamp(-FARTHEST, FARTHEST) as f32)
}

/// One path of several lines, which are closed if they end where they start.
pub fn path_through<L: IntoIterator<Item = Point>>(lines: impl IntoIterator<Item = L>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for line in lines {
        let mut points = line.into_iter().map(single).filter(|[x, y]| !(x + y).is_nan());
        let Some(first @ [x, y]) = points.next() else { continue };
        path.move_to(x, y);
        if points.inspect(|&[x, y]| path.line_to(x, y)).last() == Some(first) {
            path.close();
        }
    }
    path.finish()
}

pub fn circle(centre: Point, radius: f64) -> Option<Path> {
    let [x, y] = single(centre);
    PathBuilder::from_circle(x, y, radius.min(FARTHEST) as f32)
}

pub fn rectangle(low: Point, high: Point) -> Option<Path> {
    path_through([[low, Point::new(high.x, low.y), high, Point::new(low.x, high.y), low]])
}

impl Sketch {
    pub fn fill(&mut self, path: Option<Path>, color: Color) {
        self.0.extend(path.map(|path| (path, Fill::Color(color))));
    }

    /// `place` takes the picture's pixels to the frame's.
    pub fn fill_with(&mut self, path: Option<Path>, picture: Arc<Pixmap>, place: Transform, opacity: f64) {
        self.0.extend(path.map(|path| (path, Fill::Picture(picture, place, opacity as f32))));
    }

    pub fn stroke(&mut self, path: Option<&Path>, width: f64, color: Color) {
        let stroke =
            Stroke { width: width as f32, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        self.fill(path.and_then(|path| path.stroke(&stroke, 1.0)), color);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, width: f64, color: Color) {
        self.stroke(path_through([points]).as_ref(), width, color);
    }

    pub fn arrow(&mut self, from: Point, to: Point, width: f64, color: Color) {
        let length = (to - from).norm();
        if length > 0.5 {
            let head = (to - from) * ((4.5 * width + 2.0).min(0.7 * length) / length);
            let (neck, barb) = (to - head, Point::new(-head.y, head.x) * 0.42);
            self.line([from, neck], width.min(barb.norm()), color);
            self.fill(path_through([[to, neck + barb, neck - barb, to]]), color);
        }
    }

    fn set(text: &str, at: Point, Anchor(across, down): Anchor, size: f64) -> Option<Path> {
        let (mut path, leading) = (PathBuilder::new(), size * f64::from(font::LEADING));
        let top = at.y - down * leading * text.lines().count() as f64;
        for (row, line) in text.lines().take(1024).enumerate() {
            let left = at.x - if across == 0.0 { 0.0 } else { across * font::width(line, size) };
            font::set_line(line, size as f32, single(Point::new(left, top + leading * row as f64)), Some(&mut path));
        }
        path.finish()
    }

    pub fn text(&mut self, text: &str, at: Point, anchor: Anchor, size: f64, color: Color) {
        self.fill(Self::set(text, at, anchor, size), color);
    }

    /// With a rim that sets it off from whatever lies behind.
    pub fn caption(&mut self, text: &str, at: Point, anchor: Anchor, size: f64, color: Color) {
        let path = Self::set(text, at, anchor, size);
        let rim = Color::grey(if color.towards(Color::grey(0.0), 0.25).is_dark() { 1.0 } else { 0.0 });
        self.stroke(path.as_ref(), 0.16 * size, rim.faded(0.55 * color.opacity()));
        self.fill(path, color);
    }

    pub fn lay_over(&self, frame: &mut Frame) {
        let width = frame.size.width;
        frame.pixels_mut().par_chunks_mut(BAND * width).enumerate().for_each(|(band, pixels)| {
            let (top, rows) = ((band * BAND) as f32, pixels.len() / width);
            let is_here = |path: &Path| path.bounds().bottom() >= top && path.bounds().top() <= top + rows as f32;
            let mut items = self.0.iter().filter(|(path, _)| is_here(path)).peekable();
            let Some(mut layer) = items.peek().and_then(|_| Pixmap::new(width as u32, rows as u32)) else { return };
            for (path, fill) in items {
                let mut paint = Paint::default();
                match fill {
                    Fill::Color(color) => {
                        let [r, g, b, alpha] = color.to_bytes();
                        paint.set_color_rgba8(r, g, b, alpha);
                    }
                    Fill::Picture(picture, place, opacity) => {
                        paint.shader = Pattern::new(
                            Pixmap::as_ref(picture),
                            SpreadMode::Pad,
                            FilterQuality::Bilinear,
                            *opacity,
                            *place,
                        );
                    }
                }
                layer.fill_path(path, &paint, FillRule::Winding, Transform::from_translate(0.0, -top), None);
            }
            let painted = pixels.iter_mut().zip(layer.data().as_chunks::<4>().0).filter(|(_, over)| over[3] > 0);
            painted.for_each(|(under, over)| *under = blend(*under, *over));
        });
    }
}

/// `over` is weighted by its alpha, and `under` and the result are not.
fn blend(under: [u8; 4], over: [u8; 4]) -> [u8; 4] {
    if over[3] == 255 {
        return over;
    }
    let share = f32::from(under[3]) * (1.0 - f32::from(over[3]) / 255.0);
    let alpha = f32::from(over[3]) + share;
    let level =
        |channel: usize| ((f32::from(over[channel]) * 255.0 + f32::from(under[channel]) * share) / alpha + 0.5) as u8;
    [level(0), level(1), level(2), (alpha + 0.5) as u8]
}
