//! Seeded random cases for the unit tests of geometry and collision. Start with `Random::new`.

use super::polytope::Polytope;
use super::{ConvexPiece, Core, PlacedShape, Shape, ShapeKind};
use crate::base::math::{Pose, Vec3, rotation_from_vector};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::f64::consts::PI;
use std::sync::Arc;

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_near_vector(found: Vec3, expected: Vec3, tolerance: f64) {
    assert!((found - expected).norm() <= tolerance, "{found:?} is not within {tolerance} of {expected:?}");
}

/// An unrotated pose.
pub fn at(x: f64, y: f64, z: f64) -> Pose {
    Pose { position: Vec3::new(x, y, z), ..Pose::IDENTITY }
}

pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn between(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Each coordinate lies between `min` and `max`.
    pub fn vector(&mut self, min: f64, max: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(min, max))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    /// Any rotation, at `position`.
    pub fn pose_at(&mut self, position: Vec3) -> Pose {
        Pose { position, rotation: rotation_from_vector(self.direction() * self.between(0.0, PI)) }
    }

    /// Any rotation, within `range` of the origin along each axis.
    pub fn pose(&mut self, range: f64) -> Pose {
        let position = self.vector(-range, range);
        self.pose_at(position)
    }

    fn length(&mut self) -> f64 {
        self.between(0.3, 0.8)
    }

    fn points_on_ball(&mut self) -> Vec<Vec3> {
        (0..10).map(|_| self.direction() * 0.8).collect()
    }

    /// One piece with each kind of bounded core. None reaches farther than 1.4 from its origin.
    pub fn pieces(&mut self) -> Vec<ConvexPiece> {
        let sharp = |core| ConvexPiece::new(core, 0.0);
        vec![
            ConvexPiece::new(Core::Point, self.length()),
            ConvexPiece::new(Core::Segment { half_length: self.length() }, 0.3),
            sharp(Core::Cuboid { half: self.vector(0.3, 0.8) }),
            sharp(Core::Cylinder { radius: self.length(), half_height: self.length() }),
            sharp(Core::Cone { radius: self.length(), half_height: self.length() }),
            ConvexPiece::new(Core::Arc { end: Vec3::new(0.6, 0.0, self.length()) }, 0.2),
            sharp(Core::Triangle([(); 3].map(|_| self.direction()))),
            sharp(Core::Polytope(Arc::new(Polytope::new(&self.points_on_ball()).unwrap()))),
        ]
    }

    /// One of each kind of solid that is a single convex piece. None reaches farther than 1.4 from its centre.
    pub fn convex_shapes(&mut self) -> Vec<Shape> {
        let kinds = [
            ShapeKind::Ball { radius: self.length() },
            ShapeKind::Box { sides: self.vector(0.6, 1.6) },
            ShapeKind::Cylinder { radius: self.length(), height: 2.0 * self.length() },
            ShapeKind::Capsule { radius: 0.3, length: 2.0 * self.length() },
            ShapeKind::Cone { radius: self.length(), height: 2.0 * self.length() },
        ];
        kinds.into_iter().map(Shape::new).chain([PlacedShape::hull(&self.points_on_ball()).unwrap().shape]).collect()
    }
}
