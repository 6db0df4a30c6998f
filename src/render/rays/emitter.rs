//! [`Emitter`]: a glowing instance as a light, toward which directions are drawn.

use super::environment::Distribution;
use super::float3::{Basis, Float3, max, min, sin_cos_turns};
use super::instance::{Instance, Shape};
use super::primitives::Hit;
use std::f32::consts::{PI, TAU};

pub struct Emitter {
    pub instance: u32,
    /// The chances of its triangles or spheres, if it has several.
    primitives: Distribution,
    pub center: Float3,
    /// Its radiance, and the square of the radius of a ball with its area.
    pub radiance: f32,
    pub squared_radius: f32,
}

/// A point on an emitter, as a ray would meet it, and the density of that ray's direction.
pub struct EmitterSample {
    pub direction: Float3,
    pub hit: Hit,
    pub density: f32,
}

/// Draws a direction evenly from the cone about `axis` in which 1 − cos θ is at most `depth`.
#[inline(always)]
pub fn within_cone(axis: Float3, depth: f32, [u, v]: [f32; 2]) -> Float3 {
    let (drop, (sin, cos)) = (depth * v, sin_cos_turns(u));
    let out = (drop * (2.0 - drop)).sqrt();
    Basis::around(axis).to_world(Float3(out * cos, out * sin, 1.0 - drop))
}

/// 1 − cos θ for the cone that a sphere fills, or `None` from inside it.
#[inline(always)]
fn cone_depth(to_center: Float3, radius: f32) -> Option<f32> {
    let sin_squared = radius * radius / to_center.dot(to_center);
    (sin_squared < 1.0).then(|| sin_squared / (1.0 + (1.0 - sin_squared).sqrt()))
}

/// For each axis, the area of the box's face toward a point, times the height of the point above that face.
#[inline(always)]
fn face_weights(half: Float3, point: Float3) -> Float3 {
    Float3(half.1 * half.2, half.2 * half.0, half.0 * half.1)
        * (point.map(f32::abs) - half).map(|height| max(4.0 * height, 0.0))
}

impl Emitter {
    /// Returns `None` if the instance does not glow, or has a shape that only reflected rays can find.
    pub fn new(index: u32, instance: &Instance) -> Option<Self> {
        let (material, bounds) = (&instance.material, instance.bounds());
        if material.glow == 0.0 || !bounds.is_usable() {
            return None;
        }
        let primitives = match &instance.shape {
            Shape::Triangles(triangles) => Distribution::new((0..triangles.mesh.triangles.len() as u32).map(|index| {
                let [a, b, c] = triangles.triangle(index, 0.0);
                0.5 * (b - a).cross(c - a).norm()
            })),
            Shape::Spheres(spheres) => Distribution::new(spheres.radii.iter().map(|radius| 4.0 * PI * radius * radius)),
            _ => Distribution::default(),
        };
        let area = match instance.shape {
            Shape::Ball { radius } => 4.0 * PI * radius * radius,
            Shape::Cuboid { half } => 8.0 * half.dot(Float3(half.1, half.2, half.0)),
            _ => primitives.total,
        };
        let radiance = material.glow * material.color.mean() * material.alpha;
        (area * radiance > 0.0).then(|| Self {
            instance: index,
            primitives,
            center: bounds.center(),
            radiance,
            squared_radius: area / (4.0 * PI),
        })
    }

