//! [`Document`], a glTF file in the making. Its entries are kept as the bytes that they will be in the file, and equal
//! ones are kept once, so it takes little more memory than the file takes on disk.

use crate::base::files::Files;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

/// A GLB file states its length in 32 bits.
pub const MAX_BYTES: u64 = u32::MAX as u64;

/// glTF's codes for the type of an accessor's components.
pub const FLOAT: u32 = 5126;
pub const UNSIGNED_INT: u32 = 5125;
pub const UNSIGNED_SHORT: u32 = 5123;

/// The arrays of the JSON chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Nodes,
    Meshes,
    Materials,
    Textures,
    Samplers,
    Images,
    Cameras,
    Lights,
    AnimationSamplers,
    Channels,
    Accessors,
    Views,
}

/// What a buffer view holds. glTF lets a view serve one purpose only.
#[derive(Clone, Copy, Hash)]
pub enum Usage {
    Vertices { stride: usize },
    Indices,
    Times,
    Keys,
    Sparse,
    Image,
}

#[derive(Default)]
struct Entries {
    items: Vec<Box<[u8]>>,
    by_hash: HashMap<u64, usize>,
    /// Their bytes, with the separators.
    size: u64,
}

impl Entries {
    fn push(&mut self, bytes: Vec<u8>) -> usize {
        self.size += bytes.len() as u64 + 1;
        self.items.push(bytes.into());
        self.items.len() - 1
    }

    /// Adds the bytes unless they are there already under the same tag.
    fn share(&mut self, tag: impl Hash, bytes: Vec<u8>) -> usize {
        let mut hasher = DefaultHasher::new();
        (tag, &bytes).hash(&mut hasher);
        let index = *self.by_hash.entry(hasher.finish()).or_insert(self.items.len());
        if self.items.get(index).is_some_and(|known| **known == *bytes) { index } else { self.push(bytes) }
    }
}

/// Methods that add an entry return its index.
#[derive(Default)]
pub struct Document {
    lists: BTreeMap<List, Entries>,
    /// The content of each buffer view.
    binary: Entries,
    binary_length: u64,
    extensions: BTreeSet<&'static str>,
    /// The nodes that have no parent.
    pub roots: Vec<usize>,
    /// The time of each frame, in seconds.
    pub times: Vec<f32>,
}

/// Rounds to the file's precision. The result is finite, as are its differences, and is never -0.
pub fn narrow(x: f64) -> f32 {
    if x.is_nan() { 0.0 } else { x.clamp(-1e30, 1e30) as f32 + 0.0 }
}

pub fn bytes_of<T: Copy, const N: usize>(numbers: &[T], to_bytes: impl Fn(T) -> [u8; N]) -> Vec<u8> {
    numbers.iter().map(|&number| to_bytes(number)).collect::<Vec<_>>().into_flattened()
}

/// Describes an accessor whose elements have `width` components.
pub fn accessor(view: usize, component: u32, width: usize, count: usize) -> Value {
    let kind = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
    json!({ "bufferView": view, "componentType": component, "type": kind, "count": count })
}

impl Document {
    pub fn push(&mut self, list: List, entry: &Value) -> usize {
        self.lists.entry(list).or_default().push(entry.to_string().into())
    }

    /// Adds an entry unless an equal one has been shared before.
    pub fn share(&mut self, list: List, entry: &Value) -> usize {
        self.lists.entry(list).or_default().share((), entry.to_string().into())
    }

    pub fn count(&self, list: List) -> usize {
        self.lists.get(&list).map_or(0, |entries| entries.items.len())
    }

    pub fn view(&mut self, usage: Usage, bytes: Vec<u8>) -> usize {
        let length = bytes.len() as u64;
        let index = self.binary.share(usage, bytes);
        if index == self.count(List::Views) {
            let mut view = json!({ "buffer": 0, "byteOffset": self.binary_length, "byteLength": length });
            match usage {
                Usage::Vertices { stride } => (view["target"], view["byteStride"]) = (34962.into(), stride.into()),
                Usage::Indices => view["target"] = 34963.into(),
                Usage::Times | Usage::Keys | Usage::Sparse | Usage::Image => {}
            }
            self.push(List::Views, &view);
            self.binary_length += length.next_multiple_of(4);
        }
        index
    }

    /// Gives `owner` an extension, and lists that among those in use.
    pub fn extend(&mut self, owner: &mut Value, name: &'static str, content: Value) {
        self.extensions.insert(name);
        owner["extensions"][name] = content;
    }

    /// The bytes that the entries so far will take in the file.
    pub fn size(&self) -> u64 {
        self.binary_length + self.lists.values().map(|entries| entries.size).sum::<u64>()
    }

    /// `extras` are for the scene as a whole.
    pub fn write(&self, files: &dyn Files, path: &Path, extras: Value) -> io::Result<()> {
        let mut head = json!({
            "asset": { "version": "2.0", "generator": "simrun" },
            "scene": 0,
            "scenes": [{ "nodes": self.roots, "extras": extras }],
            "buffers": [{ "byteLength": self.binary_length }],
        });
        if !self.extensions.is_empty() {
            head["extensionsUsed"] = json!(self.extensions);
        }
        let head = head.to_string();
        let mut text: Vec<&[u8]> = vec![&head.as_bytes()[..head.len() - 1]];
        for (list, entries) in &self.lists {
            let [before, after] = list.brackets();
            let separators = std::iter::once(before).chain(std::iter::repeat(","));
            text.extend(separators.zip(&entries.items).flat_map(|(separator, item)| [separator.as_bytes(), item]));
            text.push(after.as_bytes());
        }
        text.push(b"}");
        let text_length: u64 = text.iter().map(|piece| piece.len() as u64).sum();
        let padded_length = text_length.next_multiple_of(4);
        text.push(&b"   "[..(padded_length - text_length) as usize]);
        let length = u32::try_from(28 + padded_length + self.binary_length)
            .map_err(|_| io::Error::other("it would pass the 4 GB that a glTF file can hold"))?;
        let [version, length, text_length, binary_length] =
            [2, length, padded_length as u32, self.binary_length as u32].map(u32::to_le_bytes);
        let mut pieces: Vec<&[u8]> = vec![b"glTF", &version, &length, &text_length, b"JSON"];
        pieces.extend(text);
        pieces.extend([&binary_length[..], b"BIN\0"]);
        pieces.extend(self.binary.items.iter().flat_map(|item| [item, &[0; 3][..item.len().wrapping_neg() % 4]]));
        files.write_pieces(path, &pieces)
    }
}

impl List {
    /// The JSON before and after the entries. The one animation opens with its samplers and ends with its channels.
    fn brackets(self) -> [&'static str; 2] {
        match self {
            Self::Nodes => [r#","nodes":["#, "]"],
            Self::Meshes => [r#","meshes":["#, "]"],
            Self::Materials => [r#","materials":["#, "]"],
            Self::Textures => [r#","textures":["#, "]"],
            Self::Samplers => [r#","samplers":["#, "]"],
            Self::Images => [r#","images":["#, "]"],
            Self::Cameras => [r#","cameras":["#, "]"],
            Self::Lights => [r#","extensions":{"KHR_lights_punctual":{"lights":["#, "]}}"],
            Self::AnimationSamplers => [r#","animations":[{"name":"simulation","samplers":["#, "]"],
            Self::Channels => [r#","channels":["#, "]}]"],
            Self::Accessors => [r#","accessors":["#, "]"],
            Self::Views => [r#","bufferViews":["#, "]"],
        }
    }
}
