//! The sums over many pairs by a tree: [`forces`] and [`pair_sum`].
//!
//! A far cell stands for all its points (Barnes and Hut 1986, "A hierarchical O(N log N) force-calculation algorithm").
//! The tree is walked once for each leaf, whose points share the result (Barnes 1990, "A modified tree code").

use super::cache::TreeCache;
use super::law::InverseSquare;
use super::opening::Opening;
use super::partition::Partition;
use super::point::PointSource;
use super::tree::{Lanes, Leaf, Tree};
use super::vectors::{LANES, dot};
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

/// The sum of constant·sᵢ·sⱼ·d / (d² + softening²)^(3/2) over all j, for each i. d leads from i to j.
pub fn forces(
    sources: Vec<PointSource>,
    InverseSquare { constant, softening, tolerance }: InverseSquare,
    cache: &mut TreeCache,
    interrupt: &Interrupt,
) -> Result<Vec<Vec3>, Interrupted> {
    let tree = cache.tree(&sources, softening);
    let opening = Opening::new(tolerance, softening, &tree);
    let sum = if tree.scale.has_both_signs { sum_all::<true, false> } else { sum_all::<false, false> };
    let (sums, unit) = (sum(&tree, opening, interrupt)?, constant * tree.scale.unit_field());
    drop(tree);
    let mut fields = vec![[0.0; 3]; sources.len()];
    for ([x, y, z, _], indices) in sums.into_iter().flatten().zip(cache.partition().leaf_points()) {
        indices.iter().zip(0..LANES).for_each(|(&index, lane)| fields[index as usize] = [x[lane], y[lane], z[lane]]);
    }
    let force = |(field, source): ([f32; 3], PointSource)| Vec3::from(field.map(f64::from)) * (unit * source.strength);
    Ok(fields.into_iter().zip(sources).map(force).collect())
}

/// The sum of sᵢ·sⱼ / √(d² + softening²) over all pairs.
pub fn pair_sum(sources: Vec<PointSource>, softening: f64, tolerance: f64) -> f64 {
    if sources.is_empty() {
        return 0.0;
    }
    let partition = Partition::new(&sources);
    let tree = Tree::new(&sources, &partition, softening);
    let opening = Opening::new(tolerance, softening, &tree).for_potential();
    let sums = sum_all::<true, true>(&tree, opening, &Interrupt::default()).unwrap_or_default();
    let mut sum = 0.0;
    for ([.., potentials], indices) in sums.into_iter().flatten().zip(partition.leaf_points()) {
        for (potential, &index) in potentials.into_iter().zip(indices) {
            sum += f64::from(potential) * sources[index as usize].strength;
        }
    }
    let coincident = if softening > 0.0 { coincident_products(sources) / softening } else { 0.0 };
    0.5 * sum * tree.scale.length / tree.scale.strength + coincident
}

/// The sum of sᵢ·sⱼ over the pairs that lie in one place. A walk cannot tell those from a point and itself.
fn coincident_products(mut sources: Vec<PointSource>) -> f64 {
    // Adding 0.0 turns a negative zero into a plain one.
    sources.par_sort_by_key(|source| <[u64; 3]>::from(source.position.map(|it| (it + 0.0).to_bits())));
    let add = |(products, sum), source: &PointSource| (products + sum * source.strength, sum + source.strength);
    sources.chunk_by(|a, b| a.position == b.position).map(|group| group.iter().fold((0.0, 0.0), add).0).sum()
}

/// Returns the scaled field and potential at the points of each leaf, in one list for each task.
fn sum_all<const DIPOLES: bool, const POTENTIAL: bool>(
    tree: &Tree,
    opening: Opening,
    interrupt: &Interrupt,
) -> Result<Vec<Vec<[Lanes; 4]>>, Interrupted> {
    let task = |walker: &mut Walker, leaves: &[Leaf]| {
        let (mut results, mut estimate) = (Vec::with_capacity(leaves.len()), f32::INFINITY);
        for leaf in leaves {
            interrupt.check()?;
            dispatch!(level(), simd => {
                results.push(sum_leaf::<_, DIPOLES, POTENTIAL>(simd, walker, leaf, &opening, &mut estimate))
            });
        }
        Ok(results)
    };
    tree.leaves.par_chunks(TASK_LEAVES).map_init(|| Walker::new(tree), task).collect()
}

/// `estimate` is a guess at the field F for which a like error E at each point gives a root mean square of the relative
/// errors of E/F. It is replaced with what is found.
#[inline(always)]
fn sum_leaf<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
    simd: S,
    walker: &mut Walker,
    leaf: &Leaf,
    opening: &Opening,
    estimate: &mut f32,
) -> [Lanes; 4] {
    let targets = leaf.positions.offsets(simd, &leaf.middle);
    loop {
        let sums = walker.sum::<S, DIPOLES, POTENTIAL>(leaf, targets, opening.for_leaf(targets, *estimate));
        let inverse_squares = f32x16::splat(simd, 1.0) / dot(sums.field, sums.field);
        let field = (LANES as f32 / inverse_squares.reduce_sum()).sqrt();
        let is_too_coarse = field < MIN_FIELD_FRACTION * std::mem::replace(estimate, field);
        if !is_too_coarse {
            let [x, y, z] = sums.field;
            return [*x, *y, *z, *sums.potential];
        }
    }
}
