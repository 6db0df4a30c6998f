//! What a [`Flow`] holds.
//!
//! Scripts see the flow at each pixel, whereas the solver keeps it on the faces of its own cells. Going back and forth
//! would smooth it, so what a script or a brush changes is collected apart, and added to the faces once a frame.

use super::super::premultiplied::Premultiplied;
use super::super::{Border, Plane};
use super::conservation::Balance;
use super::departures::Departures;
use super::solver::{FlowSettings, Solver};
use super::walls::Walls;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub settings: FlowSettings,
    /// The side of a cell in pixels, if the script chose it.
    pub cell: Option<f64>,
    pub(super) is_dynamic: bool,
    /// The flow that the script last wrote at each pixel. Pinned pixels keep it.
    pub(super) written: [Plane; 2],
    /// The part of the flow that the solver has not yet taken over. Without a solver, it is all of it.
    pub(super) pending: [Plane; 2],
    pub force: [Plane; 2],
    pub persistent_force: [Plane; 2],
    pub(super) solver: Option<Arc<Solver>>,
    /// Whether the script has replaced the whole flow since the solver's last frame.
    pub(super) is_replaced: bool,
    /// Whether the pins, or the flow under them, have changed since the solver's last frame.
    pub(super) have_pins_changed: bool,
    /// One for each quantity that is carried, while nothing enters or leaves.
    pub(super) balances: Vec<Balance>,
    pub(super) readings: Readings,
    pub(super) cache: Cache,
}

/// What scripts read at each pixel, once they have asked for it.
#[derive(Clone, Debug, Default)]
pub(super) struct Readings {
    /// The flow without `pending`.
    pub velocity: OnceLock<[Plane; 2]>,
    pub curl: OnceLock<Plane>,
    pub pressure: OnceLock<Plane>,
}

/// What is kept between frames only to save time. A snapshot leaves it behind.
#[derive(Debug, Default)]
pub(super) struct Cache {
    pub copies: Premultiplied,
    /// The walls, and the border for which they were found.
    pub walls: Option<(Border, Option<Walls>)>,
    /// The departures of a flow that is not dynamic, and the length of the frame for which they were found.
    pub steady: Option<(f64, Departures)>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Flow {
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    /// Whether it has settings that only a dynamic flow heeds, and is not one.
    pub fn has_idle_settings(&self) -> bool {
        let FlowSettings { viscosity, swirl, rise, .. } = self.settings;
        !self.is_dynamic && ([viscosity, swirl, rise] != [0.0; 3] || !self.force.iter().all(Plane::is_zero))
    }

    pub fn can_move(&self) -> bool {
        self.is_dynamic || !self.pending.iter().all(Plane::is_zero)
    }

    pub fn note_pins_changed(&mut self) {
        (self.have_pins_changed, self.cache.walls, self.cache.steady) = (true, None, None);
        self.readings = Readings::default();
    }

    /// The solver, unless what it holds has been replaced.
    pub(super) fn current_solver(&self) -> Option<&Solver> {
        self.solver.as_deref().filter(|_| !self.is_replaced)
    }
}
