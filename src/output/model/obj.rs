//! Wavefront OBJ. [`write()`] saves the meshes in world coordinates, with an MTL file and the textures beside them.

use super::super::still::encode_png;
use super::meshes::Model;
use crate::base::files::Files;
use crate::base::math::Vec3;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

/// Replaces the characters that would end a name, or start a comment, in an OBJ file.
fn one_word(name: &str) -> String {
    name.replace(|character: char| character.is_whitespace() || character.is_control() || character == '#', "_")
}

fn numbers(vector: Vec3) -> String {
    vector.iter().map(|&x| (x as f32 + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}

pub fn write(files: &dyn Files, model: &Model, path: &Path) -> io::Result<()> {
    let stem = one_word(&path.file_stem().unwrap_or_default().to_string_lossy());
    let texture_name = |index: usize| format!("{stem}_texture_{index}.png");
    let (mut shapes, mut materials, mut textures) = (Vec::new(), Vec::new(), IndexMap::new());
    writeln!(shapes, "mtllib {stem}.mtl")?;
    let (mut points_before, mut corners_before) = (0, 0);
    for (number, part) in model.parts.iter().enumerate() {
        writeln!(
            materials,
            "newmtl paint_{number}\nKd {}\nd {}",
            numbers(part.material.color.rgb.map(|level| level.clamp(0.0, 1.0)).into()),
            part.material.color.opacity()
        )?;
        if let Some(texture) = &part.material.texture {
            let (index, _) = textures.insert_full(Arc::as_ptr(texture), texture);
            writeln!(materials, "map_Kd {}", texture_name(index))?;
        }
        writeln!(shapes, "o {}\nusemtl paint_{number}", one_word(&part.name))?;
        // Corners at the same position share one vertex, so that other programs see a solid as a closed mesh.
        let (mut points, mut point_of) = (HashMap::new(), Vec::new());
        for corner in &part.tessellation.corners {
            let (point, next) = (numbers(part.pose.apply(corner.point)), points_before + points.len() + 1);
            if *point_of.push_mut(*points.entry(point.clone()).or_insert(next)) == next {
                writeln!(shapes, "v {point}")?;
            }
            writeln!(
                shapes,
                "vt {} {}\nvn {}",
                corner.uv[0] as f32,
                1.0 - corner.uv[1] as f32,
                numbers(part.pose.rotation * corner.normal)
            )?;
        }
        for triangle in &part.tessellation.triangles {
            let corners = triangle
                .map(|corner| format!("{}/{1}/{1}", point_of[corner as usize], corners_before + corner as usize + 1));
            writeln!(shapes, "f {}", corners.join(" "))?;
        }
        (points_before, corners_before) = (points_before + points.len(), corners_before + point_of.len());
    }
    let pictures = textures.values().map(|texture| encode_png(texture.level(0))).collect::<io::Result<Vec<_>>>()?;
    let texture_paths: Vec<_> = (0..pictures.len()).map(|index| path.with_file_name(texture_name(index))).collect();
    let materials_path = path.with_file_name(format!("{stem}.mtl"));
    let textures = texture_paths.iter().zip(&pictures).map(|(path, file)| (path.as_path(), &file[..]));
    let all: Vec<_> = textures.chain([(materials_path.as_path(), &materials[..]), (path, &shapes[..])]).collect();
    files.write_together(&all)
}
