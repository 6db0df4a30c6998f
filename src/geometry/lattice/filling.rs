//! Adds the edges that hold a lattice together from within: `Lattice::filled` for a hollow surface, and
//! `Lattice::joined` for the parts of a compound.

use super::super::Aabb;
use super::Lattice;
use crate::base::math::{Pose, Vec3};
use std::collections::BTreeMap;

/// How many of its nearest neighbours a vertex is tied to, where a surface joins its filling or one part joins another.
const NEIGHBORS: usize = 5;

/// Of the indices `among`, the `count` whose points are nearest to `point`.
fn nearest(points: &[Vec3], among: impl Iterator<Item = u32>, point: Vec3, count: usize) -> Vec<u32> {
    let mut by_distance: Vec<(u64, u32)> =
        among.map(|index| ((points[index as usize] - point).norm_squared().to_bits(), index)).collect();
    if by_distance.len() > count {
        by_distance.select_nth_unstable(count);
    }
    by_distance.into_iter().take(count).map(|entry| entry.1).collect()
}

impl Lattice {
    /// Adds the points of a grid that lie inside, each tied to its neighbours, and ties the surface to them.
    pub(super) fn filled(self, cells: u32) -> Self {
        let aabb = Aabb::of(self.points.iter().copied());
        let size = aabb.size();
        // A thin shape gets cells that fit into it.
        let pitch = (size.max() / f64::from(cells.max(2))).min(0.45 * size.min()).max(size.max() / 64.0);
        let half_count = (size / (2.0 * pitch)).map(|cells| cells.ceil() as i32);
        let (mut points, mut inner) = (self.points.clone(), BTreeMap::new());
        for (y, z) in (-half_count.y..=half_count.y).flat_map(|y| (-half_count.z..=half_count.z).map(move |z| (y, z))) {
            let row = aabb.center() + Vec3::new(0.0, y.into(), z.into()) * pitch;
            let crossings = self.crossings(row + Vec3::new(0.0, 1.3e-7, 0.7e-7) * pitch);
            for x in -half_count.x..=half_count.x {
                let at = row + Vec3::x() * f64::from(x) * pitch;
                let is_clear = crossings.iter().all(|crossing| (crossing - at.x).abs() > 0.2 * pitch);
                if is_clear && crossings.iter().filter(|&&crossing| crossing < at.x).count() % 2 == 1 {
                    inner.insert([x, y, z], points.len() as u32);
                    points.push(at);
                }
            }
        }
        let around = |node: [i32; 3], half_count: i32| {
            let side = 2 * half_count + 1;
            let steps = (0..side.pow(3)).map(move |index| [index % side, index / side % side, index / (side * side)]);
            steps
                .filter_map(|step| inner.get(&[0, 1, 2].map(|axis| node[axis] + step[axis] - half_count)).copied())
                .collect::<Vec<u32>>()
        };
        let mut edges = self.edges.clone();
        edges.extend(
            inner.iter().flat_map(|(&node, &index)| around(node, 1).into_iter().map(move |other| [index, other])),
        );
        for (index, &point) in (0..).zip(&self.points) {
            let near = around(((point - aabb.center()) / pitch).map(|at| at.round() as i32).into(), 2);
            let among = if near.len() < NEIGHBORS { inner.values().copied().collect() } else { near };
            edges.extend(nearest(&points, among.into_iter(), point, NEIGHBORS).into_iter().map(|other| [index, other]));
        }
        Self::new(points, edges, self.triangles, self.uvs)
    }

    /// The x coordinates at which the surface crosses the line that runs along x through a point.
    fn crossings(&self, through: Vec3) -> Vec<f64> {
        let crossing = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize] - through);
            let weights = Vec3::new(b.cross(&c).x, c.cross(&a).x, a.cross(&b).x);
            (weights.min() > 0.0 || weights.max() < 0.0)
                .then(|| through.x + weights.dot(&Vec3::new(a.x, b.x, c.x)) / weights.sum())
        };
        self.triangles.iter().filter_map(crossing).collect()
    }

    /// Joins the parts of a compound into one lattice. Each part is tied to the earlier ones where they are nearest.
    pub(super) fn joined(parts: impl Iterator<Item = (Self, Pose)>) -> Self {
        let (mut points, mut edges, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for (part, pose) in parts {
            let first = points.len() as u32;
            points.extend(part.points.iter().map(|&point| pose.apply(point)));
            edges.extend(part.edges.iter().map(|edge| edge.map(|end| first + end)));
            triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            let old = nearest(&points, 0..first, pose.position, 2 * NEIGHBORS);
            let middle = Aabb::of(old.iter().map(|&index| points[index as usize])).center();
            for new in nearest(&points, first..points.len() as u32, middle, 2 * NEIGHBORS) {
                edges.extend(
                    nearest(&points, old.iter().copied(), points[new as usize], NEIGHBORS)
                        .into_iter()
                        .map(|old| [old, new]),
                );
            }
        }
        Self::new(points, edges, triangles, Vec::new())
    }
}
