//! `Shape::new`: measures a `ShapeKind`, which gives its bounding radius, size, curvature and mass properties.

use super::common::FLAT_DEPTH;
use super::mass::{self, MassProperties};
use super::shape::{Curvature, Part, Shape, ShapeData, ShapeKind};
use super::{Aabb, Tessellation};
use crate::base::math::{Mat3, Pose, Quat, Vec3};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

impl Shape {
    /// A ball or a box that equals one of the last few shares its data, so that thousands of them fit in the
    /// processor's cache.
    pub fn new(kind: ShapeKind) -> Self {
        const CACHE_SIZE: usize = 8;
        thread_local!(static RECENT: RefCell<VecDeque<Shape>> = RefCell::default());
        let is_alike = |shape: &&Self| match (&shape.kind, &kind) {
            (ShapeKind::Ball { radius: a }, ShapeKind::Ball { radius: b }) => a == b,
            (ShapeKind::Box { sides: a }, ShapeKind::Box { sides: b }) => a == b,
            _ => false,
        };
        let known = RECENT.with_borrow(|recent| recent.iter().find(is_alike).cloned());
        known.unwrap_or_else(|| {
            let shape = Self(Arc::new(Self::measure(kind)));
            if matches!(shape.kind, ShapeKind::Ball { .. } | ShapeKind::Box { .. }) {
                RECENT.with_borrow_mut(|recent| {
                    recent.truncate(CACHE_SIZE - 1);
                    recent.push_front(shape.clone());
                });
            }
            shape
        })
    }

    fn measure(kind: ShapeKind) -> ShapeData {
        let farthest = |points: &[Vec3]| points.iter().map(Vec3::norm).fold(0.0, f64::max);
        let mass = MassProperties::of(&kind);
        let half_thickness = mass.half_thickness();
        let (bounding_radius, thickness) = match &kind {
            ShapeKind::Ball { radius } | ShapeKind::Disc { radius } => (*radius, *radius),
            ShapeKind::Box { sides } => (0.5 * sides.norm(), 0.5 * sides.min()),
            ShapeKind::Cylinder { radius, height } => (libm::hypot(*radius, 0.5 * height), radius.min(0.5 * height)),
            ShapeKind::Capsule { radius, length } => (radius + 0.5 * length, *radius),
            ShapeKind::Cone { radius, height } => {
                (libm::hypot(*radius, 0.25 * height).max(0.75 * height), half_thickness)
            }
            ShapeKind::Torus { ring, tube } => (ring + tube, *tube),
            ShapeKind::Hull(hull) => (farthest(&hull.points), half_thickness),
            ShapeKind::Mesh(mesh) => (farthest(&mesh.points), half_thickness),
            ShapeKind::Extrusion(solid) => {
                // The area over the perimeter is half the width of a stroke.
                let perimeter: f64 = solid.edges().map(|[a, b]| (b - a).norm()).sum();
                (farthest(&solid.points()), half_thickness.min(mass.volume / (solid.depth * perimeter)))
            }
            ShapeKind::Compound(parts) => {
                parts.iter().fold((0.0, f64::INFINITY), |(bounding_radius, size): (f64, f64), part| {
                    (
                        bounding_radius.max(part.pose.position.norm() + part.shape.bounding_radius),
                        size.min(part.shape.size),
                    )
                })
            }
            ShapeKind::Plane => (f64::INFINITY, f64::INFINITY),
            ShapeKind::Rect { width, height } => (0.5 * libm::hypot(*width, *height), 0.5 * width.min(*height)),
            ShapeKind::Polygon(polyline) => (
                farthest(&polyline.points),
                (3.0 * mass.moments.z).sqrt().min(0.5 * mass.volume / farthest(&polyline.points)),
            ),
            ShapeKind::Chain(polyline) => (farthest(&polyline.points), 0.0),
            ShapeKind::PointCloud { bounding_radius, .. } => (*bounding_radius, 0.0),
        };
        ShapeData {
            size: thickness.max(0.1 * bounding_radius),
            bounding_radius,
            mass,
            curvature: kind.curvature(),
            kind,
            decompositions: Default::default(),
            surface: OnceLock::new(),
            mesh_aabb: OnceLock::new(),
            tessellation: OnceLock::new(),
            lattice: OnceLock::new(),
            base_shape: None,
            texture_box: None,
        }
    }

    /// The same geometry with these moments of inertia per kilogram about its own axes.
    pub fn with_moments(&self, moments: Vec3) -> Self {
        let mass = MassProperties { moments, axes: Quat::identity(), ..self.mass };
        let (base_shape, tessellation, texture_box) =
            (self.base_shape.clone(), self.tessellation.clone(), self.texture_box);
        Self(Arc::new(ShapeData { mass, base_shape, tessellation, texture_box, ..Self::measure(self.kind.clone()) }))
    }

