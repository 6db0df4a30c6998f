//! The convex pieces that a shape collides as.

use super::polytope::Polytope;
use super::{Core, Extent, FLAT_DEPTH, Form, Piece, Shape, to_parry};
use crate::math::{Pose, Quat, Vec3, rotation_between, rotation_from};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::Ray;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

/// A torus collides as this many convex pieces. They are exact on the outside, and fill 0.2% of the ring's radius inside.
const TORUS_LINKS: usize = 48;

/// The ways to cut a shape up, each right against a different partner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// A mesh is its triangles.
    Exact,
    /// For `yes planar`: a disc is a ball, and other flat shapes are too deep ever to be pushed out along z.
    Planar,
    /// A mesh is a few convex solids, since two hollow surfaces have no sure way out of each other.
    Solid,
    /// Against a plane, which only ever meets a shape's convex hull.
    Hull,
}

impl View {
    pub const COUNT: usize = 4;
}

#[derive(Debug)]
pub struct Pieces {
    pub list: Vec<Piece>,
    /// Of all of them, in the volume's frame.
    extent: Extent,
    /// How far a turn of one radian can move the surface. A ball's does not move at all.
    pub swing: f64,
    tree: Option<Bvh>,
}

impl Pieces {
    pub(super) fn new(shape: &Shape, view: View) -> Self {
        let list = cut(shape, view, if view == View::Planar { 4.0 * shape.reach } else { FLAT_DEPTH });
        let extents: Vec<Extent> = list.iter().map(|piece| piece.extent(&Pose::IDENTITY)).collect();
        let extent = extents.iter().copied().reduce(Extent::union).unwrap_or_default();
        let swing = match &list[..] {
            [Piece { core: Core::Point | Core::HalfSpace, pose: None, .. }] => 0.0,
            _ if view == View::Planar => shape.reach,
            _ => shape.reach.max(extent.high.z).max(-extent.low.z),
        };
        let tree = (list.len() > 4).then(|| {
            Bvh::from_iter(BvhBuildStrategy::Binned, extents.iter().map(|extent| extent.to_parry()).enumerate())
        });
        Self { list, extent, swing, tree }
    }

    pub fn extent(&self, pose: &Pose) -> Extent {
        match &self.list[..] {
            [only] if !matches!(only.core, Core::Polytope(_)) => only.extent(pose),
            _ => self.extent.moved(pose),
        }
    }

    /// Visits at least the pieces that reach into a box, which is in the volume's frame.
    pub fn near(&self, within: impl FnOnce() -> Extent, visit: impl FnMut(usize)) {
        match &self.tree {
            Some(tree) => tree.intersect_aabb(&within().to_parry()).map(|index| index as usize).for_each(visit),
            None => (0..self.list.len()).for_each(visit),
        }
    }

    /// At least the pieces that a ray meets, which is in the volume's frame.
    pub fn along(&self, from: Vec3, direction: Vec3) -> Vec<usize> {
        let ray = Ray::new(to_parry(from), to_parry(direction));
        let in_tree = |tree: &Bvh| {
            tree.leaves(|node| node.cast_ray(&ray, f64::MAX) < f64::MAX).map(|index| index as usize).collect()
        };
        self.tree.as_ref().map_or_else(|| (0..self.list.len()).collect(), in_tree)
    }
}

/// `depth` is that of flat shapes.
fn cut(shape: &Shape, view: View, depth: f64) -> Vec<Piece> {
    let sharp = |core: Core| Piece::new(core, 0.0);
    let solid = |polytope: Polytope| sharp(Core::Polytope(Arc::new(polytope)));
    let at = |piece: Piece, position: Vec3, rotation: Quat| piece.placed(&Pose { position, rotation });
    let cuboid = |width: f64, height: f64| sharp(Core::Cuboid { half: 0.5 * Vec3::new(width, height, depth) });
    match shape.form {
        Form::Ball { radius } => vec![Piece::new(Core::Point, radius)],
        Form::Box { sides } => vec![sharp(Core::Cuboid { half: 0.5 * sides })],
        Form::Cylinder { radius, height } => vec![sharp(Core::Cylinder { radius, half_height: 0.5 * height })],
        Form::Capsule { radius, length } => vec![Piece::new(Core::Segment { half_length: 0.5 * length }, radius)],
        Form::Cone { radius, height } => vec![at(
            sharp(Core::Cone { radius, half_height: 0.5 * height }),
            Vec3::y() * 0.25 * height,
            Quat::identity(),
        )],
        Form::Torus { ring, tube } if view == View::Hull => {
            vec![Piece::new(Core::Cylinder { radius: ring, half_height: 0.0 }, tube)]
        }
        Form::Torus { ring, tube } => {
            let step = TAU / TORUS_LINKS as f64;
            let link = Piece::new(
                Core::Arc { end: Vec3::new(libm::cos(0.5 * step), 0.0, libm::sin(0.5 * step)) * ring },
                tube,
            );
            (0..TORUS_LINKS)
                .map(|index| at(link.clone(), Vec3::zeros(), rotation_from(Vec3::y() * step * index as f64)))
                .collect()
        }
        Form::Hull(ref hull) => vec![sharp(Core::Polytope(hull.clone()))],
        Form::Mesh(ref mesh) => {
            let solids = match view {
                View::Hull => Polytope::new(&mesh.points).into_iter().collect(),
                View::Solid => mesh.as_convex().map_or_else(|| mesh.convex_parts(), |hull| vec![hull]),
                View::Exact | View::Planar => Vec::new(),
            };
            if solids.is_empty() {
                mesh.corners().map(Core::Triangle).map(sharp).collect()
            } else {
                solids.into_iter().map(solid).collect()
            }
        }
        Form::Compound(ref parts) => parts
            .iter()
            .flat_map(|part| cut(&part.shape, view, depth).into_iter().map(|piece| piece.placed(&part.pose)))
            .collect(),
        Form::Cloud { .. } => Vec::new(),
        Form::Plane => vec![sharp(Core::HalfSpace)],
        Form::Disc { radius } if view == View::Planar => vec![Piece::new(Core::Point, radius)],
        Form::Disc { radius } => vec![at(
            sharp(Core::Cylinder { radius, half_height: 0.5 * depth }),
            Vec3::zeros(),
            rotation_from(Vec3::x() * FRAC_PI_2),
        )],
        Form::Rect { width, height } => vec![cuboid(width, height)],
        Form::Polygon(ref outline) => {
            let prism = |corners: Vec<Vec3>| {
                Polytope::new(
                    &corners
                        .iter()
                        .flat_map(|corner| [-0.5, 0.5].map(|side| corner + Vec3::z() * side * depth))
                        .collect::<Vec<_>>(),
                )
            };
            outline.convex_parts().into_iter().filter_map(prism).map(solid).collect()
        }
        Form::Chain(ref outline) => outline
            .edges()
            .map(|[a, b]| {
                at(cuboid((b - a).norm(), 0.0), 0.5 * (a + b), rotation_between(Vec3::x(), (b - a).normalize()))
            })
            .collect(),
    }
}
