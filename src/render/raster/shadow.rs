//! Shadow maps (Williams 1978, "Casting Curved Shadows on Curved Surfaces"). [`ShadowCasters::maps`] renders the depth
//! of the items as a light sees them, and [`ShadowMap::visibility`] looks up how much of that light reaches a surface.
//!
//! Edges are softened by percentage-closer filtering over a window of 8 by 8 texels (Reeves, Salesin and Cook 1987,
//! "Rendering Antialiased Shadows with Depth Maps"). A coarse map of depth ranges lets most pixels skip the filter.

use super::super::camera::{Camera, axes_along};
use super::super::splat::splat_radius;
use super::coverage::{CoverageTest, EMPTY, PixelPositions, PixelRays};
use super::item::{RasterGeometry, RasterItem};
use super::primitive::{Primitive, PrimitiveKind, set_up, to_f32};
use crate::base::math::{Pose, Vec3};
use crate::base::simd::{dispatch, level};
use crate::base::wide::{Bound, LANES, Wide, Wide3};
use crate::canvas::{PixelPoint, Size};
use crate::geometry::Aabb;
use crate::world::{Lens, LightSource, ParticleSet};
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::f64::consts::PI;

/// The side in texels of the filter's window, and of a cell of the coarse map.
const WINDOW: usize = LANES;
const BAND: usize = 2 * WINDOW;
const LANE_INDICES: [f32; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// A Bayer matrix. A translucent item fills only the texels whose entry is below its opacity in sixteenths, so that its
/// filtered shadow is as dense as it is.
const DITHER: [[f32; 4]; 4] =
    [[0.0, 8.0, 2.0, 10.0], [12.0, 4.0, 14.0, 6.0], [3.0, 11.0, 1.0, 9.0], [15.0, 7.0, 13.0, 5.0]];

/// A disc of this radius has the area of one texel.
const MAX_SPECK_RADIUS: f64 = 0.564;

pub struct ShadowMap {
    side: usize,
    focal: f32,
    is_ortho: bool,
    /// A point p in the viewer's space lies at `rotation`·p·`scale` + `translation` in the light's.
    rotation: [[f32; 3]; 3],
    scale: f32,
    translation: [f32; 3],
    reversed_z: Vec<f32>,
    /// For each cell, the minimum and the maximum reversed z in any window that starts in it.
    coarse: Vec<[f32; 2]>,
}

/// The look-ups for the eight pixels of a block.
struct ShadowQueries {
    /// The texel coordinates at which each window starts.
    x: [f32; LANES],
    y: [f32; LANES],
    /// The reversed z of the surface itself, as the light sees it.
    own: [f32; LANES],
    /// The most by which that changes between the centre of the window and its edge.
    spread: [f32; LANES],
    /// Its change per texel, in x and in y.
    slopes: [[f32; LANES]; 2],
}

/// The bounding spheres of all items that cast shadows, each as a centre and a radius.
pub struct ShadowCasters(Vec<(Vec3, f64)>);

impl ShadowCasters {
    pub fn of(items: &[RasterItem]) -> Self {
        Self(items.iter().filter(|item| item.casts_shadow).filter_map(RasterItem::bounds).collect())
    }

    /// The distance from a point to the far side of the farthest caster.
    pub fn reach_from(&self, point: Vec3) -> f64 {
        self.0.iter().map(|(center, radius)| (center - point).norm() + radius).fold(0.0, f64::max)
    }

    /// As `maps`, for a light at `position` that stands for the item with the index `source`, which casts no shadow.
    pub fn maps_from_within(
        &self,
        items: &[RasterItem],
        source: usize,
        position: Vec3,
        viewer: &Camera,
        side: usize,
    ) -> Vec<ShadowMap> {
        let cameras = self.point_light_cameras(position, viewer, side.next_multiple_of(BAND));
        cameras.iter().filter_map(|camera| ShadowMap::new(items, Some(&items[source]), camera, viewer)).collect()
    }

    /// Renders the maps of one light, each about `side` texels wide. A point is lit if none of them shadows it.
    pub fn maps(&self, items: &[RasterItem], source: LightSource, viewer: &Camera, side: usize) -> Vec<ShadowMap> {
        let side = side.next_multiple_of(BAND);
        let cameras = match source {
            LightSource::Directional(direction) => {
                self.directional_camera(direction, viewer, side).into_iter().collect()
            }
            LightSource::Point(light_position) => self.point_light_cameras(light_position, viewer, side),
        };
        cameras.iter().filter_map(|camera| ShadowMap::new(items, None, camera, viewer)).collect()
    }

    /// Returns an orthographic camera that covers those casters that are near the viewer's target.
    fn directional_camera(&self, direction: Vec3, viewer: &Camera, side: usize) -> Option<Camera> {
        let (axes, aspect) = (axes_along(direction), viewer.size.width as f64 / viewer.size.height as f64);
        let half_width =
            (1.6 * viewer.height() * aspect.max(1.0)).max(if viewer.is_ortho { 0.0 } else { 1.5 * viewer.unit });
        let near = Aabb::around(
            axes * (viewer.target() + viewer.forward() * 0.3 * half_width),
            Vec3::new(half_width, half_width, f64::INFINITY),
        );
        let boxes = self.0.iter().map(|&(center, radius)| Aabb::around(axes * center, Vec3::repeat(radius)));
        let all = boxes.filter(|aabb| aabb.overlaps(&near)).reduce(Aabb::union)?;
        let all = Aabb { min: all.min.sup(&near.min), max: all.max.inf(&near.max) };
        // The width changes in steps and the map moves by whole texels, so that still shadows do not shimmer.
        let width = all.size().xy().max().max(0.7 * viewer.height()) * (1.0 + 24.0 / side as f64);
        let width = libm::exp2((8.0 * libm::log2(width)).ceil() / 8.0);
        let texel = width / side as f64;
        let mut middle = all.center().map(|x| (x / texel).round() * texel);
        middle.z = (axes * viewer.target()).z;
        let size = Size { width: side, height: side };
        Some(Camera {
            lens: Lens::default(),
            focus_depth: 1.0,
            shift: PixelPoint::zeros(),
            eye: axes.transpose() * middle,
            axes,
            unit: width,
            focal_length: side as f64,
            is_ortho: true,
            size,
        })
    }

    /// Returns one camera if the casters all lie to one side of the light, and otherwise one for each face of a cube.
    fn point_light_cameras(&self, light_position: Vec3, viewer: &Camera, side: usize) -> Vec<Camera> {
        let camera = |forward: Vec3, tangent: f64| {
            let (size, focal) =
                (Size { width: side, height: side }, (0.5 * side as f64 - 1.5 * WINDOW as f64) / tangent);
            Camera {
                lens: Lens::default(),
                focus_depth: 1.0,
                shift: PixelPoint::zeros(),
                eye: light_position,
                axes: axes_along(forward),
                unit: viewer.unit,
                focal_length: focal,
                is_ortho: false,
                size,
            }
        };
        let middle = Aabb::of(self.0.iter().map(|caster| caster.0)).center();
        let radius = self.0.iter().map(|(center, radius)| (center - middle).norm() + radius).fold(0.0, f64::max);
        let distance = (middle - light_position).norm();
        if distance > 1.5 * radius {
            let tangent = (radius / (distance * distance - radius * radius).sqrt())
                .max(0.3 * viewer.height() / distance)
                .min(1.0);
            return vec![camera((middle - light_position) / distance, tangent)];
        }
        [Vec3::x(), Vec3::y(), Vec3::z()]
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| camera(axis, 1.0))
            .collect()
    }
}

