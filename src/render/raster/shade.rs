//! The pixel shader. [`Shader::shade`] computes the colour of one primitive at eight pixels, from its texture or
//! built-in pattern and the lights.

use super::super::camera::Camera;
use super::super::scene::Shading;
use super::super::scene::texture::{self, Texture};
use super::coverage::{PixelPositions, PixelRays};
use super::item::{RasterGeometry, RasterItem};
use super::lighting::{Lighting, ShadedColor, SurfacePoints};
use super::physical::PhysicalLighting;
use super::primitive::{Primitive, PrimitiveKind, ScreenTriangle, to_f32};
use crate::base::math::{Pose, Vec3};
use crate::base::wide::{Bound, LANES, Wide, Wide3, clamp};
use crate::geometry::globe_uv;
use fearless_simd::prelude::*;
use std::f32::consts::PI;

/// The map from view space to the local coordinates of a ball or a plane, for its pattern or texture.
#[derive(Clone, Copy, Default)]
struct ItemFrame {
    rotation: [[f32; 3]; 3],
    /// For a plane, the eye's position along the local x and z, counted in squares of the grid or the texture.
    eye: [f32; 2],
    /// The number of those squares in one unit of view space.
    scale: f32,
}

pub struct Shader<'a> {
    items: &'a [RasterItem<'a>],
    frames: Vec<ItemFrame>,
    lighting: Lighting,
    physical: Option<&'a PhysicalLighting>,
    fine_grid_strength: f32,
    /// The squared distance from the camera's target, in view space, at which a plane's grid has faded by half.
    fade_distance_squared: f32,
}

