//! [`PixelSums`]: what the paths of one pixel have gathered. The light is kept in parts, so that the denoiser can
//! smooth the noisy part alone.

use super::float3::{Float3, Rgb};

#[derive(Clone, Copy, Default)]
pub struct PixelSums {
    /// The light that comes straight from where it is given out, or by way of sharp reflections and refractions.
    pub direct: Rgb,
    /// The light that a surface has blurred, and the albedo of that surface.
    pub scattered: Rgb,
    pub albedo: Rgb,
    /// The normal of that surface and the length of the path to it, both weighted by the mean of its albedo.
    pub normal: Float3,
    pub depth: f32,
    /// The part of the background that shows.
    pub through: Rgb,
    /// How much of the pixel shows a surface that catches shadows.
    pub catcher: f32,
    /// The part that shows the lines of its grid, which `catcher` leaves out.
    pub lines: f32,
    /// The light that would fall on that surface, and the part of it that is kept away.
    pub due: f32,
    pub shaded: f32,
    /// What `totals` gave after the first half of the paths. The two halves differ by the noise.
    pub halfway: Totals,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub scattered: f32,
    pub albedo: f32,
    pub direct: f32,
    pub through: f32,
    pub shaded: f32,
}

impl PixelSums {
    pub fn totals(&self) -> Totals {
        let [scattered, albedo, direct, through] =
            [self.scattered, self.albedo, self.direct, self.through].map(Float3::mean);
        Totals { scattered, albedo, direct, through, shaded: self.shaded }
    }
}
