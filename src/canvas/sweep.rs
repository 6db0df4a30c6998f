//! Runs the substeps of a frame in one pass over memory, on all threads, and only where something moves. The entry is
//! [`advance`].
//!
//! The work is bound by memory, so the stages follow each other down the image two rows apart, while those rows are
//! still in the cache (temporal blocking). Each thread takes a band of rows, and works on private copies of the rows
//! just beyond it, called its halo. The halo's outermost rows go wrong, but the error travels only one row per stage
//! and so never reaches the band. Every pixel sees the same arithmetic however the bands are cut.

use super::active_region::{ActiveRegion, TILE, hull, occupied};
use super::channel::Channel;
use super::kernel::{ChannelInputs, FusedRow, LANES, RowKernel, Stencil, flush};
use super::uncoupled::UncoupledKernel;
use super::wave::{Interval, KickStage, WaveEquation};
use super::{Border, Plane, Size};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;
use rayon::prelude::*;
use std::ops::Range;

/// More stages than this in one pass would push each other's rows out of the cache.
const STAGES_PER_PASS: usize = 8;

/// A rectangle that one thread advances, with copies of the rows above and below it.
struct RowBand {
    rows: Range<usize>,
    columns: Range<usize>,
    halos: [Vec<HaloRow>; 2],
}

struct HaloRow {
    y: usize,
    displacement: Vec<f32>,
    velocity: Vec<f32>,
}

struct SweepRow<'a> {
    y: usize,
    displacement: &'a mut [f32],
    velocity: &'a mut [f32],
    /// The row's part of `neg_start_velocity`, and its active columns. Halo rows have neither.
    outputs: Option<(&'a mut [f32], &'a mut Range<usize>)>,
}

/// Runs `stages` on a channel. `limits` bound the velocity, the acceleration and the colour.
pub(super) fn advance(
    channel: &mut Channel,
    equation: &WaveEquation,
    limits: [Interval; 3],
    stages: &[KickStage],
    interrupt: &Interrupt,
) -> Result<(), Interrupted> {
    let size = equation.size;
    let inputs = ChannelInputs::of(channel);
    let kernel = RowKernel::new(equation, &inputs, limits);
    if [&channel.displacement, &channel.velocity, &channel.neg_start_velocity].iter().all(|plane| plane.is_zero()) {
        channel.active_region = ActiveRegion::default();
    }
    for pass in stages.chunks(STAGES_PER_PASS) {
        interrupt.check()?;
        let Channel { displacement, velocity, neg_start_velocity, active_region, .. } = channel;
        active_region.include_where_set(size, &inputs.force);
        active_region.include_where_set(size, &inputs.acc);
        if kernel.disturbs_rest() {
            active_region.include_all(size);
        }
        if active_region.0.iter().all(Range::is_empty) {
            (*displacement, *velocity, *neg_start_velocity) = (Plane::ZERO, Plane::ZERO, Plane::ZERO);
            break;
        }
        let [displacement, velocity, neg_start] =
            [displacement, velocity, neg_start_velocity].map(|plane| plane.pixels_mut(size));
        let mut bands = cut_bands(active_region, equation, pass.len());
        let uncoupled = (kernel.is_plain && equation.tension == 0.0).then(|| UncoupledKernel::new(equation, pass));
        if uncoupled.is_none() {
            bands.iter_mut().for_each(|band| band.copy_halos(equation, pass.len(), displacement, velocity));
        }

        let [displacement, velocity, neg_start] =
            [displacement, velocity, neg_start].map(|plane| plane.chunks_mut(size.width));
        let mut image_rows = displacement.zip(velocity).zip(neg_start.zip(&mut active_region.0)).enumerate();
        let mut jobs = Vec::new();
        for RowBand { rows, columns, halos } in &mut bands {
            let [above, below] = halos.each_mut().map(|halo| halo.iter_mut().map(HaloRow::as_row));
            let own =
                image_rows.by_ref().take(rows.len()).map(|(y, ((displacement, velocity), (neg_start, active)))| {
                    SweepRow {
                        y,
                        displacement: &mut displacement[columns.clone()],
                        velocity: &mut velocity[columns.clone()],
                        outputs: Some((&mut neg_start[columns.clone()], active)),
                    }
                });
            let rows: Vec<SweepRow> = above.chain(own).chain(below).collect();
            if columns.start < columns.end {
                jobs.push((rows, columns.clone()));
            }
        }
        let work = |(rows, columns): &mut (Vec<SweepRow>, Range<usize>)| match &uncoupled {
            Some(kernel) => dispatch!(level(), simd => sweep_uncoupled(simd, rows, columns.start, equation, kernel)),
            None => dispatch!(level(), simd => sweep(simd, rows, columns.clone(), pass, equation, &kernel)),
        };
        if jobs.len() > 1 { jobs.par_iter_mut().for_each(work) } else { jobs.iter_mut().for_each(work) }
    }
    Ok(())
}

