//! GIF, animated PNG and WebP all store a frame as a `Patch`: a rectangle that is drawn over what is there already.
//! `Screen` does that drawing, and each format's decoder implements `Patches`.

use crate::canvas::Size;
use crate::media::error::Cause;
use std::sync::Arc;

/// Browsers show a frame for this many seconds if its file gives it no time.
pub const DEFAULT_DELAY: f64 = 0.1;

const CLEAR: [u8; 4] = [0; 4];

/// The patches of a file, from its start. A caller uses only one of the two ways to move on.
pub trait Patches {
    fn size(&self) -> Result<Size, Cause>;

    /// Passes a frame, and returns the seconds for which it shows, or `None` at the end.
    fn next_delay(&mut self) -> Result<Option<f64>, Cause>;

    fn next_patch(&mut self) -> Result<Patch, Cause>;
}

/// What becomes of a patch's rectangle before the next patch is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    Keep,
    Clear,
    Restore,
}

pub struct Patch {
    /// The column and the row of its top left corner.
    pub corner: [usize; 2],
    pub width: usize,
    /// Row by row, with straight alpha.
    pub pixels: Vec<[u8; 4]>,
    /// Whether it is laid over what is there. Otherwise it replaces that.
    pub is_blended: bool,
    pub disposal: Disposal,
}

pub fn checked_size(width: u32, height: u32) -> Result<Size, Cause> {
    Size::new(width.into(), height.into()).map_err(Cause::unsupported)
}

/// Widens pixels of one to four bytes, which are grey or RGB, with or without alpha.
pub fn to_rgba(bytes: &[u8], channels: usize) -> Vec<[u8; 4]> {
    let widen = |pixel: &[u8]| match *pixel {
        [r, g, b, alpha] => [r, g, b, alpha],
        [r, g, b] => [r, g, b, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    };
    bytes.chunks_exact(channels).map(widen).collect()
}

/// It starts transparent, as in browsers, whatever background colour the file names.
pub struct Screen {
    pub size: Size,
    pub pixels: Arc<Vec<[u8; 4]>>,
    /// The patch that disposes of the last one.
    eraser: Option<Patch>,
}

impl Screen {
    pub fn new(size: Size) -> Self {
        Self { size, pixels: Arc::new(vec![CLEAR; size.pixels()]), eraser: None }
    }

    pub fn draw(&mut self, mut patch: Patch) {
        if let Some(mut eraser) = self.eraser.take() {
            self.for_each_pixel(&mut eraser, |below, erased| *below = *erased);
        }
        let Patch { is_blended, disposal, .. } = patch;
        // Each pixel of the patch gives way to the one that will replace it.
        self.for_each_pixel(&mut patch, |below, pixel| {
            let drawn = if is_blended { over(*pixel, *below) } else { *pixel };
            *pixel = if disposal == Disposal::Restore { *below } else { CLEAR };
            *below = drawn;
        });
        self.eraser = (disposal != Disposal::Keep).then_some(patch);
    }

    /// Pairs the screen's pixels with those of a patch. What lies beyond the screen is left out.
    fn for_each_pixel(&mut self, patch: &mut Patch, visit: impl Fn(&mut [u8; 4], &mut [u8; 4])) {
        let [left, top] = patch.corner;
        let rows = Arc::make_mut(&mut self.pixels).chunks_mut(self.size.width).skip(top);
        for (row, patch_row) in rows.zip(patch.pixels.chunks_mut(patch.width.max(1))) {
            row.iter_mut().skip(left).zip(patch_row).for_each(|(below, pixel)| visit(below, pixel));
        }
    }
}

/// Porter and Duff's operator, for straight alpha.
fn over(top: [u8; 4], bottom: [u8; 4]) -> [u8; 4] {
    match top[3] {
        0 => bottom,
        255 => top,
        alpha => {
            let (upper, lower) = (255 * u32::from(alpha), u32::from(255 - alpha) * u32::from(bottom[3]));
            let total = upper + lower;
            let mix = |channel: usize| {
                ((upper * u32::from(top[channel]) + lower * u32::from(bottom[channel]) + total / 2) / total) as u8
            };
            [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8]
        }
    }
}
