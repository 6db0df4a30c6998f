//! The sets of many primitives that one item can be: [`Triangles`], [`Spheres`] and [`Capsules`]. Each has a hierarchy
//! of its own, in the item's coordinates.

use super::bvh::{Bounds, Bvh, Ray, Stack};
use super::float3::{Float3, max};
use crate::base::wide::{Bound, LANES, Lanes, Lanes3, Wide, Wide3};
use crate::geometry::Tessellation;
use fearless_simd::prelude::*;
use std::sync::Arc;

/// Triangles overlap by this part of their size, so that no ray slips between two of them.
const EDGE_OVERLAP: f32 = 2e-5;

/// The nearest hit so far. Its distance limits the search.
#[derive(Clone, Copy, Default)]
pub struct Hit {
    pub distance: f32,
    pub instance: u32,
    pub primitive: u32,
    /// The weights of a triangle's second and third corners.
    pub weights: [f32; 2],
}

/// What a search needs besides the ray.
#[derive(Clone, Copy)]
pub struct Query {
    /// From 0, when the shutter closes, back to 1, when it opened.
    pub time: f32,
    /// Whether a closed surface can be met from inside.
    pub is_two_sided: bool,
    /// Whether any hit will do, and not only the nearest.
    pub takes_any: bool,
}

fn set_lane(lanes: &mut Lanes3, lane: usize, vector: Float3) {
    lanes.0.iter_mut().zip(vector.to_array()).for_each(|(axis, value)| axis.0[lane] = value);
}

/// The lane of the least of the distances that a mask selects, if there is any.
#[inline(always)]
fn nearest_lane(distances: &[f32; LANES], mut lanes: u64) -> Option<usize> {
    let mut best = None;
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize % LANES;
        best = Some(best.filter(|&best: &usize| distances[best] <= distances[lane]).unwrap_or(lane));
        lanes &= lanes - 1;
    }
    best
}

/// The distance at which a ray meets a sphere about the origin, or a number that is not positive. It goes by the point
/// of closest approach, which stays accurate for a small and distant sphere.
#[inline(always)]
pub fn meet_sphere(ray: &Ray, radius: f32, is_two_sided: bool) -> f32 {
    let along = -ray.origin.dot(ray.direction);
    let closest = ray.at(along);
    let square = radius * radius - closest.dot(closest);
    if square <= 0.0 {
        return 0.0;
    }
    let half = square.sqrt();
    if along > half || !is_two_sided { along - half } else { along + half }
}

/// Points that may move in a straight line while the shutter is open.
#[derive(Default)]
pub struct MovingPoints {
    pub points: Vec<Float3>,
    /// Either empty, or how far each has moved at time 1.
    pub shifts: Vec<Float3>,
}

impl MovingPoints {
    #[inline(always)]
    pub fn at(&self, index: u32, time: f32) -> Float3 {
        let point = self.points[index as usize];
        self.shifts.get(index as usize).map_or(point, |&shift| point + shift * time)
    }

    fn swept(&self, index: u32, radius: f32) -> Bounds {
        Bounds::around(self.at(index, 0.0), radius).union(Bounds::around(self.at(index, 1.0), radius))
    }
}

/// Eight triangles, each as a corner and the two edges from it. Unused lanes are zero, and are never hit.
struct TrianglePacket {
    vectors: [Lanes3; 3],
    shifts: Option<Box<[Lanes3; 3]>>,
    indices: [u32; LANES],
}

pub struct Triangles {
    pub mesh: Arc<Tessellation>,
    pub corners: MovingPoints,
    pub bvh: Bvh,
    packets: Vec<TrianglePacket>,
}

