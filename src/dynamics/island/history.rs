//! [`Histories`]: what islands remember of their bodies from one frame to the next.

use super::step_rate::StepRateHistory;
use crate::base::math::Vec3;
use crate::world::Handle;
use std::sync::Arc;

/// Where the vertices of a soft volume were when it became still.
pub type StillPositions = Arc<Vec<Vec3>>;

/// Values by volume. Those that a frame does not store again are forgotten.
#[derive(Clone)]
pub struct ByVolume<T>(Vec<(Handle, T)>);

impl<T> Default for ByVolume<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> ByVolume<T> {
    /// It must have been sorted.
    pub fn get(&self, volume: Handle) -> Option<T> {
        self.0.binary_search_by_key(&volume, |entry| entry.0).ok().map(|index| self.0[index].1.clone())
    }

    pub fn push(&mut self, volume: Handle, value: T) {
        self.0.push((volume, value));
    }

    fn sort(&mut self) {
        self.0.sort_by_key(|entry| entry.0);
    }
}

#[derive(Clone, Default)]
pub struct Histories {
    /// That of each mechanism, under its first body.
    pub step_rates: ByVolume<StepRateHistory>,
    /// That of each `EnergyAccount`, under its first body.
    pub energy_errors: ByVolume<f64>,
    /// For each rigid body near a soft one, the linear and angular accelerations that its own contacts and joints gave
    /// it in each of the last two steps, latest first.
    pub supports: ByVolume<[[Vec3; 2]; 2]>,
    pub still_positions: ByVolume<StillPositions>,
}

impl Histories {
    /// Forgets the volumes whose slots are `chosen`.
    pub fn discard(&mut self, chosen: impl Fn(usize) -> bool) {
        let is_kept = |volume: Handle| !chosen(volume.slot as usize);
        self.step_rates.0.retain(|entry| is_kept(entry.0));
        self.energy_errors.0.retain(|entry| is_kept(entry.0));
        self.supports.0.retain(|entry| is_kept(entry.0));
        self.still_positions.0.retain(|entry| is_kept(entry.0));
    }

    /// Keeps only the supports of the volumes whose slots are `chosen`.
    pub fn into_supports(mut self, chosen: impl Fn(usize) -> bool) -> Self {
        self.supports.0.retain(|entry| chosen(entry.0.slot as usize));
        Self { supports: self.supports, ..Self::default() }
    }

    pub fn merged(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for mut part in parts {
            all.step_rates.0.append(&mut part.step_rates.0);
            all.energy_errors.0.append(&mut part.energy_errors.0);
            all.supports.0.append(&mut part.supports.0);
            all.still_positions.0.append(&mut part.still_positions.0);
        }
        all.step_rates.sort();
        all.energy_errors.sort();
        all.supports.sort();
        all.still_positions.sort();
        all
    }
}
