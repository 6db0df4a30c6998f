//! [`FrameContext`]: all that the islands of a frame share. They only read it, and so can run side by side.

use super::graph::IslandGraph;
use super::history::Histories;
use crate::base::interrupt::Interrupt;
use crate::collision::Collisions;
use crate::dynamics::contacts::ContactSolverPool;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub world: &'a World,
    pub collisions: &'a Collisions,
    pub graph: &'a IslandGraph,
    pub histories: &'a Histories,
    pub contact_solvers: &'a ContactSolverPool,
    pub interrupt: &'a Interrupt,
}
