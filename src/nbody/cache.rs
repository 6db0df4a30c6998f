//! [`TreeCache`]: spares sorting the same bodies again while they have moved only a little.
//!
//! Only the partition is kept. Each tree's boxes and moments are found anew, so an old partition costs time and not
//! accuracy.

use super::partition::Partition;
use super::point::PointSource;
use super::tree::Tree;

/// A partition is given up after the volumes of its leaves have grown or shrunk by this factor, on average.
const USUAL_CHANGE: f64 = 1.2;
/// Beyond this factor it is not even used once more.
const MAX_CHANGE: f64 = 1.5;
/// Leaves may also drift into each other without changing, so it serves no more trees than this.
const MAX_USES: u32 = 16;

#[derive(Clone, Default)]
pub struct TreeCache {
    partition: Partition,
    /// The size that each leaf had at first.
    leaf_sizes: Vec<f64>,
    uses_left: u32,
}

impl TreeCache {
    pub(super) fn tree(&mut self, sources: &[PointSource], softening: f64) -> Tree {
        let is_tried = self.uses_left > 0 && self.partition.order.len() == sources.len();
        if is_tried {
            let tree = Tree::new(sources, &self.partition, softening);
            let change = self.mean_change(&tree);
            if change < MAX_CHANGE {
                self.uses_left = if change < USUAL_CHANGE { self.uses_left - 1 } else { 0 };
                return tree;
            }
        }
        self.partition = Partition::new(sources);
        let tree = Tree::new(sources, &self.partition, softening);
        // Bodies that were too fast for one partition will be so for the next, which is therefore not tried again.
        (self.leaf_sizes, self.uses_left) = (tree.leaf_sizes().collect(), if is_tried { 0 } else { MAX_USES - 1 });
        tree
    }

    fn mean_change(&self, tree: &Tree) -> f64 {
        let change =
            |(now, &first): (f64, &f64)| if now == first { 1.0 } else { (now / first).max(first / now).powi(3) };
        tree.leaf_sizes().zip(&self.leaf_sizes).map(change).sum::<f64>() / tree.leaves.len() as f64
    }

    /// That of the last tree.
    pub(super) fn partition(&self) -> &Partition {
        &self.partition
    }
}
