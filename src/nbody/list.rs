//! [`List`]: a list of numbers to which the chosen lanes of a vector are added without a branch.

use super::vectors::LANES;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

#[derive(Default)]
pub struct List {
    /// The numbers, and spare room after them.
    pub entries: Vec<u32>,
    pub count: usize,
}

impl List {
    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        &self.entries[..self.count]
    }

    /// There must be room for all of the vector.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, values: u32x16<S>, lanes: u16) {
        let chosen = values.compress(mask32x16::from_bitmask(values.simd, lanes.into()));
        chosen.store_slice(&mut self.entries[self.count..][..LANES]);
        self.count += lanes.count_ones() as usize;
    }
}
