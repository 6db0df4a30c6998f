//! The sums over many pairs by a tree: [`forces`] and [`pair_sum`].
//!
//! A far cell stands for all its points (Barnes and Hut 1986, "A hierarchical O(N log N) force-calculation algorithm").
//! The tree is walked once for each group of nearby points, which share the result (Barnes 1990, "A modified tree
//! code"). A cell is opened if its error may be more than a small part of the group's own field, as in Springel 2005,
//! "The cosmological simulation code GADGET-2". That holds the tolerance even where large forces nearly cancel.

use super::interactions::{Interactions, LANES, Scale, Sums};
use super::point::PointSource;
use super::tree::{Cell, Tree};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;
use rayon::prelude::*;

/// The most points in a group. Larger groups share a walk among more points, but need more sources.
const GROUP_POINTS: usize = 8 * LANES;
/// The groups of one task. Each passes the error that it allows a cell on to the next, so the number is fixed.
const TASK_GROUPS: usize = 32;
/// The estimate of a group's relative error may be this times tolerance^(4/3). The law is found by trial on spheres,
/// discs, clumps, lines and neutral plasmas.
const ERROR_BOUND_FACTOR: f64 = 100.0;
/// A group is summed again, more finely, if its error turns out to be this many times too large.
const MAX_ERROR_EXCESS: f64 = 2.0;
const MAX_ATTEMPTS: u32 = 4;
/// A cell whose radius is more than this times its distance is always opened, since only softening could excuse it.
const MAX_OPENING_ANGLE: f64 = 2.0;
/// A cell is never opened at less than this angle, times the cube root of the tolerance. Where the field vanishes, as
/// in a crystal, the sum would else take in every pair.
const MIN_OPENING_ANGLE: f64 = 0.25;

struct Summation {
    tree: Tree,
    /// The cells whose points share a walk.
    groups: Vec<Cell>,
    scale: Scale,
    has_both_signs: bool,
    softening: f64,
    /// The estimate of a group's error that is allowed, as a fraction of its field.
    allowed_estimate: f64,
    min_angle: f64,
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
    let Summation { tree: Tree { points, order, cells, moments }, scale, .. } = summation;
    drop((cells, moments));
    let (mut forces, unit) = (vec![Vec3::zeros(); points.len()], scale.length * scale.length / scale.strength);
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
    let summation = Summation::new(sources, softening, tolerance);
    let sums = summation.run::<true>(&Interrupt::default()).unwrap_or_default();
    let terms =
        sums.iter().flatten().zip(&summation.tree.points).map(|(sum, point)| f64::from(sum[3]) * point.strength);
    0.5 * terms.sum::<f64>() * summation.scale.length / summation.scale.strength
}

impl Summation {
    fn new(sources: Vec<PointSource>, softening: f64, tolerance: f64) -> Self {
        let (least, greatest) = sources
            .iter()
            .fold((0.0f64, 0.0f64), |(least, greatest), it| (least.min(it.strength), greatest.max(it.strength)));
        let tree = Tree::new(sources);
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
        Self {
            scale: Scale { length, strength: inverse(greatest.max(-least)) },
            has_both_signs: least < 0.0 && greatest > 0.0,
            min_angle: MIN_OPENING_ANGLE * libm::cbrt(tolerance),
            tree,
            groups,
            softening,
            allowed_estimate: ERROR_BOUND_FACTOR * tolerance * libm::cbrt(tolerance),
        }
    }

