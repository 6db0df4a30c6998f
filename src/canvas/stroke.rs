//! Paints along the path of a brush. [`Stroke::new`] picks the colours, [`Stroke::paint`] applies them to an image,
//! and [`Stroke::push`] gives the image some of the brush's motion.

use super::brush::PixelPoint;
use super::wave::PIN_RATE;
use super::{BrushTip, Color, Image, Layer, MAX_VALUE, Plane, Size};
use std::ops::Range;

/// The smallest radius at which a tip reaches a pixel centre from anywhere (√½), so that a thin line has no gaps.
const MIN_RADIUS: f64 = 0.71;

struct Segment {
    from: PixelPoint,
    to: PixelPoint,
    /// The colours at equal intervals from `from` to `to`. There are none if the brush has no colour.
    colors: Vec<Color>,
}

/// A brush's path over an image, with the colours that it lays down.
pub struct Stroke {
    radius: f64,
    hardness: f64,
    ink: f32,
    smudge: f64,
    /// The length of the whole path, of which the segments hold only the part near the image.
    length: f64,
    segments: Vec<Segment>,
}

/// A rectangle of pixels.
struct PixelRect {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl PixelRect {
    fn around(points: impl Iterator<Item = PixelPoint>, margin: f64, size: Size) -> Self {
        let nothing = (PixelPoint::repeat(f64::INFINITY), PixelPoint::repeat(f64::NEG_INFINITY));
        let (low, high) = points.fold(nothing, |(low, high), point| (low.inf(&point), high.sup(&point)));
        let span = |axis: usize, count: usize| {
            let end = (((high[axis] + margin).floor() + 1.0) as usize).min(count);
            ((low[axis] - margin).ceil() as usize).min(end)..end
        };
        Self { columns: span(0, size.width), rows: span(1, size.height) }
    }