impl ShadowMap {
    fn new(items: &[RasterItem], left_out: Option<&RasterItem>, camera: &Camera, viewer: &Camera) -> Option<Self> {
        let casts = |item: &RasterItem| item.casts_shadow && !left_out.is_some_and(|it| std::ptr::addr_eq(it, item));
        let primitives = set_up(items, camera, casts, min_sphere_radius);
        let has_specks = items.iter().any(|item| speck_casters(item).is_some() && casts(item));
        if primitives.is_empty() && !has_specks {
            return None;
        }
        let (side, cells) = (camera.size.width, camera.size.width / WINDOW);
        let (mut reversed_z, mut ranges) =
            (vec![if has_specks { EMPTY } else { 0.0 }; side * side], vec![[0.0; 2]; cells * cells]);
        items.iter().filter(|item| casts(item)).for_each(|item| add_specks(item, camera, &mut reversed_z));
        let bands = reversed_z.par_chunks_mut(BAND * side).zip(ranges.par_chunks_mut(BAND / WINDOW * cells));
        bands.enumerate().for_each(|(band, (texels, ranges))| {
            if !has_specks {
                texels.fill(EMPTY);
            }
            dispatch!(level(), simd => fill_band(simd, &primitives, items, camera, band * BAND, texels, ranges));
        });
        let spanned = |cell: usize| {
            let near = [0, 1, cells, cells + 1].map(|next| ranges[(cell + next).min(ranges.len() - 1)]);
            near.into_iter().fold([f32::INFINITY, EMPTY], |[low, high], cell| [low.min(cell[0]), high.max(cell[1])])
        };
        let rotation = camera.axes * viewer.axes.transpose();
        Some(Self {
            side,
            focal: camera.focal_length as f32,
            is_ortho: camera.is_ortho,
            rotation: [0, 1, 2].map(|row| to_f32(rotation.row(row).transpose())),
            scale: (viewer.unit / camera.unit) as f32,
            translation: to_f32(camera.to_view(viewer.eye)),
            coarse: (0..ranges.len()).map(spanned).collect(),
            reversed_z,
        })
    }

