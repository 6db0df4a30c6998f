//! [`SurfacePoint`]: where a ray has met an instance, with the normals and the colour there.

use super::super::scene::texture;
use super::bvh::Ray;
use super::float3::{Float3, Rgb, max, min};
use super::instance::{Instance, Shape};
use super::material::{Pattern, TracedMaterial};
use super::primitives::Hit;
use crate::base::math::Vec3;
use crate::geometry::globe_uv;

/// A new ray starts off its surface by this part of the coordinates' size, which is more than their rounding.
const CLEARANCE: f32 = 2e-6;

pub struct SurfacePoint {
    pub position: Float3,
    /// The true normal and the smoothed one, both on the side that the ray came from.
    pub face_normal: Float3,
    pub normal: Float3,
    pub is_outside: bool,
    pub color: Rgb,
    pub alpha: f32,
    /// How much the lines of a grid darken it.
    pub grid_line: f32,
    clearance: f32,
}

/// What the camera decides about the look of a plane.
#[derive(Clone, Copy)]
pub struct PlaneStyle {
    /// The side of the grid's small squares in metres, and how strongly they show.
    pub square: f32,
    pub fine_strength: f32,
    /// The squared distance from the camera's target at which the grid has faded by half.
    pub fade_distance_squared: f32,
    /// A pixel's width is the first number, plus the second times the distance from the `eye`.
    pub pixel: [f32; 2],
    pub eye: Float3,
}

/// A point in an instance's own coordinates.
struct LocalPoint {
    position: Float3,
    face_normal: Float3,
    normal: Float3,
    /// The size of the numbers from which the position was worked out.
    extent: f32,
    /// The three corners or points whose colours it blends, with their weights.
    blend: [(u32, f32); 3],
}

impl LocalPoint {
    #[inline(always)]
    fn flat(position: Float3, normal: Float3, extent: f32) -> Self {
        Self { position, face_normal: normal, normal, extent, blend: [(0, 1.0), (0, 0.0), (0, 0.0)] }
    }

    #[inline(always)]
    fn round(near: Float3, center: Float3, radius: f32) -> Self {
        let normal = (near - center).normalize();
        Self::flat(center + normal * radius, normal, center.map(f32::abs).largest() + radius)
    }

    /// The point is put back onto the surface, since the distance along a long ray has few exact digits.
    #[inline(always)]
    fn new(shape: &Shape, near: Float3, hit: &Hit, time: f32) -> Self {
        match shape {
            &Shape::Ball { radius } => Self::round(near, Float3::ZERO, radius),
            &Shape::Cuboid { half } => {
                let beyond = near.map(f32::abs) - half;
                let axis = if beyond.0 >= max(beyond.1, beyond.2) {
                    Float3(1.0, 0.0, 0.0)
                } else if beyond.1 >= beyond.2 {
                    Float3(0.0, 1.0, 0.0)
                } else {
                    Float3(0.0, 0.0, 1.0)
                };
                let normal = axis.zip(near, f32::copysign);
                Self::flat(near * (Float3::ONE - axis) + normal * half, normal, half.largest())
            }
            Shape::Plane => {
                Self::flat(Float3(near.0, 0.0, near.2), Float3(0.0, 1.0, 0.0), max(near.0.abs(), near.2.abs()))
            }
            Shape::Triangles(triangles) => {
                let ([a, b, c], [u, v]) = (triangles.triangle(hit.primitive, time), hit.weights);
                let [i, j, k] = triangles.mesh.triangles[hit.primitive as usize];
                let normal = |corner: u32| Float3::from(triangles.mesh.corners[corner as usize].normal);
                let (first, second) = (b - a, c - a);
                let size = (first.map(f32::abs) + second.map(f32::abs)).largest();
                Self {
                    position: a + first * u + second * v,
                    face_normal: (first * (1.0 / size)).cross(second * (1.0 / size)).normalize(),
                    normal: (normal(i) * (1.0 - u - v) + normal(j) * u + normal(k) * v).normalize(),
                    extent: a.map(f32::abs).largest() + 4.0 * size,
                    blend: [(i, 1.0 - u - v), (j, u), (k, v)],
                }
            }
            Shape::Spheres(spheres) => {
                let round =
                    Self::round(near, spheres.centers.at(hit.primitive, time), spheres.radii[hit.primitive as usize]);
                Self { blend: [(hit.primitive, 1.0), (0, 0.0), (0, 0.0)], ..round }
            }
            Shape::Capsules(capsules) => {
                let ([i, j], radius) = capsules.segments[hit.primitive as usize];
                let (from, to) = (capsules.points.at(i, time), capsules.points.at(j, time));
                let part = min(max((near - from).dot(to - from) / (to - from).dot(to - from), 0.0), 1.0);
                Self { blend: [(i, 1.0 - part), (j, part), (0, 0.0)], ..Self::round(near, from.lerp(to, part), radius) }
            }
        }
    }
}

