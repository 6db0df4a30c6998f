//! [`Environment`]: the light that comes from far away, as it is reflected by a surface or seen behind the scene.

use super::super::camera::Camera;
use super::super::scene::Lights;
use super::primitive::to_f32;
use super::sky::{FilteredSky, Sun, place_of};
use crate::base::math::Vec3;
use crate::base::wide::LANES;
use crate::canvas::{Panorama, PanoramaLevel};
use std::f32::consts::PI;
use std::sync::Arc;

/// Three components, each for all lanes.
pub type Components = [[f32; LANES]; 3];

enum Sky {
    /// One radiance above the horizon and one below. Its diffuse light is the ambient light of a scene without a sky.
    Halves([[f32; 3]; 2]),
    Picture(Arc<Panorama>, Arc<FilteredSky>),
}

/// A plane that hides half of the sky from whatever stands on it.
pub struct Ground {
    /// In world coordinates.
    pub normal: [f32; 3],
    pub radiance: [f32; 3],
}

pub struct Environment {
    sky: Sky,
    pub ground: Option<Ground>,
    /// The rows of the rotation from view space to the world.
    to_world: [[f32; 3]; 3],
}

/// How the environment is looked at.
#[derive(Clone, Copy)]
pub struct Lobe {
    /// At 1 the light is that on a white Lambert surface.
    pub roughness: f32,
    pub sees_ground: bool,
}

impl Environment {
    pub fn new(lights: &Lights, camera: &Camera) -> Self {
        let sky = match &lights.panorama {
            None => Sky::Halves([lights.sky, lights.ground]),
            Some(panorama) => match panorama.even_radiance() {
                Some(radiance) => Sky::Halves([radiance; 2]),
                None => Sky::Picture(panorama.clone(), FilteredSky::of(panorama)),
            },
        };
        Self { sky, ground: None, to_world: [0, 1, 2].map(|row| to_f32(camera.axes.column(row).into_owned())) }
    }

    pub fn sun(&self) -> Option<&Sun> {
        if let Sky::Picture(_, filtered) = &self.sky { filtered.sun.as_ref() } else { None }
    }

    /// The light of the sky, without its sun, on a white Lambert surface with this normal in view space.
    pub fn diffuse(&self, normal: Vec3) -> [f32; 3] {
        let lobe = Lobe { roughness: 1.0, sees_ground: false };
        self.radiance(&to_f32(normal).map(|part| [part; LANES]), lobe, 1).map(|channel| channel[0])
    }

    /// Returns the radiance around the unit directions, in view space, of a block of 4 by 2 pixels.
    pub fn radiance(&self, directions: &Components, lobe: Lobe, active_lanes: u64) -> Components {
        let directions = self.to_world.map(|row| dot(directions, row));
        let mut light = [[0.0; LANES]; 3];
        match &self.sky {
            Sky::Halves([above, below]) => {
                light = below.map(|channel| [channel; LANES]);
                blend_half(&mut light, *above, &directions[1], lobe.roughness);
            }
            Sky::Picture(panorama, filtered) => {
                let is_sharp = FilteredSky::sharp_part(lobe.roughness) > 0.0;
                let sharp = level_for(panorama, if is_sharp { footprint(&directions, active_lanes) } else { 0.0 });
                let ([first, second], part) = filtered.maps(sharp, lobe.roughness);
                let [u, v] = places(&directions);
                for lane in (0..LANES).filter(|lane| active_lanes >> lane & 1 == 1) {
                    let from = first.radiance_at([u[lane], v[lane]]);
                    let to = if part > 0.0 { second.radiance_at([u[lane], v[lane]]) } else { from };
                    (0..3).for_each(|channel| {
                        light[channel][lane] = from[channel] + (to[channel] - from[channel]) * part
                    });
                }
            }
        }
        if let Some(Ground { normal, radiance }) = self.ground.as_ref().filter(|_| lobe.sees_ground) {
            blend_half(&mut light, *radiance, &dot(&directions, normal.map(|part| -part)), lobe.roughness);
        }
        light
    }

    /// Fills `row` with the sky that the camera sees in row `y` of the frame.
    pub fn backdrop(&self, camera: &Camera, y: usize, row: &mut [[f32; 3]]) {
        let panorama = match &self.sky {
            Sky::Halves([above, _]) => return row.fill(*above),
            Sky::Picture(panorama, _) => panorama,
        };
        let slope = if camera.is_ortho { 0.0 } else { 1.0 / camera.focal_length as f32 };
        let (level, center) = (level_for(panorama, slope), camera.center().cast::<f32>());
        let down = (y as f32 + 0.5 - center.y) * slope;
        for (run, pixels) in row.chunks_mut(LANES).enumerate() {
            let across = std::array::from_fn(|lane| ((run * LANES + lane) as f32 + 0.5 - center.x) * slope);
            let rays = [across, [down; LANES], [1.0; LANES]];
            let [u, v] = places(&self.to_world.map(|row| dot(&rays, row)));
            pixels.iter_mut().enumerate().for_each(|(lane, pixel)| *pixel = level.radiance_at([u[lane], v[lane]]));
        }
    }
}

#[inline(always)]
fn dot([x, y, z]: &Components, with: [f32; 3]) -> [f32; LANES] {
    std::array::from_fn(|lane| x[lane] * with[0] + y[lane] * with[1] + z[lane] * with[2])
}

fn places([x, y, z]: &Components) -> [[f32; LANES]; 2] {
    let (mut u, mut v) = ([0.0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        [u[lane], v[lane]] = place_of([x[lane], y[lane], z[lane]]);
    }
    [u, v]
}

/// Lays an even `radiance` over the half of the sky in which `heights` are positive, with an edge that the roughness
/// blurs. At roughness 1 that is exact for a Lambert surface.
#[inline(always)]
fn blend_half(light: &mut Components, radiance: [f32; 3], heights: &[f32; LANES], roughness: f32) {
    let steepness = 0.5 / (roughness * roughness * (2.0 - roughness)).max(0.02);
    for (channel, radiance) in light.iter_mut().zip(radiance) {
        for (light, height) in channel.iter_mut().zip(heights) {
            *light += (radiance - *light) * (0.5 + height * steepness).clamp(0.0, 1.0);
        }
    }
}

/// Estimates the angle between the directions of neighbouring pixels.
fn footprint(directions: &Components, active_lanes: u64) -> f32 {
    let pairs = [[0, 1], [2, 3], [5, 6], [0, 4], [3, 7]].into_iter();
    let apart = |[a, b]: [usize; 2]| directions.iter().map(|part| (part[a] - part[b]).abs()).fold(0.0, f32::max);
    pairs.filter(|[a, b]| active_lanes >> a & active_lanes >> b & 1 == 1).map(apart).reduce(f32::max).unwrap_or(0.05)
}

/// Returns the level whose texels are about as wide as this angle.
fn level_for(panorama: &Panorama, angle: f32) -> &PanoramaLevel {
    let texels = angle * panorama.levels[0].size.height as f32 / PI;
    &panorama.levels[((texels as u32).max(1).ilog2() as usize).min(panorama.levels.len() - 1)]
}
