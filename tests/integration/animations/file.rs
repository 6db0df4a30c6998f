//! Reads back a GLB file, so that tests can look at its nodes and keys.

use crate::common::Scratch;
use serde_json::Value;

pub struct GlbFile {
    pub json: Value,
    binary: Vec<u8>,
}

pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no index")) as usize
}

impl GlbFile {
    pub fn read(scratch: &Scratch, name: &str) -> Self {
        let bytes = std::fs::read(scratch.path(name)).unwrap();
        let file = gltf::Glb::from_slice(&bytes).unwrap();
        assert_eq!(file.header.length as usize, bytes.len());
        Self { json: serde_json::from_slice(&file.json).unwrap(), binary: file.bin.unwrap().into() }
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.json[name].as_array().map_or(&[], Vec::as_slice)
    }

    fn node_index(&self, name: &str) -> usize {
        self.list("nodes").iter().position(|node| node["name"] == name).unwrap_or_else(|| panic!("no node {name}"))
    }

    pub fn node(&self, name: &str) -> &Value {
        &self.list("nodes")[self.node_index(name)]
    }

    pub fn primitive(&self, name: &str) -> &Value {
        &self.json["meshes"][index(&self.node(name)["mesh"])]["primitives"][0]
    }

    pub fn material(&self, name: &str) -> &Value {
        &self.json["materials"][index(&self.primitive(name)["material"])]
    }

    pub fn vertex_count(&self, name: &str) -> usize {
        index(&self.json["accessors"][index(&self.primitive(name)["attributes"]["POSITION"])]["count"])
    }

    pub fn frame_count(&self) -> usize {
        index(&self.json["scenes"][0]["extras"]["frames"])
    }

    /// The times and the values of a node's keys, if it has any for this path.
    pub fn keys(&self, name: &str, path: &str) -> Option<[Vec<f32>; 2]> {
        let (animation, node) = (&self.json["animations"][0], self.node_index(name));
        let mut channels = animation["channels"].as_array()?.iter();
        let channel =
            channels.find(|channel| channel["target"]["node"] == node && channel["target"]["path"] == path)?;
        let sampler = &animation["samplers"][index(&channel["sampler"])];
        Some(["input", "output"].map(|side| {
            let view = &self.json["bufferViews"][index(&self.json["accessors"][index(&sampler[side])]["bufferView"])];
            let bytes = &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])];
            bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()
        }))
    }
}
