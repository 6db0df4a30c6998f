//! Runs the substeps of a frame in one pass over memory, on all threads, and only where something moves.
//!
//! The work is bound by memory, so the stages follow each other down the image two rows apart, while those rows are
//! still in the cache. Threads take bands of rows. Each works on private copies of the rows just beyond its band,
//! whose errors travel one row per stage and so never reach it. Every pixel sees the same arithmetic however the
//! bands are cut.

use super::image::Channel;
use super::wave::{FusedRow, Inputs, LANES, Law, Range32, Rows, Stencil, flush};
use super::{Border, Plane, Size};
use crate::interrupt::{Interrupt, Interrupted};
use crate::simd::level;
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// More stages than this in one pass would push each other's rows out of the cache.
const STAGES_PER_PASS: usize = 8;
/// Activity is rounded out to tiles of this many pixels each way.
const TILE: usize = 32;

/// For each row, the columns outside which all is at rest.
#[derive(Clone, Debug, Default)]
pub(super) struct Activity(Vec<Range<usize>>);

fn hull(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

/// The part of `values` from the first to the last that is not zero.
#[inline(always)]
fn occupied(values: &[f32]) -> Range<usize> {
    let is_set = |chunk: &[f32]| chunk.iter().fold(false, |any, &value| any | (value != 0.0));
    let Some(first) = values.chunks(TILE).position(is_set) else { return 0..0 };
    let last = values.chunks(TILE).rposition(is_set).unwrap_or(first);
    first * TILE..((last + 1) * TILE).min(values.len())
}

impl Activity {
    pub fn include(&mut self, size: Size, row: usize, columns: Range<usize>) {
        self.0.resize(size.height, 0..0);
        self.0[row] = hull(self.0[row].clone(), columns);
    }

    pub fn include_all(&mut self, size: Size) {
        self.0 = vec![0..size.width; size.height];
    }

    pub fn include_where_set(&mut self, size: Size, plane: &Plane) {
        match plane {
            Plane::Flat(0.0) => {}
            Plane::Flat(_) => self.include_all(size),
            Plane::Dense(values) => {
                values.chunks(size.width).enumerate().for_each(|(y, row)| self.include(size, y, occupied(row)));
            }
        }
    }
}

/// A kick, and the drift that follows all but the last of a frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// A half kick, which records the speed before it.
    Opens,
    /// The half kick that the last frame put off, and the first of this one.
    Resumes,
    Continues,
    /// A half kick.
    Closes,
}

/// A rectangle that one thread advances, with copies of the rows above and below it.
struct Band {
    rows: Range<usize>,
    columns: Range<usize>,
    halos: [Vec<HaloRow>; 2],
}

struct HaloRow {
    y: usize,
    offset: Vec<f32>,
    speed: Vec<f32>,
}

struct Row<'a> {
    y: usize,
    offset: &'a mut [f32],
    speed: &'a mut [f32],
    /// Its part of the recoil, and its activity. Halo rows have neither.
    record: Option<(&'a mut [f32], &'a mut Range<usize>)>,
}

