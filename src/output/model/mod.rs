//! Exports volumes as mesh files, in their present poses. The entry is [`save_volumes`], which chooses the format by
//! the file's extension. An [`Animation`] exports all the frames of a run.

mod glb;
mod meshes;
mod obj;

use super::error::OutputError;
use crate::base::files::{Files, extension_of};
use crate::world::{Handle, World};
use meshes::Model;
use std::path::Path;

pub use glb::Animation;

pub fn save_volumes(files: &dyn Files, world: &World, volumes: &[Handle], path: &Path) -> Result<(), OutputError> {
    let write = match extension_of(path).as_str() {
        "obj" => obj::write,
        "glb" => glb::write,
        _ => return Err(OutputError::rejected(path, "volumes are saved under a name that ends in .obj or .glb")),
    };
    let model = Model::of(world, volumes);
    if model.parts.is_empty() {
        return Err(OutputError::rejected(path, "there is no volume to save"));
    }
    write(files, &model, path).map_err(OutputError::io(path))
}
