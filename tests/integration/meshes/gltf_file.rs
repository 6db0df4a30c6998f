//! `GltfFile` builds the glTF files that the tests read.

use super::model::{CORNERS, FACES};
use base64::Engine;
use serde_json::{Value, json};

pub const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

pub trait Component: Copy {
    const CODE: u32;

    fn bytes(self) -> Vec<u8>;
}

macro_rules! components {
    ($($kind:ty = $code:literal),*) => { $(
        impl Component for $kind {
            const CODE: u32 = $code;

            fn bytes(self) -> Vec<u8> {
                self.to_le_bytes().into()
            }
        }
    )* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

pub struct GltfFile {
    pub json: Value,
    pub buffer: Vec<u8>,
}

/// Appends to a JSON array, and returns the new item's index.
pub fn push(list: &mut Value, item: Value) -> usize {
    let items = list.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

impl GltfFile {
    /// Accessor 0 holds the positions, and accessor 1 the indices.
    pub fn tetrahedron_with(change: impl FnOnce(&mut Self)) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }], "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.set_attribute("POSITION", &CORNERS);
        file.set_indices(FACES.as_flattened());
        change(&mut file);
        file.json["buffers"][0]["byteLength"] = json!(file.buffer.len());
        file
    }

    /// Adds a buffer view, and returns its index. Vectors are padded to a multiple of four bytes.
    fn add_view<T: Component, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let size = N * size_of::<T>();
        let (start, stride) = (self.buffer.len(), if N == 1 { size } else { size.next_multiple_of(4) });
        for element in elements {
            self.buffer.extend(element.iter().flat_map(|x| x.bytes()).chain(vec![0xff; stride - size]));
        }
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        if stride != size {
            view["byteStride"] = json!(stride);
        }
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        push(&mut self.json["bufferViews"], view)
    }

    /// Adds an accessor, and returns its index.
    pub fn add<T: Component, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let view = self.add_view(elements);
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({ "bufferView": view, "componentType": T::CODE, "type": kind, "count": elements.len() });
        push(&mut self.json["accessors"], accessor)
    }

    /// Marks the latest accessor as normalized.
    pub fn normalize(&mut self) {
        self.json["accessors"].as_array_mut().unwrap().last_mut().unwrap()["normalized"] = json!(true);
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn set_attribute<T: Component, const N: usize>(&mut self, name: &str, elements: &[[T; N]]) {
        self.primitive()["attributes"][name] = json!(self.add(elements));
    }

    pub fn set_indices<T: Component>(&mut self, indices: &[T]) {
        self.primitive()["indices"] = json!(self.add(indices.as_chunks::<1>().0));
    }

    /// Adds a morph target that moves the last corner along z. It is sparse and has no view, as Blender writes it.
    pub fn add_lifting_target(&mut self, height: f32) {
        let sparse = json!({
            "count": 1,
            "indices": { "bufferView": self.add_view(&[[3u16]]), "componentType": u16::CODE },
            "values": { "bufferView": self.add_view(&[[0., 0., height]]) },
        });
        let accessor = json!({ "componentType": f32::CODE, "type": "VEC3", "count": 4, "sparse": sparse });
        let target = json!({ "POSITION": push(&mut self.json["accessors"], accessor) });
        push(self.primitive().as_object_mut().unwrap().entry("targets").or_insert(json!([])), target);
    }

    pub fn require(&mut self, extension: &str) {
        self.json["extensionsUsed"] = json!([extension]);
        self.json["extensionsRequired"] = json!([extension]);
    }

    /// Returns a `.gltf` file with the buffer embedded.
    pub fn to_text(&self) -> String {
        let (mut json, encoded) = (self.json.clone(), base64::engine::general_purpose::STANDARD.encode(&self.buffer));
        json["buffers"][0]["uri"] = json!(format!("data:application/gltf-buffer;base64,{encoded}"));
        json.to_string()
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        gltf::Glb { header, json, bin: Some(self.buffer.as_slice().into()) }.to_vec().unwrap()
    }
}
