//! `ConvexPiece`: a convex `Core`, grown by a radius. A ball is a grown point, and a capsule a grown segment.
//!
//! Collision needs two things of a core: its support function for GJK (`Core::support`), and the face or edge that it
//! turns toward a direction, for contact manifolds (`Core::feature`).

use super::Aabb;
use super::polytope::Polytope;
use crate::base::math::{Pose, Vec3};
use smallvec::SmallVec;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::{Arc, LazyLock};

/// The corners of a convex polygon, in order. It may also be a segment or a single point.
pub type Polygon = SmallVec<[Vec3; 24]>;

/// A convex set in its own frame. Round cores are centred on the origin, with their axis along y.
#[derive(Clone, Debug)]
pub enum Core {
    Point,
    Segment {
        half_length: f64,
    },
    Cuboid {
        half: Vec3,
    },
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cone {
        radius: f64,
        half_height: f64,
    },
    /// A section of a torus's core: the flat area between a circular arc about y and its chord. The arc crosses the +x
    /// axis, and ends at (end.x, 0, ±end.z).
    Arc {
        end: Vec3,
    },
    Triangle([Vec3; 3]),
    Polytope(Arc<Polytope>),
    /// All points below y = 0.
    HalfSpace,
}

/// All points within `radius` of a core.
#[derive(Clone, Debug)]
pub struct ConvexPiece {
    pub core: Core,
    pub radius: f64,
    /// The core's pose in its volume's frame. `None` stands for the identity, and saves the arithmetic.
    pub pose: Option<Pose>,
}

/// The horizontal part of `direction` as a unit vector, or +x if that part is no longer than `dead_zone`.
fn outward(direction: Vec3, dead_zone: f64) -> Vec3 {
    let length = (direction.x * direction.x + direction.z * direction.z).sqrt();
    if length > dead_zone { Vec3::new(direction.x / length, 0.0, direction.z / length) } else { Vec3::x() }
}

/// How the rim of a cylinder or a cone is cut into corners.
#[derive(Clone, Copy, PartialEq)]
pub enum Rim {
    /// One corner is exactly the farthest point.
    Exact,
    /// The corners are among 48 that are fixed on the core, and lie closest together near the farthest point.
    Faceted,
}

const RIM_FACETS: usize = 48;

/// The unit vectors toward those fixed corners.
static FACET_DIRECTIONS: LazyLock<[Vec3; RIM_FACETS]> = LazyLock::new(|| {
    std::array::from_fn(|facet| {
        let (sine, cosine) = libm::sincos(TAU * facet as f64 / RIM_FACETS as f64);
        Vec3::new(cosine, 0.0, -sine)
    })
});

impl Rim {
    /// Gives points of a horizontal circle, the first of them toward `direction`. While `direction` is almost vertical
    /// they stay fixed, so that a cylinder which stands on its cap keeps its contact points.
    fn corners(self, radius: f64, y: f64, direction: Vec3, mut add: impl FnMut(Vec3)) {
        let (first, facets) = (outward(direction, 0.005), &*FACET_DIRECTIONS);
        if self == Self::Exact || first == Vec3::x() {
            let second = Vec3::y().cross(&first);
            return facets
                .iter()
                .step_by(4)
                .for_each(|at| add((first * at.x - second * at.z) * radius + Vec3::y() * y));
        }
        let nearest = (libm::atan2f(-first.z as f32, first.x as f32) as f64 / TAU + 1.0) * RIM_FACETS as f64 + 0.5;
        for offset in [0, 1, 2, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 46, 47] {
            add(facets[(nearest as usize + offset) % RIM_FACETS] * radius + Vec3::y() * y);
        }
    }
}

