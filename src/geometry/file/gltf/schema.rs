//! The parts of glTF's JSON that shape a surface, with the names that the specification gives them. All other parts are
//! skipped or left untyped, so nothing in them can get a file refused.

use super::super::error::MeshError;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

pub type Extensions = BTreeMap<String, Value>;
/// The accessor of each attribute, by the attribute's name.
pub type Attributes = BTreeMap<String, Integer>;

/// An index, a count or an offset. glTF allows writing it as `4.0` too.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Integer(pub usize);

impl TryFrom<f64> for Integer {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        if is_whole { Ok(Self(number as usize)) } else { Err(format!("{number} is no index or count")) }
    }
}

impl Integer {
    /// Returns the item at this index. `what` names the kind of item, for the error.
    pub fn look_up<'a, T>(self, items: &'a [T], what: &str) -> Result<&'a T, MeshError> {
        items.get(self.0).ok_or_else(|| MeshError::Gltf(format!("it refers to {what} {}, which is missing", self.0)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub extensions_required: Vec<String>,
    pub scene: Option<Integer>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub materials: Value,
    pub textures: Value,
    pub samplers: Value,
    pub images: Value,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Integer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub children: Vec<Integer>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Integer>,
    pub skin: Option<Integer>,
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Integer>,
    pub mode: Option<Integer>,
    pub material: Value,
    pub targets: Vec<Attributes>,
    pub extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Integer>,
    pub inverse_bind_matrices: Option<Integer>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Integer>,
    pub byte_offset: Integer,
    pub component_type: Integer,
    pub normalized: bool,
    pub count: Integer,
    #[serde(rename = "type")]
    pub element_type: String,
    pub sparse: Option<Sparse>,
    pub extensions: Extensions,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Integer,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseArray {
    pub buffer_view: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    /// Only the indices have one. The values have that of their accessor.
    #[serde(default)]
    pub component_type: Integer,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Integer,
    pub byte_offset: Integer,
    pub byte_length: Integer,
    pub byte_stride: Integer,
    pub extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Integer,
    pub extensions: Extensions,
}

/// The extension `KHR_texture_transform`, on a material's texture.
#[derive(Deserialize)]
pub struct TextureTransform {
    pub offset: Option<[f64; 2]>,
    pub rotation: Option<f64>,
    pub scale: Option<[f64; 2]>,
}
