//! Makes shapes from points that are given in the world's coordinates.

use super::outline::Outline;
use super::polytope::Polytope;
use super::{BadShape, Form, Mesh, Part, Shape, mass};
use crate::math::{Pose, Quat, Vec3};
use std::sync::Arc;

/// A shape that was given in the world's coordinates, with where its centre of mass came to lie.
#[derive(Clone)]
pub struct Placed {
    pub shape: Shape,
    pub pose: Pose,
}

impl From<Form> for Placed {
    fn from(form: Form) -> Self {
        Self::at(Vec3::zeros(), form)
    }
}

impl Placed {
    fn at(position: Vec3, form: Form) -> Self {
        Self { shape: Shape::new(form), pose: Pose { position, rotation: Quat::identity() } }
    }

    pub fn hull(points: &[Vec3]) -> Result<Self, BadShape> {
        let flat = || {
            BadShape(
                "a hull needs four or more points that do not lie in one plane; for a flat shape use `polygon`".into(),
            )
        };
        let hull = Polytope::new(points).ok_or_else(flat)?;
        let centre = mass::of_solid(&hull.points, &hull.triangles).ok_or_else(flat)?.0;
        Ok(Self::at(centre, Form::Hull(Arc::new(hull.shifted(-centre)))))
    }

    pub fn mesh(mesh: Mesh) -> Self {
        let centre = mass::of_mesh(&mesh).0;
        Self::at(centre, Form::Mesh(mesh.shifted(-centre)))
    }

    pub fn polygon(points: &[Vec3]) -> Result<Self, BadShape> {
        let outline = Outline::polygon(points)?;
        let centre = mass::of_polygon(&outline).0;
        Ok(Self::at(centre, Form::Polygon(outline.shifted(-centre))))
    }

    pub fn chain(points: &[Vec3], is_closed: bool) -> Result<Self, BadShape> {
        let outline = Outline::chain(points, is_closed)?;
        let centre = mass::of_chain(&outline).0;
        Ok(Self::at(centre, Form::Chain(outline.shifted(-centre))))
    }

    /// Solid where normal · x + offset < 0.
    pub fn plane(normal: Vec3, offset: f64) -> Self {
        let up = normal.normalize();
        Self {
            shape: Shape::new(Form::Plane),
            pose: Pose {
                position: up * (-offset / normal.norm()),
                rotation: crate::math::rotation_between(Vec3::y(), up),
            },
        }
    }

    /// The parts have their poses in the world.
    pub fn compound(mut parts: Vec<Part>) -> Self {
        let centre = parts.iter().map(|part| part.pose.position * part.mass).sum::<Vec3>()
            / parts.iter().map(|part| part.mass).sum::<f64>();
        parts.iter_mut().for_each(|part| part.pose.position -= centre);
        Self::at(centre, Form::Compound(parts))
    }
}
