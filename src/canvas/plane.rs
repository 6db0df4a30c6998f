//! A [`Plane`] holds one number per pixel. [`Tap`] and [`Taps`] sample planes bilinearly between pixels.

use crate::base::simd::vectorized;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

const MAX_PIXELS: u64 = 1 << 26;
/// The pixels in one parallel task. It is fixed, so that sums do not depend on the number of threads.
pub(super) const CHUNK: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}x{1} pixels is not a possible size: it must be at least 1x1 and at most 64 megapixels")]
pub struct BadSize(u64, u64);

impl Size {
    pub fn new(width: u64, height: u64) -> Result<Self, BadSize> {
        match width.saturating_mul(height) {
            1..=MAX_PIXELS => Ok(Self { width: width as usize, height: height as usize }),
            _ => Err(BadSize(width, height)),
        }
    }

    pub fn pixels(self) -> usize {
        self.width * self.height
    }

    pub fn sides(self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// Returns the indices of the pixels of a row.
    #[inline(always)]
    pub fn row(self, y: usize) -> Range<usize> {
        y * self.width..(y + 1) * self.width
    }

    /// Returns the pixel nearest to a point, if the point lies on the picture.
    pub fn pixel_at(self, [x, y]: [f64; 2]) -> Option<Pixel> {
        let index =
            |at: f64, count: usize| (at >= -0.5 && at < count as f64).then(|| (at.round() as usize).min(count - 1));
        Some(Pixel(index(y, self.height)? * self.width + index(x, self.width)?))
    }
}

/// A pixel's index, row by row.
#[derive(Clone, Copy, Debug)]
pub struct Pixel(pub usize);

/// The pixels that a write changes.
#[derive(Clone, Copy, Debug)]
pub enum Area {
    Whole,
    Pixel(Pixel),
}

/// A plane that is the same everywhere takes no memory, and copies of a plane share theirs until one is written.
#[derive(Clone, Debug)]
pub enum Plane {
    Flat(f32),
    Dense(Arc<Vec<f32>>),
}

impl Default for Plane {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<Vec<f32>> for Plane {
    fn from(values: Vec<f32>) -> Self {
        match values.first() {
            Some(&first) if values.iter().all(|&value| value == first) => Self::Flat(first),
            _ => Self::Dense(Arc::new(values)),
        }
    }
}

impl Plane {
    pub const ZERO: Self = Self::Flat(0.0);

    #[inline(always)]
    pub fn at(&self, pixel: usize) -> f32 {
        match self {
            Self::Flat(value) => *value,
            Self::Dense(values) => values[pixel],
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Flat(0.0))
    }

    pub fn is_dense(&self) -> bool {
        matches!(self, Self::Dense(_))
    }

    /// Whether writing `values` to an area would change nothing.
    pub fn has(&self, area: Area, values: &Self) -> bool {
        match area {
            Area::Whole => self.values() == values.values(),
            Area::Pixel(pixel) => self.at(pixel.0) == values.at(0),
        }
    }

    /// Whether the two are known to be equal without a look at their pixels.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Flat(a), Self::Flat(b)) => a == b,
            (Self::Dense(a), Self::Dense(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Returns the stored numbers: one per pixel, or a single one if the plane is flat.
    pub fn values(&self) -> &[f32] {
        match self {
            Self::Flat(value) => std::slice::from_ref(value),
            Self::Dense(values) => values,
        }
    }

    pub fn pixels_mut(&mut self, size: Size) -> &mut [f32] {
        if let Self::Flat(value) = *self {
            *self = Self::Dense(Arc::new(vec![value; size.pixels()]));
        }
        match self {
            Self::Flat(value) => std::slice::from_mut(value),
            Self::Dense(values) => Arc::make_mut(values).as_mut_slice(),
        }
    }

    pub fn set(&mut self, size: Size, pixel: usize, value: f32) {
        if self.at(pixel) != value {
            self.pixels_mut(size)[pixel] = value;
        }
    }

    /// Overwrites an area. For a single pixel, `values` must be flat.
    pub fn write(&mut self, size: Size, area: Area, values: &Self) {
        match area {
            Area::Whole => *self = values.clone(),
            Area::Pixel(pixel) => self.set(size, pixel.0, values.at(0)),
        }
    }

    pub fn reader(&self, max_run: usize) -> PlaneReader<'_> {
        PlaneReader {
            plane: self,
            repeated: if let Self::Flat(value) = self { vec![*value; max_run] } else { Vec::new() },
        }
    }

    /// Makes a plane by combining the values that `inputs` have at each pixel.
    pub fn zip<const N: usize>(inputs: [&Self; N], combine: impl Fn([f32; N]) -> f32 + Sync) -> Self {
        let count = inputs.iter().map(|plane| plane.values().len()).max().unwrap_or(1);
        if count == 1 {
            return Self::Flat(combine(inputs.map(|plane| plane.at(0))));
        }
        let readers = inputs.map(|plane| plane.reader(CHUNK.min(count)));
        let mut values = vec![0.0; count];
        values.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
            let runs = readers.each_ref().map(|reader| reader.run(chunk * CHUNK..chunk * CHUNK + out.len()));
            vectorized(
                #[inline(always)]
                || {
                    let runs = runs.map(|run| &run[..out.len()]);
                    for i in 0..out.len() {
                        out[i] = combine(std::array::from_fn(|input| runs[input][i]));
                    }
                },
            );
        });
        values.into()
    }

