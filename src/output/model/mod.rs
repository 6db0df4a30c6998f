//! Writes volumes as mesh files, where they are now.

mod glb;
mod obj;

use super::still::encode_png;
use super::{OutputError, extension_of};
use crate::canvas::Color;
use crate::geometry::Tessellation;
use crate::math::Pose;
use crate::render::{appearance, to_frame};
use crate::world::{Handle, World};
use std::io;
use std::path::Path;

/// One simple shape.
struct Piece {
    name: String,
    pose: Pose,
    tessellation: Tessellation,
    color: Color,
    /// An index among the textures.
    texture: Option<usize>,
}

#[derive(Default)]
struct Model {
    pieces: Vec<Piece>,
    /// As PNG files.
    textures: Vec<Vec<u8>>,
}

impl Model {
    fn of(world: &World, volumes: &[Handle]) -> io::Result<Self> {
        let (mut model, mut images) = (Self::default(), Vec::new());
        // A plane becomes a square that reaches well beyond the rest.
        let reaches = world.volumes.iter().map(|(_, volume)| volume.position.norm() + volume.shape.reach);
        let half_side = 2.0 * reaches.filter(|reach| reach.is_finite()).reduce(f64::max).unwrap_or(5.0);
        for &handle in volumes {
            let volume = &world.volumes[handle];
            let name = volume.name.clone().unwrap_or_else(|| format!("{}_{}", volume.shape.name(), handle.id));
            let parts = volume.shown(handle);
            for (index, shown) in parts.iter().enumerate() {
                let mut tessellation = shown
                    .deformed
                    .as_ref()
                    .map_or_else(|| Tessellation::clone(shown.shape.tessellation()), |deformed| deformed.solid());
                tessellation
                    .corners
                    .iter_mut()
                    .filter(|_| shown.shape.is_plane())
                    .for_each(|corner| corner.point *= half_side);
                tessellation.drop_slivers();
                let texture = shown.texture.filter(|&image| world.exists(image)).map(|image| {
                    images.iter().position(|&known| known == image).unwrap_or_else(|| {
                        images.push(image);
                        images.len() - 1
                    })
                });
                let name = if parts.len() > 1 { format!("{name}_{index}") } else { name.clone() };
                model.pieces.push(Piece { name, pose: shown.pose, tessellation, color: shown.color, texture });
            }
        }
        model.pieces.retain(|piece| !piece.tessellation.triangles.is_empty());
        let file = |&image: &Handle| encode_png(&to_frame(&appearance(&world.images[image])));
        model.textures = images.iter().map(file).collect::<io::Result<_>>()?;
        Ok(model)
    }
}

pub fn save_volumes(world: &World, volumes: &[Handle], path: &Path) -> Result<(), OutputError> {
    let write = match extension_of(path).as_str() {
        "obj" => obj::write,
        "glb" => glb::write,
        _ => return Err(OutputError::refused(path, "volumes are saved under a name that ends in .obj or .glb")),
    };
    let model = Model::of(world, volumes).map_err(OutputError::io(path))?;
    if model.pieces.is_empty() {
        return Err(OutputError::refused(path, "there is no volume to save"));
    }
    write(&model, path).map_err(OutputError::io(path))
}
