//! `Asset`: an open glTF or GLB file, with its JSON and its buffers.

use super::super::error::MeshError;
use super::schema::{Buffer, Document, Extensions, Integer};
use crate::base::files::{FileKind, Files};
use crate::base::memory::Budget;
use crate::base::text::decode_lossy;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde_json::Value;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

pub const DRACO: &str = "KHR_draco_mesh_compression";

/// Extensions that are attached to geometry, but only describe it or choose its material.
const DESCRIPTIVE_EXTENSIONS: [&str; 5] = [
    "KHR_materials_variants",
    "KHR_xmp_json_ld",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "CESIUM_primitive_outline",
];

pub struct Asset<'a> {
    pub document: Document,
    pub memory: &'a Budget,
    files: &'a dyn Files,
    folder: &'a Path,
    binary_chunk: Option<Cow<'a, [u8]>>,
    /// A buffer is loaded when it is first used, so one that holds only animations or pictures may be missing.
    buffers: Vec<OnceCell<Vec<u8>>>,
}

fn parse_document(json: &[u8]) -> Result<Document, MeshError> {
    let text = decode_lossy(json);
    // Some exporters pad the JSON of a GLB file with zeros instead of spaces.
    let text = text.trim_end_matches('\0');
    serde_json::from_str(text).map_err(|error| {
        let is_old = |root: Value| root["asset"]["version"].as_str().is_some_and(|version| version.starts_with("1."));
        if serde_json::from_str(text).is_ok_and(is_old) {
            MeshError::OldGltf
        } else {
            MeshError::Gltf(error.to_string())
        }
    })
}

fn split_glb(bytes: &[u8]) -> Result<gltf::Glb<'_>, MeshError> {
    use gltf::binary::Error;
    gltf::Glb::from_slice(bytes).map_err(|error| match error {
        gltf::Error::Binary(Error::Version(1)) => MeshError::OldGltf,
        gltf::Error::Binary(Error::Io(_) | Error::Length { .. }) => MeshError::Gltf("it is cut short".into()),
        other => MeshError::Gltf(other.to_string()),
    })
}

impl<'a> Asset<'a> {
    /// `folder` is where the file's relative URIs start.
    pub fn open(
        bytes: &'a [u8],
        folder: &'a Path,
        files: &'a dyn Files,
        memory: &'a Budget,
    ) -> Result<Self, MeshError> {
        let (document, binary_chunk) = if bytes.starts_with(b"glTF") {
            let glb = split_glb(bytes)?;
            (parse_document(&glb.json)?, glb.bin)
        } else {
            (parse_document(bytes)?, None)
        };
        for name in &document.extensions_required {
            match name.as_str() {
                DRACO => return Err(MeshError::Compressed("Draco")),
                "EXT_meshopt_compression" | "KHR_meshopt_compression" => return Err(MeshError::Compressed("meshopt")),
                _ => {}
            }
        }
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        Ok(Self { document, memory, files, folder, binary_chunk, buffers })
    }

    /// Fails if a part of the geometry has an extension that the file requires, since that may change what it means.
    pub fn check_extensions(&self, extensions: &Extensions) -> Result<(), MeshError> {
        let matters = |name: &&String| {
            self.document.extensions_required.contains(name) && !DESCRIPTIVE_EXTENSIONS.contains(&name.as_str())
        };
        extensions.keys().find(matters).map_or(Ok(()), |name| Err(MeshError::Extension(name.clone())))
    }

    pub fn buffer(&self, index: Integer) -> Result<&[u8], MeshError> {
        let (buffer, cell) = (index.look_up(&self.document.buffers, "buffer")?, &self.buffers[index.0]);
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        self.check_extensions(&buffer.extensions)?;
        let Buffer { uri, byte_length: Integer(expected), .. } = buffer;
        let bytes: &[u8] = match (uri, &self.binary_chunk) {
            (Some(uri), _) => {
                let loaded = self.load(uri)?;
                cell.get_or_init(|| loaded)
            }
            (None, Some(chunk)) => chunk,
            (None, None) => return Err(MeshError::Gltf(format!("buffer {} has no data", index.0))),
        };
        // The stated length may include padding that the exporter did not write.
        if bytes.len().next_multiple_of(4) < *expected {
            let cause =
                format!("buffer {} is cut short: expected {expected} bytes, but it has {}", index.0, bytes.len());
            return Err(MeshError::Gltf(cause));
        }
        Ok(bytes)
    }

    /// Returns `None` for an address on a network.
    pub fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let name = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
        (!name.contains("://")).then(|| self.folder.join(&*urlencoding::decode(name).unwrap_or(name.into())))
    }

    pub fn load(&self, uri: &str) -> Result<Vec<u8>, MeshError> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(',').map_or(data, |(_, encoded)| encoded);
            let decoded = STANDARD_PAD_INDIFFERENT.decode(encoded);
            return decoded.map_err(|_| MeshError::Gltf("an embedded buffer is not valid Base64".into()));
        }
        let remote =
            || MeshError::Buffer { path: uri.into(), cause: io::Error::other("simrun reads only local files") };
        let path = self.path_of(uri).ok_or_else(remote)?;
        let unreadable = |cause| MeshError::Buffer { path: path.clone(), cause };
        let metadata = self.files.metadata(&path).map_err(unreadable)?;
        if metadata.kind != FileKind::File {
            return Err(unreadable(io::Error::other("it is not a file")));
        }
        self.memory.check(metadata.len as usize, 1)?;
        self.files.read(&path).map_err(unreadable)
    }
}
