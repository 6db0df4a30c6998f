//! The lighting model. [`Lighting::new`] moves the lights into view space and renders their shadow maps, and
//! [`Lighting::reflect`] computes the light that a surface reflects.

use super::super::camera::Camera;
use super::super::scene::{Lights, Shading};
use super::item::{RasterGeometry, RasterItem};
use super::primitive::to_f32;
use super::shadow::{ShadowCasters, ShadowMap};
use crate::base::math::Vec3;
use crate::base::wide::{Bound, Wide, Wide3, clamp};
use crate::world::LightSource;
use fearless_simd::prelude::*;
use std::f64::consts::PI;

/// Only this many lights cast shadows, since each needs up to six shadow maps.
const MAX_SHADOW_LIGHTS: usize = 8;

pub struct ViewLight {
    /// The light's position in view space, or for a directional light the unit vector toward it.
    pub position: [f32; 3],
    pub is_directional: bool,
    pub color: [f32; 3],
    pub shadows: Vec<ShadowMap>,
}

impl ViewLight {
    pub fn new(source: LightSource, color: [f32; 3], shadows: Vec<ShadowMap>, camera: &Camera) -> Self {
        let position = to_f32(match source {
            LightSource::Directional(direction) => camera.axes * -direction,
            LightSource::Point(position) => camera.to_view(position),
        });
        Self { position, is_directional: matches!(source, LightSource::Directional(_)), color, shadows }
    }
}

/// The width in texels of a sharp shadow's map.
pub fn shadow_map_side(camera: &Camera) -> usize {
    (camera.size.height.max(camera.size.width / 2) * 10 / 7).clamp(256, 2048)
}

pub struct Lighting {
    pub view_lights: Vec<ViewLight>,
    /// The ambient light blends from `sky`, on surfaces that face `up`, to `ground`, on those that face down.
    sky: [f32; 3],
    ground: [f32; 3],
    pub up: [f32; 3],
    /// A blurred shadow map from straight above. It imitates ambient occlusion on planes, so that objects do not seem
    /// to hover.
    pub overhead: Vec<ShadowMap>,
    pub is_ortho: bool,
}

/// Eight points of a surface with their unit normals, in view space.
#[derive(Clone, Copy)]
pub struct SurfacePoints<S: Simd> {
    pub point: Wide3<S>,
    pub normal: Wide3<S>,
    /// Has a bit set for each lane whose result will be used.
    pub active_lanes: u64,
}

/// Eight colours in linear light, with straight alpha.
pub struct ShadedColor<S: Simd> {
    pub color: Wide3<S>,
    pub alpha: Wide<S>,
    /// Glass multiplies what shows through it by this.
    pub tint: Wide3<S>,
}

/// A surface of the colour c reflects c·`diffuse` + `specular`.
pub struct ReflectedLight<S: Simd> {
    pub diffuse: Wide3<S>,
    pub specular: Wide3<S>,
    /// What `diffuse` would be without shadows.
    pub unshadowed: Wide3<S>,
}

impl Lighting {
    pub fn new(lights: &Lights, items: &[RasterItem], camera: &Camera) -> Self {
        let (casters, side) = (ShadowCasters::of(items), shadow_map_side(camera));
        let view_light = |source: LightSource, color: [f32; 3], has_shadow: bool| {
            let shadows = if has_shadow { casters.maps(items, source, camera, side) } else { Vec::new() };
            ViewLight::new(source, color, shadows, camera)
        };
        let sources = lights.sources.iter().enumerate();
        let mut view_lights: Vec<ViewLight> =
            sources.map(|(index, &(source, color))| view_light(source, color, index < MAX_SHADOW_LIGHTS)).collect();
        if let Some(color) = lights.fill {
            view_lights.push(view_light(LightSource::Directional(camera.fill_direction()), color, false));
        }
        let (sky, ground) = (lights.sky, lights.ground);
        let has_plane = items.iter().any(|item| matches!(item.geometry, RasterGeometry::Plane(_)));
        let overhead = if has_plane || lights.panorama.is_some() {
            casters.maps(items, LightSource::Directional(-Vec3::y()), camera, side / 5)
        } else {
            Vec::new()
        };
        Self { view_lights, sky, ground, up: to_f32(camera.axes * Vec3::y()), overhead, is_ortho: camera.is_ortho }
    }

