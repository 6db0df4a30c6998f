//! `ConvexPieces`: the convex pieces of one shape, with a tree of AABBs to search them. `decompose.rs` makes them.

use super::aabb::Aabb;
use super::common::to_parry;
use super::convex::{ConvexPiece, Core};
use crate::base::math::{Pose, Vec3};
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::Ray;

/// The ways to split a shape into convex pieces. Which is right depends on what it collides with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decomposition {
    /// The usual one, in which a mesh is its triangles.
    Exact,
    /// For `yes planar`: a disc is a ball, and other flat shapes and extrusions are too deep ever to be pushed out along z.
    Planar,
    /// A mesh is a few convex solids, for two that are too deep in each other for their surfaces to tell the way out.
    Solid,
    /// A mesh, an extrusion or a torus is its convex hull, which is all of it that a plane can touch.
    Hull,
}

impl Decomposition {
    pub const COUNT: usize = 4;
}

#[derive(Debug)]
pub struct ConvexPieces {
    pub list: Vec<ConvexPiece>,
    /// Encloses all the pieces, in the volume's frame.
    aabb: Aabb,
    /// How far a rotation of one radian can move the surface. It is zero for a ball and for a plane.
    pub angular_extent: f64,
    /// `None` if there are so few pieces that visiting all is quicker.
    tree: Option<Bvh>,
}

impl ConvexPieces {
    pub(super) fn new(list: Vec<ConvexPiece>, decomposition: Decomposition, bounding_radius: f64) -> Self {
        let aabbs: Vec<Aabb> = list.iter().map(|piece| piece.aabb(&Pose::IDENTITY)).collect();
        let aabb = aabbs.iter().copied().reduce(Aabb::union).unwrap_or_default();
        let angular_extent = match &list[..] {
            [ConvexPiece { core: Core::Point | Core::HalfSpace, pose: None, .. }] => 0.0,
            _ if decomposition == Decomposition::Planar => bounding_radius,
            _ => bounding_radius.max(aabb.max.z).max(-aabb.min.z),
        };
        let tree = (list.len() > 4)
            .then(|| Bvh::from_iter(BvhBuildStrategy::Binned, aabbs.iter().map(|aabb| aabb.to_parry()).enumerate()));
        Self { list, aabb, angular_extent, tree }
    }

    /// Pieces that belong to no shape, such as the faces of a soft volume as they lie now.
    pub fn loose(list: Vec<ConvexPiece>) -> Self {
        Self::new(list, Decomposition::Exact, 0.0)
    }

    pub fn aabb(&self, pose: &Pose) -> Aabb {
        match &self.list[..] {
            [only] if !matches!(only.core, Core::Polytope(_)) => only.aabb(pose),
            _ => self.aabb.transformed(pose),
        }
    }

    /// Visits the indices of all pieces that overlap an AABB in the volume's frame, and perhaps some more.
    pub fn overlapping(&self, within: impl FnOnce() -> Aabb, visit: impl FnMut(usize)) {
        match &self.tree {
            Some(tree) => tree.intersect_aabb(&within().to_parry()).map(|index| index as usize).for_each(visit),
            None => (0..self.list.len()).for_each(visit),
        }
    }

    /// The indices of all pieces that a ray in the volume's frame hits, and perhaps some more.
    pub fn along_ray(&self, from: Vec3, direction: Vec3) -> Vec<usize> {
        let ray = Ray::new(to_parry(from), to_parry(direction));
        let in_tree = |tree: &Bvh| {
            tree.leaves(|node| node.cast_ray(&ray, f64::MAX) < f64::MAX).map(|index| index as usize).collect()
        };
        self.tree.as_ref().map_or_else(|| (0..self.list.len()).collect(), in_tree)
    }
}
