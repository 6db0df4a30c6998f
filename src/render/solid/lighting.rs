//! The lights of a frame, and what they make of a surface.

use super::super::camera::Camera;
use super::super::srgb::linear;
use super::primitive::single;
use super::shadow::{Casters, ShadowMap};
use super::stage::{Body, Finish, Thing};
use crate::math::Vec3;
use crate::wide::{Wide, Wide3, bounded};
use crate::world::{Beam, Light, World};
use fearless_simd::prelude::*;

/// Further lights cast no shadows.
const MOST_SHADOWS: usize = 8;

struct Lamp {
    /// In the camera's coordinates: where it is, or for a sun the unit vector toward it.
    place: [f32; 3],
    is_sun: bool,
    color: [f32; 3],
    shadows: Vec<ShadowMap>,
}

pub struct Lighting {
    lamps: Vec<Lamp>,
    /// The light that falls on faces which look up, and on those which look down.
    sky: [f32; 3],
    bounce: [f32; 3],
    up: [f32; 3],
    /// A coarse shadow from straight above, which seats things on the ground.
    overhead: Vec<ShadowMap>,
    is_ortho: bool,
}

/// Points of a surface, in the camera's coordinates.
#[derive(Clone, Copy)]
pub struct Patch<S: Simd> {
    pub point: Wide3<S>,
    pub normal: Wide3<S>,
    /// A bit for each lane that matters.
    pub wanted: u64,
}

/// A surface of the colour c sends back c·`diffuse` + `gloss`.
pub struct Reflection<S: Simd> {
    pub diffuse: Wide3<S>,
    pub gloss: Wide3<S>,
    /// What `diffuse` would be without shadows.
    pub unshaded: Wide3<S>,
}

impl Lighting {
    pub fn new(world: &World, things: &[Thing], camera: &Camera) -> Self {
        let (casters, side) =
            (Casters::of(things), (camera.size.height.max(camera.size.width / 2) * 10 / 7).clamp(256, 2048));
        let lamp = |beam: Beam, color: [f32; 3], has_shadow: bool| Lamp {
            place: single(match beam {
                Beam::Along(direction) => camera.axes * -direction,
                Beam::From(place) => camera.local(place),
            }),
            is_sun: matches!(beam, Beam::Along(_)),
            color,
            shadows: if has_shadow { casters.maps(things, beam, camera, side) } else { Vec::new() },
        };
        let lights = world.lights.roster.handles().map(|handle| &world.lights[handle]).enumerate();
        let mut lamps: Vec<Lamp> =
            lights.map(|(index, light)| lamp(light.beam, linear(light.color), index < MOST_SHADOWS)).collect();
        let (mut sky, mut bounce) = ([0.12; 3], [0.06; 3]);
        if lamps.is_empty() {
            let fill = Beam::Along((camera.forward() - camera.axis(0) * 0.5).normalize());
            lamps = vec![lamp(Light::default().beam, [0.67, 0.64, 0.58], true), lamp(fill, [0.13; 3], false)];
            (sky, bounce) = ([0.42, 0.45, 0.5], [0.25, 0.24, 0.23]);
        }
        let has_plane = things.iter().any(|thing| matches!(thing.body, Body::Plane(_)));
        let overhead =
            if has_plane { casters.maps(things, Beam::Along(-Vec3::y()), camera, side / 5) } else { Vec::new() };
        Self { lamps, sky, bounce, up: single(camera.axes * Vec3::y()), overhead, is_ortho: camera.is_ortho }
    }

    /// Lambert's law, with Blinn's highlight where the finish has one.
    #[inline(always)]
    pub fn reflect<S: Simd>(
        &self,
        Patch { point, normal, wanted }: Patch<S>,
        finish: Finish,
        is_plane: bool,
    ) -> Reflection<S> {
        let simd = point.0.simd;
        let (zero, is_glossy) = (Wide3::splat(simd, [0.0; 3]), matches!(finish, Finish::Glossy | Finish::Banded));
        let (sky, bounce) = (Wide3::splat(simd, self.sky), Wide3::splat(simd, self.bounce));
        let ambient = bounce + (sky - bounce) * (normal.dot(Wide3::splat(simd, self.up)) * 0.5 + 0.5);
        let mut made = Reflection { diffuse: ambient, gloss: zero, unshaded: ambient };
        if let Some(map) = self.overhead.first().filter(|_| is_plane) {
            made.diffuse = ambient * (map.light_at(point, normal, wanted) * 0.4 + 0.6);
        }
        let to_eye =
            if self.is_ortho || !is_glossy { Wide3::splat(simd, [0.0, 0.0, -1.0]) } else { (zero - point).unit() };
        if is_glossy {
            let grazing = -bounded(normal.dot(to_eye), 0.0, 1.0) + 1.0;
            made.gloss = ambient * (grazing * grazing * grazing * grazing * 0.18);
        }
        for lamp in &self.lamps {
            let place = Wide3::splat(simd, lamp.place);
            let to_lamp = if lamp.is_sun { place } else { (place - point).unit() };
            let facing = bounded(normal.dot(to_lamp), 0.0, 1.0);
            let mut reaching = Wide::splat(simd, 1.0);
            for map in &lamp.shadows {
                reaching = reaching.min(map.light_at(point, normal, wanted & facing.simd_gt(0.0).to_bitmask()));
            }
            let color = Wide3::splat(simd, lamp.color);
            made.unshaded = made.unshaded + color * facing;
            made.diffuse = made.diffuse + color * (facing * reaching);
            if is_glossy {
                // The floor keeps the power clear of subnormal numbers, which are slow.
                let mut highlight = bounded(normal.dot((to_lamp + to_eye).unit()), 0.6, 1.0);
                for _ in 0..6 {
                    highlight *= highlight;
                }
                made.gloss = made.gloss + color * (highlight * reaching * (facing * 4.0).min(1.0) * 0.3);
            }
        }
        made
    }
}
