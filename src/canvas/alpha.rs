//! Work on pictures whose alpha varies, in which the colour of invisible pixels must not leak into visible ones.
//!
//! `Picture::filtered` runs a filter on premultiplied colours, and `Picture::with_bled_colors` prepares a picture for
//! filters that ignore alpha.

use super::resize::resize;
use super::{Picture, Plane, Size};

/// Below this alpha a pixel has no colour of its own, since the quotient would be mostly rounding.
const MIN_ALPHA: f32 = 1e-20;

/// Maps red, green and blue. A grey picture's one plane is mapped only once.
fn map_channels(rgb: &[Plane; 3], map: impl Fn(&Plane) -> Plane) -> [Plane; 3] {
    let red = map(&rgb[0]);
    let [green, blue] = [&rgb[1], &rgb[2]].map(|plane| if plane.is_same(&rgb[0]) { red.clone() } else { map(plane) });
    [red, green, blue]
}

impl Picture {
    /// Applies a linear filter whose result has this `size`, and weights each colour by its alpha. A pixel that ends up
    /// transparent gets the colour that the picture has in its place.
    pub(super) fn filtered(&self, size: Size, filter: impl Fn(&Plane) -> Plane) -> Self {
        let Some(alpha @ Plane::Dense(_)) = &self.alpha else {
            return Self { size, rgb: map_channels(&self.rgb, filter), alpha: self.alpha.clone() };
        };
        let weight = Plane::zip([alpha], |[alpha]| alpha.clamp(0.0, 1.0));
        let alpha = filter(&weight);
        let rgb = map_channels(&self.rgb, |plane| {
            if matches!(plane, Plane::Flat(_)) {
                return plane.clone();
            }
            let sum = filter(&Plane::zip([plane, &weight], |[level, weight]| level * weight));
            let hidden = resize(plane, self.size, size);
            Plane::zip(
                [&sum, &alpha, &hidden],
                |[sum, alpha, hidden]| if alpha > MIN_ALPHA { sum / alpha } else { hidden },
            )
        });
        Self { size, rgb, alpha: Some(alpha) }
    }

    /// Does what [`Picture::stretched`] does, but weights each colour by its alpha.
    pub(super) fn scaled(&self, size: Size) -> Self {
        if size == self.size { self.clone() } else { self.filtered(size, |plane| resize(plane, self.size, size)) }
    }

    /// Gives each transparent pixel the colour of the visible ones nearest to it, by the pull-push method (Gortler,
    /// Grzeszczuk, Szeliski and Cohen 1996, "The lumigraph").
    pub(super) fn with_bled_colors(self) -> Self {
        let Some(alpha @ Plane::Dense(levels)) = &self.alpha else { return self };
        if levels.iter().all(|&alpha| alpha > MIN_ALPHA) {
            return self;
        }
        let half = Size { width: self.size.width.div_ceil(2), height: self.size.height.div_ceil(2) };
        let coarse = self.scaled(half).with_bled_colors();
        let rgb = [0, 1, 2].map(|channel| {
            let around = resize(&coarse.rgb[channel], half, self.size);
            Plane::zip([&self.rgb[channel], &around, alpha], |[own, around, alpha]| {
                if alpha > MIN_ALPHA { own } else { around.clamp(0.0, 1.0) }
            })
        });
        Self { rgb, ..self }
    }

    /// Lays a picture of the same size over this one (Porter and Duff 1984, "Compositing Digital Images"). Where `top`
    /// is transparent, this picture stays exactly as it is. `limit` is applied to each level first.
    pub fn under(&self, top: &Self, limit: impl Fn(f32) -> f32 + Sync) -> Self {
        let ([.., below], [.., above]) = (self.planes(), top.planes());
        let alpha = Plane::zip([&below, &above], |[below, above]| below + (1.0 - below) * above);
        let share =
            Plane::zip([&above, &alpha], |[above, total]| if total > above { above / total } else { above.ceil() });
        let rgb = [0, 1, 2].map(|channel| {
            Plane::zip([&self.rgb[channel], &top.rgb[channel], &share], |[below, above, t]| {
                limit(below) * (1.0 - t) + limit(above) * t
            })
        });
        Self { size: self.size, rgb, alpha: self.alpha.is_some().then_some(alpha) }
    }
}
