//! [`Integrator`] follows paths from the camera, and adds what they find to a pixel.
//!
//! At each surface, light is both sought by a shadow ray and met by the reflected ray. The two are weighted by the power
//! heuristic (Veach and Guibas 1995, "Optimally combining sampling techniques for Monte Carlo rendering"). Paths end
//! by Russian roulette alone, so the estimate has no bias.
//!
//! For the denoiser, three things trade a little bias for much less noise: a light shines straight through glass, a
//! mirror that is seen in a matt surface is made rough, and a single very bright path is dimmed.

use super::bsdf::Bsdf;
use super::bvh::Ray;
use super::environment::Environment;
use super::film::PixelSums;
use super::float3::{Basis, Float3, Rgb, max, min, sin_cos_turns};
use super::instance::RayKind;
use super::lights::{LightId, Receiver, Source};
use super::material::Role;
use super::primitives::Hit;
use super::sampler::Sampler;
use super::surface::SurfacePoint;
use super::traced_scene::{Stacks, TracedScene};
use fearless_simd::Simd;
use std::f32::consts::FRAC_1_PI;

/// A path that carries less than this part of its first light may be ended.
const ROULETTE_THROUGHPUT: f32 = 0.75;
/// After this many bounces any path may be ended, so that one in a white room ends too.
const SURE_BOUNCES: u32 = 16;
const LATE_SURVIVAL: f32 = 0.9;
/// A path that has passed this many translucent surfaces is stopped by the next.
const MAX_PASSES: u32 = 1024;
/// A shadow ray stops short of its light by this part of the way.
const SHADOW_MARGIN: f32 = 5e-4;
/// The least roughness of a reflection that a matt surface sees, where bias is allowed.
const INDIRECT_ROUGHNESS: f32 = 0.35;
/// A grid line on the built-in floor counts as a shadow of this many times its darkness.
const FLOOR_LINE_SHADE: f32 = 2.0;

/// What a ray sees that leaves the scene without having been reflected.
#[derive(Clone, Copy, PartialEq)]
pub enum Backdrop {
    Sky,
    /// Mirrors show this radiance overhead where it is brighter than the ambient light, which alone looks dull.
    Background(Rgb),
}

pub struct Integrator<'a> {
    pub scene: &'a TracedScene,
    pub backdrop: Backdrop,
    /// The most that one path may add by way of a matt surface, or `None` for an unbiased estimate.
    pub max_indirect: Option<f32>,
    pub stacks: Stacks,
}

struct Path {
    ray: Ray,
    time: f32,
    throughput: Rgb,
    bounces: u32,
    length: f32,
    kind: RayKind,
    /// Where it was last scattered, and the density of the direction that it took there; see `Scattering::density`.
    last: Receiver,
    density: f32,
    /// How many surfaces have blurred it.
    blurs: u32,
    /// Whether shadow rays have already brought the light of suns and lamps along this way.
    skips_sources: bool,
}

struct LightSample {
    direction: Float3,
    distance: f32,
    radiance: Rgb,
    density: f32,
    kind: RayKind,
}

/// The weight of the technique that has the density `own`. It is 1 where the other cannot find the direction.
#[inline(always)]
fn power_heuristic(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    1.0 / (1.0 + ratio * ratio)
}

impl Path {
    /// Whether it has come by a caustic, or has been split so often that it is one of few.
    #[inline(always)]
    fn is_rare(&self) -> bool {
        self.density == 0.0 && (self.blurs > 0 || self.bounces > 2)
    }

    /// The weight of light that the ray meets, if a shadow ray would find it with the density that `sought` gives.
    #[inline(always)]
    fn weight(&self, sought: impl FnOnce() -> f32) -> f32 {
        if self.density > 0.0 { power_heuristic(self.density, sought()) } else { 1.0 }
    }
}

