//! The sums over many pairs by a tree: [`forces`] and [`pair_sum`].
//!
//! A far cell stands for all its points (Barnes and Hut 1986, "A hierarchical O(N log N) force-calculation algorithm").
//! The tree is walked once for each group of nearby points, which share the result (Barnes 1990, "A modified tree
//! code"). A cell is opened if its error may be more than a small part of the group's own field, as in Springel 2005,
//! "The cosmological simulation code GADGET-2". That holds the tolerance even where large forces nearly cancel.

use super::interactions::{Interactions, LANES, Multipole, Scale, Sums};
use super::point::PointSource;
use super::tree::{Cell, Tree, fifth_root};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::{Vec3, greater, lesser};
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;
use rayon::prelude::*;

/// The most points in a group. Larger groups share a walk among more points, but need more sources.
const GROUP_POINTS: usize = 8 * LANES;
/// The groups of one task. Each passes its field on to the next as an estimate, so the number is fixed.
const TASK_GROUPS: usize = 32;
/// The estimate of a cell's error, relative to the field, may be this times tolerance^(3/2). The law is found by trial on spheres,
/// discs, clumps, lines and neutral plasmas.
const ERROR_BOUND_FACTOR: f64 = 130.0;
/// It holds as it is up to this many points, and must be this much tighter if strengths are of both signs.
const TRIED_POINTS: f64 = 20_000.0;
const CANCELLING_SHARE: f64 = 0.5;
/// Beyond this tolerance the law fails, and there is little time left to save.
const MAX_TOLERANCE: f64 = 0.02;
/// A group is summed again if its field turns out to be less than this fraction of the estimate.
const MIN_FIELD_FRACTION: f64 = 0.5;
/// A quadrupole is left out if its field is below this part of the error that a cell is allowed.
const QUADRUPOLE_SHARE: f64 = 0.06;
/// This many of a cell's radii are added to the distance at which it is opened.
const RADIUS_MARGIN: f64 = 0.6;
/// A cell that is nearer than this many of its radii is always opened, since its series may not converge.
const MIN_DISTANCE_RADII: f64 = 0.85;
/// A cell is never opened beyond this many radii, divided by the cube root of the tolerance. Where the field vanishes, as
/// in a crystal, the sum would else take in every pair.
const MAX_DISTANCE_RADII: f64 = 4.0;

struct Summation {
    tree: Tree,
    /// The cells whose points share a walk.
    groups: Vec<Cell>,
    scale: Scale,
    multipoles: Vec<Multipole>,
    has_both_signs: bool,
    may_drop_quadrupoles: bool,
    softening: f64,
    /// Softening smooths a cell's field as distance does, so this is taken off the squared distance that a cell needs.
    smoothed_square: f64,
    /// The estimate of a cell's error that is allowed, as a fraction of the field.
    allowed_estimate: f64,
    max_distance_radii: f64,
}

/// One thread's working memory.
#[derive(Default)]
struct Walker {
    queue: Vec<u32>,
    accepted: Vec<u32>,
    leaves: Vec<u32>,
    interactions: Interactions,
    sums: [Sums; GROUP_POINTS / LANES],
}

/// The sum of sᵢ·sⱼ·d / (d² + softening²)^(3/2) over all j, for each i. d leads from i to j.
pub fn forces(
    sources: Vec<PointSource>,
    softening: f64,
    tolerance: f64,
    interrupt: &Interrupt,
) -> Result<Vec<Vec3>, Interrupted> {
    let summation = Summation::new(sources, softening, tolerance);
    let fields = summation.run::<false>(interrupt)?;
    let Summation { tree: Tree { points, order, cells, .. }, scale, multipoles, .. } = summation;
    drop((cells, multipoles));
    let (mut forces, unit) = (vec![Vec3::zeros(); points.len()], scale.unit_field());
    for ((&[x, y, z, _], point), index) in fields.iter().flatten().zip(points).zip(order) {
        forces[index as usize] = Vec3::new(x.into(), y.into(), z.into()) * (unit * point.strength);
    }
    Ok(forces)
}

