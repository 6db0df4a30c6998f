//! What a brush does to the pixels along a path.

use super::brush::Point;
use super::{Brush, Color, Image, Layer, Plane, Size};
use std::ops::Range;

/// The least radius at which a tip reaches a pixel centre from anywhere, so that a thin line has no gaps.
const FINEST_RADIUS: f64 = 0.71;

struct Segment {
    from: Point,
    to: Point,
    /// At even steps from `from` to `to`.
    colors: Vec<Color>,
}

/// A brush's path over an image, with the colours that it lays down.
pub struct Stroke {
    radius: f64,
    hardness: f64,
    ink: f32,
    smudge: f64,
    segments: Vec<Segment>,
}

/// A rectangle of pixels.
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Patch {
    fn around(points: impl Iterator<Item = Point>, reach: f64, size: Size) -> Self {
        let nothing = (Point::repeat(f64::INFINITY), Point::repeat(f64::NEG_INFINITY));
        let (low, high) = points.fold(nothing, |(low, high), point| (low.inf(&point), high.sup(&point)));
        let span = |axis: usize, count: usize| {
            let end = (((high[axis] + reach).floor() + 1.0) as usize).min(count);
            ((low[axis] - reach).ceil() as usize).min(end)..end
        };
        Self { columns: span(0, size.width), rows: span(1, size.height) }
    }

    fn points(&self) -> impl Iterator<Item = [usize; 2]> {
        self.rows.clone().flat_map(|y| self.columns.clone().map(move |x| [x, y]))
    }
}

/// How strongly a colour goes onto a pixel.
struct Mark {
    at: [usize; 2],
    weight: f64,
    color: Color,
}

impl Stroke {
    /// `palette` is stretched over the image of `size`, and gives the colour under the middle of the tip.
    pub fn new(brush: &Brush, path: &[Point], size: Size, palette: Option<&Image>) -> Self {
        let radius = brush.radius.max(FINEST_RADIUS);
        let segment = |(from, to): (Point, Point)| {
            let Some(palette) = palette else { return Segment { from, to, colors: vec![brush.color] } };
            let steps = ((to - from).norm().ceil() as usize).clamp(1, size.width + size.height);
            let stretch = |at: f64, from: usize, to: usize| (at + 0.5) * to as f64 / from as f64 - 0.5;
            let color = |step: usize| {
                let tip = from.lerp(&to, step as f64 / steps as f64);
                let at = [
                    stretch(tip.x, size.width, palette.size().width),
                    stretch(tip.y, size.height, palette.size().height),
                ];
                Color::rgba([0, 1, 2, 3].map(|channel| palette.sample(Layer::Color, channel, at)))
            };
            Segment { from, to, colors: (0..=steps).map(color).collect() }
        };
        let pairs = path.iter().zip(path.iter().skip(usize::from(path.len() > 1)));
        let segments = pairs.filter_map(|(&from, &to)| clip(from, to, radius + 1.0, size)).map(segment).collect();
        Self { radius, hardness: brush.hardness, ink: brush.ink as f32, smudge: brush.smudge, segments }
    }

    pub fn paint(&self, image: &mut Image) {
        if self.smudge > 0.0 {
            self.segments.iter().for_each(|segment| self.smear(segment, image));
        }
        if self.smudge < 1.0 {
            let ends = self.segments.iter().flat_map(|segment| [segment.from, segment.to]);
            let patch = Patch::around(ends, self.radius, image.size());
            patch.points().filter_map(|at| self.mark(at)).for_each(|mark| self.apply(&mark, image));
        }
    }

    /// Full out to `hardness` of the radius, then falling smoothly to nothing.
    fn strength(&self, distance: f64) -> f64 {
        let hard = self.radius * self.hardness;
        if distance <= hard {
            return 1.0;
        }
        let t = ((self.radius - distance) / (self.radius - hard)).max(0.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// A pixel is marked once, from the nearest point of the whole path, so that joints leave no blots.
    fn mark(&self, at: [usize; 2]) -> Option<Mark> {
        let pixel = Point::new(at[0] as f64, at[1] as f64);
        let nearest = self.segments.iter().map(|segment| {
            let (along, offset) = (segment.to - segment.from, pixel - segment.from);
            let part = (offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            ((offset - along * part).norm_squared(), segment, part)
        });
        let (squared, segment, part) = nearest.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (squared <= self.radius * self.radius).then(|| Mark {
            at,
            weight: self.strength(squared.sqrt()) * (1.0 - self.smudge),
            color: segment.colors[(part * (segment.colors.len() - 1) as f64).round() as usize],
        })
    }

    /// Moves the tip in short steps, each laying down the colours that were under it one step before.
    fn smear(&self, segment: &Segment, image: &mut Image) {
        let travel = segment.to - segment.from;
        let steps = (travel.norm() / (0.25 * self.radius).max(1.0)).ceil() as usize;
        let step = travel / steps as f64;
        for count in 1..=steps {
            let tip = segment.from + step * count as f64;
            let mark = |at: [usize; 2]| {
                let pixel = Point::new(at[0] as f64, at[1] as f64);
                let weight = self.strength((pixel - tip).norm()) * self.smudge;
                let behind = |channel| image.sample(Layer::Color, channel, (pixel - step).into());
                (weight > 0.0).then(|| Mark { at, weight, color: Color::rgba([0, 1, 2, 3].map(behind)) })
            };
            let marks: Vec<Mark> =
                Patch::around([tip].into_iter(), self.radius, image.size()).points().filter_map(mark).collect();
            marks.iter().for_each(|mark| self.apply(mark, image));
        }
    }

    fn apply(&self, &Mark { at: [x, y], weight, color }: &Mark, image: &mut Image) {
        let (size, dynamic) = (image.size(), image.dynamic());
        let pixel = y * size.width + x;
        let weight = weight as f32 * (1.0 - image.pin().at(pixel));
        // "transparent" is an eraser: it has no colour of its own to leave behind.
        let first_channel = if color == Color::rgba([0.0; 4]) { super::ALPHA } else { 0 };
        for (index, channel) in image.channels.iter_mut().enumerate().skip(first_channel) {
            let Some(paint) = color.channel(index) else { continue };
            channel.close();
            let scale = |plane: &mut Plane, keep: f32, add: f32| plane.set(size, pixel, plane.at(pixel) * keep + add);
            let lasting = if dynamic.contains(index) { weight * self.ink } else { weight };
            let gap = paint as f32 - channel.rest.at(pixel);
            scale(&mut channel.rest, 1.0, gap * lasting);
            scale(&mut channel.offset, 1.0 - weight, gap * (weight - lasting));
            if dynamic.contains(index) {
                scale(&mut channel.speed, 1.0 - weight, 0.0);
                channel.activity.include(size, y, x..x + 1);
            }
        }
    }
}

/// The part of a segment that lies within `margin` of the image.
fn clip(from: Point, to: Point, margin: f64, size: Size) -> Option<(Point, Point)> {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (axis, count) in [size.width, size.height].into_iter().enumerate() {
        let (low, high, travel) = (-margin - from[axis], count as f64 + margin - from[axis], to[axis] - from[axis]);
        if travel != 0.0 {
            enter = enter.max((low / travel).min(high / travel));
            leave = leave.min((low / travel).max(high / travel));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= leave).then(|| (from.lerp(&to, enter), from.lerp(&to, leave)))
}
