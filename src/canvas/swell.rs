//! An image's displacement as the height of a water surface: read as a plane, and raised, through the same round window.

use super::{ALPHA, Channels, Image, Layer, Plane};

/// In pixels. Its weight is (1 − d²)² at the part d of its radii.
#[derive(Clone, Copy)]
pub struct Window {
    pub centre: [f64; 2],
    pub radii: [f64; 2],
}

impl Window {
    /// The sums of the weight, and of the weight times each offset squared.
    fn norms(&self) -> [f64; 3] {
        let area = std::f64::consts::PI * self.radii[0] * self.radii[1];
        [area / 3.0, area * self.radii[0].powi(2) / 24.0, area * self.radii[1].powi(2) / 24.0]
    }

    fn span(&self, axis: usize, count: usize) -> std::ops::Range<usize> {
        (self.centre[axis] - self.radii[axis]).ceil() as usize
            ..((self.centre[axis] + self.radii[axis] + 1.0) as usize).min(count)
    }

    /// The weight of a pixel, and that times each of its offsets.
    fn weights(&self, column: usize, row: usize) -> [f64; 3] {
        let [x, y] = [column as f64 - self.centre[0], row as f64 - self.centre[1]];
        let weight = (1.0 - (x / self.radii[0]).powi(2) - (y / self.radii[1]).powi(2)).max(0.0).powi(2);
        [weight, weight * x, weight * y]
    }
}

impl Image {
    fn swelling(&self) -> std::ops::Range<usize> {
        if self.dynamic() == Channels::Alpha { ALPHA..ALPHA + 1 } else { 0..ALPHA }
    }

    /// The mean displacement of its colours, or of its alpha if only that is dynamic.
    pub fn swell_at(&self, at: [f64; 2]) -> f64 {
        let levels =
            self.swelling().map(|channel| f64::from(self.terms(Layer::Color, channel)[1].sample(self.size(), at)));
        levels.sum::<f64>() / self.swelling().len() as f64
    }

    /// The height and the two slopes that fit it best in a window, `lead` seconds from now. Beyond its edges it is level.
    pub fn swell_in(&self, window: &Window, lead: f64) -> [f64; 3] {
        let (size, mut sums) = (self.size(), [0.0; 3]);
        let planes: Vec<[&Plane; 2]> = self
            .swelling()
            .map(|channel| [self.terms(Layer::Color, channel)[1], self.terms(Layer::Speed, channel)[0]])
            .collect();
        for row in window.span(1, size.height) {
            for column in window.span(0, size.width) {
                let pixel = row * size.width + column;
                let level: f64 = planes
                    .iter()
                    .map(|[offset, speed]| f64::from(offset.at(pixel)) + f64::from(speed.at(pixel)) * lead)
                    .sum();
                sums.iter_mut().zip(window.weights(column, row)).for_each(|(sum, weight)| *sum += weight * level);
            }
        }
        [0, 1, 2].map(|part| sums[part] / (window.norms()[part] * planes.len() as f64))
    }

    /// Adds a displacement that has this sum, and these two moments about the window's centre.
    pub fn raise(&mut self, window: &Window, amounts: [f64; 3]) {
        let (size, pin, norms) = (self.size(), self.pin().clone(), window.norms());
        if self.dynamic() == Channels::None || amounts == [0.0; 3] {
            return;
        }
        let (factors, columns, swelling) =
            ([0, 1, 2].map(|part| amounts[part] / norms[part]), window.span(0, size.width), self.swelling());
        for channel in &mut self.channels[swelling] {
            channel.close();
            for row in window.span(1, size.height).filter(|_| !columns.is_empty()) {
                let offsets = channel.offset.pixels_mut(size);
                for column in columns.clone() {
                    let (pixel, rise) =
                        (row * size.width + column, crate::math::dot(&factors, &window.weights(column, row)));
                    offsets[pixel] += if pin.at(pixel) >= 1.0 { 0.0 } else { rise as f32 };
                }
                channel.activity.include(size, row, columns.clone());
            }
        }
    }
}
