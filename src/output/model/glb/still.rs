//! [`write()`] saves a model as a glTF file without motion, in which each part is a node.

use super::super::meshes::Model;
use super::clip::Clip;
use super::document::Document;
use super::material::{Factors, Finish};
use super::mesh::Mesh;
use super::parts::PartMaker;
use super::track::Placement;
use crate::base::files::Files;
use serde_json::json;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub fn write(files: &dyn Files, model: &Model, path: &Path) -> io::Result<()> {
    let (mut document, mut maker) = (Document::default(), PartMaker::default());
    for part in &model.parts {
        // The texture coordinates are kept in any case, since a script that reads the file may give it a texture.
        let mesh = Arc::new(Mesh::welded(&part.tessellation, &part.vertex_colors, true));
        if mesh.is_empty() {
            continue;
        }
        let texture =
            part.material.texture.as_ref().map(|texture| maker.texture(&mut document, texture)).transpose()?;
        let (finish, factors) = (Finish::of(&part.material, texture), Factors::of(&part.material, &mesh));
        let mesh = Clip::new(&mut document, 0, mesh, finish, &factors).finish(&mut document).mesh;
        Placement::new(&part.pose).write(&mut document, json!({ "name": part.name, "mesh": mesh }));
    }
    if document.roots.is_empty() {
        return Err(io::Error::other("the volumes are too small for the numbers of a glTF file"));
    }
    document.write(files, path, json!({}))
}
