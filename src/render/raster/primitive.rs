//! Primitive set-up: [`set_up`] turns items into triangles, balls and planes as one camera sees them.
//!
//! Triangles are set up in homogeneous coordinates, so one that reaches behind the eye needs no clipping (Olano and
//! Greer 1997, "Triangle Scan Conversion using 2D Homogeneous Coordinates").
//!
//! Depth is kept as *reversed z*, which is larger for nearer points and varies linearly across the screen. It is 1/z
//! for a perspective camera and -z for an orthographic one, where z is the depth in view space.

use super::super::camera::{Camera, NEAR_PLANE};
use super::item::{RasterGeometry, RasterItem, RibbonWidth};
use crate::base::math::{Pose, Vec3};
use crate::canvas::PixelPoint;
use crate::geometry::Corner;
use crate::world::ParticleSet;
use rayon::prelude::*;
use std::ops::Range;

/// The index of a primitive is stored as an `f32`, which holds integers exactly up to this.
const MAX_PRIMITIVES: usize = 1 << 24;
/// A ribbon is at least this many pixels wide, since a thinner one would break up between the samples.
const MIN_RIBBON_WIDTH: f64 = 1.1;

const NO_TINT: [f32; 4] = [1.0; 4];

/// The coefficients (a, b, c) of a value a·x + b·y + c that varies linearly with the pixel coordinates x and y.
#[derive(Clone, Copy)]
pub struct PlaneEquation(Vec3);

impl PlaneEquation {
    /// Converts from coefficients whose dot product with a pixel's ray (u, v, 1) in view space gives the value.
    fn new(over_rays: Vec3, camera: &Camera) -> Self {
        let slope = over_rays.xy() / camera.focal_length;
        Self(slope.push(over_rays.z - slope.dot(&camera.center())))
    }

    /// Returns the coefficients for coordinates that are measured from the pixel (x, y). Near it, `f32` is precise
    /// enough.
    #[inline(always)]
    pub fn relative_to(self, [x, y]: [usize; 2]) -> [f32; 3] {
        [self.0.x as f32, self.0.y as f32, (self.0.x * x as f64 + self.0.y * y as f64 + self.0.z) as f32]
    }
}

pub struct ScreenTriangle {
    /// The edge functions. Each is positive inside the triangle, and proportional to the barycentric weight of the
    /// opposite corner.
    pub edges: [PlaneEquation; 3],
    pub reversed_z: PlaneEquation,
    /// The normals at the corners, flipped if need be to the side that faces the camera.
    pub normals: [[f32; 3]; 3],
    pub uvs: [[f32; 2]; 3],
    pub vertex_colors: [[f32; 4]; 3],
}

/// Centres, radii and normals are in view space.
pub enum PrimitiveKind {
    Triangle(Box<ScreenTriangle>),
    /// `dither` shifts the pattern of a translucent shadow.
    Ball {
        center: [f32; 3],
        radius: f32,
        tint: [f32; 4],
        dither: f32,
    },
    Plane {
        reversed_z: PlaneEquation,
        normal: [f32; 3],
    },
}

pub struct Primitive {
    pub kind: PrimitiveKind,
    /// The index of the item that it came from.
    pub item: u32,
    /// A bound on its reversed z: no point of it is nearer than this.
    pub max_reversed_z: f32,
    /// Its bounding rectangle in pixels.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

pub fn to_f32(vector: Vec3) -> [f32; 3] {
    vector.cast().into()
}

/// Returns the primitives of the wanted items that may be in view, in the order of the items. Particles are left out
/// if their radius in pixels is below `min_particle_radius` of their set.
pub fn set_up(
    items: &[RasterItem],
    camera: &Camera,
    is_wanted: impl Fn(&RasterItem) -> bool + Sync,
    min_particle_radius: fn(&ParticleSet) -> f64,
) -> Vec<Primitive> {
    const GROUP: usize = 64;
    let of_group = |(group, items): (usize, &[RasterItem])| {
        let mut builder = PrimitiveBuilder { camera, min_particle_radius, item: 0, list: Vec::new() };
        for (index, item) in items.iter().enumerate().filter(|(_, item)| is_wanted(item)) {
            builder.item = (group * GROUP + index) as u32;
            builder.add(item);
        }
        builder.list
    };
    let groups: Vec<_> = items.par_chunks(GROUP).enumerate().map(of_group).collect();
    // The first list is kept in place, since a set of particles can make it large.
    let mut groups = groups.into_iter();
    let mut all = groups.next().unwrap_or_default();
    groups.for_each(|group| all.extend(group));
    all.truncate(MAX_PRIMITIVES);
    all
}

struct PrimitiveBuilder<'a> {
    camera: &'a Camera,
    min_particle_radius: fn(&ParticleSet) -> f64,
    item: u32,
    list: Vec<Primitive>,
}

