//! Draws a band of the frame, tile by tile.
//!
//! The unit of work is a block of 4 by 2 pixels, one to a lane, each with eight samples. Opaque primitives first settle
//! which of them is nearest at each sample. Each is then shaded once for each block that it shows in, and counts by its
//! samples. Translucent ones are laid over that from the front.

use super::super::camera::Camera;
use super::super::srgb::{STEPS, TABLES, Tables};
use super::primitive::Primitive;
use super::probe::{EMPTY, Places, Probe, Rays, SAMPLES};
use super::shade::{Shade, Shader};
use super::stage::Thing;
use crate::wide::{LANES, Lanes, Wide, Wide3, bounded};
use fearless_simd::i32x8;
use fearless_simd::prelude::*;

const BLOCK: [usize; 2] = [4, 2];
/// Blocks along each side of a tile.
const SIDE: usize = 8;
const WIDTH: usize = BLOCK[0] * SIDE;
pub const HEIGHT: usize = BLOCK[1] * SIDE;
const MIDDLES: [[f32; LANES]; 2] = [[0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5], [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5]];
const NOBODY: f32 = -1.0;

type PerSample = [Lanes; SAMPLES.len()];

#[derive(Clone, Copy)]
struct Block {
    nearness: PerSample,
    /// The number of the nearest opaque primitive.
    owner: PerSample,
    /// The least of the nearnesses.
    farthest: f32,
    /// The one owner of all samples, which may be nobody. Then `owner` means nothing, and for nobody `nearness` too.
    sole: Option<f32>,
}

impl Block {
    #[inline(always)]
    fn nearness<S: Simd>(&self, simd: S, sample: usize) -> Wide<S> {
        if self.sole == Some(NOBODY) { Wide::splat(simd, EMPTY) } else { self.nearness[sample].load(simd) }
    }

    /// Gives a primitive the samples at which it is nearest.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, found: &[Wide<S>; SAMPLES.len()], number: f32) {
        let mut old = [Wide::splat(simd, EMPTY); SAMPLES.len()];
        if self.sole != Some(NOBODY) {
            for (old, own) in old.iter_mut().zip(&self.nearness) {
                *old = own.load(simd);
            }
        }
        let (mut all, mut any) = (found[0].simd_gt(old[0]), found[0].simd_gt(old[0]));
        for (found, old) in found.iter().zip(old) {
            (all, any) = (all & found.simd_gt(old), any | found.simd_gt(old));
        }
        if !any.any_true() {
            return;
        }
        let (mut least, is_whole) = (Wide::splat(simd, f32::INFINITY), all.all_true());
        for sample in 0..SAMPLES.len() {
            let is_nearer = found[sample].simd_gt(old[sample]);
            let nearness = is_nearer.select(found[sample], old[sample]);
            self.nearness[sample].store(nearness);
            least = least.min(nearness);
            if !is_whole {
                let previous = match self.sole {
                    Some(sole) => Wide::splat(simd, sole),
                    None => self.owner[sample].load(simd),
                };
                self.owner[sample].store(is_nearer.select(Wide::splat(simd, number), previous));
            }
        }
        (self.farthest, self.sole) = (least.reduce_min(), is_whole.then_some(number));
    }
}

/// A translucent primitive in one block.
struct Veil {
    block: usize,
    primitive: u32,
    nearness: f32,
    /// For each sample, a bit for each lane that it covers.
    covers: [u8; SAMPLES.len()],
}

pub struct Painter<'a> {
    pub camera: &'a Camera,
    pub things: &'a [Thing],
    pub primitives: &'a [Primitive],
    pub shader: Shader<'a>,
}

/// Light that is weighted by alpha already.
struct Sum<S: Simd> {
    color: Wide3<S>,
    alpha: Wide<S>,
}

#[inline(always)]
fn middles<S: Simd>(simd: S, block: usize) -> Places<S> {
    let first = Places { x: Wide::load_array(simd, MIDDLES[0]), y: Wide::load_array(simd, MIDDLES[1]) };
    first.moved([(block % SIDE * BLOCK[0]) as f32, (block / SIDE * BLOCK[1]) as f32])
}

