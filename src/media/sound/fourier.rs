//! `Periodogram` tells how the power of a short stretch of sound is spread over frequency.
//!
//! It has a Fourier transform of its own, because those of the usual crates take their sines from the system, and so
//! differ from one machine to another.

use nalgebra::Complex;
use std::f64::consts::{PI, TAU};

pub struct Periodogram {
    /// A Hann window, scaled so that its squares sum to 1.
    window: Vec<f64>,
    /// exp(−2πi·k/N) for k below N/2, where N is the size of the transform.
    twiddles: Vec<Complex<f64>>,
    rate: f64,
}

impl Periodogram {
    pub fn new(seconds: f64, rate: u32) -> Self {
        let length = (seconds * f64::from(rate)).round() as usize;
        // The squares of sin² have a mean of 3/8.
        let scale = (8.0 / (3.0 * length as f64)).sqrt();
        let sines = (0..length).map(|index| libm::sin(PI * (index as f64 + 0.5) / length as f64));
        let size = length.next_power_of_two();
        let twiddles = (0..size / 2).map(|index| libm::sincos(-TAU * index as f64 / size as f64));
        Self {
            window: sines.map(|sine| scale * sine * sine).collect(),
            twiddles: twiddles.map(|(sin, cos)| Complex::new(cos, sin)).collect(),
            rate: rate.into(),
        }
    }

    /// The number of samples that it looks at.
    pub fn length(&self) -> usize {
        self.window.len()
    }

    /// The hertz from one bin to the next.
    pub fn bin_width(&self) -> f64 {
        self.rate / (2 * self.twiddles.len()) as f64
    }

    fn windowed<'a>(&'a self, samples: &'a [f64]) -> impl Iterator<Item = f64> {
        samples.iter().zip(&self.window).map(|(sample, weight)| sample * weight)
    }

    pub fn mean_square(&self, samples: &[f64]) -> f64 {
        self.windowed(samples).map(|value| value * value).sum()
    }

    /// Returns the power in each bin, from 0 Hz to half the sample rate. With the first and the last counted by half,
    /// they sum to `mean_square` (Parseval's theorem).
    pub fn powers(&self, samples: &[f64]) -> Vec<f64> {
        let size = 2 * self.twiddles.len();
        let mut values = vec![Complex::new(0.0, 0.0); size];
        for (index, value) in self.windowed(samples).enumerate() {
            values[index.reverse_bits() >> (usize::BITS - size.ilog2())].re = value;
        }
        // The radix-2 transform of Cooley and Tukey (1965), by decimation in time.
        for half in (0..size.ilog2()).map(|stage| 1 << stage) {
            for group in values.chunks_exact_mut(2 * half) {
                let (evens, odds) = group.split_at_mut(half);
                let twiddles = self.twiddles.iter().step_by(size / (2 * half));
                for ((even, odd), twiddle) in evens.iter_mut().zip(odds).zip(twiddles) {
                    let turned = *odd * twiddle;
                    (*even, *odd) = (*even + turned, *even - turned);
                }
            }
        }
        values[..=size / 2].iter().map(|value| 2.0 * value.norm_sqr() / size as f64).collect()
    }

    /// Sums `powers` between two frequencies. A bin that an end cuts counts in proportion.
    pub fn band_power(&self, powers: &[f64], low: f64, high: f64) -> f64 {
        let [low, high] = [low, high].map(|hertz| (hertz / self.bin_width()).min((powers.len() - 1) as f64));
        let share = |bin: usize| high.min(bin as f64 + 0.5) - low.max(bin as f64 - 0.5);
        (low.round() as usize..=high.round() as usize).map(|bin| powers[bin] * share(bin)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bands_of_any_signal_add_up_to_its_mean_square() {
        let periodogram = Periodogram::new(0.03, 8000);
        let samples: Vec<f64> = (0..240).map(|index| 0.3 + libm::sin(f64::from(index * index))).collect();
        let powers = periodogram.powers(&samples);
        let sum: f64 = [0.0, 3.0, 777.7, 1e9].windows(2).map(|it| periodogram.band_power(&powers, it[0], it[1])).sum();
        assert!((sum - periodogram.mean_square(&samples)).abs() < 1e-12);
    }
}
