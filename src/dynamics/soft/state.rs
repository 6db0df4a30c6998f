//! [`SoftCoupling`]: the soft part of an island.

use super::island::SoftIsland;
use super::medium::MediumIsland;
use super::surroundings::Surroundings;
use crate::base::math::Vec3;

#[derive(Default)]
pub struct SoftCoupling<'a> {
    pub islands: Vec<SoftIsland<'a>>,
    /// One for each of the last islands, which hold liquids and sand.
    pub(super) media: Vec<MediumIsland<'a>>,
    /// The time from the start of the frame at which their present step ends.
    pub(super) medium_step_end: f64,
    /// One for each soft island.
    pub(super) surroundings: Vec<Surroundings>,
    /// For each member, as in `Histories::supports`. It is empty if there are no soft islands.
    pub(super) supports: Vec<[[Vec3; 2]; 2]>,
}

impl SoftCoupling<'_> {
    /// The index of the first island that holds a medium.
    pub(super) fn first_medium(&self) -> usize {
        self.islands.len() - self.media.len()
    }
}
