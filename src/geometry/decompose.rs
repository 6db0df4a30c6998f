//! Decomposes each kind of shape into the convex pieces that it collides as. The entry is `Shape::pieces`.

use super::aabb::Aabb;
use super::common::{FLAT_DEPTH, from_parry, to_parry};
use super::convex::{ConvexPiece, Core};
use super::mass;
use super::mesh::Mesh;
use super::pieces::{ConvexPieces, Decomposition};
use super::polytope::Polytope;
use super::shape::{Shape, ShapeKind};
use super::surface::Surface;
use crate::base::math::{Pose, Quat, Vec3, rotation_between, rotation_from_vector};
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

/// A torus collides as this many convex pieces. They are exact on the outside, and narrow the hole by 0.2% of the
/// ring's radius.
const TORUS_PIECES: usize = 48;

impl Shape {
    /// They are computed on first use.
    pub fn pieces(&self, decomposition: Decomposition) -> &ConvexPieces {
        self.decompositions[decomposition as usize].get_or_init(|| {
            let depth = if decomposition == Decomposition::Planar { 4.0 * self.bounding_radius } else { FLAT_DEPTH };
            ConvexPieces::new(decompose(self, decomposition, depth), decomposition, self.bounding_radius)
        })
    }

    /// The pieces to use when there is no particular partner to choose a `Decomposition` for.
    pub fn default_pieces(&self, is_planar: bool) -> &ConvexPieces {
        self.pieces(if is_planar { Decomposition::Planar } else { Decomposition::Exact })
    }

    /// This is `None` unless the shape consists of meshes alone. It is computed on first use.
    pub fn surface(&self) -> Option<&Surface> {
        let build = || {
            let meshes = self.primitives(Pose::IDENTITY).map(|(part, pose)| match &part.kind {
                ShapeKind::Mesh(mesh) => Some((mesh, pose)),
                _ => None,
            });
            Some(Box::new(Surface::new(&meshes.collect::<Option<Vec<_>>>()?)))
        };
        self.surface.get_or_init(build).as_deref()
    }

    pub fn aabb(&self, pose: &Pose, is_planar: bool) -> Aabb {
        self.mesh_aabb().map_or_else(|| self.default_pieces(is_planar).aabb(pose), |aabb| aabb.transformed(pose))
    }

    /// How far a rotation of one radian can move the surface.
    pub fn angular_extent(&self, is_planar: bool) -> f64 {
        if self.mesh_aabb().is_some() { self.bounding_radius } else { self.default_pieces(is_planar).angular_extent }
    }

    /// The box of a mesh of several triangles. With it, the pieces of a mesh that nothing comes near are never made.
    fn mesh_aabb(&self) -> Option<&Aabb> {
        let ShapeKind::Mesh(mesh) = &self.kind else { return None };
        (mesh.triangles.len() > 1)
            .then(|| &**self.mesh_aabb.get_or_init(|| Box::new(Aabb::of(mesh.points.iter().copied()))))
    }
}