impl PrimitiveBuilder<'_> {
    fn add(&mut self, item: &RasterItem) {
        let camera = self.camera;
        let tint = |index: usize| item.vertex_colors.get(index).copied().unwrap_or(NO_TINT);
        match &item.geometry {
            RasterGeometry::Ball { pose, radius } => {
                self.ball(camera.to_view(pose.position), radius / camera.unit, NO_TINT, 0.0)
            }
            RasterGeometry::Particles { pose, particles } => {
                let min_pixels = (self.min_particle_radius)(particles);
                for (index, &point) in particles.centers.iter().enumerate() {
                    let (center, radius) = (camera.to_view(pose.apply(point)), particles.radius(index) / camera.unit);
                    let divisor = camera.perspective_divisor(center);
                    if radius > 0.0 && radius * camera.focal_length >= min_pixels * divisor {
                        let dither = item.dither_offset(particles.first_serial.wrapping_add(index));
                        self.ball(center, radius.max(0.4 * divisor / camera.focal_length), tint(index), dither);
                    }
                }
            }
            RasterGeometry::Plane(pose) => self.plane(pose),
            RasterGeometry::Ribbon { points, width, fades } => self.ribbon(points, *width, |index| {
                let [r, g, b, alpha] = tint(index);
                [r, g, b, if *fades { (2.0 * index as f32 / points.len() as f32).min(1.0) } else { alpha }]
            }),
            RasterGeometry::Mesh { pose, tessellation } => {
                let (rotation, origin) =
                    (camera.axes * pose.rotation.to_rotation_matrix(), camera.to_view(pose.position));
                let to_view = |at: &Corner| Corner {
                    point: origin + rotation * at.point / camera.unit,
                    normal: rotation * at.normal,
                    ..*at
                };
                let corners: Vec<Corner> = tessellation.corners.iter().map(to_view).collect();
                for triangle in &tessellation.triangles {
                    self.triangle(
                        triangle.map(|corner| corners[corner as usize]),
                        tessellation.is_solid,
                        triangle.map(|corner| tint(corner as usize)),
                    );
                }
            }
        }
    }

    /// Adds a primitive unless its bounding rectangle misses the frame. `kind` is evaluated only if it is added.
    fn push(&mut self, [low, high]: [PixelPoint; 2], min_z: f64, kind: impl FnOnce() -> PrimitiveKind) {
        let span = |axis: usize, count: usize| low[axis] as u32..(high[axis] + 1.0).min(count as f64) as u32;
        let (columns, rows) = (span(0, self.camera.size.width), span(1, self.camera.size.height));
        if !columns.is_empty() && !rows.is_empty() && (low + high).sum().is_finite() {
            let max_reversed_z = if self.camera.is_ortho { -min_z } else { 1.0 / min_z.max(0.0) } as f32;
            self.list.push(Primitive {
                kind: kind(),
                max_reversed_z: max_reversed_z + 1e-4 * max_reversed_z.abs(),
                item: self.item,
                columns,
                rows,
            });
        }
    }

    fn whole_frame(&self) -> [PixelPoint; 2] {
        [PixelPoint::zeros(), PixelPoint::new(self.camera.size.width as f64, self.camera.size.height as f64)]
    }

    fn ball(&mut self, center: Vec3, radius: f64, tint: [f32; 4], dither: f32) {
        let camera = self.camera;
        let depth = center.z * center.z - radius * radius;
        let bounds = if camera.is_ortho {
            [-radius, radius].map(|side| camera.pixel_of(center.add_scalar(side)))
        } else if center.z > radius {
            // The bounds come from the slopes of the two tangents from the eye to the ball, in each axis.
            let slope = |at: f64, side: f64| (at * center.z + side * radius * (at * at + depth).sqrt()) / depth;
            [-1.0, 1.0].map(|side| camera.center() + center.xy().map(|at| slope(at, side)) * camera.focal_length)
        } else if center.z > -radius && center.norm() > radius {
            self.whole_frame()
        } else {
            return;
        };
        self.push(bounds, center.z - radius, || PrimitiveKind::Ball {
            center: to_f32(center),
            radius: radius as f32,
            tint,
            dither,
        });
    }

    /// A plane is invisible from its solid side, so that a wall between the camera and the scene hides nothing.
    fn plane(&mut self, pose: &Pose) {
        let normal = self.camera.axes * (pose.rotation * Vec3::y());
        let offset = normal.dot(&self.camera.to_view(pose.position));
        let (facing, reversed_z) = match self.camera.is_ortho {
            true => (normal.z, Vec3::new(normal.x, normal.y, -offset) / normal.z),
            false => (offset, normal / offset),
        };
        if facing < -1e-9 {
            let reversed_z = PlaneEquation::new(reversed_z, self.camera);
            self.push(self.whole_frame(), f64::NEG_INFINITY, || PrimitiveKind::Plane {
                reversed_z,
                normal: to_f32(normal),
            });
        }
    }

    fn triangle(&mut self, corners: [Corner; 3], is_solid: bool, vertex_colors: [[f32; 4]; 3]) {
        let camera = self.camera;
        let points = corners.map(|corner| corner.point);
        let [a, b, c] = points.map(|point| point.xy().push(camera.perspective_divisor(point)));
        let determinant = a.dot(&(b - a).cross(&(c - a)));
        if determinant == 0.0 || (is_solid && determinant > 0.0) {
            return;
        }
        let mut bounds = [PixelPoint::repeat(f64::INFINITY), PixelPoint::repeat(f64::NEG_INFINITY)];
        let mut include =
            |point: Vec3| bounds = [bounds[0].inf(&camera.pixel_of(point)), bounds[1].sup(&camera.pixel_of(point))];
        for (index, &from) in points.iter().enumerate() {
            let to = points[(index + 1) % 3];
            let is_ahead = [from, to].map(|point| camera.perspective_divisor(point) > NEAR_PLANE);
            if is_ahead[0] {
                include(from);
            }
            if is_ahead[0] != is_ahead[1] {
                include(from.lerp(&to, (NEAR_PLANE - from.z) / (to.z - from.z)));
            }
        }
        self.push(bounds, points[0].z.min(points[1].z).min(points[2].z), || {
            // Two triangles get exactly opposite values along the edge that they share, so no sample falls between.
            let edges = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|edge| edge * determinant.signum());
            let heights = points.map(|point| if camera.is_ortho { -point.z } else { 1.0 });
            let reversed_z = (0..3).map(|index| edges[index] * heights[index]).sum::<Vec3>() / determinant.abs();
            PrimitiveKind::Triangle(Box::new(ScreenTriangle {
                edges: edges.map(|edge| PlaneEquation::new(edge, camera)),
                reversed_z: PlaneEquation::new(reversed_z, camera),
                normals: corners.map(|corner| to_f32(corner.normal * -determinant.signum())),
                uvs: corners.map(|corner| corner.uv.map(|x| x as f32)),
                vertex_colors,
            }))
        });
    }

    fn ribbon(&mut self, points: &[Vec3], width: RibbonWidth, tint: impl Fn(usize) -> [f32; 4]) {
        let camera = self.camera;
        let local = |index: usize| camera.to_view(points[index.min(points.len() - 1)]);
        let mut last: Option<[Corner; 2]> = None;
        for index in 0..points.len() {
            let (point, along) = (local(index), local(index + 1) - local(index.saturating_sub(1)));
            let to_eye = if camera.is_ortho { -Vec3::z() } else { -point.normalize() };
            let Some(mut side) = to_eye.cross(&along).try_normalize(0.0) else { continue };
            let pixel = camera.perspective_divisor(point).abs() / camera.focal_length;
            let radius = match width {
                RibbonWidth::Radius(radius) => (radius / camera.unit).max(0.5 * MIN_RIBBON_WIDTH * pixel),
                RibbonWidth::Pixels(width) => 0.5 * width * pixel,
            };
            // Where the line doubles back, the sides are swapped so that the ribbon does not cross itself.
            if last.is_some_and(|[left, right]| side.dot(&(left.point - right.point)) < 0.0) {
                side = -side;
            }
            // The ribbon is moved toward the eye, like the front of a round wire, so that it shows on a surface that it
            // lies on.
            let cross_section = [side, -side].map(|out| Corner {
                point: point + (out + to_eye * 2.0) * radius,
                normal: out + to_eye * 0.7,
                uv: [0.0; 2],
            });
            if let Some([left, right]) = last.replace(cross_section) {
                for [a, b, c] in [[left, right, cross_section[1]], [left, cross_section[1], cross_section[0]]] {
                    let is_facing = (b.point - a.point).cross(&(c.point - a.point)).dot(&to_eye) > 0.0;
                    self.triangle(if is_facing { [a, b, c] } else { [a, c, b] }, false, [tint(index); 3]);
                }
            }
        }
    }
}
