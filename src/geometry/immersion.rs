//! The part of a shape that lies under a plane.

use super::{Core, FLAT_DEPTH, Form, Shape, View};
use crate::math::{Pose, Vec3};
use std::f64::consts::PI;

/// What is under it has normal · x + offset < 0. The normal is a unit vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waterline {
    pub normal: Vec3,
    pub offset: f64,
}

impl Waterline {
    /// `None` unless the normal has a direction, and all is finite.
    pub fn new(normal: Vec3, offset: f64) -> Option<Self> {
        let (normal, offset) = (normal / normal.amax(), offset / normal.amax());
        Some(Self { normal: normal.normalize(), offset: offset / normal.norm() })
            .filter(|it| (it.normal.sum() + it.offset).is_finite())
    }

    pub fn height_of(&self, point: Vec3) -> f64 {
        self.normal.dot(&point) + self.offset
    }
}

/// A volume in m³, and that times its centroid.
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

    /// Of a closed surface near `centre`, with the whole of its volume. Both are negative if it faces inward.
    ///
    /// Each triangle is clipped, and makes a tetrahedron with a point of the plane; the cut itself then adds nothing.
    pub fn of_surface(triangles: impl Iterator<Item = [Vec3; 3]>, centre: Vec3, line: &Waterline) -> (Self, f64) {
        let apex = centre - line.normal * line.height_of(centre);
        let tetrahedron = |[a, b, c]: [Vec3; 3]| {
            Self::at((a - apex).dot(&(b - apex).cross(&(c - apex))) / 6.0, 0.25 * (apex + a + b + c))
        };
        Self::clip(triangles, line, tetrahedron)
    }

    /// The same for the triangles that fill a flat shape.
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
    /// Those of a compound, or itself, each with its pose in the world.
    pub fn primitives(&self, pose: Pose) -> impl Iterator<Item = (&Self, Pose)> {
        let parts = if let Form::Compound(parts) = &self.form { &parts[..] } else { &[] };
        parts
            .iter()
            .map(move |part| (&part.shape, pose.then(&part.pose)))
            .chain(parts.is_empty().then_some((self, pose)))
    }

    /// Round shapes other than balls and discs are clipped as they are drawn, and scaled to their true volume.
    /// An open mesh counts as its convex hull, as it does for its mass.
    pub fn immersion(&self, pose: Pose, line: &Waterline) -> Immersion {
        let (depth, normal) = (-line.height_of(pose.position), pose.rotation.inverse_transform_vector(&line.normal));
        let reach = self.reach + if self.is_flat() { 0.5 * FLAT_DEPTH * normal.z.abs() } else { 0.0 };
        if matches!(self.form, Form::Compound(_)) {
            return self
                .primitives(pose)
                .fold(Immersion::default(), |sum, (part, pose)| sum + part.immersion(pose, line));
        } else if depth <= -reach || self.mass.volume == 0.0 {
            return Immersion::default();
        } else if depth >= reach {
            return Immersion::at(self.mass.volume, pose.position);
        }
        // A volume, and its moment about the centre along the normal.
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
        match self.form {
            Form::Ball { radius } => round(
                PI * (radius + depth).powi(2) * (2.0 * radius - depth) / 3.0,
                -0.25 * PI * (radius * radius - depth * depth).powi(2),
            ),
            Form::Disc { radius } if normal.z.abs() < 1e-9 => {
                let half_chord = (radius * radius - depth * depth).max(0.0).sqrt();
                round(
                    radius * radius * libm::atan2(half_chord, -depth) + depth * half_chord,
                    -2.0 / 3.0 * half_chord.powi(3),
                )
                .scaled(FLAT_DEPTH)
            }
            Form::Mesh(_) if !self.lattice().is_closed => {
                match self.pieces(View::Hull).list.first().map(|piece| &piece.core) {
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