pub(super) fn advance(
    channel: &mut Channel,
    law: &Law,
    limits: [Range32; 3],
    stages: &[Stage],
    interrupt: &Interrupt,
) -> Result<(), Interrupted> {
    let size = law.size;
    let inputs = Inputs::of(channel);
    let equation = Rows::new(law, &inputs, limits);
    if [&channel.offset, &channel.speed, &channel.recoil].iter().all(|plane| plane.is_zero()) {
        channel.activity = Activity::default();
    }
    for pass in stages.chunks(STAGES_PER_PASS) {
        interrupt.check()?;
        let Channel { offset, speed, recoil, activity, .. } = channel;
        activity.include_where_set(size, &inputs.force);
        activity.include_where_set(size, &inputs.acc);
        if equation.disturbs_rest() {
            activity.include_all(size);
        }
        if activity.0.iter().all(Range::is_empty) {
            (*offset, *speed, *recoil) = (Plane::ZERO, Plane::ZERO, Plane::ZERO);
            break;
        }
        let [offset, speed, record] = [offset, speed, recoil].map(|plane| plane.pixels_mut(size));
        let mut bands = cut_bands(activity, law, pass.len());
        bands.iter_mut().for_each(|band| band.copy_halos(law, pass.len(), offset, speed));

        let [offset, speed, record] = [offset, speed, record].map(|plane| plane.chunks_mut(size.width));
        let mut image_rows = offset.zip(speed).zip(record.zip(&mut activity.0)).enumerate();
        let mut jobs = Vec::new();
        for Band { rows, columns, halos } in &mut bands {
            let [above, below] = halos.each_mut().map(|halo| halo.iter_mut().map(HaloRow::as_row));
            let own = image_rows.by_ref().take(rows.len()).map(|(y, ((offset, speed), (record, active)))| Row {
                y,
                offset: &mut offset[columns.clone()],
                speed: &mut speed[columns.clone()],
                record: Some((&mut record[columns.clone()], active)),
            });
            let rows: Vec<Row> = above.chain(own).chain(below).collect();
            if columns.start < columns.end {
                jobs.push((rows, columns.clone()));
            }
        }
        let work = |(rows, columns): &mut (Vec<Row>, Range<usize>)| {
            dispatch!(level(), simd => sweep(simd, rows, columns.clone(), pass, law, &equation));
        };
        if jobs.len() > 1 { jobs.par_iter_mut().for_each(work) } else { jobs.iter_mut().for_each(work) }
    }
    Ok(())
}

/// The row at `y`, which may lie beyond the edge.
fn row_at(y: isize, law: &Law) -> Option<usize> {
    let height = law.size.height as isize;
    (law.border == Border::Wrap || (0..height).contains(&y)).then(|| y.rem_euclid(height) as usize)
}

/// Covers the image with bands, each as wide as a disturbance can spread in `reach` stages.
fn cut_bands(activity: &Activity, law: &Law, reach: usize) -> Vec<Band> {
    let Size { width, height } = law.size;
    // A small image is not worth a second thread.
    let tallest = height.div_ceil(rayon::current_num_threads()).max((1 << 15) / width);
    let mut bands: Vec<Band> = Vec::new();
    for top in (0..height).step_by(TILE) {
        let rows = top..(top + TILE).min(height);
        let near = (rows.start as isize - reach as isize..(rows.end + reach) as isize).filter_map(|y| row_at(y, law));
        let mut columns = near.fold(0..0, |columns, y| hull(columns, activity.0[y].clone()));
        if !columns.is_empty() {
            columns = columns.start.saturating_sub(reach) / TILE * TILE
                ..(columns.end + reach).next_multiple_of(TILE).min(width);
            if law.border == Border::Wrap && (columns.start == 0 || columns.end == width) {
                columns = 0..width;
            }
        }
        match bands.last_mut() {
            Some(band) if band.columns == columns && band.rows.len() < tallest => band.rows.end = rows.end,
            _ => bands.push(Band { rows, columns, halos: Default::default() }),
        }
    }
    bands
}

impl Band {
    fn copy_halos(&mut self, law: &Law, depth: usize, offset: &[f32], speed: &[f32]) {
        let copy = |y: usize| {
            let run = |plane: &[f32]| plane[y * law.size.width..][self.columns.clone()].to_vec();
            HaloRow { y, offset: run(offset), speed: run(speed) }
        };
        let (top, bottom, depth) = (self.rows.start as isize, self.rows.end as isize, depth as isize);
        self.halos = [top - depth..top, bottom..bottom + depth]
            .map(|rows| rows.filter_map(|y| row_at(y, law)).map(copy).collect());
    }
}

