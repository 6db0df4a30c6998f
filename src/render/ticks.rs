//! [`Ticks`], the round numbers that label an axis of a plot or a figure.

use crate::world::props::ShortNumber;

pub struct Ticks {
    step: f64,
    range: [f64; 2],
}

impl Ticks {
    /// Chooses a step near `spacing` that is 1, 2 or 5 times a power of ten.
    pub fn with_spacing(spacing: f64, range: [f64; 2]) -> Self {
        let power = libm::exp10(libm::log10(spacing).floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power * 1.4 > spacing).unwrap_or(10.0);
        Self { step: factor * power, range }
    }

    /// Returns the multiples of the step within the range. Adding 0.0 turns a negative zero into a plain one.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let first = (self.range[0] / self.step).ceil();
        (0..1000)
            .map(move |count| (first + f64::from(count)) * self.step + 0.0)
            .take_while(|&value| value <= self.range[1])
    }

    pub fn label(&self, value: f64) -> String {
        let text = if value.abs() >= 1e6 && self.step >= 1e4 {
            format!("{:e}", ShortNumber(value).to_string().parse().unwrap_or(value))
        } else {
            ShortNumber(value).to_string()
        };
        text.replacen('-', "−", usize::from(value < 0.0))
    }
}
