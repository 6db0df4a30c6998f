//! `OnsetDetector` finds the samples at which notes and drum strokes begin.
//!
//! The method is SuperFlux (Böck and Widmer 2013, "Maximum filter vibrato suppression for onset detection"): an onset
//! is a peak in the rise of a logarithmic spectrum. The spectrum's window is longer than a frame of the scene, so each
//! peak is then moved to where the waveform's energy jumps. All of it is local, so a sound is searched one stretch at a
//! time.

use super::fourier::Periodogram;
use super::samples::Sound;
use crate::media::error::MediaError;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const WINDOW_SECONDS: f64 = 0.046;
/// A hop is the step from one spectrum to the next. The other times in this file are in hops.
const HOPS_PER_SECOND: u32 = 200;
const STRETCH: i64 = 200;
/// The spectrum rises in comparison with the one this much earlier.
const LAG: usize = 3;
/// A peak is the greatest rise within this distance.
const PEAK_RADIUS: usize = 8;
/// A peak must stand out from the rises within this distance.
const CONTEXT_RADIUS: usize = 20;
/// How far from its peak an onset may lie.
const SEARCH_RADIUS: usize = 5;

const BANDS_PER_OCTAVE: f64 = 24.0;
const BAND_RANGE: [f64; 2] = [30.0, 16_000.0];
/// A band counts for little below this part of the sound's peak, which is −50 dB.
const FLOOR: f64 = 0.003;
/// The rise, in decades summed over the bands, by which a peak must pass `CONTEXT_FACTOR` times the median around it.
const THRESHOLD: f64 = 1.5;
const CONTEXT_FACTOR: f64 = 2.5;
/// A note that is cut off spreads over the spectrum as one that starts does, but leaves less than this part of the
/// energy.
const ENDING_RATIO: f64 = 0.2;
/// Onsets are placed this much later, so that one on the border of two frames never falls into the earlier one.
const DELAY_SECONDS: f64 = 0.002;

pub struct OnsetDetector {
    sound: Arc<Sound>,
    periodogram: Periodogram,
    /// In samples.
    hop: usize,
    /// The first bin of each band, and the one after the last band.
    band_edges: Vec<usize>,
    /// The onsets whose peaks lie in each stretch that has been searched.
    found: BTreeMap<i64, Vec<i64>>,
}

impl OnsetDetector {
    pub fn new(sound: Arc<Sound>) -> Self {
        let periodogram = Periodogram::new(WINDOW_SECONDS, sound.rate);
        let highest = BAND_RANGE[1].min(0.5 * f64::from(sound.rate));
        let pitches = (0..).map(|step| BAND_RANGE[0] * libm::exp2(f64::from(step) / BANDS_PER_OCTAVE));
        let to_bin = |hertz: f64| (hertz / periodogram.bin_width()).round() as usize;
        let mut band_edges: Vec<usize> = pitches.take_while(|&hertz| hertz <= highest).map(to_bin).collect();
        band_edges.dedup();
        Self { hop: (sound.rate / HOPS_PER_SECOND) as usize, sound, periodogram, band_edges, found: BTreeMap::new() }
    }

    /// Returns the numbers of the stretches that may hold onsets among these samples.
    pub fn stretches(&self, samples: &Range<i64>) -> Range<i64> {
        if samples.is_empty() {
            return 0..0;
        }
        let (reach, length) = (((SEARCH_RADIUS + 1) * self.hop) as i64, STRETCH * self.hop as i64);
        (samples.start - reach).div_euclid(length)..(samples.end + reach) / length + 1
    }

    pub fn in_stretch(&mut self, stretch: i64) -> Result<&[i64], MediaError> {
        if !self.found.contains_key(&stretch) {
            self.found.insert(stretch, self.search(stretch * STRETCH)?);
        }
        Ok(&self.found[&stretch])
    }

    fn search(&self, first_hop: i64) -> Result<Vec<i64>, MediaError> {
        let rises = self.rises(first_hop - CONTEXT_RADIUS as i64, STRETCH as usize + 2 * CONTEXT_RADIUS)?;
        let peaks = (first_hop..).zip(rises.windows(2 * CONTEXT_RADIUS + 1)).filter(|(_, around)| is_peak(around));
        peaks.filter_map(|(hop, _)| self.locate(hop * self.hop as i64).transpose()).collect()
    }

