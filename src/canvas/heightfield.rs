//! Treats an image's displacement as the height of a water surface.
//!
//! [`Image::fit_height`] fits a plane to the surface under a floating body, and [`Image::add_height`] makes that body's
//! waves. Both weight the pixels by the same round [`HeightWindow`].

use super::{ALPHA, Channels, Image, Layer, Plane};

/// An ellipse, in pixels. A point at the fraction d of the way from its centre to its rim has the weight (1 − d²)².
#[derive(Clone, Copy)]
pub struct HeightWindow {
    pub center: [f64; 2],
    pub radii: [f64; 2],
}

impl HeightWindow {
    /// Returns the integrals of the weight, and of the weight times the square of the x and the y offset.
    fn norms(&self) -> [f64; 3] {
        let area = std::f64::consts::PI * self.radii[0] * self.radii[1];
        [area / 3.0, area * self.radii[0].powi(2) / 24.0, area * self.radii[1].powi(2) / 24.0]
    }

    fn span(&self, axis: usize, count: usize) -> std::ops::Range<usize> {
        (self.center[axis] - self.radii[axis]).ceil() as usize
            ..((self.center[axis] + self.radii[axis] + 1.0) as usize).min(count)
    }

    /// Returns the weight of a pixel, and that weight times its x and its y offset from the centre.
    fn weights(&self, column: usize, row: usize) -> [f64; 3] {
        let [x, y] = [column as f64 - self.center[0], row as f64 - self.center[1]];
        let weight = (1.0 - (x / self.radii[0]).powi(2) - (y / self.radii[1]).powi(2)).max(0.0).powi(2);
        [weight, weight * x, weight * y]
    }
}

impl Image {
    fn height_channels(&self) -> std::ops::Range<usize> {
        if self.dynamic() == Channels::Alpha { ALPHA..ALPHA + 1 } else { 0..ALPHA }
    }

    /// Returns the mean displacement of the colour channels, or that of alpha if only alpha is dynamic.
    pub fn height_at(&self, at: [f64; 2]) -> f64 {
        let levels = self
            .height_channels()
            .map(|channel| f64::from(self.terms(Layer::Color, channel)[1].sample(self.size(), at)));
        levels.sum::<f64>() / self.height_channels().len() as f64
    }

    /// Returns the height and the two slopes of the plane that best fits the surface in a window, `lookahead` seconds
    /// from now. Beyond the image's edges the height is zero.
    pub fn fit_height(&self, window: &HeightWindow, lookahead: f64) -> [f64; 3] {
        let (size, mut sums) = (self.size(), [0.0; 3]);
        let planes: Vec<[&Plane; 2]> = self
            .height_channels()
            .map(|channel| [self.terms(Layer::Color, channel)[1], self.terms(Layer::Velocity, channel)[0]])
            .collect();
        for row in window.span(1, size.height) {
            for column in window.span(0, size.width) {
                let pixel = row * size.width + column;
                let level: f64 = planes
                    .iter()
                    .map(|[displacement, velocity]| {
                        f64::from(displacement.at(pixel)) + f64::from(velocity.at(pixel)) * lookahead
                    })
                    .sum();
                sums.iter_mut().zip(window.weights(column, row)).for_each(|(sum, weight)| *sum += weight * level);
            }
        }
        [0, 1, 2].map(|term| sums[term] / (window.norms()[term] * planes.len() as f64))
    }

    /// Adds a smooth displacement. `amounts` are its sum, and its first moments in x and y about the window's centre.
    pub fn add_height(&mut self, window: &HeightWindow, amounts: [f64; 3]) {
        let (size, pin, norms) = (self.size(), self.pin().clone(), window.norms());
        if self.dynamic() == Channels::None || amounts == [0.0; 3] {
            return;
        }
        let (factors, columns, height_channels) =
            ([0, 1, 2].map(|term| amounts[term] / norms[term]), window.span(0, size.width), self.height_channels());
        for channel in &mut self.channels[height_channels] {
            channel.sync();
            for row in window.span(1, size.height).filter(|_| !columns.is_empty()) {
                let displacements = channel.displacement.pixels_mut(size);
                for column in columns.clone() {
                    let (pixel, rise) =
                        (row * size.width + column, crate::base::math::dot(&factors, &window.weights(column, row)));
                    displacements[pixel] += if pin.at(pixel) >= 1.0 { 0.0 } else { rise as f32 };
                }
                channel.active_region.include(size, row, columns.clone());
            }
        }
    }
}
