//! [`PathTracer`]: one picture in progress.

use super::super::camera::Camera;
use super::super::develop::Exposure;
use super::super::frame::Frame;
use super::super::pen::Pen;
use super::super::scene::Scene;
use super::film::PixelSums;
use super::float3::Float3;
use super::instance::RayKind;
use super::integrator::{Backdrop, Integrator};
use super::material::{Body, Role};
use super::resolve::{Film, ShadowPaint};
use super::sampler::{Sampler, hash};
use super::traced_scene::{Stacks, TracedScene};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;
use rayon::prelude::*;
use std::ops::Range;

/// The memory that a pixel needs at the most, which is while it is denoised.
pub const BYTES_PER_PIXEL: usize = size_of::<PixelSums>() + 28 * size_of::<f32>();
/// Each thread follows about this many paths in a band, which takes some hundredths of a second.
const BAND_PATHS: usize = 1 << 16;
const TASK_PATHS: usize = 1 << 10;
/// Where bias is allowed, one path adds at most this many times white by way of a matt surface.
const MAX_INDIRECT: f32 = 8.0;
/// Nothing counts as opaque behind this many clear or translucent surfaces.
const MAX_CLEAR_LAYERS: usize = 16;
/// The opacity of a full shadow on the built-in floor.
const FLOOR_SHADOW: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct TraceSettings {
    pub seed: i64,
    pub denoises: bool,
    /// Whether the script has chosen a background, and the mean radiance of the one that the frame has.
    pub has_background: bool,
    pub background_radiance: [f32; 3],
}

pub struct PathTracer {
    scene: TracedScene,
    settings: TraceSettings,
    backdrop: Backdrop,
    max_indirect: Option<f32>,
    film: Film,
    /// The numbers of the paths that the present pass adds, and the first pixel that lacks them.
    pass: Range<u32>,
    next_pixel: usize,
}

impl PathTracer {
    /// The second camera is the first as it was when the shutter opened.
    pub fn new(scene: &Scene, cameras: [&Camera; 2], pen: &Pen, settings: TraceSettings) -> Self {
        let (size, gain) = (cameras[0].size, libm::exp2(cameras[0].lens.exposure) as f32);
        Self {
            scene: TracedScene::new(scene, cameras, pen, settings.denoises),
            settings,
            backdrop: match (scene.lights.panorama.is_some(), settings.has_background) {
                (true, false) => Backdrop::Sky,
                (true, true) => Backdrop::Background(Float3::ZERO),
                (false, _) => Backdrop::Background(settings.background_radiance.into()),
            },
            max_indirect: settings.denoises.then_some(MAX_INDIRECT / gain),
            film: Film { size, pixels: vec![PixelSums::default(); size.pixels()], samples: 0 },
            pass: 0..0,
            next_pixel: size.pixels(),
        }
    }

    /// The paths for each pixel, once the present pass is done.
    pub fn samples(&self) -> u32 {
        self.pass.end
    }

    /// Starts to bring each pixel up to so many paths. If it has any, they must be at most half of them.
    pub fn begin_pass(&mut self, samples: u32) {
        (self.pass, self.next_pixel, self.film.samples) = (self.pass.end..samples, 0, samples);
    }

    /// The part of the present pass that is done.
    pub fn progress(&self) -> f64 {
        self.next_pixel as f64 / self.film.pixels.len() as f64
    }

    pub fn is_pass_done(&self) -> bool {
        self.next_pixel == self.film.pixels.len()
    }

    /// Does the next band of the pass. After an interrupt the picture is of no use.
    pub fn advance(&mut self, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let Self { scene, settings, backdrop, max_indirect, film, pass, next_pixel } = self;
        let (first, paths, threads) = (*next_pixel, pass.len().max(1), rayon::current_num_threads());
        *next_pixel = film.pixels.len().min(first + (BAND_PATHS / paths).max(4) * threads);
        let (task_pixels, width) = ((TASK_PATHS / paths).max(1), film.size.width);
        let seed = hash(settings.seed as u32 ^ hash((settings.seed >> 32) as u32));
        let start =
            || Integrator { scene, backdrop: *backdrop, max_indirect: *max_indirect, stacks: Stacks::default() };
        let tasks = film.pixels[first..*next_pixel].par_chunks_mut(task_pixels).with_max_len(1).enumerate();
        tasks.try_for_each_init(start, |integrator, (task, pixels)| {
            interrupt.check()?;
            for (sums, at) in pixels.iter_mut().zip(first + task * task_pixels..) {
                let (x, y) = (at % width, at / width);
                let key = hash(hash(seed ^ x as u32).wrapping_add(y as u32));
                dispatch!(level(), simd => trace_pixel(simd, integrator, [x as f32, y as f32], key, pass.clone(), sums));
            }
            Ok(())
        })
    }

    /// The light of the passes so far, which must be whole, for a frame with this background.
    pub fn exposure(&self, background: &Frame) -> Exposure {
        let floor = self.scene.instances.iter().find(|instance| instance.material.role == Role::Floor);
        let has_own_catcher = self.scene.instances.iter().any(|instance| instance.material.role == Role::ShadowOnly);
        let shadow = match floor.filter(|_| !has_own_catcher) {
            Some(floor) => ShadowPaint { color: floor.material.color, opacity: FLOOR_SHADOW },
            None => ShadowPaint { color: Float3::ZERO, opacity: 1.0 },
        };
        let sky = |at: usize| {
            let ray = self.scene.lens.ray(self.middle_of(at), [0.0; 2], 0.0);
            self.scene.lights.environment.radiance(ray.direction).0
        };
        self.film.resolve(self.settings.denoises, background, shadow, (self.backdrop == Backdrop::Sky).then_some(&sky))
    }

    /// Frees the shapes, which a large scene needs to make room for the denoiser. Only [`Self::exposure`] may follow.
    pub fn drop_shapes(&mut self) {
        self.scene.instances.retain(|instance| matches!(instance.material.role, Role::Floor | Role::ShadowOnly));
    }

    /// For the middle of each pixel, the depth in view space of the nearest opaque surface.
    pub fn depths(&self) -> Vec<Option<f32>> {
        let pixels = (0..self.film.pixels.len()).into_par_iter().with_min_len(TASK_PATHS);
        pixels.map_init(Stacks::default, |stacks, at| self.depth_at(self.middle_of(at), stacks)).collect()
    }

    fn middle_of(&self, pixel: usize) -> [f32; 2] {
        [pixel % self.film.size.width, pixel / self.film.size.width].map(|at| at as f32 + 0.5)
    }

    fn depth_at(&self, place: [f32; 2], stacks: &mut Stacks) -> Option<f32> {
        let (scene, mut ray) = (&self.scene, self.scene.lens.ray(place, [0.0; 2], 0.0));
        for _ in 0..MAX_CLEAR_LAYERS {
            let (hit, point) =
                dispatch!(level(), simd => scene.nearest_point(simd, &ray, RayKind::Scattered, 0.0, stacks))?;
            if scene.instances[hit.instance as usize].material.body == Body::Opaque && point.alpha >= 1.0 {
                return Some(scene.lens.depth_of(point.position));
            }
            ray.origin = point.origin(false);
        }
        None
    }
}

#[inline(always)]
fn trace_pixel<S: Simd>(
    simd: S,
    integrator: &mut Integrator,
    corner: [f32; 2],
    key: u32,
    pass: Range<u32>,
    sums: &mut PixelSums,
) {
    for index in pass.clone() {
        if index == pass.end / 2 {
            sums.halfway = sums.totals();
        }
        integrator.trace(simd, corner, Sampler::new(key, index), sums);
    }
}
