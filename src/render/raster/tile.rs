//! Visibility and anti-aliasing. [`Rasterizer::draw_band`] draws one row of tiles.
//!
//! The unit of work is a block of 4 by 2 pixels, with one pixel in each SIMD lane and eight samples in each pixel. A
//! depth test first finds the nearest opaque primitive at each sample. Each primitive is then shaded once for each
//! block in which it shows, and weighted by the samples that it covers, as in multisampling. Translucent primitives are
//! blended over the result from front to back.

use super::super::camera::Camera;
use super::super::splat::SampleDepths;
use super::super::srgb::TABLES;
use super::block::{BLOCK, BandPixels, BlockChannels, BlockColor, channels, composite_over, store_light};
use super::coverage::{CoverageTest, EMPTY, PixelPositions, PixelRays, SAMPLES};
use super::item::RasterItem;
use super::lighting::ShadedColor;
use super::primitive::Primitive;
use super::shade::Shader;
use super::translucent::{TranslucentFragment, reorder};
use crate::base::wide::{Bound, LANES, Lanes, Wide, Wide3, clamp};
use fearless_simd::prelude::*;
use smallvec::SmallVec;

/// The number of blocks along each side of a tile.
const SIDE: usize = 8;
const WIDTH: usize = BLOCK[0] * SIDE;
pub const HEIGHT: usize = BLOCK[1] * SIDE;
const PIXEL_CENTERS: [[f32; LANES]; 2] =
    [[0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5], [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5]];
const NO_PRIMITIVE: f32 = -1.0;

type PerSample = [Lanes; SAMPLES.len()];

#[derive(Clone, Copy)]
struct SampleBlock {
    reversed_z: PerSample,
    /// The index of the nearest opaque primitive at each sample.
    owner: PerSample,
    /// The reversed z of the farthest sample. A primitive that lies wholly behind it can be skipped.
    min_reversed_z: f32,
    /// Set if all samples have the same owner, and then `owner` is not valid. If that is `NO_PRIMITIVE`, `reversed_z`
    /// is not valid either, which makes a block cheap to clear.
    sole_owner: Option<f32>,
}

impl SampleBlock {
    #[inline(always)]
    fn reversed_z<S: Simd>(&self, simd: S, sample: usize) -> Wide<S> {
        if self.sole_owner == Some(NO_PRIMITIVE) {
            Wide::splat(simd, EMPTY)
        } else {
            self.reversed_z[sample].load(simd)
        }
    }

    /// `corner` is the block's top left pixel within the band that `depths` holds.
    fn copy_depths(&self, depths: &mut [SampleDepths], width: usize, corner: [usize; 2]) {
        for lane in 0..LANES {
            let (x, y) = (corner[0] + lane % BLOCK[0], corner[1] + lane / BLOCK[0]);
            if let Some(pixel) = depths.get_mut(y * width + x).filter(|_| x < width) {
                *pixel = std::array::from_fn(|sample| self.reversed_z[sample].0[lane]);
            }
        }
    }

    /// Lists the fragments and then the opaque owners, each with its coverage.
    fn layers_under(&self, fragments: &[TranslucentFragment]) -> SmallVec<[(u32, [u8; SAMPLES.len()]); 8]> {
        let mut layers: SmallVec<[_; 8]> = fragments.iter().map(|it| (it.primitive, it.coverage)).collect();
        if let Some(owner) = self.sole_owner {
            layers.extend((owner != NO_PRIMITIVE).then_some((owner as u32, [u8::MAX; SAMPLES.len()])));
            return layers;
        }
        for (sample, owners) in self.owner.iter().enumerate() {
            for (lane, owner) in owners.0.into_iter().enumerate().filter(|(_, owner)| *owner != NO_PRIMITIVE) {
                let index = layers[fragments.len()..].iter().position(|layer| layer.0 == owner as u32);
                let index = index.map_or(layers.len(), |index| fragments.len() + index);
                if index == layers.len() {
                    layers.push((owner as u32, [0; SAMPLES.len()]));
                }
                layers[index].1[sample] |= 1 << lane;
            }
        }
        layers
    }

