//! The volume and the centroid of the part of a shape that lies under a plane, for buoyancy. The entry is
//! `Shape::immersion`.

use super::{Core, Decomposition, FLAT_DEPTH, Shape, ShapeKind};
use crate::base::math::{Pose, Vec3};
use std::f64::consts::PI;

/// The surface of a fluid. A point x is under it if normal · x + offset < 0. The normal is a unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waterline {
    pub normal: Vec3,
    pub offset: f64,
}

impl Waterline {
    /// Normalises the plane. Returns `None` if the normal is zero, or anything is not finite.
    pub fn new(normal: Vec3, offset: f64) -> Option<Self> {
        let (normal, offset) = (normal / normal.amax(), offset / normal.amax());
        Some(Self { normal: normal.normalize(), offset: offset / normal.norm() })
            .filter(|it| (it.normal.sum() + it.offset).is_finite())
    }

    pub fn height_of(&self, point: Vec3) -> f64 {
        self.normal.dot(&point) + self.offset
    }
}

/// An immersed volume in m³, and its first moment: that volume times its centroid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Immersion {
    pub volume: f64,
    pub moment: Vec3,
}

impl std::ops::Add for Immersion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, moment: self.moment + other.moment }
    }
}

impl Immersion {
    pub fn at(volume: f64, centroid: Vec3) -> Self {
        Self { volume, moment: centroid * volume }
    }

    pub fn centroid(&self) -> Option<Vec3> {
        (self.volume > 0.0).then(|| self.moment / self.volume)
    }

    /// The immersed part of what a closed surface encloses, and the whole enclosed volume. Both are negative if the
    /// surface faces inward. `center` should be near the surface, for precision.
    ///
    /// Each triangle is clipped, and forms a tetrahedron with a point on the plane. The face of the cut would give flat
    /// tetrahedra, so it need not be built.
    pub fn of_surface(triangles: impl Iterator<Item = [Vec3; 3]>, center: Vec3, line: &Waterline) -> (Self, f64) {
        let apex = center - line.normal * line.height_of(center);
        let tetrahedron = |[a, b, c]: [Vec3; 3]| {
            Self::at((a - apex).dot(&(b - apex).cross(&(c - apex))) / 6.0, 0.25 * (apex + a + b + c))
        };
        Self::clip(triangles, line, tetrahedron)
    }

    /// Like `of_surface`, for the triangles that fill a flat shape.
    pub fn of_area(triangles: impl Iterator<Item = [Vec3; 3]>, line: &Waterline) -> (Self, f64) {
        Self::clip(triangles, line, |[a, b, c]| {
            Self::at(0.5 * FLAT_DEPTH * (b - a).cross(&(c - a)).norm(), (a + b + c) / 3.0)
        })
    }

    fn clip(
        triangles: impl Iterator<Item = [Vec3; 3]>,
        line: &Waterline,
        measure: impl Fn([Vec3; 3]) -> Self,
    ) -> (Self, f64) {
        let (mut under, mut whole) = (Self::default(), 0.0);
        for corners in triangles {
            let (heights, full) = (corners.map(|corner| line.height_of(corner)), measure(corners));
            let wet = heights.iter().filter(|&&height| height < 0.0).count();
            whole += full.volume;
            // The corner that is alone on its side, and the triangle that the plane cuts off there.
            let tip = || {
                let at = heights.iter().position(|&height| (height < 0.0) == (wet == 1)).unwrap_or(0);
                let cut = |other: usize| {
                    corners[at].lerp(&corners[other % 3], heights[at] / (heights[at] - heights[other % 3]))
                };
                measure([corners[at], cut(at + 1), cut(at + 2)])
            };
            match wet {
                0 => {}
                1 => under = under + tip(),
                2 => under = under + full + tip().scaled(-1.0),
                _ => under = under + full,
            }
        }
        (under, whole)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { volume: self.volume * factor, moment: self.moment * factor }
    }
}

