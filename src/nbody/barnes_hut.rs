//! The sums over many pairs by a tree: [`forces`] and [`pair_sum`].
//!
//! A far cell stands for all its points (Barnes and Hut 1986, "A hierarchical O(N log N) force-calculation algorithm").
//! The tree is walked once for each leaf, whose points share the result (Barnes 1990, "A modified tree code").

use super::opening::Opening;
use super::partition::{LANES, Partition};
use super::point::PointSource;
use super::tree::{Leaf, Tree};
use super::vectors::dot;
use super::walk::Walker;
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The leaves of one task. Each passes its field on to the next as an estimate, so the number is fixed.
const TASK_LEAVES: usize = 128;
/// A leaf is summed again if its field turns out to be less than this fraction of the estimate.
const MIN_FIELD_FRACTION: f32 = 0.5;
/// A partition is used again until the volumes of its leaves have grown by this factor, on average.
const MAX_LEAF_GROWTH: f64 = 1.2;

/// Spares sorting the same bodies again while they have moved only a little.
#[derive(Default)]
pub struct TreeCache {
    partition: Partition,
    /// The size that each leaf had at first.
    leaf_sizes: Vec<f64>,
}

impl TreeCache {
    fn tree(&mut self, sources: &[PointSource], softening: f64) -> Tree {
        if self.partition.order.len() == sources.len() {
            let tree = Tree::new(sources, &self.partition, softening);
            let growth = |(now, &before): (f64, &f64)| if now > before { (now / before).powi(3) } else { 1.0 };
            if tree.leaf_sizes().zip(&self.leaf_sizes).map(growth).sum::<f64>()
                < MAX_LEAF_GROWTH * tree.leaves.len() as f64
            {
                return tree;
            }
        }
        self.partition = Partition::new(sources);
        let tree = Tree::new(sources, &self.partition, softening);
        self.leaf_sizes = tree.leaf_sizes().collect();
        tree
    }
}

/// The sum of sᵢ·sⱼ·d / (d² + softening²)^(3/2) over all j, for each i. d leads from i to j.
pub fn forces(
    sources: Vec<PointSource>,
    softening: f64,
    tolerance: f64,
    cache: &mut TreeCache,
    interrupt: &Interrupt,
) -> Result<Vec<Vec3>, Interrupted> {
    let (tree, has_both_signs) = (cache.tree(&sources, softening), has_both_signs(&sources));
    let strengths: Vec<f64> = sources.iter().map(|source| source.strength).collect();
    drop(sources);
    let opening = Opening::new(tolerance, softening * tree.scale.length, strengths.len(), has_both_signs);
    let sum = if has_both_signs { sum_all::<true, false> } else { sum_all::<false, false> };
    let sums = sum(&tree, opening, interrupt)?;
    let unit = tree.scale.unit_field();
    drop(tree);
    let (mut forces, mut order) = (vec![Vec3::zeros(); strengths.len()], cache.partition.order.iter());
    for task in sums {
        for ([x, y, z, _], &index) in task.into_iter().zip(&mut order) {
            forces[index as usize] = Vec3::new(x.into(), y.into(), z.into()) * (unit * strengths[index as usize]);
        }
    }
    Ok(forces)
}

/// The sum of sᵢ·sⱼ / √(d² + softening²) over all pairs.
pub fn pair_sum(sources: Vec<PointSource>, softening: f64, tolerance: f64) -> f64 {
    if sources.is_empty() {
        return 0.0;
    }
    let partition = Partition::new(&sources);
    let tree = Tree::new(&sources, &partition, softening);
    let opening = Opening::new(tolerance, softening * tree.scale.length, sources.len(), has_both_signs(&sources));
    let sums = sum_all::<true, true>(&tree, opening.for_potential(), &Interrupt::default()).unwrap_or_default();
    let term = |(sum, &index): (&[f32; 4], &u32)| f64::from(sum[3]) * sources[index as usize].strength;
    0.5 * sums.iter().flatten().zip(&partition.order).map(term).sum::<f64>() * tree.scale.length / tree.scale.strength
}

fn has_both_signs(sources: &[PointSource]) -> bool {
    sources.iter().any(|source| source.strength < 0.0) && sources.iter().any(|source| source.strength > 0.0)
}

/// Returns the scaled field and potential at the tree's points, in one list for each task.
fn sum_all<const DIPOLES: bool, const POTENTIAL: bool>(
    tree: &Tree,
    opening: Opening,
    interrupt: &Interrupt,
) -> Result<Vec<Vec<[f32; 4]>>, Interrupted> {
    let task = |walker: &mut Walker, leaves: &[Leaf]| {
        let (mut results, mut estimate) = (Vec::with_capacity(leaves.len() * LANES), f32::INFINITY);
        for leaf in leaves {
            interrupt.check()?;
            dispatch!(level(), simd => {
                sum_leaf::<_, DIPOLES, POTENTIAL>(simd, walker, tree, leaf, &opening, &mut estimate, &mut results)
            });
        }
        Ok(results)
    };
    tree.leaves.par_chunks(TASK_LEAVES).map_init(Walker::default, task).collect()
}

/// `estimate` is a guess at the field F for which a like error E at each point gives a root mean square of the relative
/// errors of E/F. It is replaced with what is found.
#[inline(always)]
fn sum_leaf<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
    simd: S,
    walker: &mut Walker,
    tree: &Tree,
    leaf: &Leaf,
    opening: &Opening,
    estimate: &mut f32,
    results: &mut Vec<[f32; 4]>,
) {
    let targets = leaf.positions.offsets(simd, &leaf.middle);
    loop {
        let sums = walker.sum::<S, DIPOLES, POTENTIAL>(tree, leaf, targets, opening.for_leaf(targets, *estimate));
        let inverse_squares = f32x16::splat(simd, 1.0) / dot(sums.field, sums.field);
        let field = (LANES as f32 / inverse_squares.reduce_sum()).sqrt();
        let is_too_coarse = field < MIN_FIELD_FRACTION * std::mem::replace(estimate, field);
        if !is_too_coarse {
            let [x, y, z] = sums.field;
            return results.extend((0..leaf.count).map(|lane| [x[lane], y[lane], z[lane], sums.potential[lane]]));
        }
    }
}