    /// Returns the spectral flux Σₖ max(0, L(n, k) − max L(n − LAG, k − 1 … k + 1)) at `count` hops n, where L is the
    /// logarithm of the level in band k. The inner maximum keeps a vibrato from counting as a rise.
    fn rises(&self, first_hop: i64, count: usize) -> Result<Vec<f64>, MediaError> {
        let length = self.periodogram.length();
        let first = (first_hop - LAG as i64) * self.hop as i64 - length as i64 / 2;
        let samples = self.sound.mono(first, (count + LAG - 1) * self.hop + length)?;
        let floor = (FLOOR * f64::from(self.sound.peak)).max(f64::MIN_POSITIVE);
        let log_levels = |window: &[f64]| -> Vec<f64> {
            let powers = self.periodogram.powers(window);
            let levels = self.band_edges.windows(2).map(|band| powers[band[0]..band[1]].iter().sum::<f64>().sqrt());
            levels.map(|level| libm::log10(1.0 + level / floor)).collect()
        };
        let spectra: Vec<Vec<f64>> = samples.windows(length).step_by(self.hop).map(log_levels).collect();
        let rise = |(earlier, later): (&Vec<f64>, &Vec<f64>)| {
            let around = |band: usize| earlier[band.saturating_sub(1)..earlier.len().min(band + 2)].iter().copied();
            let rises = later.iter().enumerate().map(|(band, level)| level - around(band).fold(0.0, f64::max));
            rises.map(|rise| rise.max(0.0)).sum()
        };
        Ok(spectra.iter().zip(&spectra[LAG..]).map(rise).collect())
    }

    /// Returns the sample near a peak at which the energy grows by the greatest factor, unless a note ends there.
    fn locate(&self, peak: i64) -> Result<Option<i64>, MediaError> {
        let (hop, reach) = (self.hop, SEARCH_RADIUS * self.hop);
        let margin = 7 * hop;
        let first = peak - (reach + margin) as i64;
        let samples = self.sound.mono(first - 1, 2 * (reach + margin) + 1)?;
        // Differences stress the high frequencies, in which an attack is sharpest.
        let slopes = RunningEnergy::of(samples.windows(2).map(|pair| pair[1] - pair[0]));
        // The floor keeps the faint echo that MP3 puts before an attack from counting as its start.
        let floor = 0.3 * slopes.mean(0..2 * (reach + margin)) + f64::MIN_POSITIVE;
        let growth = |at: usize| slopes.mean(at..at + hop) / (slopes.mean(at - 2 * hop..at) + floor);
        let candidates = (margin..margin + 2 * reach).map(|at| (at, growth(at)));
        let (onset, _) = candidates.fold((margin, 0.0), |best, next| if next.1 >= best.1 { next } else { best });

        let middle = reach + margin;
        let fades = |energy: &RunningEnergy| {
            energy.mean(middle + 3 * hop..middle + 9 * hop) < ENDING_RATIO * energy.mean(0..middle - 6 * hop)
        };
        let is_ending = fades(&slopes) && fades(&RunningEnergy::of(samples[1..].iter().copied()));
        let delay = (DELAY_SECONDS * f64::from(self.sound.rate)) as i64;
        Ok((!is_ending).then_some((first + onset as i64 + delay).max(0)))
    }
}

/// Tells whether the middle one of these rises is a peak. Of equal ones, the first is.
fn is_peak(rises: &[f64]) -> bool {
    let (before, rise, after) = (&rises[..CONTEXT_RADIUS], rises[CONTEXT_RADIUS], &rises[CONTEXT_RADIUS + 1..]);
    let median = || *rises.to_vec().select_nth_unstable_by(CONTEXT_RADIUS, f64::total_cmp).1;
    before.iter().rev().take(PEAK_RADIUS).all(|&other| other < rise)
        && after.iter().take(PEAK_RADIUS).all(|&other| other <= rise)
        && rise >= THRESHOLD + CONTEXT_FACTOR * median()
}

/// The sum of the squares of a signal up to each of its samples.
struct RunningEnergy(Vec<f64>);

impl RunningEnergy {
    fn of(signal: impl Iterator<Item = f64>) -> Self {
        let sums = signal.scan(0.0, |sum, value| {
            *sum += value * value;
            Some(*sum)
        });
        Self([0.0].into_iter().chain(sums).collect())
    }

    fn mean(&self, samples: Range<usize>) -> f64 {
        (self.0[samples.end] - self.0[samples.start]) / samples.len() as f64
    }
}
