//! [`Timings`] sums the time that each part of the frame takes and the solver's work, for `--stats`.

use crate::dynamics::SolverStats;
use std::time::Duration;

/// The parts of a frame that `--stats` tells apart.
#[derive(Clone, Copy)]
pub enum TimingCategory {
    Callbacks,
    Limits,
    Brushes,
    Volumes,
    Images,
    Collisions,
    Display,
}

#[derive(Default)]
pub struct Timings {
    durations: [Duration; Timings::NAMES.len()],
    pub solver: SolverStats,
}

impl Timings {
    const NAMES: [&str; 7] =
        ["callbacks", "forces and limits", "brushes", "volume dynamics", "image dynamics", "contact events", "display"];

    pub(super) fn add(&mut self, category: TimingCategory, time: Duration) {
        self.durations[category as usize] += time;
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        Self::NAMES.into_iter().zip(self.durations)
    }
}