/// `depth` is the thickness along z that flat shapes are given.
fn decompose(shape: &Shape, decomposition: Decomposition, depth: f64) -> Vec<ConvexPiece> {
    let sharp = |core: Core| ConvexPiece::new(core, 0.0);
    let solid = |polytope: Polytope| sharp(Core::Polytope(Arc::new(polytope)));
    let at = |piece: ConvexPiece, position: Vec3, rotation: Quat| piece.transformed(&Pose { position, rotation });
    let cuboid = |width: f64, height: f64| sharp(Core::Cuboid { half: 0.5 * Vec3::new(width, height, depth) });
    match shape.kind {
        ShapeKind::Ball { radius } => vec![ConvexPiece::new(Core::Point, radius)],
        ShapeKind::Box { sides } => vec![sharp(Core::Cuboid { half: 0.5 * sides })],
        ShapeKind::Cylinder { radius, height } => vec![sharp(Core::Cylinder { radius, half_height: 0.5 * height })],
        ShapeKind::Capsule { radius, length } => {
            vec![ConvexPiece::new(Core::Segment { half_length: 0.5 * length }, radius)]
        }
        ShapeKind::Cone { radius, height } => vec![at(
            sharp(Core::Cone { radius, half_height: 0.5 * height }),
            Vec3::y() * 0.25 * height,
            Quat::identity(),
        )],
        ShapeKind::Torus { ring, tube } if decomposition == Decomposition::Hull => {
            vec![ConvexPiece::new(Core::Cylinder { radius: ring, half_height: 0.0 }, tube)]
        }
        ShapeKind::Torus { ring, tube } => {
            let step = TAU / TORUS_PIECES as f64;
            let segment = ConvexPiece::new(
                Core::Arc { end: Vec3::new(libm::cos(0.5 * step), 0.0, libm::sin(0.5 * step)) * ring },
                tube,
            );
            (0..TORUS_PIECES)
                .map(|index| at(segment.clone(), Vec3::zeros(), rotation_from_vector(Vec3::y() * step * index as f64)))
                .collect()
        }
        ShapeKind::Hull(ref hull) => vec![sharp(Core::Polytope(hull.clone()))],
        ShapeKind::Mesh(ref mesh) => {
            let solids = match decomposition {
                Decomposition::Hull => Polytope::new(&mesh.points).into_iter().collect(),
                Decomposition::Solid => mesh.as_convex().map_or_else(|| mesh.convex_parts(), |hull| vec![hull]),
                Decomposition::Exact | Decomposition::Planar => Vec::new(),
            };
            if solids.is_empty() {
                mesh.corners().map(Core::Triangle).map(sharp).collect()
            } else {
                solids.into_iter().map(solid).collect()
            }
        }
        ShapeKind::Extrusion(ref extrusion) => {
            let hull = (decomposition == Decomposition::Hull).then(|| Polytope::new(&extrusion.points())).flatten();
            let depth = if decomposition == Decomposition::Planar { depth } else { extrusion.depth };
            hull.map_or_else(|| extrusion.prisms(depth).map(solid).collect(), |hull| vec![solid(hull)])
        }
        ShapeKind::Compound(ref parts) => parts
            .iter()
            .flat_map(|part| {
                decompose(&part.shape, decomposition, depth).into_iter().map(|piece| piece.transformed(&part.pose))
            })
            .collect(),
        ShapeKind::PointCloud { .. } => Vec::new(),
        ShapeKind::Plane => vec![sharp(Core::HalfSpace)],
        ShapeKind::Disc { radius } if decomposition == Decomposition::Planar => {
            vec![ConvexPiece::new(Core::Point, radius)]
        }
        ShapeKind::Disc { radius } => vec![at(
            sharp(Core::Cylinder { radius, half_height: 0.5 * depth }),
            Vec3::zeros(),
            rotation_from_vector(Vec3::x() * FRAC_PI_2),
        )],
        ShapeKind::Rect { width, height } => vec![cuboid(width, height)],
        ShapeKind::Polygon(ref polyline) => {
            let prism = |corners: Vec<Vec3>| {
                Polytope::new(
                    &corners
                        .iter()
                        .flat_map(|corner| [-0.5, 0.5].map(|side| corner + Vec3::z() * side * depth))
                        .collect::<Vec<_>>(),
                )
            };
            polyline.convex_parts().into_iter().filter_map(prism).map(solid).collect()
        }
        ShapeKind::Chain(ref polyline) => polyline
            .edges()
            .map(|[a, b]| {
                at(cuboid((b - a).norm(), 0.0), 0.5 * (a + b), rotation_between(Vec3::x(), (b - a).normalize()))
            })
            .collect(),
    }
}

impl Mesh {
    /// The convex hull, if the mesh is closed and fills it.
    pub(super) fn as_convex(&self) -> Option<Polytope> {
        let own = mass::of_solid(&self.points, &self.triangles).filter(|_| self.is_closed())?.1.volume;
        Polytope::new(&self.points).filter(|hull| {
            mass::of_solid(&hull.points, &hull.triangles)
                .is_some_and(|(_, mass)| (mass.volume - own).abs() < 1e-6 * own)
        })
    }

    /// An approximate convex decomposition, by parry's V-HACD. It is empty for a flat mesh.
    fn convex_parts(&self) -> Vec<Polytope> {
        if Polytope::new(&self.points).is_none() {
            return Vec::new();
        }
        let scale = self.points.iter().map(Vec3::norm).fold(0.0, f64::max);
        let points: Vec<_> = self.points.iter().map(|point| to_parry(point / scale)).collect();
        let settings = VHACDParameters { resolution: 48, max_convex_hulls: 32, ..VHACDParameters::default() };
        let parts = VHACD::decompose(&settings, &points, &self.triangles, true)
            .compute_primitive_intersections(&points, &self.triangles);
        parts
            .iter()
            .filter_map(|part| Polytope::new(&part.iter().map(|point| from_parry(*point) * scale).collect::<Vec<_>>()))
            .collect()
    }
}