impl Core {
    /// The point that lies farthest along `direction`. A half-space has none, and gives its origin.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let farther = |a: Vec3, b: Vec3| if a.dot(&direction) >= b.dot(&direction) { a } else { b };
        match self {
            Self::Point | Self::HalfSpace => Vec3::zeros(),
            Self::Segment { half_length } => Vec3::y() * half_length.copysign(direction.y),
            Self::Cuboid { half } => half.zip_map(&direction, f64::copysign),
            Self::Cylinder { radius, half_height } => {
                outward(direction, 0.0) * *radius + Vec3::y() * half_height.copysign(direction.y)
            }
            Self::Cone { radius, half_height } => {
                farther(Vec3::y() * *half_height, outward(direction, 0.0) * *radius - Vec3::y() * *half_height)
            }
            Self::Arc { end } => {
                let on_circle = outward(direction, 0.0) * end.norm();
                if on_circle.x >= end.x { on_circle } else { Vec3::new(end.x, 0.0, end.z.copysign(direction.z)) }
            }
            Self::Triangle([a, b, c]) => farther(farther(*a, *b), *c),
            Self::Polytope(polytope) => polytope.points[polytope.support_index(direction)],
        }
    }

    /// Fills the empty `corners` with the face, edge or point that is turned most toward the unit vector `direction`.
    pub fn feature(&self, direction: Vec3, rim: Rim, corners: &mut Polygon) {
        let mut add = |corner: Vec3| corners.push(corner);
        match *self {
            Self::Point | Self::HalfSpace => add(Vec3::zeros()),
            Self::Segment { half_length } => [half_length, -half_length].into_iter().for_each(|y| add(Vec3::y() * y)),
            Self::Cuboid { half } => {
                let axis = direction.iamax();
                let along = |axis: usize| Vec3::ith(axis, half[axis].copysign(direction[axis]));
                let (middle, u, v) = (along(axis), along((axis + 1) % 3), along((axis + 2) % 3));
                [middle + u + v, middle - u + v, middle - u - v, middle + u - v].into_iter().for_each(add)
            }
            Self::Cylinder { radius, half_height } if direction.y.abs() > FRAC_1_SQRT_2 => {
                rim.corners(radius, half_height.copysign(direction.y), direction, add)
            }
            Self::Cylinder { radius, half_height } => {
                let side = outward(direction, 0.0) * radius;
                [half_height, -half_height].into_iter().for_each(|y| add(side + Vec3::y() * y))
            }
            Self::Cone { radius, half_height } => {
                let out = outward(direction, 0.0);
                if -direction.y > direction.dot(&(out * 2.0 * half_height + Vec3::y() * radius).normalize()) {
                    return rim.corners(radius, -half_height, direction, add);
                }
                [Vec3::y() * half_height, out * radius - Vec3::y() * half_height].into_iter().for_each(add)
            }
            Self::Arc { end } if direction.y.abs() > 0.999 => {
                [end, Vec3::new(end.x, 0.0, -end.z)].into_iter().for_each(add)
            }
            Self::Arc { .. } => add(self.support(direction)),
            Self::Triangle(own) => own.into_iter().for_each(add),
            Self::Polytope(ref polytope) => {
                let extreme = polytope.support_index(direction);
                match polytope.face_toward(extreme, direction) {
                    Some(face) => face.corners.iter().for_each(|&corner| add(polytope.points[corner as usize])),
                    None => add(polytope.points[extreme]),
                }
            }
        }
    }

    /// The outward normal of the flat face that is turned most toward `direction`, if the core has any.
    pub fn face_normal(&self, direction: Vec3) -> Option<Vec3> {
        match self {
            Self::Cuboid { .. } => Some(Vec3::ith(direction.iamax(), 1f64.copysign(direction[direction.iamax()]))),
            Self::Cylinder { .. } => Some(Vec3::y() * 1f64.copysign(direction.y)),
            Self::Cone { .. } => Some(-Vec3::y()),
            Self::Triangle([a, b, c]) => {
                let normal = (b - a).cross(&(c - a)).try_normalize(0.0)?;
                Some(normal * 1f64.copysign(normal.dot(&direction)))
            }
            Self::Polytope(polytope) => {
                Some(polytope.face_toward(polytope.support_index(direction), direction)?.normal)
            }
            Self::Point | Self::Segment { .. } | Self::Arc { .. } | Self::HalfSpace => None,
        }
    }

    pub fn is_curved(&self) -> bool {
        matches!(self, Self::Cylinder { .. } | Self::Cone { .. } | Self::Arc { .. })
    }

    /// Like `feature`, with all corners that could come to rest on a plane which lies in `direction` from the core.
    pub fn footprint(&self, direction: Vec3, rim: Rim, corners: &mut Polygon) {
        match self {
            Self::Polytope(polytope) => corners.extend_from_slice(&polytope.points),
            _ => self.feature(direction, rim, corners),
        }
    }
}