/// The blocks of the tile at `origin` that a primitive's bounds reach.
#[inline(always)]
fn blocks_under(primitive: &Primitive, origin: [usize; 2]) -> [std::ops::Range<usize>; 2] {
    let bounds = [&primitive.columns, &primitive.rows];
    [0, 1].map(|axis| {
        let [start, end] = [bounds[axis].start, bounds[axis].end].map(|at| (at as usize).saturating_sub(origin[axis]));
        start / BLOCK[axis]..end.div_ceil(BLOCK[axis]).min(SIDE)
    })
}

impl Painter<'_> {
    /// `pixels` are the rows from `top` on, and hold the background.
    #[inline(always)]
    pub fn paint_band<S: Simd>(&self, simd: S, top: usize, pixels: &mut [[u8; 4]]) {
        let width = self.camera.size.width;
        // For each tile, the opaque primitives and the translucent ones.
        let mut bins = vec![[Vec::new(), Vec::new()]; width.div_ceil(WIDTH)];
        for (number, Primitive { rows, columns, thing, .. }) in self.primitives.iter().enumerate() {
            if (rows.start as usize) < top + HEIGHT && rows.end as usize > top {
                let kind = usize::from(self.things[*thing as usize].is_translucent());
                let tiles = columns.start as usize / WIDTH..(columns.end as usize).div_ceil(WIDTH);
                bins[tiles].iter_mut().for_each(|bin| bin[kind].push(number as u32));
            }
        }
        let empty = Block {
            nearness: [Lanes([EMPTY; LANES]); 8],
            owner: [Lanes([NOBODY; LANES]); 8],
            farthest: EMPTY,
            sole: Some(NOBODY),
        };
        let (mut blocks, mut veils, tables) = (vec![empty; SIDE * SIDE], Vec::new(), &*TABLES);
        for (tile, [opaque, translucent]) in
            bins.iter_mut().enumerate().filter(|(_, bin)| bin[0].len() + bin[1].len() > 0)
        {
            let rays = Rays::new(self.camera, [tile * WIDTH, top]);
            // From the front, so that what is hidden can be passed over; and last the planes, which have no front.
            let front = |number: &u32| {
                Some(self.primitives[*number as usize].nearest).filter(|it| it.is_finite()).unwrap_or(EMPTY)
            };
            opaque.sort_by(|a, b| front(b).total_cmp(&front(a)));
            for &mut number in opaque {
                self.cover(simd, &rays, number, &mut blocks);
            }
            veils.clear();
            for &mut number in translucent {
                self.veil(simd, &rays, number, &blocks, &mut veils);
            }
            veils.sort_by(|a, b| a.block.cmp(&b.block).then(b.nearness.total_cmp(&a.nearness)));
            let mut waiting = &veils[..];
            for (index, block) in blocks.iter_mut().enumerate() {
                let (own, later) = waiting.split_at(waiting.iter().take_while(|veil| veil.block == index).count());
                let sum = self.resolve(&rays, middles(simd, index), block, own);
                let corner = [tile * WIDTH + index % SIDE * BLOCK[0], index / SIDE * BLOCK[1]];
                lay_over(sum, tables, pixels, width, corner);
                (waiting, block.sole, block.farthest) = (later, empty.sole, EMPTY);
            }
        }
    }

    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, rays: &Rays, number: u32, blocks: &mut [Block]) {
        let primitive = &self.primitives[number as usize];
        let (probe, [columns, rows]) = (Probe::new(&primitive.outline, rays), blocks_under(primitive, rays.origin));
        let rises = probe.rises();
        for row in rows {
            for (block, column) in blocks[row * SIDE..][columns.clone()].iter_mut().zip(columns.start..) {
                let at = middles(simd, row * SIDE + column);
                if block.farthest <= primitive.nearest && probe.may_touch(rays, at) {
                    block.take(simd, &probe.samples(rays, at, &rises), number as f32);
                }
            }
        }
    }

    #[inline(always)]
    fn veil<S: Simd>(&self, simd: S, rays: &Rays, number: u32, blocks: &[Block], veils: &mut Vec<Veil>) {
        let primitive = &self.primitives[number as usize];
        let (probe, [columns, rows]) = (Probe::new(&primitive.outline, rays), blocks_under(primitive, rays.origin));
        let rises = probe.rises();
        for row in rows {
            for column in columns.clone() {
                let block = row * SIDE + column;
                let at = middles(simd, block);
                if !probe.may_touch(rays, at) {
                    continue;
                }
                let (mut covers, mut nearest) = ([0; SAMPLES.len()], Wide::splat(simd, EMPTY));
                for (sample, nearness) in probe.samples(rays, at, &rises).into_iter().enumerate() {
                    covers[sample] = nearness.simd_gt(blocks[block].nearness(simd, sample)).to_bitmask() as u8;
                    nearest = nearness.simd_gt(nearest).select(nearness, nearest);
                }
                if covers != [0; SAMPLES.len()] {
                    veils.push(Veil { block, primitive: number, nearness: nearest.reduce_max(), covers });
                }
            }
        }
    }

    #[inline(always)]
    fn resolve<S: Simd>(&self, rays: &Rays, at: Places<S>, block: &mut Block, veils: &[Veil]) -> Sum<S> {
        let simd = at.x.simd;
        let (zero, nobody) = (Wide::splat(simd, 0.0), Wide::splat(simd, NOBODY));
        let mut sum = Sum { color: Wide3(zero, zero, zero), alpha: zero };
        match block.sole {
            Some(NOBODY) if veils.is_empty() => return sum,
            Some(number) if veils.is_empty() => {
                self.add_shade(&mut sum, number as usize, rays, at, Wide::splat(simd, 1.0));
                return sum;
            }
            Some(number) => block.owner = [Lanes([number; LANES]); SAMPLES.len()],
            None => {}
        }
        // What each sample still counts for, behind the veils so far.
        let mut open = [Wide::splat(simd, 1.0 / SAMPLES.len() as f32); SAMPLES.len()];
        let mut shares = open;
        for veil in veils {
            for sample in 0..SAMPLES.len() {
                let covers = fearless_simd::mask32x8::from_bitmask(simd, veil.covers[sample].into());
                shares[sample] = covers.select(open[sample], zero);
            }
            let alpha = self.add(&mut sum, veil.primitive as usize, rays, at, &shares);
            for sample in 0..SAMPLES.len() {
                open[sample] -= shares[sample] * alpha;
            }
        }
        let mut last = nobody;
        for owner in &block.owner {
            last = last.max(owner.load(simd));
        }
        loop {
            let number = last.reduce_max();
            if number == NOBODY {
                return sum;
            }
            last = nobody;
            for (sample, owner) in block.owner.iter_mut().enumerate() {
                let is_own = owner.load(simd).simd_eq(number);
                shares[sample] = is_own.select(open[sample], zero);
                owner.store(is_own.select(nobody, owner.load(simd)));
                last = last.max(owner.load(simd));
            }
            self.add(&mut sum, number as usize, rays, at, &shares);
        }
    }

    /// Shades at the middle of the samples that a primitive has, which lies on it. Returns its alpha there.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        sum: &mut Sum<S>,
        number: usize,
        rays: &Rays,
        at: Places<S>,
        shares: &[Wide<S>; SAMPLES.len()],
    ) -> Wide<S> {
        let zero = Wide::splat(at.x.simd, 0.0);
        let (mut total, mut x, mut y) = (zero, zero, zero);
        for (share, offset) in shares.iter().zip(SAMPLES) {
            (total, x, y) = (total + *share, x + *share * offset[0], y + *share * offset[1]);
        }
        let inverse = crate::wide::inverse(total, zero);
        self.add_shade(sum, number, rays, Places { x: at.x + x * inverse, y: at.y + y * inverse }, total)
    }

    /// `total` is the part of each pixel that the primitive has.
    #[inline(always)]
    fn add_shade<S: Simd>(
        &self,
        sum: &mut Sum<S>,
        number: usize,
        rays: &Rays,
        at: Places<S>,
        total: Wide<S>,
    ) -> Wide<S> {
        let (zero, is_wanted) = (Wide::splat(at.x.simd, 0.0), total.simd_gt(1e-4));
        let mut shade = Shade { color: Wide3(zero, zero, zero), alpha: zero };
        self.shader.shade(&self.primitives[number], rays, &at, is_wanted.to_bitmask(), &mut shade);
        let (alpha, Wide3(r, g, b)) = (is_wanted.select(bounded(shade.alpha, 0.0, 1.0), zero), shade.color);
        // Clipped before the samples are mixed, so that a highlight keeps a smooth edge.
        sum.color =
            sum.color + Wide3(bounded(r, 0.0, 1.0), bounded(g, 0.0, 1.0), bounded(b, 0.0, 1.0)) * (total * alpha);
        sum.alpha += total * alpha;
        alpha
    }
}