    /// The same shape, drawn as these triangles. A texture without coordinates of its own is stretched over `texture_box`.
    pub(super) fn drawn_as(mut self, triangles: Tessellation, texture_box: Aabb) -> Self {
        let data = Arc::get_mut(&mut self.0).expect("a new hull or polygon is not shared");
        (data.tessellation, data.texture_box) = (Arc::new(triangles).into(), Some(texture_box));
        self
    }

    /// The same geometry with other mass properties, and its centre of mass at `center`. The result is a compound,
    /// because only the parts of a compound can lie off centre.
    pub fn with_mass_properties(&self, center: Vec3, mass: MassProperties) -> Self {
        let parts = self.primitives(Pose { position: -center, ..Pose::IDENTITY });
        let kind =
            ShapeKind::Compound(parts.map(|(shape, pose)| Part { shape: shape.clone(), pose, mass: 1.0 }).collect());
        Self(Arc::new(ShapeData { mass, base_shape: Some((self.clone(), -center)), ..Self::measure(kind) }))
    }
}

impl ShapeKind {
    fn curvature(&self) -> Curvature {
        let by_corners = |points: &[Vec3]| if points.len() > 32 { Curvature::Faceted } else { Curvature::Flat };
        match self {
            Self::Box { .. } | Self::Plane | Self::Rect { .. } | Self::Chain(_) => Curvature::Flat,
            Self::Hull(hull) => by_corners(&hull.points),
            Self::Mesh(mesh) => by_corners(&mesh.points),
            Self::Extrusion(solid) => by_corners(&solid.points()),
            Self::Polygon(polyline) => by_corners(&polyline.points),
            Self::Compound(parts) => parts.iter().map(|part| part.shape.curvature).max().unwrap_or(Curvature::Flat),
            _ => Curvature::Round,
        }
    }
}