/// Returns the row at `y`, which wraps round or is `None` beyond the edge.
fn row_at(y: isize, equation: &WaveEquation) -> Option<usize> {
    let height = equation.size.height as isize;
    (equation.border == Border::Wrap || (0..height).contains(&y)).then(|| y.rem_euclid(height) as usize)
}

/// Covers the image with bands, each as wide as the motion can spread in `stage_count` stages.
fn cut_bands(active_region: &ActiveRegion, equation: &WaveEquation, stage_count: usize) -> Vec<RowBand> {
    let Size { width, height } = equation.size;
    // A small image is not worth a second thread.
    let max_height = height.div_ceil(rayon::current_num_threads()).max((1 << 15) / width);
    let mut bands: Vec<RowBand> = Vec::new();
    for top in (0..height).step_by(TILE) {
        let rows = top..(top + TILE).min(height);
        let near = (rows.start as isize - stage_count as isize..(rows.end + stage_count) as isize)
            .filter_map(|y| row_at(y, equation));
        let mut columns = near.fold(0..0, |columns, y| hull(columns, active_region.0[y].clone()));
        if !columns.is_empty() {
            columns = columns.start.saturating_sub(stage_count) / TILE * TILE
                ..(columns.end + stage_count).next_multiple_of(TILE).min(width);
            if equation.border == Border::Wrap && (columns.start == 0 || columns.end == width) {
                columns = 0..width;
            }
        }
        match bands.last_mut() {
            Some(band) if band.columns == columns && band.rows.len() < max_height => band.rows.end = rows.end,
            _ => bands.push(RowBand { rows, columns, halos: Default::default() }),
        }
    }
    bands
}

impl RowBand {
    fn copy_halos(&mut self, equation: &WaveEquation, depth: usize, displacement: &[f32], velocity: &[f32]) {
        let copy = |y: usize| {
            let run = |plane: &[f32]| plane[y * equation.size.width..][self.columns.clone()].to_vec();
            HaloRow { y, displacement: run(displacement), velocity: run(velocity) }
        };
        let (top, bottom, depth) = (self.rows.start as isize, self.rows.end as isize, depth as isize);
        self.halos = [top - depth..top, bottom..bottom + depth]
            .map(|rows| rows.filter_map(|y| row_at(y, equation)).map(copy).collect());
    }
}

impl HaloRow {
    fn as_row(&mut self) -> SweepRow<'_> {
        SweepRow { y: self.y, displacement: &mut self.displacement, velocity: &mut self.velocity, outputs: None }
    }
}

