//! Sums over the pairs of many point bodies: the inverse-square law of gravity and of charges, by
//! [`InverseSquare::forces`] and [`InverseSquare::energy`], and the search for near pairs, by [`NeighborGrid`].

mod barnes_hut;
mod cache;
mod cell;
mod direct;
mod expansion;
mod law;
mod list;
mod multipole;
mod neighbors;
mod opening;
mod partition;
mod point;
mod rounded;
#[cfg(test)]
mod tests;
mod tree;
mod vectors;
mod walk;

pub use cache::TreeCache;
pub use law::InverseSquare;
pub use neighbors::{NeighborGrid, NeighborSearch};
pub use point::PointSource;

use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;

/// Up to this many pairs, or this many bodies that move, the exact sum costs little more than a tree.
const MAX_EXACT_PAIRS: usize = 1 << 20;
const MAX_EXACT_TARGETS: usize = 200;
/// The tree sums in `f32`, whose rounding would exceed a smaller tolerance.
const MIN_TREE_TOLERANCE: f64 = 5e-4;

impl InverseSquare {
    fn is_exact(&self, targets: usize, sources: usize) -> bool {
        self.tolerance < MIN_TREE_TOLERANCE
            || targets <= MAX_EXACT_TARGETS
            || targets.saturating_mul(sources) <= MAX_EXACT_PAIRS
    }

    /// The force of all `sources` on each of the first `targets` of them.
    pub fn forces(
        &self,
        sources: Vec<PointSource>,
        targets: usize,
        cache: &mut TreeCache,
        interrupt: &Interrupt,
    ) -> Result<Vec<Vec3>, Interrupted> {
        if self.is_exact(targets, sources.len()) {
            let mut forces = direct::forces(&sources, targets, self.softening, interrupt)?;
            forces.iter_mut().for_each(|force| *force *= self.constant);
            return Ok(forces);
        }
        let mut forces = barnes_hut::forces(sources, *self, cache, interrupt)?;
        if targets == forces.len() {
            cancel_net_force(&mut forces);
        }
        forces.truncate(targets);
        Ok(forces)
    }

    /// The potential energy of all pairs of which at least one is among the first `targets`.
    pub fn energy(&self, sources: Vec<PointSource>, targets: usize) -> f64 {
        let sum = if self.is_exact(targets, sources.len()) {
            direct::pair_sum(&sources, targets, self.softening)
        } else {
            let sum = |sources| barnes_hut::pair_sum(sources, self.softening, self.tolerance);
            let among_fixed = sum(sources[targets..].to_vec());
            sum(sources) - among_fixed
        };
        0.0 - self.constant * sum
    }
}

/// A tree's errors do not obey Newton's third law. Their sum is taken back from the forces in proportion to their
/// lengths, which keeps the momentum and adds little to any relative error.
fn cancel_net_force(forces: &mut [Vec3]) {
    let length = |force: &Vec3| force.abs().sum();
    let (net, total) = forces.iter().fold((Vec3::zeros(), 0.0), |(net, total), it| (net + it, total + length(it)));
    if total > 0.0 {
        let correction = net / total;
        forces.iter_mut().for_each(|force| *force -= correction * length(force));
    }
}
