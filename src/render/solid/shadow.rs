//! Shadow maps: the nearness of the things as a light sees them, read through a soft round window.

use super::super::camera::{Camera, axes_along};
use super::primitive::{Primitive, set_up, single};
use super::probe::{EMPTY, Places, Probe, Rays};
use super::stage::Thing;
use crate::canvas::Size;
use crate::geometry::Extent;
use crate::math::Vec3;
use crate::simd::level;
use crate::wide::{LANES, Wide, Wide3};
use crate::world::Beam;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The side of the window, and of a cell of the coarse map, in texels.
const WINDOW: usize = LANES;
const BAND: usize = 2 * WINDOW;
const COUNTING: [f32; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// The order in which a translucent thing fills the texels of a square, so that its shadow is as dense as it is.
const DITHER: [[f32; 4]; 4] =
    [[0.0, 8.0, 2.0, 10.0], [12.0, 4.0, 14.0, 6.0], [3.0, 11.0, 1.0, 9.0], [15.0, 7.0, 13.0, 5.0]];

pub struct ShadowMap {
    side: usize,
    focal: f32,
    is_ortho: bool,
    /// From the viewer's coordinates to the light's: p·`scale` turned, plus `shift`.
    turn: [[f32; 3]; 3],
    scale: f32,
    shift: [f32; 3],
    nearness: Vec<f32>,
    /// The least and the greatest nearness in any window that starts in a cell.
    coarse: Vec<[f32; 2]>,
}

/// For each pixel of a block: where its window starts, its own nearness, and how that changes over the window and per texel.
struct Readings {
    x: [f32; LANES],
    y: [f32; LANES],
    own: [f32; LANES],
    spread: [f32; LANES],
    slopes: [[f32; LANES]; 2],
}

/// The balls around all that casts shadows.
pub struct Casters(Vec<(Vec3, f64)>);

impl Casters {
    pub fn of(things: &[Thing]) -> Self {
        Self(things.iter().filter_map(Thing::caster_bounds).collect())
    }

    /// The maps of one light, each `side` texels wide. A point is lit if none of them shades it.
    pub fn maps(&self, things: &[Thing], beam: Beam, viewer: &Camera, side: usize) -> Vec<ShadowMap> {
        let side = side.next_multiple_of(BAND);
        let cameras = match beam {
            Beam::Along(direction) => self.sun_camera(direction, viewer, side).into_iter().collect(),
            Beam::From(lamp) => self.lamp_cameras(lamp, viewer, side),
        };
        cameras.iter().filter_map(|camera| ShadowMap::new(things, camera, viewer)).collect()
    }

    /// Covers the casters, as far as they are near what the viewer looks at.
    fn sun_camera(&self, direction: Vec3, viewer: &Camera, side: usize) -> Option<Camera> {
        let (axes, aspect) = (axes_along(direction), viewer.size.width as f64 / viewer.size.height as f64);
        let reach =
            (1.6 * viewer.height() * aspect.max(1.0)).max(if viewer.is_ortho { 0.0 } else { 1.5 * viewer.unit });
        let near = Extent::around(
            axes * (viewer.aim() + viewer.forward() * 0.3 * reach),
            Vec3::new(reach, reach, f64::INFINITY),
        );
        let boxes = self.0.iter().map(|&(centre, radius)| Extent::around(axes * centre, Vec3::repeat(radius)));
        let all = boxes.filter(|extent| extent.overlaps(&near)).reduce(Extent::union)?;
        let all = Extent { low: all.low.sup(&near.low), high: all.high.inf(&near.high) };
        // The width changes in steps and the map moves by whole texels, so that still shadows do not shimmer.
        let width = (all.high - all.low).xy().max().max(0.7 * viewer.height()) * (1.0 + 24.0 / side as f64);
        let width = libm::exp2((8.0 * libm::log2(width)).ceil() / 8.0);
        let texel = width / side as f64;
        let mut middle = all.centre().map(|x| (x / texel).round() * texel);
        middle.z = (axes * viewer.aim()).z;
        let size = Size { width: side, height: side };
        Some(Camera { eye: axes.transpose() * middle, axes, unit: width, focal: side as f64, is_ortho: true, size })
    }

    /// One camera if the casters lie to one side of the lamp, else one for each face of a cube.
    fn lamp_cameras(&self, lamp: Vec3, viewer: &Camera, side: usize) -> Vec<Camera> {
        let camera = |forward: Vec3, tangent: f64| {
            let (size, focal) =
                (Size { width: side, height: side }, (0.5 * side as f64 - 1.5 * WINDOW as f64) / tangent);
            Camera { eye: lamp, axes: axes_along(forward), unit: viewer.unit, focal, is_ortho: false, size }
        };
        let middle = Extent::of(self.0.iter().map(|caster| caster.0)).centre();
        let radius = self.0.iter().map(|(centre, radius)| (centre - middle).norm() + radius).fold(0.0, f64::max);
        let distance = (middle - lamp).norm();
        if distance > 1.5 * radius {
            let tangent = (radius / (distance * distance - radius * radius).sqrt())
                .max(0.3 * viewer.height() / distance)
                .min(1.0);
            return vec![camera((middle - lamp) / distance, tangent)];
        }
        [Vec3::x(), Vec3::y(), Vec3::z()]
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| camera(axis, 1.0))
            .collect()
    }
}

