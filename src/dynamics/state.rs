//! [`SolverState`]: what the solver keeps from frame to frame.

use super::contacts::ContactSolverPool;
use super::fields::TreeCaches;
use super::island::{Histories, IslandGraph};
use super::soft::ElasticCache;
use crate::world::World;

#[derive(Clone, Default)]
pub struct SolverState {
    pub(super) graph: IslandGraph,
    pub(super) histories: Histories,
    pub(super) contact_solvers: ContactSolverPool,
    pub(super) elastic_cache: ElasticCache,
    pub(super) trees: TreeCaches,
}

impl SolverState {
    /// Follows the volumes that have changed. It must be called before the world's dirty slots are cleared.
    pub fn sync(&mut self, world: &World) {
        self.graph.sync(world);
        self.elastic_cache.remove_changed(world);
    }

    /// The slots of the dynamic rigid volumes that are not asleep.
    pub fn awake(&self) -> &[usize] {
        &self.graph.awake
    }
}