    /// Makes the primitive `number` the owner of each sample at which its reversed z, `found`, is the nearest so far.
    #[inline(always)]
    fn depth_test<S: Simd>(&mut self, simd: S, found: &[Wide<S>; SAMPLES.len()], number: f32) {
        let mut old = [Wide::splat(simd, EMPTY); SAMPLES.len()];
        if self.sole_owner != Some(NO_PRIMITIVE) {
            for (old, own) in old.iter_mut().zip(&self.reversed_z) {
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
        let (mut min, is_whole) = (Wide::splat(simd, f32::INFINITY), all.all_true());
        for sample in 0..SAMPLES.len() {
            let is_nearer = found[sample].simd_gt(old[sample]);
            let reversed_z = is_nearer.select(found[sample], old[sample]);
            self.reversed_z[sample].store(reversed_z);
            min = min.at_most(reversed_z);
            if !is_whole {
                let previous = match self.sole_owner {
                    Some(sole_owner) => Wide::splat(simd, sole_owner),
                    None => self.owner[sample].load(simd),
                };
                self.owner[sample].store(is_nearer.select(Wide::splat(simd, number), previous));
            }
        }
        (self.min_reversed_z, self.sole_owner) = (min.reduce_min(), is_whole.then_some(number));
    }
}

pub struct Rasterizer<'a> {
    pub camera: &'a Camera,
    pub items: &'a [RasterItem<'a>],
    pub primitives: &'a [Primitive],
    pub shader: Shader<'a>,
    /// Each sample's light is cut off here.
    pub max_light: f32,
    pub has_glass: bool,
}

#[inline(always)]
fn pixel_centers<S: Simd>(simd: S, block: usize) -> PixelPositions<S> {
    let first =
        PixelPositions { x: Wide::load_array(simd, PIXEL_CENTERS[0]), y: Wide::load_array(simd, PIXEL_CENTERS[1]) };
    first.offset_by([(block % SIDE * BLOCK[0]) as f32, (block / SIDE * BLOCK[1]) as f32])
}

/// Returns the columns and the rows of the blocks that a primitive's bounds overlap, in the tile at `origin`.
#[inline(always)]
fn blocks_under(primitive: &Primitive, origin: [usize; 2]) -> [std::ops::Range<usize>; 2] {
    let bounds = [&primitive.columns, &primitive.rows];
    [0, 1].map(|axis| {
        let [start, end] = [bounds[axis].start, bounds[axis].end].map(|at| (at as usize).saturating_sub(origin[axis]));
        start / BLOCK[axis]..end.div_ceil(BLOCK[axis]).min(SIDE)
    })
}

