//! [`Instance`]: one item of the scene as rays meet it, with its shape, its place and its material.

use super::bvh::{Bounds, Ray, Stack};
use super::float3::{Basis, Float3, max, min, sin_cos_turns};
use super::material::TracedMaterial;
use super::primitives::{Capsules, Hit, Query, Spheres, Triangles, meet_sphere};
use fearless_simd::Simd;
use std::sync::Arc;

/// Each kind of ray is one bit, so that an instance can list those that meet it.
#[derive(Clone, Copy, PartialEq)]
pub enum RayKind {
    /// From the camera, perhaps through clear things.
    Camera = 1,
    /// After a reflection, or toward the sky or something that glows.
    Scattered = 2,
    /// Toward a sun or a lamp.
    ToLight = 4,
}

pub enum Shape {
    Ball {
        radius: f32,
    },
    /// A box of one colour, with half its sides. It is met far sooner than its twelve triangles would be.
    Cuboid {
        half: Float3,
    },
    /// The plane y = 0.
    Plane,
    Triangles(Arc<Triangles>),
    Spheres(Box<Spheres>),
    Capsules(Box<Capsules>),
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub position: Float3,
    pub basis: Basis,
}

impl Placement {
    #[inline(always)]
    pub fn apply(&self, local: Float3) -> Float3 {
        self.position + self.basis.to_world(local)
    }

    #[inline(always)]
    pub fn to_local(self, ray: &Ray) -> Ray {
        Ray { origin: self.basis.to_local(ray.origin - self.position), direction: self.basis.to_local(ray.direction) }
    }
}

/// By time 1, an instance has turned about an axis through the pivot, and moved by the shift.
pub struct RigidMotion {
    pub axis: Float3,
    pub turns: f32,
    pub pivot: Float3,
    pub shift: Float3,
}

impl RigidMotion {
    fn moved(&self, Placement { position, basis }: Placement, time: f32) -> Placement {
        let (sin, cos) = sin_cos_turns(self.turns * time);
        let turn = |it: Float3| it * cos + self.axis.cross(it) * sin + self.axis * (self.axis.dot(it) * (1.0 - cos));
        Placement {
            position: self.pivot + turn(position - self.pivot) + self.shift * time,
            basis: Basis(basis.0.map(turn)),
        }
    }
}

pub struct Instance {
    pub shape: Shape,
    pub placement: Placement,
    /// Whether its axes differ from the world's.
    pub is_turned: bool,
    pub motion: Option<Box<RigidMotion>>,
    /// The bits of the kinds of ray that meet it, and of those that it always stops.
    pub met_by: u8,
    pub stops: u8,
    pub is_two_sided: bool,
    /// Its number among the lights, if light is sought from it.
    pub emitter: Option<u32>,
    pub material: TracedMaterial,
}

impl Instance {
    #[inline(always)]
    pub fn placement_at(&self, time: f32) -> Placement {
        self.motion.as_ref().map_or(self.placement, |motion| motion.moved(self.placement, time))
    }

    /// All that it covers while the shutter is open. A plane has no bounds.
    pub fn bounds(&self) -> Bounds {
        let local = match &self.shape {
            &Shape::Ball { radius } => Bounds::around(Float3::ZERO, radius),
            &Shape::Cuboid { half } => Bounds { low: -half, high: half },
            Shape::Plane => Bounds::EMPTY,
            Shape::Triangles(triangles) => triangles.bvh.bounds,
            Shape::Spheres(spheres) => spheres.bvh.bounds,
            Shape::Capsules(capsules) => capsules.bvh.bounds,
        };
        if !local.is_usable() {
            return local;
        }
        let (half, is_ball) = ((local.high - local.low) * 0.5, matches!(self.shape, Shape::Ball { .. }));
        let placed = |time: f32, margin: f32| {
            let placement = self.placement_at(time);
            let turned = Basis(placement.basis.0.map(|axis| axis.map(f32::abs))).to_world(half);
            let (center, half) = (placement.apply(local.center()), if is_ball { half } else { turned });
            let half = half + Float3::splat(margin + 1e-6 * (center.map(f32::abs) + half).largest());
            Bounds { low: center - half, high: center + half }
        };
        let Some(motion) = &self.motion else { return placed(0.0, 0.0) };
        // Between two of these moments, a point strays from its chord by less than its radius times the angle squared.
        const STEPS: u8 = 8;
        let radius = local.radius() + (self.placement.apply(local.center()) - motion.pivot).norm();
        let angle = std::f32::consts::TAU * motion.turns / f32::from(STEPS);
        let margin = radius * min(angle * angle, 2.0);
        (0..=STEPS).fold(Bounds::EMPTY, |all, step| all.union(placed(f32::from(step) / f32::from(STEPS), margin)))
    }

    /// Shortens `hit` if the ray meets this instance before it, and returns whether it does. The ray comes with its
    /// `inverse_direction`.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        simd: S,
        (ray, inverse): (&Ray, Float3),
        query: Query,
        stack: &mut Stack,
        hit: &mut Hit,
    ) -> bool {
        let (ray, inverse) = if self.is_turned {
            let ray = self.placement_at(query.time).to_local(ray);
            (ray, ray.inverse_direction())
        } else {
            (Ray { origin: ray.origin - self.placement.position, ..*ray }, inverse)
        };
        let distance = match &self.shape {
            &Shape::Ball { radius } => meet_sphere(&ray, radius, self.is_two_sided),
            &Shape::Cuboid { half } => {
                let (middle, reach) = (-ray.origin * inverse, half * inverse.map(f32::abs));
                let (near, far) = ((middle - reach).largest(), (middle + reach).smallest());
                let is_inside = self.is_two_sided && near <= 0.0;
                if near > far {
                    0.0
                } else if is_inside {
                    far
                } else {
                    near
                }
            }
            Shape::Plane if self.is_two_sided || ray.direction.1 < 0.0 => max(-ray.origin.1 / ray.direction.1, 0.0),
            Shape::Plane => 0.0,
            _ => {
                // With a copy, the caller's hit can stay in registers.
                let (mut own, query) = (*hit, Query { is_two_sided: self.is_two_sided, ..query });
                let is_met = self.intersect_set(simd, &ray, query, stack, &mut own);
                if is_met {
                    (hit.distance, hit.primitive, hit.weights) = (own.distance, own.primitive, own.weights);
                }
                return is_met;
            }
        };
        let is_nearer = distance > 0.0 && distance < hit.distance;
        if is_nearer {
            hit.distance = distance;
        }
        is_nearer
    }

    /// This is never inlined, so that it is compiled once for each instruction set and not into each caller.
    #[inline(never)]
    fn intersect_set<S: Simd>(&self, simd: S, ray: &Ray, query: Query, stack: &mut Stack, hit: &mut Hit) -> bool {
        simd.vectorize(
            #[inline(always)]
            || match &self.shape {
                Shape::Triangles(triangles) => triangles.intersect(simd, ray, query, stack, hit),
                Shape::Spheres(spheres) => spheres.intersect(simd, ray, query, stack, hit),
                Shape::Capsules(capsules) => capsules.intersect(simd, ray, query, stack, hit),
                Shape::Ball { .. } | Shape::Cuboid { .. } | Shape::Plane => false,
            },
        )
    }
}
