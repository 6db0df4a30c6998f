//! `Medium`: what makes a set of particles a liquid or sand.

use crate::base::locked::Locked;
use crate::geometry::{Isosurface, volume_per_point};
use crate::pic::{GRAINS_PER_CELL, History};
use std::sync::Arc;

/// All particles of a medium have the same mass, and each stands for the same volume.
#[derive(Clone, Debug)]
pub struct Medium {
    /// The distance between particles at rest, in metres.
    pub grain: f64,
    pub kind: MediumKind,
    /// The solver's velocity gradient at each particle, in 1/s. It may be shorter than the list of particles.
    pub velocity_gradients: Vec<[[f32; 3]; 3]>,
    /// What else the solver keeps from frame to frame.
    pub history: Arc<History>,
    /// Whether its particles fill an area of a flat scene. While it has any, a frame refuses to run unless this agrees
    /// with `yes planar`.
    pub is_flat: bool,
    /// Whether it has yet to give way to the bodies that it was made around, as it does in its first frame.
    pub(super) is_new: bool,
    pub(in crate::world) surface: SurfaceCache,
}

/// The surface that was found last, with a hash of all that it depends on. A copy starts empty.
#[derive(Debug, Default)]
pub(in crate::world) struct SurfaceCache(Locked<Option<(u64, Arc<Isosurface>)>>);

impl Clone for SurfaceCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SurfaceCache {
    pub fn get_or_make(&self, key: u64, make: impl FnOnce() -> Isosurface) -> Arc<Isosurface> {
        // The lock is not held meanwhile, since `make` waits for other threads.
        let known = self.0.lock().take().filter(|(known, _)| *known == key);
        let entry = known.unwrap_or_else(|| (key, Arc::new(make())));
        self.0.lock().insert(entry).1.clone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MediumKind {
    /// The dynamic viscosity is in Pa·s.
    Liquid { viscosity: f64 },
    /// The angle of repose is in radians.
    Sand { repose: f64 },
}

impl MediumKind {
    pub const WATER: Self = Self::Liquid { viscosity: 0.001 };
    pub const DRY_SAND: Self = Self::Sand { repose: 0.55 };

    pub fn name(self) -> &'static str {
        match self {
            Self::Liquid { .. } => "liquid",
            Self::Sand { .. } => "sand",
        }
    }

    /// In kg/m³: that of water, or the bulk density of dry sand with the air between its grains.
    pub(super) fn default_density(self) -> f64 {
        match self {
            Self::Liquid { .. } => 1000.0,
            Self::Sand { .. } => 1600.0,
        }
    }
}

impl Medium {
    /// The side of a cell of the solver's grid.
    pub fn cell(&self) -> f64 {
        GRAINS_PER_CELL * self.grain
    }

    /// In m³.
    pub fn particle_volume(&self) -> f64 {
        volume_per_point(self.grain, self.is_flat)
    }
}
