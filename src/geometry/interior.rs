//! `Interior`: the inside of closed surfaces, found along lines that run parallel to x.

use super::aabb::Aabb;
use super::shape::{Shape, ShapeKind};
use crate::base::math::{Pose, Vec3};

/// The union of some solids. Its triangles are sorted into a grid of buckets over y and z.
pub struct Interior {
    pub aabb: Aabb,
    triangles: Vec<[Vec3; 3]>,
    buckets: Vec<Vec<u32>>,
    /// The number of buckets along each of the two axes.
    side: usize,
}

/// The triangles of a shape that is not a compound, or `None` if it has no inside.
fn closed_surface(shape: &Shape) -> Option<Vec<[Vec3; 3]>> {
    match &shape.kind {
        ShapeKind::Mesh(mesh) => mesh.is_closed().then(|| mesh.corners().collect()),
        ShapeKind::Plane | ShapeKind::Chain(_) | ShapeKind::PointCloud { .. } => None,
        _ => {
            let surface = shape.tessellation();
            Some(surface.triangles.iter().map(|it| it.map(|corner| surface.corners[corner as usize].point)).collect())
        }
    }
}

impl Interior {
    /// The parts of the shape that have no inside are left out. Returns `None` if that leaves nothing.
    pub fn of_shape(shape: &Shape, pose: Pose) -> Option<Self> {
        let placed = |(part, pose): (&Shape, Pose)| {
            Some(closed_surface(part)?.into_iter().map(|it| it.map(|point| pose.apply(point))).collect())
        };
        Self::of_surfaces(shape.primitives(pose).filter_map(placed).collect())
    }

    /// Each surface must be closed, and may face inward or outward.
    pub fn of_surfaces(surfaces: Vec<Vec<[Vec3; 3]>>) -> Option<Self> {
        let mut triangles = Vec::new();
        for mut surface in surfaces {
            let origin = surface.first()?[0];
            let volume: f64 = surface.iter().map(|[a, b, c]| (a - origin).dot(&(b - a).cross(&(c - a)))).sum();
            if volume < 0.0 {
                surface.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            triangles.append(&mut surface);
        }
        triangles.first()?;
        let (aabb, side) = (Aabb::of(triangles.iter().flatten().copied()), (triangles.len() / 4).isqrt().clamp(1, 128));
        let mut interior = Self { aabb, triangles, buckets: vec![Vec::new(); side * side], side };
        for (index, triangle) in (0..).zip(&interior.triangles) {
            let Aabb { min, max } = Aabb::of(*triangle);
            let [low, high] = [min, max].map(|corner| interior.bucket_of(corner));
            for z in low[1]..=high[1] {
                (low[0]..=high[0]).for_each(|y| interior.buckets[z * side + y].push(index));
            }
        }
        Some(interior)
    }

    fn bucket_of(&self, point: Vec3) -> [usize; 2] {
        let Aabb { min, max } = self.aabb;
        [1, 2]
            .map(|axis| (point[axis] - min[axis]) / (max[axis] - min[axis]) * self.side as f64)
            .map(|place| (place as usize).min(self.side - 1))
    }

    /// Where the line along x through a point crosses a surface, each with 1 if it enters there and −1 if it leaves.
    fn crossings(&self, through: Vec3) -> impl Iterator<Item = (f64, i32)> {
        // A line through an edge would be counted twice or never, and regular grids often run through edges.
        let through = through + Vec3::new(0.0, 1.3e-9, 0.7e-9).component_mul(&self.aabb.size());
        let [y, z] = self.bucket_of(through);
        self.buckets[z * self.side + y].iter().filter_map(move |&index| {
            let [a, b, c] = self.triangles[index as usize].map(|corner| corner - through);
            let weights = Vec3::new(b.cross(&c).x, c.cross(&a).x, a.cross(&b).x);
            (weights.min() > 0.0 || weights.max() < 0.0).then(|| {
                let x = through.x + weights.dot(&Vec3::new(a.x, b.x, c.x)) / weights.sum();
                (x, if weights.x < 0.0 { 1 } else { -1 })
            })
        })
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.aabb.min <= point
            && point <= self.aabb.max
            && self.crossings(point).filter(|&(x, _)| x < point.x).map(|(_, step)| step).sum::<i32>() > 0
    }

    /// The ranges of x over which the line through a point lies inside, in rising order.
    pub fn spans(&self, through: Vec3) -> Vec<[f64; 2]> {
        let mut crossings: Vec<_> = self.crossings(through).collect();
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        let (mut spans, mut start, mut depth) = (Vec::new(), 0.0, 0);
        for (x, step) in crossings {
            match (depth, step) {
                (0, 1) => start = x,
                (1, -1) => spans.push([start, x]),
                _ => {}
            }
            depth += step;
        }
        spans
    }
}
