//! How many steps a second an island takes. The script's `dynamic` sets a minimum; contacts ask for more through
//! [`for_contact`], and joints through [`StepRateHistory`].

use crate::dynamics::tuning::{
    CONTACT_REFERENCE_LOAD, CONTACT_STEP_RATE, CONTACT_STEP_RATE_MEMORY_FRAMES, CONTACT_STEPS_PER_FRAME,
    HEAVY_LOAD_BUDGET, MAX_CONTACT_RATE_FACTOR, MAX_STEPS, STEP_COUNT_TOLERANCE, STEP_RATE_MEMORY_FRAMES,
};
use crate::world::Settings;

/// The steps per second that a pair needs to rest under a `load`, which is its acceleration a over the size of the
/// smaller body. `dt` is the length of the frame.
///
/// A contact is a spring whose stiffness is set by the step h, so it sinks by about a·h². A small body needs a shorter
/// step to sink by no greater a fraction of its size than a large one.
pub fn for_contact(load: Option<f64>, dt: f64) -> f64 {
    let Some(load) = load else { return 0.0 };
    let for_load = (CONTACT_STEP_RATE * (load / CONTACT_REFERENCE_LOAD).sqrt())
        .min(MAX_CONTACT_RATE_FACTOR * CONTACT_STEP_RATE.max(CONTACT_STEPS_PER_FRAME / dt));
    for_load.max(CONTACT_STEP_RATE.min(CONTACT_STEPS_PER_FRAME / dt))
}

/// Like [`for_contact`], for an island of so many bodies, in which one may press on a much lighter one. A contact's
/// stiffness goes with the lighter mass, so that takes more steps, as far as the size of the island allows.
pub fn for_heavy_load(load: Option<f64>, heavy_load: impl FnOnce() -> Option<f64>, bodies: usize, dt: f64) -> f64 {
    let (usual, max_factor) = (for_contact(load, dt), HEAVY_LOAD_BUDGET / bodies as f64);
    if max_factor <= 1.0 { usual } else { for_contact(heavy_load(), dt).min(max_factor * usual).max(usual) }
}

/// The steps into which a substep is divided to reach this `rate`, as far as [`MAX_STEPS`] allows.
pub fn steps_per_substep(rate: f64, settings: &Settings) -> u32 {
    let needed = (rate * (settings.dt() / f64::from(settings.substeps)) - STEP_COUNT_TOLERANCE).ceil();
    (needed as u32).min(MAX_STEPS / settings.substeps).max(1)
}

/// The highest step rate that a mechanism asked for in recent frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepRateHistory {
    /// The highest rate in the present span of [`STEP_RATE_MEMORY_FRAMES`] frames, and in the span before.
    peaks: [f64; 2],
    age: u32,
}

impl StepRateHistory {
    pub fn rate(&self) -> f64 {
        self.peaks[0].max(self.peaks[1])
    }

    pub fn record(&mut self, rate: f64) {
        self.peaks[0] = self.peaks[0].max(rate);
    }

    /// A mechanism that rests on something loses energy anyway, and so has no need of a constant step.
    pub fn end_frame(&mut self, has_contacts: bool) {
        self.age += if has_contacts { STEP_RATE_MEMORY_FRAMES / CONTACT_STEP_RATE_MEMORY_FRAMES } else { 1 };
        if self.age >= STEP_RATE_MEMORY_FRAMES {
            (self.peaks, self.age) = ([0.0, self.peaks[0]], 0);
        }
    }
}
