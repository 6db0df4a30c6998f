//! `Analysis`: what a scene measures in a sound at a time, which is its level, its spectrum and its onsets.

use super::fourier::Periodogram;
use super::onsets::OnsetDetector;
use super::samples::Sound;
use crate::base::interrupt::Interrupt;
use crate::media::error::{Cause, MediaError};
use std::path::Path;
use std::sync::Arc;

/// A Hann window of this length averages as many samples as a plain one of 1/29 s, and a low note does not make its
/// result flutter.
const WINDOW_SECONDS: f64 = 1.0 / 15.0;
/// The hertz that a spectrum covers. Below them the window cannot tell notes apart, and above them most MP3s are
/// silent.
const SPECTRUM_RANGE: [f64; 2] = [40.0, 16_000.0];

pub struct Analysis {
    pub sound: Arc<Sound>,
    periodogram: Periodogram,
    /// The first sample of the last window that was transformed, and its powers. A scene often asks for several bands.
    latest: Option<(i64, Vec<f64>)>,
    onsets: OnsetDetector,
}

impl Analysis {
    pub fn new(sound: Arc<Sound>) -> Self {
        let periodogram = Periodogram::new(WINDOW_SECONDS, sound.rate);
        Self { periodogram, latest: None, onsets: OnsetDetector::new(sound.clone()), sound }
    }

    /// Returns the first sample of the window around a time, unless the sound is not playing then. The window is kept
    /// within the sound, so that a tone has its full level from its first frame on.
    fn window_at(&self, time: f64) -> Option<i64> {
        let length = self.periodogram.length() as i64;
        (0..self.sound.length as i64)
            .contains(&self.sample_at(time))
            .then(|| (self.sample_at(time) - length / 2).min(self.sound.length as i64 - length).max(0))
    }

    /// Returns the first sample at or after a time. The margin lets no rounding error in the time change the answer.
    fn sample_at(&self, time: f64) -> i64 {
        (time * f64::from(self.sound.rate) - 1e-4).ceil() as i64
    }

    /// Returns the root mean square.
    pub fn level(&self, time: f64) -> Result<f64, MediaError> {
        let Some(first) = self.window_at(time) else { return Ok(0.0) };
        Ok(self.periodogram.mean_square(&self.sound.mono(first, self.periodogram.length())?).sqrt())
    }

    /// Returns the root mean square of what lies between two frequencies.
    pub fn band_level(&mut self, time: f64, low: f64, high: f64) -> Result<f64, MediaError> {
        let Some(first) = self.window_at(time) else { return Ok(0.0) };
        let powers = match self.latest.take() {
            Some((known, powers)) if known == first => powers,
            _ => self.periodogram.powers(&self.sound.mono(first, self.periodogram.length())?),
        };
        Ok(self.periodogram.band_power(&self.latest.insert((first, powers)).1, low, high).sqrt())
    }

    /// Returns the levels of `count` bands, each of which spans the same musical interval.
    pub fn spectrum(&mut self, time: f64, count: usize) -> Result<Vec<f64>, MediaError> {
        let [lowest, highest] = SPECTRUM_RANGE;
        let edge = |band: usize| lowest * libm::pow(highest / lowest, band as f64 / count as f64);
        (0..count).map(|band| self.band_level(time, edge(band), edge(band + 1))).collect()
    }

    /// Tells whether an onset falls at `from` or after it, and before `to`.
    pub fn has_onset(&mut self, from: f64, to: f64, interrupt: &Interrupt) -> Result<bool, MediaError> {
        let span = self.sample_at(from).max(0)..self.sample_at(to).min(self.sound.length as i64);
        for stretch in self.onsets.stretches(&span) {
            interrupt.check().map_err(|stop| Cause::from(stop).in_file(Path::new("the sound")))?;
            if self.onsets.in_stretch(stretch)?.iter().any(|onset| span.contains(onset)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