/// The sum of sᵢ·sⱼ / √(d² + softening²) over all pairs.
pub fn pair_sum(sources: Vec<PointSource>, softening: f64, tolerance: f64) -> f64 {
    if sources.is_empty() {
        return 0.0;
    }
    // A point has a potential in its own cell, so that cell must be opened however small it is. An energy is
    // compared with others that are nearly equal, so it keeps all quadrupoles.
    let summation = Summation {
        smoothed_square: 0.0,
        may_drop_quadrupoles: false,
        ..Summation::new(sources, softening, tolerance)
    };
    let sums = summation.run::<true>(&Interrupt::default()).unwrap_or_default();
    let terms =
        sums.iter().flatten().zip(&summation.tree.points).map(|(sum, point)| f64::from(sum[3]) * point.strength);
    0.5 * terms.sum::<f64>() * summation.scale.length / summation.scale.strength
}

impl Summation {
    fn new(sources: Vec<PointSource>, softening: f64, tolerance: f64) -> Self {
        let tolerance = tolerance.min(MAX_TOLERANCE);
        let (least, greatest) = sources
            .iter()
            .fold((0.0f64, 0.0f64), |(least, greatest), it| (least.min(it.strength), greatest.max(it.strength)));
        let mut tree = Tree::new(sources);
        let (mut groups, mut radii, mut stack) = (Vec::new(), Vec::new(), vec![0]);
        while let Some(index) = stack.pop() {
            let cell = &tree.cells[index];
            if cell.count as usize > GROUP_POINTS {
                stack.extend([index + cell.second_child as usize, index + 1]);
            } else {
                groups.push(*cell);
                radii.push(cell.half.max());
            }
        }
        let middle = radii.len() / 2;
        let typical = radii.select_nth_unstable_by(middle, f64::total_cmp).1.max(softening);
        let inverse = |size: f64| if size > 0.0 { 1.0 / size } else { 1.0 };
        let length = inverse(if typical > 0.0 { typical } else { tree.cells[0].half.max() });
        let has_both_signs = least < 0.0 && greatest > 0.0;
        // In a deep tree, and where charges cancel, more cells are near the bound, and their errors add up.
        let depth_share = (TRIED_POINTS / tree.points.len() as f64).min(1.0).sqrt().sqrt();
        let share = depth_share * if has_both_signs { CANCELLING_SHARE } else { 1.0 };
        let scale = Scale { length, strength: inverse(greatest.max(-least)) };
        Self {
            scale,
            multipoles: std::mem::take(&mut tree.moments)
                .iter()
                .map(|moments| Multipole::new(moments, scale))
                .collect(),
            has_both_signs,
            may_drop_quadrupoles: !has_both_signs,
            max_distance_radii: MAX_DISTANCE_RADII / libm::cbrt(tolerance),
            tree,
            groups,
            softening,
            smoothed_square: softening * softening,
            allowed_estimate: ERROR_BOUND_FACTOR * tolerance * tolerance.sqrt() * share,
        }
    }

    /// Returns the scaled sums at the tree's points, in one list for each task.
    fn run<const POTENTIAL: bool>(&self, interrupt: &Interrupt) -> Result<Vec<Vec<[f32; 4]>>, Interrupted> {
        let task = |walker: &mut Walker, groups: &[Cell]| {
            let mut results = Vec::with_capacity(groups.iter().map(|group| group.points().len()).sum());
            let mut estimate = f64::INFINITY;
            for group in groups {
                interrupt.check()?;
                loop {
                    let field =
                        dispatch!(level(), simd => self.sum_group::<_, POTENTIAL>(simd, walker, group, estimate));
                    let is_too_coarse = field < MIN_FIELD_FRACTION * std::mem::replace(&mut estimate, field);
                    if !is_too_coarse {
                        break;
                    }
                }
                let at = |index: usize| walker.sums[index / LANES].each_ref().map(|sum| sum[index % LANES]);
                results.extend((0..group.points().len()).map(at));
            }
            Ok(results)
        };
        self.groups.par_chunks(TASK_GROUPS).map_init(Walker::default, task).collect()
    }