impl ConvexPiece {
    pub fn new(core: Core, radius: f64) -> Self {
        Self { core, radius, pose: None }
    }

    pub fn transformed(self, pose: &Pose) -> Self {
        Self { pose: Some(self.pose_in(pose)), ..self }
    }

    /// The pose of the piece's own frame in the world, when its volume is at `pose`.
    pub fn pose_in(&self, pose: &Pose) -> Pose {
        self.pose.map_or(*pose, |own| pose.then(&own))
    }

    /// The greatest x · `direction` over all points x of the piece, when its own frame is at `frame`.
    pub fn support_distance(&self, frame: &Pose, direction: Vec3) -> f64 {
        let local = frame.rotation.inverse_transform_vector(&direction);
        if matches!(self.core, Core::HalfSpace) && local.y < 1.0 - 1e-12 {
            return f64::INFINITY;
        }
        self.core.support(local).dot(&local) + frame.position.dot(&direction) + self.radius
    }

    /// The piece's AABB when its volume is at `pose`.
    pub fn aabb(&self, pose: &Pose) -> Aabb {
        let frame = self.pose_in(pose);
        match self.core {
            Core::Point => Aabb::around(frame.position, Vec3::repeat(self.radius)),
            Core::Segment { half_length } => {
                Aabb::around(frame.position, (frame.rotation * Vec3::y() * half_length).abs().add_scalar(self.radius))
            }
            Core::Cuboid { half } => Aabb::around(Vec3::zeros(), half).transformed(&frame),
            _ => {
                let along =
                    |sign: f64| Vec3::from_fn(|axis, _| sign * self.support_distance(&frame, Vec3::ith(axis, sign)));
                Aabb { min: along(-1.0), max: along(1.0) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near};
    use super::*;

    /// The distance tests of collision rely on `support`, so it is checked here against points of each surface.
    #[test]
    fn support_points_of_round_cores_match_dense_samples() {
        let circle = |radius: f64, y: f64, half_angle: f64| {
            (-180..=180).map(move |step| {
                let (sin, cos) = libm::sincos(half_angle * f64::from(step) / 180.0);
                Vec3::new(radius * cos, y, radius * sin)
            })
        };
        let rim = |y: f64| circle(0.5, y, std::f64::consts::PI);
        let cases: [(Core, Vec<Vec3>); 3] = [
            (Core::Cylinder { radius: 0.5, half_height: 1.0 }, rim(1.0).chain(rim(-1.0)).collect()),
            (Core::Cone { radius: 0.5, half_height: 1.0 }, rim(-1.0).chain([Vec3::y()]).collect()),
            (Core::Arc { end: Vec3::new(0.8, 0.0, 0.6) }, circle(1.0, 0.0, libm::atan2(0.6, 0.8)).collect()),
        ];
        let mut random = Random::new(1);
        for (core, samples) in cases {
            for _ in 0..30 {
                let direction = random.direction();
                let farthest = samples.iter().map(|point| point.dot(&direction)).fold(f64::MIN, f64::max);
                assert_near(core.support(direction).dot(&direction), farthest, 1e-4);
            }
        }
    }

    #[test]
    fn a_feature_contains_the_support_point() {
        let mut random = Random::new(2);
        for piece in random.pieces() {
            for _ in 0..30 {
                let direction = random.direction();
                let mut corners = Polygon::new();
                piece.core.feature(direction, Rim::Exact, &mut corners);
                let heights = corners.into_iter().map(|corner| corner.dot(&direction));
                assert_near(heights.fold(f64::MIN, f64::max), piece.core.support(direction).dot(&direction), 1e-12);
            }
        }
    }
}
