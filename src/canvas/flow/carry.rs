//! Moves the colours of an image with its flow. The entry is [`carry`].
//!
//! Each pixel takes the colour that was at its departure point (semi-Lagrangian advection). That blurs a little in every
//! frame, so the filter is of a high order.

use super::super::channel::Channel;
use super::super::grid::{CHUNK, Ghosts, Grid, in_bands};
use super::super::interpolation::{Filter, MIN_OFFSET, OffsetRow, interpolate};
use super::super::premultiplied::{Premultiplied, Source};
use super::super::{ALPHA, Plane};
use super::conservation::Balance;
use super::departures::Departures;
use super::layout::Enlarged;
use super::walls::Walls;
use crate::base::locked::Locked;
use crate::base::simd::vectorized;

/// Smaller values become zero. The rim of a cloud would otherwise fade into subnormal numbers, which are very slow.
const MIN_VALUE: f32 = 1e-15;

/// What the colours of an image are, and what holds them back.
pub(super) struct Load<'a> {
    pub channels: &'a mut [Channel; 4],
    pub are_dynamic: [bool; 4],
    pub pin: &'a Plane,
    pub walls: Option<&'a Walls>,
    /// These are given if the amounts of the colours should stay the same.
    pub balances: Option<&'a mut Vec<Balance>>,
}

/// Carries each quantity that varies. A dynamic channel keeps its rest colour in place, so that the picture heals, and
/// takes its velocity along, so that ripples ride on the flow.
pub(super) fn carry(load: Load, departures: &Departures, copies: &mut Premultiplied) {
    let Load { channels, are_dynamic, pin, walls, balances } = load;
    let (layout, size) = (departures.layout, departures.layout.pixels);
    // Each quantity is the sum of a plane that changes and of one that stays.
    let mut quantities: Vec<(&mut Plane, Plane, bool)> = Vec::new();
    let alpha = [channels[ALPHA].rest.clone(), channels[ALPHA].displacement.clone()];
    for (index, channel) in channels.iter_mut().enumerate() {
        if are_dynamic[index] {
            channel.sync();
            channel.active_region.include_all(size);
            quantities.push((&mut channel.displacement, channel.rest.clone(), index != ALPHA));
            quantities.push((&mut channel.velocity, Plane::ZERO, false));
        } else {
            quantities.push((&mut channel.rest, channel.displacement.clone(), index != ALPHA));
        }
    }
    quantities.retain(|(changing, staying, _)| changing.is_dense() || staying.is_dense());
    if quantities.is_empty() {
        return;
    }
    let sources: Vec<Source> = quantities
        .iter()
        .map(|(changing, staying, is_color)| Source { terms: [changing, staying], is_color: *is_color })
        .collect();
    copies.load(&sources, alpha.each_ref(), size, Ghosts::of_colors(layout.border), 0..size.height);
    drop(alpha);

    let (outputs, staying): (Vec<_>, Vec<_>) = quantities
        .iter_mut()
        .map(|(changing, staying, _)| (changing.pixels_mut(size), staying.reader(size.width)))
        .unzip();
    let (grids, pins): (Vec<&Grid>, _) = (copies.grids.iter().collect(), pin.reader(size.width));
    let (enlarged, spacing) = (departures.offsets.each_ref().map(|grid| Enlarged::new(layout, grid)), layout.spacing());
    let padded = size.width.next_multiple_of(CHUNK);
    let balances = balances.map_or(&mut [][..], |balances| {
        balances.resize(grids.len(), Balance::default());
        balances
    });
    let changes = Locked::new(vec![[0.0; 2]; size.height * balances.len()]);
    in_bands(size, size.width, outputs, &|rows, bands| {
        let mut buffer = vec![0.0; (3 + grids.len()) * padded];
        let mut buffers: Vec<&mut [f32]> = buffer.chunks_mut(padded).collect();
        let Some(([along_x, along_y, pin_row], results)) = buffers.split_first_chunk_mut() else { return };
        // The padding counts as pinned.
        pin_row.fill(1.0);
        for y in rows.clone() {
            vectorized(
                #[inline(always)]
                || {
                    enlarged[0].row(y, spacing[0], &mut along_x[..size.width]);
                    enlarged[1].row(y, spacing[1], &mut along_y[..size.width]);
                },
            );
            let offsets = [&**along_x, &**along_y];
            interpolate(Filter::ClampedQuintic, &grids, &OffsetRow { y, left: 0, count: size.width, offsets }, results);
            walls.inspect(|walls| walls.mend(y, offsets, &grids, results));
            vectorized(
                #[inline(always)]
                || {
                    pin_row[..size.width].copy_from_slice(pins.run(size.row(y)));
                    for (index, balance) in balances.iter().enumerate() {
                        let of_row = balance.correct(results[index], grids[index].here().row(y, padded), pin_row);
                        changes.lock()[index * size.height + y] = of_row;
                    }
                    copies.restore(results);
                    for ((band, staying), result) in bands.iter_mut().zip(&staying).zip(results.iter()) {
                        let out = &mut band[size.row(y - rows.start)];
                        store(out, result, staying.run(size.row(y)), offsets, pin_row);
                    }
                },
            );
        }
    });
    balances.iter_mut().zip(changes.lock().chunks(size.height)).for_each(|(balance, rows)| balance.settle(rows));
}

/// Writes the pixels of a row that have moved. The others stay the same to the bit.
#[inline(always)]
fn store(out: &mut [f32], carried: &[f32], staying: &[f32], [along_x, along_y]: [&[f32]; 2], pins: &[f32]) {
    let count = out.len();
    let (carried, staying, along_x, along_y, pins) =
        (&carried[..count], &staying[..count], &along_x[..count], &along_y[..count], &pins[..count]);
    for x in 0..count {
        let has_moved = ((along_x[x].abs() >= MIN_OFFSET) | (along_y[x].abs() >= MIN_OFFSET)) & (pins[x] < 1.0);
        let (old, new) = (out[x], carried[x] - staying[x]);
        let new = if new.abs() >= MIN_VALUE { new } else { 0.0 };
        out[x] = if has_moved { new } else { old };
    }
}
