//! [`SoftCoupling`]: the soft part of an island.

use super::island::SoftIsland;
use super::surroundings::Surroundings;
use crate::base::math::Vec3;

#[derive(Default)]
pub struct SoftCoupling<'a> {
    pub islands: Vec<SoftIsland<'a>>,
    /// One for each soft island.
    pub(super) surroundings: Vec<Surroundings>,
    /// For each member, as in `Histories::supports`. It is empty if there are no soft islands.
    pub(super) supports: Vec<[[Vec3; 2]; 2]>,
}
