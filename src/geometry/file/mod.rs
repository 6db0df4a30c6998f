//! Reads the faces and texture coordinates of OBJ, STL and glTF files; the entry is `load_mesh`.
//!
//! Each reader looks only at what shapes the surface. Exporters often write faulty normals, materials and other such
//! parts, and a file is not refused for a part that is never used.

mod error;
mod gltf;
mod number;
mod obj;
mod soup;
mod stl;

use super::Mesh;
use crate::base::files::{Files, extension_of};
use crate::base::memory::Budget;
use error::MeshError;
use std::path::Path;

pub fn load_mesh(files: &dyn Files, path: &Path, memory: &Budget) -> Result<Mesh, MeshError> {
    /// Roughly the bytes of memory that loading takes for each byte of the file.
    const BYTES_NEEDED: usize = 8;
    let length = files.metadata(path)?.len;
    memory.check(length as usize, BYTES_NEEDED)?;
    if length == 0 {
        return Err(MeshError::Empty);
    }
    let soup = match extension_of(path).as_str() {
        "obj" => obj::read(&files.read(path)?)?,
        "stl" => stl::read(&files.read(path)?)?,
        "gltf" | "glb" => gltf::read(files, path, memory)?,
        _ => return Err(MeshError::UnknownFormat),
    };
    soup.into_mesh()
}