    /// Returns the mean diffuse light on the visible half of a small ball at this point of view space, without shadows.
    /// A light at the angle a from the eye gives 2·(sin a + (π − a)·cos a) / 3π of its colour: Lambert's phase law.
    pub fn on_speck(&self, point: Vec3) -> [f32; 3] {
        let to_vector = |it: [f32; 3]| Vec3::from(it.map(f64::from));
        let to_eye = point.try_normalize(0.0).filter(|_| !self.is_ortho).map_or(-Vec3::z(), |away| -away);
        let mut sum = to_vector(self.ground).lerp(&to_vector(self.sky), 0.5 + to_eye.dot(&to_vector(self.up)) / 3.0);
        for light in &self.view_lights {
            let to_light = to_vector(light.position) - if light.is_directional { Vec3::zeros() } else { point };
            let cosine = to_light.try_normalize(0.0).map_or(0.0, |it| it.dot(&to_eye)).clamp(-1.0, 1.0);
            let phase = (1.0 - cosine * cosine).sqrt() + (PI - libm::acos(cosine)) * cosine;
            sum += to_vector(light.color) * (2.0 * phase / (3.0 * PI));
        }
        to_f32(sum)
    }

    /// Computes diffuse light by Lambert's law. Glossy surfaces add a sheen at grazing angles, and the highlight
    /// (n·h)⁶⁴, where n is the normal and h lies halfway between the directions to the light and to the eye (Blinn
    /// 1977, "Models of Light Reflection for Computer Synthesized Pictures").
    #[inline(always)]
    pub fn reflect<S: Simd>(
        &self,
        SurfacePoints { point, normal, active_lanes }: SurfacePoints<S>,
        shading: Shading,
        is_plane: bool,
    ) -> ReflectedLight<S> {
        let simd = point.0.simd;
        let (zero, is_glossy) = (Wide3::splat(simd, [0.0; 3]), matches!(shading, Shading::Glossy | Shading::Banded));
        let (sky, ground) = (Wide3::splat(simd, self.sky), Wide3::splat(simd, self.ground));
        let ambient = ground + (sky - ground) * (normal.dot(Wide3::splat(simd, self.up)) * 0.5 + 0.5);
        let mut reflected = ReflectedLight { diffuse: ambient, specular: zero, unshadowed: ambient };
        if let Some(map) = self.overhead.first().filter(|_| is_plane) {
            reflected.diffuse = ambient * (map.visibility(point, normal, active_lanes) * 0.4 + 0.6);
        }
        let to_eye =
            if self.is_ortho || !is_glossy { Wide3::splat(simd, [0.0, 0.0, -1.0]) } else { (zero - point).normalize() };
        if is_glossy {
            let grazing = -clamp(normal.dot(to_eye), 0.0, 1.0) + 1.0;
            reflected.specular = ambient * (grazing * grazing * grazing * grazing * 0.18);
        }
        for view_light in &self.view_lights {
            let position = Wide3::splat(simd, view_light.position);
            let to_light = if view_light.is_directional { position } else { (position - point).normalize() };
            let cosine = clamp(normal.dot(to_light), 0.0, 1.0);
            let mut visibility = Wide::splat(simd, 1.0);
            for map in &view_light.shadows {
                visibility =
                    visibility.at_most(map.visibility(point, normal, active_lanes & cosine.simd_gt(0.0).to_bitmask()));
            }
            let color = Wide3::splat(simd, view_light.color);
            reflected.unshadowed = reflected.unshadowed + color * cosine;
            reflected.diffuse = reflected.diffuse + color * (cosine * visibility);
            if is_glossy {
                // The lower bound keeps the 64th power clear of subnormal numbers, which are slow.
                let mut highlight = clamp(normal.dot((to_light + to_eye).normalize()), 0.6, 1.0);
                for _ in 0..6 {
                    highlight *= highlight;
                }
                reflected.specular =
                    reflected.specular + color * (highlight * visibility * (cosine * 4.0).at_most(1.0) * 0.3);
            }
        }
        reflected
    }
}
