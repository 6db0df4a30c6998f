//! [`Simplex`]: the few points of a Minkowski difference that GJK works on.
//!
//! [`Simplex::reduce`] tests the Voronoi regions as in Ericson 2005, "Real-Time Collision Detection", section 5.1.

use crate::base::math::Vec3;

/// A point of each core, in that core's own frame, and the vector from the first to the second in the first's frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimplexVertex {
    pub ends: [Vec3; 2],
    pub difference: Vec3,
}

#[derive(Clone, Copy, Default)]
pub struct Simplex {
    vertices: [SimplexVertex; 4],
    /// The barycentric coordinates of the closest point, as of the last reduction.
    weights: [f64; 3],
    count: usize,
}

/// The closest point to the origin on a triangle or a segment. Corners that play no part have a weight of zero.
#[derive(Clone, Copy)]
struct Closest {
    point: Vec3,
    weights: [f64; 3],
}

#[inline(always)]
fn on_segment(a: Vec3, b: Vec3) -> Closest {
    let along = b - a;
    let (toward, length_squared) = (-a.dot(&along), along.norm_squared());
    let share = match () {
        _ if toward <= 0.0 => 0.0,
        _ if toward >= length_squared => 1.0,
        _ => toward / length_squared,
    };
    Closest { point: a + along * share, weights: [1.0 - share, share, 0.0] }
}

#[inline(always)]
fn on_triangle([a, b, c]: [Vec3; 3]) -> Closest {
    let normal = (b - a).cross(&(c - a));
    let areas = [b.cross(&(c - b)).dot(&normal), c.cross(&(a - c)).dot(&normal), a.cross(&(b - a)).dot(&normal)];
    if areas[0] > 0.0 && areas[1] > 0.0 && areas[2] > 0.0 {
        let (scale, total) = (1.0 / normal.norm_squared(), 1.0 / (areas[0] + areas[1] + areas[2]));
        let weights = [areas[0] * total, areas[1] * total, areas[2] * total];
        return Closest { point: normal * (normal.dot(&a) * scale), weights };
    }
    // Only an edge that the origin lies beyond can hold the closest point.
    let (mut best, corners) = ((f64::INFINITY, Closest { point: a, weights: [1.0, 0.0, 0.0] }), [a, b, c]);
    for (opposite, from, to) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if areas[opposite] <= 0.0 {
            let found = on_segment(corners[from], corners[to]);
            if found.point.norm_squared() < best.0 {
                let mut weights = [0.0; 3];
                (weights[from], weights[to]) = (found.weights[0], found.weights[1]);
                best = (found.point.norm_squared(), Closest { weights, ..found });
            }
        }
    }
    best.1
}

impl Simplex {
    pub fn vertices(&self) -> &[SimplexVertex] {
        &self.vertices[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// There is room for one more vertex after each reduction.
    #[inline(always)]
    pub fn push(&mut self, vertex: SimplexVertex) {
        self.vertices[self.count] = vertex;
        self.count += 1;
    }

    /// The closest point on the second core, in its own frame, as of the last reduction.
    pub fn witness(&self) -> Vec3 {
        self.vertices().iter().zip(self.weights).map(|(vertex, weight)| vertex.ends[1] * weight).sum()
    }

    /// Finds the point that is closest to the origin after a translation by `shift`, and keeps only the vertices that it
    /// depends on. Returns `None` if the simplex encloses the origin.
    #[inline]
    pub fn reduce(&mut self, shift: Vec3) -> Option<Vec3> {
        let at = |index: usize| self.vertices[index].difference + shift;
        let (closest, corners) = match self.count {
            1 => (Closest { point: at(0), weights: [1.0, 0.0, 0.0] }, [0; 3]),
            2 => (on_segment(at(0), at(1)), [0, 1, 1]),
            3 => (on_triangle([at(0), at(1), at(2)]), [0, 1, 2]),
            _ => {
                // The last vertex was added to get closer, so the face without it need not be tried.
                let (apex, mut best) = (at(3), None::<(Closest, [usize; 3])>);
                for [from, to, opposite] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
                    let normal = (at(from) - apex).cross(&(at(to) - apex));
                    if normal.dot(&apex) * normal.dot(&(at(opposite) - apex)) >= 0.0 {
                        let found = on_triangle([at(from), at(to), apex]);
                        if best.is_none_or(|(best, _)| found.point.norm_squared() < best.point.norm_squared()) {
                            best = Some((found, [from, to, 3]));
                        }
                    }
                }
                let (found, mut corners) = best?;
                let mut weights = found.weights;
                // The vertices are moved down in place, which needs them in ascending order.
                if corners[0] > corners[1] {
                    corners.swap(0, 1);
                    weights.swap(0, 1);
                }
                (Closest { weights, ..found }, corners)
            }
        };
        self.count = 0;
        for (corner, weight) in corners.into_iter().zip(closest.weights) {
            if weight > 0.0 {
                (self.vertices[self.count], self.weights[self.count]) = (self.vertices[corner], weight);
                self.count += 1;
            }
        }
        Some(closest.point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::testing::{Random, assert_near_vector};

    /// A point q of a convex set is the closest to the origin exactly if q·(c − q) ≥ 0 for every corner c.
    #[test]
    fn no_corner_lies_before_the_closest_point() {
        let mut random = Random::new(1);
        for count in (1..=3).cycle().take(300) {
            let (mut simplex, shift) = (Simplex::default(), random.vector(-1.0, 1.0));
            let corners: Vec<Vec3> = (0..count).map(|_| random.vector(-1.0, 1.0)).collect();
            corners.iter().for_each(|&at| simplex.push(SimplexVertex { ends: [Vec3::zeros(), at], difference: at }));
            let closest = simplex.reduce(shift).unwrap();
            assert!(corners.iter().all(|corner| closest.dot(&(corner + shift - closest)) > -1e-12));
            assert_near_vector(simplex.witness() + shift, closest, 1e-9);
        }
    }
}