impl MassProperties {
    /// Uses a closed form where there is one, and the parallel axis theorem for a compound.
    fn of(kind: &ShapeKind) -> Self {
        let principal =
            |volume: f64, moments: [f64; 3]| Self { volume, moments: moments.into(), axes: Quat::identity() };
        let about_y = |volume: f64, along: f64, across: f64| principal(volume, [across, along, across]);
        let cuboid = |sides: Vec3| {
            let [x, y, z] = (sides.component_mul(&sides) / 12.0).into();
            principal(sides.product(), [y + z, x + z, x + y])
        };
        match *kind {
            ShapeKind::Ball { radius: r } => principal(4.0 / 3.0 * PI * r.powi(3), [0.4 * r * r; 3]),
            ShapeKind::PointCloud { bounding_radius, .. } => {
                principal(0.0, [0.3 * bounding_radius * bounding_radius; 3])
            }
            ShapeKind::Box { sides } => cuboid(sides),
            ShapeKind::Rect { width, height } => cuboid(Vec3::new(width, height, FLAT_DEPTH)),
            ShapeKind::Cylinder { radius: r, height: h } => {
                about_y(PI * r * r * h, r * r / 2.0, r * r / 4.0 + h * h / 12.0)
            }
            ShapeKind::Disc { radius: r } => {
                let across = r * r / 4.0 + FLAT_DEPTH * FLAT_DEPTH / 12.0;
                principal(PI * r * r * FLAT_DEPTH, [across, across, r * r / 2.0])
            }
            ShapeKind::Capsule { radius: r, length: h } => {
                let (tube, caps) = (PI * r * r * h, 4.0 / 3.0 * PI * r.powi(3));
                let mean = |of_tube: f64, of_caps: f64| (tube * of_tube + caps * of_caps) / (tube + caps);
                about_y(
                    tube + caps,
                    mean(r * r / 2.0, 0.4 * r * r),
                    mean(r * r / 4.0 + h * h / 12.0, 0.4 * r * r + h * h / 4.0 + 3.0 * h * r / 8.0),
                )
            }
            ShapeKind::Cone { radius: r, height: h } => {
                about_y(PI * r * r * h / 3.0, 0.3 * r * r, 0.15 * r * r + 3.0 * h * h / 80.0)
            }
            ShapeKind::Torus { ring, tube } => about_y(
                2.0 * PI * PI * ring * tube * tube,
                ring * ring + 0.75 * tube * tube,
                ring * ring / 2.0 + 0.625 * tube * tube,
            ),
            ShapeKind::Plane => principal(0.0, [1.0; 3]),
            ShapeKind::Hull(ref hull) => {
                mass::of_solid(&hull.points, &hull.triangles).map_or(principal(0.0, [1.0; 3]), |(_, mass)| mass)
            }
            ShapeKind::Mesh(ref mesh) => mass::of_mesh(mesh).1,
            ShapeKind::Extrusion(ref solid) => mass::of_extrusion(solid).1,
            ShapeKind::Polygon(ref polyline) => mass::of_polygon(polyline).1,
            ShapeKind::Chain(ref polyline) => mass::of_chain(polyline).1,
            ShapeKind::Compound(ref parts) => {
                let total: f64 = parts.iter().map(|part| part.mass).sum();
                let tensors = parts.iter().map(|part| {
                    let offset = part.pose.position;
                    (part.shape.mass.tensor(part.pose.rotation) + Mat3::from_diagonal_element(offset.norm_squared())
                        - offset * offset.transpose())
                        * (part.mass / total)
                });
                Self::from_tensor(parts.iter().map(|part| part.shape.mass.volume).sum(), tensors.sum())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near, assert_near_vector, at};
    use super::super::{Mesh, PlacedShape};
    use super::*;

    #[track_caller]
    fn assert_same(found: &MassProperties, expected: &MassProperties, rotation: Quat, tolerance: f64) {
        assert_near(found.volume / expected.volume, 1.0, tolerance);
        let (found, expected) = (found.tensor(Quat::identity()), expected.tensor(rotation));
        assert!((found - expected).norm() <= tolerance * expected.norm(), "{found} against {expected}");
    }

    fn cuboid(x: f64, y: f64, z: f64) -> Shape {
        Shape::new(ShapeKind::Box { sides: Vec3::new(x, y, z) })
    }

    #[test]
    fn closed_forms_agree_with_integrals_over_their_triangles() {
        let others = [
            ShapeKind::Torus { ring: 1.0, tube: 0.3 },
            ShapeKind::Disc { radius: 0.7 },
            ShapeKind::Rect { width: 2.0, height: 0.5 },
        ];
        for shape in Random::new(1).convex_shapes().into_iter().chain(others.map(Shape::new)) {
            let points: Vec<Vec3> = shape.tessellation().corners.iter().map(|corner| corner.point).collect();
            let (center, integrated) = mass::of_solid(&points, &shape.tessellation().triangles).unwrap();
            assert_near_vector(center, Vec3::zeros(), 1e-9);
            // The triangles lie slightly inside a round surface.
            assert_same(&integrated, &shape.mass, Quat::identity(), 0.025);
        }
    }

    #[test]
    fn a_distant_rotated_box_has_the_same_mass_as_a_hull_or_a_mesh() {
        let (mut random, shape) = (Random::new(2), cuboid(1.0, 2.0, 3.0));
        let surface = shape.tessellation();
        for _ in 0..5 {
            let pose = random.pose(1e4);
            let points: Vec<Vec3> = surface.corners.iter().map(|corner| pose.apply(corner.point)).collect();
            let faces = surface.triangles.iter().map(|triangle| triangle.map(|corner| corner as usize));
            for placed in [PlacedShape::hull(&points).unwrap(), PlacedShape::mesh(Mesh::new(&points, faces).unwrap())] {
                assert_near_vector(placed.pose.position, pose.position, 1e-9);
                assert_same(&placed.shape.mass, &shape.mass, pose.rotation, 1e-9);
            }
        }
    }

    #[test]
    fn a_compound_of_two_parts_of_a_box_is_that_box() {
        let part = |width: f64, x: f64| Part { shape: cuboid(width, 1.0, 2.0), pose: at(x, 0.0, 0.0), mass: width };
        let whole = PlacedShape::compound(vec![part(1.0, 0.5), part(3.0, 2.5)]);
        assert_near_vector(whole.pose.position, Vec3::x() * 2.0, 1e-12);
        assert_same(&whole.shape.mass, &cuboid(4.0, 1.0, 2.0).mass, Quat::identity(), 1e-12);
    }

    #[test]
    fn a_rectangular_polygon_is_a_rect_in_either_winding() {
        let mut corners = [[1.0, 1.0], [4.0, 1.0], [4.0, 3.0], [1.0, 3.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        for _ in 0..2 {
            let polygon = PlacedShape::polygon(&corners).unwrap();
            assert_near_vector(polygon.pose.position, Vec3::new(2.5, 2.0, 0.0), 1e-12);
            assert_same(&polygon.shape.mass, &cuboid(3.0, 2.0, FLAT_DEPTH).mass, Quat::identity(), 1e-12);
            corners.reverse();
        }
    }

    #[test]
    fn a_point_mass_follows_the_parallel_axis_theorem() {
        let ball = MassProperties::of(&ShapeKind::Ball { radius: 1.0 });
        let (center, loaded) = ball.with_point_masses(&[(Vec3::x() * 2.0, 0.25)]);
        assert_near_vector(center, Vec3::x() * 0.5, 1e-12);
        let (own, shifted) = (0.75 * 0.4, 0.75 * 0.5 * 0.5 + 0.25 * 1.5 * 1.5);
        let expected = Vec3::new(own, own + shifted, own + shifted);
        assert_near_vector(loaded.tensor(Quat::identity()).diagonal(), expected, 1e-12);
    }
}