impl Shape {
    /// The part of the shape at `pose` that is under `line`. Balls and upright discs have closed forms. Other shapes
    /// are clipped as triangles, and the result is scaled to their true volume. An open mesh counts as its convex hull,
    /// as it does for its mass.
    pub fn immersion(&self, pose: Pose, line: &Waterline) -> Immersion {
        let (depth, normal) = (-line.height_of(pose.position), pose.rotation.inverse_transform_vector(&line.normal));
        let bounding_radius =
            self.bounding_radius + if self.is_flat() { 0.5 * FLAT_DEPTH * normal.z.abs() } else { 0.0 };
        if matches!(self.kind, ShapeKind::Compound(_)) {
            return self
                .primitives(pose)
                .fold(Immersion::default(), |sum, (part, pose)| sum + part.immersion(pose, line));
        } else if depth <= -bounding_radius || self.mass.volume == 0.0 {
            return Immersion::default();
        } else if depth >= bounding_radius {
            return Immersion::at(self.mass.volume, pose.position);
        }
        // Takes a volume, and its first moment about the shape's centre along the normal.
        let round =
            |volume: f64, moment: f64| Immersion { volume, moment: pose.position * volume + line.normal * moment };
        let own = Waterline { normal, offset: -depth };
        let clipped = |triangles: &[[u32; 3]], point: &dyn Fn(usize) -> Vec3| {
            let (under, whole) = Immersion::of_surface(
                triangles.iter().map(|corners| corners.map(|corner| point(corner as usize))),
                Vec3::zeros(),
                &own,
            );
            let under = under.scaled(if whole == 0.0 { 0.0 } else { self.mass.volume / whole });
            Immersion { volume: under.volume, moment: pose.position * under.volume + pose.rotation * under.moment }
        };
        match self.kind {
            ShapeKind::Ball { radius } => round(
                PI * (radius + depth).powi(2) * (2.0 * radius - depth) / 3.0,
                -0.25 * PI * (radius * radius - depth * depth).powi(2),
            ),
            ShapeKind::Disc { radius } if normal.z.abs() < 1e-9 => {
                let half_chord = (radius * radius - depth * depth).max(0.0).sqrt();
                round(
                    radius * radius * libm::atan2(half_chord, -depth) + depth * half_chord,
                    -2.0 / 3.0 * half_chord.powi(3),
                )
                .scaled(FLAT_DEPTH)
            }
            ShapeKind::Mesh(_) if !self.lattice().is_closed => {
                match self.pieces(Decomposition::Hull).list.first().map(|piece| &piece.core) {
                    Some(Core::Polytope(hull)) => clipped(&hull.triangles, &|corner| hull.points[corner]),
                    _ => Immersion::default(),
                }
            }
            _ => {
                let surface = self.tessellation();
                clipped(&surface.triangles, &|corner| surface.corners[corner].point)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near, assert_near_vector, at};
    use super::*;

    #[test]
    fn a_level_box_and_a_cut_corner_match_closed_forms() {
        let cube = Shape::new(ShapeKind::Box { sides: Vec3::repeat(2.0) });
        let slab = cube.immersion(at(3.0, 0.5, 0.0), &Waterline::new(Vec3::y(), 0.0).unwrap());
        assert_near(slab.volume, 2.0, 1e-12);
        assert_near_vector(slab.centroid().unwrap(), Vec3::new(3.0, -0.25, 0.0), 1e-12);
        // Below x + y + z = 1 lies a tetrahedron with three unit edges along the axes.
        let corner = cube.immersion(at(1.0, 1.0, 1.0), &Waterline::new(Vec3::repeat(1.0), -1.0).unwrap());
        assert_near(corner.volume, 1.0 / 6.0, 1e-12);
        assert_near_vector(corner.centroid().unwrap(), Vec3::repeat(0.25), 1e-12);
    }

    #[test]
    fn the_two_sides_of_a_plane_add_up_to_the_whole_shape() {
        let mut random = Random::new(1);
        for shape in random.convex_shapes() {
            for _ in 0..4 {
                let (pose, normal, offset) = (random.pose(0.5), random.direction(), random.between(-0.5, 0.5));
                let [below, above] = [1.0, -1.0]
                    .map(|side| shape.immersion(pose, &Waterline::new(normal * side, offset * side).unwrap()));
                assert_near((below + above).volume, shape.mass.volume, 1e-9);
                assert_near_vector((below + above).centroid().unwrap(), pose.position, 1e-9);
            }
        }
    }

    #[test]
    fn the_closed_forms_of_a_ball_and_a_disc_agree_with_clipping() {
        for kind in [ShapeKind::Ball { radius: 1.0 }, ShapeKind::Disc { radius: 1.0 }] {
            let shape = Shape::new(kind);
            let surface = shape.tessellation();
            for offset in [-1.5, -0.6, 0.0, 0.4, 1.5] {
                let line = Waterline { normal: Vec3::new(0.6, 0.8, 0.0), offset };
                let triangles =
                    surface.triangles.iter().map(|corners| corners.map(|at| surface.corners[at as usize].point));
                let (clipped, _) = Immersion::of_surface(triangles, Vec3::zeros(), &line);
                let exact = shape.immersion(Pose::IDENTITY, &line);
                assert_near(exact.volume, clipped.volume, 0.01 * shape.mass.volume);
                assert_near_vector(exact.moment, clipped.moment, 0.01);
            }
        }
    }
}