impl ShadowMap {
    fn new(things: &[Thing], camera: &Camera, viewer: &Camera) -> Option<Self> {
        let primitives = set_up(things, camera, Thing::casts_shadow);
        if primitives.is_empty() {
            return None;
        }
        let (side, cells) = (camera.size.width, camera.size.width / WINDOW);
        let (mut nearness, mut ranges) = (vec![0.0; side * side], vec![[0.0; 2]; cells * cells]);
        let bands = nearness.par_chunks_mut(BAND * side).zip(ranges.par_chunks_mut(BAND / WINDOW * cells));
        bands.enumerate().for_each(|(band, (texels, ranges))| {
            dispatch!(level(), simd => fill_band(simd, &primitives, things, camera, band * BAND, texels, ranges));
        });
        let spanned = |cell: usize| {
            let near = [0, 1, cells, cells + 1].map(|next| ranges[(cell + next).min(ranges.len() - 1)]);
            near.into_iter().fold([f32::INFINITY, EMPTY], |[low, high], cell| [low.min(cell[0]), high.max(cell[1])])
        };
        let turn = camera.axes * viewer.axes.transpose();
        Some(Self {
            side,
            focal: camera.focal as f32,
            is_ortho: camera.is_ortho,
            turn: [0, 1, 2].map(|row| single(turn.row(row).transpose())),
            scale: (viewer.unit / camera.unit) as f32,
            shift: single(camera.local(viewer.eye)),
            coarse: (0..ranges.len()).map(spanned).collect(),
            nearness,
        })
    }

    /// The part of the light that reaches a block of 4 by 2 pixels of a surface, in the lanes whose bits are set in `wanted`.
    ///
    /// Each texel of the window is compared with the surface's own tangent plane there, so a surface does not shade itself.
    #[inline(always)]
    pub fn light_at<S: Simd>(&self, point: Wide3<S>, normal: Wide3<S>, wanted: u64) -> Wide<S> {
        let (simd, normal) = (point.0.simd, normal.through(&self.turn));
        let one = Wide::splat(simd, 1.0);
        let point = point.through(&self.turn) * Wide::splat(simd, self.scale) + Wide3::splat(simd, self.shift);
        let texel = if self.is_ortho { one } else { point.2 } * (1.0 / self.focal);
        let point = point + normal * (texel * 1.5);
        let (per_unit, own, steepness, margin) = if self.is_ortho {
            (one * self.focal, -point.2, texel / normal.2.min(-0.1), texel)
        } else {
            let (inverse, offset) = (one / point.2, normal.dot(point).min(point.2 * -0.1));
            (inverse * self.focal, inverse, one / (offset * self.focal), inverse * (1.0 / self.focal))
        };
        let start = 0.5 * (self.side - WINDOW + 1) as f32;
        let (x, y, last) = (point.0 * per_unit + start, point.1 * per_unit + start, (self.side - WINDOW) as f32);
        let is_inside = x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(last) & y.simd_lt(last) & texel.simd_gt(0.0);
        let mut pending = wanted & is_inside.to_bitmask();
        let (slopes, own) = ([normal.0 * steepness, normal.1 * steepness], own + margin * 0.5);
        let spread = (slopes[0].abs() + slopes[1].abs()) * (0.5 * WINDOW as f32);
        let mut light = [1.0; LANES];
        if pending == 0 {
            return one;
        }
        let readings = Readings {
            x: x.to_array(),
            y: y.to_array(),
            own: own.to_array(),
            spread: spread.to_array(),
            slopes: [slopes[0].to_array(), slopes[1].to_array()],
        };
        // The window is much wider than a block, so the block's corners tell most of what there is to know.
        let (first, last) = (pending.trailing_zeros() as usize % LANES, pending.ilog2() as usize % LANES);
        let is_compact = ((x - readings.x[first]).abs().simd_lt(4.0) & (y - readings.y[first]).abs().simd_lt(4.0))
            .to_bitmask()
            & pending
            == pending;
        if is_compact && pending.count_ones() > 2 {
            (light[first], light[last]) = (self.read(simd, &readings, first), self.read(simd, &readings, last));
            if light[first] == light[last] && (light[first] == 1.0 || light[first] < 1e-6) {
                return one * light[first];
            }
            if pending == 0xff {
                let (right, left) = (self.read(simd, &readings, 3), self.read(simd, &readings, 4));
                let across = Wide::load_array(simd, [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0]) * (1.0 / 3.0);
                let ends = |top: f32, bottom: f32| [top, top, top, top, bottom, bottom, bottom, bottom];
                let (from, to) =
                    (Wide::load_array(simd, ends(light[0], left)), Wide::load_array(simd, ends(right, light[7])));
                return from + (to - from) * across;
            }
            pending &= !(1 << first | 1 << last);
        }
        while pending != 0 {
            let lane = pending.trailing_zeros() as usize % LANES;
            pending &= pending - 1;
            light[lane] = self.read(simd, &readings, lane);
        }
        Wide::load_array(simd, light)
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, Readings { x, y, own, spread, slopes }: &Readings, lane: usize) -> f32 {
        let (column, row) = (x[lane] as u32 as usize, y[lane] as u32 as usize);
        let [least, most] = self.coarse[row / WINDOW * (self.side / WINDOW) + column / WINDOW];
        if least > own[lane] + spread[lane] {
            0.0
        } else if most > own[lane] - spread[lane] {
            self.filter(simd, [x[lane], y[lane]], own[lane], [slopes[0][lane], slopes[1][lane]])
        } else {
            1.0
        }
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, [x, y]: [f32; 2], own: f32, slopes: [f32; 2]) -> f32 {
        #[inline(always)]
        fn bell<S: Simd>(offset: Wide<S>) -> Wide<S> {
            let height = offset * offset * (-4.0 / (WINDOW * WINDOW) as f32) + 1.0;
            height * height
        }
        let (column, row, counting) = (x as u32, y as u32, Wide::load_array(simd, COUNTING));
        let middle = 0.5 * WINDOW as f32 - 1.0;
        let (across, down) = (counting - (x - column as f32 + middle), counting - (y - row as f32 + middle));
        let (weights, row_weights) = (bell(across), bell(down).to_array());
        let (plane, rises) = (across * slopes[0] + own, (down * slopes[1]).to_array());
        let (zero, texels) = (Wide::splat(simd, 0.0), &self.nearness[row as usize * self.side + column as usize..]);
        let (mut shaded, mut total) = (zero, 0.0);
        for line in 0..WINDOW {
            let found = Wide::from_slice(simd, &texels[line * self.side..][..WINDOW]);
            shaded += found.simd_gt(plane + rises[line]).select(Wide::splat(simd, row_weights[line]), zero);
            total += row_weights[line];
        }
        if shaded.simd_eq(0.0).all_true() {
            return 1.0;
        }
        1.0 - sum(shaded * weights) / (sum(weights) * total)
    }
}

