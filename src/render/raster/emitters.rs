//! [`Emitter`]: a glowing item, reduced to a lamp at its middle that is as bright from each side as the item is.

use super::super::camera::Camera;
use super::super::scene::texture;
use super::item::{RasterGeometry, RasterItem, RibbonWidth};
use super::primitive::to_f32;
use super::surface::luminance;
use crate::base::math::{Mat3, Vec3};
use crate::base::wide::{Bound, Wide, Wide3};
use crate::world::LightSource;
use fearless_simd::prelude::*;
use std::f64::consts::PI;

pub struct Emitter {
    /// The index of the item.
    pub item: usize,
    pub source: LightSource,
    pub radiance: [f32; 3],
    pub silhouette: Silhouette,
}

/// How large an emitter looks. Areas are in view space and divided by π, so that a ball's is its squared radius.
#[derive(Clone, Copy, Default)]
pub struct Silhouette {
    /// The area that it shows to all sides.
    round: f32,
    /// Each is one of its axes, times the area that it shows along that axis.
    faces: [[f32; 3]; 3],
    /// The square of the distance within which its light grows no stronger.
    pub core: f32,
}

impl Silhouette {
    /// The mean of its area over all directions.
    pub fn mean_area(&self) -> f32 {
        self.round + self.faces.iter().map(|[x, y, z]| 0.5 * (x * x + y * y + z * z).sqrt()).sum::<f32>()
    }

    /// Returns the part of the light on a facing surface that comes from the emitter. For a ball and for a disc that is
    /// seen along its axis, this is the exact form factor.
    #[inline(always)]
    pub fn form_factor<S: Simd>(&self, to_light: Wide3<S>, distance_squared: Wide<S>) -> Wide<S> {
        let Wide3(x, y, z) = to_light.transformed_by(&self.faces);
        let flat = x.abs() + y.abs() + z.abs();
        (flat + self.round) / (distance_squared.at_least(self.core) + flat + 1e-30)
    }
}

impl Emitter {
    /// Returns at most `count` of the glowing items, the most powerful first.
    pub fn strongest(items: &[RasterItem], camera: &Camera, count: usize) -> Vec<Self> {
        let glowing = items.iter().enumerate().filter(|(_, it)| it.surface.glow > 0.0 && !it.surface.is_shadow_only);
        let mut emitters: Vec<Self> = glowing.filter_map(|(index, item)| Self::of(index, item, camera)).collect();
        let power = |emitter: &Self| luminance(emitter.radiance) * emitter.silhouette.mean_area();
        emitters.retain(|emitter| power(emitter) > 0.0);
        emitters.sort_by(|a, b| power(b).total_cmp(&power(a)));
        emitters.truncate(count);
        emitters
    }

    fn of(index: usize, item: &RasterItem, camera: &Camera) -> Option<Self> {
        let radiance = mean_color(item).map(|channel| channel * item.surface.glow);
        let per_square_meter = 1.0 / (camera.unit * camera.unit);
        let round = |radius_squared: f64, extent: f64| Silhouette {
            round: (radius_squared.min(extent * extent) * per_square_meter) as f32,
            core: (extent * extent * per_square_meter) as f32,
            ..Silhouette::default()
        };
        if let RasterGeometry::Plane(pose) = &item.geometry {
            let source = LightSource::Directional(pose.rotation * Vec3::y());
            return Some(Self { item: index, source, radiance, silhouette: round(f64::INFINITY, camera.unit) });
        }
        let (center, extent) = item.bounds()?;
        let silhouette = match &item.geometry {
            RasterGeometry::Particles { particles, .. } => round(
                (0..particles.centers.len()).map(|index| particles.radius(index) * particles.radius(index)).sum(),
                extent,
            ),
            RasterGeometry::Ribbon { points, width: RibbonWidth::Radius(radius), .. } => {
                round(0.5 * radius * points.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum::<f64>(), extent)
            }
            RasterGeometry::Mesh { pose, tessellation } => {
                let (mut area, mut along_axes) = (0.0_f64, Vec3::zeros());
                for triangle in &tessellation.triangles {
                    let [a, b, c] = triangle.map(|corner| tessellation.corners[corner as usize].point);
                    let normal = (b - a).cross(&(c - a)) * 0.5;
                    (area, along_axes) = (area + normal.norm(), along_axes + normal.abs());
                }
                // Half of a solid's surface faces any direction, and all of a sheet does.
                let facing = if tessellation.is_solid { 0.5 } else { 1.0 } * area * per_square_meter / PI;
                let axes: Mat3 = camera.axes * pose.rotation.to_rotation_matrix();
                let face = |axis: usize| to_f32(axes.column(axis) * (facing * along_axes[axis] / along_axes.sum()));
                Silhouette { faces: [0, 1, 2].map(face), ..Silhouette::default() }
            }
            _ => round(extent * extent, extent),
        };
        Some(Self { item: index, source: LightSource::Point(center), radiance, silhouette })
    }
}

/// The mean of an item's colour over its surface, times its alpha.
pub fn mean_color(item: &RasterItem) -> [f32; 3] {
    let texel = item.texture.map_or([1.0; 4], |it| texture::sample(it.level(usize::MAX), [0.5; 2], false));
    let of_vertices = |channel: usize| match item.vertex_colors.len() {
        0 => 1.0,
        count => item.vertex_colors.iter().map(|color| color[channel] * color[3]).sum::<f32>() / count as f32,
    };
    [0, 1, 2].map(|channel| item.color[channel] * item.alpha * texel[channel] * texel[3] * of_vertices(channel))
}
