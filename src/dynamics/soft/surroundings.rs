//! [`Surroundings`]: the rigid bodies that a soft island has to do with.

use crate::geometry::Aabb;
use crate::world::Handle;
use std::collections::BTreeMap;

/// Each rigid volume is listed with the index of its body in the rigid solver.
pub struct Surroundings {
    /// The slot of the island's first soft volume.
    pub leader: usize,
    /// The volumes that it is linked to, and the bones of its skins.
    pub attached: BTreeMap<Handle, usize>,
    /// A box around all that its vertices have reached in the frame, and the colliding volumes that may enter that box.
    pub region: Aabb,
    pub near: Vec<(Handle, usize)>,
    /// The `PairSet::growth_count` for which `near` was found.
    pub growth_count: Option<usize>,
}

impl Surroundings {
    pub fn new(leader: usize, region: Aabb, attached: BTreeMap<Handle, usize>) -> Self {
        Self { leader, attached, region, near: Vec::new(), growth_count: None }
    }
}