    /// Returns the scaled sums at the tree's points, in one list for each task.
    fn run<const POTENTIAL: bool>(&self, interrupt: &Interrupt) -> Result<Vec<Vec<[f32; 4]>>, Interrupted> {
        let task = |walker: &mut Walker, groups: &[Cell]| {
            let mut results = Vec::with_capacity(groups.iter().map(|group| group.points().len()).sum());
            let mut cell_error = f64::INFINITY;
            for group in groups {
                interrupt.check()?;
                for attempt in 1.. {
                    let [field, total, largest] =
                        dispatch!(level(), simd => self.sum_group::<_, POTENTIAL>(simd, walker, group, cell_error));
                    let allowed = self.allowed_estimate * field;
                    if total > 0.0 {
                        cell_error = largest * (allowed / total);
                    }
                    if total <= MAX_ERROR_EXCESS * allowed || attempt == MAX_ATTEMPTS {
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
    /// square of the relative errors of E/F, and then the two errors of `list_interactions`.
    #[inline(always)]
    fn sum_group<S: Simd, const POTENTIAL: bool>(
        &self,
        simd: S,
        walker: &mut Walker,
        group: &Cell,
        cell_error: f64,
    ) -> [f64; 3] {
        let targets = &self.tree.points[group.points()];
        let [total, largest] = self.list_interactions(walker, group, cell_error);
        let (Walker { interactions, sums, .. }, mut inverse_squares) = (walker, 0.0);
        for (batch, sums) in targets.chunks(LANES).zip(sums) {
            *sums = if self.has_both_signs || POTENTIAL {
                interactions.sum::<S, true, POTENTIAL>(simd, batch, self.softening)
            } else {
                interactions.sum::<S, false, false>(simd, batch, self.softening)
            };
            for lane in 0..batch.len() {
                inverse_squares += 1.0 / Vec3::from_fn(|axis, _| sums[axis][lane].into()).norm_squared();
            }
        }
        let unit = self.scale.length * self.scale.length / self.scale.strength;
        [(targets.len() as f64 / inverse_squares).sqrt() * unit, total, largest]
    }

    /// Finds what acts on a group, with no cell that may be more wrong than `cell_error`. Returns the root of the sum
    /// of the cells' squared errors, and the largest of them.
    #[inline(always)]
    fn list_interactions(&self, walker: &mut Walker, group: &Cell, cell_error: f64) -> [f64; 2] {
        let (Walker { queue, accepted, leaves, interactions, .. }, cells) = (walker, &self.tree.cells);
        let (softening, limit) = (self.softening * self.softening, cell_error * cell_error);
        let (mut total, mut largest) = (0.0, 0.0);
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
                let [error, angle] = squared_error_and_angle(cell, group, softening);
                let is_tiny = angle <= self.min_angle * self.min_angle;
                let is_accurate = (error < limit) & (angle < MAX_OPENING_ANGLE * MAX_OPENING_ANGLE);
                let (is_accepted, is_leaf) = ((is_accurate | is_tiny) & (cell.count > 2), cell.second_child == 0);
                let counted = if is_accepted & !is_tiny { error } else { 0.0 };
                (total, largest) = (total + counted, if counted > largest { counted } else { largest });
                (accepted[accepted_count], leaves[leaf_count]) = (index, index);
                (queue[queued], queue[queued + 1]) = (index + 1, index + cell.second_child);
                accepted_count += usize::from(is_accepted);
                leaf_count += usize::from(!is_accepted & is_leaf);
                queued += 2 * usize::from(!is_accepted & !is_leaf);
            }
        }
        interactions.reset(group.middle, self.scale);
        for &index in &accepted[..accepted_count] {
            interactions.add_multipole(cells[index as usize].center, &self.tree.moments[index as usize]);
        }
        for &index in &leaves[..leaf_count] {
            interactions.add_points(&self.tree.points[cells[index as usize].points()]);
        }
        [total.sqrt(), largest.sqrt()]
    }
}

/// The squares of a cell's error in the field at a group, and of the angle that it fills from there.
///
/// The first term that the series leaves out is of the order of the third moment / d⁵, at a distance d from the cell's
/// centre. Two factors of d are replaced by the gap between the two boxes, to allow for the later terms.
#[inline(always)]
fn squared_error_and_angle(cell: &Cell, group: &Cell, softening: f64) -> [f64; 2] {
    let squared = |outside: Vec3| outside.map(|gap| if gap > 0.0 { gap } else { 0.0 }).norm_squared() + softening;
    let inverse = 1.0 / squared((cell.center - group.middle).abs() - group.half);
    let gap = squared((cell.middle - group.middle).abs() - group.half - cell.half);
    let part = cell.error_moment * inverse / gap;
    [part * part * inverse, cell.half.norm_squared() * inverse]
}
