//! Vector drawing in two dimensions. A [`Sketch`] collects filled paths, and [`Sketch::composite_over`] paints them on
//! a frame with tiny-skia, in bands of rows that run in parallel.

use super::font::{self, Line};
use super::frame::Frame;
use crate::canvas::{Color, Font, PixelPoint};
use rayon::prelude::*;
use std::sync::Arc;
use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pattern, Pixmap, PixmapPaint, SpreadMode, Stroke, Transform,
};

/// The rows in a band. This must not depend on the number of threads, because the place where a curve is cut changes
/// the last bit of its anti-aliased edge.
const BAND_HEIGHT: usize = 64;
/// Pixel coordinates are clamped to this, which is far beyond any frame but within the range that tiny-skia accepts.
const MAX_COORDINATE: f64 = 1e6;

/// The point of a text that is put at its position, in fractions of the text's width and height from its top left
/// corner.
#[derive(Clone, Copy)]
pub struct TextAnchor(pub f64, pub f64);

impl TextAnchor {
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
    Picture(Arc<Pixmap>, Transform, PixmapPaint),
}

#[derive(Default)]
pub struct Sketch(Vec<(Path, Fill)>);

fn to_f32(point: PixelPoint) -> [f32; 2] {
    [point.x, point.y].map(|at| at.clamp(-MAX_COORDINATE, MAX_COORDINATE) as f32)
}

/// Makes one path of several polylines. Each is closed if it ends where it starts.
pub fn path_through<L: IntoIterator<Item = PixelPoint>>(lines: impl IntoIterator<Item = L>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for line in lines {
        let mut points = line.into_iter().map(to_f32).filter(|[x, y]| !(x + y).is_nan());
        let Some(first @ [x, y]) = points.next() else { continue };
        path.move_to(x, y);
        if points.inspect(|&[x, y]| path.line_to(x, y)).last() == Some(first) {
            path.close();
        }
    }
    path.finish()
}

pub fn circle(center: PixelPoint, radius: f64) -> Option<Path> {
    let [x, y] = to_f32(center);
    PathBuilder::from_circle(x, y, radius.min(MAX_COORDINATE) as f32)
}

pub fn rectangle(low: PixelPoint, high: PixelPoint) -> Option<Path> {
    path_through([[low, PixelPoint::new(high.x, low.y), high, PixelPoint::new(low.x, high.y), low]])
}

/// Returns the outlines of a text. Without a `font`, the built-in one is used.
pub fn text_path(
    text: &str,
    font: Option<&Font>,
    at: PixelPoint,
    TextAnchor(across, down): TextAnchor,
    size: f64,
) -> Option<Path> {
    let (mut path, leading) = (PathBuilder::new(), size * f64::from(font::LEADING));
    let top = at.y - down * leading * text.lines().count() as f64;
    for (row, line) in text.lines().take(1024).enumerate() {
        let line = Line::new(line, font, size as f32);
        let left = at.x - across * f64::from(line.width);
        line.draw(to_f32(PixelPoint::new(left, top + leading * row as f64)), &mut path);
    }
    path.finish()
}

impl Sketch {
    pub fn fill(&mut self, path: Option<Path>, color: Color) {
        self.0.extend(path.map(|path| (path, Fill::Color(color))));
    }

    /// `transform` maps the picture's pixels to those of the frame.
    pub fn fill_with_picture(
        &mut self,
        path: Option<Path>,
        picture: Arc<Pixmap>,
        transform: Transform,
        paint: PixmapPaint,
    ) {
        self.0.extend(path.map(|path| (path, Fill::Picture(picture, transform, paint))));
    }

    pub fn stroke(&mut self, path: Option<&Path>, width: f64, color: Color) {
        let stroke =
            Stroke { width: width as f32, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        self.fill(path.and_then(|path| path.stroke(&stroke, 1.0)), color);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = PixelPoint>, width: f64, color: Color) {
        self.stroke(path_through([points]).as_ref(), width, color);
    }

    pub fn arrow(&mut self, from: PixelPoint, to: PixelPoint, width: f64, color: Color) {
        let length = (to - from).norm();
        if length > 0.5 {
            let head = (to - from) * ((4.5 * width + 2.0).min(0.7 * length) / length);
            let (neck, barb) = (to - head, PixelPoint::new(-head.y, head.x) * 0.42);
            self.line([from, neck], width.min(barb.norm()), color);
            self.fill(path_through([[to, neck + barb, neck - barb, to]]), color);
        }
    }

    pub fn text(&mut self, text: &str, at: PixelPoint, anchor: TextAnchor, size: f64, color: Color) {
        self.fill(text_path(text, None, at, anchor, size), color);
    }

    /// Draws text with a contrasting halo, so that it can be read on any background.
    pub fn caption(&mut self, text: &str, at: PixelPoint, anchor: TextAnchor, size: f64, color: Color) {
        self.fill_with_halo(text_path(text, None, at, anchor, size), size, color);
    }

    /// `size` is that of the text whose outlines the path holds.
    pub fn fill_with_halo(&mut self, path: Option<Path>, size: f64, color: Color) {
        let rim = Color::grey(if color.towards(Color::grey(0.0), 0.25).is_dark() { 1.0 } else { 0.0 });
        self.stroke(path.as_ref(), 0.16 * size, rim.faded(0.55 * color.opacity()));
        self.fill(path, color);
    }

    pub fn composite_over(&self, frame: &mut Frame) {
        if let Some(levels) = frame.levels.as_mut().filter(|_| !self.0.is_empty()) {
            let mut layer = Frame::filled(levels.size, |_| Color::rgba([0.0; 4]));
            self.composite_over(&mut layer);
            *levels = levels.under(&layer.to_picture(), |level| level);
        }
        let width = frame.size.width;
        frame.pixels_mut().par_chunks_mut(BAND_HEIGHT * width).enumerate().for_each(|(band, pixels)| {
            let (top, rows) = ((band * BAND_HEIGHT) as f32, pixels.len() / width);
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
                    Fill::Picture(picture, transform, PixmapPaint { opacity, quality, .. }) => {
                        paint.shader =
                            Pattern::new(Pixmap::as_ref(picture), SpreadMode::Pad, *quality, *opacity, *transform);
                    }
                }
                layer.fill_path(path, &paint, FillRule::Winding, Transform::from_translate(0.0, -top), None);
            }
            let painted = pixels.iter_mut().zip(layer.data().as_chunks::<4>().0).filter(|(_, over)| over[3] > 0);
            painted.for_each(|(under, over)| *under = blend(*under, *over));
        });
    }
}

/// Composites one pixel. `over` has premultiplied alpha, while `under` and the result have straight alpha.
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
