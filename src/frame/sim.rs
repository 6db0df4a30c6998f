//! [`Sim`] is the whole state of a simulation.

use crate::collision::Collisions;
use crate::dynamics;
use crate::world::World;

/// Everything that a frame changes. A copy of it is a snapshot, which replays exactly because the caches come with it.
#[derive(Clone, Default)]
pub struct Sim {
    pub world: World,
    pub collisions: Collisions,
    pub(super) solver: dynamics::SolverState,
}

impl Sim {
    pub fn new(world: World) -> Self {
        Self { world, ..Self::default() }
    }

    /// Goes back to a snapshot. Ids go on counting from where they were, so that none is given out twice.
    pub fn restore(&mut self, snapshot: &Self) {
        let later = std::mem::replace(self, snapshot.clone()).world;
        self.world.keep_counters_of(&later);
        self.world.in_frame = later.in_frame;
    }
}

const _: () = is_send::<Sim>();
const fn is_send<T: Send>() {}