impl<'a> Shader<'a> {
    pub fn new(
        items: &'a [RasterItem<'a>],
        lighting: Lighting,
        physical: Option<&'a PhysicalLighting>,
        camera: &Camera,
    ) -> Self {
        let (square, fine_grid_strength) = camera.grid_spacing();
        let item_frame = |pose: &Pose, square: f64| {
            let rotation = (camera.axes * pose.rotation.to_rotation_matrix()).transpose();
            let eye = pose.to_local(camera.eye) / square;
            let rotation = [0, 1, 2].map(|row| to_f32(rotation.row(row).transpose()));
            ItemFrame {
                rotation,
                eye: [eye.x, eye.z].map(|at| (at % 100.0) as f32),
                scale: (camera.unit / square) as f32,
            }
        };
        let frames = items.iter().map(|item| match &item.geometry {
            RasterGeometry::Plane(pose) | RasterGeometry::Ball { pose, .. } => {
                item_frame(pose, if item.texture.is_some() { 1.0 } else { square })
            }
            _ => ItemFrame::default(),
        });
        let fade_distance_squared = libm::pow(camera.grid_fade_distance(), 2.0) as f32;
        Self { items, frames: frames.collect(), lighting, physical, fine_grid_strength, fade_distance_squared }
    }

    /// This is never inlined, so that it is compiled once and not into each caller. Vectors are passed by reference,
    /// because a copy made here would be written in two halves, which are slow to read back as one.
    #[inline(never)]
    pub fn shade<S: Simd>(
        &self,
        primitive: &Primitive,
        rays: &PixelRays,
        at: &PixelPositions<S>,
        active_lanes: u64,
        shaded: &mut ShadedColor<S>,
    ) {
        at.x.simd.vectorize(
            #[inline(always)]
            move || *shaded = self.shade_inline(primitive, rays, *at, active_lanes),
        );
    }

    #[inline(always)]
    fn shade_inline<S: Simd>(
        &self,
        primitive: &Primitive,
        rays: &PixelRays,
        at: PixelPositions<S>,
        active_lanes: u64,
    ) -> ShadedColor<S> {
        let (simd, item, own) =
            (at.x.simd, &self.items[primitive.item as usize], &self.frames[primitive.item as usize]);
        let mut shaded = ShadedColor {
            color: Wide3::splat(simd, item.color),
            alpha: Wide::splat(simd, item.alpha),
            tint: Wide3::splat(simd, [1.0; 3]),
        };
        let mut grid_lines = None;
        let (point, normal) = match primitive.kind {
            PrimitiveKind::Triangle(ref triangle) => {
                let (barycentric, [a, b, c]) = (barycentric(triangle, rays, at), triangle.normals);
                if !item.vertex_colors.is_empty() || item.shading == Shading::Unlit {
                    let [first, second, third] = triangle.vertex_colors;
                    let channels = [0, 1, 2].map(|channel| [first[channel], second[channel], third[channel]]);
                    shaded.color = shaded.color.component_mul(barycentric.transformed_by(&channels));
                    shaded.alpha *= barycentric.dot(Wide3::splat(simd, [first[3], second[3], third[3]]));
                }
                if let Some(texture) = item.texture {
                    let (right, down) = (at.offset_by([1.0, 0.0]), at.offset_by([0.0, 1.0]));
                    shaded.apply_texture(
                        texture,
                        [uv_on(triangle, rays, at), uv_on(triangle, rays, right), uv_on(triangle, rays, down)],
                        active_lanes,
                    );
                }
                let normal = Wide3::splat(simd, a) * barycentric.0
                    + Wide3::splat(simd, b) * barycentric.1
                    + Wide3::splat(simd, c) * barycentric.2;
                (rays.point(at, at.evaluate(triangle.reversed_z.relative_to(rays.origin))), normal.normalize())
            }
            PrimitiveKind::Ball { center, radius, tint: [r, g, b, alpha], .. } => {
                shaded = ShadedColor {
                    color: shaded.color.component_mul(Wide3::splat(simd, [r, g, b])),
                    alpha: shaded.alpha * alpha,
                    ..shaded
                };
                let point = rays.point(at, rays.intersect_ball(at, center, radius).0);
                let normal = (point - Wide3::splat(simd, center)).normalize();
                let pixel = rays.pixel * if rays.is_ortho { 1.0 } else { center[2] } / radius;
                shaded.pattern_ball(item, normal.transformed_by(&own.rotation), pixel, active_lanes);
                (point, normal)
            }
            PrimitiveKind::Plane { reversed_z, normal } => {
                let reversed_z = reversed_z.relative_to(rays.origin);
                let (right, down) = (at.offset_by([1.0, 0.0]), at.offset_by([0.0, 1.0]));
                let point = rays.point(at, at.evaluate(reversed_z));
                let squares = [
                    own.on_plane(point),
                    own.on_plane(rays.point(right, right.evaluate(reversed_z))),
                    own.on_plane(rays.point(down, down.evaluate(reversed_z))),
                ];
                if let Some(texture) = item.texture {
                    shaded.apply_texture(texture, squares, active_lanes);
                } else if item.shading != Shading::Matte {
                    let from_target = point - Wide3::splat(simd, [0.0, 0.0, 1.0]);
                    let fade = Wide::splat(simd, 1.0)
                        / (from_target.dot(from_target) * (1.0 / self.fade_distance_squared) + 1.0);
                    shaded.alpha *= clamp(fade * 1.7 - 0.15, 0.0, 1.0);
                    grid_lines = Some(self.grid_lines(squares) * fade);
                }
                (point, Wide3::splat(simd, normal))
            }
        };
        if let Some(physical) = self.physical.filter(|physical| physical.shades(item)) {
            // The callee gets a copy, so that the plain path can keep its colour in registers.
            let mut lit = ShadedColor { ..shaded };
            let at = SurfacePoints { point, normal, active_lanes };
            physical.shade(&self.lighting, (primitive.item as usize, item), &at, &mut lit);
            if let Some(grid_lines) = grid_lines {
                lit.color = lit.color * (-grid_lines + 1.0);
            }
            return lit;
        }
        if item.shading == Shading::Unlit {
            return shaded;
        }
        let is_plane = matches!(primitive.kind, PrimitiveKind::Plane { .. });
        let light = self.lighting.reflect(SurfacePoints { point, normal, active_lanes }, item.shading, is_plane);
        let grid_lines = grid_lines.unwrap_or(Wide::splat(simd, 0.0));
        if item.shading == Shading::ShadowCatcher {
            shaded.alpha *= clamp(grid_lines + (-light.diffuse.1 / light.unshadowed.1 + 1.0) * 0.5, 0.0, 1.0);
        } else {
            shaded.color = shaded.color.component_mul(light.diffuse) * (-grid_lines + 1.0) + light.specular;
        }
        shaded
    }

    /// Returns how much the grid darkens a plane. The arguments are grid coordinates at the pixels, and at their
    /// neighbours to the right and below.
    #[inline(always)]
    fn grid_lines<S: Simd>(&self, [here, right, down]: [PixelPositions<S>; 3]) -> Wide<S> {
        #[inline(always)]
        fn lines<S: Simd>(at: Wide<S>, per_pixel: Wide<S>, pixels: Wide<S>, spacing: f32) -> Wide<S> {
            let at = at * (1.0 / spacing);
            let distance = (at - (at + 0.5).floor()).abs() * spacing * pixels;
            // Lines that come closer than a few pixels would shimmer.
            clamp(-distance + 1.0, 0.0, 1.0) * clamp(per_pixel * (-4.0 / spacing) + 1.0, 0.0, 1.0)
        }
        let mut darkness = Wide::splat(here.x.simd, 0.0);
        for (at, right, down) in [(here.x, right.x, down.x), (here.y, right.y, down.y)] {
            let per_pixel = ((right - at) * (right - at) + (down - at) * (down - at)).sqrt() + 1e-9;
            let pixels = Wide::splat(at.simd, 1.0) / per_pixel;
            darkness = darkness.at_least(lines(at, per_pixel, pixels, 1.0) * (0.24 * self.fine_grid_strength));
            darkness = darkness.at_least(lines(at, per_pixel, pixels, 10.0) * (0.24 + 0.16 * self.fine_grid_strength));
        }
        darkness
    }
}

