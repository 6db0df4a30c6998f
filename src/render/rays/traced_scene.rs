//! [`TracedScene`]: a scene that is ready for rays, and the two questions that they ask of it.

use super::super::camera::Camera;
use super::super::pen::Pen;
use super::super::scene::Scene;
use super::bsdf::Bsdf;
use super::bvh::{Bvh, Ray, Stack};
use super::convert;
use super::emitter::Emitter;
use super::environment::Environment;
use super::float3::{Float3, Rgb};
use super::instance::{Instance, RayKind, Shape};
use super::lens::ThinLens;
use super::lights::{Source, TracedLights};
use super::primitives::{Hit, Query};
use super::space::Space;
use super::surface::{PlaneStyle, SurfacePoint};
use crate::world::LightSource;
use fearless_simd::Simd;

/// A shadow ray that has crossed this many translucent surfaces, or kept this little light, counts as stopped.
const MAX_CROSSINGS: usize = 256;
const MIN_TRANSMITTANCE: f32 = 1e-4;
/// A plane is not met beyond this distance, where the squares of coordinates would overflow.
const MAX_DISTANCE: f32 = 1e16;

pub struct TracedScene {
    pub instances: Vec<Instance>,
    bvh: Bvh,
    leaves: Vec<u32>,
    /// The planes, which have no bounds.
    planes: Vec<u32>,
    pub lights: TracedLights,
    pub lens: ThinLens,
    pub plane_style: PlaneStyle,
    /// Whether the light of suns and lamps goes straight through glass. That is biased, but has no noise.
    pub lets_light_through_glass: bool,
}

/// One thread's working memory: a stack for the instances, and one for their primitives.
#[derive(Default)]
pub struct Stacks(Stack, Stack);

/// What a search along a ray has found.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    Surface,
    /// Something that stops the ray, which need not be the nearest.
    Barrier,
}

impl TracedScene {
    /// The second camera is the first as it was when the shutter opened.
    pub fn new(scene: &Scene, cameras: [&Camera; 2], pen: &Pen, lets_light_through_glass: bool) -> Self {
        let (camera, space) = (cameras[0], Space::of(cameras[0]));
        let mut instances = convert::instances(scene, camera, pen, &space, lets_light_through_glass);
        let emitters: Vec<Emitter> =
            instances.iter().zip(0..).filter_map(|(it, index)| Emitter::new(index, it)).collect();
        emitters
            .iter()
            .zip(0..)
            .for_each(|(emitter, number)| instances[emitter.instance as usize].emitter = Some(number));
        let source = |&(source, color): &(LightSource, [f32; 3])| match source {
            LightSource::Directional(direction) => {
                Source { place: (-direction).into(), is_lamp: false, color: color.into() }
            }
            LightSource::Point(position) => Source { place: space.point(position), is_lamp: true, color: color.into() },
        };
        let environment = Environment::new(&scene.lights, (-camera.fill_direction()).into());
        let (bvh, leaves) = Bvh::new(instances.iter().map(Instance::bounds), 1, |instances| instances[0]);
        let reach = if leaves.is_empty() { 0.0 } else { bvh.bounds.center().norm() + bvh.bounds.radius() };
        let (lens, (square, fine_strength)) = (ThinLens::new(cameras, &space, reach), camera.grid_spacing());
        Self {
            planes: instances
                .iter()
                .zip(0..)
                .filter(|(it, _)| matches!(it.shape, Shape::Plane))
                .map(|it| it.1)
                .collect(),
            lights: TracedLights::new(scene.lights.sources.iter().map(source).collect(), environment, emitters),
            plane_style: PlaneStyle {
                square: square as f32,
                fine_strength,
                fade_distance_squared: camera.grid_fade_distance().powi(2) as f32,
                pixel: if camera.is_ortho { [lens.pixel, 0.0] } else { [0.0, lens.pixel] },
                eye: space.point(camera.eye),
            },
            instances,
            bvh,
            leaves,
            lens,
            lets_light_through_glass,
        }
    }

    /// Shortens `hit` to the nearest surface. With `SHADOW` it ends at the first barrier instead.
    #[inline(always)]
    fn search<S: Simd, const SHADOW: bool>(
        &self,
        simd: S,
        (ray, kind, time): (&Ray, RayKind, f32),
        Stacks(outer, inner): &mut Stacks,
        hit: &mut Hit,
    ) -> Found {
        let (mut walk, mut planes, mut found) = (self.bvh.walk(simd, ray, outer), self.planes.iter(), Found::Nothing);
        let inverse = ray.inverse_direction();
        loop {
            let index = match planes.next() {
                Some(&plane) => plane,
                None => match walk.next(hit.distance) {
                    Some(leaf) => self.leaves[leaf],
                    None => return found,
                },
            };
            let instance = &self.instances[index as usize];
            let query = Query { time, is_two_sided: false, takes_any: SHADOW };
            let limit = hit.distance;
            if instance.met_by & kind as u8 == 0 || !instance.intersect(simd, (ray, inverse), query, inner, hit) {
                continue;
            }
            (found, hit.instance) = (Found::Surface, index);
            if SHADOW && instance.stops & kind as u8 != 0 {
                return Found::Barrier;
            } else if SHADOW {
                hit.distance = limit;
            }
        }
    }

    /// Sets `hit` to the nearest surface, and returns whether there is any.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, simd: S, ray: (&Ray, RayKind, f32), stacks: &mut Stacks, hit: &mut Hit) -> bool {
        hit.distance = MAX_DISTANCE;
        self.search::<S, false>(simd, ray, stacks, hit) == Found::Surface
    }

    /// The same, but compiled once for each instruction set, for the callers that are not worth a copy.
    #[inline(never)]
    pub fn nearest_point<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        kind: RayKind,
        time: f32,
        stacks: &mut Stacks,
    ) -> Option<(Hit, SurfacePoint)> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut hit = Hit::default();
                self.nearest(simd, (ray, kind, time), stacks, &mut hit).then_some(())?;
                Some((
                    hit,
                    SurfacePoint::new(&self.instances[hit.instance as usize], ray, &hit, time, &self.plane_style),
                ))
            },
        )
    }

    /// The part of the light that gets along a ray as far as `limit`.
    #[inline(never)]
    pub fn transmittance<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        kind: RayKind,
        time: f32,
        limit: f32,
        stacks: &mut Stacks,
    ) -> Rgb {
        let mut hit = Hit { distance: limit.min(MAX_DISTANCE), ..Hit::default() };
        let found = simd.vectorize(
            #[inline(always)]
            || self.search::<S, true>(simd, (ray, kind, time), stacks, &mut hit),
        );
        if found != Found::Surface {
            return if found == Found::Nothing { Float3::ONE } else { Float3::ZERO };
        }
        let (mut ray, mut left, mut passed) = (*ray, limit, Float3::ONE);
        for _ in 0..MAX_CROSSINGS {
            let crossing = self.nearest_point(simd, &ray, kind, time, stacks).filter(|(hit, _)| hit.distance < left);
            let Some((hit, point)) = crossing else { return passed };
            let material = &self.instances[hit.instance as usize].material;
            let is_seeing_through = kind == RayKind::ToLight && self.lets_light_through_glass;
            let tint =
                if is_seeing_through { Bsdf::shadow_tint(material, &point, ray.direction) } else { Float3::ZERO };
            passed *= Float3::ONE.lerp(tint, point.alpha);
            if passed.largest() < MIN_TRANSMITTANCE {
                break;
            }
            (ray.origin, left) = (point.origin(false), left - hit.distance);
        }
        Float3::ZERO
    }
}
