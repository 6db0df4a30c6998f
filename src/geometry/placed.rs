//! `PlacedShape` makes a shape from points in world coordinates, and moves the shape's origin to its centre of mass.

use super::polyline::Polyline;
use super::polytope::Polytope;
use super::{Extrusion, Mesh, Part, Shape, ShapeError, ShapeKind, mass};
use crate::base::math::{Pose, Quat, Vec3};
use std::sync::Arc;

/// A shape, and the pose that puts it where its points were given.
#[derive(Clone)]
pub struct PlacedShape {
    pub shape: Shape,
    pub pose: Pose,
}

impl From<ShapeKind> for PlacedShape {
    fn from(kind: ShapeKind) -> Self {
        Self::at(Vec3::zeros(), kind)
    }
}

impl PlacedShape {
    fn at(position: Vec3, kind: ShapeKind) -> Self {
        Self { shape: Shape::new(kind), pose: Pose { position, rotation: Quat::identity() } }
    }

    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        let flat = || {
            ShapeError(
                "a hull needs four or more points that do not lie in one plane; for a flat shape use `polygon`".into(),
            )
        };
        Polytope::new(points).and_then(Self::polytope).ok_or_else(flat)
    }

    /// This is `None` for one that has almost no volume.
    pub(super) fn polytope(hull: Polytope) -> Option<Self> {
        let center = mass::of_solid(&hull.points, &hull.triangles)?.0;
        Some(Self::at(center, ShapeKind::Hull(Arc::new(hull.translated(-center)))))
    }

    pub fn mesh(mesh: Mesh) -> Self {
        let center = mass::of_mesh(&mesh).0;
        Self::at(center, ShapeKind::Mesh(mesh.translated(-center)))
    }

    pub fn extrusion(solid: Extrusion) -> Self {
        let center = mass::of_extrusion(&solid).0;
        Self::at(center, ShapeKind::Extrusion(Arc::new(solid.translated(-center))))
    }

    pub fn polygon(points: &[Vec3]) -> Result<Self, ShapeError> {
        let polyline = Polyline::polygon(points)?;
        let center = mass::of_polygon(&polyline).0;
        Ok(Self::at(center, ShapeKind::Polygon(polyline.translated(-center))))
    }

    pub fn chain(points: &[Vec3], is_closed: bool) -> Result<Self, ShapeError> {
        let polyline = Polyline::chain(points, is_closed)?;
        let center = mass::of_chain(&polyline).0;
        Ok(Self::at(center, ShapeKind::Chain(polyline.translated(-center))))
    }

    /// A half-space that is solid at the points x with normal · x + offset < 0.
    pub fn plane(normal: Vec3, offset: f64) -> Self {
        let up = normal.normalize();
        Self {
            shape: Shape::new(ShapeKind::Plane),
            pose: Pose {
                position: up * (-offset / normal.norm()),
                rotation: crate::base::math::rotation_between(Vec3::y(), up),
            },
        }
    }

    /// The poses of the parts must be in world coordinates.
    pub fn compound(mut parts: Vec<Part>) -> Self {
        let center = parts.iter().map(|part| part.pose.position * part.mass).sum::<Vec3>()
            / parts.iter().map(|part| part.mass).sum::<f64>();
        parts.iter_mut().for_each(|part| part.pose.position -= center);
        Self::at(center, ShapeKind::Compound(parts))
    }
}
