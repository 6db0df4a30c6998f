//! The hierarchy against a test of every primitive, and the BSDF's sampling against its own formula.

use super::bsdf::Bsdf;
use super::bvh::{Ray, Stack};
use super::float3::{Basis, Float3, sin_cos_turns};
use super::instance::{Instance, Placement, Shape};
use super::material::{Body, Pattern, Role, TracedMaterial};
use super::primitives::{Hit, MovingPoints, Query, Spheres, meet_sphere};
use super::sampler::hash;
use super::surface::{PlaneStyle, SurfacePoint};
use crate::base::math::Quat;
use crate::base::simd::{dispatch, level};

fn random(key: u32) -> f32 {
    (hash(key.wrapping_add(0x9e37_79b9)) >> 8) as f32 / (1 << 24) as f32
}

fn random_point(key: u32) -> Float3 {
    Float3::from([0, 1, 2].map(|axis| 2.0 * random(3 * key + axis) - 1.0))
}

#[test]
fn sines_and_cosines_are_right_all_round() {
    for step in -300..=300 {
        let (turns, (sin, cos)) = (f64::from(step) / 128.0, sin_cos_turns(step as f32 / 128.0));
        let (true_sin, true_cos) = libm::sincos(std::f64::consts::TAU * turns);
        assert!((f64::from(sin) - true_sin).abs() < 2e-6 && (f64::from(cos) - true_cos).abs() < 2e-6, "{turns}");
    }
}

#[test]
fn the_hierarchy_finds_the_nearest_of_moving_spheres_however_they_lie() {
    let layouts: [fn(u32) -> Float3; 3] =
        [random_point, |key| random_point(key % 3), |key| random_point(key) * libm::powf(0.97, key as f32)];
    for (layout, count) in layouts.into_iter().flat_map(|layout| [0, 1, 9, 1000].map(|count| (layout, count))) {
        let shifts = (0..count).map(|key| random_point(key + 5000) * 0.1).collect();
        let radii = (0..count).map(|key| 0.1 * random(key + 90_000)).collect();
        let spheres = Spheres::new(MovingPoints { points: (0..count).map(layout).collect(), shifts }, radii);
        for key in 10_000..10_200 {
            let (origin, time) = (random_point(key) * 2.0, random(key));
            let ray = Ray { origin, direction: (random_point(key + 500) * 0.3 - origin).normalize() };
            let meet = |index: u32| {
                let origin = origin - spheres.centers.at(index, time);
                meet_sphere(&Ray { origin, ..ray }, spheres.radii[index as usize], false)
            };
            let expected = (0..count).map(meet).filter(|&distance| distance > 0.0).fold(1e9, f32::min);
            let (mut hit, query) =
                (Hit { distance: 1e9, ..Hit::default() }, Query { time, is_two_sided: false, takes_any: false });
            dispatch!(level(), simd => spheres.intersect(simd, &ray, query, &mut Stack::default(), &mut hit));
            assert!((hit.distance - expected).abs() < 1e-3, "{count}: {} against {expected}", hit.distance);
        }
    }
}

fn bsdf_of(roughness: f32, metal: f32, to_eye: Float3) -> Bsdf {
    let material = TracedMaterial {
        role: Role::Scatters,
        body: Body::Opaque,
        color: Float3(1.0, 0.5, 0.1),
        alpha: 1.0,
        roughness,
        metal,
        shine: 1.0,
        glow: 0.0,
        pattern: Pattern::None,
        texture: None,
        vertex_colors: Vec::new(),
        plane_origin: [0.0; 2],
        metres: 1.0,
    };
    let placement = Placement { position: Float3::ZERO, basis: Basis::of(Quat::identity()) };
    let shape = Shape::Plane;
    let floor = Instance {
        shape,
        placement,
        is_turned: false,
        motion: None,
        met_by: 0,
        stops: 0,
        is_two_sided: false,
        emitter: None,
        material,
    };
    let style =
        PlaneStyle { square: 1.0, fine_strength: 0.0, fade_distance_squared: 1.0, pixel: [0.0; 2], eye: to_eye };
    let (ray, hit) = (Ray { origin: to_eye, direction: -to_eye }, Hit { distance: 1.0, ..Hit::default() });
    Bsdf::new(&floor.material, &SurfacePoint::new(&floor, &ray, &hit, 0.0, &style), to_eye, 0.0)
}

#[test]
fn sampling_a_bsdf_gives_the_integral_of_its_formula_and_its_albedo() {
    const SIDE: u32 = 200;
    let grid = || (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE].map(|step| (step as f32 + 0.5) / SIDE as f32));
    for (roughness, metal, cosine) in [(0.4, 0.0, 0.9f32), (0.4, 1.0, 0.3), (1.0, 1.0, 0.7), (0.7, 0.4, 0.15)] {
        let bsdf = bsdf_of(roughness, metal, Float3((1.0 - cosine * cosine).sqrt(), cosine, 0.0));
        let (mut sampled, mut integrated) = (Float3::ZERO, Float3::ZERO);
        for ([u, v], key) in grid().zip(0..) {
            let ((sin, cos), out) = (sin_cos_turns(u), (1.0 - v * v).sqrt());
            sampled += bsdf.sample(random(key), [u, v]).weight;
            integrated += bsdf.evaluate(Float3(out * cos, v, out * sin)).0 * std::f32::consts::TAU;
        }
        for sum in [sampled, integrated] {
            let error = (sum * (1.0 / (SIDE * SIDE) as f32) - bsdf.blurred_albedo()).norm();
            assert!(error < 0.015, "roughness {roughness}, metal {metal}: {error}");
        }
        assert!((bsdf.blurred_albedo().0 - 1.0).abs() < 1e-4);
    }
}
