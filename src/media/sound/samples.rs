//! `Sound`: a row of samples, which come from a file or were computed. Silence lies before and after it.

use super::decoder::{SoundFile, Stereo};
use crate::base::files::Files;
use crate::base::interrupt::Interrupt;
use crate::base::locked::Locked;
use crate::media::error::MediaError;
use std::path::{Path, PathBuf};
use std::sync::Arc;

enum Store {
    File(PathBuf, Box<Locked<SoundFile>>),
    Computed(Vec<f32>),
}

/// The thread that writes a film's sound track shares it with the script.
pub struct Sound {
    store: Store,
    /// Samples a second.
    pub rate: u32,
    /// In samples.
    pub length: u64,
    /// The greatest magnitude of any sample.
    pub peak: f32,
}

impl Sound {
    /// The rate of a sound that a script computes. All the usual frame rates divide it.
    pub const COMPUTED_RATE: u32 = 48_000;

    pub fn open(files: Arc<dyn Files>, path: &Path, interrupt: &Interrupt) -> Result<Self, MediaError> {
        let file = SoundFile::open(files, path, interrupt).map_err(|cause| cause.in_file(path))?;
        let SoundFile { rate, length, peak, .. } = file;
        Ok(Self { store: Store::File(path.into(), Box::new(file.into())), rate, length, peak })
    }

    pub fn computed(samples: Vec<f32>) -> Self {
        let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        Self { length: samples.len() as u64, store: Store::Computed(samples), rate: Self::COMPUTED_RATE, peak }
    }

    pub fn duration(&self) -> f64 {
        self.length as f64 / f64::from(self.rate)
    }

    /// Returns `count` samples, from number `first` on.
    pub(super) fn stereo(&self, first: i64, count: usize) -> Result<Vec<Stereo>, MediaError> {
        let mut samples = vec![[0.0; 2]; count];
        let [start, end] = [first, first.saturating_add(count as i64)].map(|at| at.clamp(0, self.length as i64));
        if start < end {
            let inside = &mut samples[(start - first) as usize..(end - first) as usize];
            match &self.store {
                Store::File(path, file) => file.lock().read(start as u64, inside).map_err(|it| it.in_file(path))?,
                Store::Computed(all) => {
                    inside.iter_mut().zip(&all[start as usize..]).for_each(|(out, &sample)| *out = [sample; 2]);
                }
            }
        }
        Ok(samples)
    }

    /// Does the same, with the channels averaged.
    pub(super) fn mono(&self, first: i64, count: usize) -> Result<Vec<f64>, MediaError> {
        Ok(self.stereo(first, count)?.iter().map(|&[left, right]| 0.5 * (f64::from(left) + f64::from(right))).collect())
    }
}