    pub fn plus(&self, other: &Self) -> Self {
        if other.is_zero() { self.clone() } else { Self::zip([self, other], |[a, b]| a + b) }
    }

    /// Samples bilinearly between pixels. Beyond the edge it gives the value at the edge.
    #[inline]
    pub fn sample(&self, size: Size, at: [f64; 2]) -> f32 {
        self.tap(&Tap::new(size, at.map(|coordinate| coordinate as f32)))
    }

    #[inline(always)]
    pub fn tap(&self, tap: &Tap) -> f32 {
        match self {
            Self::Flat(value) => *value,
            Self::Dense(values) => {
                let row = |start: usize| lerp(values[start], values[start + tap.right], tap.fraction[0]);
                lerp(row(tap.corner), row(tap.corner + tap.down), tap.fraction[1])
            }
        }
    }
}

/// Where a point falls among four pixels, worked out once for all planes.
pub struct Tap {
    corner: usize,
    right: usize,
    down: usize,
    fraction: [f32; 2],
}

impl Tap {
    #[inline(always)]
    pub fn new(size: Size, [x, y]: [f32; 2]) -> Self {
        let split = |at: f32, count: usize| {
            let at = at.clamp(0.0, (count - 1) as f32);
            let whole = (at as u32).min(count as u32 - 1);
            (whole as usize, usize::from(whole as usize + 1 < count), at - whole as f32)
        };
        let ((column, right, fraction_x), (row, down, fraction_y)) = (split(x, size.width), split(y, size.height));
        Self { corner: row * size.width + column, right, down: down * size.width, fraction: [fraction_x, fraction_y] }
    }
}

/// The same as [`Tap`] for a whole row of points, laid out so that the work is vectorised.
#[derive(Default)]
pub struct Taps {
    corners: Vec<u32>,
    fractions: [Vec<f32>; 2],
    right: usize,
    down: usize,
}

impl Taps {
    #[inline(always)]
    pub fn set_points(&mut self, size: Size, count: usize, point: impl Fn(usize) -> [f32; 2]) {
        /// Adding 2²³ leaves a small whole number in the low bits of the float. A cast would need a check for overflow.
        const SHIFTER: f32 = 8_388_608.0;
        (self.right, self.down) = (usize::from(size.width > 1), usize::from(size.height > 1) * size.width);
        self.corners.resize(count, 0);
        self.fractions.iter_mut().for_each(|fractions| fractions.resize(count, 0.0));
        // The last pixel is reached from the one before it, so that every corner has its three neighbours.
        let split = |at: f32, count: usize| {
            let (last, last_corner) = ((count - 1) as f32, (count.saturating_sub(2) as f32).min(SHIFTER - 1.0));
            let at = if at > 0.0 { at } else { 0.0 };
            let at = if at < last { at } else { last };
            let whole = if at < last_corner { at.floor() } else { last_corner };
            ((whole + SHIFTER).to_bits() & 0x7f_ffff, at - whole)
        };
        let [fractions_x, fractions_y] = &mut self.fractions;
        let (corners, fractions_x, fractions_y) =
            (&mut self.corners[..count], &mut fractions_x[..count], &mut fractions_y[..count]);
        for index in 0..count {
            let [x, y] = point(index);
            let ((column, fraction_x), (row, fraction_y)) = (split(x, size.width), split(y, size.height));
            (corners[index], fractions_x[index], fractions_y[index]) =
                (row.wrapping_mul(size.width as u32).wrapping_add(column), fraction_x, fraction_y);
        }
    }

    #[inline(always)]
    pub fn read(&self, values: &[f32], out: &mut [f32]) {
        for ((out, &corner), (&x, &y)) in
            out.iter_mut().zip(&self.corners).zip(self.fractions[0].iter().zip(&self.fractions[1]))
        {
            let block = &values[corner as usize..][..=self.down + self.right];
            let (top, bottom) =
                (lerp(block[0], block[self.right], x), lerp(block[self.down], block[self.down + self.right], x));
            *out = lerp(top, bottom, y);
        }
    }
}

#[inline(always)]
fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

/// Gives runs of pixels as slices whether the plane is flat or not, so that one loop serves both.
pub struct PlaneReader<'a> {
    plane: &'a Plane,
    repeated: Vec<f32>,
}

impl PlaneReader<'_> {
    #[inline(always)]
    pub fn run(&self, pixels: Range<usize>) -> &[f32] {
        match self.plane {
            Plane::Flat(_) => &self.repeated[..pixels.len()],
            Plane::Dense(values) => &values[pixels],
        }
    }
}