    /// The part of the map in which the light meets something.
    pub fn filled_part(&self) -> f32 {
        self.coarse.iter().filter(|[min, _]| *min > EMPTY).count() as f32 / self.coarse.len() as f32
    }

    /// Returns the fraction of the light that reaches a surface at a block of 4 by 2 pixels, for the lanes whose bits
    /// are set in `active_lanes`.
    ///
    /// Each texel of the window is compared with the surface's tangent plane at that texel, so a surface does not
    /// shadow itself.
    #[inline(always)]
    pub fn visibility<S: Simd>(&self, point: Wide3<S>, normal: Wide3<S>, active_lanes: u64) -> Wide<S> {
        let (simd, normal) = (point.0.simd, normal.transformed_by(&self.rotation));
        let one = Wide::splat(simd, 1.0);
        let point =
            point.transformed_by(&self.rotation) * Wide::splat(simd, self.scale) + Wide3::splat(simd, self.translation);
        let texel = if self.is_ortho { one } else { point.2 } * (1.0 / self.focal);
        let point = point + normal * (texel * 1.5);
        let (per_unit, own, steepness, margin) = if self.is_ortho {
            (one * self.focal, -point.2, texel / normal.2.at_most(-0.1), texel)
        } else {
            let (inverse, offset) = (one / point.2, normal.dot(point).at_most(point.2 * -0.1));
            (inverse * self.focal, inverse, one / (offset * self.focal), inverse * (1.0 / self.focal))
        };
        let start = 0.5 * (self.side - WINDOW + 1) as f32;
        let (x, y, last) = (point.0 * per_unit + start, point.1 * per_unit + start, (self.side - WINDOW) as f32);
        let is_inside = x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(last) & y.simd_lt(last) & texel.simd_gt(0.0);
        let mut pending = active_lanes & is_inside.to_bitmask();
        let (slopes, own) = ([normal.0 * steepness, normal.1 * steepness], own + margin * 0.5);
        let spread = (slopes[0].abs() + slopes[1].abs()) * (0.5 * WINDOW as f32);
        let mut light = [1.0; LANES];
        if pending == 0 {
            return one;
        }
        let queries = ShadowQueries {
            x: x.to_array(),
            y: y.to_array(),
            own: own.to_array(),
            spread: spread.to_array(),
            slopes: [slopes[0].to_array(), slopes[1].to_array()],
        };
        // The window is much wider than a block, so it is usually enough to filter at the block's corners and
        // interpolate.
        let (first, last) = (pending.trailing_zeros() as usize % LANES, pending.ilog2() as usize % LANES);
        let is_compact = ((x - queries.x[first]).abs().simd_lt(4.0) & (y - queries.y[first]).abs().simd_lt(4.0))
            .to_bitmask()
            & pending
            == pending;
        if is_compact && pending.count_ones() > 2 {
            (light[first], light[last]) = (self.read(simd, &queries, first), self.read(simd, &queries, last));
            if light[first] == light[last] && (light[first] == 1.0 || light[first] < 1e-6) {
                return one * light[first];
            }
            if pending == 0xff {
                let (right, left) = (self.read(simd, &queries, 3), self.read(simd, &queries, 4));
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
            light[lane] = self.read(simd, &queries, lane);
        }
        Wide::load_array(simd, light)
    }

    /// Returns the visibility in one lane. It filters only if the coarse map shows that a shadow's edge may cross the
    /// window.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, ShadowQueries { x, y, own, spread, slopes }: &ShadowQueries, lane: usize) -> f32 {
        let (column, row) = (x[lane] as u32 as usize, y[lane] as u32 as usize);
        let [min, max] = self.coarse[row / WINDOW * (self.side / WINDOW) + column / WINDOW];
        if min > own[lane] + spread[lane] {
            0.0
        } else if max > own[lane] - spread[lane] {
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
        let (column, row, lane_indices) = (x as u32, y as u32, Wide::load_array(simd, LANE_INDICES));
        let middle = 0.5 * WINDOW as f32 - 1.0;
        let (across, down) = (lane_indices - (x - column as f32 + middle), lane_indices - (y - row as f32 + middle));
        let (weights, row_weights) = (bell(across), bell(down).to_array());
        let (plane, rises) = (across * slopes[0] + own, (down * slopes[1]).to_array());
        let (zero, texels) = (Wide::splat(simd, 0.0), &self.reversed_z[row as usize * self.side + column as usize..]);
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

/// Returns the opacity in sixteenths above which a texel with this entry of [`DITHER`] is filled.
#[inline(always)]
fn threshold(entry: f32, offset: f32) -> f32 {
    let shifted = entry + 0.5 + offset;
    if shifted < 16.0 { shifted } else { shifted - 16.0 }
}

/// Returns the radius in texels below which the particles of a set mark single texels, and make no primitives.
fn min_sphere_radius(particles: &ParticleSet) -> f64 {
    if splat_radius(particles).is_some() { MAX_SPECK_RADIUS } else { 0.0 }
}

fn speck_casters<'a>(item: &RasterItem<'a>) -> Option<(Pose, &'a ParticleSet)> {
    match item.geometry {
        RasterGeometry::Particles { pose, particles } if item.casts_shadow && min_sphere_radius(particles) > 0.0 => {
            Some((pose, particles))
        }
        _ => None,
    }
}

/// Lets each particle that is smaller than a texel fill the one that it lies in, as often as its area and alpha say.
fn add_specks(item: &RasterItem, camera: &Camera, texels: &mut [f32]) {
    let Some((pose, particles)) = speck_casters(item) else { return };
    let (rotation, origin) =
        (camera.axes * pose.rotation.to_rotation_matrix() / camera.unit, camera.to_view(pose.position));
    let side = camera.size.width;
    for (index, center) in particles.centers.iter().enumerate() {
        let center = rotation * center + origin;
        let (at, divisor) = (camera.pixel_of(center), camera.perspective_divisor(center));
        let radius = particles.radius(index) / camera.unit * camera.focal_length / divisor;
        if radius > 0.0 && radius < MAX_SPECK_RADIUS && at.min() >= 0.0 && at.max() < side as f64 {
            let (column, row) = (at.x as usize, at.y as usize);
            let alpha = item.alpha * item.vertex_colors.get(index).map_or(1.0, |color| color[3]);
            let offset = item.dither_offset(particles.first_serial.wrapping_add(index));
            // A sphere in a shadow map has a radius of at least 0.4 texels, so half a texel is the least area here too.
            if threshold(DITHER[row % 4][column % 4], offset) < 16.0 * alpha * (PI * radius * radius).max(0.5) as f32 {
                let texel = &mut texels[row * side + column];
                *texel = texel.max(if camera.is_ortho { -center.z } else { 1.0 / center.z } as f32);
            }
        }
    }
}

/// Adds the lanes in an order that is the same on every CPU.
#[inline(always)]
fn sum<S: Simd>(values: Wide<S>) -> f32 {
    let (low, high) = values.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// Rasterises the rows of a shadow map from `top` on into `texels`, and writes the range of each cell into `ranges`.
#[inline(always)]
fn fill_band<S: Simd>(
    simd: S,
    primitives: &[Primitive],
    items: &[RasterItem],
    camera: &Camera,
    top: usize,
    texels: &mut [f32],
    ranges: &mut [[f32; 2]],
) {
    let side = camera.size.width;
    let (runs, pixel_centers) = (texels.as_chunks_mut::<LANES>().0, Wide::load_array(simd, LANE_INDICES) + 0.5);
    for primitive in primitives {
        let rows = (primitive.rows.start as usize).max(top)..(primitive.rows.end as usize).min(top + BAND);
        if rows.is_empty() {
            continue;
        }
        let columns = primitive.columns.start as usize / LANES..(primitive.columns.end as usize).div_ceil(LANES);
        let rays = PixelRays::new(camera, [columns.start * LANES, top]);
        let (own_alpha, offset) = match primitive.kind {
            PrimitiveKind::Ball { tint, dither, .. } => (tint[3], dither),
            _ => (1.0, 0.0),
        };
        let (coverage_test, item) = (CoverageTest::new(&primitive.kind, &rays), &items[primitive.item as usize]);
        let alpha = item.alpha * item.surface.shadow_density * own_alpha;
        for row in rows {
            let [a, b, c, d] = DITHER[row % 4].map(|entry| threshold(entry, offset));
            let is_filled = Wide::load_array(simd, [a, b, c, d, a, b, c, d]).simd_lt(16.0 * alpha);
            let mut at = PixelPositions { x: pixel_centers, y: Wide::splat(simd, (row - top) as f32 + 0.5) };
            for run in &mut runs[(row - top) * side / LANES..][columns.clone()] {
                let (old, new) = (Wide::load_array_ref(simd, run), coverage_test.reversed_z(&rays, at));
                (is_filled & new.simd_gt(old)).select(new, old).store_array(run);
                at.x += LANES as f32;
            }
        }
    }
    let cells = side / WINDOW;
    for (cell, range) in ranges.iter_mut().enumerate() {
        let (mut min, mut max) = (Wide::splat(simd, f32::INFINITY), Wide::splat(simd, EMPTY));
        for line in 0..WINDOW {
            let run = Wide::load_array_ref(simd, &runs[(cell / cells * WINDOW + line) * cells + cell % cells]);
            (min, max) = (min.at_most(run), max.at_least(run));
        }
        *range = [min.reduce_min(), max.reduce_max()];
    }
}
