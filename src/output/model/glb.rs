//! Binary glTF 2.0. [`write()`] gives each part of a model a node, a mesh and a material.

use super::meshes::{Model, ModelPart};
use crate::base::files::Files;
use crate::geometry::Aabb;
use crate::render::linear;
use serde_json::{Value, json};
use std::io;
use std::path::Path;

/// glTF's codes for the type of an accessor's components.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// The file's binary chunk, with the JSON entries that describe it. Methods that add an entry return its index.
#[derive(Default)]
struct GltfBuffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl GltfBuffer {
    fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: impl IntoIterator<Item = u8>) -> usize {
        let view = self.view(bytes);
        self.accessors.push(json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }));
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [f64; N]>) -> usize {
        self.accessor(&format!("VEC{N}"), FLOAT, items.len(), items.flatten().flat_map(|x| (x as f32).to_le_bytes()))
    }

    fn mesh(&mut self, ModelPart { name, tessellation, .. }: &ModelPart, material: usize) -> Value {
        let (corners, indices) = (tessellation.corners.iter(), tessellation.triangles.as_flattened());
        let (points, aabb) =
            (self.floats::<3>(corners.clone().map(|at| at.point.into())), Aabb::of(corners.clone().map(|at| at.point)));
        self.accessors[points]["min"] = json!(aabb.min.cast::<f32>().as_slice());
        self.accessors[points]["max"] = json!(aabb.max.cast::<f32>().as_slice());
        let attributes = json!({
            "POSITION": points,
            "NORMAL": self.floats::<3>(corners.clone().map(|at| at.normal.into())),
            "TEXCOORD_0": self.floats(corners.map(|at| at.uv)),
        });
        let indices =
            self.accessor("SCALAR", UNSIGNED_INT, indices.len(), indices.iter().flat_map(|index| index.to_le_bytes()));
        json!({ "name": name, "primitives": [{ "attributes": attributes, "indices": indices, "material": material }] })
    }
}

fn material(part: &ModelPart) -> Value {
    let ([r, g, b], alpha) = (linear(part.color).map(|light| light.min(1.0)), part.color.opacity());
    let mut surface = json!({ "baseColorFactor": [r, g, b, alpha], "metallicFactor": 0, "roughnessFactor": 0.45 });
    if let Some(index) = part.texture {
        surface["baseColorTexture"] = json!({ "index": index });
    }
    let mode = if alpha < 1.0 {
        "BLEND"
    } else if part.texture.is_some() {
        "MASK"
    } else {
        "OPAQUE"
    };
    json!({
        "name": part.name,
        "pbrMetallicRoughness": surface,
        "alphaMode": mode,
        "doubleSided": !part.tessellation.is_solid,
    })
}

pub fn write(files: &dyn Files, model: &Model, path: &Path) -> io::Result<()> {
    let (mut buffer, parts) = (GltfBuffer::default(), || model.parts.iter().enumerate());
    let meshes: Vec<Value> = parts().map(|(index, part)| buffer.mesh(part, index)).collect();
    let images: Vec<Value> = model
        .textures
        .iter()
        .map(|file| json!({ "mimeType": "image/png", "bufferView": buffer.view(file.iter().copied()) }))
        .collect();
    let node = |(index, ModelPart { name, pose, .. }): (usize, &ModelPart)| {
        let (translation, rotation) = (pose.position.as_slice(), pose.rotation.coords.as_slice());
        json!({ "name": name, "mesh": index, "translation": translation, "rotation": rotation })
    };
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "simrun" },
        "scene": 0,
        "scenes": [{ "nodes": (0..meshes.len()).collect::<Vec<_>>() }],
        "nodes": parts().map(node).collect::<Vec<_>>(),
        "meshes": meshes,
        "materials": model.parts.iter().map(material).collect::<Vec<_>>(),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    // The format forbids empty lists.
    if !images.is_empty() {
        document["textures"] = (0..images.len()).map(|index| json!({ "source": index })).collect();
        document["images"] = images.into();
    }
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let file = gltf::Glb { header, json: serde_json::to_vec(&document)?.into(), bin: Some(buffer.bytes.into()) };
    files.write(path, &file.to_vec().map_err(io::Error::other)?)
}
