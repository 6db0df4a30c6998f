//! `Shape` and `ShapeKind`: the kinds of shape, and what is cached about each.
//!
//! `Shape::new` is in `measure.rs`. The opening of `mod.rs` lists the places that a new kind of shape touches.

use super::aabb::Aabb;
use super::extrusion::Extrusion;
use super::lattice::Lattice;
use super::mass::MassProperties;
use super::mesh::Mesh;
use super::pieces::{ConvexPieces, Decomposition};
use super::polyline::Polyline;
use super::polytope::Polytope;
use super::surface::Surface;
use super::tessellation::Tessellation;
use crate::base::math::{Pose, Quat, Vec3};
use std::sync::{Arc, OnceLock};

/// One of the shapes of a compound.
#[derive(Clone, Debug)]
pub struct Part {
    pub shape: Shape,
    pub pose: Pose,
    pub mass: f64,
}

/// A shape in its volume's own frame, with its centre of mass at the origin. Round solids have their axis along y.
#[derive(Clone, Debug)]
pub enum ShapeKind {
    Ball {
        radius: f64,
    },
    Box {
        sides: Vec3,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    /// `length` is that of the straight part.
    Capsule {
        radius: f64,
        length: f64,
    },
    Cone {
        radius: f64,
        height: f64,
    },
    Torus {
        ring: f64,
        tube: f64,
    },
    Hull(Arc<Polytope>),
    Mesh(Mesh),
    Extrusion(Arc<Extrusion>),
    Compound(Vec<Part>),
    /// A half-space, which is solid below y = 0.
    Plane,
    Disc {
        radius: f64,
    },
    Rect {
        width: f64,
        height: f64,
    },
    Polygon(Polyline),
    Chain(Polyline),
    /// A rope or a set of particles. It has only vertices, which lay within `bounding_radius` when it was made.
    PointCloud {
        bounding_radius: f64,
        is_strand: bool,
    },
}

/// How a contact point moves over a shape as that rotates, which decides for how long a manifold can be reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Curvature {
    /// The point stays at one corner for long.
    Flat,
    /// The point hops between many corners.
    Faceted,
    /// The point moves continuously.
    Round,
}

/// A shape's kind, with what is derived from it. The costly parts are computed on first use.
#[derive(Debug)]
pub struct ShapeData {
    pub kind: ShapeKind,
    pub mass: MassProperties,
    /// The distance from the centre to the farthest point.
    pub bounding_radius: f64,
    /// The length that tolerances are relative to: about half the thickness, but at least a tenth of the bounding
    /// radius.
    pub size: f64,
    pub curvature: Curvature,
    /// If the centre of mass was moved, the original shape and the position of its centre in this shape's frame.
    pub(super) base_shape: Option<(Shape, Vec3)>,
    /// For a fragment, the box around the whole that it came from.
    pub(super) texture_box: Option<Aabb>,
    pub(super) decompositions: [OnceLock<ConvexPieces>; Decomposition::COUNT],
    pub(super) surface: OnceLock<Option<Box<Surface>>>,
    pub(super) mesh_aabb: OnceLock<Box<Aabb>>,
    pub(super) tessellation: OnceLock<Arc<Tessellation>>,
    pub(super) lattice: OnceLock<Arc<Lattice>>,
}

/// An immutable, shared shape, which is cheap to clone.
#[derive(Clone, Debug)]
pub struct Shape(pub(super) Arc<ShapeData>);

impl std::ops::Deref for Shape {
    type Target = ShapeData;

    fn deref(&self) -> &ShapeData {
        &self.0
    }
}

impl Shape {
    /// The shape before `with_mass_properties` moved its centre of mass, and the position of that shape in this one's
    /// frame.
    pub fn base_shape(&self) -> (&Self, Vec3) {
        self.base_shape.as_ref().map_or((self, Vec3::zeros()), |(shape, offset)| (shape, *offset))
    }

    /// The parts of a compound, or else the shape itself, each with its pose when the whole is at `pose`.
    pub fn primitives(&self, pose: Pose) -> impl Iterator<Item = (&Self, Pose)> {
        let parts = if let ShapeKind::Compound(parts) = &self.kind { &parts[..] } else { &[] };
        parts
            .iter()
            .map(move |part| (&part.shape, pose.then(&part.pose)))
            .chain(parts.is_empty().then_some((self, pose)))
    }

    pub fn is_flat(&self) -> bool {
        match &self.kind {
            ShapeKind::Compound(parts) => parts.iter().all(|part| part.shape.is_flat()),
            kind => matches!(
                kind,
                ShapeKind::Disc { .. } | ShapeKind::Rect { .. } | ShapeKind::Polygon(_) | ShapeKind::Chain(_)
            ),
        }
    }

    /// Whether the two share their data, which is more than being equal.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.kind, ShapeKind::Plane)
    }

    pub fn has_mesh(&self) -> bool {
        if let ShapeKind::Compound(parts) = &self.kind {
            parts.iter().any(|part| part.shape.has_mesh())
        } else {
            matches!(self.kind, ShapeKind::Mesh(_))
        }
    }

    /// If the shape can roll, its radius R and the ratio I/(m·R²), where m is its mass and I its moment of inertia
    /// about the axis that it rolls on.
    pub fn rolling_properties(&self) -> Option<(f64, f64)> {
        let (radius, moment) = match self.base_shape().0.kind {
            ShapeKind::Ball { radius } | ShapeKind::Cylinder { radius, .. } | ShapeKind::Capsule { radius, .. } => {
                (radius, self.mass.moments.y)
            }
            ShapeKind::Torus { ring, tube } => (ring + tube, self.mass.moments.y),
            ShapeKind::Disc { radius } => (radius, self.mass.moments.z),
            // It rolls on the largest of its round parts.
            ShapeKind::Compound(ref parts) => {
                let round_parts = parts.iter().filter_map(|part| Some((part.shape.rolling_properties()?.0, part)));
                let (radius, part) = round_parts.max_by(|a, b| a.0.total_cmp(&b.0))?;
                let axis = match part.shape.kind {
                    ShapeKind::Ball { .. } => part.pose.position.try_normalize(1e-9 * radius).unwrap_or(Vec3::z()),
                    ShapeKind::Disc { .. } => Vec3::z(),
                    _ => part.pose.rotation * Vec3::y(),
                };
                (radius, axis.dot(&(self.mass.tensor(Quat::identity()) * axis)))
            }
            _ => return None,
        };
        Some((radius, moment / (radius * radius)))
    }

    pub fn name(&self) -> &'static str {
        match self.base_shape().0.kind {
            ShapeKind::Ball { .. } => "ball",
            ShapeKind::Box { .. } => "box",
            ShapeKind::Cylinder { .. } => "cylinder",
            ShapeKind::Capsule { .. } => "capsule",
            ShapeKind::Cone { .. } => "cone",
            ShapeKind::Torus { .. } => "torus",
            ShapeKind::Hull(_) => "hull",
            ShapeKind::Mesh(_) => "mesh",
            ShapeKind::Extrusion(_) => "outline",
            ShapeKind::Compound(_) => "compound",
            ShapeKind::Plane => "plane",
            ShapeKind::Disc { .. } => "disc",
            ShapeKind::Rect { .. } => "rect",
            ShapeKind::Polygon(_) => "polygon",
            ShapeKind::Chain(_) => "chain",
            ShapeKind::PointCloud { is_strand: true, .. } => "rope",
            ShapeKind::PointCloud { .. } => "particles",
        }
    }
}
