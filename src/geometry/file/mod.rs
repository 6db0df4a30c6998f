//! Reads the faces, texture coordinates and materials of OBJ, STL and glTF files; the entry is `load_mesh`.
//!
//! Unless it is asked for materials, each reader looks only at what shapes the surface. Exporters often write faulty
//! normals, materials and other such parts, and a file is not refused for those.

mod error;
mod gltf;
mod material;
mod mtl;
mod named;
mod number;
mod obj;
mod soup;
mod stl;

use super::Mesh;
use crate::base::files::{Files, extension_of};
use crate::base::memory::Budget;
pub use error::MeshError;
pub use material::{AlphaMode, ColorSpace, MaterialSpec, MeshMaterials, TextureSource};
pub use named::read_named_file;
use std::path::Path;

/// The materials are empty unless `has_materials`.
pub fn load_mesh(
    files: &dyn Files,
    path: &Path,
    has_materials: bool,
    memory: &Budget,
) -> Result<(Mesh, MeshMaterials), MeshError> {
    /// Roughly the bytes of memory that loading takes for each byte of the file.
    const BYTES_NEEDED: usize = 8;
    let length = files.metadata(path)?.len;
    memory.check(length as usize, BYTES_NEEDED)?;
    if length == 0 {
        return Err(MeshError::Empty);
    }
    let soup = match extension_of(path).as_str() {
        "obj" => obj::read(files, path, has_materials, memory)?,
        "stl" => stl::read(&files.read(path)?)?,
        "gltf" | "glb" => gltf::read(files, path, has_materials, memory)?,
        _ => return Err(MeshError::UnknownFormat),
    };
    soup.into_mesh()
}