impl SurfacePoint {
    #[inline(always)]
    pub fn new(instance: &Instance, ray: &Ray, hit: &Hit, time: f32, style: &PlaneStyle) -> Self {
        let (placement, material) = (instance.placement_at(time), &instance.material);
        let near = ray.at(hit.distance) - placement.position;
        let near = if instance.is_turned { placement.basis.to_local(near) } else { near };
        let local = LocalPoint::new(&instance.shape, near, hit, time);
        let (mut offset, mut face_normal, mut normal) = (local.position, local.face_normal, local.normal);
        if instance.is_turned {
            let basis = placement.basis;
            (offset, face_normal, normal) =
                (basis.to_world(offset), basis.to_world(face_normal), basis.to_world(normal));
        }
        let is_outside = !instance.is_two_sided || face_normal.dot(ray.direction) < 0.0;
        let face_normal = if is_outside { face_normal } else { -face_normal };
        let mut point = Self {
            position: placement.position + offset,
            face_normal,
            normal: if normal.dot(face_normal) < 0.0 { -normal } else { normal },
            is_outside,
            color: material.color,
            alpha: material.alpha,
            grid_line: 0.0,
            clearance: CLEARANCE * (local.extent + placement.position.map(f32::abs).largest()) + 1e-12,
        };
        if !material.is_even() {
            point.paint(instance, &local, style);
        }
        point
    }

    /// Where a ray starts that leaves on the side of the normals, or else on the other.
    #[inline(always)]
    pub fn origin(&self, is_on_front: bool) -> Float3 {
        self.position + self.face_normal * if is_on_front { self.clearance } else { -self.clearance }
    }

    fn multiply(&mut self, [r, g, b, alpha]: [f32; 4]) {
        (self.color, self.alpha) = (self.color * Float3(r, g, b), self.alpha * alpha);
    }

    #[inline(never)]
    fn paint(&mut self, Instance { shape, material, .. }: &Instance, local: &LocalPoint, style: &PlaneStyle) {
        if !material.vertex_colors.is_empty() {
            let channel = |channel: usize| {
                local
                    .blend
                    .iter()
                    .map(|&(index, weight)| material.vertex_colors[index as usize][channel] * weight)
                    .sum()
            };
            self.multiply([0, 1, 2, 3].map(channel));
        }
        if matches!(shape, Shape::Plane) {
            return self.paint_plane(material, local, style);
        }
        if material.pattern == Pattern::Band && local.normal.1.abs() < 0.16 {
            self.color = self.color.lerp(Float3::ONE, 0.3);
        }
        let Some(texture) = &material.texture else { return };
        let uv = match shape {
            Shape::Ball { .. } => globe_uv(Vec3::from(local.normal.to_array().map(f64::from))).map(|at| at as f32),
            Shape::Triangles(triangles) => [0, 1].map(|axis| {
                let corners = &triangles.mesh.corners;
                local.blend.iter().map(|&(index, weight)| corners[index as usize].uv[axis] as f32 * weight).sum()
            }),
            _ => return,
        };
        self.multiply(texture::sample(texture.level(0), uv, texture.is_smooth));
    }

    fn paint_plane(&mut self, material: &TracedMaterial, local: &LocalPoint, style: &PlaneStyle) {
        let ([x, z], metres) = (material.plane_origin, material.metres);
        let at = [x + local.position.0 * metres, z + local.position.2 * metres];
        let pixel = (style.pixel[0] + style.pixel[1] * (self.position - style.eye).norm()) * metres;
        if let Some(texture) = &material.texture {
            // The paths of a pixel do the rest of the filtering.
            self.multiply(texture::sample(texture.level_for([0.5 * pixel; 2]), at, texture.is_smooth));
        } else if material.pattern == Pattern::Grid {
            let fade = 1.0 / (self.position.dot(self.position) / style.fade_distance_squared + 1.0);
            let lines = |spacing: f32| {
                let distance = |at: f32| (at - (at / spacing + 0.5).floor() * spacing).abs();
                let is_on_line = min(distance(at[0]), distance(at[1])) < 0.65 * pixel;
                if is_on_line { max(1.0 - 6.0 * pixel / spacing, 0.0) } else { 0.0 }
            };
            let strength = style.fine_strength;
            let darkness =
                max(lines(style.square) * 0.24 * strength, lines(10.0 * style.square) * (0.24 + 0.16 * strength));
            self.grid_line = darkness * fade;
            self.alpha *= (fade * 1.7 - 0.15).clamp(0.0, 1.0);
        }
    }
}
