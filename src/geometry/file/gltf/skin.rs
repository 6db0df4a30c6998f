//! `Skin`: moves the vertices of a skinned glTF mesh to where its joints put them, by linear blend skinning.

use super::super::error::MeshError;
use super::accessor::Accessor;
use super::asset::Asset;
use super::scene::Transform;
use super::schema::{Attributes, Integer};
use crate::base::math::Vec3;
use smallvec::SmallVec;

pub struct Skin {
    /// For each joint, the transform from the mesh's coordinates to the world's.
    joints: Vec<Transform>,
}

/// The joints and weights of a primitive's vertices, in sets of four.
pub struct Influences<'a>(Vec<[Accessor<'a, 4>; 2]>);

impl<'a> Influences<'a> {
    pub fn of(asset: &'a Asset, attributes: &Attributes) -> Result<Self, MeshError> {
        let set = |number: usize| {
            attributes.get(&format!("JOINTS_{number}")).zip(attributes.get(&format!("WEIGHTS_{number}")))
        };
        let open = |(&joints, &weights)| Ok([Accessor::new(asset, joints)?, Accessor::new(asset, weights)?]);
        (0..).map_while(set).map(open).collect::<Result<_, _>>().map(Self)
    }

    /// Returns the joints that move a vertex, with their weights. They are sorted, so that the copies of a vertex along
    /// a seam get the same rounding errors, and can still be welded.
    fn of_vertex(&self, vertex: usize) -> Result<SmallVec<[(usize, f64); 8]>, MeshError> {
        let mut influences = SmallVec::<[(usize, f64); 8]>::new();
        for [joints, weights] in &self.0 {
            let pairs = joints.get(vertex)?.map(|joint| joint as usize).into_iter().zip(weights.get(vertex)?);
            influences.extend(pairs.filter(|&(_, weight)| weight > 0.0));
        }
        influences.sort_by_key(|&(joint, _)| joint);
        Ok(influences)
    }
}

impl Skin {
    pub fn new(asset: &Asset, index: Integer, world_transforms: &[Option<Transform>]) -> Result<Self, MeshError> {
        let skin = index.look_up(&asset.document.skins, "skin")?;
        let inverse_binds = skin.inverse_bind_matrices.map(|index| Accessor::<16>::new(asset, index)).transpose()?;
        let mut joints = Vec::new();
        for (number, node) in skin.joints.iter().enumerate() {
            let transform = node.look_up(world_transforms, "node")?;
            let transform = transform.ok_or_else(|| MeshError::Gltf(format!("node {} is in a cycle", node.0)))?;
            joints.push(match &inverse_binds {
                Some(matrices) => transform * Transform::from_column_slice(&matrices.get(number)?),
                None => transform,
            });
        }
        Ok(Self { joints })
    }

    pub fn is_mirrored(&self) -> bool {
        self.joints.first().is_some_and(|joint| joint.determinant() < 0.0)
    }

    /// Returns where a vertex is in the world, or `None` if no joint moves it.
    pub fn place(&self, influences: &Influences, vertex: usize, point: Vec3) -> Result<Option<Vec3>, MeshError> {
        let (mut sum, mut total_weight) = (Vec3::zeros(), 0.0);
        for (joint, weight) in influences.of_vertex(vertex)? {
            sum += Integer(joint).look_up(&self.joints, "joint")?.transform_point(&point.into()).coords * weight;
            total_weight += weight;
        }
        // Quantized weights do not quite add up to 1.
        Ok((total_weight > 0.0).then(|| sum / total_weight))
    }
}