    /// `choice` is a third random number, for a face or a primitive.
    #[inline(always)]
    pub fn sample(
        &self,
        instance: &Instance,
        from: Float3,
        time: f32,
        choice: f32,
        [u, v]: [f32; 2],
    ) -> Option<EmitterSample> {
        let placement = instance.placement_at(time);
        let mut hit = Hit { instance: self.instance, ..Hit::default() };
        let toward_sphere = |center: Float3, radius: f32, chance: f32, hit: Hit| {
            let to_center = center - from;
            let depth = cone_depth(to_center, radius)?;
            let direction = within_cone(to_center.normalize(), depth, [u, v]);
            let along = to_center.dot(direction);
            let closest = to_center - direction * along;
            let distance = along - max(radius * radius - closest.dot(closest), 0.0).sqrt();
            Some(EmitterSample { direction, hit: Hit { distance, ..hit }, density: chance / (TAU * depth) })
        };
        match &instance.shape {
            &Shape::Ball { radius } => toward_sphere(placement.position, radius, 1.0, hit),
            Shape::Spheres(spheres) => {
                let index = self.primitives.draw(choice).0;
                hit.primitive = index as u32;
                let center = placement.apply(spheres.centers.at(hit.primitive, time));
                toward_sphere(center, spheres.radii[index], self.primitives.chance(index), hit)
            }
            &Shape::Cuboid { half } => {
                let local = placement.basis.to_local(from - placement.position);
                let (weights, side) = (face_weights(half, local), Float3::ONE.zip(local, f32::copysign));
                let (total, a, b) = (weights.0 + weights.1 + weights.2, 2.0 * u - 1.0, 2.0 * v - 1.0);
                let on_face = match choice * total {
                    at if at < weights.0 => Float3(side.0, a, b),
                    at if at < weights.0 + weights.1 => Float3(a, side.1, b),
                    _ => Float3(a, b, side.2),
                };
                let offset = placement.basis.to_world(on_face * half - local);
                hit.distance = offset.norm();
                let density = hit.distance * hit.distance * hit.distance / total;
                (total > 0.0).then(|| EmitterSample { direction: offset * (1.0 / hit.distance), hit, density })
            }
            Shape::Triangles(triangles) => {
                hit.primitive = self.primitives.draw(choice).0 as u32;
                hit.weights = [u.sqrt() * (1.0 - v), u.sqrt() * v];
                let [a, b, c] = triangles.triangle(hit.primitive, time);
                let offset = placement.apply(a + (b - a) * hit.weights[0] + (c - a) * hit.weights[1]) - from;
                hit.distance = offset.norm();
                let direction = offset * (1.0 / hit.distance);
                let density = self.density(instance, from, direction, &hit, time);
                (density > 0.0).then_some(EmitterSample { direction, hit, density })
            }
            Shape::Plane | Shape::Capsules(_) => None,
        }
    }

    /// The density with which `sample` gives the direction of a hit, whose distance is measured from `from`.
    pub fn density(&self, instance: &Instance, from: Float3, direction: Float3, hit: &Hit, time: f32) -> f32 {
        let (placement, distance) = (instance.placement_at(time), hit.distance);
        let of_sphere =
            |center: Float3, radius: f32| cone_depth(center - from, radius).map_or(0.0, |depth| 1.0 / (TAU * depth));
        let density = match &instance.shape {
            &Shape::Ball { radius } => of_sphere(placement.position, radius),
            Shape::Spheres(spheres) => {
                let (index, center) =
                    (hit.primitive as usize, placement.apply(spheres.centers.at(hit.primitive, time)));
                self.primitives.chance(index) * of_sphere(center, spheres.radii[index])
            }
            &Shape::Cuboid { half } => {
                let total = face_weights(half, placement.basis.to_local(from - placement.position)).dot(Float3::ONE);
                if total > 0.0 { distance * distance * distance / total } else { 0.0 }
            }
            Shape::Triangles(triangles) => {
                let [a, b, c] = triangles.triangle(hit.primitive, time);
                let shown = -0.5 * (b - a).cross(c - a).dot(placement.basis.to_local(direction));
                let shown = if instance.is_two_sided { shown.abs() } else { shown };
                if shown > 0.0 {
                    self.primitives.chance(hit.primitive as usize) * distance * distance / shown
                } else {
                    0.0
                }
            }
            Shape::Plane | Shape::Capsules(_) => 0.0,
        };
        min(density, 1e18)
    }
}
