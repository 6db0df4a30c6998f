//! [`MeshFile`]: a shape that was read from a file, with its materials if those were asked for.

use crate::base::files::{Files, Metadata};
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use crate::geometry::{MeshError, PlacedShape, load_mesh};
use crate::world::FileMaterials;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone)]
pub struct MeshFile {
    pub placed: PlacedShape,
    pub materials: Option<Arc<FileMaterials>>,
    /// What had to be left out of the materials, each with the reason.
    pub problems: Vec<String>,
    /// The libraries and textures that it names, and how each was when it was read.
    pub named_files: Vec<(PathBuf, Option<Metadata>)>,
}

impl MeshFile {
    pub fn load(
        files: &dyn Files,
        path: &Path,
        scale: Vec3,
        has_materials: bool,
        memory: &Budget,
    ) -> Result<Self, MeshError> {
        let (mesh, mut found) = load_mesh(files, path, has_materials, memory)?;
        let placed = PlacedShape::mesh(mesh.scaled(scale));
        let load = || FileMaterials::load(&mut found, placed.shape.tessellation(), files, memory);
        let materials = has_materials.then(load).flatten().map(Arc::new);
        let named_files = found.named_files.iter().map(|path| (path.clone(), files.metadata(path).ok())).collect();
        Ok(Self { placed, materials, problems: found.problems, named_files })
    }

    /// Whether none of the files that it names has been saved since.
    pub fn is_current(&self, files: &dyn Files) -> bool {
        self.named_files.iter().all(|(path, metadata)| files.metadata(path).ok() == *metadata)
    }
}
