//! `Registers`: where `direct/` keeps the vectors and handles of the expression that it is evaluating.

use crate::base::math::Vec3;
use crate::world::Handle;
use std::cell::Cell;

const COUNT: usize = 64;

pub struct Registers {
    vectors: [Cell<Vec3>; COUNT],
    handles: [Cell<Option<Handle>>; COUNT],
    used: Cell<usize>,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            vectors: std::array::from_fn(|_| Cell::default()),
            handles: std::array::from_fn(|_| Cell::default()),
            used: Cell::new(0),
        }
    }
}

/// An index has 64 bits on every target, like the numbers whose place it takes in an operand.
impl Registers {
    pub fn clear(&self) {
        self.used.set(0);
    }

    #[inline(always)]
    pub fn add_vector(&self, vector: Vec3) -> Option<u64> {
        let index = self.used.replace(self.used.get() + 1);
        self.vectors.get(index)?.set(vector);
        Some(index as u64)
    }

    #[inline(always)]
    pub fn add_handle(&self, handle: Handle) -> Option<u64> {
        let index = self.used.replace(self.used.get() + 1);
        self.handles.get(index)?.set(Some(handle));
        Some(index as u64)
    }

    #[inline(always)]
    pub fn vector(&self, index: u64) -> Vec3 {
        self.vectors[index as usize].get()
    }

    #[inline(always)]
    pub fn handle(&self, index: u64) -> Option<Handle> {
        self.handles[index as usize].get()
    }
}