impl Integrator<'_> {
    /// Adds light that has come along the path, after `blurs` surfaces have blurred it. It `is_rare` if few paths find it.
    #[inline(always)]
    fn add(&self, sums: &mut PixelSums, light: Rgb, blurs: u32, is_rare: bool) {
        let peak = light.largest();
        // This also drops a NaN, which would spread through the denoiser.
        if peak > 0.0 && light.mean() < f32::INFINITY {
            let limit = self.max_indirect.filter(|&limit| (is_rare || blurs > 1) && peak > limit);
            *(if blurs == 0 { &mut sums.direct } else { &mut sums.scattered }) +=
                limit.map_or(light, |it| light * (it / peak));
        }
    }

    #[inline(always)]
    pub fn trace<S: Simd>(&mut self, simd: S, [x, y]: [f32; 2], mut sampler: Sampler, sums: &mut PixelSums) {
        let scene = self.scene;
        let [right, down, lens_u, lens_v, time, mut coverage, ..] = sampler.next(simd);
        let mut path = Path {
            ray: scene.lens.ray([x + right, y + down], [lens_u, lens_v], time),
            time,
            throughput: Float3::ONE,
            bounces: 0,
            length: 0.0,
            kind: RayKind::Camera,
            last: Receiver::default(),
            density: 0.0,
            blurs: 0,
            skips_sources: true,
        };
        let mut passes = 0;
        loop {
            // These are drawn first, so that the processor works them out while it waits for the search.
            let [u, v, light_u, light_v, lobe, light, roulette, next_coverage] = sampler.next(simd);
            let mut hit = Hit::default();
            if !scene.nearest(simd, (&path.ray, path.kind, time), &mut self.stacks, &mut hit) {
                return self.leave(&path, sums);
            }
            let instance = &scene.instances[hit.instance as usize];
            let (material, point) =
                (&instance.material, SurfacePoint::new(instance, &path.ray, &hit, time, &scene.plane_style));
            path.length += hit.distance;
            let is_catching = path.kind == RayKind::Camera && matches!(material.role, Role::ShadowOnly | Role::Floor);
            if is_catching {
                self.catch_shadow(simd, &path, &point, [u, v, light_u, light_v, light], sums);
                if material.role == Role::ShadowOnly {
                    return self.leave(&path, sums);
                }
            }
            if (is_catching || coverage >= point.alpha) && passes < MAX_PASSES {
                coverage = next_coverage;
                (path.ray.origin, passes) = (point.origin(false), passes + 1);
                continue;
            }
            let shades_sources = instance.met_by & RayKind::ToLight as u8 != 0;
            self.meet_sources(&path, shades_sources.then_some(point.position), sums);
            if material.role == Role::Unlit {
                return self.add(sums, path.throughput * point.color, path.blurs, false);
            }
            if material.glow > 0.0 {
                self.meet_emitter(&path, hit, &point, sums);
            }

            let min_roughness = if self.max_indirect.is_some() && path.blurs > 0 { INDIRECT_ROUGHNESS } else { 0.0 };
            let bsdf = Bsdf::new(material, &point, -path.ray.direction, min_roughness);
            if path.blurs == 0 {
                let albedo = path.throughput * bsdf.blurred_albedo();
                sums.albedo += albedo;
                sums.normal += point.normal * albedo.mean();
                sums.depth += path.length * albedo.mean();
            }
            let receiver = Receiver { position: point.origin(true), normal: point.normal };
            if bsdf.takes_sought_light()
                && let Some(sample) = self.sample_light(&receiver, time, light, [light_u, light_v])
                && sample.direction.dot(point.face_normal) > 0.0
            {
                let (value, density) = bsdf.evaluate(sample.direction);
                if density > 0.0 {
                    let ray = Ray { origin: receiver.position, direction: sample.direction };
                    let passed = scene.transmittance(simd, &ray, sample.kind, time, sample.distance, &mut self.stacks);
                    let weight = power_heuristic(sample.density, density) / sample.density;
                    self.add(sums, path.throughput * value * sample.radiance * passed * weight, path.blurs + 1, false);
                }
            }

            let mut scattering = bsdf.sample(lobe, [u, v]);
            // A smoothed normal can send a ray to the wrong side of the true surface. It is mirrored back.
            let height = scattering.direction.dot(point.face_normal);
            if (height < 0.0) != scattering.is_transmitted {
                scattering.direction = scattering.direction - point.face_normal * (2.0 * height);
            }
            path.throughput *= scattering.weight;
            let late = if path.bounces < SURE_BOUNCES { 1.0 } else { LATE_SURVIVAL };
            let survival = min(path.throughput.largest() * (1.0 / ROULETTE_THROUGHPUT), late);
            // What a mirror shows is not denoised, so ending its path early would leave specks.
            let is_sure =
                path.bounces < 1 || (path.blurs == 0 && scattering.is_sharp && path.bounces < SURE_BOUNCES / 2);
            let survival = if is_sure && survival > 0.0 { 1.0 } else { survival };
            if roulette >= survival {
                return;
            }
            path.throughput = path.throughput * (1.0 / survival);
            path.ray = Ray { origin: point.origin(!scattering.is_transmitted), direction: scattering.direction };
            (path.last, path.density, coverage) = (receiver, scattering.density, next_coverage);
            path.blurs += u32::from(!scattering.is_sharp);
            path.skips_sources = scene.lets_light_through_glass && path.blurs > 0 && scattering.density == 0.0;
            path.bounces += 1;
            if !scattering.is_transmitted {
                path.kind = RayKind::Scattered;
            }
        }
    }

    /// Adds what a ray sees that meets nothing.
    #[inline(always)]
    fn leave(&self, path: &Path, sums: &mut PixelSums) {
        self.meet_sources(path, None, sums);
        if self.backdrop != Backdrop::Sky && path.kind == RayKind::Camera {
            sums.through += path.throughput;
            return;
        }
        let (mut radiance, density) = self.scene.lights.environment.radiance(path.ray.direction);
        if let (Backdrop::Background(mean), 0) = (self.backdrop, path.blurs) {
            radiance = radiance.zip(mean * min(1.0 + 4.0 * path.ray.direction.1, 1.0), max);
        }
        let weight = if density > 0.0 {
            path.weight(|| density * self.scene.lights.chance(LightId::Sky, &path.last))
        } else {
            1.0
        };
        self.add(sums, path.throughput * radiance * weight, path.blurs, path.is_rare());
    }

    /// Adds the suns and lamps that the ray passes before its `end`.
    #[inline(always)]
    fn meet_sources(&self, path: &Path, end: Option<Float3>, sums: &mut PixelSums) {
        let lights = &self.scene.lights;
        if path.skips_sources || lights.sources.is_empty() {
            return;
        }
        let limit = end.map_or(f32::INFINITY, |end| (end - path.last.position).norm());
        for (index, source) in lights.sources.iter().enumerate() {
            if source.is_met(path.last.position, path.ray.direction, limit) {
                let weight = path.weight(|| Source::DENSITY * lights.chance(LightId::Source(index), &path.last));
                self.add(sums, path.throughput * source.radiance() * weight, path.blurs, path.bounces > 1);
            }
        }
    }

    fn meet_emitter(&self, path: &Path, hit: Hit, point: &SurfacePoint, sums: &mut PixelSums) {
        let (lights, instance) = (&self.scene.lights, &self.scene.instances[hit.instance as usize]);
        let sought = |number: u32| {
            let (from, number) = (path.last.position, number as usize);
            let hit = Hit { distance: (point.position - from).norm(), ..hit };
            lights.chance(LightId::Emitter(number), &path.last)
                * lights.emitters[number].density(instance, from, path.ray.direction, &hit, path.time)
        };
        let weight = path.weight(|| instance.emitter.map_or(0.0, sought));
        self.add(sums, path.throughput * point.color * (instance.material.glow * weight), path.blurs, path.is_rare());
    }

    #[inline(always)]
    fn sample_light(&self, at: &Receiver, time: f32, choice: f32, random: [f32; 2]) -> Option<LightSample> {
        let TracedScene { lights, instances, .. } = self.scene;
        let (light, chance, choice) = lights.choose(at, choice)?;
        let (direction, distance, radiance, density, kind) = match (light, &lights.environment) {
            (LightId::Source(index), _) => {
                let (direction, distance) = lights.sources[index].sample(at.position, random);
                (direction, distance, lights.sources[index].radiance(), Source::DENSITY, RayKind::ToLight)
            }
            (LightId::Emitter(number), _) => {
                let (emitter, instance) =
                    (&lights.emitters[number], &instances[lights.emitters[number].instance as usize]);
                let sample = emitter.sample(instance, at.position, time, choice, random)?;
                let ray = Ray { origin: at.position, direction: sample.direction };
                let material = &instance.material;
                let color = if material.is_even() {
                    material.color * material.alpha
                } else {
                    self.color_at(&ray, &sample.hit, time)
                };
                let distance = sample.hit.distance * (1.0 - SHADOW_MARGIN);
                (sample.direction, distance, color * material.glow, sample.density, RayKind::Scattered)
            }
            (LightId::Sky, Environment::Panorama(sky)) => {
                let (direction, radiance, density) = sky.sample(random);
                (direction, f32::INFINITY, radiance, density, RayKind::Scattered)
            }
            (LightId::Sky | LightId::Emitters, _) => return None,
        };
        (density > 0.0).then_some(LightSample { direction, distance, radiance, density: density * chance, kind })
    }

    #[inline(never)]
    fn color_at(&self, ray: &Ray, hit: &Hit, time: f32) -> Rgb {
        let point =
            SurfacePoint::new(&self.scene.instances[hit.instance as usize], ray, hit, time, &self.scene.plane_style);
        point.color * point.alpha
    }

    /// Measures the light that is due to a white surface here, and how much of it other things keep away.
    #[inline(never)]
    fn catch_shadow<S: Simd>(
        &mut self,
        simd: S,
        path: &Path,
        point: &SurfacePoint,
        random: [f32; 5],
        sums: &mut PixelSums,
    ) {
        let [u, v, light_u, light_v, choice] = random;
        let (scene, at) = (self.scene, Receiver { position: point.origin(true), normal: point.normal });
        let ((sin, cos), out, up) = (sin_cos_turns(u), v.sqrt(), (1.0 - v).sqrt());
        let direction = Basis::around(point.normal).to_world(Float3(out * cos, out * sin, up));
        let (radiance, density) = scene.lights.environment.radiance(direction);
        let sought = if density > 0.0 { density * scene.lights.chance(LightId::Sky, &at) } else { 0.0 };
        let ambient =
            (direction, RayKind::Scattered, f32::INFINITY, radiance.mean() * power_heuristic(up * FRAC_1_PI, sought));
        let lit = self.sample_light(&at, path.time, choice, [light_u, light_v]).map(|sample| {
            let density = max(sample.direction.dot(point.normal), 0.0) * FRAC_1_PI;
            let is_sky = sample.kind == RayKind::Scattered && sample.distance.is_infinite();
            let weight = if is_sky { power_heuristic(sample.density, density) } else { 1.0 };
            (sample.direction, sample.kind, sample.distance, sample.radiance.mean() * weight * density / sample.density)
        });
        let share = path.throughput.mean() * point.alpha;
        let line = min(FLOOR_LINE_SHADE * point.grid_line, 1.0);
        for (direction, kind, distance, light) in
            [ambient].into_iter().chain(lit).filter(|it| it.3 > 0.0 && it.3.is_finite())
        {
            let ray = Ray { origin: at.position, direction };
            let passed = scene.transmittance(simd, &ray, kind, path.time, distance, &mut self.stacks).mean();
            sums.due += share * light;
            sums.shaded += share * light * (1.0 - passed);
        }
        sums.catcher += share * (1.0 - line);
        sums.lines += share * line;
    }
}