impl ItemFrame {
    #[inline(always)]
    fn on_plane<S: Simd>(&self, point: Wide3<S>) -> PixelPositions<S> {
        let along = point.transformed_by(&self.rotation);
        PixelPositions { x: along.0 * self.scale + self.eye[0], y: along.2 * self.scale + self.eye[1] }
    }
}

/// Returns the perspective-correct weights of the three corners, which sum to 1.
#[inline(always)]
fn barycentric<S: Simd>(triangle: &ScreenTriangle, rays: &PixelRays, at: PixelPositions<S>) -> Wide3<S> {
    let [a, b, c] = triangle.edges;
    let edges = Wide3(
        at.evaluate(a.relative_to(rays.origin)),
        at.evaluate(b.relative_to(rays.origin)),
        at.evaluate(c.relative_to(rays.origin)),
    );
    edges * (Wide::splat(at.x.simd, 1.0) / (edges.0 + edges.1 + edges.2))
}

#[inline(always)]
fn uv_on<S: Simd>(triangle: &ScreenTriangle, rays: &PixelRays, at: PixelPositions<S>) -> PixelPositions<S> {
    let (barycentric, [a, b, c]) = (barycentric(triangle, rays, at), triangle.uvs);
    PixelPositions {
        x: barycentric.0 * a[0] + barycentric.1 * b[0] + barycentric.2 * c[0],
        y: barycentric.0 * a[1] + barycentric.1 * b[1] + barycentric.2 * c[1],
    }
}

impl<S: Simd> ShadedColor<S> {
    /// Multiplies by a texture. The texture coordinates are given at the pixels, and at their neighbours to the right
    /// and below, whose differences choose the mipmap level.
    #[inline(always)]
    fn apply_texture(&mut self, texture: &Texture, [here, right, down]: [PixelPositions<S>; 3], active_lanes: u64) {
        let across = (right.x - here.x).abs().at_least((down.x - here.x).abs()).to_array();
        let along = (right.y - here.y).abs().at_least((down.y - here.y).abs()).to_array();
        let (u, v) = (here.x.to_array(), here.y.to_array());
        self.multiply(active_lanes, |lane| {
            texture::sample(texture.level_for([across[lane], along[lane]]), [u[lane], v[lane]], texture.is_smooth)
        });
    }

    /// Applies a ball's texture or band. `normal` is in the ball's local coordinates, and `pixel` is the angle that one
    /// pixel subtends at its centre.
    #[inline(always)]
    fn pattern_ball(&mut self, item: &RasterItem, normal: Wide3<S>, pixel: f32, active_lanes: u64) {
        if let Some(texture) = item.texture {
            let level = texture.level_for([0.5 * pixel / PI, pixel / PI]);
            let (x, y, z) = (normal.0.to_array(), normal.1.to_array(), normal.2.to_array());
            let uv =
                |lane: usize| globe_uv(Vec3::new(x[lane].into(), y[lane].into(), z[lane].into())).map(|at| at as f32);
            self.multiply(active_lanes, |lane| texture::sample(level, uv(lane), texture.is_smooth));
        } else if item.shading == Shading::Banded {
            let band = clamp((-normal.1.abs() + 0.16) * (1.0 / pixel) + 0.5, 0.0, 1.0);
            self.color = self.color + (Wide3::splat(band.simd, [1.0; 3]) - self.color) * (band * 0.3);
        }
    }

    #[inline(always)]
    fn multiply(&mut self, active_lanes: u64, texel: impl Fn(usize) -> [f32; 4]) {
        let (simd, mut channels) = (self.alpha.simd, [[0.0; LANES]; 4]);
        for lane in (0..LANES).filter(|lane| active_lanes >> lane & 1 == 1) {
            channels.iter_mut().zip(texel(lane)).for_each(|(channel, level)| channel[lane] = level);
        }
        let [r, g, b, alpha] = channels;
        self.color = self.color.component_mul(Wide3(
            Wide::load_array(simd, r),
            Wide::load_array(simd, g),
            Wide::load_array(simd, b),
        ));
        self.alpha *= Wide::load_array(simd, alpha);
    }
}