    /// Leaves the sums in the walker. Returns the field F for which a like error E at each target gives a root mean
    /// square of the relative errors of E/F. `estimate` is a guess at that.
    #[inline(always)]
    fn sum_group<S: Simd, const POTENTIAL: bool>(
        &self,
        simd: S,
        walker: &mut Walker,
        group: &Cell,
        estimate: f64,
    ) -> f64 {
        let targets = &self.tree.points[group.points()];
        self.list_interactions(walker, group, self.allowed_estimate * estimate);
        let (Walker { interactions, sums, .. }, mut inverse_squares) = (walker, [0.0; LANES]);
        for (batch, sums) in targets.chunks(LANES).zip(sums) {
            *sums = if self.has_both_signs || POTENTIAL {
                interactions.sum::<S, true, POTENTIAL>(simd, batch, &self.multipoles, self.softening)
            } else {
                interactions.sum::<S, false, false>(simd, batch, &self.multipoles, self.softening)
            };
            for (lane, sum) in inverse_squares.iter_mut().enumerate() {
                let square = |axis: usize| f64::from(sums[axis][lane]) * f64::from(sums[axis][lane]);
                *sum += if lane < batch.len() { 1.0 / (square(0) + square(1) + square(2)) } else { 0.0 };
            }
        }
        (targets.len() as f64 / inverse_squares.iter().sum::<f64>()).sqrt() * self.scale.unit_field()
    }

    /// The squared distance from a cell's centre beyond which its multipole will do.
    ///
    /// The first term that the series leaves out is of the order of the third moment / d⁵, at a distance d. `reach` is the
    /// allowed error to the power −1/5. A part of the radius is added, to allow for the later terms.
    #[inline(always)]
    fn far_square(&self, cell: &Cell, reach: f64) -> f64 {
        let distance = cell.error_root * reach + RADIUS_MARGIN * cell.radius;
        let (least, most) = (MIN_DISTANCE_RADII * cell.radius, self.max_distance_radii * cell.radius);
        let distance = greater(lesser(distance, most), least);
        distance * distance - self.smoothed_square
    }

    /// Finds what acts on a group. `allowed` bounds the estimate of each cell's error.
    #[inline(always)]
    fn list_interactions(&self, walker: &mut Walker, group: &Cell, allowed: f64) {
        let reach = 1.0 / fifth_root(allowed);
        let (Walker { queue, accepted, leaves, interactions, .. }, cells) = (walker, &self.tree.cells);
        let (mut next, mut queued, mut accepted_count, mut leaf_count) = (0, 1, 0, 0);
        queue.resize(queue.len().max(1), 0);
        // The walk goes level by level. It writes to all three lists and then counts the entry in one of them, which
        // is faster than a branch that cannot be predicted.
        while next < queued {
            let (level, room) = (next..queued, 3 * queued + 1);
            if queue.len() < room {
                [&mut *queue, accepted, leaves].into_iter().for_each(|list| list.resize(2 * room, 0));
            }
            next = queued;
            for place in level {
                let index = queue[place];
                let cell = &cells[index as usize];
                let (is_far, is_leaf) =
                    (squared_gap(cell, group) >= self.far_square(cell, reach), cell.second_child == 0);
                (accepted[accepted_count], leaves[leaf_count]) = (index, index);
                (queue[queued], queue[queued + 1]) = (index + 1, index + cell.second_child);
                accepted_count += usize::from(is_far);
                leaf_count += usize::from(!is_far & is_leaf);
                queued += 2 * usize::from(!is_far & !is_leaf);
            }
        }
        interactions.reset(group.middle, self.scale);
        interactions.reserve_far(accepted_count);
        let allowed_quadrupole = if self.may_drop_quadrupoles { QUADRUPOLE_SHARE * allowed } else { 0.0 };
        for &index in &accepted[..accepted_count] {
            let cell = &cells[index as usize];
            let is_point = cell.quadrupole < allowed_quadrupole * squared_gap(cell, group).powi(2);
            interactions.add_far(index, cell.center, &self.multipoles[index as usize], is_point);
        }
        for &index in &leaves[..leaf_count] {
            let cell = &cells[index as usize];
            interactions.add_near(index, cell.center, self.far_square(cell, reach), &self.tree.points[cell.points()]);
        }
        interactions.finish();
    }
}

/// The squared distance from a cell's centre to a group's box.
#[inline(always)]
fn squared_gap(cell: &Cell, group: &Cell) -> f64 {
    ((cell.center - group.middle).abs() - group.half).map(|gap| greater(gap, 0.0)).norm_squared()
}