/// In an order that is the same on every CPU.
#[inline(always)]
fn sum<S: Simd>(values: Wide<S>) -> f32 {
    let (low, high) = values.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

#[inline(always)]
fn fill_band<S: Simd>(
    simd: S,
    primitives: &[Primitive],
    things: &[Thing],
    camera: &Camera,
    top: usize,
    texels: &mut [f32],
    ranges: &mut [[f32; 2]],
) {
    let side = camera.size.width;
    texels.fill(EMPTY);
    let (runs, middles) = (texels.as_chunks_mut::<LANES>().0, Wide::load_array(simd, COUNTING) + 0.5);
    for primitive in primitives {
        let rows = (primitive.rows.start as usize).max(top)..(primitive.rows.end as usize).min(top + BAND);
        if rows.is_empty() {
            continue;
        }
        let columns = primitive.columns.start as usize / LANES..(primitive.columns.end as usize).div_ceil(LANES);
        let rays = Rays::new(camera, [columns.start * LANES, top]);
        let (probe, density) = (Probe::new(&primitive.outline, &rays), 16.0 * things[primitive.thing as usize].alpha);
        for row in rows {
            let [a, b, c, d] = DITHER[row % 4];
            let is_filled = Wide::load_array(simd, [a, b, c, d, a, b, c, d]).simd_lt(density - 0.5);
            let mut at = Places { x: middles, y: Wide::splat(simd, (row - top) as f32 + 0.5) };
            for run in &mut runs[(row - top) * side / LANES..][columns.clone()] {
                let (old, new) = (Wide::load_array_ref(simd, run), probe.nearness(&rays, at));
                (is_filled & new.simd_gt(old)).select(new, old).store_array(run);
                at.x += LANES as f32;
            }
        }
    }
    let cells = side / WINDOW;
    for (cell, range) in ranges.iter_mut().enumerate() {
        let (mut least, mut most) = (Wide::splat(simd, f32::INFINITY), Wide::splat(simd, EMPTY));
        for line in 0..WINDOW {
            let run = Wide::load_array_ref(simd, &runs[(cell / cells * WINDOW + line) * cells + cell % cells]);
            (least, most) = (least.min(run), most.max(run));
        }
        *range = [least.reduce_min(), most.reduce_max()];
    }
}