impl Triangles {
    pub fn new(mesh: Arc<Tessellation>, corners: MovingPoints) -> Self {
        let bounds = mesh.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|corner| corners.swept(corner, 0.0));
            a.union(b).union(c)
        });
        let (bvh, packets) = Bvh::new(bounds, LANES, |triangles| {
            let pack = |points: &[Float3]| {
                let mut vectors = [Lanes3::default(); 3];
                for (lane, &triangle) in triangles.iter().enumerate() {
                    let [a, b, c] = mesh.triangles[triangle as usize].map(|corner| points[corner as usize]);
                    vectors.iter_mut().zip([a, b - a, c - a]).for_each(|(lanes, vector)| set_lane(lanes, lane, vector));
                }
                vectors
            };
            let shifts = (!corners.shifts.is_empty()).then(|| Box::new(pack(&corners.shifts)));
            let indices = std::array::from_fn(|lane| triangles.get(lane).copied().unwrap_or_default());
            TrianglePacket { vectors: pack(&corners.points), shifts, indices }
        });
        Self { mesh, corners, bvh, packets }
    }

    #[inline(always)]
    pub fn triangle(&self, index: u32, time: f32) -> [Float3; 3] {
        let [a, b, c] = self.mesh.triangles[index as usize];
        [self.corners.at(a, time), self.corners.at(b, time), self.corners.at(c, time)]
    }

    /// The test is that of Möller and Trumbore 1997, "Fast, minimum storage ray/triangle intersection".
    #[inline(always)]
    pub fn intersect<S: Simd>(&self, simd: S, ray: &Ray, query: Query, stack: &mut Stack, hit: &mut Hit) -> bool {
        let (mut walk, mut is_found) = (self.bvh.walk(simd, ray, stack), false);
        let (origin, direction) =
            (Wide3::splat(simd, ray.origin.to_array()), Wide3::splat(simd, ray.direction.to_array()));
        let min_determinant = if query.is_two_sided { f32::NEG_INFINITY } else { 0.0 };
        while let Some(leaf) = walk.next(hit.distance) {
            let TrianglePacket { vectors, shifts, indices } = &self.packets[leaf];
            let (mut corner, mut first, mut second) =
                (vectors[0].load(simd), vectors[1].load(simd), vectors[2].load(simd));
            if let Some(shifts) = shifts {
                let time = Wide::splat(simd, query.time);
                corner = corner + shifts[0].load(simd) * time;
                first = first + shifts[1].load(simd) * time;
                second = second + shifts[2].load(simd) * time;
            }
            let (across, offset) = (direction.cross(second), origin - corner);
            let (determinant, turned) = (first.dot(across), offset.cross(first));
            let inverse = Wide::splat(simd, 1.0) / determinant;
            let (u, v, distance) =
                (offset.dot(across) * inverse, direction.dot(turned) * inverse, second.dot(turned) * inverse);
            let is_inside = u.simd_gt(-EDGE_OVERLAP) & v.simd_gt(-EDGE_OVERLAP) & (u + v).simd_lt(1.0 + EDGE_OVERLAP);
            let is_ahead =
                distance.simd_gt(0.0) & distance.simd_lt(hit.distance) & determinant.simd_gt(min_determinant);
            let distances = distance.to_array();
            if let Some(lane) = nearest_lane(&distances, (is_inside & is_ahead).to_bitmask()) {
                (hit.distance, hit.primitive) = (distances[lane], indices[lane]);
                (hit.weights, is_found) = ([u.to_array()[lane], v.to_array()[lane]], true);
                if query.takes_any {
                    break;
                }
            }
        }
        is_found
    }
}

struct SpherePacket {
    centers: Lanes3,
    shifts: Option<Box<Lanes3>>,
    squared_radii: Lanes,
    indices: [u32; LANES],
}

pub struct Spheres {
    pub centers: MovingPoints,
    pub radii: Vec<f32>,
    pub bvh: Bvh,
    packets: Vec<SpherePacket>,
}

impl Spheres {
    pub fn new(centers: MovingPoints, radii: Vec<f32>) -> Self {
        let bounds = radii
            .iter()
            .zip(0..)
            .map(|(&radius, index)| if radius > 0.0 { centers.swept(index, radius) } else { Bounds::EMPTY });
        let (bvh, packets) = Bvh::new(bounds, LANES, |spheres| {
            let pack = |points: &[Float3]| {
                let mut lanes = Lanes3::default();
                spheres
                    .iter()
                    .enumerate()
                    .for_each(|(lane, &index)| set_lane(&mut lanes, lane, points[index as usize]));
                lanes
            };
            SpherePacket {
                centers: pack(&centers.points),
                shifts: (!centers.shifts.is_empty()).then(|| Box::new(pack(&centers.shifts))),
                squared_radii: Lanes(std::array::from_fn(|lane| {
                    spheres.get(lane).map_or(0.0, |&it| radii[it as usize].powi(2))
                })),
                indices: std::array::from_fn(|lane| spheres.get(lane).copied().unwrap_or_default()),
            }
        });
        Self { centers, radii, bvh, packets }
    }

