//! The tree of a glTF file's nodes: which of them are shown (`shown_nodes`), and where each is in the world.

use super::super::error::MeshError;
use super::accessor::Accessor;
use super::asset::Asset;
use super::schema::{Document, Integer, Node};
use nalgebra::{Matrix3, Matrix4, Vector3, Vector4};
use std::collections::HashSet;

pub type Transform = Matrix4<f64>;

const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub struct PlacedNode<'a> {
    pub index: usize,
    pub node: &'a Node,
    /// From the node's own coordinates to the world's.
    pub transform: Transform,
}

/// Scales, then rotates by a quaternion, then translates. It works in the precision in which glTF stores them.
fn compose(translation: [f32; 3], [x, y, z, w]: [f32; 4], scale: [f32; 3]) -> Transform {
    let rotation = Matrix3::from([
        [1.0 - 2.0 * y * y - 2.0 * z * z, 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)],
        [2.0 * (x * y - z * w), 1.0 - 2.0 * x * x - 2.0 * z * z, 2.0 * (y * z + x * w)],
        [2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * x * x - 2.0 * y * y],
    ]);
    let scaled = rotation.to_homogeneous().prepend_nonuniform_scaling(&Vector3::from(scale));
    scaled.append_translation(&Vector3::from(translation)).cast()
}

fn local_transform(node: &Node) -> Transform {
    match node.matrix {
        Some(columns) => Matrix4::from_column_slice(&columns).cast(),
        None => compose(
            node.translation.unwrap_or_default(),
            node.rotation.unwrap_or(NO_ROTATION),
            node.scale.unwrap_or([1.0; 3]),
        ),
    }
}

/// Places the roots and their descendants, without the subtrees that `is_wanted` rejects.
fn place<'a>(
    document: &'a Document,
    roots: &[Integer],
    is_wanted: impl Fn(&Node) -> bool,
) -> Result<Vec<PlacedNode<'a>>, MeshError> {
    let mut pending: Vec<_> = roots.iter().map(|&root| (root, Transform::identity())).collect();
    // In a damaged file, a node can be its own descendant.
    let (mut placed, mut is_seen) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = index.look_up(&document.nodes, "node")?;
        if !std::mem::replace(&mut is_seen[index.0], true) && is_wanted(node) {
            let transform = parent * local_transform(node);
            pending.extend(node.children.iter().map(|&child| (child, transform)));
            placed.push(PlacedNode { index: index.0, node, transform });
        }
    }
    Ok(placed)
}

fn parentless_nodes(document: &Document) -> Vec<Integer> {
    let children: HashSet<usize> = document.nodes.iter().flat_map(|node| &node.children).map(|child| child.0).collect();
    (0..document.nodes.len()).filter(|index| !children.contains(index)).map(Integer).collect()
}

/// Returns the visible nodes of the default scene, or else of the first scene that has nodes, or else of the file.
pub fn shown_nodes(document: &Document) -> Result<Vec<PlacedNode<'_>>, MeshError> {
    let default = document.scene.map(|scene| scene.look_up(&document.scenes, "scene")).transpose()?;
    let scene = default.into_iter().chain(&document.scenes).find(|scene| !scene.nodes.is_empty());
    let roots = scene.map_or_else(|| parentless_nodes(document), |scene| scene.nodes.clone());
    place(document, &roots, |node| node.extensions.visibility.as_ref().and_then(|it| it.visible).unwrap_or(true))
}

/// Returns the transform of each node, since a skin's joints need not be shown. A node in a cycle has none.
pub fn world_transforms(document: &Document) -> Result<Vec<Option<Transform>>, MeshError> {
    let mut transforms = vec![None; document.nodes.len()];
    for placed in place(document, &parentless_nodes(document), |_| true)? {
        transforms[placed.index] = Some(placed.transform);
    }
    Ok(transforms)
}

/// The copies of its mesh that a node shows. There is one, unless the node has `EXT_mesh_gpu_instancing`.
pub struct Instances<'a> {
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> Instances<'a> {
    pub fn of(asset: &'a Asset, node: &Node) -> Result<Self, MeshError> {
        let attribute = |name: &str| node.extensions.instancing.as_ref()?.attributes.get(name).copied();
        Ok(Self {
            translations: attribute("TRANSLATION").map(|index| Accessor::new(asset, index)).transpose()?,
            rotations: attribute("ROTATION").map(|index| Accessor::new(asset, index)).transpose()?,
            scales: attribute("SCALE").map(|index| Accessor::new(asset, index)).transpose()?,
        })
    }

    pub fn count(&self) -> usize {
        let vectors = self.translations.iter().chain(&self.scales).map(|accessor| accessor.count);
        vectors.chain(self.rotations.iter().map(|accessor| accessor.count)).max().unwrap_or(1)
    }

    /// Returns the transform from an instance's coordinates to its node's.
    pub fn transform(&self, instance: usize) -> Result<Transform, MeshError> {
        fn read<const N: usize>(
            accessor: &Option<Accessor<N>>,
            instance: usize,
        ) -> Result<Option<[f32; N]>, MeshError> {
            accessor.as_ref().map(|accessor| Ok(accessor.get(instance)?.map(|x| x as f32))).transpose()
        }
        // A quantized quaternion is not quite of length 1.
        let rotation = read(&self.rotations, instance)?.and_then(|rotation| Vector4::from(rotation).try_normalize(0.0));
        Ok(compose(
            read(&self.translations, instance)?.unwrap_or_default(),
            rotation.map_or(NO_ROTATION, Into::into),
            read(&self.scales, instance)?.unwrap_or([1.0; 3]),
        ))
    }
}
