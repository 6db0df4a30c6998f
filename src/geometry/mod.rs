//! Shapes, their mass properties, the convex pieces that they collide as, and mesh files.

mod convex;
mod file;
mod immersion;
mod lattice;
mod mass;
mod mesh;
mod outline;
mod pieces;
mod polytope;
mod tessellation;

pub use convex::{Core, Piece, Polygon};
pub use file::load_mesh;
pub use immersion::{Immersion, Waterline};
pub use lattice::{Lattice, enclosed};
pub use mass::MassShape;
pub use mesh::Mesh;
pub use pieces::{Pieces, View};
pub use tessellation::{Corner, Tessellation, Uv, globe_uv};

use crate::math::{Pose, Quat, Vec3};
use outline::Outline;
use parry3d_f64::bounding_volume::Aabb;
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

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub low: Vec3,
    pub high: Vec3,
}

impl Extent {
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { low: centre - half, high: centre + half }
    }

    /// Around some points; with none, a point at the origin.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (mut low, mut high) = (first, first);
        for point in points {
            for axis in 0..3 {
                low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
                high[axis] = if point[axis] > high[axis] { point[axis] } else { high[axis] };
            }
        }
        Self { low, high }
    }

    pub fn centre(&self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    /// From the centre to a corner.
    pub fn radius(&self) -> f64 {
        0.5 * (self.high - self.low).norm()
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| Vec3::from_fn(|axis, _| [self.low, self.high][bits >> axis & 1][axis]))
    }

    pub fn towards(&self, other: &Self, part: f64) -> Self {
        Self { low: self.low.lerp(&other.low, part), high: self.high.lerp(&other.high, part) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low.add_scalar(-by), high: self.high.add_scalar(by) }
    }

    /// All that it covers while it moves by `travel`.
    pub fn swept(self, travel: Vec3) -> Self {
        self.union(Self { low: self.low + travel, high: self.high + travel })
    }

    /// How far `inner` is from reaching out of this one; negative if it does.
    pub fn room_around(&self, inner: &Self) -> f64 {
        (inner.low - self.low).min().min((self.high - inner.high).min())
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        let along = |axis: usize| (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]);
        along(0) & along(1) & along(2)
    }

    /// Holds this box, as it lies after `pose`.
    pub fn moved(&self, pose: &Pose) -> Self {
        let turned = pose.rotation.to_rotation_matrix().into_inner().abs();
        Self::around(pose.apply(self.centre()), turned * (0.5 * (self.high - self.low)))
    }

    pub fn to_parry(self) -> Aabb {
        Aabb::new(to_parry(self.low), to_parry(self.high))
    }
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
            let shape = Self::measure(form);
            if matches!(shape.form, Form::Ball { .. } | Form::Box { .. }) {
                RECENT.with_borrow_mut(|recent| {
                    recent.truncate(REMEMBERED - 1);
                    recent.push_front(shape.clone());
                });
            }
            shape
        })
    }

    fn measure(form: Form) -> Self {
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
        Self(Arc::new(ShapeData {
            size: thickness.max(0.1 * reach),
            reach,
            mass,
            curvature: form.curvature(),
            form,
            views: Default::default(),
            tessellation: OnceLock::new(),
            lattice: OnceLock::new(),
        }))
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

    fn usual_pieces(&self, is_planar: bool) -> &Pieces {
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
        let (radius, moment) = match self.form {
            Form::Ball { radius } | Form::Cylinder { radius, .. } | Form::Capsule { radius, .. } => {
                (radius, self.mass.moments.y)
            }
            Form::Torus { ring, tube } => (ring + tube, self.mass.moments.y),
            Form::Disc { radius } => (radius, self.mass.moments.z),
            _ => return None,
        };
        Some((radius, moment / (radius * radius)))
    }

    pub fn name(&self) -> &'static str {
        match self.form {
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