    #[inline(always)]
    pub fn intersect<S: Simd>(&self, simd: S, ray: &Ray, query: Query, stack: &mut Stack, hit: &mut Hit) -> bool {
        let (mut walk, mut is_found) = (self.bvh.walk(simd, ray, stack), false);
        let (origin, direction) =
            (Wide3::splat(simd, ray.origin.to_array()), Wide3::splat(simd, ray.direction.to_array()));
        while let Some(leaf) = walk.next(hit.distance) {
            let SpherePacket { centers, shifts, squared_radii, indices } = &self.packets[leaf];
            let mut offset = centers.load(simd) - origin;
            if let Some(shifts) = shifts {
                offset = offset + shifts.load(simd) * Wide::splat(simd, query.time);
            }
            let along = offset.dot(direction);
            let closest = offset - direction * along;
            let square = squared_radii.load(simd) - closest.dot(closest);
            let half = square.at_least(0.0).sqrt();
            let distance =
                if query.is_two_sided { along.simd_gt(half).select(along - half, along + half) } else { along - half };
            let (is_met, distances) =
                (square.simd_gt(0.0) & distance.simd_gt(0.0) & distance.simd_lt(hit.distance), distance.to_array());
            if let Some(lane) = nearest_lane(&distances, is_met.to_bitmask()) {
                (hit.distance, hit.primitive, is_found) = (distances[lane], indices[lane], true);
                if query.takes_any {
                    break;
                }
            }
        }
        is_found
    }
}

/// The segments of ropes, wires and lines. They can be met only from outside.
pub struct Capsules {
    pub points: MovingPoints,
    /// The indices of each segment's ends, and its radius.
    pub segments: Vec<([u32; 2], f32)>,
    /// Without its round ends a translucent line does not overlap itself at its joints.
    has_caps: bool,
    pub bvh: Bvh,
    leaves: Vec<u32>,
}

impl Capsules {
    pub fn new(points: MovingPoints, segments: Vec<([u32; 2], f32)>, has_caps: bool) -> Self {
        let bounds = segments.iter().map(|&([a, b], radius)| points.swept(a, radius).union(points.swept(b, radius)));
        let (bvh, leaves) = Bvh::new(bounds, 1, |segments| segments[0]);
        Self { points, segments, has_caps, bvh, leaves }
    }

    /// The distance to one segment, or a number that is not positive.
    fn meet(&self, ray: &Ray, segment: u32, time: f32) -> f32 {
        let ([from, to], radius) = self.segments[segment as usize];
        let (from, to) = (self.points.at(from, time), self.points.at(to, time));
        let (axis, offset) = ((to - from).normalize(), ray.origin - from);
        // Seen along its axis, the tube is a circle.
        let flatten = |vector: Float3| vector - axis * vector.dot(axis);
        let (slant, direction) = (flatten(ray.direction).norm(), flatten(ray.direction).normalize());
        let distance = meet_sphere(&Ray { origin: flatten(offset), direction }, radius, false) / max(slant, 1e-12);
        if distance > 0.0 && (0.0..(to - from).norm()).contains(&(offset + ray.direction * distance).dot(axis)) {
            return distance;
        }
        let caps = [from, to].map(|end| meet_sphere(&Ray { origin: ray.origin - end, ..*ray }, radius, false));
        caps.into_iter().filter(|&distance| self.has_caps && distance > 0.0).reduce(f32::min).unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn intersect<S: Simd>(&self, simd: S, ray: &Ray, query: Query, stack: &mut Stack, hit: &mut Hit) -> bool {
        let (mut walk, mut is_found) = (self.bvh.walk(simd, ray, stack), false);
        while let Some(leaf) = walk.next(hit.distance) {
            let distance = self.meet(ray, self.leaves[leaf], query.time);
            if distance > 0.0 && distance < hit.distance {
                (hit.distance, hit.primitive, is_found) = (distance, self.leaves[leaf], true);
                if query.takes_any {
                    break;
                }
            }
        }
        is_found
    }
}