impl HaloRow {
    fn as_row(&mut self) -> Row<'_> {
        Row { y: self.y, offset: &mut self.offset, speed: &mut self.speed, record: None }
    }
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, rows: &mut [Row], columns: Range<usize>, stages: &[Stage], law: &Law, equation: &Rows) {
    let [zeros, mut scratch, mut spare] = [(); 3].map(|()| vec![0.0; columns.len()]);
    let pixels = |row: &Row| row.y * law.size.width + columns.start..row.y * law.size.width + columns.end;
    let is_free = law.border == Border::Free;
    for front in 0..rows.len() + 2 * stages.len() {
        // Only the first stage waits for memory, so each stage fetches a share of what that one needs next.
        let [next, later] = [1, 2].map(|ahead| &rows[(front + ahead).min(rows.len() - 1)]);
        let record = next.record.as_ref().filter(|_| stages.contains(&Stage::Opens));
        let coming =
            [later.offset.as_ptr(), next.speed.as_ptr(), record.map_or(spare.as_ptr(), |(record, _)| record.as_ptr())];
        for (index, &stage) in stages.iter().enumerate() {
            let Some(at) = front.checked_sub(2 * index).filter(|&at| at <= rows.len()) else { continue };
            let (before, after) = rows.split_at_mut(at);
            // The columns up to here are done in one fused loop, and the rest by the general ones.
            let mut done = 0;
            if let Some((row, after)) = after.split_first_mut() {
                let (run, middle) = (pixels(row), &*row.offset);
                let outside = if is_free { middle } else { &zeros };
                let ends = [middle[0], middle[middle.len() - 1]];
                // Where a band ends short of the edge its end pixels are at rest, so any border rule gives zero.
                let mut beyond = match law.border {
                    Border::Free => ends,
                    Border::Fixed => [0.0; 2],
                    Border::Wrap => [ends[1], ends[0]],
                };
                let below = after.first().map_or(outside, |row| row.offset);
                let record = row.record.as_mut().map_or(&mut spare[..], |(record, _)| record);
                if let Some(above) = before.last_mut().filter(|_| equation.is_plain && middle.len() >= LANES) {
                    done = middle.len() / LANES * LANES;
                    let ends = [beyond[0], middle.get(done).copied().unwrap_or(beyond[1])];
                    let (above_speed, above) = (&*above.speed, &mut *above.offset);
                    let fused = FusedRow {
                        above,
                        above_speed,
                        middle: &middle[..done],
                        below,
                        beyond: ends,
                        speed: row.speed,
                        record,
                        ahead: coming[index % 3],
                    };
                    match stage {
                        Stage::Opens => equation.fused::<S, { Stage::Opens as u8 }>(simd, fused),
                        Stage::Resumes => equation.fused::<S, { Stage::Resumes as u8 }>(simd, fused),
                        Stage::Continues => equation.fused::<S, { Stage::Continues as u8 }>(simd, fused),
                        Stage::Closes => equation.fused::<S, { Stage::Closes as u8 }>(simd, fused),
                    }
                    beyond[0] = middle[done - 1];
                }
                if done < middle.len() {
                    let above = &before.last().map_or(outside, |row| row.offset)[done..];
                    let stencil = Stencil { above, middle: &middle[done..], below: &below[done..], beyond };
                    let (speed, record) = (&mut row.speed[done..], &mut record[done..]);
                    if stage == Stage::Opens {
                        record.iter_mut().zip(&*speed).for_each(|(record, speed)| *record = -speed);
                    }
                    for _ in 0..1 + u8::from(stage == Stage::Resumes) {
                        equation.kick(
                            stage != Stage::Continues,
                            run.start + done..run.end,
                            &stencil,
                            speed,
                            &mut scratch,
                        );
                    }
                }
            }
            let Some(row) = before.last_mut() else { continue };
            if stage != Stage::Closes {
                equation.drift(
                    pixels(row).start + done..pixels(row).end,
                    &mut row.offset[done..],
                    &mut row.speed[done..],
                );
            }
            if index + 1 == stages.len() {
                finish(row, columns.start, law.flushes);
            }
        }
    }
}

/// Notes where a row that no stage needs any more still moves.
#[inline(always)]
fn finish(row: &mut Row, first_column: usize, flushes: bool) {
    let Some((record, active)) = &mut row.record else { return };
    if flushes {
        row.offset.iter_mut().zip(row.speed.iter_mut()).for_each(|(u, v)| (*u, *v) = (flush(*u), flush(*v)));
    }
    let count = row.offset.len();
    let widen =
        |moving: Range<usize>, run: &[f32]| if moving.len() == count { moving } else { hull(moving, occupied(run)) };
    let moving = [&*row.offset, row.speed, record].into_iter().fold(0..0, widen);
    **active = moving.start + first_column..moving.end + first_column;
}