/// Lays a block over the background, whose top left pixel is at `corner` in the band.
#[inline(always)]
fn lay_over<S: Simd>(mut sum: Sum<S>, tables: &Tables, pixels: &mut [[u8; 4]], width: usize, corner: [usize; 2]) {
    let simd = sum.alpha.simd;
    if sum.alpha.simd_eq(0.0).all_true() {
        return;
    }
    let index_of = |lane: usize| {
        let x = corner[0] + lane % BLOCK[0];
        if x < width { (corner[1] + lane / BLOCK[0]) * width + x } else { usize::MAX }
    };
    if sum.alpha.simd_lt(0.9999).any_true() {
        let mut behind = [[0.0; LANES]; 4];
        for (lane, index) in (0..LANES).map(index_of).enumerate() {
            let [r, g, b, alpha] = pixels.get(index).copied().unwrap_or_default().map(usize::from);
            [behind[0][lane], behind[1][lane], behind[2][lane]] = [tables.light[r], tables.light[g], tables.light[b]];
            behind[3][lane] = alpha as f32 * (1.0 / 255.0);
        }
        let [r, g, b, alpha] = behind;
        let share = Wide::load_array(simd, alpha) * (-sum.alpha + 1.0);
        let color = Wide3(Wide::load_array(simd, r), Wide::load_array(simd, g), Wide::load_array(simd, b));
        sum.alpha += share;
        sum.color = (sum.color + color * share) * crate::wide::inverse(sum.alpha, Wide::splat(simd, 0.0));
    }
    #[inline(always)]
    fn rounded<S: Simd>(level: Wide<S>, top: usize) -> [i32; LANES] {
        (bounded(level, 0.0, 1.0) * top as f32 + 0.5).to_int::<i32x8<S>>().to_array()
    }
    let (Wide3(r, g, b), alpha) = (sum.color, rounded(sum.alpha, 255));
    let steps = [rounded(r.sqrt(), STEPS - 1), rounded(g.sqrt(), STEPS - 1), rounded(b.sqrt(), STEPS - 1)];
    let mut made = [[0; 4]; LANES];
    for (lane, pixel) in made.iter_mut().enumerate() {
        let level = |channel: usize| tables.level[steps[channel][lane] as usize % STEPS];
        *pixel = [level(0), level(1), level(2), alpha[lane] as u8];
    }
    for (row, made) in made.as_chunks::<{ BLOCK[0] }>().0.iter().enumerate() {
        let line = pixels.get_mut((corner[1] + row) * width..).and_then(|rest| rest.get_mut(corner[0]..width));
        match line.unwrap_or_default() {
            [a, b, c, d, ..] => [*a, *b, *c, *d] = *made,
            short => short.copy_from_slice(&made[..short.len()]),
        }
    }
}