/// Runs all stages over the rows of one band.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    rows: &mut [SweepRow],
    columns: Range<usize>,
    stages: &[KickStage],
    equation: &WaveEquation,
    kernel: &RowKernel,
) {
    let [zeros, mut scratch, mut spare] = [(); 3].map(|()| vec![0.0; columns.len()]);
    let pixels =
        |row: &SweepRow| row.y * equation.size.width + columns.start..row.y * equation.size.width + columns.end;
    let is_free = equation.border == Border::Free;
    for front in 0..rows.len() + 2 * stages.len() {
        // Only the first stage waits for memory, so each stage prefetches a share of what the first will need next.
        let [next, later] = [1, 2].map(|ahead| &rows[(front + ahead).min(rows.len() - 1)]);
        let neg_start = next.outputs.as_ref().filter(|_| stages.contains(&KickStage::Opens));
        let prefetch_targets = [
            later.displacement.as_ptr(),
            next.velocity.as_ptr(),
            neg_start.map_or(spare.as_ptr(), |(neg_start, _)| neg_start.as_ptr()),
        ];
        for (index, &stage) in stages.iter().enumerate() {
            let Some(at) = front.checked_sub(2 * index).filter(|&at| at <= rows.len()) else { continue };
            let (before, after) = rows.split_at_mut(at);
            // The first `done` columns go through the fused loop, and the rest through the general ones.
            let mut done = 0;
            if let Some((row, after)) = after.split_first_mut() {
                let (run, middle) = (pixels(row), &*row.displacement);
                let outside = if is_free { middle } else { &zeros };
                let ends = [middle[0], middle[middle.len() - 1]];
                // Where a band ends short of the edge its end pixels are at rest, so any border rule gives zero.
                let mut beyond = match equation.border {
                    Border::Free => ends,
                    Border::Fixed => [0.0; 2],
                    Border::Wrap => [ends[1], ends[0]],
                };
                let below = after.first().map_or(outside, |row| row.displacement);
                let neg_start = row.outputs.as_mut().map_or(&mut spare[..], |(neg_start, _)| neg_start);
                if let Some(above) = before.last_mut().filter(|_| kernel.is_plain && middle.len() >= LANES) {
                    done = middle.len() / LANES * LANES;
                    let ends = [beyond[0], middle.get(done).copied().unwrap_or(beyond[1])];
                    let (above_velocity, above) = (&*above.velocity, &mut *above.displacement);
                    let fused = FusedRow {
                        above,
                        above_velocity,
                        middle: &middle[..done],
                        below,
                        beyond: ends,
                        velocity: row.velocity,
                        neg_start,
                        ahead: prefetch_targets[index % 3],
                    };
                    match stage {
                        KickStage::Opens => kernel.fused::<S, { KickStage::Opens as u8 }>(simd, fused),
                        KickStage::Resumes => kernel.fused::<S, { KickStage::Resumes as u8 }>(simd, fused),
                        KickStage::Continues => kernel.fused::<S, { KickStage::Continues as u8 }>(simd, fused),
                        KickStage::Closes => kernel.fused::<S, { KickStage::Closes as u8 }>(simd, fused),
                    }
                    beyond[0] = middle[done - 1];
                }
                if done < middle.len() {
                    let above = &before.last().map_or(outside, |row| row.displacement)[done..];
                    let stencil = Stencil { above, middle: &middle[done..], below: &below[done..], beyond };
                    let (velocity, neg_start) = (&mut row.velocity[done..], &mut neg_start[done..]);
                    if stage == KickStage::Opens {
                        neg_start.iter_mut().zip(&*velocity).for_each(|(neg_start, velocity)| *neg_start = -velocity);
                    }
                    for _ in 0..1 + u8::from(stage == KickStage::Resumes) {
                        kernel.kick(
                            stage != KickStage::Continues,
                            run.start + done..run.end,
                            &stencil,
                            velocity,
                            &mut scratch,
                        );
                    }
                }
            }
            let Some(row) = before.last_mut() else { continue };
            if stage != KickStage::Closes {
                kernel.drift(
                    pixels(row).start + done..pixels(row).end,
                    &mut row.displacement[done..],
                    &mut row.velocity[done..],
                );
            }
            if index + 1 == stages.len() {
                finish(row, columns.start, equation.flushes);
            }
        }
    }
}

/// Runs all stages over the rows of one band, whose pixels do not feel each other.
#[inline(always)]
fn sweep_uncoupled<S: Simd>(
    simd: S,
    rows: &mut [SweepRow],
    first_column: usize,
    equation: &WaveEquation,
    kernel: &UncoupledKernel,
) {
    for row in rows {
        let Some((neg_start, _)) = &mut row.outputs else { continue };
        kernel.run(simd, [row.displacement, row.velocity, neg_start]);
        finish(row, first_column, equation.flushes);
    }
}

/// Finishes a row after its last stage: flushes its tiny values if asked, and records which columns still move.
#[inline(always)]
fn finish(row: &mut SweepRow, first_column: usize, flushes: bool) {
    let Some((neg_start, active)) = &mut row.outputs else { return };
    if flushes {
        row.displacement.iter_mut().zip(row.velocity.iter_mut()).for_each(|(u, v)| (*u, *v) = (flush(*u), flush(*v)));
    }
    let count = row.displacement.len();
    let widen =
        |moving: Range<usize>, run: &[f32]| if moving.len() == count { moving } else { hull(moving, occupied(run)) };
    let moving = [&*row.displacement, row.velocity, neg_start].into_iter().fold(0..0, widen);
    **active = moving.start + first_column..moving.end + first_column;
}
