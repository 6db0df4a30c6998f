//! Shapes, their mass properties, the convex pieces that they collide as, and mesh files.

mod convex;
mod extent;
mod file;
mod immersion;
mod lattice;
mod mass;
mod mesh;
mod outline;
mod pieces;
mod placed;
mod polytope;
mod tessellation;

pub use convex::{Core, Piece, Polygon};
pub use extent::Extent;
pub use file::load_mesh;
pub use immersion::{Immersion, Waterline};
pub use lattice::{Lattice, enclosed};
pub use mass::MassShape;
pub use mesh::Mesh;
pub use pieces::{Pieces, View};
pub use placed::Placed;
pub use tessellation::{Corner, Tessellation, Uv, globe_uv};

use crate::math::{Pose, Vec3};
use outline::Outline;
use parry3d_f64::math::Vector;
use polytope::Polytope;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// Flat shapes count as this thick, in metres.
pub const FLAT_DEPTH: f64 = 1.0;

pub fn to_parry(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

pub fn from_parry(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadShape(String);

/// One of the shapes of a compound.
#[derive(Clone, Debug)]
pub struct Part {
    pub shape: Shape,
    pub pose: Pose,
    pub mass: f64,
}

/// A shape in its volume's own frame, with its centre of mass at the origin. Round solids have their axis along y.
#[derive(Clone, Debug)]
pub enum Form {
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
    Compound(Vec<Part>),
    /// Solid below y = 0.
    Plane,
    Disc {
        radius: f64,
    },
    Rect {
        width: f64,
        height: f64,
    },
    Polygon(Outline),
    Chain(Outline),
    /// Nothing but vertices, which lay within `reach` when it was made.
    Cloud {
        reach: f64,
        is_strand: bool,
    },
}

/// How a point of contact wanders over a shape as it turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Curvature {
    /// It stays at a corner for long.
    Flat,
    /// It hops from corner to corner.
    Faceted,
    Round,
}

impl Form {
    fn curvature(&self) -> Curvature {
        let by_corners = |points: &[Vec3]| if points.len() > 32 { Curvature::Faceted } else { Curvature::Flat };
        match self {
            Self::Box { .. } | Self::Plane | Self::Rect { .. } | Self::Chain(_) => Curvature::Flat,
            Self::Hull(hull) => by_corners(&hull.points),
            Self::Mesh(mesh) => by_corners(&mesh.points),
            Self::Polygon(outline) => by_corners(&outline.points),
            Self::Compound(parts) => parts.iter().map(|part| part.shape.curvature).max().unwrap_or(Curvature::Flat),
            _ => Curvature::Round,
        }
    }
}

#[derive(Debug)]
pub struct ShapeData {
    pub form: Form,
    pub mass: MassShape,
    /// The distance from the centre to the farthest point.
    pub reach: f64,
    /// The length that tolerances are measured against: about half the thickness.
    pub size: f64,
    pub curvature: Curvature,
    /// For a shape whose centre of mass was moved: what it was before, and where that lies in it.
    unweighted: Option<(Shape, Vec3)>,
    views: [OnceLock<Pieces>; View::COUNT],
    tessellation: OnceLock<Arc<Tessellation>>,
    lattice: OnceLock<Arc<Lattice>>,
}

/// Cheap to copy.
#[derive(Clone, Debug)]
pub struct Shape(Arc<ShapeData>);

impl std::ops::Deref for Shape {
    type Target = ShapeData;

    fn deref(&self) -> &ShapeData {
        &self.0
    }
}

impl Shape {
    /// Balls and boxes like one of the last few share its data, which keeps thousands of them within the cache.
    pub fn new(form: Form) -> Self {
        const REMEMBERED: usize = 8;
        thread_local!(static RECENT: RefCell<VecDeque<Shape>> = RefCell::default());
        let is_alike = |shape: &&Self| match (&shape.form, &form) {
            (Form::Ball { radius: a }, Form::Ball { radius: b }) => a == b,
            (Form::Box { sides: a }, Form::Box { sides: b }) => a == b,
            _ => false,
        };
        let known = RECENT.with_borrow(|recent| recent.iter().find(is_alike).cloned());
        known.unwrap_or_else(|| {
            let shape = Self(Arc::new(Self::measure(form)));
            if matches!(shape.form, Form::Ball { .. } | Form::Box { .. }) {
                RECENT.with_borrow_mut(|recent| {
                    recent.truncate(REMEMBERED - 1);
                    recent.push_front(shape.clone());
                });
            }
            shape
        })
    }

    fn measure(form: Form) -> ShapeData {
        let farthest = |points: &[Vec3]| points.iter().map(Vec3::norm).fold(0.0, f64::max);
        let mass = MassShape::of(&form);
        let half_thickness = mass.half_thickness();
        let (reach, thickness) = match &form {
            Form::Ball { radius } | Form::Disc { radius } => (*radius, *radius),
            Form::Box { sides } => (0.5 * sides.norm(), 0.5 * sides.min()),
            Form::Cylinder { radius, height } => (libm::hypot(*radius, 0.5 * height), radius.min(0.5 * height)),
            Form::Capsule { radius, length } => (radius + 0.5 * length, *radius),
            Form::Cone { radius, height } => (libm::hypot(*radius, 0.25 * height).max(0.75 * height), half_thickness),
            Form::Torus { ring, tube } => (ring + tube, *tube),
            Form::Hull(hull) => (farthest(&hull.points), half_thickness),
            Form::Mesh(mesh) => (farthest(&mesh.points), half_thickness),
            Form::Compound(parts) => parts.iter().fold((0.0, f64::INFINITY), |(reach, size): (f64, f64), part| {
                (reach.max(part.pose.position.norm() + part.shape.reach), size.min(part.shape.size))
            }),
            Form::Plane => (f64::INFINITY, f64::INFINITY),
            Form::Rect { width, height } => (0.5 * libm::hypot(*width, *height), 0.5 * width.min(*height)),
            Form::Polygon(outline) => (
                farthest(&outline.points),
                (3.0 * mass.moments.z).sqrt().min(0.5 * mass.volume / farthest(&outline.points)),
            ),
            Form::Chain(outline) => (farthest(&outline.points), 0.0),
            Form::Cloud { reach, .. } => (*reach, 0.0),
        };
        ShapeData {
            size: thickness.max(0.1 * reach),
            reach,
            mass,
            curvature: form.curvature(),
            form,
            views: Default::default(),
            tessellation: OnceLock::new(),
            lattice: OnceLock::new(),
            unweighted: None,
        }
    }

    /// The same, with its mass spread otherwise, around `centre`. It becomes a compound, whose parts can lie off centre.
    pub fn weighted(&self, centre: Vec3, mass: MassShape) -> Self {
        let parts = self.primitives(Pose { position: -centre, ..Pose::IDENTITY });
        let form = Form::Compound(parts.map(|(shape, pose)| Part { shape: shape.clone(), pose, mass: 1.0 }).collect());
        Self(Arc::new(ShapeData { mass, unweighted: Some((self.clone(), -centre)), ..Self::measure(form) }))
    }

    /// What it was before [`Self::weighted`], and where that lies in it.
    pub fn unweighted(&self) -> (&Self, Vec3) {
        self.unweighted.as_ref().map_or((self, Vec3::zeros()), |(shape, place)| (shape, *place))
    }

    pub fn pieces(&self, view: View) -> &Pieces {
        self.views[view as usize].get_or_init(|| Pieces::new(self, view))
    }

    pub fn tessellation(&self) -> &Arc<Tessellation> {
        self.tessellation.get_or_init(|| Arc::new(Tessellation::of(&self.form)))
    }

    pub fn lattice(&self) -> &Arc<Lattice> {
        self.lattice.get_or_init(|| Arc::new(Lattice::of(&self.form, None)))
    }

    pub fn is_flat(&self) -> bool {
        match &self.form {
            Form::Compound(parts) => parts.iter().all(|part| part.shape.is_flat()),
            form => matches!(form, Form::Disc { .. } | Form::Rect { .. } | Form::Polygon(_) | Form::Chain(_)),
        }
    }

    /// Whether the two are one and the same, and not only equal.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn usual_pieces(&self, is_planar: bool) -> &Pieces {
        self.pieces(if is_planar { View::Planar } else { View::Exact })
    }

    pub fn extent(&self, pose: &Pose, is_planar: bool) -> Extent {
        self.usual_pieces(is_planar).extent(pose)
    }

    pub fn swing(&self, is_planar: bool) -> f64 {
        self.usual_pieces(is_planar).swing
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.form, Form::Plane)
    }

    pub fn has_mesh(&self) -> bool {
        if let Form::Compound(parts) = &self.form {
            parts.iter().any(|part| part.shape.has_mesh())
        } else {
            matches!(self.form, Form::Mesh(_))
        }
    }

    /// For a shape that can roll: its radius R, and I/(m·R²) about the axis that it rolls on.
    pub fn wheel(&self) -> Option<(f64, f64)> {
        let (radius, moment) = match self.unweighted().0.form {
            Form::Ball { radius } | Form::Cylinder { radius, .. } | Form::Capsule { radius, .. } => {
                (radius, self.mass.moments.y)
            }
            Form::Torus { ring, tube } => (ring + tube, self.mass.moments.y),
            Form::Disc { radius } => (radius, self.mass.moments.z),
            // It rolls on the largest of its round parts.
            Form::Compound(ref parts) => {
                let wheels = parts.iter().filter_map(|part| Some((part.shape.wheel()?.0, part)));
                let (radius, part) = wheels.max_by(|a, b| a.0.total_cmp(&b.0))?;
                let axis = match part.shape.form {
                    Form::Ball { .. } => part.pose.position.try_normalize(1e-9 * radius).unwrap_or(Vec3::z()),
                    Form::Disc { .. } => Vec3::z(),
                    _ => part.pose.rotation * Vec3::y(),
                };
                (radius, axis.dot(&(self.mass.tensor(crate::math::Quat::identity()) * axis)))
            }
            _ => return None,
        };
        Some((radius, moment / (radius * radius)))
    }

    pub fn name(&self) -> &'static str {
        match self.unweighted().0.form {
            Form::Ball { .. } => "ball",
            Form::Box { .. } => "box",
            Form::Cylinder { .. } => "cylinder",
            Form::Capsule { .. } => "capsule",
            Form::Cone { .. } => "cone",
            Form::Torus { .. } => "torus",
            Form::Hull(_) => "hull",
            Form::Mesh(_) => "mesh",
            Form::Compound(_) => "compound",
            Form::Plane => "plane",
            Form::Disc { .. } => "disc",
            Form::Rect { .. } => "rect",
            Form::Polygon(_) => "polygon",
            Form::Chain(_) => "chain",
            Form::Cloud { is_strand: true, .. } => "rope",
            Form::Cloud { .. } => "particles",
        }
    }
}