impl Rasterizer<'_> {
    /// `pixels` holds the band's rows, of which the first is row `top` of the frame.
    /// Unless `depths` is empty, it receives those of the opaque primitives at each pixel.
    #[inline(always)]
    pub fn draw_band<S: Simd>(&self, simd: S, top: usize, mut pixels: BandPixels, depths: &mut [SampleDepths]) {
        let width = self.camera.size.width;
        // Each tile gets one bin of opaque primitives and one of translucent ones.
        let mut bins = vec![[Vec::new(), Vec::new()]; width.div_ceil(WIDTH)];
        for (number, Primitive { rows, columns, item, .. }) in self.primitives.iter().enumerate() {
            if (rows.start as usize) < top + HEIGHT && rows.end as usize > top {
                let kind = usize::from(self.items[*item as usize].is_translucent());
                let tiles = columns.start as usize / WIDTH..(columns.end as usize).div_ceil(WIDTH);
                bins[tiles].iter_mut().for_each(|bin| bin[kind].push(number as u32));
            }
        }
        let empty = SampleBlock {
            reversed_z: [Lanes([EMPTY; LANES]); 8],
            owner: [Lanes([NO_PRIMITIVE; LANES]); 8],
            min_reversed_z: EMPTY,
            sole_owner: Some(NO_PRIMITIVE),
        };
        let (mut blocks, mut fragments, tables) = (vec![empty; SIDE * SIDE], Vec::new(), &*TABLES);
        for (tile, [opaque, translucent]) in
            bins.iter_mut().enumerate().filter(|(_, bin)| bin[0].len() + bin[1].len() > 0)
        {
            let rays = PixelRays::new(self.camera, [tile * WIDTH, top]);
            // Going from front to back lets hidden primitives be skipped. Planes have no finite bound, and come last.
            let front = |number: &u32| {
                Some(self.primitives[*number as usize].max_reversed_z).filter(|it| it.is_finite()).unwrap_or(EMPTY)
            };
            opaque.sort_by(|a, b| front(b).total_cmp(&front(a)));
            for &mut number in opaque {
                self.rasterize_opaque(simd, &rays, number, &mut blocks);
            }
            fragments.clear();
            for &mut number in translucent {
                self.rasterize_translucent(simd, &rays, number, &blocks, &mut fragments);
            }
            fragments.sort_by(|a, b| a.block.cmp(&b.block).then(b.reversed_z.total_cmp(&a.reversed_z)));
            if self.has_glass {
                fragments.chunk_by_mut(|a, b| a.block == b.block).for_each(reorder);
            }
            let mut remaining = &fragments[..];
            for (index, block) in blocks.iter_mut().enumerate() {
                let (own, later) =
                    remaining.split_at(remaining.iter().take_while(|fragment| fragment.block == index).count());
                let corner = [tile * WIDTH + index % SIDE * BLOCK[0], index / SIDE * BLOCK[1]];
                match &mut pixels {
                    BandPixels::Light(pixels) if self.has_glass && !own.is_empty() => {
                        let found = self.resolve_tinted(&rays, &pixel_centers(simd, index), block, own);
                        store_light(&found, pixels, width, corner);
                    }
                    pixels => {
                        let sum = self.resolve(&rays, pixel_centers(simd, index), block, own);
                        match pixels {
                            BandPixels::Bytes(pixels) => composite_over(sum, tables, pixels, width, corner),
                            BandPixels::Light(pixels) => {
                                let zero = Wide3::splat(simd, [0.0; 3]);
                                store_light(&channels(sum, zero), pixels, width, corner);
                            }
                        }
                    }
                }
                if !depths.is_empty() && block.sole_owner != Some(NO_PRIMITIVE) {
                    block.copy_depths(depths, width, corner);
                }
                (remaining, block.sole_owner, block.min_reversed_z) = (later, empty.sole_owner, EMPTY);
            }
        }
    }

    #[inline(always)]
    fn rasterize_opaque<S: Simd>(&self, simd: S, rays: &PixelRays, number: u32, blocks: &mut [SampleBlock]) {
        let primitive = &self.primitives[number as usize];
        let (coverage_test, [columns, rows]) =
            (CoverageTest::new(&primitive.kind, rays), blocks_under(primitive, rays.origin));
        let sample_offsets = coverage_test.sample_offsets();
        for row in rows {
            for (block, column) in blocks[row * SIDE..][columns.clone()].iter_mut().zip(columns.start..) {
                let at = pixel_centers(simd, row * SIDE + column);
                if block.min_reversed_z <= primitive.max_reversed_z && coverage_test.may_cover(rays, at) {
                    block.depth_test(simd, &coverage_test.samples(rays, at, &sample_offsets), number as f32);
                }
            }
        }
    }

    #[inline(always)]
    fn rasterize_translucent<S: Simd>(
        &self,
        simd: S,
        rays: &PixelRays,
        number: u32,
        blocks: &[SampleBlock],
        fragments: &mut Vec<TranslucentFragment>,
    ) {
        let primitive = &self.primitives[number as usize];
        let (coverage_test, [columns, rows]) =
            (CoverageTest::new(&primitive.kind, rays), blocks_under(primitive, rays.origin));
        let sample_offsets = coverage_test.sample_offsets();
        for row in rows {
            for column in columns.clone() {
                let block = row * SIDE + column;
                let at = pixel_centers(simd, block);
                if !coverage_test.may_cover(rays, at) {
                    continue;
                }
                let (mut coverage, mut nearest) = ([0; SAMPLES.len()], Wide::splat(simd, EMPTY));
                for (sample, reversed_z) in coverage_test.samples(rays, at, &sample_offsets).into_iter().enumerate() {
                    coverage[sample] = reversed_z.simd_gt(blocks[block].reversed_z(simd, sample)).to_bitmask() as u8;
                    nearest = reversed_z.simd_gt(nearest).select(reversed_z, nearest);
                }
                if coverage != [0; SAMPLES.len()] {
                    fragments.push(TranslucentFragment {
                        block,
                        primitive: number,
                        item: primitive.item,
                        reversed_z: nearest.reduce_max(),
                        pixel_reversed_z: nearest.to_array(),
                        coverage,
                    });
                }
            }
        }
    }

    /// Shades a block and averages its samples: first the translucent fragments from front to back, then the opaque
    /// owners.
    #[inline(always)]
    fn resolve<S: Simd>(
        &self,
        rays: &PixelRays,
        at: PixelPositions<S>,
        block: &mut SampleBlock,
        fragments: &[TranslucentFragment],
    ) -> BlockColor<S> {
        let simd = at.x.simd;
        let (zero, no_primitive) = (Wide::splat(simd, 0.0), Wide::splat(simd, NO_PRIMITIVE));
        let mut sum = BlockColor { color: Wide3(zero, zero, zero), alpha: zero };
        match block.sole_owner {
            Some(NO_PRIMITIVE) if fragments.is_empty() => return sum,
            Some(number) if fragments.is_empty() => {
                self.add_shade(&mut sum, number as usize, rays, at, Wide::splat(simd, 1.0));
                return sum;
            }
            Some(number) => block.owner = [Lanes([number; LANES]); SAMPLES.len()],
            None => {}
        }
        // Each sample starts with an equal weight, of which every translucent fragment in front takes its share.
        let mut transmittance = [Wide::splat(simd, 1.0 / SAMPLES.len() as f32); SAMPLES.len()];
        let mut weights = transmittance;
        for fragment in fragments {
            for sample in 0..SAMPLES.len() {
                let coverage = fearless_simd::mask32x8::from_bitmask(simd, fragment.coverage[sample].into());
                weights[sample] = coverage.select(transmittance[sample], zero);
            }
            let alpha = self.add(&mut sum, fragment.primitive as usize, rays, at, &weights).alpha;
            for sample in 0..SAMPLES.len() {
                transmittance[sample] -= weights[sample] * alpha;
            }
        }
        let mut last = no_primitive;
        for owner in &block.owner {
            last = last.at_least(owner.load(simd));
        }
        loop {
            let number = last.reduce_max();
            if number == NO_PRIMITIVE {
                return sum;
            }
            last = no_primitive;
            for (sample, owner) in block.owner.iter_mut().enumerate() {
                let is_own = owner.load(simd).simd_eq(number);
                weights[sample] = is_own.select(transmittance[sample], zero);
                owner.store(is_own.select(no_primitive, owner.load(simd)));
                last = last.at_least(owner.load(simd));
            }
            self.add(&mut sum, number as usize, rays, at, &weights);
        }
    }

    /// As `resolve`, but each channel has its own transmittance, which glass can tint. Few scenes need it, so it is kept
    /// out of the main loop.
    #[inline(never)]
    fn resolve_tinted<S: Simd>(
        &self,
        rays: &PixelRays,
        at: &PixelPositions<S>,
        block: &SampleBlock,
        fragments: &[TranslucentFragment],
    ) -> BlockChannels {
        let (simd, layers) = (at.x.simd, block.layers_under(fragments));
        simd.vectorize(
            #[inline(always)]
            move || {
                let (zero, share) = (Wide3::splat(simd, [0.0; 3]), Wide::splat(simd, 1.0 / SAMPLES.len() as f32));
                let (mut light, mut transmittance) = (zero, [Wide3::splat(simd, [1.0; 3]); SAMPLES.len()]);
                for (number, coverage) in &layers {
                    let (mut weights, mut reaching) = ([share; SAMPLES.len()], zero);
                    for sample in 0..SAMPLES.len() {
                        let is_covered = fearless_simd::mask32x8::from_bitmask(simd, coverage[sample].into());
                        weights[sample] = is_covered.select(share, zero.0);
                        reaching = reaching + transmittance[sample] * weights[sample];
                    }
                    let mut unused = BlockColor { color: zero, alpha: zero.0 };
                    let shade = self.add(&mut unused, *number as usize, rays, *at, &weights);
                    light = light + shade.color.component_mul(reaching) * shade.alpha;
                    let passed = shade.tint * (-shade.alpha + 1.0);
                    for (left, weight) in transmittance.iter_mut().zip(weights) {
                        let (is_covered, new) = (weight.simd_gt(0.0), left.component_mul(passed));
                        *left = Wide3(
                            is_covered.select(new.0, left.0),
                            is_covered.select(new.1, left.1),
                            is_covered.select(new.2, left.2),
                        );
                    }
                }
                let mut passed = zero;
                for left in transmittance {
                    passed = passed + left * share;
                }
                let least = passed.0.at_most(passed.1).at_most(passed.2);
                channels(BlockColor { color: light, alpha: -least + 1.0 }, passed - Wide3(least, least, least))
            },
        )
    }

    /// Shades a primitive at the centroid of the samples that it covers, since the pixel's centre may lie outside it.
    /// Returns its clamped colour there.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        sum: &mut BlockColor<S>,
        number: usize,
        rays: &PixelRays,
        at: PixelPositions<S>,
        weights: &[Wide<S>; SAMPLES.len()],
    ) -> ShadedColor<S> {
        let zero = Wide::splat(at.x.simd, 0.0);
        let (mut total, mut x, mut y) = (zero, zero, zero);
        for (weight, offset) in weights.iter().zip(SAMPLES) {
            (total, x, y) = (total + *weight, x + *weight * offset[0], y + *weight * offset[1]);
        }
        let inverse = crate::base::wide::recip_or_zero(total, zero);
        self.add_shade(sum, number, rays, PixelPositions { x: at.x + x * inverse, y: at.y + y * inverse }, total)
    }

    /// Shades a primitive and adds it to `sum`. `total` is the fraction of each pixel that it covers.
    #[inline(always)]
    fn add_shade<S: Simd>(
        &self,
        sum: &mut BlockColor<S>,
        number: usize,
        rays: &PixelRays,
        at: PixelPositions<S>,
        total: Wide<S>,
    ) -> ShadedColor<S> {
        let (zero, is_active) = (Wide::splat(at.x.simd, 0.0), total.simd_gt(1e-4));
        let mut shade = ShadedColor { color: Wide3(zero, zero, zero), alpha: zero, tint: Wide3(zero, zero, zero) };
        self.shader.shade(&self.primitives[number], rays, &at, is_active.to_bitmask(), &mut shade);
        let (alpha, Wide3(r, g, b)) = (is_active.select(clamp(shade.alpha, 0.0, 1.0), zero), shade.color);
        // The colour is clamped before the samples are averaged, so that a bright highlight keeps a smooth edge.
        let color = Wide3(clamp(r, 0.0, self.max_light), clamp(g, 0.0, self.max_light), clamp(b, 0.0, self.max_light));
        sum.color = sum.color + color * (total * alpha);
        sum.alpha += total * alpha;
        ShadedColor { color, alpha, tint: shade.tint }
    }
}