    fn points(&self) -> impl Iterator<Item = [usize; 2]> {
        self.rows.clone().flat_map(|y| self.columns.clone().map(move |x| [x, y]))
    }
}

/// A colour for one pixel, with the weight by which it is blended in.
struct PixelMark {
    at: [usize; 2],
    weight: f64,
    color: Color,
}

impl Stroke {
    /// Prepares a stroke on an image of the given `size`. A `palette` is stretched over that image, and gives the
    /// colour under the middle of the tip.
    pub fn new(brush: &BrushTip, path: &[PixelPoint], size: Size, palette: Option<&Image>) -> Self {
        let radius = brush.radius.max(MIN_RADIUS);
        let segment = |(from, to): (PixelPoint, PixelPoint)| {
            let Some(palette) = palette.filter(|_| brush.color.is_some()) else {
                return Segment { from, to, colors: brush.color.into_iter().collect() };
            };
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
        let length = pairs.clone().map(|(from, to)| (to - from).norm()).sum();
        let segments = pairs.filter_map(|(&from, &to)| clip(from, to, radius + 1.0, size)).map(segment).collect();
        Self { radius, hardness: brush.hardness, ink: brush.ink as f32, smudge: brush.smudge, length, segments }
    }

    pub fn paint(&self, image: &mut Image) {
        if self.smudge > 0.0 {
            self.segments.iter().for_each(|segment| self.smear(segment, image));
        }
        if self.smudge < 1.0 && self.segments.iter().any(|segment| !segment.colors.is_empty()) {
            self.bounds(image.size()).points().filter_map(|at| self.mark(at)).for_each(|mark| self.apply(&mark, image));
        }
    }

    /// Brings a dynamic flow and dynamic shifts toward the velocity of the brush, which took `dt` seconds for the stroke.
    /// Like a pin, `fraction` acts sixty times a second.
    pub fn push(&self, image: &mut Image, fraction: f64, dt: f64) {
        if fraction == 0.0 || self.length == 0.0 || !image.can_be_pushed() {
            return;
        }
        let (size, speed) = (image.size(), (self.length / dt).min(MAX_VALUE));
        let fraction = 1.0 - libm::pow(1.0 - fraction, PIN_RATE * dt);
        let push = |at: [usize; 2]| {
            let (segment, _, strength) = self.nearest(at)?;
            let (pixel, direction) = (at[1] * size.width + at[0], (segment.to - segment.from).try_normalize(0.0)?);
            let fraction = (fraction * strength) as f32 * (1.0 - image.pin().at(pixel));
            Some((pixel, fraction, (direction * speed).cast::<f32>().into()))
        };
        let pushes: Vec<_> = self.bounds(size).points().filter_map(push).collect();
        if image.flow.is_dynamic() && !pushes.is_empty() {
            image.push_flow(&pushes);
        }
        if image.shift.is_dynamic() && !pushes.is_empty() {
            image.push_shift(&pushes);
        }
    }

    fn bounds(&self, size: Size) -> PixelRect {
        PixelRect::around(self.segments.iter().flat_map(|segment| [segment.from, segment.to]), self.radius, size)
    }

    /// Returns the paint's weight at a distance from the tip's centre. It is 1 out to the fraction `hardness` of the
    /// radius, and then falls smoothly to 0.
    fn strength(&self, distance: f64) -> f64 {
        let hard = self.radius * self.hardness;
        if distance <= hard {
            return 1.0;
        }
        let t = ((self.radius - distance) / (self.radius - hard)).max(0.0);
        t * t * (3.0 - 2.0 * t)
    }

    /// Finds the nearest point of the whole path, so that no blots appear where segments join. Returns its segment, the
    /// fraction of the way along that, and the strength at the pixel, unless the pixel is out of reach.
    fn nearest(&self, at: [usize; 2]) -> Option<(&Segment, f64, f64)> {
        let pixel = PixelPoint::new(at[0] as f64, at[1] as f64);
        let nearest = self.segments.iter().map(|segment| {
            let (along, offset) = (segment.to - segment.from, pixel - segment.from);
            let fraction = (offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            ((offset - along * fraction).norm_squared(), segment, fraction)
        });
        let (squared, segment, fraction) = nearest.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (squared <= self.radius * self.radius).then(|| (segment, fraction, self.strength(squared.sqrt())))
    }

    fn mark(&self, at: [usize; 2]) -> Option<PixelMark> {
        self.nearest(at).map(|(segment, fraction, strength)| PixelMark {
            at,
            weight: strength * (1.0 - self.smudge),
            color: segment.colors[(fraction * (segment.colors.len() - 1) as f64).round() as usize],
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
                let pixel = PixelPoint::new(at[0] as f64, at[1] as f64);
                let weight = self.strength((pixel - tip).norm()) * self.smudge;
                let behind = |channel| image.sample(Layer::Color, channel, (pixel - step).into());
                (weight > 0.0).then(|| PixelMark { at, weight, color: Color::rgba([0, 1, 2, 3].map(behind)) })
            };
            let marks: Vec<PixelMark> =
                PixelRect::around([tip].into_iter(), self.radius, image.size()).points().filter_map(mark).collect();
            marks.iter().for_each(|mark| self.apply(mark, image));
        }
    }

    fn apply(&self, &PixelMark { at: [x, y], weight, color }: &PixelMark, image: &mut Image) {
        let (size, dynamic) = (image.size(), image.dynamic());
        let pixel = y * size.width + x;
        let weight = weight as f32 * (1.0 - image.pin().at(pixel));
        // "transparent" is an eraser: it has no colour of its own to leave behind.
        let first_channel = if color == Color::rgba([0.0; 4]) { super::ALPHA } else { 0 };
        for (index, channel) in image.channels.iter_mut().enumerate().skip(first_channel) {
            let Some(paint) = color.channel(index) else { continue };
            channel.sync();
            let scale = |plane: &mut Plane, keep: f32, add: f32| plane.set(size, pixel, plane.at(pixel) * keep + add);
            let lasting = if dynamic.contains(index) { weight * self.ink } else { weight };
            let difference = paint as f32 - channel.rest.at(pixel);
            scale(&mut channel.rest, 1.0, difference * lasting);
            scale(&mut channel.displacement, 1.0 - weight, difference * (weight - lasting));
            if dynamic.contains(index) {
                scale(&mut channel.velocity, 1.0 - weight, 0.0);
                channel.active_region.include(size, y, x..x + 1);
            }
        }
    }
}

/// Returns the part of a segment that lies within `margin` of the image.
fn clip(from: PixelPoint, to: PixelPoint, margin: f64, size: Size) -> Option<(PixelPoint, PixelPoint)> {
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
